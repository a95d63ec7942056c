"""The ways in which a fit is refused."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class MinilogregError(ValueError):
    """The base of every refusal. Its message gives the place, the cause and the remedy."""


class InputError(MinilogregError):
    """The data or the settings are malformed, or past a stated limit."""


class SeparationError(MinilogregError):
    """The classes are separated, so no finite coefficients minimise the loss.

    `kind` is "complete" or "quasi-complete". `columns` holds the columns that separate the
    classes: their names where X has names, otherwise their positions.
    """

    def __init__(self, message: str, kind: str = "", columns: Sequence[object] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.columns = list(columns)


class ConvergenceError(MinilogregError):
    """The solver stopped short of the optimum. `coef` and `intercept` are its last iterate."""

    def __init__(
        self,
        message: str,
        coef: Sequence[Sequence[float]] = (),
        intercept: Sequence[float] = (),
        loss_history: Sequence[float] = (),
    ) -> None:
        super().__init__(message)
        self.coef = [list(row) for row in coef]
        self.intercept = list(intercept)
        self.loss_history = list(loss_history)


class SingularMatrixError(MinilogregError):
    """A linear system has no single solution, to working precision."""

    def __str__(self) -> str:
        return "solve: A is singular to working precision; remove the rows that others imply"


class AliasWarning(UserWarning):
    """A column is a combination of earlier ones, and its coefficient was set to 0."""
