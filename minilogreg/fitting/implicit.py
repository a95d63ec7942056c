"""Newton steps without the Hessian, by conjugate gradients, for problems with many columns."""

from __future__ import annotations

from math import isfinite, sqrt

from ..core.families import Softmax
from ..core.objective import Curvature, PenalisedLoss, largest_move
from ..inputs.limits import MAX_HESSIAN
from ..reference import Matrix, Vector, add_scaled, inner, minus, products, scaled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.matrix import Design

CG_STEPS = 2000
REUSE = 0.1


class WideLoss(PenalisedLoss):
    """An objective that forms its Hessian only where that is the cheaper way to a step."""

    _squares: Design | None = None

    @property
    def squares(self) -> Design:
        """The matrix of xᵢⱼ², made when first needed."""
        self._squares = self._squares or self.X.mapped(lambda x: x * x)
        return self._squares

    def is_wide(self) -> bool:
        """Say whether a Hessian is past the limit, or dearer than a run of conjugate gradients."""
        if self.size > MAX_HESSIAN:
            return True
        # Only a penalty that is felt bounds the condition number, and with it the run's length.
        if sum(l2 + l1 < 1e-8 for l2, l1 in zip(self.l2[: self.width], self.l1)) > 1:
            return False
        K, entries = self.family.n_scores, sum(map(len, self.X.columns))
        hessian = self.size**3 / 6 + K * K * entries**2 / self.X.n_rows / 12
        return self.size > 100 and hessian > 200 * K * entries

    def curvature(self, scores: Matrix) -> Curvature:
        return ImplicitCurvature(self, scores) if self.is_wide() else super().curvature(scores)


class ThriftyLoss(WideLoss):
    """An objective that keeps its Hessian while no score has moved by REUSE.

    Every row's curvature, and so Newton's step, is then right to a factor of about e^REUSE.
    """

    _kept: tuple[Matrix, Curvature] | None = None
    _part: tuple[Sequence[int], ThriftyLoss] | None = None

    def curvature(self, scores: Matrix) -> Curvature:
        if self.is_wide() or not isfinite(sum(map(sum, scores))):  # no move is measured from ∞
            return super().curvature(scores)
        if not (self._kept and largest_move(self._kept[0], scores) <= REUSE):
            self._kept = scores, super().curvature(scores)
        return self._kept[1]

    def on_columns(self, columns: Sequence[int]) -> ThriftyLoss:
        if not (self._part and self._part[0] == columns):
            self._part = columns, super().on_columns(columns)
        return self._part[1]


def recast(
    objective: PenalisedLoss, X: Design, kind: type[PenalisedLoss] = PenalisedLoss
) -> PenalisedLoss:
    """Return the same objective on another form of X; by default, one that forms its Hessian."""
    l2, l1 = objective.l2[: objective.width], objective.l1[: objective.width]
    return kind(X, objective.family, objective.weights, l2, l1)


def zero_sum(v: Vector, groups: Sequence[range]) -> Vector:
    """Return v with each group of entries shifted to sum to zero."""
    v = list(v)
    for group in groups:
        mean = sum([v[j] for j in group]) / len(group)
        for j in group:
            v[j] -= mean
    return v


class HessianProduct:
    """v → Hv, in one pass over the data."""

    def __init__(self, objective: PenalisedLoss, scores: Matrix) -> None:
        self.objective = objective
        family = objective.family
        if isinstance(family, Softmax):
            self.p = family.probabilities(scores)
        else:
            self.p = [v for _, v in family.curvatures(scores)]

    def __call__(self, v: Vector) -> Vector:
        moves = self.objective.scores(v)
        if len(moves) > 1:  # (diag(p) − ppᵀ)u = p·(u − pᵀu)
            mean = list(map(inner, zip(*self.p), zip(*moves)))
            moves = [minus(u, mean) for u in moves]
        return self.objective.pull_back(list(map(products, self.p, moves)), v)

    def own_curvatures(self) -> Matrix:
        """Return s·p·(1 − p), for each score."""
        own = self.p if len(self.p) == 1 else [[q * (1 - q) for q in p] for p in self.p]
        return [products(self.objective.weights, v) for v in own]


