"""Steering towards values that no solution has had yet."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.strategy import Node, Strategy
from csp.tuning import TUNING


@final
class Novelty(Strategy):
    """Gives each variable in turn a value that it has not `seen`, if one is left. So a few
    solutions show most of the values that are possible."""

    def __init__(self, variables: list[IntVar]) -> None:
        self.variables: Final = variables
        self.seen: Final[list[set[int]]] = [set() for _ in variables]
        self.newest: Final[list[int]] = [x.max for x in variables]  # the last new value of each
        self.turn: i64 = 0  # the place of the next variable; each query resets it
        self.most_looks: Final[i64] = TUNING.branching.novelty_looks

    def note_solution(self) -> None:
        for place, x in enumerate(self.variables):
            value: int = x.min
            if value not in self.seen[place]:
                self.seen[place].add(value)
                self.newest[place] = value

    @override
    def branch(self, store: Store, node: Node) -> bool:
        while self.turn < len(self.variables):
            place = self.turn
            self.turn += 1
            x = self.variables[place]
            if x.is_fixed():
                continue
            value: i64 = self.newest[place]
            for _look in range(min(x.size(), self.most_looks)):
                value = x.min if value >= x.max else x.after(value)
                if value not in self.seen[place]:
                    node.offer_both(x, Relation.EQ, value)
                    return True
        return False
