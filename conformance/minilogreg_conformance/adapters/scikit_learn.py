"""The adapter for scikit-learn 1.6 and later, with scipy.special for the special functions."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import scipy
import sklearn
from scipy import special
from sklearn import metrics
from sklearn.exceptions import ConvergenceWarning, UndefinedMetricWarning
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier

from ..protocol import CAPABILITY_OF, Unsupported
from .peers import objections

_DEFAULTS = LogisticRegression().get_params()
_HAS_ALPHA = "alpha" in _DEFAULTS  # From 1.10, which also brought Newton's method for L1.
_SCIPY_NAMES = {"sigmoid": "expit", "log_sigmoid": "log_expit", "log1pexp": "softplus"}
_REFUSALS = {
    ValueError: "input",
    UndefinedMetricWarning: "input",
    ConvergenceWarning: "convergence",
}


def penalty_settings(l2: float, l1: float, total_weight: float) -> dict[str, Any]:
    """Return the settings for these penalties: scikit-learn adds its own to a summed loss."""
    alpha = (l2 + l1) * total_weight if l2 or l1 else 0.0
    ratio = l1 / (l2 + l1) if l1 else 0.0
    if _HAS_ALPHA:
        return {"alpha": alpha, "l1_ratio": ratio}
    settings: dict[str, Any] = {"C": 1 / alpha if alpha else math.inf}
    if l1:
        settings.update(l1_ratio=ratio, solver="saga", random_state=0)
        if _DEFAULTS["penalty"] == "l2":  # Before 1.8, the ratio alone is ignored.
            settings["penalty"] = "elasticnet"
    return settings


class ScikitLearn:
    """Every setting at its default, but for the penalty, which is the one asked for."""

    name = "scikit-learn"
    version = f"{sklearn.__version__} (scipy {scipy.__version__})"
    capabilities = (
        *("coefficients", "softmax", "labels", "weights", "l2", "l1", "no_intercept"),
        *("decisions", "refusals", "step_limit", "special", "metrics"),
    )

    def solver_settings(self, l1: float) -> dict[str, Any]:
        return {}

    def fit(
        self, X: Any, y: Any, X_new: Any, sample_weight: Any, l2: float, l1: float, **options: Any
    ) -> dict[str, Any]:
        threshold = options.pop("threshold")
        total_weight = len(y) if sample_weight is None else sum(sample_weight)
        settings = {**penalty_settings(l2, l1, total_weight), **self.solver_settings(l1)}
        settings.update({name: value for name, value in options.items() if value is not None})
        model = LogisticRegression(**settings)
        with objections(_REFUSALS) as warned:
            decider = model.fit(X, y, sample_weight=sample_weight)
            if threshold != 0.5 and len(model.classes_) == 2:
                decider = FixedThresholdClassifier(FrozenEstimator(model), threshold=threshold)
                decider.fit(X, y)
            return {
                "warnings": warned,
                "proba": model.predict_proba(X_new),
                "coef": model.coef_,
                "intercept": model.intercept_,
                "classes": model.classes_,
                "predicted": decider.predict(X_new),
            }

    def __getattr__(self, op: str) -> Callable[..., Any]:
        if CAPABILITY_OF.get(op) == "special":
            return partial(_special, _SCIPY_NAMES.get(op, op))
        if CAPABILITY_OF.get(op) == "metrics":
            return partial(_metric, op)
        raise AttributeError(op)


class TightScikitLearn(ScikitLearn):
    """Newton's method, with a tolerance near rounding and steps to spare."""

    name = "scikit-learn-tight"

    def solver_settings(self, l1: float) -> dict[str, Any]:
        if _HAS_ALPHA:
            return {"tol": 1e-14, "max_iter": 200, "solver": "newton-cd-gram"}
        return {"tol": 1e-14, "max_iter": 10_000, "solver": "saga" if l1 else "newton-cholesky"}


def _special(name: str, **args: Any) -> Any:
    if not hasattr(special, name):
        raise Unsupported(f"scipy.special has no {name}")
    return getattr(special, name)(*args.values())


def _metric(name: str, y: Any, sample_weight: Any, **other: Any) -> Any:
    (answers,) = other.values()
    # The protocol fixes the classes, which scikit-learn would otherwise take from `y`.
    classes = {"labels": list(range(len(answers[0])))} if name == "log_loss" else {}
    with objections(_REFUSALS):
        return getattr(metrics, name)(y, answers, sample_weight=sample_weight, **classes)
