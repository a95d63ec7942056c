"""A fit's arguments and settings, checked and turned into a problem for the solvers."""

from __future__ import annotations

from itertools import compress
from math import isfinite

from ..inputs.labels import why_not_classes
from ..inputs.limits import MAX_WEIGHT_RATIO, check_size
from ..inputs.text import show_value
from ..inputs.validation import check_length, read_features, read_labels, read_weights
from ..reference import InputError
from .driver import DEFAULT_STEPS, Fit, Route
from .problem import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any


def read_setting(name: str, value: Any, positive: bool = False) -> float:
    """Return a setting that must be a finite number, at least 0 or above it."""
    try:
        number = -1.0 if isinstance(value, (str, bytes, bool)) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = -1.0
    if not isfinite(number) or number < 0 or (positive and not number):
        wanted = "above 0" if positive else "of 0 or more"
        raise InputError(f"{name}: got {show_value(value)}; give a finite number {wanted}")
    return number


def read_switch(name: str, value: Any) -> bool:
    """Return a setting that must be True or False."""
    if hasattr(value, "__len__") or value not in (True, False):
        raise InputError(f"{name}: got {show_value(value)}; give True or False")
    return bool(value)


def read_route(solver: Any, firth: Any, tol: Any, max_iter: Any, learning_rate: Any) -> Route:
    """Return the solver's settings."""
    if not isinstance(solver, str) or solver not in DEFAULT_STEPS:
        raise InputError(
            f'solver: got {show_value(solver)}; give "auto", "newton", "lbfgs" or "gd"'
        )
    if max_iter is not None and read_setting("max_iter", max_iter, positive=True) % 1:
        raise InputError(f"max_iter: got {max_iter}; give a whole number")
    return Route(
        solver,
        read_switch("firth", firth),
        None if tol is None else read_setting("tol", tol, positive=True),
        None if max_iter is None else min(int(max_iter), 2**31 - 1),
        None if learning_rate is None else read_setting("learning_rate", learning_rate, True),
    )


class TrainingSet:
    """X, y and the weights, checked, with the rows of weight zero dropped.

    `weights` is sample weight × class weight, or None if there is neither.
    """

    def __init__(self, X: Any, y: Any, sample_weight: Any, class_weight: Any = None) -> None:
        self.data = read_features(X)
        if hasattr(X, "shape") and not self.data.columns:
            raise InputError(
                "X: it has no columns; give some or, to fit the intercept alone, give [[], [], ...]"
            )
        labels = read_labels(y)
        check_length("y", len(labels), self.data.n_rows)
        self.classes = _classes_of(labels)
        position = {label: k for k, label in enumerate(self.classes)}
        self.labels = list(map(position.__getitem__, labels))
        self.sample_weight = read_weights(sample_weight, len(labels))
        self.weights = self.sample_weight
        self.class_weights = [1.0] * len(self.classes)
        if self.sample_weight is not None or class_weight is not None:
            self._weigh(class_weight)

    def problem(self, l2: Any, l1: Any, fit_intercept: Any, route: Route) -> Problem:
        """Return the problem in standard units, unless the settings clash or it is too large."""
        l2, l1 = read_setting("l2", l2), read_setting("l1", l1)
        intercept = read_switch("fit_intercept", fit_intercept)
        K = len(self.classes)
        if route.firth and K > 2:
            raise InputError(f"firth: it needs two classes, and y has {K}; set l2 instead")
        if route.firth and (l1 or l2):
            raise InputError("firth: it is itself a penalty; give it or l2 and l1, not both")
        if (l1 or route.firth) and route.solver in ("gd", "lbfgs"):
            what = "l1" if l1 else "firth"
            raise InputError(f'solver: "{route.solver}" cannot fit {what}; use "auto" or "newton"')
        if not self.data.columns and not intercept:
            raise InputError("X: there are no columns and no intercept; give something to fit")
        first_order = route.tol is None and route.solver in ("gd", "lbfgs")
        check_size(K, len(self.data.columns), needs_hessian=not (l1 or l2 or first_order))
        return Problem(self.data, self.labels, K, self.weights, l2, l1, intercept)

    def _weigh(self, class_weight: Any) -> None:
        weights = self.sample_weight or [1.0] * len(self.labels)
        largest = max(weights)
        totals = [0.0] * len(self.classes)
        for k, weight in zip(self.labels, weights):
            totals[k] += weight / largest
        self._refuse_empty_class("sample_weight", totals)
        if class_weight is not None:
            self.class_weights = _class_weights(class_weight, self.classes, totals)
            self._refuse_empty_class("class_weight", self.class_weights)
            weights = [weight * self.class_weights[k] for k, weight in zip(self.labels, weights)]
            if not isfinite(max(weights)):
                raise InputError("class_weight: times sample_weight it overflows; scale one down")
        if not all(weights):
            self.data = self.data.take(list(compress(range(len(weights)), weights)))
            self.labels = list(compress(self.labels, weights))
            self.sample_weight = self.sample_weight and list(compress(self.sample_weight, weights))
        self.weights = list(filter(None, weights))
        if len(set(self.labels)) < len(self.classes) or (
            max(self.weights) / MAX_WEIGHT_RATIO > min(self.weights)
        ):
            raise InputError(
                f"sample_weight: the weights differ by over the limit of {MAX_WEIGHT_RATIO:g} "
                "times; set the smallest to 0"
            )

    def _refuse_empty_class(self, what: str, totals: Sequence[float]) -> None:
        if not all(totals):
            label = show_value(self.classes[totals.index(0.0)])
            raise InputError(f"{what}: class {label} has no weight; give it some, or drop its rows")


class Evidence:
    """The training rows, kept for `summary`. Copies share them, and a pickle leaves them out."""

    def __init__(self, training: TrainingSet, fit: Fit, route: Route) -> None:
        self.training, self.fit, self.route = training, fit, route

    def __deepcopy__(self, memo: object) -> Evidence:
        return self

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()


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
    return [read_setting(f"class_weight[{show_value(c)}]", given.get(c, 1.0)) for c in classes]
