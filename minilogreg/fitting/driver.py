"""Choose the route to the optimum, and turn every failure into a named refusal."""

from __future__ import annotations

from math import log

from ..core.objective import PenalisedLoss
from ..core.solvers import Solution, confirmed, gradient_steps, lbfgs_steps, minimise
from ..core.vectors import Vector
from ..errors import SeparationError
from .careful import careful_fit, second_order_steps
from .implicit import ImplicitCurvature
from .noise import is_resolved
from .problem import Problem
from .quick import quick_fit
from .separation import Separated

DEFAULT_TOL = 1e-9
DEFAULT_STEPS = {"auto": 1_000, "newton": 1_000, "lbfgs": 2_000, "gd": 10_000}
QUICK_ABOVE = 3_000  # rows × coefficients; below it plain Newton takes a few milliseconds


class Route:
    """The settings that choose a way to the optimum, and leave the optimum as it is."""

    def __init__(
        self, solver: str, firth: bool, tol: float | None, max_iter: int | None, rate: float | None
    ) -> None:
        self.solver, self.firth, self.tol, self.rate = solver, firth, tol, rate
        self.limit = DEFAULT_STEPS[solver] if max_iter is None else max_iter


class Fit:
    """A solution with the problem that it belongs to, less its aliased columns."""

    def __init__(self, problem: Problem, solution: Solution, digits: int = 0) -> None:
        self.problem = problem
        self.solution = solution
        self.digits = digits


def run_fit(problem: Problem, route: Route, warm: Vector | None = None) -> Fit:
    """Return the fit, converged or not, or raise SeparationError."""
    if route.tol is None:
        if route.solver == "gd":
            problem = problem.in_given_units(range(len(problem.columns)))
        return _textbook(problem, route)
    if route.solver in ("auto", "newton"):
        return _named(problem, route, warm)
    if not problem.l2:  # first-order steps cannot tell separation or aliasing from slow progress
        problem = _named(problem, Route("auto", False, DEFAULT_TOL, None, None), None).problem
    return _textbook(
        problem.in_given_units(problem.used) if route.solver == "gd" else problem, route
    )


def _textbook(problem: Problem, route: Route) -> Fit:
    """Run the one solver that was asked for, in floats, from θ = 0."""
    objective: PenalisedLoss = problem.objective
    if route.firth:
        from .firth import FirthLoss

        objective = FirthLoss(objective, problem.total_weight)
    point = objective.at([0.0] * objective.size)
    if route.solver == "gd":
        steps = confirmed(objective, gradient_steps(objective, point, route.rate), route.tol)
    elif route.solver == "lbfgs":
        # In standard units the penalties differ by column; the diagonal evens them out.
        guess = ImplicitCurvature(problem.objective, point.scores).precondition
        steps = confirmed(objective, lbfgs_steps(objective, point, guess), route.tol)
    else:
        steps = second_order_steps(objective, point)
    solution = minimise(point, steps, route.tol, route.limit)
    if solution.converged and not is_resolved(objective, solution.point):
        solution = Solution(solution.point, solution.history, "singular")
    return Fit(problem, solution)


def _named(problem: Problem, route: Route, warm: Vector | None) -> Fit:
    """Run Newton's method; if the classes are separated, say by which columns."""
    outcome = _second_order(problem, route, warm)
    if isinstance(outcome, Fit):
        return outcome
    problem, verdict = outcome

    def separate_as_well(columns: list[int]) -> bool:
        part = _second_order(problem.only(columns), Route("auto", False, 0.01, 60, None), None)
        return not isinstance(part, Fit) and part[1].growing >= verdict.growing

    from .blame import blame_columns, separation_message

    columns = blame_columns(problem, verdict, separate_as_well)
    names = problem.data.names
    named = [names[j] if names else j for j in columns]
    kind = "complete" if verdict.complete else "quasi-complete"
    raise SeparationError(separation_message(problem, verdict, named), kind, named)


def _second_order(
    problem: Problem, route: Route, warm: Vector | None
) -> Fit | tuple[Problem, Separated]:
    tol = route.tol or DEFAULT_TOL
    auto, objective = route.solver == "auto", problem.objective
    large = problem.n_rows * objective.size > QUICK_ABOVE
    quick = auto and large and not (problem.l1 or route.firth or objective.is_wide())
    at_zero = log(problem.n_classes)
    if warm is not None and not objective.at(warm).value < at_zero:
        warm = None
    # A start other than θ = 0 counts as a step.
    theta = warm or (problem.null_theta() if auto and not route.firth else [0.0] * objective.size)
    history = [at_zero] if any(theta) or quick else []

    if quick:
        first = quick_fit(problem, theta, warm is None, tol, route.limit - 1)
        if first.converged:
            return Fit(problem, Solution(first.point, history + first.history, first.reason))
    if not (problem.l2 or problem.l1):
        from .aliasing import independent_columns

        kept = independent_columns(problem)
        if kept != problem.used:
            return _second_order(problem.only(kept), route, None)
    if quick:
        history, theta = history + first.history[:-1], first.theta
    try:
        last, digits = careful_fit(problem, theta, tol, route.limit - len(history), route.firth)
    except Separated as verdict:
        return problem, verdict
    return Fit(problem, Solution(last.point, history + last.history, last.reason), digits)
