"""Floats, `Fraction` and `Decimal` as exact numbers, and back again."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from csp.engine.errors import ModelError

KINDS = (int, Decimal, Fraction, float)  # a mixture comes back as the later one


@lru_cache(maxsize=1 << 14, typed=True)
def exact(number: Any) -> Fraction:
    """A float counts as the decimal that it prints as, so 0.1 is a tenth."""
    if isinstance(number, int | Fraction):
        return Fraction(number)
    try:
        return Fraction(str(number))
    except ValueError:
        raise ModelError(
            f"{number} is not a finite number, so it cannot be ordered or used in arithmetic; "
            "fill in what is missing, and leave out a bound or a choice that is infinite"
        ) from None


def mixture(kinds: Iterable[type]) -> type:
    """The type in which a result comes back. NumPy's floats count as `float`."""
    return max((kind if kind in KINDS else float for kind in kinds), key=KINDS.index)


def presented(value: int | Fraction, kind: type) -> Any:
    """The nearest number of a type that a user has written."""
    return Decimal(value.numerator) / value.denominator if kind is Decimal else kind(value)


def spelled(value: Fraction) -> str:
    """As a decimal, if that is exact."""
    is_decimal = value.denominator > 1 and abs(value) < 1e16 and exact(float(value)) == value
    return str(float(value) if is_decimal else value)
