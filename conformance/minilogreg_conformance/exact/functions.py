"""The special functions and the linear algebra, in mpmath."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mpmath

mp = mpmath.mp.clone()


def ratio(top: Any, bottom: Any) -> Any:
    return mp.mpf(top) / bottom if bottom else mp.nan


def softmax(scores: Any) -> Any:
    powers = [mp.exp(z) for z in scores]
    total = mp.fsum(powers)
    return [power / total for power in powers]


def _sigmoid(z: Any) -> Any:
    return 1 / (1 + mp.exp(-z))


def _log1pexp(z: Any) -> Any:
    return mp.log1p(mp.exp(z))


OPERATIONS: dict[str, Callable[..., Any]] = {
    "sigmoid": _sigmoid,
    "sigmoid_derivative": lambda z: _sigmoid(z) * _sigmoid(-z),
    "log1pexp": _log1pexp,
    "log_sigmoid": lambda z: -_log1pexp(-z),
    "logit": lambda p: mp.log(p / (1 - p)),
    "odds": lambda p: p / (1 - p),
    "logsumexp": lambda scores: mp.log(mp.fsum(map(mp.exp, scores))),
    "softmax": softmax,
    "log_softmax": lambda scores: [mp.log(p) for p in softmax(scores)],
    "binary_cross_entropy": lambda z, y: y * _log1pexp(-z) + (1 - y) * _log1pexp(z),
    "categorical_cross_entropy": lambda scores, label: -mp.log(softmax(scores)[label]),
    "cost_threshold": lambda false_alarm, miss: ratio(false_alarm, false_alarm + miss),
    "dot": lambda a, b: mp.fdot(a, b),
    "norm": lambda a: mp.sqrt(mp.fdot(a, a)),
    "solve": lambda A, b: list(mp.lu_solve(mp.matrix(A), b)),
}
