"""The adapter for minilogreg, installed or vendored. It uses only the library's public names."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from ..protocol import CAPABILITY_OF, MODEL_FIGURES, TERM_FIGURES, Refused
from ..rows import classes_of
from .peers import curve_by

_REFUSALS = {
    "SeparationError": "separation",
    "InputError": "input",
    "ConvergenceError": "convergence",
    "SingularMatrixError": "singular",
}
# The public name, method or argument by which a copy offers each capability of its estimator.
_SIGNS = {
    **dict.fromkeys(["coefficients", "softmax", "labels", "aliasing", "refusals"], "fit"),
    **dict.fromkeys(["arguments", "refit"], "fit"),
    **dict.fromkeys(["sparse", "wide"], "solver"),
    **dict.fromkeys(["inference", "inference_aliased", "inference_no_intercept"], "summary"),
    # A summary that takes no clusters also gives Wald's p-values beside its profile limits.
    **dict.fromkeys(["clusters", "covariance", "profile"], "cluster"),
    **{name: name for name in ["l2", "l1", "offset", "trials", "penalty_factor", "firth"]},
    "weights": "sample_weight",
    "no_intercept": "fit_intercept",
    "decisions": "predict",
    "step_limit": "max_iter",
    "class_weights": "class_weight",
    "scores": "decision_function",
}
_OPTIONS_OF = {
    "objective": {"softmax", "weights", "l2", "no_intercept"},
    "metrics": {"softmax", "weights", "averages"},
    "curves": {"weights"},
}


def _offered(library: Any) -> tuple[set[str], list[Any]]:
    """Return a copy's capabilities, and what it lacks within them, from names and signatures."""
    public = getattr(library, "__all__", dir(library))
    names = {name for name in public if hasattr(library, name)}
    operations = names & set(CAPABILITY_OF)
    if "Objective" in names:
        operations |= {"loss", "gradient", "hessian"}
    signs: set[str] = set()
    if "LogisticRegression" in names:
        estimator = library.LogisticRegression
        signs = {*dir(estimator), *_arguments(estimator), *_arguments(estimator.fit)}
        operations.add("fit")
        if "summary" in signs:
            signs |= set(_arguments(estimator.summary))
            operations.add("inference")
    if not operations:
        raise LookupError("it has none of minilogreg's public names")
    capabilities = {capability for capability, sign in _SIGNS.items() if sign in signs}
    capabilities |= {CAPABILITY_OF[op] for op in operations - {"fit"}}
    for capability in capabilities & set(_OPTIONS_OF):
        capabilities |= _OPTIONS_OF[capability]
    due = ["fit", *(op for op, capability in CAPABILITY_OF.items() if capability in capabilities)]
    lacks = [f"{op}()" for op in due if op not in operations]
    # The reference's estimator, which has no choice of solver, refuses separated rows unexplained.
    return capabilities, lacks + ["diagnosis"] * bool(signs and "solver" not in signs)


def _arguments(function: Any) -> list[str]:
    return list(inspect.signature(function).parameters)


def _diagnosis(error: Any) -> dict[str, Any]:
    return {"separation": error.kind, "columns": error.columns} if hasattr(error, "kind") else {}


class Library:
    """Any copy: the package, a bundle of some names, or reference.py alone."""

    name = "minilogreg"

    def __init__(self, library: Any = None) -> None:
        self._library = library or importlib.import_module("minilogreg")
        self.version = getattr(self._library, "__version__", "")
        self.estimator: Any = getattr(self._library, "LogisticRegression", None)
        self.capabilities, self.lacks = _offered(self._library)

    @contextlib.contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            for name, kind in _REFUSALS.items():
                if isinstance(error, getattr(self._library, name, ())):
                    raise Refused(kind, str(error), **_diagnosis(error)) from None
            raise

    def __getattr__(self, op: str) -> Callable[..., Any]:
        """Return any other operation: the library's function of that name."""
        if op not in CAPABILITY_OF:
            raise AttributeError(op)
        methods = {"objective": self._objective, "metrics": self._metric, "curves": self._curve}

        def call(**args: Any) -> Any:
            method: Any = methods.get(CAPABILITY_OF[op], self._function)
            with self._refusals():
                return method(op, **args)

        return call

    def _function(self, op: str, **args: Any) -> Any:
        return getattr(self._library, op)(*args.values())

    def _objective(self, op: str, X: Any, y: Any, theta: Any, **settings: Any) -> Any:
        objective = self._library.Objective(X, y, **settings)
        return getattr(objective, "value" if op == "loss" else op)(theta)

    def _metric(self, op: str, y: Any, sample_weight: Any, average: Any = None, **rest: Any) -> Any:
        settings = {"sample_weight": sample_weight, **_given(average=average)}
        if average and "predicted" in rest:
            settings["zero_division"] = 0
        if "proba" in rest:  # The protocol fixes the classes, which would otherwise be those of y.
            settings["labels"] = list(range(len(rest["proba"][0])))
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            result = getattr(self._library, op)(y, *rest.values(), **settings)
        for warning in said:
            if warning.category.__name__ == "UndefinedMetricWarning":
                raise Refused("input", str(warning.message))
        return result

    def _curve(self, op: str, **args: Any) -> Any:
        return curve_by(getattr(self._library, op), op, **args)

    def fit(self, X_new: Any, threshold: float = 0.5, **args: Any) -> dict[str, Any]:
        earlier, scoring = args.pop("earlier", None), _given(offset=args.pop("offset_new", None))
        if args.pop("sparse", False):
            # The first row names every column, so that their order is that of the dense rows.
            args["X"] = [dict(enumerate(args["X"][0])), *map(_non_zeros, args["X"][1:])]
            X_new = list(map(_non_zeros, X_new))
        if isinstance(args.get("class_weight"), list):
            args["class_weight"] = dict(zip(classes_of(args), args["class_weight"]))
        with self._refusals():
            model, data = self._unfitted(**args)
            if earlier:
                model.fit(**earlier).predict_proba(earlier["X"])
            model.fit(**data)
            result = {
                "classes": model.classes_,
                "coef": model.coef_,
                "intercept": model.intercept_,
                "aliased": model.aliased_,
                "proba": model.predict_proba(X_new, **scoring),
                "predicted": model.predict(X_new, threshold=threshold, **scoring),
            }
            if "scores" in self.capabilities:
                result["scores"] = model.decision_function(X_new, **scoring)
                result["log_proba"] = model.predict_log_proba(X_new, **scoring)
            return result

    def _unfitted(self, **args: Any) -> tuple[Any, dict[str, Any]]:
        """Return the estimator with its settings, and the arguments of its `fit`."""
        data = {key: args.pop(key, None) for key in ("X", "y", "sample_weight", "offset", "trials")}
        return self.estimator(**_given(**args)), _given(**data)

    def inference(self, weight_kind: Any, **args: Any) -> dict[str, Any]:
        asked = {key: args.pop(key, None) for key in ("robust", "level", "ci", "cluster", "strata")}
        with self._refusals():
            model, data = self._unfitted(**args)
            summary = model.fit(**data).summary(weights=weight_kind, **_given(**asked))
        terms = summary.terms
        return {
            **{
                key: [None if t.aliased else getattr(t, key) for t in terms] for key in TERM_FIGURES
            },
            **{key: getattr(summary, key) for key in MODEL_FIGURES},
            "covariance": getattr(summary, "covariance", None),
        }


def _given(**args: Any) -> dict[str, Any]:
    return {name: value for name, value in args.items() if value is not None}


def _non_zeros(row: list[float]) -> dict[int, float]:
    return {j: x for j, x in enumerate(row) if x}
