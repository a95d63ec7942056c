"""The two models: each row's loss, and its slope and curvature in that row's scores.

`scores` holds one list for each row of coefficients, with one number for each row of data.
"""

from __future__ import annotations

from itertools import combinations

from .special import categorical_cross_entropy, log1pexp, sigmoid, softmax
from .vectors import Matrix, Vector, products

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    # (c, v) adds v[i]·ccᵀ to row i's second derivative; c is given by its non-zeros.
    Curve = tuple[dict[int, int], Vector]


class Binary:
    """Two classes and one score z, with P(y = 1) = σ(z). [FIT-1]"""

    n_scores = 1
    largest_curvature = 0.25
    sigmoid = staticmethod(sigmoid)

    def __init__(self, labels: Sequence[int]) -> None:
        self.labels = labels
        self.signs = [1 - 2 * y for y in labels]  # s·z is the score of the wrong class

    def losses(self, scores: Matrix) -> Vector:
        """Return −log P(y) = log(1 + exp(s·z))."""
        return [log1pexp(s * z) for s, z in zip(self.signs, scores[0])]

    def slopes(self, scores: Matrix) -> Matrix:
        """Return p − y, as s·σ(s·z): subtracting would lose the tail."""
        return [[s * self.sigmoid(s * z) for s, z in zip(self.signs, scores[0])]]

    def curvatures(self, scores: Matrix) -> Iterator[Curve]:
        """Yield p·(1 − p) = σ(z)·σ(−z)."""
        yield {0: 1}, [self.sigmoid(z) * self.sigmoid(-z) for z in scores[0]]


class Softmax:
    """K classes and K scores, with P(y = k) = softmax(z)ₖ. [FIT-6]"""

    largest_curvature = 0.5
    softmax = staticmethod(softmax)

    def __init__(self, labels: Sequence[int], n_classes: int) -> None:
        self.labels = labels
        self.n_scores = n_classes

    def probabilities(self, scores: Matrix) -> Matrix:
        """Return p, one list for each class."""
        return [list(p) for p in zip(*map(self.softmax, zip(*scores)))]

    def losses(self, scores: Matrix) -> Vector:
        """Return −log P(y)."""
        return list(map(categorical_cross_entropy, zip(*scores), self.labels))

    def slopes(self, scores: Matrix) -> Matrix:
        """Return pₖ − [y = k]. The true class gets minus the others' sum, which keeps the tail."""
        slopes = self.probabilities(scores)
        for i, y in enumerate(self.labels):
            slopes[y][i] = 0
        for i, (y, others) in enumerate(zip(self.labels, map(sum, zip(*slopes)))):
            slopes[y][i] = -others
        return slopes

    def curvatures(self, scores: Matrix) -> Iterator[Curve]:
        """Yield diag(p) − ppᵀ as Σ pⱼ·pₖ·(eⱼ − eₖ)(eⱼ − eₖ)ᵀ over pairs j < k: nothing cancels."""
        p = self.probabilities(scores)
        for j, k in combinations(range(self.n_scores), 2):
            yield {j: 1, k: -1}, products(p[j], p[k])
