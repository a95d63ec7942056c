"""The normal and t distributions, at the precision of a given mpmath context."""

from __future__ import annotations

from typing import Any


def two_sided(mp: Any, z: Any, df: int | None = None) -> Any:
    """Return the chance of a value as far from 0 as z. With no degrees of freedom it is normal."""
    if df is None:
        return mp.erfc(abs(z) / mp.sqrt(2))
    return mp.betainc(df / 2, 0.5, 0, df / (df + mp.mpf(z) ** 2), regularized=True)


def quantile(mp: Any, level: Any, df: int | None = None) -> Any:
    normal = mp.sqrt(2) * mp.erfinv(level)
    if df is None:
        return normal
    return mp.findroot(lambda q: mp.log(two_sided(mp, q, df) / (1 - level)), normal)
