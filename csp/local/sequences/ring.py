"""A set of routes, with what arcs, loads and times alone say about it.

This *screen* is much cheaper than the evaluator, and can judge routes that lack some stops.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

FAR: Final[i64] = 1 << 60  # beyond any level
NO_GAIN: Final[i64] = -2 * FAR  # the gain of an arc that says nothing about a dimension


@final
class Dimension:
    """A load or a time. An arc from i to j raises its *level* by at least `gains[i * nodes + j]`.
    A node without a level counts as being at 0."""

    def __init__(self, lows: list[int], highs: list[int], gains: vec[i64], slots: int) -> None:
        self.lows: Final = vec[i64](lows)
        self.highs: Final = vec[i64](highs)
        self.gains: Final = gains
        self.least_gains: Final = least_into_each(gains, len(lows))
        self.ceilings: Final = vec[i64]([FAR] * slots)  # by start: for all the stops of its route
        # By slot: the least level on arrival, and the most that the rest of the route allows.
        self.early: Final = vec[i64]([0] * slots)
        self.late: Final = vec[i64]([0] * slots)
        self.level: i64 = 0  # scratch space for an insertion


def least_into_each(gains: vec[i64], nodes: i64) -> vec[i64]:
    least = vec[i64]([FAR] * nodes)
    for tail in range(nodes):
        for head in range(nodes):
            if head != tail:
                least[head] = min(least[head], gains[tail * nodes + head])
    return least


@final
class Knapsack:
    """A limit on the sum of the demands of one route's stops."""

    def __init__(self, demands: list[int], capacity: int) -> None:
        self.demands: Final = vec[i64](demands)
        self.capacity: Final[i64] = capacity
        self.room: i64 = capacity


@final
class Tie:
    """What a stop must observe about another: to share its route, and on one route to come
    before it (-1) or after it (1)."""

    def __init__(self, other: int, is_together: bool, side: int) -> None:
        self.other: Final[i64] = other
        self.is_together: Final = is_together
        self.side: Final[i64] = side


