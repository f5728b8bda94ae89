"""Writes a store's objective as a weighted sum, by following the equations that define it."""

from typing import Final, final

from csp.engine.atom import Atom
from csp.engine.inequality import Inequality
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.structure import Count

TERM_WORK: Final = 30


@final
class ObjectiveTerms:
    """In every solution the objective is `constant`, plus each variable times its weight, plus the
    weight of each atom that is true. The store must be at its root."""

    def __init__(self, store: Store, objective: IntVar, counts: list[Count]) -> None:
        self.constant = 0
        self.weights: Final = {objective: 1}
        self.atoms: Final[list[tuple[int, Atom]]] = []
        equations = definitions(store, objective)
        counted = {count.total: count.atoms for count in counts}
        tried: set[Inequality] = set()
        pending = [objective]
        while pending:
            x = pending.pop()
            if not self.weights.get(x):
                continue
            if x in counted:
                weight = self.weights.pop(x)
                self.atoms.extend((weight, atom) for atom in counted.pop(x))
                continue
            for equation in equations.pop(x, []):
                if equation not in tried:
                    tried.add(equation)
                    store.spend(TERM_WORK * len(equation.terms))
                    if self.substitute(x, equation):
                        pending += [y for _, y in equation.terms]
                        break

    def substitute(self, x: IntVar, equation: Inequality) -> bool:
        """Replace `x` by the equation's other terms. If their bounds say less than its own, as for
        a difference that cannot be negative, then only if it is the whole objective."""
        weight = self.weights[x]
        factor = -weight * next(each for each, y in equation.terms if y is x)
        others = [(factor * each, y) for each, y in equation.terms if y is not x]
        constant = -factor * equation.limit
        is_weaker = constant + sum(_least(each, y) for each, y in others) < _least(weight, x)
        if is_weaker and len(self) > 1:
            return False
        del self.weights[x]
        self.constant += constant
        for each, y in others:
            self.weights[y] = self.weights.get(y, 0) + each
        return True

    def __len__(self) -> int:
        return len(self.weights) + len(self.atoms)

    def magnitude(self) -> int:
        """A bound on the size of every partial sum."""
        total = abs(self.constant) + sum(abs(weight) for weight, _ in self.atoms)
        return total + sum(abs(weight) * max(-x.base, x.top) for x, weight in self.weights.items())


def definitions(store: Store, objective: IntVar) -> dict[IntVar, list[Inequality]]:
    """For each variable, the equations that seem to define it, longest first: it has the weight 1
    or -1 there, and is the objective, one of two terms or the widest."""
    equations: list[Inequality] = []
    for slot in store.slots:
        linear = None if slot.is_learned else slot.propagator._engine_linear()
        store.spend(10 if linear is None else TERM_WORK * len(linear.terms))
        if linear is not None and linear.is_equation:
            equations.append(linear)
    found: dict[IntVar, list[Inequality]] = {}
    for equation in sorted(equations, key=lambda each: -len(each.terms)):
        widest = max(abs(weight) * (x.top - x.base) for weight, x in equation.terms)
        for weight, x in equation.terms:
            is_result = x is objective or len(equation.terms) == 2 or x.top - x.base >= widest > 1
            if abs(weight) == 1 and is_result:
                found.setdefault(x, []).append(equation)
    return found


def _least(weight: int, x: IntVar) -> int:
    return weight * (x.min if weight > 0 else x.max)
