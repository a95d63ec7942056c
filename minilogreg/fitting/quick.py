"""The fit in few passes over the data: cheap steps to come near, then L-BFGS around one Hessian.

Only the gradient has to be exact. The Hessian may come from a sample of the rows and from an
earlier θ, and the claim of convergence still holds. The sample's Hessian H has full rank, and
its curvatures are within a factor e^DRIFT of the present ones. So a tiny step H⁻¹∇f corrects
the sample's residuals to a gradient of exactly zero without changing a sign, which proves that
an optimum exists and is near. Whatever this path cannot prove, it leaves to `careful`.
"""

from __future__ import annotations

from itertools import islice
from math import inf, log, nan, sqrt

from ..core.objective import Curvature, PenalisedLoss, Point, largest_move
from ..core.solvers import Solution, lbfgs_steps, minimise
from ..reference import Vector, inner, minus
from .kernels import times_by_given_rows, with_quick_kernels
from .noise import is_resolved
from .sampling import hessian_plan, rough_inverse, sampled_curvature, subsample

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.solvers import Steps
    from .problem import Problem

    Guess = Callable[[Vector], Vector]

DRIFT = 2.0  # how far a score may move before the Hessian is out of date
SETTLED = 0.5  # a Hessian taken once steps are this short will probably last
PATIENCE = 6  # steps on one Hessian that have not settled
LAST_STEP = 1e-3  # no longer step is taken without a look at where it lands
FASTEST_RATE = 0.1  # no step is trusted to leave less than this share of its worst case


def quick_fit(problem: Problem, warm: Vector | None, tol: float, limit: int) -> Solution:
    """Minimise a smooth objective, from the `warm` θ if that is better than θ = 0."""
    objective = with_quick_kernels(problem.objective, times_by_given_rows(problem))
    point, guess = objective.at(warm) if warm else None, None
    if not (point and point.value < log(problem.n_classes)):
        point, guess = _sample_start(objective, problem.null_theta())
    return minimise(point, _quick_steps(objective, point, guess, tol), tol, limit)


def _sample_start(objective: PenalisedLoss, theta: Vector) -> tuple[Point, Guess]:
    """Return a point near a sample's optimum, if there are many rows, and a rough H⁻¹ there."""
    small = subsample(objective)
    if not small:
        point = objective.at(theta)
        return point, rough_inverse(objective, point)
    *_, (near, _) = _approach(small, *_sample_start(small, theta))
    return objective.at(near.theta), rough_inverse(small, near)


def _approach(objective: PenalisedLoss, point: Point, guess: Guess) -> Steps:
    """Yield steps around a rough H⁻¹ until they settle: the more, the dearer a Hessian is."""
    _, cost = hessian_plan(objective)
    for reached, move in islice(lbfgs_steps(objective, point, guess), 8 + int(cost / 2)):
        yield reached, inf
        if move <= SETTLED * min(1.0, 10 / cost):
            return


def _quick_steps(objective: PenalisedLoss, point: Point, guess: Guess | None, tol: float) -> Steps:
    for step in _approach(objective, point, guess) if guess else ():
        point = step[0]
        yield step
    rows, _ = hessian_plan(objective)
    # Without a penalty, slow progress suggests separation, which only `careful` can judge.
    for _ in range(20 if any(objective.l2) else 3):
        anchor, H = point, sampled_curvature(objective, point, rows)
        if not is_resolved(objective, anchor, H):
            break
        drift, before = 0.0, anchor
        for count, (point, move) in enumerate(lbfgs_steps(objective, anchor, H.solve), 1):
            drift += move
            if move > SETTLED and count < PATIENCE:
                yield point, inf
            else:
                drift = drift if drift <= DRIFT else largest_move(anchor.scores, point.scores)
                if drift > DRIFT or count > 5 * PATIENCE:
                    yield point, inf
                    break
                yield point, move
                # With every row's Hessian, a step can miss by no more than this share of itself.
                worst = min(1.0, drift) if rows == objective.X.n_rows else 1.0
                yield from _last_step(objective, H, before, point, move, worst, tol)
            before = point
    yield point, nan


def _last_step(
    objective: PenalisedLoss,
    H: Curvature,
    before: Point,
    point: Point,
    move: float,
    worst: float,
    tol: float,
) -> Steps:
    """Yield the step H⁻¹∇f if it ends within tol, and save the gradient that would only say so.

    Steps shrink at a steady rate, which says how much of this one will be left to go.
    """
    if move * (FASTEST_RATE * worst) ** 3 > tol:
        return
    step = H.solve(point.gradient)
    decrease = inner(step, point.gradient)
    rate = sqrt(abs(decrease / (inner(H.solve(before.gradient), before.gradient) or inf)))
    left = min(1.0, max(2 * rate, FASTEST_RATE * worst))
    if move * rate * left <= tol:
        theta = minus(point.theta, step)
        scores = objective.scores(theta)
        last = largest_move(point.scores, scores)
        if last <= LAST_STEP and last * left <= tol:
            yield Point(theta, scores, point.value - decrease / 2, [0.0] * len(theta)), last * left
