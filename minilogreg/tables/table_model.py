"""Logistic regression on records: named columns, text categories and gaps."""

from __future__ import annotations

from math import fsum

from ..inputs.classes import with_classes
from ..inputs.columns import dense_column, mean_and_deviation
from ..inputs.text import printable_text
from ..model import LogisticRegression
from ..reference import InputError, SeparationError, decide
from .columns import CategoryColumn, NumberColumn, gap_reason
from .encoding import Encoding
from .messages import as_settings, count_of, list_cells, quote_cell, with_way_on
from .rows import RowAccount, read_row_weights
from .table import position_names, table_from
from .training import TableSettings, TableTraining

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from ..inference.summary import Summary
    from ..metrics.evaluation import Evaluation
    from ..selection.search import PenaltyChoice, PenaltyPath, ProgressHook
    from .cells import Level
    from .folding import TableValidation
    from .table import Table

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


class TableModel(TableSettings):
    """A model of the column `target`, fitted to a Table, a data frame or a list of records.

    `reference` maps a column to its reference level, and `costs` is (false alarm, miss).

    >>> rows = [{"dose": d, "ill": y} for d, y in zip([1, 2, 3, 4], ["no", "yes", "no", "yes"])]
    >>> TableModel("ill").fit(rows).predict([{"dose": 0}, {"dose": "5"}])
    ['no', 'yes']
    """

    classes_: list[Level]
    encoding_: Encoding
    estimator_: LogisticRegression
    rows_: RowAccount | None = None
    penalty_choice_: PenaltyChoice | None = None
    _data: TableTraining | None = None
    _fingerprint: int | None = None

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
        self._data = self._fingerprint = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_fingerprint": self.fingerprint()}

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
        choice = None
        if "auto" in (self.l1, self.l2):
            from .folding import FoldMaker

            penalty = "l1" if self.l1 == "auto" else "l2"
            template = LogisticRegression(**{**settings, penalty: 0.0})
            rows = range(len(data.y))
            choice = FoldMaker(self, data).choose(template, penalty, rows, data.weights, progress)
            settings[penalty] = choice.best
            self.notes_.extend(choice.failures)
        X = data.encoding.expand(data.values, len(data.y), self.standardize)
        try:
            self.estimator_ = LogisticRegression(**settings).fit(X, data.labels(), data.weights)
        except SeparationError as error:
            error.args = (_separation_in_table(error, data),)
            raise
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
    ) -> TableModel:
        """Make a fitted model of an encoding and an estimator fitted to its terms; return it.

        `classes` names the estimator's classes, in its order. The model has no training rows.
        """
        self._forget()
        self.encoding_, self.estimator_, self._fingerprint = encoding, estimator, fingerprint
        self.classes_ = list(estimator.classes_ if classes is None else classes)
        return self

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

    def score_rows(self, records: Any) -> RowScores:
        """Score every row that can be scored, and give the reason for each of the others."""
        table, classes = self._table_to_score(records), self.classes_
        if not len(table) and not table.names:
            return RowScores([], [], {}, {})
        typed = self.encoding_.read(table)
        X = self.encoding_.expand(typed.values, len(table))
        rows = with_classes(self.estimator_.predict_proba(X) if len(X) else [], classes)
        picks = [classes[decide(row, self.threshold)] for row in rows]
        scores = RowScores(picks, rows, {}, typed.assumed)
        for row in sorted(typed.reasons):
            scores.predictions[row] = scores.probabilities[row] = None
            scores.reasons[row] = "; ".join(typed.reasons[row])
        return scores

    def _score_every_row(self, records: Any) -> RowScores:
        table = self._table_to_score(records)
        scores = self.score_rows(table)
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

    def evaluate(self, records: Any) -> Evaluation:
        """Return the metrics on these rows. Its `notes` account for those left out."""
        from ..metrics.evaluation import Evaluation

        table = self._table_to_score(records)
        account, notes, typed = RowAccount(table), list(table.notes), self.encoding_.read(table)
        for row, reasons in sorted(typed.reasons.items()):
            for reason in reasons:
                account.leave_out([row], reason)
        y, weights = self._true_classes(table, account), self._weights_in(table, account, notes)
        wanted = f"one of the classes {list_cells(self.classes_)}"
        account.require_rows(f"a row needs {wanted}, and values that the model can score")
        y, X = account.kept(y), self.encoding_.expand(typed.values, len(table))
        X = X.take(account.kept(range(len(X)))) if account.out else X
        dense = [account.kept(column) for column in typed.values if not isinstance(column, dict)]
        known = _checksum_of_totals([y, *dense]) == self.fingerprint()
        result = Evaluation(
            [self.classes_[code] for code in y],
            self.estimator_.predict_proba(X),
            self.classes_,
            self.threshold,
            weights and account.kept(weights),
            "training rows" if known else "new rows",
            scores=self.estimator_.decision_function(X),
            counts=bool(weights) and self.counts is not None,
        )
        result.notes += notes + assumption_notes(typed.assumed) + [str(account)] * bool(account.out)
        return result

    def _true_classes(self, table: Table, account: RowAccount) -> Sequence[int]:
        column = CategoryColumn(self.target, self.classes_)
        if len(column.codes) < len(self.classes_):  # as with Co and CO
            column = CategoryColumn(self.target, self.classes_, match="trimmed")
        reading = column.read(table, table.find(self.target), self.encoding_.missing)
        account.leave_out(reading.gaps, gap_reason(self.target))
        for row, reason in reading.strays.items():
            account.leave_out([row], reason)
        return reading.values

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

    def summary(self, robust: bool = False, ci: str = "wald", level: float = 0.95) -> Summary:
        """Return the coefficient table, in the columns' own units."""
        data = self.training_set()
        kind = "counts" if self.counts is not None else "sampling" if data.weights else None
        summary = self.estimator_.summary(kind, robust, ci, level)
        label = dict(zip(self.estimator_.classes_, self.classes_))
        summary.classes = list(self.classes_)
        summary.reference_class = label.get(summary.reference_class)
        for term in summary.terms:
            term.label = label[term.label]
        summary.preamble[:1] = map(printable_text, self._heading(summary.reference_class))
        if data.n_filled and summary.errors:
            summary.notes.append(_FILL_NOTE.format(count_of(data.n_filled, "filled gap")))
        return summary

    def _heading(self, reference_class: object) -> list[str]:
        """Return what the figures are relative to, and what the model is without."""
        target, classes, columns = self.target, self.classes_, self.encoding_.columns
        if len(classes) == 2:
            lines = [f"Modelling {target}={classes[1]} against {target}={classes[0]}."]
        elif reference_class is not None:
            lines = [f"Modelling each class of {target} against {target}={reference_class}."]
        else:
            lines = [f"Modelling every class of {target}, with no reference class."]
        levels = [f"{c.name}={c.reference}" for c in columns if isinstance(c, CategoryColumn)]
        numbers = [c for c in columns if isinstance(c, NumberColumn)]
        units = [f"{c.name} in {c.unit}" for c in numbers if c.unit]
        units += [f"{c.name} in days since 1970" for c in numbers if c.kind == "date"]
        lines += [f"Reference levels: {', '.join(levels)}."] * bool(levels)
        lines += [f"Units: {', '.join(units)}."] * bool(units)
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
        X = data.encoding.expand(data.values, len(data.y), self.standardize)
        path = penalty_path(fitted, X, data.labels(), penalty, None, data.weights, progress)
        path.classes = list(self.classes_)
        return path

    def term_scales(self) -> list[float]:
        """Return, for each term, what its coefficient is multiplied by when it is penalised."""
        data = self.training_set()
        X = data.encoding.expand(data.values, len(data.y), self.standardize)
        scales = [1.0] * len(X.columns)
        for j, is_scaled in enumerate(X.standardize or ()):
            if is_scaled:
                values = dense_column(X.columns[j], len(X))
                scales[j] = mean_and_deviation(values, data.weights)[1] or 1.0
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


