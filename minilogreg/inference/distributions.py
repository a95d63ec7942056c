"""Tails of the normal and chi-squared distributions, computed as tails so that they keep digits."""

from __future__ import annotations

from math import erfc, exp, fsum, lgamma, log, sqrt


def normal_p_value(z: float) -> float:
    """Return P(|Z| >= |z|). [INF-2]

    >>> f"{normal_p_value(30.0):.4e}"
    '9.8134e-198'
    """
    return erfc(abs(z) / sqrt(2.0))


def normal_limit(level: float) -> float:
    """Return z with P(|Z| <= z) = level, by bisection.

    >>> round(normal_limit(0.95), 6)
    1.959964
    """
    low, high = 0.0, 10.0
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if normal_p_value(middle) > 1.0 - level else (low, middle)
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
