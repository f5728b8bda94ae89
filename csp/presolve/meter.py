"""Counts presolve's work, so that its limits fall at the same place in every run."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.clock import Clock
from csp.flat.items import Function, Item
from csp.flat.program import Program

BETWEEN_CHECKS: Final[i64] = 10_000


@final
class Meter:
    """A unit of work is about one look at one variable of one constraint."""

    def __init__(self, clock: Clock) -> None:
        self.clock: Final = clock
        self.work: i64 = 0
        self.next_check: i64 = 0

    def spend(self, work: i64) -> None:
        self.work += work
        if self.work >= self.next_check:
            self.next_check = self.work + BETWEEN_CHECKS
            self.clock.check()  # which also lets Ctrl-C through

    def visit(self, program: Program, item: Item) -> None:
        """Account for a look at an item. New items and failures now count as from its rule."""
        program.origin = item.origin
        self.spend(1 + len(item.variables))


def size_of(program: Program) -> i64:
    """The work of one look at every item."""
    size: i64 = 0
    for item in program.items:
        size += 1 + len(item.variables)
    return size


def footprint_of(program: Program) -> i64:
    """Like `size_of`, but a function's constants count for little, as in a long table."""
    size = size_of(program)
    for item in program.items:
        if isinstance(item, Function):
            size -= sum([1 for x in item.variables if x.is_fixed()]) * 15 // 16
    return size
