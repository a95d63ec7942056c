"""Firth's method: the likelihood times √det(XᵀWX), which has a maximum even under separation.

It can have several. By Cauchy–Binet the determinant is a sum over sets of as many rows as there
are coefficients, and each term alone would give one maximum. They differ in which rows stay *in
doubt*, with a small score that adds to XᵀWX, and which become certain.

log det lies below its tangent in W, which bounds the objective by a sum over the rows. With q the
variance of a row's score and p its larger probability, the row's term lies below its own tangent
if q·p·(2p − 1) ≤ 2. If every row passes, a maximum is the highest. A row that fails is a *suspect*.
"""

from __future__ import annotations

from itertools import compress
from math import inf, log, log1p, tanh
from operator import and_
from random import Random

from ..inputs.columns import inner
from ..reference import (
    Matrix,
    PenalisedLoss,
    Point,
    SingularMatrixError,
    Vector,
    add_scaled,
    minimise,
    products,
    scaled,
)
from .hessians import Cholesky
from .objective import ElasticNetLoss
from .steps import QuasiNewton

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

CLIMB_TOL = 1e-5  # a move; the value is then right to its square
CLIMB_STEPS = 200  # over ten times what a climb takes
SUSPECT = 2 - 100 * CLIMB_TOL  # a far row that holds a slope near 0 fails by less than q's error
SAME_MAXIMUM = 0.25  # a move that changes no curvature by over a quarter or so
# The rest were set by sweeps against a brute-force search. Gains are in log-likelihood.
PROMISING = -1.0  # a step with this estimated gain is always tried
DOUBTFUL = -4.0  # and one with this, while there are spare climbs
WEIGHTY = 2.0  # a row is put in doubt only if that adds this many times the determinant
OUTWEIGHED = 0.05  # the other rows' share of a line's curvature, below which a group holds it
SETS = 8  # of random rows, for each free coefficient and each maximum found
SET_SCORE = 9.0  # from outside, a climb keeps to its set's maximum; from near 0 most end alike
SET_REST = 1e-6  # the weight of the other rows, which only settle what the set leaves open
MOST_SPARE = 5 * SETS  # climbs for each coefficient
EFFORT = 1e7  # spare climbs × rows² × coefficients: with more rows they cost more and find less


class FirthLoss(PenalisedLoss):
    """f(θ) − log det H(θ) / 2N, for two classes, no other penalty, and a total weight of N."""

    def __init__(self, plain: ElasticNetLoss, total_weight: float) -> None:
        super().__init__(plain.X, plain.family, plain.weights, plain.l2)
        self.plain, self.total_weight = plain, total_weight
        self._latest: tuple[Matrix, Cholesky] | None = None

    def information(self, scores: Matrix) -> Cholesky:
        if not (self._latest and self._latest[0] is scores):
            self._latest = scores, Cholesky(self.hessian_at(scores), self.plain.resolution)
        return self._latest[1]

    def scores(self, theta: Vector) -> Matrix:
        return self.plain.scores(theta)

    def value_at(self, theta: Vector, scores: Matrix) -> float:
        factor = self.information(scores)
        if factor.dependent or not all(map(float, factor.D)):  # a decimal can be below every float
            return inf
        return self.plain.value_at(theta, scores) - sum(map(log, factor.D)) / self.total_weight / 2

    def row_figures(self, scores: Matrix) -> tuple[Vector, Vector, Vector]:
        """Return each row's slope of N·f for each unit of weight, its p(1 − p), and its q.

        The penalty adds (p − ½)·p(1 − p)·q to the slope: the leverage times p − ½.
        """
        factor, N = self.information(scores), self.plain.number(self.total_weight)
        if factor.dependent:
            raise SingularMatrixError
        variances = scaled(1 / N, self.plain.X.quadratic_forms(_inverse(factor)))
        ((_, curvatures),) = self.family.curvatures(scores)
        rows = zip(self.family.slopes(scores)[0], self.family.labels, curvatures, variances)
        return [r + (2 * (r + y) - 1) * v * q / 2 for r, y, v, q in rows], curvatures, variances

    def gradient_at(self, theta: Vector, scores: Matrix) -> Vector:
        return self.X.transposed_times(products(self.weights, self.row_figures(scores)[0]))

    def slope(self, point: Point, step: Vector) -> float:
        return self.plain.slope(point, step)

    def rounding_error(self, point: Point) -> Vector:
        return self.plain.rounding_error(point)


