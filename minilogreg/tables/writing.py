"""Writing files so that nothing is lost: whole or not at all, and never over an input."""

from __future__ import annotations

import os
from contextlib import contextmanager, suppress

from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TextIO


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Open a UTF-8 file that takes the place of `path` only if the block ends without an error."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe cannot be replaced
        with open(path, "w", encoding="utf-8", newline="") as file:
            yield file
        return
    final = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(final), f".minilogreg-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "x", encoding="utf-8", newline="") as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, os.stat(final).st_mode & 0o777)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, final)
    except OSError as error:
        if error.filename == draft:
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            os.remove(draft)


def refuse_overwrite(output: str | int, source: str | int) -> None:
    """Refuse an output that is the source, under any name. Each is a path or a descriptor."""
    try:
        same = os.path.isfile(output) and os.path.samestat(os.stat(output), os.stat(source))
    except OSError:
        return
    if same:
        what = "standard output" if isinstance(output, int) else f'"{output}"'
        raise InputError(f"{what} is one of the inputs; write to another file")
