"""Firth's method: the likelihood times √det(XᵀWX), which has a maximum even under separation."""

from __future__ import annotations

from math import inf, log, nan

from ..core.objective import PenalisedLoss, Point
from ..core.solvers import lbfgs_steps
from ..reference import Vector, add_scaled, products

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.solvers import Steps


class FirthLoss(PenalisedLoss):
    """f(θ) − log det H(θ) / 2N, for two classes, no other penalty, and a total weight of N."""

    def __init__(self, plain: PenalisedLoss, total_weight: float) -> None:
        super().__init__(plain.X, plain.family, plain.weights, plain.l2, plain.l1)
        self.resolution = plain.resolution
        self.total_weight = total_weight

    def at(self, theta: Vector) -> Point:
        """Add the penalty. Its slope in row i's score is (pᵢ − ½)·hᵢ/N, for the leverage hᵢ."""
        point = super().at(theta)
        self.latest = self.curvature(point.scores)
        factor = self.latest.factor
        if factor.dependent or not all(map(float, factor.D)):  # a decimal can be below every float
            return Point(theta, point.scores, inf, point.gradient)
        spreads: Vector = [0] * self.X.n_rows  # xᵢᵀH⁻¹xᵢ = Σⱼ (xᵢᵀL⁻ᵀeⱼ)²/Dⱼ
        for j, pivot in enumerate(factor.D):
            u = self.X.times(factor.backward([self.number(k == j) for k in range(self.size)]))
            spreads = add_scaled(spreads, 1 / pivot, products(u, u))
        ((_, variances),) = self.family.curvatures(point.scores)
        _, (residuals,) = self.family.losses_and_slopes(point.scores)
        twice = 2 * self.number(self.total_weight)
        slopes = [
            (2 * (r + y) - 1) * v * spread / twice
            for r, y, v, spread in zip(residuals, self.family.labels, variances, spreads)
        ]
        value = point.value - sum(map(log, factor.D)) / float(twice)
        gradient = add_scaled(point.gradient, 1, self.pull_back([slopes], theta))
        return Point(theta, point.scores, value, gradient)

    def steps(self, point: Point) -> Steps:
        """Yield L-BFGS steps around XᵀWX, which lacks only the penalty's own curvature."""
        if point.value == inf:
            yield point, nan
        yield from lbfgs_steps(self, point, lambda g: self.latest.solve(g))
