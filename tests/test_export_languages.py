"""Exported SQL, JavaScript and C, run for real, against the model that they came from."""

import functools
import re
import sys
from datetime import date, timedelta

import pytest
import scorer_hosts as hosts
from command_line import PENGUINS, ROOT
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from scorer_cases import CASES, answers_of, restored, with_coefficients

from minilogreg import InputError, LogisticRegression, TableModel, export_scorer, read_csv
from minilogreg.tables.columns import CategoryColumn, DateColumn, NumberColumn
from tools.hosts import score_on

NUMBER = "DOUBLE PRECISION"


@pytest.fixture(scope="module", params=hosts.DATABASES)
def database(request):
    with hosts.DATABASES[request.param]() as connection:
        yield connection


@pytest.fixture(params=["javascript", "c"])
def language(request):
    return request.param, {"javascript": hosts.in_node, "c": hosts.in_c}[request.param]


def kinds_of(model):
    return {c.name: "TEXT" if c.kind == "category" else NUMBER for c in model.encoding_.columns}


def check(model, rows, to, run, folder, kinds=None, expected=None):
    """Rows have a cell for each column. Labels are compared as text, which is all that C has."""
    kinds = {**kinds_of(model), **(kinds or {})}
    expected = expected or answers_of(model, rows)
    found = run(export_scorer(model, to), kinds, rows, folder)
    assert len(found) == len(rows) and any(expected)
    for row, score, answer in zip(rows, found, expected):
        assert (score is None) == (answer is None), (row, score)
        if answer:
            assert str(score[0]) == str(model.classes_[answer[0]]), row
            assert score[1] == pytest.approx(answer[1], rel=0, abs=1e-12), row


def in_database(database):
    return "sql", functools.partial(hosts.in_sql, database)


@pytest.mark.parametrize("name", CASES)
def test_the_sql_agrees_with_the_model_and_refuses_what_it_does(database, name):
    check(*CASES[name](), *in_database(database), None)


@pytest.mark.parametrize("name", CASES)
def test_the_code_agrees_with_the_model_and_refuses_what_it_does(language, name, tmp_path):
    check(*CASES[name](), *language, tmp_path)


def test_the_code_refuses_a_score_that_overflows(language, tmp_path):
    check(CASES["extreme_2"]()[0], [{"x": 1}, {"x": 1e300}, {"x": -1e300}], *language, tmp_path)


def test_whole_numbers_are_not_divided_as_such_and_find_their_levels(database):
    model, rows = CASES["formula"]()
    rows = [{**row, "a": i % 7 - 1, "b": i % 4, "n": 2_000_000_000} for i, row in enumerate(rows)]
    check(model, rows, *in_database(database), None, dict.fromkeys("abn", "INTEGER"))
    columns = [CategoryColumn(name, ["1", "2", "x"], unseen="pooled", pool="x") for name in "if"]
    model = restored([*columns, CategoryColumn("b", ["FALSE", "TRUE"])])
    rows = [{"i": i, "f": float(i), "b": i > 1} for i in (1, 2, 3)]
    check(model, rows, *in_database(database), None, {"i": "INTEGER", "f": NUMBER, "b": "BOOLEAN"})


def test_the_result_has_the_table_s_columns_and_then_ours(database):
    model, rows = CASES["lasso"]()
    kinds = {**kinds_of(model), "x0": NUMBER, "z1": NUMBER, "data": "TEXT"}  # the query's own names
    name = 'my "rows"; --'
    names, found = hosts.select(database, export_scorer(model, "sql", name), kinds, rows[:1], name)
    assert names == ["row number", *kinds, "prediction", "p_0", "p_1"]
    assert found[0][-3:] == pytest.approx(
        [*model.predict(rows[:1]), *model.predict_proba(rows[:1])[0]]
    )


def test_sqlite_s_text_in_a_column_of_numbers_gets_null():
    model = restored([NumberColumn("x")], missing=["-999"])
    rows = [{"x": cell} for cell in ["", "NA", "12 kg", "1.5", "-999", 2]]
    expected = [None, None, None, *answers_of(model, rows[3:])]
    with hosts.sqlite() as database:
        for kind in "REAL", "TEXT", "":
            check(model, rows, *in_database(database), None, {"x": kind}, expected)
        with pytest.raises(Exception, match="no such column"):  # "x" alone would be taken for text
            hosts.select(database, export_scorer(model, "sql"), {"w": "REAL"}, rows)


