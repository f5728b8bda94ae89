"""Cuts the counting of a board into independent units, using the board's eight symmetries."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Rows = tuple[int, ...]  # for each row, a mask of the columns where its queen may stand
Square = tuple[int, int]
Symmetry = tuple[bool, bool, bool]  # flip the rows, flip the columns, then swap the two

_SYMMETRIES = [(bool(bits & 1), bool(bits & 2), bool(bits & 4)) for bits in range(8)]


class Unit(NamedTuple):
    """Each solution that `rows` allows stands for `weight` solutions of the whole board."""

    rows: Rows
    weight: int

    @property
    def open_rows(self) -> int:
        """How many rows still have a choice, or 0 if some row has no square left."""
        return sum(mask.bit_count() > 1 for mask in self.rows) if all(self.rows) else 0

    def split(self) -> list["Unit"]:
        """Return one unit for each square of the open row with the fewest, the most central."""
        rows, n = self.rows, len(self.rows)
        candidates = [r for r in range(n) if rows[r].bit_count() > 1]
        row = min(candidates, key=lambda r: (rows[r].bit_count(), abs(2 * r + 1 - n)))
        columns = [column for column in range(n) if rows[row] >> column & 1]
        return [Unit(_place(rows, row, column), self.weight) for column in columns]


def make_units(rows: Rows, *, open_rows: int, enough: int) -> list[Unit]:
    """Return units whose weighted counts add up to the count for `rows`.

    They are split until none has more than `open_rows` open rows, or there are `enough` of them.
    The same arguments always give the same list.
    """
    # A queen near the centre attacks the most squares, so the row above the centre is settled
    # first, from the inside out. Squares on a mirror line come last: they break less symmetry.
    n = len(rows)
    row = max(n // 2 - 1, 0)
    squares = [(row, column) for column in [*reversed(range(row)), *range(row, n)]]
    allowed = {(r, c) for r in range(n) for c in range(n) if rows[r] >> c & 1}
    group = [s for s in _SYMMETRIES if all(_image(square, s, n) in allowed for square in allowed)]
    waiting = deque(_break_symmetry(rows, group, squares, len(group)))
    ready: list[Unit] = []
    while waiting and len(ready) + len(waiting) < enough:
        unit = waiting.popleft()
        if unit.open_rows > open_rows:
            waiting += unit.split()
        else:
            ready.append(unit)
    return [*ready, *waiting]


def _break_symmetry(
    rows: Rows, group: list[Symmetry], squares: list[Square], order: int
) -> Iterator[Unit]:
    """Decide `squares` and their images until no symmetry in `group` maps `rows` to itself.

    Fillings of a square's images that are symmetric to each other have equally many completions,
    so one stands for all. It goes on with the symmetries that leave it unchanged. `order` is how
    many symmetries the whole board has.
    """
    squares = [(row, column) for row, column in squares if rows[row] >> column & 1]
    if len(group) == 1 or not squares or not all(rows):
        yield Unit(rows, order // len(group))
        return
    n = len(rows)
    orbit = list(dict.fromkeys(_image(squares[0], symmetry, n) for symmetry in group))
    seen: set[frozenset[Square]] = set()
    for queens, filled in _fillings(rows, orbit):
        if queens not in seen:
            images = {s: frozenset(_image(queen, s, n) for queen in queens) for s in group}
            seen.update(images.values())
            unbroken = [s for s in group if images[s] == queens]
            yield from _break_symmetry(filled, unbroken, squares[1:], order)


def _fillings(rows: Rows, squares: Sequence[Square]) -> Iterator[tuple[frozenset[Square], Rows]]:
    """Yield each way to put queens on some of `squares` and to block the others."""
    if not squares:
        yield frozenset(), rows
        return
    row, column = squares[0]
    if rows[row] >> column & 1:
        for queens, filled in _fillings(_place(rows, row, column), squares[1:]):
            yield queens | {(row, column)}, filled
    yield from _fillings((*rows[:row], rows[row] & ~(1 << column), *rows[row + 1 :]), squares[1:])


def _image(square: Square, symmetry: Symmetry, n: int) -> Square:
    flip_rows, flip_columns, swap = symmetry
    row = n - 1 - square[0] if flip_rows else square[0]
    column = n - 1 - square[1] if flip_columns else square[1]
    return (column, row) if swap else (row, column)


def _place(rows: Rows, row: int, column: int) -> Rows:
    queen = 1 << column
    return tuple(
        queen if r == row else mask & ~(queen | queen << abs(r - row) | queen >> abs(r - row))
        for r, mask in enumerate(rows)
    )
