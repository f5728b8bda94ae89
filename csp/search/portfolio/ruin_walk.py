"""Simulated annealing on routes, whose move takes out a few strings of neighbouring stops and puts
each stop back where it costs least (SISR; Christiaens and Vanden Berghe, 2020)."""

from math import log
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.store import Store
from csp.tuning import TUNING

FAR: Final[i64] = 1 << 60  # beyond any level


@final
class WalkDimension:
    """A load or a time. An arc from i to j raises it by at least `gains[i * nodes + j]`. It is 0
    at an anchor."""

    def __init__(self, lows: list[int], highs: list[int], gains: list[int], slots: int) -> None:
        self.lows: Final = vec[i64](lows)
        self.highs: Final = vec[i64](highs)
        self.gains: Final = vec[i64](gains)
        # By slot: the least level on arrival, and the most that the rest of the route allows.
        self.early: Final = vec[i64]([0] * slots)
        self.late: Final = vec[i64]([0] * slots)


@final
class RuinWalk:
    """All the routes are one ring of *slots*: a node's own, or from `nodes` on one for the start
    of each route, which lies at its *anchor*. A stop that is left out costs its arc to itself.

    The `penalty` is more than any solution costs. A missing arc costs at least that.
    """

    def __init__(
        self,
        costs: list[int],
        nearest: list[list[int]],
        anchors: list[int],
        dimensions: list[WalkDimension],
        penalty: int,
        random: Random,
    ) -> None:
        nodes, slots = len(nearest), len(nearest) + len(anchors)
        self.nodes: Final[i64] = nodes
        self.costs: Final = vec[i64](costs)
        self.stops: Final = vec[i64]([node for node in range(nodes) if node not in anchors])
        self.nearest: Final = vec[i64]([stop for row in nearest for stop in row])
        self.node_at: Final = vec[i64](list(range(nodes)) + anchors)
        self.dimensions: Final = vec[WalkDimension](dimensions)
        self.penalty: Final[i64] = penalty
        self.random: Final = random
        self.longest_string: Final[i64] = TUNING.ruin_and_recreate.longest_string
        self.most_strings: Final[i64] = TUNING.ruin_and_recreate.most_strings
        self.blink: Final = TUNING.ruin_and_recreate.blink
        self.eager: Final = TUNING.ruin_and_recreate.eager
        ring = [*range(nodes), *range(nodes + 1, slots), nodes]
        self.after: Final = vec[i64](ring)
        self.accepted: Final = vec[i64](ring)  # `after`, before the current move
        self.best: Final = vec[i64](ring)
        self.before: Final = vec[i64]([0] * slots)
        self.start_of: Final = vec[i64]([0] * slots)  # the first slot of its route
        self.marks: Final = vec[i64](
            [-1] * slots
        )  # the last move that removed it, or cut its route
        self.waiting: Final = vec[i64]([0] * nodes)
        self.moves: i64 = 0
        self.cost: i64 = self.survey()
        self.best_cost: i64 = self.cost

    def arc(self, tail: i64, head: i64) -> i64:
        return self.node_at[tail] * self.nodes + self.node_at[head]

    def move(self, store: Store, temperature: float) -> None:
        self.moves += 1
        self.ruin()
        self.survey()
        self.recreate(store, self.random.random() < self.eager)
        cost = self.survey()
        store.spend(len(self.after) * (1 + len(self.dimensions)))
        if float(cost - self.cost) <= -temperature * log(1 - self.random.random()):
            self.cost = cost
            copy_ring(self.after, self.accepted)
            if cost < self.best_cost:
                self.best_cost = cost
                copy_ring(self.after, self.best)
        else:
            copy_ring(self.accepted, self.after)
            self.survey()

    def ruin(self) -> None:
        random, after, before = self.random, self.after, self.before
        count = len(self.stops)
        seed = self.stops[random.randrange(count)]
        strings: i64 = 1 + random.randrange(self.most_strings)
        for rank in range(count):
            stop = self.nearest[seed * count + rank]
            if after[stop] == stop:
                self.marks[stop] = self.moves
                strings -= i64(random.randrange(self.longest_string) == 0)
            elif self.marks[self.start_of[stop]] != self.moves or len(after) == self.nodes + 1:
                self.marks[self.start_of[stop]] = self.moves
                strings -= 1
                length: i64 = 1 + random.randrange(1 + random.randrange(self.longest_string))
                back: i64 = random.randrange(length)
                while back and before[stop] < self.nodes:
                    stop, back = before[stop], back - 1
                while length and stop < self.nodes:
                    following = after[stop]
                    after[before[stop]], before[following] = following, before[stop]
                    after[stop], self.marks[stop] = stop, self.moves
                    stop, length = following, length - 1
            if not strings:
                return

    def recreate(self, store: Store, is_eager: bool) -> None:
        waiting = self.waiting
        count: i64 = 0
        for stop in self.stops:
            is_due = self.marks[stop] == self.moves or self.skipping(stop) >= self.penalty
            if self.after[stop] == stop and is_due:
                place: i64 = self.random.randrange(count + 1)  # this shuffles them
                waiting[count] = waiting[place]
                waiting[place] = stop
                count += 1
        store.spend(count * len(self.after))
        for place in range(count):
            self.insert(waiting[place], self.penalty if is_eager else self.skipping(waiting[place]))

    def skipping(self, stop: i64) -> i64:
        return self.costs[self.arc(stop, stop)]

    def insert(self, stop: i64, limit: i64) -> None:
        """Insert a stop at the cheapest place where it fits, if that costs less than the limit."""
        costs, after = self.costs, self.after
        chosen: i64 = -1
        for tail in range(len(after)):
            head = after[tail]
            if head != tail or tail >= self.nodes:
                detour = costs[self.arc(tail, stop)] + costs[self.arc(stop, head)]
                detour -= costs[self.arc(tail, head)]
                if (
                    detour < limit
                    and self.fits(tail, stop, head)
                    and self.random.random() > self.blink
                ):
                    chosen, limit = tail, detour
        if chosen >= 0:
            after[stop] = after[chosen]
            after[chosen] = stop
            self.survey_route(self.start_of[chosen])

    def fits(self, tail: i64, stop: i64, head: i64) -> bool:
        for each in self.dimensions:
            level = max(each.early[tail] + each.gains[self.arc(tail, stop)], each.lows[stop])
            if level > min(each.highs[stop], each.late[head] - each.gains[self.arc(stop, head)]):
                return False
        return True

    def survey(self) -> i64:
        """Bring all that follows from `after` up to date, and return the cost."""
        cost: i64 = 0
        for stop in self.stops:
            if self.after[stop] == stop:
                cost += self.skipping(stop)
        for start in range(self.nodes, len(self.after)):
            cost += self.survey_route(start)
        return cost

    def survey_route(self, start: i64) -> i64:
        after, before = self.after, self.before
        cost: i64 = 0
        end = start
        while True:
            tail, end = end, after[end]
            before[end], self.start_of[tail] = tail, start
            cost += self.costs[self.arc(tail, end)]
            if end >= self.nodes:
                break
        for each in self.dimensions:
            stop = after[start]
            while stop != end:
                reached = each.early[before[stop]] + each.gains[self.arc(before[stop], stop)]
                if reached > each.highs[stop]:  # a short cut may take longer than the detour did
                    cost += self.penalty
                each.early[stop] = min(max(reached, each.lows[stop]), each.highs[stop])
                stop = after[stop]
            stop = before[end]
            while stop != start:
                allowed = each.late[after[stop]] - each.gains[self.arc(stop, after[stop])]
                each.late[stop] = max(min(allowed, each.highs[stop]), -FAR)
                stop = before[stop]
        return cost

    def best_arcs(self) -> list[tuple[int, int]]:
        slots = list(self.stops) + list(range(self.nodes, len(self.best)))
        return [(self.node_at[slot], self.node_at[self.best[slot]]) for slot in slots]


def copy_ring(source: vec[i64], target: vec[i64]) -> None:
    for slot in range(len(source)):
        target[slot] = source[slot]
