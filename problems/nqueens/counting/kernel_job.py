"""Counting with the kernel, as a job for `csp.parallel`."""

import random
import sys
import time
import warnings
from collections import deque
from typing import Any, Protocol

from csp import parallel
from csp._override import override
from problems.nqueens.counting.colouring import Weights, coloured_rows, colouring, even_sets
from problems.nqueens.counting.splitting import Rows, Unit, make_units

OPEN_ROWS = 16  # the most that the kernel counts in one go; smaller units would share less work
FIRST_UNITS = 5_000  # how many units are made at the start; large ones are split later
BY_COLOUR = range(18, 31)  # the sizes counted by colour; on smaller boards, meeting is faster


class Kernel(Protocol):
    """Counts the solutions that `rows` allows; raises InterruptedError once `stop[0]` is set.

    With `weights`, each counts as the lesser weight of its even and its odd white columns.
    """

    def __call__(self, rows: Rows, *, stop: bytearray, weights: Weights | None = None) -> int: ...


class CountingJob(parallel.Job, parallel.Worker):
    """The job, which is also its own worker. docs/parallel.md describes its two kinds of unit."""

    def __init__(self, rows: Rows, kernel: Kernel | None = None) -> None:
        """Without a `kernel`, each worker takes the best that its machine has."""
        self.rows, self.kernel = rows, kernel
        self.stopping = bytearray(1)

    @override
    def split(self) -> list[parallel.Piece]:
        n = len(self.rows)
        units: list[object]
        if n in BY_COLOUR and set(self.rows) == {(1 << n) - 1}:
            units = [{"even": even, "odd": [0, 1 << n // 2]} for even in even_sets(n)]
        else:
            # Split one row further than the kernel needs, so that a board of 17 has enough units to
            # keep every thread busy.
            parts = make_units(self.rows, open_rows=OPEN_ROWS - 1, enough=FIRST_UNITS)
            units = [_stored(unit) for unit in parts]
        random.Random(0).shuffle(units)  # so that the units done are a fair sample of those to come
        return [parallel.Piece(unit, 1 / len(units)) for unit in units]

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
        end = time.monotonic() + seconds
        if isinstance(unit, dict):
            return self._work_by_colour(unit["even"], range(*unit["odd"]), end)
        return self._work_by_meeting(Unit(tuple(unit[0]), unit[1]), end)

    def _work_by_colour(self, even: int, among: range, end: float) -> parallel.Outcome:
        assert self.kernel is not None
        n, solutions = len(self.rows), 0
        odd_sets, weights = colouring(n, even)
        waiting = deque(each for each in odd_sets if each[0] in among)
        share = 1 / max(len(waiting), 1)
        while waiting:
            odd, weight = waiting.popleft()
            rows = coloured_rows(n, even, odd)
            solutions += weight * self.kernel(rows, stop=self.stopping, weights=weights)
            if time.monotonic() >= end:
                break
        # Return what is left as two units, so that an idle worker can take one.
        rest = [odd for odd, _ in waiting]
        pieces = [
            parallel.Piece({"even": even, "odd": [half[0], half[-1] + 1]}, share * len(half))
            for half in (rest[: len(rest) // 2], rest[len(rest) // 2 :])
            if half
        ]
        return parallel.Outcome(solutions, pieces)

    def _work_by_meeting(self, unit: Unit, end: float) -> parallel.Outcome:
        assert self.kernel is not None
        stack, solutions = [(unit, 1.0)], 0
        while stack:
            part, share = stack.pop()
            if part.open_rows > OPEN_ROWS:
                parts = part.split()
                stack += [(each, share / len(parts)) for each in parts]
            else:
                solutions += part.weight * self.kernel(part.rows, stop=self.stopping)
            if time.monotonic() >= end:
                break
        rest = [parallel.Piece(_stored(part), share) for part, share in reversed(stack)]
        return parallel.Outcome(solutions, rest)


def _stored(unit: Unit) -> list[object]:
    return [list(unit.rows), unit.weight]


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


def count_in_python(rows: Rows, *, stop: bytearray, weights: Weights | None = None) -> int:
    """Do what the C kernel does, by the textbook bitmask search."""
    queens = [0] * len(rows)

    def below(row: int, columns: int, left: int, right: int) -> int:
        if row == len(rows):
            return 1 if weights is None else _weight_of(queens, weights)
        if stop[0]:
            raise InterruptedError("the count was stopped")
        solutions = 0
        untried = rows[row] & ~(columns | left | right)
        while untried:
            queens[row] = queen = untried & -untried
            untried ^= queen
            solutions += below(row + 1, columns | queen, (left | queen) << 1, (right | queen) >> 1)
        return solutions

    return below(0, 0, 0, 0)


def _weight_of(queens: list[int], weights: Weights) -> int:
    white = [0, 0]
    for row, queen in enumerate(queens):
        column = queen.bit_length() - 1
        if row % 2 == column % 2:
            white[column % 2] |= 1 << column // 2
    return min(weights[0][white[0]], weights[1][white[1]])
