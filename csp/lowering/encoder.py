"""A store under construction, with the small encodings that every constraint draws on."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from csp.engine.atom import Atom, Relation
from csp.engine.clauses import Clause
from csp.engine.clock import Clock
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.store import Store
from csp.engine.structure import Precedence, Record, Structure
from csp.lowering import DEFINITION
from csp.propagators.wrappers.half_reification import HalfReified

Part = Propagator | Atom | list[Atom] | Record  # a list is a clause


@final
class Encoder:
    def __init__(self, clock: Clock, shows_units: bool) -> None:
        self.store: Final = Store(clock)
        # Whether a clause of one atom is posted like any other, so that hooks see it prune.
        self.shows_units: Final = shows_units
        self.origin: i64 = -1  # the number of the model's rule that is being posted
        self.origins = vec[i32]()  # by slot: the rule that each propagator came from
        self.constants: Final[dict[int, IntVar]] = {}
        self.indicators: Final[dict[tuple[int, int, int], IntVar]] = {}
        self.structure: Final = Structure()

    def origin_of(self, slot: i64) -> int:
        return self.origins[slot] if slot < len(self.origins) else -1

    def constant(self, code: int) -> IntVar:
        known = self.constants.get(code)
        if known is None:
            known = self.constants[code] = self.store.new_var(code, code)
        return known

    def truth(self, value: bool) -> Atom:
        return Atom(self.constant(1 if value else 0), Relation.GE, 1)

    def new_literal(self) -> Atom:
        return Atom(self.store.new_var(0, 1), Relation.GE, 1)

    def indicator(self, atom: Atom) -> IntVar:
        """A variable that is 1 when the atom is true, and 0 otherwise."""
        x = atom.var
        if atom.is_true() or atom.is_false():
            return self.constant(1 if atom.is_true() else 0)
        if x.min == 0 and x.max == 1 and (atom.value == 1) != (atom.relation == Relation.NE):
            return x
        key: tuple[int, int, int] = (x.index, atom.relation, atom.value)
        known = self.indicators.get(key)
        if known is None:
            literal = self.new_literal()
            origin, self.origin = self.origin, DEFINITION
            self.equate(atom, literal)
            self.origin = origin
            known = self.indicators[key] = literal.var
        return known

    def equate(self, first: Atom, second: Atom) -> None:
        self.add_clause([~first, second])
        self.add_clause([first, ~second])

    def add_clause(self, atoms: list[Atom]) -> None:
        """Make at least one of the atoms true."""
        if any(atom.is_true() for atom in atoms):
            return
        undecided = [atom for atom in atoms if not atom.is_false()]
        if len(undecided) == 1 and not self.shows_units:
            self.store.enforce(undecided[0])
        else:
            self.post(clause := Clause(undecided))
            self.store.clauses.append(clause)

    def post(self, part: Part, condition: Atom | None = None) -> None:
        """Have a part hold: always, or whenever `condition` is true."""
        if condition is not None and condition.is_true():
            condition = None
        if isinstance(part, Record):
            if condition is None:
                self.structure.add(part)
        elif isinstance(part, Propagator):
            self.store.spend(5)  # one item of a program may make any number of propagators
            if condition is not None:
                self.recognise_precedence(part, condition)
                part = HalfReified(condition, part)
            self.store.post(part)
            self.origins = append(self.origins, i32(self.origin))
        else:
            atoms = [part] if isinstance(part, Atom) else part
            self.add_clause(atoms if condition is None else [~condition, *atoms])

    def recognise_precedence(self, propagator: Propagator, condition: Atom) -> None:
        """Record a conditional `x + gap <= y` or `x + gap == y`, whoever wrote it. The gap of an
        inequality may be a variable, such as a duration: the narrowest term, at its least."""
        linear = propagator._engine_linear() if len(propagator._engine_slot.scope) <= 3 else None
        if linear is None or (linear.is_equation and len(linear.terms) > 2):
            return
        (weight, x), (other_weight, y) = linear.terms[0], linear.terms[1]
        if abs(weight) == 1 and weight == -other_weight:
            gap = -linear.limit
            for factor, length in linear.terms[2:]:
                gap += factor * length.bounds()[0 if factor > 0 else 1]
            first, second = (x, y) if weight > 0 else (y, x)
            self.structure.add(Precedence(condition, first, gap, second, linear.is_equation))
