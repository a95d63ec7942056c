"""Firth's method: the likelihood times √det(XᵀWX), which has a maximum even under separation."""

from __future__ import annotations

from math import inf, log

from ..inputs.columns import inner
from ..reference import (
    Matrix,
    PenalisedLoss,
    Point,
    SingularMatrixError,
    Vector,
    products,
)
from .hessians import Cholesky
from .objective import ElasticNetLoss
from .steps import QuasiNewton


class FirthLoss(PenalisedLoss):
    """f(θ) − log det H(θ) / 2N, for two classes, no other penalty, and a total weight of N."""

    def __init__(self, plain: ElasticNetLoss, total_weight: float) -> None:
        super().__init__(plain.X, plain.family, plain.weights, plain.l2)
        self.plain, self.total_weight = plain, total_weight
        self._latest: tuple[Matrix, Cholesky] | None = None

    def information(self, scores: Matrix) -> Cholesky:
        if not (self._latest and self._latest[0] is scores):
            self._latest = scores, Cholesky(self.hessian_at(scores), self.plain.resolution)
        return self._latest[1]

    def scores(self, theta: Vector) -> Matrix:
        return self.plain.scores(theta)

    def value_at(self, theta: Vector, scores: Matrix) -> float:
        factor = self.information(scores)
        if factor.dependent or not all(map(float, factor.D)):  # a decimal can be below every float
            return inf
        return self.plain.value_at(theta, scores) - sum(map(log, factor.D)) / self.total_weight / 2

    def gradient_at(self, theta: Vector, scores: Matrix) -> Vector:
        """The penalty's slope in row i's score is (pᵢ − ½)·hᵢ/N, for the leverage hᵢ."""
        factor, number = self.information(scores), self.plain.number
        if factor.dependent:
            raise SingularMatrixError
        spreads = self.X.quadratic_forms(_inverse(factor))
        ((_, variances),) = self.family.curvatures(scores)
        (residuals,) = self.family.slopes(scores)
        twice = 2 * number(self.total_weight)
        slopes = [
            r + (2 * (r + y) - 1) * v * spread / twice
            for r, y, v, spread in zip(residuals, self.family.labels, variances, spreads)
        ]
        return self.X.transposed_times(products(self.weights, slopes))

    def slope(self, point: Point, step: Vector) -> float:
        return self.plain.slope(point, step)

    def rounding_error(self, point: Point) -> Vector:
        return self.plain.rounding_error(point)


class FirthSteps(QuasiNewton):
    """L-BFGS around XᵀWX, which lacks only the penalty's own curvature."""

    def __init__(self, f: FirthLoss) -> None:
        super().__init__(list)
        self.f = f

    def step(self, point: Point) -> Vector:
        self.pairs.guess = self.f.information(point.scores).solve
        return super().step(point)


def _inverse(factor: Cholesky) -> Matrix:
    """Return (LDLᵀ)⁻¹, grown from its last corner: a quarter of the work of solving for it."""
    block: Matrix = []  # in reverse order, as `below` is
    for pivot, below in zip(reversed(factor.D), reversed(factor.below)):
        border = [-inner(row, below) for row in block]
        for row, entry in zip(block, border):
            row.append(entry)
        block.append([*border, 1 / pivot - inner(border, below)])
    return [row[::-1] for row in reversed(block)]
