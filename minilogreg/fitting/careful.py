"""Newton's method, watched for separation, and given more digits whenever it needs them."""

from __future__ import annotations

from math import inf, nan

from ..core.lasso import lasso_steps, support_of
from ..core.objective import PenalisedLoss, Point
from ..core.solvers import VALUE_NOISE, Solution, minimise, newton_steps
from ..inputs.limits import MAX_HESSIAN
from ..reference import Vector
from .directions import Magnitudes
from .implicit import ThriftyLoss, recast
from .noise import is_resolved
from .problem import Problem
from .separation import check_separation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.solvers import Steps

DIGITS = (50, 150, 700)  # after floats; the last is beyond any ratio of two floats
IDLE_STEPS = 10
UNEVEN = 100.0


def careful_fit(
    problem: Problem, theta: Vector, tol: float, limit: int, firth: bool, thrifty: bool
) -> tuple[Solution, int]:
    """Return where Newton's method ends, and the digits that it took: 0 for floats."""
    history: Vector = []
    watched = not (problem.l2 or problem.l1 or firth)

    def attempt(objective: PenalisedLoss) -> Solution:
        if firth:
            from .firth import FirthLoss

            objective = FirthLoss(objective, problem.total_weight)
        point = objective.at(list(map(objective.number, theta)))
        steps = _judged(objective, point, tol, watched)
        return minimise(point, steps, tol, limit - max(0, len(history) - 1))

    def in_floats(objective: PenalisedLoss) -> Solution:
        return attempt(recast(objective, objective.X, ThriftyLoss) if thrifty else objective)

    def with_hessian(objective: PenalisedLoss) -> Solution:
        return attempt(recast(objective, objective.X))

    plan = [(0, in_floats)] + [(0, with_hessian)] * problem.objective.is_wide()
    for digits, task in plan + [(digits, attempt) for digits in DIGITS]:
        solution = problem.compute(digits, task)
        history, theta = history[:-1] + solution.history, solution.theta
        if watched and not digits and not solution.converged:
            _look_for_separation_on_even_ground(problem)
        # Firth's loss is infinite where its Hessian is singular, which counts as diverged.
        more_digits = solution.reason in ("singular", "diverged")
        if not more_digits or len(support_of(problem.objective, theta)) > MAX_HESSIAN:
            break
    return Solution(solution.point, history, solution.reason), digits


def _look_for_separation_on_even_ground(problem: Problem) -> None:
    """Raise Separated if equal weights and rows of equal size show it.

    Neither can change whether the classes are separated, but a spread of either can keep
    Newton's steps from pointing the way.
    """

    def attempt(objective: PenalisedLoss) -> bool:
        X, number = objective.X, objective.number
        magnitudes = Magnitudes(X)
        sizes = magnitudes.of([1 / size for size in magnitudes.typical])
        if max(sizes) < UNEVEN * min(sizes) and max(problem.weights) < UNEVEN * min(
            problem.weights
        ):
            return True
        X = X.with_rows_scaled([1 / number(size) for size in sizes])
        none = [number(0)] * objective.width
        even = type(objective)(X, objective.family, [1 / number(X.n_rows)] * X.n_rows, none, none)
        point = even.at([number(0)] * even.size)
        return minimise(point, _judged(even, point, 0.01, True), 0.01, 100).converged

    if not problem.compute(0, attempt):
        problem.compute(DIGITS[0], attempt)


def second_order_steps(objective: PenalisedLoss, point: Point) -> Steps:
    """Return the steps of the Newton-like method that suits the objective."""
    own = getattr(objective, "steps", None)
    if own:
        steps: Steps = own(point)
        return steps
    return (lasso_steps if any(objective.l1) else newton_steps)(objective, point)


def _judged(objective: PenalisedLoss, point: Point, tol: float, watched: bool) -> Steps:
    """Pass the steps on, with a distance of NaN once rounding is all that they follow."""
    idle, nearest, lowest, damped = 0, inf, point.value, any(objective.l1)
    for after, distance in second_order_steps(objective, point):
        if watched and not distance < 0.01:
            check_separation(objective, point, after)
        flat = lowest - after.value <= VALUE_NOISE * abs(lowest)
        # Long steps on a flat loss are Newton's way down a tail, unless L1's damping drags them.
        descending = 1e-3 < distance < inf and not (damped and objective.number is float)
        wandering = flat and not descending and not distance < nearest / 2
        idle, nearest = idle + 1 if wandering else 0, min(nearest, distance)
        point, lowest = after, min(lowest, after.value)
        if idle > IDLE_STEPS or (distance <= tol and not is_resolved(objective, point)):
            distance = nan
        yield point, distance
