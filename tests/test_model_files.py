"""Saving and loading."""

import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import suppress
from math import exp

import pytest
from command_line import ENVIRONMENT, PENGUINS, ROOT, write
from hypothesis import given
from hypothesis import strategies as st

from minilogreg import (
    InputError,
    LogisticRegression,
    TableModel,
    dumps,
    load,
    loads,
    read_csv,
    save,
)

VERSION_1 = ROOT / "tests" / "data" / "model_v1.json"
X, Y = [[0, 1], [0, 2], [1, 1], [1, 3], [2, 2], [2, 1]], [0, 1, 2, 0, 1, 2]


def test_a_version_1_file_still_scores():
    model = load(VERSION_1)
    rows = [
        {"dose": 6, "site": "SOUTH"},
        {"dose": None, "site": "south"},
        {"dose": 1, "site": "NA"},
    ]
    scores = model.score_rows(rows)
    assert [row[1] for row in scores.probabilities[:2]] == pytest.approx([1 / (1 + exp(3)), 0.5])
    assert (scores.predictions, scores.reasons) == (["no", "yes", None], {2: "gap in site"})


# Files written by the release that had version 1, and the probabilities that it gave with them.
RELEASED = json.loads((ROOT / "tests" / "data" / "model_v1_scores.json").read_text())


@pytest.mark.parametrize("case", RELEASED.values(), ids=RELEASED)
def test_version_1_reads_cells_as_it_did_even_when_saved_again(tmp_path, case):
    path = write(tmp_path, json.dumps(case["model"]))
    first = load(path)
    save(first, path)
    assert (case["model"]["version"], json.loads(path.read_text())["version"]) == (1, 2)
    files = [(read_csv(io.StringIO(text)), expected) for text, expected in case["files"]]
    for model in (first, load(path)):
        for rows, expected in case["records"] + files:
            if expected == "refused":
                with pytest.raises(InputError):
                    model.score_rows(rows)
            else:
                found = [p and p[1] for p in model.score_rows(rows).probabilities]
                assert found == [p and pytest.approx(p, rel=1e-14) for p in expected], rows


