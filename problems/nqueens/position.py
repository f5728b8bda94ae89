"""Where a puzzle starts from: the size of the board, its placed queens and its blocked squares."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

from problems.nqueens.arguments import whole_number

Square = tuple[int, int]
Squares = Iterable[Iterable[SupportsIndex]]


def attacking_pair(
    squares: Iterable[Square], n: int, toroidal: bool
) -> tuple[Square, Square] | None:
    """Two queens that share a row, a column or a diagonal, if there are any. Linear time."""
    queens = list(squares)
    period = n if toroidal else 2 * n  # on a flat board no two diagonals are that far apart
    for down, across in ((1, 0), (0, 1), (1, -1), (1, 1)):
        first_on: dict[int, Square] = {}
        for queen in queens:
            line = (down * queen[0] + across * queen[1]) % period
            if line in first_on:
                return first_on[line], queen
            first_on[line] = queen
    return None


class Position:
    """Checked arguments, and which squares they leave."""

    def __init__(
        self, n: SupportsIndex, placed: Squares = (), blocked: Squares = (), toroidal: bool = False
    ) -> None:
        self.n = whole_number(n, "n")
        self.placed = _squares(placed, self.n, "placed")
        self.blocked = _squares(blocked, self.n, "blocked")
        self.toroidal = bool(toroidal)
        self.is_empty = not self.placed and not self.blocked
        self.queens = dict(self.placed.keys())  # by row
        self._period = self.n if toroidal else 2 * self.n
        self._columns = {column for _, column in self.placed}
        self._falling = {(row - column) % self._period for row, column in self.placed}
        self._rising = {(row + column) % self._period for row, column in self.placed}

    def obstacle(self) -> str | None:
        """Why the placed queens rule out every solution by themselves, if they do."""
        if pair := attacking_pair(self.placed, self.n, self.toroidal):
            return f"the queens placed on {pair[0]} and {pair[1]} attack each other"
        for square in self.placed:
            if square in self.blocked:
                return f"the queen placed on {square} stands on a blocked square"
        return None

    def is_hopeless(self) -> bool:
        """A torus has a solution only if n is divisible by neither 2 nor 3 (Pólya, 1918)."""
        wraps_badly = self.toroidal and self.n > 0 and (self.n % 2 == 0 or self.n % 3 == 0)
        return wraps_badly or self.obstacle() is not None

    def allows(self, row: int, column: int) -> bool:
        """Whether a queen in an open row may stand there."""
        return not (
            column in self._columns
            or (row - column) % self._period in self._falling
            or (row + column) % self._period in self._rising
            or (row, column) in self.blocked
        )

    def open_rows(self) -> list[int]:
        return [row for row in range(self.n) if row not in self.queens]

    def open_columns(self) -> list[int]:
        return [column for column in range(self.n) if column not in self._columns]

    def columns_by_row(self) -> list[Iterable[int]]:
        """The columns that each row's queen may take."""
        if self.is_empty:
            return [range(self.n)] * self.n
        columns = self.open_columns()
        return [
            [self.queens[row]]
            if row in self.queens
            else [c for c in columns if self.allows(row, c)]
            for row in range(self.n)
        ]

    def check_unique(self) -> None:
        if not self.is_empty:
            raise ValueError(
                "unique cannot go with placed or blocked: a turned or mirrored board would not "
                "keep to them, so there are no classes to choose from"
            )
        if self.toroidal:
            raise ValueError(
                "unique cannot go with toroidal: a torus also shifts onto itself, so the eight "
                "symmetries of the square do not say which of its boards are the same"
            )


def obstacle(
    n: SupportsIndex, *, placed: Squares = (), blocked: Squares = (), toroidal: bool = False
) -> str | None:
    """In words, which placed queens attack each other or stand on a blocked square; else None."""
    return Position(n, placed, blocked, toroidal).obstacle()


def _squares(given: Any, n: int, name: str) -> dict[Square, None]:
    """The squares in their order, each once."""
    squares: dict[Square, None] = {}
    if given is not None and not isinstance(given, Iterable):
        raise TypeError(f"{name} must list (row, column) pairs, not {given!r}")
    for pair in given.items() if isinstance(given, Mapping) else () if given is None else given:
        try:
            row, column = map(operator.index, pair)
        except (TypeError, ValueError):
            raise TypeError(f"{name} must list (row, column) pairs, but holds {pair!r}") from None
        if not (0 <= row < n and 0 <= column < n):
            raise ValueError(
                f"the {name} square {(row, column)} is off a board of size {n}, "
                "whose rows and columns count from 0"
            )
        squares[row, column] = None
    return squares
