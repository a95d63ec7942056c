"""The adapters that run in another language."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..command import Command

_HERE = Path(__file__).parent


def javascript() -> Command:
    return Command(["node", _HERE / "javascript" / "adapter.mjs"])


def _r(package: str, settings: str) -> Command:
    folder = _HERE / "r"
    return Command(["Rscript", "--vanilla", folder / "serve.R", folder / f"{package}.R", settings])


glm = partial(_r, "glm", "default")
tight_glm = partial(_r, "glm", "tight")
nnet = partial(_r, "nnet", "default")
tight_nnet = partial(_r, "nnet", "tight")
tight_glmnet = partial(_r, "glmnet", "tight")
