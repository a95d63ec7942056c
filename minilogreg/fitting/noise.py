"""Whether the arithmetic in use can tell the optimum from its neighbours."""

from __future__ import annotations

from math import sqrt

from ..core.lasso import curvature_among, support_of
from ..core.objective import Curvature, PenalisedLoss, Point, largest_move
from ..reference import Vector, add_scaled, patternless, products
from .implicit import ImplicitCurvature
from .kernels import CosineDesign

NOISE_LIMIT = 1e-10  # a hundredth of the promise, since one probe only estimates the worst case


def is_resolved(objective: PenalisedLoss, point: Point, H: Curvature | None = None) -> bool:
    """Say whether a rounding error in the gradient would leave θ and the scores where they are.

    A small Newton step proves nothing if the gradient that it came from was rounding error:
    where the loss is nearly flat, a gradient of 1e-17 can belong to a θ that is far out.
    """
    free = support_of(objective, point.theta)
    if not free:
        return True
    if H is None and not any(objective.l1):
        H = objective.curvature(point.scores)
    H = H or curvature_among(objective, point, free)
    if isinstance(H, ImplicitCurvature):
        return True  # it is judged by its own residual
    if H.singular():
        return False
    number = objective.number
    rounding = objective.resolution / 1000
    # Entry j of the gradient sums terms s·r·x, whose squares add up to at most about f·Hⱼⱼ.
    # The quick kernels err by a rounding of ‖s·r‖·‖x‖, which is at most about √f.
    least = 1.0 if isinstance(objective.X, CosineDesign) else 0.0
    sizes = [sqrt(abs(point.value)) * sqrt(max(row[j], least)) for j, row in enumerate(H.H)]
    error = [rounding * number(e) for e in products(sizes, patternless(len(sizes)))]
    step: Vector = [0] * objective.size
    for j, d in zip(free, H.solve(error)):
        step[j] = d
    largest = max(map(abs, step))
    if largest <= NOISE_LIMIT / 1000:
        return True
    moved = [add_scaled(z, 1, dz) for z, dz in zip(point.scores, objective.scores(step))]
    # Under L1, θ need not be unique, and a penalty that is felt stops it from straying.
    held = min(filter(None, objective.l1), default=0) > 10**6 * objective.resolution
    steady = held or float(largest) <= NOISE_LIMIT * float(max(1, *map(abs, point.theta)))
    return steady and largest_move(point.scores, moved) <= NOISE_LIMIT
