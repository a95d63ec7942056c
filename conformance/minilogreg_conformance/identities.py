"""Identities between an implementation's own results. None needs a reference value.

Each bound is the sum of what the specification allows the results that it relates. A result
within 4 ulps has a relative error of at most 4ε.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .judge import EPSILON, Judge, Wrong, number, numbers, sized

Call = Callable[..., Any]
IDENTITIES: dict[str, Callable[..., None]] = {}
SCALAR = 4 * EPSILON
# Central differences take this step. It is a power of two, so θ ± STEP is exact on a coarse grid.
STEP = 2.0**-14


def identity(function: Callable[..., None]) -> Callable[..., None]:
    IDENTITIES[function.__name__] = function
    return function


def _scalar(call: Call, op: str, **args: Any) -> float:
    return number(call(op, **args), op)


def _relative(judge: Judge, place: str, got: float, want: float, error: float) -> None:
    judge.close(place, got, want, error * abs(want))


def _softmax_error(scores: list[float]) -> float:
    """Return the largest ρ of any entry."""
    return (len(scores) + 4 + 2 * (max(scores) - min(scores))) * EPSILON


@identity
def sigmoid_is_symmetric(call: Call, judge: Judge, z: float) -> None:
    total = _scalar(call, "sigmoid", z=z) + _scalar(call, "sigmoid", z=-z)
    judge.close("σ(z) + σ(−z)", total, 1.0, SCALAR + EPSILON)


@identity
def log1pexp_reflects(call: Call, judge: Judge, z: float) -> None:
    up, down = _scalar(call, "log1pexp", z=abs(z)), _scalar(call, "log1pexp", z=-abs(z))
    _relative(judge, "|z| + log1pexp(−|z|)", abs(z) + down, up, 2 * SCALAR + EPSILON)


@identity
def log_sigmoid_is_log1pexp(call: Call, judge: Judge, z: float) -> None:
    want = -_scalar(call, "log1pexp", z=-z)
    _relative(judge, "log σ(z)", _scalar(call, "log_sigmoid", z=z), want, 2 * SCALAR)


@identity
def derivative_is_a_product(call: Call, judge: Judge, z: float) -> None:
    want = _scalar(call, "sigmoid", z=z) * _scalar(call, "sigmoid", z=-z)
    _relative(judge, "σ′(z)", _scalar(call, "sigmoid_derivative", z=z), want, 3 * SCALAR + EPSILON)


@identity
def logit_inverts_sigmoid(call: Call, judge: Judge, z: float) -> None:
    back = _scalar(call, "logit", p=_scalar(call, "sigmoid", z=z))
    # A relative error in p moves its logit by that error over 1 − p.
    judge.close("logit(σ(z))", back, z, SCALAR * (1 + math.exp(z) + abs(z)))


@identity
def odds_of_complements_are_reciprocal(call: Call, judge: Judge, p: float) -> None:
    product = _scalar(call, "odds", p=p) * _scalar(call, "odds", p=1 - p)
    judge.close("odds(p)·odds(1 − p)", product, 1.0, 2 * SCALAR + EPSILON)


@identity
def logsumexp_follows_a_shift(call: Call, judge: Judge, scores: list[float], shift: float) -> None:
    before = _scalar(call, "logsumexp", scores=scores)
    after = _scalar(call, "logsumexp", scores=[z + shift for z in scores])
    allowed = 3 * EPSILON * (abs(before) + abs(after)) + 4 * _softmax_error(scores)
    judge.close("logsumexp(z + c)", after, before + shift, allowed)


@identity
def softmax_ignores_a_shift(call: Call, judge: Judge, scores: list[float], shift: float) -> None:
    before = numbers(call("softmax", scores=scores), len(scores), "softmax")
    after = call("softmax", scores=[z + shift for z in scores])
    error = _softmax_error(scores)
    judge.close("the sum of softmax", sum(before), 1.0, 2 * error)
    judge.nested("softmax(z + c)", after, before, [2 * error * p for p in before])


@identity
def softmax_of_two_is_sigmoid(call: Call, judge: Judge, z: float) -> None:
    got = numbers(call("softmax", scores=[0.0, z]), 2, "softmax")[1]
    want = _scalar(call, "sigmoid", z=z)
    _relative(judge, "softmax(0, z)[1]", got, want, SCALAR + _softmax_error([0.0, z]))


@identity
def cross_entropy_is_log_softmax(call: Call, judge: Judge, scores: list[float]) -> None:
    for label, log in enumerate(numbers(call("log_softmax", scores=scores), len(scores), "log")):
        got = _scalar(call, "categorical_cross_entropy", scores=scores, label=label)
        _relative(judge, f"the loss of {label}", got, -log, 4 * _softmax_error(scores))


@identity
def cross_entropies_agree(call: Call, judge: Judge, z: float, y: int) -> None:
    want = _scalar(call, "binary_cross_entropy", z=z, y=float(y))
    mirrored = _scalar(call, "binary_cross_entropy", z=-z, y=1.0 - y)
    _relative(judge, "the loss of (−z, 1 − y)", mirrored, want, 6 * SCALAR)
    got = _scalar(call, "categorical_cross_entropy", scores=[0.0, z], label=y)
    _relative(judge, "the loss of (0, z)", got, want, 3 * SCALAR + 2 * _softmax_error([0.0, z]))


@identity
def norm_is_root_of_dot(call: Call, judge: Judge, a: list[float]) -> None:
    norm, square = _scalar(call, "norm", a=a), _scalar(call, "dot", a=a, b=a)
    _relative(judge, "‖a‖²", norm * norm, square, (3 * len(a) + 5) * EPSILON)


class _Surface:
    """An objective, with bounds on the size and the rounding of its values near θ."""

    def __init__(self, call: Call, problem: dict[str, Any], theta: list[float]) -> None:
        self.call, self.problem, self.size = call, problem, len(theta)
        rows = problem["X"]
        self.reach = max(1.0, *(abs(x) for row in rows for x in row))
        score = self.reach * (sum(map(abs, theta)) + 1)
        eta = (4 * (len(rows[0]) + 2) * score + 2 * len(rows) + self.size + 12) * EPSILON
        penalty = problem.get("l2", 0.0) * (1 + sum(t * t for t in theta))
        # A loss is at most twice the largest score plus log K, and a residual is at most 1.
        self.rounding = eta * (2 * score + self.size + self.reach**2 + penalty)

    def loss(self, theta: list[float]) -> float:
        return _scalar(self.call, "loss", theta=theta, **self.problem)

    def gradient(self, theta: list[float]) -> list[float]:
        return numbers(self.call("gradient", theta=theta, **self.problem), self.size, "gradient")

    def difference_error(self, order: int) -> float:
        """Bound a central difference's error. The cumulants of a 0/1 variable are below 1."""
        return float(STEP**2 / 6 * self.reach**order + 2 * self.rounding / STEP)


