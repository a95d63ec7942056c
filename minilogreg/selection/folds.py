"""One fold's rows, prepared for fitting and scoring."""

from __future__ import annotations

import warnings

from ..fitting.training import TrainingSet, read_route
from ..inputs.columns import Columns
from ..inputs.validation import check_row_order, read_features, read_labels, read_weights
from ..metrics.evaluation import score_losses
from ..metrics.inputs import list_labels
from ..reference import AliasWarning, InputError
from .splits import deal_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import Counter
    from collections.abc import Callable, Sequence
    from typing import Any

    from ..model import LogisticRegression

    Preparation = Callable[[list[int], list[int]], tuple[Any, Any]]


def fit_copy(
    template: LogisticRegression,
    X: Columns,
    y: Sequence[Any],
    weights: Sequence[float] | None,
    start: LogisticRegression | None = None,
    **changes: float,
) -> LogisticRegression:
    """Fit a new model with the template's settings and these changes."""
    model = type(template)(**{**template.get_params(), **changes})
    # A run of fixed length ends somewhere else if it starts somewhere else.
    return model.fit(X, y, weights, start=None if model.tol is None else start)


def read_table_of(X: Any, n_rows: int) -> Columns:
    table = read_features(X)
    if len(table) != n_rows:
        raise InputError(f"X has {len(table)} rows and y has {n_rows}; give one label for each row")
    return table


class Folds:
    """Checked data, dealt into folds. `hands[k]` is {row: units held out} for fold k."""

    def __init__(
        self,
        model: LogisticRegression,
        X: Any,
        y: Any,
        sample_weight: Any,
        folds: int,
        seed: int,
        prepare: Preparation | None,
        counts: bool,
    ) -> None:
        check_row_order(X=X, y=y, sample_weight=sample_weight)
        self.y = read_labels(y)
        self.weights = read_weights(sample_weight, len(self.y))
        if not self.y:
            raise InputError("y: there are no rows; give some")
        self.counts = counts
        self.rows = [i for i in range(len(self.y)) if self.weights is None or self.weights[i]]
        # Faults of the labels or the settings belong to no one fold, so a table with one empty
        # column meets them here.
        blank = Columns([{}], len(self.rows))
        labels = [self.y[row] for row in self.rows]
        weights = self.weights and list(filter(None, self.weights))
        training = TrainingSet(blank, labels, weights, model.class_weight)
        route = read_route(
            model.solver, model.firth, model.tol, model.max_iter, model.learning_rate
        )
        training.problem(model.l2, model.l1, model.fit_intercept, route)
        self.classes = training.classes
        self.class_weights = dict(zip(self.classes, training.class_weights))
        if prepare is None:
            table = read_table_of(X, len(self.y))
            self.prepare: Preparation = lambda train, test: (table.take(train), table.take(test))
        else:
            self.prepare = prepare
        self.hands = deal_rows(self.y, self.weights, counts, folds, seed)

    def failure(self, k: int, error: Exception) -> str:
        return f"Fold {k + 1} of {len(self.hands)} could not be scored: {str(error).rstrip('.')}."


class Fold:
    """The training and test rows of one fold. Raises if the training rows lack a class."""

    def __init__(self, data: Folds, hand: Counter[int]) -> None:
        weights = data.weights
        self.test_rows = sorted(hand)
        self.train_weights: list[float] | None = None
        self.test_weights = [1.0] * len(hand)
        if weights and data.counts:
            train_rows = [row for row in data.rows if hand[row] < weights[row]]
            self.train_weights = [weights[row] - hand[row] for row in train_rows]
            self.test_weights = [float(hand[row]) for row in self.test_rows]
        else:
            train_rows = [row for row in data.rows if row not in hand]
            if weights:
                self.train_weights = [weights[row] for row in train_rows]
                self.test_weights = [weights[row] for row in self.test_rows]
        self.y_train = [data.y[row] for row in train_rows]
        self.y_test = [data.y[row] for row in self.test_rows]
        lacking = sorted(set(data.classes).difference(self.y_train))
        if lacking:
            raise InputError(
                f"it holds every row of class {list_labels(lacking)}, leaving none to learn from; "
                "merge or drop so rare a class"
            )
        X_train, X_test = data.prepare(train_rows, self.test_rows)
        self.X_train = read_table_of(X_train, len(train_rows))
        self.X_test = read_table_of(X_test, len(self.test_rows))

    def fit(
        self,
        template: LogisticRegression,
        start: LogisticRegression | None = None,
        **changes: float,
    ) -> LogisticRegression:
        with warnings.catch_warnings():
            # Dependent columns are for the fit to all the rows to report, and only once.
            warnings.simplefilter("ignore", AliasWarning)
            return fit_copy(
                template, self.X_train, self.y_train, self.train_weights, start, **changes
            )

    def losses(self, model: LogisticRegression) -> list[float]:
        """Return each test row's loss."""
        return score_losses(self.y_test, model.decision_function(self.X_test), model.classes_)
