"""Local search on the rows: feasibility jump (after Luteberget and Sartor, 2023)."""

from math import sqrt
from typing import Final, final

from librt.random import Random
from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.relaxation.algebra import VALUE, LpColumn, LpRow
from csp.relaxation.linear_model import LinearModel
from csp.search.branching.value_rules import nearest_phase, random_member
from csp.tuning import TUNING


@final
class Balance:
    """A row's sum under the present values, and the price of each unit by which it is broken."""

    def __init__(self, row: LpRow) -> None:
        self.row: Final = row
        self.low: Final = row.low
        self.high: Final = row.high
        self.unit: Final = sqrt(len(row.weights)) / row.norm
        self.price = self.unit
        self.sum: i64 = 0
        self.shift: i64 = 0  # by the move that is being weighed
        self.place: i64 = -1  # among the broken rows
        self.entries = vec[Entries]()  # for each term

    def violation(self, total: i64) -> i64:
        return max(max(total - self.high, self.low - total), 0)


@final
class Entries:
    """The rows in which a column occurs, and its weight in each."""

    def __init__(self, column: LpColumn, mover: "Mover") -> None:
        self.column: Final = column
        self.mover: Final = mover
        self.balances = vec[Balance]()
        self.weights = vec[i64]()


@final
class Mover:
    """A variable and its present value, from which the values of all its columns follow."""

    def __init__(self, var: IntVar) -> None:
        self.var: Final = var
        self.value = nearest_phase(var)
        self.equal: Final[dict[int, Entries]] = {}
        self.others: Final[list[Entries]] = []


@final
class Walk:
    """Takes a broken row, and makes the move in it that lowers the weighted violation most. If none
    does, the row's weight rises instead."""

    def __init__(self, model: LinearModel, objective: IntVar | None, random: Random) -> None:
        self.store: Final = model.store
        self.random: Final = random
        self.movers: Final[dict[IntVar, Mover]] = {}
        self.broken: Final[list[Balance]] = []
        self.touched = vec[Balance]()
        self.touches: i64 = 0
        self.moves_compared: Final[i64] = TUNING.feasibility_jump.moves_compared
        known: dict[LpColumn, Entries] = {}
        cheap = None if objective is None else model.cost.between(None, objective.max)
        for row in model.rows if cheap is None else [*model.rows, cheap]:
            self.store.spend(40 * (3 + len(row.weights)))
            balance = Balance(row)
            for place in range(len(row.weights)):
                column = row.columns[place]
                entries = known.get(column)
                if entries is None:
                    entries = known[column] = self.new_entries(column)
                entries.balances = append(entries.balances, balance)
                entries.weights = append(entries.weights, row.weights[place])
                balance.entries = append(balance.entries, entries)
                balance.sum += row.weights[place] * entries.column.at(entries.mover.value)
            self.file(balance)

    def new_entries(self, column: LpColumn) -> Entries:
        mover = self.movers.get(column.var)
        if mover is None:
            mover = self.movers[column.var] = Mover(column.var)
        entries = Entries(column, mover)
        if column.relation == Relation.EQ:
            mover.equal[column.value] = entries
        else:
            mover.others.append(entries)
        return entries

    def file(self, balance: Balance) -> None:
        """Keep the list of broken rows up to date."""
        if balance.violation(balance.sum):
            if balance.place < 0:
                balance.place = len(self.broken)
                self.broken.append(balance)
        elif balance.place >= 0:
            last = self.broken.pop()
            if last is not balance:
                self.broken[balance.place] = last
                last.place = balance.place
            balance.place = -1

    def step(self) -> None:
        """The store is at its root, so a variable's domain is all that it may take."""
        balance = self.broken[self.random.randrange(len(self.broken))]
        size: i64 = len(balance.entries)
        first: i64 = self.random.randrange(size)
        need = (balance.low if balance.sum < balance.low else balance.high) - balance.sum
        best, best_value = balance.entries[0].mover, i64(0)
        lowest = -1e-9
        compared: i64 = 0
        for turn in range(size):
            place = first + turn - size * i64(first + turn >= size)
            entries = balance.entries[place]
            value = self.jump(entries, balance.row.weights[place], need)
            if value != entries.mover.value and entries.mover.var.contains(value):
                change = self.weigh(entries.mover, value, False)
                if change < lowest:
                    best, best_value, lowest = entries.mover, value, change
                compared += 1
                if compared == self.moves_compared:
                    break
        self.store.spend(60 + 3 * size)
        if lowest < -1e-9:
            self.weigh(best, best_value, True)
        else:
            balance.price += balance.unit

    def jump(self, entries: Entries, weight: i64, need: i64) -> i64:
        """The variable's value that goes furthest to add `need` to a row, or else its own."""
        x, now, column = entries.mover.var, entries.mover.value, entries.column
        is_up = (need > 0) == (weight > 0)
        if column.relation == VALUE:
            steps = (max(need, -need) - 1) // max(weight, -weight) + 1
            if is_up:
                return x.after(min(now + steps, x.max) - 1)
            return x.before(max(now - steps, x.min) + 1)
        if (entries.column.at(now) == 1) == is_up:
            return now
        if column.relation == Relation.EQ:
            value = column.value if is_up else random_member(x, self.random)
        else:
            value = column.value if is_up else x.before(column.value)
        return value

    def weigh(self, mover: Mover, value: i64, moves: bool) -> float:
        """What a move adds to the weighted violation. It is made only if it `moves`."""
        self.touches = 0
        for entries in mover.others:
            self.touch(entries, entries.column.at(value) - entries.column.at(mover.value))
        if mover.equal:
            self.touch(mover.equal.get(mover.value), -1)
            self.touch(mover.equal.get(value), 1)
        change = 0.0
        for place in range(self.touches):
            balance = self.touched[place]
            total, balance.shift = balance.sum + balance.shift, 0
            rise = balance.violation(total) - balance.violation(balance.sum)
            change += balance.price * float(rise)
            if moves:
                balance.sum = total
                self.file(balance)
        if moves:
            mover.value = value
        self.store.spend(40 + 5 * self.touches + len(mover.others))
        return change

    def touch(self, entries: Entries | None, shift: i64) -> None:
        if entries is None or not shift:
            return
        for place in range(len(entries.weights)):
            balance = entries.balances[place]
            balance.shift += shift * entries.weights[place]
            if self.touches == len(self.touched):
                self.touched = append(self.touched, balance)
            self.touched[self.touches] = balance
            self.touches += 1
