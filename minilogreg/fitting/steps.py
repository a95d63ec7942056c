"""Steps that the reference lacks: L-BFGS, the lasso, and two safeguards around any other."""

from __future__ import annotations

from math import inf
from operator import sub

from ..inputs.columns import inner
from ..inputs.limits import MAX_HESSIAN
from ..reference import (
    NOISE_LIMIT,
    VALUE_NOISE,
    GradientDescent,
    Newton,
    Point,
    SingularMatrixError,
    Vector,
    add_scaled,
    scaled,
)
from .hessians import DAMPING, Cholesky, ExplicitHessian, Hessians, ImplicitHessian, scatter
from .objective import ElasticNetLoss
from .problem import Problem
from .separation import check_separation
from .training import LOOSEST_TOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LBFGS_MEMORY = 20
LEAST_ENTERING = 10  # zeros that a lasso step may free; and beyond these, half the non-zeros
IDLE_STEPS = 10
TAIL_MOVE = 1e-3  # a longer step on a flat loss is Newton's way down a tail, not rounding


class SecantPairs:
    """The latest changes of θ and ∇f, by which L-BFGS corrects a `guess` at H⁻¹."""

    def __init__(self, guess: Callable[[Vector], Vector]) -> None:
        self.guess = guess
        self.pairs: list[tuple[Vector, Vector, float]] = []
        self.scale: float = 1
        self.previous: Point | None = None

    def step(self, point: Point) -> Vector:
        """Return −B∇f, by the two-loop recursion."""
        if self.previous:
            s = list(map(sub, point.theta, self.previous.theta))
            y = list(map(sub, point.gradient, self.previous.gradient))
            sy, yBy = inner(s, y), inner(y, self.guess(y))
            if sy > 0 and yBy > 0:  # true of a convex f, but for rounding
                self.pairs, self.scale = [*self.pairs, (s, y, sy)][-LBFGS_MEMORY:], sy / yBy
        self.previous = point
        q, alphas = point.gradient, []
        for s, y, sy in reversed(self.pairs):
            alphas.append(inner(s, q) / sy)
            q = add_scaled(q, -alphas[-1], y)
        q = scaled(self.scale, self.guess(q))
        for s, y, sy in self.pairs:
            q = add_scaled(q, alphas.pop() - inner(y, q) / sy, s)
        return scaled(-1, q)


class LBFGS(GradientDescent):
    """L-BFGS around a crude guess, whose distance Newton's step must measure."""

    searches = True

    def __init__(
        self, inverse: Callable[[Point, Vector], Vector], guess: Callable[[Vector], Vector] = list
    ) -> None:
        super().__init__(inverse)
        self.pairs = SecantPairs(guess)

    def step(self, point: Point) -> Vector:
        return self.pairs.step(point)


class QuasiNewton(Newton):
    """L-BFGS around a guess that is near H⁻¹, so that its own moves measure the distance."""

    def __init__(self, guess: Callable[[Vector], Vector]) -> None:
        super().__init__(lambda _, b: self.pairs.guess(b))
        self.pairs = SecantPairs(guess)

    def step(self, point: Point) -> Vector:
        return self.pairs.step(point)


