"""Ways to H⁻¹b that are faster than elimination: Cholesky's method, and conjugate gradients."""

from __future__ import annotations

from functools import cached_property
from itertools import chain
from math import sqrt
from operator import neg, sub

from ..inputs.columns import inner
from ..inputs.limits import MAX_HESSIAN
from ..reference import (
    PROMISE,
    Matrix,
    Point,
    SingularMatrixError,
    Vector,
    add_scaled,
    products,
    scaled,
)
from .objective import ElasticNetLoss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

DAMPING = 100  # in units of the resolution: just enough to lift a pivot out of rounding error
REUSE = 0.1  # while no score moves further, every curvature is right to a factor of e^REUSE
CG_STEPS = 2000
CG_PRODUCTS = 200  # about what the solves of one fit take
FELT_PENALTY = 1e-8  # in standard units: one that bounds the condition number, and so CG's steps
FEW_WEAK = 0.05  # the share of columns that may lack one: each costs CG about a step
MANY_CLASSES = 100  # a Hessian takes a pass over the rows for each pair of them
TINY = 1e-300  # the least number that is safely inverted


class Cholesky:
    """A = LDLᵀ for a positive semi-definite A: elimination that uses the symmetry.

    For A = XᵀX, pivot j is the squared norm of the part of column j outside the span of the
    earlier ones. A column whose pivot is at most `resolution` of Aⱼⱼ is `dependent`, not `kept`.

    >>> Cholesky([[1.0, 2.0], [2.0, 4.0]], resolution=0.0).dependent
    [1]
    """

    def __init__(self, A: Matrix, resolution: float) -> None:
        self.resolution = resolution
        self.kept: list[int] = []
        self.dependent: list[int] = []
        self.L: Matrix = []  # the rows left of the unit diagonal
        self.below: Matrix = []  # the same numbers by column
        self.D: Vector = []
        for column in A:
            self.extend(column)

    def pivot(self, column: Sequence[float]) -> float:
        """Return the pivot that A's next column would have. It is read down to the diagonal."""
        return self._reduce(column)[0]

    def _reduce(self, column: Sequence[float]) -> tuple[float, Vector]:
        reduced = self.forward(column)
        multipliers = [u / d for u, d in zip(reduced, self.D)]
        return column[len(self.D) + len(self.dependent)] - inner(multipliers, reduced), multipliers

    def extend(self, column: Sequence[float]) -> bool:
        """Take A's next column, and say whether it is kept."""
        j = len(self.kept) + len(self.dependent)
        pivot, multipliers = self._reduce(column)
        if not pivot > self.resolution * column[j]:
            self.dependent.append(j)
            return False
        for entries, multiplier in zip(self.below, multipliers):
            entries.insert(0, multiplier)
        self.kept.append(j)
        self.L.append(multipliers)
        self.below.append([])
        self.D.append(pivot)
        return True

    def forward(self, b: Sequence[float]) -> Vector:
        """Return L⁻¹b, over the kept columns."""
        zeros = next((i for i, j in enumerate(self.kept) if b[j]), 0)  # which L⁻¹ leaves so
        u: Vector = []
        for j, row in zip(self.kept[zeros:], self.L[zeros:]):
            u.append(b[j] - inner(row[zeros:] if zeros else row, u))
        return [0] * zeros + u

    def backward(self, u: Sequence[float]) -> Vector:
        """Return L⁻ᵀu, with 0 in the place of each dependent column."""
        x: Vector = []
        for value, entries in zip(reversed(u), reversed(self.below)):
            x.append(value - inner(entries, x))
        x.reverse()
        for j in self.dependent:
            x.insert(j, 0)
        return x

    def solve(self, b: Sequence[float]) -> Vector:
        """Return A⁻¹b, with 0 in the place of each dependent column."""
        return self.backward([u / d for u, d in zip(self.forward(b), self.D)])


class ExplicitHessian:
    """A Hessian that is held as a matrix."""

    def __init__(self, H: Matrix, resolution: float) -> None:
        self.H, self.resolution = H, resolution

    @cached_property
    def factor(self) -> Cholesky:
        return Cholesky(self.H, self.resolution)

    def times(self, v: Vector) -> Vector:
        return [inner(row, v) for row in self.H]

    def solve(self, b: Vector) -> Vector:
        if self.factor.dependent:
            raise SingularMatrixError
        return self.factor.solve(b)

    def damped(self, indices: Sequence[int]) -> ExplicitHessian:
        """Return these rows and columns, with the diagonal raised just out of rounding error."""
        H = [[self.H[i][j] for j in indices] for i in indices]
        for j, row in enumerate(H):
            row[j] += DAMPING * self.resolution * row[j]
        return ExplicitHessian(H, self.resolution)


