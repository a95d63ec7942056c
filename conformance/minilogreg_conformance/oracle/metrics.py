"""The oracle's metrics, each straight from its definition. An undefined one is NaN."""

from __future__ import annotations

from typing import Any

import numpy as np

from .functions import Array, shares_of


def _mean(values: Any, sample_weight: Any, among: Any = True) -> float:
    shares = shares_of(sample_weight, len(values)) * among
    return float(shares @ values / shares.sum())


def confusion_matrix(y: Any, predicted: Any, sample_weight: Any) -> Array:
    cells = np.zeros([max(*y, *predicted) + 1] * 2)
    np.add.at(cells, (y, predicted), sample_weight or 1.0)
    return cells


def accuracy_score(y: Any, predicted: Any, sample_weight: Any) -> float:
    return _mean(np.equal(y, predicted), sample_weight)


def precision_score(y: Any, predicted: Any, sample_weight: Any) -> float:
    return _mean(y, sample_weight, among=predicted)


def recall_score(y: Any, predicted: Any, sample_weight: Any) -> float:
    return _mean(predicted, sample_weight, among=y)


def f1_score(y: Any, predicted: Any, sample_weight: Any) -> float:
    return _mean(np.equal(y, predicted), sample_weight, among=np.add(y, predicted))


def log_loss(y: Any, proba: Any, sample_weight: Any) -> float:
    return _mean(-np.log(np.asarray(proba)[np.arange(len(y)), y]), sample_weight)


def brier_score_loss(y: Any, p: Any, sample_weight: Any) -> float:
    return _mean(np.subtract(p, y) ** 2, sample_weight)


def roc_auc_score(y: Any, scores: Any, sample_weight: Any) -> float:
    wins = (1 + np.sign(np.subtract.outer(scores, scores))) / 2
    beaten = [_mean(row, sample_weight, among=np.equal(y, 0)) for row in wins]
    return _mean(beaten, sample_weight, among=y)


def average_precision_score(y: Any, scores: Any, sample_weight: Any) -> float:
    calls = np.less_equal.outer(scores, scores)
    precisions = np.nan_to_num([precision_score(y, row, sample_weight) for row in calls])
    return _mean(precisions, sample_weight, among=y)
