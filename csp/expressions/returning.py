"""Refuses a user's test of values that could never accept any, for want of a `return`."""

from functools import lru_cache, partial
from types import CodeType
from typing import Any

from csp.engine.errors import ModelError


def check_returns(function: Any) -> None:
    """For a predicate's function, a constraint's `holds` and a domain's `__contains__`."""
    if hasattr(function, "__code__"):
        _check_code(function.__code__)
    elif isinstance(function, partial):
        check_returns(function.func)
    elif hasattr(function, "__wrapped__") and hasattr(function, "cache_info"):
        check_returns(function.__wrapped__)  # a cache, unlike other decorators, changes no result
    elif hasattr(function.__call__, "__code__"):
        _check_code(function.__call__.__code__)


@lru_cache(maxsize=256)
def _check_code(code: CodeType) -> None:
    from csp.expressions.bytecode import is_generator, is_never_true

    if is_generator(code):
        raise ModelError(f"{code.co_name} must return True or False, and not yield or be async")
    if is_never_true(code):
        raise ModelError(
            f"{code.co_name} can only return None or False, so nothing would satisfy it; it must "
            "`return True` for the values that it accepts"
        )
