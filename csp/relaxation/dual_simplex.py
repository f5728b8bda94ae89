"""The dual simplex method for small programs, where a call of HiGHS costs more than its pivots.

Each row gets a *slack* variable that makes its sum 0. As many variables as there are rows are
*basic*, and follow from the others. Each other one sits at the bound that its *reduced cost*
prefers. As every variable has two bounds, that is possible in any basis, so the cost is always a
lower bound, and no first phase is needed. A *pivot* exchanges a basic variable that lies outside
its bounds, which raises the cost. When none is left, the solution is optimal.

Nothing that it says is trusted, so rounding errors can only slow the search.
"""

from math import inf
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp._loading import COMPILED
from csp.relaxation.basis import Basis, Sparse
from csp.relaxation.highs import CUT_OFF, FAILED, INFEASIBLE, OPTIMAL, UNFINISHED

OUTSIDE: Final = 1e-6  # a value may lie so far outside its bounds
WRONG_SIGN: Final = 1e-10  # and a reduced cost so far on the wrong side of 0
LEAST_PIVOT: Final = 1e-8
SHAKY_PIVOT: Final = 1e-5  # dividing by less spoils the inverse
# In one run, which cannot check the clock:
MOST_STEPS: Final[i64] = 15_000_000 if COMPILED else 1_000_000
PERTURBATION: Final = 1e-6  # added to a column's cost at its largest value, to break ties,
HARMLESS: Final = 1e-4  # but at first no more than this in units of the objective
MOST_PERTURBATION: Final = 1e-3
STALL: Final[i64] = 40  # pivots that gain nothing, after which the perturbation grows


