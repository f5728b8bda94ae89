"""The built-in strategies: a rule that picks a variable, and a rule that divides its values."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.strategy import Node, Strategy

HUGE: Final[i64] = 256


class ValueRule:
    """The smallest value, or else any other."""

    def divide(self, x: IntVar, node: Node) -> None:
        node.offer_both(x, Relation.EQ, x.min)


@final
class EachValue(ValueRule):
    """One choice for each value, ascending."""

    def divide(self, x: IntVar, node: Node) -> None:
        if x.size() > HUGE * HUGE:
            node.offer_both(x, Relation.LE, middle(x))
            return
        value = x.min
        while value <= x.max:
            node.offer(x, Relation.EQ, value)
            value = x.after(value)


@final
class SmallestOrSplit(ValueRule):
    """Ascending values, but a huge domain is halved first."""

    def divide(self, x: IntVar, node: Node) -> None:
        if x.size() > HUGE:
            node.offer_both(x, Relation.LE, middle(x))
        else:
            node.offer_both(x, Relation.EQ, x.min)


def middle(x: IntVar) -> i64:
    return x.min + ((x.max - x.min) >> 1)


class InputOrder(Strategy):
    """Branches on the first open variable. Subclasses pick another."""

    def __init__(self, variables: list[IntVar], rule: ValueRule) -> None:
        self.variables: Final = vec[IntVar](variables)
        self.rule: Final = rule
        self.settled: Final = Cell(0)  # how many variables at the front are known to be fixed

    def branch(self, store: Store, node: Node) -> bool:
        first: i64 = self.settled.value
        while first < len(self.variables) and self.variables[first].is_fixed():
            first += 1
        if first == len(self.variables):
            return False
        if first != self.settled.value:
            store.set(self.settled, first)
        self.rule.divide(self.pick(store, first), node)
        return True

    def pick(self, store: Store, first: i64) -> IntVar:
        return self.variables[first]
