"""The checks as one parametrised test, for a project's own pytest suite."""

from __future__ import annotations

import atexit
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from .checks import Check, format_vectors
from .implementation import DIGITS, TIMEOUT, Implementation
from .known import KnownFailures
from .output import describe_failure
from .runner import all_checks, chosen, run_check


def conformance_test(
    adapter: Any,
    profile: str | None = "quick",
    seed: int = 0,
    only: Sequence[str] = (),
    known_failures: str | Path | None = None,
    digits: float = DIGITS,
    timeout: float = TIMEOUT,
    level: int = 0,
) -> Any:
    """Return a test with a case for each check. Assign it to a name that starts with `test`.

    `adapter` is an adapter, a `Command`, or anything that --adapter takes. A profile of None runs
    the vectors alone. An unsupported check is skipped, and a known failure is an expected one.
    With a level, a case fails if and only if it withholds that level.
    """

    @cache
    def started() -> tuple[Implementation, KnownFailures]:
        implementation = Implementation(adapter, timeout, digits, level)
        atexit.register(implementation.close)
        return implementation, KnownFailures(known_failures, implementation.name)

    checks = chosen(all_checks(profile, seed), only)

    def test(check: Check) -> None:
        result = run_check(check, *started())
        if level and result.gap and result.bars:
            pytest.fail(f"{result.gap}; declare what the adapter lacks", pytrace=False)
        if level and result.failed and not 0 < result.bars <= level:
            pytest.skip(f"level {level} does not ask for it")
        if result.outcome == "unsupported":
            pytest.skip(result.message)
        if result.known and not level:
            pytest.xfail(result.known)
        if result.failed:
            replay = f"\nFor --replay:\n{format_vectors([result.vector])}"
            shown = describe_failure(result, started()[0].conventions)
            shown += replay if "seed" in result.vector else ""
            pytest.fail(shown, pytrace=False)

    return pytest.mark.parametrize("check", checks, ids=[check.id for check in checks])(test)
