"""The command as a process: its table, its exit statuses, and what it never does."""

import json
import os
import signal
import subprocess
import sys
import time
from subprocess import PIPE

import pytest
from command_line import (
    CLEAN,
    COEFFICIENTS,
    ENVIRONMENT,
    PENGUINS,
    ROOT,
    coefficients,
    refusal,
    run,
    run_json,
    spawn,
    write,
)

from minilogreg.cli.options import COMMAND_FORMS, COMMAND_OPTIONS

MODEL = ROOT / "tests" / "data" / "model_v1.json"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, links or a terminal")

# R 4.2.2: glm(sex ~ ., binomial, epsilon = 1e-14), refitted once from its solution.
PENGUINS_IN_R = {
    "(intercept)": (310.55342432, 632.113956323),
    "species=Chinstrap": (-7.62484826404, 1.71462798081),
    "species=Gentoo": (-8.7662597915, 2.67924469268),
    "island=Dream": (0.394304638381, 0.817866688905),
    "island=Torgersen": (-0.51310240149, 0.849244243421),
    "bill_length_mm": (0.627014435963, 0.134713920425),
    "bill_depth_mm": (1.61312249143, 0.338505425648),
    "flipper_length_mm": (0.0376824079752, 0.0515478193276),
    "body_mass_g": (0.00571715110863, 0.00109035827793),
    "year": (-0.195493065368, 0.316263312459),
}


def test_the_penguins_match_r():
    fit = run_json("fit", PENGUINS, "--target", "sex")
    assert [term["name"] for term in fit["terms"]] == list(PENGUINS_IN_R)
    for term in fit["terms"]:
        assert (term["coef"], term["std_err"]) == pytest.approx(PENGUINS_IN_R[term["name"]], 1e-7)
    assert (fit["deviance"], fit["aic"]) == pytest.approx((125.663703395, 145.663703395), 1e-9)
    assert (fit["rows_used"], fit["rows_dropped"]) == (333, 11)


def test_the_table_says_what_is_modelled_and_the_notes_what_is_left_out():
    result = run("fit", PENGUINS, "--target", "sex")
    assert "sex=male against sex=female" in result.out
    assert "species=Adelie, island=Biscoe" in result.out
    assert "gap in sex: 11 rows" in result.err
    assert "gap in body_mass_g: 2 rows (lines 5, 273)" in result.err


def test_an_aliased_column_is_one_note(tmp_path):
    text = CLEAN.replace("\n", ",1\n").replace("ill,1", "ill,one")
    result = run("fit", write(tmp_path, text), "--target", "ill")
    assert (result.status, result.err.count("\n")) == (0, 1)
    assert result.err.startswith('note: column "one"')


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_an_automatic_penalty_is_reported_and_reproduces_the_fit(penalty):
    words = ["fit", PENGUINS, "--target", "sex", "--features", "body_mass_g,year", f"--{penalty}"]
    chosen = run_json(*words, "auto")
    assert chosen[penalty] > 0
    assert coefficients(run_json(*words, chosen[penalty])) == coefficients(chosen)


def test_the_report_is_written_though_a_fold_is_separated(tmp_path):
    page = tmp_path / "report.html"
    result = run("fit", write(tmp_path, CLEAN), "--target", "ill", "--report", page)
    assert result.status == 0
    assert "Leaving them out flatters the model" in page.read_text(encoding="utf-8")


def test_evaluate_prints_metrics_and_writes_a_report(tmp_path):
    data = write(tmp_path, "dose,site,truth\n6,south,no\n6,south,yes\n20,north,yes\n1,east,no\n")
    words = ["evaluate", MODEL, data, "--target", "truth", "--report", tmp_path / "report.html"]
    result = run_json(*words)
    assert (result["confusion"], result["auc"]) == ([[1, 0], [1, 1]], 0.75)
    assert "1 of 4 rows left out" in result["notes"][-1]
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_export_writes_the_same_source_to_a_file_or_the_output(tmp_path):
    assert run("export", MODEL, "--output", tmp_path / "scorer.py") == (0, "", "")
    source = run("export", MODEL).out
    assert "def " in source
    assert (tmp_path / "scorer.py").read_text(encoding="utf-8") == source


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "a command is needed"),
        ("fitt", 'did you mean "fit"?'),
        ("fit a.csv", "needs --target"),
        ("fit --target y", "takes DATA.csv"),
        ("predict m.json", "takes MODEL.json DATA.csv"),
        ("fit a.csv --traget y", 'did you mean "--target"?'),
        ("fit a.csv --target", "requires argument"),
        ("fit a.csv --target y --save --json", "--save takes MODEL.json"),
        ("fit a.csv --target y --target z", "given twice"),
        ("fit a.csv --target y --l2 -1", "0 or more"),
        ("fit a.csv --target y --l1 nan", "0 or more"),
        ("fit a.csv --target y --l1 auto --l2 auto", "only one"),
        ("fit a.csv --target y --ci exact", "wald or profile"),
        ("fit a.csv --target y --threshold 50", "from 0 to 1"),
        ("fit a.csv --target y --costs 1", "two positive numbers"),
        ("fit a.csv --target y --folds 1", "2 or more"),
        ("fit a.csv --target y --reference x", "COL=LEVEL"),
        ("fit a.csv --target y --features a --exclude b", "not both"),
        ("fit a.csv --target y --counts a --weights b", "not both"),
    ],
)
def test_bad_usage_exits_with_2(line, cause):
    assert cause in refusal(*line.split(), status=2)


