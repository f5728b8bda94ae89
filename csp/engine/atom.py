"""Atoms: the one currency of decisions, prunings and conditions."""

from typing import Final, final

from mypy_extensions import i64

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


@final
class Atom:
    """`var == value`, `var != value`, `var <= value` or `var >= value`. `~atom` is its opposite."""

    def __init__(self, var: IntVar, relation: i64, value: i64) -> None:
        self.var: Final = var
        self.relation: Final = relation
        self.value: Final = value

    def __repr__(self) -> str:
        return f"{self.var} {SYMBOLS[self.relation]} {self.value}"

    def __invert__(self) -> "Atom":
        if self.relation == Relation.LE:
            return Atom(self.var, Relation.GE, self.value + 1)
        if self.relation == Relation.GE:
            return Atom(self.var, Relation.LE, self.value - 1)
        return Atom(self.var, self.relation ^ 1, self.value)

    def is_true(self) -> bool:
        """Whether every remaining value satisfies it."""
        if self.relation == Relation.GE:
            return self.var.min >= self.value
        if self.relation == Relation.LE:
            return self.var.max <= self.value
        if self.relation == Relation.EQ:
            return self.var.min == self.value and self.var.max == self.value
        return not self.var.contains(self.value)

    def is_false(self) -> bool:
        """Whether no remaining value satisfies it."""
        if self.relation == Relation.GE:
            return self.var.max < self.value
        if self.relation == Relation.LE:
            return self.var.min > self.value
        if self.relation == Relation.EQ:
            return not self.var.contains(self.value)
        return self.var.min == self.value and self.var.max == self.value

    def falsified_by(self) -> i64:
        """The events that can make it false."""
        if self.relation == Relation.GE:
            return Event.MAX
        if self.relation == Relation.LE:
            return Event.MIN
        return Event.DOMAIN if self.relation == Relation.EQ else Event.FIX
