"""Boards drawn uniformly: draw a number below the count, and take the board with that number."""

import math
import random
from typing import SupportsIndex

from problems.nqueens.arguments import whole_number
from problems.nqueens.counting.kernel_job import best_kernel, count_in_python
from problems.nqueens.position import Position, Squares
from problems.nqueens.sampling.free_squares import FreeSquares
from problems.nqueens.sampling.ranking import MOST_RANKED, Ranking
from problems.nqueens.sampling.seeds import settle_seed

KERNEL_WIDTH = 32
LARGEST_SAMPLED, LARGEST_IN_PYTHON = 18, 14  # the largest empty boards, with and without the kernel
MOST_DRAWN = 10_000_000  # so many different boards of 18 take about 3 GB


class NoBoard(ValueError):
    """The position has no solution, so none can be drawn."""


def sample(
    n: SupportsIndex,
    k: SupportsIndex = 1,
    *,
    seed: SupportsIndex | None = None,
    placed: Squares = (),
    blocked: Squares = (),
) -> list[tuple[int, ...]]:
    """Draw k boards as tuples of columns, independently, with every solution equally likely.

    A `seed` gives the same boards on any machine. The boards are counted first, so n goes up to
    18, or further if `placed` and `blocked` leave as little choice in at most 32 open rows.
    Raises `NoBoard`, a ValueError, if there is no board to draw.
    """
    position = Position(n, placed, blocked)
    k, generator = whole_number(k, "k"), random.Random(settle_seed(seed))
    if k > MOST_DRAWN:
        raise ValueError(
            f"k must be at most {MOST_DRAWN:,}, since the boards are kept in memory, not {k:,}; "
            "for more, sample again with another seed"
        )
    if obstacle := position.obstacle():
        raise NoBoard(f"there is no board to draw: {obstacle}")
    ranking = _rank(position)
    if not ranking.total:
        rules = "" if position.is_empty else " with these placed queens and blocked squares"
        raise NoBoard(f"there is no board to draw: n = {position.n} has no solution{rules}")
    numbers = [generator.randrange(ranking.total) for _ in range(k)]
    in_order = sorted(set(numbers))  # one walk of the tree then finds them all
    boards = dict(zip(in_order, ranking.boards(in_order), strict=False))
    return [boards[number] for number in numbers]


def _rank(position: Position) -> Ranking:
    open_rows = position.n - len(position.placed)
    kernel = best_kernel() if position.n <= KERNEL_WIDTH else count_in_python
    in_python = kernel is count_in_python
    largest = LARGEST_IN_PYTHON if in_python else LARGEST_SAMPLED
    if open_rows <= MOST_RANKED:
        free = FreeSquares(position)
        if free.most_boards() <= 1.001 * math.factorial(largest):  # the bound is rounded up
            return Ranking(position, free, None if in_python else kernel)
    why = ""
    if in_python:
        why = f" above n = {KERNEL_WIDTH}" if position.n > KERNEL_WIDTH else " without the C kernel"
    raise ValueError(
        f"n = {position.n} with {open_rows} open rows is too large to sample: that takes an exact "
        f"count, which{why} is quick only up to {largest} open rows; find with a seed gives a "
        "random board of any size, though not uniformly"
    )
