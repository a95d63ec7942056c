"""Data held by columns: the form that every kind of X takes once it has been checked."""

from __future__ import annotations

import math
import sys
from itertools import compress, repeat
from math import frexp, fsum, ldexp, sqrt
from operator import mul, sub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Sequence
    from typing import Union

    Column = Union[Sequence[float], dict[int, float]]

if sys.version_info >= (3, 12):
    inner = math.sumprod  # the reference's `dot`, several times faster
else:

    def inner(a: Iterable[float], b: Iterable[float], /) -> float:
        """Return Σ aᵢ·bᵢ, for vectors known to be equally long."""
        total: float = sum(map(mul, a, b))
        return total


class Columns:
    """A table of finite numbers, which `fit` and the scoring methods take without checking.

    A column is a sequence with one number a row, or a dict {row: number} of its non-zeros in
    row order. The penalty acts on a column marked in `standardize` as if that column had been
    scaled to unit variance; its coefficient is still reported in the column's own units.
    `sparse` says that it came from {feature: number} rows, where an absent feature is 0.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        n_rows: int,
        names: Sequence[Hashable] | None = None,
        standardize: Sequence[bool] | None = None,
        sparse: bool = False,
    ) -> None:
        self.columns = columns
        self.n_rows = n_rows
        self.names = names
        self.standardize = standardize
        self.sparse = sparse

    def __len__(self) -> int:
        return self.n_rows

    def row(self, i: int) -> list[float]:
        """Return one row, with its zeros written out."""
        return [c.get(i, 0.0) if isinstance(c, dict) else c[i] for c in self.columns]

    def take(self, rows: Sequence[int]) -> Columns:
        """Return the table of these rows, which are distinct and ascending."""
        place = {row: i for i, row in enumerate(rows)}
        taken: list[Column] = [
            {place[i]: x for i, x in column.items() if i in place}
            if isinstance(column, dict)
            else [column[i] for i in rows]
            for column in self.columns
        ]
        return Columns(taken, len(rows), self.names, self.standardize, self.sparse)


def dense_column(column: Column, n_rows: int) -> Sequence[float]:
    """Return a column with its zeros written out."""
    if not isinstance(column, dict):
        return column
    values = [0.0] * n_rows
    for i, x in column.items():
        values[i] = x
    return values


def mean_and_deviation(
    values: Sequence[float], weights: Sequence[float] | None = None
) -> tuple[float, float]:
    """Return the weighted mean, and the standard deviation whose divisor is the total weight."""
    if weights:
        values, weights = list(compress(values, weights)), list(filter(None, weights))
    low, high = min(values), max(values)
    if low == high:  # a computed mean could differ, and leave a spread of rounding
        return float(low), 0.0
    # Exact changes of units, because squares overflow from 1e154 and vanish below 1e-162.
    exponent = frexp(max(-low, high))[1]
    values = list(map(ldexp, values, repeat(-exponent)))
    weights = weights or [1.0] * len(values)
    weights = list(map(ldexp, weights, repeat(-frexp(max(weights))[1])))
    total = fsum(weights)
    mean = fsum(map(mul, values, weights)) / total
    gaps = list(map(sub, values, repeat(mean)))
    deviation = sqrt(fsum(map(mul, map(mul, gaps, gaps), weights)) / total)
    return ldexp(mean, exponent), ldexp(deviation, exponent)
