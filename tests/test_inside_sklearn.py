"""Our estimator in scikit-learn's tools, against scikit-learn's own estimator in the same tools."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
import sklearn.linear_model
from command_line import ROOT
from scipy.sparse import csr_matrix
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import minilogreg
from minilogreg import InputError, LogisticRegression

ROWS, TRAINING_ROWS = 60, 40  # in each of three folds
FORMS = {
    "array": np.asarray,
    "list": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "sparse": csr_matrix,
}


def theirs(l2, n_rows):
    return sklearn.linear_model.LogisticRegression(
        C=1 / (l2 * n_rows), solver="newton-cg", tol=1e-12
    )


@pytest.fixture(
    params=[("array", 3), ("list", 2), ("list", 3), ("frame", 2), ("sparse", 2)], ids=str
)
def data(request):
    form, n_classes = request.param
    X, y = make_classification(ROWS, 5, n_informative=3, n_classes=n_classes, random_state=0)
    y = np.array(["a", "b", "c"])[y]
    return FORMS[form](X), y.tolist() if form == "list" else y


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-7, equal_nan=False)


@pytest.mark.filterwarnings("ignore:.*[Ll]ine.[Ss]earch", "ignore:Rounding errors")
class TestTools:
    def test_a_pipeline(self, data):
        ours, reference = (
            make_pipeline(StandardScaler(with_mean=False), model).fit(*data)
            for model in (LogisticRegression(l2=0.1), theirs(0.1, ROWS))
        )
        assert_close(ours.predict_proba(data[0]), reference.predict_proba(data[0]))
        assert ours.score(*data) == reference.score(*data)

    def test_a_search(self, data):
        values, settings = [0.01, 1.0], {"scoring": "neg_log_loss", "cv": 3}
        ours = GridSearchCV(LogisticRegression(), {"l2": values}, **settings).fit(*data)
        grid = {"C": [theirs(l2, TRAINING_ROWS).C for l2 in values]}
        reference = GridSearchCV(theirs(1, 1), grid, **settings).fit(*data)
        assert_close(*(search.cv_results_["mean_test_score"] for search in (ours, reference)))

    @pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
    def test_cross_val_predict(self, data, method):
        models = LogisticRegression(l2=0.1), theirs(0.1, TRAINING_ROWS)
        assert_close(*(cross_val_predict(model, *data, cv=3, method=method) for model in models))

    def test_calibration(self, data):
        models = LogisticRegression(l2=0.1), theirs(0.1, TRAINING_ROWS)
        fitted = (CalibratedClassifierCV(model, cv=3).fit(*data) for model in models)
        assert_close(*(model.predict_proba(data[0]) for model in fitted))


def test_arrays_out_for_arrays_in_and_lists_for_lists(data):
    X, y = data
    model = LogisticRegression(l2=0.1).fit(X, y)
    methods = model.predict, model.predict_proba, model.predict_log_proba, model.decision_function
    results = [model.coef_, model.intercept_, model.classes_, *(method(X) for method in methods)]
    assert all(isinstance(result, list if type(X) is list else np.ndarray) for result in results)
    assert_close(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))


def test_a_clone_always_returns_arrays():
    model = clone(LogisticRegression(l2=0.1)).fit([[0], [1]], [0, 1])
    for copy in model, pickle.loads(pickle.dumps(model)):
        assert type(copy.predict([[0]])) is type(copy.classes_) is np.ndarray


class Subclass(LogisticRegression):
    def __init__(self, label, *, shift=0.0, **settings):
        super().__init__(**settings)
        self.label, self.shift = label, shift

    def predict_proba(self, X):
        return super().predict_proba(X)


def test_a_subclass_keeps_its_own_settings_and_ours():
    X, y = (part.tolist() for part in make_classification(ROWS, 5, random_state=0))
    mine = Subclass("mine", shift=2.0, l2=0.1)
    assert repr(clone(mine)) == "Subclass(label='mine', shift=2.0, l2=0.1)"
    models = mine, theirs(0.1, TRAINING_ROWS)
    assert_close(*(cross_val_score(m, X, y, cv=3, scoring="neg_log_loss") for m in models))


def test_routed_weights_reach_the_scaler_the_fit_and_the_score():
    X, y = make_classification(ROWS, 5, flip_y=0.3, random_state=0)
    weights = np.random.default_rng(0).uniform(0.1, 5, ROWS)
    results = []
    with sklearn.config_context(enable_metadata_routing=True):
        for scaler, model in (
            (minilogreg.StandardScaler(), LogisticRegression(l2=0.1)),
            (StandardScaler(), theirs(0.1, weights.sum())),
        ):
            scaler.set_fit_request(sample_weight=True)
            model.set_fit_request(sample_weight="w").set_score_request(sample_weight=True)
            steps = clone(make_pipeline(scaler, model)).fit(X, y, sample_weight=weights, w=weights)
            results.append([*steps[-1].coef_[0], steps.score(X, y, sample_weight=weights)])
        unasked = make_pipeline(scaler, LogisticRegression())
        with pytest.raises(UnsetMetadataPassedError):
            unasked.fit(X, y, sample_weight=weights)
    assert_close(*results)
    with pytest.raises(InputError, match='no argument "weight"'):
        LogisticRegression().set_fit_request(weight=True)


def test_settings_are_stored_unchecked_and_cloned_without_the_fit():
    model = LogisticRegression(l2="bad", class_weight={0: 2}).set_params(l2=0.5)
    copy = clone(model.fit([[0], [1]], [0, 1]))
    assert is_classifier(copy) and not hasattr(copy, "coef_")
    assert repr(copy) == "LogisticRegression(l2=0.5, class_weight={0: 2})"
    with pytest.raises(InputError, match='no setting "C"'):
        model.set_params(C=1)


@pytest.mark.filterwarnings("ignore")
def test_check_estimator_fails_only_where_the_docs_say_and_for_the_reason_given():
    page = (ROOT / "docs" / "migrating.md").read_text(encoding="utf-8")
    excused = dict(re.findall(r"^\| `(check_\w+)` \|.*\| `(.*)` \|$", page, re.MULTILINE))
    # The checks' data are separable, which without a penalty is refused.
    results = check_estimator(LogisticRegression(l2=0.01), on_fail=None)
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert set(failures) == set(excused)
    for name, error in failures.items():
        while error is not None and not isinstance(error, InputError):
            error = error.__cause__ or error.__context__
        assert excused[name] in str(error), f"{name}: the input was not refused"
    assert sum(r["status"] == "passed" for r in results) >= 0.75 * len(results)
