"""Proof that the classes are separated, so that the loss has no minimum.

A row's *lead* over another class is its own class's score minus that class's. The classes are
separated if some direction in θ shortens no lead and lengthens some: completely if it lengthens
all. Newton's steps tend to such a direction, so they suggest it; the rows then confirm it.
"""

from __future__ import annotations

from itertools import compress, cycle
from math import inf
from operator import not_

from ..core.objective import Curvature, PenalisedLoss, Point
from ..reference import Matrix, Vector, minus
from .directions import Magnitudes, null_direction
from .implicit import HessianProduct, zero_sum

TIED_WITHIN = 1e-10  # a change of a lead, against the size of the terms that make it
SATURATED = 25.0  # a lead this long no longer steers Newton's steps


class Separated(Exception):
    """The verdict: how many leads grow without end, of how many, and each column's part in it."""

    def __init__(self, growing: int, leads: int, parts: Vector) -> None:
        super().__init__(growing, leads, parts)
        self.growing = growing
        self.complete = growing == leads
        self.parts = parts


def leads_of(objective: PenalisedLoss, scores: Matrix) -> Vector:
    """Return each row's lead over the next class in turn, then over the one after, and so on."""
    labels, K = objective.family.labels, len(scores)
    if K == 1:
        return [z if y else -z for z, y in zip(scores[0], labels)]
    rows = list(zip(*scores))
    return [z[y] - z[(y + k) % K] for k in range(1, K) for z, y in zip(rows, labels)]


def check_separation(objective: PenalisedLoss, before: Point, after: Point) -> None:
    """Raise Separated if this Newton step, or the point that it reached, leads to a proof."""
    leads = leads_of(objective, after.scores)
    if min(leads) > 1e-3:
        raise _verdict(objective, Magnitudes(objective.X), after.theta, len(leads))
    gains = minus(leads, leads_of(objective, before.scores))
    rising = [gain > 0.05 for gain in gains]
    lost = [rises or lead > SATURATED for rises, lead in zip(rising, leads)]
    if max(gains) < 0.5 or all(lost) or min(compress(gains, map(not_, lost))) < -0.01:
        return

    # Go to the limit in which those leads are infinite. The rest must have an optimum of their
    # own, so that no direction can separate them: they are tied.
    scores = _in_the_limit(objective, after.scores, lost)
    resolution = objective.number(1e-10 if objective.number is float else 1e-18)
    H = Curvature(objective.curvature(scores).H, resolution)
    gradient = objective.pull_back(objective.family.losses_and_slopes(scores)[1], after.theta)
    moves = leads_of(objective, objective.scores(H.solve(gradient)))
    if not H.singular() or max(map(abs, compress(moves, map(not_, lost)))) >= 0.25:
        return

    # Take from the step, and from θ itself, the part that leaves the tied leads as they are.
    magnitudes, product = Magnitudes(objective.X), HessianProduct(objective, scores)
    proofs = []
    for start in (minus(after.theta, before.theta), after.theta):
        direction = zero_sum(null_direction(H.solve, product, start), objective.shifts())
        signs = _signs_of_gains(objective, magnitudes, direction)
        if min(signs) == 0 and all(compress(signs, rising)):
            proofs.append((sum(signs), direction))
    if proofs:
        growing, direction = max(proofs, key=lambda proof: proof[0])
        raise _verdict(objective, magnitudes, direction, growing)


def _signs_of_gains(
    objective: PenalisedLoss, magnitudes: Magnitudes, direction: Vector
) -> list[int]:
    """Return 1, 0 or −1 for each lead that the direction lengthens, leaves or shortens."""
    sizes = magnitudes.of([max(map(abs, d)) for d in zip(*objective.rows_of(direction))])
    gains = map(float, leads_of(objective, objective.scores(direction)))
    slack = cycle([TIED_WITHIN * size for size in sizes])
    return [(gain > e) - (gain < -e) for gain, e in zip(gains, slack)]


def _in_the_limit(objective: PenalisedLoss, scores: Matrix, lost: list[bool]) -> Matrix:
    labels, K, far = objective.family.labels, len(scores), objective.number(inf)
    limit = [list(z) for z in scores]
    for place in compress(range(len(lost)), lost):
        k, i = divmod(place, len(labels))
        limit[(labels[i] + k + 1) % K][i] = far if K == 1 and labels[i] else -far
    return limit


def _verdict(
    objective: PenalisedLoss, magnitudes: Magnitudes, direction: Vector, growing: int
) -> Separated:
    rows = objective.rows_of(direction)
    spans = [abs(d[0]) if len(d) == 1 else max(d) - min(d) for d in zip(*rows)]
    parts = [float(span * size) for span, size in zip(spans, magnitudes.typical)]
    return Separated(growing, objective.X.n_rows * max(1, len(rows) - 1), parts)
