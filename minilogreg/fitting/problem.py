"""The data in standard units: each column centred and scaled, and its penalty to match.

The optimum is the same, and the solvers no longer see units or offsets. The centre is a median,
which a far-away row does not move, which is subtracted exactly from the values near it, and
which is 0 for a sparse column.
"""

from __future__ import annotations

from itertools import compress
from math import dist, fsum, hypot, log, sqrt

from ..core.families import Binary, Softmax
from ..core.matrix import Design
from ..core.objective import PenalisedLoss
from ..inputs.columns import Columns, dense_column
from ..inputs.limits import MAX_MAGNITUDE
from ..reference import InputError, Matrix, Vector, inner, products
from .by_odds import BinaryByOdds, SoftmaxByOdds
from .implicit import WideLoss, zero_sum
from .sparse import SparseDesign

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    from ..inputs.columns import Column

    Outcome = TypeVar("Outcome")

SPARSE_BELOW = 0.2  # the share of non-zeros at which the sparse kernels begin to win


class Problem:
    """A fit's data and penalties. `used` lists the columns in the design, after the intercept."""

    def __init__(
        self,
        data: Columns,
        labels: Sequence[int],
        n_classes: int,
        weights: Sequence[float] | None,
        l2: float,
        l1: float,
        intercept: bool,
    ) -> None:
        n = self.n_rows = data.n_rows
        self.data, self.labels, self.n_classes = data, labels, n_classes
        self.l2, self.l1, self.intercept = l2, l1, intercept
        self.weights, self.total_weight = _shares(weights, n)
        self.columns = [
            dense_column(column, n) if 2 * len(column) > n else column for column in data.columns
        ]
        self.centres, self.scales, self.used, self.entries = [], [], [], []
        for j, column in enumerate(self.columns):
            centre, spread, entries = _locate(column, n, intercept)
            if not abs(centre) + spread <= MAX_MAGNITUDE:
                raise InputError(
                    f"X, column {data.names[j] if data.names else j!r}: its values are past the "
                    f"limit of {MAX_MAGNITUDE:g}; use larger units"
                )
            self.centres.append(centre)
            # The floors keep the inverse and the scaled penalties finite.
            floor = max(1e-307, 1e-100 * sqrt(l2), 1e-200 * l1)
            self.scales.append(max(spread, floor) if spread else 1.0)
            self.entries.append(entries)
            if spread:
                self.used.append(j)
        marks = (data.standardize if l2 or l1 else None) or [False] * len(self.scales)
        self.units = [
            _deviation(column, n, weights and self.weights) if marked else 1.0
            for column, marked in zip(self.columns, marks)
        ]
        self._objective: WideLoss | None = None

    @property
    def objective(self) -> WideLoss:
        """The objective in floats, made when first needed."""
        if self._objective is None:
            self._objective = self._build(WideLoss, BinaryByOdds, SoftmaxByOdds, float)
        return self._objective

    def compute(self, digits: int, task: Callable[[PenalisedLoss], Outcome]) -> Outcome:
        """Run a task on the objective with this many decimal digits, or in floats for 0."""
        if not digits:
            return task(self.objective)
        from .precise import PreciseBinary, PreciseLoss, PreciseSoftmax, as_decimal, decimal_digits

        with decimal_digits(digits):
            return task(self._build(PreciseLoss, PreciseBinary, PreciseSoftmax, as_decimal))

    def only(self, columns: Sequence[int]) -> Problem:
        """Return the problem with these of the used columns."""
        part = self._copy()
        part.used = sorted(columns)
        if self._objective is not None:
            place = {j: i for i, j in enumerate(self.used, self.intercept)}
            kept = [0] * self.intercept + [place[j] for j in part.used]
            part._objective = self._objective.on_columns(kept)
        return part

    def in_given_units(self, columns: Sequence[int]) -> Problem:
        """Return the problem on these columns as they were given, neither centred nor scaled."""
        raw = self._copy()
        raw.used = list(columns)
        raw.centres, raw.scales = [0.0] * len(self.scales), [1.0] * len(self.scales)
        return raw

    def null_theta(self) -> Vector:
        """Return the best θ that has only intercepts."""
        objective = self.objective
        theta = [0.0] * objective.size
        if self.intercept:
            logs = [log(share) for share in self.class_shares()]
            theta[:: objective.width] = [logs[1] - logs[0]] if len(logs) == 2 else logs
        return zero_sum(theta, objective.shifts())

    def class_shares(self) -> Vector:
        """Return each class's share of the weight."""
        shares = [0.0] * self.n_classes
        for y, weight in zip(self.labels, self.weights):
            shares[y] += weight
        return shares

    def theta_of(self, coef: Matrix, offsets: Vector, centres: Vector) -> Vector:
        """Return the θ whose scores are offset + coef·(x − centres)."""
        theta: Vector = []
        for row, offset in zip(coef, offsets):
            moved = [new - old for new, old in zip(self.centres, centres)]
            theta += [offset + inner(row, moved)] * self.intercept
            theta += [row[j] * self.scales[j] for j in self.used]
        return zero_sum(theta, self.objective.shifts())

    def coefficients(self, theta: Vector) -> tuple[Matrix, Vector]:
        """Return θ in the given units: the coefficients, and the scores at the centres."""
        rows = self.objective.rows_of(zero_sum(list(map(float, theta)), self.objective.shifts()))
        coef = [[0.0] * len(self.scales) for _ in rows]
        for target, row in zip(coef, rows):
            for j, value in zip(self.used, row[self.intercept :]):
                target[j] = value / self.scales[j] + 0.0
        return coef, [row[0] if self.intercept else 0.0 for row in rows]

    def _copy(self) -> Problem:
        twin = Problem.__new__(Problem)
        vars(twin).update(vars(self), _objective=None)
        return twin

    def _build(
        self,
        loss: Callable[[Design, Binary | Softmax, Vector, Vector, Vector], Outcome],
        binary: type[Binary],
        softmax: type[Softmax],
        number: Callable[[float], float],
    ) -> Outcome:
        n = self.n_rows
        cells = n * (len(self.used) + 1)
        sparse = n + sum(self.entries[j] for j in self.used) < SPARSE_BELOW * cells
        columns: list[Sequence[float]] = [(number(1.0),) * n] * self.intercept
        places: list[Sequence[int]] = [range(n)] * self.intercept
        l2, l1 = [number(0.0)] * self.intercept, [number(0.0)] * self.intercept
        for j in self.used:
            column, centre, scale = self.columns[j], number(self.centres[j]), number(self.scales[j])
            if not sparse:
                values = dense_column(column, n)
            elif isinstance(column, dict):
                places.append(list(column))
                values = list(column.values())
            else:
                differs = [x != self.centres[j] for x in column]
                places.append(list(compress(range(n), differs)))
                values = list(compress(column, differs))
            if number is not float:
                values = list(map(number, map(float, values)))
            inverse = 1 / scale  # Python multiplies much faster than it divides
            if sparse:  # equal values share one object, which stays in the cache
                standard = {x: (x - centre) * inverse for x in set(values)}
                columns.append(tuple(map(standard.__getitem__, values)))
            else:
                columns.append(tuple([(x - centre) * inverse for x in values]))
            ratio = number(self.units[j]) / scale
            l2.append(number(self.l2) * ratio * ratio if self.l2 else number(0.0))
            l1.append(number(self.l1) * ratio if self.l1 else number(0.0))
        X = SparseDesign(columns, places, n) if sparse else Design(columns, n)
        K = self.n_classes
        family = binary(self.labels) if K == 2 else softmax(self.labels, K)
        return loss(X, family, list(map(number, self.weights)), l2, l1)


