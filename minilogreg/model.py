"""The estimator."""

from __future__ import annotations

from math import fsum
from operator import add, gt

from .fitting.estimates import AliasWarning, Estimates, at_origin
from .fitting.optimum import find_optimum
from .fitting.training import DEFAULT_TOL, Settings, TrainingSet, read_per_row
from .inputs.classes import order_is_in_doubt, with_classes
from .inputs.interop import Classifier, read_only, refuse_edit
from .inputs.scoring import Scorer
from .inputs.settings import check_probability
from .inputs.text import column_list
from .inputs.validation import check_length, check_row_order, read_labels, read_weights
from .reference import (
    InputError,
    Matrix,
    Vector,
    decide,
    log_sigmoid,
    log_softmax,
    sigmoid,
    softmax,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Sequence
    from typing import Any, overload

    from .fitting.limit import Constraint
    from .inference.figures import Inference
    from .inference.summary import Summary

# Scoring, saving and export each read some of these, so an edit would make them disagree.
_FITTED_ATTRIBUTES = {
    *["classes_", "coef_", "intercept_", "centres_", "centred_intercept_"],
    *["n_features_in_", "feature_names_in_", "aliased_", "sparse_", "has_offset_"],
}


class LogisticRegression(Classifier):
    """Minimise  Σ sᵢ·lossᵢ / Σ sᵢ + (l2/2)·‖w‖² + l1·‖w‖₁,  or say why that cannot be done.

    `tol` bounds how far any row's score may be from the optimum. With `tol=None`, `fit` takes
    exactly `max_iter` steps and claims nothing. `learning_rate` is for `solver="gd"`.
    `penalty_factor` has a number for each column, by which its penalties are multiplied.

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
    has_offset_: bool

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
        penalty_factor: Any = None,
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
        self.penalty_factor = penalty_factor

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        start: LogisticRegression | None = None,
        offset: Any = None,
        trials: Any = None,
    ) -> LogisticRegression:
        """Fit and return the model; if refused, it stays as it was.

        `start`, a model fitted on the same columns and classes, only saves time. An `offset` is
        added to each row's log-odds. With `trials`, y is the number of successes among them.
        """
        order = check_row_order(X=X, y=y, sample_weight=sample_weight, offset=offset, trials=trials)
        settings = self.checked_settings()
        training = TrainingSet(X, y, sample_weight, self.class_weight, offset, trials)
        found = self._estimate(training, settings, start._as_start(training) if start else None)
        fit, data, found.row_order = found.fit, training.data, order
        if found.aliased:
            _warn_of_aliasing([data.names[j] if data.names else j for j in found.aliased])
        self.restore(
            training.classes,
            found.coef,
            found.centred_intercept,
            found.centres,
            data.names,
            found.aliased,
            data.sparse,
            has_offset=offset is not None,
        )
        for name in ("classes_", "coef_", "intercept_"):
            vars(self)[name] = read_only(self._result(X, getattr(self, name)))
        self.n_iter_, self.loss_history_ = len(fit.history) - 1, fit.history
        self._estimates: Estimates | None = found
        return self

    def _estimate(self, training: TrainingSet, settings: Settings, start: Any) -> Estimates:
        return Estimates(find_optimum(training, settings, start), settings)

    def checked_settings(self) -> Settings:
        """Return the settings as a fit uses them, or refuse them."""
        return Settings(
            self.l2,
            self.l1,
            self.solver,
            self.fit_intercept,
            self.firth,
            self.tol,
            self.max_iter,
            self.learning_rate,
            self.penalty_factor,
        )

    def restore(
        self,
        classes: Iterable[Any],
        coef: Iterable[Iterable[float]],
        centred_intercept: Iterable[float],
        centres: Iterable[float],
        names: Iterable[Hashable] | None = None,
        aliased: Iterable[int] = (),
        sparse: bool = False,
        has_offset: bool = False,
    ) -> LogisticRegression:
        """Become the model whose scores are centred_intercept + coef·(x − centres).

        If `sparse`, a {feature: number} row may lack features and hold unknown ones. If it
        `has_offset`, scoring needs one.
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
            "has_offset_": has_offset,
        }
        for name in (*_FITTED_ATTRIBUTES, "n_iter_", "loss_history_"):
            vars(self).pop(name, None)
        self.__setstate__(fitted if names is None else {**fitted, "feature_names_in_": names})
        self._classes, self._order_in_doubt = classes, order_is_in_doubt(classes)
        self._scorer = Scorer(rows, offsets, centres, names, sparse)
        # Probabilities need no common shift of the scores, and a large one would cost digits.
        self._shift = self._common_shift(at_origin(rows, offsets, centres))
        self._estimates = None
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = read_only(value) if name in _FITTED_ATTRIBUTES else value

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _FITTED_ATTRIBUTES:
            refuse_edit()
        super().__setattr__(name, value)

    if TYPE_CHECKING:

        @overload
        def decision_function(self, X: Sequence[object], offset: Any = None) -> list[Any]: ...
        @overload
        def decision_function(self, X: object, offset: Any = None) -> Any: ...

    def decision_function(self, X: Any, offset: Any = None) -> Any:
        """Return each row's log-odds of the second class or, with more classes, its K scores."""
        scores = self._scores(X, offset)
        if len(scores) == 1:
            return self._result(X, scores[0])
        return self._result(X, [[z - self._shift for z in row] for row in zip(*scores)])

    if TYPE_CHECKING:

        @overload
        def predict_proba(self, X: Sequence[object], offset: Any = None) -> Matrix: ...
        @overload
        def predict_proba(self, X: object, offset: Any = None) -> Any: ...

    def predict_proba(self, X: Any, offset: Any = None) -> Any:
        """Return each row's probabilities, in the order of `classes_`."""
        rows = self._probabilities(X, offset)
        return self._result(X, with_classes(rows, self._classes) if self._order_in_doubt else rows)

    if TYPE_CHECKING:

        @overload
        def predict_log_proba(self, X: Sequence[object], offset: Any = None) -> Matrix: ...
        @overload
        def predict_log_proba(self, X: object, offset: Any = None) -> Any: ...

    def predict_log_proba(self, X: Any, offset: Any = None) -> Any:
        """Return the logarithms of `predict_proba`, finite even where those round to 0."""
        scores = self._scores(X, offset)
        if len(scores) == 1:
            return self._result(X, [[log_sigmoid(-z), log_sigmoid(z)] for z in scores[0]])
        return self._result(X, list(map(log_softmax, zip(*scores))))

    if TYPE_CHECKING:

        @overload
        def predict(
            self, X: Sequence[object], threshold: float = 0.5, offset: Any = None
        ) -> list[Any]: ...
        @overload
        def predict(self, X: object, threshold: float = 0.5, offset: Any = None) -> Any: ...

    def predict(self, X: Any, threshold: float = 0.5, offset: Any = None) -> Any:
        """Return the likeliest class or, of two, the second when its probability >= threshold."""
        return self._result(X, self._decisions(X, threshold, offset))

    def score(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> float:
        """Return the share of rows that `predict` gets right."""
        check_row_order(X=X, y=y, sample_weight=sample_weight)
        decisions, labels = self._decisions(X, 0.5, offset), read_labels(y)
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
        cluster: Any = None,
        strata: Any = None,
    ) -> Summary:
        """Return the coefficient table and the fit's statistics.

        `weights` says what `sample_weight` was: "counts" of repeated rows, or "sampling" weights.
        `robust` asks for sandwich (HC0) errors, and `ci="profile"` for profile-likelihood limits.
        `cluster` and `strata` have a label for each training row, and give a survey's errors.
        """
        intercepts = list(map(float, getattr(self, "intercept_", ())))
        return self.inference(weights, robust, cluster, strata).summary(intercepts, ci, level)

    def inference(
        self,
        weights: str | None = None,
        robust: bool = False,
        cluster: Any = None,
        strata: Any = None,
    ) -> Inference:
        """Return what the summary and every other test follow from."""
        from .inference.figures import Inference

        self._require_fit()
        if self._estimates is None:
            raise InputError(
                "summary: it needs the training rows, which a saved or pickled model does not "
                "hold; fit the model again"
            )
        check_row_order(**self._estimates.row_order, cluster=cluster, strata=strata)
        return Inference(self._estimates, weights, robust, cluster, strata)

    def _require_fit(self) -> None:
        if not hasattr(self, "_scorer"):
            raise InputError("the model is not fitted; call fit first")

    def _scores(self, X: Any, offset: Any) -> Matrix:
        self._require_fit()
        scores = self._scorer.scores(X)
        if offset is None and not self.has_offset_:
            return scores
        if offset is None:
            raise InputError(
                "offset: the model was fitted with one; give each row's, or 0 for none"
            )
        if len(scores) > 1:
            raise InputError("offset: it needs two classes; leave it out")
        check_row_order(X=X, offset=offset)
        return [list(map(add, scores[0], read_per_row("offset", offset, len(scores[0])) or ()))]

    def _probabilities(self, X: Any, offset: Any) -> Matrix:
        scores = self._scores(X, offset)
        if len(scores) == 1:
            return [[sigmoid(-z), sigmoid(z)] for z in scores[0]]
        return list(map(softmax, zip(*scores)))

    def _decisions(self, X: Any, threshold: float, offset: Any) -> list[Any]:
        threshold = check_probability("threshold", threshold)
        rows = self._probabilities(X, offset)
        if threshold != 0.5 and len(self._classes) > 2:
            raise InputError("threshold: it applies to two classes only; leave it out")
        return [self._classes[decide(row, threshold)] for row in rows]

    def _intercepts(self, coef: Matrix, offsets: Vector, centres: Vector) -> Vector:
        raw = at_origin(coef, offsets, centres)
        shift = self._common_shift(raw)
        return [b - shift if self.fit_intercept else 0.0 for b in raw]

    def _common_shift(self, intercepts: Vector) -> float:
        """Under L1 the columns do not sum to zero, so the intercepts need a shift to do so."""
        return fsum(intercepts) / len(intercepts) if self.l1 and len(intercepts) > 1 else 0.0

    def _as_start(self, training: TrainingSet) -> tuple[Matrix, Vector, Vector] | None:
        """Return this model as a starting point for data of the same shape."""
        self._require_fit()
        shape = len(training.classes), len(training.data.columns)
        if (len(self._classes), len(self.centres_)) != shape:
            return None
        return self._scorer.coef, self.centred_intercept_, self.centres_


