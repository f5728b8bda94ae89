"""Finds the orders between times in a store, whether a global constraint made them or the user."""

from typing import Final, final

from csp.engine.atom import Atom, Relation
from csp.engine.clauses import Clause, Literal, literal
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.propagators.binary import LessEqual
from csp.propagators.linear_sums import SumAtMost
from csp.propagators.scheduling.disjunctive import Disjunction
from csp.propagators.wrappers.half_reification import HalfReified

FEWEST_TIMES: Final = 8  # a variable with fewer values is taken for a choice, and not for a time


@final
class Precedence:
    """While the condition holds, `first + gap <= second`."""

    def __init__(self, condition: Atom, first: IntVar, gap: int, second: IntVar) -> None:
        self.condition: Final = literal(condition.var, condition.relation, condition.value)
        self.first: Final = first
        self.gap: Final = gap
        self.second: Final = second


@final
class Alternatives:
    """One of some precedences holds, or one of the `escapes`, such as that a task is absent."""

    def __init__(self, precedences: list[Precedence], escapes: list[Literal]) -> None:
        self.precedences: Final = precedences
        self.escapes: Final = escapes

    def relied_on(self, solution: list[int]) -> Precedence | None:
        for atom in self.escapes:
            if atom.accepts(solution[atom.var.index]):
                return None
        for each in self.precedences:
            if each.condition.accepts(solution[each.condition.var.index]):
                return each
        return None


@final
class Precedences:
    def __init__(self, store: Store) -> None:
        self.store: Final = store
        self.all: Final[list[Precedence]] = []
        self.alternatives: Final[list[Alternatives]] = []
        for slot in store.slots:
            store.spend(5)
            each = slot.propagator
            if isinstance(each, Disjunction):
                is_first = Atom(each.order, Relation.EQ, 1)
                pair = [
                    Precedence(is_first, each.x, each.x_gap, each.y),
                    Precedence(~is_first, each.y, each.y_gap, each.x),
                ]
                self.all.extend(pair)
                self.alternatives.append(Alternatives(pair, []))
            elif isinstance(each, HalfReified):
                self.note(each)
        self.times: Final = {x for each in self.all for x in (each.first, each.second)}
        if len(self.all) > 2 * len(self.alternatives):
            self.find_alternatives()

    def note(self, each: HalfReified) -> None:
        inner = each.inner
        if isinstance(inner, LessEqual):
            first, gap, second = inner.x, int(inner.gap), inner.y
        elif isinstance(inner, SumAtMost) and len(inner.terms) == 3:
            a, b, length = inner.terms[0], inner.terms[1], inner.terms[2]  # the widest come first
            if a.magnitude != 1 or a.weight != -b.weight:
                return
            first, second = (a.var, b.var) if a.weight > 0 else (b.var, a.var)
            gap = int(length.least()) - int(inner.limit)
        else:
            return
        if min(first.top - first.base, second.top - second.base) >= FEWEST_TIMES:
            self.all.append(Precedence(each.condition, first, gap, second))

    def find_alternatives(self) -> None:
        by_condition = {each.condition: each for each in self.all}
        for slot in self.store.slots:
            clause = slot.propagator
            if isinstance(clause, Clause) and not clause.glue:
                self.store.spend(10 * len(clause.literals))
                found = [by_condition[each] for each in clause.literals if each in by_condition]
                if found:
                    escapes = [each for each in clause.literals if each not in by_condition]
                    self.alternatives.append(Alternatives(found, escapes))

    def switch_off_idle(self, spared: set[IntVar]) -> None:
        """A condition that serves one clause alone may as well be false once an escape holds. That
        spares the search the order of all the tasks that do not share a machine."""
        for alternatives in self.alternatives:
            for each in alternatives.precedences:
                flag, x = each.condition, each.condition.var
                # A Boolean whose other side means something, too, has a second subscription.
                readers = len(x.on_min) + len(x.on_max) + len(x.on_fix) + len(x.on_hole)
                is_alone = flag.uses == readers == 1 and x.slacks is None
                if is_alone and x.top - x.base == 1 and x not in spared:
                    for escape in alternatives.escapes[:4]:
                        if escape.var is not x:
                            self.imply(escape, ~flag)

    def imply(self, premise: Atom, conclusion: Atom) -> None:
        self.store.spend(100)
        atoms = [~premise, conclusion]
        if not any(atom.is_true() or atom.is_false() for atom in atoms):
            self.store.post(clause := Clause(atoms))
            clause.glue = 2  # which marks it as no part of the model

    def exclude_opposites(self) -> None:
        """Two precedences that make a cycle get a clause. Bounds alone would show the clash only
        by creeping, so the search would decide one pair's order once for each way it is written."""
        by_pair: dict[tuple[IntVar, IntVar], list[Precedence]] = {}
        for each in self.all:
            for other in by_pair.get((each.second, each.first), [])[:8]:
                if each.gap + other.gap > 0 and each.condition.var is not other.condition.var:
                    self.imply(each.condition, ~other.condition)
            by_pair.setdefault((each.first, each.second), []).append(each)
