"""Choose the route to the optimum, and turn every failure into a named refusal."""

from __future__ import annotations

from math import log

from ..core.objective import PenalisedLoss
from ..core.solvers import Solution, confirmed, gradient_steps, lbfgs_steps, minimise, newton_steps
from ..reference import SeparationError, Vector
from .careful import careful_fit, second_order_steps
from .directions import has_far_rows
from .implicit import ImplicitCurvature
from .noise import is_resolved
from .problem import Problem
from .quick import quick_fit
from .separation import Separated

DEFAULT_TOL = 1e-9
DEFAULT_STEPS = {"auto": 1_000, "newton": 1_000, "lbfgs": 2_000, "gd": 10_000}
QUICK_ABOVE = 3_000  # rows × coefficients; below it plain Newton takes a few milliseconds
FIRTH_IS_NEAR = 50  # rows for each coefficient, from which the plain fit is a good start
PLAIN_STEPS = 60  # enough to carry a far-out row's score to 1e9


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
    if route.firth:
        return _firth_fit(problem, route, warm)
    tol, objective = route.tol or DEFAULT_TOL, problem.objective
    shortcuts = _takes_shortcuts(problem, route)
    history = [log(problem.n_classes)]  # a start other than θ = 0 counts as a step
    if shortcuts and not (problem.l1 or objective.is_wide()):
        first = quick_fit(problem, warm, tol, route.limit - 1)
        if first.converged:
            return Fit(problem, Solution(first.point, history + first.history, first.reason))
        history, theta = history + first.history[:-1], first.theta
    elif warm and objective.at(warm).value < history[0]:
        theta = warm
    else:
        theta = problem.null_theta() if route.solver == "auto" else [0.0] * objective.size
        history = history if any(theta) else []

    if not (problem.l2 or problem.l1) and (smaller := _without_aliased(problem)):
        return _second_order(smaller, route, None)
    try:
        limit = route.limit - len(history)
        last, digits = careful_fit(problem, theta, tol, limit, firth=False, thrifty=shortcuts)
    except Separated as verdict:
        return problem, verdict
    return Fit(problem, Solution(last.point, history + last.history, last.reason), digits)


def _takes_shortcuts(problem: Problem, route: Route) -> bool:
    return route.solver == "auto" and problem.n_rows * problem.objective.size > QUICK_ABOVE


def _without_aliased(problem: Problem) -> Problem | None:
    """Return the problem less its aliased columns, if it has any."""
    from .aliasing import independent_columns

    kept = independent_columns(problem)
    return None if kept == problem.used else problem.only(kept)


def _firth_fit(problem: Problem, route: Route, warm: Vector | None) -> Fit:
    tol, size = route.tol or DEFAULT_TOL, problem.objective.size
    far = has_far_rows(problem.objective.X)
    near = _takes_shortcuts(problem, route) and problem.total_weight > FIRTH_IS_NEAR * size
    plain = quick_fit(problem, warm, 1e-3, route.limit) if near and not far else None
    if plain and plain.converged:  # which also shows that no column is aliased
        theta = plain.theta
    elif smaller := _without_aliased(problem):
        return _firth_fit(smaller, route, None)
    else:
        theta = [0.0] * size
    fit = Fit(problem, *careful_fit(problem, theta, tol, route.limit, firth=True, thrifty=False))
    return _better_maximum(fit, tol, route.limit) if far else fit


def _better_maximum(fit: Fit, tol: float, limit: int) -> Fit:
    """Return Firth's fit from zero, or that from the plain likelihood's side if it is better.

    The penalty rewards a far-out row for staying in doubt. That makes a maximum of its own, with
    a slope near 0, which can be far below the one that the other rows support.
    """

    def plain(objective: PenalisedLoss) -> Vector:
        start = objective.at([objective.number(0)] * objective.size)
        return minimise(start, newton_steps(objective, start), 1e-3, PLAIN_STEPS).theta

    theta = fit.problem.compute(fit.digits, plain)
    rival, digits = careful_fit(fit.problem, theta, tol, limit, firth=True, thrifty=False)
    better = rival.point.value < fit.solution.point.value - 1e-9  # by more than rounding
    return Fit(fit.problem, rival, digits) if better else fit
