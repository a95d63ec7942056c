"""Profile likelihood: the least objective with one coefficient aᵀθ held away from its optimum."""

from __future__ import annotations

from math import inf, sqrt

from ..fitting.firth import CLIMB_STEPS, CLIMB_TOL, Climb, FirthLoss, maxima, solver_holding
from ..fitting.hessians import Cholesky
from ..fitting.objective import ElasticNetLoss
from ..fitting.optimum import Fit
from ..fitting.routes import objective_in
from ..fitting.steps import QuasiNewton
from ..inputs.columns import inner
from ..reference import ConvergenceError, Point, Vector, add_scaled, minimise, scaled
from .covariance import functionals, information, uncentred
from .distributions import two_sided_p_value

_NOT_FOUND = 'summary: a profile limit was not found; use ci="wald"'
LAST_STEP = 1e-5  # of a limit: Newton's method leaves its square
SETTLE_TOL = 0.01  # a last move × √N (100 at least): N·rise is right to less than its square
ON_LIMIT = 1 - 100 * LAST_STEP  # of z: a branch that ends lower has met an edge, not the limit
SETTLE_STEPS = 15  # on one Hessian
ROUNDS = 200  # enough for bisection to cross the range of floats' digits several times


def profile_figures(
    fit: Fit, digits: int, firth: bool, errors: Vector, z: float
) -> tuple[list[tuple[float, float]], Vector]:
    """Return how far from each coefficient its limits lie, and its likelihood-ratio p-value."""
    problem = fit.problem
    with objective_in(problem, digits) as plain:
        plain = plain.with_cosines() if problem.is_large else plain
        f = FirthLoss(plain, problem.total_weight) if firth else plain
        best = Point(f, list(map(plain.number, fit.theta)))
        peaks = maxima(f, best) if isinstance(f, FirthLoss) else [best]
        H = information(plain, best.scores)
        rows = uncentred(functionals(problem, plain), list(map(plain.number, problem.centres)))
        reaches, p_values = [], []
        for a, error in zip(rows, errors):
            sides = (scaled(side / plain.number(error), a) for side in (-1, 1))
            down, up = (_Profile(plain, best, H, side, problem.total_weight) for side in sides)
            reaches.append((-error * down.limit(z, peaks), error * up.limit(z, peaks)))
            p_values.append(two_sided_p_value(up.at_zero()))
        return reaches, p_values


class _Settling(QuasiNewton):
    def is_resolved(self, point: Point) -> bool:
        return True  # only the value is wanted


class _Profile:
    """The least objective with aᵀθ, which counts in standard errors, raised by t."""

    def __init__(
        self, plain: ElasticNetLoss, best: Point, H: Cholesky, a: Vector, total: float
    ) -> None:
        self.plain, self.f, self.best, self.H, self.a, self.total = plain, best.f, best, H, a, total

    def root(self, point: Point) -> float:
        """Return √(2N·rise), the root of the likelihood-ratio statistic."""
        return sqrt(max(0.0, 2 * self.total * (point.value - self.best.value)))

    def raised(self, point: Point) -> float:
        return float(inner(self.a, add_scaled(point.theta, -1, self.best.theta)))

    def at_zero(self) -> float:
        """Return the root where aᵀθ = 0."""
        theta, f = self.best.theta, self.f
        guess = add_scaled(theta, -inner(self.a, theta), self._way(self.H))
        start = min(Point(f, guess), Point(f, scaled(0, theta)), key=lambda point: point.value)
        end = self._settle(start, self.H)[0]
        return self.root(maxima(f, end, self.a)[0] if isinstance(f, FirthLoss) else end)

    def limit(self, z: float, peaks: list[Point]) -> float:
        """Return the largest t at which the root is z.

        Under Firth's penalty a branch ends there only if no other is higher, and no peak beyond.
        """
        start, f = self.best, self.f
        for _ in range(ROUNDS):
            t, end = self._follow(start, z)
            if not isinstance(f, FirthLoss):
                return t
            rivals = maxima(f, end, self.a)
            for other in (each for each in rivals if each is not end):
                climbed = minimise(Climb(f, None, peaks), other, CLIMB_TOL, CLIMB_STEPS)
                peaks = [*peaks, climbed.point]
            beyond = [*rivals, *(peak for peak in peaks if self.raised(peak) > t)]
            start = min(beyond, key=self.root)
            if self.root(start) > z or (start is end and self.root(end) > ON_LIMIT * z):
                return t
        raise ConvergenceError(_NOT_FOUND)

    def _follow(self, point: Point, z: float) -> tuple[float, Point]:
        """Return the t at which the root is z on the branch through this point, and a point there.

        That root is nearly linear in t, so Newton's method needs a few steps; a bracket guards it.
        """
        H = self.H if point is self.best else self._information(point, self.H)
        inside = reached = self.raised(point)
        outside, t = inf, reached + z - self.root(point)
        for _ in range(ROUNDS):
            way = self._way(H)
            theta = add_scaled(point.theta, self.plain.number(t - reached), way)
            trial, fresh = self._settle(Point(self.f, theta), H)
            root = self.root(trial)
            inside, outside = (t, outside) if root < z else (inside, t)
            rate = self.total * float(inner(trial.gradient, way)) if root < inf else 0.0
            step = (z - root) * root / rate if rate > 0 else inf
            if abs(step) <= LAST_STEP * t:
                return t + step, trial
            if outside - inside <= LAST_STEP**2 * t:
                return t, min(trial, point, key=self.root)
            if root < 2 * z:  # a point far outside is a poor start for the next
                point, reached, H = trial, t, fresh
            halfway = min(2 * t, (inside + outside) / 2)
            t = t + step if inside < t + step < min(outside, 4 * t) else halfway
        raise ConvergenceError(_NOT_FOUND)

    def _way(self, H: Cholesky) -> Vector:
        """Return the cheapest direction that raises aᵀθ by 1."""
        u = H.solve(self.a)
        return scaled(1 / inner(self.a, u), u)

    def _information(self, point: Point, older: Cholesky) -> Cholesky:
        H = information(self.plain, point.scores)
        return older if H.dependent else H

    def _settle(self, point: Point, H: Cholesky) -> tuple[Point, Cholesky]:
        """Minimise with aᵀθ held fixed. The value is then right to the square of the last move."""
        for _ in range(ROUNDS):
            if point.value == inf:
                return point, H
            start, f = point, self.f
            firth = isinstance(f, FirthLoss) and Climb(f, self.a, [])
            method = firth or _Settling(solver_holding(H, self.a))
            solution = minimise(
                method, start, SETTLE_TOL / max(sqrt(self.total), 100), SETTLE_STEPS
            )
            point = solution.point
            if solution.converged or start.value - point.value <= 1e-12 / self.total:
                return point, H
            H = self._information(point, H)
        raise ConvergenceError(_NOT_FOUND)
