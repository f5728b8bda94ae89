"""The edges of a layered graph, which die in cascades and come back on un-choosing."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from csp.engine.cells import Cell
from csp.engine.store import Store
from csp.propagators.extensional.automaton import Automaton

# The fate of an edge. ABOVE and BELOW are also the direction in which to look for the reason.
ALIVE: Final[i64] = 0
ABOVE: Final[i64] = -1  # no path leads to it from the start
BELOW: Final[i64] = 1  # none leads from it to the end
LABEL: Final[i64] = 2  # its variable has lost all of its symbols
FOR_GOOD: Final[i64] = 3  # it died at the root, and so needs no reason

# An edge is four entries of `Diagram.edges`, and is named by the index of the first: its fate.
OUT: Final[i64] = 1  # the bundle of the edges that leave its tail
IN: Final[i64] = 2  # the bundle of the edges that enter its head
GROUP: Final[i64] = 3  # the bundle of the edges in its layer that have its label


@final
class Diagram:
    """Each edge is in three *bundles*, which count their live edges. The groups are numbered
    first, layer by layer. The two bundles of a node differ in their last bit.

    It logs its own dead edges, as a cell for each count would cost several times as much.
    """

    def __init__(self, store: Store, automaton: Automaton, layers: list[vec[i64]]) -> None:
        """`layers` has the automaton's edges that read each variable."""
        self.edges: Final = vec[i32]([0] * (4 * sum([len(layer) for layer in layers])))
        self.first_group = vec[i64]([0])  # by layer
        # By group:
        self.layers = vec[i64]()
        self.words = vec[i64]()
        self.masks = vec[i64]()
        self.add_groups(store, automaton, layers)
        bundles = self.add_nodes(store, automaton, layers)
        self.counts: Final = vec[i32]([0] * bundles)
        self.starts: Final = vec[i32]([0] * (bundles + 1))  # where its edges begin in `members`
        self.members: Final = vec[i32]([0] * (3 * len(self.edges) // 4))
        self.fill_bundles()
        self.emptied: Final = vec[i32]([0] * (bundles + 1))  # a queue, whose end is `pending`
        self.pending: i64 = 0
        self.dead: Final = vec[i32]([0] * (len(self.edges) // 4))  # in order of death
        self.deaths: i64 = 0
        self.lasting: Final = Cell(0)  # how many of the deaths hold on the current path

    def add_groups(self, store: Store, automaton: Automaton, layers: list[vec[i64]]) -> None:
        groups = vec[i64]([-1] * len(automaton.labels))  # by label, its newest group
        edge: i64 = 0
        for depth in range(len(layers)):
            store.spend(10 * len(layers[depth]))
            for each in layers[depth]:
                label = automaton.labels[each]
                if groups[label] < self.first_group[depth]:
                    groups[label] = len(self.layers)
                    self.layers = append(self.layers, depth)
                    self.words = append(self.words, automaton.words[each])
                    self.masks = append(self.masks, automaton.masks[each])
                self.edges[edge + GROUP] = i32(groups[label])
                edge += 4
            self.first_group = append(self.first_group, len(self.layers))

    def add_nodes(self, store: Store, automaton: Automaton, layers: list[vec[i64]]) -> i64:
        """Returns the number of bundles."""
        bundles: i64 = (len(self.layers) + 1) & ~1
        tails = vec[i64]([bundles] * automaton.states)  # by state, its newest node's first bundle
        heads = vec[i64]([-1] * automaton.states)
        bundles += 2
        edge: i64 = 0
        for layer in layers:
            store.spend(10 * len(layer))
            first = bundles
            for each in layer:
                head = automaton.heads[each]
                if heads[head] < first:
                    heads[head] = bundles
                    bundles += 2
                self.edges[edge + OUT] = i32(tails[automaton.tails[each]])
                self.edges[edge + IN] = i32(heads[head] + 1)
                edge += 4
            tails, heads = heads, tails
        return bundles

    def fill_bundles(self) -> None:
        edges, counts, starts = self.edges, self.counts, self.starts
        for entry in range(len(edges)):
            counts[i64(edges[entry])] += i32(entry & 3 != 0)
        for bundle in range(len(counts)):
            starts[bundle + 1] = starts[bundle] + counts[bundle]
            counts[bundle] = 0
        for entry in range(len(edges)):
            if entry & 3:
                bundle = i64(edges[entry])
                self.members[i64(starts[bundle] + counts[bundle])] = i32(entry & ~3)
                counts[bundle] += 1

    def restore(self) -> None:
        """Revive the edges whose death has been undone."""
        edges, counts = self.edges, self.counts
        lasting: i64 = self.lasting.value
        for place in range(lasting, self.deaths):
            edge = i64(self.dead[place])
            edges[edge] = i32(ALIVE)
            counts[i64(edges[edge + OUT])] += 1
            counts[i64(edges[edge + IN])] += 1
            counts[i64(edges[edge + GROUP])] += 1
        self.deaths = lasting
        self.pending = 0

    def commit(self, store: Store) -> None:
        """Make the newest deaths last until the current choice is undone."""
        lasting: i64 = self.lasting.value
        if self.deaths != lasting:
            store.spend(3 * (self.deaths - lasting))
            store.set(self.lasting, self.deaths)
            if not store.depth():
                for place in range(lasting, self.deaths):
                    self.edges[i64(self.dead[place])] = i32(FOR_GOOD)

    def kill(self, bundle: i64, fate: i64) -> None:
        """Kill a bundle's edges, and queue the bundles that this empties."""
        place = i64(self.starts[bundle])
        while self.counts[bundle]:
            edge = i64(self.members[place])
            place += 1
            if i64(self.edges[edge]) == ALIVE:
                self.edges[edge] = i32(fate)
                self.dead[self.deaths] = i32(edge)
                self.deaths += 1
                self.leave(self.edges[edge + OUT], bundle)
                self.leave(self.edges[edge + IN], bundle)
                self.leave(self.edges[edge + GROUP], bundle)

    def leave(self, bundle: i32, killed: i64) -> None:
        left = self.counts[i64(bundle)] - 1
        self.counts[i64(bundle)] = left
        self.emptied[self.pending] = bundle  # kept only if `pending` rises, to spare a branch
        self.pending += i64(left == 0) & i64(i64(bundle) != killed)

    def is_empty(self, layer: i64) -> bool:
        for group in range(self.first_group[layer], self.first_group[layer + 1]):
            if self.counts[group]:
                return False
        return True
