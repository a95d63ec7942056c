"""The objective and the solvers as public names: on the user's own columns, unscaled."""

from __future__ import annotations

from ..inputs.limits import MAX_HESSIAN
from ..inputs.validation import read_numbers
from ..reference import (
    GradientDescent,
    InputError,
    Matrix,
    Newton,
    Point,
    Solution,
    Vector,
    minimise,
)
from .problem import problem_of
from .routes import inverse_for
from .steps import LBFGS, Persistent
from .training import DEFAULT_TOL, Settings, TrainingSet

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Objective:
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
        settings = Settings(l2, solver="gd", fit_intercept=fit_intercept, tol=None)
        self.f = problem_of(training, settings, standard=False).objective
        self.classes, self.size = training.classes, self.f.size

    def value(self, theta: Any) -> float:
        """Return the objective at θ. [OBJ-1]"""
        return self._at(theta).value

    def gradient(self, theta: Any) -> Vector:
        """Return its gradient at θ. [OBJ-2]"""
        return self._at(theta).gradient

    def hessian(self, theta: Any) -> Matrix:
        """Return its Hessian at θ. [OBJ-3]"""
        if self.size > MAX_HESSIAN:
            raise InputError(
                f"hessian: {self.size:,} coefficients, and the limit is {MAX_HESSIAN:,}; "
                "drop columns"
            )
        return self.f.hessian_at(self._at(theta).scores)

    def _at(self, theta: Any) -> Point:
        values = read_numbers(theta, "theta")
        if len(values) != self.size:
            raise InputError(f"theta: it has {len(values)} numbers; give {self.size}")
        return Point(self.f, values)

    def _minimise(self, method: Newton, start: Any, settings: Settings) -> Solution:
        theta = [0.0] * self.size if start is None else self.f.zero_sum(self._at(start).theta)
        return minimise(method, Point(self.f, theta), settings.tol, settings.max_iter)


def gradient_descent(
    objective: Objective,
    start: Any = None,
    tol: float | None = DEFAULT_TOL,
    max_iter: int | None = None,
    learning_rate: float | None = None,
) -> Solution:
    """Minimise by steps along −∇f, of length 1/L unless a `learning_rate` is given."""
    settings = Settings(solver="gd", tol=tol, max_iter=max_iter, learning_rate=learning_rate)
    method = GradientDescent(inverse_for(objective.f))
    method.learning_rate = settings.learning_rate
    return objective._minimise(method, start, settings)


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
    settings = Settings(solver="newton", tol=tol, max_iter=max_iter)
    method = Newton(inverse_for(objective.f))
    return objective._minimise(method if tol else Persistent(method, objective.f), start, settings)


def lbfgs(
    objective: Objective,
    start: Any = None,
    tol: float | None = DEFAULT_TOL,
    max_iter: int | None = None,
) -> Solution:
    """Minimise by L-BFGS with a line search."""
    settings = Settings(solver="lbfgs", tol=tol, max_iter=max_iter)
    return objective._minimise(LBFGS(inverse_for(objective.f)), start, settings)