def test_a_thousand_columns_or_levels_are_within_the_engines_limits(database):
    levels = [f"level {i}" for i in range(1200)]
    columns = [NumberColumn(f"n{i}") for i in range(1010 if "sqlite" in repr(database) else 120)]
    model = restored([*columns, CategoryColumn("g", levels)])
    row = {**{column.name: i % 3 / 4 for i, column in enumerate(columns)}, "g": levels[-1]}
    check(model, [row], *in_database(database), None)


def test_a_score_that_overflows_gets_null_or_an_error(database):
    source = export_scorer(CASES["extreme_2"]()[0], "sql")
    try:
        assert hosts.in_sql(database, source, {"x": NUMBER}, [{"x": 1e300}], None) == [None]
    except Exception as error:
        assert "psycopg" in type(error).__module__ and "overflow" in str(error)


def dated():
    model = with_coefficients(restored([DateColumn("day")]), [[0.01]], [19_700])
    days = [19_650, 19_753, 20240131]
    written = [{"day": str(date(1970, 1, 1) + timedelta(n))} for n in days[:2]]
    return model, [{"day": n} for n in days], [*answers_of(model, written), None]


def respelt():
    """The model reads these, and a scorer that took them for new levels would be wrong."""
    model = restored([CategoryColumn("g", ["Male", "x"], "Male", False, "pooled", pool="x")])
    rows = [{"g": cell} for cell in ["new", "MALE", " Male ", " "]]
    return model, rows, [*answers_of(model, rows[:1]), None, None, None]


@pytest.mark.parametrize("case", [dated, respelt])
def test_the_sql_refuses_what_it_might_misread(database, case):
    model, rows, expected = case()
    check(model, rows, *in_database(database), None, expected=expected)


@pytest.mark.parametrize("case", [dated, respelt])
def test_the_code_refuses_what_it_might_misread(language, case, tmp_path):
    model, rows, expected = case()
    check(model, rows, *language, tmp_path, expected=expected)


MARKS = [*"'\"`\\\n\r\t;?$%{}é名😀\u2028\u00a0 a", "--", "/*", "*/", "//", "??/", "${", "</script>"]
MARKS += ["__proto__", "constructor", "int", "NAN", "$$", "\\u0041"]
TEXTS = st.lists(st.sampled_from(MARKS) | st.characters(codec="utf-8", min_codepoint=1), max_size=5)
TEXTS = st.lists(
    TEXTS.map("".join).filter(str.strip), min_size=12, max_size=12, unique_by=str.lower
)
FEW = settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))


def named_by(texts):
    """Return a model whose columns, levels and classes are these texts, and rows for it."""
    columns = [CategoryColumn(name, texts, match="exact") for name in texts[:6]]
    model = restored(columns + [NumberColumn(name) for name in texts[6:]], 3)
    model.classes_ = texts[:3]
    numbers = {name: i / 7 for i, name in enumerate(texts[6:])}
    return model, [{**dict.fromkeys(texts[:6], level), **numbers} for level in [*texts, "other"]]


@FEW
@given(TEXTS)
def test_any_text_stays_data_in_sql(database, texts):
    check(*named_by(texts), *in_database(database), None)


@FEW
@given(TEXTS)
def test_any_text_stays_data_in_code(language, tmp_path, texts):
    check(*named_by(texts), *language, tmp_path)
    assert "</script" not in export_scorer(named_by(texts)[0], "javascript")


@FEW
@given(TEXTS)
def test_any_text_stays_data_in_python(tmp_path, texts):
    def run(source, kinds, rows, folder):
        scores = score_on([sys.executable, "-B"], source, ascii(rows), folder)
        return [score and (texts[score[0]], score[1]) for score in scores]

    check(*named_by(texts), "python", run, tmp_path)


def test_javascript_takes_objects_maps_and_arrays_and_only_numbers(tmp_path):
    dense = LogisticRegression().restore([3, 4], [[1, 2]], [0], [0, 0])
    words = LogisticRegression().restore(
        "ab", [[1, 2]], [0], [0, 0], ["toString", "b"], sparse=True
    )
    for name, model in {"dense": dense, "words": words}.items():
        (tmp_path / f"{name}.mjs").write_text(export_scorer(model, "javascript"))
    (tmp_path / "run.mjs").write_text("""
        import * as dense from "./dense.mjs";
        import * as words from "./words.mjs";
        const odds = (model, row) => {
            try { return model.predictProba(row).reduce((p, q) => Math.log(q / p)).toFixed(9); }
            catch (error) { return error.message; }
        };
        const map = new Map([["x0", true], ["x1", 2n]]);
        const rows = [[1, 2], map, [1], {x0: 1}, ["1", 2], [NaN, 1]];
        for (const row of rows) console.log(odds(dense, row));
        for (const row of [{}, {b: 1, c: 5}, {toString: 3}]) console.log(odds(words, row));
    """)
    assert hosts.output_of([hosts.program("node"), "run.mjs"], tmp_path).splitlines() == [
        *["5.000000000", "5.000000000", "give {column: value}", "the row lacks the column x1"],
        *['column x0: cannot read "1" as a number', "column x0: cannot read null as a number"],
        *["0.000000000", "2.000000000", "3.000000000"],
    ]


