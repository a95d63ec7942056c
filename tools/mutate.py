"""Mutate a scratch copy of minilogreg/core with mutmut, and print the survivors and the figure.

    python3 tools/mutate.py

It needs Python 3.10 or later, and adds mutmut to the environment of tools/check.py. The exit
status is 1 if fewer than 95% of the mutants are killed.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from check import ROOT, environment

TARGET = 0.95
CAUGHT = ("killed", "timeout")  # any other verdict, "no tests" included, counts as survival

# `mutmut show` takes one mutant, and is slow to start.
SHOW = """
import sys
from mutmut.mutation.diff_apply import get_diff_for_mutant
for name in sys.argv[1:]:
    changes = [line for line in get_diff_for_mutant(name).splitlines()[2:] if line[:1] in "+-"]
    print(name, *(f"  {line[0]} {line[1:].strip()}" for line in changes if line), sep="\\n")
"""


def copy_project(scratch: Path) -> None:
    """Copy the library, the suite, the core's tests and mutmut's settings."""
    for package in (ROOT / "minilogreg", ROOT / "conformance" / "minilogreg_conformance"):
        shutil.copytree(package, scratch / package.name, ignore=lambda *_: ["__pycache__"])
    tests = scratch / "tests"
    tests.mkdir()
    for path in (ROOT / "tests").glob("*core*.py"):
        shutil.copy(path, tests)
    shutil.copy(ROOT / "tools" / "mutate_tests.py", tests / "test_examples.py")
    shutil.copy(ROOT / "tools" / "mutate.cfg", scratch / "setup.cfg")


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
    """Print the figure for each module and for the whole, and return the share killed."""
    made = Counter(name.split(".")[2] for name in verdicts)
    killed = Counter(name.split(".")[2] for name in verdicts if verdicts[name] in CAUGHT)
    print(*(f"hangs: {name}\n" for name in verdicts if verdicts[name] == "timeout"), sep="")
    for module in sorted(made):
        print(f"{module:10} {killed[module]:4} of {made[module]}")
    print(", ".join(f"{verdict}: {n}" for verdict, n in Counter(verdicts.values()).most_common()))
    total = sum(killed.values())
    print(f"{total} of {len(verdicts)} mutants killed: {total / len(verdicts):.1%}")
    return total / len(verdicts)


def main() -> int:
    if sys.argv[1:] or sys.hexversion < 0x030A0000:
        print(__doc__, file=sys.stderr)
        return 2
    try:
        python = environment()
        install = [str(python), "-m", "pip", "install", "--quiet", "--group", "mutate"]
        subprocess.run(install, check=True, cwd=ROOT)
        with tempfile.TemporaryDirectory(prefix="minilogreg-mutants-") as folder:
            copy_project(Path(folder))
            verdicts = mutate(python, Path(folder))
    except subprocess.CalledProcessError:
        print("mutmut could not be installed or run; see the messages above.", file=sys.stderr)
        return 1
    return int(report(verdicts) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
