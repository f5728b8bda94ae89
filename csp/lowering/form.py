"""Linear forms over engine variables, and the choice of a propagator for each."""

from math import gcd
from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.propagator import Propagator
from csp.engine.structure import Count
from csp.flat.flat_var import times
from csp.lowering.encoder import Encoder
from csp.lowering.ranges import TooLarge
from csp.propagators.binary import Equal, LessEqual, NotEqual
from csp.propagators.count import TrueCount
from csp.propagators.linear import Plus, SumAtMost, SumDiffers, SumEquals, Term

MAGNITUDE_LIMIT: Final = 1 << 62
MANY_ATOMS: Final = 4  # from this many on, one count is cheaper than a Boolean for each


@final
class Form:
    """`constant` plus each variable times its weight, in Python's exact integers."""

    def __init__(self, encoder: Encoder, constant: int = 0) -> None:
        self.encoder: Final = encoder
        self.weights: Final[dict[IntVar, int]] = {}
        self.constant = constant

    def add_term(self, weight: int, x: IntVar) -> None:
        if x.min == x.max:
            self.constant += weight * x.bounds()[0]
        elif total := self.weights.get(x, 0) + weight:
            self.weights[x] = total
        else:
            self.weights.pop(x, None)

    def add_atom(self, weight: int, atom: Atom) -> None:
        """Add `weight` if the atom is true."""
        if atom.relation in (Relation.NE, Relation.LE):  # so both sides share one indicator
            self.constant += weight
            weight, atom = -weight, ~atom
        self.add_term(weight, self.encoder.indicator(atom))

    def add_atoms(self, weights: list[int], atoms: list[Atom], less: IntVar | None = None) -> None:
        """Add each weight if its atom is true. Many atoms of one weight become one count.

        In an equation, `less` is a variable to subtract, which may itself serve as the count.
        """
        groups: dict[int, list[Atom]] = {}
        for place, atom in enumerate(atoms):
            weight = weights[place]
            if atom.var.top - atom.var.base < 2 or atom.is_true() or atom.is_false():
                self.add_atom(weight, atom)
            elif weight in groups:
                groups[weight].append(atom)
            elif weight:
                groups[weight] = [atom]
        if less is not None:
            group = groups.get(1, [])
            is_all = len(groups) == 1 and not self.weights and not self.constant
            if is_all and len(group) >= MANY_ATOMS and not any(a.var is less for a in group):
                self.post_count(group, less)
                return
            self.add_term(-1, less)
        for weight, group in groups.items():
            if len(group) < MANY_ATOMS:
                for atom in group:
                    self.add_atom(weight, atom)
            else:
                count = self.encoder.store.new_var(0, len(group))
                self.post_count(group, count)
                self.add_term(weight, count)

    def post_count(self, atoms: list[Atom], total: IntVar) -> None:
        self.encoder.post(TrueCount(self.encoder.store, atoms, total))
        self.encoder.post(Count(atoms, total))

    def negated(self) -> "Form":
        """The form that is at most 0 exactly when this one is not."""
        opposite = Form(self.encoder, 1 - self.constant)
        for x, weight in self.weights.items():
            opposite.weights[x] = -weight
        return opposite

    def bounds(self) -> tuple[int, int]:
        low = high = self.constant
        for x, weight in self.weights.items():
            least, most = x.bounds()
            low += times(weight, least if weight > 0 else most)
            high += times(weight, most if weight > 0 else least)
        return low, high

    def magnitude(self) -> int:
        """A bound on every partial sum of the terms."""
        total = 0
        for x, weight in self.weights.items():
            least, most = x.bounds()
            total += max(weight, -weight) * max(max(-least, most), 1)
        return total

    def centred(self) -> "Form":
        """The same form over shifted copies that start at 0, so that its terms are smaller."""
        form = Form(self.encoder, self.constant)
        for x, weight in self.weights.items():
            least, most = x.bounds()
            if (least > 0 or most < 0) and most - least <= INTEGER_LIMIT:
                copy = self.encoder.store.new_var(0, most - least)
                self.encoder.post(Equal(copy, x, least))
                form.constant += weight * least
                x = copy
            form.weights[x] = weight
        return form

    def literal(self, relation: i64) -> Atom:
        """An atom that is true exactly when this form stands in the relation to 0."""
        low, high = self.bounds()
        if len(self.weights) < 2 or low > 0 or high < 0:
            atom = self.compared_with_zero(relation)
            assert isinstance(atom, Atom)
            return atom
        self.reified(relation, atom := self.encoder.new_literal())
        return atom

    def reified(self, relation: i64, literal: Atom) -> None:
        """Make a literal true exactly when this form stands in the relation to 0."""
        self.enforce(relation, literal)
        if relation == Relation.LE:
            self.negated().enforce(relation, ~literal)
        else:
            self.enforce(relation ^ 1, ~literal)

    def enforce(self, relation: i64, condition: Atom | None) -> None:
        if condition is None or not condition.is_false():
            self.encoder.post(self.compared_with_zero(relation), condition)

    def compared_with_zero(self, relation: i64, may_centre: bool = True) -> Atom | Propagator:
        """The atom or propagator for `self == 0`, `self != 0` or `self <= 0`."""
        low, high = self.bounds()
        weights, xs = list(self.weights.values()), list(self.weights)
        divisor = 1 if not weights or 1 in weights or -1 in weights else gcd(*weights)
        target, remainder = -self.constant, 0
        if divisor != 1:
            target, remainder = divmod(target, divisor)
            weights = [weight // divisor for weight in weights]
        if relation == Relation.LE:
            if high <= 0 or low > 0:
                return self.encoder.truth(high <= 0)
        elif remainder or low > 0 or high < 0:
            return self.encoder.truth(relation == Relation.NE)
        elif low == high:
            return self.encoder.truth(relation == Relation.EQ)

        if len(xs) == 1:
            is_flipped = weights[0] < 0 and relation == Relation.LE
            return Atom(xs[0], Relation.GE if is_flipped else relation, times(weights[0], target))
        if len(xs) == 2 and weights[0] == -weights[1]:
            x, y = (xs[0], xs[1]) if weights[0] > 0 else (xs[1], xs[0])
            if relation == Relation.LE:
                return LessEqual(x, y, -target)
            return Equal(x, y, -target) if relation == Relation.EQ else NotEqual(x, y, -target)

        if self.magnitude() // divisor >= MAGNITUDE_LIMIT:
            if may_centre:
                return self.centred().compared_with_zero(relation, False)
            raise TooLarge(None, self.encoder.origin)
        if relation == Relation.EQ and len(xs) == 3:
            for sign in (1, -1):
                if weights.count(sign) == 2 and -sign in weights:
                    z = xs.pop(weights.index(-sign))
                    return Plus(xs[0], xs[1], z, -sign * target)
        terms = [Term(weights[place], x) for place, x in enumerate(xs)]
        if relation == Relation.LE:
            return SumAtMost(terms, target)
        return SumEquals(terms, target) if relation == Relation.EQ else SumDiffers(terms, target)
