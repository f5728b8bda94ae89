"""`Calendar`: closed periods, which a task keeps out of or pauses over."""

from __future__ import annotations

import reprlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from csp._override import override
from csp.constraints.bases import Aggregate, Forms, Global, Predicates, in_rows
from csp.constraints.keyed import is_collection
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.limits import limited
from csp.expressions.tasks import Interval, Task
from csp.expressions.values import abridged, as_integer, is_data_frame, plain
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.lowering.encoder import Part
from csp.lowering.ranges import check_range
from csp.lowering.terms import Terms
from csp.propagators.scheduling.calendars import KeepOut, Periods, WorkUntil

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.local.schedules.shop import Sharing


class Calendar:
    """The times at which no work is done, for `Model.task`.

    Each period in `closed` is a pair: from a time, and up to but not including another. They may
    overlap, and come in any order. The attribute `closed` has them sorted and joined.
    """

    def __init__(self, closed: Any = ()) -> None:
        if is_data_frame(closed):
            closed = closed.itertuples(index=False, name=None)
        elif isinstance(closed, Mapping):
            closed = closed.values()
        if not is_collection(closed):
            raise TypeError(f"closed= takes periods, as in [(12, 13), (17, 33)], not {closed!r}")
        joined: list[tuple[int, int]] = []
        for begin, end in sorted(map(_period, limited(closed, "closed periods"))):
            if joined and begin <= joined[-1][1]:
                joined[-1] = (joined[-1][0], max(joined[-1][1], end))
            elif begin < end:
                joined.append((begin, end))
        self._closed = tuple(joined)

    @property
    def closed(self) -> tuple[tuple[int, int], ...]:
        """The closed periods, ascending. None is empty, and no two touch."""
        return self._closed

    def allows(self, task: Task) -> Constraint:
        """No closed time lies between the task's start and its end, unless it is absent."""
        if not isinstance(task, Task):
            raise TypeError(f"allows takes one task, not {reprlib.repr(task)}")
        return InOpenTime(task, self)

    @override
    def __repr__(self) -> str:
        return f"Calendar(closed=[{abridged(self.closed, limit=6)}])"

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return Calendar, (self.closed,)  # without `_periods`, whose arrays do not pickle

    @cached_property
    def _periods(self) -> Periods:
        return Periods(self.closed)

    def _is_open(self, start: int, end: int) -> bool:
        place = bisect_right(self.closed, start, key=itemgetter(1))
        return end <= start or place == len(self.closed) or end <= self.closed[place][0]

    def _fingerprint(self) -> Sequence[object]:
        return "calendar", self.closed


def _period(given: Any) -> tuple[int, int]:
    if isinstance(given, range):
        times = [given.start, given.stop] if given.step == 1 else []
    else:
        is_ordered = is_collection(given) and not isinstance(given, set | frozenset | Mapping)
        times = list(map(plain, limited(given, "times in a period"))) if is_ordered else []
    if len(times) != 2:
        raise TypeError(
            f"a closed period is a pair, as in closed=[(12, 13)], not {reprlib.repr(plain(given))}"
        )
    begin, end = (None if isinstance(time, Expression) else as_integer(time) for time in times)
    if begin is None or end is None:
        raise ModelError(
            f"the closed period {tuple(times)} must be two whole numbers, like the times of tasks"
        )
    if end < begin:
        raise ModelError(f"the closed period {(begin, end)} ends before it starts")
    check_range(begin, end, "a closed period")
    return begin, end


# So that the tasks which have the same calendars share one copy of their periods.
_unions: WeakValueDictionary[tuple[Calendar, ...], Calendar] = WeakValueDictionary()


def as_calendar(given: Any) -> Calendar:
    """One calendar for several, which is closed whenever one of them is."""
    calendars = tuple(limited(given, "calendars")) if is_collection(given) else (given,)
    for each in calendars:
        if not isinstance(each, Calendar):
            raise TypeError(
                "calendar= takes a csp.Calendar(closed=[...]) or a list of them, "
                f"not {reprlib.repr(each)}"
            )
    union = calendars[0] if len(calendars) == 1 else _unions.get(calendars)
    if union is None:
        periods = [period for each in calendars for period in each.closed]
        union = _unions[calendars] = Calendar(periods)
    return union


class InOpenTime(Global):
    """Its `Call` has a start, a length and a presence, which includes any condition."""

    def __init__(self, task: Task, calendar: Calendar) -> None:
        super().__init__([task], f"{calendar}.allows", task)
        self.task, self.calendar = task, calendar

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        [interval] = values
        return interval is None or self._is_open(interval.start, interval.end)

    def _is_open(self, start: int, end: int) -> bool:
        return self.calendar._is_open(start, end)

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        program, present = flat.program, flat.literal(self.task.present)
        applies = present if condition is None else program.all_of([present, condition])
        xs = [flat.number(self.task.start), self._length(flat), applies]
        program.add_call(InOpenTime, xs, (self.calendar,), None)

    def _length(self, flat: Flattener) -> FlatVar:
        return flat.number(self.task.duration)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], calendar: Calendar) -> Iterable[Part]:
        start, length, applies = xs
        terms.encoder.structure.starts.add(terms.shifted(start).var)
        propagator = KeepOut(terms.var(start), terms.var(length), calendar._periods)
        terms.encoder.post(propagator, terms.atom(applies))
        return ()

    @staticmethod
    def violation(network: Network, xs: list[FlatVar], calendar: Calendar) -> Cell:
        from csp.local.calendars import Delay

        return network.add(Delay(network.cells(xs), calendar._periods))

    @staticmethod
    def sharing(xs: list[FlatVar], calendar: Calendar) -> Sharing:
        from csp.local.schedules.shop import Sharing

        start, length, applies = xs
        unread_end = start
        return Sharing([start, length, unread_end, applies], periods=calendar._periods)

    def _fingerprint(self) -> Sequence[object]:
        return "in open time", self.task, self.calendar


