"""The two models: each row's loss, and its slope and curvature in that row's scores.

`scores` holds one list for each row of coefficients, with one number for each row of data.
"""

from __future__ import annotations

from itertools import combinations
from math import exp, log1p
from operator import sub, truediv

from ..reference import Matrix, Vector, log1pexp, products, sigmoid, sigmoid_derivative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    # (c, v) adds v[i]·ccᵀ to row i's second derivative; c is given by its non-zeros.
    Curve = tuple[dict[int, int], Vector]


class Binary:
    """Two classes and one score z, with P(y = 1) = σ(z). [FIT-1]"""

    n_scores = 1
    largest_curvature = 0.25
    log1pexp = staticmethod(log1pexp)
    sigmoid = staticmethod(sigmoid)
    sigmoid_derivative = staticmethod(sigmoid_derivative)

    def __init__(self, labels: Sequence[int]) -> None:
        self.labels = labels
        self.signs: Vector = [1 - 2 * y for y in labels]  # u = s·z is the wrong class's score

    def losses_and_slopes(self, scores: Matrix) -> tuple[Iterable[float], Matrix]:
        """Return −log P(y) = log(1 + eᵘ), and p − y as s·σ(u): subtracting would lose the tail."""
        u = products(self.signs, scores[0])
        return list(map(self.log1pexp, u)), [products(self.signs, map(self.sigmoid, u))]

    def curvatures(self, scores: Matrix) -> Iterator[Curve]:
        """Yield p·(1 − p) = σ′(z)."""
        yield {0: 1}, list(map(self.sigmoid_derivative, scores[0]))


class Softmax:
    """K classes and K scores, with P(y = k) = softmax(z)ₖ. [FIT-6]"""

    largest_curvature = 0.5
    exp = staticmethod(exp)
    log1p = staticmethod(log1p)

    def __init__(self, labels: Sequence[int], n_classes: int) -> None:
        self.labels = labels
        self.n_scores = n_classes

    def _terms(self, scores: Matrix) -> tuple[Vector, Matrix]:
        """Return each row's largest score m, and eₖ = exp(zₖ − m), which cannot overflow."""
        top = list(map(max, *scores))
        return top, [list(map(self.exp, map(sub, z, top))) for z in scores]

    def probabilities(self, scores: Matrix) -> Matrix:
        """Return pₖ = eₖ / Σ e, one list for each class."""
        _, terms = self._terms(scores)
        totals = list(map(sum, zip(*terms)))
        return [list(map(truediv, e, totals)) for e in terms]

    def losses_and_slopes(self, scores: Matrix) -> tuple[Iterable[float], Matrix]:
        """Return −log P(y) = m − z_y + log Σ e, and pₖ − [y = k].

        The other classes' terms are summed apart from the true one's, which would swamp them.
        """
        top, terms = self._terms(scores)
        losses, totals = [], []
        for i, (y, row) in enumerate(zip(self.labels, zip(*terms))):
            own, others = row[y], sum(row[:y] + row[y + 1 :])
            losses.append(top[i] - scores[y][i] + self.log1p(own - 1 + others))
            totals.append(own + others)
            terms[y][i] = -others
        return losses, [list(map(truediv, e, totals)) for e in terms]

    def curvatures(self, scores: Matrix) -> Iterator[Curve]:
        """Yield diag(p) − ppᵀ as Σ pⱼ·pₖ·(eⱼ − eₖ)(eⱼ − eₖ)ᵀ over pairs j < k: nothing cancels."""
        p = self.probabilities(scores)
        for j, k in combinations(range(self.n_scores), 2):
            yield {j: 1, k: -1}, products(p[j], p[k])
