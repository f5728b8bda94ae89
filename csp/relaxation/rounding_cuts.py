"""Cuts by mixed-integer rounding (Marchand and Wolsey, 2001), in exact integers.

From a row of the tableau they are Gomory's cuts, and from a single row they act like cover cuts.
"""

from typing import Final, final

from csp.relaxation.algebra import LpColumn, LpRow, Total
from csp.relaxation.combination import Combination
from csp.relaxation.cut_sources import aggregated_rows, tableau_rows
from csp.relaxation.linear_program import LinearProgram
from csp.tuning import TUNING

tuning: Final = TUNING.cuts
SCALE: Final = 2520 << 8  # on the rounded weights, so that common fractions come out whole
LARGEST_TERM: Final = 1 << 22  # or the weights would grow with each round of cuts


@final
class Distance:
    """A term of a cut's source: how far a column, or a row's sum, is from its nearer bound."""

    def __init__(
        self, of: LpColumn | LpRow, weight: int, low: int, high: int, point: float
    ) -> None:
        self.of: Final = of
        self.sign = 1 if point - low <= high - point else -1
        self.bound = low if self.sign > 0 else high
        self.span: Final = high - low
        self.weight = weight if self.sign > 0 else -weight
        self.size = float(self.weight)
        self.point = point - low if self.sign > 0 else high - point
        self.norm: Final = of.norm if isinstance(of, LpRow) else 1.0

    def flip(self) -> int:
        """Measure from the other bound. Returns what that adds to the source's limit."""
        self.bound += self.sign * self.span
        self.sign, self.weight, self.size = -self.sign, -self.weight, -self.size
        self.point = self.span - self.point
        return self.weight * self.span


def rounding_cuts(program: LinearProgram) -> list[LpRow]:
    """Cuts against the optimum at the root. They use only the root's bounds, so always hold."""
    sources = tableau_rows(program) + aggregated_rows(program)
    longest = tuning.length + int(tuning.length_fraction * len(program.columns))
    cuts: list[LpRow] = []
    for source in sources:
        program.store.spend(20 * source.work + 150 * len(source.weights))
        cut = _cut(source)
        if cut is None or len(cut.weights) > longest:
            continue
        if cut.efficacy() > tuning.least_efficacy:
            cuts.append(cut)
    terms = sum([len(row.weights) for row in program.rows if not row.is_cut])
    room = tuning.least_room + terms // 2
    return _varied(sorted(cuts, key=_merit, reverse=True), room)


def _merit(cut: LpRow) -> float:
    """Efficacy for its length, since a long cut makes every later run slower."""
    return cut.efficacy() / (tuning.length_offset + float(len(cut.weights)))


def _cut(source: Combination) -> LpRow | None:
    """Each row's sum is taken as one more integer variable, which makes the source an equation."""
    terms: list[Distance] = []
    for place, column in enumerate(source.columns):
        terms.append(Distance(column, source.weights[place], column.low, column.high, column.point))
    for place, row in enumerate(source.rows):
        terms.append(Distance(row, -source.multipliers[place], row.low, row.high, row.activity()))
    limit = -sum([term.weight * term.sign * term.bound for term in terms])
    terms = [term for term in terms if term.span]
    inner = [term for term in terms if term.point > 1e-6]
    largest = max([0] + [abs(term.weight) for term in inner])
    inner.sort(key=_nearness)
    sizes = [abs(term.weight) for term in inner if abs(term.weight) > largest >> 16]
    best, divisor = 0.0, 0
    for size in list(dict.fromkeys(sizes))[: tuning.divisors_tried]:
        efficacy = _efficacy(terms, limit, size)
        if efficacy > best:
            best, divisor = efficacy, size
    for size in [divisor >> 1, divisor >> 2, divisor >> 3]:
        efficacy = _efficacy(terms, limit, size) if size else 0.0
        if efficacy > best:
            best, divisor = efficacy, size
    for term in inner[: tuning.flips_tried] if divisor else []:
        limit += term.flip()
        efficacy = _efficacy(terms, limit, divisor)
        if efficacy > best:
            best = efficacy
        else:
            limit += term.flip()
    return _rounded(terms, limit, divisor) if divisor else None


def _nearness(term: Distance) -> float:
    return -min(term.point, 1.0) * abs(term.size)


def _efficacy(terms: list[Distance], limit: int, divisor: int) -> float:
    """An estimate of how far the solution would lie outside the cut from this divisor."""
    fraction = limit % divisor / divisor
    if not tuning.least_fraction < fraction < 1 - tuning.least_fraction:
        return 0.0
    excess, squares, inverse = -float(limit // divisor), 1e-9, 1 / float(divisor)
    for term in terms:
        ratio = term.size * inverse
        whole = ratio // 1.0
        weight = whole + max(ratio - whole - fraction, 0.0) / (1 - fraction)
        excess += weight * term.point
        squares += weight * weight * term.norm * term.norm
    return float(excess / squares**0.5)


def _rounded(terms: list[Distance], limit: int, divisor: int) -> LpRow | None:
    """The rounded inequality times `SCALE`, whose weights are then rounded down in turn.

    One may be rounded up instead while all that this can add stays below 1, as the sum is an
    integer. That undoes the noise in the multipliers.
    """
    whole, remainder = divmod(limit, divisor)
    step = divisor - remainder
    total, spare = Total(-SCALE * whole), step - 1
    for term in terms:
        quotient, rest = divmod(term.weight, divisor)
        part, lost = divmod(SCALE * max(rest - remainder, 0), step)
        weight, added = SCALE * quotient + part, (step - lost) * term.span
        if lost and added <= spare >> 4:
            weight, spare = weight + 1, spare - added
        weight *= term.sign
        total.constant -= weight * term.bound
        if isinstance(term.of, LpColumn):
            total.add_column(weight, term.of)
        elif weight:
            total.add_row(weight, term.of)
    cut = total.between(None, 0)
    return None if cut is None else _scaled_down(cut)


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


def _varied(cuts: list[LpRow], room: int) -> list[LpRow]:
    """The first cuts that fit in `room`, skipping any that is nearly parallel to an earlier one."""
    chosen: list[LpRow] = []
    for cut in cuts:
        for place, column in enumerate(cut.columns):
            column.total = cut.weights[place]
        is_new = all(_product(other) < tuning.parallel * cut.norm * other.norm for other in chosen)
        for column in cut.columns:
            column.total = 0
        if is_new:
            chosen.append(cut)
            room -= 10 + len(cut.weights)
            if room < 0:
                break
    return chosen


def _product(row: LpRow) -> float:
    total = 0.0
    for place in range(len(row.weights)):
        total += float(row.weights[place]) * float(row.columns[place].total)
    return total