def _separation_in_table(error: SeparationError, data: TableTraining) -> str:
    """Return the estimator's refusal with the levels concerned, and with a table's remedies."""
    encoding, two = data.encoding, len(data.target.levels) == 2
    lines: list[str] = []
    blamed = []
    for column, terms, codes in zip(encoding.columns, encoding.terms, data.values):
        if set(terms).isdisjoint(error.columns):
            continue
        blamed.append(column.name)
        # A reference level has no term, so a refusal that names terms cannot point to it.
        pairs = set(zip(codes, data.y))
        for code, level in enumerate(column.levels if isinstance(column, CategoryColumn) else ()):
            lacking = [c for k, c in enumerate(data.target.levels) if (code, k) not in pairs]
            if lacking and len(lines) < 5:
                lines.append(
                    f"  column {quote_cell(column.name)}: the level {quote_cell(level)} "
                    f"({count_of(codes.count(code), 'row')}, from "
                    f"{data.account.place_of_kept(codes.index(code))}) has no row of class "
                    f"{list_cells(lacking)}"
                )
    remedies = ["use Firth's method with firth=True"] * two + ['set a penalty with l2="auto"']
    remedies.append(data.roles.how_to_leave_out(blamed))
    cause = str(error).rpartition("; ")[0]
    message = "\n".join([f"{cause}; {', or '.join(remedies)}", *lines])
    # Firth's method keeps the tests, but is slow where every row is separated.
    way_on: dict[str, Any] = {"firth": True} if two and error.kind != "complete" else {"l2": "auto"}
    return with_way_on(message, **way_on)


def as_table_model(model: TableModel | LogisticRegression) -> TableModel:
    """Return an estimator as a model of "y" whose columns have its names, or are x0, x1…"""
    if isinstance(model, TableModel):
        return model
    given = getattr(model, "feature_names_in_", None)
    names = position_names(model.n_features_in_) if given is None else list(map(str, given))
    columns = [NumberColumn(name, optional=model.sparse_) for name in names]
    unnamed = LogisticRegression(**model.get_params()).restore(
        model.classes_, model.coef_, model.centred_intercept_, model.centres_
    )
    return TableModel("y").restore(
        Encoding(columns, inputs=() if model.sparse_ else names), unnamed
    )
