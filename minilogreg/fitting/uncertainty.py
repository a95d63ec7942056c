"""Standard errors and profile-likelihood limits, in as many digits as the fit needs.

A coefficient in the user's units is a linear function aᵀθ of the standardised θ.
"""

from __future__ import annotations

from itertools import islice
from math import inf, sqrt

from ..core.objective import Curvature, PenalisedLoss, Point
from ..core.solvers import lbfgs_steps
from ..reference import ConvergenceError, Vector, add_scaled, inner, norm, products, scaled
from .careful import DIGITS
from .driver import Fit
from .implicit import recast
from .kernels import with_quick_kernels
from .noise import is_resolved
from .problem import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Limits = tuple[float, float]

LEAST_PIVOT = 1e-7  # of its diagonal entry: H⁻¹ in floats is then right to about 1e-8


def uncertainties(
    fit: Fit, spread: Vector | None, profile_at: float | None, firth: bool
) -> list[tuple[float, Limits | None]]:
    """Return each term's standard error, and how far below and above it the profile limits lie.

    The terms are the intercept and the used columns, for each class against the first. With
    `spread`, the error is the sandwich in which row i's gradient has that standard deviation.
    """
    problem = fit.problem

    def task(objective: PenalisedLoss) -> list[tuple[float, Limits | None]] | None:
        in_floats = objective.number is float
        theta = list(map(objective.number, fit.solution.theta))
        point = fit.solution.point if in_floats else objective.at(theta)
        if in_floats:
            quick = with_quick_kernels(objective)
            H = Curvature(quick.curvature(point.scores).H, LEAST_PIVOT)
            will_do = (spread or profile_at) and is_resolved(quick, point, H)
            objective = quick if will_do else recast(objective, objective.X)
        else:
            H = objective.curvature(point.scores)
        if H.singular():
            return None
        residuals = objective.family.losses_and_slopes(point.scores)[1] if spread else []
        if firth and profile_at:
            from .firth import FirthLoss

            objective = FirthLoss(objective, problem.total_weight)
            point = objective.at(theta)
        found = []
        for a, unit in _terms(problem, objective):
            u = H.solve(a)
            if spread:  # aᵀH⁻¹·(Σ gᵢgᵢᵀ)·H⁻¹a, row by row [INF-5]
                pulls = map(inner, zip(*residuals), zip(*objective.scores(u)))
                error = norm(products(spread, map(float, pulls)))
            else:  # aᵀH⁻¹a / N [INF-1]
                error = sqrt(inner(a, u)) / sqrt(problem.total_weight)
            limits = None
            if profile_at:
                profile = _Profile(objective, point, H, a, problem.total_weight)
                low, high = (profile.limit(side * error, profile_at) for side in (-1, 1))
                limits = (low / unit, high / unit)
            found.append((error / unit, limits))
        return found

    for digits in (0, *DIGITS):
        found = problem.compute(digits, task) if digits >= fit.digits else None
        if found is not None:
            return found
    raise ConvergenceError("summary: the loss is too flat for standard errors; set l2")


def _terms(problem: Problem, objective: PenalisedLoss) -> list[tuple[Vector, float]]:
    """Return (a, unit) for each term, whose coefficient is aᵀθ / unit."""
    number, width, K = objective.number, objective.width, objective.family.n_scores
    rows: list[Vector] = [[number(i == j) for i in range(width)] for j in range(width)]
    if problem.intercept:
        rows[0][1:] = [
            -number(problem.centres[j]) / number(problem.scales[j]) for j in problem.used
        ]
    units = [1.0] * problem.intercept + [problem.scales[j] for j in problem.used]
    if K == 1:
        return list(zip(rows, units))
    zeros = [number(0)] * width
    return [
        (scaled(-1, a) + zeros * (k - 1) + a + zeros * (K - 1 - k), unit)
        for k in range(1, K)
        for a, unit in zip(rows, units)
    ]


class _Profile:
    """The least objective with aᵀθ moved by t from its optimum."""

    def __init__(
        self, objective: PenalisedLoss, best: Point, H: Curvature, a: Vector, total: float
    ) -> None:
        self.objective, self.best, self.H, self.a, self.total = objective, best, H, a, total

    def limit(self, error: float, z: float) -> float:
        """Return the t, on the side of `error`, at which √(2N·rise) = z.

        That root is nearly linear in t, so Newton's method needs a few steps; a bracket guards it.
        """
        objective, point, H = self.objective, self.best, self.H
        inside, outside, reached, t = 0.0, inf, 0.0, z  # in standard errors
        for _ in range(200):
            way = self._way(H)
            theta = add_scaled(point.theta, objective.number((t - reached) * error), way)
            trial, fresh = self._settle(objective.at(theta), H)
            root = sqrt(max(0.0, 2 * self.total * (trial.value - self.best.value)))
            inside, outside = (t, outside) if root < z else (inside, t)
            rate = self.total * error * float(inner(trial.gradient, way))  # of root²/2
            step = (z - root) * root / rate if rate > 0 and root < inf else inf
            if abs(step) <= 1e-5 * t or outside - inside <= 1e-9 * t:
                return (t + step if abs(step) <= 1e-5 * t else t) * error
            if root < 2 * z:  # a point far outside is a poor start for the next
                point, reached, H = trial, t, fresh
            halfway = min(2 * t, (inside + outside) / 2)
            t = t + step if inside < t + step < min(outside, 4 * t) else halfway
        raise ConvergenceError('summary: a profile limit was not found; use ci="wald"')

    def _way(self, H: Curvature) -> Vector:
        """Return the cheapest direction that raises aᵀθ by 1."""
        u = H.solve(self.a)
        return scaled(1 / inner(self.a, u), u)

    def _settle(self, point: Point, H: Curvature) -> tuple[Point, Curvature]:
        """Minimise with aᵀθ held fixed. The value is then right to the square of the last move."""
        for _ in range(100):
            if point.value == inf:
                return point, H
            start, way = point, self._way(H)

            def guess(g: Vector, H: Curvature = H, way: Sequence[float] = way) -> Vector:
                # Taking out the part along a first keeps it from swamping the rest.
                step = H.solve(add_scaled(g, -inner(g, way), self.a))
                return add_scaled(step, -inner(self.a, step), way)

            for point, move in islice(lbfgs_steps(self.objective, start, guess), 15):
                if move <= 1e-6:
                    return point, H
            newer = self.objective.curvature(point.scores)
            H = H if newer.singular() else newer
            if start.value - point.value <= 1e-12 / self.total:
                return point, H
        raise ConvergenceError('summary: a profile limit was not found; use ci="wald"')
