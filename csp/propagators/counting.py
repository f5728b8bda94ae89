"""The number of distinct values."""

from typing import Final, final

from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.store import Store
from csp.propagators.binary import SCAN_LIMIT


@final
class DistinctCount(Propagator):
    """`count` is the number of different values among xs.

    At least: the values in use, plus open variables that can take none of them and lie apart.
    At most: the values in use, plus the open variables, or plus the unused values left to them.
    """

    def __init__(self, xs: list[IntVar], count: IntVar) -> None:
        super().__init__([*xs, count], priority=Priority.SLOW)
        self.xs: Final = xs
        self.count: Final = count

    def propagate(self, store: Store) -> bool:
        used: set[int] = {x.min for x in self.xs if x.is_fixed()}
        undecided = [x for x in self.xs if not x.is_fixed()]
        needy: list[tuple[int, int]] = []
        unused: set[int] = set()
        for x in undecided:
            store.spend(10 * (len(used) + len(undecided)))
            if not any(x.contains(value) for value in used):
                needy.append((x.max, x.min))
            value = x.min
            while value <= x.max and len(unused) < len(undecided):
                if value not in used:
                    unused.add(value)
                value = x.after(value)
        if not store.clamp(self.count, len(used) + apart(needy), len(used) + len(unused)):
            return False
        for x in undecided:
            if self.count.max == len(used):
                if not store.clamp(x, min(used), max(used)):
                    return False
                barred = [v for v in x.values() if v not in used] if x.size() <= SCAN_LIMIT else []
            else:
                barred = list(used) if self.count.min == len(used) + len(undecided) else []
            store.spend(10 * (len(used) + len(barred)))
            if not all(store.remove(x, each) for each in barred):
                return False
        return True


def apart(intervals: list[tuple[int, int]]) -> int:
    """The most intervals, given as (high, low), of which no two overlap."""
    count = reached = 0
    for high, low in sorted(intervals):
        if not count or low > reached:
            count, reached = count + 1, high
    return count
