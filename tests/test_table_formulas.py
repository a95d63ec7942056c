"""Formulas, trials, clusters and unpenalised columns, from a table to its folds and its file."""

import csv
import io
import json
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from math import exp, log

import numpy as np
import pytest
from command_line import CLEAN, ENVIRONMENT, as_csv, pasted, refusal, run, run_json, write
from test_model_files import fields_of
from test_terms import random_right_side

import minilogreg as ml
from minilogreg import InputError, LogisticRegression, TableModel


def patients(n=300, seed=0):
    rng, rows = random.Random(seed), []
    for i in range(n):
        row = {"f": rng.choice("abc"), "g": rng.choice(["no", "yes"]), "k": rng.choice([1, 2, 5])}
        row.update(x=round(rng.uniform(-1, 1), 3), z=round(2 ** rng.uniform(-1, 1), 3))
        row.update(w=rng.randint(-3, 3), d=rng.randint(0, 1), n=rng.randint(1, 6), site=i // 10)
        p = 1 / (1 + exp(-row["x"] - row["d"] + 0.5))
        row["s"] = sum(rng.random() < p for _ in range(row["n"]))
        rows.append({**row, "y": int(rng.random() < p)})
    return rows


ROWS = patients()


def as_file(folder, rows):
    return write(folder, as_csv([list(rows[0]), *(row.values() for row in rows)]))


def column(name, rows=ROWS):
    return [row[name] for row in rows]


def positives(probabilities):
    return [row[1] for row in probabilities]


def random_formula(seed):
    rng = random.Random(seed)
    left = rng.choice(["y", "cbind(s, n - s)", "I(s > 1)"])
    return f"{left} ~ {random_right_side(rng)}{rng.choice(['', '', ' + offset(log(z))'])}"


FORMULAS = list(map(random_formula, range(1000, 1060)))
R_SCRIPT = """
library(splines)
rows <- read.csv("data.csv", stringsAsFactors = TRUE)
answers <- lapply(readLines("formulas.txt"), function(text) {
  frame <- model.frame(as.formula(text), rows)
  X <- model.matrix(terms(frame), frame)
  qr <- qr(X)  # glm takes its tolerance for the rank from epsilon, so this drops aliased columns
  fit <- glm.fit(X[, qr$pivot[1:qr$rank], drop = FALSE], model.response(frame), family = binomial(),
                 offset = model.offset(frame), control = list(epsilon = 1e-13, maxit = 100))
  list(p = unname(fit$fitted.values), df = fit$df.residual, aic = fit$aic)
})
jsonlite::write_json(answers, "answers.json", digits = NA, auto_unbox = TRUE)
"""


@pytest.mark.filterwarnings("ignore::minilogreg.AliasWarning")
def test_random_formulas_give_r_s_probabilities_and_degrees_of_freedom(tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    table = ml.read_csv(as_file(tmp_path, ROWS))
    write(tmp_path, "\n".join(FORMULAS) + "\n", "formulas.txt")
    write(tmp_path, R_SCRIPT, "fit.R")
    done = subprocess.run(["Rscript", "fit.R"], cwd=tmp_path, capture_output=True, text=True)
    if "jsonlite" in done.stderr and "no package" in done.stderr:
        pytest.skip("R has no package jsonlite")
    for formula, want in zip(FORMULAS, json.loads((tmp_path / "answers.json").read_text())):
        model = TableModel(formula=formula).fit(table)
        summary = model.summary()
        assert (summary.residual_df, summary.aic) == (want["df"], pytest.approx(want["aic"]))
        if not model.separated_:
            ml.save(model, tmp_path / "m.json")
            model = ml.load(tmp_path / "m.json")
        for got, p in zip(model.score_rows(table).probabilities, want["p"]):
            # R stops short of the limit, where its deviance has all but ceased to fall.
            assert got[1] == pytest.approx(p, abs=1e-8) if got else min(p, 1 - p) < 1e-8, formula


def test_a_fit_without_a_formula_does_not_import_the_parser(tmp_path):
    script = "import sys, minilogreg.cli as cli; cli.main(sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", script, "fit", write(tmp_path, CLEAN), "--target", "ill"]
    done = subprocess.run(words, env=ENVIRONMENT, capture_output=True, text=True)
    loaded = [f"tables.{name}" in done.stdout for name in ("terms", "formula", "learning")]
    assert loaded == [True, False, False]


def test_a_dot_leaves_out_what_cannot_be_a_feature_and_what_has_a_role():
    rows = [
        {"id": i, "y": r["y"], "x": r["x"], "f": r["f"], "c": r["site"], "odd": "1" if i else "?!"}
        for i, r in enumerate(ROWS)
    ]
    model = TableModel(formula="y ~ (. - odd)^2", cluster="c").fit(rows)
    assert model.encoding_.terms.names == ["x", "f=b", "f=c", "x:f=b", "x:f=c"]
    assert list(model.left_out_) == ["id"]
    assert model.fit(rows).target == "y"
    assert TableModel(formula="y ~ id").fit(rows).encoding_.terms.names == ["id"]


def test_a_faulty_column_s_remedy_depends_on_how_it_came_in(tmp_path):
    rows = [{"y": r["y"], "x": r["x"], "at": f"{i // 60}:{i % 60:02}"} for i, r in enumerate(ROWS)]
    words = ["fit", as_file(tmp_path, rows), "--formula"]
    assert run(*pasted(refusal(*words, "y ~ ."))).status == 0
    message = refusal(*words, "y ~ x + at")
    assert "take it out of the formula" in message and "--exclude" not in message


def test_a_value_outside_the_domain_names_its_line_and_gets_a_reason(tmp_path):
    rows = [{**ROWS[0], "y": ""}, *ROWS[:40], {**ROWS[0], "z": 0}]
    message = refusal("fit", as_file(tmp_path, rows), "--formula", "y ~ log(z)")
    assert "line 43: log(0) is undefined in log(z)" in message
    model = TableModel(formula="y ~ log(z)").fit(ROWS)
    scores = model.score_rows([{"z": -1}, {"z": None}, {"z": 1}])
    assert scores.reasons == {0: "log(-1) is undefined in log(z)", 1: "gap in z"}
    assert [p is None for p in scores.probabilities] == [True, True, False]
    assert model.evaluate(rows).rows == 40


@pytest.mark.parametrize(
    "settings", [{"target": "s", "trials": "n", "features": "x"}, {"formula": "cbind(s, n-s) ~ x"}]
)
def test_trials_are_judged_as_their_rows_written_out(tmp_path, settings):
    long = [{**r, "y": int(j < r["s"])} for r in ROWS for j in range(r["n"])]
    rows = [*ROWS, {**ROWS[0], "s": 0, "n": 0}]
    model, plain = TableModel(**settings).fit(rows), TableModel("y", "x").fit(long)
    assert model.rows_.reasons == {"no trials": [300]}
    ml.save(model, tmp_path / "m.json")
    got, want = ml.load(tmp_path / "m.json").evaluate(rows), plain.evaluate(long)
    assert (got.basis, got.rows, got.confusion) == ("training rows", 300, want.confusion)
    for figure in ("auc", "auc_low", "log_loss", "brier"):
        assert getattr(got, figure) == pytest.approx(getattr(want, figure))
    validation = model.cross_validate()
    pairs = zip(ROWS, validation.probabilities)
    loss = -sum(r["s"] * log(p) + (r["n"] - r["s"]) * log(q) for r, (q, p) in pairs)
    assert validation.evaluation().log_loss == pytest.approx(loss / len(long))


def test_a_response_that_compares_levels():
    model = TableModel(formula="f == 'a' ~ 1").fit(ROWS)
    share = column("f").count("a") / len(ROWS)
    assert (model.classes_, model.predict_proba([{}])[0][1]) == ([0, 1], pytest.approx(share))
    assert model.evaluate(ROWS).brier == pytest.approx(share * (1 - share))


def test_factor_insists_that_the_response_holds_classes():
    rows = [{"y": i % 30} for i in range(60)]
    with pytest.raises(InputError, match='trials="COL"'):
        TableModel(formula="y ~ 1").fit(rows)
    assert len(TableModel(formula="factor(y) ~ 1").fit(rows).classes_) == 30


def test_the_remedies_about_trials_work(tmp_path):
    rows = [{"x": r["x"], "s": r["s"], "n": r["n"]} for r in ROWS]
    words = ["fit", as_file(tmp_path, rows), "--target", "s"]
    want = run_json(*words, "--trials", "n")["deviance"]
    assert run_json(*pasted(refusal(*words, "--counts", "n")))["deviance"] == want
    as_file(tmp_path, [{**r, "s": r["s"] / r["n"]} for r in rows])
    assert run_json(*pasted(refusal(*words, "--trials", "n")))["deviance"] == pytest.approx(want)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "a target or a formula"),
        ({"target": "d", "formula": "y ~ x"}, "not both"),
        ({"features": "x", "formula": "y ~ x"}, "not both"),
        ({"exclude": "x", "formula": "y ~ x"}, "the formula names"),
        ({"formula": "1 ~ x"}, "uses no column"),
        ({"formula": "s + 1 ~ x"}, r"row \d+: s \+ 1 is \d, not 0 or 1"),
        ({"formula": "cbind(s, n - s) ~ x", "trials": "n"}, "just the column"),
        ({"formula": "cbind(s, n - s) ~ x", "positive": 0}, "column of classes"),
        ({"formula": "f ~ offset(x)"}, "two classes"),
        ({"target": "n", "trials": "s"}, r"row \d+: \d successes in \d trials"),
        ({"target": "f", "trials": "n"}, "levels, not numbers"),
        ({"target": "y", "cluster": "y"}, "both the target and the cluster"),
        ({"formula": "y ~ x", "unpenalised": "z"}, "not in the model"),
    ],
)
def test_settings_that_cannot_be(settings, words):
    with pytest.raises(InputError, match=words):
        TableModel(**settings).fit(ROWS)


