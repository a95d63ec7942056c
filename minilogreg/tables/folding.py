"""Cross-validation of a table model, with gaps filled and penalties chosen inside the folds."""

from __future__ import annotations

from ..reference import InputError
from ..selection.search import choose_penalty, cross_validate
from .columns import CategoryColumn
from .messages import list_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..inputs.columns import Columns
    from ..metrics.evaluation import Evaluation
    from ..model import LogisticRegression
    from ..selection.search import PenaltyChoice, ProgressHook
    from .training import TableSettings, TableTraining


class FoldMaker:
    """Encodes the rows of a fold by what its training rows alone would teach."""

    def __init__(self, settings: TableSettings, data: TableTraining) -> None:
        self.settings, self.data, self.y = settings, data, data.labels()
        self.lacking: set[str] = set()  # the levels that some fold's training rows lack

    def prepare(self, train: Sequence[int], test: Sequence[int]) -> tuple[Columns, Columns]:
        data, scaled = self.data, self.settings.standardize
        known, new = ([[read[i] for i in rows] for read in data.values] for rows in (train, test))
        encoding = data.filled(known, data.weights and [data.weights[i] for i in train])
        lacking = [
            f"{column.name}={column.levels[code]}"
            for column, seen, met in zip(encoding.columns, known, new)
            if isinstance(column, CategoryColumn)
            for code in sorted(set(met).difference(seen))
            if code >= 0
        ]
        if lacking and not (self.settings.l1 or self.settings.l2):
            raise InputError(
                f"it holds every row of {list_cells(lacking)}, leaving none to learn from; "
                "pool rare levels with rare=10, or set l2"
            )
        self.lacking.update(lacking)
        return encoding.expand(known, len(train), scaled), encoding.expand(new, len(test), scaled)

    def choose(
        self,
        template: LogisticRegression,
        penalty: str,
        rows: Sequence[int],
        weights: Sequence[float] | None,
        progress: ProgressHook | None = None,
    ) -> PenaltyChoice:
        """Choose the penalty by cross-validation within these rows."""

        def prepare(train: list[int], test: list[int]) -> tuple[Columns, Columns]:
            return self.prepare([rows[i] for i in train], [rows[i] for i in test])

        settings, y = self.settings, [self.y[i] for i in rows]
        return choose_penalty(
            template,
            None,
            y,
            penalty,
            None,
            weights,
            settings.folds,
            settings.seed,
            progress,
            prepare=prepare,
            counts=settings.counts is not None,
        )


class TableValidation:
    """A table model's cross-validated `probabilities`, a row for each row used.

    A row has None if its fold was refused; `failures` says which and why.
    """

    def __init__(
        self,
        maker: FoldMaker,
        template: LogisticRegression,
        chosen: str | None,
        progress: ProgressHook | None,
    ) -> None:
        """`chosen` names the penalty that is chosen afresh in each fold, if one is."""
        settings = maker.settings
        rows: list[int] = []

        def prepare(train: list[int], test: list[int]) -> tuple[Columns, Columns]:
            rows[:] = train
            return maker.prepare(train, test)

        def tune(X: Columns, y: list[Any], weights: list[float] | None) -> LogisticRegression:
            if chosen is None:
                return template
            best = FoldMaker(settings, maker.data).choose(template, chosen, rows, weights).best
            return type(template)(**{**template.get_params(), chosen: best})

        self._result = cross_validate(
            template,
            None,
            maker.y,
            maker.data.weights,
            settings.folds,
            settings.seed,
            progress,
            prepare=prepare,
            counts=settings.counts is not None,
            tune=tune,
        )
        self.classes = maker.data.target.levels
        self.probabilities = self._result.probabilities
        self.failures = self._result.failures
        self._threshold, self._lacking = settings.threshold, sorted(maker.lacking)

    def evaluation(self, threshold: float | None = None) -> Evaluation | None:
        """Return the metrics of all the folds together, or None if no fold was scored."""
        cut = self._threshold if threshold is None else threshold
        result = self._result.evaluation(cut, names=self.classes)
        if result is not None and self._lacking:
            result.notes.append(
                f"All the rows of {list_cells(self._lacking)} fell in one fold, so they were "
                "scored by a model that had not seen their level."
            )
        return result
