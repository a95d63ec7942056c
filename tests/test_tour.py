"""docs/tour.md shows the code of examples/tour.py, what it prints and what it draws."""

import ast
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from svg_reading import NUMBER, distances, elements, path_points

ROOT = Path(__file__).parents[1]
SCRIPT = ROOT / "examples" / "tour.py"
SECTIONS = (ROOT / "docs" / "tour.md").read_text("utf-8").split("\n## ")[1:]
LESSONS = pytest.mark.parametrize("lesson", range(10), ids=lambda i: f"lesson {i + 1}")
PICTURES = re.findall(r"\(img/(.*?)\)", "".join(SECTIONS))
# Two drawings of one line may each be thinned by 0.7 of a pixel and rounded by 0.1.
PIXELS = 1.6


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The lessons' output and the folder of pictures, from a Python with nothing installed."""
    folder = tmp_path_factory.mktemp("tour")
    command = [sys.executable, "-I", "-S", "-W", "error", SCRIPT, "."]
    printed = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
    return [block.split("\n", 1)[1] for block in printed.stdout.strip().split("\n\n")[:-1]], folder


def block(section, language):
    return re.search(f"```{language}\n(.*?)\n```", section, re.DOTALL)[1]


def same_text(a, b):
    """Say whether texts agree, but for one unit in the last place of a long decimal."""
    pairs = zip(*(map(Decimal, re.findall(NUMBER, text)) for text in (a, b)))
    return re.sub(NUMBER, "#", a) == re.sub(NUMBER, "#", b) and all(
        x == y or (x.as_tuple().exponent <= -2 and y.quantize(x) == y and one_apart(x, y))
        for x, y in pairs
    )


def one_apart(x, y):
    return abs(x - y) == Decimal(1).scaleb(x.as_tuple().exponent)


def test_only_the_last_digit_may_differ():
    assert same_text("loss 0.2695 in 5 steps", "loss 0.2696 in 5 steps")
    for other in "loss 0.2697 in 5 steps", "loss 0.2695 in 6 steps", "cost 0.2695 in 5 steps":
        assert not same_text("loss 0.2695 in 5 steps", other)


@LESSONS
def test_the_page_shows_the_lesson_and_its_output(run, lesson):
    section, source = SECTIONS[lesson], SCRIPT.read_text("utf-8")
    # The first two functions are helpers.
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)][2:]
    code = ast.get_source_segment(source, functions[lesson])
    assert block(section, "python") == code
    assert same_text(block(section, "text"), run[0][lesson]), run[0][lesson]


@LESSONS
def test_the_prose_quotes_only_figures_that_the_lesson_shows(lesson):
    section = SECTIONS[lesson]
    shown = re.findall(NUMBER, block(section, "python") + " " + block(section, "text"))
    prose = re.sub(r"^.*?\n|```.*?```", "", section, flags=re.DOTALL)
    quoted = re.findall(NUMBER, prose)
    # 0, 1, 2 and 0.5 belong to the formulas.
    assert set(map(float, quoted)) <= {0, 1, 2, 0.5, *map(float, shown)}


def test_the_textbook_figures(run):
    printed = "\n".join(run[0])
    for figures in (
        "accuracy 0.911, log-loss 0.2695",
        "AUC 0.9983, log-loss 0.0846",
        "threshold 0.5: confusion [[90, 0], [3, 50]]",
        "threshold 0.1: confusion [[78, 12], [0, 53]]",
        "x1, x2: accuracy 0.63",
        "share of the larger class 0.63",
        "x1*x2: accuracy 0.96",
    ):
        assert figures in printed


def test_the_page_shows_every_picture(run):
    assert len(SECTIONS) == len(run[0]) == 10
    assert sorted(PICTURES) == sorted(path.name for path in run[1].iterdir())


@pytest.mark.parametrize("name", PICTURES)
def test_the_picture_is_what_the_script_draws(run, name):
    """To mend a failure, run `python3 examples/tour.py docs/img` and look at the result."""
    kept, drawn = (
        elements((folder / name).read_text("utf-8"), "*") for folder in (ROOT / "docs/img", run[1])
    )
    assert [(e.tag, e.keys()) for e in kept] == [(e.tag, e.keys()) for e in drawn]
    for old, new in zip(kept, drawn):
        assert same_text(old.text or "", new.text or "")
        for key, value in old.items():
            if key == "d" and value != new.get(key):
                a, b = (path_points(d.replace("h0", " ")) for d in (value, new.get(key)))
                assert np.concatenate([distances(a, b), distances(b, a)]).max() < PIXELS
            elif key in ("x", "y", "cx", "cy", "r"):
                assert float(value) == pytest.approx(float(new.get(key)), abs=0.11)
            else:
                assert value == new.get(key)
