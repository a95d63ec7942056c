"""The estimator."""

from __future__ import annotations

from math import fsum, isfinite

from .fitting.driver import DEFAULT_TOL, Fit, Route, run_fit
from .fitting.outcome import in_user_units, misplaced_row
from .fitting.problem import Problem
from .fitting.training import Evidence, TrainingSet, read_route
from .inputs.classes import order_is_in_doubt, with_classes
from .inputs.interop import Classifier, read_only, refuse_edit
from .inputs.scoring import Scorer
from .inputs.settings import check_probability
from .inputs.text import column_list, show_value
from .inputs.validation import check_length, check_row_order, read_labels, read_weights
from .reference import (
    AliasWarning,
    ConvergenceError,
    InputError,
    Matrix,
    Vector,
    decide,
    log_sigmoid,
    log_softmax,
    products,
    sigmoid,
    softmax,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Sequence
    from typing import Any

    from .inference.summary import Summary

# Scoring, saving and export each read some of these, so an edit would make them disagree.
_FITTED_ATTRIBUTES = {
    *["classes_", "coef_", "intercept_", "centres_", "centred_intercept_"],
    *["n_features_in_", "feature_names_in_", "aliased_", "sparse_"],
}


class LogisticRegression(Classifier):
    """Minimise  Σ sᵢ·lossᵢ / Σ sᵢ + (l2/2)·‖w‖² + l1·‖w‖₁,  or say why that cannot be done.

    `tol` bounds how far any row's score may be from the optimum. With `tol=None`, `fit` takes
    exactly `max_iter` steps and claims nothing. `learning_rate` is for `solver="gd"`.

    >>> model = LogisticRegression().fit([[0], [0], [0], [1], [1], [1]], list("nnynyy"))
    >>> model.predict([[0], [1]])
    ['n', 'y']
    >>> [round(p, 6) for p in model.predict_proba([[1]])[0]]
    [0.333333, 0.666667]
    """

    classes_: Any  # these three are lists, or arrays if X was one
    coef_: Any
    intercept_: Any
    centres_: Vector
    centred_intercept_: Vector
    n_features_in_: int
    feature_names_in_: list[Hashable]
    aliased_: list[int]
    sparse_: bool

    def __init__(
        self,
        l2: float = 0.0,
        l1: float = 0.0,
        solver: str = "auto",
        fit_intercept: bool = True,
        class_weight: Any = None,
        firth: bool = False,
        tol: float | None = DEFAULT_TOL,
        max_iter: int | None = None,
        learning_rate: float | None = None,
    ) -> None:
        self.l2 = l2
        self.l1 = l1
        self.solver = solver
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.firth = firth
        self.tol = tol
        self.max_iter = max_iter
        self.learning_rate = learning_rate

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, start: LogisticRegression | None = None
    ) -> LogisticRegression:
        """Fit and return the model; if refused, it stays as it was.

        `start`, a model fitted on the same columns and classes, only saves time.
        """
        check_row_order(X=X, y=y, sample_weight=sample_weight)
        route = read_route(self.solver, self.firth, self.tol, self.max_iter, self.learning_rate)
        training = TrainingSet(X, y, sample_weight, self.class_weight)
        problem = training.problem(self.l2, self.l1, self.fit_intercept, route)
        fit = run_fit(problem, route, None if start is None else start._theta_in(problem))
        coef, offsets, centres = in_user_units(fit)
        names = training.data.names
        _refuse_unless_finished(fit, route, coef, self._intercepts(coef, offsets, centres))
        if fit.digits and fit.solution.converged:
            _refuse_unless_floats_hold(fit, Scorer(coef, offsets, centres, None, False))

        unique = route.tol is None or problem.l2 or problem.l1
        aliased = [] if unique else sorted(set(range(len(centres))) - set(fit.problem.used))
        if aliased:
            _warn_of_aliasing([names[j] if names else j for j in aliased])
        self.restore(training.classes, coef, offsets, centres, names, aliased, training.data.sparse)
        for name in ("classes_", "coef_", "intercept_"):
            vars(self)[name] = read_only(self._result(X, getattr(self, name)))
        self.n_iter_, self.loss_history_ = fit.solution.n_iter, fit.solution.history
        self._evidence: Evidence | None = Evidence(training, fit, route)
        return self

    def restore(
        self,
        classes: Iterable[Any],
        coef: Iterable[Iterable[float]],
        centred_intercept: Iterable[float],
        centres: Iterable[float],
        names: Iterable[Hashable] | None = None,
        aliased: Iterable[int] = (),
        sparse: bool = False,
    ) -> LogisticRegression:
        """Become the model whose scores are centred_intercept + coef·(x − centres).

        If `sparse`, a {feature: number} row may lack features and hold unknown ones.
        """
        classes, rows = list(classes), [list(map(float, row)) for row in coef]
        offsets, centres = list(map(float, centred_intercept)), list(map(float, centres))
        names = None if names is None else list(names)
        fitted = {
            "classes_": classes,
            "coef_": rows,
            "intercept_": self._intercepts(rows, offsets, centres),
            "centres_": centres,
            "centred_intercept_": offsets,
            "n_features_in_": len(centres),
            "aliased_": list(aliased),
            "sparse_": sparse,
        }
        for name in (*_FITTED_ATTRIBUTES, "n_iter_", "loss_history_"):
            vars(self).pop(name, None)
        self.__setstate__(fitted if names is None else {**fitted, "feature_names_in_": names})
        self._classes, self._order_in_doubt = classes, order_is_in_doubt(classes)
        self._scorer = Scorer(rows, offsets, centres, names, sparse)
        # Probabilities need no common shift of the scores, and a large one would cost digits.
        self._shift = self._common_shift(_at_origin(rows, offsets, centres))
        self._evidence = None
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = read_only(value) if name in _FITTED_ATTRIBUTES else value

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _FITTED_ATTRIBUTES:
            refuse_edit()
        super().__setattr__(name, value)

    def decision_function(self, X: Any) -> Any:
        """Return each row's log-odds of the second class or, with more classes, its K scores."""
        scores = self._scores(X)
        if len(scores) == 1:
            return self._result(X, scores[0])
        return self._result(X, [[z - self._shift for z in row] for row in zip(*scores)])

    def predict_proba(self, X: Any) -> Any:
        """Return each row's probabilities, in the order of `classes_`."""
        rows = self._probabilities(X)
        return self._result(X, with_classes(rows, self._classes) if self._order_in_doubt else rows)

    def predict_log_proba(self, X: Any) -> Any:
        """Return the logarithms of `predict_proba`, finite even where those round to 0."""
        scores = self._scores(X)
        if len(scores) == 1:
            return self._result(X, [[log_sigmoid(-z), log_sigmoid(z)] for z in scores[0]])
        return self._result(X, list(map(log_softmax, zip(*scores))))

    def predict(self, X: Any, threshold: float = 0.5) -> Any:
        """Return the likeliest class or, of two, the second when its probability >= threshold."""
        return self._result(X, self._decisions(X, threshold))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of rows that `predict` gets right."""
        check_row_order(X=X, y=y, sample_weight=sample_weight)
        decisions, labels = self._decisions(X, 0.5), read_labels(y)
        check_length("y", len(labels), len(decisions))
        if isinstance(labels[0], str) != isinstance(decisions[0], str):
            raise InputError(
                f"y, row 0: {labels[0]!r} is not of the type of the classes {self._classes[:12]}; "
                "give labels like those that were fitted"
            )
        weights = read_weights(sample_weight, len(labels)) or [1.0] * len(labels)
        return fsum(w for w, a, b in zip(weights, decisions, labels) if a == b) / fsum(weights)

    def summary(
        self,
        weights: str | None = None,
        robust: bool = False,
        ci: str = "wald",
        level: float = 0.95,
    ) -> Summary:
        """Return the coefficient table and the fit's statistics.

        `weights` says what `sample_weight` was: "counts" of repeated rows, or "sampling" weights.
        `robust` asks for sandwich (HC0) errors, and `ci="profile"` for profile-likelihood limits.
        """
        from .inference.figures import summarise

        self._require_fit()
        if self._evidence is None:
            raise InputError(
                "summary: it needs the training rows, which a saved or pickled model does not "
                "hold; fit the model again"
            )
        intercepts = [float(b) for b in self.intercept_]
        return summarise(self._evidence, self._scorer.coef, intercepts, weights, robust, ci, level)

    def _require_fit(self) -> None:
        if not hasattr(self, "_scorer"):
            raise InputError("the model is not fitted; call fit first")

    def _scores(self, X: Any) -> Matrix:
        self._require_fit()
        return self._scorer.scores(X)

    def _probabilities(self, X: Any) -> Matrix:
        scores = self._scores(X)
        if len(scores) == 1:
            return [[sigmoid(-z), sigmoid(z)] for z in scores[0]]
        return list(map(softmax, zip(*scores)))

    def _decisions(self, X: Any, threshold: float) -> list[Any]:
        threshold = check_probability("threshold", threshold)
        rows = self._probabilities(X)
        if threshold != 0.5 and len(self._classes) > 2:
            raise InputError("threshold: it applies to two classes only; leave it out")
        return [self._classes[decide(row, threshold)] for row in rows]

    def _intercepts(self, coef: Matrix, offsets: Vector, centres: Vector) -> Vector:
        raw = _at_origin(coef, offsets, centres)
        shift = self._common_shift(raw)
        return [b - shift if self.fit_intercept else 0.0 for b in raw]

    def _common_shift(self, intercepts: Vector) -> float:
        """Under L1 the columns do not sum to zero, so the intercepts need a shift to do so."""
        return fsum(intercepts) / len(intercepts) if self.l1 and len(intercepts) > 1 else 0.0

    def _theta_in(self, problem: Problem) -> Vector | None:
        """Return this model as a starting point for another problem of the same shape."""
        self._require_fit()
        if (len(self._classes), len(self.centres_)) != (problem.n_classes, len(problem.centres)):
            return None
        return problem.theta_of(self._scorer.coef, self.centred_intercept_, self.centres_)


def _at_origin(coef: Matrix, offsets: Vector, centres: Vector) -> Vector:
    return [b - sum(products(row, centres)) for row, b in zip(coef, offsets)]


def _refuse_unless_finished(fit: Fit, route: Route, coef: Matrix, intercepts: Vector) -> None:
    solution = fit.solution
    if not all(isfinite(value) for row in (*coef, intercepts) for value in row):
        raise InputError("X: a coefficient is too large for a float; use larger units")
    if solution.converged or (route.tol is None and solution.reason == "max_iter"):
        return
    other = "" if route.solver == "auto" else 'use solver="auto", or '
    cause, remedy = {
        "max_iter": ("ran out of steps", "raise max_iter"),
        "diverged": ("diverged", "lower learning_rate"),
        "singular": ("met a loss too flat to resolve", "use l2" if route.firth else "raise l2"),
    }[solution.reason]
    raise ConvergenceError(
        f'solver "{route.solver}" {cause} at step {solution.n_iter:,}, short of the optimum; '
        f"{other}{remedy}",
        coef,
        intercepts,
        solution.history,
    )


def _refuse_unless_floats_hold(fit: Fit, scorer: Scorer) -> None:
    data = fit.problem.data
    row = misplaced_row(fit, scorer.scores(data))
    if row is not None:
        values = show_value(data.row(row))
        raise ConvergenceError(
            f"X, the row {values}: its score is a difference of terms too large for floats to give "
            "its probabilities to 1e-8; check it for a mistake, or leave out a column that nearly "
            "repeats others"
        )


def _warn_of_aliasing(columns: Sequence[object]) -> None:
    from warnings import warn

    warn(
        f"{column_list(columns)}: constant or a combination of earlier columns, so given a "
        "coefficient of 0; leave out to silence this",
        AliasWarning,
        stacklevel=3,
    )
