"""Checks on what callers pass to the N-Queens functions."""

import operator
from typing import SupportsIndex


def whole_number(value: SupportsIndex, name: str, *, least: int = 0) -> int:
    """Return `value` as a plain int, or say what is wrong with the argument called `name`."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}: {value!r}")
    number = operator.index(value)
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    return number
