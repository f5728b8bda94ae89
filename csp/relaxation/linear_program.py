"""The linear program, kept in step with the store.

It holds only the rows that have mattered lately. The others wait in a pool until a solution breaks
them, so a weak row costs only a test of whether it is broken.
"""

from math import gcd, inf
from typing import Final, final

from mypy_extensions import i64

from csp._loading import COMPILED
from csp.engine.intvar import IntVar
from csp.relaxation import highs
from csp.relaxation.algebra import LpColumn, LpRow, Total
from csp.relaxation.combination import Combination
from csp.relaxation.dual_simplex import DualSimplex
from csp.relaxation.linear_model import LinearModel
from csp.tuning import TUNING

TOLERANCE: Final = 1e-6
tuning: Final = TUNING.linear_program
# HiGHS's time in the store's units of work: for a run, and for each row, column and pivot.
RUN_WORK: Final[i64] = 12_000
RUN_WORK_EACH: Final[i64] = 25
PIVOT_WORK: Final[i64] = 500
MOST_PIVOT_WORK: Final[i64] = 60_000  # in a huge program, a pivot touches only a part
STEPS_PER_WORK: Final[i64] = 5  # of the inner loops of `DualSimplex`
BETWEEN_CHECKS: Final[i64] = 8_000_000  # work for one run, which cannot check the clock


