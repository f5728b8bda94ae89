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
        program.store.spend(2000 + 20 * len(factors))
    return sources


def aggregated_rows(program: LinearProgram) -> list[Combination]:
    """Tight rows, alone and with others that cancel their *quantities*: the wide columns that lie
    far from their bounds. With fixed charges these give flow covers."""
    aggregator = Aggregator(program)
    starts = [row for row in aggregator.tight if _is_worth_rounding(row)]
    step = len(starts) // tuning.most_starts + 1
    return [
        each for row in starts[len(program.pool) % step :: step] for each in aggregator.grow(row)
    ]


def _is_worth_rounding(row: LpRow) -> bool:
    return any(abs(int(w)) > 1 for w in row.weights) or any(x.high > 1 for x in row.columns)


def _slack(row: LpRow) -> float:
    return -row.efficacy() * row.norm


@final
class Aggregator:
    def __init__(self, program: LinearProgram) -> None:
        self.store: Final = program.store
        self.random: Final = Random(program.store.work())
        self.tight: Final[list[LpRow]] = []
        self.rows_of: Final[dict[LpColumn, list[LpRow]]] = {}  # the tight rows of each quantity
        # For x, a row such as `x <= 9 * b` that is nearer to its value than its own bounds are:
        self.variable_bounds: Final[dict[LpColumn, LpRow]] = {}
        self.distances: Final[dict[LpColumn, float]] = {}  # to the nearest bound of either kind
        for column in program.columns:
            if column.high > 1:
                rise = column.point - float(column.low)
                self.distances[column] = min(rise, float(column.high) - column.point)
        for row in program.pool:
            self.store.spend(10 + 5 * len(row.weights))
            if not row.is_cut or row.is_in_program:
                self.file(row)

    def file(self, row: LpRow) -> None:
        quantities = [column for column in row.columns if column.high > 1]
        if len(row.weights) == 2 and len(quantities) == 1:
            x = quantities[0]
            distance = _slack(row) / abs(_weight(row, x))
            if distance < self.distances[x] + TOLERANCE and x.point > float(x.low) + TOLERANCE:
                self.distances[x], self.variable_bounds[x] = distance, row
        elif _slack(row) < TOLERANCE * row.norm:
            self.tight.append(row)
            for x in quantities:
                self.rows_of.setdefault(x, []).append(row)

    def grow(self, start: LpRow) -> list[Combination]:
        rows: list[LpRow] = []
        factors: list[float] = []
        weights: dict[LpColumn, float] = {}
        sources: list[Combination] = []
        row, factor = start, 1.0
        for _step in range(tuning.most_aggregated):
            self.store.spend(100 + 20 * (len(row.weights) + len(weights)))
            rows.append(row)
            factors.append(factor)
            for place, column in enumerate(row.columns):
                if column.high > 1:
                    weights[column] = weights.get(column, 0.0) + factor * float(row.weights[place])
            weights = {x: weight for x, weight in weights.items() if abs(weight) > 1e-9}
            bounded = [x for x in weights if x in self.variable_bounds]
            every = rows + [self.variable_bounds[x] for x in bounded]
            scaled = factors + [-weights[x] / _weight(self.variable_bounds[x], x) for x in bounded]
            sources += [Combination(every, scaled), Combination(every, [-f for f in scaled])]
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
