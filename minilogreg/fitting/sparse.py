"""Design matrices whose cost follows their non-zeros: any, and those of levels or word counts."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from itertools import chain, combinations, compress, count, repeat
from operator import add, mul

from ..inputs.columns import inner
from ..reference import Matrix, Vector, products
from .designs import DenseDesign, SumprodDesign, gatherer, sample_of, symmetric

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Gather = Callable[[Sequence[float]], Sequence[float]]

SPARSE_BELOW = 0.2  # the share of non-zeros at which the sparse products begin to win
MEAN_COUNT = 8  # up to here, adding a value that many times is worth keeping a column with the rest


class SparseDesign(DenseDesign):
    """X, with `columns` holding the non-zeros and `places` the rows that they stand in."""

    is_dense = False

    def __init__(
        self, columns: Sequence[Sequence[float]], places: Sequence[Sequence[int]], n_rows: int
    ) -> None:
        super().__init__(columns, n_rows)
        self.places = places

    @cached_property
    def _gathers(self) -> list[Gather]:
        return list(map(gatherer, self.places))

    @cached_property
    def transposed(self) -> SparseDesign:
        values: Matrix = [[] for _ in range(self.n_rows)]
        places: list[list[int]] = [[] for _ in range(self.n_rows)]
        for j, (column, rows) in enumerate(zip(self.columns, self.places)):
            for i, x in zip(rows, column):
                values[i].append(x)
                places[i].append(j)
        return SparseDesign(values, places, len(self.columns))

    def times(self, w: Sequence[float]) -> Vector:
        return self.transposed.transposed_times(w)

    def transposed_times(self, r: Sequence[float]) -> Vector:
        return [inner(column, gather(r)) for column, gather in zip(self.columns, self._gathers)]

    def term_sizes(self, r: Sequence[float]) -> Vector:
        return [sum(map(abs, map(mul, x, at(r)))) for x, at in zip(self.columns, self._gathers)]

    def gram(self, v: Sequence[float]) -> Matrix:
        lower: Matrix = [[0] * (j + 1) for j in range(len(self.columns))]
        for weight, values, places in zip(v, self.transposed.columns, self.transposed.places):
            seen = []
            for entry in zip(places, values):
                seen.append(entry)
                row, weighted = lower[entry[0]], weight * entry[1]
                for k, x in seen:
                    row[k] += weighted * x
        return symmetric(lower)

    def quadratic_forms(self, A: Matrix) -> Vector:
        rows = self.transposed
        return [
            inner(x, [inner(x, gather(A[j])) for j in places])
            for x, places, gather in zip(rows.columns, rows.places, rows._gathers)
        ]

    def column(self, j: int) -> Sequence[float]:
        if len(self.columns[j]) == self.n_rows:
            return self.columns[j]
        values = dict(zip(self.places[j], self.columns[j]))
        return list(map(values.get, range(self.n_rows), repeat(0)))

    def with_columns(self, columns: Sequence[Sequence[float]]) -> DenseDesign:
        return SparseDesign(columns, self.places, self.n_rows)

    def select(self, indices: Sequence[int]) -> DenseDesign:
        places = [self.places[j] for j in indices]
        return SparseDesign([self.columns[j] for j in indices], places, self.n_rows)

    def take(self, rows: Sequence[int]) -> DenseDesign:
        ranks = [0] * self.n_rows  # from 1, for the rows taken
        for rank, row in enumerate(rows, 1):
            ranks[row] = rank
        kept = [gatherer(places)(ranks) for places in self.places]
        places = [[int(rank) - 1 for rank in filter(None, column)] for column in kept]
        columns = [tuple(compress(*pair)) for pair in zip(self.columns, kept)]
        return fastest_sparse(columns, places, len(rows))

    def with_rows_scaled(self, factors: Sequence[float]) -> DenseDesign:
        pairs = zip(self.columns, self._gathers)
        return self.with_columns([products(gather(factors), x) for x, gather in pairs])

    def with_cosines(self) -> DenseDesign:
        return self


class Counts:
    """Columns whose values are whole multiples of their `units`, so that products are plain sums.

    A row is the tuple of its columns, each as often as it counts. Rows that agree make one *cell*,
    and with a few categories there are far fewer cells than rows.
    """

    def __init__(self, units: Vector, places: Sequence[Sequence[int]], n_rows: int) -> None:
        rows: list[list[int]] = [[] for _ in range(n_rows)]
        for j, column in enumerate(places):
            for i in column:
                rows[i].append(j)
        numbers: dict[tuple[int, ...], int] = defaultdict(count().__next__)
        self._cell_of = list(map(numbers.__getitem__, map(tuple, rows)))
        cells_of_column: list[list[int]] = [[] for _ in units]
        for c, cell in enumerate(numbers):
            for j in cell:
                cells_of_column[j].append(c)
        self.units, self.cells, self._to_rows = units, list(numbers), gatherer(self._cell_of)
        self._of_cell = list(map(gatherer, self.cells))
        self._by_column = list(map(gatherer, cells_of_column))

    def _cell_totals(self, v: Sequence[float]) -> Vector:
        totals = [0.0] * len(self.cells)
        for c, x in zip(self._cell_of, v):
            totals[c] += x
        return totals

    def times(self, w: Sequence[float]) -> Sequence[float]:
        return self._to_rows(_sums(self._of_cell, products(self.units, w)))

    def transposed_times(self, r: Sequence[float]) -> Vector:
        return products(self.units, _sums(self._by_column, self._cell_totals(r)))

    def gram(self, v: Sequence[float]) -> Matrix:
        totals = self._cell_totals(v)
        lower = [[0.0] * (j + 1) for j in range(len(self.units))]
        for cell, total in zip(self.cells, totals):
            for k, j in combinations(cell, 2):
                lower[j][k] += total
        for row, own in zip(lower, _sums(self._by_column, totals)):
            row[-1] = 2 * row[-1] + own  # a count of c is c(c − 1)/2 pairs, and c² is wanted
        scaled = zip(self.units, lower)
        return symmetric([[a * b * x for b, x in zip(self.units, row)] for a, row in scaled])


def _sums(gathers: list[Gather], v: Sequence[float]) -> Vector:
    return [sum(gather(v), 0.0) for gather in gathers]


class SplitDesign(SparseDesign):
    """X as its `counts` beside its `others`. `order` lists their columns in turn."""

    def __init__(
        self, whole: SparseDesign, counts: Counts, others: DenseDesign, order: list[int]
    ) -> None:
        super().__init__(whole.columns, whole.places, whole.n_rows)
        self.counts, self.others, self.order = counts, others, order
        self._split = gatherer(order)
        self._join = gatherer(sorted(range(len(order)), key=order.__getitem__))

    def times(self, w: Sequence[float]) -> Vector:
        w = self._split(w)
        z, rest = self.counts.times(w), w[len(self.counts.units) :]
        return list(map(add, z, self.others.times(rest)) if rest else z)

    def transposed_times(self, r: Sequence[float]) -> Vector:
        return list(self._join(self.counts.transposed_times(r) + self.others.transposed_times(r)))

    def term_sizes(self, r: Sequence[float]) -> Vector:
        sizes = map(abs, self.counts.transposed_times(list(map(abs, r))))
        return list(self._join([*sizes, *self.others.term_sizes(r)]))

    def gram(self, v: Sequence[float]) -> Matrix:
        columns = map(self.others.column, range(len(self.others.columns)))
        cross = [self.counts.transposed_times(products(v, column)) for column in columns]
        upper = [row + [each[j] for each in cross] for j, row in enumerate(self.counts.gram(v))]
        rows = upper + list(map(add, cross, self.others.gram(v) if cross else []))
        return [list(self._join(rows[int(j)])) for j in self._join(range(len(rows)))]

    def select(self, indices: Sequence[int]) -> DenseDesign:
        places = [self.places[j] for j in indices]
        return fastest_sparse([self.columns[j] for j in indices], places, self.n_rows)

    def with_cosines(self) -> DenseDesign:
        return SplitDesign(self, self.counts, self.others.with_cosines(), self.order)


def fastest_sparse(
    columns: Sequence[Sequence[float]], places: Sequence[Sequence[int]], n_rows: int
) -> SparseDesign:
    """Return the matrix of these floats, with any columns of counts apart from the others."""
    whole = SparseDesign(columns, places, n_rows)
    counted = {
        j: found for j, pair in enumerate(zip(columns, places)) if (found := _as_counts(*pair))
    }
    if len(counted) < 2:  # the intercept alone
        return whole
    rest = [j for j in range(len(columns)) if j not in counted]
    others = whole.select(rest)
    if sum(map(len, others.columns)) >= SPARSE_BELOW * n_rows * len(rest):
        others = SumprodDesign(list(map(others.column, range(len(rest)))), n_rows)
    units, repeated = zip(*counted.values())
    return SplitDesign(whole, Counts(list(units), repeated, n_rows), others, [*counted, *rest])


def _as_counts(
    column: Sequence[float], places: Sequence[int]
) -> tuple[float, Sequence[int]] | None:
    """Return a unit, and each row as often as the unit goes into its value, if it always does."""
    if not column or len(set(sample_of(column))) > 4 * MEAN_COUNT:
        return None
    if column.count(column[0]) == len(column):
        return column[0], places
    unit = min(column, key=abs)
    if not unit or not sum(map(abs, column)) <= MEAN_COUNT * abs(unit) * len(column):
        return None
    counts = {x: round(x / unit) for x in set(column)}
    if any(times < 0 or times * unit != x for x, times in counts.items()):
        return None
    return unit, list(chain.from_iterable(map(repeat, places, map(counts.__getitem__, column))))
