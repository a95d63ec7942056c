"""The limit of the likelihood, where the classes are separated in only some rows.

A *cell* is a row and a class other than its own. It is *lost* if a separating direction raises its
margin, so that its probability tends to 0. The other cells have an optimum, which is the limit.
They cannot see the *null* directions, among which are all that separate. So a coefficient or a
new row's score is determined just if no null direction changes it.
"""

from __future__ import annotations

from functools import cached_property
from itertools import compress
from math import fsum
from operator import getitem, sub

from ..inputs.columns import dense_column, inner
from ..reference import (
    EPSILON,
    Matrix,
    Newton,
    Point,
    Vector,
    add_scaled,
    minimise,
    norm,
    products,
    scaled,
)
from .basis import FLAT, better_basis
from .estimates import Estimates
from .hessians import Cholesky, HessianProduct, Hessians
from .objective import ElasticNetLoss
from .optimum import Fit, find_optimum, follow_routes, optimum_of
from .problem import ONES, Feature, Problem, problem_of
from .routes import ROUTES
from .separation import TIED_WITHIN, Separated, on_even_ground
from .steps import Watched
from .training import Settings, TrainingSet

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..inputs.columns import Column
    from .optimum import Model

    Cells = set[tuple[int, int]]  # each a row and a class

LOST_MARGIN = 750.0  # e⁻⁷⁵⁰ rounds to exactly 0
NULL_PIVOT = FLAT**2  # midway, in digits, from the least pivot of a basis to the rounding of one
SUM_ROUNDING = 64 * EPSILON  # of the sizes of its terms, for a sum of some dozens


class Constraint:
    """A linear rule that the determined rows keep: |Σ weights[j]·xⱼ − value| ≤ slack."""

    def __init__(self, weights: dict[int, float], value: float, slack: float) -> None:
        self.weights, self.value, self.slack = weights, value, slack

    def gaps(self, columns: Sequence[Column], n_rows: int) -> Vector:
        """Return Σ weights[j]·xⱼ − value, for each row."""
        gaps = [-self.value] * n_rows
        for j, weight in self.weights.items():
            gaps = add_scaled(gaps, weight, dense_column(columns[j], n_rows))
        return gaps


class Limit(Estimates):
    """The estimates of the cells that are not lost: one optimum of theirs, among many.

    `whole` is the problem of all rows, and `rows` are those given that lost a class. A null
    direction has a Constraint for each class, whose gap is what it adds to that class's score.
    """

    def __init__(self, whole: Problem, rest: _Rest, fit: Fit, settings: Settings) -> None:
        super().__init__(fit, settings)
        if rest.lost:  # only now, since the estimates were checked against the finite scores
            fit.scores = fit.problem.objective.scores(fit.theta)
        self.whole = whole
        self.aliased = sorted({*range(len(whole.centres))} - {*whole.used})
        self.directions = [rest.in_given_units(m) for m in rest.null]
        self.constraints = [c for d in self.directions for c in d if c.weights or c.value]
        self.gains = [_gains(direction, whole.training) for direction in self.directions]
        self.cells = {cell for gains in self.gains for cell in gains}
        separated = {row for row, _ in self.cells}
        self.rows = sorted({i for i, row in whole.training.given_rows() if row in separated})

    @cached_property
    def statuses(self) -> dict[tuple[int, int], str]:
        """Return "+inf", "-inf" or "not_estimable" for each class and column that is left open.

        By Farkas's lemma, a coefficient rises along every direction that raises all lost margins
        just if it is a sum of those margins with weights ≥ 0.
        """
        units = [1 / max(map(abs, gains.values())) for gains in self.gains]
        margins = {tuple(gains.get(cell, 0.0) for gains in self.gains) for cell in self.cells}
        rays = [_unit(products(margin, units)) for margin in margins]
        statuses = {}
        for k in range(1, self.whole.n_classes):
            parts = [{ONES: -d[k].value, **d[k].weights} for d in self.directions]
            for j in {j for part in parts for j in part if part[j]}:
                a = _unit(products([part.get(j, 0.0) for part in parts], units))
                signs = (("+inf", a), ("-inf", scaled(-1, a)))
                statuses[k, j] = next((s for s, b in signs if _in_cone(b, rays)), "not_estimable")
        return statuses


def find_limit(training: TrainingSet, settings: Settings, start: Model | None) -> Estimates:
    """Return the optimum or, failing that, the Limit; or refuse as `find_optimum` does."""
    if settings.tol and not (settings.l2 or settings.l1 or settings.firth):
        whole = problem_of(training, settings)
        lost = _lost_at_a_glance(whole)
        try:
            if not lost:
                return Estimates(optimum_of(whole, settings, start), settings)
            whole = better_basis(whole).problem
        except Separated as verdict:
            whole, lost = verdict.problem, verdict.cells()
        limit = _limit_of(whole, lost, settings)
        if limit:
            return limit
    return Estimates(find_optimum(training, settings, start), settings)


