"""Newton steps without the Hessian, by conjugate gradients, for problems with many columns."""

from __future__ import annotations

from math import sqrt

from ..core.families import Softmax
from ..core.objective import Curvature, PenalisedLoss, largest_move
from ..core.vectors import Matrix, Vector, add_scaled, inner, minus, products, scaled
from ..limits import MAX_HESSIAN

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
        return self.size > 100 and hessian > 300 * K * entries

    def curvature(self, scores: Matrix) -> Curvature:
        return ImplicitCurvature(self, scores) if self.is_wide() else super().curvature(scores)


class ThriftyLoss(WideLoss):
    """An objective that keeps its Hessian while no score has moved by REUSE.

    Every row's curvature, and so Newton's step, is then right to a factor of about e^REUSE.
    """

    _kept: tuple[Matrix, Curvature] | None = None
    _part: tuple[Sequence[int], ThriftyLoss] | None = None

    def curvature(self, scores: Matrix) -> Curvature:
        if self.is_wide():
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

    def diagonal(self, squares: Design) -> Vector:
        """Return the diagonal of H, given the matrix of xᵢⱼ²."""
        own = self.p if len(self.p) == 1 else [[q * (1 - q) for q in p] for p in self.p]
        self.firmness = sum(inner(self.objective.weights, v) for v in own)
        sums = [squares.transposed_times(products(self.objective.weights, v)) for v in own]
        return add_scaled([d for row in sums for d in row], 1, self.objective.l2)


class ImplicitCurvature(Curvature):
    """The Hessian among the `free` coefficients, known by its products and its diagonal."""

    def __init__(self, objective: WideLoss, scores: Matrix) -> None:
        self.objective = objective
        self.product = HessianProduct(objective, scores)
        self.diagonal = self.product.diagonal(objective.squares)
        self.groups = objective.shifts()
        self.free: Sequence[int] | None = None
        self.failed = False

    def singular(self) -> bool:
        return self.failed

    def damped(self, indices: Sequence[int]) -> Curvature:
        part = ImplicitCurvature.__new__(ImplicitCurvature)
        vars(part).update(vars(self))
        part.free = indices if self.free is None else [self.free[i] for i in indices]
        return part

    def times(self, v: Vector) -> Vector:
        return self._gather(self.product(self._scatter(v)))

    def precondition(self, r: Vector) -> Vector:
        """Return r divided by the diagonal, with each shift kept at zero."""
        r = zero_sum(self._scatter(r), self.groups)
        r = [x / d if d else 0.0 for x, d in zip(r, self.diagonal)]
        return self._gather(zero_sum(r, self.groups))

    def solve(self, b: Vector) -> Vector:
        """Return H⁻¹b, the more exactly the smaller b is, which keeps Newton's method fast."""
        x, r = [0.0] * len(b), b
        direction = self.precondition(r)
        size = inner(r, direction)
        # b against the data's curvature: about the size of the step in the scores.
        near = sqrt(abs(size) / (self.product.firmness or 1.0))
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

        With M the diagonal and H ≥ c·M, a residual r moves row i by at most ‖xᵢ‖·‖r‖/c, both
        norms in M⁻¹. The intercept's row has no penalty, and takes the others' c.
        """
        objective = self.objective
        shares = [l2 / d for l2, d in zip(objective.l2, self.diagonal) if l2]
        if not shares or not all(self.diagonal):
            return 0.0
        rows = objective.rows_of([1 / d for d in self.diagonal])
        reach = max(objective.squares.times(list(map(max, zip(*rows)))))
        return 1e-8 * min(shares) / sqrt(reach)

    def _scatter(self, v: Vector) -> Vector:
        if self.free is None:
            return v
        whole = [0.0] * self.objective.size
        for j, value in zip(self.free, v):
            whole[j] = value
        return whole

    def _gather(self, whole: Vector) -> Vector:
        return whole if self.free is None else [whole[j] for j in self.free]
