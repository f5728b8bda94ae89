"""What is still free of each kind of resource, while a schedule is generated."""

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.local.cells import Cell, Decision
from csp.propagators.scheduling.calendars import Periods

NEVER: Final[i64] = 1 << 62
STRIDE: Final[i64] = 4  # the numbers in one row of `Resource.rows`


@final
class Use:
    """A task, as an operation's claim on one resource."""

    def __init__(
        self, resource: "Resource", rank: i64, offset: i64, length: Cell, present: Cell, size: Cell
    ) -> None:
        self.resource: Final = resource
        self.rank: Final = rank  # among the resource's tasks
        self.offset: Final = offset  # from the operation's time to the task's start
        self.length: Final = length
        self.present: Final = present
        self.size: Final = size  # its demand, or its width on a sheet
        self.is_timed = False  # its length may depend on its start
        # On a sheet, its left side is `shift`, plus `across` unless that is fixed.
        self.across: Decision | None = None
        self.shift: i64 = 0
        self.spot: i64 = 0  # the value of `across` that `fit` has found
        self.reach: i64 = 0  # the highest that it may have

    def is_active(self) -> bool:
        return self.present.value != 0 and self.length.value > 0 and self.size.value > 0


class Resource:
    """Its state is `count` rows of numbers, ordered by the first of each."""

    def __init__(self, most_rows: i64) -> None:
        self.rows: Final = vec[i64]([0] * (STRIDE * most_rows))
        self.count: i64 = 0
        self.work: i64 = 0  # not yet reported

    def clear(self) -> None:
        self.count = 0

    def fit(self, use: Use, start: i64) -> i64:
        """`start` if the task has room there. Otherwise a later time that skips no such start."""
        raise NotImplementedError

    def book(self, use: Use, start: i64) -> i64:
        """Take the task's room. Returns by how much it is too large for the resource."""
        raise NotImplementedError

    def is_blocked(self, use: Use) -> bool:
        """Whether the task fits at no time until some other has been booked."""
        return False

    def row_at(self, key: i64) -> i64:
        """Where the last row that begins with at most `key` stands, or else the first."""
        first: i64 = 0
        last = self.count - 1
        while first < last:
            middle = (first + last + 1) >> 1
            if self.rows[STRIDE * middle] <= key:
                first = middle
            else:
                last = middle - 1
        return STRIDE * first

    def insert(self, at: i64, a: i64, b: i64, c: i64, d: i64) -> None:
        rows = self.rows
        for place in range(STRIDE * self.count - 1, at - 1, -1):
            rows[place + STRIDE] = rows[place]
        self.work += self.count - (at >> 2)
        rows[at], rows[at + 1], rows[at + 2], rows[at + 3] = a, b, c, d
        self.count += 1

    def delete(self, at: i64) -> None:
        self.count -= 1
        for place in range(at, STRIDE * self.count):
            self.rows[place] = self.rows[place + STRIDE]
        self.work += self.count - (at >> 2)


@final
class Machine(Resource):
    """A row is an idle time: its begin and its end, and the tasks before and after it, or -1."""

    def __init__(self, tasks: i64, shortest: i64, setup: Sequence[Sequence[int]]) -> None:
        super().__init__(tasks + 2)
        self.shortest: Final = shortest  # a shorter idle time, set-ups aside, is of no use
        self.width: Final[i64] = len(setup)
        self.setups: Final = vec[i64]([time for row in setup for time in row])

    def setup(self, first: i64, second: i64) -> i64:
        if not self.width or first < 0 or second < 0:
            return 0
        return self.setups[first * self.width + second]

    @override
    def clear(self) -> None:
        self.count = 0
        self.insert(0, -NEVER, NEVER, -1, -1)

    @override
    def fit(self, use: Use, start: i64) -> i64:
        rows, last = self.rows, STRIDE * (self.count - 1)
        at = self.row_at(start)
        while True:
            time = max(start, rows[at] + self.setup(rows[at + 2], use.rank))
            length = use.length.low if use.is_timed and time > start else use.length.value
            if at == last or time + length + self.setup(use.rank, rows[at + 3]) <= rows[at + 1]:
                return time
            at += STRIDE
            self.work += 1

    @override
    def book(self, use: Use, start: i64) -> i64:
        rows, at, end = self.rows, self.row_at(start), start + use.length.value
        if start < rows[at] or end > rows[at + 1]:
            return 1  # another task of the same operation is in its way
        if rows[at + 1] - end >= self.shortest + self.setup(use.rank, rows[at + 3]):
            self.insert(at + STRIDE, end, rows[at + 1], use.rank, rows[at + 3])
        if start - rows[at] >= self.shortest + self.setup(rows[at + 2], use.rank):
            rows[at + 1], rows[at + 3] = start, use.rank
        else:
            self.delete(at)
        return 0