@final
class LinearProgram:
    """Made at the root, over the columns that are still open there."""

    def __init__(self, model: LinearModel, objective: IntVar | None, rows: list[LpRow]) -> None:
        self.store: Final = model.store
        self.least_efficacy: Final = tuning.least_efficacy
        is_for_highs = model.is_part and highs.is_installed()
        own_rows = tuning.most_own_part_rows if is_for_highs else tuning.most_own_rows
        self.most_own_rows: Final = own_rows // (1 if COMPILED else 10)
        self.objective: Final = objective
        self.pool: list[LpRow] = []  # all rows, also those in the program
        self.rows: list[LpRow] = []
        self.columns: Final[list[LpColumn]] = []
        self.terms: i64 = 0  # in the program's rows
        self.status: int = highs.FAILED
        self.duals: list[float] = []
        self.value = -inf  # the cost of the last solution
        self.is_stale = True  # the last solution is not that of the present rows and bounds

        # If the cost is one column, the objective's proved bound is kept from it. Otherwise all
        # solutions beyond that would cost the same, and good choices would look like bad ones.
        self.lone: Final = next(iter(model.cost.terms)) if len(model.cost.terms) == 1 else None
        self.is_lone_gain: Final = any(weight < 0 for weight in model.cost.terms.values())
        for encoding in model.columns.encodings.values():
            for column in encoding.columns():
                column.low, column.high, column.place = self.least(column), self.most(column), -1
                column.point = float(column.low)
        cost = Total(model.cost.constant)
        for column, weight in model.cost.terms.items():
            self.admit(column)
            cost.add_column(weight, column)
        for column in [] if model.energies is None else model.energies.needed_columns():
            self.admit(column)
        wanted = [row for row in map(self.reduce, rows) if row is not None]
        self.costs: Final = [float(cost.terms.get(column, 0)) for column in self.columns]
        self.offset: Final = float(cost.constant)
        self.unit: Final = max([1.0] + [abs(each) / 1000 for each in self.costs])
        self.cost_row: LpRow | None = None  # says that the objective is at least the cost
        self.cost_factor = 1.0  # what `cost_row` was divided by
        if objective is not None:
            self.bind_objective(cost, model.columns.whole(objective))
        self.simplex = self.new_simplex(len(wanted))
        # Unless there are very many, one solve with all rows beats several that add a few.
        is_large = len(wanted) > self.most_own_rows and not any(x.is_in_program for x in rows)
        is_even = len(self.pool) <= tuning.rows_per_column * len(self.columns)
        self.add(self.pool[:] if is_large and is_even else wanted)

    def least(self, column: LpColumn) -> i64:
        return column.low if column is self.lone and not self.is_lone_gain else column.least()

    def most(self, column: LpColumn) -> i64:
        return column.high if column is self.lone and self.is_lone_gain else column.most()

    def new_simplex(self, rows: int) -> DualSimplex | highs.Simplex:
        costs = [each / self.unit for each in self.costs]
        lows = [float(column.sent_low) for column in self.columns]
        highs_ = [float(column.sent_high) for column in self.columns]
        if rows <= self.most_own_rows or not highs.is_installed():
            return DualSimplex(costs, lows, highs_, self.unit)
        return highs.Simplex(costs, lows, highs_)

    def spend(self, highs_work: i64) -> None:
        """Count the work of the last calls. That of HiGHS can only be estimated."""
        if isinstance(self.simplex, DualSimplex):
            self.store.spend(100 + self.simplex.take_steps() // STEPS_PER_WORK)
        else:
            self.store.spend(highs_work)

    def admit(self, column: LpColumn) -> None:
        if column.place < 0 and column.low < column.high:
            column.place = len(self.columns)
            column.sent_low, column.sent_high = column.low, column.high
            self.columns.append(column)

    def reduce(self, row: LpRow) -> LpRow | None:
        """Pool a row without its fixed columns. Returns that if the program starts with it."""
        self.store.spend(80 * (3 + len(row.weights)))
        reduced = Total().add_row(1, row).between(row.low, row.high)
        if reduced is None:
            return None
        reduced.is_cut = row.is_cut
        self.pool.append(reduced)
        for column in reduced.columns:
            self.admit(column)
        return reduced if row.is_in_program or reduced.low == reduced.high else None

    def bind_objective(self, cost: Total, own: LpColumn) -> None:
        excess = cost.add_column(-1, own)
        excess.constant -= int(own.value)
        self.cost_row = excess.between(None, 0)
        self.cost_factor = float(gcd(*excess.terms.values()))

    def add(self, rows: list[LpRow]) -> None:
        """Put rows of the pool into the program. Without HiGHS, only the first that fit."""
        room = self.most_own_rows - len(self.rows)
        if len(rows) > room and not highs.is_installed():
            rows = rows[:room]
        count, is_own = len(self.rows) + len(rows), isinstance(self.simplex, DualSimplex)
        if is_own and count > self.most_own_rows:
            self.simplex, is_own = self.new_simplex(count), False
            rows, self.rows, self.terms = self.rows + rows, [], 0
            for row in rows:
                row.is_in_program = False
        starts: list[int] = []
        places: list[int] = []
        weights: list[float] = []
        for row in rows:
            starts.append(len(places))
            for place in range(len(row.weights)):
                places.append(row.columns[place].place)
                weights.append(float(row.weights[place]) * row.scale)
        lows = [float(x.low) * x.scale if x.is_low_binding or is_own else -inf for x in rows]
        highs_ = [float(x.high) * x.scale if x.is_high_binding or is_own else inf for x in rows]
        if rows and self.simplex.add_rows(lows, highs_, starts, places, weights):
            for row in rows:
                row.is_in_program, row.idle = True, 0
            self.rows += rows
            self.terms += len(places)
            self.is_stale = True
        self.spend(RUN_WORK + 30 * len(places) + 4 * self.terms)

    def add_broken(self, candidates: list[LpRow]) -> bool:
        """Add those that the solution breaks most. Returns whether it added any."""
        broken: list[tuple[float, int]] = []
        work: i64 = 0
        for place in range(len(candidates)):
            row = candidates[place]
            if not row.is_in_program:
                work += 2 + len(row.weights)
                efficacy = row.efficacy()
                is_broken_rule = efficacy * row.norm > 0.01 and not row.is_cut
                if efficacy > self.least_efficacy or is_broken_rule:
                    broken.append((-efficacy, place))
        self.store.spend(work)
        before = len(self.rows)
        if broken:
            most = max(tuning.most_added, before)
            self.add([candidates[place] for _, place in sorted(broken)[:most]])
        return len(self.rows) > before

    def drop_idle(self, longest: i64) -> None:
        """Take out the inequalities that have long been slack, once there are many."""
        places = [
            place
            for place, row in enumerate(self.rows)
            if row.idle > longest and row.low < row.high and row.efficacy() < -TOLERANCE
        ]
        if len(places) > tuning.idle_fraction * len(self.rows):
            self.simplex.delete_rows(places)
            for place in places:
                self.rows[place].is_in_program = False
                self.terms -= len(self.rows[place].weights)
            self.rows = [row for row in self.rows if row.is_in_program]
            self.is_stale = True
            self.spend(RUN_WORK + 4 * self.terms)

    def send_bounds(self) -> None:
        """Pass on the new bounds. The solution stays optimal if they only narrowed around it."""
        places: list[int] = []
        lows: list[float] = []
        highs_: list[float] = []
        for column in self.columns:
            least, most = self.least(column), self.most(column)
            if least != column.sent_low or most != column.sent_high:
                is_inside = float(least) - TOLERANCE <= column.point <= float(most) + TOLERANCE
                if not is_inside or least < column.sent_low or most > column.sent_high:
                    self.is_stale = True
                column.sent_low, column.sent_high = least, most
                places.append(column.place)
                lows.append(float(least))
                highs_.append(float(most))
        self.store.spend(len(self.columns) + 10 * len(places))
        if places:
            self.simplex.set_bounds(places, lows, highs_)
            self.spend(30 * len(places))

    def run(self, most_pivots: int) -> int:
        """One run of the simplex method, which stops early once no better solution can be left."""
        cutoff = inf
        if self.objective is not None:
            cutoff = (float(self.objective.max) + 0.01 - self.offset) / self.unit
            cutoff += abs(cutoff) * 1e-9
        run_work = RUN_WORK + RUN_WORK_EACH * (len(self.columns) + len(self.rows)) + self.terms
        pivot_work = PIVOT_WORK + len(self.rows) + (len(self.columns) + self.terms) // 8
        pivot_work = min(pivot_work, MOST_PIVOT_WORK)
        allowed = 50 + (BETWEEN_CHECKS + 2 * run_work) // pivot_work
        status, pivots = self.simplex.run(min(most_pivots, allowed), cutoff)
        self.spend(run_work + pivots * pivot_work)
        return status

    def dual_bound(self) -> float:
        """About what the last run has proved, even if it is unfinished."""
        return self.offset + self.unit * self.simplex.objective()

    def value_within(self, column: LpColumn, low: i64, high: i64) -> float:
        """The bound, after a few pivots, if a column had these bounds. No point changes."""
        self.simplex.set_bounds([column.place], [float(low)], [float(high)])
        status = self.run(tuning.trial_pivots)
        value = self.dual_bound()
        self.simplex.set_bounds([column.place], [float(column.sent_low)], [float(column.sent_high)])
        self.is_stale = True
        return inf if status in (highs.INFEASIBLE, highs.CUT_OFF) else value

    def solve(self, deadline: i64) -> None:
        """Run until it ends, or the store's work reaches the deadline."""
        self.status = highs.UNFINISHED
        while self.status == highs.UNFINISHED:
            self.status = self.run(BETWEEN_CHECKS)
            if self.store.work() >= deadline:
                break
        self.is_stale = self.status == highs.UNFINISHED
        if self.status == highs.INFEASIBLE:
            self.duals, self.value = self.simplex.ray(), inf
        elif self.status == highs.FAILED:
            self.duals = [0.0] * len(self.rows)
        else:
            self.read_solution()

    def doubt(self) -> None:
        """The last verdict did not hold up in exact arithmetic."""
        if isinstance(self.simplex, DualSimplex):
            self.simplex.doubt()

    def read_solution(self) -> None:
        point, self.duals = self.simplex.solution()
        self.value = self.offset
        for column in self.columns:
            value = point[column.place]
            # Written so that NaN ends up inside the bounds as well.
            value = value if value > float(column.sent_low) else float(column.sent_low)
            column.point = min(value, float(column.sent_high))
            self.value += self.costs[column.place] * column.point
        for place, row in enumerate(self.rows):
            row.idle = 0 if self.duals[place] else row.idle + 1

    def combination(self) -> Combination:
        """The sum of the rows with their dual values as multipliers."""
        rows = self.rows[:]
        factors = [-self.duals[place] * row.scale for place, row in enumerate(rows)]
        if self.cost_row is not None and self.status != highs.INFEASIBLE:
            rows.append(self.cost_row)
            factors.append(self.cost_factor / self.unit)
        combination = Combination(rows, factors)
        self.store.spend(5 * len(rows) + combination.work)
        return combination
