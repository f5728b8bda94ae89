"""Linear forms over engine variables, and the choice of a propagator for each."""

from __future__ import annotations

from math import gcd
from typing import TYPE_CHECKING

from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.model.values import check_range
from csp.propagators.binary import Equal, LessEqual, NotEqual
from csp.propagators.counting import TrueCount
from csp.propagators.linear_sums import Plus, SumAtMost, SumDiffers, SumEquals, Term

if TYPE_CHECKING:
    from csp.model.builder import Builder

MAGNITUDE_LIMIT = 1 << 62
MANY_ATOMS = 4  # from this many on, one count is cheaper than a Boolean for each

BINARY = {Relation.EQ: Equal, Relation.NE: NotEqual, Relation.LE: LessEqual}
GENERAL = {Relation.EQ: SumEquals, Relation.NE: SumDiffers, Relation.LE: SumAtMost}


def extremes(x: IntVar) -> tuple[int, int]:
    """As exact integers: when compiled, a product with an `i64` wraps."""
    return x.min, x.max


class Linear:
    """`constant` plus each variable times its weight, in Python's exact integers."""

    __slots__ = ("constant", "weights")

    def __init__(self, weights: dict[IntVar, int], constant: int = 0) -> None:
        self.weights = weights
        self.constant = constant

    def add_term(self, weight: int, x: IntVar) -> None:
        if x.min == x.max:
            self.constant += weight * extremes(x)[0]
        elif total := self.weights.get(x, 0) + weight:
            self.weights[x] = total
        else:
            self.weights.pop(x, None)

    def add_atom(self, weight: int, atom: Atom, builder: Builder) -> None:
        """Add `weight` if the atom is true."""
        if atom.relation in (Relation.NE, Relation.LE):  # so both sides share one indicator
            self.constant += weight
            weight, atom = -weight, ~atom
        self.add_term(weight, builder.indicator(atom))

    def add_atoms(self, weighted: list[tuple[int, Atom]], builder: Builder) -> None:
        """`add_atom` for each, but many of one weight share one term: how many are true."""
        groups: dict[int, list[Atom]] = {}
        for weight, atom in weighted:
            if atom.var.top - atom.var.base < 2 or atom.is_true() or atom.is_false():
                self.add_atom(weight, atom, builder)
            elif weight:
                groups.setdefault(weight, []).append(atom)
        for weight, atoms in groups.items():
            if len(atoms) < MANY_ATOMS:
                for atom in atoms:
                    self.add_atom(weight, atom, builder)
            else:
                count = builder.new_var(0, len(atoms))
                builder.post(TrueCount(atoms, count))
                self.add_term(weight, count)

    def add(self, other: Linear, factor: int) -> None:
        self.constant += factor * other.constant
        for x, weight in other.weights.items():
            self.add_term(factor * weight, x)

    def bounds(self) -> tuple[int, int]:
        low = high = self.constant
        for x, weight in self.weights.items():
            least, most = extremes(x)
            low += weight * (least if weight > 0 else most)
            high += weight * (most if weight > 0 else least)
        return low, high

    def magnitude(self) -> int:
        """A bound on every partial sum of the terms."""
        total = 0
        for x, weight in self.weights.items():
            least, most = extremes(x)
            total += abs(weight) * max(max(-least, most), 1)
        return total

    def as_var(self, builder: Builder, subject: object) -> IntVar:
        """A variable that equals it."""
        if not self.constant and list(self.weights.values()) == [1]:
            return next(iter(self.weights))
        low, high = self.bounds()
        check_range(low, high, subject)
        if low == high:
            return builder.constant(low)
        total = builder.new_var(low, high)
        equation = Linear({**self.weights, total: -1}, self.constant)
        builder.post(equation.compared_with_zero(Relation.EQ, builder, subject))
        return total

    def compared_with_zero(
        self, relation: int, builder: Builder, subject: object
    ) -> Atom | Propagator:
        """What enforces `self == 0`, `self != 0` or `self <= 0`."""
        low, high = self.bounds()
        divisor = gcd(*self.weights.values()) or 1
        target, remainder = divmod(-self.constant, divisor)
        if relation == Relation.LE:
            if high <= 0 or low > 0:
                return builder.truth(high <= 0)
        elif remainder or low > 0 or high < 0:
            return builder.truth(relation == Relation.NE)
        elif low == high:
            return builder.truth(relation == Relation.EQ)

        terms = [(weight // divisor, x) for x, weight in self.weights.items()]
        if len(terms) == 1:
            sign, x = terms[0]
            flipped = sign < 0 and relation == Relation.LE
            return Atom(x, Relation.GE if flipped else relation, sign * target)
        if len(terms) == 2 and terms[0][0] == -terms[1][0]:
            (_, x), (_, y) = terms if terms[0][0] > 0 else terms[::-1]
            return BINARY[relation](x, y, -target)

        magnitude = self.magnitude() // divisor
        if magnitude >= MAGNITUDE_LIMIT:
            raise ModelError(f"the terms of {subject} can add up to 2**62 or more in size")
        if relation == Relation.EQ and len(terms) == 3:
            for sign in (1, -1):
                (a, z), (b, x), (c, y) = sorted(terms, key=lambda term: sign * term[0])
                if (a, b, c) == (-sign, sign, sign):
                    return Plus(x, y, z, -sign * target)
        return GENERAL[relation]([Term(weight, x) for weight, x in terms], target)
