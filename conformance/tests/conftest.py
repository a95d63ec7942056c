"""Fixtures for the suite's own tests."""

import pytest
from minilogreg_conformance.checks import fixed_vectors
from minilogreg_conformance.cli import main


@pytest.fixture(scope="session")
def vectors():
    return fixed_vectors()


@pytest.fixture
def suite(capsys, monkeypatch, tmp_path):
    """Run the command in a scratch folder, and return its status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*argv):
        status = main([str(word) for word in argv])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run
