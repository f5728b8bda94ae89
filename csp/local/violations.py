"""The cells that measure how badly a global constraint is broken. Each is 0 exactly if it holds."""

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.local.cells import LARGEST, PROBES, Cell, Wish
from csp.local.evaluator import Evaluator
from csp.propagators.extensional.automaton import WILDCARD

FIELDS: Final[i64] = 4  # of a task: start, duration, end and presence
VALUES_PER_INPUT: Final[i64] = 64  # with more, `Repeats` keeps no count for each value


@final
class Repeats(Cell):
    """How many inputs have the value of an earlier one, unless that is `exempt`."""

    def __init__(self, inputs: list[Cell], exempt: i64) -> None:
        super().__init__(inputs, 0, len(inputs))
        self.exempt: Final = exempt
        self.base: Final[i64] = min([x.low for x in inputs]) if inputs else 0
        span: i64 = max([x.high for x in inputs]) - self.base + 1 if inputs else 0
        # The table has the count of each value, or else the value of each input.
        self.has_counts: Final = span <= VALUES_PER_INPUT * len(inputs)
        self.table = vec[i64]([0] * span if self.has_counts else [x.value for x in inputs])
        values = [x.value for x in inputs if x.value != exempt]
        self.total = len(values) - len(set(values))
        if self.has_counts:
            for x in inputs:
                self.table[x.value - self.base] += 1

    def count(self, value: i64) -> i64:
        if self.has_counts:
            return self.table[value - self.base]
        count: i64 = 0
        for each in self.table:
            count += i64(each == value)
        return count

    @override
    def notice(self, evaluator: Evaluator, slot: i64, old: i64, new: i64) -> bool:
        left, joined = self.count(old), self.count(new)
        self.total += i64(joined > 0 and new != self.exempt) - i64(left > 1 and old != self.exempt)
        if self.has_counts:
            evaluator.write(self, old - self.base, left - 1)
            evaluator.write(self, new - self.base, joined + 1)
        else:
            evaluator.write(self, slot, new)
            evaluator.work += len(self.table) >> 1
        return True

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        return self.total

    @override
    def blame(self, wish: Wish) -> bool:
        size: i64 = len(self.inputs)
        slot = wish.below(size)
        if wish.value > self.total:
            return wish.pass_to(self.inputs[slot], self.inputs[wish.below(size)].value)
        for _ in range(size if self.has_counts else PROBES):
            slot = wish.below(size)
            value = self.inputs[slot].value
            if self.count(value) > 1 and value != self.exempt:
                break
        x = self.inputs[slot]
        for _ in range(PROBES * wish.below(2)):
            value = x.low + wish.below(x.high - x.low + 1)
            if not self.count(value):
                return wish.pass_to(x, value)
        return wish.pass_to(x)


@final
class Mismatches(Cell):
    """In how many places the inputs differ from the nearest row. Rows may have wildcards."""

    def __init__(self, inputs: list[Cell], rows: list[tuple[int, ...]]) -> None:
        super().__init__(inputs, 0, len(inputs) + 1)
        self.row_count: Final[i64] = len(rows)
        self.entries: Final = vec[i64]([value for row in rows for value in row])

    def distance(self, row: i64, enough: i64) -> i64:
        width: i64 = len(self.inputs)
        count: i64 = 0
        for slot in range(width):
            entry = self.entries[row * width + slot]
            count += i64(entry != self.inputs[slot].value and entry != WILDCARD)
            if count >= enough:
                break
        return count

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        least: i64 = len(self.inputs) + 1
        for row in range(self.row_count):
            least = min(least, self.distance(row, least))
            evaluator.work += 1
            if not least:
                break
        return least

    @override
    def blame(self, wish: Wish) -> bool:
        slot, best = wish.below(len(self.inputs)), self.value + self.excess
        row = wish.below(max(self.row_count, 1))
        for _ in range(self.row_count * wish.below(2)):
            row = (row or self.row_count) - 1
            entry = self.entries[row * len(self.inputs) + slot]
            wish.work += 1
            is_other = entry != self.inputs[slot].value and entry != WILDCARD
            if is_other and self.distance(row, best + 1) == best:
                return wish.pass_to(self.inputs[slot], entry)
        return wish.pass_to(self.inputs[slot])


