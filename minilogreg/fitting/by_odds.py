"""The core's families, from one exponential for each row and class rather than several calls.

Everything follows from e, the odds of another class against the row's own. No form here
subtracts, so the tails keep their digits. Where e overflows, the core's own forms take over.
"""

from __future__ import annotations

from math import exp, log1p
from operator import getitem, mul, sub, truediv

from ..core.families import Binary, Softmax
from ..reference import Matrix, Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ..core.families import Curve


class BinaryByOdds(Binary):
    def __init__(self, labels: Sequence[int]) -> None:
        self.labels = labels
        self.signs = list(map((1.0, -1.0).__getitem__, labels))  # floats multiply faster

    def _odds(self, scores: Matrix) -> Vector:
        return list(map(exp, map(mul, self.signs, scores[0])))

    def losses_and_slopes(self, scores: Matrix) -> tuple[Iterable[float], Matrix]:
        """Return log(1 + e), and ±e / (1 + e)."""
        try:
            odds = self._odds(scores)
        except OverflowError:
            return super().losses_and_slopes(scores)
        return map(log1p, odds), [[s * e / (1.0 + e) for s, e in zip(self.signs, odds)]]

    def curvatures(self, scores: Matrix) -> Iterator[Curve]:
        """Yield e / (1 + e)²."""
        try:
            return iter([({0: 1}, [e / (1.0 + e) / (1.0 + e) for e in self._odds(scores)])])
        except OverflowError:
            return super().curvatures(scores)


class SoftmaxByOdds(Softmax):
    def losses_and_slopes(self, scores: Matrix) -> tuple[Iterable[float], Matrix]:
        """Return log(1 + Σ e), and eₖ / (1 + Σ e), with −Σ e in the place of the row's own."""
        own = list(map(getitem, zip(*scores), self.labels))
        try:
            odds = [list(map(exp, map(sub, z, own))) for z in scores]
        except OverflowError:
            return super().losses_and_slopes(scores)
        for i, y in enumerate(self.labels):
            odds[y][i] = 0.0
        against = list(map(sum, zip(*odds)))
        for i, y in enumerate(self.labels):
            odds[y][i] = -against[i]
        totals = [1.0 + e for e in against]
        return map(log1p, against), [list(map(truediv, e, totals)) for e in odds]
