"""The fit in few passes over the data: a start from a sample, then L-BFGS around a Hessian.

Only the gradient has to be exact. The Hessian may come from a sample of the rows and from an
earlier θ, and the claim of convergence still holds. The sample's Hessian H has full rank, and
its curvatures are within a factor e^DRIFT of the present ones. So a tiny step H⁻¹∇f corrects
the sample's residuals to a gradient of exactly zero without changing a sign, which proves that
an optimum exists and is near. Whatever this path cannot prove, it leaves to `careful`.
"""

from __future__ import annotations

from itertools import compress
from math import inf, nan

from ..core.families import Binary, Softmax
from ..core.matrix import Design
from ..core.objective import Curvature, PenalisedLoss, Point, largest_move
from ..core.solvers import Solution, lbfgs_steps, minimise
from ..core.vectors import Vector
from .implicit import recast
from .kernels import CosineDesign, tickets
from .noise import is_resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.solvers import Steps

DRIFT = 2.0  # how far a score may move before the Hessian is out of date
SETTLED = 0.5  # a Hessian taken once steps are this short will probably last
PATIENCE = 6  # steps on one Hessian that have not settled
QUICK_RESOLUTION = 1e-9


def quick_fit(exact: PenalisedLoss, theta: Vector, cold: bool, tol: float, limit: int) -> Solution:
    """Minimise a smooth objective from θ. If θ is `cold`, a sample's fit may replace it."""
    X = exact.X
    objective = recast(exact, CosineDesign(X.columns, X.n_rows) if type(X) is Design else X)
    small = _subsample(objective) if cold else None
    point = objective.at(quick_fit(small, theta, True, 0.5, 20).theta if small else theta)
    # Without a penalty, slow progress suggests separation, which only `careful` can judge.
    stages = 20 if any(objective.l2) else 4
    return minimise(point, _quick_steps(objective, point, stages), tol, limit)


def _quick_steps(objective: PenalisedLoss, point: Point, stages: int) -> Steps:
    for _ in range(stages):
        anchor, H = point, _sampled_curvature(objective, point)
        if not is_resolved(objective, anchor, H):
            break
        drift = inf
        for count, (point, move) in enumerate(lbfgs_steps(objective, anchor, H.solve), 1):
            if move > SETTLED and count < PATIENCE:
                yield point, inf
                continue
            drift += move
            if not drift <= DRIFT:
                drift = largest_move(anchor.scores, point.scores)
            if drift > DRIFT or count > 4 * PATIENCE:
                yield point, inf
                break
            yield point, move
    yield point, nan


def _sampled_curvature(objective: PenalisedLoss, point: Point) -> Curvature:
    """Return the Hessian of a sample of the rows or, if that is singular, of them all."""
    X = objective.X
    if isinstance(X, CosineDesign):
        wanted = max(X.n_rows // 8, 12 * objective.width, 1500)
        wanted //= max(1, objective.family.n_scores - 1)
        if 3 * wanted < 2 * X.n_rows:
            X.sample = wanted
            H = Curvature(objective.curvature(point.scores).H, QUICK_RESOLUTION)
            X.sample = X.n_rows
            if not H.singular():
                return H
    return Curvature(objective.curvature(point.scores).H, QUICK_RESOLUTION)


def _subsample(objective: PenalisedLoss) -> PenalisedLoss | None:
    """Return the objective on a few rows, with each class well represented, if there are many."""
    X, family = objective.X, objective.family
    wanted = max(X.n_rows // 12, 15 * objective.size, 300)
    if not isinstance(X, CosineDesign) or X.n_rows < 4 * wanted:
        return None
    K = max(2, family.n_scores)
    chances = [min(1.0, wanted / K / max(1, family.labels.count(k))) for k in range(K)]
    drawn = [u < chances[y] for u, y in zip(tickets(X.n_rows), family.labels)]
    labels = list(compress(family.labels, drawn))
    weights = [w / chances[y] for w, y in zip(compress(objective.weights, drawn), labels)]
    part = CosineDesign(list(zip(*compress(X.rows, drawn))), len(labels))
    # A slight ridge, since a few rows can be separated where the whole is not.
    ridge = min(weights) / 2
    l2 = [l2 + ridge for l2 in objective.l2[: objective.width]]
    small = Binary(labels) if K == 2 else Softmax(labels, K)
    return PenalisedLoss(part, small, weights, l2, objective.l1[: objective.width])
