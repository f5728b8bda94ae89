"""Propagates bounds to a fixpoint, in exact integers. Keeps every solution.

This is what finds that a product of twenty digits is small because it is at most 20, and what
gives FlatZinc's `var int` its range. It stops at a limit on work, since the engine goes on later.
"""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar, times
from csp.flat.images import image, reachable
from csp.flat.items import FALSE, TRUE, AnyOf, Function, Item, Linear
from csp.flat.program import Program
from csp.presolve.entailment import remove_value
from csp.presolve.meter import Meter, size_of

# Items over more variables wait until all shorter ones are done, so that they are read less often.
LONG: Final = 8
MOST_SWEEPS: Final[i64] = 20  # bounds that still creep after so much work are left to the engine
LEAST_WORK: Final[i64] = 5_000


def tighten_bounds(program: Program, meter: Meter) -> None:
    propagation = Propagation(program, meter)
    for item in program.items:
        propagation.enqueue(item)
    if not propagation.run(LEAST_WORK + MOST_SWEEPS * size_of(program)):
        program.fail()


@final
class Before:
    """A root's domain before a change that is to be undone."""

    def __init__(self, root: FlatVar) -> None:
        self.root: Final = root
        self.low: Final = root.low
        self.high: Final = root.high
        self.values: Final = root.values


