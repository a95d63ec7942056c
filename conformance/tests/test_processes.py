"""Adapters that are processes, well behaved and not."""

import shlex
import sys
from pathlib import Path

import pytest

PROCESS = """
import json, sys, time
import minilogreg

def say(**answer):
    print(json.dumps({"id": request["id"], **answer}), flush=True)

def right():
    result = minilogreg.sigmoid(float(request["args"]["z"]))
    say(result=result if result == result else "NaN")

for line in sys.stdin:
    request = json.loads(line, parse_constant=sys.exit)
    if request["op"] == "hello":
        HELLO
    else:
        ANSWER
"""
HELLO = 'say(result={"protocol": 1, "name": "child", "capabilities": ["special", "linalg"]})'


def command(answer, hello=HELLO):
    root = Path(__file__).parents[2]
    source = PROCESS.replace("HELLO", hello).replace("ANSWER", answer)
    Path("child.py").write_text(f"import sys; sys.path.append({str(root)!r})\n{source}")
    return ["--vectors-only", "--command", shlex.join([sys.executable, "-S", "child.py"])]


def test_one_process_answers_every_call_with_special_numbers_spelled(suite):
    answer = "right(); print(__import__('os').getpid(), file=open('pids', 'a'), flush=True)"
    status, printed = suite(*command(answer), "--only", "NUM-1", "--only", "NUM-12/sigmoid-?")
    assert status == 0, printed
    pids = Path("pids").read_text().split()
    assert len(pids) > 40
    assert len(set(pids)) == 1


@pytest.mark.parametrize(
    ("answer", "ending", "words"),
    [
        ("say(refused={'kind': 'singular', 'message': 'no'})", "passed", ""),
        ("say(refused={'kind': 'input', 'message': 'no'})", "refused", "refused as input: no"),
        ("say(result=[1, 1])", "wrong", "expected a refusal of kind singular"),
        ("say(unsupported='no')", "unsupported", ""),
        ("say(error='singular')", "crashed", "singular"),
        ("sys.exit('out of cheese')", "crashed", "ended with status 1, saying: out of cheese"),
        ("print('debug', flush=True)", "crashed", "printed 'debug', which is no JSON object"),
        ("sys.stdout.buffer.write(b'\\xff\\n'); sys.stdout.flush()", "crashed", "no JSON object"),
        ("say(id=99, result=1)", "crashed", 'expected an answer with "id": 1'),
        ("say(refused='singular')", "crashed", '"refused" with a "kind"'),
        ("say(answer=1)", "crashed", 'expected "result"'),
        ("time.sleep(60)", "timed out", "end each answer with a newline and flush it"),
    ],
)
def test_what_a_process_does_is_told_apart(suite, answer, ending, words):
    timeout = 2 if ending == "timed out" else 10
    _, printed = suite(*command(answer), "--only", "LIN-4/example", "--timeout", timeout)
    assert printed.endswith(f"child: 1 {ending}\n")
    assert words in printed


def test_a_lost_process_is_started_again(suite):
    answer = "sys.exit(3) if request['args']['z'] == -40 else right()"
    assert suite(*command(answer), "--only", "NUM-1")[1].endswith(" passed, 1 crashed\n")


def test_a_clause_that_keeps_losing_the_process_does_not_end_the_run(suite):
    answer = "right() if request['op'] == 'sigmoid' else sys.exit(3)"
    status, printed = suite(*command(answer), "--only", "NUM-2", "--only", "NUM-12/sigmoid-?")
    assert status == 1
    assert "checks were not run" in printed
    assert printed.endswith("child: 3 passed, 2 crashed\n")


def test_a_process_that_is_always_lost_ends_the_run(suite):
    assert "child: 6 crashed\nchild earns no level" in suite(*command("sys.exit(3)"))[1]


@pytest.mark.parametrize(
    ("hello", "words"),
    [
        ("print('Welcome!', flush=True)", "printed 'Welcome!'"),
        ("say(result={'protocol': 2})", 'expected a result with "protocol": 1'),
        ("say(unsupported='hello?')", "hello?"),
        ("import nonesuch", "No module named 'nonesuch'"),
    ],
)
def test_a_failed_handshake_gets_a_message(suite, hello, words):
    status, printed = suite(*command("right()", hello))
    assert status == 2
    assert "no handshake" in printed
    assert words in printed
