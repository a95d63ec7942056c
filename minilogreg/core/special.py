"""The sigmoid and its relatives, accurate over the whole range of floats.

Nothing is clipped and nothing overflows: exp only ever sees an argument <= 0. An infinite
argument gives the limit. NaN, or an argument outside the domain, gives NaN. [NUM-12]
"""

from __future__ import annotations

from math import atanh, exp, fsum, inf, log, log1p, nan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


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