def test_each_fold_is_a_fit_to_the_other_clusters_alone():
    rows = [{**r, "z": None if i % 17 == 0 else r["z"]} for i, r in enumerate(ROWS)]
    settings = {"formula": "y ~ ns(x, 3) + poly(w, 2) + f + offset(log(z))", "fill": True}
    got = TableModel(**settings, cluster="site").fit(rows).cross_validate().probabilities
    sites = [repr([str(site)]) for site in column("site")]
    for train, test in ml.stratified_folds(column("y"), cluster=sites):
        assert {rows[i]["site"] for i in train}.isdisjoint(rows[i]["site"] for i in test)
        model = TableModel(**settings).fit([rows[i] for i in train])
        want = positives(model.predict_proba([rows[i] for i in test]))
        assert [got[i][1] for i in test] == pytest.approx(want, abs=1e-8)


def test_clustered_errors_are_the_sandwich_of_the_clusters_totals():
    rows = [*ROWS, {**ROWS[0], "site": None}]
    model = TableModel("y", ["x"], cluster="site", fill=True).fit(rows)
    assert model.rows_.reasons == {"gap in site": [300]}
    X = np.array([[1, x] for x in column("x")])
    p = np.array(positives(model.predict_proba(ROWS)))
    totals = (X.T * (column("y") - p)).T.reshape(30, 10, 2).sum(axis=1)
    bread = np.linalg.inv(X.T * (p * (1 - p)) @ X)
    want = bread @ totals.T @ totals @ bread * 30 / 29
    assert np.array(model.summary().covariance) == pytest.approx(want, rel=1e-7)


