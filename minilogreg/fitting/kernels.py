"""Quicker products for a dense design whose columns have equal norms.

`math.dist` is the fastest loop over two vectors in the standard library, and by the law of
cosines it gives a·b = (‖a‖² + ‖b‖² − ‖a − b‖²)/2. The error is a rounding of ‖a‖² + ‖b‖², so the
two are first brought to a like norm. It is an error relative to ‖a‖·‖b‖ rather than to each
term, which `noise.is_resolved` allows for.
"""

from __future__ import annotations

from itertools import compress, repeat
from math import dist, hypot, sqrt
from operator import lt, mul

from ..core.matrix import Design, symmetric
from ..core.vectors import Matrix, Vector, inner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

GOLDEN = (sqrt(5.0) - 1.0) / 2.0


class CosineDesign(Design):
    """X, whose Gram matrix is estimated from about `sample` rows where that is fewer than all."""

    def __init__(self, columns: Sequence[Sequence[float]], n_rows: int) -> None:
        super().__init__(columns, n_rows)
        self.sample = n_rows
        self.column_squares = _squares(columns)
        self.row_squares: Vector = []
        self._tickets: Vector = []

    def times(self, w: Sequence[float]) -> Vector:
        self.row_squares = self.row_squares or _squares(self.rows)
        return _by_cosines(self.rows, self.row_squares, w, sqrt(len(w)))

    def transposed_times(self, r: Sequence[float]) -> Vector:
        return _by_cosines(self.columns, self.column_squares, r, sqrt(len(r)))

    def gram(self, weights: Sequence[float]) -> Matrix:
        columns: Iterable[Sequence[float]] = self.columns
        if self.sample < self.n_rows:
            # A row is drawn in proportion to what it adds to the trace, so the few rows of a
            # rare flag, which are large once it is scaled, are always drawn.
            cut = inner(weights, self.row_squares) / self.sample
            self._tickets = self._tickets or [
                u / square if square else 1e300
                for u, square in zip(tickets(self.n_rows), self.row_squares)
            ]
            drawn = list(map(lt, map(mul, self._tickets, repeat(cut)), weights))
            weights = [
                max(weight, cut / square)  # the weight over the chance of being drawn
                for weight, square in zip(
                    compress(weights, drawn), compress(self.row_squares, drawn)
                )
            ]
            columns = list(zip(*compress(self.rows, drawn))) or [()] * len(self.columns)
        roots = list(map(sqrt, weights))
        return _gram_by_cosines([tuple(map(mul, roots, column)) for column in columns])


def tickets(count: int) -> Vector:
    """Return numbers in (0, 1) that are spread evenly along every run and every stride."""
    return [i * GOLDEN % 1.0 for i in range(1, count + 1)]


def _squares(vectors: Iterable[Sequence[float]]) -> Vector:
    return [hypot(*v) ** 2 for v in vectors]


def _by_cosines(
    vectors: Sequence[Sequence[float]], squares: Vector, v: Sequence[float], typical: float
) -> Vector:
    """Return the product of v with each vector, given their squared norms and a typical norm."""
    shrink = hypot(*v) / typical
    if not shrink:
        return [0.0] * len(vectors)
    u = tuple([x / shrink for x in v])
    square, half = typical * typical, shrink / 2.0
    return [(own + square - d * d) * half for own, d in zip(squares, map(dist, vectors, repeat(u)))]


def _gram_by_cosines(columns: list[tuple[float, ...]]) -> Matrix:
    norms = [hypot(*column) for column in columns]
    typical = sorted(filter(None, norms))
    usual = typical[len(typical) // 2] if typical else 1.0
    factors = [1.0 if usual / 4 < size < usual * 4 else size / usual for size in norms]
    for j, factor in enumerate(factors):
        if factor not in (0.0, 1.0):
            columns[j] = tuple([x / factor for x in columns[j]])
            norms[j] /= factor
    squares = [size * size for size in norms]
    return symmetric(
        [
            [
                (squares[j] + square - d * d) * factors[j] * factor / 2.0
                for square, factor, d in zip(
                    squares, factors, map(dist, columns[: j + 1], repeat(column))
                )
            ]
            for j, column in enumerate(columns)
        ]
    )
