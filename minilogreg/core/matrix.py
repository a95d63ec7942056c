"""The design matrix X. Its three products are the only loops over rows × columns."""

from __future__ import annotations

from itertools import repeat

from ..reference import Matrix, Vector, inner, products

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


class Design:
    """X, held by columns. An intercept is a column of ones like any other.

    >>> Design([(1.0, 1.0), (2.0, 3.0)], n_rows=2).times([1.0, 10.0])
    [21.0, 31.0]
    """

    def __init__(self, columns: Sequence[Sequence[float]], n_rows: int) -> None:
        self.columns = columns
        self.n_rows = n_rows
        self._rows: list[tuple[float, ...]] = []

    @property
    def rows(self) -> list[tuple[float, ...]]:
        """X by rows, made when first needed."""
        self._rows = self._rows or list(zip(*self.columns)) or [()] * self.n_rows
        return self._rows

    def times(self, w: Sequence[float]) -> Vector:
        """Return Xw."""
        return list(map(inner, self.rows, repeat(w)))

    def transposed_times(self, r: Sequence[float]) -> Vector:
        """Return Xᵀr."""
        return [inner(column, r) for column in self.columns]

    def gram(self, weights: Sequence[float]) -> Matrix:
        """Return Xᵀ·diag(weights)·X."""
        weighted = (products(weights, column) for column in self.columns)
        return symmetric(
            [[inner(u, v) for v in self.columns[: j + 1]] for j, u in enumerate(weighted)]
        )

    def select(self, columns: Sequence[int]) -> Design:
        """Return the matrix of these columns."""
        return Design([self.columns[j] for j in columns], self.n_rows)

    def mapped(self, function: Callable[[float], float]) -> Design:
        """Return the matrix of f(xᵢⱼ), for an f with f(0) = 0."""
        return Design([tuple(map(function, column)) for column in self.columns], self.n_rows)

    def with_rows_scaled(self, factors: Sequence[float]) -> Design:
        """Return diag(factors)·X."""
        return Design([products(factors, column) for column in self.columns], self.n_rows)


def symmetric(lower: Matrix) -> Matrix:
    """Return the symmetric matrix with this lower triangle."""
    return [row + [below[j] for below in lower[j + 1 :]] for j, row in enumerate(lower)]
