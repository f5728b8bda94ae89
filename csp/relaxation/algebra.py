"""The columns and rows of a linear relaxation, all in exact integers."""

from math import gcd
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Atom, Relation, is_true, opposite_value
from csp.engine.intvar import IntVar

VALUE: Final[i64] = -1  # in place of a relation: the column is the variable itself
LARGEST_ROW: Final = 1 << 60  # in magnitude; a larger row is left out, which only weakens the rest


@final
class LpColumn:
    """`var - value`, or else the truth of the atom `var == value` or `var >= value`, as 0 or 1.

    Its variable may be *detached*: made for the relaxation alone, and unknown to the store.
    """

    def __init__(self, var: IntVar, relation: i64, value: i64) -> None:
        self.var: Final = var
        self.relation: Final = relation
        self.value: Final = value
        self.low: i64 = 0  # its bounds at the root, when they were last looked at
        self.high: i64 = var.max - value if relation == VALUE else 1
        self.place: i64 = -1  # its index in the linear program, or -1
        self.sent_low: i64 = 0  # the bounds that the linear program has
        self.sent_high: i64 = 0
        self.point = 0.0  # its value in the last solution of the linear program
        self.total: i64 = 0  # scratch space for adding up rows; 0 between uses
        self.uses: i64 = 0  # how many rows have it

    def is_detached(self) -> bool:
        return self.var.index < 0

    def at(self, value: i64) -> i64:
        """The column's value when its variable has this one."""
        if self.relation == VALUE:
            return value - self.value
        return i64(value == self.value if self.relation == Relation.EQ else value >= self.value)

    def least(self) -> i64:
        if self.relation == VALUE:
            return self.var.min - self.value
        return i64(is_true(self.var, self.relation, self.value))

    def most(self) -> i64:
        if self.relation == VALUE:
            return self.var.max - self.value
        if self.relation == Relation.GE:
            return i64(self.var.max >= self.value)
        return i64(self.var.contains(self.value))

    def at_least(self, bound: i64) -> Atom:
        """The atom for `column >= bound`, where `low < bound <= high`."""
        if self.relation == VALUE:
            return Atom(self.var, Relation.GE, self.value + bound)
        return Atom(self.var, self.relation, self.value)

    def at_most(self, bound: i64) -> Atom:
        """The atom for `column <= bound`, where `low <= bound < high`."""
        if self.relation == VALUE:
            return Atom(self.var, Relation.LE, self.value + bound)
        return Atom(self.var, self.relation ^ 1, opposite_value(self.relation, self.value))


@final
class Affine:
    """`weight * column + constant`: a variable or an atom in the relaxation's terms."""

    def __init__(self, weight: i64, column: LpColumn, constant: i64) -> None:
        self.weight: Final = weight
        self.column: Final = column
        self.constant: Final = constant

    def negation(self) -> "Affine":
        return Affine(-self.weight, self.column, 1 - self.constant)

    def plus(self, offset: i64) -> "Affine":
        return Affine(self.weight, self.column, self.constant + offset)

    def least(self) -> int:
        return self.constant + (self.column.least() if self.weight > 0 else -self.column.most())

    def most(self) -> int:
        return self.constant + (self.column.most() if self.weight > 0 else -self.column.least())

    def point(self) -> float:
        return float(self.weight) * self.column.point + float(self.constant)


@final
class LpRow:
    """The weighted columns add up to something from `low` to `high`.

    A side that the columns' bounds already imply is not *binding*: it is valid, but HiGHS does
    not get it.
    """

    def __init__(self, terms: dict[LpColumn, int], low: int, high: int, magnitude: int) -> None:
        self.columns: Final = vec[LpColumn](list(terms))
        self.weights: Final = vec[i64](list(terms.values()))
        self.low: Final[i64] = low
        self.high: Final[i64] = high
        self.magnitude: Final[i64] = magnitude  # no side, and no part of the sum, is larger
        self.is_low_binding = True
        self.is_high_binding = True
        self.is_cut = False
        sizes = [abs(weight) for weight in terms.values()] or [1]
        # The simplex method gets the row times this, which brings its weights near 1.
        self.scale: Final[float] = (float(min(sizes)) * float(max(sizes))) ** -0.5
        self.norm: Final[float] = sum([float(size) * float(size) for size in sizes]) ** 0.5
        self.is_in_program = False
        self.idle: i64 = 0  # for how many consecutive solutions its dual value has been 0

    def activity(self) -> float:
        total = 0.0
        for place in range(len(self.weights)):
            total += float(self.weights[place]) * self.columns[place].point
        return total

    def efficacy(self) -> float:
        """The distance by which the last solution breaks the row; negative if it has slack."""
        activity = self.activity()
        return max(activity - float(self.high), float(self.low) - activity) / self.norm


@final
class Total:
    """A sum under construction. Its methods return it, so that calls can be chained."""

    def __init__(self, constant: int = 0) -> None:
        self.terms: Final[dict[LpColumn, int]] = {}
        self.constant = constant

    def add_column(self, weight: int, column: LpColumn) -> "Total":
        if column.low == column.high:
            low: int = column.low
            self.constant += weight * low
        elif total := self.terms.get(column, 0) + weight:
            self.terms[column] = total
        else:
            self.terms.pop(column, None)
        return self

    def add(self, weight: int, term: Affine) -> "Total":
        constant: int = term.constant
        self.constant += weight * constant
        return self.add_column(weight if term.weight > 0 else -weight, term.column)

    def add_row(self, factor: int, row: LpRow) -> "Total":
        for place in range(len(row.weights)):
            weight: int = row.weights[place]
            self.add_column(factor * weight, row.columns[place])
        return self

    def add_total(self, other: "Total") -> "Total":
        self.constant += other.constant
        for column, weight in other.terms.items():
            self.add_column(weight, column)
        return self

    def point(self) -> float:
        total = float(self.constant)
        for column, weight in self.terms.items():
            total += float(weight) * column.point
        return total

    def negated(self) -> "Total":
        opposite = Total(-self.constant)
        for column, weight in self.terms.items():
            opposite.terms[column] = -weight
        return opposite

    def bounds(self) -> tuple[int, int]:
        least = most = self.constant
        for column, weight in self.terms.items():
            low: int = column.low
            high: int = column.high
            least += weight * (low if weight > 0 else high)
            most += weight * (high if weight > 0 else low)
        return least, most

    def between(self, low: int | None, high: int | None) -> LpRow | None:
        """The row `low <= sum <= high`, or None if that always holds or is too large."""
        least, most = self.bounds()
        low = least if low is None else min(max(low, least), most + 1)
        high = most if high is None else max(min(high, most), least - 1)
        if (low == least and high == most) or not self.terms:
            return None
        divisor = gcd(*self.terms.values())
        terms = self.terms
        if divisor > 1:
            terms = {column: weight // divisor for column, weight in terms.items()}
        magnitude = 1
        for column, weight in terms.items():
            largest: int = column.high
            magnitude += abs(weight) * largest
        if magnitude > LARGEST_ROW:
            return None
        first, last = -((self.constant - low) // divisor), (high - self.constant) // divisor
        row = LpRow(terms, first, last, magnitude)
        row.is_low_binding, row.is_high_binding = low > least, high < most
        return row
