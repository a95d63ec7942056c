"""Converted models against scikit-learn's own scores, on rows that it was not fitted to."""

import csv
import io
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
import sklearn
from command_line import run
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)

import minilogreg
from minilogreg import InputError, export_scorer, from_sklearn, load, predict_csv, read_csv, save

pytestmark = pytest.mark.filterwarnings("ignore")  # scikit-learn's, of unseen levels and the like
NUMBERS, WORDS = ["age", "when"], ["town", "grade", "flag"]


def people(n, seed, gaps=False, strangers=False):
    draw = np.random.default_rng(seed)
    towns = ["Ayr", "ayr", "Ayr ", "NA", "1", "a=b", "(gap)"] + ["Ely"] * strangers
    shares = np.array([8, 6, 4, 4, 3, 1, 1] + [4] * strangers)
    frame = pd.DataFrame(
        {
            "age": draw.normal(40, 12, n),
            "town": pd.Series(draw.choice(towns, n, p=shares / shares.sum()), dtype=object),
            "when": 1.7e9 + draw.normal(0, 1e6, n),
            "grade": draw.integers(1, 4 + strangers, n).astype(float),
            "flag": draw.random(n) < 0.5,
            "still": 3.0,
        }
    )
    for name in ["age", "town", "grade"] * gaps:
        frame.loc[draw.random(n) < 0.15, name] = np.nan
    return frame


def labels(n, n_classes):
    return np.array(["x", "y", "z"])[np.random.default_rng(9).integers(0, n_classes, n)]


def by_column(numbers, words, **settings):
    return ColumnTransformer([("n", numbers, NUMBERS), ("w", words, WORDS)], **settings)


def one_hot(**settings):
    return OneHotEncoder(sparse_output=False, **settings)


def assert_same_scores(pipeline, X, tmp_path, kind=minilogreg.TableModel):
    """The model, its saved file and its exported scorer all score as the pipeline does."""
    model, expected = from_sklearn(pipeline), pipeline.predict_proba(X)
    assert type(model) is kind
    save(model, tmp_path / "model.json")
    for ours in (model, load(tmp_path / "model.json")):
        np.testing.assert_allclose(ours.predict_proba(X), expected, rtol=0, atol=1e-12)
        assert list(ours.predict(X)) == list(pipeline.predict(X))
    scorer = {}
    exec(export_scorer(model), scorer)
    rows = X.to_dict("records") if hasattr(X, "to_dict") else X
    if kind is minilogreg.TableModel and isinstance(X, np.ndarray):
        rows = [{f"x{j}": x for j, x in enumerate(row)} for row in X]
    found = list(map(scorer["predict_proba"], rows))
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)


FILLED = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
# name: (steps, whether the training rows have gaps, and the new ones gaps and unseen levels)
FRAME_PIPELINES = {
    "plain": ([by_column(StandardScaler(), OneHotEncoder())], 0, 0, 0),
    "drop first": ([by_column(MinMaxScaler((-2, 5)), OneHotEncoder(drop="first"))], 0, 0, 0),
    "drop chosen": ([by_column(FILLED, OneHotEncoder(drop=["NA", 2.0, True], dtype=int))], 0, 0, 0),
    "gap is a level": ([by_column(FILLED, OneHotEncoder(drop="if_binary"))], 1, 1, 0),
    "gap is unseen": ([by_column(FILLED, OneHotEncoder(handle_unknown="ignore"))], 0, 1, 1),
    "unseen as dropped": (
        [by_column(FILLED, one_hot(drop="first", handle_unknown="ignore"))],
        1,
        1,
        1,
    ),
    "rare levels": (
        [by_column(FILLED, one_hot(min_frequency=25, handle_unknown="ignore"))],
        1,
        1,
        1,
    ),
    "rare and unseen": (
        [by_column(FILLED, one_hot(max_categories=3, handle_unknown="infrequent_if_exist"))],
        0,
        1,
        1,
    ),
    "rare, dropped and scaled": (
        [
            by_column(
                FILLED,
                one_hot(max_categories=3, drop="first", handle_unknown="infrequent_if_exist"),
            ),
            StandardScaler(),
            MinMaxScaler(),
        ],
        1,
        1,
        1,
    ),
    "filled last": ([by_column(MinMaxScaler(), one_hot()), SimpleImputer()], 1, 1, 0),
    "weighted": ([by_column(FILLED, one_hot(), transformer_weights={"n": 3, "w": 0.5})], 0, 0, 0),
    "remainder": ([by_column(FILLED, "drop", remainder="passthrough")], 0, 0, 0),
    "filled levels, selectors and a column used twice": (
        [
            ColumnTransformer(
                [
                    (
                        "a",
                        make_pipeline(
                            SimpleImputer(strategy="most_frequent"),
                            one_hot(handle_unknown="ignore"),
                        ),
                        ["town"],
                    ),
                    (
                        "b",
                        make_pipeline(
                            SimpleImputer(strategy="constant"), one_hot(handle_unknown="ignore")
                        ),
                        [1],
                    ),
                    ("c", FILLED, make_column_selector(dtype_include=float)),
                    (
                        "d",
                        make_pipeline(SimpleImputer(), one_hot(handle_unknown="ignore")),
                        slice(3, 4),
                    ),
                    ("none", StandardScaler(), []),
                ]
            )
        ],
        0,
        1,
        1,
    ),
    "two column transformers": (
        [
            by_column(FILLED, one_hot()),
            "passthrough",
            ColumnTransformer([("a", StandardScaler(), [5, 0, 5]), ("b", "passthrough", [3, 1])]),
        ],
        0,
        0,
        0,
    ),
}


