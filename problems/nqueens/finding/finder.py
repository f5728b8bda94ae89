"""One board: by construction, by repair, or from the engine."""

import math
import operator
import random
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from typing import SupportsIndex

import csp
from csp._override import override
from problems.deadline import Deadline
from problems.nqueens.definition import keep_apart
from problems.nqueens.finding.implied import implied
from problems.nqueens.finding.repair import Repair
from problems.nqueens.position import Position, Squares

LARGEST_FOUND = 100_000_000  # about 6 GB
PATIENCE = 500  # moves without progress, after which a repair has stalled
REPAIRS = 3  # how many repairs may stall before the engine takes a turn
FIRST_CORE = 32  # how many rows the engine settles in its first turn; it then doubles
MOST_STEPS = 2000  # step sizes that are tried for a linear solution on a torus
MOST_MATCHED = 300  # up to this many open rows, first check that each can get a column
MOST_LISTED = 2000  # with more open columns, a row's are tested instead of listed


def find(
    n: SupportsIndex,
    *,
    seed: SupportsIndex | None = None,
    placed: Squares = (),
    blocked: Squares = (),
    toroidal: bool = False,
    time_limit: float | None = None,
) -> list[int] | None:
    """The column of each row's queen, or None if it is proved that there is no such board.

    A `seed` makes it a random one. Raises `csp.LimitReached` when `time_limit` seconds run out.
    """
    deadline = Deadline(time_limit)
    position = Position(n, placed, blocked, toroidal)
    if position.n > LARGEST_FOUND:
        raise ValueError(f"n must be at most {LARGEST_FOUND:,} for finding, not {position.n:,}")
    if seed is not None and not hasattr(seed, "__index__"):
        raise TypeError(f"seed must be an integer, not {seed!r}")
    if position.is_hopeless():
        return None
    pattern = _around_the_torus(position, seed) if toroidal else None
    if position.is_empty and seed is None and not toroidal and position.n not in (2, 3):
        pattern = _staircases(position.n)
    if pattern is not None:
        columns: list[int] = []
        while piece := list(islice(pattern, 100_000)):  # between pieces, Ctrl-C is seen
            columns += piece
        return columns

    def check() -> None:
        if deadline.has_passed():
            raise csp.LimitReached(f"the time limit of {time_limit} s was reached")

    try:
        return _search(position, operator.index(seed or 0), deadline, check)
    except csp.LimitReached:
        check()  # raises again, with the caller's whole time limit in the message
        raise


def _staircases(n: int) -> Iterator[int]:
    """The classic construction: knight's moves through the odd columns and then the even ones.

    If n % 6 is 2 or 3, two queens would share a diagonal, so a few columns change places.
    """
    if n % 6 == 2:
        return chain(range(1, n, 2), (2, 0), range(6, n, 2), (4,))
    if n % 6 == 3:
        return chain(range(3, n, 2), (1,), range(4, n, 2), (0, 2))
    return chain(range(1, n, 2), range(0, n, 2))


def _around_the_torus(position: Position, seed: SupportsIndex | None) -> Iterator[int] | None:
    """A linear solution, `(first + step * row) % n`, if one is found that suits the position."""
    n, draw = position.n, random.Random(operator.index(seed or 0))
    for step in draw.sample(range(n), min(n, MOST_STEPS)):
        row, column = next(iter(position.placed), (0, draw.randrange(n)))
        first = column - step * row
        if (
            math.gcd((step - 1) * step * (step + 1), n) == 1
            and all((first + step * r) % n == c for r, c in position.placed)
            and all((first + step * r) % n != c for r, c in position.blocked)
        ):
            return (each % n for each in islice(count(first, step), n))
    return None


def _search(
    position: Position, seed: int, deadline: Deadline, check: Callable[[], None]
) -> list[int] | None:
    """When repair stalls, the engine settles the tightest rows, and repair goes on around them.

    If those rows alone have no solution, nor has the board. They grow until they are all.
    """
    n = position.n
    blocked = {row * n + column for row, column in position.blocked}
    seeds = (each % (1 << 62) for each in count(seed * 1_000_003))
    queens, size = position.queens, FIRST_CORE
    while True:
        for _ in range(REPAIRS):
            check()
            repair = Repair(n, queens, blocked, position.toroidal, next(seeds), check)
            if repair.run(PATIENCE):
                return repair.columns()
        core = _settle_tightest(position, size, next(seeds), deadline, check)
        if core is None:
            return None
        queens, size = position.queens | core, 2 * size
        if len(queens) == n:
            return [queens[row] for row in range(n)]


class Allowed(csp.Domain):
    def __init__(self, position: Position, row: int) -> None:
        self.position, self.row = position, row

    @override
    def bounds(self) -> tuple[int, int]:
        return 0, self.position.n - 1

    @override
    def __contains__(self, value: int) -> bool:
        return self.position.allows(self.row, value)


def _settle_tightest(
    position: Position, size: int, seed: int, deadline: Deadline, check: Callable[[], None]
) -> dict[int, int] | None:
    rows, columns = position.open_rows(), position.open_columns()
    if 4 * size > len(rows):  # with so many rows settled, the rest would be a hard puzzle
        size = len(rows)
    by_row, by_column = (Counter(square[axis] for square in position.blocked) for axis in (0, 1))
    if len(rows) > size and max(by_column.values(), default=0) > max(by_row.values(), default=0):
        # The columns are more constrained than the rows, so solve the transposed board.
        placed, blocked = ([(c, r) for r, c in s] for s in (position.placed, position.blocked))
        turned = Position(position.n, placed, blocked, position.toroidal)
        core = _settle_tightest(turned, size, seed, deadline, check)
        return None if core is None else {row: column for column, row in core.items()}
    model, q = csp.Model(), {}
    for row in sorted(rows, key=by_row.__getitem__, reverse=True)[:size]:
        check()
        if len(columns) > MOST_LISTED:
            q[row] = model.var(Allowed(position, row))
        else:
            q[row] = model.var(column for column in columns if position.allows(row, column))
    if position.blocked and len(rows) <= MOST_MATCHED and _lacks_columns(position, deadline):
        return None
    keep_apart(model, q, position)
    if len(q) == len(rows) and position.n <= MOST_LISTED:
        model.add(
            implied(
                model, [q[r] if r in q else position.queens[r] for r in range(position.n)], position
            )
        )
    result = model.solve(time_limit=deadline.left(), seed=seed)
    if result.status is csp.Status.UNKNOWN:
        raise csp.LimitReached
    return None if result.solution is None else dict(result.solution[q])


def _lacks_columns(position: Position, deadline: Deadline) -> bool:
    """Whether some rows have too few columns between them (Hall's condition fails)."""
    model, columns = csp.Model(), position.open_columns()
    q = [model.var(c for c in columns if position.allows(row, c)) for row in position.open_rows()]
    model.add(csp.all_different(q, strength="domain"))
    return model.solve(time_limit=deadline.left()).status is csp.Status.UNSATISFIABLE
