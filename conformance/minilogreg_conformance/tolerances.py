"""The error that a result may have. The specification's last section derives each bound."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from .judge import EPSILON, TAU, budget
from .oracle.fitting import Fit
from .oracle.functions import Array, log_softmax, softmax, surface_at
from .oracle.inference import Inference
from .protocol import CAPABILITY_OF

ULPS = {
    **dict.fromkeys(["sigmoid", "sigmoid_derivative", "log_sigmoid", "log1pexp"], 4),
    **dict.fromkeys(["logit", "odds", "cost_threshold"], 4),
    "binary_cross_entropy": 12,
}
_budgets = np.vectorize(budget, otypes=[float])


def tolerance(op: str, args: dict[str, Any], value: Any) -> Array:
    """Return the absolute error allowed in a result that is a number or a list."""
    size = np.abs(1.0 if isinstance(value, dict) else value)  # A curve's rates are at most 1.
    if "scores" in args and "y" not in args:
        return _softmax_family(op, np.asarray(args["scores"], float), size)
    if op == "dot":
        return len(args["a"]) * EPSILON * np.abs(args["a"]) @ np.abs(args["b"])
    if op == "norm":
        return (len(args["a"]) + 2) * EPSILON * size
    if op == "solve":
        n = len(value)
        return 3 * n * 2 ** (n - 1) * EPSILON * np.linalg.cond(args["A"], np.inf) * size.max()
    if CAPABILITY_OF[op] == "objective":
        return _objective(op, args, size)
    return 4 * (len(args["y"]) + 2) * EPSILON * np.maximum(1.0, size)


def _softmax_family(op: str, scores: Array, size: Array) -> Array:
    p = softmax(scores)
    gaps = np.where(p > 0, scores.max() - scores, 0.0)
    rho = (len(scores) + 4 + gaps + p @ gaps) * EPSILON
    if op == "softmax":
        return rho * p
    rest = np.delete(rho * p, scores.argmax()).sum() - 2 * EPSILON * log_softmax(scores).max()
    return 2 * EPSILON * np.nan_to_num(size, posinf=0.0) + rest


def _objective(op: str, args: dict[str, Any], size: Array) -> Array:
    at = surface_at(**args)
    rows = np.abs(at.design)
    score_errors = (len(args["X"][0]) + 2) * EPSILON * (rows @ np.abs(at.phi).T).max(axis=1)
    eta = 4 * score_errors + (2 * len(rows) + len(at.coding) + 8) * EPSILON
    penalty = (at.phi.size + 4) * EPSILON * at.ridge * np.abs(at.phi)
    if op == "loss":
        return at.shares * eta @ at.losses + (penalty * np.abs(at.phi)).sum() / 2
    if op == "gradient":
        return ((np.abs(at.residuals() @ at.coding).T * at.shares * eta) @ rows + penalty).ravel()
    roots = np.sqrt(np.diag(size))
    return 2 * eta.max() * np.outer(roots, roots)


def coefficient_tolerance(fit: Fit) -> Array:
    """Return the error allowed in each entry of `fit.theta`, for a fit without L1."""
    at = fit.optimum
    residuals = np.abs(at.residuals())
    errors = fit.shares[:, None] * residuals * _budgets(residuals)
    inverse = np.linalg.inv(at.hessian()).reshape(at.phi.shape * 2)
    # How φ, and then θ, responds to each row's residual for each class.
    response = np.einsum("ajbm,kb,im->ikaj", inverse, fit.coding, fit.design, optimize=True)
    moves = fit.uncentred(fit.coding @ response @ fit.basis.T)
    leeway = TAU * (np.abs(fit.theta) + 1 / fit.scales)
    leeway[:, 0] += leeway[:, 1:] @ np.abs(fit.centres)
    return np.einsum("ik,ikcj->cj", errors, np.abs(moves)) + leeway


def inference_tolerances(known: Inference) -> dict[str, Array]:
    """Return each figure's largest change while its inputs stay within their own tolerances."""
    fit = known.fit
    t = _budgets(np.exp(fit.optimum.log_p)).max()
    by_class = coefficient_tolerance(fit)[:, not fit.fit_intercept :]
    coef = (by_class[1:] + by_class[0] * (len(by_class) > 2)).ravel()[known.estimated]
    errors = t * known.plain_errors
    if known.factors is not None:
        slopes = known.row_gradients
        lengths = np.sqrt(np.einsum("ia,ab,ib->i", slopes, known.inverse, slopes))
        errors *= 3 * np.sqrt(known.factors @ known.by_unit(lengths) ** 2)
    likelihood = known.weights @ _budgets(np.exp(-fit.optimum.losses))
    # Beside an offset the null model is a fit too. Each term's budget is at most τ·(1 − log p).
    null = TAU * (known.weights.sum() - known.null) * fit.offset.any()
    signs = [(a, b) for a in (-1, 1) for b in (-1, 1)]
    terms = _largest_changes(
        known.wald(known.coef, known.errors),
        [known.wald(known.coef + a * coef, known.errors + b * errors) for a, b in signs],
    )
    spread = np.outer(errors, known.errors)
    terms["covariance"] = spread + spread.T
    if known.args["ci"] == "profile":
        terms.update(_profile_tolerances(known, coef, likelihood))
    whole = _largest_changes(
        known.likelihood(known.fitted, known.null),
        [known.likelihood(known.fitted + a * likelihood, known.null + b * null) for a, b in signs],
    )
    return {**{key: np.nan_to_num(known.in_full(terms[key])) for key in terms}, **whole}


def _largest_changes(centre: dict[str, Any], corners: list[dict[str, Any]]) -> dict[str, Array]:
    return {
        key: np.max([np.abs(corner[key] - value) for corner in corners], axis=0) + TAU * abs(value)
        for key, value in centre.items()
    }


def _profile_tolerances(known: Inference, coef: Array, likelihood: float) -> dict[str, Array]:
    """The drop from the top to a point of the profile may be wrong by two likelihoods' errors."""
    figures, drop = known.profile(), 2 * likelihood
    limits = {
        key: coef + np.abs(figures[key] - known.coef) * drop / (known.quantile**2 / 2)
        for key in ("ci_low", "ci_high")
    }
    gains = np.array([NormalDist().inv_cdf(p / 2) ** 2 / 2 for p in figures["p_value"]])
    highest = np.array([math.erfc(math.sqrt(max(0.0, gain - drop))) for gain in gains])
    lowest = np.array([math.erfc(math.sqrt(gain + drop)) for gain in gains])
    return {**limits, "p_value": highest - lowest}
