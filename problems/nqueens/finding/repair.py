"""Min-conflicts repair for large boards, after Sosič and Gu (1994).

The queens are always in different rows and columns, so a move swaps two rows' columns.
"""

from collections.abc import Callable
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i16, i32, i64

TRIES_TO_PLACE: Final[i64] = 200
LONGEST_RUN: Final[i64] = 16
PARTNERS: Final[i64] = 64


@final
class Repair:
    """Moves the queens of `rows` among `columns`. Those in `placed` only stand in the way."""

    def __init__(
        self,
        n: i64,
        placed: dict[int, int],
        blocked: set[int],
        toroidal: bool,
        seed: i64,
        check: Callable[[], None],
    ) -> None:
        """`blocked` holds `row * n + column` for each blocked square. `check` is called often: it
        must be interpreted, to see Ctrl-C, and may raise."""
        self.check: Final = check
        self.work: i64 = 0
        self.n: Final = n
        self.period: Final = n if toroidal else 2 * n
        self.blocked: Final = blocked
        self.random: Final = Random(seed)
        self.queens: Final = zeros(n)  # the column in each row
        self.rows: Final = zeros(n - len(placed))
        self.counts: Final = vec[i16]([0] * (2 * self.period))  # falling diagonals, then rising
        # A bit for each diagonal that holds a queen. The CPU's cache fits 16 times as many bits as
        # counts.
        self.occupied: Final = vec[i64]([0] * ((self.period >> 4) + 1))
        self.deal(placed)

    def deal(self, placed: dict[int, int]) -> None:
        """Give each open row an open column."""
        is_taken = vec[bool]([False] * self.n)
        for row in range(self.n):
            self.queens[row] = -1
        for placed_row, placed_column in placed.items():
            self.queens[placed_row] = placed_column
            is_taken[placed_column] = True
            self.occupy(placed_row, placed_column)
        column: i64 = 0
        size: i64 = 0
        for row in range(self.n):
            self.spend(1)
            if self.queens[row] < 0:
                while is_taken[column]:
                    column += 1
                self.rows[size] = i32(row)
                self.queens[row] = i32(column)
                size += 1
                column += 1

    def spend(self, work: i64) -> None:
        self.work += work
        if self.work > 100_000:
            self.work = 0
            self.check()

    def columns(self) -> list[int]:
        columns: list[int] = []
        for column in self.queens:
            self.spend(10)
            columns.append(column)
        return columns

    def run(self, patience: i64) -> bool:
        """Place the queens greedily, then repair. False if that stalls for `patience` moves."""
        suspects = self.place_greedily()
        for row in range(self.n):
            self.spend(2)
            self.count(row, i64(self.queens[row]), 1)
        fewest, stalled = len(suspects), 0
        while suspects and stalled < patience:
            self.spend(20 * PARTNERS)
            place = self.random.randrange(len(suspects))
            row = suspects[place]
            if self.is_in_trouble(row):
                partner = self.best_partner(row)
                self.swap(row, partner)
                if self.is_in_trouble(partner) and partner not in suspects:
                    suspects.append(partner)
                stalled += 1
            else:
                suspects[place] = suspects[-1]
                suspects.pop()
                if len(suspects) < fewest:
                    fewest, stalled = len(suspects), 0
        return not suspects

    def place_greedily(self) -> list[i64]:
        """Row by row, take an unused column that is not attacked. Returns the rows that found none.

        From here on, each attack and each blocked queen involves one of the returned suspects.
        """
        rows, queens = self.rows, self.queens
        self.shuffle()
        suspects: list[i64] = []
        other: i64 = 0  # walks the shuffled columns in turn, for cache locality
        for place in range(len(rows)):
            row = i64(rows[place])
            tries = min(TRIES_TO_PLACE, len(rows) - place)
            while tries:
                other = other + 1 if place <= other < len(rows) - 1 else place
                self.spend(4)
                if self.is_free(row, i64(queens[i64(rows[other])])):
                    break
                tries -= 1
            if not tries:
                suspects.append(row)
            self.exchange(row, i64(rows[other]))
            self.occupy(row, i64(queens[row]))
        return suspects

    def shuffle(self) -> None:
        """Shuffle the open rows' columns. On a huge board, runs of neighbouring rows move together,
        since their diagonals share a cache line.
        """
        rows, run = self.rows, min(len(self.rows) // 20_000 + 1, LONGEST_RUN)
        for place in range(len(rows) // run - 1, 0, -1):
            other = self.random.randrange(place + 1)
            self.spend(4 * run)
            for step in range(run):
                self.exchange(i64(rows[place * run + step]), i64(rows[other * run + step]))

    def best_partner(self, row: i64) -> i64:
        """Of some rows drawn at random, the one to swap with that leaves the fewest conflicts."""
        best, least = row, 4 * self.n
        for _draw in range(min(PARTNERS, len(self.rows))):
            other = i64(self.rows[self.random.randrange(len(self.rows))])
            if other != row:
                change = self.swap(row, other)
                self.swap(row, other)
                if change < least:
                    best, least = other, change
        return best if least <= 0 or not self.random.randrange(16) else row

    def swap(self, first: i64, second: i64) -> i64:
        """Returns by how much the number of conflicts rose."""
        if first == second:
            return 0
        a, b = i64(self.queens[first]), i64(self.queens[second])
        before = self.count(first, a, -1) + self.count(second, b, -1)
        self.exchange(first, second)
        return self.count(first, b, 1) + self.count(second, a, 1) - before

    def count(self, row: i64, column: i64, step: i16) -> i64:
        """Add a queen to the counts, or take it off. Returns its conflicts with all else."""
        falling, rising = self.falling(row, column), self.rising(row, column)
        self.counts[falling] += step
        self.counts[rising] += step
        others = i64(self.counts[falling] + self.counts[rising] - step - 1)
        return others + i64(self.is_blocked(row, column))

    def is_in_trouble(self, row: i64) -> bool:
        column = i64(self.queens[row])
        queens = self.counts[self.falling(row, column)] + self.counts[self.rising(row, column)]
        return queens > 2 or self.is_blocked(row, column)

    def is_free(self, row: i64, column: i64) -> bool:
        a, b = self.falling(row, column), self.rising(row, column)
        attacked = (self.occupied[a >> 5] >> (a & 31) | self.occupied[b >> 5] >> (b & 31)) & 1
        return not attacked and not self.is_blocked(row, column)

    def occupy(self, row: i64, column: i64) -> None:
        a, b = self.falling(row, column), self.rising(row, column)
        self.occupied[a >> 5] |= i64(1) << (a & 31)
        self.occupied[b >> 5] |= i64(1) << (b & 31)

    def is_blocked(self, row: i64, column: i64) -> bool:
        return len(self.blocked) > 0 and row * self.n + column in self.blocked

    def falling(self, row: i64, column: i64) -> i64:
        return row - column + self.period * i64(row < column)

    def rising(self, row: i64, column: i64) -> i64:
        return row + column + self.period * i64(row + column < self.period)

    def exchange(self, first: i64, second: i64) -> None:
        column = self.queens[first]
        self.queens[first] = self.queens[second]
        self.queens[second] = column


def zeros(length: i64) -> vec[i32]:
    return vec[i32]([0] * length)