def test_unpenalised_columns_keep_their_whole_effect():
    model = TableModel(formula="y ~ ns(x, 2) + x:d + f", l1=10, unpenalised="x").fit(ROWS)
    want = TableModel(formula="y ~ ns(x, 2)").fit(ROWS).estimator_.coef_[0]
    assert model.estimator_.coef_[0] == pytest.approx([*want, 0, 0, 0], abs=1e-7)


def test_a_path_starts_where_the_first_penalised_column_enters():
    X, offset = [[r["x"], r["d"], r["w"]] for r in ROWS], [3 * log(z) for z in column("z")]
    model = LogisticRegression(penalty_factor=[0, 0.1, 5])
    path = ml.penalty_path(model, X, column("s"), "l1", offset=offset, trials=column("n"))
    assert [[coef != 0 for coef in fit[0]] for fit in path.coefs[:2]] == [
        [True, False, False],
        [True, True, False],
    ]


def test_the_chosen_penalty_s_loss_is_that_of_cross_validation():
    X = [[r["x"], r["d"], r["w"]] for r in ROWS]
    more = {"offset": column("z"), "trials": column("n"), "cluster": column("site")}
    model = LogisticRegression(penalty_factor=[0, 1, 1])
    choice = ml.choose_penalty(model, X, column("s"), **more)
    result = ml.cross_validate(model.set_params(l2=choice.best), X, column("s"), **more)
    assert min(choice.log_losses) == pytest.approx(result.evaluation().log_loss)


