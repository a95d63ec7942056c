"""Quicker products for a dense design whose columns have equal norms.

`math.dist` is the fastest loop over two vectors in the standard library, and by the law of
cosines it gives a·b = (‖a‖² + ‖b‖² − ‖a − b‖²)/2. The error is a rounding of ‖a‖² + ‖b‖², so the
two are first brought to a like norm. It is an error relative to ‖a‖·‖b‖ rather than to each
term, which `noise.is_resolved` allows for.
"""

from __future__ import annotations

import sys
from itertools import repeat, starmap
from math import dist, hypot, sqrt
from operator import add, mul

from ..core.matrix import Design, symmetric
from ..core.objective import PenalisedLoss
from ..reference import Matrix, Vector, inner, scaled
from .implicit import recast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from .problem import Problem

    Product = Callable[[Sequence[float]], Vector]

GRAM_BLOCK = 2048  # rows: few enough to stay in the cache


def with_quick_kernels(objective: PenalisedLoss, times: Product | None = None) -> PenalisedLoss:
    """Return the objective on these kernels, unless it is sparse or decimal."""
    X = objective.X
    if type(X) is not Design or objective.number is not float:
        return recast(objective, X)
    even = objective.weights.count(objective.weights[0]) == X.n_rows
    kind = _EvenlyWeighted if even else PenalisedLoss
    return recast(objective, CosineDesign(X.columns, X.n_rows, times), kind)


class _EvenlyWeighted(PenalisedLoss):
    def weighted_sums(self, r: Vector) -> Vector:
        return scaled(self.weights[0], self.X.transposed_times(r))


class CosineDesign(Design):
    """X, with its products by the law of cosines. `times`, if given, is another way to Xw."""

    def __init__(
        self, columns: Sequence[Sequence[float]], n_rows: int, times: Product | None = None
    ) -> None:
        super().__init__(columns, n_rows)
        self._times = times
        self._column_squares: Vector = []
        self._row_squares: Vector = []

    @property
    def row_squares(self) -> Vector:
        """Each row's squared norm, made when first needed."""
        self._row_squares = self._row_squares or _squares(self._rows or zip(*self.columns))
        return self._row_squares

    def times(self, w: Sequence[float]) -> Vector:
        if self._times:
            return self._times(w)
        return _by_cosines(self.rows, self.row_squares, w)

    def transposed_times(self, r: Sequence[float]) -> Vector:
        self._column_squares = self._column_squares or _squares(self.columns)
        return _by_cosines(self.columns, self._column_squares, r)

    def gram(self, weights: Sequence[float]) -> Matrix:
        lower: Matrix = []
        unread = list(map(iter, self.columns))
        for start in range(0, self.n_rows or 1, GRAM_BLOCK):
            roots = list(map(sqrt, weights[start : start + GRAM_BLOCK]))
            part = _lower_gram([tuple(map(mul, roots, column)) for column in unread])
            lower = [list(map(add, *pair)) for pair in zip(lower, part)] if lower else part
        return symmetric(lower)


def times_by_given_rows(problem: Problem) -> Product | None:
    """Return w → Xw from the rows as they were given, where that saves making scaled ones.

    It pays only with math.sumprod, and once scaled rows would no longer stay in the cache.
    """
    rows, centres, scales = problem.data.given_rows, problem.centres, problem.scales
    if rows is None or sys.version_info < (3, 12) or len(rows) * len(scales) < 100_000:
        return None
    # Each score then holds the columns' offsets, which must not cost it many digits.
    if not all(max(abs(centres[j]) / 1e3, 1e-100) < scales[j] < 1e100 for j in problem.used):
        return None

    def times(w: Sequence[float]) -> Vector:
        v = [0.0] * len(scales)
        for j, value in zip(problem.used, w[problem.intercept :]):
            v[j] = value / scales[j]
        offset = (w[0] if problem.intercept else 0.0) - inner(v, centres)
        return [offset + z for z in map(inner, rows, repeat(tuple(v)))]

    return times


def _squares(vectors: Iterable[Sequence[float]]) -> Vector:
    return [size * size for size in starmap(hypot, vectors)]


def _by_cosines(vectors: Sequence[Sequence[float]], squares: Vector, v: Sequence[float]) -> Vector:
    """Return the product of v with each vector, given their squared norms."""
    size = hypot(*v)
    if size < 1e-300:
        return [inner(vector, v) for vector in vectors]
    factor = sqrt(len(v)) / size  # to entries of about 1, like the vectors'
    if 0.25 < factor < 4.0:
        u, square, half = tuple(v), size * size, 0.5
    else:
        u, square, half = tuple([x * factor for x in v]), float(len(v)), 0.5 / factor
    return [(own + square - d * d) * half for own, d in zip(squares, map(dist, vectors, repeat(u)))]


def _lower_gram(columns: list[tuple[float, ...]]) -> Matrix:
    norms = list(starmap(hypot, columns))
    typical = sorted(filter(None, norms))
    usual = typical[len(typical) // 2] if typical else 1.0
    factors = [1.0 if usual / 4 < size < usual * 4 else size / usual for size in norms]
    for j, factor in enumerate(factors):
        if factor not in (0.0, 1.0):
            columns[j] = tuple([x / factor for x in columns[j]])
            norms[j] /= factor
    squares = [size * size for size in norms]
    lower = []
    for j, column in enumerate(columns):
        own, half = squares[j], factors[j] / 2.0
        others = zip(squares, factors, map(dist, columns[:j], repeat(column)))
        lower.append([(own + square - d * d) * half * factor for square, factor, d in others])
        lower[j].append(own * factors[j] * factors[j])
    return lower
