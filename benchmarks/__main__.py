"""Time minilogreg beside its peers, check every answer, and print Markdown tables.

Exit status 1 means a wrong answer or a row that could not be run. A missed target is only marked.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .environment import child_variables, prepare_environment
from .rows import HEADER, Row

SECTIONS = ("main", "shapes", "analyses", "scaling", "wide")
SECONDS_FOR_A_CASE = 300


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--python", nargs="+", default=[sys.executable], metavar="EXE", help="interpreters to time")
    add("--section", nargs="+", choices=[*SECTIONS, "all"], help="default: main")
    add("--only", nargs="+", metavar="PATTERN", help="cases by name; * matches anything")
    add("--seed", type=int, default=0, help="of the data")
    add("--effort", type=float, default=1.0, help="multiplies the time spent on repeats")
    add("--list", action="store_true", help="print the names of the cases and stop")
    arguments = parser.parse_args()
    if arguments.seed < 0:
        parser.error("--seed must be 0 or more")
    for python in arguments.python:
        if not shutil.which(python):
            parser.error(f"no interpreter at {python}")
    if arguments.section is None:
        arguments.section = ["all" if arguments.only or arguments.list else "main"]
    return arguments


def ask_worker(python: Path, *request: object) -> Any:
    """Run one request in a fresh process, so that no case inherits another's heap."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [str(python), "-m", "benchmarks.worker", json.dumps(request)],
            cwd=folder,
            env=child_variables(),
            stdout=subprocess.PIPE,
            timeout=SECONDS_FOR_A_CASE,
            check=True,
        )
    return json.loads(done.stdout)


def measure(python: Path, name: str, arguments: argparse.Namespace) -> list[Row]:
    try:
        rows = ask_worker(python, "measure", name, arguments.seed, arguments.effort)
    except subprocess.TimeoutExpired:
        return [Row(name, fault=f"stopped after {SECONDS_FOR_A_CASE} s")]
    except subprocess.CalledProcessError:
        return [Row(name, fault="crashed; see standard error")]
    return [Row(**row) for row in rows]


def run_interpreter(python: Path, arguments: argparse.Namespace) -> bool:
    """Print one interpreter's tables. Return whether every answer was right."""
    survey = ask_worker(python, "survey", arguments.only or ["*"])
    wanted = SECTIONS if "all" in arguments.section else arguments.section
    sections = {section: survey["cases"][section] for section in wanted if survey["cases"][section]}
    if not sections:
        raise SystemExit("no case has such a name in these sections; see --list")
    if arguments.list:
        for section, names in sections.items():
            print(f"{section}:", *names, sep="\n  ")
        return True
    print(f"## {survey['python']}\n\n{survey['setting']} Seed {arguments.seed}.\n")
    right = True
    for section, names in sections.items():
        print(f"### {section.capitalize()}\n\n{HEADER}", flush=True)
        for name in names:
            for row in measure(python, name, arguments):
                print(row.markdown(), flush=True)
                right = right and not row.fault
        print()
    return right


def main() -> int:
    arguments = parse_arguments()
    try:
        verdicts = [
            run_interpreter(prepare_environment(exe), arguments) for exe in arguments.python
        ]
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"could not set up the benchmark: {error}") from None
    except KeyboardInterrupt:
        return 130
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
