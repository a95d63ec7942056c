"""Logistic regression on records: named columns, text categories and gaps."""

from __future__ import annotations

from itertools import compress
from math import fsum

from ..inputs.classes import with_classes
from ..inputs.columns import dense_column, mean_and_deviation
from ..inputs.limits import MAX_INTERVAL_COEFFICIENTS
from ..inputs.settings import check_switch
from ..inputs.text import printable_text
from ..model import LimitRegression, LogisticRegression
from ..reference import InputError, MinilogregError, SeparationError, decide
from .columns import CategoryColumn, NumberColumn, gap_reason
from .encoding import Encoding
from .messages import as_settings, count_of, list_cells, quote_cell
from .roles import TableSettings
from .rows import RowAccount, read_row_weights
from .table import position_names, table_from
from .training import TableTraining

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from ..fitting.limit import Constraint
    from ..inference.effects import ScoreErrors
    from ..inference.figures import Inference
    from ..inference.summary import Summary
    from ..metrics.evaluation import Evaluation
    from ..selection.search import PenaltyChoice, PenaltyPath, ProgressHook
    from .cells import Level
    from .encoding import TypedRows
    from .explaining import Explanation
    from .folding import TableValidation
    from .table import Table
    from .terms import Expansion

LEFT_OUT_HEADING = "Left out: "
_FILL_NOTE = (
    "The standard errors are too small, and the intervals too narrow: they take the {} for known."
)


class RowScores:
    """Each row's prediction and probabilities, or None for both and an entry in `reasons`.

    `assumed` counts the rows in which a cell was filled or not known, by what and where.
    """

    def __init__(
        self,
        predictions: list[Any],
        probabilities: list[Any],
        reasons: dict[int, str],
        assumed: Mapping[str, int],
    ) -> None:
        self.predictions, self.probabilities = predictions, probabilities
        self.reasons, self.assumed = reasons, assumed
        self.intervals: list[Any] = []


