"""Data of the shapes that users have: categories, derived columns, text, flags, many classes."""

from __future__ import annotations

import shutil
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import minilogreg

from . import datasets, reference
from .checks import PEER, PROMISE, check_close, check_inference, check_model, check_theta
from .datasets import Data
from .rows import Row, duration
from .targets import Targets, eased
from .timing import Case, Trial, our_command, process, sparse_pass

ROWS = 10_000


def _fit(X: Any, y: Any, **settings: Any) -> Callable[[], Any]:
    return lambda: minilogreg.LogisticRegression(**settings).fit(X, y)


def mixed_file(
    rows: int, levels: list[int], numbers: int, with_id: bool, targets: Targets, trial: Trial
) -> list[Row]:
    data, frame = datasets.mixed_table(trial.seed, rows, levels, numbers)
    if with_id:
        frame.insert(0, "id", [f"case {k * 7919 % 1_000_003}" for k in range(rows)])
    frame.to_csv("mixed.csv", index=False)
    theta, fit = reference.optimum(data), ["fit", "mixed.csv", "--target", "y"]
    error = check_inference(our_command(*fit, "--json")(), data, theta)
    work = f"file to table, {rows:,} rows, {len(levels)} categories, {numbers} numbers"
    work += ", an identifier" * with_id
    if not shutil.which("Rscript"):
        return [Row(work, detail="R is not installed (Debian: r-base-core)")]
    peer = process("Rscript", Path(__file__).with_name("peers") / "glm.R", "mixed.csv")
    us, them = trial.race(our_command(*fit), peer, seconds=2)
    check_theta("R", them.answer.splitlines()[-1].split(), data, theta, PEER)
    detail = f"{duration(us.seconds)} against {duration(them.seconds)}"
    return [Row(work, them.seconds / us.seconds, "× R", *eased(targets, True), error, detail)]


def derived_columns(kind: str, l2: float, trial: Trial) -> list[Row]:
    plain = datasets.table(trial.seed, ROWS, 20)
    awkward = datasets.with_derived_columns(plain, kind)
    easy, hard = trial.race(*(_fit(*d.lists(), l2=l2) for d in (plain, awkward)), seconds=2)
    # A rotation changes neither the probabilities nor an L2 penalty, and numpy can fit this one.
    turned = datasets.on_principal_axes(awkward, 3)
    expected = reference.probabilities(reference.optimum(turned, l2=l2), turned.X)
    error = check_close("probabilities", hard.answer.predict_proba(awkward.X), expected, PROMISE)
    return [_against_twin(f"`fit`, {kind}", hard.seconds, easy.seconds, (3, 1.5), error)]


def words_and_income(trial: Trial) -> list[Row]:
    words = datasets.bag_of_words(trial.seed, 400, 30, 1500)
    income = np.round(np.random.default_rng(trial.seed).lognormal(10, 1, 400), 2)
    rows, y = words.lists()
    richer = [{**row, "income": x} for row, x in zip(rows, income.tolist())]
    easy, hard = trial.race(_fit(rows, y, l2=0.01), _fit(richer, y, l2=0.01), seconds=2)
    dense = Data(np.column_stack([words.X.toarray(), income]), words.y)
    expected = reference.probabilities(reference.optimum(dense, l2=0.01), dense.X)
    error = check_close("probabilities", hard.answer.predict_proba(richer), expected, PROMISE)
    return [
        _against_twin("`fit`, words and an income", hard.seconds, easy.seconds, (3, 1.5), error)
    ]


def firth_on_rare_levels(trial: Trial) -> list[Row]:
    data = datasets.long_tail(trial.seed, ROWS, 200)
    X = [{j: row[j] for j in np.flatnonzero(row).tolist()} for row in data.X.tolist()]
    y = data.y.tolist()
    ridge, firth = trial.race(_fit(X, y, l2=1e-3), _fit(X, y, firth=True), seconds=2)
    error = check_model(firth.answer, data, reference.firth_optimum(data))
    work = "Firth's method, 200 levels with a long tail"
    return [_against_twin(work, firth.seconds, ridge.seconds, (20, 8), error, "a ridge")]


