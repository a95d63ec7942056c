"""The adapter for minilogreg, installed or vendored. It uses only the library's public names."""

from __future__ import annotations

import contextlib
import importlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from ..protocol import CAPABILITIES, CAPABILITY_OF, Refused

_TERM_FIGURES = "coef std_err p_value ci_low ci_high"
_MODEL_FIGURES = "log_likelihood deviance null_deviance aic bic mcfadden_r2 lr_statistic lr_p_value"
_REFUSALS = {
    "InputError": "input",
    "ConvergenceError": "convergence",
    "SingularMatrixError": "singular",
}


class Library:
    name = "minilogreg"
    capabilities = CAPABILITIES

    def __init__(self, library: Any = None) -> None:
        self._library = library or importlib.import_module("minilogreg")
        self.estimator = self._library.LogisticRegression
        self.version = self._library.__version__

    @contextlib.contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            yield
        except self._library.SeparationError as error:
            details = {"separation": error.kind, "columns": error.columns}
            raise Refused("separation", str(error), **details) from None
        except self._library.MinilogregError as error:
            for name, kind in _REFUSALS.items():
                if isinstance(error, getattr(self._library, name)):
                    raise Refused(kind, str(error)) from None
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
