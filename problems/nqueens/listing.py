"""Every board, in order, from the engine."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import SupportsIndex

import csp
from problems.nqueens.boards.drawing import draw_with_mirror_images, row_texts
from problems.nqueens.boards.pictures import Board, Boards
from problems.nqueens.boards.symmetry import is_first_of_its_class
from problems.nqueens.methods import formulate
from problems.nqueens.position import Position, Squares

Columns = Generator[tuple[int, ...], None, None]

LARGEST_LISTED = 16  # its boards take about 3 GB, and each further row multiplies that by seven
MOST_ROWS_LISTED = 250_000_000  # the same 3 GB, in rows, for a larger n with few solutions


def solve(
    n: SupportsIndex,
    *,
    method: str | None = None,
    hooks: Iterable[csp.Hooks] = (),
    placed: Squares = (),
    blocked: Squares = (),
    unique: bool = False,
    toroidal: bool = False,
) -> Boards:
    """Every board as rows of `Q` and `.`, ordered by the first row's column, then the second's.

    `method` is "scan", "sets", "bitmask" or "global", by default the fastest; all give the same
    boards. `placed` and `blocked` list 0-based (row, column) pairs. `unique` keeps the first board
    of each symmetry class, and `toroidal` wraps the diagonals. An empty board goes up to 16.
    """
    position = Position(n, placed, blocked, toroidal)
    size = position.n
    if not hooks and position.is_empty and not (unique or toroidal) and 0 < size <= LARGEST_LISTED:
        left_half = _search(position, method, (), left_half=True)
        return Boards(draw_with_mirror_images(size, left_half, Board))
    if _is_too_large(position):
        raise _too_many(size)
    boards = Boards()
    with closing(_boards(position, method, hooks, unique)) as found:
        lines = row_texts(size)
        for columns in found:
            boards.append(Board([lines[column] for column in columns]))
            if len(boards) * size > MOST_ROWS_LISTED:
                raise _too_many(size)
    return boards


def solutions(
    n: SupportsIndex,
    *,
    method: str | None = None,
    hooks: Iterable[csp.Hooks] = (),
    placed: Squares = (),
    blocked: Squares = (),
    unique: bool = False,
    toroidal: bool = False,
) -> Columns:
    """Each board as a tuple of columns, lazily, with the order and the options of `solve`."""
    return _boards(Position(n, placed, blocked, toroidal), method, hooks, unique)


def _is_too_large(position: Position) -> bool:
    """Whether the position certainly has too many boards to list.

    Where only a search can tell, this is False, and `solve` stops when the list is full.
    """
    if position.is_hopeless() or len(position.blocked) >= position.n:
        return False
    spare = 3 * position.toroidal + len(position.placed)  # each queen also takes others' squares
    return position.n - len(position.placed) > LARGEST_LISTED + spare


def _too_many(n: int) -> ValueError:
    return ValueError(
        f"the boards for n = {n} would not fit in memory: solve() goes up to n = {LARGEST_LISTED}, "
        "or about 3 GB; use solutions() to get them one at a time, or count()"
    )


def _boards(
    position: Position, method: str | None, hooks: Iterable[csp.Hooks], unique: bool
) -> Columns:
    if not unique:
        return _search(position, method, hooks, left_half=False)
    position.check_unique()
    return _firsts(_search(position, method, hooks, left_half=not hooks and position.n > 0))


def _search(
    position: Position, method: str | None, hooks: Iterable[csp.Hooks], *, left_half: bool
) -> Columns:
    # Masks know only the queens in the rows above. Domains also know the squares that placed queens
    # and blocked squares take from the rows below.
    if method is None:
        method = "bitmask" if position.is_empty and not position.toroidal else "global"
    model, rows, brancher = formulate(position, method, watched=bool(hooks))
    if left_half:
        model.add(2 * rows[0] < position.n)
    return _columns(model.solutions(brancher=brancher, hooks=hooks, learn=False, presolve=False))


def _columns(found: Generator[csp.Solution, None, None]) -> Columns:
    with closing(found):
        for solution in found:
            yield solution.values


def _firsts(found: Columns) -> Columns:
    with closing(found):
        yield from filter(is_first_of_its_class, found)
