"""Time-tabling, for events that raise and lower a stock."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.scheduling.activities import Activity, sort_by_key, variables_of
from csp.propagators.scheduling.profile import step_at
from csp.propagators.scheduling.timetable import LONG_TRAIL

FAR: Final[i64] = 3 << 60  # later than any event


@final
class Level(Propagator):
    """At any time, the changes so far add up to at most `limit`. O(n log n), in linear memory.

    An event is an activity that takes no time, and its demand is its change. The level is lowest
    if each change is least, each rise comes last and each fall comes first. That profile has
    `levels[k]` from `times[k]` until `times[k + 1]`. An event's `key` is its time in the profile,
    its `height` its change, and its `rank` the step that begins there.
    """

    def __init__(self, events: list[Activity], limit: IntVar) -> None:
        super().__init__([*variables_of(events), limit], wake_on=Event.BOUNDS)
        self.events: Final = vec[Activity](events)
        self.limit: Final = limit
        self.times: Final = vec[i64]([-FAR] * (len(events) + 2))
        self.levels: Final = vec[i64]([0] * (len(events) + 1))
        self.peaks: Final = vec[i64]([0] * (len(events) + 1))  # the highest level from each step on
        self.steps: i64 = 0
        # The steps that a sweep has passed, but for those behind a nearer one that is as high.
        self.stack: Final = vec[i64]([0] * (len(events) + 1))
        self.depth: i64 = 0

    @override
    def propagate(self, store: Store) -> bool:
        for event in self.events:
            event.height = event.demand.min
            event.key = event.start.max() if event.height > 0 else event.start.min()
        self.add_up(store)
        if not store.set_min(self.limit, self.peaks[0]):
            return False
        # Each event that is placed may push all the others: see `Timetable.propagate`.
        if store.trail.size > LONG_TRAIL + 4 * len(store.vars):
            return True
        return self.delay_rises(store) and self.hasten_falls(store) and self.cap_changes(store)

    def add_up(self, store: Store) -> None:
        times, levels = self.times, self.levels
        sort_by_key(store, self.events)
        store.spend(2 * len(self.events))
        last: i64 = 0
        for event in self.events:
            if event.key != times[last]:
                last += 1
                times[last], levels[last] = event.key, levels[last - 1]
            levels[last] += event.height
            event.rank = last
        self.steps, times[last + 1] = last + 1, FAR
        peak = levels[last]
        for step in range(last, -1, -1):
            peak = max(peak, levels[step])
            self.peaks[step] = peak

    def delay_rises(self, store: Store) -> bool:
        """A rise comes after each time at which there is no room for it."""
        passed: i64 = 0
        self.depth = 0
        for event in self.events:
            while passed < event.rank:
                self.push(passed)
                passed += 1
            if event.height > 0 and not event.start.var.is_fixed():
                step = self.nearest_above(self.limit.max - event.height)
                if step >= 0 and not event.delay(store, True, self.times[step + 1]):
                    return False
        return True

    def hasten_falls(self, store: Store) -> bool:
        """A fall comes no later than the first time at which the level needs it."""
        passed, self.depth = self.steps, 0
        for place in range(len(self.events) - 1, -1, -1):
            event = self.events[place]
            while passed > event.rank:
                passed -= 1
                self.push(passed)
            if event.height < 0 and not event.start.var.is_fixed():
                step = self.nearest_above(self.limit.max + event.height)
                if step >= 0 and not event.delay(store, False, -self.times[step]):
                    return False
        return True

    def cap_changes(self, store: Store) -> bool:
        """A change must fit at all times from its latest on."""
        for event in self.events:
            if event.demand.max - event.height > self.limit.max - self.peaks[0]:
                step = step_at(self.times, self.steps, event.start.max())
                spare = self.limit.max - self.peaks[step]
                if not store.set_max(event.demand, event.height + spare):
                    return False
        return True

    def push(self, step: i64) -> None:
        while self.depth and self.levels[self.stack[self.depth - 1]] <= self.levels[step]:
            self.depth -= 1
        self.stack[self.depth] = step
        self.depth += 1

    def nearest_above(self, level: i64) -> i64:
        """The step that the sweep passed last of those above this level, or -1."""
        first: i64 = 0
        end = self.depth
        while first < end:
            middle = (first + end) >> 1
            if self.levels[self.stack[middle]] > level:
                first = middle + 1
            else:
                end = middle
        return self.stack[first - 1] if first else -1

    @override
    def explain(self, reason: Reason) -> bool:
        """Suppose that the claim is false, and cite the events that then put the level above the
        limit at one point of time. An atom that only the supposition makes true is not cited."""
        for event in self.events:
            time = event.start
            event.height = supposed_min(reason, event.demand)
            is_rise = event.height > 0
            bound = supposed_max(reason, time.var) if is_rise else supposed_min(reason, time.var)
            event.key = bound + time.offset
        self.add_up(reason.store)
        limit, step = supposed_max(reason, self.limit), self.steps - 1
        spare = self.peaks[0] - limit - 1
        if spare < 0:
            return False
        while self.levels[step] < self.peaks[0]:
            step -= 1
        begin, end = self.times[step], self.times[step + 1]
        point = FAR - 1 if end == FAR else begin + ((end - begin - 1) >> 1)
        for event in self.events:
            spare = cite_event(reason, event, point, spare)
        reason.cite(self.limit, Relation.LE, limit + spare)
        return True


def cite_event(reason: Reason, event: Activity, point: i64, spare: i64) -> i64:
    """Cite what the event adds to the level at that point, unless `spare` covers the difference to
    what it added before any choice. Returns what is left to spare."""
    history, time, change = reason.history, event.start, event.demand
    known = history.min_at(change, history.start)
    if known > 0:
        known_time = history.max_at(time.var, history.start)
    else:
        known_time = history.min_at(time.var, history.start)
    share = event.height if event.key <= point else 0
    gain = share - (known if known_time + time.offset <= point else 0)
    if gain <= spare:
        return spare - gain
    if share > 0:
        time.cite(reason, Relation.LE, point)
    if share or event.height >= 0:
        reason.cite(change, Relation.GE, share)
    else:
        time.cite(reason, Relation.GE, point + 1)
    return spare


def supposed_min(reason: Reason, x: IntVar) -> i64:
    is_denied = x is reason.var and reason.relation == Relation.LE
    return max(reason.min(x), reason.value + 1) if is_denied else reason.min(x)


def supposed_max(reason: Reason, x: IntVar) -> i64:
    is_denied = x is reason.var and reason.relation == Relation.GE
    return min(reason.max(x), reason.value - 1) if is_denied else reason.max(x)
