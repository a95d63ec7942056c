"""Tables in which a few rows are separated: the table, new rows, folds, files and remedies."""

import pickle
import random
from math import log

import pytest
from command_line import as_csv, pasted, refusal, run, run_json, write

import minilogreg as ml
from minilogreg import InputError, SeparationError, TableModel

# The odds are 1/2 in the north and 3 in the south, with 10 rows for each of these.
USUAL = [("north", "yes")] + [("north", "no")] * 2 + [("south", "yes")] * 3 + [("south", "no")]


def sites(rare, n=3):
    rng = random.Random(0)
    pairs = USUAL * 10 + [(rare, "no")] * n
    return [{"site": site, "x": round(rng.gauss(0, 1), 2), "ill": ill} for site, ill in pairs]


def fit_words(folder, rows, *more):
    path = write(folder, as_csv([list(rows[0]), *(row.values() for row in rows)]))
    return ["fit", path, *(more or ["--target", "ill"])]


def reloaded(model, folder):
    ml.save(model, folder / "m.json")
    return ml.load(folder / "m.json")


def test_the_table_names_the_rows_and_each_remedy_works(tmp_path):
    rows = [{"site": "north", "x": 0, "ill": ""}, *sites("west")]
    words = [*fit_words(tmp_path, rows), "--exclude", "x"]
    fit = run_json(*words)
    assert [(term["status"], term["coef"]) for term in fit["terms"]] == [
        ("estimated", pytest.approx(-log(2))),
        ("estimated", pytest.approx(log(6))),
        ("-inf", None),
    ]
    assert (fit["rows_used"], fit["lines_separated"]) == (73, [73, 74, 75])
    text = run(*words).out
    assert "3 rows (lines 73, 74, 75)" in text and '"west" (3 rows, from line 73)' in text
    for remedy in ("--firth", "--l2 auto", "--exclude site"):
        assert remedy in text
        assert not run_json(*words, *remedy.split())["lines_separated"]


@pytest.mark.parametrize("rare", ["east", "west"], ids=["the reference", "another level"])
@pytest.mark.parametrize("right", ["site + x", "site*x", "0 + site + site:x"])
def test_a_separated_level_gets_no_score_and_the_others_get_their_own(tmp_path, rare, right):
    rows = sites(rare)
    model = TableModel(formula=f"ill ~ {right}").fit(rows)
    want = TableModel(formula=f"ill ~ {right}").fit(rows[:70]).predict_proba(rows[:70])
    for copy in (model, reloaded(model, tmp_path), pickle.loads(pickle.dumps(model))):
        scores = copy.score_rows(rows)
        assert scores.probabilities[:70] == [pytest.approx(row, abs=1e-8) for row in want]
        reason = f'level with an infinite term in site: "{rare}"'
        assert scores.reasons == dict.fromkeys([70, 71, 72], reason)
        result = copy.evaluate(rows)
        assert (result.basis, result.rows) == ("training rows", 70)


def test_the_pool_and_the_scorer_refuse_a_separated_level():
    model, scorer = TableModel("ill", rare=5).fit(sites("west")), {}
    exec(ml.export_scorer(model), scorer)
    row = {"site": "south", "x": 1}
    assert scorer["predict_proba"](row) == pytest.approx(model.predict_proba([row])[0])
    for site in ("west", "new"):
        assert list(model.score_rows([{**row, "site": site}]).reasons) == [0]
        with pytest.raises(ValueError, match="site"):
            scorer["predict_proba"]({**row, "site": site})


def test_a_level_that_lacks_one_of_three_classes(tmp_path):
    rows = [{"g": g, "y": y} for g, ys in {"a": "uvvw" * 3, "b": "uuv"}.items() for y in ys]
    scores = reloaded(TableModel("y").fit(rows), tmp_path).score_rows([{"g": "a"}, {"g": "b"}])
    assert scores.probabilities == [pytest.approx([0.25, 0.5, 0.25]), None]


def with_a_separating_flag():
    return [{**row, "site": int(row["site"] == "west")} for row in sites("west")]


def with_a_separating_cell():
    rows = [{**row, "x": "ab"[i % 2]} for i, row in enumerate(sites("north", 0))]
    return [{**r, "ill": "no"} if (r["site"], r["x"]) == ("north", "b") else r for r in rows]


