"""Check an implementation of logistic regression against the specification.

Exit status: 0 if every supported check passed or is a known failure, 1 if not, 2 for usage.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import shlex
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from . import __version__
from .adapters import ADAPTERS
from .checks import Check, format_vectors, read_vectors, vector_checks
from .implementation import DIGITS, TIMEOUT, Implementation, import_path, loading
from .known import KnownFailures
from .output import as_json, summary, table
from .protocol import UsageError
from .runner import Run, all_checks, chosen, run_checks
from .specification import SPECIFICATION

SAVED = "conformance-failures.json"


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if options.show:
            document = SPECIFICATION.with_name(f"{options.show.upper()}.md")
            sys.stdout.write(document.read_text(encoding="utf-8"))
            return 0
        return _check(options)
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\ninterrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _positive(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < 1e6:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a positive number, got {text!r}")


def _digit_count(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 1 <= float(text) <= DIGITS:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected 1 to {DIGITS:g}, got {text!r}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="minilogreg-conformance", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--show", choices=["specification", "protocol"], help="print a document")
    add = parser.add_argument_group("implementations (any number; minilogreg if none)").add_argument
    for kind, metavar, words in [
        ("adapter", "NAME", f"{', '.join(ADAPTERS)}, MODULE:OBJECT, FILE.py:OBJECT or fault:NAME"),
        ("command", "CMD", "a process that speaks the protocol in JSON lines"),
        ("library", "PATH", "a vendored copy of minilogreg: its folder, or its one file"),
    ]:
        tagged = partial(lambda kind, text: (kind, text), kind)
        add(f"--{kind}", dest="targets", action="append", type=tagged, metavar=metavar, help=words)
    add = parser.add_argument_group("checks").add_argument
    add("--vectors-only", action="store_true", help="no properties: needs nothing installed")
    add("--profile", choices=["quick", "deep"], default="quick", help="of the properties")
    add("--seed", type=int, default=0, help="of the properties (default 0)")
    add("--only", action="append", default=[], metavar="PATTERN", help="such as FIT-9 or 'NUM-*'")
    add("--replay", type=Path, metavar="FILE", help="run the vectors of this file instead")
    add("--digits", type=_digit_count, default=DIGITS, help="asked of a fit (default 8)")
    add("--timeout", type=_positive, default=TIMEOUT, help="seconds for a call (default 10)")
    add("--known-failures", metavar="PATH", help="a file of PATTERN: REASON, or a folder of them")
    add = parser.add_argument_group("output (FILE may be - for standard output)").add_argument
    add("--verbose", action="store_true", help="show every failure, not one for each clause")
    add("--json", metavar="FILE", help="write every outcome as JSON")
    add("--table", metavar="FILE", help="write a Markdown table, clause by implementation")
    add("--save", default=SAVED, metavar="FILE", help=f"add shrunk failures to it ({SAVED})")
    return parser


def _check(options: argparse.Namespace) -> int:
    _refuse_bad_outputs(options)
    profile = None if options.vectors_only or options.replay else options.profile
    if options.replay:
        checks = chosen(vector_checks(read_vectors(options.replay)), options.only)
    else:
        checks = chosen(all_checks(profile, options.seed), options.only)
    said = sys.stderr if "-" in (options.json, options.table, options.save) else sys.stdout
    runs: list[Run] = []
    with contextlib.ExitStack() as started:
        implementations = [
            started.enter_context(contextlib.closing(_start(kind, text, options)))
            for kind, text in options.targets or [("adapter", "minilogreg")]
        ]
        for tested in implementations:
            known = KnownFailures(options.known_failures, tested.name)
            progress = partial(_show_progress, len(checks)) if sys.stderr.isatty() else None
            runs.append(run_checks(checks, tested, known, progress))
            if progress:
                sys.stderr.write("\r\x1b[K")
            print("\n" * (len(runs) > 1) + summary(runs[-1], options.verbose), end="", file=said)
    settings = {"suite": __version__, "profile": profile, "seed": options.seed}
    if options.json:
        _write(options.json, as_json(runs, {**settings, "digits": options.digits}))
    if options.table:
        _write(options.table, table(runs))
    if profile:
        _save_shrunk(runs, options.save)
    return 0 if all(run.ok for run in runs) else 1


def _refuse_bad_outputs(options: argparse.Namespace) -> None:
    """Refuse before the run, so that neither its results nor its inputs are lost."""
    named = [options.replay, options.known_failures]
    for kind, text in options.targets or []:
        named += {"library": [text], "adapter": text.rsplit(":", 1), "command": text.split()}[kind]
    taken = [Path(name).resolve() for name in named if name]
    for name in filter(None, [options.json, options.table]):
        path = Path(name).resolve()
        if path in taken:
            raise UsageError(f"{name} is named twice; give each output a file of its own")
        if path.is_dir() or not path.parent.is_dir():
            raise UsageError(f"cannot write {name}; name a file in a folder that exists")
        taken.append(path)


def _start(kind: str, text: str, options: argparse.Namespace) -> Implementation:
    adapter: object = text
    if kind == "command":
        from .command import Command

        with loading("the command"):
            words = shlex.split(text, posix=os.name != "nt")
        if not words:
            raise UsageError("--command is empty; give a program and its arguments")
        adapter = Command(words)
    elif kind == "library":
        from .adapters.library import Library

        with loading(f"{text} as a copy of minilogreg"):
            adapter = Library(import_path(Path(text), "_vendored_library"))
    elif "" not in sys.path and not sys.flags.isolated:
        sys.path.append("")  # The installed script finds an adapter here, as `python -m` does.
    return Implementation(adapter, options.timeout, options.digits)


def _show_progress(total: int, done: int, check: Check) -> None:
    sys.stderr.write(f"\r\x1b[K{done}/{total} {check.id:.60}")
    sys.stderr.flush()


def _save_shrunk(runs: list[Run], name: str) -> None:
    shrunk = [r.vector for run in runs for r in run.failures if "seed" in r.vector]
    if shrunk:
        earlier = read_vectors(Path(name)) if Path(name).exists() else []
        by_text = {format_vectors([vector]): vector for vector in earlier + shrunk}
        _write(name, format_vectors(list(by_text.values())))
        print(f"Shrunk failures are in {name}; run them with --replay.", file=sys.stderr)


def _write(name: str, text: str) -> None:
    if name == "-":
        sys.stdout.write(text)
        return
    try:
        Path(name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {name}: {error.strerror}") from None