class Profile(Resource):
    """A row is a time, and the load from then until the next row's."""

    def __init__(self, most_rows: i64, capacity: Cell) -> None:
        super().__init__(most_rows)
        self.capacity: Final = capacity

    @override
    def clear(self) -> None:
        self.count = 0
        self.insert(0, -NEVER, 0, 0, 0)

    def split(self, time: i64) -> i64:
        """Where the row for this time stands. It is made if need be."""
        at = self.row_at(time)
        if self.rows[at] == time:
            return at
        self.insert(at + STRIDE, time, self.rows[at + 1], 0, 0)
        return at + STRIDE


@final
class Pool(Profile):
    """A `cumulative`."""

    def __init__(self, tasks: i64, capacity: Cell) -> None:
        super().__init__(2 * tasks + 1, capacity)

    @override
    def fit(self, use: Use, start: i64) -> i64:
        rows, last = self.rows, STRIDE * (self.count - 1)
        room, length = self.capacity.value - use.size.value, use.length.value
        at = first = self.row_at(start)
        while at < last and rows[at] < start + length:
            if rows[at + 1] > room:
                start = rows[at + STRIDE]
                length = max(use.length.low, 1) if use.is_timed else length
            at += STRIDE
        self.work += (at - first) >> 3
        return start

    @override
    def book(self, use: Use, start: i64) -> i64:
        first = self.split(start)
        excess: i64 = 0
        for at in range(first, self.split(start + use.length.value), STRIDE):
            self.rows[at + 1] += use.size.value
            excess = max(excess, self.rows[at + 1] - self.capacity.value)
        return excess


@final
class Stock(Profile):
    """One bound of a `reservoir`. An event happens in the last unit of its `length`, and its
    `present` cell has its change, which lasts for ever. The evaluator judges the events that fit
    nowhere, and those whose times are fixed."""

    def __init__(self, is_fixed: list[bool], limit: Cell) -> None:
        super().__init__(len(is_fixed) + 1, limit)
        self.is_fixed: Final = is_fixed

    @override
    def is_blocked(self, use: Use) -> bool:
        change, last_level = use.present.value, self.rows[STRIDE * (self.count - 1) + 1]
        return change > 0 and last_level + change > self.capacity.value

    @override
    def fit(self, use: Use, start: i64) -> i64:
        if use.present.value < 0 or self.is_fixed[use.rank] or self.is_blocked(use):
            return start
        rows, room = self.rows, self.capacity.value - use.present.value
        at, delay = STRIDE * (self.count - 1), use.length.value - 1
        while rows[at] > start + delay and rows[at - STRIDE + 1] <= room:
            at -= STRIDE
        self.work += (STRIDE * self.count - at) >> 3
        return max(start, rows[at] - delay)

    @override
    def book(self, use: Use, start: i64) -> i64:
        first = self.split(start + use.length.value - 1)
        for at in range(first, STRIDE * self.count, STRIDE):
            self.rows[at + 1] += use.present.value
        self.work += (STRIDE * self.count - first) >> 3
        return 0


@final
class Sheet(Resource):
    """A `no_overlap_2d`, filled by the bottom-left rule (Baker, Coffman and Rivest, 1980): time
    runs upwards. A row is a rectangle's left and right side, its start and its end."""

    @override
    def fit(self, use: Use, start: i64) -> i64:
        rows, across, width = self.rows, use.across, use.size.value
        while True:
            end, sooner = start + use.length.value, NEVER  # when the first obstacle ends
            spot: i64 = 0 if across is None else across.low
            for at in range(0, STRIDE * self.count, STRIDE):
                left = spot + use.shift
                if rows[at] >= left + width or spot > use.reach:
                    break
                if rows[at + 3] > start and rows[at + 2] < end and rows[at + 1] > left:
                    spot, sooner = rows[at + 1] - use.shift, min(sooner, rows[at + 3])
                    if across is not None and spot <= use.reach:
                        spot = across.nearest(spot)
            self.work += self.count >> 2
            if spot <= use.reach or sooner == NEVER:
                use.spot = spot
                return start
            start = sooner

    @override
    def book(self, use: Use, start: i64) -> i64:
        across = use.across
        left = use.shift + (0 if across is None else across.value)
        at = self.row_at(left)
        if self.count and self.rows[at] <= left:
            at += STRIDE
        self.insert(at, left, left + use.size.value, start, start + use.length.value)
        return 0


@final
class OpenTime(Resource):
    """A calendar. Tasks do not use it up, so it has no rows."""

    def __init__(self, periods: Periods) -> None:
        super().__init__(0)
        self.periods: Final = periods

    @override
    def fit(self, use: Use, start: i64) -> i64:
        length = use.length.value
        while (later := self.periods.past_obstacle(start, length)) > start:
            start, length = later, use.length.low if use.is_timed else length
            self.work += 2
        return start

    @override
    def book(self, use: Use, start: i64) -> i64:
        return 0