@final
class DualSimplex:
    """It has the methods of `highs.Simplex`. The variables are the columns, then the slacks."""

    def __init__(
        self, costs: list[float], lows: list[float], highs: list[float], unit: float = 1.0
    ) -> None:
        """The objective's values are the costs times `unit`."""
        self.width: Final[i64] = len(costs)
        self.costs: Final = vec[float](costs)
        sizes = [1 + max(high, -lows[j]) for j, high in enumerate(highs)]
        self.noises: Final = vec[float](
            [(1 + j * 0.618034 % 1) / size for j, size in enumerate(sizes)]
        )
        self.perturbation = min(PERTURBATION, HARMLESS / unit)
        self.lows = vec[float](lows)
        self.highs = vec[float](highs)
        self.values = vec[float](lows)
        self.reduced = vec[float]()  # the reduced costs
        self.cost = 0.0
        self.rows: list[Sparse] = []
        self.matrix = Basis(self.width)
        self.tableau_row: Final = Sparse()  # of the variable that leaves the basis
        self.ratios: Final = Sparse()  # for each variable that may enter, the step that it allows
        self.drops: Final = Sparse()  # and what flipping it takes off the leaving one's excess
        self.proof: list[float] = []  # that the rows are infeasible
        self.age: i64 = 0  # pivots since the inverse was computed afresh
        self.rebuild([])

    def take_steps(self) -> i64:
        """The steps of the inner loops since the last call."""
        steps, self.matrix.steps = self.matrix.steps, 0
        return steps

    def add_rows(
        self,
        lows: list[float],
        highs: list[float],
        starts: list[int],
        places: list[int],
        weights: list[float],
    ) -> bool:
        for number, end in enumerate([*starts[1:], len(places)]):
            row, activity = Sparse(), 0.0
            for term in range(starts[number], end):
                row.add(places[term], weights[term])
                activity += weights[term] * self.values[places[term]]
            self.rows.append(row)
            self.matrix.add_row(row)
            self.lows = append(self.lows, -highs[number])
            self.highs = append(self.highs, -lows[number])
            self.values = append(self.values, -activity)
            self.reduced = append(self.reduced, 0.0)
        return True

    def delete_rows(self, places: list[int]) -> None:
        gone = {self.width + place for place in places}
        kept = [j for j in range(len(self.values)) if j not in gone]
        self.rows = [self.rows[j - self.width] for j in kept[self.width :]]
        self.lows = vec[float]([self.lows[j] for j in kept])
        self.highs = vec[float]([self.highs[j] for j in kept])
        self.values = vec[float]([self.values[j] for j in kept])
        self.rebuild([new for new, old in enumerate(kept) if self.matrix.lines_of[old] >= 0])

    def set_bounds(self, places: list[int], lows: list[float], highs: list[float]) -> None:
        for number in range(len(places)):
            j: i64 = places[number]
            self.lows[j], self.highs[j] = lows[number], highs[number]
            if self.matrix.lines_of[j] < 0:
                self.move_to_bound(j, self.values[j])

    def run(self, most_pivots: int, cutoff: float) -> tuple[int, int]:
        """The status, and the number of pivots."""
        highest = -inf
        stalled: i64 = 0
        for pivots in range(most_pivots + 1):
            if stalled == STALL and self.perturbation < MOST_PERTURBATION:  # it may be cycling
                self.perturbation, highest = 30 * self.perturbation, -inf
                self.doubt()
            if self.age > 100 + 4 * len(self.rows):
                self.rebuild([line.variable for line in self.matrix.lines])
            self.matrix.apply_moves(self.values)
            if not abs(self.cost) < 1e100:  # true for NaN too
                self.rebuild([])
                return FAILED, pivots
            if self.cost > cutoff:
                return CUT_OFF, pivots
            stalled = 0 if self.cost > highest else stalled + 1
            highest = highest if stalled else self.cost + 1e-13 * abs(self.cost)
            place = self.leaving()
            if place < 0:
                return OPTIMAL, pivots
            if pivots == most_pivots or (pivots and self.matrix.steps > MOST_STEPS):
                break
            if not self.mend(place):
                return INFEASIBLE, pivots
        return UNFINISHED, pivots

    def leaving(self) -> i64:
        """The line whose variable lies furthest outside its bounds, or -1. The distance is measured
        along the *steepest edge* (Forrest and Goldfarb, 1992)."""
        lines, best = self.matrix.lines, 0.0
        chosen: i64 = -1
        for place in range(len(lines)):
            j = lines[place].variable
            excess = max(self.lows[j] - self.values[j], self.values[j] - self.highs[j])
            if excess > OUTSIDE and excess * excess > best * lines[place].squares:
                chosen, best = place, excess * excess / lines[place].squares
        self.matrix.steps += 4 * len(lines)
        return chosen

    def mend(self, place: i64) -> bool:
        """One pivot, which brings a line's variable to its bound. Returns whether that can be."""
        leaving, row = self.matrix.lines[place].variable, self.tableau_row
        value = self.values[leaving]
        sign = 1.0 if value > self.highs[leaving] else -1.0
        self.matrix.tableau_row(place, self.rows, row)
        term = self.entering(sign, max(self.lows[leaving] - value, value - self.highs[leaving]))
        if term < 0:
            self.proof = [sign * each for each in self.matrix.lines[place].inverse]
            return False
        self.matrix.solve_column(row.places[term])
        self.pivot(place, row.places[term], row.weights[term])
        self.age += 1
        if abs(row.weights[term]) < SHAKY_PIVOT:
            self.doubt()
        self.move_to_bound(leaving, value)
        for number in range(row.size):
            j = row.places[number]
            is_high = self.values[j] > self.lows[j]
            if (self.reduced[j] > WRONG_SIGN) if is_high else (self.reduced[j] < -WRONG_SIGN):
                self.move_to_bound(j, self.values[j])
        return True

    def doubt(self) -> None:
        """Have the next pivot start afresh, if there can be rounding errors."""
        if self.age:
            self.age = 1 << 60

    def entering(self, sign: float, excess: float) -> i64:
        """The *ratio test*: the term of the tableau's row whose variable enters the basis, or -1.

        As the dual values move, reduced costs change sign one after another. Each such variable
        flips to its other bound, until that would take up all the excess (Maros, 2003).
        """
        row, ratios, drops = self.tableau_row, self.ratios, self.drops
        ratios.size = drops.size = 0
        for term in range(row.size):
            j, weight = row.places[term], sign * row.weights[term]
            room = (self.highs[j] if weight > 0 else self.lows[j]) - self.values[j]
            if room != 0 and abs(weight) > LEAST_PIVOT:
                ratios.add(term, max(self.reduced[j] / weight, 0.0))
                drops.add(term, weight * room)
        self.matrix.steps += 8 * row.size + 16 * ratios.size
        step = self.longest_step(excess - OUTSIDE)
        # Dividing by a small weight is unsafe, so a shorter step with a larger one is preferred.
        largest, best = 0.0, -1.0
        chosen: i64 = -1
        for number in range(ratios.size):
            size = abs(row.weights[ratios.places[number]])
            if size > largest and (ratios.weights[number] - step) * size <= WRONG_SIGN:
                largest = size
        for number in range(ratios.size if step >= 0 else 0):
            ratio, size = ratios.weights[number], abs(row.weights[ratios.places[number]])
            is_reached = (ratio - step) * size <= WRONG_SIGN
            if is_reached and size >= 0.01 * largest and ratio + size * 1e-13 > best:
                chosen, best = ratios.places[number], ratio + size * 1e-13
        return chosen

    def longest_step(self, excess: float) -> float:
        """The least ratio up to which the drops add up to the excess, or -1. It is found as a
        median is, by partitioning, which is quicker than sorting."""
        ratios, drops, step = self.ratios, self.drops, -1.0
        first: i64 = 0
        end = ratios.size
        while first < end:
            guess, below, equal = ratios.weights[(first + end) >> 1], 0.0, 0.0
            lower, number, upper = first, first, end
            while number < upper:
                if ratios.weights[number] > guess:
                    upper -= 1
                    ratios.swap(number, upper)
                    drops.swap(number, upper)
                    continue
                if ratios.weights[number] < guess:
                    below += drops.weights[number]
                    ratios.swap(number, lower)
                    drops.swap(number, lower)
                    lower += 1
                else:
                    equal += drops.weights[number]
                number += 1
            if below >= excess:
                step, end = guess, lower
            elif below + equal >= excess:
                return guess
            else:
                excess, first = excess - below - equal, upper
        return step

    def pivot(self, place: i64, entering: i64, weight: float) -> None:
        """Change the basis and the reduced costs, but no value. The tableau's row and column must
        have been computed, and meet in `weight`."""
        row, reduced = self.tableau_row, self.reduced
        step = reduced[entering] / weight
        for term in range(row.size):
            reduced[row.places[term]] -= step * row.weights[term]
        reduced[self.matrix.lines[place].variable], reduced[entering] = -step, 0.0
        self.matrix.exchange(place, entering)

    def move_to_bound(self, j: i64, near: float) -> None:
        """Put a variable at the bound that its reduced cost prefers, or else at the nearer one."""
        low, high, reduced = self.lows[j], self.highs[j], self.reduced[j]
        is_low = reduced > 0 if abs(reduced) > WRONG_SIGN else near - low <= high - near
        change = (low if is_low else high) - self.values[j]
        if change != 0:
            self.values[j] = low if is_low else high
            self.cost += reduced * change
            self.matrix.note_move(j, change)

    def rebuild(self, basic: list[int]) -> None:
        """Compute everything afresh, which clears the rounding errors. It starts from the basis of
        slacks, with all values 0, and pivots the columns in, the shortest first."""
        steps = self.matrix.steps + 60 * len(self.values)
        matrix = self.matrix = Basis(self.width)
        matrix.steps = steps
        for row in self.rows:
            matrix.add_row(row)
        before, self.values = self.values, vec[float]([0.0] * len(self.values))
        self.reduced = vec[float](list(self.costs) + [0.0] * len(self.rows))
        for own in range(self.width):
            noise = self.noises[own] * self.perturbation
            self.reduced[own] += noise if self.costs[own] >= 0 else -noise
        self.cost, self.age = 0.0, 0
        stays = [False] * len(before)
        for each in basic:
            stays[each] = True
        for _, j in sorted([(matrix.columns[k].size, k) for k in basic if k < self.width]):
            column, weight = matrix.solve_column(j), LEAST_PIVOT
            place: i64 = -1
            for term in range(column.size):
                is_free = not stays[matrix.lines[column.places[term]].variable]
                if is_free and abs(column.weights[term]) > abs(weight):
                    place, weight = column.places[term], column.weights[term]
            if place >= 0:
                matrix.tableau_row(place, self.rows, self.tableau_row)
                self.pivot(place, j, weight)
        for k in range(len(before)):
            if matrix.lines_of[k] < 0:
                self.move_to_bound(k, before[k])

    def objective(self) -> float:
        return self.cost

    def solution(self) -> tuple[list[float], list[float]]:
        """A value for each column, and a dual value for each row."""
        duals = [-self.reduced[j] for j in range(self.width, len(self.reduced))]
        return [self.values[j] for j in range(self.width)], duals

    def ray(self) -> list[float]:
        return self.proof

    def basis(self) -> list[int]:
        return [line.variable if line.variable < self.width else -1 for line in self.matrix.lines]

    def tableau_multipliers(self, place: int) -> list[float]:
        return list(self.matrix.lines[place].inverse)
