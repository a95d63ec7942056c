"""The reference's two models, a column at a time, from one exponential for each row and class.

Everything follows from e, the odds of another class against the row's own. No form here
subtracts, so the tails keep their digits. Where e overflows, the reference's own forms take over.
"""

from __future__ import annotations

from math import exp, log1p
from operator import getitem, mul, sub, truediv

from ..reference import LARGE_SCORE, Binary, Matrix, Softmax, Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence


def family_by_odds(labels: Sequence[int], n_classes: int) -> Softmax:
    return BinaryByOdds(labels) if n_classes == 2 else SoftmaxByOdds(labels, n_classes)


class BinaryByOdds(Binary):
    def __init__(self, labels: Sequence[int]) -> None:
        super().__init__(labels)
        self.signs = list(map((1.0, -1.0).__getitem__, labels))
        self._latest: tuple[Matrix, Vector] = [], []

    def _odds(self, scores: Matrix) -> Vector:
        """Return e for each row, or nothing if one overflows."""
        if self._latest[0] is not scores:
            try:
                self._latest = scores, list(map(exp, map(mul, self.signs, scores[0])))
            except OverflowError:
                self._latest = scores, []
        return self._latest[1]

    def losses(self, scores: Matrix) -> Vector:
        """Return log(1 + e)."""
        return list(map(log1p, self._odds(scores))) or super().losses(scores)

    def slopes(self, scores: Matrix) -> Matrix:
        """Return ±e / (1 + e)."""
        r = [sign * e / (1.0 + e) for sign, e in zip(self.signs, self._odds(scores))]
        return [r] if r else super().slopes(scores)

    def curvatures(self, scores: Matrix) -> Iterator[tuple[dict[int, int], Vector]]:
        """Yield e / (1 + e)²."""
        v = [e / (1.0 + e) / (1.0 + e) for e in self._odds(scores)]
        yield from [({0: 1}, v)] if v else super().curvatures(scores)

    def largest_move(self, before: Matrix, after: Matrix) -> float:
        if _has_large_score(before):
            return super().largest_move(before, after)
        return _largest_size(list(map(sub, after[0], before[0])))


class SoftmaxByOdds(Softmax):
    _latest: tuple[Matrix, Matrix, Vector] = [], [], []

    def _odds(self, scores: Matrix) -> tuple[Matrix, Vector]:
        """Return eₖ, with 0 for the row's own class, and Σ e; or nothing if one overflows."""
        if self._latest[0] is not scores:
            own = list(map(getitem, zip(*scores), self.labels))
            try:
                odds = [list(map(exp, map(sub, z, own))) for z in scores]
            except OverflowError:
                return [], []
            for i, y in enumerate(self.labels):
                odds[y][i] = 0.0
            self._latest = scores, odds, list(map(sum, zip(*odds)))
        return self._latest[1:]

    def _shares(self, scores: Matrix, own: Vector) -> Matrix:
        """Return eₖ / (1 + Σ e), with these numbers in the place of the own class's e."""
        odds, against = self._odds(scores)
        totals = [1.0 + e for e in against]
        shares = [list(map(truediv, e, totals)) for e in odds]
        for i, (y, share) in enumerate(zip(self.labels, map(truediv, own, totals))):
            shares[y][i] = share
        return shares

    def probabilities(self, scores: Matrix) -> Matrix:
        return self._shares(scores, [1.0] * len(self.labels)) or super().probabilities(scores)

    def losses(self, scores: Matrix) -> Vector:
        """Return log(1 + Σ e)."""
        return list(map(log1p, self._odds(scores)[1])) or super().losses(scores)

    def slopes(self, scores: Matrix) -> Matrix:
        return self._shares(scores, [-e for e in self._odds(scores)[1]]) or super().slopes(scores)

    def largest_move(self, before: Matrix, after: Matrix) -> float:
        if _has_large_score(before, LARGE_SCORE / 2):
            return super().largest_move(before, after)
        moves = [list(map(sub, new, old)) for new, old in zip(after, before)]
        likeliest = [z.index(max(z)) for z in zip(*before)]
        base = list(map(getitem, zip(*moves), likeliest))
        return max(_largest_size(list(map(sub, move, base))) for move in moves)


def _has_large_score(scores: Matrix, limit: float = LARGE_SCORE) -> bool:
    return max(map(_largest_size, scores)) > limit


def _largest_size(values: Vector) -> float:
    return max(max(values), -min(values))
