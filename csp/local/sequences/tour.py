"""The neighbourhood of a circuit or of routes. The screen proposes, and the evaluator decides."""

from typing import Any, Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.flat.items import Item
from csp.local.cells import Cell, Decision, Form
from csp.local.neighbourhood import Neighbourhood
from csp.local.network import Network
from csp.local.sequences import stretches
from csp.local.sequences.followers import Derived, Follower, Label, Level
from csp.local.sequences.lifting import Lifter
from csp.local.sequences.probing import Prober
from csp.local.sequences.ring import Ring
from csp.local.sequences.ruin import Ruin
from csp.local.sequences.selectors import Selector, attach_all
from csp.local.sequences.wheel import Wheel
from csp.tuning import TUNING

# The kinds of move, besides ruin and recreate:
RELOCATE: Final[i64] = 0
EXCHANGE: Final[i64] = 1
JOIN: Final[i64] = 2
REINSERT: Final[i64] = 3
REROUTE: Final[i64] = 4
DELAY: Final[i64] = 5
KINDS: Final[i64] = 6


@final
class Tour(Neighbourhood):
    """While the screen finds fault with the ring, as when a stop fits nowhere, the screen alone
    judges the moves, and a cell of this class stays broken."""

    def __init__(
        self,
        ring: Ring,
        successors: list[Selector],
        predecessors: list[Selector],
        followers: list[Follower],
        banned: set[int],
        kept: list[Item],
        reader: Any = None,
    ) -> None:
        """`banned` has arcs that the selectors allow, but no solution has. The screen's costs come
        from the `Reader` of `reading.py` if there is one, and else from probing."""
        owned = [x for each in successors + predecessors for x in each.variables]
        super().__init__(owned + [x for each in followers for x in each.roots.values()], kept)
        self.ring: Final = ring
        self.successors: Final = vec[Selector](successors)
        self.predecessors: Final = vec[Selector](predecessors)  # if the model has them
        self.followers: Final = vec[Follower](followers)
        self.labels: Final = [each for each in followers if isinstance(each, Label)]
        self.levels: Final = [each for each in followers if isinstance(each, Level)]
        self.banned: Final = banned
        self.reader = reader
        self.wheel: Final = Wheel(KINDS)
        self.unfinished: Final = Decision(0, 1, [])
        self.agreements: i64 = 0  # trials in a row whose cost the screen has foretold
        self.is_ruin = False  # the last move
        self.trusted: Final[i64] = TUNING.sequences.trusted
        self.lifting_rounds: Final[i64] = TUNING.sequences.lifting_rounds
        self.longest: Final[i64] = TUNING.sequences.longest_stretch
        self.blink: Final = TUNING.sequences.blink
        self.ruin: Ruin | None = None  # until it starts
        self.ruin_chance = 0.0
        self.typical = 0.0  # the cost of an arc

    @override
    def attach(self, network: Network) -> None:
        self.evaluator = network.evaluator
        self.objective: Cell = network.objective or Decision(0, 0, [])
        self.node_of = attach_all(list(self.successors), network)
        self.node_of.update(attach_all(list(self.predecessors), network))
        for follower in self.followers:
            follower.attach(network)
            for node in follower.roots:
                self.node_of[follower.decisions[node]] = node
        self.unfinished.is_owned = True
        network.restrict(network.sum(Form().add_term(1, network.add(self.unfinished))), 0, 0)
        wide = TUNING.scheduling.fewest_times
        self.times = [x for x in network.decisions.values() if not x.is_owned and x.size() >= wide]
        levels = [each.decisions[node] for each in self.levels for node in each.roots]
        for each in self.followers:
            if isinstance(each, Derived) and each.dimension is not None:
                levels += [each.decisions[node] for node in each.roots]
        if self.reader is not None:
            self.reader.attach(network)
        self.lifter = Lifter(network.evaluator, self.times + levels)

    # Starting

    @override
    def start(self, random: Random) -> bool:
        ring, ruin = self.ring, self.ruin
        if ruin is None:
            source, self.reader = self.reader, None
            if source is None:
                source = Prober(self.evaluator, self.objective, ring, self.labels, self.levels)
            if not source.fill(list(self.successors), list(self.predecessors), self.banned):
                return False
            ruin = self.ruin = Ruin(ring, source.nearest(), self.evaluator.store, random)
            tuning = TUNING.sequences
            self.ruin_chance = tuning.ruin_chance if source.has_costs else tuning.blind_ruin_chance
            self.typical = source.typical
        is_given = self.read_ring()
        if not is_given:
            ruin.recreate(0.0, -1)
        ring.keep()
        self.evaluator.assign(self.unfinished, i64(not ring.is_whole()))
        self.evaluator.settle()
        if ring.is_whole() and (self.evaluator.broken_count or not is_given):
            self.write_ring()
        return True

    def read_ring(self) -> bool:
        """Take the routes from the decisions, as far as they make sense. Returns whether all do."""
        ring = self.ring
        heads = [each.value() for each in self.successors]
        anchors = [ring.node_at[start] for start in range(ring.nodes, ring.slots)]
        unseen, starts = set(ring.stops), list(range(int(ring.nodes), int(ring.slots)))
        for stop in ring.stops:
            ring.link(stop, stop)
        has_depot = ring.has_depot
        if has_depot:
            firsts = self.firsts_by_route(sorted(unseen.difference(heads)), heads)
        else:
            firsts = [heads[anchor] for anchor in anchors]
        for route, start in enumerate(starts):
            tail, stop = start, firsts[route]
            while stop in unseen:
                unseen.remove(stop)
                ring.link(tail, stop)
                tail, stop = stop, heads[stop]
            ring.link(tail, starts[(route + 1) % len(starts)])
        ring.survey()
        self.evaluator.store.spend(40 * ring.slots)
        if not ring.is_whole() and 2 * len(unseen) > len(ring.stops):  # no routes to speak of
            for route, start in enumerate(starts):
                ring.link(start, starts[(route + 1) % len(starts)])
            for stop in ring.stops:
                ring.link(stop, stop)
            ring.survey()
        slots = list(ring.stops) + ([] if has_depot else starts)
        is_same = all(heads[ring.node_at[x]] == ring.node_at[ring.after[x]] for x in slots)
        for node in range(len(self.predecessors)):
            tail = self.predecessors[node].value()
            is_first = has_depot and node in firsts
            if has_depot:
                is_same = is_same and is_first == (tail == anchors[0])
            else:
                is_same = is_same and 0 <= tail < ring.nodes and heads[tail] == node
        return is_same and ring.is_whole()

    def firsts_by_route(self, firsts: list[int], heads: list[int]) -> list[int]:
        """The first stop of each route, or -1. If possible a stop gets its vehicle's route."""
        ring = self.ring
        found = [-1] * (ring.slots - ring.nodes)
        ends = [ring.node_at[ring.nodes + (x + 1) % len(found)] for x in range(len(found))]
        anchors = set(ends)
        for first in firsts[: len(found)]:
            free = [route for route in range(len(found)) if found[route] < 0]
            end = first
            for _ in ring.stops:
                if end in anchors or not 0 <= end < len(heads):
                    break
                end = heads[end]
            free = [x for x in free if ends[x] == end] or free
            for label in self.labels:
                name = label.decisions[first].value
                free = [x for x in free if label.name(ring, ring.nodes + x, first) == name] or free
            found[free[0]] = first
            self.evaluator.store.spend(10 * len(found))
        return found

    def write_ring(self) -> None:
        ring, evaluator = self.ring, self.evaluator
        for slot in [*ring.stops, *range(ring.nodes, ring.slots)]:
            node, head = ring.node_at[slot], ring.node_at[ring.after[slot]]
            if self.successors[node].allows(head):
                self.successors[node].reset(evaluator, head)
            if len(self.predecessors):
                self.predecessors[head].reset(evaluator, node)
        for start in range(ring.nodes, ring.slots):
            for follower in self.followers:
                follower.carry(evaluator, ring, start)
        for stop in ring.stops:
            if ring.is_out(stop):
                for follower in self.followers:
                    follower.leave(evaluator, stop)
        evaluator.assign(self.unfinished, 0)
        self.lifter.lift(ring.slots)

    # Moving

    @override
    def propose(self, random: Random, focus: Decision | None, allowance: float) -> bool:
        ring, ruin, evaluator = self.ring, self.ruin, self.evaluator
        assert ruin is not None
        ring.undo()
        stop = ring.stops[random.randrange(len(ring.stops))]
        if not ring.is_whole():
            self.complete(ruin, stop, random)
            return False
        if focus is not None:
            node: i64 = self.node_of.get(focus, stop)
            stop = node if ruin.near(node, 0) == node else stop  # an anchor is in no row
        self.is_ruin = random.random() < self.ruin_chance
        if self.is_ruin:
            if random.randrange(50) or ring.slots == ring.nodes + 1:
                ruin.take_strings(stop)
            else:
                ruin.take_route(stop)
            ruin.recreate(self.blink, -1)
        elif self.wheel.spin(random, 0) == DELAY:
            return self.delay(stop, random)
        elif not self.move_a_little(ruin, stop, random):
            return False
        evaluator.work += ring.work + 2 * ring.touched_count
        ring.work = 0
        foretold = ring.cost - ring.accepted_cost
        is_trusted = self.agreements >= self.trusted and not evaluator.broken_count
        if not ring.is_whole() or (is_trusted and float(foretold) > allowance):
            return False
        before = self.objective.value
        if not self.assign(random):
            return False
        evaluator.settle()
        if not evaluator.broken_count:
            self.agreements = (
                self.agreements + 1 if self.objective.value - before == foretold else 0
            )
        return True

    def complete(self, ruin: Ruin, stop: i64, random: Random) -> None:
        """One step of annealing by the screen alone, towards a ring without faults."""
        ring = self.ring
        ruin.take_strings(stop)
        ruin.recreate(random.random() * random.random(), -1)
        if float(ring.cost - ring.accepted_cost) <= self.typical / (1 - random.random()):
            ring.keep()
            if ring.is_whole():
                self.write_ring()
                self.evaluator.keep()

    def move_a_little(self, ruin: Ruin, stop: i64, random: Random) -> bool:
        ring, kind = self.ring, self.wheel.last
        if kind in (REINSERT, REROUTE) or ring.is_out(stop):
            shunned = ring.start_of[stop] if kind == REROUTE else -1
            ruin.take_stop(stop)
            ruin.recreate(random.random(), shunned)
            return True
        # Mostly a near stop, but any rank can come up, and so can the start of a route.
        other = ruin.near(stop, int(float(len(ring.stops)) ** random.random()) % len(ring.stops))
        if not random.randrange(8):
            other = ring.nodes + random.randrange(ring.slots - ring.nodes)
        if other == stop:
            return False
        length: i64 = 1 + random.randrange(1 + random.randrange(self.longest))
        if ring.is_out(other):
            ruin.put(other, stop)
            if kind == EXCHANGE:
                ruin.take(stop)
        elif kind == RELOCATE:
            stretches.relocate(ring, stop, length, other, not random.randrange(3))
        elif kind == EXCHANGE and other < ring.nodes:
            stretches.exchange(ring, stop, length, other, 1 + random.randrange(length))
        else:
            stretches.join(ring, stop, other)
        ring.survey()
        for place in range(ring.touched_count):
            slot = ring.touched[place]
            stop = ring.after[slot]
            while stop < ring.nodes <= slot:
                if not ring.keeps_ties(stop, ring.before[stop]):
                    return False
                stop = ring.after[stop]
        return True

    def delay(self, stop: i64, random: Random) -> bool:
        """Another time at a stop, for rules that want some waiting, until its route changes."""
        if not self.levels:
            return False
        x = self.levels[random.randrange(len(self.levels))].decisions[stop]
        if x.low == x.high:
            return False
        step: i64 = int(float(x.high - x.low) ** random.random())
        self.evaluator.assign(x, x.nearest(x.value + (step if random.randrange(4) else -step)))
        self.lifter.lift(self.ring.slots)
        self.evaluator.settle()
        return self.evaluator.broken_count <= len(self.evaluator.broken)

    def assign(self, random: Random) -> bool:
        """Give the evaluator what the move has changed. Returns whether it has changed anything."""
        ring, evaluator = self.ring, self.evaluator
        is_changed = False
        for place in range(ring.touched_count):
            slot = ring.touched[place]
            if ring.after[slot] != ring.accepted[slot]:
                is_changed = True
                node, head = ring.node_at[slot], ring.node_at[ring.after[slot]]
                if self.successors[node].allows(head):  # a depot has no successor of its own
                    self.successors[node].change(evaluator, ring.node_at[ring.accepted[slot]], head)
                if len(self.predecessors):
                    self.predecessors[head].reset(evaluator, node)
        if not is_changed:
            return False
        for place in range(ring.touched_count):
            if ring.touched[place] >= ring.nodes:
                for follower in self.followers:
                    follower.carry(evaluator, ring, ring.touched[place])
            elif ring.is_out(ring.touched[place]):
                for follower in self.followers:
                    follower.leave(evaluator, ring.touched[place])
        if self.times and random.randrange(2):
            for x in self.times:
                evaluator.assign(x, x.low)
        self.lifter.lift(ring.slots if self.times else self.lifting_rounds)
        return True

    @override
    def accept(self) -> None:
        self.ring.keep()
        if not self.is_ruin:
            self.wheel.reward()
