"""Bounds for the variables that were declared without any."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from math import inf

from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.engine.intvar import INTEGER_LIMIT
from csp.flatzinc.compiled.lowering import OPERATIONS
from csp.flatzinc.compiled.program import Call, Comparison, Item, Program
from csp.flatzinc.compiled.variables import UNBOUNDED, Variable

ASSUMED = (1 << 31) - 1
ASSUMED_RESULT = 1 << 46  # what is computed from assumed bounds; it leaves room for long sums
LONG_SUM = 8

Bounds = tuple[Variable, float, float]  # exact integers, or infinite


class Bounding:
    """Takes each missing bound from the first constraint that gives one, and assumes the rest."""

    def __init__(self, program: Program, clock: Clock) -> None:
        self.clock = clock
        self.open = [x for x in program.variables if x.parent is None and is_open(x)]
        self.uses: dict[Variable, list[Item]] = defaultdict(list)
        for item in program.items:
            if item.control is None:
                for root in dict.fromkeys(x.root() for x in scope(item) if is_open(x)):
                    self.uses[root].append(item)
        # Long sums wait for the short ones, or they would be read again after each of those.
        self.short: deque[Item] = deque()
        self.long: deque[Item] = deque()
        self.queued: set[Item] = set()
        self.assumed: list[Variable] = []
        self.edges: set[tuple[Variable, int]] = set()  # the assumed bounds themselves

    def close_all(self) -> list[Variable]:
        """Returns the roots whose range was assumed, and so may leave out solutions."""
        for root in self.open:
            self.wake(root)
        next_round = 0
        first_result = next((x for x in self.open if not x.is_decision), None)
        for root in sorted(self.open, key=lambda x: not x.is_decision):
            # Ever more rarely, to keep the time linear; but always before the first result.
            if len(self.assumed) >= next_round or root is first_result:
                self.derive()
                next_round = len(self.assumed) * 5 // 4 + 1
            if is_open(root):
                self.assume(root, ASSUMED)
        return self.assumed

    def derive(self) -> None:
        while self.queued:
            self.clock.check()
            item = (self.short or self.long).popleft()
            self.queued.remove(item)
            for x, low, high in list(implied(item)):
                self.offer(x.root(), low - x.offset, high - x.offset)

    def offer(self, root: Variable, low: float, high: float) -> None:
        low = low if root.low == -UNBOUNDED else -inf
        high = high if root.high == UNBOUNDED else inf
        limit = ASSUMED_RESULT if self.assumed else INTEGER_LIMIT
        if low >= -limit or high <= limit:
            root.narrow(
                int(min(low, INTEGER_LIMIT)) if low >= -limit else -UNBOUNDED,
                int(max(high, -INTEGER_LIMIT)) if high <= limit else UNBOUNDED,
            )
            self.wake(root)
        if -inf < low < -limit or limit < high < inf:
            self.assume(root, ASSUMED_RESULT)

    def assume(self, root: Variable, reach: int) -> None:
        low = root.low if root.low > -UNBOUNDED else min(root.high, 0) - reach
        high = root.high if root.high < UNBOUNDED else max(root.low, 0) + reach
        before = root.low, root.high
        root.narrow(max(low, -INTEGER_LIMIT), min(high, INTEGER_LIMIT))
        self.edges.update((root, bound) for bound in (root.low, root.high) if bound not in before)
        self.assumed.append(root)
        self.wake(root)

    def wake(self, root: Variable) -> None:
        for item in self.uses[root]:
            if item not in self.queued:
                self.queued.add(item)
                is_long = isinstance(item, Comparison) and len(item.terms) > LONG_SUM
                (self.long if is_long else self.short).append(item)


def is_open(x: Variable) -> bool:
    root = x.root()
    return root.low == -UNBOUNDED or root.high == UNBOUNDED


def least(x: Variable) -> float:
    return -inf if x.least() == -UNBOUNDED else x.least()


def most(x: Variable) -> float:
    return inf if x.most() == UNBOUNDED else x.most()


def size(x: Variable) -> float:
    return max(-least(x), most(x))


def scope(item: Item) -> Iterator[Variable]:
    if isinstance(item, Comparison):
        yield from item.terms
    elif isinstance(item, Call):
        for argument in item.arguments:
            members = argument if isinstance(argument, list) else [argument]
            yield from (x for x in members if isinstance(x, Variable))


def implied(item: Item) -> Iterator[Bounds]:
    if isinstance(item, Call):
        yield from implied_by_call(item)
    elif isinstance(item, Comparison) and item.relation != Relation.NE:
        for sign in (1, -1) if item.relation == Relation.EQ else (1,):
            pairs = zip(item.weights, item.terms, strict=True)
            yield from implied_by_sum([(sign * w, x) for w, x in pairs if w], sign * item.total)


def implied_by_sum(terms: list[tuple[int, Variable]], limit: int) -> Iterator[Bounds]:
    lows = [weight * (least(x) if weight > 0 else most(x)) for weight, x in terms]
    endless = lows.count(-inf)
    slack = limit - sum(low for low in lows if low > -inf)
    for (weight, x), low in zip(terms, lows, strict=True):
        if endless == (low == -inf):
            room = (slack + (0 if endless else low)) // abs(weight)
            yield (x, -inf, room) if weight > 0 else (x, -room, inf)


def implied_by_call(item: Call) -> Iterator[Bounds]:
    name, given = item.name, item.arguments
    if name in OPERATIONS:
        yield from implied_by_operation(name, *given)
    elif name == "element" and given[1]:
        yield given[2], min(map(least, given[1])), max(map(most, given[1]))
    elif name in ("max", "min") and given[0]:
        members, result = given
        pick = max if name == "max" else min
        yield result, pick(map(least, members)), pick(map(most, members))
        for x in members:
            yield (x, -inf, most(result)) if name == "max" else (x, least(result), inf)
    elif name in ("among", "nvalue"):
        yield given[0], 0, len(given[1])
    elif name == "count":
        yield given[2], 0, len(given[0])
    elif name == "cardinality":
        yield from ((x, 0, len(given[0])) for x in given[2])
    elif name == "table":
        for place, x in enumerate(given[0]):
            column = given[1][place :: len(given[0])]
            yield x, min(column, default=0), max(column, default=0)


def implied_by_operation(name: str, x: Variable, y: Variable, z: Variable) -> Iterator[Bounds]:
    if not is_open(x) and not is_open(y) and not (x.least() > x.most() or y.least() > y.most()):
        yield z, *OPERATIONS[name].image(x.least(), x.most(), y.least(), y.most())
    if name == "abs":
        yield z, 0, inf
        yield x, -most(z), most(z)
    elif name == "div":
        yield z, -size(x), size(x)
        if size(z) < inf and size(y) < inf:
            yield x, -(size(z) + 1) * size(y), (size(z) + 1) * size(y)
    elif name == "mod":
        yield z, -min(size(x), size(y)), min(size(x), size(y))
    elif name == "pow" and least(y) > 0:
        yield x, -size(z), size(z)
    elif name == "times":
        for factor, other in ((x, y), (y, x)):
            if factor is other or any(least(each) > 0 or most(each) < 0 for each in (other, z)):
                yield factor, -size(z), size(z)
