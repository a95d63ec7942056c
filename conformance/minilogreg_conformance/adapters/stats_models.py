"""The adapter for statsmodels: Logit, MNLogit for more classes, GLM for weights and penalties."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
import statsmodels.api as sm
from statsmodels.tools import sm_exceptions

from .peers import objections

_REFUSALS = {
    sm_exceptions.PerfectSeparationWarning: "separation",
    sm_exceptions.ConvergenceWarning: "convergence",
    np.linalg.LinAlgError: "singular",
    sm_exceptions.MissingDataError: "input",
    ValueError: "input",
}


class Statsmodels:
    """Every setting at its default."""

    name = "statsmodels"
    version = sm.__version__
    capabilities = (
        *("coefficients", "softmax", "weights", "l2", "l1", "no_intercept"),
        *("refusals", "step_limit", "objective", "inference"),
    )
    lacks = (
        # MNLogit takes no weights, and penalises against a reference class.
        *(("softmax", option) for option in ("weights", "l2", "l1")),
        # Logit's likelihood has two classes, no weights and no penalty.
        *(("objective", option) for option in ("softmax", "weights", "l2")),
        # A ridge fit takes no limit on its steps, and GLM's result has no likelihood-ratio test.
        *(("l2", "step_limit"), ("weights", "lr_statistic"), ("weights", "lr_p_value")),
        "diagnosis",
    )
    # Keywords for Logit.fit and MNLogit.fit, GLM.fit, GLM.fit_regularized and set_null_options.
    newton: ClassVar[dict[str, Any]] = {}
    irls: ClassVar[dict[str, Any]] = {}
    elastic_net: ClassVar[dict[str, Any]] = {}
    null_model: ClassVar[dict[str, Any]] = {}
    least_l1_share = 0.0

    def fit(
        self,
        X: Any,
        y: Any,
        X_new: Any,
        sample_weight: Any,
        l2: float,
        l1: float,
        fit_intercept: bool,
        max_iter: int | None,
    ) -> dict[str, Any]:
        limit = {} if max_iter is None else {"maxiter": max_iter}
        with objections(_REFUSALS) as warned:
            design = _design(X, fit_intercept)
            if l2 or l1:
                model = _glm(design, y, freq_weights=sample_weight)
                result = self._penalised(model, l2, l1, fit_intercept, limit)
            else:
                result = self._unpenalised(design, y, sample_weight, "counts", limit)
            p = result.predict(_design(X_new, fit_intercept))
        rows = np.atleast_2d(result.params.T)
        if p.ndim == 2:
            rows = np.vstack([np.zeros(design.shape[1]), rows])
        return {
            "warnings": warned,
            "proba": p if p.ndim == 2 else np.column_stack([1 - p, p]),
            "coef": rows[:, int(fit_intercept) :],
            "intercept": rows[:, 0] if fit_intercept else np.zeros(len(rows)),
        }

    def _unpenalised(
        self, design: Any, y: Any, weights: Any, kind: str | None, settings: dict[str, Any]
    ) -> Any:
        if weights is None:
            model = (sm.MNLogit if len(set(y)) > 2 else sm.Logit)(y, design)
            return model.fit(disp=False, **{**self.newton, **settings})
        keyword = "freq_weights" if kind == "counts" else "var_weights"
        return _converged(_glm(design, y, **{keyword: weights}).fit(**{**self.irls, **settings}))

    def _penalised(
        self, model: Any, l2: float, l1: float, fit_intercept: bool, limit: dict[str, Any]
    ) -> Any:
        # The summed loss is divided by the number of rows, not by the sum of their weights.
        alpha = np.full(model.exog.shape[1], (l2 + l1) * model.freq_weights.mean())
        alpha[: int(fit_intercept)] = 0.0
        share = l1 / (l2 + l1) or self.least_l1_share
        settings = {**self.elastic_net, **limit}
        return _converged(model.fit_regularized(alpha=alpha, L1_wt=share, **settings))

    def inference(
        self, X: Any, y: Any, sample_weight: Any, weight_kind: Any, robust: bool, level: float
    ) -> dict[str, Any]:
        sandwich = {"cov_type": "HC0"} if robust or weight_kind == "sampling" else {}
        with objections(_REFUSALS) as warned:
            result = self._unpenalised(_design(X, True), y, sample_weight, weight_kind, sandwich)
            low, high = np.reshape(result.conf_int(1 - level), (-1, 2)).T
            return {
                "warnings": warned,
                "coef": result.params.T.ravel(),
                "std_err": result.bse.T.ravel(),
                "p_value": result.pvalues.T.ravel(),
                "ci_low": low,
                "ci_high": high,
                **(self._figures(result) if sample_weight is None else _glm_figures(result)),
            }

    def _figures(self, result: Any) -> dict[str, float]:
        result.set_null_options(**self.null_model)
        return {
            "log_likelihood": result.llf,
            "deviance": -2 * result.llf,
            "null_deviance": -2 * result.llnull,
            "aic": result.aic,
            "bic": result.bic,
            "mcfadden_r2": result.prsquared,
            "lr_statistic": result.llr,
            "lr_p_value": result.llr_pvalue,
        }

    def loss(self, **args: Any) -> Any:
        return _of_mean_loss("loglike", **args)

    def gradient(self, **args: Any) -> Any:
        return _of_mean_loss("score", **args)

    def hessian(self, **args: Any) -> Any:
        return _of_mean_loss("hessian", **args)


class TightStatsmodels(Statsmodels):
    """Steps to spare, and tolerances near rounding. Newton's is tight enough by default."""

    name = "statsmodels-tight"
    newton: ClassVar[dict[str, Any]] = {"maxiter": 200}
    irls: ClassVar[dict[str, Any]] = {"maxiter": 200, "tol_criterion": "params", "rtol": 1e-10}
    elastic_net: ClassVar[dict[str, Any]] = {
        "maxiter": 500,
        "cnvrg_tol": 1e-12,
        "zero_tol": 0.0,
        "check_step": False,
    }
    null_model: ClassVar[dict[str, Any]] = {"method": "newton"}
    # A share of exactly 0 selects a ridge solver whose tolerance cannot be set.
    least_l1_share = 1e-300


def _design(X: Any, fit_intercept: bool) -> Any:
    rows = np.asarray(X, dtype=float)
    return sm.add_constant(rows, has_constant="add") if fit_intercept else rows


def _glm(design: Any, y: Any, **weights: Any) -> Any:
    return sm.GLM(y, design, family=sm.families.Binomial(), **weights)


def _converged(result: Any) -> Any:
    """GLM records an unfinished fit on its result, and does not always warn of it."""
    if not getattr(result, "converged", True):
        raise sm_exceptions.ConvergenceWarning("the result's `converged` is false")
    return result


def _glm_figures(result: Any) -> dict[str, float]:
    return {
        "log_likelihood": result.llf,
        "deviance": result.deviance,
        "null_deviance": result.null_deviance,
        "aic": result.aic,
        "bic": result.bic_llf,
        "mcfadden_r2": result.pseudo_rsquared("mcf"),
    }


def _of_mean_loss(method: str, X: Any, y: Any, theta: Any, fit_intercept: bool, **_: Any) -> Any:
    model = sm.Logit(y, _design(X, fit_intercept))
    return -getattr(model, method)(np.asarray(theta, dtype=float)) / len(y)