@pytest.mark.parametrize(("name", "n_classes"), list(zip(FRAME_PIPELINES, cycle([2, 3]))))
def test_a_pipeline_on_a_frame(name, n_classes, tmp_path):
    steps, gaps, new_gaps, strangers = FRAME_PIPELINES[name]
    pipeline = make_pipeline(*steps, LogisticRegression())
    pipeline.fit(people(200, 0, gaps), labels(200, n_classes))
    assert_same_scores(pipeline, people(60, 1, new_gaps, strangers), tmp_path)


def numbers(seed, gaps=False):
    X = np.random.default_rng(seed).normal(size=(60, 3)) * [1, 100, 1e-6] + [0, 1e3, 0]
    X[:: 7 if gaps else 100, 0] = np.nan if gaps else 0.0
    return X


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "steps",
    [
        [LogisticRegression()],
        [LogisticRegression(fit_intercept=False)],
        [StandardScaler(), LogisticRegressionCV(Cs=2, cv=2)],
        [StandardScaler(with_mean=False), StandardScaler(with_std=False), LogisticRegression()],
        [MinMaxScaler(), Pipeline([("a", None), ("b", LogisticRegression())])],
    ],
)
def test_scalers_alone_give_an_estimator(steps, n_classes, tmp_path):
    pipeline = make_pipeline(*steps) if steps[1:] else steps[0]
    pipeline.fit(numbers(0), np.arange(60) % n_classes)
    assert_same_scores(pipeline, numbers(1), tmp_path, minilogreg.LogisticRegression)
    scores = from_sklearn(pipeline).decision_function(numbers(1))
    np.testing.assert_allclose(scores, pipeline.decision_function(numbers(1)), atol=1e-12)


def test_a_column_far_from_zero_keeps_its_digits(tmp_path):
    X = pd.DataFrame(numbers(0) + np.array([0, 1e12, 0]), columns=["a", "b", "c"])
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, labels(60, 2))
    pipeline[-1].sparsify()
    assert_same_scores(pipeline, X, tmp_path, minilogreg.LogisticRegression)


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("strategy", ["mean", "constant"])
def test_an_imputer_on_an_array_with_an_empty_column(strategy, keep, tmp_path):
    X = np.c_[np.full(60, np.nan), numbers(0, gaps=True)]
    imputer = SimpleImputer(strategy=strategy, keep_empty_features=keep, fill_value=2.5)
    pipeline = make_pipeline(imputer, StandardScaler(), LogisticRegression()).fit(X, labels(60, 2))
    assert_same_scores(pipeline, np.c_[np.ones(60), numbers(1, gaps=True)], tmp_path)


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize(
    ("rows", "kind"),
    [
        ([{"a": 1}, {"b": 2.5, "a": 3}, {}, {"c": True}], minilogreg.LogisticRegression),
        (
            [{"a": 1, "t": "x"}, {"t": "=y"}, {"t=z": 2, "u=v": "w"}, {"t": ""}],
            minilogreg.TableModel,
        ),
    ],
)
def test_a_dict_vectorizer(rows, kind, scaled, tmp_path):
    steps = [DictVectorizer(sparse=not scaled, sort=False), *[StandardScaler()] * scaled]
    pipeline = make_pipeline(*steps, LogisticRegression()).fit(rows * 2, list("pqqprqrp"))
    other_readings = [{"t": "z"}, {"t=x": 3}, {"u": "v=w"}, {"t": "new"}, {"t": 4}]
    new = [*rows, {"unknown": 1}, *other_readings * (kind is minilogreg.TableModel)]
    assert_same_scores(pipeline, new, tmp_path, kind)


