"""The core's objective in decimal arithmetic, for problems that floats cannot resolve."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from math import log1p

from ..core.families import Binary, Softmax
from ..core.objective import PenalisedLoss
from ..reference import log1pexp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Any


def decimal_digits(digits: int) -> AbstractContextManager[Any]:
    """Return a context with this many digits, whatever the program's own context is."""
    return localcontext(Context(digits, "ROUND_HALF_EVEN", MIN_EMIN, MAX_EMAX, traps=[]))


def as_decimal(x: float) -> Any:
    """Return x exactly. It is typed Any because the core says `float` for any real number."""
    return Decimal(x)


# The slopes need every digit. The line search needs no more of a loss than a float holds.
class PreciseBinary(Binary):
    @staticmethod
    def log1pexp(z: Any) -> Any:
        return Decimal(log1pexp(float(z)))

    @staticmethod
    def sigmoid(z: Any) -> Any:
        return 1 / (1 + Decimal(-z).exp())

    @staticmethod
    def sigmoid_derivative(z: Any) -> Any:
        e = Decimal(-abs(z)).exp()
        return e / (1 + e) ** 2


class PreciseSoftmax(Softmax):
    @staticmethod
    def exp(z: Any) -> Any:
        return Decimal(z).exp()

    @staticmethod
    def log1p(x: Any) -> Any:
        return Decimal(log1p(x))


class PreciseLoss(PenalisedLoss):
    @property
    def resolution(self) -> Any:  # type: ignore[override]
        return 1000 * (Decimal(1).next_plus() - 1)
