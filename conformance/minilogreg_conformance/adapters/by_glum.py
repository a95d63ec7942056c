"""The adapter for glum."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from scipy import sparse as sparse_forms
from sklearn.exceptions import ConvergenceWarning

from .peers import objections

_REFUSALS = {
    ConvergenceWarning: "convergence",
    np.linalg.LinAlgError: "singular",
    ValueError: "input",
    TypeError: "input",
}


class Glum:
    name = "glum-tight"
    version = version("glum")
    capabilities = (
        *("coefficients", "weights", "l2", "l1", "no_intercept", "refusals", "step_limit"),
        *("sparse", "wide", "offset", "penalty_factor"),
    )

    def fit(self, X: Any, y: Any, X_new: Any, l2: float, l1: float, **args: Any) -> dict[str, Any]:
        def form(rows: Any) -> Any:
            dense = np.array(rows, float)
            return sparse_forms.csc_matrix(dense) if args["sparse"] else dense

        factors = np.array(args["penalty_factor"], float) if args["penalty_factor"] else "identity"
        model = GeneralizedLinearRegressor(
            family="binomial",
            alpha=l2 + l1,
            l1_ratio=l1 / (l2 + l1) if l1 else 0,
            P1=factors,
            P2=factors,
            fit_intercept=args["fit_intercept"],
            gradient_tol=1e-10,
            max_iter=args["max_iter"] or 200,
        )
        with objections(_REFUSALS) as warned:
            model.fit(form(X), y, sample_weight=args["sample_weight"], offset=args["offset"])
            p = model.predict(form(X_new), offset=args["offset_new"])
        return {
            "warnings": warned,
            "proba": np.column_stack([1 - p, p]),
            "coef": [model.coef_],
            "intercept": [model.intercept_],
        }
