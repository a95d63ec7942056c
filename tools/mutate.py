"""Mutate a scratch copy of the solver with mutmut, and print the survivors and the figures.

It needs Python 3.10 or later, and adds mutmut to the environment of tools/check.py. The exit
status is 1 if the tests of a part kill less than its target share of the mutants.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from check import ROOT, environment

LIBRARY = ROOT / "minilogreg"
CAUGHT = ("killed", "timeout")  # any other verdict, "no tests" included, counts as survival


class Part(NamedTuple):
    """Some files of the library, the tests that should kill their mutants, and how many."""

    files: str
    tests: list[str]
    target: float


PARTS = [
    Part(
        "reference.py",
        ["special", "reference_formulas", "reference_solvers", "reference_estimator"],
        0.95,
    ),
    Part(
        "fitting/*.py",
        ["stand_ins", "routes", "hard_data", "estimator", "trials_and_offsets", "firth"],
        0.80,
    ),
]

# `mutmut show` takes one mutant, and is slow to start.
SHOW = """
import sys
from mutmut.mutation.diff_apply import get_diff_for_mutant
for name in sys.argv[1:]:
    changes = [line for line in get_diff_for_mutant(name).splitlines()[2:] if line[:1] in "+-"]
    print(name, *(f"  {line[0]} {line[1:].strip()}" for line in changes if line), sep="\\n")
"""


def copy_project(scratch: Path, files: list[Path], tests: list[str]) -> None:
    """Copy the library, the suite and the tests, and write mutmut's settings."""
    folders = [LIBRARY, ROOT / "conformance" / "minilogreg_conformance", ROOT / "tests"]
    for folder in (*folders, ROOT / "examples"):
        shutil.copytree(folder, scratch / folder.name, ignore=lambda *_: ["__pycache__"])
    for path in (scratch / "tests").glob("test_*.py"):
        if path.stem.removeprefix("test_") not in tests:
            path.unlink()
    if LIBRARY / "reference.py" in files:
        shutil.copy(ROOT / "tools" / "mutate_tests.py", scratch / "tests" / "test_vectors.py")
    names = "\n    ".join(path.relative_to(ROOT).as_posix() for path in files)
    settings = (ROOT / "tools" / "mutate.cfg").read_text(encoding="utf-8")
    (scratch / "setup.cfg").write_text(settings.format(files=names), encoding="utf-8")


def mutate(python: Path, scratch: Path) -> dict[str, str]:
    """Run mutmut, print the survivors, and return each mutant's verdict."""
    settings = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OMP_NUM_THREADS": "1"}

    def run(*arguments: str, output: int | None = None) -> str:
        command = [str(python), *arguments]
        return subprocess.run(
            command, cwd=scratch, env=settings, stdout=output, text=True, check=True
        ).stdout

    run("-m", "mutmut", "run", output=sys.stderr.fileno())  # its progress is no part of the result
    listing = run("-m", "mutmut", "results", "--all", "true", output=subprocess.PIPE)
    verdicts = dict(line.strip().split(": ") for line in listing.splitlines())
    run("-c", SHOW, *(name for name, verdict in verdicts.items() if verdict not in CAUGHT))
    return verdicts


def report(verdicts: dict[str, str]) -> float:
    """Print the figure for each module and for them all, and return the share killed."""
    module_of = {name: name.rpartition(".")[0] for name in verdicts}
    made = Counter(module_of.values())
    killed = Counter(module_of[name] for name in verdicts if verdicts[name] in CAUGHT)
    for module in sorted(made):
        print(f"{module:32} {killed[module]:4} of {made[module]}")
    print(", ".join(f"{verdict}: {n}" for verdict, n in Counter(verdicts.values()).most_common()))
    total = sum(killed.values())
    print(f"{total} of {len(verdicts)} mutants killed: {total / len(verdicts):.1%}", flush=True)
    return total / len(verdicts)


def meets_target(python: Path, part: Part, files: list[Path]) -> bool:
    with tempfile.TemporaryDirectory(prefix="minilogreg-mutants-") as folder:
        copy_project(Path(folder), files, part.tests)
        return report(mutate(python, Path(folder))) >= part.target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "path",
        nargs="?",
        type=Path,
        default=LIBRARY,
        help="minilogreg/reference.py, minilogreg/fitting or a file in it; by default, both",
    )
    path = parser.parse_args().path.resolve()
    chosen = [
        (part, [file for file in sorted(LIBRARY.glob(part.files)) if file.is_relative_to(path)])
        for part in PARTS
    ]
    if not any(files for _, files in chosen):
        parser.error(f"{path} is not mutated; give minilogreg/reference.py or minilogreg/fitting")
    if sys.hexversion < 0x030A0000:
        parser.error("mutmut needs Python 3.10 or later")
    try:
        python = environment()
        install = [str(python), "-m", "pip", "install", "--quiet", "--group", "mutate"]
        subprocess.run(install, check=True, cwd=ROOT)
        results = [meets_target(python, part, files) for part, files in chosen if files]
    except subprocess.CalledProcessError:
        print("mutmut could not be installed or run; see the messages above.", file=sys.stderr)
        return 1
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