@final
class Propagation:
    """Each method that narrows returns False on a contradiction."""

    def __init__(self, program: Program, meter: Meter) -> None:
        self.program: Final = program
        self.meter: Final = meter
        self.short: list[Item] = []
        self.long: list[Item] = []
        self.changed: list[FlatVar] = []  # the roots whose items have not been woken yet
        self.uses: list[list[Item] | None] = []  # the items on each root, listed when first needed
        self.trail: list[Before] | None = None  # set while probing, whose changes are undone
        for item in program.items:
            if isinstance(item, Linear):
                meter.spend(1)
                item.normalise()

    def uses_of(self, root: FlatVar) -> list[Item]:
        if not self.uses:
            self.uses = [None] * len(self.program.variables)
            for item in self.program.items:
                self.meter.spend(1)
                if is_propagated(item):
                    for x in item.variables:
                        self.note_use(x, item)
                    if item.condition is not None:
                        self.note_use(item.condition, item)
        return self.uses[root.index] or []

    def note_use(self, x: FlatVar, item: Item) -> None:
        root = x.root()
        if root.index >= 0:
            known = self.uses[root.index]
            if known is None:
                self.uses[root.index] = [item]
            else:
                known.append(item)

    def enqueue(self, item: Item) -> None:
        if not item.is_queued and is_propagated(item):
            item.is_queued = True
            (self.long if len(item.variables) > LONG else self.short).append(item)

    def run(self, most_work: i64) -> bool:
        """Propagate the queued items in waves. Every other wave goes through them backwards, so a
        chain of constraints takes two waves whichever way it runs."""
        end = self.meter.work + most_work
        survived, is_backwards = True, False
        self.wake()
        while self.short or self.long:
            if self.short:
                wave, self.short = self.short, []
            else:
                wave, self.long = self.long, []
            if is_backwards:
                wave.reverse()
            is_backwards = not is_backwards
            for item in wave:
                item.is_queued = False
                if survived and self.meter.work < end:
                    self.meter.visit(self.program, item)
                    survived = self.propagate(item)
                    self.wake()
        return survived

    def wake(self) -> None:
        while self.changed:
            uses = self.uses_of(self.changed.pop())
            self.meter.spend(len(uses) >> 2)
            for item in uses:
                self.enqueue(item)

    def narrow(self, x: FlatVar, low: int, high: int) -> bool:
        if low <= x.least() and high >= x.most():
            return True
        root = x.root()
        old_low, old_high = root.low, root.high
        self.save(root)
        if not x.narrow(low, high):
            return False
        if root.low != old_low or root.high != old_high:
            self.changed.append(root)
        return True

    def exclude(self, x: FlatVar, value: int) -> bool:
        if x.is_fixed():
            return x.least() != value
        if x.contains(value):
            self.save(x.root())
            self.meter.spend(min(x.size() >> 3, 100))
            if remove_value(x, value):
                self.changed.append(x.root())
        return True

    def save(self, root: FlatVar) -> None:
        if self.trail is None:
            self.program.changes += 1
        else:
            self.trail.append(Before(root))

    def propagate(self, item: Item) -> bool:
        if isinstance(item, Linear):
            return self.linear(item)
        if isinstance(item, Function):
            return self.function(item)
        return self.clause(item)

    def linear(self, item: Linear) -> bool:
        condition, relation = item.condition, item.relation
        if condition is not None and not condition.is_fixed():
            truth = item.truth()
            if truth == FALSE:
                return self.narrow(condition, 0, 0)
            return truth != TRUE or not item.is_reified or self.narrow(condition, 1, 1)
        if condition is not None and not condition.least():
            if not item.is_reified:
                return True
            if relation == Relation.LE:
                return self.at_most(item, -1, -item.total - 1)
            relation ^= 1
        if relation == Relation.NE:
            return self.differs(item)
        return self.at_most(item, 1, item.total) and (
            relation == Relation.LE or self.at_most(item, -1, -item.total)
        )

    def at_most(self, item: Linear, sign: int, limit: int) -> bool:
        """`sign` times the sum is at most `limit`."""
        xs, weights = item.variables, item.weights
        slack, endless = limit, -1  # the place of the one term that has no lower bound
        for place in range(len(xs)):
            weight = times(sign, weights[place])
            bound = xs[place].low if weight > 0 else xs[place].high
            if -INFINITY < bound < INFINITY:
                slack -= times(weight, bound)
            elif endless >= 0:
                return True
            else:
                endless = place
        if endless < 0 and slack < 0:
            return False
        for place in range(len(xs)):
            if endless >= 0 and place != endless:
                continue
            x, weight = xs[place], times(sign, weights[place])
            steps = slack if weight == 1 or weight == -1 else slack // abs(weight)
            if weight > 0:
                survived = self.narrow(x, -INFINITY, steps + (x.low if endless < 0 else 0))
            else:
                survived = self.narrow(x, (x.high if endless < 0 else 0) - steps, INFINITY)
            if not survived:
                return False
        return True

    def differs(self, item: Linear) -> bool:
        rest, last_open = item.total, -1
        for place in range(len(item.variables)):
            x = item.variables[place]
            if x.low == x.high:
                rest -= times(item.weights[place], x.low)
            elif last_open >= 0:
                return True
            else:
                last_open = place
        if last_open < 0:
            return rest != 0
        weight = item.weights[last_open]
        return rest % weight != 0 or self.exclude(item.variables[last_open], rest // weight)

    def clause(self, item: Item) -> bool:
        condition = item.condition
        if condition is not None and not condition.most():
            return all(self.narrow(literal, 0, 0) for literal in item.variables)
        last_open: FlatVar | None = None
        undecided = 0
        for literal in item.variables:
            if literal.least():
                return condition is None or self.narrow(condition, 1, 1)
            if literal.most():
                last_open, undecided = literal, undecided + 1
        if last_open is None:
            return condition is not None and self.narrow(condition, 0, 0)
        is_required = condition is None or condition.least() == 1
        return undecided > 1 or not is_required or self.narrow(last_open, 1, 1)

    def function(self, item: Function) -> bool:
        name, xs = item.name, item.variables
        low, high = image(name, xs, len(xs) - 1)
        if not self.narrow(xs[-1], low, high):
            return False
        low, high = xs[-1].least(), xs[-1].most()
        if name == "max":
            return all(self.narrow(x, -INFINITY, high) for x in xs)
        if name == "min":
            return all(self.narrow(x, low, INFINITY) for x in xs)
        if name == "element":
            return self.element(xs, low, high)
        return not xs[-1].is_bounded() or self.operands(name, xs[0], xs[1], xs[2])

    def element(self, xs: list[FlatVar], low: int, high: int) -> bool:
        index, length = xs[-2], len(xs) - 2
        first, last = reachable(index, length)
        while first < last and is_outside(xs[first], low, high):
            first += 1
        while first < last and is_outside(xs[last], low, high):
            last -= 1
        survived = self.narrow(
            index, first if first else -INFINITY, last if last < length - 1 else INFINITY
        )
        return survived and (first < last or self.narrow(xs[first], low, high))

    def operands(self, name: str, x: FlatVar, y: FlatVar, z: FlatVar) -> bool:
        """Limit the magnitudes of the operands by that of the result `z`."""
        size = magnitude(z)
        if name == "abs" or (name in ("**", "pow") and y.least() > 0):
            return self.narrow(x, -size, size)
        if name in ("//", "div") and y.is_bounded() and not y.contains(0):
            size = (size + 1) * magnitude(y)
            return self.narrow(x, -size, size)
        if name != "*":
            return True
        return self.factor(x, y, z) and self.factor(y, x, z)

    def factor(self, x: FlatVar, other: FlatVar, product: FlatVar) -> bool:
        if other.contains(0) and product.contains(0) and not x.is_same(other):
            return True
        size = magnitude(product) // max(max(other.least(), -other.most()), 1)
        return self.narrow(x, -size, size)


def is_propagated(item: Item) -> bool:
    return isinstance(item, Linear) or isinstance(item, AnyOf) or isinstance(item, Function)  # noqa: SIM101 (a tuple of classes is slow when compiled)


def is_outside(x: FlatVar, low: int, high: int) -> bool:
    return (low > -INFINITY and x.most() < low) or (high < INFINITY and x.least() > high)


def magnitude(x: FlatVar) -> int:
    return max(-x.least(), x.most())
