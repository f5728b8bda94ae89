"""Bounds-consistent all-different, by Hall intervals."""

from bisect import bisect_left
from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.distinct.hall_sets import explain_hall_set
from csp.propagators.shifted import Shifted


@final
class HallIntervals(Propagator):
    """Bounds consistency, after Puget (1998).

    Members take the lowest free value in order of their upper bounds. A run of taken values that
    ends at a member's upper bound is a Hall interval: later members must start beyond it.
    """

    def __init__(self, members: list[Shifted], exempt: i64, wake_on: i64) -> None:
        super().__init__([each.var for each in members], wake_on=wake_on, priority=Priority.SLOW)
        self.members: Final = members
        self.exempt: Final = exempt

    @override
    def propagate(self, store: Store) -> bool:
        store.spend(50 * len(self.members))
        bound = [each for each in self.members if not each.contains(self.exempt)]
        return self.sweep(store, bound, True) and self.sweep(store, bound, False)

    @override
    def explain(self, reason: Reason) -> bool:
        return explain_hall_set(reason, self.members, self.exempt)

    def sweep(self, store: Store, members: list[Shifted], upwards: bool) -> bool:
        lows: list[int] = [each.min() if upwards else -each.max() for each in members]
        highs: list[int] = [each.max() if upwards else -each.min() for each in members]
        onward: dict[int, int] = {}  # from a taken value towards the next free one
        run_start: dict[int, int] = {}  # from the free value just after a run to its first value
        full_starts: list[int] = []
        full_ends: list[int] = []
        for place in sorted(range(len(members)), key=highs.__getitem__):
            member, low = members[place], lows[place]
            value = first_free(onward, low)
            if value > highs[place]:
                return False
            full = bisect_left(full_ends, low)
            if full < len(full_ends) and full_starts[full] <= low:
                beyond: i64 = full_ends[full] + 1
                if upwards and not store.set_min(member.var, beyond - member.offset):
                    return False
                if not upwards and not store.set_max(member.var, -beyond - member.offset):
                    return False
            onward[value] = value + 1
            start, free = run_start.pop(value, value), first_free(onward, value)
            run_start[free] = start
            if free == highs[place] + 1:
                while full_starts and full_starts[-1] >= start:
                    full_starts.pop()
                    full_ends.pop()
                full_starts.append(start)
                full_ends.append(free - 1)
        return True


def first_free(onward: dict[int, int], value: int) -> int:
    while value in onward:
        following = onward[value]
        further = onward.get(following, following)
        onward[value] = further
        value = further
    return value
