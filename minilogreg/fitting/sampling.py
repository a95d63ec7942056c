"""The fit of many rows in few passes: a start from a sample, then L-BFGS around one Hessian.

Only the gradient has to be exact. The Hessian may come from a sample of the rows and from an
earlier θ, and the claim of convergence still holds. The sample's Hessian H has full rank, and
its curvatures are within a factor e^DRIFT of the present ones. So a tiny step H⁻¹∇f corrects
the sample's residuals to a gradient of exactly zero without changing a sign, which proves that
an optimum exists and is near. Whatever this cannot prove, it leaves to Newton's method.

The other constants here trade one cost for another, as measured, and move no optimum.
"""

from __future__ import annotations

from itertools import compress, count, cycle
from math import inf, log, sqrt
from operator import lt

from ..reference import (
    NOISE_LIMIT,
    Matrix,
    Point,
    SingularMatrixError,
    Vector,
    minimise,
    products,
    scaled,
)
from .designs import DenseDesign
from .families import family_by_odds
from .hessians import Cholesky, HessianProduct
from .objective import ElasticNetLoss
from .steps import QuasiNewton, SecantPairs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

DRIFT = 2.0  # how far a score may move before the Hessian is out of date
SETTLED = 0.5  # a Hessian taken once steps are this short will probably last
PATIENCE = 6  # steps on one Hessian that have not settled; five times as many that have
LAST_MOVE = 1e-3  # no longer step is trusted without a look at the gradient where it lands
FASTEST_RATE = 0.1  # no step is trusted to leave less than this share of its worst case
LEAST_PIVOT = 1e-9  # of its diagonal entry: far above the rounding of the law of cosines
GOLDEN_RATIO = (sqrt(5.0) - 1.0) / 2.0  # its multiples fill [0, 1) most evenly
TICKETS = 1597  # a Fibonacci number of those multiples, so that they repeat without a seam


class SampledLBFGS(QuasiNewton):
    """L-BFGS around a rough H⁻¹ until the steps settle, then around the Hessian at an `anchor`."""

    def __init__(self, f: ElasticNetLoss, guess: Callable[[Vector], Vector] | None) -> None:
        super().__init__(guess or list)
        self.f = f
        self.anchor: Point | None = None
        self.rows, cost = _hessian_plan(f)
        self.settled, self.steps_left = _approach_plan(cost) if guess else (inf, 0)
        # Without a penalty, slow progress suggests separation, which Newton's method must judge.
        self.hessians_left = 20 if any(f.l2) else 3
        self.move, self.drift = inf, 0.0

    def step(self, point: Point) -> Vector:
        if self._needs_hessian(point):
            self._take_hessian(point)
        self.steps_left -= 1
        return super().step(point)

    def distance(self, point: Point, move: float, tol: float) -> float:
        """Steps shrink at a steady rate, which says how much is left to go after this one."""
        rate, self.move = move / (self.move or inf), move
        self.drift += move
        if self.anchor is None or self.drift > DRIFT:
            return inf
        # With every row's Hessian, a step can miss by no more than this share of itself.
        worst = min(1.0, self.drift) if self.rows == self.f.X.n_rows else 1.0
        trusted = move <= LAST_MOVE and 0 < rate < 0.5
        return move * max(2 * rate, FASTEST_RATE * worst) if trusted else move

    def is_resolved(self, point: Point) -> bool:
        return True  # `_take_hessian` has asked, at the anchor

    def _needs_hessian(self, point: Point) -> bool:
        if self.anchor is None:
            return self.move <= self.settled or not self.steps_left
        if self.move > SETTLED and self.steps_left > 4 * PATIENCE:
            return False
        if self.drift > DRIFT:  # the sum of the moves only bounds it
            self.drift = self.f.family.largest_move(self.anchor.scores, point.scores)
        return self.drift > DRIFT or not self.steps_left

    def _take_hessian(self, point: Point) -> None:
        f = self.f
        factor = _sampled_hessian(f, point.scores, self.rows) if self.hessians_left else None
        if factor is None:
            raise SingularMatrixError
        self.pairs = SecantPairs(factor.solve)
        error = factor.solve(f.rounding_error(point))
        # A score is at most some thousand standard units of θ, so most fits need no closer look.
        if max(map(abs, error)) > NOISE_LIMIT / 1000 and not super().is_resolved(point):
            raise SingularMatrixError
        self.anchor, self.move, self.drift, self.steps_left = point, inf, 0.0, 5 * PATIENCE
        self.hessians_left -= 1


def sample_start(f: ElasticNetLoss, theta: Vector) -> tuple[Point, Callable[[Vector], Vector]]:
    """Return a point near a sample's optimum, if there are many rows, and a rough H⁻¹ there."""
    small = _subsample(f)
    if small is None:
        point = Point(f, theta)
        return point, _rough_inverse(f, point.scores)
    start, guess = sample_start(small, theta)
    near = minimise(QuasiNewton(guess), start, *_approach_plan(_hessian_plan(small)[1])).point
    return Point(f, near.theta), _rough_inverse(small, near.scores)


