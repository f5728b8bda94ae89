"""Makes times and loads follow a move, by raising each until the rules that bound it hold."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.local.cells import ANY_VALUE, Cell, Decision, Shape, Sum
from csp.local.evaluator import ENTRY, Evaluator
from csp.local.functions import Element, Extremum, Guarded, Product
from csp.local.sequences.path_cells import Shortfalls

LONGEST_RULE: Final[i64] = 8  # terms; a longer sum is not taken for a precedence
DEEPEST_RULE: Final[i64] = 5  # cells between a broken one and the decision that mends it


@final
class Lifter:
    """For precedences this is the Bellman-Ford algorithm: from low values it reaches the earliest
    times. It reads the evaluator's cells, so it does not matter how the rules were written."""

    def __init__(self, evaluator: Evaluator, followers: list[Decision]) -> None:
        self.evaluator: Final = evaluator
        self.followers: Final = vec[Decision](followers)
        self.is_liftable: Final = vec[i64]([0] * len(evaluator.cells))  # it depends on a follower
        for x in followers:
            self.is_liftable[x.index] = 1
        for cell in evaluator.cells if followers else vec[Cell]():
            for source in cell.inputs:
                self.is_liftable[cell.index] |= self.is_liftable[source.index]
            evaluator.store.spend(1 + len(cell.inputs))

    def lower_all(self) -> None:
        for x in self.followers:
            self.evaluator.assign(x, x.low)

    def lift(self, most_rounds: i64) -> None:
        """Mend what is broken, and then what that breaks, and so on."""
        evaluator = self.evaluator
        seen: i64 = 0
        for _ in range(most_rounds if len(self.followers) else 0):
            evaluator.settle()
            end = evaluator.mark()
            if not evaluator.broken_count:
                return
            for place in range(0 if seen else len(evaluator.broken)):
                self.mend(evaluator.broken[place].index)
            for place in range(seen, end, ENTRY):
                self.mend(evaluator.trail[place])
            evaluator.work += (end - seen + len(evaluator.broken)) >> 3
            if evaluator.top == end and not seen:
                return
            seen = end if evaluator.top > end else 0  # at last, look again at all that had to wait

    def mend(self, index: i64) -> None:
        if 0 <= index < len(self.is_liftable) and self.is_liftable[index]:
            cell = self.evaluator.cells[index]
            if cell.excess and isinstance(cell, Shortfalls):
                self.carry(cell)
            elif cell.excess:
                self.shift(cell, 0 if isinstance(cell, Element) else -cell.excess, DEEPEST_RULE)

    def carry(self, cell: Shortfalls) -> None:
        """Pass each delay on along its route."""
        size = len(cell.heads)
        self.evaluator.work += size
        for first in range(size):
            tail = first
            for _ in range(size):  # the successors may form a cycle
                step, tail = cell.shortfall(tail), cell.inputs[tail].value
                if step <= 0 or not self.shift(cell.inputs[size + tail], step, DEEPEST_RULE):
                    break

    def shift(self, cell: Cell, step: i64, depth: i64) -> bool:
        """Raise a follower so that the cell moves by the step. Returns whether there is one."""
        if not depth or not self.is_liftable[cell.index] or cell.is_queued:
            return False
        self.evaluator.work += 4
        if isinstance(cell, Decision):
            if step < 0 or step > cell.high - cell.value:
                return False
            self.evaluator.assign(cell, cell.nearest(cell.value + step))
            return True
        if isinstance(cell, Guarded):
            step = step if cell.gap() > 0 else -step
            return self.shift_a_term(cell, cell.weights, step, depth)
        if isinstance(cell, Sum) and cell.shape < Shape.IS_POSITIVE:
            is_mirrored = cell.shape == Shape.MAGNITUDE and cell.total < 0
            return self.shift_a_term(cell, cell.weights, -step if is_mirrored else step, depth)
        if isinstance(cell, Element):
            entry = cell.inputs[cell.total]
            return self.shift(entry, cell.value + step - entry.value, depth - 1)
        if isinstance(cell, Product) and cell.inputs[0].value == 1:
            return self.shift(cell.inputs[1], step, depth - 1)
        if isinstance(cell, Extremum) and cell.sign < 0 < step:
            for x in cell.inputs:
                if x.value == cell.value:
                    return self.shift(x, step, depth - 1)
        return False

    def shift_a_term(self, cell: Cell, weights: vec[i64], step: i64, depth: i64) -> bool:
        for slot in range(len(weights) if len(weights) <= LONGEST_RULE else 0):
            if isinstance(cell, Sum) and cell.values[slot] != ANY_VALUE:
                continue
            weight = weights[slot]
            size = (max(step, -step) - 1) // max(weight, -weight) + 1
            if self.shift(
                cell.inputs[slot], size if (step > 0) == (weight > 0) else -size, depth - 1
            ):
                return True
        return False
