"""Every ```console block of the README and the docs prints what it shows.

A page's commands run in order in one scratch folder that holds a copy of examples/. Standard
error counts as output. Runs of white space are equal, and ... stands for anything. A command
must succeed unless its output shows an error.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from command_line import ENVIRONMENT, ROOT

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def commands_of(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    assert all(block.startswith("$ ") for block in blocks), f"{page}: a block has no command"
    return [pair for block in blocks for pair in COMMAND.findall(block)]


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if commands_of(page)
]


@pytest.mark.skipif(os.name != "posix", reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_console_examples(page, tmp_path, tmp_path_factory):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in ("minilogreg", "conformance", "tools"):
        (tmp_path / name).symlink_to(ROOT / name)
    environment = {
        **ENVIRONMENT,
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "conformance")]),
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(tmp_path_factory.getbasetemp() / "bytecode"),
    }
    python = f'python3() {{ {shlex.quote(sys.executable)} "$@"; }}; exec 2>&1; '
    for command, shown in commands_of(page):
        result = subprocess.run(
            python + command,
            shell=True,
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        report = f"$ {command}\n{result.stdout}"
        assert doctest.OutputChecker().check_output(shown, result.stdout, LENIENT), report
        assert result.returncode == 0 or re.search("error|fail", shown, re.IGNORECASE), report
