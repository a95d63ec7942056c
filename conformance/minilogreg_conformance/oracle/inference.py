"""The oracle's standard errors, tests and likelihood figures."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from mpmath import mp

from .distributions import quantile, two_sided
from .fitting import Fit
from .functions import Array


class Inference:
    """A fit with its information. Parameters are those of each later class, against the first.

    The arrays leave out aliased columns, which `in_full` puts back.
    """

    def __init__(self, small_sample: str = "", **args: Any) -> None:
        self.args = args
        self.fit = fit = Fit(**args)
        self.weights = np.array(fit.rows.weights)
        terms = range(not fit.fit_intercept, len(fit.scales))
        used = [j for j in terms if j - 1 not in fit.aliased]
        self.estimated = np.tile(np.isin(terms, used), len(fit.classes) - 1)
        self.contrast = np.kron(fit.coding[1:] - fit.coding[0], fit.uncentred(fit.basis.T).T[used])
        self.coef = (fit.theta[1:] - fit.theta[0])[:, used].ravel()
        self.inverse = np.linalg.inv(fit.optimum.hessian() * self.weights.sum())
        slopes = fit.optimum.residuals() @ fit.coding * self.weights[:, None]
        self.row_gradients = np.einsum("ia,ij->iaj", slopes, fit.design).reshape(len(slopes), -1)
        self.covariance = self.contrast @ self.inverse @ self.contrast.T
        self.plain_errors = np.sqrt(np.diag(self.covariance))
        self.df: int | None = None  # of the t distribution, if there are clusters or strata
        self.factors: Array = None  # of each unit in the middle of the sandwich, if there is one
        clustered = bool(args.get("cluster") or args.get("strata"))
        if clustered or args["robust"] or args["weight_kind"] == "sampling":
            totals = self._clusters() if clustered else self._independent_rows(small_sample)
            influence = self.contrast @ self.inverse @ totals.T
            self.covariance = influence * self.factors @ influence.T
        self.errors = np.sqrt(np.diag(self.covariance))
        self.quantile = float(quantile(mp, args["level"], self.df))
        self.fitted = -float(self.weights @ fit.optimum.losses)
        self.null = self._null_likelihood()

    def by_unit(self, values: Array) -> Array:
        """Sum rows' values over each independent unit."""
        totals = np.zeros((self.unit.max() + 1, *values.shape[1:]))
        np.add.at(totals, self.unit, values)
        return totals

    def _independent_rows(self, small_sample: str) -> Array:
        source, self.unit = np.unique(self.fit.rows.source, return_inverse=True)
        counts = np.ones(len(source))
        if self.args["weight_kind"] == "counts" and self.args["sample_weight"]:
            counts = np.take(self.args["sample_weight"], source)
        lost = {"": 0, "n_minus_1": 1, "hc1": len(self.coef)}[small_sample]
        self.factors = counts.sum() / (counts.sum() - lost) / counts
        return self.by_unit(self.row_gradients)

    def _clusters(self) -> Array:
        count = len(self.args["y"])
        names = [self.args.get("strata") or [0] * count, self.args.get("cluster") or range(count)]
        codes = [np.unique(name, return_inverse=True)[1][self.fit.rows.source] for name in names]
        keys, self.unit = np.unique(codes[0] * count + codes[1], return_inverse=True)
        together = np.equal.outer(keys // count, keys // count)
        sizes, totals = together.sum(axis=1), self.by_unit(self.row_gradients)
        self.factors, self.df = sizes / (sizes - 1), len(keys) - len(set(keys // count))
        return totals - together @ totals / sizes[:, None]

    def _null_likelihood(self) -> float:
        null = self.fit.surface(0 * self.fit.optimum.phi)
        if self.fit.fit_intercept:
            null = Fit(**{**self.args, "X": [[0.0]] * len(self.args["y"]), "firth": False}).optimum
        return -float(self.weights @ null.losses)

    def in_full(self, values: Array) -> Array:
        """Return a list or a matrix with NaN at the aliased terms."""
        full = np.full([len(self.estimated)] * np.ndim(values), np.nan)
        full[np.ix_(*[self.estimated] * np.ndim(values))] = values
        return full

    def figures(self) -> dict[str, Any]:
        terms = {**self.wald(self.coef, self.errors), "covariance": self.covariance}
        if self.args.get("ci") == "profile":
            terms.update(self.profile())
        full = {key: self.in_full(values) for key, values in terms.items()}
        return {**full, **self.likelihood(self.fitted, self.null)}

    def wald(self, coef: Array, errors: Array) -> dict[str, Any]:
        return {
            "coef": coef,
            "std_err": errors,
            "p_value": np.array([float(two_sided(mp, z, self.df)) for z in coef / errors]),
            "ci_low": coef - self.quantile * errors,
            "ci_high": coef + self.quantile * errors,
        }

    def profile_points(self) -> list[list[Array]]:
        """Return, for each term, the best φ at its lower limit, at its upper one and at 0."""
        curve, top = self.fit.likelihood(self.args["firth"]), self.fit.optimum.phi.ravel()
        drop = self.quantile**2 / 2
        return [
            [*(curve.limit(top, c, side * reach, drop) for side in (-1, 1)), curve.held(top, c, 0)]
            for c, reach in zip(self.contrast, self.quantile * self.errors)
        ]

    def profile(self) -> dict[str, Any]:
        curve = self.fit.likelihood(self.args["firth"])
        points: Array = np.array(self.profile_points())
        low, high, _ = np.einsum("ta,tka->kt", self.contrast, points)
        drops = curve.value(self.fit.optimum.phi.ravel()) - np.array(
            [curve.value(phi) for phi in points[:, 2]]
        )
        p = [math.erfc(math.sqrt(max(0.0, drop))) for drop in drops]
        return {"ci_low": low, "ci_high": high, "p_value": np.array(p)}

    def likelihood(self, fitted: float, null: float) -> dict[str, Any]:
        size, gain = len(self.coef), max(0.0, fitted - null)
        df = size - self.fit.fit_intercept * (len(self.fit.classes) - 1)
        orderings, saturated = self._binomial_terms()
        return {
            "log_likelihood": fitted + orderings,
            "deviance": 2 * (saturated - fitted),
            "null_deviance": 2 * (saturated - null),
            "aic": 2 * (size - fitted - orderings),
            "bic": size * math.log(self.weights.sum()) - 2 * fitted,
            "mcfadden_r2": 1 - fitted / null,
            "lr_statistic": 2 * gain,
            "lr_p_value": float(mp.gammainc(df / 2, gain, regularized=True)),
        }

    def _binomial_terms(self) -> tuple[float, float]:
        """Return Σ s·log C(n, k), and ℓ where each row has its own share of successes."""
        y, trials = self.args["y"], self.args.get("trials") or ()
        rows = list(zip(self.args["sample_weight"] or [1] * len(y), y, trials))
        return (
            sum(s * math.log(math.comb(int(n), int(k))) for s, k, n in rows),
            sum(s * c * math.log(c / n) for s, k, n in rows for c in (k, n - k) if c),
        )


def inference(**args: Any) -> dict[str, Any]:
    return Inference(**args).figures()
