"""The data in standard units: each column centred and scaled, and its penalty to match.

The optimum is the same, and the solvers no longer see units or offsets. [FIT-9]
"""

from __future__ import annotations

from functools import cached_property
from itertools import compress
from math import fsum, log, sqrt

from ..inputs.columns import dense_column, inner, mean_and_deviation
from ..inputs.limits import MAX_MAGNITUDE
from ..reference import Binary, InputError, Matrix, Softmax, Vector, median, norm, spread
from .designs import DenseDesign, SumprodDesign, sample_of
from .families import family_by_odds
from .objective import ElasticNetLoss, UnweightedLoss
from .sparse import SPARSE_BELOW, SparseDesign, fastest_sparse
from .training import Settings, TrainingSet

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from ..inputs.columns import Column

ONES = -1  # in a recipe, the place of the column of ones
# In rows × coefficients. Below these, the reference's own design and family, and then its own
# steps, take a few milliseconds.
STAND_INS_ABOVE, LARGE_ABOVE = 600, 3_000


class Feature:
    """A column of the design: Σ recipe[j]·(xⱼ − centreⱼ), in the place of the column `source`.

    In a sparse design, `values` holds the non-zeros and `places` their rows.
    """

    __slots__ = "l1", "l2", "places", "recipe", "source", "values"

    def __init__(
        self,
        source: int,
        recipe: dict[int, float],
        values: Sequence[float],
        places: Sequence[int] | None,
        l2: float = 0.0,
        l1: float = 0.0,
    ) -> None:
        self.source, self.recipe, self.values, self.places = source, recipe, values, places
        self.l2, self.l1 = l2, l1


class Problem:
    """A training set as the solvers see it. `factors` is 0 for a column that has no penalty."""

    def __init__(
        self, training: TrainingSet, features: list[Feature], centres: Vector, factors: Vector
    ) -> None:
        self.training, self.features = training, features
        self.centres, self.factors = centres, factors
        self.n_rows, self.n_classes = training.data.n_rows, len(training.classes)
        self.intercept = bool(features) and features[0].source == ONES
        self.used = [feature.source for feature in features[self.intercept :]]
        self.places = [each.places for each in features if each.places is not None]
        self.unpenalised = [j for j in self.used if not factors[j]]
        self.is_penalised = len(self.unpenalised) < len(self.used)
        self.is_rebased = any(len(feature.recipe) > 1 for feature in features)
        self.size = len(features) * (self.n_classes if self.n_classes > 2 else 1)
        self.has_stand_ins = self.n_rows * self.size > STAND_INS_ABOVE
        self.is_large = self.n_rows * self.size > LARGE_ABOVE
        self.shares, self.total_weight = _shares(training.weights, self.n_rows)

    def with_features(self, features: list[Feature]) -> Problem:
        return Problem(self.training, features, self.centres, self.factors)

    def only(self, columns: Collection[int]) -> Problem:
        """Return the problem with the intercept and these of the given columns."""
        kept = {ONES, *columns}
        return self.with_features([each for each in self.features if each.source in kept])

    def plain_design(self, columns: Sequence[Sequence[float]]) -> DenseDesign:
        """Return the matrix of these values of the features, for numbers of any kind."""
        if self.places:
            return SparseDesign(columns, self.places, self.n_rows)
        return (SumprodDesign if self.has_stand_ins else DenseDesign)(columns, self.n_rows)

    @cached_property
    def objective(self) -> ElasticNetLoss:
        """The objective in floats: of the reference's own parts, unless that would be slow."""
        training, columns = self.training, [each.values for each in self.features]
        labels, K = training.labels, self.n_classes
        X, kind = self.plain_design(columns), ElasticNetLoss
        family = Binary(labels) if K == 2 else Softmax(labels, K)
        if self.has_stand_ins:
            X = fastest_sparse(columns, self.places, self.n_rows) if self.places else X
            family, kind = family_by_odds(labels, K), kind if training.weights else UnweightedLoss
        l2, l1 = [each.l2 for each in self.features], [each.l1 for each in self.features]
        return kind(X, family, self.shares, l2, l1, self.intercept, training.offset)

    @cached_property
    def value_at_zero(self) -> float:
        offset = self.training.offset
        return self.mean_loss([offset]) if offset else log(self.n_classes)

    def mean_loss(self, scores: Matrix) -> float:
        return inner(self.shares, self.objective.family.losses(scores))

    def class_shares(self) -> Vector:
        """Return each class's share of the weight."""
        shares = [0.0] * self.n_classes
        for y, weight in zip(self.training.labels, self.shares):
            shares[y] += weight
        return shares

    def null_theta(self) -> Vector:
        """Return the best θ that has only intercepts; under an offset, roughly."""
        theta = [0.0] * self.size
        if self.intercept:
            logs = [log(share) for share in self.class_shares()]
            log_odds = logs[1] - logs[0] - median(self.training.offset or [])
            theta[:: len(self.features)] = [log_odds] if len(logs) == 2 else logs
        return self.objective.zero_sum(theta)

    def theta_of(self, coef: Matrix, intercepts: Vector, centres: Vector) -> Vector:
        """Return the θ whose scores are intercept + coef·(x − centres), in standard units."""
        moved = [new - old for new, old in zip(self.centres, centres)]
        theta: Vector = []
        for row, intercept in zip(coef, intercepts):
            given = [*row, intercept + inner(row, moved)]
            theta += [given[each.source] / each.recipe[each.source] for each in self.features]
        return self.objective.zero_sum(theta)