def test_help_and_the_manual_name_every_option():
    for command, (_, _, options) in COMMAND_FORMS.items():
        assert command in run("--help").out
        assert [o for o in options if f"--{o} " not in run(command, "--help").out] == []
    manual = (ROOT / "docs" / "command.md").read_text(encoding="utf-8")
    assert [option for option in COMMAND_OPTIONS if f"`--{option}" not in manual] == []


def test_files_that_cannot_be_used_exit_with_1(tmp_path):
    assert "nowhere.csv" in refusal("fit", tmp_path / "nowhere.csv", "--target", "y")
    assert "not a model file" in refusal("predict", PENGUINS, MODEL)
    words = ["fit", PENGUINS, "--target", "sex", "--save"]
    assert "folder that exists" in refusal(*words, tmp_path / "no" / "m.json")
    assert "same file" in refusal(*words, tmp_path / "m", "--report", tmp_path / "m")


@posix_only
def test_no_command_overwrites_its_input(tmp_path):
    data, model = write(tmp_path, CLEAN), write(tmp_path, MODEL.read_text(), "m.json")
    (tmp_path / "link").symlink_to(data)
    os.link(data, tmp_path / "twin")
    for words in [
        ["fit", data, "--target", "ill", "--save", tmp_path / "link"],
        ["fit", data, "--target", "ill", "--report", tmp_path / "twin"],
        ["predict", model, data, "--output", data],
        ["predict", model, data, "--output", model],
        ["evaluate", model, data, "--report", model],
        ["export", model, "--output", model],
    ]:
        assert "one of the inputs" in refusal(*words)
    with open(data, "a") as appended, open(data) as piped:
        assert spawn("predict", model, data, stdout=appended).wait() == 1
        assert spawn("fit", "-", "--target", "ill", "--save", data, stdin=piped).wait() == 1
    assert (data.read_text(), model.read_text()) == (CLEAN, MODEL.read_text())


def test_standard_input_is_read_and_a_pipe_gets_no_progress():
    process = spawn("fit", "-", "--target=ill", "--json", stdin=PIPE, stdout=PIPE, stderr=PIPE)
    out, err = process.communicate(CLEAN.encode("utf-8-sig"))
    assert (process.returncode, err) == (0, b"")
    assert coefficients(json.loads(out)) == pytest.approx(COEFFICIENTS)


@posix_only
def test_a_broken_pipe_ends_quietly(tmp_path):
    data = write(tmp_path, "dose,site\n" + "1,north\n" * 50_000)
    with spawn("predict", MODEL, data, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix_only
def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(tmp_path):
    screen, terminal = os.openpty()
    data = ROOT / "examples" / "breast_cancer.csv"
    target = data.read_text().split("\n")[0].split(",")[-2]
    words = ["fit", data, "--target", target, "--l1", "auto", "--cv", "--save", tmp_path / "m"]
    # A shell starts its background jobs with Ctrl-C ignored.
    process = spawn(
        *words, stderr=terminal, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    shown = b""
    while b"\rChoosing the penalty" not in shown:
        shown += os.read(screen, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    while not shown.endswith(b"\n"):
        shown += os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
    assert shown.endswith(b"interrupted\r\n")
    assert os.listdir(tmp_path) == []


@posix_only
def test_sigterm_leaves_no_draft(tmp_path):
    with spawn("predict", MODEL, "-", "--output", tmp_path / "out.csv", stdin=PIPE) as process:
        while not os.listdir(tmp_path) and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert (process.wait(), os.listdir(tmp_path)) == (-signal.SIGTERM, [])


@posix_only
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_by_name_is_appended_to(tmp_path, name):
    log, data = write(tmp_path, "earlier\n", "log"), write(tmp_path, CLEAN)
    with open(log, "a") as appended:
        assert spawn("predict", MODEL, data, "--output", name, stdout=appended).wait() == 0
    assert log.read_text().startswith("earlier\ndose,site,ill,prediction")


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    data = write(tmp_path, (CLEAN + ",a,no\n").replace("yes", "\033[31m").replace("ose", "\x9b"))
    fit = run("fit", data, "--target", "ill", "--cv", "--save", tmp_path / "m.json")
    for result in (fit, run("evaluate", tmp_path / "m.json", data)):
        assert (result.status, "\\x1b[31m" in result.out) == (0, True)
        assert (result.out + result.err).replace("\n", "").isprintable()


def test_an_estimator_s_message_names_options_and_leaves_users_text_alone(tmp_path):
    message = refusal("fit", PENGUINS, "--target", "species", "--firth")
    assert "error: --firth: " in message and "--l2" in message
    text = CLEAN.replace("dose", "l2").replace("site", "fill=True") + ",,no\n"
    notes = run("fit", write(tmp_path, text), "--target", "ill").err
    assert "gap in l2:" in notes and "gap in fill=True:" in notes


def test_a_plain_fit_imports_nothing_costly():
    script = (
        "import csv, getopt, sys; before = set(sys.modules); from minilogreg.cli import main; "
        f"main(['fit', {str(PENGUINS)!r}, '--target', 'sex']); print(*set(sys.modules) - before)"
    )
    result = subprocess.run([sys.executable, "-Sc", script], env=ENVIRONMENT, capture_output=True)
    imported = set(result.stdout.decode().splitlines()[-1].split())
    assert "minilogreg.tables.reading" in imported
    assert not imported & {"argparse", "json", "re", "typing", "difflib", "minilogreg.selection"}
