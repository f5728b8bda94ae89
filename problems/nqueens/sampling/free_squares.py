"""What a position leaves open, whatever the size of its board."""

import math
from collections import Counter
from fractions import Fraction
from itertools import chain

from problems.nqueens.position import Position


class FreeSquares:
    def __init__(self, position: Position) -> None:
        self.rows, self.columns = position.open_rows(), position.open_columns()
        # For each of `rows`, the places in `columns` where its queen may stand.
        self.by_row = [
            [j for j, column in enumerate(self.columns) if position.allows(row, column)]
            for row in self.rows
        ]

    def most_boards(self) -> int:
        """An upper bound that ignores the diagonals, and is about n! for an empty board.

        By Bregman's theorem, a row with d squares multiplies the ways to match rows with columns
        by at most the d-th root of d!. The same goes for columns.
        """
        by_column = Counter(chain.from_iterable(self.by_row))
        if len(by_column) < len(self.columns) or not all(self.by_row):
            return 0
        bits = min(
            math.fsum(math.lgamma(d + 1) / d for d in squares) / math.log(2)
            for squares in (map(len, self.by_row), by_column.values())
        )
        whole, part = divmod(bits + 1e-9, 1)  # a little more, in case the floats were rounded down
        return math.floor(Fraction(math.exp2(part)) * (1 << int(whole)))
