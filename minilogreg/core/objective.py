"""The objective, written once for both families:

    f(θ) = Σ sᵢ·lossᵢ(θxᵢ) + ½ Σ l2ⱼ·θⱼ² + Σ l1ⱼ·|θⱼ|,    with Σ sᵢ = 1.

θ is flat: one row of coefficients after another. Each column has its own penalties, which are
0 for the intercept. f is convex, so a θ from which no direction descends is the optimum. [OBJ-4]
"""

from __future__ import annotations

from ..reference import Matrix, Vector, add_scaled, inner, minus, products
from .families import Binary, Softmax
from .linalg import Cholesky, largest_eigenvalue
from .matrix import Design

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeVar

    Loss = TypeVar("Loss", bound="PenalisedLoss")


class Point:
    """θ, its scores, f(θ), and the gradient of f without its L1 term."""

    def __init__(self, theta: Vector, scores: Matrix, value: float, gradient: Vector) -> None:
        self.theta = theta
        self.scores = scores
        self.value = value
        self.gradient = gradient


class Curvature:
    """A Hessian, as Newton's method uses it."""

    def __init__(self, H: Matrix, resolution: float) -> None:
        self.H = H
        self.resolution = resolution
        self._factor: Cholesky | None = None

    @property
    def factor(self) -> Cholesky:
        """H = LDLᵀ. A pivot below `resolution` of its diagonal entry is rounding error."""
        if self._factor is None:
            floors = [self.resolution * row[j] for j, row in enumerate(self.H)]
            self._factor = Cholesky(self.H, floors)
        return self._factor

    def singular(self) -> bool:
        return bool(self.factor.dependent)

    def times(self, v: Vector) -> Vector:
        return [inner(row, v) for row in self.H]

    def solve(self, b: Vector) -> Vector:
        return self.factor.solve(b)

    def damped(self, indices: Sequence[int]) -> Curvature:
        """Return these rows and columns, with the diagonal raised just out of rounding error."""
        H = [[self.H[i][j] for j in indices] for i in indices]
        for j, row in enumerate(H):
            row[j] += 100 * self.resolution * row[j]
        return Curvature(H, self.resolution)