def _inverse(factor: Cholesky) -> Matrix:
    """Return (LDLᵀ)⁻¹, grown from its last corner: a quarter of the work of solving for it."""
    block: Matrix = []  # in reverse order, as `below` is
    for pivot, below in zip(reversed(factor.D), reversed(factor.below)):
        border = [-inner(row, below) for row in block]
        for row, entry in zip(block, border):
            row.append(entry)
        block.append([*border, 1 / pivot - inner(border, below)])
    return [row[::-1] for row in reversed(block)]


def solver_holding(H: Cholesky, a: Vector | None) -> Callable[[Vector], Vector]:
    """Return b → H⁻¹b, among the steps that leave aᵀθ as it is."""
    if a is None:
        return H.solve
    u = H.solve(a)
    way = scaled(1 / inner(a, u), u)

    def solve(b: Vector) -> Vector:
        # Taking out the part along a first keeps it from swamping the rest.
        step = H.solve(add_scaled(b, -inner(b, way), a))
        return add_scaled(step, -inner(a, step), way)

    return solve


class FirthSteps(QuasiNewton):
    """L-BFGS around XᵀWX, which lacks only the penalty's own curvature. It keeps heldᵀθ fixed."""

    def __init__(self, f: FirthLoss, held: Vector | None = None) -> None:
        super().__init__(list)
        self.f, self.held = f, held

    def step(self, point: Point) -> Vector:
        if point.value == inf:
            raise SingularMatrixError
        self.pairs.guess = solver_holding(self.f.information(point.scores), self.held)
        return _keeping(self.held, super().step(point))


def _keeping(a: Vector | None, step: Vector) -> Vector:
    """Return the step with aᵀstep = 0 again. Where H is nearly singular, rounding undoes that."""
    if a is None:
        return step
    k = max(range(len(a)), key=lambda j: abs(a[j]))
    step = [*step[:k], 0, *step[k + 1 :]]
    step[k] = -inner(a, step) / a[k]
    return step


class Climb(FirthSteps):
    """Steps to a maximum, roughly. They end early near one that is already `known`."""

    def __init__(self, f: FirthLoss, held: Vector | None, known: list[Point]) -> None:
        super().__init__(f, held)
        self.known = known

    def is_known(self, point: Point) -> bool:
        move = self.f.family.largest_move
        return any(move(each.scores, point.scores) < SAME_MAXIMUM for each in self.known)

    def distance(self, point: Point, move: float, tol: float) -> float:
        return 0 if self.is_known(point) else move

    def is_resolved(self, point: Point) -> bool:
        return True


def maxima(f: FirthLoss, first: Point, held: Vector | None = None) -> list[Point]:
    """Return the maxima found from a first one, highest first, with heldᵀθ kept as it is."""
    found, unexplored, random = [first], [first], Random(0)
    spare = min(int(EFFORT / f.X.n_rows**2 / f.size), MOST_SPARE * f.size)
    while unexplored:
        point = unexplored.pop(0)
        for gain, step in sorted(_rival_steps(f, point, held, max(spare, 0), random), reverse=True):
            behind = f.total_weight * (point.value - found[0].value)
            if gain - behind < PROMISING and (spare <= 0 or min(gain, -2 * behind) < DOUBTFUL):
                break
            spare -= 1
            climb = Climb(f, held, found)
            solution = minimise(climb, point.after(_keeping(held, step))[0], CLIMB_TOL, CLIMB_STEPS)
            end = solution.point
            if (solution.converged or end.value < found[0].value) and not climb.is_known(end):
                for points in (found, unexplored):
                    points.append(end)
                    points.sort(key=lambda each: each.value)
    return found


