"""The specification, its checks and the library's citations agree."""

import doctest
import json
import re
from pathlib import Path

import pytest
from make_vectors.build import build, named_cases
from minilogreg_conformance import known, levels, protocol, recipes, rows
from minilogreg_conformance.checks import VECTORS
from minilogreg_conformance.identities import IDENTITIES
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.levels import level_of
from minilogreg_conformance.oracle import separation
from minilogreg_conformance.protocol import CAPABILITIES, CAPABILITY_OF, Refused, encode
from minilogreg_conformance.recipes import expanded, has_recipe
from minilogreg_conformance.runner import all_checks
from minilogreg_conformance.specification import CLAUSES, SPECIFICATION

import minilogreg

HARD = Path(__file__).parents[2] / "tests" / "data" / "hard"
CITATION = re.compile(r"\b(?:NUM|LIN|OBJ|FIT|USE|REF|DEC|INF|MET)-\d+")


def agrees(got, want, rel):
    if isinstance(want, dict):
        return all(agrees(got[key], item, rel) for key, item in want.items())
    if isinstance(want, list):
        return len(got) == len(want) and all(agrees(a, b, rel) for a, b in zip(got, want))
    if isinstance(want, str):
        return got == want
    return got == pytest.approx(want, rel=rel, abs=0 if want else 1e-15, nan_ok=True)


def test_every_heading_is_read_as_a_clause():
    headings = re.findall(r"^### (\S+)", SPECIFICATION.read_text(encoding="utf-8"), re.M)
    assert headings == list(CLAUSES)
    assert {clause.capability for clause in CLAUSES.values()} <= CAPABILITIES | {""}


def test_every_clause_has_a_check_and_every_check_a_clause():
    checks = all_checks()
    assert {check.clause for check in checks} == set(CLAUSES)
    assert all(check.id.startswith(f"{check.clause}/") for check in checks)
    assert len({check.id for check in checks}) == len(checks)


def test_every_identity_is_drawn_by_a_property():
    sources = SPECIFICATION.parent.glob("properties/*.py")
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    assert [name for name in IDENTITIES if f'"{name}"' not in text] == []


@pytest.mark.parametrize("clause", CLAUSES.values(), ids=list(CLAUSES))
def test_the_example_prints_what_happens(clause, vectors):
    op, args, printed = clause.example()
    (vector,) = [v for v in vectors if v["id"] == f"{clause.id}/example"]
    assert encode([vector["op"], vector["args"]]) == encode([op, args])
    try:
        got = Implementation("oracle").call(op, **expanded(args))
    except Refused as refusal:
        got = {"refused": refusal.kind, **refusal.details}
    assert agrees(got, printed, rel=5e-7), got


def test_the_protocol_names_every_operation_and_capability():
    text = SPECIFICATION.with_name("PROTOCOL.md").read_text(encoding="utf-8")
    assert [w for w in [*CAPABILITY_OF, *CAPABILITIES] if not re.search(f"`{w}[`(]", text)] == []


def test_citations_name_real_clauses_and_the_core_cites_its_own():
    def cited(paths):
        return {c for path in paths for c in CITATION.findall(path.read_text(encoding="utf-8"))}

    library = Path(minilogreg.__file__).parent
    assert cited([*library.rglob("*.py"), *SPECIFICATION.parent.glob("*.md")]) <= set(CLAUSES)
    of_the_core = {clause for clause in CLAUSES if clause[:3] in ("NUM", "LIN", "OBJ")}
    assert of_the_core - cited([library / "reference.py"]) == set()


def test_the_vectors_are_many_and_are_strict_json(vectors):
    assert len(vectors) >= 500
    for path in VECTORS.glob("*.json"):
        json.loads(path.read_text(encoding="utf-8"), parse_constant=pytest.fail)


def test_negative_zero_is_only_where_it_is_the_point(vectors):
    having = [vector["id"] for vector in vectors if '"-0"' in json.dumps(encode(vector))]
    assert having == ["MET-5/signed-zeros", "MET-6/signed-zeros"]


def test_each_pattern_of_the_levels_fits_a_check():
    ids = [check.id for check in all_checks()]
    patterns = [pattern for _, line in levels._PATTERNS for pattern in line.split()]
    assert [p for p in patterns if not any(known.matches(p, name) for name in ids)] == []


def test_the_vectors_are_those_of_the_script(vectors):
    cases = named_cases()
    assert sorted(cases) == sorted(vector["id"] for vector in vectors)
    for place, vector in enumerate(vectors):
        case = cases[vector["id"]]
        assert encode(case.args) == encode(vector["args"]), vector["id"]
        assert vector["level"] == level_of(vector["id"]), vector["id"]
        # A fit in high precision is slow, so one in forty is made again, and one large one.
        quick = case.op not in ("fit", "inference") or place % 40 == 0
        if vector["id"] == "FIT-25/round-size-1" or (quick and not has_recipe(vector)):
            built = build(case)
            assert built.get("under", {}).keys() == vector.get("under", {}).keys()
            made, stored = built["expect"], dict(vector["expect"])
            # A stored model has centres that are worked out in doubles.
            assert agrees(made.pop("model", 0), stored.pop("model", 0), rel=1e-12)
            # Bounds are worked out in doubles and kept to two digits, so the last may differ.
            assert agrees(made.pop("tolerance", 0), stored.pop("tolerance", 0), rel=0.11)
            assert encode(made) == encode(stored), vector["id"]


@pytest.mark.parametrize("path", sorted(HARD.glob("*.json")), ids=lambda path: path.stem)
def test_a_hard_case_is_a_vector_with_the_answer_found_apart(path, vectors):
    answer = json.loads(path.read_text(encoding="utf-8"))["expect"]
    *_, expect = [v["expect"] for v in vectors if v["id"].endswith(f"/{path.stem}")]
    if answer["outcome"] == "separation":
        assert expect["details"]["separation"].startswith(answer["separation"])
        return
    assert expect["value"].get("aliased") == answer.get("dependent")
    both = {
        key: answer[key] for key in ("proba", "coef") if key in answer and key in expect["value"]
    }
    assert "proba" in both
    assert agrees(expect["value"], both, rel=1e-15)


@pytest.mark.parametrize("module", [known, levels, protocol, recipes, rows, separation])
def test_the_docstrings_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed
