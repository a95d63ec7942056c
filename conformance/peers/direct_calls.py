"""Confirm what the suite finds in scikit-learn, SciPy and statsmodels, without the suite.

    python3 conformance/peers/direct_calls.py

Each call is made at default and at tight settings, and compared with an answer from a formula
written here. It prints a row of a Markdown table. An answer in bold came with no warning, and is
over 1% wrong or is given where none exists. This needs scikit-learn 1.10 or later.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

# One success in three, then two in three: the fitted probabilities are 1/3 and 2/3.
GROUP, Y = np.array([[0.0], [0], [0], [1], [1], [1]]), [0, 0, 1, 0, 1, 1]
# Three parameters for three years, so the middle year's probability is its own 2/3.
YEARS = np.array([[t, t * t] for t in (2000.0, 2000, 2001, 2001, 2001, 2002, 2002)])
YEARS_Y = [0, 1, 0, 1, 1, 0, 1]
PAIRS, PAIRS_Y = [[0.0], [0], [1], [1]], [0, 1, 0, 1]
ENDS = [[-1.0], [1]]

Call = Callable[[bool], Any]  # Its argument asks for tight settings.


def root(slope: Callable[[float], float]) -> float:
    """Return the coefficient at which a symmetric problem's slope, written out by hand, is 0."""
    return float(optimize.brentq(slope, 0, 100))


def cell(call: Call, tight: bool, right: float | None) -> str:
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            got = float(call(tight))
        except ValueError:
            return "refused"
    near = right is not None and math.isclose(got, right, rel_tol=0.01)
    return f"{got:.4g}, warned" if warned else f"{got:.4g}" if near else f"**{got:.4g}**"


def show(name: str, what: str, right: float | None, call: Call) -> None:
    cells = [cell(call, tight, right) for tight in (False, True)]
    print("|", " | ".join([name, what, "none" if right is None else f"{right:.4g}", *cells]), "|")


def learn(tight: bool, X: Any, y: Any, weights: Any = None) -> Any:
    settings = {"solver": "newton-cd-gram", "tol": 1e-14, "max_iter": 200} if tight else {}
    return LogisticRegression(alpha=0, **settings).fit(X, y, sample_weight=weights)


def slope(*data: Any) -> Call:
    return lambda tight: learn(tight, *data).coef_[0, 0]


def probability(X: Any, y: Any, row: Any, k: int = 1) -> Call:
    return lambda tight: learn(tight, X, y).predict_proba([row])[0, k]


def scikit_learn() -> None:
    call = probability(1.7e9 + 60 * GROUP, Y, [1.7e9 + 60])
    show("sklearn-offset", "p at the later of two timestamps", 2 / 3, call)
    call = probability(GROUP / 1e6, Y, [1e-6])
    show("sklearn-units", "p, with a column of 0 or 1e-6", 2 / 3, call)
    call = probability(YEARS, YEARS_Y, YEARS[2])
    show("sklearn-square", "p, from a year and its square", 2 / 3, call)
    call = slope(PAIRS, PAIRS_Y, [1e9, 1, 1e9, 3])
    show("sklearn-rare", "slope, for 1 and 3 events in 1e9", math.log(3), call)
    right = root(lambda w: special.expit(-w) - 1e-6 * special.expit(1e-6 * w))
    call = slope([[-1], [1e-6], [-1e-6], [1]], [0, 0, 1, 1])
    show("sklearn-overlap", "slope, where classes overlap by 2e-6", right, call)
    show("sklearn-separation", "slope of separated rows", None, slope(ENDS, [0, 1]))
    call = slope(PAIRS, PAIRS_Y, PAIRS_Y)
    show("sklearn-no-weight", "slope, where a class has no weight", None, call)
    call = probability(GROUP, Y, [40], 0)
    show("sklearn-tail", "the first class's p, far from the data", 2 / 4**40, call)
    show("scipy-expit", "`expit(-710)`", math.exp(-710), lambda _: special.expit(-710))
    first = special.log_softmax([50, 0])[0]
    show("scipy-log-softmax", "`log_softmax([50, 0])[0]`", -math.exp(-50), lambda _: first)


def binomial(X: Any, y: Any, weights: Any) -> Any:
    design = sm.add_constant(np.array(X))
    return sm.GLM(y, design, family=sm.families.Binomial(), freq_weights=weights)


def weighted(X: Any, y: Any, weights: Any) -> Call:
    def last_coefficient(tight: bool) -> Any:
        settings = {"maxiter": 200, "tol_criterion": "params", "rtol": 1e-10} if tight else {}
        result = binomial(X, y, weights).fit(**settings)
        if not result.converged:
            warnings.warn("`converged` is false", stacklevel=1)
        return result.params[-1]

    return last_coefficient


def penalised(X: Any, y: Any, alpha: float, weights: Any = None, lasso: bool = False) -> Call:
    def last_coefficient(tight: bool) -> Any:
        exact = {"maxiter": 500, "cnvrg_tol": 1e-12, "zero_tol": 0.0, "check_step": False}
        settings = {"L1_wt": lasso or 1e-300, **exact} if tight else {"L1_wt": float(lasso)}
        alphas = np.array([0] + [alpha] * len(X[0]))
        return binomial(X, y, weights).fit_regularized(alpha=alphas, **settings).params[-1]

    return last_coefficient


def lasso_by_search(X: Any, y: Any, l1: float) -> float:
    def objective(theta: Any) -> Any:
        margins = (2 * np.array(y) - 1) * (theta[0] + np.array(X) @ theta[1:])
        return np.logaddexp(0, -margins).mean() + l1 * np.abs(theta[1:]).sum()

    return float(optimize.minimize(objective, np.ones(3), method="Nelder-Mead", tol=1e-9).x[-1])


def statsmodels() -> None:
    X, y = [[4.0, 4], [0, 4], [4, 1], [2, 2], [3, 2], [0, 4]], [0, 0, 0, 1, 1, 1]
    call = penalised(X, y, 0.05, lasso=True)
    show("sm-lasso", "a lasso coefficient, on six rows", lasso_by_search(X, y, 0.05), call)
    right = root(lambda w: special.expit(-w) - w)
    call = penalised(ENDS, [0, 1], 1e-6, [1e-6, 1e-6])
    show("sm-small-weights", "ridge slope, with every weight 1e-6", right, call)
    right = root(lambda w: special.expit(-w) - 1e-8 * w)
    show("sm-small-ridge", "slope, under a ridge of 1e-8", right, penalised(ENDS, [0, 1], 1e-8))
    show("sm-negative-ridge", "slope, under a ridge of -0.01", None, penalised(GROUP, Y, -0.01))
    show("sm-one-class", "ridge slope, with one class", None, penalised(GROUP, [0] * 6, 1.0))
    call = weighted(GROUP, Y, [1e-12] * 6)
    show("sm-tiny-weights", "`GLM` slope, with every weight 1e-12", math.log(4), call)
    call = weighted(PAIRS[:3], [0, 1, 1], [1, 1, 2])
    show("sm-separation", "`GLM` slope, where a group has no failure", None, call)
    call = weighted(PAIRS, PAIRS_Y, PAIRS_Y)
    show("sm-no-weight", "`GLM` slope, where a class has no weight", None, call)
    loglike = sm.Logit([0, 1], np.array(ENDS)).loglike
    right = -2 * math.exp(-40)
    show("sm-tail", "`Logit.loglike`, at scores of ±40", right, lambda _: loglike([40.0]))


if __name__ == "__main__":
    scikit_learn()
    statsmodels()