@final
class Ring:
    """All the routes are one ring of *slots*: a node's own, or from `nodes` on one for the *start*
    of each route, which lies at its *anchor*. A stop that is left out costs its arc to itself.

    The `penalty` is more than any solution costs. Each missing arc or broken limit costs that.
    """

    def __init__(
        self,
        nodes: int,
        anchors: list[int],
        has_depot: bool,
        dimensions: list[Dimension],
        ties: list[list[Tie]],
    ) -> None:
        slots, is_anchor = nodes + len(anchors), set(anchors)
        self.nodes: Final[i64] = nodes
        self.slots: Final[i64] = slots
        self.has_depot: Final = has_depot  # the anchors have no successors of their own
        self.stops: Final = vec[i64]([node for node in range(nodes) if node not in is_anchor])
        self.node_at: Final = vec[i64](list(range(nodes)) + anchors)
        self.dimensions: Final = vec[Dimension](dimensions)
        self.ties: Final = vec[vec[Tie]]([vec[Tie](each) for each in ties])
        for each in dimensions:
            for start in range(nodes, slots):
                anchor = self.node_at[start]
                each.early[start], each.late[start] = each.lows[anchor], each.highs[anchor]
        # These are filled in once the evaluator can be asked:
        self.costs = vec[i64]()  # one or more square *sheets*, by arc
        self.sheets: Final = vec[i64]([0] * slots)  # by start: where that of its vehicle begins
        self.knapsacks: Final = vec[vec[Knapsack]]([vec[Knapsack]()] * slots)  # by start
        self.barred: Final = vec[i64]([0] * (len(anchors) * nodes))  # by route and stop
        self.penalty: i64 = 0
        ring = [*range(nodes), *range(nodes + 1, slots), nodes]
        self.after: Final = vec[i64](ring)
        self.accepted: Final = vec[i64](ring)  # `after`, before the current move
        # What follows from `after`:
        self.before: Final = vec[i64]([0] * slots)
        self.start_of: Final = vec[i64](list(range(slots)))
        self.rank: Final = vec[i64]([0] * slots)  # in its route
        self.shares: Final = vec[i64]([0] * slots)  # of the cost: a route's, or a skipped stop's
        self.cost: i64 = 0
        self.accepted_cost: i64 = 0
        # The slots that the current move has relinked, and the starts of their routes.
        self.touched: Final = vec[i64]([0] * slots)
        self.touched_count: i64 = 0
        self.is_touched: Final = vec[i64]([0] * slots)
        self.work: i64 = 0  # not yet reported

    def arc(self, tail: i64, head: i64) -> i64:
        return self.node_at[tail] * self.nodes + self.node_at[head]

    def is_out(self, slot: i64) -> bool:
        return self.after[slot] == slot and slot < self.nodes

    def skipping(self, stop: i64) -> i64:
        return self.costs[stop * self.nodes + stop]

    def is_whole(self) -> bool:
        return self.cost < self.penalty >> 1

    # A move is: `link` some slots, `survey`, and then `keep` or `undo`.

    def link(self, tail: i64, head: i64) -> None:
        self.touch(tail)
        self.touch(self.start_of[tail])
        self.after[tail], self.before[head] = head, tail

    def touch(self, slot: i64) -> None:
        if not self.is_touched[slot]:
            self.is_touched[slot], self.touched[self.touched_count] = 1, slot
            self.touched_count += 1

    def keep(self) -> None:
        for place in range(self.touched_count):
            slot = self.touched[place]
            self.accepted[slot], self.is_touched[slot] = self.after[slot], 0
        self.touched_count, self.accepted_cost = 0, self.cost

    def undo(self) -> None:
        for place in range(self.touched_count):
            slot = self.touched[place]
            self.after[slot] = self.accepted[slot]
        self.survey()
        self.keep()

    def survey(self) -> None:
        """Bring all that follows from `after` up to date."""
        for place in range(self.touched_count):
            slot = self.touched[place]
            if slot >= self.nodes:
                self.survey_route(slot)
            elif self.after[slot] == slot:
                self.start_of[slot] = slot
                self.charge(slot, self.skipping(slot))
            else:
                self.charge(slot, 0)

    def charge(self, slot: i64, cost: i64) -> None:
        self.cost += cost - self.shares[slot]
        self.shares[slot] = cost

    def survey_route(self, start: i64) -> None:
        after, before, sheet = self.after, self.before, self.sheets[start]
        cost: i64 = 0
        faults: i64 = 0
        length: i64 = 0
        end = start
        while True:
            tail, end = end, after[end]
            before[end], self.start_of[tail], self.rank[tail] = tail, start, length
            cost += self.costs[sheet + self.arc(tail, end)]
            length += 1
            if end >= self.nodes:
                break
            faults += self.barred[(start - self.nodes) * self.nodes + end]
        for knapsack in self.knapsacks[start]:
            knapsack.room, stop = knapsack.capacity, after[start]
            while stop != end:
                knapsack.room -= knapsack.demands[stop]
                stop = after[stop]
            faults += i64(knapsack.room < 0)
        for each in self.dimensions:
            faults += self.survey_levels(each, start, end)
        self.work += 2 + length * (1 + len(self.dimensions))
        self.charge(start, cost + min(faults, length) * self.penalty)

    def survey_levels(self, each: Dimension, start: i64, end: i64) -> i64:
        """Returns at how many nodes the level is too high."""
        after, before, ceiling = self.after, self.before, each.ceilings[start]
        faults: i64 = 0
        tail, stop = start, after[start]
        while stop != end:
            reached = max(each.early[tail] + each.gains[self.arc(tail, stop)], each.lows[stop])
            high = min(each.highs[stop], ceiling)
            faults += i64(reached > high)
            each.early[stop] = min(reached, high)
            tail, stop = stop, after[stop]
        faults += i64(each.early[tail] + each.gains[self.arc(tail, end)] > each.late[end])
        while tail != start:
            allowed = each.late[stop] - each.gains[self.arc(tail, stop)]
            each.late[tail] = max(min(allowed, min(each.highs[tail], ceiling)), -FAR)
            tail, stop = before[tail], tail
        return faults

    def keeps_ties(self, stop: i64, tail: i64) -> bool:
        """Whether the stop may come straight after the tail."""
        for tie in self.ties[stop]:
            if self.after[tie.other] == tie.other:
                continue
            if self.start_of[tie.other] != self.start_of[tail]:
                if tie.is_together:
                    return False
            elif tie.side and (tie.side > 0) != (self.rank[tie.other] <= self.rank[tail]):
                return False
        return True
