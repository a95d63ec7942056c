"""From a training set to its optimum, route by route; or to the columns that prevent one."""

from __future__ import annotations

from itertools import compress

from ..inputs.limits import MAX_HESSIAN
from ..inputs.text import column_list
from ..reference import Matrix, Newton, Point, SeparationError, Solution, Vector, minimise
from .basis import Basis, better_basis
from .hessians import Hessians
from .problem import Problem, problem_of
from .routes import DIGITS, ROUTES, Leg, Route, objective_in
from .separation import Separated, on_even_ground
from .steps import Watched
from .training import LOOSEST_TOL, Settings, TrainingSet

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Model = tuple[Matrix, Vector, Vector]  # coefficients, the scores at some centres, and those

FEW_COLUMNS = 8  # each trial is a fit, so the search for a smaller set stops here
ROUGH = Settings(tol=LOOSEST_TOL, max_iter=100)  # enough to tell whether an optimum exists


class Fit:
    """Where a `route` stopped on a problem, and the `reason`. θ has `digits`, or is floats if 0."""

    def __init__(self, problem: Problem, route: Route, solution: Solution, scores: Matrix) -> None:
        self.problem, self.route, self.digits = problem, route.name, route.digits
        self.theta, self.scores = solution.theta, scores
        self.history, self.reason = solution.history, solution.reason


def find_optimum(training: TrainingSet, settings: Settings, start: Model | None = None) -> Fit:
    """Return the fit, converged or not, or raise SeparationError."""
    problem = problem_of(
        training, settings, standard=settings.tol is not None or settings.solver != "gd"
    )
    try:
        return optimum_of(problem, settings, start)
    except Separated as verdict:
        raise _refusal(problem, verdict) from None


def optimum_of(problem: Problem, settings: Settings, start: Model | None) -> Fit:
    """Return the fit, converged or not, or raise Separated."""
    if settings.tol and problem.unpenalised and (settings.first_order or problem.is_penalised):
        # Only Newton's steps on the unpenalised columns alone can tell separation from slowness.
        free = follow_routes(problem.only(problem.unpenalised), Settings()).problem
        problem = problem.only({*problem.used} - {*problem.unpenalised} | {*free.used})
    if settings.tol and settings.solver == "gd":  # the textbook's, in the given units
        problem = problem_of(problem.training, settings, standard=False).only(problem.used)
    theta = problem.theta_of(*start) if start and settings.tol else None
    if settings.firth and settings.tol:
        return _highest_maximum(problem, settings, theta)
    return follow_routes(problem, settings, theta)


def follow_routes(
    problem: Problem, settings: Settings, theta: Vector | None = None, basis: Basis | None = None
) -> Fit:
    """Take each route that suits until one ends the fit. Raise Separated if one proves that."""
    history = [] if settings.firth else [problem.value_at_zero]
    for route in (route for route in ROUTES if route.suits(problem, settings)):
        if route.needs_basis and settings.tol and basis is None:
            basis = better_basis(problem)
            if basis.problem is not problem:
                return follow_routes(basis.problem, settings, None, basis)
        if basis and basis.needs_digits and not route.digits:
            continue
        with objective_in(problem, route.digits) as f:
            method, point = route.begins(Leg(f, problem, settings, theta))
            history = history or [point.value]
            solution = minimise(method, point, settings.tol, settings.max_iter + 1 - len(history))
            fit = Fit(problem, route, solution, f.float_scores(solution.point.scores))
        theta = fit.theta
        history = fit.history = history + fit.history[1:]
        if fit.reason == "converged" or not settings.tol:
            break
        if route.is_last_in_floats and not problem.is_penalised:
            _look_on_even_ground(problem)
        if fit.reason == "max_iter" or len(problem.objective.support(theta)) > MAX_HESSIAN:
            break
    return fit


def _look_on_even_ground(problem: Problem) -> None:
    """Raise Separated if Newton's method shows it once rows and weights are of like sizes."""
    for digits in (0, DIGITS[0]):
        with objective_in(problem, digits) as f:
            even = on_even_ground(f)
            method = Watched(Newton(Hessians(even).inverse), even, problem)
            start = Point(even, [f.number(0)] * f.size)
            if minimise(method, start, ROUGH.tol, ROUGH.max_iter).converged:
                return


def _highest_maximum(problem: Problem, settings: Settings, theta: Vector | None) -> Fit:
    """Return Firth's fit: at the first maximum that it climbs, or a higher one found from there."""
    from .firth import FirthLoss, maxima

    fit = follow_routes(problem, settings, theta)
    if fit.reason != "converged":
        return fit
    with objective_in(fit.problem, fit.digits) as plain:
        f = FirthLoss(plain, problem.total_weight)
        theta = maxima(f, Point(f, fit.theta))[0].theta
    problem = fit.problem
    return fit if theta is fit.theta else follow_routes(problem, settings, theta, Basis(problem))


def _refusal(problem: Problem, verdict: Separated) -> SeparationError:
    names = problem.training.data.names
    columns = [names[j] if names else j for j in _separating_columns(problem, verdict)]
    kind = "complete" if all(verdict.grows) else "quasi-complete"
    message = f"{kind} separation: {_describe_separation(problem, verdict, columns)}"
    return SeparationError(message, kind=kind, columns=columns)


def _separating_columns(problem: Problem, verdict: Separated) -> list[int]:
    """Return the columns of the separating direction, less those that the others can do without."""

    def separate_as_well(columns: list[int]) -> bool:
        try:
            follow_routes(problem.only(columns), ROUGH)
        except Separated as other:
            return sum(other.grows) >= sum(verdict.grows)
        return False

    parts = verdict.parts()
    floor = 1e-6 * max(parts.values())
    ranked = sorted((j for j in parts if parts[j] > floor), key=lambda j: -parts[j])
    size = 1
    while size < len(ranked) and not separate_as_well(ranked[:size]):
        size *= 2
        if size > FEW_COLUMNS:
            return sorted(ranked)
    chosen = ranked[:size]
    for j in reversed(chosen):
        others = [k for k in chosen if k != j]
        if others and separate_as_well(others):
            chosen = others
    return sorted(chosen)


def _describe_separation(problem: Problem, verdict: Separated, columns: Sequence[object]) -> str:
    one, two_classes = len(columns) == 1, problem.n_classes == 2
    count = problem.training.count_given
    if all(verdict.grows):
        where = "the classes apart in every row"
    elif two_classes:
        apart = count(compress(range(problem.n_rows), verdict.grows))
        where = f"the classes apart in {apart:,} of the {count():,} rows"
    else:
        where = "some classes apart in some rows"
    firth = ", use Firth's method (firth)" if two_classes else ""
    return (
        f"{column_list(columns)} {'tells' if one else 'together tell'} {where} without error, so "
        f"the best coefficients are infinite; set a penalty (l2){firth}, or leave out "
        f"{'the column' if one else 'a column'}"
    )
