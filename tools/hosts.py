"""Run the library, or its exported scorer, on every host that it claims.

Hosts that are not on the PATH are installed into .venv-hosts/, by micromamba from conda-forge or,
for Pyodide, by npm. PyPy is the system's `pypy3`.
"""

from __future__ import annotations

import argparse
import ast
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

TOOLS = Path(__file__).resolve().parent
ROOT = TOOLS.parent
INSTALLED = ROOT / ".venv-hosts"
LIBRARY_HOSTS = [*(f"python3.{minor}" for minor in range(9, 16)), "pypy3", "pyodide"]
SCORER_HOSTS = ["python2.7", "python3.6", "micropython"]
COPIES = ["some_folder", "full.py", "lean.py", "alone.py"]
FIT_TOLERANCE = 2e-8  # each host's probabilities are within 1e-8 of the optimum's [FIT-1]
SCORER_TOLERANCE = 1e-12


class HostError(Exception):
    """A host is absent, or failed."""


def run(command: Sequence[object], cwd: Path | None = None) -> str:
    """Return what a command prints, or raise HostError with it."""
    words = list(map(str, command))
    if not shutil.which(words[0]):
        raise HostError(f"{words[0]} is not on the PATH; install it")
    result = subprocess.run(words, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        raise HostError(f"{' '.join(words)} failed:\n{(result.stdout + result.stderr)[-3000:]}")
    return result.stdout


def find_host(name: str) -> list[str] | None:
    """Return the command that runs a script on this host, or None if it is not installed."""
    if name == "pyodide":
        launcher = ["node", str(TOOLS / "hosts_pyodide.mjs"), str(INSTALLED / name)]
        return launcher if (INSTALLED / name / "node_modules" / name).is_dir() else None
    for program in (str(INSTALLED / name / "bin" / name), name):
        try:
            run([program, "-c", "pass"])  # a version manager's stand-in may be there, and fail
        except HostError:
            continue
        return [program, "-I", "-S"] if name in LIBRARY_HOSTS else [program]
    return None


def install_host(name: str) -> list[str]:
    """Return the command that runs a script on this host, installing it if need be."""
    folder = INSTALLED / name
    if find_host(name) is None:
        if name == "pyodide":
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "package.json").write_text("{}")
            run(["npm", "install", "--no-package-lock", name], folder)
        elif name != "pypy3":
            package = name if name == "micropython" else name.replace("python", "python=")
            shutil.rmtree(folder, ignore_errors=True)  # what an interrupted run left
            run(["micromamba", "create", "-q", "-y", "-p", folder, "-c", "conda-forge", package])
    command = find_host(name)
    if command is None:
        raise HostError(f"{name} is not on the PATH; install it")
    return command


def score_on(host: list[str], scorer: str, rows: str, folder: Path) -> list[Any]:
    """Score the rows that a literal gives. Return (class position, probabilities) or None each."""
    (folder / "scorer.py").write_text(scorer, encoding="ascii")
    (folder / "score.py").write_text(
        "from __future__ import unicode_literals\n"
        * host[0].endswith("2.7")
        + f"from scorer import CLASSES, predict, predict_proba\nnan = float('nan')\nrows = {rows}\n"
        "for row in rows:\n"
        "    try:\n"
        "        print((CLASSES.index(predict(row)), predict_proba(row)))\n"
        "    except ValueError:\n"
        "        print(None)\n",
        encoding="ascii",
    )
    return list(map(ast.literal_eval, run([*host, "score.py"], folder).splitlines()))


def lay_out(folder: Path) -> None:
    """Fill a folder with the four vendored copies, the suite, the probe and its data."""
    for source, name in [
        (ROOT / "minilogreg", COPIES[0]),
        (ROOT / "conformance" / "minilogreg_conformance", "minilogreg_conformance"),
        (ROOT / "examples", "examples"),
    ]:
        shutil.copytree(source, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(TOOLS / "hosts_probe.py", folder)
    shutil.copy(ROOT / "minilogreg" / "reference.py", folder / COPIES[3])
    run([sys.executable, TOOLS / "bundle.py", folder / COPIES[1]])
    run([sys.executable, TOOLS / "bundle.py", "--lean", folder / COPIES[2]])


def fits_on(host: list[str], folder: Path) -> list[float]:
    """Return the probabilities of the probe's fits, which must be the same on a second run."""
    first, second = (run([*host, "hosts_probe.py", "fits"], folder) for _ in range(2))
    if first != second:
        raise HostError("two runs of the same fits differ")
    return list(json.loads(first))


def largest_gap(found: Sequence[float], expected: Sequence[float], tolerance: float) -> float:
    """Return the largest difference between two lists, which must be within the tolerance."""
    gaps = [abs(a - b) for a, b in zip(found, expected)]
    if len(found) != len(expected) or not all(gap <= tolerance for gap in gaps):
        raise HostError(f"probabilities differ from this Python's by {max(gaps, default=1):.1e}")
    return max(gaps)


def check_library(host: list[str], folder: Path, expected: list[float]) -> str:
    tallies = {
        run([*host, "hosts_probe.py", "vectors", copy], folder).splitlines()[-2].split(": ")[-1]
        for copy in COPIES
    }
    gap = largest_gap(fits_on(host, folder), expected, FIT_TOLERANCE)
    return f"vectors: {' / '.join(sorted(tallies))}; fits repeat, and agree to {gap:.0e}"


def check_scorer(host: list[str], folder: Path) -> str:
    command, data = [sys.executable, COPIES[1]], "examples/penguins.csv"
    run([*command, "fit", data, "--target", "species", "--l2", "0.01", "--save", "m.json"], folder)
    rows = list(csv.DictReader(run([*command, "predict", "m.json", data], folder).splitlines()))
    scores = score_on(host, run([*command, "export", "m.json"], folder), ascii(rows), folder)
    if [score is None for score in scores] != [bool(row["reason"]) for row in rows]:
        raise HostError("the scorer and the model refuse different rows")
    expected = [float(p) for row in rows for key, p in row.items() if key.startswith("p_") and p]
    found = [p for score in scores if score for p in score[1]]
    return f"the exported scorer agrees to {largest_gap(found, expected, SCORER_TOLERANCE):.0e}"


def main(argv: list[str] | None = None) -> int:
    everyone = LIBRARY_HOSTS + SCORER_HOSTS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", nargs="*", metavar="HOST", help=f"any of {', '.join(everyone)}")
    parser.add_argument("--where", action="store_true", help="only install, and print the program")
    options = parser.parse_args(argv)
    if not set(options.hosts) <= set(everyone):
        parser.error(f"the hosts are {', '.join(everyone)}")
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder, expected = Path(scratch), []
        if not options.where:
            lay_out(folder)
            expected = fits_on([sys.executable], folder)
        for name in options.hosts or everyone:
            try:
                host = install_host(name)
                if options.where:
                    print(shutil.which(host[0]))
                elif name in LIBRARY_HOSTS:
                    print(f"{name:<12}{check_library(host, folder, expected)}", flush=True)
                else:
                    print(f"{name:<12}{check_scorer(host, folder)}", flush=True)
            except HostError as error:
                print(f"{name:<12}FAILED: {error}", file=sys.stderr)
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except HostError as failure:
        sys.exit(f"error: {failure}")
