"""A fit's settings and data, checked once."""

from __future__ import annotations

from collections import Counter
from itertools import chain, compress
from math import isfinite

from ..inputs.labels import why_not_classes
from ..inputs.limits import MAX_WEIGHT_RATIO, check_size
from ..inputs.settings import check_number, check_option, check_switch
from ..inputs.text import show_value
from ..inputs.validation import check_length, read_features, read_labels, read_numbers, read_weights
from ..reference import PROMISE, InputError, Vector, products

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any


DEFAULT_TOL = PROMISE / 10
LOOSEST_TOL = 0.01  # on separated data Newton's moves stay near 1, so this proves an optimum
DEFAULT_STEPS = {"auto": 1_000, "newton": 1_000, "lbfgs": 2_000, "gd": 10_000}


class Settings:
    """The estimator's arguments, but for `class_weight`, which belongs to the data."""

    def __init__(
        self,
        l2: Any = 0.0,
        l1: Any = 0.0,
        solver: Any = "auto",
        fit_intercept: Any = True,
        firth: Any = False,
        tol: Any = DEFAULT_TOL,
        max_iter: Any = None,
        learning_rate: Any = None,
        penalty_factor: Any = None,
    ) -> None:
        self.l2, self.l1 = check_number("l2", l2), check_number("l1", l1)
        check_option("solver", solver, list(DEFAULT_STEPS))
        self.solver: str = solver
        self.intercept = check_switch("fit_intercept", fit_intercept)
        self.firth = check_switch("firth", firth)
        self.tol = None if tol is None else min(check_number("tol", tol, True), LOOSEST_TOL)
        if max_iter is not None and check_number("max_iter", max_iter, positive=True) % 1:
            raise InputError(f"max_iter: got {max_iter}; give a whole number")
        self.max_iter = DEFAULT_STEPS[solver] if max_iter is None else int(max_iter)
        self.learning_rate = (
            None if learning_rate is None else check_number("learning_rate", learning_rate, True)
        )
        self.factors = None
        if penalty_factor is not None:
            factors = read_numbers(penalty_factor, "penalty_factor")
            self.factors = [check_number("penalty_factor", factor) for factor in factors]
        self.first_order = solver in ("gd", "lbfgs")
        if self.firth and (self.l1 or self.l2):
            raise InputError("firth: it is itself a penalty; give it or l2 and l1, not both")
        if (self.l1 or self.firth) and self.first_order:
            what = "l1" if self.l1 else "firth"
            raise InputError(f'solver: "{solver}" cannot fit {what}; use "auto" or "newton"')

    def factors_for(self, n_columns: int) -> Vector:
        """Return what each column's penalty is multiplied by: 0 where there is none."""
        if self.factors is not None and len(self.factors) != n_columns:
            raise InputError(
                f"penalty_factor: {len(self.factors)} numbers for {n_columns} columns; "
                "give one for each column"
            )
        return (self.factors or [1.0] * n_columns) if self.l2 or self.l1 else [0.0] * n_columns

    def check_against(self, training: TrainingSet, n_unpenalised: int = 0) -> None:
        """Refuse data that these settings cannot fit, or that are past a limit."""
        K, width = len(training.classes), len(training.data.columns)
        if self.firth and K > 2:
            raise InputError(f"firth: it needs two classes, and y has {K}; set l2 instead")
        if not width and not self.intercept:
            raise InputError("X: there are no columns and no intercept; give something to fit")
        check_size(K, width, 0 if self.tol is None and self.first_order else n_unpenalised)


