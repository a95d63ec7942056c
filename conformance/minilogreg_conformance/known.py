"""Known failures: patterns of checks, each with its reason."""

from __future__ import annotations

from fnmatch import fnmatchcase
from pathlib import Path

from .protocol import UsageError


def matches(pattern: str, check_id: str) -> bool:
    """Say whether a pattern fits a check's id, or the id of its clause.

    >>> matches("FIT-1", "FIT-1/small"), matches("FIT-1", "FIT-12/rare"), matches("F*", "FIT-2/a")
    (True, False, True)
    """
    return fnmatchcase(check_id, pattern) or fnmatchcase(check_id.split("/")[0], pattern)


class KnownFailures:
    """The lines of a file, or of a folder's file for the implementation of this name."""

    def __init__(self, path: str | Path | None = None, name: str = "") -> None:
        self.reasons: dict[str, str] = {}
        if path is None:
            return
        file = Path(path)
        if file.is_dir():
            file = file / f"{name}.txt"
            if not file.exists():
                return
        try:
            lines = file.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot read known failures from {file}: {error}") from None
        for place, line in enumerate(map(str.strip, lines), 1):
            if line and not line.startswith("#"):
                pattern, _, reason = map(str.strip, line.partition(":"))
                if not reason:
                    raise UsageError(f"{file}, line {place}: no reason; write PATTERN: REASON")
                self.reasons.setdefault(pattern, reason)

    def pattern_for(self, check_id: str) -> str | None:
        return next((pattern for pattern in self.reasons if matches(pattern, check_id)), None)

    def reason_for(self, check_id: str) -> str:
        return self.reasons.get(self.pattern_for(check_id) or "", "")