def _approach_plan(hessian_cost: float) -> tuple[float, int]:
    """Return the move and the count at which rough steps end: later if a Hessian is dear."""
    return SETTLED * min(1.0, 10 / hessian_cost), 8 + int(hessian_cost / 2)


def _subsample(f: ElasticNetLoss) -> ElasticNetLoss | None:
    """Return the objective on a few rows, with each class well represented, if there are many."""
    n, labels, K = f.X.n_rows, f.family.labels, max(2, f.family.n_scores)
    wanted = max(n / 14, 2.5 * sqrt(n * f.size), 15 * f.size, 300)
    if n < 4 * wanted:
        return None
    chances = [min(1.0, wanted / K / max(1, labels.count(k))) for k in range(K)]
    drawn = _draw(list(map(chances.__getitem__, labels)))
    weights = [f.weights[i] / chances[labels[i]] for i in drawn]
    # A slight ridge, since a few rows can be separated where the whole is not.
    ridge = min(weights) / 2
    l2, l1 = [l2 + ridge for l2 in f.l2[: f.width]], f.l1[: f.width]
    family, offset = family_by_odds([labels[i] for i in drawn], K), f.offset
    offset = offset and [offset[i] for i in drawn]
    return ElasticNetLoss(f.X.take(drawn), family, weights, l2, l1, f.intercept, offset)


def _rough_inverse(f: ElasticNetLoss, scores: Matrix) -> Callable[[Vector], Vector]:
    """Return g → H⁻¹g, roughly, for about the cost of a gradient: one matrix serves every class."""
    K, rows = f.family.n_scores, f.X.n_rows
    weights = scaled(1 / max(1, K - 1), map(sum, zip(*HessianProduct(f, scores).own_curvatures())))
    if f.X.is_dense and rows < 48 * f.width:
        rows = min(rows, int(rows * K / _gram_cost(f.width)) + 1)
    G, total = _sampled(f.X, rows).gram(weights), sum(weights)
    for j, row in enumerate(G):
        # Too few rows make some directions look flat, and a column of theirs may be all zero.
        row[j] += f.width / rows * (row[j] + total) / 8 + f.l2[j]
    factor = Cholesky(G, LEAST_PIVOT)
    return lambda g: [d for part in f.rows_of(g) for d in factor.solve(part)]


def _hessian_plan(f: ElasticNetLoss) -> tuple[int, float]:
    """Return the rows for each Gram matrix of the Hessian, and its cost in gradients.

    Fewer rows cost less, and the steps around their Hessian shrink more slowly.
    """
    n, K = f.X.n_rows, f.family.n_scores
    factoring = f.size**3 / 12 / (K * sum(map(len, f.X.columns)))
    if not f.X.is_dense:
        return n, 1 + factoring
    pairs = max(1, (K - 1) / 2)  # of classes, for each class
    whole = _gram_cost(f.width) * pairs

    def cost(rows: int) -> float:
        rate = sqrt(f.width / pairs * (1 / rows - 0.99 / n))  # the drift leaves a hundredth
        return whole * rows / n + (rows < n) + log(1e-7) / log(min(rate, 0.5))

    samples = [n // k for k in (2, 3, 4, 6, 8, 12, 16) if n // k * pairs > 4 * f.width]
    rows = min([n, *samples], key=cost)
    return rows, whole * rows / n + factoring


def _sampled_hessian(f: ElasticNetLoss, scores: Matrix, rows: int) -> Cholesky | None:
    """Return the factors from about this many rows or, failing that, from all; None if singular."""
    for size in sorted({rows, f.X.n_rows}):
        factor = Cholesky(f.on_design(_sampled(f.X, size)).invertible_hessian(scores), LEAST_PIVOT)
        if not factor.dependent:
            return factor
    return None


def _sampled(X: DenseDesign, rows: int) -> DenseDesign:
    return _SampledDesign(X, rows) if rows < X.n_rows else X


class _SampledDesign(DenseDesign):
    """X, whose Gram matrix is estimated from about `count` rows.

    A row is drawn in proportion to what it adds to the trace. So the few rows of a rare flag,
    which are large once it is scaled, are always drawn.
    """

    def __init__(self, whole: DenseDesign, count: int) -> None:
        super().__init__(whole.columns, whole.n_rows)
        self.whole, self.squares, self.count = whole, whole.row_squares, count

    def gram(self, v: Sequence[float]) -> Matrix:
        parts = products(v, self.squares)
        certain = sum(parts) / self.count
        drawn = _draw(parts, certain)
        # Each weight is divided by its row's chance of being drawn.
        return self.whole.take(drawn).gram([max(v[i], certain / self.squares[i]) for i in drawn])


def _draw(chances: Vector, certain: float = 1.0) -> list[int]:
    """Return rows drawn by these chances, evenly along every run and every stride."""
    tickets = [i * GOLDEN_RATIO % 1.0 * certain for i in range(1, min(len(chances), TICKETS) + 1)]
    return list(compress(count(), map(lt, cycle(tickets), chances)))


def _gram_cost(width: int) -> float:
    """Return the time of a Gram matrix, in gradients."""
    return width / 8
