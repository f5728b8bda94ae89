"""An automaton unrolled into a layered graph (Pesant, 2004), also known as a decision diagram."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation, satisfies
from csp.engine.bits import FULL, ONE, WORD, lowest, popcount, shifted
from csp.engine.cells import Cell
from csp.engine.holes import SparseHoles
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.binary import SCAN_LIMIT
from csp.propagators.extensional.automaton import Automaton
from csp.propagators.shifted import Shifted
from csp.propagators.sizes import size_up_to

# Why an edge died. The last two are also the direction in which to look for the reason.
LABEL: Final[i64] = 0  # its variable has lost all of its symbols
ABOVE: Final[i64] = -1  # no path leads to it from the start
BELOW: Final[i64] = 1  # none leads from it to the end


@final
class Layer:
    """The edges that read one variable, as a sparse set: the first `size` of them are alive."""

    def __init__(self, member: Shifted, edges: vec[i64]) -> None:
        self.member: Final = member
        self.var: Final = member.var
        self.edges: Final = edges
        self.causes: Final = vec[i64]([LABEL] * len(edges))  # by place, of the dead ones
        self.size: Final = Cell(len(edges))
        self.seen: Final = Cell(0)  # the `signature` that the live edges agree with
        self.old_size: i64 = 0  # before the current run
        self.root_size: i64 = len(edges)
        self.is_dirty = False  # whether its variable may have values without support

    def signature(self) -> i64:
        """A number that changes whenever the domain does, or -1 if there is no cheap one."""
        x = self.var
        if x.bits:
            return x.bits
        return i64(-1) if isinstance(x.holes, SparseHoles) else x.size()


@final
class LayeredGraph(Propagator):
    """The variables spell a path through the layers. Domain consistent.

    A run visits only the layers whose variable has changed, and their neighbours for as long as
    states die: first downwards, then upwards.
    """

    def __init__(self, members: list[Shifted], automaton: Automaton, edges: list[vec[i64]]) -> None:
        places: dict[IntVar, int] = {}
        for place, member in enumerate(members):
            if not member.var.is_fixed():
                places[member.var] = -1 if member.var in places else place
        super().__init__(places, priority=Priority.SLOW, idempotent=-1 not in places.values())
        self.places: Final = places  # -1 for a variable that is repeated
        self.automaton: Final = automaton
        self.layers: Final = vec[Layer]([Layer(x, edges[k]) for k, x in enumerate(members)])
        # Two sets of states, for both sides of a layer: a member's entry holds the set's stamp.
        self.marks: Final = vec[i64]([0] * (2 * automaton.states))
        self.stamp: i64 = 1
        # Two sets of symbols:
        self.present: Final = vec[i64]([0] * automaton.width)
        self.found: Final = vec[i64]([0] * automaton.width)

    @override
    def propagate(self, store: Store) -> bool:
        layers = self.layers
        is_cut = False  # whether the layer before has lost a state
        for layer in layers:
            signature, seen = layer.signature(), i64(layer.seen.value)
            layer.old_size = layer.size.value
            has_changed = signature != seen or signature < 0
            # The bounds of a huge domain can move onto values that are no symbols.
            layer.is_dirty = not seen or (has_changed and not layer.var.bits)
            if has_changed:
                store.set(layer.seen, signature)
                self.automaton.read(layer.member, self.present)
            if has_changed or is_cut:
                is_cut = self.sweep(store, layer, ABOVE, is_cut, has_changed)
                if not layer.size.value:
                    return False
        is_cut = False
        for place in range(len(layers) - 1, -1, -1):
            layer = layers[place]
            if layer.is_dirty or is_cut:
                is_cut = self.sweep(store, layer, BELOW, is_cut, False)
                if layer.is_dirty and not self.prune(store, layer):
                    return False
                if not store.depth():
                    layer.root_size = layer.size.value
        return True

    def sweep(self, store: Store, layer: Layer, side: i64, is_cut: bool, reads: bool) -> bool:
        """Kill the edges whose state on this side is not marked, if `is_cut`, and those that have
        no `present` symbol, if it `reads`. Mark the states on the other side, and gather the
        symbols in `found`. Returns whether a state there has lost its last edge."""
        automaton, edges, marks, found = self.automaton, layer.edges, self.marks, self.found
        near = automaton.tails if side == ABOVE else automaton.heads
        far = automaton.heads if side == ABOVE else automaton.tails
        words, masks, present = automaton.words, automaton.masks, self.present
        old = self.stamp
        self.stamp = new = old + 1
        self.clear_found()
        size: i64 = layer.size.value
        store.spend(size + len(found))
        for place in range(size - 1, -1, -1):
            edge = edges[place]
            word, mask = words[edge], masks[edge]
            if is_cut and marks[2 * near[edge] + (old & 1)] != old:
                cause = side
            elif reads and not mask & present[word]:
                cause = LABEL
            else:
                marks[2 * far[edge] + (new & 1)] = new
                found[word] |= mask
                continue
            size -= 1
            edges[place] = edges[size]
            edges[size] = edge
            layer.causes[size] = cause
        if size != layer.size.value:
            store.set(layer.size, size)
            layer.is_dirty = True
        for place in range(size, layer.old_size):
            is_lost = marks[2 * far[edges[place]] + (new & 1)] != new
            if is_lost and layer.causes[place] != -side:
                return True
        return False

    def clear_found(self) -> None:
        for word in range(len(self.found)):
            self.found[word] = 0

    def prune(self, store: Store, layer: Layer) -> bool:
        """Keep only the values in `found`."""
        automaton, x = self.automaton, layer.var
        if self.found[0]:
            return True
        signature = layer.signature()
        if automaton.is_dense and x.bits:
            gap = automaton.symbols[0] - layer.member.offset - x.base
            if not store.keep_bits(x, shifted(self.found[1], gap)):
                return False
        elif not self.prune_by_value(store, x, layer.member.offset):
            return False
        # A repeated variable may have been pruned by another layer, which this one has yet to see.
        if signature == layer.seen.value and signature != layer.signature():
            store.set(layer.seen, layer.signature())
        return True

    def prune_by_value(self, store: Store, x: IntVar, offset: i64) -> bool:
        """A huge domain loses values only at its bounds."""
        automaton, found = self.automaton, self.found
        kept: list[int] = []
        store.spend(5 * len(automaton.symbols))
        for word in range(1, len(found)):
            rest = found[word]
            while rest:
                value = automaton.symbol(word, lowest(rest)) - offset
                if x.contains(value):
                    kept.append(value)
                rest &= rest - 1
        if not kept or not store.clamp(x, kept[0], kept[-1]):
            return False
        limit = SCAN_LIMIT + len(automaton.symbols)
        if size_up_to(x, limit) <= limit:
            value = x.min
            for following in kept:
                while value < following:
                    store.remove(x, value)
                    value = x.after(value)
                value = x.after(value)
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        """Follow the edges that go against the claim, upwards and downwards, to the lost values
        that cut them off (Gange, Stuckey and Szymanek, 2011)."""
        layers = self.layers
        start: i64 = 0
        if reason.var is None:
            while start < len(layers) and layers[start].size.value:
                start += 1
        else:
            start = self.places[reason.var]
        if not 0 <= start < len(layers):
            return False
        self.suspect(reason, layers[start].member)
        for side in (ABOVE, BELOW):
            place = start
            while self.trace(reason, layers[place], side, place == start):
                place += side
        return True

    def suspect(self, reason: Reason, member: Shifted) -> None:
        """Put in `present` the symbols that go against the claim, and cite those already lost."""
        automaton, present = self.automaton, self.present
        for word in range(len(present)):
            present[word] = FULL * i64(reason.var is None or word == 0)
        if reason.var is None:
            return
        value = reason.value + member.offset
        if reason.relation == Relation.NE:
            rank: i64 = automaton.ranks.get(value, -1)
            if rank >= 0:
                present[1 + rank // WORD] = ONE << rank % WORD
            return
        for rank in range(len(automaton.symbols)):
            symbol = automaton.symbols[rank]
            is_against = not satisfies(symbol, reason.relation, value)
            if is_against and not member.cite(reason, Relation.NE, symbol):
                present[1 + rank // WORD] |= ONE << rank % WORD

    def trace(self, reason: Reason, layer: Layer, side: i64, is_first: bool) -> bool:
        """Account for the dead edges at the marked states, or in the first layer for those with a
        `present` symbol. Returns whether that takes states on this side, which it then marks."""
        automaton, edges, marks, found = self.automaton, layer.edges, self.marks, self.found
        near = automaton.heads if side == ABOVE else automaton.tails
        far = automaton.tails if side == ABOVE else automaton.heads
        words, masks, present = automaton.words, automaton.masks, self.present
        old = self.stamp
        self.stamp = new = old + 1
        self.clear_found()
        first: i64 = layer.size.value
        reason.store.spend(layer.root_size - first)
        goes_on = False
        for cause in (LABEL, side):
            for place in range(first, layer.root_size):
                if layer.causes[place] != cause:
                    continue
                edge = edges[place]
                if is_first:
                    symbols = masks[edge] & present[words[edge]]
                else:
                    symbols = masks[edge] * i64(marks[2 * near[edge] + (old & 1)] == old)
                if cause == LABEL:
                    found[words[edge]] |= symbols
                elif symbols & ~found[words[edge]]:
                    marks[2 * far[edge] + (new & 1)] = new
                    goes_on = True
            if cause == LABEL:
                self.cite_found(reason, layer.member)
        return goes_on

    def cite_found(self, reason: Reason, member: Shifted) -> None:
        """Cite the loss of the symbols in `found`, and add those that the atoms rule out too."""
        automaton, found = self.automaton, self.found
        count: i64 = 0
        for rest in found:
            count += popcount(rest)
        if count > 1 and reason.is_fixed(member.var):
            reason.add(member.var, Relation.EQ, member.var.min)
            automaton.read(member, found)
            for word in range(len(found)):
                found[word] = ~found[word]
            return
        for word in range(1, len(found)):
            rest = found[word]
            while rest:
                reason.add(
                    member.var, Relation.NE, automaton.symbol(word, lowest(rest)) - member.offset
                )
                rest &= rest - 1

    def live_steps(self, place: i64, most: int) -> list[list[int]]:
        """A layer's state, value and next state for each way through; none if more than `most`."""
        automaton, layer = self.automaton, self.layers[place]
        steps: list[list[int]] = []
        for index in range(layer.size.value):
            edge, values = layer.edges[index], []
            word, rest = automaton.words[edge], automaton.masks[edge]
            if not word:
                if layer.var.size() > most:
                    return []
                values = layer.var.values()
            while word and rest:
                values.append(automaton.symbol(word, lowest(rest)) - layer.member.offset)
                rest &= rest - 1
            tail, head = automaton.tails[edge], automaton.heads[edge]
            steps += [[tail, value, head] for value in values if layer.var.contains(value)]
            if len(steps) > most:
                return []
        return steps
