"""The precedences between times, whether a global constraint made them or the user."""

from typing import Final, final

from csp.engine.atom import Atom
from csp.engine.clauses import Clause, Literal, literal
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.structure import Alternatives, Precedence, Structure
from csp.tuning import TUNING


@final
class Precedences:
    """A clause over the conditions of precedences is a hand-written set of `Alternatives`."""

    def __init__(self, store: Store, structure: Structure) -> None:
        self.store: Final = store
        self.alternatives: Final = structure.of(Alternatives)[:]
        paired = {each for pair in self.alternatives for each in pair.precedences}
        self.all: Final = [p for p in structure.of(Precedence) if p in paired or _orders_times(p)]
        self.times: Final = {x for each in self.all for x in (each.first, each.second)}
        store.spend(10 * len(self.all))
        by_condition = {_literal(each.condition): each for each in self.all}
        for clause in store.clauses if len(self.all) > len(paired) else []:
            store.spend(10 * len(clause.literals))
            found = [by_condition[each] for each in clause.literals if each in by_condition]
            if found:
                escapes: list[Atom] = [each for each in clause.literals if each not in by_condition]
                self.alternatives.append(Alternatives(found, escapes))

    def switch_off_idle(self, spared: set[IntVar]) -> None:
        """Make a precedence's condition false once an escape holds, if nothing else reads it. The
        search then need not order the tasks that do not share a machine."""
        for alternatives in self.alternatives:
            for each in alternatives.precedences:
                flag, x = _literal(each.condition), each.condition.var
                # A fully reified condition has a second reader, for its opposite.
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
            self.store.post(Clause(atoms, is_learned=True))

    def exclude_opposites(self) -> None:
        """Two precedences that make a cycle get a clause. Bounds alone would show the clash only
        by creeping, so the search would decide one pair's order once for each way it is written."""
        by_pair: dict[tuple[IntVar, IntVar], list[Precedence]] = {}
        for each in self.all:
            for other in by_pair.get((each.second, each.first), [])[:8]:
                if each.gap + other.gap > 0 and each.condition.var is not other.condition.var:
                    self.imply(each.condition, ~other.condition)
            by_pair.setdefault((each.first, each.second), []).append(each)


def _orders_times(each: Precedence) -> bool:
    narrower = min(each.first.top - each.first.base, each.second.top - each.second.base)
    return narrower >= TUNING.scheduling.fewest_times and not each.is_exact


def _literal(atom: Atom) -> Literal:
    return literal(atom.var, atom.relation, atom.value)