class ImplicitCurvature(Curvature):
    """The Hessian among the `free` coefficients, known by its products and its diagonal.

    The diagonal is that of the columns less their `means`. Sparse columns cannot be centred, and
    their likeness to the intercept would otherwise take three times the steps.
    """

    def __init__(self, objective: WideLoss, scores: Matrix) -> None:
        self.objective = objective
        self.product = HessianProduct(objective, scores)
        X = objective.X
        intercept = objective.width and X.columns[0].count(1.0) == X.n_rows
        self.means: Matrix = []
        diagonal, self.firmness = [], 0.0
        for v in self.product.own_curvatures():
            total, squares = sum(v), objective.squares.transposed_times(v)
            means = [0.0] * objective.width
            if intercept and total > 1e-300:
                means[1:] = scaled(1 / total, X.transposed_times(v)[1:])
            # The floor is for a column whose subtraction leaves only rounding.
            diagonal += [max(s - m * m * total, 1e-12 * s) for s, m in zip(squares, means)]
            self.means.append(means)
            self.firmness += total
        self.diagonal = add_scaled(diagonal, 1, objective.l2)
        self.inverse = [1 / d if d > 1e-300 else 0.0 for d in self.diagonal]
        self.groups = objective.shifts()
        self.free: Sequence[int] | None = None
        self.failed = False

    def singular(self) -> bool:
        return self.failed

    def damped(self, indices: Sequence[int]) -> Curvature:
        part = ImplicitCurvature.__new__(ImplicitCurvature)
        vars(part).update(vars(self))
        part.free = indices if self.free is None else [self.free[i] for i in indices]
        part.inverse = part._scatter(part._gather(self.inverse))
        return part

    def times(self, v: Vector) -> Vector:
        return self._gather(self.product(self._scatter(v)))

    def precondition(self, r: Vector) -> Vector:
        """Return r divided by the diagonal, about the means, with each shift kept at zero."""
        rows_of, z = self.objective.rows_of, []
        r = zero_sum(self._scatter(r), self.groups)
        for row, means, inverse in zip(rows_of(r), self.means, rows_of(self.inverse)):
            if row:
                row = products(add_scaled(row, -row[0], means), inverse)
                row[0] -= inner(means, row)
            z += row
        return self._gather(zero_sum(z, self.groups))

    def solve(self, b: Vector) -> Vector:
        """Return H⁻¹b, the more exactly the smaller b is, which keeps Newton's method fast."""
        x, r = [0.0] * len(b), b
        direction = self.precondition(r)
        size = inner(r, direction)
        # b against the data's curvature: about the size of the step in the scores.
        near = sqrt(abs(size) / (self.firmness or 1.0))
        goal = max(size * min(0.01, near), self._harmless() ** 2)
        # Under L1 the columns may be dependent: a damping that fades with b keeps x finite.
        damping = 0.0 if self.free is None else max(min(0.1, near / 10), 1e-11)
        extra = scaled(damping, self._gather(self.diagonal))
        for _ in range(CG_STEPS):
            if size <= goal:
                return x
            image = self.times(direction)
            if damping:
                image = add_scaled(image, 1, products(extra, direction))
            bend = inner(direction, image)
            if not bend > 0:
                break
            x, r = add_scaled(x, size / bend, direction), add_scaled(r, -size / bend, image)
            z = self.precondition(r)
            before, size = size, inner(r, z)
            direction = add_scaled(z, size / before, direction)
        self.failed = True
        return x

    def _harmless(self) -> float:
        """Return a residual so small that, by the L2 penalty alone, no score is 1e-8 out.

        With M the diagonal and H ≥ c·M, a residual r moves row i by at most ‖xᵢ − means‖·‖r‖/c,
        both norms in M⁻¹.
        """
        objective = self.objective
        shares = [l2 / d for l2, d in zip(objective.l2, self.diagonal) if l2]
        if not shares or not all(self.diagonal):
            return 0.0
        inverse = [1 / min(ds) for ds in zip(*objective.rows_of(self.diagonal))]
        centre = max(inner(products(means, means), inverse) for means in self.means)
        return 1e-8 * min(shares) / (sqrt(max(objective.squares.times(inverse))) + sqrt(centre))

    def _scatter(self, v: Vector) -> Vector:
        if self.free is None:
            return v
        whole = [0.0] * self.objective.size
        for j, value in zip(self.free, v):
            whole[j] = value
        return whole

    def _gather(self, whole: Vector) -> Vector:
        return whole if self.free is None else [whole[j] for j in self.free]
