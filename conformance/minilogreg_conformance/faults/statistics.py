"""Mistakes in inference."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any

import mpmath
import numpy as np

from ..oracle.inference import Inference
from .registry import Mistake, changing, fault, faulty_function


def _figure(name: str, clause: str, description: str, key: str, change: Mistake) -> None:
    """Register the mistake of working out one figure wrongly, from the right ones and the call."""

    def mistake(right: Mistake, **call: Any) -> Any:
        figures = right(**call)
        return {**figures, key: change(call=call, **figures)}

    fault(name, clause, "inference", description, mistake)


def _taken_from(name: str, clause: str, description: str, keys: str, **changes: Any) -> None:
    """Register the mistake of taking these figures from a call with other arguments."""

    def mistake(right: Mistake, **call: Any) -> Any:
        other = right(**{**call, **changes})
        return {**right(**call), **{key: other[key] for key in keys.split()}}

    fault(name, clause, "inference", description, mistake)


def _normal_tails(z: Any) -> list[float]:
    return [math.erfc(abs(value) / math.sqrt(2)) for value in z]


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
_figure(
    "aliased-columns-counted",
    "INF-8",
    "Counts aliased columns as parameters.",
    "aic",
    lambda aic, coef, **_: aic + 2 * np.isnan(coef).sum(),
)
_figure(
    "deviance-of-single-trials",
    "INF-11",
    "Takes −2ℓ for the deviance, with trials too.",
    "deviance",
    lambda log_likelihood, **_: -2 * log_likelihood,
)
_figure(
    "normal-tail-for-clusters",
    "INF-14",
    "Takes p-values from the normal distribution, however few the clusters.",
    "p_value",
    lambda coef, std_err, p_value, call, **_: (
        _normal_tails(coef / std_err) if call["cluster"] or call["strata"] else p_value
    ),
)
_figure(
    "covariance-without-correlations",
    "INF-15",
    "Rebuilds the covariance from the standard errors.",
    "covariance",
    lambda std_err, **_: np.diag(std_err**2),
)
_taken_from(
    "null-model-has-an-intercept",
    "INF-9",
    "Compares a fit through the origin with the intercept alone.",
    "null_deviance",
    fit_intercept=True,
)
_taken_from(
    "null-model-drops-the-offset",
    "INF-10",
    "Takes the null deviance from the share of successes, beside an offset too.",
    "null_deviance",
    offset=None,
)
_taken_from(
    "plain-errors-for-firth",
    "INF-12",
    "Takes the standard errors from the plain fit.",
    "std_err",
    firth=False,
)
_taken_from(
    "wald-p-beside-profile-limits",
    "INF-13",
    "Keeps Wald's p-values, which the profile limits may contradict.",
    "p_value",
    ci="wald",
)
_taken_from(
    "wald-limits-for-profile",
    "INF-13",
    "Falls back to Wald's limits in silence.",
    "ci_low ci_high",
    ci="wald",
)
_taken_from("strata-ignored", "INF-14", "Pools the strata.", "std_err", strata=None)
_taken_from(
    "intervals-not-robust",
    "INF-16",
    "Prints robust errors beside the plain intervals.",
    "ci_low ci_high",
    robust=False,
)
_taken_from(
    "level-ignored", "INF-16", "Gives 95% intervals at any level.", "ci_low ci_high", level=0.95
)


@faulty_function("INF-1", "inference")
def errors_from_the_last_step(right: Mistake, **call: Any) -> Any:
    """Keeps the Hessian of an iterate a part in 10,000 short of the optimum."""
    known = Inference(**call)
    stale = known.fit.surface(known.fit.optimum.phi * (1 - 1e-4)).hessian() * known.weights.sum()
    variances = np.diag(known.contrast @ np.linalg.inv(stale) @ known.contrast.T)
    errors = known.errors / known.plain_errors * np.sqrt(variances)
    return {**right(**call), "std_err": known.in_full(errors)}
