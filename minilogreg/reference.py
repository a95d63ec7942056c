"""The ways in which a fit is refused."""

from __future__ import annotations

import math
import sys
from math import atanh, exp, fsum, inf, log, log1p, nan
from operator import mul, sub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence


class MinilogregError(ValueError):
    """The base of every refusal. Its message gives the place, the cause and the remedy."""


class InputError(MinilogregError):
    """The data or the settings are malformed, or past a stated limit."""


class SeparationError(MinilogregError):
    """The classes are separated, so no finite coefficients minimise the loss.

    `kind` is "complete" or "quasi-complete". `columns` holds the columns that separate the
    classes: their names where X has names, otherwise their positions.
    """

    def __init__(self, message: str, kind: str = "", columns: Sequence[object] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.columns = list(columns)


class ConvergenceError(MinilogregError):
    """The solver stopped short of the optimum. `coef` and `intercept` are its last iterate."""

    def __init__(
        self,
        message: str,
        coef: Sequence[Sequence[float]] = (),
        intercept: Sequence[float] = (),
        loss_history: Sequence[float] = (),
    ) -> None:
        super().__init__(message)
        self.coef = [list(row) for row in coef]
        self.intercept = list(intercept)
        self.loss_history = list(loss_history)


class SingularMatrixError(MinilogregError):
    """A linear system has no single solution, to working precision."""

    def __str__(self) -> str:
        return "solve: A is singular to working precision; remove the rows that others imply"


class AliasWarning(UserWarning):
    """A column is a combination of earlier ones, and its coefficient was set to 0."""


Vector = list[float]
Matrix = list[Vector]

if sys.version_info >= (3, 12):
    inner = math.sumprod
else:

    def inner(a: Iterable[float], b: Iterable[float], /) -> float:
        """Return Σ aᵢ·bᵢ, for vectors known to be equally long."""
        total: float = sum(map(mul, a, b))
        return total


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    """Return Σ aᵢ·bᵢ. [LIN-1]

    >>> dot([1, 2], [3, 4])
    11.0
    """
    if len(a) != len(b):
        raise InputError(f"dot: a has {len(a)} numbers and b has {len(b)}; give equal lengths")
    return float(inner(a, b))


def norm(a: Iterable[float]) -> float:
    """Return √Σ aᵢ², even where the squares would overflow or vanish. [LIN-2]

    >>> norm([3.0, 4.0])
    5.0
    """
    return math.hypot(*a)


def scaled(t: float, a: Iterable[float]) -> Vector:
    """Return t·a."""
    return [t * x for x in a]


def add_scaled(a: Iterable[float], t: float, b: Iterable[float]) -> Vector:
    """Return a + t·b."""
    return [x + t * y for x, y in zip(a, b)]


def minus(a: Iterable[float], b: Iterable[float]) -> Vector:
    """Return a − b."""
    return list(map(sub, a, b))


def products(a: Iterable[float], b: Iterable[float]) -> Vector:
    """Return each aᵢ·bᵢ."""
    return list(map(mul, a, b))


def patternless(size: int) -> Vector:
    """Return a fixed vector that no design is orthogonal to by symmetry: sin 1, sin 4, sin 9…"""
    return [math.sin(k * k) for k in range(1, size + 1)]


def sigmoid(z: float) -> float:
    """Return σ(z) = 1 / (1 + e⁻ᶻ). [NUM-1]

    >>> sigmoid(0.0), sigmoid(-50.0)
    (0.5, 1.9287498479639178e-22)
    """
    if z >= 0.0:
        return 1.0 / (1.0 + exp(-z))
    e = exp(z)
    return e / (1.0 + e)


def sigmoid_derivative(z: float) -> float:
    """Return σ′(z) = σ(z)·σ(−z). [NUM-4]

    >>> sigmoid_derivative(0.0)
    0.25
    """
    # p·(1 − p) is zero once p rounds to 1.
    e = exp(-abs(z))
    return e / (1.0 + e * (2.0 + e))


def log1pexp(z: float) -> float:
    """Return log(1 + eᶻ). [NUM-2]

    >>> log1pexp(1000.0)
    1000.0
    """
    if z > 0.0:
        return z + log1p(exp(-z))
    return log1p(exp(z))


def log_sigmoid(z: float) -> float:
    """Return log σ(z) = −log(1 + e⁻ᶻ). [NUM-3]

    >>> log_sigmoid(-1000.0)
    -1000.0
    """
    return -log1pexp(-z)


def odds(p: float) -> float:
    """Return p / (1 − p), for p in [0, 1]. [NUM-6]

    >>> odds(0.75)
    3.0
    """
    if p == 1.0:
        return inf
    return p / (1.0 - p) if 0.0 <= p < 1.0 else nan


def logit(p: float) -> float:
    """Return log(p / (1 − p)), the inverse of the sigmoid. [NUM-5]

    >>> logit(0.5), logit(0.0)
    (0.0, -inf)
    """
    if 0.25 <= p <= 0.75:
        # Odds near 1 have rounded away the digits that their logarithm needs; 2p − 1 is exact.
        return 2.0 * atanh(2.0 * p - 1.0)
    return log(odds(p)) if p != 0.0 else -inf


def _below_largest(scores: Sequence[float]) -> tuple[float, list[float], float]:
    """Return the largest score m, each z − m, and the sum of e^(z − m) over the other scores."""
    others = sorted(scores)
    top = others.pop() if others else -inf
    gaps = [z - top if z != top else 0.0 for z in scores]  # ∞ − ∞ would be NaN
    return top, gaps, fsum([exp(z - top) for z in others])


def logsumexp(scores: Sequence[float]) -> float:
    """Return log Σ e^zₖ. [NUM-7]

    >>> logsumexp([0.0, -50.0])
    1.9287498479639178e-22
    """
    if any(z != z for z in scores):
        return nan
    top, _, rest = _below_largest(scores)
    # The largest term is exactly 1, and log(1 + rest) would round a small rest away.
    return top if abs(top) == inf else top + log1p(rest)


def softmax(scores: Sequence[float]) -> list[float]:
    """Return pₖ = e^zₖ / Σ e^zⱼ. A tie at an infinite top has no limit, and gives NaN. [NUM-8]

    >>> softmax([1000.0, 1000.0])
    [0.5, 0.5]
    """
    _, gaps, rest = _below_largest(scores)
    return [exp(gap) / (1.0 + rest) for gap in gaps]


def log_softmax(scores: Sequence[float]) -> list[float]:
    """Return log pₖ = zₖ − log Σ e^zⱼ. [NUM-9]

    >>> log_softmax([0.0, -1000.0])
    [0.0, -1000.0]
    """
    # z − logsumexp(z) cancels for the largest score.
    _, gaps, rest = _below_largest(scores)
    log_total = log1p(rest)
    return [gap - log_total for gap in gaps]


def binary_cross_entropy(z: float, y: float) -> float:
    """Return −y·log σ(z) − (1 − y)·log σ(−z), for a score z and a label y in [0, 1]. [NUM-10]

    >>> binary_cross_entropy(50.0, 1)
    1.9287498479639178e-22
    """
    if not 0.0 <= y <= 1.0:
        return nan
    # log1pexp(z) − y·z cancels the tail. A term of weight 0 is left out, since 0·∞ is NaN.
    return sum(share * log1pexp(u) for share, u in ((y, -z), (1.0 - y, z)) if share)


def categorical_cross_entropy(scores: Sequence[float], label: int) -> float:
    """Return −log p of the class at position `label`. [NUM-11]

    >>> categorical_cross_entropy([0.0, -1000.0], 1)
    1000.0
    """
    return 0.0 - log_softmax(scores)[label] if 0 <= label < len(scores) else nan


def decide(probabilities: Sequence[float], threshold: float = 0.5) -> int:
    """Return the likeliest class or, of two, the second from `threshold` upwards. [DEC-1]"""
    if len(probabilities) == 2:
        return int(probabilities[1] >= threshold)
    return probabilities.index(max(probabilities))