def test_a_list_of_texts_in_a_cell_is_refused_rather_than_ignored():
    rows = [{"tags": ["a", "b"]}, {"tags": ["b"]}]
    pipeline = make_pipeline(DictVectorizer(), LogisticRegression()).fit(rows, [0, 1])
    with pytest.raises(InputError, match="tags"):
        from_sklearn(pipeline).predict_proba(rows)


def test_the_command_scores_a_converted_model_from_csv(tmp_path):
    new, pipeline = (
        people(30, 1, gaps=True),
        make_pipeline(by_column(FILLED, one_hot()), LogisticRegression()),
    )
    pipeline.fit(people(200, 0, gaps=True), labels(200, 2))
    save(from_sklearn(pipeline), tmp_path / "model.json")
    new.to_csv(tmp_path / "new.csv", index=False)
    result = run(
        "predict", tmp_path / "model.json", tmp_path / "new.csv", "--output", tmp_path / "p.csv"
    )
    assert result.status == 0, result.err
    found = pd.read_csv(tmp_path / "p.csv", float_precision="round_trip")["p_y"]
    np.testing.assert_allclose(found, pipeline.predict_proba(new)[:, 1], rtol=0, atol=1e-12)


def scorer_of(model):
    scorer = {}
    exec(export_scorer(model), scorer)
    return scorer


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ([" Private", " State", "web"], {}),
        ([" web", "web", "web ", " NA", " "], {}),
        (["NA", "None", "na", "", "null", "?"], {}),
        (["True", "FALSE", "true"], {}),
        (["1", "2", "NA"], {}),
        (["1", "0"], {"dtype": {"g": bool}}),
    ],
)
def test_a_pipeline_scores_the_file_that_pandas_read_for_it(cells, options):
    rows = [f"{i % 7 or None},{cells[i % len(cells)]},{i % 2 > 0},{i % 11 < 4}" for i in range(60)]
    text = "\n".join(["x,g,flag,y", *rows])
    frame = pd.read_csv(io.StringIO(text), **options)
    steps = [("n", FILLED, ["x", "flag"]), ("w", one_hot(handle_unknown="ignore"), ["g"])]
    pipeline = make_pipeline(ColumnTransformer(steps), LogisticRegression()).fit(frame, frame.y)
    model, output = from_sklearn(pipeline), io.StringIO()
    expected = pytest.approx(pipeline.predict_proba(frame)[:, 1].tolist(), rel=0, abs=1e-12)
    predict_csv(model, io.StringIO(text), output)
    assert [float(r["p_True"]) for r in csv.DictReader(io.StringIO(output.getvalue()))] == expected
    scored = map(scorer_of(model)["predict_proba"], csv.DictReader(io.StringIO(text)))
    assert [p for _, p in scored] == expected
    if " web" in cells:
        assert "leading spaces lost" in model.score_rows(read_csv(io.StringIO(text))).reasons[0]
    else:
        assert [p for _, p in model.predict_proba(read_csv(io.StringIO(text)))] == expected


def test_columns_by_position_and_rows_of_the_wrong_width(tmp_path):
    frame = pd.DataFrame(numbers(0, gaps=True))
    pipeline = make_pipeline(SimpleImputer(), LogisticRegression()).fit(frame, labels(60, 2))
    assert_same_scores(pipeline, frame, tmp_path)
    model = from_sklearn(pipeline)
    for given in (frame.to_dict("records"), read_csv(io.StringIO(frame.to_csv(index=False)))):
        np.testing.assert_allclose(model.predict_proba(given), model.predict_proba(frame))
    for row in ([1, 2, 3, 4], [1, 2]):
        with pytest.raises(InputError, match="fitted on 3"):
            model.predict([row])
        with pytest.raises(ValueError, match="ORDER"):
            scorer_of(model)["predict"](row)


@pytest.mark.parametrize("steps", [[], [SimpleImputer()]])
def test_a_tie_goes_to_the_first_class(steps):
    pipeline = make_pipeline(*steps, LogisticRegression(fit_intercept=False))
    model = from_sklearn(pipeline.fit([[-1], [1]], ["a", "b"]))
    assert pipeline.predict([[0]])[0] == model.predict([[0]])[0] == "a"
    assert scorer_of(model)["predict"]([0]) == "a"


