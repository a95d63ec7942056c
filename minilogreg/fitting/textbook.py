"""The core's objective and solvers as public names: on the user's own columns, unscaled."""

from __future__ import annotations

from ..core.objective import PenalisedLoss, Point
from ..core.solvers import Solution, confirmed, gradient_steps, lbfgs_steps, minimise, newton_steps
from ..inputs.limits import MAX_HESSIAN
from ..inputs.validation import read_numbers
from ..reference import InputError, Matrix, Vector
from .driver import DEFAULT_TOL
from .implicit import WideLoss, zero_sum
from .training import TrainingSet, read_route

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Objective(WideLoss):
    """Σ sᵢ·lossᵢ / Σ sᵢ + (l2/2)·‖w‖², as a function of a flat θ.

    θ is the intercept and then the coefficients: once for two classes, and once for each class
    in sorted order if there are more. `size` is its length.

    >>> objective = Objective([[1.0], [3.0]], [0, 1])
    >>> objective.gradient([0.0, 0.0])
    [0.0, -0.5]
    """

    def __init__(
        self, X: Any, y: Any, l2: float = 0.0, sample_weight: Any = None, fit_intercept: bool = True
    ) -> None:
        training = TrainingSet(X, y, sample_weight)
        problem = training.problem(l2, 0.0, fit_intercept, read_route("gd", False, None, 1, None))
        raw = problem.in_given_units(range(len(problem.columns))).objective
        super().__init__(raw.X, raw.family, raw.weights, raw.l2[: raw.width], raw.l1[: raw.width])
        self.classes = training.classes

    def value(self, theta: Any) -> float:
        """Return the objective at θ. [OBJ-1]"""
        return self.at(_read_theta(self, theta)).value

    def gradient(self, theta: Any) -> Vector:
        """Return its gradient at θ. [OBJ-2]"""
        return self.at(_read_theta(self, theta)).gradient

    def hessian(self, theta: Any) -> Matrix:
        """Return its Hessian at θ. [OBJ-3]"""
        if self.size > MAX_HESSIAN:
            raise InputError(
                f"hessian: {self.size:,} coefficients, and the limit is {MAX_HESSIAN:,}; "
                "drop columns"
            )
        return self.hessian_at(self.scores(_read_theta(self, theta)))


def gradient_descent(
    objective: Objective,
    start: Any = None,
    tol: float | None = DEFAULT_TOL,
    max_iter: int | None = None,
    learning_rate: float | None = None,
) -> Solution:
    """Minimise by steps along −∇f, of length 1/L unless a `learning_rate` is given."""
    route, point = read_route("gd", False, tol, max_iter, learning_rate), _start(objective, start)
    steps = confirmed(objective, gradient_steps(objective, point, route.rate), route.tol)
    return minimise(point, steps, route.tol, route.limit)


def newton(
    objective: Objective,
    start: Any = None,
    tol: float | None = DEFAULT_TOL,
    max_iter: int | None = 100,
) -> Solution:
    """Minimise by Newton's method with a line search.

    >>> solution = newton(Objective([[0], [0], [1], [1], [1]], [0, 1, 0, 1, 1]))
    >>> solution.reason, round(solution.theta[1], 6)
    ('converged', 0.693147)
    """
    route, point = read_route("newton", False, tol, max_iter, None), _start(objective, start)
    return minimise(point, newton_steps(objective, point), route.tol, route.limit)


def lbfgs(
    objective: Objective,
    start: Any = None,
    tol: float | None = DEFAULT_TOL,
    max_iter: int | None = None,
) -> Solution:
    """Minimise by L-BFGS with a line search."""
    route, point = read_route("lbfgs", False, tol, max_iter, None), _start(objective, start)
    steps = confirmed(objective, lbfgs_steps(objective, point), route.tol)
    return minimise(point, steps, route.tol, route.limit)


def _read_theta(objective: PenalisedLoss, theta: Any) -> Vector:
    values = read_numbers(theta, "theta")
    if len(values) != objective.size:
        raise InputError(f"theta: it has {len(values)} numbers; give {objective.size}")
    return values


def _start(objective: PenalisedLoss, start: Any) -> Point:
    theta = [0.0] * objective.size if start is None else _read_theta(objective, start)
    return objective.at(zero_sum(theta, objective.shifts()))
