"""Tails of the normal, t, χ² and F distributions, computed as tails so that they keep digits."""

from __future__ import annotations

from itertools import count
from math import erfc, exp, fsum, inf, lgamma, log, log1p, sqrt

from ..reference import EPSILON


def two_sided_p_value(z: float, df: float | None = None) -> float:
    """Return P(|Z| >= |z|) for a normal Z or, with degrees of freedom, Student's t. [INF-2]

    >>> f"{two_sided_p_value(30.0):.4e}", round(two_sided_p_value(1.0, df=1), 6)
    ('9.8134e-198', 0.5)
    """
    return erfc(abs(z) / sqrt(2.0)) if df is None else f_p_value(z * z, 1, df)


def critical_value(level: float, df: float | None = None) -> float:
    """Return the z whose two-sided p-value is 1 − level, by bisection.

    >>> round(critical_value(0.95), 6)
    1.959964
    """
    low, high = 0.0, 1.0
    while two_sided_p_value(high, df) > 1.0 - level:
        high *= 2
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if two_sided_p_value(middle, df) > 1.0 - level else (low, middle)
    return high


def chi_squared_p_value(x: float, df: int) -> float:
    """Return P(χ² >= x). [INF-4]

    With h = x/2, each two degrees of freedom add a term hᵃ·e⁻ʰ/Γ(a + 1), where a = df/2 − 1.

    >>> round(chi_squared_p_value(3.841459, 1), 6)
    0.05
    """
    if x <= 0.0:
        return 1.0
    h = x / 2.0
    terms = [exp(k / 2 * log(h) - h - lgamma(k / 2 + 1.0)) for k in range(df % 2, df, 2)]
    return min(1.0, fsum(terms) + (erfc(sqrt(h)) if df % 2 else 0.0))


def f_p_value(statistic: float, df: float, residual_df: float) -> float:
    """Return P(F >= statistic): the incomplete beta function Iₓ(a, b) at x = 1/(1 + odds)."""
    a, b, odds = residual_df / 2, df / 2, statistic * df / residual_df
    if odds in (0.0, inf):
        return float(odds == 0)
    x = 1 / (1 + odds)
    front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + b * log(odds) - (a + b) * log1p(odds))
    if x < (a + 1) / (a + b + 2):
        return front / a / _beta_fraction(x, a, b)
    return 1 - front / b / _beta_fraction(odds * x, b, a)  # where the fraction converges faster


def _beta_fraction(x: float, a: float, b: float) -> float:
    """Return 1 + d₁/(1 + d₂/(1 + …)), that function's continued fraction, by Lentz's method."""
    value, upper, lower = 1.0, 1.0, inf
    for k in count(1):
        m = k // 2
        d = (-(a + m) * (a + b + m) if k % 2 else m * (b - m)) * x / ((a + k - 1) * (a + k))
        upper, lower = 1 + d / upper, 1 + d / lower
        value *= upper / lower
        if abs(upper / lower - 1) <= EPSILON:
            break
    return value
