"""Tasks that keep out of a calendar's closed periods, or pause over them."""

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.bits import first_from
from csp.engine.inequality import Inequality
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store


@final
class Periods:
    """Closed periods, ascending and apart. Each question takes a binary search or two.

    The *work clock* runs like time itself, but stands still during those periods.
    """

    def __init__(self, closed: Sequence[tuple[int, int]]) -> None:
        totals = [0]
        for begin, end in closed:
            totals.append(totals[-1] + end - begin)
        self.count: Final[i64] = len(closed)
        self.begins: Final = vec[i64]([begin for begin, _ in closed])
        self.ends: Final = vec[i64]([end for _, end in closed])
        self.closed_before: Final = vec[i64](totals)  # each period; the last entry is the total
        # What the work clock shows during each period.
        self.readings: Final = vec[i64]([closed[k][0] - totals[k] for k in range(len(closed))])

    def first_ending_after(self, time: i64) -> i64:
        return first_from(self.ends, time + 1)

    def last_beginning_before(self, time: i64) -> i64:
        return first_from(self.begins, time) - 1

    def past_obstacle(self, start: i64, length: i64) -> i64:
        """The end of the first period that a task runs into, or `start` if there is none."""
        period = self.first_ending_after(start)
        is_hit = length > 0 and period < self.count and self.begins[period] < start + length
        return self.ends[period] if is_hit else start

    def ahead_of_obstacle(self, start: i64, length: i64) -> i64:
        """The last start ahead of the last period that a task runs into, or else `start`."""
        period = self.last_beginning_before(start + length)
        is_hit = length > 0 and period >= 0 and self.ends[period] > start
        return self.begins[period] - length if is_hit else start

    def reading_at(self, time: i64) -> i64:
        period = self.first_ending_after(time)
        if period < self.count and self.begins[period] <= time:
            return self.readings[period]
        return time - self.closed_before[period]

    def last_time_at(self, reading: i64) -> i64:
        return reading + self.closed_before[first_from(self.readings, reading + 1)]

    def end_of(self, start: i64, work: i64) -> i64:
        """The time just after the last unit of work. It never falls as either argument rises."""
        if work <= 0:
            return start + work
        return self.last_time_at(self.reading_at(start) + work - 1) + 1

    def latest_start(self, end: i64, work: i64) -> i64:
        """The last start from which the work is done by `end`."""
        return end - work if work <= 0 else self.last_time_at(self.reading_at(end) - work)

    def most_work(self, start: i64, end: i64) -> i64:
        """The most work that is done by `end`."""
        return end - start if end < start else self.reading_at(end) - self.reading_at(start)


@final
class KeepOut(Propagator):
    """No closed time lies from `start` up to `start + length`, by bounds.

    A bound passes one period at a time, so that each step has a short reason.
    """

    def __init__(self, start: IntVar, length: IntVar, periods: Periods) -> None:
        super().__init__([start, length], wake_on=Event.BOUNDS, priority=Priority.FAST)
        self.start: Final = start
        self.length: Final = length
        self.periods: Final = periods

    @override
    def propagate(self, store: Store) -> bool:
        start, length, periods = self.start, self.length, self.periods
        while (later := periods.past_obstacle(start.min, length.min)) > start.min:
            store.spend(3)
            if not store.set_min(start, later):
                return False
        while (sooner := periods.ahead_of_obstacle(start.max, length.min)) < start.max:
            store.spend(3)
            if not store.set_max(start, sooner):
                return False
        store.spend(4)
        period = periods.first_ending_after(start.min)
        if period == periods.count or start.max + length.max <= periods.begins[period]:
            return store.retire()
        if start.max >= periods.ends[period]:
            return True
        return store.set_max(length, max(periods.begins[period] - start.min, 0))

    @override
    def is_refuted(self) -> bool:
        time = self.start.min
        while time <= self.start.max:
            later = self.periods.past_obstacle(time, self.length.min)
            if later == time:
                return False
            time = later
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        start, length, periods, value = self.start, self.length, self.periods, reason.value
        least = reason.min(length)
        if reason.var is None:
            reason.add(start, Relation.GE, reason.min(start))
            reason.add(start, Relation.LE, reason.max(start))
            return reason.add(length, Relation.GE, least)
        if start is length:
            return False
        if reason.var is length:
            period = periods.first_ending_after(reason.min(start))
            reason.add(start, Relation.GE, periods.begins[period] - value)
            return reason.add(start, Relation.LE, periods.ends[period] - 1)
        if reason.relation == Relation.GE:
            period = periods.first_ending_after(value - 1)
            reason.add(start, Relation.GE, periods.begins[period] - least + 1)
        else:
            period = periods.last_beginning_before(value + least + 1)
            reason.add(start, Relation.LE, periods.ends[period] - 1)
        return reason.add(length, Relation.GE, least)


@final
class WorkUntil(Propagator):
    """`end` is when the work is done that begins at `start` and pauses over the periods.

    That rises with both, so each bound follows from one bound of each other variable.
    """

    def __init__(self, start: IntVar, work: IntVar, end: IntVar, periods: Periods) -> None:
        super().__init__([start, work, end], wake_on=Event.BOUNDS, priority=Priority.FAST)
        self.start: Final = start
        self.work: Final = work
        self.end: Final = end
        self.periods: Final = periods

    @override
    def propagate(self, store: Store) -> bool:
        start, work, end, periods = self.start, self.work, self.end, self.periods
        store.spend(12)
        if not (
            store.set_min(end, periods.end_of(start.min, work.min))
            and store.set_max(end, periods.end_of(start.max, work.max))
            and store.set_max(start, periods.latest_start(end.max, work.min))
            and store.set_min(start, periods.latest_start(end.min - 1, work.max) + 1)
        ):
            return False
        return work.is_fixed() or (
            store.set_max(work, periods.most_work(start.min, end.max))
            and store.set_min(work, periods.most_work(start.max, end.min - 1) + 1)
        )

    @override
    def explain(self, reason: Reason) -> bool:
        """Cite the weakest bound that rules out the nearest value beyond the claim."""
        start, work, end, periods = self.start, self.work, self.end, self.periods
        if start is work or start is end or work is end:
            return False
        is_floor = reason.relation == Relation.GE
        beyond = reason.value - 1 if is_floor else reason.value + 1
        if reason.var is end and is_floor:
            amount = reason.min(work)
            reason.add(work, Relation.GE, amount)
            return reason.add(start, Relation.GE, periods.latest_start(beyond, amount) + 1)
        if reason.var is end:
            amount = reason.max(work)
            reason.add(work, Relation.LE, amount)
            return reason.add(start, Relation.LE, periods.latest_start(reason.value, amount))
        other = work if reason.var is start else start
        bound = reason.max(other) if is_floor else reason.min(other)
        reason.add(other, Relation.LE if is_floor else Relation.GE, bound)
        missed = periods.end_of(beyond, bound) if other is work else periods.end_of(bound, beyond)
        return reason.add(end, reason.relation, missed + 1 if is_floor else missed - 1)

    @override
    def _engine_inequality(self, x: IntVar, is_min: bool) -> Inequality | None:
        return Inequality([(1, self.start), (1, self.work), (-1, self.end)], 0, is_equation=False)
