"""Finds the automorphisms of a graph that exchange two nodes, and as little else as they can.

*Colour refinement* tells nodes apart by their neighbours' colours, until that changes nothing. Only
nodes that are then still alike can be exchanged. To try two of them, it marks them one way round
and the other, and refines just where the two colourings differ (after Darga, Sakallah and Markov,
2008). Colours are hashes here, so each result is a guess until the graph has checked it.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.symmetry.graph import NODE_BITS, NODE_MASK, Graph, OverBudgetError
from csp.symmetry.orbits import Orbits

PRIME: Final[i64] = (1 << 31) - 1  # all hashes are below it, so their products fit in 64 bits
# Like nodes may still be impossible to exchange. It gives up on a cell after so many such pairs,
# and on all once they have taken so many times the work of the first refinement.
MOST_MISSES: Final = 2
MOST_WASTE: Final = 8


def find_exchanges(graph: Graph, unordered: range) -> list[dict[int, int]]:
    """Checked automorphisms, each as the images of the nodes that it moves.

    Like nodes are exchanged with the next in line, since those exchanges are the ones to break. The
    nodes in `unordered` are lined up by the numbers of their neighbours, and not by their own.
    """
    found: list[dict[int, int]] = []
    orbits = Orbits(len(graph.colours))
    try:
        budget = graph.budget
        refinement = Refinement(graph)
        patience = MOST_WASTE * (budget - graph.budget)
        # One node of a small cell stands for much, such as a whole bin with all that it may hold.
        for cell in sorted(refinement.cells(), key=len):
            if cell[0] in unordered:
                cell.sort(key=lambda node: sum([edge & NODE_MASK for edge in graph.edges[node]]))
            known, misses = len(found), 0
            for place in range(1, len(cell)):
                first, second = cell[place - 1], cell[place]
                if misses == MOST_MISSES or orbits.leader(first) == orbits.leader(second):
                    continue
                budget = graph.budget
                images = refinement.exchange(first, second)
                if images and graph.is_kept_by(images):
                    found.append(images)
                    continue
                misses, patience = misses + 1, patience - (budget - graph.budget)
                if patience < 0:
                    return found
            for images in found[known:]:
                orbits.join_all(images)
    except OverBudgetError:
        pass  # what it has found so far holds
    return found


def mixed(first: i64, second: i64) -> i64:
    """A hash of two numbers that are not negative."""
    total = (first % PRIME * 1_103_515_245 + second % PRIME + 12_345) % PRIME
    return (total * total % PRIME * total + 2_654_435_761) % PRIME


@final
class Refinement:
    """Two colourings, `left` and `right`, which differ only for the nodes that an exchange moves.
    Such a node's image is the one that has its left colour on the right."""

    def __init__(self, graph: Graph) -> None:
        count = len(graph.colours)
        self.graph: Final = graph
        self.left: Final = vec[i64]([mixed(colour, 0) for colour in graph.colours])
        self.right: Final = vec[i64]([mixed(colour, 0) for colour in graph.colours])
        # What each node has heard from its neighbours since it was last recoloured:
        self.left_news: Final = vec[i64]([0] * count)
        self.right_news: Final = vec[i64]([0] * count)
        self.is_moved: Final = vec[bool]([True] * count)
        self.moved: dict[int, int] = {}  # each with the colour that it had before the exchange
        self.sizes: dict[int, int] = {}  # how many moved nodes have each colour on the left
        for colour in self.left:
            self.sizes[colour] = self.sizes.get(colour, 0) + 1
        self.spread(list(range(count)))  # as if all were moved, which refines the whole graph
        for node in range(count):
            self.is_moved[node] = False

    def cells(self) -> list[list[int]]:
        """The groups of nodes that are alike."""
        cells: dict[int, list[int]] = {}
        for node in range(len(self.left)):
            cells.setdefault(self.left[node], []).append(node)
        return [cell for cell in cells.values() if len(cell) > 1]

    def exchange(self, first: int, second: int) -> dict[int, int]:
        """A guess at the images of all that moves with these two, or nothing."""
        self.sizes = {}
        images: dict[int, int] = {}
        if self.pair(first, second) and self.hold_the_rest() and self.pair_the_alike():
            by_right = {self.right[node]: node for node in self.moved}
            images = {node: by_right.get(self.left[node], node) for node in self.moved}
        for node, colour in self.moved.items():
            self.left[node] = self.right[node] = colour
            self.is_moved[node] = False
        self.moved = {}
        return images

    def pair(self, first: int, second: int) -> bool:
        """Make each of two nodes the image of the other. False if that is seen to be impossible."""
        one, other = mixed(first, 1), mixed(second, 1)
        self.recolour(first, one, other)
        self.recolour(second, other, one)
        return self.spread([first, second])

    def hold_the_rest(self) -> bool:
        """Assume that all other nodes stay in place, and tell the moved ones apart by those."""
        for node in self.moved:
            edges = self.graph.edges[node]
            self.graph.spend(10 + 4 * len(edges))
            for edge in edges:
                end: i64 = edge & NODE_MASK
                label: i64 = edge >> NODE_BITS
                is_moved = self.is_moved[end]
                self.left_news[node] += mixed(self.left[end] if is_moved else end, label)
                self.right_news[node] += mixed(self.right[end] if is_moved else end, label)
        return self.spread(self.split(list(self.moved)))

    def pair_the_alike(self) -> bool:
        """Where a node still has several possible images, take the first."""
        nodes = [(node, self.left[node]) for node in sorted(self.moved)]
        by_right: dict[int, list[int]] = {}
        for node, _ in nodes:
            by_right.setdefault(self.right[node], []).append(node)
        for node, colour in nodes:
            if self.sizes[self.left[node]] > 1:
                self.graph.spend(2 * self.sizes[self.left[node]])
                images = [k for k in by_right.get(colour, []) if self.right[k] == self.left[node]]
                if not images or not self.pair(node, images[0]):
                    return False
        return True

    def spread(self, recoloured: list[int]) -> bool:
        """Refine, beginning with the neighbours of these. False if the colourings do not match."""
        while recoloured:
            informed: list[int] = []
            balance: i64 = 0
            for node in recoloured:
                balance += self.left[node] - self.right[node]
            if balance:
                return False
            for node in recoloured:
                left, right, edges = self.left[node], self.right[node], self.graph.edges[node]
                self.graph.spend(30 + 4 * len(edges))
                for edge in edges:
                    end: i64 = edge & NODE_MASK
                    label: i64 = edge >> NODE_BITS
                    if not self.left_news[end]:
                        informed.append(end)
                    self.left_news[end] += 1 + mixed(left, label)
                    self.right_news[end] += 1 + mixed(right, label)
            recoloured = self.split(informed)
        return True

    def split(self, informed: list[int]) -> list[int]:
        """Recolour the nodes that their news tell apart from others, and return those."""
        self.graph.spend(15 * len(informed))
        counts: dict[int, int] = {}
        offers: list[tuple[int, i64, i64, int]] = []
        for node in informed:
            left = mixed(self.left[node], self.left_news[node])
            right = mixed(self.right[node], self.right_news[node])
            self.left_news[node] = self.right_news[node] = 0
            if self.is_moved[node] or left != right:
                size = self.sizes[self.left[node]] if self.is_moved[node] else 0
                offers.append((node, left, right, size))
                counts[left] = counts.get(left, 0) + 1
        recoloured: list[int] = []
        for node, left, right, size in offers:
            if counts[left] != size:
                self.recolour(node, left, right)
                recoloured.append(node)
        return recoloured

    def recolour(self, node: int, left: i64, right: i64) -> None:
        if self.is_moved[node]:
            self.sizes[self.left[node]] -= 1
        else:
            self.is_moved[node], self.moved[node] = True, self.left[node]
        self.left[node], self.right[node] = left, right
        self.sizes[left] = self.sizes.get(left, 0) + 1
