"""Vectors, as lists of numbers."""

from __future__ import annotations

import math
import sys
from operator import mul, sub

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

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
