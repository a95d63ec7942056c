"""Judging a model on rows it has not seen, and choosing its penalty by that."""

from __future__ import annotations

from math import sqrt

from ..inputs.settings import check_number, check_option
from ..inputs.validation import check_row_order, read_numbers
from ..metrics.evaluation import Evaluation
from ..metrics.inputs import mean_over_rows
from ..reference import ConvergenceError, InputError, MinilogregError, SeparationError
from .path import PathFitter, PenaltyGrid, round_penalty
from .splits import Fold, Folds, Sample

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence
    from typing import Any

    from ..inputs.columns import Columns
    from ..model import LogisticRegression
    from .splits import Preparation

    # An outcome's row, class and weight; its probabilities and scores; its fold.
    HeldOut = tuple[int, Any, float, list[float], Any, int]
    ProgressHook = Callable[[int, int], None]
    Tuning = Callable[[Columns, list[Any], "list[float] | None"], LogisticRegression]

PENALTY_REFINEMENTS = 2


def _ignore_progress(done: int, total: int) -> None:
    """Stand in for a missing `progress`."""


class CrossValidation:
    """Each row's `probabilities` from a model that did not see it, in the order of `classes`.

    A row has None if its weight is 0 or its fold was refused; `failures` says which and why.
    So have the `unscored` rows, which rest on a term that their fold's model could not estimate.
    A counted row that fell in several folds has the mean of its units' probabilities.
    """

    def __init__(
        self, data: Folds, scored: list[HeldOut], failures: list[str], unscored: list[int]
    ) -> None:
        self.classes, self.failures, self.unscored = data.classes, failures, unscored
        self.probabilities: list[list[float] | None] = [None] * len(data.y)
        self._weighted = bool(data.weights or data.trials)
        self._scored = scored
        held = [0.0] * len(data.y)
        for row, _, weight, new, _, _ in scored:
            old = self.probabilities[row]
            held[row] += weight
            share = weight / held[row]
            self.probabilities[row] = (
                [a + (b - a) * share for a, b in zip(old, new)] if old else new
            )

    def evaluation(
        self, threshold: float = 0.5, names: Sequence[Any] | None = None
    ) -> Evaluation | None:
        """Return the metrics of the held-out rows, or None if no fold was scored.

        `names` stand for the `classes`, in their order.
        """
        if not self._scored:
            return None
        rows, labels, weights, probabilities, scores, folds = map(list, zip(*self._scored))
        name = dict(zip(self.classes, self.classes if names is None else names))
        result = Evaluation(
            [name[label] for label in labels],
            probabilities,
            list(name.values()),
            threshold,
            weights if self._weighted else None,
            "cross-validated",
            scores=scores,
            folds=folds,
        )
        result.rows = len(set(rows))
        if self.failures:
            # A fold is often separated because it held out the very rows that are hard to predict.
            result.notes.append(
                f"{len(self.failures)} of the folds could not be scored. The figures leave out "
                "their rows, which may be the hardest, and so may flatter the model."
            )
        if self.unscored:
            result.notes.append(
                f"{len(self.unscored):,} of the held-out rows rest on an infinite term, or on a "
                "level that the other folds lack, and so have no score. Leaving them out flatters "
                "the model."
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
    cluster: Any = None,
    offset: Any = None,
    trials: Any = None,
    tune: Tuning | None = None,
) -> CrossValidation:
    """Score each stratified fold by a copy of `model` fitted to the other folds.

    `prepare(train_rows, test_rows)` returns (X_train, X_test) in place of X, so that scaling and
    encoding see training rows only. `tune(X_train, y_train, weights)` returns the settings to
    fit in a fold. `counts` says that the weights are numbers of identical rows. `cluster`
    gives each row a label, and rows with the same label stay in one fold. `offset` and
    `trials` are as in `fit`. A row's trials stay together, and each is judged as an outcome.
    """
    data = Folds(model, X, y, sample_weight, folds, seed, prepare, counts, cluster, offset, trials)
    progress = progress or _ignore_progress
    scored: list[HeldOut] = []
    unscored: set[int] = set()
    failures, fitted = [], None
    for k, test_set in enumerate(data.test_sets):
        progress(k, len(data.test_sets))
        try:
            fold = Fold(data, test_set)
            tuned = tune(fold.train.X, fold.train.y, fold.train.weights) if tune else model
            # The last fold's model saw these test rows. Only under L1, where optima can tie,
            # could a start leave a trace.
            fitted = fold.train.fit(tuned, None if tuned.l1 else fitted)
            answers, rows = fold.answers(fitted), fold.test_rows
            scored += [(rows[i], c, w, *answers[i], k) for i, c, w in fold.outcomes if i in answers]
            unscored.update(row for i, row in enumerate(rows) if i not in answers)
        except MinilogregError as error:
            failures.append(data.failure(k, error))
    progress(len(data.test_sets), len(data.test_sets))
    return CrossValidation(data, scored, failures, sorted(unscored))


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
    *,
    offset: Any = None,
    trials: Any = None,
) -> PenaltyPath:
    """Fit copies of `model` from the strongest penalty to the weakest."""
    check_option("penalty", penalty, ("l2", "l1"))
    progress = progress or _ignore_progress
    check_row_order(X=X, y=y, sample_weight=sample_weight, offset=offset, trials=trials)
    rows = Sample(X, y, sample_weight, offset, trials)
    if values is None:
        own = check_number(penalty, getattr(model, penalty))
        values = PenaltyGrid(model, penalty, rows).for_path(own)
    penalties = _read_penalties(values)
    names = rows.X.names or [f"x{j}" for j in range(len(rows.X.columns))]
    path = PenaltyPath(penalty, names, [0, 1] if rows.trials else sorted(set(rows.y)))
    fitter = PathFitter(model, penalty, rows)
    for done, value in enumerate(penalties):
        progress(done, len(penalties))
        fitted = fitter.fit(value)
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
    """The cross-validated loss of each penalty tried."""

    def __init__(self, model: LogisticRegression, penalty: str, data: Folds) -> None:
        self.penalty = penalty
        self.folds: list[Fold] = []
        self.failures: list[str] = []
        for k, test_set in enumerate(data.test_sets):
            try:
                self.folds.append(Fold(data, test_set))
            except MinilogregError as error:
                self.failures.append(data.failure(k, error))
        if not self.folds:
            raise InputError(f"{penalty} cannot be chosen, so give a number. {self.failures[0]}")
        self.fitters = [PathFitter(model, penalty, fold.train) for fold in self.folds]
        # Class weights count here too, or the choice would work against them.
        self.weights = [
            data.class_weights[label] * weight
            for fold in self.folds
            for _, label, weight in fold.outcomes
        ]
        self.losses: dict[float, float] = {}
        self.last: list[LogisticRegression] = []
        self.refusal: MinilogregError | None = None

    def attempt(self, value: float) -> None:
        try:
            fits = [fitter.fit(value) for fitter in self.fitters]
        except (ConvergenceError, SeparationError) as error:
            self.refusal = error
            self.failures.append(f"{self.penalty}={value:g} was left out: {error}")
            return
        losses = [loss for fold, fit in zip(self.folds, fits) for loss in fold.losses(fit)]
        self.last, self.losses[value] = fits, mean_over_rows(losses, self.weights)

    def is_over(self) -> bool:
        """Say whether the loss has clearly turned upwards, or has settled."""
        losses = list(self.losses.values())
        if self.refusal or len(losses) < 3:
            return bool(self.refusal and losses)
        (third, second, last), least = losses[-3:], min(losses)
        # One small rise is not enough: correlated columns or rare flags can bring a second fall.
        if last > 1.1 * least or last > second > 1.001 * least:
            return True
        # Under L1 the loss can rest, and then fall when another column enters.
        all_in = self.penalty == "l2" or all(all(map(any, zip(*fit.coef_))) for fit in self.last)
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
    cluster: Any = None,
    offset: Any = None,
    trials: Any = None,
) -> PenaltyChoice:
    """Find the `penalty`, "l2" or "l1", with the least cross-validated log-loss.

    Given `values`, all are tried. Otherwise the search steps down from a strong penalty until the
    loss has turned or settled, and then looks closer around the best. The other arguments are as
    in `cross_validate`.
    """
    check_option("penalty", penalty, ("l2", "l1"))
    progress = progress or _ignore_progress
    data = Folds(model, X, y, sample_weight, folds, seed, prepare, counts, cluster, offset, trials)
    search = _PenaltySearch(model, penalty, data)
    if values is None:
        grid = PenaltyGrid(model, penalty, search.folds[0].train)
        penalties, all_entered = grid.for_search(), grid.all_entered
        refinements = PENALTY_REFINEMENTS
    else:
        penalties, all_entered, refinements = _read_penalties(values), 0.0, 0
    total = len(penalties) + refinements
    for done, value in enumerate(penalties):
        progress(done, total)
        search.attempt(value)
        if value < all_entered and search.is_over():
            break
    if search.refusal and not search.losses:
        raise search.refusal
    for done in range(total - refinements, total):
        progress(done, total)
        for value in search.midpoints():
            search.attempt(value)
    progress(total, total)
    if values is None and search.is_still_falling():
        search.failures.append(
            f"The cross-validated loss was still falling at the weakest {penalty} tried, as it "
            "does when the classes are separated, so the coefficients' size means little."
        )
    return PenaltyChoice(penalty, search.losses, search.failures)
