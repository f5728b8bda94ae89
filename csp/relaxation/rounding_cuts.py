"""Cuts by mixed-integer rounding (Marchand and Wolsey, 2001), in exact integers.

From a row of the tableau they are Gomory's cuts, and with fixed charges flow covers.
"""

from math import sqrt
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.relaxation.algebra import LpColumn, LpRow, Total
from csp.relaxation.combination import Combination
from csp.relaxation.linear_program import TOLERANCE
from csp.tuning import TUNING

tuning: Final = TUNING.cuts
SCALE: Final = 2520 << 8  # on the rounded weights, so that common fractions come out whole
LARGEST_TERM: Final = 1 << 22  # or the weights would grow with each round of cuts


@final
class Distance:
    """A term of a cut's source: how far a column, or a row's sum, is from its nearer bound."""

    def __init__(
        self, of: LpColumn | LpRow, weight: i64, low: i64, high: i64, point: float
    ) -> None:
        self.of: Final = of
        self.sign: i64 = 1 if point - float(low) <= float(high) - point else -1
        self.bound = low if self.sign > 0 else high
        self.span: Final = high - low
        self.weight = weight * self.sign
        self.point = float(self.sign) * (point - float(self.bound))
        self.norm: Final = of.norm if isinstance(of, LpRow) else 1.0

    def flip(self) -> i64:
        """Measure from the other bound. Returns what that adds to the source's limit."""
        self.bound += self.sign * self.span
        self.sign, self.weight = -self.sign, -self.weight
        self.point = float(self.span) - self.point
        return self.weight * self.span


@final
class RoundingCut:
    """A source, and the divisor that promises the best cut. Few are worth computing exactly.

    Each row's sum is taken as one more integer variable, which makes the source an equation. A
    combination leaves room for that in 64 bits.
    """

    def __init__(self, source: Combination, activities: dict[LpRow, float]) -> None:
        self.terms = vec[Distance]()
        self.inner = vec[Distance]()  # the terms that are not at their bound
        self.limit: i64 = 0
        self.divisor: i64 = 0
        self.efficacy = 0.0  # estimated
        self.least_fraction: Final = tuning.least_fraction
        for place in range(len(source.weights)):
            column = source.columns[place]
            self.add(Distance(column, source.weights[place], column.low, column.high, column.point))
        for place in range(len(source.rows)):
            row = source.rows[place]
            self.add(Distance(row, -source.multipliers[place], row.low, row.high, activities[row]))
        self.choose_divisor()

    def add(self, term: Distance) -> None:
        self.limit -= term.weight * term.sign * term.bound
        if term.span:
            self.terms = append(self.terms, term)
            if term.point > TOLERANCE:
                self.inner = append(self.inner, term)

    def choose_divisor(self) -> None:
        inner = sorted(self.inner, key=_nearness)
        sizes = [abs(int(term.weight)) for term in inner]
        least = max(sizes, default=0) >> 16
        for size in list(dict.fromkeys([x for x in sizes if x > least]))[: tuning.divisors_tried]:
            self.improves(size)
        if not self.divisor:
            return
        for part in (self.divisor >> 1, self.divisor >> 2, self.divisor >> 3):
            if part:
                self.improves(part)
        for term in inner[: tuning.flips_tried]:
            self.limit += term.flip()
            if not self.improves(self.divisor):
                self.limit += term.flip()

    def improves(self, divisor: i64) -> bool:
        """Estimate how far the solution would lie outside the cut, and keep a better divisor."""
        inverse = 1 / float(divisor)
        fraction = float(self.limit % divisor) * inverse
        if not self.least_fraction < fraction < 1 - self.least_fraction:
            return False
        excess, squares, mirrored = -float(self.limit // divisor), 1e-9, 1e-9
        for term in self.inner:
            excess += _rounded_weight(float(term.weight) * inverse, fraction) * term.point
        if excess < TOLERANCE:
            return False
        # The negated equation gives the same cut, written with other weights.
        for term in self.terms:
            ratio = float(term.weight) * inverse
            weight = _rounded_weight(ratio, fraction)
            other = (weight - ratio) * (1 - fraction) / fraction - ratio
            squares += weight * weight * term.norm * term.norm
            mirrored += other * other * term.norm * term.norm
        mirrored *= (fraction / (1 - fraction)) ** 2
        efficacy = excess / sqrt(min(squares, mirrored))
        if not efficacy > self.efficacy:
            return False
        self.efficacy, self.divisor = efficacy, divisor
        return True

    def row(self) -> LpRow | None:
        """The rounded inequality times `SCALE`, whose weights are then rounded down in turn.

        One may be rounded up instead while all that this can add stays below 1, as the sum is an
        integer. That undoes the noise in the multipliers.
        """
        remainder = self.limit % self.divisor
        step: int = self.divisor - remainder
        total, spare = Total(-SCALE * int(self.limit // self.divisor)), step - 1
        for term in self.terms:
            weight: int = SCALE * int(term.weight // self.divisor)
            rest = term.weight % self.divisor - remainder
            if rest > 0:
                part, lost = divmod(SCALE * int(rest), step)
                weight, added = weight + part, (step - lost) * int(term.span)
                if lost and added <= spare >> 4:
                    weight, spare = weight + 1, spare - added
            weight = weight if term.sign > 0 else -weight
            total.constant -= weight * int(term.bound)
            if isinstance(term.of, LpColumn):
                total.add_column(weight, term.of)
            elif weight:
                total.add_row(weight, term.of)
        cut = total.between(None, 0)
        return None if cut is None else _scaled_down(cut)


def _rounded_weight(weight: float, fraction: float) -> float:
    """In the cut from an inequality whose limit has this fractional part."""
    whole = float(i64(weight))
    whole -= float(whole > weight)
    return whole + max(weight - whole - fraction, 0.0) / (1 - fraction)


def _nearness(term: Distance) -> float:
    return -min(term.point, 1.0) * abs(float(term.weight))


def _scaled_down(cut: LpRow) -> LpRow | None:
    """Each weight is rounded to the side on which that is valid from the column's nearer bound."""
    spans: list[int] = [column.high - column.low for column in cut.columns]
    largest = max([abs(int(cut.weights[place])) * span for place, span in enumerate(spans)])
    divisor = min(largest // LARGEST_TERM, max([abs(int(w)) for w in cut.weights]) >> 12) + 1
    if divisor == 1:
        return cut
    total = Total()
    limit: int = cut.high
    for place, column in enumerate(cut.columns):
        weight: int = cut.weights[place]
        is_low = column.point <= float(column.low + column.high) / 2
        if abs(weight) * spans[place] < largest >> 16:  # so small a term is only noise
            is_low = weight > 0
            rounded = 0
        else:
            rounded = weight // divisor if is_low else -(-weight // divisor)
        bound: int = column.low if is_low else column.high
        limit -= weight * bound
        total.add_column(rounded, column).constant -= rounded * bound
    return total.between(None, limit // divisor)
