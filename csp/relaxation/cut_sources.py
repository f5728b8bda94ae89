"""Combinations of rows that are likely to give a cut when they are rounded."""

from typing import Final, final

from librt.random import Random

from csp.relaxation.algebra import LpColumn, LpRow
from csp.relaxation.combination import Combination
from csp.relaxation.linear_program import TOLERANCE, LinearProgram
from csp.tuning import TUNING

tuning: Final = TUNING.cuts


def tableau_rows(program: LinearProgram) -> list[Combination]:
    """The simplex tableau's rows for the most fractional columns, Booleans first."""
    fractions: list[tuple[float, int]] = []
    for place, basic in enumerate(program.simplex.basis()):
        if 0 <= basic < len(program.columns):
            column = program.columns[basic]
            offset = abs(column.point % 1 - 0.5)
            if offset < 0.5 - tuning.least_fraction:
                fractions.append((offset + float(column.high > 1), place))
    sources: list[Combination] = []
    for _, place in sorted(fractions)[: tuning.most_tableau_rows]:
        factors = program.simplex.tableau_multipliers(place)
        scaled = [factors[number] * row.scale for number, row in enumerate(program.rows)]
        sources.append(Combination(program.rows, scaled))
        program.spend(2000 + 20 * len(factors))
    return sources


def _is_worth_rounding(row: LpRow) -> bool:
    """Only a row with a fractional column can give a cut alone. Quantities may lead to one."""
    is_weighted = is_fractional = False
    for place in range(len(row.weights)):
        column = row.columns[place]
        if column.high > 1:
            return True
        is_weighted = is_weighted or not -1 <= row.weights[place] <= 1
        is_fractional = is_fractional or TOLERANCE < column.point < 1 - TOLERANCE
    return is_weighted and is_fractional


@final
class Aggregator:
    """Adds tight rows to a first one, so as to cancel its *quantities*: the wide columns that lie
    far from their bounds."""

    def __init__(self, program: LinearProgram) -> None:
        self.store: Final = program.store
        self.random: Final = Random(program.store.work())
        self.activities: Final[dict[LpRow, float]] = {}
        self.candidates: Final[list[LpRow]] = []  # for the first row
        self.rows_of: Final[dict[LpColumn, list[LpRow]]] = {}  # the tight rows of each quantity
        # For x, a row such as `x <= 9 * b` that is nearer to its value than its own bounds are:
        self.variable_bounds: Final[dict[LpColumn, LpRow]] = {}
        self.distances: Final[dict[LpColumn, float]] = {}  # to the nearest bound of either kind
        for column in program.columns:
            if column.high > 1:
                rise = column.point - float(column.low)
                self.distances[column] = min(rise, float(column.high) - column.point)
        for row in program.pool:
            self.store.spend(2)
            if not row.is_cut or row.is_in_program:
                self.store.spend(10 + 2 * len(row.weights))
                self.file(row)

    def file(self, row: LpRow) -> None:
        activity = self.activities[row] = row.activity()
        slack = min(float(row.high) - activity, activity - float(row.low))
        quantities = [column for column in row.columns if column.high > 1]
        if len(row.weights) == 2 and len(quantities) == 1:
            x = quantities[0]
            distance = slack / abs(_weight(row, x))
            if distance < self.distances[x] + TOLERANCE:
                self.distances[x], self.variable_bounds[x] = distance, row
            return
        is_tight = slack < TOLERANCE * row.norm
        if is_tight and not row.is_cut:
            for x in quantities:
                self.rows_of.setdefault(x, []).append(row)
        is_near = not row.is_cut and slack * row.scale < tuning.loose
        if (is_tight or is_near) and _is_worth_rounding(row):
            self.candidates.append(row)

    def starts(self) -> list[LpRow]:
        step = len(self.candidates) // tuning.most_starts + 1
        return self.candidates[self.random.randrange(step) :: step]

    def grow(self, start: LpRow) -> list[Combination]:
        rows: list[LpRow] = []
        factors: list[float] = []
        weights: dict[LpColumn, float] = {}
        sources: list[Combination] = []
        row, factor = start, 1.0
        # A quantity at its least, whose switch is off, is at both bounds. Either may cut better.
        least_rise = -1.0 if self.random.random() < tuning.idle_charges else TOLERANCE
        for _step in range(tuning.most_aggregated):
            self.store.spend(100 + 10 * (len(row.weights) + len(weights)))
            rows.append(row)
            factors.append(factor)
            for place, column in enumerate(row.columns):
                if column.high > 1:
                    weights[column] = weights.get(column, 0.0) + factor * float(row.weights[place])
            weights = {x: weight for x, weight in weights.items() if abs(weight) > 1e-9}
            bounded = [x for x in weights if x in self.variable_bounds]
            bounded = [x for x in bounded if x.point - float(x.low) > least_rise]
            every = rows + [self.variable_bounds[x] for x in bounded]
            scaled = factors + [-weights[x] / _weight(self.variable_bounds[x], x) for x in bounded]
            sources.append(Combination(every, scaled))
            farthest = TOLERANCE
            for x, weight in weights.items():
                others = [each for each in self.rows_of.get(x, []) if each not in rows]
                if others and self.distances[x] > farthest:
                    farthest, row = self.distances[x], self.pick(others)
                    factor = -weight / _weight(row, x)
            if row is rows[-1]:
                break
        return sources

    def pick(self, rows: list[LpRow]) -> LpRow:
        """The shorter of two at random, so that each round of cuts takes other paths."""
        first, second = (rows[self.random.randrange(len(rows))] for _draw in range(2))
        return first if len(first.weights) <= len(second.weights) else second


def _weight(row: LpRow, column: LpColumn) -> float:
    for place in range(len(row.weights)):
        if row.columns[place] is column:
            return float(row.weights[place])
    raise ValueError("the column is not in the row")
