"""The moves that suit any model: a change, a swap, a swap of two stretches, and a chain."""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.local.cells import ANY_VALUE, Cell, Decision, Wish
from csp.local.evaluator import Evaluator
from csp.local.neighbourhood import Neighbourhood
from csp.tuning import TUNING

MOST_SCANNED: Final[i64] = 200  # inputs of a constraint, in search of a partner for a swap


@final
class Judge:
    """Says what the present trial costs, and whether that is little enough to keep it."""

    def __init__(self, evaluator: Evaluator, objective: Cell, random: Random) -> None:
        self.evaluator: Final = evaluator
        self.objective = objective
        self.random: Final = random
        self.wish: Final = Wish(objective, random)
        self.price = 0.0  # of each unit of the objective
        self.before: i64 = 0  # the objective before the trial
        self.allowance = 0.0  # the highest cost of a trial that is kept

    def cost(self) -> float:
        change = self.evaluator.settle()
        return change + self.price * float(self.objective.value - self.before)

    def trace(self, cell: Cell, wanted: i64) -> Decision | None:
        """A free decision that can move the cell towards a value. It should take `wish.value`."""
        x = self.culprit(cell, wanted)
        if x is None or x.is_owned:
            return None
        self.wish.value = x.towards(self.wish.value, self.random)
        return x

    def culprit(self, cell: Cell, wanted: i64) -> Decision | None:
        wish = self.wish
        wish.cell, wish.value = cell, wanted
        while wish.cell.level:
            wish.work = 3
            is_passed = wish.cell.blame(wish)
            self.evaluator.work += wish.work
            if not is_passed:
                return None
        x = wish.cell
        return x if isinstance(x, Decision) else None


class Move:
    def __init__(self, judge: Judge) -> None:
        self.judge: Final = judge
        self.evaluator: Final = judge.evaluator
        self.random: Final = judge.random
        # The walk's accounts:
        self.successes = 1.0  # lately,
        self.effort = 1.0  # and the work that they took
        self.share = 1.0
        self.due = 0.0  # the kind that is due soonest comes next

    def propose(self, focus: Cell, wanted: i64) -> bool:
        """Assign some decisions so that a cell may move towards a value, or else return False."""
        x = self.judge.trace(focus, wanted)
        return x is not None and self.make(x, self.judge.wish.value)

    def make(self, x: Decision, value: i64) -> bool:
        """Give `x` the value, and change what has to change with it."""
        raise NotImplementedError

    def accept(self) -> None:
        """The move has been kept."""


@final
class Proposal(Move):
    """Whatever a neighbourhood proposes."""

    def __init__(self, judge: Judge, neighbourhood: Neighbourhood) -> None:
        super().__init__(judge)
        self.neighbourhood: Final = neighbourhood
        self.objective: Final = judge.objective  # the model's, and not a distance from the hints

    @override
    def propose(self, focus: Cell, wanted: i64) -> bool:
        judge = self.judge
        culprit = judge.culprit(focus, wanted) if focus.excess else None
        is_priced = judge.price > 0 and judge.objective is self.objective
        allowance = judge.allowance / judge.price if is_priced else 1e300
        return self.neighbourhood.propose(self.random, culprit, allowance)

    @override
    def accept(self) -> None:
        self.neighbourhood.accept()


@final
class Change(Move):
    @override
    def make(self, x: Decision, value: i64) -> bool:
        self.evaluator.assign(x, value)
        return True