class LimitRegression(LogisticRegression):
    """The same model, but that separation in at most half the rows gives the likelihood's limit.

    `separated_rows_` has those rows' places. Only a row that keeps all `constraints_` has a score;
    `coef_` is good for scoring those alone, and `summary` says which coefficients are determined.

    >>> model = LimitRegression().fit([[0], [0], [0], [0], [1]], list("nnnyy"))
    >>> [term.status for term in model.summary().terms], model.separated_rows_
    (['estimated', '+inf'], [4])
    >>> model.undetermined([[0], [1]]), round(model.predict_proba([[0]])[0][1], 6)
    ([False, True], 0.25)
    """

    constraints_: Sequence[Constraint] = ()
    separated_rows_: Sequence[int] = ()

    def _estimate(self, training: TrainingSet, settings: Settings, start: Any) -> Estimates:
        from .fitting.limit import find_limit

        return find_limit(training, settings, start)

    def fit(self, *data: Any, **more: Any) -> LimitRegression:
        """Fit as `LogisticRegression` does, and return the model."""
        super().fit(*data, **more)
        self.constraints_ = getattr(self._estimates, "constraints", [])
        self.separated_rows_ = getattr(self._estimates, "rows", [])
        return self

    def undetermined(self, X: Any) -> list[bool]:
        """Say of each row whether its score rests on a term that has no estimate."""
        self._require_fit()
        own, zeros = self._scorer, [0.0] * self.n_features_in_
        rules = self.constraints_
        if not rules:
            return [False] * len(own.scores(X)[0])
        weights = [[rule.weights.get(j, 0.0) for j in range(len(zeros))] for rule in rules]
        gaps = Scorer(weights, [-rule.value for rule in rules], zeros, own.names, own.sparse)
        slacks = [rule.slack for rule in rules]
        return [any(map(gt, map(abs, row), slacks)) for row in zip(*gaps.scores(X))]

    def _scores(self, X: Any, offset: Any) -> Matrix:
        undetermined = self.undetermined(X) if self.constraints_ else []
        if any(undetermined):
            raise InputError(
                f"X, row {undetermined.index(True)}: its score rests on an infinite term; leave "
                "the row out, or fit with a penalty (l2)"
            )
        return super()._scores(X, offset)


def _warn_of_aliasing(columns: Sequence[object]) -> None:
    from warnings import warn

    warn(
        f"{column_list(columns)}: constant or a combination of earlier columns, so given a "
        "coefficient of 0; leave out to silence this",
        AliasWarning,
        stacklevel=3,
    )
