"""Notes and progress, on standard error."""

from __future__ import annotations

import sys
from time import monotonic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def print_notes(notes: Iterable[str], kind: str = "note") -> None:
    for note in notes:
        print(f"{kind}: {note}", file=sys.stderr)


class ProgressLine:
    """A line that says what is being done. It shows on a terminal only, and is wiped at the end.

    Called with (done, total) it draws a bar, and with (done) a count of rows. Work that reports
    nothing, such as one large fit, is named at the start if it is expected to be `slow`.
    """

    def __init__(self, label: str, slow: bool = False, enabled: bool = True) -> None:
        self._label, self._width = label, 0
        self._enabled = enabled and sys.stderr.isatty()
        self._next_draw = monotonic() + 0.2
        if slow:
            self._draw("...")

    def __enter__(self) -> ProgressLine:
        return self

    def __exit__(self, *error: object) -> None:
        if self._width:
            # Two more, for the ^C that a terminal echoes.
            print("\r" + " " * (self._width + 2) + "\r", end="", file=sys.stderr, flush=True)

    def __call__(self, done: int, total: int | None = None) -> None:
        if monotonic() >= self._next_draw:
            self._next_draw = monotonic() + 0.1
            if total:
                self._draw(f" [{'#' * (20 * done // total):<20}] {done}/{total}")
            else:
                self._draw(f" {done:,} rows")

    def _draw(self, state: str) -> None:
        if self._enabled:
            text = (self._label + state).ljust(self._width)
            self._width = len(text)
            print("\r" + text, end="", file=sys.stderr, flush=True)