class HessianProduct:
    """v → Hv, in one pass over the data, and a preconditioner."""

    def __init__(self, f: ElasticNetLoss, scores: Matrix) -> None:
        self.f = f
        # Of two classes, s·p(1 − p) is all that is needed. Of more, p and s·p.
        if len(scores) == 1:
            self.p = [v for _, v in f.family.curvatures(scores)]
        else:
            self.p = f.family.probabilities(scores)
        self.weighted = [products(f.weights, p) for p in self.p]

    def __call__(self, v: Vector) -> Vector:
        X, rows = self.f.X, self.f.rows_of(v)
        if len(rows) == 1:
            loss = X.transposed_times(products(self.weighted[0], X.times(v)))
        else:
            # Only differences between classes count, and the slopes sum to zero: so the last
            # class needs no pass of its own. (diag(p) − ppᵀ)u = p·(u − pᵀu).
            moves = [X.times(list(map(sub, row, rows[-1]))) for row in rows[:-1]]
            mean = list(map(inner, zip(*self.p[:-1]), zip(*moves)))
            slopes = (products(p, map(sub, u, mean)) for p, u in zip(self.weighted, moves))
            sums = list(map(X.transposed_times, slopes))
            loss = [*chain(*sums), *map(neg, map(sum, zip(*sums)))]
        return [g + l2 * x for g, l2, x in zip(loss, self.f.l2, v)]

    def own_curvatures(self) -> Matrix:
        """Return s·p·(1 − p), for each score."""
        if len(self.p) == 1:
            return self.weighted
        return [[a * (1 - q) for a, q in zip(*pair)] for pair in zip(self.weighted, self.p)]


class Jacobi:
    """The Hessian's `diagonal`, as it would be if the columns were centred on their `means`.

    Sparse columns cannot be centred, and their likeness to the intercept would otherwise take
    conjugate gradients three times the steps.
    """

    def __init__(self, product: HessianProduct) -> None:
        f = self.f = product.f
        self.means: Matrix = []
        diagonal, self.total_curvature = [], 0.0
        for v in product.own_curvatures():
            total, squares = sum(v), f.X.squared.transposed_times(v)
            means = [0.0] * f.width
            if f.intercept and total > TINY:
                means[1:] = scaled(1 / total, f.X.transposed_times(v)[1:])
            # The floor is for a column whose subtraction leaves only rounding.
            diagonal += [max(s - m * m * total, f.resolution * s) for s, m in zip(squares, means)]
            self.means.append(means)
            self.total_curvature += total
        self.diagonal = add_scaled(diagonal, 1, f.l2)
        self.inverse = [1 / d if d > TINY else 0.0 for d in self.diagonal]

    def solve(self, r: Vector, inverse: Vector | None = None) -> Vector:
        """Return r divided by the diagonal. A 0 in `inverse` holds that coefficient still."""
        f, z = self.f, []
        for row, means, factors in zip(
            f.rows_of(r), self.means, f.rows_of(inverse or self.inverse)
        ):
            if row:
                total = row[0]
                row = [(x - total * mean) * d for x, mean, d in zip(row, means, factors)]
                row[0] -= inner(means, row)
            z += row
        return f.zero_sum(z)

    def harmless_residual(self) -> float:
        """Return a residual so small that, by the L2 penalty alone, it keeps the promise.

        With M the diagonal and H ≥ c·M, a residual r moves row i by at most ‖xᵢ − means‖·‖r‖/c,
        both norms in M⁻¹.
        """
        f = self.f
        if not all(self.diagonal) or not all(f.l2[f.intercept : f.width]) or not any(f.l2):
            return 0.0
        c = min(l2 / d for l2, d in zip(f.l2, self.diagonal) if l2)
        inverse = [1 / min(ds) for ds in zip(*f.rows_of(self.diagonal))]
        centre = max(inner(products(means, means), inverse) for means in self.means)
        return PROMISE * c / (sqrt(max(f.X.squared.times(inverse))) + sqrt(centre))


