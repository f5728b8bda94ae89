"""Searching under assumptions: the first choices of a round, which have no alternative."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom
from csp.engine.cells import Cell
from csp.engine.store import Store
from csp.search.strategy import Node, Strategy


@final
class Assumptions(Strategy):
    """Makes a choice without an alternative of each atom that is still open."""

    def __init__(self, atoms: list[Atom]) -> None:
        self.atoms: Final = atoms
        self.done: Final = Cell(0)

    @override
    def branch(self, store: Store, node: Node) -> bool:
        for place in range(self.done.value, len(self.atoms)):
            atom = self.atoms[place]
            if not atom.is_true() and not atom.is_false():
                node.offer(atom.var, atom.relation, atom.value)
                store.set(self.done, place + 1)
                return True
        if self.done.value < len(self.atoms):
            store.set(self.done, len(self.atoms))
        return False
