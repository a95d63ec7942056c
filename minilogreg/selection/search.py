"""Judging a model on rows it has not seen, and choosing its penalty by that."""

from __future__ import annotations

from math import sqrt

from ..fitting.training import TrainingSet
from ..inputs.settings import check_number, check_option
from ..inputs.validation import check_row_order, read_labels, read_numbers, read_weights
from ..metrics.evaluation import Evaluation
from ..metrics.inputs import mean_over_rows
from ..reference import ConvergenceError, InputError, MinilogregError, SeparationError
from .folds import Fold, Folds, fit_copy, read_table_of
from .penalty_grid import PenaltyGrid, round_penalty

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence
    from typing import Any

    from ..inputs.columns import Columns
    from ..model import LogisticRegression
    from .folds import Preparation

    ProgressHook = Callable[[int, int], None]
    Tuning = Callable[[Columns, list[Any], "list[float] | None"], LogisticRegression]

PENALTY_REFINEMENTS = 2


def _ignore_progress(done: int, total: int) -> None:
    """Stand in for a missing `progress`."""


class CrossValidation:
    """Each row's `probabilities` from a model that did not see it, in the order of `classes`.

    A row has None if its weight is 0 or its fold was refused; `failures` says which and why.
    A counted row that fell in several folds has the mean of its units' probabilities.
    """

    def __init__(
        self, data: Folds, scored: list[tuple[int, float, list[float], Any]], failures: list[str]
    ) -> None:
        self.classes = data.classes
        self.failures = failures
        self.probabilities: list[list[float] | None] = [None] * len(data.y)
        self._y, self._weighted, self._offered = data.y, data.weights is not None, len(data.rows)
        self._scored = scored
        held = [0.0] * len(data.y)
        for row, weight, new, _ in scored:
            old = self.probabilities[row]
            held[row] += weight
            share = weight / held[row]
            self.probabilities[row] = (
                [a + (b - a) * share for a, b in zip(old, new)] if old else new
            )

    def evaluation(
        self, threshold: float = 0.5, names: Sequence[Any] | None = None
    ) -> Evaluation | None:
        """Return the metrics of all the folds' rows together, or None if no fold was scored.

        `names` stand for the `classes`, in their order.
        """
        if not self._scored:
            return None
        rows, weights, probabilities, scores = map(list, zip(*self._scored))
        name = dict(zip(self.classes, self.classes if names is None else names))
        result = Evaluation(
            [name[self._y[row]] for row in rows],
            probabilities,
            list(name.values()),
            threshold,
            weights if self._weighted else None,
            "cross-validated",
            scores=scores,
        )
        result.rows = len(set(rows))
        if self.failures:
            # A fold is often separated because it held out the very rows that are hard to predict.
            result.notes.append(
                f"{len(self.failures)} of the folds could not be scored. The figures leave out "
                "their rows, which may be the hardest, and so may flatter the model."
            )
        return result


def cross_validate(
    model: LogisticRegression,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    folds: int = 5,
    seed: int = 0,
    progress: ProgressHook | None = None,
    *,
    prepare: Preparation | None = None,
    counts: bool = False,
    tune: Tuning | None = None,
) -> CrossValidation:
    """Score each stratified fold by a copy of `model` fitted to the other folds.

    `prepare(train_rows, test_rows)` returns (X_train, X_test) in place of X, so that scaling and
    encoding see training rows only. `tune(X_train, y_train, weights)` returns the settings to
    fit in a fold. `counts` says that the weights are numbers of identical rows.
    """
    data = Folds(model, X, y, sample_weight, folds, seed, prepare, counts)
    progress = progress or _ignore_progress
    scored: list[tuple[int, float, list[float], Any]] = []
    failures, fitted = [], None
    for k, hand in enumerate(data.hands):
        progress(k, len(data.hands))
        try:
            fold = Fold(data, hand)
            tuned = tune(fold.X_train, fold.y_train, fold.train_weights) if tune else model
            # The last fold's model saw these test rows. Only under L1, where optima can tie,
            # could a start leave a trace.
            fitted = fold.fit(tuned, None if tuned.l1 else fitted)
            answers = fitted.predict_proba(fold.X_test), fitted.decision_function(fold.X_test)
            scored += zip(fold.test_rows, fold.test_weights, *answers)
        except MinilogregError as error:
            failures.append(data.failure(k, error))
    progress(len(data.hands), len(data.hands))
    return CrossValidation(data, scored, failures)