@final
class Swap(Move):
    """Exchanges values with a decision that shares a count, a sum or an all-different."""

    @override
    def make(self, x: Decision, value: i64) -> bool:
        reader = self.reader_of(x, value)
        while reader is not None and reader.subject is x:
            reader = self.reader_of(reader, reader.value)
        y = None if reader is None else self.partner(reader.inputs, x, value)
        if y is None:
            return False
        exchange(self.evaluator, x, y)
        return True

    def reader_of(self, cell: Cell, value: i64) -> Cell | None:
        """A random one, of those that notice if the cell changes to the value."""
        sums = cell.sums
        if len(cell.sums_by_value):
            counts = cell.sums_by_value[
                (value if self.random.randrange(2) else cell.value) - cell.low
            ]
            if len(counts) and self.random.randrange(len(counts) + len(sums)) < len(counts):
                sums = counts
        if not len(sums) and not len(cell.links):
            return None
        place = self.random.randrange(len(sums) // 2 + len(cell.links)) - len(cell.links)
        return self.evaluator.cells[sums[2 * place] if place >= 0 else cell.links[~place].reader]

    def partner(self, inputs: vec[Cell], x: Decision, value: i64) -> Decision | None:
        """One that has the value, or else any with which `x` can swap."""
        found: Decision | None = None
        place: i64 = self.random.randrange(len(inputs))
        for _ in range(min(len(inputs), MOST_SCANNED)):
            place = (place or len(inputs)) - 1
            self.evaluator.work += 1
            y = inputs[place].subject
            if y is not None and (found is None or y.value == value) and can_swap(x, y):
                if y.value == value:
                    return y
                found = y
        return found


def can_swap(x: Decision, y: Decision) -> bool:
    is_free = not x.is_owned and not y.is_owned
    return x.value != y.value and is_free and x.contains(y.value) and y.contains(x.value)


def exchange(evaluator: Evaluator, x: Decision, y: Decision) -> None:
    old = x.value
    evaluator.assign(x, y.value)
    evaluator.assign(y, old)


@final
class BlockSwap(Move):
    """Exchanges a stretch of two rows, which keeps the counts of all the columns."""

    def __init__(
        self, judge: Judge, rows: list[list[Decision]], columns: list[list[Decision]]
    ) -> None:
        super().__init__(judge)
        self.rows: Final = vec[vec[Decision]]([vec[Decision](row) for row in rows])
        self.columns: Final = vec[vec[Decision]]([vec[Decision](column) for column in columns])
        # By a cell's index; -1 if it has none:
        size: i64 = len(judge.evaluator.cells)
        self.row_of: Final = vec[i64]([-1] * size)
        self.column_of: Final = vec[i64]([-1] * size)
        self.place_of: Final = vec[i64]([-1] * size)  # in its row
        self.at: Final[dict[int, Decision]] = {}  # by `row * len(columns) + column`
        self.longest: Final[i64] = TUNING.local_search.longest_block
        for number, row in enumerate(rows):
            for place, x in enumerate(row):
                self.row_of[x.index], self.place_of[x.index] = number, place
        for number, column in enumerate(columns):
            for x in column:
                self.column_of[x.index] = number
                self.at[self.row_of[x.index] * len(columns) + number] = x

    @override
    def make(self, x: Decision, value: i64) -> bool:
        if self.row_of[x.index] < 0 or self.column_of[x.index] < 0:
            return False
        column, random = self.columns[self.column_of[x.index]], self.random
        other = x
        for _ in range(8):
            other = column[random.randrange(len(column))]
            if other.value == value:
                break
        if not can_swap(x, other):
            return False
        row = self.rows[self.row_of[x.index]]
        length: i64 = 1 + random.randrange(self.longest if random.randrange(8) else len(row))
        first: i64 = self.place_of[x.index] - random.randrange(length)
        for place in range(max(first, 0), min(first + length, len(row))):
            crossing = self.column_of[row[place].index]
            y = self.at.get(self.row_of[other.index] * len(self.columns) + crossing)
            if crossing >= 0 and y is not None and can_swap(row[place], y):
                exchange(self.evaluator, row[place], y)
        self.evaluator.work += 4 * length
        return True


@final
class Chain(Move):
    """A change, and then a few more, each of which best repairs something that those before it
    broke: the compound move of ViolationLS (Davies, Didier and Perron, 2024)."""

    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        self.longest: Final[i64] = TUNING.local_search.longest_chain
        self.compared: Final[i64] = TUNING.local_search.repairs_compared
        self.changed: Final[list[Decision]] = []

    @override
    def make(self, x: Decision, value: i64) -> bool:
        self.changed.clear()
        self.changed.append(x)
        self.evaluator.assign(x, value)
        for _ in range(self.longest - 1):
            if self.judge.cost() <= self.judge.allowance:
                break
            harmed = self.evaluator.harmed(self.random)
            if harmed is None or not self.repair(harmed):
                break
        return True

    def repair(self, cell: Cell) -> bool:
        judge, evaluator = self.judge, self.evaluator
        best: Decision | None = None
        best_value, lowest = ANY_VALUE, 1e300
        mark = evaluator.mark()
        for _ in range(self.compared):
            y = judge.trace(cell, cell.value)
            if y is not None and y not in self.changed:
                value = judge.wish.value
                if self.random.randrange(2) and y.size() > 2:  # fill the place that was left
                    vacated = evaluator.first_old_value()
                    value = vacated if vacated != y.value and y.contains(vacated) else value
                evaluator.assign(y, value)
                cost = judge.cost()
                evaluator.undo_to(mark)
                if cost < lowest:
                    best, best_value, lowest = y, value, cost
                if cost <= judge.allowance:
                    break
        if best is None:
            return False
        self.changed.append(best)
        evaluator.assign(best, best_value)
        return True
