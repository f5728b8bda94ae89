"""Says whether a board is a solution, and if not, why."""

import operator
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

from csp._override import override
from problems.files import FileError
from problems.nqueens.boards.layout import Layout
from problems.nqueens.boards.notations import from_grid
from problems.nqueens.boards.reading import parse
from problems.nqueens.position import Square, attacking_pair


class Verdict(NamedTuple):
    """True for a solution. `pair` is two queens that attack each other; `missing` is a number."""

    n: int
    pair: tuple[Square, Square] | None
    missing: int

    def __bool__(self) -> bool:
        return self.pair is None and not self.missing

    @override
    def __str__(self) -> str:
        faults = []
        if self.pair:
            (row, column), other = self.pair
            line = "row" if row == other[0] else "column" if column == other[1] else "diagonal"
            faults.append(f"the queens on {self.pair[0]} and {other} attack each other on a {line}")
        if self.missing:
            verb = "is" if self.missing == 1 else "are"
            faults.append(f"{self.missing:,} of {self.n:,} queens {verb} missing")
        if faults:
            return "invalid: " + ", and ".join(faults)
        return f"valid: {self.n:,} {'queen' if self.n == 1 else 'queens'}"


def check(board: Iterable[object], *, toroidal: bool = False) -> Verdict:
    """Whether the board holds n queens of which none attacks another, in linear time.

    It is each row's 0-based column (None for no queen), rows of `Q` and `.`, a square of 0 and 1,
    a text that `parse` reads, or one of the boards that it returns. NumPy arrays work.
    """
    n, placed, blocked = layout_of(board)
    if not placed and len(blocked) == n > 1:  # many draw their queens as X, which elsewhere blocks
        placed = blocked
    return Verdict(n, attacking_pair(placed, n, toroidal), max(0, n - len(placed)))


def layout_of(board: Any) -> Layout:
    if isinstance(board, Layout):
        return board
    if isinstance(board, str):
        first, *others = parse(board)
        if others:
            raise ValueError(f"the text holds {len(others) + 1:,} boards; parse() lists them")
        return first
    board = board.tolist() if hasattr(board, "tolist") else board
    if not isinstance(board, Iterable) or isinstance(board, Mapping | Set | bytes):
        raise TypeError(f"a board must list its columns or its rows, not be {type(board).__name__}")
    rows = list(board)
    if not rows or not isinstance(rows[0], Iterable):
        return _from_columns(rows)
    try:
        return from_grid([(number, _text(row)) for number, row in enumerate(rows, start=1)])
    except FileError as error:
        raise ValueError(f"row {(error.line or 1) - 1}: {error.cause}") from None


def _text(row: Any) -> str:
    if isinstance(row, str):
        return "".join(row.split())
    if not isinstance(row, Iterable):
        raise TypeError(f"a board must list columns or rows, but {row!r} is among its rows")
    cells = ["Q" if cell == 1 else "." if cell == 0 else cell for cell in row]
    for cell in cells:
        if not isinstance(cell, str) or len(cell) != 1:
            raise ValueError(f"a square must be 0, 1 or one character, not {cell!r}")
    return "".join(cells)


def _from_columns(columns: list[Any]) -> Layout:
    board = Layout(len(columns), [], [])
    for row, given in enumerate(columns):
        if given is None:
            continue
        if isinstance(given, bool) or not hasattr(given, "__index__"):
            raise TypeError(f"the column of row {row} must be an integer, not {given!r}")
        if not 0 <= (column := operator.index(given)) < board.n:
            raise ValueError(
                f"the column {column} of row {row} is off a board of size {board.n}, "
                "whose columns count from 0"
            )
        board.placed.append((row, column))
    return board
