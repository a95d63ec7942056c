"""Newton's method under an L1 penalty. [FIT-4]

With the signs of θ fixed, l1·|θ| is linear and f is smooth. So each step minimises Newton's
quadratic model among coefficients that keep their signs or land on exactly 0. A zero is
optimal while |∇ⱼ| ≤ l1ⱼ; one that breaks this condition enters, with the sign of −∇ⱼ.
"""

from __future__ import annotations

from math import inf, nan

from ..reference import Vector, add_scaled, inner, minus
from .objective import Curvature, PenalisedLoss, Point
from .solvers import line_search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .solvers import Steps


def lasso_steps(objective: PenalisedLoss, point: Point) -> Steps:
    """θ ← θ + t·δ, where δ moves the non-zeros and the zeros that most want to enter."""
    l1 = objective.l1
    while True:
        theta, g = point.theta, point.gradient
        support = support_of(objective, theta)
        excess = {
            j: abs(g[j]) - l1[j]
            for j, t in enumerate(theta)
            if l1[j] and not t and abs(g[j]) > l1[j] * (1 + objective.resolution)
        }
        entering = sorted(excess, key=excess.__getitem__, reverse=True)[: 10 + len(support) // 2]
        free = sorted(support + entering)
        signs = [0 if not l1[j] else 1 if (theta[j] or -g[j]) > 0 else -1 for j in free]
        slopes = [g[j] + l1[j] * sign for j, sign in zip(free, signs)]
        H = curvature_among(objective, point, free)
        target, singular = _minimise_keeping_signs(H, slopes, [theta[j] for j in free], signs)

        step: Vector = [0] * objective.size
        for j, value in zip(free, target):
            step[j] = value - theta[j]
        point, move = line_search(objective, point, step)
        yield point, nan if singular else move if len(entering) == len(excess) else inf


def support_of(objective: PenalisedLoss, theta: Vector) -> list[int]:
    """Return the coefficients that the L1 penalty does not hold at 0."""
    return [j for j, (t, l1) in enumerate(zip(theta, objective.l1)) if t or not l1]


def curvature_among(objective: PenalisedLoss, point: Point, free: list[int]) -> Curvature:
    """Return the Hessian of these coefficients, at the cost of their columns alone.

    It is damped, because they may be dependent. Along such a direction the step is then long,
    and ends where a coefficient reaches 0. Damping moves no optimum.
    """
    columns = sorted({j % objective.width for j in free})
    place = {column: i for i, column in enumerate(columns)}
    H = objective.on_columns(columns).curvature(point.scores)
    return H.damped(
        [j // objective.width * len(columns) + place[j % objective.width] for j in free]
    )


def _minimise_keeping_signs(
    H: Curvature, g: Vector, start: Vector, signs: list[int]
) -> tuple[Vector, bool]:
    """Lower m(δ) = gᵀδ + ½δᵀHδ. Return start + δ, and whether H was singular."""

    def model(x: Vector) -> float:
        delta = minus(x, start)
        return inner(g, delta) + inner(delta, H.times(delta)) / 2

    def along(t: float) -> Vector:
        reached = add_scaled(x, t, step)
        return [0 if i in stops and stops[i] <= t else value for i, value in enumerate(reached)]

    x, moving, face = start, list(range(len(start))), H
    while True:
        slopes = add_scaled(g, 1, H.times(minus(x, start)))
        step: Vector = [0] * len(x)
        for i, d in zip(moving, face.solve([-slopes[i] for i in moving])):
            step[i] = d
        stops = {i: -x[i] / step[i] for i in moving if signs[i] * (x[i] + step[i]) < 0}
        if not stops:
            return add_scaled(x, 1, step), face.singular()
        # Up to the first stop the model falls for certain. Beyond it, many can stop at once.
        times, now = sorted(stops.values()), model(x)
        while len(times) > 1 and not model(along(times[-1])) < now:
            times = times[: len(times) // 2]
        x = along(times[-1])
        moving = [i for i in moving if i not in stops or stops[i] > times[-1]]
        face = H.damped(moving)
