"""The core's objective in decimal arithmetic, for problems that floats cannot resolve."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext

from ..core.families import Binary, Softmax
from ..core.objective import PenalisedLoss
from ..core.vectors import Matrix, Vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from contextlib import AbstractContextManager
    from typing import Any


def decimal_digits(digits: int) -> AbstractContextManager[Any]:
    """Return a context with this many digits, whatever the program's own context is."""
    return localcontext(Context(digits, "ROUND_HALF_EVEN", MIN_EMIN, MAX_EMAX, traps=[]))


def as_decimal(x: float) -> Any:
    """Return x exactly. It is typed Any because the core says `float` for any real number."""
    return Decimal(x)


def _as_floats(scores: Matrix) -> Matrix:
    # The line search needs no more of a loss than a float holds; the slopes need every digit.
    return [list(map(float, row)) for row in scores]


class PreciseBinary(Binary):
    @staticmethod
    def sigmoid(z: Any) -> Any:
        return 1 / (1 + Decimal(-z).exp())

    def losses(self, scores: Matrix) -> Vector:
        return list(map(as_decimal, super().losses(_as_floats(scores))))


class PreciseSoftmax(Softmax):
    @staticmethod
    def softmax(scores: Sequence[Any]) -> list[Any]:
        top = max(scores)
        terms = [Decimal(z - top).exp() for z in scores]
        total = sum(terms)
        return [term / total for term in terms]

    def losses(self, scores: Matrix) -> Vector:
        own = [scores[y][i] for i, y in enumerate(self.labels)]
        gaps = [[z - base for z, base in zip(row, own)] for row in scores]
        return list(map(as_decimal, super().losses(_as_floats(gaps))))


class PreciseLoss(PenalisedLoss):
    @property
    def resolution(self) -> Any:  # type: ignore[override]
        return 1000 * (Decimal(1).next_plus() - 1)
