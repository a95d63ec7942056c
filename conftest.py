"""Settings shared by all tests, the docs' examples among them."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent

# The tests run side by side on small arrays, where threads in numpy only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _docs_run_in_a_scratch_folder(request):
    if request.node.path.suffix == ".md":
        folder = request.getfixturevalue("tmp_path")
        shutil.copytree(ROOT / "examples", folder / "examples")
        request.getfixturevalue("monkeypatch").chdir(folder)
