"""The main table: the work for which the project has targets."""

from __future__ import annotations

import shutil
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import minilogreg

from . import datasets, reference
from .checks import PEER, PROMISE, check_close, check_inference, check_model, check_theta, require
from .datasets import Data
from .rows import Row, duration
from .timing import Case, Trial, dense_pass, our_command, process, sparse_pass

# The targets are set for a Python with math.sumprod.
SLACK = 1 if sys.version_info >= (3, 12) else 1.7
PEER_SCRIPTS = {
    "R": "glm.R",
    "statsmodels": "with_statsmodels.py",
    "scikit-learn": "with_sklearn.py",
    "the numpy script": "with_numpy.py",
}
Targets = tuple["float | None", "float | None"]


def eased(targets: Targets, higher_is_better: bool = False) -> tuple[Any, Any, bool]:
    must, aim = (x and (x / SLACK if higher_is_better else x * SLACK) for x in targets)
    return must, aim, higher_is_better


def in_passes(trial: Trial, work: str, data: Data, targets: Targets, **penalty: Any) -> list[Row]:
    theta = reference.optimum(data, **penalty)
    X, y = data.lists()
    one_pass = (dense_pass if isinstance(data.X, np.ndarray) else sparse_pass)(data.X)
    estimator = minilogreg.LogisticRegression
    *passes, fit = trial.race(one_pass, one_pass, lambda: estimator(**penalty).fit(X, y), seconds=2)
    error = check_model(fit.answer, data, theta)
    pass_seconds = min(each.seconds for each in passes) * theta.shape[1]
    detail = f"{duration(fit.seconds)}; a pass is {duration(pass_seconds)}"
    if "l1" in penalty:
        kept = np.flatnonzero(fit.answer.coef_)
        require(np.array_equal(kept, np.flatnonzero(theta[1:])), "other coefficients are zero")
        detail += f"; {len(kept)} non-zero"
    return [Row(work, fit.seconds / pass_seconds, " passes", *eased(targets), error, detail)]


def fit(rows: int, width: int, targets: Targets, trial: Trial) -> list[Row]:
    data = datasets.table(trial.seed, rows, width)
    return in_passes(trial, f"`fit`, {rows:,} × {width}", data, targets)


def softmax(trial: Trial) -> list[Row]:
    data = datasets.table(trial.seed, 4000, 25, classes=5)
    return in_passes(trial, "softmax, 4,000 × 25, 5 classes", data, (30, 20))


def lasso(units: str, prepare: Callable[[Data], Data], trial: Trial) -> list[Row]:
    data = prepare(datasets.table(trial.seed, 2500, 150, useful=0.1))
    l1 = reference.penalty_that_keeps(data, 15)
    return in_passes(trial, f"lasso, 2,500 × 150, {units}", data, (30, 15), l1=l1)


def sparse(trial: Trial) -> list[Row]:
    data = datasets.bag_of_words(trial.seed, 10_000, 40, 20_000)
    return in_passes(trial, "sparse, 10,000 rows of 40 words in 20,000", data, (120, 70), l2=1e-3)


def file_to_table(rows: int, width: int, targets: dict[str, Targets], trial: Trial) -> list[Row]:
    data = datasets.table(trial.seed, rows, width)
    path, theta = data.save(), reference.optimum(data)
    error = check_inference(our_command("fit", path, "--target", "y", "--json")(), data, theta)
    work, ours = f"file to table, {rows:,} × {width}", our_command("fit", path, "--target", "y")
    lines = []
    for name, script in PEER_SCRIPTS.items():
        program = shutil.which("Rscript") if name == "R" else sys.executable
        if program is None:
            lines.append(Row(work, detail="R is not installed (Debian: r-base-core)"))
            continue
        peer = process(program, Path(__file__).with_name("peers") / script, path)
        us, them = trial.race(ours, peer, seconds=2, rounds=3 if name == "R" else 2)
        require(set(data.names) <= set(us.answer.split()), "the table lacks a term")
        # A peer's last line holds its coefficients in full.
        its_error = check_theta(name, them.answer.splitlines()[-1].split(), data, theta, PEER)
        detail = f"{duration(us.seconds)} against {duration(them.seconds)} (error {its_error:.0e})"
        bounds = eased(targets.get(name, (None, None)), higher_is_better=True)
        lines.append(Row(work, them.seconds / us.seconds, f"× {name}", *bounds, error, detail))
    return lines


