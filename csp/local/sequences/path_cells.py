"""The cells for what holds along routes. Each has the successors as its first inputs."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.local.cells import Cell
from csp.local.evaluator import Evaluator

Row = tuple[int, ...]


@final
class Miscounted(Cell):
    """How many of the counts differ from the number of successors that are their node."""

    def __init__(self, successors: list[Cell], counts: list[Cell]) -> None:
        super().__init__(successors + counts, 0, len(counts))
        self.stops: Final[i64] = len(successors)

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        size = len(self.inputs) - self.stops
        evaluator.work += size
        arrivals = vec[i64]([0] * size)
        for stop in range(self.stops):
            head = self.inputs[stop].value
            if 0 <= head < size:
                arrivals[head] += 1
        wrong: i64 = 0
        for node in range(size):
            wrong += i64(arrivals[node] != self.inputs[self.stops + node].value)
        return wrong


@final
class Shortfalls(Cell):
    """Along how many arcs between stops the level rises by less than the gain."""

    def __init__(
        self, successors: list[Cell], depot: i64, levels: list[Cell], gains: list[Row]
    ) -> None:
        super().__init__(successors + levels, 0, len(levels))
        self.depot: Final = depot
        self.gains: Final = gains
        # For each stop, the last successor whose gain was looked up, and that gain.
        self.heads: Final = vec[i64]([-1] * len(levels))
        self.head_gains: Final = vec[i64]([0] * len(levels))

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        evaluator.work += len(self.heads)
        wrong: i64 = 0
        for tail in range(len(self.heads)):
            wrong += i64(self.shortfall(tail) > 0)
        return wrong

    def shortfall(self, tail: i64) -> i64:
        """By how much the level at this node's successor is too low."""
        inputs, size = self.inputs, len(self.heads)
        head = inputs[tail].value
        if not 0 <= head < size or head == tail or head == self.depot or tail == self.depot:
            return 0
        if head != self.heads[tail]:
            self.heads[tail], self.head_gains[tail] = head, self.gains[tail][head]
        return inputs[size + tail].value + self.head_gains[tail] - inputs[size + head].value


@final
class Mislabelled(Cell):
    """How many stops disagree with their successor about the last stop of their route."""

    def __init__(self, successors: list[Cell], depot: i64, lasts: list[Cell]) -> None:
        super().__init__(successors + lasts, 0, len(lasts))
        self.depot: Final = depot

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        inputs, size = self.inputs, len(self.inputs) >> 1
        evaluator.work += size
        wrong: i64 = 0
        for tail in range(size):
            head, last = inputs[tail].value, self.depot
            if head == self.depot:
                last = tail
            elif 0 <= head < size and head != tail:
                last = inputs[size + head].value
            wrong += i64(tail != self.depot and last != inputs[size + tail].value)
        return wrong


@final
class TableCell(Cell):
    """The entry of a table, whose rows other cells may share; outside, at the nearer end."""

    def __init__(self, rows: list[Row], row: Cell, column: Cell, low: i64, high: i64) -> None:
        super().__init__([row, column], low, high)
        self.rows: Final = rows

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        row = self.rows[min(max(self.inputs[0].value, 0), len(self.rows) - 1)]
        return row[min(max(self.inputs[1].value, 0), len(row) - 1)]
