"""The first choices of a round: assumptions, which have no alternative, or an earlier path."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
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


@final
class Retracing(Strategy):
    """Makes the choices of an earlier round again, to go on where that left off."""

    def __init__(self, path: list[Atom]) -> None:
        self.rest: Final = path[::-1]

    @override
    def branch(self, store: Store, node: Node) -> bool:
        while self.rest:
            atom = self.rest.pop()
            if not atom.is_true() and not atom.is_false():
                node.offer_both(atom.var, atom.relation, atom.value)
                return True
        return False

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        self.rest.clear()
