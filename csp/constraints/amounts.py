"""The sizes, demands and capacities of a global constraint, which may be fractions."""

from typing import Any

from csp.constraints.bases import Expressions
from csp.engine.errors import ModelError
from csp.expressions.expression import Constant
from csp.expressions.nesting import flatten
from csp.expressions.scaling import Scaled


def in_one_unit(
    needs: Any, capacities: Any, name: str, need: str
) -> tuple[Expressions, Expressions]:
    """Both as integers. `need` is the word for one of the first, which cannot be negative."""
    given = list(flatten(needs, labels=False))
    scaled = as_integers([*given, *capacities], name)
    for original, each in zip(given, scaled, strict=False):
        if isinstance(each, Constant) and each.value < 0:
            raise ModelError(f"a {need} cannot be negative: {original}")
    return scaled[: len(given)], scaled[len(given) :]


def as_integers(amounts: list[Any], name: str) -> Expressions:
    """The amounts of the constraint `name`, times their common denominator."""
    scaled = Scaled(amounts)
    if scaled.denominator > 1:
        from csp.expressions.rounding import check_amounts

        check_amounts(scaled.numerators, scaled.denominator, name)
    return scaled.numerators
