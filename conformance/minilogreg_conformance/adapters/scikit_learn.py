"""The adapter for scikit-learn 1.6 and later."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import Any

import sklearn
from scipy import sparse
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.exceptions import ConvergenceWarning, UndefinedMetricWarning
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.preprocessing import StandardScaler

from ..protocol import CAPABILITY_OF
from .peers import curve_by, objections

_DEFAULTS = LogisticRegression().get_params()
_HAS_ALPHA = "alpha" in _DEFAULTS  # From 1.10, which also brought Newton's method for L1.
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
    version = sklearn.__version__
    capabilities: tuple[str, ...] = (
        *("coefficients", "softmax", "labels", "weights", "l2", "l1", "no_intercept"),
        *("decisions", "refusals", "step_limit", "class_weights", "sparse", "wide", "scores"),
        *("metrics", "averages", "curves"),
    )
    lacks: tuple[Any, ...] = ("cost_threshold()", "diagnosis", ("weights", "calibration_curve()"))

    def solver_settings(self, l1: float) -> dict[str, Any]:
        return {}

    def fit(
        self, X: Any, y: Any, X_new: Any, sample_weight: Any, l2: float, l1: float, **options: Any
    ) -> dict[str, Any]:
        threshold, factors = options.pop("threshold"), options["class_weight"]
        if options.pop("sparse"):
            X, X_new = sparse.csr_matrix(X), sparse.csr_matrix(X_new)
        total_weight = len(y) if sample_weight is None else sum(sample_weight)
        if isinstance(factors, list):
            by_label = options["class_weight"] = dict(zip(sorted(set(y)), factors))
            total_weight = sum(s * by_label[k] for s, k in zip(sample_weight or repeat(1), y))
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
                "log_proba": model.predict_log_proba(X_new),
                "scores": model.decision_function(X_new),
                "coef": model.coef_,
                "intercept": model.intercept_,
                "classes": model.classes_,
                "predicted": decider.predict(X_new),
            }

    def __getattr__(self, op: str) -> Callable[..., Any]:
        if CAPABILITY_OF.get(op) == "curves":
            return partial(curve_by, getattr(metrics, op, calibration_curve), op)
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


class ScaledScikitLearn(TightScikitLearn):
    """The same after a StandardScaler. That would change what a penalty means, so there is none."""

    name = "scikit-learn-scaled"
    capabilities = ("softmax", "labels", "weights", "refusals")
    lacks = ("diagnosis",)

    def fit(self, X: Any, y: Any, X_new: Any, sample_weight: Any) -> dict[str, Any]:  # type: ignore[override]
        model = LogisticRegression(**penalty_settings(0, 0, 0), **self.solver_settings(0))
        with objections(_REFUSALS) as warned:
            scaler = StandardScaler().fit(X, sample_weight=sample_weight)
            model.fit(scaler.transform(X), y, sample_weight=sample_weight)
            proba = model.predict_proba(scaler.transform(X_new))
        return {"warnings": warned, "proba": proba, "classes": model.classes_}


def _metric(name: str, y: Any, sample_weight: Any, average: Any = None, **other: Any) -> Any:
    (answers,) = other.values()
    settings: dict[str, Any] = {"average": average} if average else {}
    if name == "log_loss":  # The protocol fixes the classes, which would otherwise be those of y.
        settings["labels"] = list(range(len(answers[0])))
    elif average and name == "roc_auc_score":
        settings["multi_class"] = "ovr"
    elif average and "predicted" in other:
        settings["zero_division"] = 0
    with objections(_REFUSALS):
        return getattr(metrics, name)(y, answers, sample_weight=sample_weight, **settings)
