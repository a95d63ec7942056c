"""The oracle's special functions, linear algebra and objective."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..protocol import Refused

Array = Any


def sigmoid(z: float) -> float:
    return float(softmax([0.0, z])[1]) if z < math.inf else 1.0 if z > 0 else math.nan


def sigmoid_derivative(z: float) -> float:
    small = math.exp(-abs(z))
    return small / (1 + small * (2 + small))


def log1pexp(z: float) -> float:
    return float(np.logaddexp(0.0, z))


def log_sigmoid(z: float) -> float:
    return -log1pexp(-z)


def logit(p: float) -> float:
    return float(2 * np.arctanh(2 * p - 1) if 0.25 < p < 0.75 else np.log(odds(p)))


def odds(p: float) -> float:
    return float(np.divide(p, 1 - p)) if 0 <= p <= 1 else math.nan


def log_softmax(scores: Array) -> Array:
    """Work along the last axis, so that one call serves every row of a table."""
    scores = np.asarray(scores, float)
    gaps = scores - scores.max(axis=-1, keepdims=True)
    others = np.sort(np.exp(gaps), axis=-1)[..., :-1]
    return gaps - np.log1p(others.sum(axis=-1, keepdims=True))


def softmax(scores: Array) -> Array:
    scores = np.asarray(scores, float)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def logsumexp(scores: Array) -> float:
    top = float(np.max(scores))
    return top if math.isinf(top) else top - float(log_softmax(scores).max())


def binary_cross_entropy(z: float, y: float) -> float:
    return float(sum(share * log1pexp(t) for share, t in [(y, -z), (1 - y, z)] if share))


def categorical_cross_entropy(scores: Array, label: int) -> float:
    return -float(log_softmax(scores)[label])


def cost_threshold(false_alarm: float, miss: float) -> float:
    return 1 / (1 + miss / false_alarm)


def dot(a: Array, b: Array) -> float:
    return float(np.dot(a, b))


def norm(a: Array) -> float:
    return float(np.hypot.reduce(np.asarray(a, float), initial=0.0))


def solve(A: Array, b: Array) -> Array:
    try:
        return np.linalg.solve(np.asarray(A, float), b)
    except np.linalg.LinAlgError:
        raise Refused("singular") from None


def shares_of(sample_weight: Array, n_rows: int) -> Array:
    """Return weights that sum to 1."""
    weights = np.ones(n_rows) if sample_weight is None else np.asarray(sample_weight, float)
    weights = weights / weights.max()
    return weights / weights.sum()


class Surface:
    """The objective at one point φ, where the scores are design @ (coding @ φ).T.

    `coding` has a row for each class and a column for each row of φ. `ridge` is the L2 penalty on
    each column of φ. An offset is added to the last class's score.
    """

    def __init__(
        self,
        design: Array,
        y: Array,
        shares: Array,
        coding: Array,
        ridge: Array,
        phi: Array,
        offset: Array = 0.0,
    ) -> None:
        self.design, self.shares, self.coding, self.ridge = design, shares, coding, ridge
        self.phi = phi
        self.own = np.eye(len(coding), dtype=bool)[y]
        self.scores = design @ (coding @ phi).T
        self.scores[:, -1] += offset
        self.log_p = log_softmax(self.scores)
        self.losses = -self.log_p[self.own]
        self.value = float(shares @ self.losses + (ridge * phi * phi).sum() / 2)

    def residuals(self) -> Array:
        return np.where(self.own, np.expm1(self.log_p), np.exp(self.log_p))

    def gradient(self) -> Array:
        weighted = (self.residuals() @ self.coding).T * self.shares
        return (weighted @ self.design + self.ridge * self.phi).ravel()

    def hessian(self) -> Array:
        # diag(p) − ppᵀ is half the sum of pₖpₗ(eₖ − eₗ)(eₖ − eₗ)ᵀ, which subtracts no probability.
        p = np.exp(self.log_p)
        gaps = self.coding[:, None] - self.coding[None]
        pairs = np.einsum("i,ik,il->kli", self.shares / 2, p, p)
        rows = np.tensordot(np.einsum("kla,klb->abkl", gaps, gaps), pairs)
        full = ((self.design.T * rows[:, :, None]) @ self.design).swapaxes(1, 2)
        penalty = np.diag(np.tile(self.ridge, len(self.phi)))
        return full.reshape(penalty.shape) + penalty


def plain_coding(n_classes: int) -> Array:
    """Return the specification's rows: the second class's of two, or one for every class."""
    return np.eye(n_classes)[:, 1:] if n_classes == 2 else np.eye(n_classes)


def with_ones(X: Array, fit_intercept: bool = True) -> Array:
    X = np.asarray(X, float)
    return np.column_stack([np.ones(len(X)), X]) if fit_intercept else X


def surface_at(
    X: Array, y: Array, theta: Array, sample_weight: Array, l2: float, fit_intercept: bool
) -> Surface:
    design = with_ones(X, fit_intercept)
    ridge = np.array([0.0] * fit_intercept + [l2] * len(X[0]))
    phi = np.asarray(theta, float).reshape(-1, design.shape[1])
    return Surface(
        design, y, shares_of(sample_weight, len(y)), plain_coding(max(y) + 1), ridge, phi
    )


def loss(**args: Any) -> float:
    return surface_at(**args).value


def gradient(**args: Any) -> Array:
    return surface_at(**args).gradient()


def hessian(**args: Any) -> Array:
    return surface_at(**args).hessian()