@pytest.mark.parametrize(
    "more",
    [
        ["--l2", "auto", "--unpenalised", "x", "--cluster", "site", "--strata", "g"],
        ["--l1", "auto", "--counts", "k"],
        ["--weights", "k", "--cluster", "site"],
        ["--firth"],
    ],
)
def test_every_command_takes_trials_and_an_offset(tmp_path, more):
    data, model, page = as_file(tmp_path, ROWS[:80]), tmp_path / "m.json", tmp_path / "r.html"
    formula = "cbind(s, n - s) ~ 0 + f + poly(x, 2) + offset(log(z))"
    fit = run_json("fit", data, "--formula", formula, *more, "--save", model, "--report", page)
    assert (fit["cross_validation"]["rows"], fit["reference_levels"]) == (80, {})
    assert formula in page.read_text("utf-8")
    assert run_json("evaluate", model, data, "--report", page)["basis"] == "training rows"
    write(tmp_path, "f,x,z\na,0,1\na,0,2\n")
    low, high = (
        float(r["p_1"]) for r in csv.DictReader(io.StringIO(run("predict", model, data).out))
    )
    assert high / (1 - high) == pytest.approx(2 * low / (1 - low))


def test_an_estimator_s_offset_outlives_its_file(tmp_path):
    X, path = [[x] for x in column("x")], tmp_path / "m.json"
    ml.save(LogisticRegression().fit(X, column("y"), offset=column("z")), path)
    with pytest.raises(InputError, match="fitted with one"):
        ml.load(path).predict(X)
    assert "offset" in refusal("predict", path, write(tmp_path, "x0\n1\n"))
    assert "offset" in refusal("export", path)


def test_no_damage_to_a_saved_formula_escapes_as_another_error(tmp_path):
    path, loaded = tmp_path / "m.json", 0
    ml.save(TableModel(formula="cbind(s, n - s) ~ g:log(z) + offset(x)").fit(ROWS), path)
    document = json.loads(path.read_text())
    for parent, key in list(fields_of(document["table"])):
        sound = parent[key]
        for parent[key] in (None, "x", -1, True, [], {}):
            with suppress(InputError):
                ml.load(write(tmp_path, json.dumps(document))).evaluate(ROWS[:3])
                loaded += 1
        parent[key] = sound
    assert loaded
