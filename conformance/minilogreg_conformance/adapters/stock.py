"""Logistic regression as it is usually written on stock numpy and scipy routines."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import scipy
from scipy import optimize, special

from ..protocol import Refused


def _scores(X: Any, theta: Any) -> Any:
    scores = np.asarray(X, float) @ theta[:, 1:].T + theta[:, 0]
    return np.column_stack([np.zeros(len(scores)), scores]) if len(theta) == 1 else scores


class Stock:
    name = "scipy"
    version = f"{scipy.__version__} (numpy {np.__version__})"
    capabilities = (
        *("coefficients", "softmax", "labels", "weights", "l2", "l1", "no_intercept"),
        *("scores", "wide", "special", "linalg"),
    )

    sigmoid = staticmethod(lambda z: special.expit(z))
    sigmoid_derivative = staticmethod(lambda z: special.expit(z) * (1 - special.expit(z)))
    log_sigmoid = staticmethod(lambda z: special.log_expit(z))
    log1pexp = staticmethod(lambda z: np.logaddexp(0, z))
    logit = staticmethod(lambda p: special.logit(p))
    odds = staticmethod(lambda p: np.divide(p, 1 - p))
    logsumexp = staticmethod(lambda scores: special.logsumexp(scores))
    softmax = staticmethod(lambda scores: special.softmax(scores))
    log_softmax = staticmethod(lambda scores: special.log_softmax(scores))
    binary_cross_entropy = staticmethod(lambda z, y: np.logaddexp(0, z) - y * z)
    dot = staticmethod(lambda a, b: np.dot(a, b))
    norm = staticmethod(lambda a: np.linalg.norm(a))

    def categorical_cross_entropy(self, scores: Any, label: int) -> Any:
        return -special.log_softmax(scores)[label]

    def solve(self, A: Any, b: Any) -> Any:
        try:
            return np.linalg.solve(A, b)
        except np.linalg.LinAlgError as error:
            raise Refused("singular", str(error)) from None

    def fit(
        self,
        X: Any,
        y: Any,
        X_new: Any,
        sample_weight: Any,
        l2: float,
        l1: float,
        fit_intercept: bool,
    ) -> dict[str, Any]:
        classes, labels = np.unique(y, return_inverse=True)
        shape = (len(classes) if len(classes) > 2 else 1, len(X[0]) + 1)
        shares = np.divide(sample_weight or np.ones(len(y)), sum(sample_weight or [len(y)]))
        targets = np.eye(len(classes))[labels]
        objective = partial(_objective, np.asarray(X, float), targets, shares, l2, l1, shape)
        # θ is the difference of two parts that are not negative, which makes the L1 term smooth.
        row = [(0, None if fit_intercept else 0)] + [(0, None)] * len(X[0])
        bounds, tight = row * 2 * shape[0], {"ftol": 0, "gtol": 1e-12}
        found = optimize.minimize(
            objective, np.zeros(len(bounds)), jac=True, bounds=bounds, options=tight
        )
        theta = np.subtract(*found.x.reshape(2, *shape))
        scores = _scores(X_new, theta)
        return {
            "classes": classes,
            "intercept": theta[:, 0],
            "coef": theta[:, 1:],
            "proba": special.softmax(scores, axis=1),
            "log_proba": special.log_softmax(scores, axis=1),
            "scores": scores[:, 1] if len(theta) == 1 else scores,
        }


def _objective(
    X: Any, targets: Any, shares: Any, l2: float, l1: float, shape: Any, parts: Any
) -> tuple[float, Any]:
    up, down = parts.reshape(2, *shape)
    theta, penalised = up - down, np.arange(shape[1]) > 0
    log_p = special.log_softmax(_scores(X, theta), axis=1)
    residuals = (np.exp(log_p) - targets)[:, -len(theta) :].T * shares
    slope = np.column_stack([residuals.sum(axis=1), residuals @ X]) + l2 * theta * penalised
    penalty = (penalised * (l2 / 2 * theta**2 + l1 * (up + down))).sum()
    value = penalty - shares @ (targets * log_p).sum(axis=1)
    return value, np.ravel([slope + l1 * penalised, l1 * penalised - slope])
