"""From a flat program to its symmetries."""

from typing import Final, final

from csp.flat.program import Program
from csp.symmetry.ceiling import find_ceiling
from csp.symmetry.drawing import Drawing
from csp.symmetry.graph import Graph, OverBudgetError
from csp.symmetry.items import draw_item
from csp.symmetry.orbits import Orbits
from csp.symmetry.refinement import find_exchanges
from csp.symmetry.swaps import Swap


@final
class Symmetries:
    """Some swaps of a program's `decisions`, which are given by index. `graph` is still empty."""

    def __init__(self, program: Program, decisions: set[int], graph: Graph) -> None:
        self.count: Final = len(program.variables)
        self.swaps: list[Swap] = []
        self.first: Final[set[int]] = set()  # the decisions with which the order must begin
        ceiling = find_ceiling(program, decisions)
        try:
            drawing = Drawing(graph, program.variables)
            for place, objective in enumerate(program.objectives):
                drawing.number(graph.node(("objective", place)), "cost", objective)
            for item in program.items:
                if ceiling is None or item not in ceiling.items:
                    draw_item(drawing, item)
            if ceiling is not None:
                drawing.alike([graph.node("ceiling")] * len(ceiling.roots), ceiling.roots)
            constraints = range(self.count, len(graph.colours))
            drawing.finish(decisions)
        except OverBudgetError:
            return
        for images in find_exchanges(graph, constraints):
            swap = swap_of(images, drawing, decisions)
            if swap.images:
                self.swaps.append(swap)
        if ceiling is not None:
            self.swaps = ceiling.harmless(self.swaps)
            self.first.update([x.index for x in ceiling.roots])

    def order(self, weights: dict[int, float]) -> list[int]:
        """The decisions that some swap affects, the weightiest first. Those that can take each
        other's place stay in the order of the model, so that rows and columns are broken alike."""
        orbits = Orbits(self.count)
        for swap in self.swaps:
            orbits.join_all(swap.images)
        members: dict[int, list[int]] = {}
        for index in sorted({index for swap in self.swaps for index in swap.images}):
            members.setdefault(orbits.leader(index), []).append(index)
        ranked: list[tuple[bool, float, list[int]]] = []
        for leader, orbit in members.items():
            weight = sum([weights[index] for index in orbit]) / len(orbit)
            ranked.append((leader not in self.first, -weight, orbit))
        return [index for _, _, orbit in sorted(ranked) for index in orbit]


def swap_of(images: dict[int, int], drawing: Drawing, decisions: set[int]) -> Swap:
    """What an automorphism of the drawing does to the decisions."""
    swap = Swap()
    for node, image in images.items():
        if node in decisions:
            swap.images[node] = image
        elif node in drawing.value_at:
            (index, value), (other, renamed) = drawing.value_at[node], drawing.value_at[image]
            if index in decisions and value != renamed:
                swap.images[index] = other
                swap.renamings.setdefault(index, {})[value] = renamed
    return swap