def _limit_of(whole: Problem, lost: Cells, settings: Settings) -> Limit | None:
    """Set lost cells aside until the rest have an optimum. None if too many go, or floats fail."""
    training, ones = whole.training, [1.0] * whole.n_rows
    counts = products(training.sample_weight or training.repeats or ones, training.events or ones)
    if settings.first_order:  # only Newton's steps can tell separation from slowness
        settings = Settings(fit_intercept=settings.intercept, tol=settings.tol)
    while sum(counts[i] for i in {i for i, _ in lost}) <= sum(counts) / 2:
        rest = _Rest(whole, lost, settings)
        more = _lost_at_a_glance(rest.plain) - rest.lost
        try:
            if not more:
                fit = rest.fit(settings)
                limit = fit and Limit(whole, rest, fit, settings)
                # The rows confirm it: the null directions move the lost cells, and no others.
                return limit if limit and limit.cells == lost and all(limit.gains) else None
        except Separated as verdict:
            more = verdict.cells()
        lost = lost | {(rest.rows[i], k) for i, k in more}
    return None


def _lost_at_a_glance(problem: Problem) -> Cells:
    """Return the cells of each class that is absent where a column of one sign is not zero."""
    labels, lost = problem.training.labels, set()
    for feature in problem.features:
        values, rows = feature.values, feature.places
        present = set(compress(labels, values) if rows is None else map(labels.__getitem__, rows))
        absent = set(range(problem.n_classes)) - present
        if absent and not min(values) < 0 < max(values):
            lost |= {(i, k) for i in compress(rows or range(len(labels)), values) for k in absent}
    return lost


class _LossInTheLimit(ElasticNetLoss):
    """The loss without the `lost` cells, with the `pinned` coefficients held at 0.

    One is pinned for each null direction, so their penalty moves no probability.
    """

    def __init__(self, f: ElasticNetLoss, lost: Cells, pinned: Sequence[int]) -> None:
        none = [0.0] * f.width
        super().__init__(f.X, f.family, f.weights, none, none, f.intercept)
        self.lost, self.l2 = lost, [float(j in pinned) for j in range(f.size)]

    def linear_scores(self, theta: Vector, margin: float = 0.0) -> Matrix:
        scores = super().linear_scores(theta)
        for i, k in self.lost:
            scores[k][i] = scores[self.family.labels[i]][i] - margin
        return scores

    def scores(self, theta: Vector) -> Matrix:
        return self.linear_scores(theta, LOST_MARGIN)

    def shifts(self) -> list[range]:
        return []

    def with_cosines(self) -> ElasticNetLoss:
        return self


