"""The reference's design matrix with more operations, and faster forms of its products."""

from __future__ import annotations

from functools import cached_property
from itertools import repeat, starmap
from math import dist, hypot, sqrt
from operator import add, itemgetter, mul

from ..inputs.columns import inner
from ..reference import Design, Matrix, Vector, add_scaled, median, products

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

SAMPLE_FOR_MEDIAN = 64  # values: any that is typical will do
GRAM_BLOCK = 2048  # rows: few enough to stay in the cache
NARROW = 5  # columns: up to here, a pass over each costs less than a call for each row
LIKE_NORMS = 4.0  # a ratio of norms that costs the law of cosines at most a bit or two


def sample_of(column: Sequence[float]) -> Sequence[float]:
    """Return evenly spaced values. The stride is odd, since rows often alternate."""
    return column[:: len(column) // SAMPLE_FOR_MEDIAN | 1]


def gatherer(indices: Sequence[int]) -> Callable[[Sequence[float]], Sequence[float]]:
    """Return the function that picks these entries out of a vector."""
    if len(indices) > 1:
        return itemgetter(*indices)
    return itemgetter(slice(indices[0], indices[0] + 1) if indices else slice(0))


class DenseDesign(Design):
    """The reference's design, with its own products, from which others can be derived."""

    is_dense = True

    @cached_property
    def rows(self) -> list[tuple[float, ...]]:
        return list(zip(*self.columns)) or [()] * self.n_rows

    @cached_property
    def row_squares(self) -> Vector:
        return _squared_norms(self.rows)

    def column(self, j: int) -> Sequence[float]:
        """Return a column with its zeros written out."""
        return self.columns[j]

    def with_columns(self, columns: Sequence[Sequence[float]]) -> DenseDesign:
        return type(self)(columns, self.n_rows)

    def select(self, indices: Sequence[int]) -> DenseDesign:
        return self.with_columns([self.columns[j] for j in indices])

    def take(self, rows: Sequence[int]) -> DenseDesign:
        return type(self)(list(map(gatherer(rows), self.columns)), len(rows))

    def mapped(self, function: Callable[[float], float]) -> DenseDesign:
        """Return the matrix of f(xᵢⱼ), for an f with f(0) = 0."""
        return self.with_columns([tuple(map(function, column)) for column in self.columns])

    @cached_property
    def squared(self) -> DenseDesign:
        return self.mapped(lambda x: x * x)

    def with_rows_scaled(self, factors: Sequence[float]) -> DenseDesign:
        """Return diag(factors)·X."""
        return self.with_columns([products(factors, column) for column in self.columns])

    def quadratic_forms(self, A: Matrix) -> Vector:
        """Return xᵀAx for each row x."""
        return [inner(x, map(inner, A, repeat(x))) for x in self.rows]

    def typical_sizes(self) -> Vector:
        """Return the median size of each column's non-zeros, which no far row inflates."""
        return [median(map(abs, sample_of(list(filter(None, c)) or c))) for c in self.columns]

    def with_cosines(self) -> DenseDesign:
        """Return the fastest form of this matrix, for work that allows for its rounding."""
        return CosineDesign(self.columns, self.n_rows)


class SumprodDesign(DenseDesign):
    """The same products by `math.sumprod`, with the rows kept and half of XᵀDX computed."""

    def times(self, w: Sequence[float]) -> Vector:
        return list(map(inner, self.rows, repeat(w)))

    def transposed_times(self, r: Sequence[float]) -> Vector:
        return [inner(column, r) for column in self.columns]

    def gram(self, v: Sequence[float]) -> Matrix:
        weighted = enumerate(products(v, column) for column in self.columns)
        return symmetric([[inner(a, b) for b in self.columns[: j + 1]] for j, a in weighted])


class CosineDesign(SumprodDesign):
    """The products of standardised columns by the law of cosines: 2·a·b = ‖a‖² + ‖b‖² − ‖a − b‖².

    `math.dist` is the fastest loop over two vectors in the standard library. The error is a
    rounding of ‖a‖² + ‖b‖², so the two are first brought to a like norm.
    """

    @cached_property
    def column_squares(self) -> Vector:
        return _squared_norms(self.columns)

    def times(self, w: Sequence[float]) -> Vector:
        if len(w) > NARROW:
            return _by_cosines(self.rows, self.row_squares, w)
        z = [0.0] * self.n_rows
        for weight, column in zip(w, self.columns):
            z = add_scaled(z, weight, column)
        return z

    def transposed_times(self, r: Sequence[float]) -> Vector:
        return _by_cosines(self.columns, self.column_squares, r)

    def term_sizes(self, r: Sequence[float]) -> Vector:
        size = hypot(*r)
        return [size * sqrt(square) for square in self.column_squares]

    def gram(self, v: Sequence[float]) -> Matrix:
        lower: Matrix = []
        unread = list(map(iter, self.columns))
        for start in range(0, self.n_rows or 1, GRAM_BLOCK):
            roots = list(map(sqrt, v[start : start + GRAM_BLOCK]))
            part = _lower_gram([tuple(map(mul, roots, column)) for column in unread])
            lower = [list(map(add, *pair)) for pair in zip(lower, part)] if lower else part
        return symmetric(lower)


def _squared_norms(vectors: Iterable[Sequence[float]]) -> Vector:
    return [size * size for size in starmap(hypot, vectors)]


def _by_cosines(vectors: Sequence[Sequence[float]], squares: Vector, v: Sequence[float]) -> Vector:
    """Return the product of v with each vector, given their squared norms."""
    size = hypot(*v)
    if size < 1e-300:  # too small to rescale
        return [inner(vector, v) for vector in vectors]
    factor = sqrt(len(v)) / size  # to entries of about 1, like the vectors'
    if 1 / LIKE_NORMS < factor < LIKE_NORMS:
        u, square, half = tuple(v), size * size, 0.5
    else:
        u, square, half = tuple([x * factor for x in v]), float(len(v)), 0.5 / factor
    return [(own + square - d * d) * half for own, d in zip(squares, map(dist, vectors, repeat(u)))]


def _lower_gram(columns: list[tuple[float, ...]]) -> Matrix:
    norms = list(starmap(hypot, columns))
    usual = median(filter(None, norms)) or 1.0
    factors = [
        1.0 if 1 / LIKE_NORMS < size / usual < LIKE_NORMS else size / usual for size in norms
    ]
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


def symmetric(lower: Matrix) -> Matrix:
    """Return the symmetric matrix with this lower triangle."""
    return [row + [below[j] for below in lower[j + 1 :]] for j, row in enumerate(lower)]
