"""An export with identifiers, dates and units, however it is saved, and dates on their own."""

import csv
import io
from datetime import date, datetime, timedelta, timezone

import pytest
from command_line import ROOT, as_csv, coefficients, pasted, refusal, run, run_json, write
from hypothesis import given
from hypothesis import strategies as st

from minilogreg import TableModel, load, read_csv
from minilogreg.tables.cells import date_readings

LOANS = ROOT / "examples" / "loans.csv"
HEADER, *ROWS = csv.reader(io.StringIO(LOANS.read_text()))
# R 4.2.2's glm, with as.Date for the dates and gsub for the units.
IN_R = {
    "(intercept)": -1.91708168319e01,
    "issued": 7.90163680495e-04,
    "amount": 2.42186296428e-06,
    "rate": 1.31595732729e-01,
    "term": 3.61878597525e-03,
    "years_employed=1": -8.98057809904e-02,
    "years_employed=2": 2.19227258291e-01,
    "years_employed=3+": -1.46669004039e-01,
}
SWAPPED_MARKS = str.maketrans(".,", ",.")


def saved(spelling="%Y-%m-%d", delimiter=",", marks=(), case=str, rows=ROWS):
    def cells(loan, reference, issued, *rest):
        rest = [cell.translate(marks) for cell in rest]
        return loan, reference, date.fromisoformat(issued).strftime(spelling), *rest

    return case(as_csv([HEADER, *(cells(*row) for row in rows)], delimiter))


SAVED_AS = {
    "as it is": LOANS.read_text(),
    "German": saved("%d.%m.%Y", ";", SWAPPED_MARKS),
    "American, in capitals": saved("%m/%d/%y", "\t", case=str.upper),
    "decimal commas in quotes": saved("%d %B %Y", ",", SWAPPED_MARKS, str.lower),
    "Excel's dates": saved("%d-%b-%y", "|", case=str.title),
    "long dates": saved("%A, %B %d, %Y"),
    "packed dates": saved("%Y%m%d"),
    "midnights": saved("%Y/%m/%d 12:00 AM"),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_the_loans_match_r_however_they_are_saved(tmp_path, text):
    words = ["fit", write(tmp_path, text), "--target", "defaulted"]
    left_out = run_json(*words)["left_out"]
    assert [name.lower() for name in left_out] == ["loan_id", "reference", "issued"]
    fit = run_json(*words, "--include", "issued", "--save", tmp_path / "m.json")
    assert {k.lower(): x for k, x in coefficients(fit).items()} == pytest.approx(IN_R, rel=1e-8)
    model = load(tmp_path / "m.json")
    assert model.predict_proba(read_csv(LOANS)) == model.predict_proba(read_csv(words[1]))


def test_the_report_lists_the_columns_left_out_and_owns_up_to_filling(tmp_path):
    data, page = write(tmp_path, LOANS.read_text().replace("7.37%", "")), tmp_path / "report.html"
    run("fit", data, "--target", "defaulted", "--fill", "--report", page)
    text = page.read_text(encoding="utf-8")
    for words in ("--include loan_id", "--categorical reference", "errors are too small"):
        assert words in text


def test_new_rows_are_read_in_the_column_s_unit():
    model = TableModel("defaulted", ["amount", "rate"]).fit(read_csv(LOANS))
    pairs = [("$7,025", "7%"), (7025, 7), ("7025", "7.0 %"), (7025, "0.07"), ("€7,025", 7)]
    scores = model.score_rows([{"amount": amount, "rate": rate} for amount, rate in pairs])
    assert scores.probabilities[:3] == [scores.probabilities[1]] * 3
    assert scores.reasons == {
        3: 'not a number with % in rate: "0.07"',
        4: 'not a number with $ in amount: "€7,025"',
    }


def test_day_and_month_are_never_guessed(tmp_path):
    early, model = [row for row in ROWS if row[2][-2:] <= "12"], tmp_path / "m.json"
    british, iso = write(tmp_path, saved("%d/%m/%Y", rows=early)), saved(rows=early)
    options = ["--target", "defaulted", "--features", "issued", "--save", model]
    message = refusal("fit", british, *options)
    assert "--date-order dmy or --date-order mdy" in message
    right = run_json("fit", write(tmp_path, iso, "iso.csv"), *options)
    assert "day and month in doubt" in run("predict", model, british).out
    assert run("predict", model, british, "--date-order", "dmy").err == ""
    assert coefficients(run_json(*pasted(message))) == coefficients(right)
    days = ["2024-02-01", "01/02/2024", date(2024, 2, 1), "02/13/2024"]
    scores = load(model).score_rows([{"issued": day} for day in days]).probabilities
    assert scores == [scores[0]] * 3 + [None]
    american = read_csv(io.StringIO("issued\n02/01/2024\n02/13/2024\n"))
    assert load(model).predict_proba(american)[0] == scores[0]


@given(st.datetimes(datetime(1600, 1, 2), datetime(2399, 12, 30)), st.integers(-720, 720))
def test_days_are_the_datetime_module_s(moment, minutes):
    moment = moment.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    days = date_readings(moment.isoformat())["ymd"]
    assert days == pytest.approx(moment.timestamp() / 86400, rel=0, abs=1e-10)  # 3 ulp of 157,000


@pytest.mark.parametrize("cell", ["2023-02-29", "1900-02-29", "1/1/45", "1.2.3", "Dec-11", "1:30"])
def test_what_is_no_date(cell):
    assert date_readings(cell) == {}
