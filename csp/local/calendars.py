"""The cells for tasks that have a calendar."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.local.cells import ANY_VALUE, LARGEST, Cell, Wish
from csp.local.evaluator import Evaluator
from csp.propagators.scheduling.calendars import Periods


@final
class Delay(Cell):
    """How much later a task must start, to get past the first closed period that it runs into.
    The inputs are its start, its length and its presence."""

    def __init__(self, inputs: list[Cell], periods: Periods) -> None:
        super().__init__(inputs, 0, LARGEST)
        self.periods: Final = periods

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        start, length, present = self.inputs[0].value, self.inputs[1].value, self.inputs[2].value
        evaluator.work += 2
        return self.periods.past_obstacle(start, length) - start if present else 0

    @override
    def blame(self, wish: Wish) -> bool:
        if not wish.below(4) and wish.pass_to(self.inputs[1 + wish.below(2)], 0):
            return True
        start, length = self.inputs[0], self.inputs[1].value
        if wish.below(2):
            return wish.pass_to(start, self.periods.past_obstacle(start.value, length))
        return wish.pass_to(start, self.periods.ahead_of_obstacle(start.value, length))


@final
class End(Cell):
    """When a task that pauses has done its work."""

    def __init__(self, start: Cell, work: Cell, periods: Periods) -> None:
        low, high = periods.end_of(start.low, work.low), periods.end_of(start.high, work.high)
        super().__init__([start, work], low, high)
        self.periods: Final = periods

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        evaluator.work += 4
        return self.periods.end_of(self.inputs[0].value, self.inputs[1].value)

    @override
    def blame(self, wish: Wish) -> bool:
        start, work, end = self.inputs[0], self.inputs[1], wish.value
        if end == ANY_VALUE:
            return wish.pass_to(self.inputs[wish.below(2)]) or wish.pass_to(start)
        if wish.below(2) and wish.pass_to(work, self.periods.most_work(start.value, end)):
            return True
        return wish.pass_to(start, self.periods.latest_start(end, work.value))
