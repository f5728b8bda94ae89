"""Atoms such as `x <= 3`, in which all decisions, prunings and reasons are expressed."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.bits import FULL, between
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event

SYMBOLS: Final = ("==", "!=", "<=", ">=")


@final
class Relation:
    """How an atom compares its variable with its value."""

    EQ: Final[i64] = 0
    NE: Final[i64] = 1
    LE: Final[i64] = 2
    GE: Final[i64] = 3


class Atom:
    """`var == value`, `var != value`, `var <= value` or `var >= value`. `~atom` is its opposite."""

    def __init__(self, var: IntVar, relation: i64, value: i64) -> None:
        self.var: Final = var
        self.relation: Final = relation
        self.value: Final = value
        low = var.base if relation == Relation.LE else value
        high = var.top if relation == Relation.GE else value
        bits = between(low - var.base, high - var.base)
        self.bits: Final = FULL ^ bits if relation == Relation.NE else bits  # the values it accepts

    @override
    def __repr__(self) -> str:
        return f"{self.var} {SYMBOLS[self.relation]} {self.value}"

    def __invert__(self) -> "Atom":
        return Atom(self.var, self.relation ^ 1, opposite_value(self.relation, self.value))

    def is_true(self) -> bool:
        """Whether every remaining value satisfies it."""
        if self.var.bits:
            return not self.var.bits & ~self.bits
        return is_true(self.var, self.relation, self.value)

    def is_false(self) -> bool:
        """Whether no remaining value satisfies it."""
        if self.var.bits:
            return not self.var.bits & self.bits
        return is_true(self.var, self.relation ^ 1, opposite_value(self.relation, self.value))

    def accepts(self, value: i64) -> bool:
        return satisfies(value, self.relation, self.value)

    def falsified_by(self) -> i64:
        """The events that can make it false."""
        if self.relation == Relation.GE:
            return Event.MAX
        if self.relation == Relation.LE:
            return Event.MIN
        return Event.DOMAIN if self.relation == Relation.EQ else Event.FIX


# These take atoms by their parts, which spares a hot loop from building them.


def opposite_value(relation: i64, value: i64) -> i64:
    """The value of the opposite atom, whose relation is `relation ^ 1`."""
    return value + i64(relation == Relation.LE) - i64(relation == Relation.GE)


def is_true(x: IntVar, relation: i64, value: i64) -> bool:
    if relation == Relation.GE:
        return x.min >= value
    if relation == Relation.LE:
        return x.max <= value
    if relation == Relation.EQ:
        return x.min == value and x.max == value
    return not x.contains(value)


def satisfies(member: i64, relation: i64, value: i64) -> bool:
    if relation >= Relation.LE:
        return member <= value if relation == Relation.LE else member >= value
    return (member == value) == (relation == Relation.EQ)


def implies(relation: i64, value: i64, other_relation: i64, other_value: i64) -> bool:
    """Whether one atom implies another on the same variable."""
    if relation == Relation.EQ or relation == other_relation:
        if relation == Relation.NE:
            return value == other_value
        return satisfies(value, other_relation, other_value)
    return other_relation == Relation.NE and not satisfies(other_value, relation, value)
