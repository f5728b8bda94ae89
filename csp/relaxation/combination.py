"""Rows added up with integer multipliers. Whatever the multipliers are, the result is valid."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.relaxation.algebra import LpColumn, LpRow

ROOM: Final[i64] = 1 << 61  # the most that multipliers times magnitudes add up to, so none wraps
PRECISION: Final = 2.0**40  # the size of the largest multiplier, if `ROOM` allows


@final
class Combination:
    """The weighted columns add up to at most `limit`."""

    def __init__(self, rows: list[LpRow], factors: list[float]) -> None:
        """The multipliers are in proportion to the `factors`, as nearly as integers can be."""
        self.rows = vec[LpRow]()
        self.multipliers = vec[i64]()
        self.columns = vec[LpColumn]()
        self.weights = vec[i64]()
        self.limit: i64 = 0
        self.work: i64 = len(rows)
        self.round(rows, factors)
        self.add_up()

    def round(self, rows: list[LpRow], factors: list[float]) -> None:
        scale, room = _scale(rows, factors), ROOM
        for place in range(len(rows)):
            size = abs(factors[place]) * scale + 0.5
            if 1 <= size <= float(ROOM) and i64(size) <= room // rows[place].magnitude:
                room -= i64(size) * rows[place].magnitude
                self.rows = append(self.rows, rows[place])
                multiplier = i64(size) if factors[place] > 0 else -i64(size)
                self.multipliers = append(self.multipliers, multiplier)

    def add_up(self) -> None:
        touched = vec[LpColumn]()
        for number in range(len(self.rows)):
            row, multiplier = self.rows[number], self.multipliers[number]
            self.limit += multiplier * (row.high if multiplier > 0 else row.low)
            self.work += len(row.weights)
            for place in range(len(row.weights)):
                column = row.columns[place]
                if not column.total:
                    touched = append(touched, column)
                column.total += multiplier * row.weights[place]
        for column in touched:
            if column.total:
                self.columns = append(self.columns, column)
                self.weights = append(self.weights, column.total)
                column.total = 0


def _scale(rows: list[LpRow], factors: list[float]) -> float:
    """What turns the factors into multipliers. Rounding one loses in proportion to its row's
    magnitude, so the multiplier of the largest row that matters is made a whole number."""
    largest = needed = 0.0
    for place in range(len(rows)):
        size = abs(factors[place])
        if size < 1e100:  # false for NaN too
            largest = max(largest, size)
            needed += size * float(rows[place].magnitude)
    if largest < 1e-100:
        return 0.0
    most = float(ROOM >> 1) / needed
    scale = min(PRECISION / largest, most)
    anchor = heaviest = 0.0
    for place in range(len(rows)):
        size, magnitude = abs(factors[place]), float(rows[place].magnitude)
        if magnitude > heaviest and size < 1e100 and size * magnitude > needed / 1000:
            anchor, heaviest = size, magnitude
    if anchor * most < 1:
        return scale
    return float(max(i64(anchor * scale), 1)) / anchor