class ImplicitHessian:
    """A Hessian that is known by its products: whole, or damped among the `free` coefficients."""

    def __init__(
        self, product: HessianProduct, jacobi: Jacobi, free: Sequence[int] | None = None
    ) -> None:
        self.product, self.jacobi, self.free = product, jacobi, free

    def damped(self, indices: Sequence[int]) -> ImplicitHessian:
        free = indices if self.free is None else [self.free[i] for i in indices]
        return ImplicitHessian(self.product, self.jacobi, free)

    def times(self, v: Vector) -> Vector:
        return self._gather(self.product(self._scatter(v)))

    def solve(self, b: Vector) -> Vector:
        """Return H⁻¹b by preconditioned conjugate gradients: the smaller b, the more exactly."""
        jacobi = self.jacobi
        inverse = self._scatter(self._gather(jacobi.inverse))

        def precondition(r: Vector) -> Vector:
            return self._gather(jacobi.solve(self._scatter(r), inverse))

        x, r = [0.0] * len(b), self._gather(jacobi.f.zero_sum(self._scatter(b)))
        direction = precondition(r)
        square = inner(r, direction)
        # About the step's size in the scores. A residual that shrinks with it keeps Newton's
        # method superlinear, and one of a millionth shows any direction in which f is flat.
        step_size = sqrt(abs(square) / (jacobi.total_curvature or 1.0))
        goal = max(square * max(min(0.01, step_size), 1e-12), jacobi.harmless_residual() ** 2)
        # Under L1 the columns may be dependent: a damping that fades with b keeps x finite.
        damping = max(min(0.1, step_size / 10), DAMPING * jacobi.f.resolution)
        extra = [] if self.free is None else scaled(damping, self._gather(jacobi.diagonal))
        for _ in range(CG_STEPS):
            if square <= goal:
                return x
            image = self.times(direction)
            image = add_scaled(image, 1, products(extra, direction)) if extra else image
            curvature = inner(direction, image)
            if not curvature > 0:
                break
            x = add_scaled(x, square / curvature, direction)
            r = add_scaled(r, -square / curvature, image)
            z = precondition(r)
            before, square = square, inner(r, z)
            direction = add_scaled(z, square / before, direction)
        raise SingularMatrixError

    def _scatter(self, v: Vector) -> Vector:
        return v if self.free is None else scatter(v, self.free, self.product.f.size)

    def _gather(self, whole: Vector) -> Vector:
        return whole if self.free is None else [whole[j] for j in self.free]


def scatter(v: Vector, places: Sequence[int], size: int) -> Vector:
    """Return the vector that has v in these places, and 0 elsewhere."""
    whole: Vector = [0] * size
    for j, value in zip(places, v):
        whole[j] = value
    return whole


def is_wide(f: ElasticNetLoss) -> bool:
    """Say whether a Hessian is past the limit, or dearer than conjugate gradients."""
    if f.size > MAX_HESSIAN or f.family.n_scores > MANY_CLASSES:
        return True
    if (
        sum(l2 + l1 < FELT_PENALTY for l2, l1 in zip(f.l2[: f.width], f.l1))
        > 1 + f.width * FEW_WEAK
    ):
        return False
    # In multiplications, as measured: to factorise, and to form the Gram matrices.
    K, entries = f.family.n_scores, sum(map(len, f.X.columns))
    hessian = f.size**3 / 6 + K * K * entries**2 / f.X.n_rows / 12
    return f.size > 100 and hessian > CG_PRODUCTS * K * entries


class Hessians:
    """The Hessian at each point of a fit. One that is `kept` serves until the scores have moved."""

    def __init__(self, f: ElasticNetLoss, implicit: bool = False, kept: bool = False) -> None:
        self.f, self.implicit, self.reuse = f, implicit, REUSE if kept else 0.0
        self.columns: Sequence[int] = range(f.width)
        self.part = f  # the objective on those columns
        self.latest: tuple[Matrix, ExplicitHessian] | None = None

    def inverse(self, point: Point, b: Vector) -> Vector:
        """Return H⁻¹b."""
        return self.at(point.scores).solve(b)

    def at(self, scores: Matrix) -> ExplicitHessian | ImplicitHessian:
        f = self.part
        if self.implicit and is_wide(f):
            product = HessianProduct(f, scores)
            return ImplicitHessian(product, Jacobi(product))
        if not (self.latest and f.family.largest_move(self.latest[0], scores) <= self.reuse):
            self.latest = scores, ExplicitHessian(f.invertible_hessian(scores), f.resolution)
        return self.latest[1]

    def among(self, scores: Matrix, free: Sequence[int]) -> ExplicitHessian | ImplicitHessian:
        """Return the damped Hessian of these coefficients, at the cost of their columns alone."""
        width = self.f.width
        columns = sorted({j % width for j in free})
        if columns != self.columns:
            self.columns, self.latest = columns, None
            self.part = self.f.on_design(self.f.X.select(columns), columns)
        place = {column: i for i, column in enumerate(columns)}
        return self.at(scores).damped([j // width * len(columns) + place[j % width] for j in free])