class PenalisedLoss:
    """f and its derivatives, by the chain rule from a family's slopes and curvatures."""

    resolution = 1e-13  # some hundreds of rounding errors

    def __init__(
        self, X: Design, family: Binary | Softmax, weights: Vector, l2: Vector, l1: Vector
    ) -> None:
        self.X = X
        self.family = family
        self.weights = weights
        self.number = type(weights[0])
        self.width = len(X.columns)
        self.size = self.width * family.n_scores
        self.l2 = l2 * family.n_scores
        self.l1 = l1 * family.n_scores

    def rows_of(self, theta: Vector) -> Matrix:
        """Return θ as one row of coefficients for each score."""
        return [theta[k * self.width : (k + 1) * self.width] for k in range(self.family.n_scores)]

    def scores(self, theta: Vector) -> Matrix:
        """Return zₖ = Xθₖ."""
        return [self.X.times(row) for row in self.rows_of(theta)]

    def weighted_sums(self, r: Vector) -> Vector:
        """Return Xᵀ(s·r)."""
        return self.X.transposed_times(products(self.weights, r))

    def pull_back(self, slopes: Matrix, theta: Vector) -> Vector:
        """Return Xᵀ(s·rₖ) + l2·θ: the chain rule, from slopes r in the scores to slopes in θ."""
        loss = [g for r in slopes for g in self.weighted_sums(r)]
        return [g + l2 * t for g, l2, t in zip(loss, self.l2, theta)]

    def at(self, theta: Vector) -> Point:
        """Return f and its gradient at θ. [OBJ-1] [OBJ-2]"""
        scores = self.scores(theta)
        losses, slopes = self.family.losses_and_slopes(scores)
        penalty = inner(products(self.l2, theta), theta) / 2 + inner(self.l1, map(abs, theta))
        value = float(inner(self.weights, losses) + penalty)
        return Point(theta, scores, value, self.pull_back(slopes, theta))

    def slope(self, point: Point, step: Vector) -> float:
        """Return the derivative of f(θ + t·step) at t = 0, from the right."""
        rises = [d if t > 0 else -d if t < 0 else abs(d) for t, d in zip(point.theta, step)]
        return float(inner(point.gradient, step) + inner(self.l1, rises))

    def hessian_at(self, scores: Matrix) -> Matrix:
        """Return Σ ccᵀ ⊗ Xᵀ·diag(s·v)·X + diag(l2), over the family's curvatures (c, v). [OBJ-3]"""
        H: Matrix = [[0] * self.size for _ in range(self.size)]
        for contrast, v in self.family.curvatures(scores):
            gram = self.X.gram(products(self.weights, v))
            for j, cj in contrast.items():
                for k, ck in contrast.items():
                    block = slice(k * self.width, (k + 1) * self.width)
                    for row, part in zip(H[j * self.width :], gram):
                        row[block] = add_scaled(row[block], cj * ck, part)
        for j, l2 in enumerate(self.l2):
            H[j][j] += l2
        return H

    def shifts(self) -> list[range]:
        """Return the groups of coefficients that are to sum to zero: a column's, unless under L1.

        Adding a constant to a column in every class changes no probability. [FIT-7]
        """
        columns = range(self.width if self.family.n_scores > 1 else 0)
        return [range(j, self.size, self.width) for j in columns if not self.l1[j]]

    def curvature(self, scores: Matrix) -> Curvature:
        """Return the Hessian, made invertible along the shifts.

        Curvature added along a shift does not alter a step that sums to zero, and from a θ
        that sums to zero every step does.
        """
        H = self.hessian_at(scores)
        for group in self.shifts():
            stiffness = sum(H[j][j] for j in group) / len(group) ** 2
            for j in group:
                for k in group:
                    H[j][k] += stiffness
        return Curvature(H, self.resolution)

    def on_columns(self: Loss, columns: Sequence[int]) -> Loss:
        """Return the objective over these columns alone."""
        l2, l1 = [self.l2[j] for j in columns], [self.l1[j] for j in columns]
        return type(self)(self.X.select(columns), self.family, self.weights, l2, l1)

    def curvature_bound(self) -> float:
        """Return L = c·λmax(XᵀSX) + l2, above all curvature. c is ¼, or ½ for softmax. [OBJ-5]"""
        if self.width <= 100:  # forming XᵀSX once is then cheaper than many passes over X
            times = Curvature(self.X.gram(self.weights), self.resolution).times
        else:

            def times(v: Vector) -> Vector:
                return self.weighted_sums(self.X.times(v))

        top = largest_eigenvalue(times, self.width)
        return self.family.largest_curvature * top + max(self.l2, default=0.0)


def largest_move(before: Matrix, after: Matrix) -> float:
    """Return the largest change in a row's log-odds: a distance that has no units.

    With several scores, the odds are against the row's likeliest class. Beyond ±64 the change
    counts relatively, as a float holds a large score no better.

    >>> largest_move([[0.0, 0.0]], [[0.25, -0.5]])
    0.5
    """
    if len(before) > 1:
        likeliest = [z.index(max(z)) for z in zip(*before)]
        before, after = _log_odds(before, likeliest), _log_odds(after, likeliest)
    return float(max(map(_largest_change, before, after)))


def _log_odds(scores: Matrix, against: list[int]) -> Matrix:
    """Return zₖ − zₐ, where a is each row's class in `against`."""
    base = [scores[k][i] for i, k in enumerate(against)]
    return [minus(z, base) for z in scores]


def _largest_change(olds: Vector, news: Vector) -> float:
    """Return max |new − old|·64 / max(64, |old|). The factor is 1 unless a score is large."""
    changes = minus(news, olds)
    if min(olds) < -64 or max(olds) > 64:
        changes = [change * 64 / max(64, abs(old)) for change, old in zip(changes, olds)]
    return max(max(changes), -min(changes))