class TableModel(TableSettings):
    """A model of a `target` or a `formula`, fitted to a Table, a data frame or a list of records.

    `reference` maps a column to its reference level, and `costs` is (false alarm, miss).

    >>> rows = [{"dose": d, "ill": y} for d, y in zip([1, 2, 3, 4], ["no", "yes", "no", "yes"])]
    >>> TableModel("ill").fit(rows).predict([{"dose": 0}, {"dose": "5"}])
    ['no', 'yes']
    """

    classes_: list[Level]
    encoding_: Encoding
    estimator_: LogisticRegression
    response_: Encoding | None = None  # unless the response is just a column of classes
    separated_: Sequence[int] = ()  # the places of the rows in which a class is ruled out
    rows_: RowAccount | None = None
    penalty_choice_: PenaltyChoice | None = None
    average_: list[float] | None = None  # once `average_row` has worked it out
    rules_: list[Constraint] | None = None  # once `level_rules` has worked them out
    _data: TableTraining | None = None
    _fingerprint: int | None = None
    _errors: ScoreErrors | None = None

    @property
    def notes_(self) -> list[str]:
        """What was passed over or made good in reading the training rows."""
        notes: list[str] = vars(self).setdefault("notes_", [])
        return notes

    @property
    def left_out_(self) -> dict[str, str]:
        """Each column that was left out unasked, with why, and the setting that brings it back."""
        reasons: dict[str, str] = vars(self).setdefault("left_out_", {})
        return reasons

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            del vars(self)[name]
        self._data = self._fingerprint = self._errors = None

    def __getstate__(self) -> dict[str, Any]:
        self.average_row()
        self.level_rules()
        return {**vars(self), "_fingerprint": self.fingerprint(), "_errors": self.score_errors()}

    def set_threshold(
        self, threshold: float | None = None, costs: Sequence[float] | None = None
    ) -> TableModel:
        """Predict the positive class from `threshold`, or from where these `costs` are least."""
        self._take_threshold(threshold, costs)
        return self

    def fit(self, records: Any, progress: ProgressHook | None = None) -> TableModel:
        """Fit the model. `progress(done, total)` follows the choice of an "auto" penalty."""
        self._forget()
        if self.l1 == self.l2 == "auto":
            raise InputError("only one of l1 and l2 can be auto; give the other a number")
        data = TableTraining(self, table_from(records), self.notes_)
        del records  # the text takes more memory than the numbers
        self._check_threshold(data.target.levels)
        self.rows_ = data.account
        for name, (reason, setting) in data.left_out.items():
            self.left_out_[name] = f"{reason}; {as_settings(**{setting: [name]})} uses it"
            self.notes_.append(f"{LEFT_OUT_HEADING}{quote_cell(name)}, {self.left_out_[name]}.")
        settings: dict[str, Any] = {"l2": self.l2, "l1": self.l1, "firth": self.firth}
        settings["fit_intercept"] = data.encoding.terms.intercept
        settings["penalty_factor"] = data.penalty_factors()
        design, choice = data.design(), None
        try:
            if "auto" in (self.l1, self.l2):
                from .folding import FoldMaker

                penalty = "l1" if self.l1 == "auto" else "l2"
                template = LogisticRegression(**{**settings, penalty: 0.0})
                maker, rows = FoldMaker(self, data), range(len(data.y))
                choice = maker.choose(template, penalty, rows, data.weights, progress)
                settings[penalty] = choice.best
                self.notes_.extend(choice.failures)
            fitted = LimitRegression(**settings)
            fitted.fit(design.X, data.labels(), data.weights, None, design.offset, data.trials)
        except SeparationError as error:
            from .separated import separation_refusal

            error.args = (separation_refusal(error, data),)
            raise
        if fitted.constraints_:
            from .separated import mark_unscored_levels

            mark_unscored_levels(data, fitted.separated_rows_)
            self.separated_ = data.account.places_of_kept(fitted.separated_rows_)
        self.estimator_, self.response_ = fitted, data.response
        self.classes_, self.encoding_ = data.target.levels, data.encoding
        self.penalty_choice_, self._data = choice, data
        self.target = data.target.name  # as the data spell it
        return self

    def restore(
        self,
        encoding: Encoding,
        estimator: LogisticRegression,
        classes: Sequence[Level] | None = None,
        fingerprint: int | None = None,
        errors: ScoreErrors | None = None,
    ) -> TableModel:
        """Make a fitted model of an encoding and an estimator fitted to its terms; return it.

        `classes` names the estimator's classes, in its order. The model has no training rows.
        """
        self._forget()
        self.encoding_, self.estimator_, self._fingerprint = encoding, estimator, fingerprint
        self._errors = errors
        self.classes_ = list(estimator.classes_ if classes is None else classes)
        return self

    def require_portable(self) -> None:
        """Refuse a model whose rule for the rows that get no score is not one of single levels."""
        if constraints := getattr(self.estimator_, "constraints_", ()):
            from .separated import require_levels_suffice

            require_levels_suffice(self, self.encoding_, len(self.classes_) == 2, constraints)

    def require_fitted(self) -> None:
        if not hasattr(self, "estimator_"):
            raise InputError("the model is not fitted; call fit first")

    def training_set(self) -> TableTraining:
        """Return the rows that the model was fitted to, as it read them."""
        self.require_fitted()
        if self._data is None:
            raise InputError(
                "this needs the training rows, which a saved or pickled model lacks; fit it again"
            )
        return self._data

    def fingerprint(self) -> int | None:
        """Return a checksum of the training rows' column totals, by which `evaluate` knows them."""
        data = self._data
        return _checksum_of_totals([data.y, *data.values]) if data else self._fingerprint

    def _check_threshold(self, classes: Sequence[Level]) -> None:
        if len(classes) > 2 and self.threshold != 0.5:
            raise InputError(
                f"a threshold or costs need two classes, and {quote_cell(self.target)} has "
                f"{len(classes)}; without them the likeliest class is predicted"
            )

    def _table_to_score(self, records: Any) -> Table:
        self.require_fitted()
        self._check_threshold(self.classes_)
        return table_from(records, self.encoding_.sparse, self.encoding_.inputs)

    def score_rows(self, records: Any, level: float | None = None) -> RowScores:
        """Score every row that can be scored, and give the reason for each of the others.

        Given a confidence `level`, there are `intervals` too.
        """
        table, classes = self._table_to_score(records), self.classes_
        if not len(table) and not table.names:
            return RowScores([], [], {}, {})
        typed = self.encoding_.read(table)
        design, reasons = self.design_of(typed, len(table))
        rows: Sequence[int] = range(len(table))
        if getattr(self.estimator_, "constraints_", ()):  # other models can score the stand-ins
            rows = [row for row in rows if row not in reasons]
        part = design.take(rows)
        found = self.estimator_.predict_proba(part.X, part.offset) if rows else []
        probabilities: list[Any] = with_classes(found, classes)
        if len(rows) < len(table):
            probabilities = list(map(dict(zip(rows, probabilities)).get, range(len(table))))
        for row in reasons:
            probabilities[row] = None
        picks = [row and classes[decide(row, self.threshold)] for row in probabilities]
        scores = RowScores(picks, probabilities, reasons, typed.assumed)
        if level is not None:
            from .analysis import score_intervals

            ends = dict(zip(rows, score_intervals(self, part, level)))
            scores.intervals = [None if i in reasons else ends[i] for i in range(len(table))]
        return scores

    def design_of(self, typed: TypedRows, n_rows: int) -> tuple[Expansion, dict[int, str]]:
        """Return the design of rows that the encoding read, and why some can have no score."""
        columns = self.encoding_.filled(typed.values, n_rows)
        design, reasons = self.encoding_.terms.expand(columns, n_rows), {}
        fitted = self.estimator_
        if n_rows and isinstance(fitted, LimitRegression) and fitted.constraints_:
            rows = compress(range(n_rows), fitted.undetermined(design.X))
            reasons = dict.fromkeys(rows, "rests on an infinite term")
        if rules := self.level_rules():
            from .separated import unseen_combinations

            reasons.update(unseen_combinations(rules, self.encoding_, design))
        reasons.update(self.encoding_.unscored_rows(columns))
        reasons.update(design.faults)
        reasons.update((row, "; ".join(each)) for row, each in typed.reasons.items())
        return design, dict(sorted(reasons.items()))

    def level_rules(self) -> list[Constraint]:
        """Return the linear rules that the training rows' levels keep, and so must a new row's."""
        if self.rules_ is None and self._data and self.estimator_.aliased_:
            from .separated import rules_of_levels

            self.rules_ = rules_of_levels(self.estimator_.inference(), self.encoding_)
        return self.rules_ or []

    def _score_every_row(self, records: Any, level: float | None = None) -> RowScores:
        table = self._table_to_score(records)
        scores = self.score_rows(table, level)
        for row, reason in scores.reasons.items():
            raise InputError(
                f"{table.place(row)}: {reason}; correct the row, or call score_rows, which gives "
                "such a row a reason and scores the others"
            )
        return scores

    def predict(self, records: Any) -> list[Any]:
        """Return each row's class. A row that cannot be scored raises InputError."""
        return self._score_every_row(records).predictions

    def predict_proba(self, records: Any) -> list[list[float]]:
        """Return each row's probabilities, in the order of `classes_`."""
        return self._score_every_row(records).probabilities

    def predict_interval(self, records: Any, level: float = 0.95) -> list[tuple[float, float]]:
        """Return the confidence interval of each row's probability of the positive class."""
        return self._score_every_row(records, level).intervals

    def explain(self, records: Any) -> list[Explanation]:
        """Return each row's log-odds as a baseline and each column's contribution."""
        from .explaining import explain_rows

        table = self._table_to_score(records)
        return list(filter(None, explain_rows(self, table, self.predict_proba(table))))

    def average_row(self) -> list[float] | None:
        """Return the training mean of each factor of the terms, if the model knows them."""
        if self.average_ is None and self._data:
            from .explaining import factor_means

            separated = getattr(self.estimator_, "separated_rows_", ())
            self.average_ = factor_means(self._data, separated)
        return self.average_

    def evaluate(self, records: Any) -> Evaluation:
        """Return the metrics on these rows. Its `notes` account for those left out."""
        from ..metrics.evaluation import Evaluation
        from ..selection.splits import split_outcomes

        table = self._table_to_score(records)
        account, notes, typed = RowAccount(table), list(table.notes), self.encoding_.read(table)
        for row, reasons in sorted(typed.reasons.items()):
            for reason in reasons:
                account.leave_out([row], reason)
        y, trials = self._true_outcomes(table, account)
        weights = self._weights_in(table, account, notes)
        dense = [account.kept(column) for column in typed.values if not isinstance(column, dict)]
        known = _checksum_of_totals([account.kept(y), *dense]) == self.fingerprint()
        design, others = self.design_of(typed, len(table))
        for row in sorted(others.keys() - account.out):
            account.leave_out([row], others[row])
        wanted = f"one of the classes {list_cells(self.classes_)}"
        account.require_rows(f"a row needs {wanted}, and values that the model can score")
        design, kept = design.take(account.kept(range(len(table)))), account.kept
        counted = self.counts is not None if weights else bool(trials)
        rows, codes, sizes = split_outcomes(
            kept(y), trials and kept(trials), weights and kept(weights)
        )
        probabilities = self.estimator_.predict_proba(design.X, design.offset)
        scores = self.estimator_.decision_function(design.X, design.offset)
        result = Evaluation(
            [self.classes_[code] for code in codes],
            [probabilities[i] for i in rows],
            self.classes_,
            self.threshold,
            sizes,
            "training rows" if known else "new rows",
            scores=[scores[i] for i in rows],
            counts=counted and not any(size % 1 for size in sizes or ()),
        )
        result.rows = account.used
        if self.cluster is not None and result.auc_low is not None:
            result.auc_low = result.auc_high = None
            notes.append("The AUC has no interval: it would take clustered rows as independent.")
        result.notes += notes + assumption_notes(typed.assumed) + [str(account)] * bool(account.out)
        return result

    def _true_outcomes(
        self, table: Table, account: RowAccount
    ) -> tuple[Sequence[Any], Sequence[float] | None]:
        """Return each row's class by its position, or its successes and its trials."""
        if self.response_:
            self.response_.missing = self.encoding_.missing
            typed = self.response_.read(table)
            y, trials, faults = self.response_.responses(typed.values, len(table))
            faults = {**{i: "no trials" for i, n in enumerate(trials or ()) if not n}, **faults}
            faults.update((row, reasons[0]) for row, reasons in typed.reasons.items())
            for row in sorted(faults):
                account.leave_out([row], faults[row])
            return y, trials
        column = CategoryColumn(self.target, self.classes_)
        if len(column.codes) < len(self.classes_):  # as with Co and CO
            column = CategoryColumn(self.target, self.classes_, match="trimmed")
        reading = column.read(table, table.find(self.target), self.encoding_.missing)
        account.leave_out(reading.gaps, gap_reason(self.target))
        for row, reason in reading.strays.items():
            account.leave_out([row], reason)
        return reading.values, None

    def _weights_in(
        self, table: Table, account: RowAccount, notes: list[str]
    ) -> list[float] | None:
        counts = self.counts is not None
        name = self.counts if counts else self.weights
        if name is not None and table.matches(name):
            return read_row_weights(
                table, table.find(name), counts, self.encoding_.missing, account
            )
        if name is not None:
            notes.append(f"There is no column {quote_cell(name)}, so every row counts once.")
        return None

    def inference(self, robust: bool = False) -> Inference:
        """Return the estimator's `inference`, under the model's weights, clusters and strata."""
        data, robust = self.training_set(), check_switch("robust", robust or self.robust)
        if robust not in data.inferences:
            kind = "counts" if self.counts is not None else "sampling" if data.weights else None
            data.inferences[robust] = self.estimator_.inference(kind, robust, **data.groups)
        inference: Inference = data.inferences[robust]
        return inference

    def score_errors(self) -> ScoreErrors | None:
        """Return what `predict_interval` needs and a model file keeps, if the model has it."""
        if self._data is None or len(self.classes_) > 2:
            return self._errors
        from ..inference.effects import score_errors

        try:
            inference = self.inference()
            if inference.obstacle or self.estimator_.n_features_in_ >= MAX_INTERVAL_COEFFICIENTS:
                return None
            return score_errors(inference, inference.covariance)
        except MinilogregError:  # then the summary is refused too, with the reason
            return None

    def diagnostics(self) -> list[dict[str, Any]]:
        """Return each training row's line, fitted probability, residuals and influence."""
        from .analysis import Analysis

        return Analysis(self).diagnostics()

    def summary(
        self,
        robust: bool = False,
        ci: str = "wald",
        level: float = 0.95,
        tests: bool = False,
        margins: bool = False,
    ) -> Summary:
        """Return the coefficient table, in the columns' own units, with any tests and margins."""
        data = self.training_set()
        summary = self.inference(robust).summary(list(self.estimator_.intercept_), ci, level)
        label = dict(zip(self.estimator_.classes_, self.classes_))
        summary.classes = list(self.classes_)
        summary.reference_class = label.get(summary.reference_class)
        for term in summary.terms:
            term.label = label[term.label]
        summary.preamble[:1] = map(printable_text, self._heading(summary.reference_class))
        if data.n_filled and summary.errors:
            summary.notes.append(_FILL_NOTE.format(count_of(data.n_filled, "filled gap")))
        if summary.separated_rows:
            from .separated import separation_notes

            summary.notes = [note for note in summary.notes if not note.startswith("Separation")]
            summary.notes += separation_notes(data, summary)
        if tests or margins:
            from .analysis import Analysis

            Analysis(self, robust).add_to(summary, tests, margins)
        return summary

    def _heading(self, reference_class: object) -> list[str]:
        """Return what the figures are relative to, and what the model is without."""
        target, classes, columns = self.target, self.classes_, self.encoding_.columns
        if self.response_:
            grouped = len(self.response_.terms.columns) == 2
            what = "the successes of " if grouped else "the probability of "
            lines = [f"Modelling {what}{target}{f' out of {self.trials}' * bool(self.trials)}."]
        elif len(classes) == 2:
            lines = [f"Modelling {target}={classes[1]} against {target}={classes[0]}."]
        elif reference_class is not None:
            lines = [f"Modelling each class of {target} against {target}={reference_class}."]
        else:
            lines = [f"Modelling every class of {target}, with no reference class."]
        levels = [f"{c.name}={c.reference}" for c in self.encoding_.referenced]
        numbers = [c for c in columns if isinstance(c, NumberColumn)]
        units = [f"{c.name} in {c.unit}" for c in numbers if c.unit]
        units += [f"{c.name} in days since 1970" for c in numbers if c.kind == "date"]
        lines += [f"Reference levels: {', '.join(levels)}."] * bool(levels)
        lines += [f"Units: {', '.join(units)}."] * bool(units)
        lines += [f"Offset: {offset.name}." for offset in self.encoding_.terms.offsets]
        free = self.training_set().roles.unpenalised if self.l1 or self.l2 else []
        lines += [f"Not penalised: {', '.join(free)}."] * bool(free)
        lines += [note for note in self.notes_ if note.startswith(LEFT_OUT_HEADING)]
        if choice := self.penalty_choice_:
            lines.append(
                f"{choice.penalty}={choice.best:g} was chosen by cross-validated log-loss."
            )
        if (self.estimator_.l1 or self.estimator_.l2) and self.standardize:
            lines.append(
                "The penalty acts on numbers at unit variance, and on levels and 0/1 columns as "
                "they are; coefficients are in the columns' own units."
            )
        if self.threshold != 0.5 or self.costs:
            why = (
                " (a false alarm costs {:g}, a miss {:g})".format(*self.costs) if self.costs else ""
            )
            lines.append(
                f"{classes[1]} is predicted from a probability of {self.threshold:.4g}{why}."
            )
        return lines

    def cross_validate(self, progress: ProgressHook | None = None) -> TableValidation:
        """Score each training row by a model fitted, filled and tuned without its fold."""
        from .folding import FoldMaker, TableValidation

        maker, choice = FoldMaker(self, self.training_set()), self.penalty_choice_
        return TableValidation(maker, self.estimator_, choice.penalty if choice else None, progress)

    def path(self, progress: ProgressHook | None = None) -> PenaltyPath | None:
        """Return the coefficients along a range of the penalty, or None if there is no penalty."""
        from ..selection.search import penalty_path

        data, fitted = self.training_set(), self.estimator_
        if not (fitted.l1 or fitted.l2):
            return None
        penalty = "l2" if self.l2 == "auto" or not fitted.l1 else "l1"
        design, y = data.design(), data.labels()
        more = {"offset": design.offset, "trials": data.trials}
        path = penalty_path(fitted, design.X, y, penalty, None, data.weights, progress, **more)
        path.classes = list(self.classes_)
        return path

    def term_scales(self) -> list[float]:
        """Return, for each term, what its coefficient is multiplied by when it is penalised."""
        data = self.training_set()
        X, (rows, _, weights) = data.design().X, data.outcomes()
        scales = [1.0] * len(X.columns)
        for j, is_scaled in enumerate(X.standardize or ()):
            if is_scaled:
                values = dense_column(X.columns[j], len(X))
                scales[j] = mean_and_deviation([values[i] for i in rows], weights)[1] or 1.0
        return scales