class StartsInOpenTime(InOpenTime):
    """The rule of a pausing task: only its first unit of time has to be open."""

    @override
    def _text(self) -> str:
        return f"{self.task} starts while {self.calendar} is open"

    @override
    def _is_open(self, start: int, end: int) -> bool:
        return super()._is_open(start, min(end, start + 1))

    @override
    def _length(self, flat: Flattener) -> FlatVar:
        # Dispatching reads a task's precedences through its duration, so presolve must keep that.
        flat.number(self.task.duration).root().is_visible = True
        return flat.program.function("min", [flat.number(self.task.work), flat.constant(1)])

    @override
    def _fingerprint(self) -> Sequence[object]:
        return "starts in open time", self.task, self.calendar


class PausingTask(Task):
    """Its start and its work decide its end, and so its duration."""

    def __init__(
        self, start: Any, work: Any, name: str | None, present: Any, calendar: Calendar
    ) -> None:
        super().__init__(start, work, name, present=present)
        self.calendar = calendar
        self.end = EndOfWork(self.start, self.work, calendar, repr(self))
        self.duration = Elapsed(self.end)

    @override
    def __repr__(self) -> str:
        return self.name or f"Task({self.start}, {self.work}, pauses=True)"

    @override
    def decode(self, values: Sequence[Any]) -> Interval | None:
        start, work, present = values
        end = _end_of(self.calendar, start, work)
        return Interval(start, end - start, end) if present else None

    @override
    def _work_in(self, start: Any, duration: Any) -> Any:
        return self.calendar._periods.most_work(*_checked(start, start + duration))

    def _paused_durations(self, starts: Sequence[int], works: Sequence[int]) -> Iterator[int]:
        """With its most work, from the last of the ascending starts ahead of each closed period."""
        for begin, _ in self.calendar.closed if starts and works else ():
            if place := bisect_left(starts, begin):
                start, work = starts[place - 1], works[-1]
                if start + work > begin and self.calendar._is_open(start, start + 1):
                    yield _end_of(self.calendar, start, work) - start


class EndOfWork(Aggregate):
    """When the work is done. It has a value for any start, also that of an absent task."""

    __slots__ = ("calendar", "owner")
    _name = "end_of_work"
    role = "end"

    def __init__(
        self, start: Expression, work: Expression, calendar: Calendar, owner: str = "task"
    ) -> None:
        super().__init__((start, work))
        self.calendar, self.owner = calendar, owner

    @override
    def _text(self) -> str:
        return f"{self.owner}.end"

    @override
    def _apply(self, values: list[Any]) -> int:
        return _end_of(self.calendar, *values)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        start, work = flat.numbers(self.arguments)
        low = _end_of(self.calendar, start.least(), work.least())
        high = _end_of(self.calendar, start.most(), work.most())
        return flat.program.call(EndOfWork, [start, work], (self.calendar,), low, high)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], calendar: Calendar) -> Iterable[Part]:
        start, work, end = terms.vars(xs)
        yield WorkUntil(start, work, end, calendar._periods)

    @staticmethod
    def evaluate(network: Network, xs: list[FlatVar], calendar: Calendar) -> Cell:
        from csp.local.calendars import End

        return network.add(End(network.cell(xs[0]), network.cell(xs[1]), calendar._periods))

    @override
    def _fingerprint(self) -> Sequence[object]:
        return self._name, *self.arguments, self.calendar


class Elapsed(Aggregate):
    """A pausing task's end less its start. Unlike that sum, it is known to be at least the work."""

    __slots__ = ("calendar", "owner")
    _name = "elapsed"

    def __init__(self, end: EndOfWork) -> None:
        super().__init__((*end.arguments, end))
        self.calendar, self.owner = end.calendar, end.owner

    @override
    def _text(self) -> str:
        return f"{self.owner}.duration"

    @override
    def _apply(self, values: list[Any]) -> Any:
        start, _, end = values
        return end - start

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        start, work, end = flat.numbers(self.arguments)
        first, last = _checked(start.least(), end.most())
        all_pauses = last - first - self.calendar._periods.most_work(first, last)
        duration = flat.program.new_var(work.least(), work.most() + all_pauses)
        flat.program.add(Linear([1, -1, -1], [end, start, duration], Relation.EQ, 0))
        return duration


def _end_of(calendar: Calendar, start: Any, work: Any) -> int:
    return calendar._periods.end_of(*_checked(start, work))


def _checked(*times: Any) -> list[int]:
    """`Periods` computes in 64 bits."""
    check_range(int(min(times)), int(max(times)), "the time of a task that pauses")
    return list(map(int, times))


def _read(times: list[int]) -> Calendar:
    return Calendar(in_rows(times, 2))


def _written(calendar: Calendar) -> list[int]:
    return [time for period in calendar.closed for time in period]


FLATZINC: Predicates = {
    "in_open_time": (
        "$int $int $int int[]",
        lambda start, length, applies, times: _read(times).allows(
            Task(start, length, present=applies >= 1)
        ),
    ),
    "end_of_work": (
        "$int $int $int int[]",
        lambda start, work, end, times: end == EndOfWork(start, work, _read(times)),
    ),
}
WRITTEN: Forms = {
    InOpenTime: lambda _, xs, calendar: ("in_open_time", *xs, _written(calendar)),
    EndOfWork: lambda _, xs, calendar: ("end_of_work", *xs, _written(calendar)),
}
