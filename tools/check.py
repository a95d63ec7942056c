"""Run the linter, the type checker and the tests, in an environment that this sets up.

    python3 tools/check.py [PYTEST ARGUMENTS]

The environment is `.venv-<interpreter>`. It is filled again when pyproject.toml changes.
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def environment() -> Path:
    """Return the Python of an environment that holds the `test` dependency group."""
    folder = ROOT / f".venv-{sys.implementation.cache_tag}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted, installed = (ROOT / "pyproject.toml").read_bytes(), folder / "installed.toml"
    if not (python.exists() and installed.exists() and installed.read_bytes() == wanted):
        print(f"Setting up {folder.name}", flush=True)
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        install = [str(python), "-m", "pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*install, "pip>=25.1"], check=True)  # the first to read groups
        subprocess.run([*install, "--group", "test"], check=True, cwd=ROOT)
        installed.write_bytes(wanted)
    return python


def main(arguments: list[str]) -> int:
    try:
        python = environment()
    except subprocess.CalledProcessError:
        print("The test tools could not be installed; see the messages above.", file=sys.stderr)
        return 1
    checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]
    checks.append(["pytest", "-q", "-n", "auto", "--maxprocesses", "4", *arguments])
    results = [subprocess.run([str(python), "-m", *check], cwd=ROOT) for check in checks]
    return int(any(result.returncode for result in results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
