"""Tasks as the scheduling propagators see them."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Atom
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.propagators.shifted import Shifted


@final
class Activity:
    """A task with a demand. A propagator reasons forwards in time, and then on the mirror image."""

    def __init__(
        self, start: Shifted, duration: IntVar, end: Shifted, present: Atom, demand: IntVar
    ) -> None:
        self.start: Final = start
        self.duration: Final = duration
        self.end: Final = end
        self.present: Final = present
        self.demand: Final = demand
        # As of the last `look`:
        self.earliest: i64 = 0  # start
        self.latest: i64 = 0  # end
        self.length: i64 = 0  # the least, and 0 unless it is known to be present
        self.key: i64 = 0

    def variables(self) -> list[IntVar]:
        every = [self.start.var, self.duration, self.end.var, self.present.var, self.demand]
        return [x for x in dict.fromkeys(every) if not x.is_fixed()]

    def look(self, forwards: bool) -> None:
        self.earliest = self.start.min() if forwards else -self.end.max()
        self.latest = self.end.max() if forwards else -self.start.min()
        self.length = max(self.duration.min, 0) * i64(self.present.is_true())

    def delay(self, store: Store, forwards: bool, earliest: i64) -> bool:
        if forwards:
            return store.set_min(self.start.var, earliest - self.start.offset)
        return store.set_max(self.end.var, -earliest - self.end.offset)


def sort_by_key(store: Store, activities: vec[Activity]) -> None:
    """Insertion sort, as the order changes little from one run to the next."""
    for index in range(1, len(activities)):
        moved, place = activities[index], index
        while place and activities[place - 1].key > moved.key:
            activities[place] = activities[place - 1]
            place -= 1
        activities[place] = moved
        store.spend(index - place)


def variables_of(activities: list[Activity]) -> list[IntVar]:
    return [x for activity in activities for x in activity.variables()]