def _read_penalties(values: Any) -> list[float]:
    penalties = sorted(set(read_numbers(values, "values")), reverse=True)
    if not penalties or penalties[-1] < 0.0:
        raise InputError(f"values: expected one or more penalties of 0 or more, got {penalties}")
    return penalties


class PenaltyPath:
    """A model's `coef_` and `intercept_` at each of the falling `values` of a `penalty`."""

    def __init__(self, penalty: str, names: Sequence[Hashable], classes: list[Any]) -> None:
        self.penalty = penalty
        self.names = list(names)
        self.classes = classes
        self.values: list[float] = []
        self.coefs: list[list[list[float]]] = []
        self.intercepts: list[list[float]] = []


def penalty_path(
    model: LogisticRegression,
    X: Any,
    y: Any,
    penalty: str = "l2",
    values: Any = None,
    sample_weight: Any = None,
    progress: ProgressHook | None = None,
) -> PenaltyPath:
    """Fit copies of `model` from the strongest penalty to the weakest, each from the last."""
    check_option("penalty", penalty, ("l2", "l1"))
    progress = progress or _ignore_progress
    check_row_order(X=X, y=y, sample_weight=sample_weight)
    y = read_labels(y)
    table, weights = read_table_of(X, len(y)), read_weights(sample_weight, len(y))
    if values is None:
        own = check_number(penalty, getattr(model, penalty))
        values = _grid_for(model, penalty, table, y, weights).for_path(own)
    penalties = _read_penalties(values)
    names = table.names or [f"x{j}" for j in range(len(table.columns))]
    path = PenaltyPath(penalty, names, sorted(set(y)))
    fitted = None
    for done, value in enumerate(penalties):
        progress(done, len(penalties))
        fitted = fit_copy(model, table, y, weights, fitted, **{penalty: value})
        path.values.append(value)
        path.coefs.append(list(map(list, fitted.coef_)))
        path.intercepts.append(list(fitted.intercept_))
    progress(len(penalties), len(penalties))
    return path


class PenaltyChoice:
    """The `best` of the falling `values` of a `penalty`, by their cross-validated `log_losses`.

    `failures` names any fold or value that had to be left out, or a search that found no least.
    """

    def __init__(self, penalty: str, losses: dict[float, float], failures: list[str]) -> None:
        self.penalty = penalty
        self.values = sorted(losses, reverse=True)
        self.log_losses = [losses[value] for value in self.values]
        self.best = min(self.values, key=losses.__getitem__)
        self.failures = failures


