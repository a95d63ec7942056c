"""Mistakes in inference and in the metrics."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any

import mpmath
import numpy as np

from ..oracle.inference import Inference
from ..oracle.metrics import precision_score
from .registry import Mistake, changing, fault, faulty_function

_OF_CALLS = "confusion_matrix accuracy_score precision_score recall_score f1_score"
_RANKING = "roc_auc_score average_precision_score"


def _figure(name: str, clause: str, description: str, key: str, change: Mistake) -> None:
    """Register the mistake of working out one figure wrongly, from the right ones and the call."""

    def mistake(right: Mistake, **call: Any) -> Any:
        figures = right(**call)
        return {**figures, key: change(call=call, **figures)}

    fault(name, clause, "inference", description, mistake)


def _small_sample_factor(call: dict[str, Any], coef: Any) -> float:
    return math.sqrt(len(call["y"]) / (len(call["y"]) - len(coef)))


_figure(
    "errors-of-the-mean-loss",
    "INF-1",
    "Inverts the Hessian of the mean loss, not of the sum.",
    "std_err",
    lambda std_err, call, **_: std_err * math.sqrt(len(call["y"])),
)
_figure(
    "p-value-by-subtraction",
    "INF-2",
    "Takes 2(1 − Φ(|z|)), which has no tail.",
    "p_value",
    lambda coef, std_err, **_: [2 - 2 * NormalDist().cdf(abs(z)) for z in coef / std_err],
)
_figure(
    "quantile-1.96",
    "INF-2",
    "Takes 1.96 for the quantile, at any level.",
    "ci_high",
    lambda coef, std_err, **_: coef + 1.96 * std_err,
)
_figure(
    "aic-without-intercepts",
    "INF-3",
    "Does not count the intercepts as parameters.",
    "aic",
    lambda aic, call, **_: aic - 2 * max(call["y"]),
)
_figure(
    "null-model-of-equal-odds",
    "INF-3",
    "Takes all classes as equally likely in the null model.",
    "null_deviance",
    lambda call, **_: 2 * len(call["y"]) * math.log(max(call["y"]) + 1),
)
_figure(
    "intercepts-in-degrees-of-freedom",
    "INF-4",
    "Tests on all parameters, intercepts included.",
    "lr_p_value",
    lambda coef, lr_statistic, **_: float(
        mpmath.gammainc(len(coef) / 2, lr_statistic / 2, regularized=True)
    ),
)
_figure(
    "hc1-for-hc0",
    "INF-5",
    "Scales the robust covariance by n/(n − m).",
    "std_err",
    lambda coef, std_err, call, **_: std_err * _small_sample_factor(call, coef) ** call["robust"],
)
_figure(
    "bic-of-distinct-rows",
    "INF-6",
    "Takes the number of rows, not of counts, in the BIC.",
    "bic",
    lambda coef, deviance, call, **_: deviance + len(coef) * math.log(len(call["y"])),
)
fault(
    "counts-as-sampling-weights",
    "INF-6",
    "inference",
    "Squares counts in the sandwich.",
    changing(weight_kind=lambda call: "sampling" if call["weight_kind"] else None),
)
fault(
    "sampling-weights-as-counts",
    "INF-7",
    "inference",
    "Takes any weights for counts.",
    changing(weight_kind=lambda call: "counts"),
)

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


@faulty_function("INF-1", "inference")
def errors_from_the_last_step(right: Mistake, **call: Any) -> Any:
    """Keeps the Hessian of an iterate a part in 10,000 short of the optimum."""
    known = Inference(**call)
    stale = known.fit.surface(known.fit.optimum.phi * (1 - 1e-4)).hessian() * known.weights.sum()
    variances = np.diag(known.contrast @ np.linalg.inv(stale) @ known.contrast.T)
    return {**right(**call), "std_err": known.errors / known.plain_errors * np.sqrt(variances)}


@faulty_function("MET-6", "average_precision_score")
def interpolated_precision(_: Mistake, y: Any, scores: Any, sample_weight: Any) -> Any:
    """Gives each positive row the best precision at its recall or beyond."""
    at = {cut: precision_score(y, np.greater_equal(scores, cut), sample_weight) for cut in scores}
    best = [max(p for cut, p in at.items() if cut <= score) for score in scores]
    return np.average(best, weights=np.multiply(y, sample_weight or 1.0))
