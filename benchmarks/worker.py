"""The process that runs one case, inside the benchmark's environment and in a scratch folder."""

from __future__ import annotations

import json
import os
import platform
import shutil
import subprocess
import sys
from dataclasses import asdict
from fnmatch import fnmatchcase
from importlib.metadata import version
from typing import Any

from threadpoolctl import threadpool_limits

from . import analyses, scaling, shapes, targets, wide
from .checks import WrongAnswerError
from .rows import Row
from .timing import Trial

SECTIONS = {
    "main": targets.CASES,
    "shapes": shapes.CASES,
    "analyses": analyses.CASES,
    "scaling": scaling.CASES,
    "wide": wide.CASES,
}


def survey(patterns: list[str]) -> dict[str, Any]:
    peers = [
        f"{name} {version(name)}" for name in ("numpy", "pandas", "scikit-learn", "statsmodels")
    ]
    if shutil.which("Rscript"):
        ask = ["Rscript", "-e", "cat(format(getRversion()))"]
        peers.append("R " + subprocess.check_output(ask, text=True))
    setting = (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores; {', '.join(peers)}."
    )
    if targets.SLACK != 1:
        setting += f" The main targets are eased by {targets.SLACK}× for this older Python."
    return {
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "setting": setting,
        "cases": {
            section: [name for name in cases if any(fnmatchcase(name, p) for p in patterns)]
            for section, cases in SECTIONS.items()
        },
    }


def measure(name: str, seed: int, effort: float) -> list[dict[str, Any]]:
    case = next(cases[name] for cases in SECTIONS.values() if name in cases)
    threadpool_limits(1)  # numpy's idle threads spin, and would disturb the work being timed
    try:
        rows = case(Trial(seed, effort))
    except WrongAnswerError as error:
        rows = [Row(name, fault=str(error))]
    return list(map(asdict, rows))


if __name__ == "__main__":
    request, *details = json.loads(sys.argv[1])
    print(json.dumps(survey(*details) if request == "survey" else measure(*details)))
