"""Listing and counting solutions, each once."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.branching.selection import InputOrder
from csp.search.branching.value_rules import NearOrSplit
from csp.search.loop import UNLIMITED, Outcome, Search
from csp.search.strategy import Node, Strategy


@final
class Enumeration(Strategy):
    """Visits each assignment of the `shown` variables that extends to a solution, once.

    The other variables, auxiliary ones included, are decided only after these. One way to complete
    them is enough, since another would repeat the solution.
    """

    def __init__(self, search: Search, preferred: Strategy, shown: list[IntVar]) -> None:
        everything = list(search.store.vars)
        self.search: Final = search
        self.preferred: Final = preferred
        self.over_shown: Final = InputOrder(shown, NearOrSplit())
        self.over_all: Final = InputOrder(everything, NearOrSplit())
        self.is_shown: Final = vec[bool]([False] * len(everything))
        for x in shown:
            self.is_shown[x.index] = True
        self.spare: Final = Node()  # for asking whether a shown variable is open
        search.start(self)

    @override
    def branch(self, store: Store, node: Node) -> bool:
        offered = self.preferred.branch(store, node)
        if offered and (not node.offered or self.is_shown[node.var]):
            return True
        self.spare.clear()
        if offered and not self.over_shown.branch(store, self.spare):
            return True
        node.clear()
        return self.over_shown.branch(store, node) or self.over_all.branch(store, node)

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        self.preferred.note_failure(store, x)

    def run(self, failures: i64) -> Outcome:
        """Go on to the next solution, but for at most so many failures."""
        search = self.search
        outcome = search.run(failures)
        if outcome is not Outcome.SOLUTION:
            return outcome
        # The other ways to complete the shown variables would repeat this solution.
        for depth in range(search.store.trail.depth - 1, -1, -1):
            node = search.path[depth]
            if self.is_shown[node.var]:
                break
            node.offered = node.tried
        return outcome

    def advance(self) -> bool:
        """Go on to the next solution, if there is one."""
        return self.run(UNLIMITED) is Outcome.SOLUTION

    def skip(self, steps: i64) -> Outcome:
        """Pass over at most so many solutions, and at most so many failures."""
        last = self.search.failures + steps
        for _step in range(steps):
            outcome = self.run(last - self.search.failures)
            if outcome is not Outcome.SOLUTION:
                return outcome
        return Outcome.LIMIT

    def count(self) -> i64:
        """How many further solutions there are."""
        before = self.search.solutions
        self.skip(UNLIMITED)
        return self.search.solutions - before


def assignment(store: Store, count: i64) -> tuple[int, ...]:
    """The values of the store's first `count` variables, which are fixed."""
    values = [0] * count
    for index in range(count):
        values[index] = store.vars[index].min
    return tuple(values)