def test_an_estimator_is_saved_and_loaded_without_the_tables(tmp_path):
    script = (
        "import sys, minilogreg as ml; path = sys.argv[1]; "
        "ml.save(ml.LogisticRegression(l2=1).fit([[0], [1]], [0, 1]), path); ml.load(path); "
        "sys.exit('minilogreg.tables' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "m"], env=ENVIRONMENT, check=True)


@pytest.mark.parametrize(
    "settings",
    [
        {"target": "sex", "positive": "female", "costs": (1, 3), "categorical": "year"},
        {"target": "species", "l1": 0.01, "fill": True, "reference": {"species": "Gentoo"}},
    ],
)
def test_a_table_model_scores_the_same_after_loading(tmp_path, settings):
    table = read_csv(PENGUINS)
    model = TableModel(**settings).fit(table)
    save(model, tmp_path / "m.json")
    loaded = load(tmp_path / "m.json")
    assert vars(loaded.score_rows(table)) == vars(model.score_rows(table))
    assert loaded.evaluate(table).basis == "training rows"
    covariance = 25 * (len(model.estimator_.centres_) + 1) ** 2  # a float takes up to 25 bytes
    assert (tmp_path / "m.json").stat().st_size < 4000 + covariance  # the rows take 15,000
    with pytest.raises(InputError, match="training rows"):
        loaded.summary()


def test_an_estimator_is_the_same_after_loading(tmp_path):
    import numpy as np

    words = [{("a", "b"): 1.0, "c": row[0], 7: row[1]} for row in X]
    for rows, y, settings in [
        (X, Y, {"class_weight": {0: 2.0, 1: 1.0, 2: 1.0}}),
        (np.array(X), np.array(Y), {"l1": 0.01}),
        (words, [y > 0 for y in Y], {"fit_intercept": False}),
    ]:
        model = LogisticRegression(l2=0.1, **settings).fit(rows, y)
        save(model, tmp_path / "m.json")
        loaded = load(tmp_path / "m.json")
        assert (loaded.get_params(), loaded.sparse_) == (model.get_params(), model.sparse_)
        assert np.array_equal(loaded.predict_proba(rows), model.predict_proba(rows))
        assert loaded.intercept_ == list(model.intercept_)
        assert repr(loaded.classes_) == repr(np.array(model.classes_).tolist())


@given(st.lists(st.floats(-1e100, 1e100), min_size=3, max_size=3))
def test_every_float_round_trips(tmp_path_factory, floats):
    path = tmp_path_factory.getbasetemp() / "floats.json"
    a, b, c = floats
    save(LogisticRegression().restore([0, 1], [[a]], [b], [c]), path)
    model = load(path)
    assert repr([*model.coef_[0], *model.centred_intercept_, *model.centres_]) == repr(floats)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 3', "version 3 .* newer"),
        pytest.param('"yes"', "[" * 900 + "]" * 900, "damaged", id="nested"),
        ('"yes"', '"\\ud800"', "not valid Unicode"),
        ('"l2": 0.0', '"l2": "x"', '"l2"'),
        ("minilogreg-model", "other", "not a model file"),
        ("}\n}", "", "damaged"),
        ("0.5, -2.0", "0.5", '"coef"'),
        ("0.5, -2.0", "0.5, NaN", '"coef"'),
        ('"centres"', '"centers"', '"centres" is missing'),
        ('"threshold": 0.1', '"threshold": 7', "threshold"),
        ('"term": "dose"', '"term": "age"', "terms"),
        ('"north", "south"', '"south", "south"', '"levels"'),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        load(write(tmp_path, VERSION_1.read_text().replace(old, new)))


def fields_of(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from fields_of(value[key])


@pytest.mark.parametrize("version", [1, 2])
def test_no_damage_to_any_field_escapes_as_another_error(tmp_path, version):
    document, rows = json.loads(VERSION_1.read_text()), [{"dose": 1, "site": "south", "ill": "no"}]
    if version == 2:
        rows = list(read_csv(ROOT / "examples" / "loans.csv"))[:60]
        model = TableModel("defaulted", ["issued", "rate", "years_employed"], rare=15, l2=1)
        save(model.fit(rows), tmp_path / "m.json")
        document = json.loads((tmp_path / "m.json").read_text())
    loaded = 0
    for parent, key in list(fields_of(document)):
        sound = parent[key]
        for parent[key] in (None, "x", -1, 10**400, True, [], [[]], {}):
            with suppress(InputError):
                model = load(write(tmp_path, json.dumps(document)))
                model.evaluate(rows[:3])
                loaded += 1
        parent[key] = sound
    assert loaded


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError("disk full")

    path = write(tmp_path, "old", "m.json")
    with pytest.raises(InputError, match="not fitted"):
        save(TableModel("y"), path)
    with pytest.raises(InputError, match="cannot be saved"):
        save(LogisticRegression().restore([b"a", b"b"], [[1]], [0], [0]), path)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        save(load(VERSION_1), path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["m.json"])


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_keeps_a_link_and_a_private_mode(tmp_path):
    path, link = write(tmp_path, "old", "m.json"), tmp_path / "link.json"
    path.chmod(0o600)
    link.symlink_to(path)
    save(load(VERSION_1), link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)
    assert load(path).target == "ill"


def test_a_model_goes_through_text_and_open_files(tmp_path):
    model = LogisticRegression(l2=1).fit(X, ["é", "b", "c"] * 2)
    text, files = dumps(model), [io.StringIO(), io.BytesIO()]
    save(model, tmp_path / "model.json")
    assert text == (tmp_path / "model.json").read_text(encoding="ascii")
    copies = [loads(text), loads(text.encode()), loads("\ufeff" + text)]
    for file in files:
        save(model, file)
        file.seek(0)
        copies.append(load(file))
        assert not file.closed
    for copy in copies:
        assert (copy.classes_, copy.predict_proba(X)) == (model.classes_, model.predict_proba(X))


def test_a_model_is_a_resource_of_a_zipped_program(tmp_path):
    model = LogisticRegression(l2=1).fit(X, Y)
    zipfile.ZipFile(tmp_path / "app.pyz", "w").close()
    resource = zipfile.Path(tmp_path / "app.pyz", "app/model.json")
    with zipfile.ZipFile(tmp_path / "app.pyz", "w") as archive:
        resource.root = archive  # given an open archive, 3.9 would write to a copy of it
        archive.writestr("app/__init__.py", "")
        archive.writestr(
            "__main__.py",
            "from importlib.resources import files\nfrom minilogreg import load\n"
            f"print(load(files('app') / 'model.json').predict_proba({X}))",
        )
        save(model, resource)
    printed = subprocess.check_output([sys.executable, tmp_path / "app.pyz"], env=ENVIRONMENT)
    assert json.loads(printed) == model.predict_proba(X)


@pytest.mark.parametrize("text", ["", "model.json", b"\xff", "[]", None])
def test_text_that_is_no_model_is_refused(text):
    with pytest.raises(InputError, match=r"the text is .*not a model file"):
        loads(text)


def test_nothing_is_written_to_an_open_file_if_the_model_cannot_be_saved():
    file = io.StringIO()
    with pytest.raises(InputError, match="not fitted"):
        save(LogisticRegression(), file)
    assert not file.getvalue()
