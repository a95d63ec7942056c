"""The benchmark's reference is right, and its checks refuse answers that are slightly wrong."""

import json
from pathlib import Path

import pandas as pd
import pytest

import minilogreg as ml
from benchmarks import checks, datasets, reference, targets, wide_library
from benchmarks.checks import WrongAnswerError
from benchmarks.rows import Row
from benchmarks.timing import Trial, our_command

DATA = Path(__file__).parent / "data"
ONCE = Trial(seed=0, effort=0)


@pytest.mark.parametrize("name", ["smoke", "smoke_l2"])
def test_the_reference_finds_the_worked_optimum(name):
    expected = json.loads((DATA / "worked/expected.json").read_text())[name]["optimum"]
    frame = pd.read_csv(DATA / "worked/smoke.csv")
    y = frame.pop("y").to_numpy()
    theta = reference.optimum(datasets.Data(frame.to_numpy(), y), l2=expected["l2"])
    assert theta[:, 0] == pytest.approx([expected["intercept"], *expected["coef"]], abs=1e-12)


@pytest.mark.parametrize(
    ("data", "penalty"),
    [
        (datasets.table(0, 150, 5), {}),
        (datasets.table(0, 150, 5, classes=3), {}),
        (datasets.table(0, 150, 5), {"l1": 0.02}),
        (datasets.bag_of_words(0, 100, 5, 40), {"l2": 0.01}),
    ],
)
def test_a_fit_is_timed_only_if_it_is_right(monkeypatch, data, penalty):
    [row] = targets.in_passes(ONCE, "fit", data, (10, 5), **penalty)
    assert row.error <= checks.PROMISE

    class Careless(ml.LogisticRegression):
        def fit(self, X, y):
            return super().fit(X, y, [1.0001] + [1.0] * (len(y) - 1))

    monkeypatch.setattr(ml, "LogisticRegression", Careless)
    with pytest.raises(WrongAnswerError, match="probabilities"):
        targets.in_passes(ONCE, "fit", data, (10, 5), **penalty)


@pytest.mark.parametrize("factor", [1.00001, float("nan")])
@pytest.mark.parametrize("field", ["coef", "std_err", "ci_low", "ci_high"])
def test_a_table_that_is_slightly_wrong_is_refused(field, factor):
    data = datasets.table(0, 100, 2)
    table = ml.LogisticRegression().fit(*data.lists()).summary(ci="profile").to_dict()

    def check():
        checks.check_inference(json.dumps(table), data, reference.optimum(data))
        checks.check_intervals(table["terms"], data)

    check()
    table["terms"][1][field] *= factor
    with pytest.raises(WrongAnswerError):
        check()


def test_the_checks_of_other_features_can_fail():
    rare = datasets.separated(0, 80, 3, complete=False).lists()
    wrong_answers = [
        (wide_library.firth(0, 80, 3), lambda _: ml.LogisticRegression(l2=1e-6).fit(*rare)),
        (wide_library.refusal(False, 0, 80, 3), lambda kind: "complete"),
        (wide_library.metric("log_loss", 0, 100), lambda loss: loss + 1e-12),
        (wide_library.predict(0, 10, 3), lambda rows: rows[:-1]),
        (wide_library.evaluate(0, 10, 3), lambda e: ml.Evaluation(e.y, [[0.5] * 2] * 10, [0, 1])),
    ]
    for (work, check), spoil in wrong_answers:
        check(work())
        wrong = spoil(work())
        with pytest.raises(WrongAnswerError):
            check(wrong)


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(WrongAnswerError, match="exit status"):
        our_command("fit")()


def test_verdicts():
    figures = [5.0, 9.0, 11.0]
    expected = ["aim met", "met", "**missed**"]
    assert [Row("", x, must=10, aim=6).verdict() for x in figures] == expected
    assert [Row("", -x, "", -10, -6, higher_is_better=True).verdict() for x in figures] == expected
    assert "FAILED" in Row("", 5.0, must=10, fault="wrong").markdown()
