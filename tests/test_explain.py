"""Each column's contribution to a score, against closed forms and Shapley's own definition."""

import csv
import io
import json
import pickle
from itertools import permutations
from math import log
from statistics import fmean

import pytest
from command_line import PENGUINS, ROOT, refusal, run, write
from scorer_cases import CASES, records

from minilogreg import InputError, TableModel, dumps, load, loads, save

# The fit reproduces each cell's odds: 1/2, 3 and 2. Of 10 rows, 4 have the dose and 3 are south.
CELLS = [(0, "north", 1, 2), (2, "north", 3, 1), (0, "south", 2, 1)]
COUNTED = [
    {"dose": dose, "site": site, "y": y, "n": n}
    for dose, site, *counts in CELLS
    for y, n in zip([1, 0], counts)
]
GROUPED = [{"dose": d, "site": s, "y": yes, "n": yes + no} for d, s, yes, no in CELLS]


@pytest.mark.parametrize(("rows", "setting"), [(COUNTED, "counts"), (GROUPED, "trials")])
def test_a_contribution_is_the_coefficient_times_the_distance_from_the_mean(rows, setting):
    model = TableModel("y", **{setting: "n"}).fit(rows)
    for copy in model, loads(dumps(model)), pickle.loads(pickle.dumps(model)):
        south, dosed = copy.explain([{"dose": 0, "site": "south"}, {"dose": 2, "site": "north"}])
        assert south.baseline == pytest.approx(log(1 / 2) + 0.4 * log(6) + 0.3 * log(4))
        assert south.contributions == pytest.approx({"site": 0.7 * log(4), "dose": -0.4 * log(6)})
        assert [*south.contributions, *dosed.contributions] == ["site", "dose", "dose", "site"]
        assert (south.label, south.against, south.log_odds) == (1, 0, pytest.approx(log(2)))


@pytest.mark.parametrize("name", ["formula", "curves", "fills_and_pools", "a_level_with_no_score"])
def test_the_contributions_and_the_baseline_add_up_to_the_score(name):
    model, rows = CASES[name]()
    scored = [
        (row, p) for row, p in zip(rows, model.score_rows(rows).probabilities) if p and min(p)
    ]
    assert len(scored) > 6
    for (_, p), why in zip(scored, loads(dumps(model)).explain([row for row, _ in scored])):
        own, other = (p[model.classes_.index(label)] for label in (why.label, why.against))
        assert len(p) == 2 or [other, own] == sorted(p)[-2:]
        total = why.baseline + sum(why.contributions.values())
        assert [total, why.log_odds] == pytest.approx([log(own / other)] * 2, rel=0, abs=1e-12)


def test_an_interaction_is_shared_by_shapley_values():
    """A column's mean gain over all the orders in which the average row can become this one."""
    rows = records()
    model = TableModel(formula="y ~ a*b*c + offset(n/9)").fit(rows)
    gains = {name: [] for name in "abcn"}
    for order in permutations("abcn"):
        path = [{name: fmean(row[name] for row in rows) for name in order}]
        for name in order:
            path.append({**path[-1], name: rows[0][name]})
        scores = [log(p / q) for q, p in model.predict_proba(path)]
        for name, before, after in zip(order, scores, scores[1:]):
            gains[name].append(after - before)
    [why] = model.explain(rows[:1])
    assert why.contributions == pytest.approx({name: fmean(each) for name, each in gains.items()})
    assert why.baseline == pytest.approx(scores[0])


def test_no_contribution_depends_on_an_origin_or_a_reference_level():
    rows, text = records(), "y ~ a*g + g*h"
    moved = [{**row, "a": row["a"] + 2000} for row in rows]
    one = TableModel(formula=text).fit(rows).explain(rows[:9])
    other = TableModel(formula=text, reference={"g": "q", "h": "v"}).fit(moved).explain(moved[:9])
    for first, second in zip(one, other):
        assert first.contributions == pytest.approx(second.contributions, abs=1e-7)


def test_the_columns_of_one_expression_share_it_equally():
    rows = records()
    [why] = TableModel(formula="y ~ I(a/b)").fit(rows).explain(rows[:1])
    assert why.contributions["a"] == why.contributions["b"] != 0


def test_the_rows_of_an_infinite_term_are_not_in_the_average():
    rows = [*COUNTED, {"dose": 9, "site": "west", "y": 1, "n": 2}]
    [why] = TableModel("y", counts="n").fit(rows).explain(rows[:1])
    assert why.contributions == pytest.approx({"dose": -0.4 * log(6), "site": -0.3 * log(4)})


def test_what_has_no_explanation_is_refused():
    model = TableModel("y", counts="n").fit(COUNTED)
    assert model.explain([]) == []
    with pytest.raises(InputError, match="unseen level in site"):
        model.explain([{"dose": 1, "site": "west"}])
    with pytest.raises(InputError, match="needs the average training row"):
        load(ROOT / "tests" / "data" / "model_v1.json").explain([{"dose": 1, "site": "south"}])
    document = json.loads(dumps(model))
    document["table"]["average"].pop()
    with pytest.raises(InputError, match='damaged: "average"'):
        loads(json.dumps(document))


def test_the_command_adds_the_contributions_largest_first(tmp_path):
    rows = [
        {"=dose": row["dose"], "site": row["site"], "y": row["y"], "n": row["n"]} for row in COUNTED
    ]
    save(TableModel("y", counts="n").fit(rows), tmp_path / "model.json")
    data = write(tmp_path, "=dose,site,baseline\n0,south,a\n1,west,b\n")
    result = run("predict", tmp_path / "model.json", data, "--explain")
    header, south, west = (line[6:] for line in csv.reader(io.StringIO(result.out)))
    ranked = ["column_1", "contribution_1", "column_2", "contribution_2"]
    assert header == ["log_odds", "baseline_2", *ranked, "reason"]
    assert south[2::2] == ["site", "'=dose", ""]
    figures = [float(south[i]) for i in (0, 3, 5)]
    assert figures == pytest.approx([log(2), 0.7 * log(4), -0.4 * log(6)])
    assert west == [""] * 6 + ['unseen level in site: "west"']


def test_intervals_and_contributions_go_together(tmp_path):
    save(TableModel("y", counts="n").fit(COUNTED), tmp_path / "model.json")
    words = ["predict", tmp_path / "model.json", write(tmp_path, "dose,site\n0,south\n")]
    interval, explained, both = (
        next(csv.DictReader(io.StringIO(run(*words, *flags).out)))
        for flags in (["--interval"], ["--explain"], ["--explain", "--interval"])
    )
    assert both == {**interval, **explained} and len(both) == 14


def test_the_command_names_the_other_class_and_refuses_a_model_with_no_average(tmp_path):
    model = tmp_path / "model.json"
    run("fit", PENGUINS, "--formula", "species ~ flipper_length_mm", "--save", model)
    first = next(csv.DictReader(io.StringIO(run("predict", model, PENGUINS, "--explain").out)))
    assert (first["prediction"], first["against"]) == ("Adelie", "Chinstrap")
    odds = float(first["p_Adelie"]) / float(first["p_Chinstrap"])
    assert float(first["log_odds"]) == pytest.approx(log(odds))
    old, data = ROOT / "tests" / "data" / "model_v1.json", write(tmp_path, "dose,site\n1,south\n")
    assert "needs the average training row" in refusal("predict", old, data, "--explain")