class TrainingSet:
    """X, y and the weights, checked, with one class for each row and no row of weight zero.

    A row with `trials` becomes a row of failures and a row of successes, and `events` has their
    number. Unweighted rows that repeat become one, and `repeats` has their number. Rows with one
    of the `origins` come from the same given rows. `weights` is the product of these numbers, the
    sample weight and the class weight, or None if there is none of them.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        class_weight: Any = None,
        offset: Any = None,
        trials: Any = None,
    ) -> None:
        self.data = read_features(X)
        if hasattr(X, "shape") and not self.data.distinct_rows()[0].columns:
            raise InputError(
                "X: it has no columns; give some or, to fit the intercept alone, give [[], [], ...]"
            )
        n = self.n_given = self.data.n_rows
        self.origins: Sequence[Any] = range(n)
        self.sample_weight = read_weights(sample_weight, n)
        self.offset = read_per_row("offset", offset, n)
        self.trials = read_per_row("trials", trials, n)
        self.events: Vector | None = None
        self.repeats: Vector | None = None
        if self.trials is None:
            labels = read_labels(y)
            check_length("y", len(labels), n)
            self.classes = _classes_of(labels)
            position = {label: k for k, label in enumerate(self.classes)}
            self.labels = list(map(position.__getitem__, labels))
        else:
            self._split_trials(read_per_row("y", read_numbers(y, "y"), n) or [], self.trials)
        if self.offset and len(self.classes) > 2:
            raise InputError(f"offset: it needs two classes, and y has {len(self.classes)}")
        if not (self.sample_weight or self.offset or self.trials):
            self._count_repeats()
        self.weights = self.sample_weight or self.events or self.repeats
        if self.sample_weight and self.events:
            self.weights = products(self.sample_weight, self.events)
        self.class_weights = [1.0] * len(self.classes)
        if self.weights or class_weight is not None:
            self._weigh(class_weight)

    def _split_trials(self, successes: Vector, trials: Vector) -> None:
        for row, (k, n) in enumerate(zip(successes, trials)):
            if not 0 <= k <= n:
                raise InputError(
                    f"y, row {row}: {k:g} successes in {n:g} trials; give from 0 to the trials"
                )
        failures = [n - k for k, n in zip(successes, trials)]
        if not any(successes) or not any(failures):
            raise InputError("y: every trial has the same outcome; give successes and failures")
        self.labels = [0] * len(trials)
        self._keep([row for row in self.origins for _ in range(2)])
        self.classes, self.labels = [0, 1], [0, 1] * len(trials)
        self.events = list(chain(*zip(failures, successes)))

    def _count_repeats(self) -> None:
        distinct, index = self.data.distinct_rows()
        if index:
            self._given = index, self.labels
            cells, counts = zip(*sorted(Counter(zip(index, self.labels)).items()))
            self.data, self.origins = distinct.take([row for row, _ in cells]), cells
            self.labels, self.repeats = [k for _, k in cells], list(map(float, counts))

    def given_rows(self) -> Iterator[tuple[int, int]]:
        """Yield the place of each given row that is used, with each row that it went into."""
        if not self.repeats:
            return zip(self.origins, range(len(self.origins)))
        rows = {cell: row for row, cell in enumerate(self.origins)}
        return ((i, rows[cell]) for i, cell in enumerate(zip(*self._given)) if cell in rows)

    def count_given(self, rows: Iterable[int] | None = None) -> int:
        """Return how many given rows went into these, or into all."""
        rows = range(len(self.labels)) if rows is None else rows
        if self.repeats:
            return int(sum(map(self.repeats.__getitem__, rows)))
        return len(set(map(self.origins.__getitem__, rows)))

    def _weigh(self, class_weight: Any) -> None:
        weights = self.weights or [1.0] * len(self.labels)
        largest = max(weights) or 1.0
        totals = [0.0] * len(self.classes)
        for k, weight in zip(self.labels, weights):
            totals[k] += weight / largest
        self._refuse_empty_class("sample_weight", totals)
        if class_weight is not None:
            self.class_weights = _class_weights(class_weight, self.classes, totals)
            self._refuse_empty_class("class_weight", self.class_weights)
            weights = [weight * self.class_weights[k] for k, weight in zip(self.labels, weights)]
        if not isfinite(max(weights)):
            raise InputError("sample_weight: times the other weights it overflows; scale one down")
        if not all(weights):
            self._keep(list(compress(range(len(weights)), weights)))
        self.weights = list(filter(None, weights))
        if len(set(self.labels)) < len(self.classes) or (
            max(self.weights) / MAX_WEIGHT_RATIO > min(self.weights)
        ):
            raise InputError(
                f"sample_weight: the weights differ by over the limit of {MAX_WEIGHT_RATIO:g} "
                "times; set the smallest to 0"
            )

    def only(self, rows: list[int]) -> TrainingSet:
        """Return the training set of these rows."""
        from copy import copy

        part = copy(self)
        part._keep(rows)
        part.weights = self.weights and [self.weights[i] for i in rows]
        return part

    def _keep(self, rows: list[int]) -> None:
        self.data = self.data.take(rows)
        for name in ("labels", "origins", "sample_weight", "offset", "events", "repeats"):
            values = getattr(self, name)
            setattr(self, name, values and [values[i] for i in rows])

    def _refuse_empty_class(self, what: str, totals: Sequence[float]) -> None:
        if not all(totals):
            label = show_value(self.classes[totals.index(0.0)])
            raise InputError(f"{what}: class {label} has no weight; give it some, or drop its rows")


def read_per_row(what: str, values: Any, n_rows: int) -> Vector | None:
    """Return a number for each row, from these or from one for all."""
    if values is None:
        return None
    is_one = not hasattr(values, "__iter__") and hasattr(values, "__float__")
    numbers = read_numbers([values] * n_rows if is_one else values, what)
    check_length(what, len(numbers), n_rows)
    return numbers


def _classes_of(labels: list[Any]) -> list[Any]:
    classes = sorted(set(labels))
    if len(classes) < 2:
        raise InputError(
            f"y: there is only one class, {show_value(classes[0])}; give rows of at least two"
        )
    if all(isinstance(label, (int, float)) for label in classes):
        fault = why_not_classes(classes, len(labels))
        if fault:
            raise InputError(f"y: {fault}, or insist on classes by giving the labels as text")
    return classes


def _class_weights(setting: Any, classes: list[Any], totals: list[float]) -> list[float]:
    if isinstance(setting, str) and setting == "balanced":
        return [sum(totals) / len(totals) / total for total in totals]
    if not hasattr(setting, "keys"):
        raise InputError(
            f'class_weight: got {show_value(setting)}; give "balanced" or {{label: weight}}'
        )
    given: Mapping[Any, Any] = dict(setting)
    unknown = [label for label in given if label not in classes]
    # A fold may lack a class. But a stray key beside a class with no weight is a mistake.
    if unknown and not all(label in given for label in classes):
        raise InputError(
            f"class_weight: {show_value(unknown[0])} is not a class; "
            f"the classes are {', '.join(map(show_value, classes[:12]))}"
        )
    return [check_number(f"class_weight[{show_value(c)}]", given.get(c, 1.0)) for c in classes]
