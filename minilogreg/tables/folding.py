"""Cross-validation of a table model, with fills, knots and penalties learnt inside the folds."""

from __future__ import annotations

from ..inference.effects import alias_rules, rows_that_break
from ..model import LimitRegression
from ..selection.search import choose_penalty, cross_validate
from ..selection.splits import FoldDesign
from .columns import GAP_CODE, CategoryColumn
from .messages import list_cells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..inputs.columns import Columns
    from ..metrics.evaluation import Evaluation
    from ..model import LogisticRegression
    from ..selection.search import PenaltyChoice, ProgressHook
    from .roles import TableSettings
    from .terms import Expansion
    from .training import TableTraining


class _FoldRegression(LimitRegression):
    """Gives no score to a row unlike all the training rows, as when its level is not among them."""

    def undetermined(self, X: Any) -> list[bool]:
        unlike = rows_that_break(alias_rules(self.inference()).values(), X)
        return [is_open or i in unlike for i, is_open in enumerate(super().undetermined(X))]


class FoldMaker:
    """Encodes the rows of a fold by what its training rows alone would teach."""

    def __init__(self, settings: TableSettings, data: TableTraining) -> None:
        self.settings, self.data, self.y = settings, data, data.labels()
        self.lacking: set[str] = set()  # the levels that some fold's training rows lack

    def prepare(self, train: Sequence[int], test: Sequence[int]) -> FoldDesign:
        data = self.data
        known, new = ([[read[i] for i in rows] for read in data.values] for rows in (train, test))
        encoding = data.learnt(train, known)

        def expand(rows: Sequence[int], values: list[list[Any]]) -> Expansion:
            place = data.account.place_of_kept
            return encoding.expand(values, len(rows), data.standardize, lambda i: place(rows[i]))

        fitted, held = expand(train, known), expand(test, new)
        for column, seen, met in zip(encoding.columns, known, new):
            if isinstance(column, CategoryColumn):
                codes = set(met).difference(seen, [GAP_CODE])
                self.lacking.update(f"{column.name}={column.levels[code]}" for code in codes)
        return FoldDesign([fitted.X, held.X], [fitted.offset, held.offset])

    def options(self, rows: Sequence[int], weights: Any, progress: Any) -> dict[str, Any]:
        """Return the arguments by which these rows are dealt and judged."""
        settings, groups, trials = self.settings, self.data.groups, self.data.trials
        options: dict[str, Any] = {"sample_weight": weights, "progress": progress}
        options.update(folds=settings.folds, seed=settings.seed, y=[self.y[i] for i in rows])
        if "cluster" in groups:  # a label can be used again in another stratum
            options["cluster"] = [repr([each[i] for each in groups.values()]) for i in rows]
        options.update(counts=settings.counts is not None)
        return {**options, "trials": trials and [trials[i] for i in rows]}

    def choose(
        self,
        template: LogisticRegression,
        penalty: str,
        rows: Sequence[int],
        weights: Sequence[float] | None,
        progress: ProgressHook | None = None,
    ) -> PenaltyChoice:
        """Choose the penalty by cross-validation within these rows."""

        def prepare(train: list[int], test: list[int]) -> FoldDesign:
            return self.prepare([rows[i] for i in train], [rows[i] for i in test])

        options = self.options(rows, weights, progress)
        return choose_penalty(template, None, penalty=penalty, prepare=prepare, **options)


class TableValidation:
    """A table model's cross-validated `probabilities`, a row for each row used.

    A row has None if its fold was refused; `failures` says which and why. So have the
    `unscored` rows, which rest on a term that their fold's model could not estimate.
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
        rows: list[int] = []  # the training rows of the fold that was prepared last

        def prepare(train: list[int], test: list[int]) -> FoldDesign:
            rows[:] = train
            return maker.prepare(train, test)

        def tune(X: Columns, y: list[Any], weights: list[float] | None) -> LogisticRegression:
            model = _FoldRegression(**template.get_params())
            if chosen:
                choice = FoldMaker(settings, maker.data).choose(template, chosen, rows, weights)
                model.set_params(**{chosen: choice.best})
            return model

        options = maker.options(range(len(maker.y)), maker.data.weights, progress)
        self._result = cross_validate(template, None, prepare=prepare, tune=tune, **options)
        self.classes = maker.data.target.levels
        self.probabilities = self._result.probabilities
        self.failures, self.unscored = self._result.failures, self._result.unscored
        self._threshold = settings.threshold
        self._lacking = sorted(maker.lacking) if settings.l1 or settings.l2 else []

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
