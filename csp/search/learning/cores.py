"""Searching under assumptions, and finding those that are to blame for a failure: a *core*."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, opposite_value
from csp.engine.store import Store
from csp.engine.trail import DECISION
from csp.search.learning.backjumping import LearningSearch
from csp.search.strategy import Node, Strategy


@final
class TrackedAssumptions(Strategy):
    """Makes the assumptions the first choices, and pauses the search once one of them is false
    (Eén and Sörensson, 2003). They are ordinary choices, so a backjump may undo them, and a nogood
    that rests on one names it. Every nogood therefore holds for other assumptions too."""

    def __init__(self, search: LearningSearch) -> None:
        self.search: Final = search
        self.atoms: list[Atom] = []
        self.places: Final[list[int]] = []  # by depth: which of the atoms was chosen there
        self.refuted: i64 = -1  # the place of the atom that is false, if one is
        self.pause_at: i64 = 0  # the store's work at which the search is paused

    @override
    def branch(self, store: Store, node: Node) -> bool:
        if store.work() >= self.pause_at:
            self.search.pause()
        depth, places = store.trail.depth, self.places
        if depth > len(places):
            return False
        while len(places) > depth:
            places.pop()
        for place in range(places[-1] if places else 0, len(self.atoms)):
            atom = self.atoms[place]
            if atom.is_false():
                self.refuted = place
                self.search.pause()
                return True
            if not atom.is_true():
                places.append(place)
                node.offer_both(atom.var, atom.relation, atom.value)
                return True
        return False

    def replace(self, atoms: list[Atom]) -> i64:
        """Assume these instead. Returns how many of the open choices can stay as they are."""
        same: i64 = 0
        while same < min(len(atoms), len(self.atoms)) and _is_same(atoms[same], self.atoms[same]):
            same += 1
        self.atoms, self.refuted = atoms, -1
        depth: i64 = 0
        while depth < self.search.store.trail.depth and depth < len(self.places):
            if self.places[depth] >= same or self.search.path[depth].tried > 1:
                break
            depth += 1
        return depth

    def core(self) -> list[int]:
        """The places of assumptions that cannot all hold, ascending. This *final conflict analysis*
        follows the reasons for the false one all the way back to choices."""
        search, last = self.search, self.refuted
        trail, reason = search.store.trail, search.analysis.reason
        if trail.unexplained or (trail.depth and search.path[trail.depth - 1].tried > 1):
            # Backtracking has refuted it, which leaves no reasons: all up to it are blamed.
            return list(range(int(last) + 1))
        reason.history.catch_up()
        reason.now, reason.size = trail.size, 0
        atom = self.atoms[last]
        reason.add(atom.var, atom.relation ^ 1, opposite_value(atom.relation, atom.value))
        blamed: set[int] = {last}
        explained: set[tuple[int, int, int]] = set()
        while reason.size:
            reason.size -= 3
            top, atoms = reason.size, reason.atoms
            position, relation, value = atoms[top], atoms[top + 1], atoms[top + 2]
            key: tuple[int, int, int] = (position, relation, value)
            if key not in explained:
                explained.add(key)
                if trail.changes[position].cause == DECISION:
                    blamed.add(self.places[reason.history.depths[position] - 1])
                reason.of_atom(position, relation, value)
        return sorted(blamed)


def _is_same(a: Atom, b: Atom) -> bool:
    return a.var is b.var and a.relation == b.relation and a.value == b.value