@final
class Disorder(Cell):
    """1 unless the first half of the inputs is lexicographically before the second."""

    def __init__(self, inputs: list[Cell], strict: bool) -> None:
        super().__init__(inputs, 0, 1)
        self.strict: Final = strict

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        size: i64 = len(self.inputs) // 2
        for slot in range(size):
            x, y = self.inputs[slot].value, self.inputs[size + slot].value
            evaluator.work += 1
            if x != y:
                return i64(x > y)
        return i64(self.strict)


@final
class Strays(Cell):
    """How many nodes do not lead to the `depot`, by their successors. Without a depot (-1), how
    many lie off the longest cycle. If `optional`, a node that is its own successor is skipped."""

    def __init__(self, successors: list[Cell], depot: i64, optional: bool) -> None:
        super().__init__(successors, 0, len(successors))
        self.depot: Final = depot
        self.optional: Final = optional

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        size: i64 = len(self.inputs)
        evaluator.work += 2 * size
        reached = vec[i64]([0] * size)  # when each node was first reached, counting from 1
        homeward = vec[i64]([0] * size)  # whether it leads to the depot
        clock: i64 = 0
        longest: i64 = 0
        if self.depot >= 0:
            clock = longest = reached[self.depot] = homeward[self.depot] = 1
        skipped: i64 = 0
        for first in range(size):
            node, before = first, clock
            while 0 <= node < size and not reached[node]:
                clock += 1
                reached[node] = clock
                node = self.inputs[node].value
            if clock == before or not 0 <= node < size:
                continue
            if reached[node] > before:
                if self.optional and reached[node] == clock:
                    skipped += 1
                elif self.depot < 0:
                    longest = max(longest, clock - reached[node] + 1)
            elif homeward[node]:
                longest += clock - before
                node = first
                while not homeward[node]:
                    homeward[node] = 1
                    node = self.inputs[node].value
        return size - skipped - longest


@final
class Overlaps(Cell):
    """For each two boxes, how far one has to move to clear the other; added up.

    The inputs are the tasks along the first axis, and then along the next. The table holds
    their values.
    """

    def __init__(self, inputs: list[Cell], axes: i64) -> None:
        count = len(inputs) // int(FIELDS * axes)
        super().__init__(inputs, 0, LARGEST)
        self.count: Final[i64] = count
        self.axes: Final = axes
        self.deepest: Final[i64] = (1 << 60) // (count * count + 1)  # so that the total fits
        self.table = vec[i64]([x.value for x in inputs])
        for box in range(self.count):
            self.total += self.overlap_of(box, box)

    def overlap_of(self, box: i64, others: i64) -> i64:
        """With the first so many boxes."""
        total: i64 = 0
        for other in range(others):
            if other != box:
                total += self.depth(box, other)
        return total

    def depth(self, box: i64, other: i64) -> i64:
        table, depth = self.table, self.deepest
        for axis in range(self.axes):
            a, b = FIELDS * (axis * self.count + box), FIELDS * (axis * self.count + other)
            forwards, backwards = table[a + 2] - table[b], table[b + 2] - table[a]
            depth = min(depth, min(forwards, backwards))
            if (
                depth <= 0
                or min(min(table[a + 1], table[a + 3]), min(table[b + 1], table[b + 3])) <= 0
            ):
                return 0
        return depth

    @override
    def notice(self, evaluator: Evaluator, slot: i64, old: i64, new: i64) -> bool:
        box = slot // FIELDS % self.count
        self.total -= self.overlap_of(box, self.count)
        evaluator.write(self, slot, new)
        self.total += self.overlap_of(box, self.count)
        evaluator.store.spend(2 * self.count)
        return True

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        return self.total

    @override
    def blame(self, wish: Wish) -> bool:
        """Move a box to just before or after one that it overlaps, or else any other."""
        box = other = wish.below(self.count)
        for _ in range(8 * self.count):
            box, other = wish.below(self.count), wish.below(self.count)
            if box != other and self.depth(box, other):
                break
        other = other if wish.below(2) else wish.below(self.count)
        axis = wish.below(self.axes)
        a, b = FIELDS * (axis * self.count + box), FIELDS * (axis * self.count + other)
        if wish.below(4) == 0 and wish.pass_to(self.inputs[a + 1 + wish.below(3)]):
            return True
        start = self.table[b + 2] if wish.below(2) else self.table[b] - self.table[a + 1]
        return wish.pass_to(self.inputs[a], start)


