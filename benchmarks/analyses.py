"""Each feature of an analysis, as a whole process, beside its counterpart in R."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from . import datasets
from .checks import check_close
from .rows import Row, duration
from .timing import Case, Trial, our_command, process

AGREEMENT = 1e-3  # relative: R stops early, and interpolates its profile limits
PLAIN = ["--target", "y", "--features", "c0,c1,c2,x0,x1,x2"]


def _deviance(fit: Any) -> Any:
    return [fit["deviance"]]


def _of_x0(table: str, keys: list[str], fit: Any) -> Any:
    return [row[key] for row in fit[table] if row["name"] == "x0" for key in keys]


# Our options, and the figures of our JSON that R's script prints too.
FEATURES: dict[str, tuple[list[str], Callable[[Any], Any]]] = {
    "formula": (["--formula", "y ~ c0*x0 + ns(x1, 3) + poly(x2, 2)"], _deviance),
    "trials": (["--target", "k", "--trials", "n", *PLAIN[2:]], _deviance),
    "separation": ([*PLAIN, "--features", "pure"], _deviance),
    "tests": ([*PLAIN, "--tests"], lambda fit: [test["statistic"] for test in fit["tests"]]),
    "profile": ([*PLAIN, "--ci", "profile"], partial(_of_x0, "terms", ["ci_low", "ci_high"])),
    "clusters": ([*PLAIN, "--cluster", "site"], lambda fit: [t["std_err"] for t in fit["terms"]]),
    "margins": ([*PLAIN, "--margins"], partial(_of_x0, "margins", ["effect"])),
    "diagnostics": ([*PLAIN, "--diagnostics", "ours.csv"], _deviance),
    "lasso": (["--target", "y", "--l1", "0.003"], lambda fit: [fit["mcfadden_r2"]]),
}


def _write_survey(seed: int, rows: int) -> None:
    data, frame = datasets.mixed_table(seed, rows, [3, 5, 8], 3)
    chance = np.random.default_rng(seed)
    trials = chance.integers(1, 20, rows)
    frame.assign(
        n=trials,
        k=chance.binomial(trials, 0.3 + 0.3 * data.y),
        site=chance.integers(50, size=rows),
        pure=np.where((data.y == 0) & (np.arange(rows) % 50 == 0), "rare", "common"),
    ).to_csv("data.csv", index=False)


def beside_r(feature: str, rows: int, trial: Trial) -> list[Row]:
    work = f"{feature}, {rows:,} rows"
    if not shutil.which("Rscript"):
        return [Row(work, detail="R is not installed (Debian: r-cran-survey r-cran-glmnet)")]
    if feature == "lasso":
        datasets.standardised(datasets.table(trial.seed, rows, 1000, useful=0.05)).save()
    else:
        _write_survey(trial.seed, rows)
    options, figures = FEATURES[feature]
    peer = process("Rscript", Path(__file__).with_name("peers") / "features.R", feature, "data.csv")
    us, them = trial.race(
        our_command("fit", "data.csv", *options, "--json"), peer, seconds=1, rounds=2
    )
    theirs = np.array(them.answer.splitlines()[-1].split(), dtype=float)
    error = check_close(
        feature, figures(json.loads(us.answer)) / theirs, theirs / theirs, AGREEMENT
    )
    detail = f"{duration(us.seconds)} against {duration(them.seconds)}"
    return [Row(work, them.seconds / us.seconds, "× R", None, 2, True, error, detail)]


CASES: dict[str, Case] = {
    f"r-{feature}-{rows}": partial(beside_r, feature, rows)
    for feature in FEATURES
    for rows in ((200,) if feature == "lasso" else (600, 30_000))
}