def one_row(trial: Trial) -> list[Row]:
    from .peers.with_sklearn import unpenalised

    data = datasets.table(trial.seed, 2000, 20)
    X, y = data.lists()
    ours = minilogreg.LogisticRegression().fit(X, y)
    scaled = datasets.standardised(data).X  # it needs these to converge; scoring costs the same
    theirs = unpenalised().fit(scaled, y)
    our_rows, their_rows = [[row] for row in X], [[row] for row in scaled[:100].tolist()]
    us, them = trial.race(
        lambda: list(map(ours.predict_proba, our_rows)),
        lambda: list(map(theirs.predict_proba, their_rows)),
        seconds=1.5,
    )
    expected = reference.probabilities(reference.optimum(data), data.X)
    error = check_close("probabilities", np.concatenate(us.answer), expected, PROMISE)
    check_close("scikit-learn's probabilities", np.concatenate(them.answer), expected[:100], PEER)
    our_time, their_time = us.seconds / len(our_rows), them.seconds / len(their_rows)
    detail = f"{duration(our_time)} against {duration(their_time)}"
    work, bounds = "`predict_proba`, one row of 20", eased((30, 60), higher_is_better=True)
    return [Row(work, their_time / our_time, "× scikit-learn", *bounds, error, detail)]


def start_up(trial: Trial) -> list[Row]:
    # Names load on first use, so the second statement is the one that programs pay for.
    statements = ["import minilogreg", "from minilogreg import LogisticRegression"]
    works = [process(sys.executable, "-c", statement) for statement in ["pass", *statements]]
    bare, *imports = (timed.seconds for timed in trial.race(*works, seconds=2))
    return [
        Row(f"`{statement}`", seconds / bare, "× the bare start", *eased((2, None)), None, detail)
        for statement, seconds in zip(statements, imports)
        for detail in [f"{duration(seconds)} against {duration(bare)}, whole process"]
    ]


def memory(rows: int, width: int, trial: Trial) -> list[Row]:
    data = datasets.table(trial.seed, rows, width)
    X, y = data.lists()
    model = minilogreg.LogisticRegression()
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    error = check_model(model, data, reference.optimum(data))
    work = f"peak memory of `fit` above its input, {rows:,} × {width}"
    detail = f"{peak / 1e6:.1f} MB, by tracemalloc"
    return [Row(work, peak / data.X.size, " bytes a cell", *eased((100, 50)), error, detail)]


CASES: dict[str, Case] = {
    "fit-600x30": partial(fit, 600, 30, (18, 12)),
    "fit-10000x20": partial(fit, 10_000, 20, (12, 8)),
    "fit-100000x20": partial(fit, 100_000, 20, (10, 6)),
    "fit-2500x150": partial(fit, 2500, 150, (30, 20)),
    "softmax": softmax,
    "lasso-mixed": partial(lasso, "mixed units", lambda data: data),
    "lasso-standardised": partial(lasso, "standardised", datasets.standardised),
    "sparse": sparse,
    "file-600x30": partial(
        file_to_table,
        600,
        30,
        {"R": (2.8, 4), "statsmodels": (15, None), "the numpy script": (None, 2)},
    ),
    "file-10000x20": partial(file_to_table, 10_000, 20, {"R": (1.4, 2), "statsmodels": (5, None)}),
    "file-50000x20": partial(
        file_to_table, 50_000, 20, {"R": (1.3, 2), "statsmodels": (1.2, None)}
    ),
    "one-row": one_row,
    "import": start_up,
    "memory-10000x20": partial(memory, 10_000, 20),
    "memory-50000x20": partial(memory, 50_000, 20),
}
