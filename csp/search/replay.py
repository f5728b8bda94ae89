"""Resuming a search from the recorded path of another, as a unit of parallel work does."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.loop import Search
from csp.search.strategy import Node, Strategy


@final
class Replay(Strategy):
    """Offers recorded nodes, one for each depth, for as long as the search takes first choices."""

    def __init__(self, search: Search, variables: list[IntVar], nodes: list[list[int]]) -> None:
        """Each node lists a place in `variables`, then a relation and a value for each choice."""
        self.search: Final = search
        self.variables: Final = variables
        self.nodes: Final = nodes
        self.replayed: i64 = 0

    @override
    def branch(self, store: Store, node: Node) -> bool:
        depth = self.replayed
        if depth == len(self.nodes):
            return False
        if depth != store.depth() or (depth and self.search.path[depth - 1].tried > 1):
            self.replayed = len(self.nodes)
            return False
        recorded = self.nodes[depth]
        for place in range(1, len(recorded), 2):
            node.offer(self.variables[recorded[0]], recorded[place], recorded[place + 1])
        self.replayed = self.search.anchor = depth + 1
        return True
