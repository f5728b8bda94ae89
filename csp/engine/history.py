"""An index of the trail by variable, which tells when an atom became true."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.bits import between, highest
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event
from csp.engine.store import Store
from csp.engine.trail import Change

ASSUMED: Final[i64] = -1  # the position of an atom that held at the root or in an unexplained level


@final
class History:
    """Links each change to the one before it on the same variable. The holes of a wide domain,
    which can be many, have a chain of their own.

    It is brought up to date only when a reason is wanted, so a plain search pays nothing for it.
    What holds at the root, or in the trail's unexplained levels, is assumed: it needs no reason.
    """

    def __init__(self, store: "Store") -> None:
        self.store: Final = store
        self.trail: Final = store.trail
        self.start: i64 = 0  # the positions from `start` to `end` are linked
        self.end: i64 = 0
        # Indexed by position on the trail:
        self.previous = vec[i64]()  # the position of the variable's change before this one
        # A change further back, and the length of the chain, so that a search along a long one
        # takes logarithmic time (jump pointers; Myers, 1983):
        self.jumps = vec[i64]()
        self.lengths = vec[i64]()
        self.depths = vec[i64]()
        self.vars = vec[i64]()
        # Indexed by variable, and holding positions:
        self.newest = vec[i64]()
        self.oldest = vec[i64]()
        self.newest_hole = vec[i64]()
        # A hash table of the holes' positions, chained newest first. A dict would box each key.
        self.buckets = vec[i64]()
        self.bucket_of = vec[i64]()  # by position
        self.same_bucket = vec[i64]()

    def catch_up(self) -> None:
        trail = self.trail
        start = (
            trail.levels[trail.unexplained].changes
            if trail.unexplained < trail.depth
            else trail.size
        )
        is_crowded = trail.size - start >= len(self.buckets)
        if start != self.start or is_crowded:
            self.unlink_from(self.start)
            self.start = self.end = start
        if is_crowded:
            self.buckets = vec[i64]([ASSUMED] * (4 << highest(trail.size - start + 1)))
        while len(self.newest) < len(self.store.vars):
            self.newest = append(self.newest, ASSUMED)
            self.oldest = append(self.oldest, ASSUMED)
            self.newest_hole = append(self.newest_hole, ASSUMED)
        while len(self.previous) < trail.size:
            self.previous = append(self.previous, 0)
            self.jumps = append(self.jumps, 0)
            self.lengths = append(self.lengths, 0)
            self.depths = append(self.depths, 0)
            self.vars = append(self.vars, 0)
            self.bucket_of = append(self.bucket_of, 0)
            self.same_bucket = append(self.same_bucket, 0)
        depth = self.depths[self.end - 1] if self.end > start else trail.unexplained
        for position in range(self.end, trail.size):
            while depth < trail.depth and trail.levels[depth].changes <= position:
                depth += 1
            self.depths[position] = depth
            self.link(position, trail.changes[position])
        self.end = trail.size

    def link(self, position: i64, change: Change) -> None:
        self.vars[position] = index = change.var
        if change.events == Event.HOLE and not change.old_bits:
            self.previous[position] = self.newest_hole[index]
            self.bucket_of[position] = bucket = self.bucket(index, change.value)
            self.same_bucket[position] = self.buckets[bucket]
            self.newest_hole[index] = self.buckets[bucket] = position
            return
        self.previous[position] = last = self.newest[index]
        self.newest[index] = position
        jumps, lengths = self.jumps, self.lengths
        if last == ASSUMED:
            self.oldest[index] = jumps[position] = position
            lengths[position] = 1
            return
        near, far = jumps[last], jumps[jumps[last]]
        is_pair = lengths[last] - lengths[near] == lengths[near] - lengths[far]
        jumps[position] = far if is_pair else last
        lengths[position] = lengths[last] + 1

    def forget_level(self) -> None:
        """Call this before the trail's newest level is undone, to unlink its changes."""
        self.unlink_from(max(self.trail.level_start(), self.start))
        self.trail.unexplained = min(self.trail.unexplained, self.trail.depth - 1)

    def unlink_from(self, first: i64) -> None:
        while self.end > first:
            self.end -= 1
            index = self.vars[self.end]
            if self.newest[index] == self.end:
                self.newest[index] = self.previous[self.end]
            else:
                self.newest_hole[index] = self.previous[self.end]
                self.buckets[self.bucket_of[self.end]] = self.same_bucket[self.end]

    def position(self, x: IntVar, relation: i64, value: i64) -> i64:
        """The position of the change that made an atom true. It must be true now."""
        changes, previous, place = self.trail.changes, self.previous, self.newest[x.index]
        if relation == Relation.GE:
            while place != ASSUMED and changes[place].old_min >= value:
                jump = self.jumps[place]
                place = previous[jump if changes[jump].old_min >= value else place]
        elif relation == Relation.LE:
            while place != ASSUMED and changes[place].old_max <= value:
                jump = self.jumps[place]
                place = previous[jump if changes[jump].old_max <= value else place]
        elif relation == Relation.NE:
            if x.bits:
                bit = between(value - x.base, value - x.base)
                while place != ASSUMED and not changes[place].old_bits & bit:
                    place = previous[place]
            else:
                return self.removal(x, value)
        return place

    def removal(self, x: IntVar, value: i64) -> i64:
        """Where a wide domain lost a value: as a hole, or else when a bound passed it."""
        changes, place = self.trail.changes, self.newest[x.index]
        if x.holes is not None and x.base <= value <= x.top and not x.holes.allows(value):
            place = self.buckets[self.bucket(x.index, value)]
            while place != ASSUMED and (
                self.vars[place] != x.index or changes[place].value != value
            ):
                place = self.same_bucket[place]
            return place
        while place != ASSUMED and not changes[place].old_min <= value <= changes[place].old_max:
            place = self.previous[place]
        return place

    def bucket(self, index: i64, value: i64) -> i64:
        return (index * 40503 + value + (value >> 13)) & (len(self.buckets) - 1)

    def first_from(self, x: IntVar, position: i64) -> i64:
        """The first change of `x` from a position on, or -1. Its old state is `x` at that time."""
        found: i64 = -1
        place = self.newest[x.index]
        if position <= self.start and place != ASSUMED:
            return self.oldest[x.index]
        while place >= position:
            found = self.jumps[place] if self.jumps[place] >= position else place
            place = self.previous[found]
        return found

    def min_at(self, x: IntVar, position: i64) -> i64:
        place = self.first_from(x, position)
        return x.min if place < 0 else self.trail.changes[place].old_min

    def max_at(self, x: IntVar, position: i64) -> i64:
        place = self.first_from(x, position)
        return x.max if place < 0 else self.trail.changes[place].old_max

    def bits_at(self, x: IntVar, position: i64) -> i64:
        place = self.first_from(x, position)
        return x.bits if place < 0 else self.trail.changes[place].old_bits