def assumption_notes(assumed: Mapping[str, int]) -> list[str]:
    """Return a note on each kind of cell that was filled or not known in scoring."""
    return [f"{what} in {count_of(n, 'row')}" for what, n in assumed.items()]


def _checksum_of_totals(columns: Sequence[Sequence[float]]) -> int:
    """Return a number by which these rows can be known again, in any order."""
    from zlib import crc32

    # Scaled down so that no sum overflows.
    totals = [fsum([x * 2.0**-64 for x in column if x == x]) for column in columns]
    return crc32(repr([len(columns[0]), *totals]).encode())


def as_table_model(model: TableModel | LogisticRegression) -> TableModel:
    """Return an estimator as a model of "y" whose columns have its names, or are x0, x1…"""
    if isinstance(model, TableModel):
        return model
    if getattr(model, "constraints_", ()):
        raise InputError("the estimator has infinite terms; use the TableModel that fitted it")
    if model.has_offset_:
        raise InputError(
            "the estimator was fitted with an offset, which no column gives; score it with "
            "predict_proba(X, offset), or fit a table with offset(...) in a formula"
        )
    given = getattr(model, "feature_names_in_", None)
    names = position_names(model.n_features_in_) if given is None else list(map(str, given))
    columns = [NumberColumn(name, optional=model.sparse_) for name in names]
    unnamed = LogisticRegression(**model.get_params()).restore(
        model.classes_, model.coef_, model.centred_intercept_, model.centres_
    )
    return TableModel("y").restore(
        Encoding(columns, inputs=() if model.sparse_ else names), unnamed
    )
