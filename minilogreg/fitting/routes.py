"""The ways to the optimum, in one table.

Every route is the reference's `minimise`, handed a design, a family and a step. A fit takes the
first route that suits it. If that ends "singular" or "diverged", the next goes on from there.
"""

from __future__ import annotations

from contextlib import contextmanager

from ..inputs.limits import MAX_HESSIAN
from ..reference import (
    GradientDescent,
    Newton,
    Point,
    Vector,
    by_elimination,
    minimise,
)
from .hessians import HessianProduct, Hessians, Jacobi, is_wide
from .objective import ElasticNetLoss
from .problem import Problem
from .sampling import SampledLBFGS, sample_start
from .steps import LBFGS, Lasso, Persistent, Watched
from .training import LOOSEST_TOL, Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

DIGITS = (50, 150, 700)  # the last is beyond any ratio of two floats
ELIMINATE_UP_TO = 100  # coefficients; beyond, elimination would be most of a fit's time


class Leg:
    """What a route sets out with: the objective f in its arithmetic, and a θ to try first."""

    def __init__(
        self, f: ElasticNetLoss, problem: Problem, settings: Settings, theta: Vector | None
    ) -> None:
        self.f, self.problem, self.settings, self.theta = f, problem, settings, theta

    def origin(self) -> Point:
        return Point(self.f, [self.f.number(0)] * self.f.size)

    def warm_start(self) -> Point | None:
        """Return the point at θ, if there is one and it is better than θ = 0."""
        point = Point(self.f, list(map(self.f.number, self.theta))) if self.theta else None
        return point if point and point.value < self.problem.value_at_zero else None

    def start(self) -> Point:
        """Return that or else, unless a solver was named, the best intercepts."""
        if self.settings.solver != "auto" or not self.settings.tol:
            return self.warm_start() or self.origin()
        return self.warm_start() or Point(
            self.f, list(map(self.f.number, self.problem.null_theta()))
        )


def _gradient_descent(leg: Leg) -> tuple[Newton, Point]:
    method = GradientDescent(inverse_for(leg.f))
    method.learning_rate = leg.settings.learning_rate
    return method, leg.origin()


def _lbfgs(leg: Leg) -> tuple[Newton, Point]:
    point = leg.origin()
    # In standard units the penalties differ by column; the diagonal evens them out.
    return LBFGS(inverse_for(leg.f), Jacobi(HessianProduct(leg.f, point.scores)).solve), point


def _sampled_lbfgs(leg: Leg) -> tuple[Newton, Point]:
    f = leg.f.with_cosines()
    warm = Leg(f, leg.problem, leg.settings, leg.theta).warm_start()
    point, guess = (warm, None) if warm else sample_start(f, leg.problem.null_theta())
    return SampledLBFGS(f, guess), point


def _elimination(leg: Leg) -> tuple[Newton, Point]:
    return _watched(Newton(by_elimination), leg), leg.start()


def _conjugate_gradients(leg: Leg) -> tuple[Newton, Point]:
    return _newton_or_lasso(leg, Hessians(leg.f, implicit=True, kept=True))


def _cholesky(leg: Leg) -> tuple[Newton, Point]:
    return _newton_or_lasso(leg, Hessians(leg.f, kept=_saves_passes(leg.problem, leg.settings)))


def _newton_or_lasso(leg: Leg, hessians: Hessians) -> tuple[Newton, Point]:
    method = Lasso(hessians) if any(leg.f.l1) else Newton(hessians.inverse)
    return _watched(method, leg), leg.start()


def _firth(leg: Leg) -> tuple[Newton, Point]:
    from .firth import FirthLoss, FirthSteps

    f, theta = FirthLoss(leg.f, leg.problem.total_weight), leg.theta
    if (
        not theta
        and leg.f.number is float
        and leg.f.X.is_dense
        and _saves_passes(leg.problem, leg.settings)
    ):
        # With many rows the plain fit is near, and its steps need no leverages.
        plain = minimise(*_sampled_lbfgs(leg), LOOSEST_TOL, leg.settings.max_iter)
        theta = plain.theta if plain.converged else None
    return _watched(FirthSteps(f), leg), Point(f, list(map(leg.f.number, theta or [0] * f.size)))


