"""The domains as they were at each change of a propagation that has ended."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

from csp.build.built import Built
from csp.engine.atom import Atom, Relation
from csp.engine.errors import LimitReached
from csp.engine.intvar import IntVar
from csp.expressions.constraint import Constraint
from csp.expressions.expression import inside_out
from csp.expressions.variables import Var

State = tuple[int, int, int]  # a domain's min, max and bits
MOST_EVALUATED = 4000  # parts of expressions, to find out whether constraints imply one pruning


class Past:
    """Goes through the trail from a position on. It shows the domains before the next change."""

    def __init__(self, built: Built) -> None:
        self.built, self.trail = built, built.store.trail
        self.coming: dict[int, list[State]] = {}  # by variable: its old states, the next one last
        self.scopes: dict[Constraint, tuple[list[Var], int]] = {}  # with the number of parts

    def rewind(self, position: int) -> None:
        self.coming = defaultdict(list)
        for index in range(self.trail.size - 1, position - 1, -1):
            change = self.trail.changes[index]
            self.coming[change.var].append((change.old_min, change.old_max, change.old_bits))

    def pass_change_of(self, x: IntVar) -> None:
        self.coming[x.index].pop()

    def state(self, x: IntVar, ahead: int = 0) -> State:
        """The domain of `x`, or what it will be after so many more of its changes."""
        states = self.coming.get(x.index, ())
        return states[-1 - ahead] if ahead < len(states) else (x.min, x.max, x.bits)

    def holds(self, atom: Atom, ahead: int = 0) -> bool:
        """Whether the atom is true. It may overlook a hole in a wide domain."""
        if ahead >= len(self.coming.get(atom.var.index, ())):
            return atom.is_true()
        low, high, bits = self.state(atom.var, ahead)
        if bits:
            return not bits & ~atom.bits
        if atom.relation == Relation.NE:
            return not low <= atom.value <= high
        return atom.accepts(low) and atom.accepts(high)

    def rule_out(self, constraints: Sequence[Constraint], x: IntVar | None) -> bool:
        """Whether the constraints alone rule out the values that `x` loses next, or all values if
        it is None. It tries each assignment, and answers False if those are too many."""
        built = self.built
        pools: dict[Var, Sequence[int]] = {}
        effort = sum(self._scope(each)[1] for each in constraints)
        for variable in (y for each in constraints for y in self._scope(each)[0]):
            if variable not in pools:
                y = built.var(variable)
                pools[variable] = self._lost(y) if y is x else _members(y, self.state(y))
                if (effort := effort * len(pools[variable])) > MOST_EVALUATED:
                    return False
        for codes in itertools.product(*pools.values()):
            try:
                values = dict(zip(pools, map(built.codes.decode, codes, pools), strict=True))
                if all(each._evaluate(values.__getitem__) for each in constraints):
                    return False
            except LimitReached:
                raise
            except Exception:  # a predicate may rely on other rules to spare it these values
                return False
        return True

    def _scope(self, constraint: Constraint) -> tuple[list[Var], int]:
        if constraint not in self.scopes:
            parts = list(inside_out([constraint]))
            self.scopes[constraint] = [x for x in parts if isinstance(x, Var)], len(parts)
        return self.scopes[constraint]

    def _lost(self, x: IntVar) -> Sequence[int]:
        """At least the values that the next change of `x` removes."""
        (low, high, bits), (new_low, new_high, new_bits) = self.state(x), self.state(x, 1)
        if not bits and (low == new_low) != (high == new_high):
            low, high = (low, new_low - 1) if high == new_high else (new_high + 1, high)
        return _members(x, (low, high, bits & ~new_bits))


def _members(x: IntVar, state: State) -> Sequence[int]:
    """The values of a domain. Those of a wide one include its holes."""
    low, high, bits = state
    span = range(low, high + 1)
    return [value for value in span if bits >> (value - x.base) & 1] if bits else span
