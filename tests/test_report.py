"""The HTML reports, read as a person would: their words and the cells of their tables."""

import csv
import math
import random
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn import metrics

import minilogreg as ml

ROOT = Path(__file__).parents[1]
PENGUINS = ROOT / "examples" / "penguins.csv"


class Page(HTMLParser):
    """`rows` maps the first cell of each table row to the others, for each row that starts so."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.rows = set(), set(), "", {}
        self.open, self.cells = [], []
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        if tag != "meta":
            self.open.append(tag)
        if tag in ("th", "td"):
            self.cells.append("")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        if tag == "tr":
            self.rows.setdefault(self.cells[0], []).append(self.cells[1:])
            self.cells = []

    def handle_data(self, data):
        self.text += data
        if self.cells and "small" not in self.open:
            self.cells[-1] += data


def records(n, classes="ab", columns=("x",), seed=0):
    chance = random.Random(seed)
    rows = [{name: chance.gauss(0, 1) for name in columns} for _ in range(n)]
    for row in rows:
        scores = [k * row[columns[0]] + chance.gauss(0, 1.5) for k in range(len(classes))]
        row["y"] = classes[scores.index(max(scores))]
    return rows


def shown(cell):
    """A cell's number, to within half a unit of its last digit."""
    mantissa, _, power = cell.replace(",", "").partition("e")
    unit = 10.0 ** (int(power or 0) - len(mantissa.partition(".")[2]))
    return pytest.approx(float(cell.replace(",", "")), abs=0.501 * unit, rel=0)


@pytest.fixture(scope="module")
def penguins():
    model = ml.TableModel("sex", ["species", "body_mass_g"], costs=(1, 4))
    return model.fit(ml.read_csv(PENGUINS)), pd.read_csv(PENGUINS).dropna()


def test_what_was_modelled_and_left_out(penguins):
    page = Page(ml.fit_report(penguins[0], source="penguins.csv"))
    assert "probability that sex is “male” rather than “female”" in page.text
    assert "Of 344 rows, 333 were used and 11 left out." in page.text
    lines = pd.read_csv(PENGUINS).query("body_mass_g.isna()", engine="python").index + 2
    assert f"gap in body_mass_glines {lines[0]}, {lines[1]}" in page.text
    assert page.rows["gap in sex"] == [["11"]]
    assert page.rows["female"] == [["165", "49.5%"]]
    assert page.rows["species=Adelie"] == [["3"]]


def test_coefficients_are_those_of_statsmodels(penguins):
    model, frame = penguins
    peer = smf.logit("male ~ species + body_mass_g", frame.assign(male=1 * (frame.sex == "male")))
    peer = peer.fit(disp=0, tol=1e-12)
    page = Page(ml.fit_report(model))
    for ours, name in ("species=Gentoo", "species[T.Gentoo]"), ("body_mass_g", "body_mass_g"):
        coef, ratio, interval, error, p = page.rows[ours][0]
        cells = [coef, ratio, *interval.split(" to "), error, p]
        odds = np.exp([peer.params[name], *peer.conf_int().loc[name]])
        expected = [peer.params[name], *odds, peer.bse[name], peer.pvalues[name]]
        assert expected == list(map(shown, cells))
    assert peer.aic == shown(page.rows["AIC"][0][0])


def test_figures_and_thresholds_are_the_cross_validated_ones(penguins):
    model, frame = penguins
    validation = model.cross_validate()
    male, p = frame.sex == "male", np.array(validation.probabilities)[:, 1]
    page = Page(ml.fit_report(model, model.summary(), validation))
    assert page.rows["Figure"] == [["Cross-validated", "No features"]]
    folds = [test for _, test in ml.stratified_folds(male)]

    def by_fold(metric):
        return lambda y, p: np.mean([metric(y.iloc[test], p[test]) for test in folds])

    for name, metric in {
        "Log-loss": metrics.log_loss,
        "Brier score": metrics.brier_score_loss,
        "ROC AUC": metrics.roc_auc_score,
        "Average precision": metrics.average_precision_score,
    }.items():
        judge = by_fold(metric) if name in ("ROC AUC", "Average precision") else metric
        expected = [judge(male, p), metric(male, np.full(len(p), male.mean()))]
        assert expected == list(map(shown, page.rows[name][0]))
    for threshold in 0.9, 0.5, 0.2:
        _, alarms, missed, found = metrics.confusion_matrix(male, p >= threshold).flat
        (cells,) = page.rows[str(threshold)]
        assert list(map(int, cells[:3] + cells[5:])) == [found, missed, alarms, alarms + 4 * missed]
    assert "“male” at a probability of 0.2 or more" in page.text
    assert f"it finds {found} and misses {missed}" in page.text


def test_separated_folds_are_named():
    with open(ROOT / "tests/data/worked/pipeline_600.csv", newline="") as file:
        model = ml.TableModel("y", exclude=["split"]).fit(list(csv.DictReader(file)))
    text = Page(ml.fit_report(model)).text
    failed = len(re.findall(r"Fold \d of 5 could not be scored: [^.]*separation", text))
    assert failed
    assert f"Only {600 - 120 * failed} of the 600 rows could be cross-validated" in text
    assert "ROC AUC, cross-validated in part" in text


