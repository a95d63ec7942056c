"""A design matrix whose cost follows its non-zeros."""

from __future__ import annotations

from operator import itemgetter

from ..core.matrix import Design, symmetric
from ..reference import Matrix, Vector, inner, products

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Gather = Callable[[Sequence[float]], Sequence[float]]


def gatherer(indices: Sequence[int]) -> Gather:
    """Return the function that picks these entries out of a vector."""
    if len(indices) > 1:
        return itemgetter(*indices)
    return itemgetter(slice(indices[0], indices[0] + 1) if indices else slice(0))


class SparseDesign(Design):
    """X, with `columns` holding the non-zeros and `places` the rows that they stand in."""

    def __init__(
        self, columns: Sequence[Sequence[float]], places: Sequence[Sequence[int]], n_rows: int
    ) -> None:
        super().__init__(columns, n_rows)
        self.places = places
        self._gathers = [gatherer(rows) for rows in places]
        self._by_rows: SparseDesign | None = None

    @property
    def transposed(self) -> SparseDesign:
        """Xᵀ, made when first needed."""
        if self._by_rows is None:
            values: Matrix = [[] for _ in range(self.n_rows)]
            places: list[list[int]] = [[] for _ in range(self.n_rows)]
            for j, (column, rows) in enumerate(zip(self.columns, self.places)):
                for i, x in zip(rows, column):
                    values[i].append(x)
                    places[i].append(j)
            self._by_rows = SparseDesign(values, places, len(self.columns))
        return self._by_rows

    def times(self, w: Sequence[float]) -> Vector:
        return self.transposed.transposed_times(w)

    def transposed_times(self, r: Sequence[float]) -> Vector:
        return [inner(column, gather(r)) for column, gather in zip(self.columns, self._gathers)]

    def gram(self, weights: Sequence[float]) -> Matrix:
        lower: Matrix = [[0] * (j + 1) for j in range(len(self.columns))]
        for weight, values, places in zip(weights, self.transposed.columns, self.transposed.places):
            seen = []
            for entry in zip(places, values):
                seen.append(entry)
                row, weighted = lower[entry[0]], weight * entry[1]
                for k, x in seen:
                    row[k] += weighted * x
        return symmetric(lower)

    def select(self, columns: Sequence[int]) -> Design:
        places = [self.places[j] for j in columns]
        return SparseDesign([self.columns[j] for j in columns], places, self.n_rows)

    def mapped(self, function: Callable[[float], float]) -> Design:
        return SparseDesign(super().mapped(function).columns, self.places, self.n_rows)

    def with_rows_scaled(self, factors: Sequence[float]) -> Design:
        columns = [products(gather(factors), x) for x, gather in zip(self.columns, self._gathers)]
        return SparseDesign(columns, self.places, self.n_rows)
