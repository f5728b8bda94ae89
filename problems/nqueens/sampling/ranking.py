"""Numbers the boards of a position from 0, and finds boards by number without listing the rest."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import reduce
from operator import and_, or_

from problems.nqueens.counting.kernel_job import Kernel
from problems.nqueens.position import Position, Square
from problems.nqueens.sampling.free_squares import FreeSquares

MOST_RANKED = 32  # open rows
# The kernel gets subtrees of this many open rows. Each takes milliseconds, so Ctrl-C is seen.
KERNEL_ROWS = 14
# Counts of at least this many boards are cached. Smaller ones are many, and quick to repeat.
WORTH_KEEPING = 20

Queens = tuple[Square, ...]  # squares as places in the lists of open rows and open columns
Masks = tuple[int, ...]  # for each open row, a bit for each square that its queen may take


class Ranking:
    """The search tree that branches on the row with the fewest squares. Its order is fixed, so a
    board's number does not depend on what counts the subtrees."""

    def __init__(self, position: Position, free: FreeSquares, kernel: Kernel | None) -> None:
        """A `kernel` is only for a board of at most 32 rows. Without one, Python counts."""
        self.position, self.free, self.kernel = position, free, kernel
        self.spared = {
            (i, j): self._spared(i, j) for i, places in enumerate(free.by_row) for j in places
        }
        self.counts: dict[Masks, int] = {}
        self.start = tuple(sum(1 << j for j in places) for places in free.by_row)
        self.total = self._count((), self.start)

    def boards(self, numbers: list[int]) -> Iterator[tuple[int, ...]]:
        """The board of each of `numbers`, which are distinct, ascending and below the total."""
        return self._descend((), self.start, numbers, 0)

    def _descend(
        self, queens: Queens, masks: Masks, numbers: list[int], first: int
    ) -> Iterator[tuple[int, ...]]:
        """`first` is the number of the first board with these queens."""
        if len(queens) == len(masks):
            placed = {self.free.rows[i]: self.free.columns[j] for i, j in queens}
            yield tuple(column for _, column in sorted((self.position.queens | placed).items()))
            return
        for child in self._children(queens, masks):
            if not numbers:
                return
            end = first + self._count(*child)
            if inside := bisect_left(numbers, end):
                yield from self._descend(*child, numbers[:inside], first)
            numbers, first = numbers[inside:], end

    def _count(self, queens: Queens, masks: Masks) -> int:
        if not all(masks) or reduce(or_, masks, 0).bit_count() < len(masks):
            return 0  # a row or a column has no square left
        if len(queens) == len(masks):
            return 1
        open_rows, filled = len(masks) - len(queens), dict(queens)
        if self.kernel and open_rows < KERNEL_ROWS:
            return self.kernel(self._whole_board(masks), stop=bytearray(1))
        # On a large board, different queens often leave the same squares.
        left = tuple(0 if i in filled else mask for i, mask in enumerate(masks))
        if left in self.counts:
            return self.counts[left]
        if self.kernel and open_rows == KERNEL_ROWS:
            count = self.kernel(self._whole_board(masks), stop=bytearray(1))
        else:
            count = sum(self._count(*child) for child in self._children(queens, masks))
        if count >= WORTH_KEEPING:
            self.counts[left] = count
        return count

    def _children(self, queens: Queens, masks: Masks) -> Iterator[tuple[Queens, Masks]]:
        size, filled = len(masks), {i for i, _ in queens}
        rows = (i for i in range(size) if i not in filled)
        i = min(rows, key=lambda i: (masks[i].bit_count(), abs(2 * i + 1 - size)))
        for j in self.free.by_row[i]:
            if masks[i] >> j & 1:
                yield (*queens, (i, j)), tuple(map(and_, masks, self.spared[i, j]))

    def _spared(self, i: int, j: int) -> Masks:
        """The squares that a queen does not attack, and her own."""
        row, column = self.free.rows[i], self.free.columns[j]
        gaps = [abs(c - column) for c in self.free.columns]
        return tuple(
            sum(1 << k for k, gap in enumerate(gaps) if gap not in (0, abs(r - row)))
            if r != row
            else 1 << j
            for r in self.free.rows
        )

    def _whole_board(self, masks: Masks) -> tuple[int, ...]:
        """The same squares as the kernel takes them, with the placed queens' rows and columns."""
        rows = list(masks)
        for column in sorted(self.position.queens.values()):
            rows = [mask + (mask >> column << column) for mask in rows]  # inserts a 0 bit there
        for row, column in sorted(self.position.queens.items()):
            rows.insert(row, 1 << column)
        return tuple(rows)
