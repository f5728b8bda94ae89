"""Every board, in order, from the engine."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import SupportsIndex

import csp
from problems.nqueens.arguments import whole_number
from problems.nqueens.compiled.boards import draw_with_mirror_images, row_texts
from problems.nqueens.methods import formulate
from problems.nqueens.pictures import Board, Boards

DEFAULT_METHOD = "bitmask"
LARGEST_LISTED = 16  # its boards take about 3 GB, and each further row multiplies that by seven


def solve(
    n: SupportsIndex, *, method: str = DEFAULT_METHOD, hooks: Iterable[csp.Hooks] = ()
) -> Boards:
    """Every board as rows of `Q` and `.`, ordered by the first row's column, then the second's.

    `method` is "scan", "sets", "bitmask" or "global"; all give the same boards. `n` is at most 16.
    """
    size = whole_number(n, "n")
    if size > LARGEST_LISTED:
        raise ValueError(
            f"the boards for n = {size} would not fit in memory: solve() goes up to "
            f"n = {LARGEST_LISTED}; use solutions() to get them one at a time, or count()"
        )
    model, rows, brancher = formulate(size, method, watched=bool(hooks))
    if hooks or not size:
        lines = row_texts(size)
        with closing(_columns(model.solutions(brancher=brancher, hooks=hooks))) as found:
            return Boards(Board(lines[column] for column in columns) for columns in found)
    model.add(2 * rows[0] < size)
    found = _columns(model.solutions(brancher=brancher))
    return Boards(draw_with_mirror_images(size, found, Board))


def solutions(
    n: SupportsIndex, *, method: str = DEFAULT_METHOD, hooks: Iterable[csp.Hooks] = ()
) -> Generator[tuple[int, ...], None, None]:
    """Each board as a tuple of columns, lazily, in the order of `solve`."""
    model, _, brancher = formulate(whole_number(n, "n"), method, watched=bool(hooks))
    return _columns(model.solutions(brancher=brancher, hooks=hooks))


def _columns(found: Generator[csp.Solution, None, None]) -> Generator[tuple[int, ...], None, None]:
    with closing(found):
        for solution in found:
            yield solution.values
