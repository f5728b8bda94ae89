"""Lowering: the one route from a flat program to a store."""

from typing import Final

# The origin of what only defines an auxiliary variable. Any rule may share it, so it is no rule's.
DEFINITION: Final = -2
PRESOLVED: Final = 1 << 30  # added to the origin of an item that presolve has made or rewritten


def credit_of(origin: int) -> tuple[int, bool]:
    """The place of the rule, or a negative number for none; and whether presolve had a part."""
    is_presolved = origin >= PRESOLVED + DEFINITION
    return origin - PRESOLVED * is_presolved, is_presolved
