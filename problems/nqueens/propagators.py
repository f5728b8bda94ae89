"""Three classic ways to keep queens apart. Each checks the queens from the top row down."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp import Cell, Event, IntVar, Priority, Propagator, ReversibleSet, Store
from csp._override import override


class Attacks(Propagator):
    """Places each newly fixed row's queen, and fails if an earlier one attacks it."""

    def __init__(self, rows: list[IntVar]) -> None:
        super().__init__(rows, wake_on=Event.FIX, priority=Priority.IMMEDIATE)
        self.rows: Final = vec[IntVar](rows)
        self.placed: Final = Cell(0)

    @override
    def propagate(self, store: Store) -> bool:
        row: i64 = self.placed.value
        while row < len(self.rows) and self.rows[row].is_fixed():
            if not self.place(store, row, self.rows[row].min):
                return False
            row += 1
        store.set(self.placed, row)
        return True

    def place(self, store: Store, row: i64, column: i64) -> bool:
        raise NotImplementedError


@final
class Scan(Attacks):
    """Compares the new queen with each earlier one: O(n) time, and no state."""

    @override
    def place(self, store: Store, row: i64, column: i64) -> bool:
        for earlier in range(row):
            across = column - self.rows[earlier].min
            if across == 0 or across == row - earlier or across == earlier - row:
                return False
        return True


@final
class Sets(Attacks):
    """Looks the new queen's column and diagonals up in three sets: O(1) time."""

    def __init__(self, rows: list[IntVar]) -> None:
        super().__init__(rows)
        self.columns: Final = ReversibleSet()
        self.falling: Final = ReversibleSet()  # row - column
        self.rising: Final = ReversibleSet()  # row + column

    @override
    def place(self, store: Store, row: i64, column: i64) -> bool:
        if column in self.columns or row - column in self.falling or row + column in self.rising:
            return False
        self.columns.add(store, column)
        self.falling.add(store, row - column)
        self.rising.add(store, row + column)
        return True


@final
class Bitmask(Attacks):
    """Keeps the attacked squares of the next row in three masks, where bit c is column c."""

    def __init__(self, rows: list[IntVar], width: int) -> None:
        super().__init__(rows)
        self.board: Final = (1 << width) - 1
        self.columns: Final = Cell(0)
        self.falling: Final = Cell(0)  # moves one column to the right with each row
        self.rising: Final = Cell(0)  # and this one to the left

    def free(self) -> int:
        return self.board & ~(self.columns.value | self.falling.value | self.rising.value)

    def leaves_room(self, queen: int, rows: i64) -> bool:
        """Whether, after this queen, each of the next `rows` rows would have a free square."""
        open_columns = self.board & ~(self.columns.value | queen)
        falling, rising = self.falling.value | queen, self.rising.value | queen
        reached = 0
        for _row in range(rows):
            falling, rising = falling << 1 & self.board, rising >> 1
            free = open_columns & ~(falling | rising)
            if not free:
                return False
            reached |= free
        return not rows or reached == open_columns

    @override
    def place(self, store: Store, row: i64, column: i64) -> bool:
        shift: int = column
        queen = 1 << shift
        if not queen & self.free():
            return False
        store.set(self.columns, self.columns.value | queen)
        store.set(self.falling, (self.falling.value | queen) << 1 & self.board)
        store.set(self.rising, (self.rising.value | queen) >> 1)
        return True