def _against_twin(
    work: str, seconds: float, twin: float, targets: Targets, error: float, name: str = "plain data"
) -> Row:
    detail = f"{duration(seconds)} against {duration(twin)}"
    return Row(work, seconds / twin, f"× {name}", *targets, False, error, detail)


def documents(trial: Trial) -> list[Row]:
    data = datasets.documents(trial.seed, 3000, 5, 10_000)
    X, y = data.lists()
    one_pass, fit = trial.race(sparse_pass(data.X), _fit(X, y, l2=1 / 3000), seconds=2, rounds=2)
    columns = [int(name[1:]) for name in fit.answer.feature_names_in_]
    theta = np.vstack([fit.answer.intercept_, np.transpose(fit.answer.coef_)])
    move = reference.newton_move(Data(data.X[:, columns], data.y), theta, l2=1 / 3000)
    error = check_close("Newton's step from the answer", move, 0.0, PROMISE)
    passes, detail = fit.seconds / one_pass.seconds / 5, duration(fit.seconds)
    return [Row("3,000 documents in 5 classes", passes, " passes", error=error, detail=detail)]


def flags(trial: Trial) -> list[Row]:
    from .peers.with_sklearn import unpenalised

    chance = np.random.default_rng(trial.seed)
    X = (chance.random((100_000, 6)) < 0.4).astype(float)
    data = Data(X, datasets.draw_labels(X @ chance.normal(size=(6, 2)) / 2, chance))
    rows, y = data.lists()
    us, them = trial.race(_fit(rows, y), lambda: unpenalised().fit(rows, y), seconds=2)
    error = check_model(us.answer, data, reference.optimum(data))
    detail = f"{duration(us.seconds)} against {duration(them.seconds)}, both from lists"
    work = "`fit` in a warm process, 100,000 rows of 6 flags"
    return [Row(work, them.seconds / us.seconds, "× scikit-learn", None, 1, True, error, detail)]


def many_classes(trial: Trial) -> list[Row]:
    from scipy.sparse import csr_matrix

    chance = np.random.default_rng(trial.seed)
    y = np.arange(5000) % 120
    X = chance.normal(size=(120, 5))[y] / 2 + chance.normal(size=(5000, 5))
    work = _fit(X.tolist(), y.tolist(), l2=1e-3)
    tracemalloc.start()
    model, peak = work(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    theta = np.vstack([model.intercept_, np.transpose(model.coef_)])
    move = reference.newton_move(Data(csr_matrix(X), y), theta, l2=1e-3)
    error = check_close("Newton's step from the answer", move, 0.0, PROMISE)
    return [Row("peak memory, 120 classes × 5,000 rows", peak / 1e6, " MB", 300, 150, error=error)]


_SIX = [2, 3, 4, 5, 6, 8]
CASES: dict[str, Case] = {
    "categories": partial(mixed_file, 500_000, _SIX, 0, False, (5, 20)),
    "categories-and-id": partial(mixed_file, 500_000, _SIX, 0, True, (2, 5)),
    "mixed-200000": partial(mixed_file, 200_000, [3, 5, 8, 12], 3, False, (1.3, 2)),
    "mixed-30000": partial(mixed_file, 30_000, [2, 3, 4, 5, 7, 10, 15, 25], 6, False, (1.3, 2)),
    "a-total": partial(derived_columns, "a total", 1e-3),
    "two-timestamps": partial(derived_columns, "two timestamps", 0.0),
    "two-units": partial(derived_columns, "two units", 0.0),
    "missing-codes": partial(derived_columns, "missing codes", 0.0),
    "words-and-income": words_and_income,
    "firth-rare-levels": firth_on_rare_levels,
    "documents": documents,
    "flags": flags,
    "many-classes": many_classes,
}
