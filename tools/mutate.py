"""Mutate a scratch copy of the solver with mutmut, and print the survivors and the figures.

It needs Python 3.10 or later, and adds mutmut to the environment of tools/check.py. The exit
status is 1 if the tests of a part kill less than its target share of the mutants.
"""

from __future__ import annotations

import argparse
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from check import ROOT, environment

LIBRARY = ROOT / "minilogreg"
MEMORY = 6 * 2**30  # bytes for each process: a mutant may loop while it fills a list
CAUGHT = ("killed", "timeout")  # any other verdict, "no tests" included, counts as survival


class Part(NamedTuple):
    """Some files of the library, and the tests that should kill a share of their mutants."""

    files: str
    tests: str
    target: float
    sample: int  # mutants that are tried, at most


PARTS = [
    Part(
        "reference.py",
        "special reference_formulas reference_solvers reference_estimator",
        target=0.95,
        sample=sys.maxsize,
    ),
    # A survivor here costs seconds, since most fits pass through most functions.
    Part(
        "fitting/*.py",
        "stand_ins routes hard_data repeated_columns estimator trials_and_offsets firth limit "
        "textbook",
        target=0.75,
        sample=200,
    ),
]

# mutmut lists its mutants only after a run.
LIST = """
import pathlib, sys
from mutmut.mutation.file_mutation import mutate_file_contents
from mutmut.utils.format_utils import get_mutant_name
for path in map(pathlib.Path, sys.argv[1:]):
    for name in mutate_file_contents(str(path), path.read_text(encoding="utf-8")).mutant_names:
        print(get_mutant_name(path, name))
"""

# `mutmut show` takes one mutant, and is slow to start.
SHOW = """
import sys
from mutmut.mutation.diff_apply import get_diff_for_mutant
for name in sys.argv[1:]:
    changes = [line for line in get_diff_for_mutant(name).splitlines()[2:] if line[:1] in "+-"]
    print(name, *(f"  {line[0]} {line[1:].strip()}" for line in changes if line), sep="\\n")
"""


def copy_project(scratch: Path, files: list[str], tests: list[str]) -> None:
    """Copy the library, the suite and the tests, and write mutmut's settings."""
    folders = [LIBRARY, ROOT / "conformance" / "minilogreg_conformance", ROOT / "tests"]
    for folder in (*folders, ROOT / "examples"):
        shutil.copytree(folder, scratch / folder.name, ignore=lambda *_: ["__pycache__"])
    for path in (scratch / "tests").glob("test_*.py"):
        if path.stem.removeprefix("test_") not in tests:
            path.unlink()
    if "minilogreg/reference.py" in files:
        shutil.copy(ROOT / "tools" / "mutate_tests.py", scratch / "tests" / "test_vectors.py")
    names = "\n    ".join(files)
    settings = (ROOT / "tools" / "mutate.cfg").read_text(encoding="utf-8")
    (scratch / "setup.cfg").write_text(settings.format(files=names), encoding="utf-8")


def mutate(python: Path, scratch: Path, files: list[str], sample: int) -> dict[str, str]:
    """Run mutmut on a seeded sample, print the survivors, and return each mutant's verdict."""
    settings = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OMP_NUM_THREADS": "1"}

    def run(*arguments: str, output: int | None = None) -> str:
        command = [str(python), *arguments]
        return subprocess.run(
            command, cwd=scratch, env=settings, stdout=output, text=True, check=True
        ).stdout

    names = run("-c", LIST, *files, output=subprocess.PIPE).split()
    tried = random.Random(0).sample(names, min(sample, len(names)))
    print(f"Trying {len(tried):,} of {len(names):,} mutants", flush=True)
    only = tried if len(tried) < len(names) else []
    run("-m", "mutmut", "run", *only, output=sys.stderr.fileno())  # its progress is no result
    listing = run("-m", "mutmut", "results", "--all", "true", output=subprocess.PIPE)
    listed = dict(line.strip().split(": ") for line in listing.splitlines())
    verdicts = {name: listed[name] for name in sorted(tried)}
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


def meets_target(python: Path, part: Part, paths: list[Path], sample: int | None) -> bool:
    files = [path.relative_to(ROOT).as_posix() for path in paths]
    with tempfile.TemporaryDirectory(prefix="minilogreg-mutants-") as folder:
        copy_project(Path(folder), files, part.tests.split())
        return report(mutate(python, Path(folder), files, sample or part.sample)) >= part.target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "path",
        nargs="?",
        type=Path,
        default=LIBRARY,
        help="minilogreg/reference.py, minilogreg/fitting or a file in it; by default, both",
    )
    parser.add_argument("--sample", type=int, metavar="N", help="try at most N mutants of a part")
    options = parser.parse_args()
    path, sample = options.path.resolve(), options.sample
    if sample is not None and sample < 1:
        parser.error("--sample: give 1 or more")
    chosen = [
        (part, [file for file in sorted(LIBRARY.glob(part.files)) if file.is_relative_to(path)])
        for part in PARTS
    ]
    if not any(files for _, files in chosen):
        parser.error(f"{path} is not mutated; give minilogreg/reference.py or minilogreg/fitting")
    if sys.hexversion < 0x030A0000:
        parser.error("mutmut needs Python 3.10 or later")
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    try:
        python = environment()
        install = [str(python), "-m", "pip", "install", "--quiet", "--group", "mutate"]
        subprocess.run(install, check=True, cwd=ROOT)
        results = [meets_target(python, part, files, sample) for part, files in chosen if files]
    except subprocess.CalledProcessError:
        print("mutmut could not be installed or run; see the messages above.", file=sys.stderr)
        return 1
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
