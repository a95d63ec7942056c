"""Profile likelihood: the least objective with one coefficient aᵀθ held away from its optimum."""

from __future__ import annotations

from math import inf, sqrt

from ..fitting.firth import FirthLoss
from ..fitting.hessians import Cholesky
from ..fitting.objective import ElasticNetLoss
from ..fitting.optimum import Fit
from ..fitting.routes import objective_in
from ..fitting.steps import QuasiNewton
from ..inputs.columns import inner
from ..reference import ConvergenceError, Point, Vector, add_scaled, minimise, scaled
from .covariance import functionals, information, uncentred

_NOT_FOUND = 'summary: a profile limit was not found; use ci="wald"'


def profile_limits(
    fit: Fit, digits: int, firth: bool, errors: Vector, z: float
) -> list[tuple[float, float]]:
    """Return how far below and above each coefficient its limits lie."""
    problem = fit.problem
    with objective_in(problem, digits) as plain:
        plain = plain.with_cosines()
        f = FirthLoss(plain, problem.total_weight) if firth else plain
        best = Point(f, list(map(plain.number, fit.theta)))
        H = information(plain, best.scores)
        rows = uncentred(functionals(problem, plain), list(map(plain.number, problem.centres)))
        limits = []
        for a, error in zip(rows, errors):
            profile = _Profile(
                plain, best, H, scaled(1 / plain.number(error), a), problem.total_weight
            )
            limits.append((error * profile.limit(-1, z), error * profile.limit(1, z)))
        return limits


class _Profile:
    """The least objective with aᵀθ, which counts in standard errors, moved by t."""

    def __init__(
        self, plain: ElasticNetLoss, best: Point, H: Cholesky, a: Vector, total: float
    ) -> None:
        self.plain, self.best, self.H, self.a, self.total = plain, best, H, a, total

    def limit(self, side: int, z: float) -> float:
        """Return the t, on this side, at which √(2N·rise) = z.

        That root is nearly linear in t, so Newton's method needs a few steps; a bracket guards it.
        """
        point, H = self.best, self.H
        inside, outside, reached, t = 0.0, inf, 0.0, z
        for _ in range(200):
            way = self._way(H)
            theta = add_scaled(point.theta, self.plain.number((t - reached) * side), way)
            trial, fresh = self._settle(Point(point.f, theta), H)
            root = sqrt(max(0.0, 2 * self.total * (trial.value - self.best.value)))
            inside, outside = (t, outside) if root < z else (inside, t)
            rate = self.total * side * float(inner(trial.gradient, way)) if root < inf else 0.0
            step = (z - root) * root / rate if rate > 0 else inf
            if abs(step) <= 1e-5 * t or outside - inside <= 1e-9 * t:
                return (t + step if abs(step) <= 1e-5 * t else t) * side
            if root < 2 * z:  # a point far outside is a poor start for the next
                point, reached, H = trial, t, fresh
            halfway = min(2 * t, (inside + outside) / 2)
            t = t + step if inside < t + step < min(outside, 4 * t) else halfway
        raise ConvergenceError(_NOT_FOUND)

    def _way(self, H: Cholesky) -> Vector:
        """Return the cheapest direction that raises aᵀθ by 1."""
        u = H.solve(self.a)
        return scaled(1 / inner(self.a, u), u)

    def _settle(self, point: Point, H: Cholesky) -> tuple[Point, Cholesky]:
        """Minimise with aᵀθ held fixed. The value is then right to the square of the last move."""
        for _ in range(100):
            if point.value == inf:
                return point, H
            start, way = point, self._way(H)

            def guess(g: Vector, H: Cholesky = H, way: Vector = way) -> Vector:
                # Taking out the part along a first keeps it from swamping the rest.
                step = H.solve(add_scaled(g, -inner(g, way), self.a))
                return add_scaled(step, -inner(self.a, step), way)

            solution = minimise(QuasiNewton(guess), start, 1e-6, 15)
            point = solution.point
            if solution.converged or start.value - point.value <= 1e-12 / self.total:
                return point, H
            newer = information(self.plain, point.scores)
            H = H if newer.dependent else newer
        raise ConvergenceError(_NOT_FOUND)
