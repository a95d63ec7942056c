"""The oracle's metrics and curves. An undefined figure is NaN."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .functions import Array, shares_of


def _mean(values: Any, sample_weight: Any, among: Any = True) -> float:
    shares = shares_of(sample_weight, len(values)) * among
    return float(shares @ np.where(shares > 0, values, 0.0) / shares.sum())


def confusion_matrix(y: Any, predicted: Any, sample_weight: Any) -> Array:
    cells = np.zeros([max(*y, *predicted) + 1] * 2)
    np.add.at(cells, (y, predicted), sample_weight or 1.0)
    return cells


def accuracy_score(y: Any, predicted: Any, sample_weight: Any) -> float:
    return _mean(np.equal(y, predicted), sample_weight)


def _of_calls(
    on_calls: float, y: Any, predicted: Any, sample_weight: Any, average: Any = None
) -> float:
    """Divide a class's hits by a blend of the rows called so and the rows that are so."""
    cells = confusion_matrix(y, predicted, sample_weight)
    cells = np.pad(cells, (0, int(len(cells) == 1)))
    hits, sizes = np.diag(cells), cells.sum(axis=1)
    bases = on_calls * cells.sum(axis=0) + (1 - on_calls) * sizes
    if average is None:
        return float(hits[1] / bases[1])
    if average == "micro":
        return float(hits.sum() / bases.sum())
    return _averaged(np.nan_to_num(hits / bases), sizes, average)


def _averaged(figures: Any, sizes: Any, average: str) -> float:
    return float(np.average(figures, weights=sizes if average == "weighted" else None))


precision_score = partial(_of_calls, 1.0)
recall_score = partial(_of_calls, 0.0)
f1_score = partial(_of_calls, 0.5)


def log_loss(y: Any, proba: Any, sample_weight: Any) -> float:
    return _mean(-np.log(np.asarray(proba)[np.arange(len(y)), y]), sample_weight)


def brier_score_loss(y: Any, p: Any, sample_weight: Any) -> float:
    return _mean(np.subtract(p, y) ** 2, sample_weight)


def _totals(y: Any, scores: Any, sample_weight: Any) -> tuple[Array, Array, Array]:
    """Return the falling thresholds, and the positive and negative weight at or above each."""
    shares = shares_of(sample_weight, len(y))
    kept = shares > 0
    negated, place = np.unique(-np.asarray(scores, float)[kept], return_inverse=True)
    true, false = (np.bincount(place, (shares * np.equal(y, k))[kept]).cumsum() for k in (1, 0))
    return -negated, true, false


def roc_curve(y: Any, scores: Any, sample_weight: Any) -> dict[str, Array]:
    thresholds, true, false = _totals(y, scores, sample_weight)
    return {"thresholds": thresholds, "fpr": false / false[-1], "tpr": true / true[-1]}


def precision_recall_curve(y: Any, scores: Any, sample_weight: Any) -> dict[str, Array]:
    thresholds, true, false = _totals(y, scores, sample_weight)
    return {"thresholds": thresholds, "precision": true / (true + false), "recall": true / true[-1]}


def calibration_curve(y: Any, p: Any, bins: int, sample_weight: Any) -> dict[str, Any]:
    place = np.maximum(np.ceil(np.multiply(p, bins)), 1)
    filled = np.unique(place[shares_of(sample_weight, len(y)) > 0])
    return {
        key: [_mean(values, sample_weight, among=place == k) for k in filled]
        for key, values in {"observed": y, "expected": p}.items()
    }


def _area(**args: Any) -> float:
    curve = roc_curve(**args)
    heights = (curve["tpr"] + np.append(0.0, curve["tpr"][:-1])) / 2
    return float(np.diff(curve["fpr"], prepend=0.0) @ heights)


def _mean_precision(**args: Any) -> float:
    curve = precision_recall_curve(**args)
    return float(np.diff(curve["recall"], prepend=0.0) @ curve["precision"])


def _of_scores(
    figure: Callable[..., float], y: Any, scores: Any, sample_weight: Any, average: Any = None
) -> float:
    if average is None:
        return figure(y=y, scores=scores, sample_weight=sample_weight)
    figures = [
        figure(y=np.equal(y, k), scores=column, sample_weight=sample_weight)
        for k, column in enumerate(np.transpose(scores))
    ]
    return _averaged(figures, np.bincount(y, sample_weight), average)


roc_auc_score = partial(_of_scores, _area)
average_precision_score = partial(_of_scores, _mean_precision)