def problem_of(training: TrainingSet, settings: Settings, standard: bool = True) -> Problem:
    """Return the problem in standard units, less its constant columns; or else just as given."""
    data, n = training.data, training.data.n_rows
    factors = settings.factors_for(len(data.columns))
    settings.check_against(training, factors.count(0.0))
    columns = [dense_column(c, n) if 2 * len(c) > n else c for c in data.columns]
    located = [_locate(column, n, standard and settings.intercept) for column in columns]
    used = [j for j, (_, scale, _) in enumerate(located) if scale or not standard]
    sparse = n + sum(located[j][2] for j in used) < SPARSE_BELOW * n * (len(used) + 1)
    levels = sum(isinstance(columns[j], dict) for j in used)
    sparse = sparse or (levels >= max(4, len(used) / 3) and n * levels > LARGE_ABOVE)
    ones = Feature(ONES, {ONES: 1.0}, (1.0,) * n, range(n) if sparse else None)
    features = [ones] * settings.intercept
    for j, (centre, scale, _) in enumerate(located):
        if not abs(centre) + scale <= MAX_MAGNITUDE:
            raise InputError(
                f"X, column {data.names[j] if data.names else j!r}: its values are past the "
                f"limit of {MAX_MAGNITUDE:g}; use larger units"
            )
    for j in used:
        centre, scale, entries = located[j]
        l2, l1 = settings.l2 * factors[j], settings.l1 * factors[j]
        # The floors keep the inverse and the scaled penalties finite.
        inverse = 1 / max(scale, 1e-307, 1e-100 * sqrt(l2), 1e-200 * l1) if standard else 1.0
        ratio = inverse
        if factors[j] and data.standardize and data.standardize[j]:
            ratio *= mean_and_deviation(dense_column(columns[j], n), training.weights)[1] or 1.0
        values, places = _standardised(columns[j], n, centre, inverse, sparse and 2 * entries <= n)
        places = range(n) if sparse and places is None else places
        features.append(Feature(j, {j: inverse}, values, places, l2 * ratio * ratio, l1 * ratio))
    return Problem(training, features, [centre for centre, _, _ in located], factors)


def _locate(column: Column, n_rows: int, centred: bool) -> tuple[float, float, float]:
    """Return a column's centre, its root mean square about it, and about how many rows differ.

    The centre of a column that is mostly zeros is 0, so it stays sparse.
    """
    if isinstance(column, dict):
        return 0.0, norm(column.values()) / sqrt(n_rows), len(column)
    sample = sample_of(column)
    centre = float(median(sample)) if centred else 0.0
    return centre, spread(column, centre), n_rows * (1 - sample.count(centre) / len(sample))


def _standardised(
    column: Column, n_rows: int, centre: float, inverse: float, sparse: bool
) -> tuple[Sequence[float], Sequence[int] | None]:
    """Return (x − centre)·inverse: in every row, or its non-zeros and their rows."""
    if not sparse:
        return tuple([(x - centre) * inverse for x in dense_column(column, n_rows)]), None
    if isinstance(column, dict):
        places, values = list(column), list(column.values())
    else:
        differs = [x != centre for x in column]
        places, values = list(compress(range(n_rows), differs)), list(compress(column, differs))
    standard = {x: (x - centre) * inverse for x in set(values)}  # shared, so they stay in the cache
    return tuple(map(standard.__getitem__, values)), places


def _shares(weights: Sequence[float] | None, n_rows: int) -> tuple[Vector, float]:
    """Return the weights as shares of their total, and the total."""
    if weights is None:
        return [1.0 / n_rows] * n_rows, n_rows
    largest = max(weights)  # divided out first, so that the sum cannot overflow
    total = fsum([weight / largest for weight in weights])
    return [weight / largest / total for weight in weights], total * largest
