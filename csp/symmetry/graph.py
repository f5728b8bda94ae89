"""A graph with coloured nodes and labelled edges."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.store import Store

NODE_BITS: Final[i64] = 32
NODE_MASK: Final[i64] = (1 << 32) - 1
STEP_WORK: Final[i64] = 60  # for making one node or edge


class OverBudgetError(Exception):
    """The search for symmetry has had all the work that it may take."""


@final
class Graph:
    """Colours and labels are any hashable data, and equal ones get the same number."""

    def __init__(self, store: Store, budget: i64) -> None:
        """Work on the graph counts as the store's, up to the budget."""
        self.store: Final = store
        self.budget = budget
        self.numbers: Final[dict[object, int]] = {}
        self.colours: Final[list[int]] = []
        self.edges: Final[list[list[int]]] = []  # by node: a label's number, above the other end

    def spend(self, work: i64) -> None:
        self.store.spend(work)
        self.budget -= work
        if self.budget < 0:
            raise OverBudgetError

    def number(self, data: object) -> i64:
        return self.numbers.setdefault(data, len(self.numbers))

    def node(self, colour: object) -> int:
        self.spend(STEP_WORK)
        self.colours.append(self.number(colour))
        self.edges.append([])
        return len(self.edges) - 1

    def link(self, first: i64, label: object, second: i64) -> None:
        self.spend(STEP_WORK)
        high = self.number(label) << NODE_BITS
        self.edges[first].append(high | second)
        self.edges[second].append(high | first)

    def is_kept_by(self, images: dict[int, int]) -> bool:
        """Whether exchanging each of these nodes with its image is an *automorphism*: it changes no
        colour and no edge. Every symmetry rests on this check alone."""
        for node, image in images.items():
            if images.get(image) != node or self.colours[node] != self.colours[image]:
                return False
            self.spend(20 + 10 * len(self.edges[node]))
            moved = []
            for edge in self.edges[node]:
                end: int = edge & NODE_MASK
                moved.append(edge - end + images.get(end, end))
            if sorted(moved) != sorted(self.edges[image]):
                return False
        return True