def _shares(weights: Sequence[float] | None, n_rows: int) -> tuple[Vector, float]:
    """Return the weights as shares of their total, and the total."""
    if weights is None:
        return [1.0 / n_rows] * n_rows, n_rows
    largest = max(weights)  # divided out first, so that the sum cannot overflow
    total = fsum([weight / largest for weight in weights])
    return [weight / largest / total for weight in weights], total * largest


def _locate(column: Column, n_rows: int, centred: bool) -> tuple[float, float, float]:
    """Return a column's centre, its root mean square about it, and about how many rows differ."""
    if isinstance(column, dict):
        return 0.0, hypot(*column.values()) / sqrt(n_rows), len(column)
    sample = sorted(column[:: n_rows // 64 | 1])
    centre = float(sample[len(sample) // 2]) if centred else 0.0
    spread = dist(column, (centre,) * n_rows) / sqrt(n_rows)
    return centre, spread, n_rows * (1 - sample.count(centre) / len(sample))


def _deviation(column: Column, n_rows: int, shares: Sequence[float] | None) -> float:
    """Return a column's standard deviation, weighted by any shares, or 1 if it is constant."""
    values = dense_column(column, n_rows)
    first = values[0]
    gaps = tuple([x - first for x in values])  # exact under a large offset
    if not shares:
        return dist(gaps, (sum(gaps) / n_rows,) * n_rows) / sqrt(n_rows) or 1.0
    mean = inner(shares, gaps)
    return hypot(*products(map(sqrt, shares), [gap - mean for gap in gaps])) or 1.0