@pytest.mark.parametrize(
    ("rows", "more", "remedy"),
    [
        (with_a_separating_flag(), ["--target", "ill"], "--categorical"),
        (with_a_separating_cell(), ["--formula", "ill ~ site*x"], "--firth"),
        (
            [{**row, "c": i // 2} for i, row in enumerate(with_a_separating_cell())],
            ["--formula", "ill ~ site*x", "--cluster", "c"],
            "--l2",
        ),
    ],
)
def test_a_rule_that_a_file_cannot_hold_stops_the_save(tmp_path, rows, more, remedy):
    path = tmp_path / "m.json"
    words = pasted(refusal(*fit_words(tmp_path, rows, *more), "--save", path))
    assert remedy in words and not path.exists()
    assert run(*words).status == 0 and path.exists()


def test_new_rows_in_a_separated_cell_get_a_reason():
    model = TableModel(formula="ill ~ site*x").fit(with_a_separating_cell())
    rows = [{"site": site, "x": x} for site in ("north", "south") for x in "ab"]
    assert model.score_rows(rows).reasons == {1: "rests on an infinite term"}
    assert model.score_rows(rows[1:2]).predictions == [None]
    for call in (ml.export_scorer, lambda model: ml.export_scorer(model.estimator_)):
        with pytest.raises(InputError, match="infinite terms"):
            call(model)


def test_held_out_rows_on_an_infinite_term_are_counted():
    model = TableModel("ill").fit(sites("west"))
    validation = model.cross_validate()
    assert (validation.failures, validation.unscored) == ([], [70, 71, 72])
    result = validation.evaluation()
    assert result.rows == 70 and "3 of the held-out rows" in result.notes[-1]
    page = ml.fit_report(model)
    assert "flatters the model" in page and "-inf" in page


def test_an_unpenalised_column_that_separates_has_a_remedy_of_its_own(tmp_path):
    words = [*fit_words(tmp_path, sites("west")), "--l2", "0.1", "--unpenalised", "site"]
    assert run(*pasted(refusal(*words))).status == 0


def test_separation_of_most_rows_is_refused():
    with pytest.raises(SeparationError, match="west"):
        TableModel("ill").fit(sites("west", 71))


def three_cells(empty, classes=("no", "yes", "yes")):
    """Return rows in all cells of a 2 by 2 table but one. Two thirds of each cell are "yes"."""
    cells = [(a, b) for a in "pq" for b in "uv" if a + b != empty]
    return [{"a": a, "b": b, "ill": ill} for a, b in cells for ill in classes * 5]


@pytest.mark.parametrize("empty", ["pu", "pv", "qv"])
@pytest.mark.parametrize("classes", [("no", "yes", "yes"), ("?!", "no", *["yes"] * 4)])
def test_a_row_in_an_empty_cell_gets_no_score(tmp_path, empty, classes):
    rows = three_cells(empty, classes)
    with pytest.warns(ml.AliasWarning):
        model = TableModel(formula="ill ~ a*b").fit(rows)
    new = [{"a": empty[0], "b": empty[1]}, *rows]
    for copy in (pickle.loads(pickle.dumps(model)), model, reloaded(model, tmp_path)):
        scores = copy.score_rows(new)
        assert list(scores.reasons) == [0] and "unlike every training row" in scores.reasons[0]
        assert [p[-1] for p in scores.probabilities[1:]] == pytest.approx([2 / 3] * len(rows))
    assert not TableModel(formula="ill ~ a*b", l2=0.1).fit(rows).score_rows(new).reasons


def test_a_constant_number_does_not_keep_new_rows_from_their_scores():
    with pytest.warns(ml.AliasWarning):
        model = TableModel("ill").fit([{**row, "year": 2023} for row in three_cells("qv")])
    assert model.predict_proba([{"a": "q", "b": "v", "year": 2024}])[0][1] == pytest.approx(2 / 3)


def test_a_held_out_row_whose_reference_cell_is_empty_in_its_fold_is_counted():
    rows = three_cells("pu")
    rows = [{**row, "g": i % 5} for i, row in enumerate(rows)]
    rows += [{"a": "p", "b": "u", "ill": ill, "g": 0} for ill in ("no", "yes")]
    model = TableModel(formula="ill ~ a*b", cluster="g").fit(rows)
    assert list(model.cross_validate().unscored) == [45, 46]
