"""An automaton unrolled into a layered graph (Pesant, 2004), also known as a decision diagram."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from csp._override import override
from csp.engine.atom import Relation, satisfies
from csp.engine.bits import ONE, WORD, lowest, popcount, shifted
from csp.engine.cells import Cell
from csp.engine.holes import SparseHoles
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.propagators.binary import SCAN_LIMIT
from csp.propagators.extensional.automaton import Automaton
from csp.propagators.extensional.diagram import ABOVE, ALIVE, BELOW, GROUP, IN, LABEL, OUT, Diagram
from csp.relaxation.linear_model import LinearModel

UNSEEN: Final[i64] = 0
UNKNOWN: Final[i64] = -1


def signature(x: IntVar) -> i64:
    """A positive number that changes whenever the domain does, if there is a cheap one."""
    if x.bits:
        return x.bits
    return UNKNOWN if isinstance(x.holes, SparseHoles) else x.size()


@final
class LayeredGraph(Propagator):
    """The variables spell a path through the layers. Domain consistent.

    An edge dies with its label, or with the last edge on either side of it. A run therefore
    costs one test for each variable, and a step for each edge that dies.
    """

    def __init__(self, members: list[Shifted], automaton: Automaton, diagram: Diagram) -> None:
        places: dict[IntVar, int] = {}
        for place, member in enumerate(members):
            if not member.var.is_fixed():
                places[member.var] = -1 if member.var in places else place
        super().__init__(places, priority=Priority.SLOW, idempotent=-1 not in places.values())
        self.places: Final = places  # -1 for a variable that is repeated
        self.automaton: Final = automaton
        self.diagram: Final = diagram
        # By layer:
        self.members: Final = vec[Shifted](members)
        self.xs: Final = vec[IntVar]([each.var for each in members])
        self.seen: Final = vec[Cell]([Cell(UNSEEN) for _each in members])  # the last `signature`
        self.listed_in: Final = vec[i64]([0] * len(members))  # the last run that put it in `dirty`
        self.dirty: Final = vec[i64]([0] * len(members))  # those that may have unsupported values
        self.dirtied: i64 = 0
        self.stamp: i64 = 0  # a number for the current run or explanation
        self.failed: i64 = -1  # the layer that has lost all of its edges
        self.symbols: Final = vec[i64]([0] * automaton.width)
        # For reasons: a queue of bundles, and by bundle the stamp of the last that visited it.
        self.frontier: Final = vec[i32]([0] * len(diagram.counts))
        self.visited: Final = vec[i64]([0] * len(diagram.counts))

    @override
    def propagate(self, store: Store) -> bool:
        diagram = self.diagram
        diagram.restore()
        self.stamp += 1
        self.dirtied, self.failed = 0, -1
        for layer in range(len(self.xs)):
            now = signature(self.xs[layer])
            seen: i64 = self.seen[layer].value
            if now != seen or now == UNKNOWN:
                store.set(self.seen[layer], now)
                # The bounds of a huge domain can move onto values that are no symbols.
                if seen == UNSEEN or not self.xs[layer].bits:
                    self.mark_dirty(layer)
                self.read(store, layer)
        self.cascade()
        diagram.commit(store)
        if self.failed >= 0:
            return False
        while self.dirtied:
            self.dirtied -= 1
            if not self.prune(store, self.dirty[self.dirtied]):
                return False
        return True

    def mark_dirty(self, layer: i64) -> None:
        if self.listed_in[layer] != self.stamp:
            self.listed_in[layer] = self.stamp
            self.dirty[self.dirtied] = layer
            self.dirtied += 1

    def read(self, store: Store, layer: i64) -> None:
        """Kill the edges of which the layer's variable has lost the whole label."""
        diagram = self.diagram
        self.automaton.read(self.members[layer], self.symbols)
        store.spend(len(self.automaton.symbols))
        for group in range(diagram.first_group[layer], diagram.first_group[layer + 1]):
            if not diagram.masks[group] & self.symbols[diagram.words[group]]:
                diagram.kill(group, LABEL)
        if self.failed < 0 and diagram.is_empty(layer):
            self.failed = layer

    def cascade(self) -> None:
        diagram = self.diagram
        done: i64 = 0
        while done < diagram.pending and self.failed < 0:
            bundle = i64(diagram.emptied[done])
            done += 1
            if bundle >= len(diagram.layers):
                diagram.kill(bundle ^ 1, ABOVE if bundle & 1 else BELOW)
            elif diagram.is_empty(diagram.layers[bundle]):
                self.failed = diagram.layers[bundle]
            else:
                self.mark_dirty(diagram.layers[bundle])

    def clear_symbols(self) -> None:
        for word in range(len(self.symbols)):
            self.symbols[word] = 0

    def prune(self, store: Store, layer: i64) -> bool:
        """Keep only the values that are on a live edge."""
        automaton, diagram, x = self.automaton, self.diagram, self.xs[layer]
        self.clear_symbols()
        for group in range(diagram.first_group[layer], diagram.first_group[layer + 1]):
            self.symbols[diagram.words[group]] |= diagram.masks[group] * i64(
                diagram.counts[group] > 0
            )
        if self.symbols[0]:
            return True
        before, offset = signature(x), self.members[layer].offset
        if automaton.is_dense and x.bits:
            kept = shifted(self.symbols[1], automaton.symbols[0] - offset - x.base)
            if not store.keep_bits(x, kept):
                return False
        elif not self.prune_by_value(store, x, offset):
            return False
        # A repeated variable may have been pruned by another layer, which this one has yet to see.
        seen: i64 = self.seen[layer].value
        if before == seen and before != signature(x):
            store.set(self.seen[layer], signature(x))
        return True

    def prune_by_value(self, store: Store, x: IntVar, offset: i64) -> bool:
        """A huge domain loses values only at its bounds."""
        automaton, found = self.automaton, self.symbols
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
        if x.size_up_to(limit) <= limit:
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
        start: i64 = self.failed if reason.var is None else self.places[reason.var]
        if start < 0:
            return False
        self.stamp += 1
        suspects = self.suspect(reason, start)
        for side in range(2):
            step = BELOW if side else ABOVE
            layer, first, end = start, i64(0), suspects
            following = suspects
            while first < end:
                self.gather(reason, first, end)
                self.cite_symbols(reason, self.members[layer])
                first, end = following, self.follow(first, end, following, step)
                layer, following = layer + step, end
        return True

    def suspect(self, reason: Reason, layer: i64) -> i64:
        """Put at the start of `frontier` the groups that go against the claim, and count them.
        Symbols that had been lost already are cited instead."""
        automaton, diagram, member = self.automaton, self.diagram, self.members[layer]
        value = reason.value + member.offset
        self.clear_symbols()
        self.symbols[0] = 1
        if reason.var is not None and reason.relation == Relation.NE:
            rank: i64 = automaton.ranks.get(value, -1)
            if rank >= 0:
                self.symbols[1 + rank // WORD] = ONE << rank % WORD
        elif reason.var is not None:
            for rank in range(len(automaton.symbols)):
                symbol = automaton.symbols[rank]
                is_against = not satisfies(symbol, reason.relation, value)
                if is_against and not member.cite(reason, Relation.NE, symbol):
                    self.symbols[1 + rank // WORD] |= ONE << rank % WORD
        count: i64 = 0
        for group in range(diagram.first_group[layer], diagram.first_group[layer + 1]):
            if reason.var is None or diagram.masks[group] & self.symbols[diagram.words[group]]:
                self.frontier[count] = i32(group)
                count += 1
        return count

    def gather(self, reason: Reason, first: i64, end: i64) -> None:
        """Put in `symbols` the labels whose loss killed edges of these bundles of `frontier`."""
        diagram = self.diagram
        self.clear_symbols()
        for place in range(first, end):
            bundle = i64(self.frontier[place])
            reason.store.spend(3 * i64(diagram.starts[bundle + 1] - diagram.starts[bundle]))
            for index in range(i64(diagram.starts[bundle]), i64(diagram.starts[bundle + 1])):
                edge = i64(diagram.members[index])
                if i64(diagram.edges[edge]) == LABEL:
                    group = i64(diagram.edges[edge + GROUP])
                    self.symbols[diagram.words[group]] |= diagram.masks[group]

    def follow(self, first: i64, end: i64, following: i64, step: i64) -> i64:
        """Queue, from `following` on, the bundles whose death killed the edges that `symbols`
        does not account for. Returns the new end of the queue."""
        diagram = self.diagram
        for place in range(first, end):
            bundle = i64(self.frontier[place])
            for index in range(i64(diagram.starts[bundle]), i64(diagram.starts[bundle + 1])):
                edge = i64(diagram.members[index])
                if i64(diagram.edges[edge]) == step:
                    group = i64(diagram.edges[edge + GROUP])
                    killer = i64(diagram.edges[edge + (OUT if step == ABOVE else IN)]) ^ 1
                    is_open = diagram.masks[group] & ~self.symbols[diagram.words[group]]
                    if is_open and self.visited[killer] != self.stamp:
                        self.visited[killer] = self.stamp
                        self.frontier[following] = i32(killer)
                        following += 1
        return following

    def cite_symbols(self, reason: Reason, member: Shifted) -> None:
        """Cite the loss of `symbols`, and add to them what else the atoms rule out."""
        automaton, found = self.automaton, self.symbols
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

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        """A table for each layer, between detached variables for the nodes on its two sides."""
        before: IntVar | None = None
        for layer, x in enumerate(self.xs) if model.may_extend() else []:
            steps = self.live_steps(layer, model.most_table_rows) if model.room > 0 else []
            model.store.spend(20 + 10 * len(steps))
            tails, heads = _ranks(steps, 0), _ranks(steps, 2)
            after = IntVar(-1, 0, max(len(heads) - 1, 0))
            rows = [[tails[tail], value, heads[head]] for tail, value, head in steps]
            model.add_table([before or IntVar(-1, 0, max(len(tails) - 1, 0)), x, after], rows)
            before = after if steps else None

    def live_steps(self, layer: i64, most: int) -> list[list[int]]:
        """A node, a value and the next node for each live step in a layer; none if over `most`."""
        diagram, member = self.diagram, self.members[layer]
        diagram.restore()
        steps: list[list[int]] = []
        for group in range(diagram.first_group[layer], diagram.first_group[layer + 1]):
            word, mask = diagram.words[group], diagram.masks[group]
            if not word and diagram.counts[group] and member.var.size() > most:
                return []
            bits = [bit for bit in range(int(WORD)) if word and mask >> bit & 1]
            values: list[int] = [self.automaton.symbol(word, bit) - member.offset for bit in bits]
            if not word and diagram.counts[group]:
                values = member.var.values()
            for index in range(i64(diagram.starts[group]), i64(diagram.starts[group + 1])):
                edge = i64(diagram.members[index])
                if i64(diagram.edges[edge]) == ALIVE:
                    tail, head = int(diagram.edges[edge + OUT]), int(diagram.edges[edge + IN])
                    steps += [[tail // 2, v, head // 2] for v in values if member.var.contains(v)]
                    if len(steps) > most:
                        return []
        return steps


def _ranks(rows: list[list[int]], place: int) -> dict[int, int]:
    return {value: rank for rank, value in enumerate(sorted({row[place] for row in rows}))}
