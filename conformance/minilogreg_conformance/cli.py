"""Check an implementation of logistic regression against the specification.

Exit status: 0 if every supported check passed or is a known failure, 1 if not, 2 for usage.
With --level, it is 0 only if that level is earned.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import json
import os
import shlex
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from . import __version__
from .adapters import ADAPTERS
from .causes import causes_of
from .checks import Check, fixed_vectors, format_vectors, read_vectors, vector_checks
from .implementation import DIGITS, TIMEOUT, Implementation, import_path, loading
from .known import KnownFailures
from .levels import LEVELS
from .output import summary, verdict
from .protocol import UsageError, encode, with_defaults
from .recipes import expanded
from .reports import Report, as_json, as_junit, table
from .runner import Run, all_checks, chosen, run_checks
from .specification import SPECIFICATION

SAVED = "conformance-failures.json"
QUIET_SECONDS = 15.0  # between lines of progress in a log


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if options.show:
            sys.stdout.write(_shown(options.show))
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


def _shown(name: str) -> str:
    if name in ("specification", "protocol"):
        return SPECIFICATION.with_name(f"{name.upper()}.md").read_text(encoding="utf-8")
    for vector in fixed_vectors():
        if vector["id"] == name:
            args = with_defaults(vector["op"], expanded(vector["args"]))
            return json.dumps(encode({"id": 1, "op": vector["op"], "args": args})) + "\n"
    raise UsageError(f"cannot show {name!r}; give specification, protocol or a vector's id")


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
    parser.add_argument(
        "--show",
        metavar="WHAT",
        help="print specification, protocol, or a vector's request by its id",
    )
    add = parser.add_argument_group("implementations (any number; minilogreg if none)").add_argument
    for kind, metavar, words in [
        ("adapter", "NAME", f"{', '.join(ADAPTERS)}, MODULE:OBJECT, FILE.py:OBJECT or fault:NAME"),
        ("command", "CMD", "a process that speaks the protocol in JSON lines"),
        ("library", "PATH", "a vendored copy of minilogreg: its folder, or its one file"),
    ]:
        tagged = partial(lambda kind, text: (kind, text), kind)
        add(f"--{kind}", dest="targets", action="append", type=tagged, metavar=metavar, help=words)
    add = parser.add_argument_group("checks").add_argument
    add("--level", type=int, choices=LEVELS, default=0, help="1 sound, 2 robust or 3 exact")
    add("--vectors-only", action="store_true", help="no properties: needs nothing installed")
    add("--profile", choices=["quick", "deep"], default="quick", help="of the properties")
    add("--seed", type=int, default=0, help="of the properties (default 0)")
    add("--only", action="append", default=[], metavar="PATTERN", help="such as FIT-9 or 'NUM-*'")
    add("--replay", type=Path, metavar="FILE", help="run the vectors of this file instead")
    add("--digits", type=_digit_count, default=DIGITS, help="asked of a fit (default 8)")
    add("--timeout", type=_positive, default=TIMEOUT, help="seconds for a call (default 10)")
    add("--known-failures", metavar="PATH", help="a file of PATTERN: REASON, or a folder of them")
    add = parser.add_argument_group("output (FILE may be - for standard output)").add_argument
    add("--verbose", action="store_true", help="show every failure, not one for each cause")
    add("--json", metavar="FILE", help="write every outcome as JSON")
    add("--junit", metavar="FILE", help="write every outcome as JUnit XML")
    add("--table", metavar="FILE", help="write a Markdown table, clause by implementation")
    add("--save", default=SAVED, metavar="FILE", help=f"add shrunk failures to it ({SAVED})")
    return parser


def _check(options: argparse.Namespace) -> int:
    _refuse_bad_outputs(options)
    whole = not (options.only or options.replay)
    if options.level and not (whole and options.digits == DIGITS):
        raise UsageError("--level sets the checks and digits; drop --only, --replay and --digits")
    profile = None if options.vectors_only or options.replay else options.profile
    if options.replay:
        checks = chosen(vector_checks(read_vectors(options.replay)), options.only)
    else:
        checks = chosen(all_checks(profile, options.seed), options.only)
    said = (
        sys.stderr
        if "-" in (options.json, options.junit, options.table, options.save)
        else sys.stdout
    )
    reports: list[Report] = []
    with contextlib.ExitStack() as started:
        implementations = [
            started.enter_context(contextlib.closing(_start(kind, text, options)))
            for kind, text in options.targets or [("adapter", "minilogreg")]
        ]
        for tested in implementations:
            known = KnownFailures(options.known_failures, tested.name)
            progress = _Progress(tested.name, len(checks))
            run = run_checks(checks, tested, known, progress.show)
            causes = causes_of(run)
            progress.clear()
            if profile:
                _save_shrunk(run, options.save)
            line = verdict(run, profile) if whole else ""
            print("\n" * bool(reports) + summary(run, causes, line, options.verbose), file=said)
            reports.append(Report(run, causes, run.level if whole else None, line))
    runs = [report.run for report in reports]
    settings = {"suite": __version__, "profile": profile, "seed": options.seed}
    if options.json:
        _write(options.json, as_json(reports, {**settings, "digits": options.digits}))
    if options.junit:
        _write(options.junit, as_junit(reports))
    if options.table:
        _write(options.table, table(runs))
    return 0 if all(run.ok for run in runs) else 1


def _refuse_bad_outputs(options: argparse.Namespace) -> None:
    """Refuse before the run, so that neither its results nor its inputs are lost."""
    named = [options.replay, options.known_failures]
    for kind, text in options.targets or []:
        named += {"library": [text], "adapter": text.rsplit(":", 1), "command": text.split()}[kind]
    taken = [Path(name).resolve() for name in named if name]
    for name in filter(None, [options.json, options.junit, options.table]):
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
    return Implementation(adapter, options.timeout, options.digits, options.level)


class _Progress:
    """One line that is rewritten on a terminal, and a line now and then anywhere else."""

    def __init__(self, name: str, total: int) -> None:
        self.name, self.total, self.last = name, total, time.monotonic()

    def show(self, done: int, check: Check) -> None:
        if sys.stderr.isatty():
            print(
                f"\r\x1b[K{done}/{self.total} {check.id:.60}", end="", file=sys.stderr, flush=True
            )
        elif time.monotonic() - self.last >= QUIET_SECONDS:
            print(f"{self.name}: {done}/{self.total} checks done", file=sys.stderr, flush=True)
            self.last = time.monotonic()

    def clear(self) -> None:
        if sys.stderr.isatty():
            sys.stderr.write("\r\x1b[K")


def _save_shrunk(run: Run, name: str) -> None:
    shrunk = [result.vector for result in run.failures if "seed" in result.vector]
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
