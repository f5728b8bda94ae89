"""Propagators that work along the fixed stretches of routes, in memory linear in the stops.

A *stop* is any node but the depot, whose own successor is never read.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.propagators.binary import confine, explain_apart
from csp.propagators.element import may_be_equal
from csp.relaxation.linear_model import LinearModel

Row = tuple[int, ...]


def next_stop(successors: "vec[Shifted]", depot: i64, node: i64) -> i64:
    """The stop that surely follows this one, or else -1."""
    successor = successors[node]
    to = successor.min()
    is_stop = 0 <= to < len(successors) and to != depot and to != node and node != depot
    return to if is_stop and successor.var.is_fixed() else i64(-1)


@final
class ArrivalCounts(Propagator):
    """`counts[j]` is the number of successors that are j. A node that has all the arrivals that it
    may have is taken from the open successors."""

    def __init__(self, successors: list[Shifted], counts: list[IntVar]) -> None:
        super().__init__([each.var for each in successors], wake_on=Event.FIX)
        for count in counts:
            self.subscribe(count, Event.BOUNDS)
        self.successors: Final = vec[Shifted](successors)
        self.counts: Final = vec[IntVar](counts)
        self.arrivals: Final = vec[i64]([0] * len(counts))
        self.is_closed: Final = vec[Cell]([Cell(0) for _ in counts])

    @override
    def propagate(self, store: Store) -> bool:
        arrivals = self.arrivals
        undecided: i64 = 0
        for node in range(len(arrivals)):
            arrivals[node] = 0
        for successor in self.successors:
            if not successor.var.is_fixed():
                undecided += 1
            elif 0 <= successor.min() < len(arrivals):
                arrivals[successor.min()] += 1
        for node in range(len(arrivals)):
            count = self.counts[node]
            if not store.clamp(count, arrivals[node], arrivals[node] + undecided):
                return False
        for node in range(len(arrivals) if undecided else 0):
            if self.counts[node].max == arrivals[node] and not self.is_closed[node].value:
                store.set(self.is_closed[node], 1)
                store.spend(4 * len(self.successors))
                for successor in self.successors:
                    x = successor.var
                    if not x.is_fixed():
                        store.remove(x, node - successor.offset)
                        if x.is_fixed():  # the arrivals have changed; this wakes it again
                            store.set(self.is_closed[node], 0)
                            return True
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        size, value = reason.size, reason.value
        for node in range(len(self.counts)):
            if self.counts[node] is reason.var and reason.relation >= Relation.LE:
                if reason.relation == Relation.GE:
                    relation, wanted = Relation.EQ, value
                else:
                    relation, wanted = Relation.NE, len(self.successors) - value
                if self.cite_some(reason, relation, node, wanted, -1):
                    return True
                reason.size = size
        for place in range(len(self.successors) if reason.relation == Relation.NE else 0):
            node = value + self.successors[place].offset
            if self.successors[place].var is reason.var and 0 <= node < len(self.counts):
                most = reason.max(self.counts[node])
                if self.cite_some(reason, Relation.EQ, node, most, place):
                    return reason.add(self.counts[node], Relation.LE, most)
                reason.size = size
        return False

    def cite_some(self, reason: Reason, relation: i64, node: i64, wanted: i64, but: i64) -> bool:
        for place in range(len(self.successors)):
            if wanted > 0 and place != but:
                wanted -= i64(self.successors[place].cite(reason, relation, node))
        return wanted <= 0

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        for node, total in model.value_counts(list(self.successors)).items():
            if 0 <= node < len(self.counts):
                model.zero(total.add(-1, model.columns.var(self.counts[node])))


@final
class RisingLevels(Propagator):
    """If stop j follows stop i, then `levels[i] + gains[i][j] <= levels[j]`. It carries the bounds
    along each fixed stretch, and at its end rules out the stops that are then out of reach."""

    def __init__(
        self, successors: list[Shifted], depot: i64, levels: list[IntVar], gains: list[Row]
    ) -> None:
        scope = [each.var for each in successors]
        super().__init__(scope, wake_on=Event.FIX, priority=Priority.SLOW)
        for level in levels:
            self.subscribe(level, Event.BOUNDS)
        self.successors: Final = vec[Shifted](successors)
        self.depot: Final = depot
        self.levels: Final = vec[IntVar](levels)
        self.gains: Final = gains
        self.before: Final = vec[i64]([-1] * len(levels))
        # The least level at each stop when its arcs were last filtered.
        self.filtered: Final = vec[Cell]([Cell(level.min - 1) for level in levels])

    def gain(self, tail: i64, head: i64) -> i64:
        return self.gains[tail][head]

    @override
    def propagate(self, store: Store) -> bool:
        before, size = self.before, len(self.levels)
        for node in range(size):
            before[node] = -1
        for node in range(size):
            if (head := next_stop(self.successors, self.depot, node)) >= 0:
                before[head] = node
        for node in range(size):
            if not (self.carry_forwards(store, node) and self.carry_backwards(store, node)):
                return False
        for node in range(size):
            is_end = before[node] >= 0 and not self.successors[node].var.is_fixed()
            is_due = is_end and self.levels[node].min > self.filtered[node].value
            if is_due and not self.filter(store, node):
                return False
        return True

    def carry_forwards(self, store: Store, tail: i64) -> bool:
        for _step in range(len(self.levels)):  # the successors may form a cycle
            head = next_stop(self.successors, self.depot, tail)
            if head < 0:
                break
            least = self.levels[tail].min + self.gain(tail, head)
            if least <= self.levels[head].min:
                break
            store.spend(4)
            if not store.set_min(self.levels[head], least):
                return False
            tail = head
        return True

    def carry_backwards(self, store: Store, tail: i64) -> bool:
        for _step in range(len(self.levels)):
            head = next_stop(self.successors, self.depot, tail) if tail >= 0 else i64(-1)
            if head < 0:
                break
            most = self.levels[head].max - self.gain(tail, head)
            if most >= self.levels[tail].max:
                break
            store.spend(4)
            if not store.set_max(self.levels[tail], most):
                return False
            tail = self.before[tail]
        return True

    def filter(self, store: Store, tail: i64) -> bool:
        successor, level = self.successors[tail], self.levels[tail].min
        store.set(self.filtered[tail], level)
        store.spend(4 * len(self.levels))
        for head in range(len(self.levels)):
            is_stop = head != tail and head != self.depot and successor.contains(head)
            is_late = is_stop and level + self.gain(tail, head) > self.levels[head].max
            if is_late and not store.remove(successor.var, head - successor.offset):
                return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        size = reason.size
        for tail in range(len(self.levels)):
            if tail != self.depot and self.explain_arc(reason, tail):
                return True
            reason.size = size
        return False

    def explain_arc(self, reason: Reason, tail: i64) -> bool:
        """Whether an arc from this stop accounts for the claim."""
        successor, level, value = self.successors[tail], self.levels[tail], reason.value
        if reason.relation == Relation.NE:
            head = value + successor.offset
            is_stop = 0 <= head < len(self.levels) and head != tail and head != self.depot
            if successor.var is not reason.var or not is_stop:
                return False
            most = reason.max(self.levels[head])
            is_late = reason.cite(level, Relation.GE, most + 1 - self.gain(tail, head))
            return is_late and reason.add(self.levels[head], Relation.LE, most)
        head = next_stop(self.successors, self.depot, tail)
        if head >= 0 and reason.relation == Relation.GE and self.levels[head] is reason.var:
            held = reason.cite(level, Relation.GE, value - self.gain(tail, head))
        elif head >= 0 and reason.relation == Relation.LE and level is reason.var:
            held = reason.cite(self.levels[head], Relation.LE, value + self.gain(tail, head))
        else:
            return False
        return held and successor.cite(reason, Relation.EQ, head)


@final
class SameLast(Propagator):
    """`lasts[i]` is the stop at which the successors lead from stop i to the depot. If they never
    get there, it is the depot. If it `filters`, a stop cannot be followed by one of another route.
    """

    def __init__(
        self, successors: list[Shifted], depot: i64, lasts: list[IntVar], filters: bool
    ) -> None:
        super().__init__([each.var for each in successors], wake_on=Event.FIX)
        for last in lasts:
            self.subscribe(last, Event.DOMAIN)
        self.successors: Final = vec[Shifted](successors)
        self.depot: Final = depot
        self.lasts: Final = vec[IntVar](lasts)
        self.filters: Final = filters
        self.walks: Final = vec[i64]([0] * len(lasts))  # the first stop from which each was reached

    @override
    def propagate(self, store: Store) -> bool:
        size, walks = len(self.lasts), self.walks
        for node in range(size):
            walks[node] = -1
        for first in range(size):
            node = first
            while node >= 0 and walks[node] < 0:
                walks[node] = first
                node = next_stop(self.successors, self.depot, node)
            is_cycle = node >= 0 and walks[node] == first
            if is_cycle and not store.assign(self.lasts[node], self.depot):
                return False
        store.spend(4 * size)
        for node in range(size):
            if node != self.depot and not self.revise(store, node):
                return False
        return True

    def last_by(self, tail: i64, head: i64) -> i64:
        """The tail's last stop if it has this successor; -1 if that is the successor's."""
        if head == self.depot:
            return tail
        return i64(-1) if 0 <= head < len(self.lasts) and head != tail else self.depot

    def revise(self, store: Store, tail: i64) -> bool:
        successor, last = self.successors[tail], self.lasts[tail]
        if successor.var.is_fixed():
            if (known := self.last_by(tail, successor.min())) >= 0:
                return store.assign(last, known)
            other = self.lasts[successor.min()]
            return confine(store, last, other, 0) and confine(store, other, last, 0)
        for head in range(len(self.lasts) if self.filters else 0):
            if successor.contains(head):
                store.spend(2)
                known = self.last_by(tail, head)
                fits = last.contains(known) if known >= 0 else may_be_equal(last, self.lasts[head])
                if not fits and not store.remove(successor.var, head - successor.offset):
                    return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        size = reason.size
        for tail in range(len(self.lasts)):
            if tail != self.depot and self.explain_arc(reason, tail):
                return True
            reason.size = size
        return False

    def explain_arc(self, reason: Reason, tail: i64) -> bool:
        """Whether an arc from this stop accounts for the claim."""
        successor, last = self.successors[tail], self.lasts[tail]
        relation, value = reason.relation, reason.value
        if successor.var is reason.var and relation == Relation.NE:
            head = value + successor.offset
            if (known := self.last_by(tail, head)) >= 0:
                return reason.cite(last, Relation.NE, known)
            return explain_apart(reason, last, 0, self.lasts[head])
        head = successor.min()
        if (known := self.last_by(tail, head)) >= 0:
            held = last is reason.var and relation == Relation.EQ and value == known
        elif last is reason.var:
            held = reason.cite(self.lasts[head], relation, value)
        else:
            held = self.lasts[head] is reason.var and reason.cite(last, relation, value)
        return held and successor.cite(reason, Relation.EQ, head)


@final
class TableEntry(Propagator):
    """`result == rows[row][column]`, where an index outside the table stands for the nearer end.

    Many of these share their rows, so it keeps nothing for each entry. Unless it `is_eager`, it
    waits for an index to be fixed, and then looks again only when another variable is.
    """

    def __init__(
        self, rows: list[Row], row: Shifted, column: Shifted, result: IntVar, is_eager: bool
    ) -> None:
        events = Event.DOMAIN if is_eager else Event.FIX
        super().__init__([row.var, column.var, result], wake_on=events, priority=Priority.FAST)
        self.rows: Final = rows
        self.row: Final = row
        self.column: Final = column
        self.result: Final = result
        self.is_eager: Final = is_eager

    def row_at(self, place: i64) -> Row:
        return self.rows[min(max(place, 0), len(self.rows) - 1)]

    @override
    def propagate(self, store: Store) -> bool:
        row, column, result = self.row, self.column, self.result
        if not (self.is_eager or row.var.is_fixed() or column.var.is_fixed()):
            return True
        low, high = result.max + 1, result.min - 1
        value = column.min()
        while value <= column.max():
            is_supported = False
            place = row.min()
            while place <= row.max():
                store.spend(2)
                entry = entry_at(self.row_at(place), value)
                if result.contains(entry):
                    low, high, is_supported = min(low, entry), max(high, entry), True
                elif column.var.is_fixed() and not store.remove(row.var, place - row.offset):
                    return False
                place = row.after(place)
            if not is_supported and not store.remove(column.var, value - column.offset):
                return False
            value = column.after(value)
        return store.clamp(result, low, high)

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        """The result is at least the least entry of the chosen column, and of the chosen row."""
        places = [each + int(self.row.offset) for each in self.row.var.values()]
        if not model.has_room(len(places) * int(self.column.var.size())):
            return
        values = [each + int(self.column.offset) for each in self.column.var.values()]
        model.store.spend(30 * len(places) * len(values))
        table = [[int(entry_at(self.row_at(place), value)) for value in values] for place in places]
        by_column = [min([each[k] for each in table]) for k in range(len(values))]
        for x, floors in (self.column.var, by_column), (self.row.var, [min(r) for r in table]):
            total = model.total([(-1, self.result)])
            for value, floor in zip(x.values(), floors, strict=True):
                total.add(floor, model.columns.equals(x, value))
            if len(places) == 1:
                model.zero(total)
                return
            model.at_most_zero(total)


def entry_at(row: Row, place: i64) -> i64:
    return row[min(max(place, 0), len(row) - 1)]
