"""Places queens at random, guided towards a solution, and says how unlikely its choices were.

Each line (a row, a column or a diagonal) has a factor, and a square's chance of a queen is guessed
to be the product of its four. Good guesses make an estimate precise. Poor ones do not bias it.
"""

import math
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

FIRST_ROUNDS: Final[i64] = 10  # rounds of `balance` before the first draw, shared by all draws
# With this few free squares, each gets a bit of one word, and the rest is counted exactly.
FEW_SQUARES: Final[i64] = 62
DOUBT: Final = 0.2  # keeps every free square likely enough to be tried, whatever the guess
TINY: Final = 1e-30  # factors stay between this and its inverse, so that products fit in a float
WORD: Final = 2.0**64


@final
class GuidedDraws:
    """Lines are numbered: the open rows, the open columns, one line that is always taken, and
    the diagonals. A taken line has the factor 0."""

    def __init__(
        self, rows: list[int], columns: list[int], free: list[list[int]], seed: i64
    ) -> None:
        """`free` lists the squares of each of `rows`, as places in `columns`."""
        size: i64 = len(rows)
        self.size: Final = size
        self.random: Final = Random(seed)
        # Each square's diagonals. One that is not free lies on the line that is always taken.
        self.falling: Final = vec[i32]([i32(2 * size)] * (size * size))
        self.rising: Final = vec[i32]([i32(2 * size)] * (size * size))
        numbers: dict[int, int] = {}  # falling diagonals have even keys, and rising ones odd
        for i, row in enumerate(rows):
            for j in free[i]:
                down = numbers.setdefault(2 * (row - columns[j]), len(numbers))
                up = numbers.setdefault(2 * (row + columns[j]) + 1, len(numbers))
                self.falling[i * size + j] = i32(2 * size + 1 + down)
                self.rising[i * size + j] = i32(2 * size + 1 + up)
        lines = 2 * size + 1 + len(numbers)
        self.factors: Final = vec[float]([1.0] * lines)
        self.factors[2 * size] = 0.0
        self.loads: Final = vec[float]([0.0] * lines)  # the queens that each line expects
        self.choices: Final = vec[i64]([0] * (2 * size))  # free squares, by row and column
        self.chances: Final = vec[float]([0.0] * size)  # along one line
        self.places: Final = vec[i64]([0] * size)  # the columns that those belong to
        self.free: i64 = 0  # squares, at the last balancing
        self.bits: Final = vec[i64]([0] * lines)  # each line's free squares, for `count_the_rest`
        # For `count_the_rest`: the earlier squares that each square attacks, at index bit % 67.
        self.attacks: Final = vec[i64]([0] * 67)
        self.left: i64 = size  # how many entries of `rows`, and of `columns`, are still open
        self.rows: Final = vec[i64](range(size))
        self.columns: Final = vec[i64](range(size, 2 * size))
        for _round in range(FIRST_ROUNDS):
            self.balance()
        self.first_factors: Final = self.factors[:]

    def draw(self) -> int:
        """Place queens until few squares are free. Returns their number of completions, divided
        by the probability of placing just those queens.

        Each solution thus adds 1 to the expected value, which is therefore their number.
        """
        self.left = self.size
        for i in range(self.size):
            self.rows[i], self.columns[i] = i, self.size + i
        for line in range(len(self.factors)):
            self.factors[line] = self.first_factors[line]
        weight, words = 1.0, 0
        due = self.left  # balance again when this many rows are open
        while self.left:
            if self.left <= due:  # on a large board, a few queens change the guesses little
                self.balance()
                if self.free <= FEW_SQUARES:
                    weight *= float(self.count_the_rest())
                    break
                due = self.left - i64(int(0.7 * math.sqrt(max(self.left - 12, i64(0)))))
            probability = self.place_on(self.tightest_line())
            if probability == 0.0:
                return 0
            weight /= probability
            if weight > WORD * WORD:  # a float would overflow from about n = 200
                weight, words = weight / WORD, words + 1
        return int(weight + self.random.random()) << 64 * words  # rounding at random is unbiased

    def balance(self) -> None:
        """Scale the factors so that each row and column expects one queen, and a diagonal one
        less its own factor, which is its chance of staying empty. This extends Sinkhorn's method.
        """
        self.free = 0
        for line in range(len(self.loads)):
            self.loads[line] = 0.0
        for line in range(len(self.choices)):
            self.choices[line] = 0
        for i in range(self.left):
            self.balance_row(self.rows[i])
        for line in range(self.size, len(self.factors)):
            factor = self.factors[line]
            if factor > 0.0:
                load = self.loads[line] + (factor if line > 2 * self.size else 0.0)
                self.factors[line] = factor / (load + factor * TINY) + TINY

    def balance_row(self, row: i64) -> None:
        """Make the row expect one queen, and add its squares to the loads of their other lines."""
        factors, loads, falling, rising = self.factors, self.loads, self.falling, self.rising
        chances, places, start = self.chances, self.places, self.square(row, 0)
        total = 0.0
        free: i64 = 0
        for i in range(self.left):
            column = self.columns[i]
            down, up = i64(falling[start + column]), i64(rising[start + column])
            chance = factors[column] * factors[down] * factors[up]
            chances[free], places[free] = chance, column
            total += chance
            free += i64(chance > 0.0)  # faster than a branch, which the CPU could not predict
        factors[row] = scale = 1.0 / (total + TINY)
        self.choices[row] = free
        self.free += free
        for i in range(free):
            column, chance = places[i], chances[i] * scale
            self.choices[column] += 1
            loads[column] += chance
            loads[i64(falling[start + column])] += chance
            loads[i64(rising[start + column])] += chance

    def tightest_line(self) -> i64:
        """The open row or column that had the fewest free squares at the last balancing."""
        best = self.rows[0]
        for i in range(self.left):
            if self.choices[self.rows[i]] < self.choices[best]:
                best = self.rows[i]
            if self.choices[self.columns[i]] < self.choices[best]:
                best = self.columns[i]
        return best

    def place_on(self, line: i64) -> float:
        """Put a queen on a row or column. Returns her square's probability, or 0 if it is full."""
        chances = self.chances
        crossing = self.columns if line < self.size else self.rows
        total, free = 0.0, 0.0
        for i in range(self.left):
            chances[i] = self.chance(min(line, crossing[i]), max(line, crossing[i]))
            total += chances[i]
            free += 1.0 if chances[i] > 0.0 else 0.0
        if free == 0.0:
            return 0.0
        extra = DOUBT * total / (free * free)
        total += extra * free
        rest = self.random.random() * total
        chosen: i64 = 0
        for i in range(self.left):
            if chances[i] > 0.0 and rest >= 0.0:
                chosen = i
                rest -= chances[i] + extra
        self.take(min(line, crossing[chosen]), max(line, crossing[chosen]))
        return (chances[chosen] + extra) / total

    def take(self, row: i64, column: i64) -> None:
        factors, square = self.factors, self.square(row, column)
        factors[row] = factors[column] = 0.0
        factors[i64(self.falling[square])] = factors[i64(self.rising[square])] = 0.0
        self.left -= 1
        for i in range(self.left):  # remove the row and the column from the sorted lists
            if self.rows[i] >= row:
                self.rows[i] = self.rows[i + 1]
            if self.columns[i] >= column:
                self.columns[i] = self.columns[i + 1]

    def count_the_rest(self) -> i64:
        """Give each free square a bit, and count the ways to complete the board."""
        bits = self.bits
        for line in range(len(bits)):
            bits[line] = 0
        bit: i64 = 1
        for i in range(self.left):
            for j in range(self.left):
                row, column = self.rows[i], self.columns[j]
                if self.chance(row, column) > 0.0:
                    square = self.square(row, column)
                    down, up = i64(self.falling[square]), i64(self.rising[square])
                    # The powers of two up to 2**65 differ modulo 67, so `bit % 67` is a perfect
                    # hash.
                    self.attacks[bit % 67] = bits[column] | bits[down] | bits[up]
                    bits[row] |= bit
                    bits[column] |= bit
                    bits[down] |= bit
                    bits[up] |= bit
                    bit <<= 1
        return self.completions(self.left, bit - 1)

    def completions(self, rows: i64, free: i64) -> i64:
        """The ways to fill so many open rows, from the last up, on the `free` squares."""
        if not rows:
            return 1
        total: i64 = 0
        untried = self.bits[self.rows[rows - 1]] & free
        while untried:
            bit = untried & -untried
            untried ^= bit
            total += self.completions(rows - 1, free & ~self.attacks[bit % 67])
        return total

    def chance(self, row: i64, column: i64) -> float:
        factors, square = self.factors, self.square(row, column)
        diagonals = factors[i64(self.falling[square])] * factors[i64(self.rising[square])]
        return factors[row] * factors[column] * diagonals

    def square(self, row: i64, column: i64) -> i64:
        return (row - 1) * self.size + column