class Lasso(Newton):
    """Newton's method on an active set. [FIT-4]

    With the signs of θ fixed, l1·|θ| is linear and f is smooth. So each step minimises Newton's
    quadratic model among coefficients that keep their signs or land on exactly 0. A zero is
    optimal while |∇ⱼ| ≤ l1ⱼ; one that breaks this condition enters, with the sign of −∇ⱼ.

    The Hessian is damped, because the columns may be dependent. Along such a direction the step
    is then long, and ends where a coefficient reaches 0. Damping moves no optimum.
    """

    def __init__(self, hessians: Hessians) -> None:
        super().__init__(self._among_support)
        self.f, self.hessians = hessians.f, hessians
        self.all_entered = False

    def step(self, point: Point) -> Vector:
        theta, g, l1 = point.theta, point.gradient, self.f.l1
        support, margin = self.f.support(theta), 1 + self.f.resolution
        excess = {
            j: abs(g[j]) - l1[j]
            for j, t in enumerate(theta)
            if l1[j] and not t and abs(g[j]) > l1[j] * margin
        }
        entering = sorted(excess, key=excess.__getitem__, reverse=True)
        del entering[LEAST_ENTERING + len(support) // 2 :]
        self.all_entered = len(entering) == len(excess)
        free = sorted(support + entering)
        if not free:
            return [self.f.number(0)] * len(theta)
        signs = [0 if not l1[j] else 1 if (theta[j] or -g[j]) > 0 else -1 for j in free]
        slopes = [g[j] + l1[j] * sign for j, sign in zip(free, signs)]
        start = [theta[j] for j in free]
        end = _minimise_keeping_signs(self.hessians.among(point.scores, free), slopes, start, signs)
        return list(map(self.f.number, scatter(list(map(sub, end, start)), free, len(theta))))

    def distance(self, point: Point, move: float, tol: float) -> float:
        return move if self.all_entered else inf

    def is_resolved(self, point: Point) -> bool:
        """θ need not be unique: where the penalty outweighs the damping, judge the scores alone."""
        if min(filter(None, self.f.l1)) < 10_000 * DAMPING * self.f.resolution:
            return super().is_resolved(point)
        return point.after(self.inverse(point, self.f.rounding_error(point)))[1] <= NOISE_LIMIT

    def _among_support(self, point: Point, b: Vector) -> Vector:
        free = self.f.support(point.theta)
        x = self.hessians.among(point.scores, free).solve([b[j] for j in free]) if free else []
        return scatter(x, free, len(b))


def _minimise_keeping_signs(
    H: ExplicitHessian | ImplicitHessian, g: Vector, start: Vector, signs: list[int]
) -> Vector:
    """Lower m(δ) = gᵀδ + ½δᵀHδ, and return start + δ."""

    def model(x: Vector) -> float:
        delta = list(map(sub, x, start))
        return inner(g, delta) + inner(delta, H.times(delta)) / 2

    def along(t: float) -> Vector:
        reached = add_scaled(x, t, step)
        return [0 if i in stops and stops[i] <= t else value for i, value in enumerate(reached)]

    x, moving, face = start, list(range(len(start))), H
    while True:
        slopes = add_scaled(g, 1, H.times(list(map(sub, x, start))))
        step = scatter(face.solve([-slopes[i] for i in moving]), moving, len(x))
        stops = {i: -x[i] / step[i] for i in moving if signs[i] * (x[i] + step[i]) < 0}
        if not stops:
            return add_scaled(x, 1, step)
        # Up to the first stop the model falls for certain. Beyond it, many can stop at once.
        times, now = sorted(stops.values()), model(x)
        while len(times) > 1 and not model(along(times[-1])) < now:
            times = times[: len(times) // 2]
        x = along(times[-1])
        moving = [i for i in moving if i not in stops or stops[i] > times[-1]]
        face = H.damped(moving)


class Persistent(Newton):
    """A method that must take every step. If H is singular, its dependent columns stay put."""

    def __init__(self, method: Newton, f: ElasticNetLoss) -> None:
        self.method, self.f = method, f

    def step(self, point: Point) -> Vector:
        try:
            return self.method.step(point)
        except SingularMatrixError:
            if any(self.f.l1) or self.f.size > MAX_HESSIAN:
                raise
            factor = Cholesky(self.f.invertible_hessian(point.scores), self.f.resolution)
            return Newton(lambda _, b: factor.solve(b)).step(point)


class Watched(Newton):
    """A method that ends as singular once it only follows rounding, and watches for separation.

    `separable` is the problem, if nothing ensures that it has an optimum.
    """

    def __init__(self, method: Newton, f: ElasticNetLoss, separable: Problem | None) -> None:
        self.method, self.f, self.separable = method, f, separable
        # In floats, the lasso's damping can drag out the way down a tail without end.
        self.descends_tails = not any(f.l1) or f.resolution < ElasticNetLoss.resolution
        self.start: Point | None = None
        self.end: Point | None = None  # of the latest step, had it been taken whole
        self.move = inf
        self.idle, self.nearest, self.lowest = 0, inf, inf

    def step(self, point: Point) -> Vector:
        if self.start:
            move = self.move if point is self.end else inf
            if self.separable and move > LOOSEST_TOL:
                check_separation(self.separable, self.f, self.start, point)
            self._refuse_to_idle(point.value, move)
        self.start = point
        return self.method.step(point)

    def distance(self, point: Point, move: float, tol: float) -> float:
        self.end, self.move = point, self.method.distance(point, move, tol)
        return self.move

    def is_resolved(self, point: Point) -> bool:
        return self.method.is_resolved(point)

    def _refuse_to_idle(self, value: float, move: float) -> None:
        falls = value < self.lowest - VALUE_NOISE * abs(value)
        in_a_tail = self.descends_tails and TAIL_MOVE < move < inf
        self.idle = 0 if falls or in_a_tail or move < self.nearest / 2 else self.idle + 1
        self.nearest, self.lowest = min(self.nearest, move), min(self.lowest, value)
        if self.idle > IDLE_STEPS:
            raise SingularMatrixError
