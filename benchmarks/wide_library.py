"""Features of the library: the work to time, and the check of its answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import minilogreg as ml

from . import datasets, reference
from .checks import (
    PROMISE,
    check_close,
    check_intervals,
    check_model,
    check_scores,
    check_theta,
    require,
)
from .datasets import Data
from .timing import Work

Job = tuple[Work, Callable[[Any], "float | None"]]
DIGITS_L2 = 0.01
# Whether each metric takes probabilities or predicted labels.
METRICS = {
    "roc_auc_score": True,
    "average_precision_score": True,
    "log_loss": True,
    "calibration_curve": True,
    "f1_score": False,
}


def _fitting(data: Data, theta: Any, **settings: Any) -> Job:
    X, y = data.lists()
    model = ml.LogisticRegression(**settings)
    return lambda: model.fit(X, y), lambda fitted: check_model(fitted, data, theta)


def categories(seed: int, rows: int, levels: int) -> Job:
    data, records = datasets.with_category(seed, rows, levels)
    expected = reference.probabilities(reference.optimum(data), data.X)
    return (
        lambda: ml.TableModel("y").fit(records),
        lambda model: check_close("probabilities", model.predict_proba(records), expected, PROMISE),
    )


def digits(seed: int, rows: int) -> Job:
    data = datasets.digits(rows)
    return _fitting(data, reference.optimum(data, l2=DIGITS_L2), l2=DIGITS_L2)


def firth(seed: int, rows: int, width: int) -> Job:
    data = datasets.separated(seed, rows, width, complete=False)
    return _fitting(data, reference.firth_optimum(data), firth=True)


def held_out_probabilities(data: Data, **penalty: Any) -> Any:
    result = np.empty((len(data.y), 2))
    for train, test in ml.stratified_folds(data.y):
        theta = reference.optimum(Data(data.X[train], data.y[train]), **penalty)
        result[test] = reference.probabilities(theta, data.X[test])
    return result


def cross_validation(seed: int, rows: int, width: int) -> Job:
    data = datasets.table(seed, rows, width)
    X, y = data.lists()
    expected = held_out_probabilities(data)
    return (
        lambda: ml.cross_validate(ml.LogisticRegression(), X, y),
        lambda result: check_close("probabilities", result.probabilities, expected, PROMISE),
    )


def choice(penalty: str, seed: int, rows: int, width: int) -> Job:
    data = datasets.standardised(datasets.table(seed, rows, width, useful=0.5))
    X, y = data.lists()

    def check(result: Any) -> float:
        p = held_out_probabilities(data, **{penalty: result.best})
        loss = -np.log(p[np.arange(rows), y]).mean()
        return check_close("the least log-loss", min(result.log_losses), loss, PROMISE)

    return lambda: ml.choose_penalty(ml.LogisticRegression(), X, y, penalty), check


def path(penalty: str, seed: int, rows: int, width: int) -> Job:
    data = datasets.standardised(datasets.table(seed, rows, width, useful=0.5))
    X, y = data.lists()

    def check(result: Any) -> float:
        return max(
            check_theta("the path", [*b, *w[0]], data, reference.optimum(data, **{penalty: value}))
            for value, b, w in zip(result.values, result.intercepts, result.coefs)
        )

    return lambda: ml.penalty_path(ml.LogisticRegression(), X, y, penalty), check


def profile(seed: int, rows: int, width: int) -> Job:
    data = datasets.table(seed, rows, width)
    X, y = data.lists()
    return (
        lambda: ml.LogisticRegression().fit(X, y).summary(ci="profile"),
        lambda summary: check_intervals(summary.to_dict()["terms"], data),
    )


def refusal(complete: bool, seed: int, rows: int, width: int) -> Job:
    X, y = datasets.separated(seed, rows, width, complete).lists()
    expected = "complete" if complete else "quasi-complete"

    def work() -> str:
        try:
            ml.LogisticRegression().fit(X, y)
        except ml.SeparationError as error:
            return error.kind
        return "a fit"

    def check(kind: str) -> None:
        require(kind == expected, f"expected {expected} separation, got {kind}")

    return work, check


def metric(name: str, seed: int, rows: int) -> Job:
    from sklearn import calibration, metrics

    chance = np.random.default_rng(seed)
    p = chance.random(rows)
    y, second = (chance.random(rows) < p).astype(int), p if METRICS[name] else (p > 0.5).astype(int)
    options = {"n_bins": 10, "strategy": "quantile"} if name == "calibration_curve" else {}
    expected = getattr(calibration if options else metrics, name)(y, second, **options)
    lists = y.tolist(), second.tolist()
    return (
        lambda: getattr(ml, name)(*lists, **options),
        lambda found: check_close(name, found, expected, rows * 2.0**-52),  # the bound for a sum
    )


def old_and_new_rows(seed: int, rows: int, width: int) -> tuple[Data, Data, Any]:
    """Return training rows, new rows, and the probabilities that the new rows should get."""
    both = datasets.table(seed, 1000 + rows, width)
    old, new = Data(both.X[:1000], both.y[:1000]), Data(both.X[1000:], both.y[1000:])
    return old, new, reference.probabilities(reference.optimum(old), new.X)


def predict(seed: int, rows: int, width: int) -> Job:
    old, new, expected = old_and_new_rows(seed, rows, width)
    model, (X, _) = ml.LogisticRegression().fit(*old.lists()), new.lists()
    return (
        lambda: model.predict_proba(X),
        lambda found: check_close("probabilities", found, expected, PROMISE),
    )


def evaluate(seed: int, rows: int, width: int) -> Job:
    old, new, expected = old_and_new_rows(seed, rows, width)
    model, (X, y) = ml.LogisticRegression().fit(*old.lists()), new.lists()
    return (
        lambda: ml.Evaluation(y, model.predict_proba(X), model.classes_),
        lambda found: check_scores(found.to_dict(), new.y, expected),
    )
