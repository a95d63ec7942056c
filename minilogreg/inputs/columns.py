"""Data held by columns: the form that every kind of X takes once it has been checked."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from functools import cached_property
from itertools import compress, count, repeat
from math import frexp, fsum, isqrt, ldexp, sqrt
from operator import mul, sub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence
    from typing import TypeVar, Union

    Row = TypeVar("Row", bound=Hashable)
    Column = Union[Sequence[float], dict[int, float]]

COUNT_REPEATS_FROM = 1_000  # rows; fewer are fitted in milliseconds anyway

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
        """Return the table of these rows, which are in order. A row may be taken more than once."""
        places: dict[int, list[int]] = {}
        for i, row in enumerate(rows) if dict in map(type, self.columns) else ():
            places.setdefault(row, []).append(i)
        taken: list[Column] = [
            {i: x for row, x in column.items() if row in places for i in places[row]}
            if isinstance(column, dict)
            else [column[i] for i in rows]
            for column in self.columns
        ]
        return Columns(taken, len(rows), self.names, self.standardize, self.sparse)

    def distinct_rows(self) -> tuple[Columns, Sequence[int] | None]:
        """Return the rows that differ, and each row's place among them; None if few repeat."""
        return self, None


class RepeatedRows(Columns):
    """A table held as its `distinct` rows and each row's `index` among them."""

    def __init__(self, distinct: Columns, index: Sequence[int]) -> None:
        self.distinct, self.index, self.n_rows = distinct, index, len(index)
        self.names, self.sparse = distinct.names, distinct.sparse
        self.standardize = distinct.standardize

    @cached_property
    def columns(self) -> Sequence[Column]:  # type: ignore[override]
        """Every row written out, for whoever cannot use the repeats."""
        whole = (dense_column(column, len(self.distinct)) for column in self.distinct.columns)
        spread = (list(map(column.__getitem__, self.index)) for column in whole)
        return [
            {i: x for i, x in enumerate(values) if x} if isinstance(column, dict) else values
            for column, values in zip(self.distinct.columns, spread)
        ]

    def take(self, rows: Sequence[int]) -> Columns:
        return RepeatedRows(self.distinct, list(map(self.index.__getitem__, rows)))

    def distinct_rows(self) -> tuple[Columns, Sequence[int] | None]:
        return self.distinct, self.index


def find_repeats(
    n_rows: int, rows_at: Callable[[slice], Iterable[Row]]
) -> tuple[list[Row], list[int]] | None:
    """Return the distinct rows and each row's index among them, unless there is little to gain.

    Where each row comes c times, a sample of s holds about (c − 1)·s²/2n equal pairs. So 4√n rows
    show a dozen repeats from c = 2.5. The first rows are sampled too, since data may be sorted.
    """
    size = 4 * isqrt(n_rows)
    samples = (slice(size), slice(None, None, n_rows // (size or 1) | 1))
    if n_rows < COUNT_REPEATS_FROM or not any(
        len(rows := list(rows_at(sample))) - len(set(rows)) >= 12 for sample in samples
    ):
        return None
    places: dict[Row, int] = defaultdict(count().__next__)
    index = list(map(places.__getitem__, rows_at(slice(None))))
    return (list(places), index) if 2 * len(places) <= n_rows else None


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