def test_a_level_that_one_fold_holds_is_counted():
    rows = [{**row, "site": "rare" if i == 7 else "usual"} for i, row in enumerate(records(40))]
    text = Page(ml.fit_report(ml.TableModel("y", firth=True).fit(rows))).text
    assert "Only 39 of the 40 rows" in text
    assert "a level that the other folds lack" in text


def test_with_no_fold_scored_there_is_no_accuracy():
    rows = [{"x": x, "y": y} for x, y in zip([1, 2, 3], "aba")]
    page = Page(ml.fit_report(ml.TableModel("y", folds=2).fit(rows)))
    assert "could not be cross-validated" in page.text
    assert "Accuracy" not in page.text
    assert "x" in page.rows


def test_users_text_stays_text_and_nothing_is_fetched():
    hostile = "</title></style><script>x</script><img src=x onerror=x> \"'&amp;"
    rows = [
        {hostile + "t": hostile + row["y"], hostile + "x": row["x"], "c": hostile + str(i % 2)}
        for i, row in enumerate(records(80, "abc"))
    ]
    rows[0][hostile + "x"] = ""
    model = ml.TableModel(hostile + "t", l2=0.1).fit(rows)
    for html in (
        ml.fit_report(model, source=hostile + "\udcff\0"),
        ml.evaluation_report(model, model.evaluate(rows), source=hostile),
    ):
        page = Page(html.encode().decode())
        assert not page.tags & {"script", "img", "link", "a", "image"}
        assert not page.attributes & {"src", "href", "onerror"}
        assert "url(" not in html
        assert hostile + "b" in page.rows


def test_right_to_left_names_are_fenced_from_the_numbers_beside_them():
    model = ml.TableModel("y").fit(records(60, ["لا", "نعم"]))
    html = ml.fit_report(model)
    assert "“<bdi>نعم</bdi>”" in html
    assert "نعم\u200e: mean AUC" in html


def test_no_cell_of_the_data_is_in_the_page():
    rows = [{"x": round(5000 + 99 * row["x"], 3), "y": row["y"]} for row in records(60)]
    numbers = re.findall(r"[\d.]+", ml.fit_report(ml.TableModel("y").fit(rows)).replace(",", ""))
    assert not {str(row["x"]) for row in rows} & set(numbers)


def test_counts_aliased_terms_and_three_classes():
    rows = [{**row, "twice": 2 * row["x"], "n": 3} for row in records(90, "abc")]
    with pytest.warns(ml.AliasWarning):
        page = Page(ml.fit_report(ml.TableModel("y", counts="n").fit(rows)))
    assert [cells[0] for cells in page.rows["twice"]] == ["aliased", "aliased", "no test"]
    assert "“c” against “a”" in page.text
    count = str(3 * sum(row["y"] == "b" for row in rows))
    assert [cells[0] for cells in page.rows["b"]] == [count, count]


def test_a_chosen_penalty_has_its_pictures_and_no_tests():
    rows = records(60, columns=("x", "noise"))
    model = ml.TableModel("y", l1="auto", folds=3).fit(rows)
    page = Page(ml.fit_report(model))
    for words in "chosen by cross-validation", "Choice of the penalty", "Penalty path":
        assert words in page.text
    assert page.rows["Term"] == [["Coefficient", "Odds ratio"]]
    per_deviation = math.exp(model.estimator_.coef_[0][0] * np.std([row["x"] for row in rows]))
    assert f"{per_deviation:.2f}" in page.text


def test_a_penalised_softmax_lists_every_coefficient_last():
    model = ml.TableModel("y", l2=1).fit(records(200, "abcdefg", list("uvwxz")))
    model.path = lambda: None  # only to save time
    page = Page(ml.fit_report(model))
    cells = [cell for row in page.rows["w"] for cell in row]
    assert [row[2] for row in model.estimator_.coef_] == list(map(shown, cells))
    assert page.text.index("Predictions by class") < page.text.index("Every coefficient")


def test_an_evaluation_says_whose_rows_it_scored(penguins, tmp_path):
    ml.save(penguins[0], tmp_path / "model.json")
    model, frame = ml.load(tmp_path / "model.json"), penguins[1]
    same = Page(ml.evaluation_report(model, model.evaluate(ml.read_csv(PENGUINS))))
    assert "the figures flatter it" in same.text
    assert "11 of 344 rows left out" in same.text
    males = Page(ml.evaluation_report(model, model.evaluate(frame[frame.sex == "male"])))
    assert "flatter" not in males.text
    assert males.rows["ROC AUC"][0][0] == "–"
    assert "ROC AUC is undefined" in males.text
    with pytest.raises(ml.InputError, match="training rows"):
        ml.fit_report(model)


def test_the_page_stays_small_on_100_000_rows(penguins):
    rng = np.random.default_rng(0)
    p = rng.random(100_000)
    y = np.where(rng.random(len(p)) < p, "male", "female")
    evaluation = ml.Evaluation(y, np.column_stack([1 - p, p]), ["female", "male"])
    assert len(ml.evaluation_report(penguins[0], evaluation)) < len(p) / 3
