"""Writing files so that nothing is lost: whole or not at all, and never over an input."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager, suppress

from ..inputs.text import show_value
from ..reference import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TextIO

_MOST_LINKS = 40  # as many as Linux follows


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Open a UTF-8 file that takes the place of `path` only if the block ends without an error."""
    descriptor = _descriptor_named(os.fspath(path))
    if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
        # A device, a pipe or an open descriptor cannot be replaced.
        if descriptor == 1 and sys.stdout:
            sys.stdout.flush()
        target = path if descriptor is None else os.dup(descriptor)
        with open(target, "w", encoding="utf-8", newline="") as file:
            yield file
        return
    final = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(final), f".minilogreg-{os.urandom(6).hex()}.tmp")
    with _removed_at_the_end(draft):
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


def _descriptor_named(path: str) -> int | None:
    """Return the descriptor that a path such as /dev/stdout stands for, if it does."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


@contextmanager
def _removed_at_the_end(draft: str) -> Iterator[None]:
    """Remove a file after the block, even if a signal ends the process with no clean-up."""
    import signal

    def clean_up(number: int = 0, _: object = None) -> None:
        with suppress(OSError):
            os.remove(draft)
        for each in caught:
            signal.signal(each, signal.SIG_DFL)
        if number:
            signal.raise_signal(number)

    caught = []
    for name in ("SIGTERM", "SIGHUP"):
        # Windows lacks the second, and only the main thread can catch either.
        with suppress(AttributeError, ValueError):
            if signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), clean_up)
                caught.append(getattr(signal, name))
    try:
        yield
    finally:
        clean_up()


def refuse_overwrite(output: str | int, source: str | int) -> None:
    """Refuse an output that is the source, under any name. Each is a path or a descriptor."""
    try:
        same = os.path.isfile(output) and os.path.samestat(os.stat(output), os.stat(source))
    except OSError:
        return
    if same:
        what = "standard output" if isinstance(output, int) else show_value(output)
        raise InputError(f"{what} is one of the inputs; write to another file")