class _PenaltySearch:
    """The cross-validated loss of each penalty tried, and fitted models to start the next from."""

    def __init__(self, model: LogisticRegression, penalty: str, data: Folds) -> None:
        self.model, self.penalty = model, penalty
        self.folds: list[Fold] = []
        self.failures: list[str] = []
        for k, hand in enumerate(data.hands):
            try:
                self.folds.append(Fold(data, hand))
            except MinilogregError as error:
                self.failures.append(data.failure(k, error))
        if not self.folds:
            raise InputError(f"{penalty} cannot be chosen, so give a number. {self.failures[0]}")
        # Class weights count here too, or the choice would work against them.
        self.weights = [
            data.class_weights[label] * weight
            for fold in self.folds
            for label, weight in zip(fold.y_test, fold.test_weights)
        ]
        self.losses: dict[float, float] = {}
        self.last: Sequence[LogisticRegression | None] = [None] * len(self.folds)
        self.best: Sequence[LogisticRegression | None] = self.last
        self.refusal: MinilogregError | None = None

    def attempt(self, value: float, starts: Sequence[LogisticRegression | None]) -> None:
        setting = {self.penalty: value}
        try:
            fits = [
                fold.fit(self.model, start, **setting) for fold, start in zip(self.folds, starts)
            ]
        except (ConvergenceError, SeparationError) as error:
            self.refusal = error
            self.failures.append(f"{self.penalty}={value:g} was left out: {error}")
            return
        losses = [loss for fold, fit in zip(self.folds, fits) for loss in fold.losses(fit)]
        loss = mean_over_rows(losses, self.weights)
        if not self.losses or loss < min(self.losses.values()):
            self.best = fits
        self.last, self.losses[value] = fits, loss

    def is_over(self) -> bool:
        """Say whether the loss has clearly turned upwards, or has settled."""
        losses = list(self.losses.values())
        if self.refusal or len(losses) < 3:
            return bool(self.refusal and losses)
        (third, second, last), least = losses[-3:], min(losses)
        if last > 1.1 * least or last > second > 1.001 * least:
            return True
        # Under L1 the loss can rest, and then fall when another column enters.
        all_in = self.penalty == "l2" or all(
            fit and all(map(any, zip(*fit.coef_))) for fit in self.last
        )
        return all_in and abs(last - second) <= min(abs(second - third), 1e-4 * last)

    def is_still_falling(self) -> bool:
        weakest, *others = (self.losses[value] for value in sorted(self.losses))
        return bool(others) and weakest < 0.99 * min(others)

    def midpoints(self) -> list[float]:
        """Return the values halfway from the best to each neighbour whose loss differs from it."""
        choice = PenaltyChoice(self.penalty, self.losses, [])
        place = choice.values.index(choice.best)
        return [
            round_penalty(sqrt(value) * sqrt(choice.best))
            for value in choice.values[max(place - 1, 0) : place + 2]
            if self.losses[value] > 1.0002 * self.losses[choice.best]
        ]


def choose_penalty(
    model: LogisticRegression,
    X: Any,
    y: Any,
    penalty: str = "l2",
    values: Any = None,
    sample_weight: Any = None,
    folds: int = 5,
    seed: int = 0,
    progress: ProgressHook | None = None,
    *,
    prepare: Preparation | None = None,
    counts: bool = False,
) -> PenaltyChoice:
    """Find the `penalty`, "l2" or "l1", with the least cross-validated log-loss.

    Given `values`, all are tried. Otherwise the search steps down from a strong penalty until the
    loss has turned or settled, and then looks closer around the best. The other arguments are as
    in `cross_validate`.
    """
    check_option("penalty", penalty, ("l2", "l1"))
    progress = progress or _ignore_progress
    search = _PenaltySearch(
        model, penalty, Folds(model, X, y, sample_weight, folds, seed, prepare, counts)
    )
    if values is None:
        first = search.folds[0]
        grid = _grid_for(model, penalty, first.X_train, first.y_train, first.train_weights)
        penalties, released, refinements = grid.for_search(), grid.released, PENALTY_REFINEMENTS
    else:
        penalties, released, refinements = _read_penalties(values), 0.0, 0
    total = len(penalties) + refinements
    for done, value in enumerate(penalties):
        progress(done, total)
        search.attempt(value, search.last)
        if value < released and search.is_over():
            break
    if search.refusal and not search.losses:
        raise search.refusal
    for done in range(total - refinements, total):
        progress(done, total)
        for value in search.midpoints():
            search.attempt(value, search.best)
    progress(total, total)
    if values is None and search.is_still_falling():
        search.failures.append(
            f"The cross-validated loss was still falling at the weakest {penalty} tried, as it "
            "does when the classes are separated, so the coefficients' size means little."
        )
    return PenaltyChoice(penalty, search.losses, search.failures)


def _grid_for(
    model: LogisticRegression, penalty: str, X: Columns, y: list[Any], weights: list[float] | None
) -> PenaltyGrid:
    return PenaltyGrid(penalty, TrainingSet(X, y, weights, model.class_weight), model.fit_intercept)
