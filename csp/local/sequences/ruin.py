"""Ruin and recreate: take out a few strings of neighbouring stops, and put each stop back where it
costs least (SISR; Christiaens and Vanden Berghe, 2020). Partners leave and return together."""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.store import Store
from csp.local.sequences.ring import Ring
from csp.tuning import TUNING


@final
class Ruin:
    def __init__(self, ring: Ring, nearest: vec[i64], store: Store, random: Random) -> None:
        """`nearest` has a row for each node: all the stops, from the nearest on."""
        self.ring: Final = ring
        self.nearest: Final = nearest
        self.store: Final = store
        self.random: Final = random
        self.partners: Final = vec[i64]([partner_of(ring, node) for node in range(ring.nodes)])
        self.longest_string: Final[i64] = TUNING.sequences.longest_string
        self.most_strings: Final[i64] = TUNING.sequences.most_strings
        self.neighbours: Final[i64] = TUNING.sequences.neighbours
        self.thoroughness: Final = TUNING.sequences.thoroughness
        self.eager: Final = TUNING.sequences.eager
        self.marks: Final = vec[i64]([-1] * ring.slots)  # the last move that took it out or cut it
        self.waiting: Final = vec[i64]([0] * ring.nodes)
        self.moves: i64 = 0
        self.searches: i64 = 0  # for a place near a stop,
        self.searched: Final = vec[i64]([0] * ring.slots)  # and by start, the last that tried it
        self.blink = 0.0  # the chance that an insertion overlooks a place
        self.shunned: i64 = -1  # the start of a route that gets no stop
        # The cheapest insertion so far: its cost, and after which slots the stops go.
        self.limit: i64 = 0
        self.first_tail: i64 = -1
        self.second_tail: i64 = -1

    def near(self, node: i64, rank: i64) -> i64:
        return self.nearest[node * len(self.ring.stops) + rank]

    def take_strings(self, seed: i64) -> None:
        ring, random = self.ring, self.random
        self.moves += 1
        strings: i64 = 1 + random.randrange(self.most_strings)
        for rank in range(len(ring.stops)):
            stop = self.near(seed, rank)
            start = ring.start_of[stop]
            if ring.is_out(stop):
                is_new = self.marks[stop] != self.moves
                self.marks[stop] = self.moves
                strings -= i64(is_new and random.randrange(self.longest_string) == 0)
            elif self.marks[start] != self.moves or ring.slots == ring.nodes + 1:
                self.marks[start] = self.moves
                strings -= 1
                length: i64 = 1 + random.randrange(1 + random.randrange(self.longest_string))
                back: i64 = random.randrange(length)
                while back and ring.before[stop] < ring.nodes:
                    stop, back = ring.before[stop], back - 1
                self.take_string(stop, length)
            if not strings:
                return

    def take_stop(self, stop: i64) -> None:
        self.moves += 1
        self.marks[stop] = self.moves
        if not self.ring.is_out(stop):
            self.take_string(stop, 1)

    def take_route(self, stop: i64) -> None:
        """All of it, unless it is long. That may save a vehicle."""
        self.moves += 1
        if not self.ring.is_out(stop):
            self.take_string(self.ring.after[self.ring.start_of[stop]], 3 * self.longest_string)

    def take_string(self, stop: i64, length: i64) -> None:
        ring = self.ring
        while length and stop < ring.nodes:
            partner = self.partners[stop]
            if partner >= 0 and not ring.is_out(partner):
                self.take(partner)
            following = ring.after[stop]
            self.take(stop)
            stop, length = following, length - 1

    def take(self, stop: i64) -> None:
        ring = self.ring
        ring.link(ring.before[stop], ring.after[stop])
        ring.link(stop, stop)
        self.marks[stop] = self.moves

    def recreate(self, blink: float, shunned: i64) -> None:
        """Insert, in a random order, the stops that were taken out and those that must be in."""
        ring, waiting = self.ring, self.waiting
        ring.survey()
        self.blink, self.shunned = blink, shunned
        count: i64 = 0
        for stop in ring.stops:
            if ring.after[stop] == stop and (
                self.marks[stop] == self.moves or ring.skipping(stop) >= ring.penalty
            ):
                place: i64 = self.random.randrange(count + 1)
                waiting[count] = waiting[place]
                waiting[place] = stop
                count += 1
        is_eager = self.random.random() < self.eager
        for place in range(count):
            if ring.is_out(waiting[place]):
                self.insert(waiting[place], is_eager)
            self.store.spend(ring.work)
            ring.work = 0

    def insert(self, stop: i64, is_eager: bool) -> None:
        """At the cheapest place where it fits, unless leaving it out is cheaper still."""
        ring, partner = self.ring, self.partners[stop]
        if partner >= 0 and not ring.is_out(partner):
            partner = -1
        self.limit = ring.skipping(stop) + (ring.skipping(partner) if partner >= 0 else 0)
        self.limit = max(self.limit, ring.penalty >> 1) if is_eager else self.limit
        self.first_tail = -1
        if partner >= 0:
            side = ring.ties[stop][0].side
            if side > 0 or (not side and self.random.randrange(2)):
                stop, partner = partner, stop
        if len(ring.stops) > 3 * self.neighbours:
            self.search_nearby(stop, partner)
        if self.first_tail < 0 or (
            self.is_empty(self.first_tail) and self.random.random() < self.thoroughness
        ):
            for start in range(ring.nodes, ring.slots):
                self.search_route(start, stop, partner)
        if self.first_tail >= 0:
            self.put(stop, self.first_tail)
            if partner >= 0:
                self.put(partner, self.second_tail)
            ring.survey_route(ring.start_of[stop])

    def is_empty(self, slot: i64) -> bool:
        """Whether it is the start of a route without stops."""
        return slot >= self.ring.nodes and self.ring.after[slot] >= self.ring.nodes

    def search_nearby(self, stop: i64, partner: i64) -> None:
        """Try the places next to the nearest stops, or for a pair their routes; and empty ones."""
        ring = self.ring
        self.searches += 1
        for rank in range(1, self.neighbours + 1):
            other = self.near(stop, rank)
            start = ring.start_of[other]
            ring.work += 1
            if ring.is_out(other):
                continue
            if partner >= 0:
                if self.searched[start] != self.searches:
                    self.searched[start] = self.searches
                    self.search_route(start, stop, partner)
            elif self.has_room(start, stop, partner):
                self.try_after(start, ring.before[other], stop)
                self.try_after(start, other, stop)
        tried: i64 = -1  # the anchor of the last empty route; others from there are the same
        for start in range(ring.nodes, ring.slots):
            if self.is_empty(start) and ring.node_at[start] != tried:
                tried = ring.node_at[start]
                self.search_route(start, stop, partner)
        ring.work += (ring.slots - ring.nodes) >> 2

    def put(self, stop: i64, tail: i64) -> None:
        ring = self.ring
        ring.start_of[stop] = ring.start_of[tail]
        ring.link(stop, ring.after[tail])
        ring.link(tail, stop)
        ring.charge(stop, 0)

    def has_room(self, start: i64, stop: i64, partner: i64) -> bool:
        ring = self.ring
        for knapsack in ring.knapsacks[start]:
            demand = knapsack.demands[stop] + (knapsack.demands[partner] if partner >= 0 else 0)
            if demand > knapsack.room:
                return False
        row = (start - ring.nodes) * ring.nodes
        is_barred = ring.barred[row + stop] != 0 or (
            partner >= 0 and ring.barred[row + partner] != 0
        )
        return start != self.shunned and not is_barred

    def detour(self, sheet: i64, tail: i64, stop: i64, head: i64) -> i64:
        ring, costs = self.ring, self.ring.costs
        added = costs[sheet + ring.arc(tail, stop)] + costs[sheet + ring.arc(stop, head)]
        return added - costs[sheet + ring.arc(tail, head)]

    def search_route(self, start: i64, stop: i64, partner: i64) -> None:
        ring, tail = self.ring, start
        if not self.has_room(start, stop, partner):
            return
        while True:
            if partner < 0:
                self.try_after(start, tail, stop)
            else:
                ring.work += 1
                if self.set_out(start, tail, stop) and ring.keeps_ties(stop, tail):
                    self.search_onward(start, tail, stop, partner)
            tail = ring.after[tail]
            if tail >= ring.nodes:
                return

    def try_after(self, start: i64, tail: i64, stop: i64) -> None:
        ring = self.ring
        head = ring.after[tail]
        ring.work += 1
        for each in ring.dimensions:  # this rules out most places, and reads no large matrix
            level = max(each.early[tail] + each.least_gains[stop], each.lows[stop])
            latest = each.late[head] - each.least_gains[ring.node_at[head]]
            if level > min(latest, each.highs[stop]):
                return
        detour = self.detour(ring.sheets[start], tail, stop, head)
        if (
            detour < self.limit
            and self.set_out(start, tail, stop)
            and self.rejoins(stop, head)
            and ring.keeps_ties(stop, tail)
            and self.random.random() > self.blink
        ):
            self.first_tail, self.limit = tail, detour

    def search_onward(self, start: i64, first_tail: i64, stop: i64, partner: i64) -> None:
        """Try each later place for the partner. The levels are those at the stop."""
        ring, sheet = self.ring, self.ring.sheets[start]
        tail, head = stop, ring.after[first_tail]
        first_detour = self.detour(sheet, first_tail, stop, head)
        while True:
            ring.work += 2 + len(ring.dimensions)
            detour = first_detour + self.detour(sheet, tail, partner, head)
            if (
                detour < self.limit
                and self.fits_between(start, tail, partner, head)
                and self.random.random() > self.blink
            ):
                self.first_tail, self.second_tail, self.limit = first_tail, tail, detour
            if head >= ring.nodes or first_detour >= self.limit:
                return
            for each in ring.dimensions:
                each.level = max(each.level + each.gains[ring.arc(tail, head)], each.lows[head])
                if each.level > min(each.highs[head], each.ceilings[start]):
                    return
            tail, head = head, ring.after[head]

    def set_out(self, start: i64, tail: i64, stop: i64) -> bool:
        """Set each level to that at the stop, and return whether all are allowed there."""
        for each in self.ring.dimensions:
            gain = each.gains[self.ring.arc(tail, stop)]
            each.level = max(each.early[tail] + gain, each.lows[stop])
            if each.level > min(each.highs[stop], each.ceilings[start]):
                return False
        return True

    def rejoins(self, stop: i64, head: i64) -> bool:
        for each in self.ring.dimensions:
            if each.level + each.gains[self.ring.arc(stop, head)] > each.late[head]:
                return False
        return True

    def fits_between(self, start: i64, tail: i64, stop: i64, head: i64) -> bool:
        ring = self.ring
        for each in ring.dimensions:
            level = max(each.level + each.gains[ring.arc(tail, stop)], each.lows[stop])
            latest = each.late[head] - each.gains[ring.arc(stop, head)]
            if level > min(latest, min(each.highs[stop], each.ceilings[start])):
                return False
        return True


def partner_of(ring: Ring, node: int) -> int:
    """The stop that it must share a route with, if neither has any other tie; or else -1."""
    ties = ring.ties[node]
    if len(ties) == 1 and ties[0].is_together and len(ring.ties[ties[0].other]) == 1:
        return ties[0].other
    return -1
