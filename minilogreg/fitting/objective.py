"""The reference's objective, with the L1 penalty and an offset."""

from __future__ import annotations

from operator import add, sub

from ..reference import Matrix, PenalisedLoss, Point, Softmax, Vector, add_scaled, dot, products
from .designs import DenseDesign

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


class ElasticNetLoss(PenalisedLoss):
    """f(θ) + Σ l1ⱼ·|θⱼ|, at the scores Xθ + offset. The gradient is that of f alone.

    With `intercept`, the first column is all ones. `number` makes a float one of this objective's
    numbers, and a relative change below `resolution` may be their rounding.
    """

    X: DenseDesign
    number: Callable[[float], float] = float
    resolution = 1e-13  # some hundreds of rounding errors

    def __init__(
        self,
        X: DenseDesign,
        family: Softmax,
        weights: Vector,
        l2: Vector,
        l1: Vector,
        intercept: bool,
        offset: Vector | None = None,
    ) -> None:
        super().__init__(X, family, weights, l2)
        self.l1, self.intercept, self.offset = l1 * family.n_scores, intercept, offset

    def on_design(self, X: DenseDesign, columns: Sequence[int] | None = None) -> ElasticNetLoss:
        """Return the same objective on another form of X, or of these of its columns."""
        kept = range(self.width) if columns is None else columns
        l2, l1 = [self.l2[j] for j in kept], [self.l1[j] for j in kept]
        intercept = self.intercept and 0 in kept
        return type(self)(X, self.family, self.weights, l2, l1, intercept, self.offset)

    def with_cosines(self) -> ElasticNetLoss:
        """Return the fastest form of this objective, for work that allows for its rounding."""
        return self.on_design(self.X.with_cosines())

    def linear_scores(self, theta: Vector) -> Matrix:
        """Return Xθₖ, which is also what a step θ adds to the scores."""
        return super().scores(theta)

    def scores(self, theta: Vector) -> Matrix:
        scores = self.linear_scores(theta)
        return [list(map(add, z, self.offset)) for z in scores] if self.offset else scores

    def value_at(self, theta: Vector, scores: Matrix) -> float:
        return super().value_at(theta, scores) + dot(self.l1, list(map(abs, theta)))

    def slope(self, point: Point, step: Vector) -> float:
        """Add the slope of |θⱼ|, which rises in both directions from 0."""
        rises = [d if t > 0 else -d if t < 0 else abs(d) for t, d in zip(point.theta, step)]
        return super().slope(point, step) + dot(self.l1, rises)

    def float_scores(self, scores: Matrix) -> Matrix:
        """Return floats that give the same probabilities."""
        return scores

    def shifts(self) -> list[range]:
        """Leave out the columns under L1, whose penalty a shift does change."""
        return [group for group in super().shifts() if not self.l1[group[0]]]

    def zero_sum(self, v: Vector) -> Vector:
        """Return v with each of the shifts taken out."""
        K = self.family.n_scores
        if K == 1:
            return v
        means = [0 if l1 else sum(w) / K for l1, w in zip(self.l1, zip(*self.rows_of(v)))]
        return list(map(sub, v, means * K))

    def support(self, theta: Vector) -> list[int]:
        """Return the coefficients that the L1 penalty does not hold at 0."""
        return [j for j, (t, l1) in enumerate(zip(theta, self.l1)) if t or not l1]


class UnweightedLoss(ElasticNetLoss):
    """The same in floats, for equal weights, which can then wait until the rows are summed."""

    def value_at(self, theta: Vector, scores: Matrix) -> float:
        penalty = sum(abs(t) * (l1 + l2 * abs(t) / 2) for t, l1, l2 in zip(theta, self.l1, self.l2))
        return self.weights[0] * sum(self.family.losses(scores)) + penalty

    def gradient_at(self, theta: Vector, scores: Matrix) -> Vector:
        sums = [g for r in self.family.slopes(scores) for g in self.X.transposed_times(r)]
        return add_scaled(products(self.l2, theta), self.weights[0], sums)