def test_two_headers_share_a_program_and_fields_keep_their_names(tmp_path):
    names = ["a b", "a_b", "AGE", "int", "2nd", "NAN"]
    model = LogisticRegression().restore("ny", [[1, 2, 4, 8, -16, 32]], [0], [0] * 6, names)
    (tmp_path / "one.h").write_text(export_scorer(model, "c", "one"))
    (tmp_path / "two.h").write_text(export_scorer(CASES["words"]()[0], "c", "two"))
    (tmp_path / "run.c").write_text("""
        #include <stdio.h>
        #include "one.h"
        #include "two.h"
        int main(void) {
            double p[2];
            struct one_row row = {.a_b = 1, .AGE = 1, .int_ = 1, .x2nd = 1, .NAN_ = 0};
            return one_predict_proba(&row, p) || printf("%.6f", log(p[1] / p[0])) < 0;
        }
    """)
    assert hosts.output_of(hosts.compiled(tmp_path), tmp_path) == "-2.000000"
    with pytest.raises(AssertionError, match="compile without -ffast-math"):
        hosts.compiled(tmp_path, "-ffast-math")


@pytest.mark.parametrize("to", ["python", "sql", "javascript", "c"])
def test_zero_coefficients_are_left_out(to):
    names = ["kept", "dropped"]
    words = LogisticRegression().restore("ab", [[0.625, 0]], [0], [0, 0], names, sparse=True)
    dense = LogisticRegression().restore("ab", [[0.625, 0]], [0], [0, 123.25], names)
    assert "0.625" in export_scorer(words, to)
    assert export_scorer(words, to).count("dropped") == (to == "c")  # the row has a field for it
    assert "123.25" not in export_scorer(dense, to)


@pytest.mark.parametrize("to", ["sql", "javascript", "c"])
def test_the_header_says_how_rows_are_read(to):
    header = re.match(r"((--|//) .*\n)+", export_scorer(CASES["lasso"]()[0], to))[0]
    assert "numbers as numbers" in header and "matches levels exactly" in header


def of_columns(*names):
    return restored(list(map(NumberColumn, names)))


@pytest.mark.parametrize(
    ("model", "to", "name", "message"),
    [
        (of_columns("a"), "java", None, 'cannot export to "java"'),
        (of_columns("a"), "javascript", "m", "leave it out"),
        (of_columns("a"), "c", "my model", '"my model" is no name in C'),
        (of_columns("a"), "sql", "", "empty name"),
        (of_columns("age", "Age"), "sql", None, '"Age" and "age" apart'),
        (of_columns("n" * 63 + "1", "n" * 63 + "2"), "sql", None, "63 bytes"),
        (of_columns(*map(str, range(1601))), "sql", None, "1,601 columns"),
        (of_columns("a\0"), "sql", None, "SQL cannot hold"),
        (restored([CategoryColumn("g", ["a", "b\0c"])]), "c", None, "C cannot hold"),
        (restored([CategoryColumn("g", ["a", "b"]), NumberColumn("g")]), "c", None, '"g" is both'),
        (LogisticRegression(l2=1).fit([[0], [1]], [0, 2**60]), "javascript", None, "would round"),
        (LogisticRegression(l2=1).fit([[0], [1]], [0, 1], offset=[1, 2]), "sql", None, "offset"),
    ],
)
def test_what_a_language_cannot_express_is_refused(model, to, name, message):
    with pytest.raises(InputError, match=message):
        export_scorer(model, to, name)


def test_the_programs_on_the_vendoring_page(language, tmp_path):
    page, to = (ROOT / "docs" / "vendoring.md").read_text(encoding="utf-8"), language[0]
    fence, module, main = ("c", "sex.h", "run.c") if to == "c" else ("js", "sex.mjs", "run.mjs")
    (tmp_path / main).write_text(re.search(f"```{fence}\n(.*?)```", page, re.DOTALL)[1])
    model = TableModel("sex", features=["species", "body_mass_g"]).fit(read_csv(PENGUINS))
    (tmp_path / module).write_text(export_scorer(model, to))
    run = hosts.compiled(tmp_path) if to == "c" else [hosts.program("node"), main]
    assert hosts.output_of(run, tmp_path) == "female\n"
