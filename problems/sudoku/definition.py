"""The Sudoku model."""

from collections.abc import Sequence
from contextlib import closing
from math import isqrt
from typing import Any, NamedTuple

import csp
from problems.deadline import Deadline

Grid = Sequence[Sequence[int]]  # rows of numbers, with 0 for a blank

SIZES = (4, 6, 8, 9, 10, 12, 14, 15, 16, 18, 20, 21, 22, 24, 25)  # a prime size has no boxes


class Answer(NamedTuple):
    """A filled grid, and whether it is the only one.

    `unique` is None if time ran out. Otherwise a `grid` of None means that there is no solution.
    """

    grid: list[list[int]] | None
    unique: bool | None


def box_shape(size: int) -> tuple[int, int]:
    """A box's height and width: as nearly square as can be, and never taller than wide."""
    if size not in SIZES:
        raise ValueError(f"a grid has 4 to 25 rows, and not a prime number of them; not {size}")
    height = max(h for h in range(2, isqrt(size) + 1) if size % h == 0)
    return height, size // height


def model(puzzle: Grid) -> tuple[csp.Model, list[list[csp.Var]]]:
    """The model, and its variable for each cell."""
    size = len(puzzle)
    height, width = box_shape(size)
    for row in puzzle:
        if len(row) != size or any(clue not in range(size + 1) for clue in row):
            raise ValueError(f"a row must be {size} numbers from 0 to {size}, not {row!r}")

    sudoku = csp.Model()
    rows = [[sudoku.var([clue] if clue else range(1, size + 1)) for clue in row] for row in puzzle]
    columns = [[row[c] for row in rows] for c in range(size)]
    boxes = [
        [cell for row in rows[r : r + height] for cell in row[c : c + width]]
        for r in range(0, size, height)
        for c in range(0, size, width)
    ]
    # The strength "domain" costs more at each node than "value", but on hard puzzles it saves far
    # more nodes.
    for kind, units in (("row", rows), ("column", columns), ("box", boxes)):
        for number, unit in enumerate(units, 1):
            sudoku.add(csp.all_different(unit, strength="domain"), name=f"{kind} {number}")
    return sudoku, rows


def solve(
    puzzle: Grid,
    *,
    time_limit: float | None = None,
    workers: int | None = None,
    executor: Any = None,
) -> Answer:
    """Fill in the puzzle, and look for a second way to do so."""
    deadline = Deadline(time_limit)
    sudoku, cells = model(puzzle)
    grid = None
    found = sudoku.solutions(time_limit=deadline.left(), workers=workers, executor=executor)
    try:
        with closing(found):
            for solution in found:
                if grid is not None:
                    return Answer(grid, unique=False)
                grid = solution[cells]
    except csp.LimitReached:
        return Answer(grid, unique=None)
    return Answer(grid, unique=grid is not None)
