"""Every operation straight from its definition, in mpmath, with digits to spare.

The fixed vectors take their values from here, and so do the properties, except for fits.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mpmath

from .oracle.fitting import Fit
from .protocol import mapped

# 1 − σ(745) cancels 324 digits, and 76 remain.
mp = mpmath.mp.clone()
mp.dps = 400
_OPERATIONS: dict[str, Callable[..., Any]] = {}


def exact(op: str, args: dict[str, Any]) -> Any:
    """Return the result of a call that has all of its arguments, rounded to doubles."""
    raised = mapped(args, lambda x: mp.mpf(x) if isinstance(x, float) else x)
    return mapped(_OPERATIONS[op](**raised), _rounded)


def _rounded(x: Any) -> Any:
    if not isinstance(x, mp.mpf):
        return x
    # By way of decimal text, a subnormal result is rounded once and not twice.
    return float(mp.nstr(x, 40)) if abs(x) > mp.ldexp(1, -1100) or mp.isnan(x) else 0.0


def _operation(function: Callable[..., Any]) -> Callable[..., Any]:
    _OPERATIONS[function.__name__] = function
    return function


def _ratio(top: Any, bottom: Any) -> Any:
    return mp.mpf(top) / bottom if bottom else mp.nan


def _softmax(scores: Any) -> Any:
    powers = [mp.exp(z) for z in scores]
    total = mp.fsum(powers)
    return [power / total for power in powers]


def _sigmoid(z: Any) -> Any:
    return 1 / (1 + mp.exp(-z))


def _log1pexp(z: Any) -> Any:
    return mp.log1p(mp.exp(z))


_OPERATIONS.update(
    sigmoid=_sigmoid,
    sigmoid_derivative=lambda z: _sigmoid(z) * _sigmoid(-z),
    log1pexp=_log1pexp,
    log_sigmoid=lambda z: -_log1pexp(-z),
    logit=lambda p: mp.log(p / (1 - p)),
    odds=lambda p: p / (1 - p),
    logsumexp=lambda scores: mp.log(mp.fsum(map(mp.exp, scores))),
    softmax=_softmax,
    log_softmax=lambda scores: [mp.log(p) for p in _softmax(scores)],
    binary_cross_entropy=lambda z, y: y * _log1pexp(-z) + (1 - y) * _log1pexp(z),
    categorical_cross_entropy=lambda scores, label: -mp.log(_softmax(scores)[label]),
    cost_threshold=lambda false_alarm, miss: _ratio(false_alarm, false_alarm + miss),
    dot=lambda a, b: mp.fdot(a, b),
    norm=lambda a: mp.sqrt(mp.fdot(a, a)),
    solve=lambda A, b: list(mp.lu_solve(mp.matrix(A), b)),
    loss=lambda **args: _Point(**args).loss(),
    gradient=lambda **args: _Point(**args).gradient(),
    hessian=lambda **args: _Point(**args).hessian(),
)


class _Point:
    """The objective at θ. `places` lists the (class, column) of each entry of θ."""

    def __init__(
        self, X: Any, y: Any, theta: Any, sample_weight: Any, l2: Any, fit_intercept: bool
    ) -> None:
        self.y, self.theta, self.classes = y, theta, max(y) + 1
        self.weights = sample_weight or [1] * len(y)
        self.total = mp.fsum(self.weights)
        self.rows = [[1, *row] for row in X]
        columns = range(not fit_intercept, len(self.rows[0]))
        self.places = [(k, j) for k in range(self.classes == 2, self.classes) for j in columns]
        self.ridge = [l2 if j else 0 for _, j in self.places]
        self.table = [[mp.zero] * len(self.rows[0]) for _ in range(self.classes)]
        for (k, j), value in zip(self.places, theta):
            self.table[k][j] = value
        self.p = self.probabilities(X)

    def probabilities(self, X: Any) -> Any:
        return [_softmax([mp.fdot(w, [1, *row]) for w in self.table]) for row in X]

    def mean(self, values: Any) -> Any:
        return mp.fdot(self.weights, values) / self.total

    def row_gradients(self, k: int, j: int) -> Any:
        return [(p[k] - (y == k)) * x[j] for p, y, x in zip(self.p, self.y, self.rows)]

    def loss(self) -> Any:
        penalty = mp.fdot(self.ridge, [t * t for t in self.theta]) / 2
        return self.mean([-mp.log(p[y]) for p, y in zip(self.p, self.y)]) + penalty

    def gradient(self) -> Any:
        return [
            self.mean(self.row_gradients(*place)) + l2 * value
            for place, l2, value in zip(self.places, self.ridge, self.theta)
        ]

    def hessian(self) -> Any:
        return [
            [
                self.mean(
                    [p[k] * ((k == c) - p[c]) * x[j] * x[m] for p, x in zip(self.p, self.rows)]
                )
                + l2 * ((k, j) == (c, m))
                for c, m in self.places
            ]
            for (k, j), l2 in zip(self.places, self.ridge)
        ]


def _part(matrix: Any, chosen: list[int]) -> Any:
    return mp.matrix([[matrix[a][b] for b in chosen] for a in chosen])


def _optimum(
    X: Any, y: Any, sample_weight: Any, l2: Any = 0, l1: Any = 0, fit_intercept: bool = True
) -> tuple[_Point, list[int], Fit]:
    """Polish the oracle's answer by Newton's method, and prove it by the optimality conditions.

    Also return which entries of θ are free: those not held at 0 by L1, by aliasing, or to fix the
    shift common to the classes.
    """
    start = Fit(X, y, sample_weight, float(l2), float(l1), fit_intercept)
    table = start.theta.copy()
    shifted = slice(0, 1) if l2 or l1 else slice(None)
    table[:, shifted] -= table[0, shifted].copy()
    labels = [start.classes.index(label) for label in y]
    point = _Point(X, labels, [], sample_weight, l2, fit_intercept)
    theta = [mp.mpf(float(table[place])) for place in point.places]
    lasso = [l1 if j else 0 for _, j in point.places]
    free = [
        a
        for a, (k, j) in enumerate(point.places)
        if (theta[a] if lasso[a] else j - 1 not in start.aliased and (k or (j and l2)))
    ]
    for _ in range(8):
        point = _Point(X, labels, theta, sample_weight, l2, fit_intercept)
        slope = [g + c * mp.sign(t) for g, c, t in zip(point.gradient(), lasso, theta)]
        if all(abs(slope[a]) < 1e-60 for a in free):
            held = (a for a in range(len(theta)) if lasso[a] and a not in free)
            assert all(abs(slope[a]) <= lasso[a] + 1e-60 for a in held), "a zero is not optimal"
            return point, free, start
        for a, step in zip(
            free, mp.lu_solve(_part(point.hessian(), free), [slope[a] for a in free])
        ):
            theta[a] -= step
    raise AssertionError("Newton's method did not converge")


@_operation
def fit(X_new: Any, threshold: Any, max_iter: Any, **problem: Any) -> dict[str, Any]:
    point, _, start = _optimum(**problem)
    rows = point.table[1:]
    if point.classes > 2:
        means = [mp.fsum(column) / point.classes for column in zip(*point.table)]
        means[1:] = [0] * (len(means) - 1) if problem["l1"] else means[1:]
        rows = [[value - mean for value, mean in zip(row, means)] for row in point.table]
    return {
        "classes": start.classes,
        "aliased": start.aliased,
        "intercept": [mp.chop(row[0], 1e-50) for row in rows],
        "coef": [[mp.chop(w, 1e-50) for w in row[1:]] for row in rows],
        "proba": point.probabilities(X_new),
    }


@_operation
def inference(
    X: Any, y: Any, sample_weight: Any, weight_kind: Any, robust: bool, level: Any
) -> dict[str, Any]:
    point, free, _ = _optimum(X, y, sample_weight)
    covariance = (_part(point.hessian(), free) * point.total) ** -1
    if robust or weight_kind == "sampling":
        factors = mp.diag([s * s if weight_kind == "sampling" else s for s in point.weights])
        slopes = mp.matrix([point.row_gradients(*point.places[a]) for a in free])
        covariance = covariance * (slopes * factors * slopes.T) * covariance
    terms = [(point.theta[a], mp.sqrt(covariance[i, i])) for i, a in enumerate(free)]
    quantile = mp.sqrt(2) * mp.erfinv(level)
    fitted = -point.loss() * point.total
    shares = [point.mean([label == k for label in y]) for k in range(point.classes)]
    null = point.total * mp.fdot(shares, [mp.log(share) for share in shares])
    df = (point.classes - 1) * len(X[0])
    return {
        "coef": [coef for coef, _ in terms],
        "std_err": [error for _, error in terms],
        "p_value": [mp.erfc(abs(coef) / error / mp.sqrt(2)) for coef, error in terms],
        "ci_low": [coef - quantile * error for coef, error in terms],
        "ci_high": [coef + quantile * error for coef, error in terms],
        "log_likelihood": fitted,
        "deviance": -2 * fitted,
        "null_deviance": -2 * null,
        "aic": -2 * fitted + 2 * len(free),
        "bic": -2 * fitted + len(free) * mp.log(point.total),
        "mcfadden_r2": 1 - fitted / null,
        "lr_statistic": 2 * (fitted - null),
        "lr_p_value": mp.gammainc(mp.mpf(df) / 2, fitted - null, regularized=True),
    }


def _weighted(sample_weight: Any, *columns: Any) -> list[Any]:
    return list(zip(sample_weight or [1] * len(columns[0]), *columns))


def _average(term: Callable[..., Any], sample_weight: Any, *columns: Any) -> Any:
    rows = _weighted(sample_weight, *columns)
    return mp.fsum(s * term(*row) for s, *row in rows) / mp.fsum(row[0] for row in rows)


@_operation
def confusion_matrix(y: Any, predicted: Any, sample_weight: Any, size: int = 0) -> Any:
    rows = _weighted(sample_weight, y, predicted)
    classes = range(size or max(*y, *predicted) + 1)
    return [[mp.fsum(s for s, *at in rows if at == [j, k]) for k in classes] for j in classes]


def _from_cells(formula: Callable[..., Any]) -> Callable[..., Any]:
    def metric(**args: Any) -> Any:
        (_, false_alarms), (misses, hits) = confusion_matrix(**args, size=2)
        return formula(hits, false_alarms, misses)

    return metric


_OPERATIONS.update(
    precision_score=_from_cells(lambda tp, fp, fn: _ratio(tp, tp + fp)),
    recall_score=_from_cells(lambda tp, fp, fn: _ratio(tp, tp + fn)),
    f1_score=_from_cells(lambda tp, fp, fn: _ratio(2 * tp, 2 * tp + fp + fn)),
    accuracy_score=lambda y, predicted, sample_weight: _average(
        lambda label, call: label == call, sample_weight, y, predicted
    ),
    log_loss=lambda y, proba, sample_weight: _average(
        lambda label, row: -mp.log(row[label]), sample_weight, y, proba
    ),
    brier_score_loss=lambda y, p, sample_weight: _average(
        lambda label, chance: (chance - label) ** 2, sample_weight, y, p
    ),
)


@_operation
def roc_auc_score(y: Any, scores: Any, sample_weight: Any) -> Any:
    rows = _weighted(sample_weight, y, scores)
    pairs = [(s * t, a, b) for s, up, a in rows if up for t, other, b in rows if not other]
    wins = mp.fsum(weight * (1 + mp.sign(a - b)) / 2 for weight, a, b in pairs)
    return _ratio(wins, mp.fsum(weight for weight, _, _ in pairs))


@_operation
def average_precision_score(y: Any, scores: Any, sample_weight: Any) -> Any:
    rows = _weighted(sample_weight, y, scores)

    def precision(cut: Any) -> Any:
        called = [(s, label) for s, label, score in rows if score >= cut]
        return mp.fdot(called) / mp.fsum(s for s, _ in called)

    hits = [(s, precision(score)) for s, label, score in rows if label and s]
    return _ratio(mp.fdot(hits), mp.fsum(s for s, _ in hits))
