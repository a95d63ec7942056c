"""Running the command in tests, and a small table whose fit is known in closed form."""

import csv
import io
import json
import os
import shlex
import subprocess
import sys
from collections import namedtuple
from contextlib import redirect_stderr, redirect_stdout
from math import log
from pathlib import Path

from minilogreg.cli import main

ROOT = Path(__file__).parent.parent
PENGUINS = ROOT / "examples" / "penguins.csv"
COMMAND = [sys.executable, "-S", "-m", "minilogreg"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
Result = namedtuple("Result", "status out err")

# Three cells and three coefficients, so the fit reproduces each cell's odds: 1/2, 3 and 2.
CELLS = [("0.5", "north", 1, 2), ("1000.5", "north", 3, 1), ("0.5", "south", 2, 1)]
HEADER = ["dose", "site", "ill"]
ROWS = [[d, s, y] for d, s, yes, no in CELLS for y in ["yes"] * yes + ["no"] * no]
SLOPE = log(6) / 1000
COEFFICIENTS = {"(intercept)": -log(2) - SLOPE / 2, "dose": SLOPE, "site=south": log(4)}


def as_csv(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


CLEAN = as_csv([HEADER, *ROWS])


def write(folder, text, name="data.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def run(*words):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(word) for word in words])
    return Result(status, out.getvalue(), err.getvalue())


def spawn(*words, **popen):
    return subprocess.Popen([*COMMAND, *map(str, words)], env=ENVIRONMENT, **popen)


def run_json(*words):
    result = run(*words, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out)


def refusal(*words, status=1):
    result = run(*words)
    assert (result.status, result.out) == (status, "")
    return result.err


def pasted(message):
    """Return the arguments of the command that ends a message."""
    words = shlex.split(message.splitlines()[-1])
    assert words[:3] == ["python3", "-m", "minilogreg"], message
    return words[3:]


def coefficients(fit):
    return {term["name"]: term["coef"] for term in fit["terms"]}
