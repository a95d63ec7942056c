"""Mistakes in the metrics and the curves."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..oracle import metrics
from .registry import Mistake, changing, fault, faulty_function, when

_OF_CALLS = "confusion_matrix accuracy_score precision_score recall_score f1_score"
_RANKING = "roc_auc_score average_precision_score"
_CURVES = "roc_curve precision_recall_curve"

fault(
    "transposed-confusion",
    "MET-1",
    "confusion_matrix",
    "Puts the true classes in the columns.",
    lambda right, **call: right(**call).T,
)
fault(
    "metrics-ignore-weights",
    "MET-1",
    f"{_OF_CALLS} log_loss brier_score_loss {_RANKING}",
    "Ignores the weights.",
    changing(sample_weight=lambda call: None),
)
fault(
    "precision-for-recall",
    "MET-2",
    "precision_score recall_score",
    "Exchanges the two arguments.",
    changing(y=lambda call: call["predicted"], predicted=lambda call: call["y"]),
)
fault(
    "f1-of-class-zero",
    "MET-2",
    "f1_score",
    "Takes the first class for the positive one.",
    changing(
        y=lambda call: np.subtract(1, call["y"]),
        predicted=lambda call: np.subtract(1, call["predicted"]),
    ),
)
fault(
    "log-loss-clipped-at-1e-7",
    "MET-3",
    "log_loss",
    "Clips probabilities to 1e-7.",
    changing(proba=lambda call: np.clip(call["proba"], 1e-7, 1 - 1e-7)),
)
fault(
    "log-loss-in-bits",
    "MET-3",
    "log_loss",
    "Takes logarithms to base 2.",
    lambda right, **call: right(**call) / math.log(2),
)
fault(
    "brier-of-both-classes",
    "MET-4",
    "brier_score_loss",
    "Sums the squared error over both classes.",
    lambda right, **call: 2 * right(**call),
)
fault(
    "ties-in-row-order",
    "MET-5",
    _RANKING,
    "Ranks tied scores in the order of their rows.",
    changing(scores=lambda call: np.argsort(np.argsort(call["scores"], kind="stable"))),
)
fault(
    "near-ties-merged",
    "MET-5",
    _RANKING,
    "Rounds scores to 12 decimals before it ranks them.",
    changing(scores=lambda call: np.round(call["scores"], 12)),
)
fault(
    "auc-of-hard-calls",
    "MET-5",
    "roc_auc_score",
    "Ranks the calls at ½, not the scores.",
    changing(scores=lambda call: np.greater(call["scores"], 0.5).astype(float)),
)
fault(
    "auc-turned-upright",
    "MET-5",
    "roc_auc_score",
    "Picks whichever direction gives more than ½.",
    lambda right, **call: max(right(**call), 1 - right(**call)),
)
fault(
    "undefined-as-zero",
    "MET-7",
    f"{_OF_CALLS} {_RANKING}",
    "Returns 0 for 0/0, without a word.",
    lambda right, **call: np.nan_to_num(right(**call)),
)
fault(
    "metrics-take-zero-weight-for-one",
    "MET-1",
    f"{_OF_CALLS} log_loss brier_score_loss {_RANKING} {_CURVES} calibration_curve",
    "Takes a weight of 0 for the default of 1.",
    changing(sample_weight=lambda c: c["sample_weight"] and [s or 1 for s in c["sample_weight"]]),
)
fault(
    "matrix-of-true-classes",
    "MET-1",
    "confusion_matrix",
    "Sizes the matrix by the true classes, and drops the other calls.",
    lambda right, **call: right(**call)[: max(call["y"]) + 1, : max(call["y"]) + 1],
)
fault(
    "accuracy-of-two-classes",
    "MET-1",
    "accuracy_score",
    "Takes every class but the first for the positive one.",
    changing(y=lambda call: np.sign(call["y"]), predicted=lambda call: np.sign(call["predicted"])),
)
fault(
    "scores-clipped-to-probabilities",
    "MET-5",
    f"{_RANKING} {_CURVES}",
    "Clips the scores to [0, 1].",
    changing(scores=lambda call: np.clip(call["scores"], 0, 1)),
)
fault(
    "smoothed-counts",
    "MET-2",
    "precision_score recall_score f1_score",
    "Keeps a ratio off 0 and 1, so that its logarithm exists.",
    lambda right, **call: (right(**call) + 1e-6) / (1 + 2e-6),
)
fault(
    "zero-times-log-zero",
    "MET-3",
    "log_loss",
    "Multiplies every class's log-probability by 0 or 1.",
    lambda right, **call: right(**call) + 0 * np.log(call["proba"]).sum(),
)
fault(
    "averages-exchanged",
    "MET-8",
    f"precision_score recall_score f1_score {_RANKING}",
    "Weights the classes for a macro average, and not for the others.",
    when(
        lambda call: call["average"],
        changing(average=lambda call: "weighted" if call["average"] == "macro" else "macro"),
    ),
)
fault(
    "a-point-for-each-row",
    "MET-9",
    _CURVES,
    "Gives tied rows a point each.",
    changing(scores=lambda call: call["scores"] + 1e-12 * np.arange(len(call["y"]))),
)
fault(
    "precision-envelope",
    "MET-10",
    "precision_recall_curve",
    "Gives each point the best precision at its recall or beyond.",
    lambda right, **call: {
        **right(**call),
        "precision": np.maximum.accumulate(right(**call)["precision"][::-1])[::-1],
    },
)
fault(
    "bin-midpoints",
    "MET-11",
    "calibration_curve",
    "Reports the middle of each bin, and not its mean probability.",
    changing(
        p=lambda c: (np.maximum(np.ceil(np.multiply(c["p"], c["bins"])), 1) - 0.5) / c["bins"]
    ),
)


@faulty_function("MET-6", "average_precision_score")
def interpolated_precision(
    right: Mistake, y: Any, scores: Any, sample_weight: Any, average: Any
) -> Any:
    """Gives each positive row the best precision at its recall or beyond."""
    if average:
        return right(y=y, scores=scores, sample_weight=sample_weight, average=average)
    curve = metrics.precision_recall_curve(y, scores, sample_weight)
    best = np.maximum.accumulate(curve["precision"][::-1])[::-1]
    return np.diff(curve["recall"], prepend=0.0) @ best


@faulty_function("MET-8", "f1_score")
def f1_of_the_means(right: Mistake, **call: Any) -> Any:
    """Takes the harmonic mean of the averaged precision and recall."""
    if not call["average"]:
        return right(**call)
    return 2 / (1 / metrics.precision_score(**call) + 1 / metrics.recall_score(**call))


@faulty_function("MET-8", "precision_score recall_score f1_score")
def mean_over_true_classes(right: Mistake, **call: Any) -> Any:
    """Leaves out of a macro average the classes that are only predicted."""
    true, every = len(set(call["y"])), len({*call["y"], *call["predicted"]})
    return right(**call) * (every / true if call["average"] == "macro" else 1.0)
