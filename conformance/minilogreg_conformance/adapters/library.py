"""The adapter for minilogreg, installed or vendored. It uses only the library's public names."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from ..protocol import CAPABILITY_OF, Refused

_TERM_FIGURES = "coef std_err p_value ci_low ci_high"
_MODEL_FIGURES = "log_likelihood deviance null_deviance aic bic mcfadden_r2 lr_statistic lr_p_value"
_REFUSALS = {
    "SeparationError": "separation",
    "InputError": "input",
    "ConvergenceError": "convergence",
    "SingularMatrixError": "singular",
}
# The public name, method or argument by which a copy offers each capability of its estimator.
_SIGNS = {
    **dict.fromkeys(["coefficients", "softmax", "labels", "aliasing", "refusals"], "fit"),
    "weights": "sample_weight",
    "l2": "l2",
    "l1": "l1",
    "no_intercept": "fit_intercept",
    "decisions": "predict",
    "step_limit": "max_iter",
    "inference": "summary",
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
        operations |= {"fit", "inference"} if "summary" in signs else {"fit"}
    if not operations:
        raise LookupError("it has none of minilogreg's public names")
    capabilities = {capability for capability, sign in _SIGNS.items() if sign in signs}
    capabilities |= {CAPABILITY_OF[op] for op in operations - {"fit"}}
    if capabilities & {"objective", "metrics"}:
        capabilities |= {"softmax", "weights"}
    if "objective" in capabilities:
        capabilities |= {"l2", "no_intercept"}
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
        methods: dict[str, Any] = {"objective": self._objective, "metrics": self._metric}

        def call(**args: Any) -> Any:
            with self._refusals():
                return methods.get(CAPABILITY_OF[op], self._function)(op, **args)

        return call

    def _function(self, op: str, **args: Any) -> Any:
        return getattr(self._library, op)(*args.values())

    def _objective(self, op: str, X: Any, y: Any, theta: Any, **settings: Any) -> Any:
        objective = self._library.Objective(X, y, **settings)
        return getattr(objective, "value" if op == "loss" else op)(theta)

    def _metric(self, op: str, y: Any, sample_weight: Any, **other: Any) -> Any:
        undefined = self._library.UndefinedMetricWarning
        warnings.simplefilter("error", undefined)
        try:
            return getattr(self._library, op)(y, *other.values(), sample_weight=sample_weight)
        except undefined as warning:
            raise Refused("input", str(warning)) from None

    def fit(
        self, X: Any, y: Any, X_new: Any, sample_weight: Any, threshold: float, **settings: Any
    ) -> dict[str, Any]:
        if settings["max_iter"] is None:
            del settings["max_iter"]
        with self._refusals():
            model = self.estimator(**settings).fit(X, y, sample_weight=sample_weight)
            return {
                "classes": model.classes_,
                "coef": model.coef_,
                "intercept": model.intercept_,
                "aliased": model.aliased_,
                "proba": model.predict_proba(X_new),
                "predicted": model.predict(X_new, threshold=threshold),
            }

    def inference(
        self, X: Any, y: Any, sample_weight: Any, weight_kind: Any, robust: bool, level: float
    ) -> dict[str, Any]:
        with self._refusals():
            model = self.estimator().fit(X, y, sample_weight=sample_weight)
            summary = model.summary(weights=weight_kind, robust=robust, level=level)
        return {
            **{
                key: [getattr(term, key) for term in summary.terms] for key in _TERM_FIGURES.split()
            },
            **{key: getattr(summary, key) for key in _MODEL_FIGURES.split()},
        }