def _nudged(theta: list[float], j: int) -> tuple[list[float], list[float]]:
    up, down = list(theta), list(theta)
    up[j], down[j] = theta[j] + STEP, theta[j] - STEP
    return up, down


@identity
def gradient_is_slope_of_loss(call: Call, judge: Judge, theta: list[float], **problem: Any) -> None:
    surface = _Surface(call, problem, theta)
    for j, got in enumerate(surface.gradient(theta)):
        up, down = map(surface.loss, _nudged(theta, j))
        judge.close(f"gradient[{j}]", got, (up - down) / (2 * STEP), surface.difference_error(3))
    judge.digits = None


@identity
def hessian_is_slope_of_gradient(
    call: Call, judge: Judge, theta: list[float], **problem: Any
) -> None:
    surface = _Surface(call, problem, theta)
    for j, row in enumerate(sized(call("hessian", theta=theta, **problem), len(theta), "hessian")):
        up, down = map(surface.gradient, _nudged(theta, j))
        slopes = [(a - b) / (2 * STEP) for a, b in zip(up, down)]
        judge.nested(f"hessian[{j}]", row, slopes, surface.difference_error(4))
    judge.digits = None


@identity
def loss_is_above_its_tangent(
    call: Call, judge: Judge, theta: list[float], other: list[float], **problem: Any
) -> None:
    here, there = _Surface(call, problem, theta), _Surface(call, problem, other)
    move = [b - a for a, b in zip(theta, other)]
    tangent = here.loss(theta) + sum(g * v for g, v in zip(here.gradient(theta), move))
    value = there.loss(other)
    if not value >= tangent - there.rounding - here.rounding * (1 + sum(map(abs, move))):
        raise Wrong(f"the loss at `other` is {value!r}, below the tangent's {tangent!r}")


@identity
def bounded_step_descends(
    call: Call, judge: Judge, theta: list[float], bound: float, **problem: Any
) -> None:
    surface = _Surface(call, problem, theta)
    slope = surface.gradient(theta)
    moved = [t - g / bound for t, g in zip(theta, slope)]
    promised = surface.loss(theta) - sum(g * g for g in slope) / (2 * bound)
    value = surface.loss(moved)
    rounding = surface.rounding * (1 + 2 * sum(map(abs, slope)) / bound)
    if not value <= promised + rounding + _Surface(call, problem, moved).rounding:
        raise Wrong(f"a step of 1/L ends at a loss of {value!r}, expected at most {promised!r}")


@identity
def auc_of_negated_scores_is_complement(
    call: Call, judge: Judge, y: list[int], scores: list[float]
) -> None:
    forward = _scalar(call, "roc_auc_score", y=y, scores=scores)
    backward = _scalar(call, "roc_auc_score", y=y[::-1], scores=[-z for z in scores[::-1]])
    judge.close("AUC(z) + AUC(−z)", forward + backward, 1.0, 8 * (len(y) + 2) * EPSILON)
