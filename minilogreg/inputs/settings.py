"""Settings, checked: numbers, whole numbers, switches and choices."""

from __future__ import annotations

from math import isfinite

from ..reference import InputError
from .text import show_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def check_number(name: str, value: Any, positive: bool = False) -> float:
    """Return a setting that must be a finite number, at least 0 or above it."""
    try:
        number = -1.0 if isinstance(value, (str, bytes, bool)) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = -1.0
    if not isfinite(number) or number < 0 or (positive and not number):
        wanted = "above 0" if positive else "of 0 or more"
        raise InputError(f"{name}: got {show_value(value)}; give a finite number {wanted}")
    return number


def check_probability(name: str, value: Any) -> float:
    """Return a setting that must be a number from 0 to 1."""
    number = check_number(name, value)
    if number > 1:
        raise InputError(f"{name}: got {show_value(value)}; give a probability, from 0 to 1")
    return number


def check_whole(name: str, value: Any, least: int) -> int:
    """Return a setting that must be a whole number."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name}: expected a whole number of at least {least}, got {value!r}")
    return int(value)


def check_switch(name: str, value: Any) -> bool:
    """Return a setting that must be True or False."""
    if hasattr(value, "__len__") or value not in (True, False):
        raise InputError(f"{name}: got {show_value(value)}; give True or False")
    return bool(value)


def check_option(name: str, value: object, options: Sequence[object]) -> None:
    """Refuse a setting that is none of the options."""
    if value not in options:
        raise InputError(f"{name}: expected one of {list(options)}, got {value!r}")
