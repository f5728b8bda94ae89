"""Tasks as the scheduling propagators see them."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.engine.structure import Task

MOST_MOVES: Final[i64] = 32  # for each task, in an insertion sort


@final
class Activity(Task):
    """A task with a demand. A propagator reasons forwards in time, and then on the mirror image."""

    def __init__(
        self, start: Shifted, duration: IntVar, end: Shifted, present: Atom, demand: IntVar
    ) -> None:
        super().__init__(start, duration, end, present, demand)
        # A snapshot, taken by `look` or `look_back` in the direction of time that was asked for:
        self.earliest: i64 = 0  # its earliest start
        self.latest: i64 = 0  # its latest end
        self.length: i64 = 0  # the least duration, or 0 unless it is known to be present
        self.height: i64 = 0  # the least demand
        self.key: i64 = 0  # scratch space, such as for `sort_by_key`
        self.rank: i64 = 0  # its place in an order that a propagator keeps
        self.seen: i64 = 0  # the sum of its start's bounds, when a `Timetable` last fitted it
        # Its compulsory part, as a `Profile` last saw it. Without one, the height is 0.
        self.part_start: i64 = 0
        self.part_end: i64 = 0
        self.part_height: i64 = 0

    def variables(self) -> list[IntVar]:
        every = [self.start.var, self.duration, self.end.var, self.present.var, self.demand]
        return [x for x in dict.fromkeys(every) if not x.is_fixed()]

    def involves(self, x: IntVar | None) -> bool:
        is_time = x is self.start.var or x is self.end.var
        return is_time or x is self.duration or x is self.demand or x is self.present.var

    def look(self, forwards: bool) -> None:
        self.earliest = self.start.min() if forwards else -self.end.max()
        self.latest = self.end.max() if forwards else -self.start.min()
        self.length = max(self.duration.min, 0) * i64(self.present.is_true())
        self.height = max(self.demand.min, 0)

    def look_back(self, reason: Reason, forwards: bool) -> None:
        """Like `look`, but with the domains as they were just before the claim's pruning."""
        start = reason.min(self.start.var) + self.start.offset
        end = reason.max(self.end.var) + self.end.offset
        self.earliest, self.latest = (start, end) if forwards else (-end, -start)
        self.length = max(reason.min(self.duration), 0) * i64(self.was_present(reason))
        self.height = max(reason.min(self.demand), 0)

    def earliest_then(self, reason: Reason, forwards: bool) -> tuple[i64, i64]:
        """Its earliest start and its earliest end, just before the claim's pruning."""
        start, end = self.start, self.end
        if forwards:
            return reason.min(start.var) + start.offset, reason.min(end.var) + end.offset
        return -reason.max(end.var) - end.offset, -reason.max(start.var) - start.offset

    def was_present(self, reason: Reason) -> bool:
        return reason.holds(self.present.var, self.present.relation, self.present.value)

    def delay(self, store: Store, forwards: bool, earliest: i64) -> bool:
        if forwards:
            return store.set_min(self.start.var, earliest - self.start.offset)
        return store.set_max(self.end.var, -earliest - self.end.offset)

    def is_claimed(self, reason: Reason) -> bool:
        """Whether the claim is a lower bound on its start, or an upper bound on its end."""
        if reason.relation == Relation.GE:
            return reason.var is self.start.var
        return reason.relation == Relation.LE and reason.var is self.end.var

    def claimed_start(self, reason: Reason) -> i64:
        if reason.relation == Relation.GE:
            return reason.value + self.start.offset
        return -reason.value - self.end.offset

    def cite_start(self, reason: Reason, forwards: bool, earliest: i64) -> bool:
        if forwards:
            return self.start.cite(reason, Relation.GE, earliest)
        return self.end.cite(reason, Relation.LE, -earliest)

    def cite_end(self, reason: Reason, forwards: bool, earliest: i64) -> bool:
        if forwards:
            return self.end.cite(reason, Relation.GE, earliest)
        return self.start.cite(reason, Relation.LE, -earliest)

    def cite_presence(self, reason: Reason) -> bool:
        return reason.cite(self.present.var, self.present.relation, self.present.value)

    def cite_size(self, reason: Reason) -> bool:
        """Cite that it was present, with the `length` and `height` that `look_back` saw."""
        return (
            self.cite_presence(reason)
            and reason.cite(self.duration, Relation.GE, self.length)
            and (not self.height or reason.cite(self.demand, Relation.GE, self.height))
        )

    def cite_window(self, reason: Reason, forwards: bool, earliest: i64, latest: i64) -> bool:
        return (
            self.cite_size(reason)
            and self.cite_start(reason, forwards, earliest)
            and self.cite_start(reason, not forwards, -latest)
        )


def sort_by_key(store: Store, activities: vec[Activity]) -> None:
    sort_first(store, activities, len(activities))


def sort_first(store: Store, activities: vec[Activity], count: i64) -> None:
    """Sort so many by their keys. Insertion comes first, as the order changes little from one run
    to the next. If that takes too many moves, Python's own sort finishes the job."""
    moves: i64 = 0
    for index in range(1, count):
        moved, place = activities[index], index
        while place and activities[place - 1].key > moved.key:
            activities[place] = activities[place - 1]
            place -= 1
        activities[place] = moved
        store.spend(index - place)
        moves += index - place
        if moves > MOST_MOVES * count:
            ordered = sorted([activities[k] for k in range(count)], key=_key_of)
            for place in range(count):
                activities[place] = ordered[place]
            store.spend(MOST_MOVES * count)
            return


def _key_of(activity: Activity) -> int:
    return activity.key


def variables_of(activities: list[Activity]) -> list[IntVar]:
    return [x for activity in activities for x in activity.variables()]
