"""Bounds-consistent all-different, by Hall intervals."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.propagators.all_different.value_removal import NOTHING_EXEMPT

FAR: Final[i64] = 3 << 60  # beyond every value: a member that may be exempt spans -FAR to FAR


@final
class Ends:
    """One end of each member's interval, and the members in the order of those."""

    def __init__(self, size: int) -> None:
        self.values: Final = vec[i64]([0] * size)
        self.ranks: Final = vec[i64]([0] * size)  # among the distinct ends of both sides
        self.order: Final = vec[i64](range(size))

    def sort(self) -> None:
        """Insertion sort, as little changes between two runs; if much has, the library's sort."""
        values, order = self.values, self.order
        moves_left = 16 * len(order)
        for end in range(1, len(order)):
            member, place = order[end], end
            while place and values[order[place - 1]] > values[member]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = member
            moves_left -= end - place
            if moves_left < 0:
                for place, pair in enumerate(sorted([(values[each], each) for each in order])):
                    order[place] = pair[1]
                return


@final
class HallIntervals(Propagator):
    """Bounds consistency, after López-Ortiz, Quimper, Tromp and van Beek (2003).

    The members' ends cut the values into segments. In order of their upper ends, members take a
    value from the lowest segment that has room. A run of full segments that stops at a member's
    upper end is a Hall interval: later members must start beyond it.
    """

    def __init__(self, members: list[Shifted], exempt: i64, wake_on: i64) -> None:
        xs = [each.var for each in members]
        super().__init__(xs, wake_on=wake_on, priority=Priority.SLOW, idempotent=True)
        self.members: Final = vec[Shifted](members)
        self.exempt: Final = exempt
        undecided = [x for x in xs if not x.is_fixed()]
        self.is_plain: Final = exempt == NOTHING_EXEMPT and len(set(undecided)) == len(undecided)
        self.lows: Final = Ends(len(members))
        self.highs: Final = Ends(len(members))  # one past the largest value
        zeros = [0] * (2 * len(members) + 2)
        self.cuts: Final = vec[i64](zeros)  # ascending; segment k lies just below cut k
        self.last: i64 = 0  # the rank of the last cut
        self.room: Final = vec[i64](zeros)
        # Two union-find forests, whose roots point down to the start of their runs:
        self.next_free: Final = vec[i64](zeros)
        self.next_open: Final = vec[i64](zeros)  # towards the end of a Hall interval

    @override
    def propagate(self, store: Store) -> bool:
        store.spend(15 * len(self.members))
        for index in range(len(self.members)):
            member = self.members[index]
            is_exempt = not self.is_plain and member.contains(self.exempt)
            self.lows.values[index] = -FAR if is_exempt else member.min()
            self.highs.values[index] = FAR if is_exempt else member.max() + 1
        self.rank()
        return self.sweep(store, 1) < 0 and self.sweep(store, -1) < 0

    def rank(self) -> None:
        lows, highs, cuts = self.lows, self.highs, self.cuts
        lows.sort()
        highs.sort()
        cuts[0] = -FAR - 2
        last: i64 = 0
        started: i64 = 0
        for ending in highs.order:
            high = highs.values[ending]
            while started < len(lows.order) and lows.values[lows.order[started]] < high:
                low = lows.values[lows.order[started]]
                last += i64(low != cuts[last])
                cuts[last] = low
                lows.ranks[lows.order[started]] = last
                started += 1
            last += i64(high != cuts[last])
            cuts[last] = high
            highs.ranks[ending] = last
        self.last = last + 1
        cuts[self.last] = FAR + 2

    def cut(self, rank: i64, sign: i64) -> i64:
        return self.cuts[rank] if sign > 0 else -self.cuts[self.last - rank]

    def sweep(self, store: Store | None, sign: i64) -> i64:
        """Raise the minima, or with a negative sign those of the mirror image; with no store, only
        check. Returns a member that finds no value, or -1."""
        room, next_free, next_open = self.room, self.next_free, self.next_open
        starts, ends = (self.lows, self.highs) if sign > 0 else (self.highs, self.lows)
        size, mirror = len(self.members), self.last * i64(sign < 0)
        for rank in range(1, self.last + 1):
            next_free[rank] = next_open[rank] = rank - 1
            room[rank] = self.cut(rank, sign) - self.cut(rank - 1, sign)
        for step in range(size):
            index = ends.order[step if sign > 0 else size - 1 - step]
            start, end = mirror + sign * starts.ranks[index], mirror + sign * ends.ranks[index]
            free = root(next_free, start + 1)
            if free > end:
                return index
            run_start = next_free[free]
            room[free] -= 1
            if not room[free]:
                next_free[free] = free + 1
                free = root(next_free, free + 1)
                next_free[free] = run_start
            compress(next_free, start + 1, free, free)
            if next_open[start] > start:
                beyond = root(next_open, start)
                compress(next_open, start, beyond, beyond)
                if store is not None and not self.prune(store, index, self.cut(beyond, sign), sign):
                    return index
            if free > end:
                compress(next_open, next_open[end], run_start - 1, end)
                next_open[end] = run_start - 1
        return -1

    def prune(self, store: Store, index: i64, least: i64, sign: i64) -> bool:
        member = self.members[index]
        x, bound = member.var, (least if sign > 0 else -least - 1) - member.offset
        if not (store.set_min(x, bound) if sign > 0 else store.set_max(x, bound)):
            return False
        return (self.is_plain and bound == (x.min if sign > 0 else x.max)) or store.run_again()

    @override
    def explain(self, reason: Reason) -> bool:
        """Suppose the claim false, and cite the members of an interval that is then too full."""
        members, lows, highs = self.members, self.lows.values, self.highs.values
        reason.store.spend(20 * len(members))
        for index in range(len(members)):
            x, offset = members[index].var, members[index].offset
            lows[index], highs[index] = reason.min(x) + offset, reason.max(x) + offset + 1
            if x is reason.var and reason.relation == Relation.GE:
                highs[index] = reason.value + offset
            elif x is reason.var:
                lows[index] = reason.value + offset + 1
            if not self.is_plain and reason.contains(x, self.exempt - offset):
                lows[index], highs[index] = -FAR, FAR
        self.rank()
        stuck = self.sweep(None, 1)
        if stuck < 0:
            return False
        order, end = self.lows.order, highs[stuck]
        count: i64 = 0
        for first in range(len(order) - 1, -1, -1):
            count += i64(highs[order[first]] <= end)
            if count and count > end - lows[order[first]]:
                for place in range(first, len(order)):
                    if highs[order[place]] <= end:
                        self.cite_within(reason, members[order[place]], lows[order[first]], end - 1)
                return True
        return False

    def cite_within(self, reason: Reason, member: Shifted, low: i64, high: i64) -> None:
        """Cite a member's bounds, except one that the opposite of the claim already gives."""
        is_claimed = member.var is reason.var
        if not (is_claimed and reason.relation == Relation.LE):
            member.cite(reason, Relation.GE, low)
        if not (is_claimed and reason.relation == Relation.GE):
            member.cite(reason, Relation.LE, high)
        if low <= self.exempt <= high:
            member.cite(reason, Relation.NE, self.exempt)


def root(forest: vec[i64], node: i64) -> i64:
    while forest[node] > node:
        node = forest[node]
    return node


def compress(forest: vec[i64], node: i64, end: i64, target: i64) -> None:
    """Point each node on the way to `end` at the target."""
    while node != end:
        following = forest[node]
        forest[node] = target
        node = following
