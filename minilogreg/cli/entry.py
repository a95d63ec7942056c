"""The entry point: runs a command, and turns every way it can end into an exit status."""

from __future__ import annotations

import os
import sys
import warnings

from ..reference import MinilogregError
from ..tables.messages import suggest_among
from .options import COMMAND_FORMS, UsageError, help_text, parse_command_line
from .terminal import print_notes
from .wording import error_in_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_INTERRUPTED_STATUS, _BROKEN_PIPE_STATUS = 130, 141  # 128 + the signal, as shells report them


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. Return 0 if done, 1 if the data or the fit is at fault, 2 for usage."""
    words = list(sys.argv[1:] if argv is None else argv)
    command = words[0] if words and words[0] in COMMAND_FORMS else None
    if sys.stdout is None:
        print_notes(["standard output is closed"], "error")
        return 1
    if hasattr(sys.stdout, "reconfigure"):  # the same bytes under any locale
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print_notes([str(message)])
            _dispatch_command(command, words)
        sys.stdout.flush()
    except UsageError as error:
        print_notes([f"{error}\nsee: minilogreg {command + ' ' if command else ''}--help"], "error")
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return _INTERRUPTED_STATUS
    except BrokenPipeError:
        _discard_output()
        return _BROKEN_PIPE_STATUS
    except (MinilogregError, OSError, MemoryError) as error:
        print_notes([_error_text(error, words)], "error")
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return 1
    return 0


def _dispatch_command(command: str | None, words: list[str]) -> None:
    if command is None:
        print(_text_without_command(words))
        return
    paths, options = parse_command_line(command, words[1:])
    if "help" in options:
        print(help_text(command))
        return
    from .commands import COMMAND_RUNNERS, refuse_unsafe_outputs

    refuse_unsafe_outputs(paths, options)
    COMMAND_RUNNERS[command](*paths, options)


def _text_without_command(words: list[str]) -> str:
    if not words:
        raise UsageError(f"a command is needed\n\n{help_text(None)}\n")
    if words[0] == "--version":
        from .. import __version__

        return f"minilogreg {__version__}"
    if words[0] in ("-h", "--help", "help"):
        return help_text(words[1] if words[1:] and words[1] in COMMAND_FORMS else None)
    raise UsageError(f'no command "{words[0]}"; {suggest_among(words[0], list(COMMAND_FORMS))}')


def _error_text(error: Exception, words: Sequence[str]) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; use fewer rows, columns or levels"
    if isinstance(error, OSError) and error.strerror:
        return f'"{error.filename}": {error.strerror}' if error.filename else error.strerror
    return error_in_options(str(error), words)


def _discard_output() -> None:
    """Point standard output at nothing, or Python would complain as it flushes it on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
