"""The predict command."""

import csv
import io
import os
import tracemalloc

import pytest
from command_line import CLEAN, HEADER, ROWS, as_csv, refusal, run, write

from minilogreg import InputError, LogisticRegression, load, predict_csv, save


@pytest.fixture
def model(tmp_path):
    run("fit", write(tmp_path, CLEAN), "--target", "ill", "--save", tmp_path / "m.json")
    return tmp_path / "m.json"


def predicted(model, text, *options):
    result = run("predict", model, write(model.parent, text), *options)
    assert result.status == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out))), result.err


def test_every_row_comes_out_in_order_with_a_prediction_or_a_reason(model):
    text = "Site;n;DOSE\nnorth;1;0,5\neast;2;1\nsouth;3;\nSOUTH;4;0,5\nnorth;5;12 kg\n"
    rows, notes = predicted(model, text)
    assert list(rows[0]) == ["Site", "n", "DOSE", "prediction", "p_no", "p_yes", "reason"]
    assert [(row["n"], row["prediction"], row["reason"]) for row in rows] == [
        ("1", "no", ""),
        ("2", "", 'unseen level in site: "east"'),
        ("3", "", "gap in dose"),
        ("4", "yes", ""),
        ("5", "", 'not a number in dose: "12 kg"'),
    ]
    chances = [row["p_yes"] and float(row["p_yes"]) for row in rows]
    assert chances == pytest.approx([1 / 3, "", "", 2 / 3, ""])
    assert "no prediction for 3 of 5 rows, first on line 3" in notes


FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(1)", "-1+2", "\t=1", "\n=1", "-1\n+2", "-2e", '=A("b",1)']
FORMULAS += ["＝1+1", "＋A1", "－A1", "＠SUM(1)"]
HARMLESS = ["-1", "-0.5", "+3", "-1e-07", "-1,5", "-5%", "-", "a=b", 'say "a, b"', "x;=1", "a\nb"]


@pytest.mark.parametrize("cell", FORMULAS + HARMLESS)
def test_formulas_become_text_and_numbers_stay_numbers(model, cell):
    rows, _ = predicted(model, as_csv([["dose", "site", "=x"], ["-2.5", "north", cell]]))
    assert (rows[0]["dose"], rows[0]["'=x"]) == ("-2.5", "'" * (cell in FORMULAS) + cell)


def test_a_class_that_looks_like_a_formula_stays_text(tmp_path):
    data = write(tmp_path, CLEAN.replace("yes", "=A1").replace(",no\n", ",-x\n"))
    run("fit", data, "--target", "ill", "--save", tmp_path / "m.json")
    rows, _ = predicted(tmp_path / "m.json", CLEAN)
    assert {row["prediction"] for row in rows} == {"'=A1", "'-x"}


def test_the_threshold_is_the_saved_one_unless_another_is_given(model):
    run("fit", write(model.parent, CLEAN), "--target", "ill", "--costs", "1,9", "--save", model)
    assert {row["prediction"] for row in predicted(model, CLEAN)[0]} == {"yes"}
    assert {row["prediction"] for row in predicted(model, CLEAN, "--threshold", 0.9)[0]} == {"no"}


def test_names_match_with_spaces_for_underscores(tmp_path):
    data = write(tmp_path, CLEAN.replace("dose", "daily_dose"))
    run("fit", data, "--target", "ill", "--save", tmp_path / "m.json")
    assert (
        predicted(tmp_path / "m.json", "Daily Dose,site\n0.5,south\n")[0][0]["prediction"] == "yes"
    )


def test_scoring_scored_rows_repeats_no_name(model):
    again = run("predict", model, write(model.parent, CLEAN)).out
    rows, notes = predicted(model, again)
    assert rows[0]["p_yes"] == rows[0]["p_yes_2"]
    assert '"prediction_2"' in notes


def test_a_header_alone_gives_a_header(model):
    result = run("predict", model, write(model.parent, "dose,site\n"))
    assert result == (0, "dose,site,prediction,p_no,p_yes,reason\n", "")


def test_a_missing_column_is_refused_before_any_output(model):
    message = refusal("predict", model, write(model.parent, CLEAN.replace("dose", "doses")))
    assert 'no column "dose"' in message


def test_a_saved_estimator_scores_columns_by_name(tmp_path):
    save(LogisticRegression().restore([0, 1], [[1, -1]], [0], [0, 0], "ab"), tmp_path / "m.json")
    rows, _ = predicted(tmp_path / "m.json", "b,a\n1,2\n2,1\n")
    assert [row["prediction"] for row in rows] == ["1", "0"]


def test_the_decimal_mark_is_remembered_from_batch_to_batch(model):
    rows, _ = predicted(model, "dose;site\n0,5;north\n" + "1.000;north\n" * 25_000)
    assert float(rows[-1]["p_yes"]) == pytest.approx(3 / 4, abs=1e-3)


def test_a_mark_shown_too_late_stops_the_file(model):
    data = write(model.parent, "dose;site\n" + "1.000;north\n" * 25_000 + "0,5;north\n")
    assert "--decimal comma" in refusal("predict", model, data, "--output", model.parent / "out")


def test_an_empty_row_is_a_row(model):
    rows, _ = predicted(model, "dose,site\n1,north\n,\n\n2,south\n\n")
    assert [row["dose"] for row in rows] == ["1", "", "2"]
    words = ["--target", "ill", "--features", "dose", "--fill", "--save", model]
    run("fit", write(model.parent, CLEAN), *words)
    rows, notes = predicted(model, 'dose\n1\n""\n\n2\n\n')
    assert [row["dose"] for row in rows] == ["1", "", "", "2"]
    assert 'a gap in "dose" was filled in 2 rows' in notes


def test_a_sparse_model_needs_one_of_its_columns_and_counts_the_others(tmp_path):
    path = tmp_path / "m.json"
    save(LogisticRegression(l2=1).fit([{"a": 1}, {"b": 1}], [0, 1]), path)
    assert "none of the model's columns" in refusal("predict", path, write(tmp_path, "c,d\n1,2\n"))
    _, notes = predicted(path, "a,c\n1,2\n")
    assert 'taken as 0: "b"' in notes and 'unknown to the model: "c"' in notes


def test_an_output_file_is_whole_or_untouched(model):
    data, output = write(model.parent, CLEAN + "1,2,3,4\n"), write(model.parent, "old", "out.csv")
    assert "line 12" in refusal("predict", model, data, "--output", output)
    assert output.read_text() == "old"
    with pytest.raises(InputError, match="one of the inputs"):
        predict_csv(load(model), data, data)


def test_memory_does_not_grow_with_the_file(model):
    def peak(repeats):
        padded = [[*row, "x" * 500] for row in ROWS]
        data = write(model.parent, as_csv([[*HEADER, "note"], *padded * repeats]))
        tracemalloc.start()
        predict_csv(load(model), data, os.devnull)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(800) < 1.2 * peak(100)