def test_a_version_before_1_6_is_refused(monkeypatch):
    model = LogisticRegression().fit([[-1], [1]], [0, 1])
    monkeypatch.setattr(sklearn, "__version__", "1.5.2")
    with pytest.raises(InputError, match=r"scikit-learn 1\.5\.2.*1\.6 or later"):
        from_sklearn(model)


def test_what_the_pipeline_refuses_is_refused():
    pipeline = make_pipeline(by_column(StandardScaler(), one_hot()), LogisticRegression())
    model = from_sklearn(pipeline.fit(people(200, 0), labels(200, 2)))
    row = people(1, 1).to_dict("records")[0]
    for change, message in [
        ({"town": "Ely"}, "unseen level in town"),
        ({"age": None}, "gap in age"),
    ]:
        with pytest.raises(InputError, match=message):
            model.predict([{**row, **change}])


class Tweaked(StandardScaler):
    pass


GAPPY, TEXT = numbers(0, gaps=True), np.array([["a"], ["b"], ["c"]] * 20, dtype=object)
DICTS = [{"k": 1.0}, {"k": 2.0}] * 30


@pytest.mark.parametrize(
    ("steps", "X", "message"),
    [
        ([PolynomialFeatures()], numbers(0), "PolynomialFeatures: this step"),
        ([FunctionTransformer(np.abs)], numbers(0), "FunctionTransformer: this step"),
        ([Tweaked()], numbers(0), "Tweaked: this step"),
        ([ColumnTransformer([("a", PolynomialFeatures(), [0])])], numbers(0), "PolynomialFeatures"),
        ([MinMaxScaler(clip=True)], numbers(0), "MinMaxScaler: clip=True"),
        ([SimpleImputer(add_indicator=True)], GAPPY, "add_indicator=True"),
        ([SimpleImputer(missing_values=0)], numbers(0), "missing_values=0"),
        (
            [StandardScaler(), SimpleImputer(strategy="constant", fill_value=0.3)],
            GAPPY[:, :1] + 1e12,
            "before the scaler",
        ),
        ([StandardScaler(), one_hot()], numbers(0), "already scaled"),
        ([one_hot(dtype=np.float32)], TEXT, "OneHotEncoder: dtype"),
        ([one_hot(max_categories=2, handle_unknown="warn")], TEXT, "handle_unknown='warn'"),
        ([one_hot()], np.array([["a"], [None], [np.nan]] * 20, dtype=object), "two kinds of gap"),
        ([one_hot()], np.array([["2020-01-01"], ["2021-01-01"]] * 30, "M8[ns]"), "levels such as"),
        ([DictVectorizer(dtype=int)], DICTS, "DictVectorizer: dtype"),
        ([DictVectorizer(), SimpleImputer()], DICTS, "follows a DictVectorizer"),
        ([DictVectorizer()], [{"k": 1}, {"k": "a"}] * 30, '"k" has both numbers and text'),
    ],
)
def test_a_step_that_cannot_be_carried_is_named(steps, X, message):
    pipeline = make_pipeline(*steps, LogisticRegression()).fit(X, labels(60, 2))
    with pytest.raises(InputError, match=message):
        from_sklearn(pipeline)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (RandomForestClassifier(), "RandomForestClassifier: it is not"),
        (make_pipeline(StandardScaler(), SGDClassifier()), "SGDClassifier: it is not"),
        (LogisticRegression(), "LogisticRegression: it is not fitted"),
        (
            GridSearchCV(LogisticRegression(), {}, cv=2).fit(np.eye(4), [0, 1] * 2),
            "best_estimator_",
        ),
        (None, "NoneType: it is not"),
    ],
)
def test_another_model_is_named(model, message):
    with pytest.raises(InputError, match=message):
        from_sklearn(model)


@pytest.mark.parametrize(
    ("option", "value", "n_classes"),
    [("multi_class", "ovr", 3), ("multi_class", "multinomial", 2), ("solver", "liblinear", 3)],
)
def test_the_older_schemes_for_classes_are_refused(option, value, n_classes):
    model = LogisticRegression().fit(numbers(0)[:, :1], labels(60, n_classes))
    setattr(model, option, value)  # as scikit-learn 1.6, the newest for Python 3.9, would hold it
    with pytest.raises(InputError, match=f"{option}='{value}'"):
        from_sklearn(model)
