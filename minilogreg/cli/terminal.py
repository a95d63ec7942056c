"""Notes and progress, on standard error."""

from __future__ import annotations

import sys
from time import monotonic

from ..inputs.text import printable_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def print_notes(notes: Iterable[str], kind: str = "note") -> None:
    for note in notes:
        print(f"{kind}: {printable_lines(note)}", file=sys.stderr)


class ProgressLine:
    """A line that says what is being done. It shows on a terminal only, and is wiped at the end.

    Called with (done, total) it draws a bar, and with (done) a count of rows. Work that reports
    nothing, such as one large fit, shows the seconds that it has taken.
    """

    def __init__(self, label: str, enabled: bool = True) -> None:
        self._label, self._state, self._width = label, "...", 0
        self._enabled = enabled and sys.stderr.isatty()
        self._start, self._writing = monotonic(), False
        self._next_draw = self._start + 0.2

    def __enter__(self) -> ProgressLine:
        self._tick_every(0.25)
        return self

    def __exit__(self, *error: object) -> None:
        self._tick_every(0.0)
        if self._width:
            self._write("\r" + " " * self._width + "\r")

    def _tick_every(self, seconds: float) -> None:
        if self._enabled:
            import signal
            from contextlib import suppress

            # Windows has no such timer, and only the main thread can use one.
            with suppress(AttributeError, ValueError):
                signal.signal(signal.SIGALRM, lambda *_: self._draw())
                signal.setitimer(signal.ITIMER_REAL, seconds, seconds)

    def __call__(self, done: int, total: int | None = None) -> None:
        if monotonic() >= self._next_draw:
            self._next_draw = monotonic() + 0.1
            bar = f" [{'#' * (20 * done // total):<20}] {done}/{total}" if total else ""
            self._state = bar or f" {done:,} rows"
            self._draw()

    def _draw(self) -> None:
        if self._enabled and not self._writing:
            seconds = monotonic() - self._start
            text = f"{self._label}{self._state} {seconds:.0f} s".ljust(self._width)
            self._width = len(text)
            self._write(f"\r{text}\r")  # so that a note is written over it

    def _write(self, text: str) -> None:
        self._writing = True  # a tick must not print in the midst of this
        print(text, end="", file=sys.stderr, flush=True)
        self._writing = False
