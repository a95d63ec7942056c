"""The command against R on published data sets, where they lie beside the checkout.

Their licences keep them out of the repository, so these tests are skipped without them.
"""

import json

import pytest
from command_line import ROOT, run_json

FOLDER = ROOT.parent / "shared" / "cases" / "published"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the published data sets are absent")
FIELDS = {"coef": "coef", "se": "std_err", "z": "z", "p": "p_value"}
FIELDS.update(ci_low="ci_low", ci_high="ci_high")
STATISTICS = ["log_likelihood", "deviance", "null_deviance", "aic", "bic", "objective"]


def published(name):
    case = json.loads((FOLDER / "expected.json").read_text())[name]
    words = ["fit", FOLDER / case["file"], "--target", case["target"]]
    words += ["--features", ",".join(case["features"])]
    return case, words + (["--counts", case["weight"]] if "weight" in case else [])


@pytest.mark.parametrize(
    ("name", "block", "options"),
    [
        *((name, "mle", "") for name in ["penguins", "birthwt", "titanic", "housing"]),
        ("birthwt", "profile_ci", "--ci profile"),
        ("birthwt", "hc0_se", "--robust"),
        ("birthwt", "lasso", "--l1 0.02 --no-standardize"),
        ("birthwt", "elastic_net", "--l1 0.01 --l2 0.02 --no-standardize"),
        ("birthwt", "firth", "--firth"),
        ("endometrial", "firth", "--firth"),
    ],
)
def test_the_command_matches_r(name, block, options):
    case, words = published(name)
    expected = {"se": case[block]} if block == "hc0_se" else case[block]
    fit = run_json(*words, *options.split())
    for key in ("classes", "rows_used", "rows_dropped", "reference_levels"):
        assert fit[key] == case[key]
    assert len(fit["terms"]) == len(case["terms"]) * (len(case["classes"]) - 1)
    for key in FIELDS.keys() & expected.keys():
        for term in fit["terms"]:
            figures = expected[key][term["class"]] if name == "housing" else expected[key]
            tolerance = 1e-7 if key in ("coef", "se") else 1e-6
            right = pytest.approx(figures[term["name"].strip("()")], rel=tolerance, abs=0)
            assert term[FIELDS[key]] == right, (key, term["name"])
    for key in expected.keys() & STATISTICS:
        assert fit[key] == pytest.approx(expected[key], rel=1e-6), key


def test_endometrial_has_no_number_for_nv_alone():
    terms = run_json(*published("endometrial")[1])["terms"]
    assert {t["name"]: t["status"] for t in terms if t["coef"] is None} == {"NV": "+inf"}
