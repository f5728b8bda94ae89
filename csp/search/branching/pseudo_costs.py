"""Branching on the columns that the linear program leaves fractional."""

from math import inf
from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.relaxation.lp_bound import LpBound
from csp.relaxation.rows import LpColumn
from csp.search.strategy import Node, Strategy

WHOLE: Final = 1e-5  # a value this near to an integer counts as one


@final
class Mean:
    def __init__(self) -> None:
        self.total = 0.0
        self.count = 0.0

    def add(self, value: float) -> None:
        self.total += value
        self.count += 1

    def or_else(self, guess: float) -> float:
        return self.total / self.count if self.count else guess


@final
class Split:
    """A choice on a column, and the linear program's solution before it."""

    def __init__(self, column: LpColumn, value: float) -> None:
        self.column: Final = column
        self.point: Final = column.point
        self.value: Final = value
        self.seen: i64 = 0  # the last side whose cost was noted: -1 or 1


@final
class PseudoCosts(Strategy):
    """Picks the column whose two roundings have raised the bound most in the past (Benichou and
    others, 1971). Where none is fractional, it follows the solution."""

    def __init__(self, bound: LpBound) -> None:
        self.bound: Final = bound
        self.down: Final[dict[LpColumn, Mean]] = {}
        self.up: Final[dict[LpColumn, Mean]] = {}
        self.all_down: Final = Mean()
        self.all_up: Final = Mean()
        self.splits: Final[dict[int, Split]] = {}  # by depth
        self.best: list[int] = []  # the best solution, by variable
        self.is_diving = False  # for a solution, and not a small tree

    @override
    def branch(self, store: Store, node: Node) -> bool:
        bound, objective = self.bound, self.bound.program.objective
        if store.at_fixpoint is None and objective is not None:
            # The assumptions are made. A choice that changes nothing lets the program run once.
            store.at_fixpoint = bound._engine_slot
            node.offer(objective, Relation.LE, objective.max)
            return True
        if not bound.has_solution():
            return False
        self.note_rise(store.depth(), bound.program.value)
        column = self.pick(store)
        if column is None:
            return self.follow(node)
        self.splits[store.depth()] = Split(column, bound.program.value)
        below = min(max(i64(column.point), column.least()), column.most() - 1)
        up = column.at_least(below + 1)
        is_up = column.point - float(below) > 0.5 or (self.is_diving and column.high == 1)
        _offer(node, up if is_up else ~up)
        return True

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        program = self.bound.program
        if program.objective is not None and self.best:
            self.note_rise(store.depth(), float(self.best[program.objective.index]))

    def note_rise(self, depth: i64, value: float) -> None:
        """After a backjump, the other side of a choice is found at that choice's own depth."""
        for split in (self.splits.get(depth), self.splits.get(depth - 1)):
            if split is None:
                continue
            column, fraction = split.column, split.point % 1
            side = i64(float(column.least()) > split.point) - i64(
                float(column.most()) < split.point
            )
            if side and side != split.seen:
                split.seen = side
                distance = 1 - fraction if side > 0 else fraction
                self.learn(column, side > 0, max(value - split.value, 0.0) / distance)
                break
        self.splits.pop(depth, None)

    def learn(self, column: LpColumn, is_up: bool, rise: float) -> None:
        (self.up if is_up else self.down).setdefault(column, Mean()).add(rise)
        (self.all_up if is_up else self.all_down).add(rise)

    def score(self, column: LpColumn) -> float:
        if self.is_diving:  # the Boolean that is nearest to 1 harms the bound least
            return column.point if column.high == 1 else -abs(column.point % 1 - 0.999)
        usual_down, usual_up = self.all_down.or_else(1.0), self.all_up.or_else(1.0)
        least, fraction = 1e-4 * (usual_down + usual_up) + 1e-12, column.point % 1
        down, up = self.down.get(column), self.up.get(column)
        fall = fraction * (usual_down if down is None else down.or_else(0.0))
        rise = (1 - fraction) * (usual_up if up is None else up.or_else(0.0))
        # Rounding a quantity seldom settles as much as a Boolean does.
        return max(fall, least) * max(rise, least) * (1e-3 if column.high > 1 else 1.0)

    def pick(self, store: Store) -> LpColumn | None:
        chosen: LpColumn | None = None
        highest = -inf
        store.spend(2 * len(self.bound.program.columns))
        for column in self.bound.program.columns:
            is_fractional = column.point > 0 and WHOLE < column.point % 1 < 1 - WHOLE
            if is_fractional and column.least() < column.most() and not column.is_detached():
                score = self.score(column)
                if score > highest:
                    chosen, highest = column, score
        return chosen

    def follow(self, node: Node) -> bool:
        """Raising a column comes first, as it tends to fix many others."""
        last: Atom | None = None
        for column in self.bound.program.columns:
            if column.sent_low < column.sent_high and not column.is_detached():
                least, most = column.least(), column.most()
                value = min(max(i64(column.point + 0.5), least), most)
                if value > least:
                    _offer(node, column.at_least(value))
                    return True
                if last is None and value < most:
                    last = column.at_most(value)
        if last is not None:
            _offer(node, last)
        return last is not None


def _offer(node: Node, atom: Atom) -> None:
    node.offer_both(atom.var, atom.relation, atom.value)
