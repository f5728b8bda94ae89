"""Draws constraints as a graph whose automorphisms are their symmetries (after Puget, 2005)."""

from typing import Final, final

from csp.flat.flat_var import FlatVar
from csp.symmetry.graph import Graph
from csp.symmetry.orbits import Orbits

# The values get no nodes if there are more of them than this: in one domain, or in a whole family.
LARGEST_DOMAIN: Final = 256
MOST_VALUES: Final = 100_000


@final
class Drawing:
    """A root's node has the root's index. A constraint makes nodes of its own, and links those to
    its variables in the ways below. The colours and labels must say all that it means.

    Where the constraints only ever ask whether a variable equals something, its values are mere
    names. Each then has a node too, so that a symmetry can exchange them. Variables that are
    compared with each other form a *family*, whose values are renamed together.
    """

    def __init__(self, graph: Graph, variables: list[FlatVar]) -> None:
        self.graph: Final = graph
        self.variables: Final = variables
        for x in variables:
            graph.node(("unused", x.index))
        self.families: Final = Orbits(len(variables))
        self.used: Final[set[int]] = set()
        self.numeric: Final[set[int]] = set()  # the roots whose values are more than names
        self.compared: Final[set[int]] = set()
        self.constants: Final[dict[object, int]] = {}
        # These links wait until it is known which values get nodes. Each has a node, a label,
        # a root's index and a value: of that root, or of its family.
        self.to_values: Final[list[tuple[int, object, int, int]]] = []
        self.to_family_values: Final[list[tuple[int, object, int, int]]] = []
        self.value_at: Final[dict[int, tuple[int, int]]] = {}  # a root's index and value, by node

    def part(self, whole: int) -> int:
        """A new node for one of a constraint's parts whose order does not matter."""
        node = self.graph.node("part")
        self.graph.link(whole, "part", node)
        return node

    def constant(self, node: int, label: object, data: object) -> None:
        if data not in self.constants:
            self.constants[data] = self.graph.node(("constant", data))
        self.graph.link(node, label, self.constants[data])

    def number(self, node: int, label: object, x: FlatVar) -> None:
        """The constraint reads `x` as a number. Variables with one label may be exchanged."""
        root = x.root()
        if root.is_fixed():
            self.constant(node, (label, "fixed"), x.least())
        else:
            self.used.add(root.index)
            self.numeric.add(root.index)
            self.graph.link(node, (label, x.scale, x.offset), root.index)

    def in_order(self, node: int, xs: list[FlatVar]) -> None:
        """It reads each as a number, and their order matters."""
        self.graph.spend(5 * len(xs))
        self.constant(node, "in order", tuple([x.least() if x.is_fixed() else None for x in xs]))
        for place, x in enumerate(xs):
            if not x.is_fixed():
                self.number(node, place, x)

    def equals(self, node: int, label: object, x: FlatVar, value: int) -> None:
        """It only asks whether `x` has this value."""
        root = x.root()
        if root.is_fixed() or not x.contains(value):
            self.constant(node, (label, "decided"), int(x.contains(value)))
        else:
            self.graph.spend(30)
            self.used.add(root.index)
            self.to_values.append((node, label, root.index, (value - x.offset) // x.scale))

    def alike(self, nodes: list[int], xs: list[FlatVar]) -> None:
        """It only asks which of `xs` equal each other. Each is linked to the node in its place."""
        unfixed = [x for x in xs if not x.is_fixed()]
        if not unfixed or any(x.scale != 1 or x.offset != unfixed[0].offset for x in unfixed):
            for place, x in enumerate(xs):
                self.number(nodes[place], "alike", x)
            return
        first, offset = unfixed[0].root().index, unfixed[0].offset
        for place, x in enumerate(xs):
            if x.is_fixed():
                self.to_family_values.append((nodes[place], "alike", first, x.least() - offset))
            else:
                index = x.root().index
                self.used.add(index)
                self.compared.add(index)
                self.families.join(first, index)
                self.graph.link(nodes[place], "alike", index)

    def finish(self, decisions: set[int]) -> None:
        """Colour the variables and draw their values. Decisions are like no other variables."""
        graph, leader = self.graph, self.families.leader
        numeric = self.numeric_families()
        own: dict[tuple[int, int], int] = {}
        shared: dict[tuple[int, int], int] = {}
        for index in sorted(self.used):
            x = self.variables[index]
            domain: object = None
            if x.lazy is not None:
                domain = index  # its holes are unknown
            elif leader(index) in numeric:
                graph.spend(20 if x.values is None else x.size())
                domain = x.low, x.high, None if x.values is None else tuple(x.members())
            graph.colours[index] = graph.number(("variable", index in decisions, domain))
            for value in x.members() if domain is None else []:
                node = own[index, value] = graph.node("value")
                self.value_at[node] = index, value
                graph.link(index, "value", node)
                if index in self.compared:
                    graph.link(node, "family", self.family_value(shared, index, value))
        for node, label, index, value in self.to_values:
            if leader(index) in numeric:
                graph.link(node, (label, "equals", value), index)
            else:
                graph.link(node, label, own[index, value])
        for node, label, index, value in self.to_family_values:
            if leader(index) in numeric:
                self.constant(node, label, value)
            else:
                graph.link(node, label, self.family_value(shared, index, value))

    def numeric_families(self) -> set[int]:
        """The leaders of those whose values get no nodes."""
        numeric = {self.families.leader(index) for index in self.numeric}
        sizes: dict[int, int] = {}
        for index in self.used:
            x, leader = self.variables[index], self.families.leader(index)
            sizes[leader] = sizes.get(leader, 0) + x.size()
            if x.lazy is not None or sizes[leader] > MOST_VALUES or x.size() > LARGEST_DOMAIN:
                numeric.add(leader)
        return numeric

    def family_value(self, shared: dict[tuple[int, int], int], index: int, value: int) -> int:
        key = self.families.leader(index), value
        if key not in shared:
            shared[key] = self.graph.node("value of a family")
        return shared[key]
