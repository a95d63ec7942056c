"""Build both distributions, then install and run them outside the checkout.

They are installed from the wheels, from the sdists, and from the git URL of the last commit.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECTS = {"minilogreg": ROOT, "minilogreg_conformance": ROOT / "conformance"}


def run(folder: Path, program: str, *arguments: object) -> str:
    """Run a program of the environment in `folder`, and return the last line that it prints."""
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    command = [str(word) for word in (scripts / program, *arguments)]
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout.strip().split("\n")[-1]


def check_contents(wheel: Path, package: str) -> None:
    """Fail unless a wheel holds its package whole, its licence, and no other package."""
    source = PROJECTS[package]
    files = (path for path in (source / package).rglob("*") if "__pycache__" not in path.parts)
    expected = {path.relative_to(source).as_posix() for path in files if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    differences = expected ^ {name for name in names if ".dist-info/" not in name}
    if differences or not any(name.endswith("/LICENSE") for name in names):
        sys.exit(f"{wheel.name} has too much or too little: {sorted(differences) or 'LICENSE'}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        venv.create(folder / "env", with_pip=True, symlinks=os.name != "nt")
        shutil.copy(ROOT / "examples" / "penguins.csv", folder)
        run(folder, "pip", "install", "build")
        for package, source in PROJECTS.items():
            run(folder, "python", "-m", "build", "--outdir", folder, source)
            check_contents(next(folder.glob(f"{package}-*.whl")), package)
        url = f"git+{ROOT.as_uri()}"
        origins: dict[str, list[str]] = {
            "wheel": [path.name for path in folder.glob("*.whl")],
            "sdist": [path.name for path in folder.glob("*.tar.gz")],
            "git": [url, f"{url}#subdirectory=conformance"],
        }
        for origin, requirements in origins.items():
            run(folder, "pip", "install", *requirements)
            run(folder, "minilogreg", "fit", "penguins.csv", "--target", "sex")
            print(f"{origin:<6}fit runs; {run(folder, 'minilogreg-conformance')}", flush=True)
            run(folder, "pip", "uninstall", "--yes", *PROJECTS)


if __name__ == "__main__":
    main()
