"""Strategies that learn from failures where the hard part of a problem is."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.structure import Ordering
from csp.search.branching.selection import InputOrder
from csp.search.branching.value_rules import BestKnown, ValueRule, split_towards_phase
from csp.search.strategy import Node
from csp.tuning import TUNING

HUGE_SPAN: Final[i64] = 1 << 16  # too wide to be searched value by value


class DomWdeg(InputOrder):
    """Picks the variable with the fewest values for its weighted degree (dom/wdeg; Boussemart and
    others, 2004). After a failure it keeps to the variable of that choice, the `culprit`, until
    that has a value (last conflict; Lecoutre and others, 2009)."""

    def __init__(self, variables: list[IntVar], rule: ValueRule) -> None:
        super().__init__(variables, rule)
        self.is_own: Final = vec[bool]([False] * (max([0] + [x.index for x in variables]) + 1))
        for x in variables:
            self.is_own[x.index] = True
        self.culprit: IntVar | None = None
        many, window = TUNING.branching.many_variables, TUNING.branching.window
        self.reach: Final[i64] = window if len(variables) > many else many  # variables compared

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        if self.culprit is None and x.index < len(self.is_own) and self.is_own[x.index]:
            self.culprit = x

    @override
    def pick(self, store: Store, first: i64) -> IntVar:
        if self.culprit is not None:
            if not self.culprit.is_fixed():
                return self.culprit
            self.culprit = None
        end = min(first + self.reach, len(self.variables))
        store.spend(end - first)
        best, lowest = first, self.score(first)
        for place in range(first + 1, end):
            if not self.variables[place].is_fixed():
                score = self.score(place)
                if score < lowest:
                    best, lowest = place, score
        return self.variables[best]

    def score(self, place: i64) -> float:
        x = self.variables[place]
        return float(x.size()) / x.weight


@final
class Adaptive(DomWdeg):
    """Tries the saved phase outright, and once that has failed, halves a wide domain.

    Before it halves a huge one, it decides the conditions of the constraints on huge domains. In
    `(x < y) | (z < y)` two such choices may close two cycles, where halving would try each value.
    """

    def __init__(self, variables: list[IntVar]) -> None:
        super().__init__(variables, BestKnown())
        self.conditions: Final = DomWdeg(_conditions_on_huge(variables), BestKnown())
        self.few_values: Final[i64] = TUNING.branching.few_values

    @override
    def branch(self, store: Store, node: Node) -> bool:
        x = self.culprit
        if x is not None and x.max - x.min > HUGE_SPAN and self.conditions.branch(store, node):
            return True
        return super().branch(store, node)

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        if self.culprit is not None and x.size() > self.few_values:
            split_towards_phase(x, node)
        else:
            self.rule.divide(x, node)


def _conditions_on_huge(variables: list[IntVar]) -> list[IntVar]:
    """The Booleans that switch on a constraint on the bounds of a huge one of these variables."""
    conditions: list[IntVar] = []
    for x in variables:
        if x.max - x.min > HUGE_SPAN:
            for slot in [*x.on_min, *x.on_max]:
                if slot.condition is not None:
                    conditions.append(slot.condition.var)
    return [flag for flag in dict.fromkeys(conditions) if flag.max - flag.min == 1]


@final
class OrderTasks(DomWdeg):
    """Orders the pair of tasks with the least room for its weight (Grimes and Hebrard, 2015)."""

    def __init__(self, orderings: list[Ordering]) -> None:
        super().__init__([each.decision for each in orderings], BestKnown())
        self.orderings: Final = vec[Ordering](orderings)
        self.by_decision: Final = {each.decision: each for each in orderings}

    @override
    def score(self, place: i64) -> float:
        x, y = self.orderings[place].first, self.orderings[place].second
        return float(x.max - x.min + y.max - y.min + 2) / (x.weight + y.weight)

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        if x.phase >= 0:
            node.offer_both(x, Relation.EQ, x.phase)
        else:  # no solution has shown an order yet, so take the one that leaves more room
            first, second = self.by_decision[x].first, self.by_decision[x].second
            node.offer_both(x, Relation.EQ, i64(first.min + first.max <= second.min + second.max))
