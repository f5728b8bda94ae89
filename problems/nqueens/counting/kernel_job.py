"""Counting with the kernel, as a job for `csp.parallel`."""

import random
import sys
import time
import warnings
from typing import Any, Protocol

from csp import parallel
from csp._override import override
from problems.nqueens.counting.splitting import Rows, Unit, make_units

OPEN_ROWS = 16  # the most that the kernel counts in one go; smaller units would share less work
FIRST_UNITS = 5_000  # what is still too big then is split when its turn comes


class Kernel(Protocol):
    """Counts the solutions that `rows` allows; raises InterruptedError once `stop[0]` is set."""

    def __call__(self, rows: Rows, *, stop: bytearray) -> int: ...


class CountingJob(parallel.Job, parallel.Worker):
    """A unit is `[rows, weight]`, as in `units.Unit`. With no state, it is its own worker."""

    def __init__(self, rows: Rows, kernel: Kernel | None = None) -> None:
        """Without a `kernel`, each worker takes the best that its machine has."""
        self.rows, self.kernel = rows, kernel
        self.stopping = bytearray(1)

    @override
    def split(self) -> list[parallel.Piece]:
        # One row fewer while units are scarce, so that boards of 17 or 18 keep every thread busy.
        units = make_units(self.rows, open_rows=OPEN_ROWS - 1, enough=FIRST_UNITS)
        random.Random(0).shuffle(units)  # so that the units done are a fair sample of those to come
        return [_piece(unit, 1 / len(units)) for unit in units]

    @override
    def fingerprint(self) -> str:
        return f"queens, units 1: {list(self.rows)}"

    @override
    def start(self) -> parallel.Worker:
        self.kernel = self.kernel or best_kernel()
        return self

    @override
    def stop(self) -> None:
        self.stopping[0] = 1

    @override
    def work(self, unit: Any, seconds: float, news: Any) -> parallel.Outcome:
        assert self.kernel is not None
        end, solutions = time.monotonic() + seconds, 0
        stack = [(Unit(tuple(unit[0]), unit[1]), 1.0)]
        while stack:
            part, share = stack.pop()
            if part.open_rows > OPEN_ROWS:
                parts = part.split()
                stack += [(each, share / len(parts)) for each in parts]
            else:
                solutions += part.weight * self.kernel(part.rows, stop=self.stopping)
            if time.monotonic() >= end:
                break
        return parallel.Outcome(solutions, [_piece(*each) for each in reversed(stack)])


def _piece(unit: Unit, share: float) -> parallel.Piece:
    return parallel.Piece([list(unit.rows), unit.weight], share)


def best_kernel() -> Kernel:
    if sys.platform == "emscripten":  # in a browser no compiler would help, so there is no warning
        return count_in_python
    try:
        from problems.nqueens._kernel import count as kernel
    except ImportError as error:
        message = (
            f"counting in plain Python, which is far slower, because the C kernel did not "
            f"load ({error}); install a C compiler, then install unchoose again"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)
        return count_in_python
    return kernel


def count_in_python(rows: Rows, *, stop: bytearray) -> int:
    """Do what the C kernel does, by the textbook bitmask search."""

    def below(row: int, columns: int, left: int, right: int) -> int:
        if row == len(rows):
            return 1
        if stop[0]:
            raise InterruptedError("the count was stopped")
        solutions = 0
        untried = rows[row] & ~(columns | left | right)
        while untried:
            queen = untried & -untried
            untried ^= queen
            solutions += below(row + 1, columns | queen, (left | queen) << 1, (right | queen) >> 1)
        return solutions

    return below(0, 0, 0, 0)
