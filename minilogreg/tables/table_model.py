"""Logistic regression on records: named columns, text categories and gaps."""

from __future__ import annotations

from ..model import LogisticRegression
from ..reference import InputError, SeparationError
from .cells import plain_number, quote_cell
from .describe import describe_table_fit, one_sided_levels
from .encoding import Encoding, NumberColumn
from .records import table_from
from .row_scores import RowScores, score_table, score_whole_table
from .training import TableTraining

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, Union

    from ..inference.summary import Summary
    from ..metrics.evaluation import Evaluation
    from ..selection.search import PenaltyChoice, PenaltyPath, ProgressHook
    from .cells import Level
    from .folding import TableValidation
    from .rows import RowAccount
    from .table import Table

    ColumnNames = Union[str, Iterable[str], None]


class TableModel:
    """A model of the column `target`, fitted to a Table, a data frame or a list of mappings.

    Each setting is the option of `minilogreg fit` with the same name. `reference` maps a column
    to its reference level, and `costs` is (false alarm, miss).

    >>> rows = [{"dose": d, "ill": y} for d, y in zip([1, 2, 3, 4], ["no", "yes", "no", "yes"])]
    >>> TableModel("ill").fit(rows).predict([{"dose": 0}, {"dose": "5"}])
    ['no', 'yes']
    """

    classes_: list[Level]
    encoding_: Encoding
    estimator_: LogisticRegression

    def __init__(
        self,
        target: str,
        features: ColumnNames = None,
        exclude: ColumnNames = None,
        positive: Level | None = None,
        counts: str | None = None,
        weights: str | None = None,
        l2: float | str = 0.0,
        l1: float | str = 0.0,
        standardize: bool = True,
        firth: bool = False,
        *,
        categorical: ColumnNames = None,
        reference: Mapping[str, Level] | None = None,
        fill: bool = False,
        missing: ColumnNames = None,
        keep_na: ColumnNames = None,
        keep_case: ColumnNames = None,
        threshold: float | None = None,
        costs: Sequence[float] | None = None,
        folds: int = 5,
        seed: int = 0,
    ) -> None:
        self.target, self.features, self.exclude = target, features, exclude
        self.positive, self.counts, self.weights = positive, counts, weights
        self.l2, self.l1, self.standardize, self.firth = l2, l1, standardize, firth
        self.categorical, self.reference, self.fill = categorical, reference, fill
        self.missing, self.keep_na, self.keep_case = missing, keep_na, keep_case
        self.folds, self.seed = folds, seed
        self.set_threshold(threshold, costs)
        self._forget()

    def _forget(self) -> None:
        for name in ("classes_", "encoding_", "estimator_"):
            vars(self).pop(name, None)
        self.notes_: list[str] = []
        self.rows_: RowAccount | None = None
        self.penalty_choice_: PenaltyChoice | None = None
        self._data: TableTraining | None = None
        self._stored_fingerprint: int | None = None

    def set_threshold(
        self, threshold: float | None = None, costs: Sequence[float] | None = None
    ) -> TableModel:
        """Predict the positive class from `threshold`, or from where these `costs` are least."""
        if costs is not None:
            from ..metrics.decisions import cost_threshold

            if threshold is not None or len(costs) != 2:
                raise InputError("give a threshold, or the costs of a false alarm and of a miss")
            threshold = cost_threshold(*costs)
        number = 0.5 if threshold is None else plain_number(threshold)
        if number is None or not 0.0 <= number <= 1.0:
            raise InputError(f"the threshold is a probability from 0 to 1, not {threshold!r}")
        self.threshold, self.costs = number, None if costs is None else list(map(float, costs))
        return self

    def fit(self, records: Any, progress: ProgressHook | None = None) -> TableModel:
        """Fit the model. `progress(done, total)` follows the choice of an "auto" penalty."""
        self._forget()
        if self.l1 == self.l2 == "auto":
            raise InputError("only one of --l1 and --l2 can be auto; give the other a number")
        data = TableTraining(self, table_from(records))
        del records  # the text takes more memory than the numbers
        self._check_threshold(data.target.levels)
        self.notes_, self.rows_ = data.notes, data.account
        settings: dict[str, Any] = {"l2": self.l2, "l1": self.l1, "firth": self.firth}
        choice = None
        if "auto" in (self.l1, self.l2):
            from .folding import FoldMaker

            penalty = "l1" if self.l1 == "auto" else "l2"
            template = LogisticRegression(**{**settings, penalty: 0.0})
            rows = range(len(data.y))
            choice = FoldMaker(self, data).choose(template, penalty, rows, data.weights, progress)
            settings[penalty] = choice.best
            self.notes_ += choice.failures
        X = data.encoding.expand(data.values, len(data.y), self.standardize)
        try:
            self.estimator_ = LogisticRegression(**settings).fit(X, data.labels(), data.weights)
        except SeparationError as error:
            self.notes_ += one_sided_levels(data, error.columns)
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
        self.encoding_, self.estimator_ = encoding, estimator
        self.classes_ = list(estimator.classes_ if classes is None else classes)
        self._stored_fingerprint = fingerprint
        return self

    def require_fitted(self) -> None:
        if not hasattr(self, "estimator_"):
            raise InputError("the model is not fitted; call fit first")

    def _table_to_score(self, records: Any) -> Table:
        self.require_fitted()
        self._check_threshold(self.classes_)
        return table_from(records, self.encoding_.sparse)

    def training_set(self) -> TableTraining:
        """Return the rows that the model was fitted to, as it read them."""
        self.require_fitted()
        if self._data is None:
            raise InputError(
                "this needs the training rows, which a saved model lacks; fit it again"
            )
        return self._data

    def _check_threshold(self, classes: Sequence[Level]) -> None:
        if len(classes) > 2 and self.threshold != 0.5:
            raise InputError(
                f"a threshold or costs need two classes, and {quote_cell(self.target)} has "
                f"{len(classes)}; without them the likeliest class is predicted"
            )

    def fingerprint(self) -> int | None:
        """Return a checksum of the training rows' column totals, by which `evaluate` knows them."""
        from .judging import checksum_of_totals

        data = self._data
        return checksum_of_totals([data.y, *data.values]) if data else self._stored_fingerprint

    def score_rows(self, records: Any) -> RowScores:
        """Score every row that can be scored, and give the reason for each of the others."""
        return score_table(self, self._table_to_score(records))

    def predict(self, records: Any) -> list[Any]:
        """Return each row's class. A row that cannot be scored raises InputError."""
        return score_whole_table(self, self._table_to_score(records)).predictions

    def predict_proba(self, records: Any) -> list[Any]:
        """Return each row's probabilities, in the order of `classes_`."""
        return score_whole_table(self, self._table_to_score(records)).probabilities

    def evaluate(self, records: Any) -> Evaluation:
        """Return the metrics on these rows. Its `notes` account for those left out."""
        from .judging import evaluate_table

        return evaluate_table(self, self._table_to_score(records))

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
        summary.preamble[:1] = describe_table_fit(self, summary.reference_class)
        return summary

    def cross_validate(self, progress: ProgressHook | None = None) -> TableValidation:
        """Score each training row by a model fitted, filled and tuned without its fold."""
        from .folding import FoldMaker, TableValidation

        return TableValidation(FoldMaker(self, self.training_set()), self.estimator_, progress)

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
        from ..selection.preprocessing import StandardScaler

        data = self.training_set()
        X = data.encoding.expand(data.values, len(data.y))
        scales = StandardScaler().fit(X, sample_weight=data.weights).scale_
        scaled = [self.standardize and not isinstance(column, dict) for column in X.columns]
        return [scale if is_scaled else 1.0 for scale, is_scaled in zip(scales, scaled)]


def as_table_model(model: TableModel | LogisticRegression) -> TableModel:
    """Return an estimator as a model of "y" whose columns have its names, or are x0, x1…"""
    if isinstance(model, TableModel):
        return model
    names = getattr(model, "feature_names_in_", None)
    columns = [f"x{j}" for j in range(model.n_features_in_)] if names is None else map(str, names)
    encoding = Encoding([NumberColumn(name, optional=model.sparse_) for name in columns])
    unnamed = LogisticRegression(**model.get_params()).restore(
        model.classes_, model.coef_, model.centred_intercept_, model.centres_
    )
    return TableModel("y").restore(encoding, unnamed)
