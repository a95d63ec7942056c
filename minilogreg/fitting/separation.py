"""Proof that the classes are separated, so that the loss has no minimum. [REF-1]

A row's *margin* over another class is its own class's score minus that class's. The classes are
separated if some direction in θ lowers no margin and raises some: completely if it raises all.
Newton's steps tend to such a direction, so they suggest it; the rows then confirm it.
"""

from __future__ import annotations

from itertools import compress, count, cycle
from math import inf
from operator import not_, sub

from ..inputs.columns import inner
from ..reference import Matrix, Point, Vector
from .designs import DenseDesign
from .hessians import Cholesky, HessianProduct
from .objective import ElasticNetLoss
from .problem import ONES, Problem

TIED_WITHIN = 1e-10  # a change of a margin, against the size of the terms that make it
CLEAR_MARGIN = 1e-3  # far above the rounding of a score
SATURATED = 25.0  # a margin this long no longer steers Newton's steps
# Along a separating direction, a Newton step raises the least margins by about 1, and the other
# rows converge. These say when a step looks enough like that to be worth a proof.
LEADING_GAIN, RISING_GAIN, SETTLED_LOSS = 0.5, 0.05, 0.01
NEAR_AN_OPTIMUM = 0.25  # a Newton step this short proves that one exists


class Separated(Exception):
    """The verdict: a direction in the problem's θ, and whether each margin `grows` along it."""

    def __init__(self, problem: Problem, direction: Vector, grows: list[bool]) -> None:
        super().__init__()
        self.problem, self.direction, self.grows = problem, list(map(float, direction)), grows

    def cells(self) -> set[tuple[int, int]]:
        """Return the row, and the other class, of each margin that grows."""
        labels, K = self.problem.training.labels, self.problem.n_classes
        places = (divmod(place, len(labels)) for place in compress(count(), self.grows))
        return {(i, (labels[i] + k + 1) % K) for k, i in places}

    def parts(self) -> dict[int, float]:
        """Return about how much each given column adds to a typical margin."""
        f, parts = self.problem.objective, dict.fromkeys([ONES, *self.problem.used], 0.0)
        columns = zip(self.problem.features, f.X.typical_sizes(), zip(*f.rows_of(self.direction)))
        for feature, size, d in columns:
            for j in feature.recipe:
                parts[j] += size * (max(d) - min(d) if len(d) > 1 else abs(d[0]))
        del parts[ONES]
        return parts


def margins_of(f: ElasticNetLoss, scores: Matrix) -> Vector:
    """Return each row's margin over the next class in turn, then over the one after, and so on."""
    labels, K = f.family.labels, len(scores)
    if K == 1:
        return [z if y else -z for z, y in zip(scores[0], labels)]
    rows = list(zip(*scores))
    return [z[y] - z[(y + k) % K] for k in range(1, K) for z, y in zip(rows, labels)]


def check_separation(problem: Problem, f: ElasticNetLoss, before: Point, after: Point) -> None:
    """Raise Separated if this Newton step, or the point that it reached, leads to a proof."""
    margins = margins_of(f, after.scores)
    own = margins_of(f, f.linear_scores(after.theta)) if f.offset else margins
    if min(own) > CLEAR_MARGIN:
        raise Separated(problem, after.theta, [True] * len(margins))
    gains = list(map(sub, margins, margins_of(f, before.scores)))
    rising = [gain > RISING_GAIN for gain in gains]
    lost = [rises or margin > SATURATED for rises, margin in zip(rising, margins)]
    tied = list(map(not_, lost))
    if max(gains) < LEADING_GAIN or all(lost) or min(compress(gains, tied)) < -SETTLED_LOSS:
        return

    # Go to the limit in which the lost margins are infinite. The rest must have an optimum of
    # their own, so that no direction can separate them.
    scores = _in_the_limit(f, after.scores, lost)
    H = Cholesky(f.invertible_hessian(scores), max(1000 * f.resolution, f.number(1e-18)))
    moves = margins_of(f, f.linear_scores(H.solve(f.gradient_at(after.theta, scores))))
    if not H.dependent or max(map(abs, compress(moves, tied))) >= NEAR_AN_OPTIMUM:
        return

    # Take from the step, and from θ itself, the part that leaves the tied margins as they are.
    product, proofs = HessianProduct(f, scores), []
    for direction in (list(map(sub, after.theta, before.theta)), after.theta):
        for _ in range(2):  # the second round recovers what forming H lost
            direction = list(map(sub, direction, H.solve(product(direction))))
        direction = f.zero_sum(direction)
        signs = _signs_of_gains(f, direction)
        if min(signs) == 0 and all(compress(signs, rising)):
            proofs.append(Separated(problem, direction, list(map(bool, signs))))
    if proofs:
        raise max(proofs, key=lambda proof: sum(proof.grows))


def row_sizes(X: DenseDesign, direction: Vector) -> Vector:
    """Return Σⱼ |dⱼ|·(|xᵢⱼ| + the typical |xⱼ|): the size of the terms in each row's score."""
    sizes = list(map(abs, direction))
    base = inner(sizes, X.typical_sizes())
    return [float(base + own) for own in X.mapped(abs).times(sizes)]


def _signs_of_gains(f: ElasticNetLoss, direction: Vector) -> list[int]:
    """Return 1, 0 or −1 for each margin that the direction raises, leaves or lowers."""
    sizes = row_sizes(f.X, [max(map(abs, d)) for d in zip(*f.rows_of(direction))])
    gains = map(float, margins_of(f, f.linear_scores(direction)))
    slack = cycle([TIED_WITHIN * size for size in sizes])
    return [(gain > e) - (gain < -e) for gain, e in zip(gains, slack)]


def _in_the_limit(f: ElasticNetLoss, scores: Matrix, lost: list[bool]) -> Matrix:
    labels, K, far = f.family.labels, len(scores), f.number(inf)
    limit = [list(z) for z in scores]
    for place in compress(range(len(lost)), lost):
        k, i = divmod(place, len(labels))
        limit[(labels[i] + k + 1) % K][i] = far if K == 1 and labels[i] else -far
    return limit


def on_even_ground(f: ElasticNetLoss) -> ElasticNetLoss:
    """Return the loss with equal weights, rows of equal size and no offset.

    None of these can change whether the classes are separated, but a spread of any can keep
    Newton's steps from pointing the way.
    """
    sizes = row_sizes(f.X, [1 / size if size else size for size in f.X.typical_sizes()])
    X = f.X.with_rows_scaled([1 / f.number(size or 1) for size in sizes])
    none, weights = [f.number(0)] * f.width, [1 / f.number(X.n_rows)] * X.n_rows
    return type(f)(X, f.family, weights, none, none, intercept=False)
