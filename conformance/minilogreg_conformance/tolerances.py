"""The error that a result may have. The specification's last section derives each bound."""

from __future__ import annotations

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
    size = np.abs(value)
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
    response = np.einsum("ajbm,kb,im->ikaj", inverse, fit.coding, fit.design)
    moves = fit.uncentred(fit.coding @ response @ fit.basis.T)
    leeway = TAU * (np.abs(fit.theta) + 1 / fit.scales)
    leeway[:, 0] += leeway[:, 1:] @ np.abs(fit.centres)
    return np.einsum("ik,ikcj->cj", errors, np.abs(moves)) + leeway


def inference_tolerances(known: Inference) -> dict[str, Array]:
    """Return each figure's largest change while its inputs stay within their own tolerances."""
    at = known.fit.optimum
    t = _budgets(np.exp(at.log_p)).max()
    by_class = coefficient_tolerance(known.fit)
    coef = (by_class[1:] + by_class[0] * (len(by_class) > 2)).ravel()
    errors = t * known.plain_errors
    if known.middle is not None:
        lengths = np.einsum("ia,ab,ib->i", known.row_gradients, known.inverse, known.row_gradients)
        errors *= 3 * np.sqrt(known.middle @ lengths)
    likelihood = known.weights @ _budgets(np.exp(-at.losses))
    centre = known.figures()
    corners = [
        {
            **known.wald(known.coef + a * coef, known.errors + b * errors),
            **known.likelihood(known.log_likelihood + a * likelihood),
        }
        for a in (-1, 1)
        for b in (-1, 1)
    ]
    return {
        key: np.max([np.abs(corner[key] - value) for corner in corners], axis=0) + TAU * abs(value)
        for key, value in centre.items()
    }