class _Rest:
    """The `rows` that still have two classes or more, and the cells that they have `lost`."""

    def __init__(self, whole: Problem, lost: Cells, settings: Settings) -> None:
        left = [whole.n_classes] * whole.n_rows
        for i, _ in lost:
            left[i] -= 1
        self.rows = [i for i, classes in enumerate(left) if classes > 1]
        place = {row: i for i, row in enumerate(self.rows)}
        self.lost = {(place[i], k) for i, k in lost if i in place}
        self.plain = problem_of(whole.training.only(self.rows), settings).only(whole.used)
        self.sources = [feature.source for feature in whole.features]

    def fit(self, settings: Settings) -> Fit | None:
        """Return the optimum and find the null directions, or raise Separated."""
        if not self.lost:
            fit = follow_routes(self.plain, settings)
            self._find_null(fit.problem)
            return fit
        problem = better_basis(self.plain).problem
        self._find_null(problem)
        keys = [(k, j) for k in range(problem.n_classes) for j in self.sources]
        kept = [m for m, (_, j) in enumerate(keys) if j == ONES or j in problem.used]
        pinned = [at for at, m in enumerate(kept) if keys[m][0] == 0 or m in self.null]
        free = problem.objective
        f = problem.objective = _LossInTheLimit(free, self.lost, pinned)
        method = Watched(Newton(Hessians(f).inverse), f, problem)
        found = minimise(method, Point(f, [0.0] * f.size), settings.tol, settings.max_iter)
        route = next(route for route in ROUTES if route.name == "Cholesky")
        return Fit(problem, route, found, free.scores(found.theta)) if found.converged else None

    def _with_every_column(self, features: list[Feature]) -> Problem:
        """Return these features, with those that are aliased or constant here put back."""
        known = {feature.source: feature for feature in (*self.plain.features, *features)}
        sparse = any(feature.places is not None for feature in known.values())
        zeros = ((), ()) if sparse else ((0.0,) * len(self.rows), None)
        every = [known.get(j) or Feature(j, {j: 1.0}, *zeros) for j in self.sources]
        return self.plain.with_features(every)

    def _find_null(self, basis: Problem) -> None:
        """Find a null direction for each coefficient that is dependent on earlier ones."""
        self.wide = self._with_every_column(basis.features)
        even = on_even_ground(self.wide.objective)
        first_class = range(even.width if even.size > even.width else 0)
        f = _LossInTheLimit(even, self.lost, ())
        scores = f.scores([0.0] * f.size)
        matrix = f.hessian_at(scores)
        for m in first_class:  # the others are measured against it
            matrix[m] = [0.0] * f.size
        H, product = Cholesky(matrix, NULL_PIVOT), HessianProduct(f, scores)
        self.null: dict[int, Vector] = {}
        for m in H.dependent[len(first_class) :]:
            v = add_scaled([float(j == m) for j in range(f.size)], -1, H.solve(matrix[m]))
            self.null[m] = list(map(sub, v, H.solve(product(v))))  # recovers what forming H lost

    @cached_property
    def _sizes(self) -> tuple[Vector, dict[int, float]]:
        """Return the typical size of each feature, and of each given column about its centre."""
        plain = self._with_every_column([])
        pairs = zip(plain.features, plain.objective.X.typical_sizes())
        given = {each.source: size / each.recipe[each.source] for each, size in pairs}
        return self.wide.objective.X.typical_sizes(), given

    def in_given_units(self, m: int) -> list[Constraint]:
        """Return the rule, for each class, that null direction m leaves a row's score as it is."""
        problem, (sizes, given), parts = self.wide, self._sizes, []
        last = problem.features[m % len(sizes)]
        rows = problem.objective.rows_of([d / last.recipe[last.source] for d in self.null[m]])
        noise = TIED_WITHIN * max(inner(sizes, map(abs, row)) for row in rows)
        for row in rows if len(rows) > 1 else [[], *rows]:
            w = dict.fromkeys(self.sources, 0.0)
            for d, size, feature in zip(row, sizes, problem.features):
                for j, multiplier in feature.recipe.items() if abs(d) * size >= noise else ():
                    w[j] += d * multiplier
            w = {j: d for j, d in w.items() if d and abs(d) * given[j] >= noise}
            value = -w.pop(ONES, 0.0) + fsum(d * problem.centres[j] for j, d in w.items())
            columns = (dense_column(problem.training.data.columns[j], problem.n_rows) for j in w)
            largest = inner(map(abs, w.values()), (max(map(abs, column)) for column in columns))
            slack = noise + SUM_ROUNDING * largest
            parts.append(Constraint(w, value if abs(value) > slack else 0.0, slack))
        return parts


def _gains(direction: list[Constraint], training: TrainingSet) -> dict[tuple[int, int], float]:
    """Return what the direction adds to each margin that it moves."""
    gaps = [part.gaps(training.data.columns, training.data.n_rows) for part in direction]
    slack = max(part.slack for part in direction)
    own = list(map(getitem, zip(*gaps), training.labels))
    moves = (enumerate(map(sub, own, other)) for other in gaps)
    return {(i, k): gain for k, move in enumerate(moves) for i, gain in move if abs(gain) > slack}


def _unit(v: Vector) -> Vector:
    return scaled(1 / norm(v), v)


def _in_cone(a: Vector, rays: Matrix) -> bool:
    """Say whether a is a sum of the rays with weights ≥ 0. All have length 1.

    This is non-negative least squares, by Lawson and Hanson's active set.
    """
    weights: dict[int, float] = {}
    rest = a
    for _ in range(3 * len(rays)):  # rounding could make it cycle
        pull, best = max((inner(ray, rest) * (m not in weights), m) for m, ray in enumerate(rays))
        if norm(rest) <= TIED_WITHIN or pull <= TIED_WITHIN * norm(rest):
            break
        weights[best] = 0.0
        while True:
            active = [rays[m] for m in weights]
            gram = Cholesky([[inner(u, v) for v in active] for u in active], EPSILON)
            step = dict(zip(weights, gram.solve([inner(u, rest) for u in active])))
            stops = [(-weights[m] / d, m) for m, d in step.items() if weights[m] + d < 0]
            length, stop = min(stops, default=(1.0, None))
            for m, d in step.items():
                weights[m] += length * d
                rest = add_scaled(rest, -length * d, rays[m])
            if stop is None:
                break
            del weights[stop]
    return norm(rest) <= TIED_WITHIN