@final
class Overload(Cell):
    """The area of the profile above the capacity. The inputs are tasks, demands and a capacity."""

    def __init__(self, inputs: list[Cell]) -> None:
        super().__init__(inputs, 0, LARGEST)
        count = len(inputs) // int(FIELDS + 1)
        # The slots of all starts and ends, by time. Any order is right, so nothing is undone here.
        slots = [int(FIELDS) * task + field for task in range(count) for field in (0, 2)]
        self.events: Final = vec[i64](sorted(slots, key=lambda slot: inputs[slot].value))

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        inputs, events = self.inputs, self.events
        sort_slots(events, inputs, evaluator)
        demands: i64 = FIELDS * (len(events) // 2)
        spare, area = inputs[len(inputs) - 1].value, 0.0
        if spare < 0:
            return -spare
        now: i64 = 0
        for slot in events:
            time, task = inputs[slot].value, slot // FIELDS
            if spare < 0:
                area -= float(spare) * float(time - now)
            now = time
            if inputs[FIELDS * task + 1].value > 0 and inputs[FIELDS * task + 3].value:
                demand = inputs[demands + task].value
                spare += demand if slot % FIELDS else -demand
        return int(min(area, 1e18))


@final
class Overflow(Cell):
    """The area of a level above its limit. The inputs are times, changes and the limit."""

    def __init__(self, inputs: list[Cell]) -> None:
        super().__init__(inputs, 0, LARGEST)
        slots = range(len(inputs) // 2)
        self.events: Final = vec[i64](sorted(slots, key=lambda slot: inputs[slot].value))

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        inputs, events = self.inputs, self.events
        sort_slots(events, inputs, evaluator)
        spare, area = inputs[len(inputs) - 1].value, 0.0
        if spare < 0:
            return -spare
        now: i64 = 0
        for slot in events:
            if spare < 0:
                area -= float(spare) * float(inputs[slot].value - now)
            now = inputs[slot].value
            spare -= inputs[len(events) + slot].value
        return int(min(area - float(min(spare, 0)), 1e18))


@final
class Changeovers(Cell):
    """By how much the tasks start too early, each after the one before it and the set-up."""

    def __init__(self, inputs: list[Cell], setup: Sequence[Sequence[int]]) -> None:
        super().__init__(inputs, 0, LARGEST)
        self.setup: Final = vec[i64]([gap for row in setup for gap in row])
        slots = [int(FIELDS) * task for task in range(len(setup))]
        self.starts: Final = vec[i64](sorted(slots, key=lambda slot: inputs[slot].value))

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        inputs, starts = self.inputs, self.starts
        sort_slots(starts, inputs, evaluator)
        total: i64 = 0
        before: i64 = -1
        for slot in starts:
            if inputs[slot + 1].value > 0 and inputs[slot + 3].value:
                if before >= 0:
                    gap = self.setup[before // FIELDS * len(starts) + slot // FIELDS]
                    early = max(inputs[before + 2].value + gap - inputs[slot].value, 0)
                    total = min(total + early, LARGEST)
                before = slot
        return total


def sort_slots(slots: vec[i64], inputs: vec[Cell], evaluator: Evaluator) -> None:
    """By value and then by slot. This inserts, since few of them move at a time."""
    for last in range(1, len(slots)):
        slot = slots[last]
        value = inputs[slot].value
        place: i64 = last
        while place:
            other = slots[place - 1]
            if inputs[other].value < value + i64(other < slot):
                break
            slots[place] = other
            place -= 1
        slots[place] = slot
        evaluator.store.spend(2 + last - place)