def _precise(leg: Leg) -> tuple[Newton, Point]:
    return _firth(leg) if leg.settings.firth else _newton_or_lasso(leg, Hessians(leg.f))


def _is_newton(_: Problem, settings: Settings) -> bool:
    return not settings.first_order and not settings.firth


def _saves_passes(problem: Problem, settings: Settings) -> bool:
    return problem.is_large and settings.solver == "auto" and settings.tol is not None


def _is_wide(problem: Problem, settings: Settings) -> bool:
    return _is_newton(problem, settings) and is_wide(problem.objective)


def _is_tall(problem: Problem, settings: Settings) -> bool:
    smooth = _is_newton(problem, settings) and not any(problem.objective.l1)
    return smooth and _saves_passes(problem, settings) and not is_wide(problem.objective)


def _is_textbook(problem: Problem, settings: Settings) -> bool:
    smooth = _is_newton(problem, settings) and not any(problem.objective.l1)
    return smooth and not _saves_passes(problem, settings) and problem.size <= ELIMINATE_UP_TO


def _has_hessian(problem: Problem, settings: Settings) -> bool:
    return not settings.first_order and (problem.size <= MAX_HESSIAN or any(problem.objective.l1))


def _is_any_other(problem: Problem, settings: Settings) -> bool:
    return _has_hessian(problem, settings) and not (
        settings.firth or _is_textbook(problem, settings)
    )


class Route:
    """A way to the optimum: when it `suits`, and the step and the point that it `begins` with.

    One that `needs_basis` has aliased and nearly dependent columns dealt with first. Where
    one that `is_last_in_floats` fails, the rows may be separated in a way that it could not see.
    """

    def __init__(
        self,
        name: str,
        suits: Callable[[Problem, Settings], bool],
        begins: Callable[[Leg], tuple[Newton, Point]],
        needs_basis: bool = True,
        is_last_in_floats: bool = False,
        digits: int = 0,
    ) -> None:
        self.name, self.suits, self.begins = name, suits, begins
        self.needs_basis, self.is_last_in_floats = needs_basis, is_last_in_floats
        self.digits = digits


ROUTES = [
    Route("gradient descent", lambda _, s: s.solver == "gd", _gradient_descent, needs_basis=False),
    Route("L-BFGS", lambda _, s: s.solver == "lbfgs", _lbfgs),
    Route("Firth", lambda _, s: s.firth, _firth),
    Route("elimination", _is_textbook, _elimination, is_last_in_floats=True),
    Route("sampled L-BFGS", _is_tall, _sampled_lbfgs, needs_basis=False),
    Route("conjugate gradients", _is_wide, _conjugate_gradients),
    Route("Cholesky", _is_any_other, _cholesky, is_last_in_floats=True),
    *(Route(f"{digits} digits", _has_hessian, _precise, digits=digits) for digits in DIGITS),
]


@contextmanager
def objective_in(problem: Problem, digits: int) -> Iterator[ElasticNetLoss]:
    """Give the objective with this many decimal digits, or in floats for 0."""
    if digits:
        from .precise import precise_objective

        with precise_objective(problem, digits) as f:
            yield f
    else:
        yield problem.objective


def inverse_for(f: ElasticNetLoss) -> Callable[[Point, Vector], Vector]:
    """Return the way to H⁻¹b that suits the objective's size."""
    return by_elimination if f.size <= ELIMINATE_UP_TO else Hessians(f, implicit=True).inverse


def _watched(method: Newton, leg: Leg) -> Newton:
    if leg.settings.tol is None:
        return Persistent(method, leg.f)
    has_optimum = leg.problem.is_penalised or leg.settings.firth
    return Watched(method, leg.f, None if has_optimum else leg.problem)
