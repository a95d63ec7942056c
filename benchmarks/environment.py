"""A virtual environment for each interpreter, with the peers and a compiled copy of the project."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEERS = ["hypothesis", "mpmath", "numpy", "pandas", "scikit-learn", "scipy", "statsmodels"]
PACKAGES = ["minilogreg", "conformance/minilogreg_conformance", "benchmarks"]


def child_variables() -> dict[str, str]:
    """Return the environment without settings, such as no bytecode, that users do not have."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def _output_of(*command: object) -> str:
    words = list(map(str, command))
    return subprocess.check_output(words, env=child_variables(), text=True).strip()


def prepare_environment(interpreter: str) -> Path:
    """Return the Python of an environment that holds the project as it is now.

    The peers are installed once; pip compiles their bytecode. Delete the folder to update them.
    """
    ask = "import sys; print(sys.implementation.cache_tag, sys.base_prefix, sys.version)"
    identity = _output_of(interpreter, "-c", ask)
    folder = ROOT / f".venv-benchmark-{identity.split()[0]}-{zlib.crc32(identity.encode()):08x}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    receipt = folder / "peers.txt"
    if not receipt.exists() or receipt.read_text().split() != PEERS:
        print(f"Installing the peers in {folder.name} ...", file=sys.stderr)
        _output_of(interpreter, "-m", "venv", "--clear", folder)
        _output_of(python, "-m", "pip", "install", "--quiet", "--compile", *PEERS)
        receipt.write_text("\n".join(PEERS))
    site = Path(_output_of(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    for package in PACKAGES:
        copy = site / Path(package).name
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(ROOT / package, copy, ignore=shutil.ignore_patterns("__pycache__"))
        _output_of(python, "-m", "compileall", "-q", copy)
    return python
