"""The oracle's standard errors, tests and likelihood figures."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any

import mpmath
import numpy as np

from .fitting import Fit
from .functions import Array


class Inference:
    """A fit with its information. Parameters are those of each later class, against the first."""

    def __init__(
        self, X: Any, y: Any, sample_weight: Any, weight_kind: Any, robust: bool, level: float
    ) -> None:
        self.fit = fit = Fit(X, y, sample_weight)
        self.weights = np.asarray(sample_weight or np.ones(len(y)), float)[fit.kept]
        self.quantile = NormalDist().inv_cdf((1 + level) / 2)
        self.coef = (fit.theta[1:] - fit.theta[0]).ravel()
        self.df = len(self.coef) - len(fit.classes) + 1
        self.inverse = np.linalg.inv(fit.optimum.hessian() * self.weights.sum())
        slopes = fit.optimum.residuals() @ fit.coding
        self.row_gradients = np.einsum("ia,ij->iaj", slopes, fit.design).reshape(len(slopes), -1)
        self.contrast = contrast = np.kron(
            fit.coding[1:] - fit.coding[0], fit.uncentred(fit.basis.T).T
        )
        self.plain_errors = np.sqrt(np.diag(contrast @ self.inverse @ contrast.T))
        # Each row's factor in the middle of the sandwich, where there is one.
        self.middle: Array = None
        self.errors = self.plain_errors
        if robust or weight_kind == "sampling":
            self.middle = self.weights ** (2 if weight_kind == "sampling" else 1)
            self.errors = np.sqrt(
                (contrast @ self.inverse @ self.row_gradients.T) ** 2 @ self.middle
            )
        self.log_likelihood = -float(self.weights @ fit.optimum.losses)

    def figures(self) -> dict[str, Any]:
        return {**self.wald(self.coef, self.errors), **self.likelihood(self.log_likelihood)}

    def wald(self, coef: Array, errors: Array) -> dict[str, Any]:
        return {
            "coef": coef,
            "std_err": errors,
            "p_value": np.array([math.erfc(abs(z) / math.sqrt(2)) for z in coef / errors]),
            "ci_low": coef - self.quantile * errors,
            "ci_high": coef + self.quantile * errors,
        }

    def likelihood(self, fitted: float) -> dict[str, Any]:
        totals = np.bincount(self.fit.y, self.weights)
        null = float(totals @ np.log(totals / totals.sum()))
        gain = max(0.0, fitted - null)
        return {
            "log_likelihood": fitted,
            "deviance": -2 * fitted,
            "null_deviance": -2 * null,
            "aic": 2 * (len(self.coef) - fitted),
            "bic": len(self.coef) * math.log(totals.sum()) - 2 * fitted,
            "mcfadden_r2": 1 - fitted / null,
            "lr_statistic": 2 * gain,
            "lr_p_value": float(mpmath.gammainc(self.df / 2, gain, regularized=True)),
        }


def inference(**args: Any) -> dict[str, Any]:
    return Inference(**args).figures()
