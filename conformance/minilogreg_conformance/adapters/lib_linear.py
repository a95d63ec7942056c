"""The adapter for LIBLINEAR, by its makers' package liblinear-official."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

import numpy as np
from liblinear import liblinearutil
from scipy import sparse as sparse_forms


class Liblinear:
    """The primal solvers. More classes are fitted one against the rest, which is not softmax."""

    name = "liblinear-tight"
    version = version("liblinear-official")
    capabilities = ("coefficients", "l2", "l1", "no_intercept", "sparse", "wide")
    lacks = (("l1", "l2"),)
    conventions = ("always_penalised", "penalised_intercept")

    def fit(
        self, X: Any, y: Any, X_new: Any, l2: float, l1: float, fit_intercept: bool, sparse: bool
    ) -> dict[str, Any]:
        form = sparse_forms.csr_matrix if sparse else np.asarray
        cost, bias = 1 / ((l2 or l1) * len(y)), 1 if fit_intercept else -1
        options = f"-s {0 if l2 else 6} -c {cost!r} -B {bias} -e 1e-10 -q"
        model = liblinearutil.train(np.array(y, float), form(np.array(X, float)), options)
        *_, proba = liblinearutil.predict([], form(np.array(X_new, float)), model, "-b 1 -q")
        order = np.argsort(model.get_labels())
        coef, intercept = model.get_decfun(int(order[1]))
        coef += [0.0] * (len(X[0]) - len(coef))  # It sees no columns past the last non-zero.
        return {"proba": np.array(proba)[:, order], "coef": [coef], "intercept": [intercept]}
