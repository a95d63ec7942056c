"""What a sample of the rows can stand in for: a start, and the Hessian."""

from __future__ import annotations

from itertools import compress, count, cycle
from math import log, sqrt
from operator import lt

from ..core.matrix import Design
from ..core.objective import Curvature, PenalisedLoss, Point
from ..reference import Matrix, Vector, products, scaled
from .by_odds import BinaryByOdds, SoftmaxByOdds
from .implicit import recast
from .kernels import CosineDesign
from .sparse import gatherer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

GOLDEN = (sqrt(5.0) - 1.0) / 2.0
QUICK_RESOLUTION = 1e-9
TICKETS = 1597  # a Fibonacci number, so that they repeat without a seam


def subsample(objective: PenalisedLoss) -> PenalisedLoss | None:
    """Return the objective on a few rows, with each class well represented, if there are many."""
    X, family = objective.X, objective.family
    n, size = X.n_rows, objective.size
    wanted = max(n / 14, 2.5 * sqrt(n * size), 15 * size, 300)
    if not isinstance(X, CosineDesign) or n < 4 * wanted:
        return None
    K = max(2, family.n_scores)
    chances = [min(1.0, wanted / K / max(1, family.labels.count(k))) for k in range(K)]
    drawn = _draw(list(map(chances.__getitem__, family.labels)))
    labels = [family.labels[i] for i in drawn]
    weights = [objective.weights[i] / chances[y] for i, y in zip(drawn, labels)]
    # A slight ridge, since a few rows can be separated where the whole is not.
    ridge = min(weights) / 2
    l2 = [l2 + ridge for l2 in objective.l2[: objective.width]]
    small = BinaryByOdds(labels) if K == 2 else SoftmaxByOdds(labels, K)
    return PenalisedLoss(_rows_of(X, drawn), small, weights, l2, objective.l1[: objective.width])


def rough_inverse(objective: PenalisedLoss, point: Point) -> Callable[[Vector], Vector]:
    """Return g → H⁻¹g, roughly, for about the cost of a gradient: one matrix serves every class."""
    X, K, width = objective.X, objective.family.n_scores, objective.width
    curves = [v for _, v in objective.family.curvatures(point.scores)]
    typical = curves[0] if K == 1 else scaled(2 / (K - 1), map(sum, zip(*curves)))
    weights = products(objective.weights, typical)
    rows = X.n_rows
    if isinstance(X, CosineDesign) and rows < 48 * width:
        rows = min(rows, int(rows * K / _gram_cost(width)) + 1)
        X = _SampledDesign(X, rows) if rows < X.n_rows else X
    G = X.gram(weights)
    total = sum(weights)
    for j, row in enumerate(G):
        # Too few rows make some directions look flat, and a column of theirs may be all zero.
        row[j] += width / rows * (row[j] + total) / 8 + objective.l2[j]
    inverse = Curvature(G, QUICK_RESOLUTION).solve
    return lambda g: [d for part in objective.rows_of(g) for d in inverse(part)]


def hessian_plan(objective: PenalisedLoss) -> tuple[int, float]:
    """Return the rows for each Gram matrix of the Hessian, and its cost in gradients.

    Fewer rows cost less, and the steps around their Hessian shrink more slowly.
    """
    X, K, width = objective.X, objective.family.n_scores, objective.width
    n, pairs = X.n_rows, max(1, (K - 1) / 2)  # of classes, for each class
    whole = _gram_cost(width) * pairs if isinstance(X, CosineDesign) else 1.0
    factoring = objective.size**3 / 12 / (K * sum(map(len, X.columns)))

    def cost(rows: int) -> float:
        rate = sqrt(width / pairs * (1 / rows - 0.99 / n))  # the drift leaves a hundredth
        return whole * rows / n + (rows < n) + log(1e-7) / log(min(rate, 0.5))

    samples = [n // k for k in (2, 3, 4, 6, 8, 12, 16) if n // k * pairs > 4 * width]
    rows = min([n, *samples], key=cost) if isinstance(X, CosineDesign) else n
    return rows, whole * rows / n + factoring


def sampled_curvature(objective: PenalisedLoss, point: Point, rows: int) -> Curvature:
    """Return the Hessian of about this many rows or, if that is singular, of them all."""
    X = objective.X
    if isinstance(X, CosineDesign) and rows < X.n_rows:
        H = recast(objective, _SampledDesign(X, rows)).curvature(point.scores).H
        if not (sampled := Curvature(H, QUICK_RESOLUTION)).singular():
            return sampled
    return Curvature(objective.curvature(point.scores).H, QUICK_RESOLUTION)


class _SampledDesign(Design):
    """X, whose Gram matrix is estimated from about `count` rows.

    A row is drawn in proportion to what it adds to the trace. So the few rows of a rare flag,
    which are large once it is scaled, are always drawn.
    """

    def __init__(self, whole: CosineDesign, count: int) -> None:
        super().__init__(whole.columns, whole.n_rows)
        self.whole, self.count = whole, count

    def gram(self, weights: Sequence[float]) -> Matrix:
        squares = self.whole.row_squares
        parts = products(weights, squares)
        cut = sum(parts) / self.count
        drawn = _draw(parts, cut)
        # Each weight is divided by its row's chance of being drawn.
        return _rows_of(self, drawn).gram([max(weights[i], cut / squares[i]) for i in drawn])


def _draw(chances: Vector, certain: float = 1.0) -> list[int]:
    """Return rows drawn by these chances, evenly along every run and every stride."""
    tickets = [i * GOLDEN % 1.0 * certain for i in range(1, min(len(chances), TICKETS) + 1)]
    return list(compress(count(), map(lt, cycle(tickets), chances)))


def _rows_of(X: Design, rows: list[int]) -> CosineDesign:
    return CosineDesign(list(map(gatherer(rows), X.columns)), len(rows))


def _gram_cost(width: int) -> float:
    """Return the time of a Gram matrix, in gradients."""
    return width * (width + 10) / (8 * width + 80)