def _rival_steps(
    f: FirthLoss, point: Point, held: Vector | None, spare: int, random: Random
) -> Iterator[tuple[float, Vector]]:
    """Yield steps towards other maxima, and their gains if the other rows' loss were quadratic."""
    slopes, v, q = (list(map(float, each)) for each in f.row_figures(point.scores))
    z, w = list(map(float, point.scores[0])), scaled(f.total_weight, map(float, f.weights))
    margins = enumerate(tanh(abs(score) / 2) for score in z)  # 2p − 1
    suspects = [i for i, m in margins if q[i] * m * (1 + m) / 2 > SUSPECT]
    if not suspects:
        return

    # Put a random set of rows on their own labels' sides.
    misses = [(SET_SCORE if y else -SET_SCORE) - score for y, score in zip(f.family.labels, z)]
    for _ in range(min(spare, SETS * (f.size - bool(held)))):
        rows = random.sample(range(len(z)), f.size)
        weights = [1 if i in rows else SET_REST for i in range(len(z))]
        yield DOUBTFUL, _least_squares(f, held, weights, products(weights, misses))

    solve, number = solver_holding(f.information(point.scores), held), f.plain.number

    def line(i: int) -> tuple[Vector, Vector]:
        """Return H⁻¹x, the cheapest way to move row i's score, and each row's move along it."""
        u = solve(f.X.transposed_times([0] * i + [1] + [0] * (len(z) - i - 1)))
        return u, list(map(float, f.X.times(u)))

    # Put a suspect in doubt, at z = 0. There it multiplies the determinant by 1 + w·q/4.
    weighty = (i for i in suspects if w[i] * q[i] / 4 > WEIGHTY)
    gains = [((log1p(w[i] * q[i] / 4) - z[i] ** 2 / q[i]) / 2 - w[i] * log(2), i) for i in weighty]
    for gain, i in sorted(gains, reverse=True)[: f.size + spare]:
        if gain >= (DOUBTFUL if spare else PROMISING):
            u, moves = line(i)
            yield gain, scaled(number(-z[i] / (moves[i] or inf)), u)

    # Take the others' Newton step, without a suspect and the rows whose scores mostly follow its.
    curvatures, pulls = products(w, v), products(w, slopes)
    suspects.sort(key=lambda i: curvatures[i] * q[i])  # by leverage
    kept = [True] * len(z)
    for _ in range(f.size + spare):
        if not suspects:
            break
        u, moves = line(i := suspects.pop())
        squares, half = products(moves, moves), moves[i] * moves[i] / q[i] / 2
        others = [square <= half * variance for square, variance in zip(squares, q)]
        suspects = [j for j in suspects if others[j]]
        curvature = inner(compress(curvatures, others), compress(squares, others))
        share = curvature / (inner(curvatures, squares) or inf)
        kept = list(map(and_, kept, others)) if share < OUTWEIGHED else kept
        if share > 0:
            pull = inner(compress(pulls, others), compress(moves, others))
            yield (pull * pull / curvature + log(share)) / 2, scaled(number(-pull / curvature), u)
    if not all(kept):  # a line is too rough for a group of very far rows, as with a missing code
        yield (
            0,
            _least_squares(f, held, products(curvatures, kept), scaled(-1, products(pulls, kept))),
        )


def _least_squares(f: FirthLoss, held: Vector | None, weights: Vector, sides: Vector) -> Vector:
    """Return the step that moves each score by side/weight, as nearly as can be."""
    number = f.plain.number
    factor = Cholesky(f.X.gram(list(map(number, weights))), f.plain.resolution)
    if held and factor.dependent:
        return [0] * f.size
    return solver_holding(factor, held)(f.X.transposed_times(list(map(number, sides))))
