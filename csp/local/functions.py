"""The cells for the flat program's functions, conditions and intervals."""

from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.local.cells import ANY_VALUE, LARGEST, PROBES, Cell, Link, Wish
from csp.local.evaluator import Evaluator
from csp.propagators.nonlinear import Operation

PYTHON_CALL: Final[i64] = 150  # the work of calling interpreted code
MOST_CASES: Final = 1 << 36  # a function with more is hardly ever asked the same twice
MOST_ANSWERS: Final = 500_000  # that are remembered


@final
class Lookup(Cell):
    """The constant at a place, which is the input plus `shift`; outside, at the nearer end."""

    def __init__(self, entries: list[int], index: Cell, shift: i64) -> None:
        super().__init__([index], min(entries), max(entries))
        self.entries: Final = vec[i64](entries)
        self.shift: Final = shift

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        place = self.inputs[0].value + self.shift
        return self.entries[min(max(place, 0), len(self.entries) - 1)]

    @override
    def blame(self, wish: Wish) -> bool:
        index, wanted = self.inputs[0], wish.value
        first, last = (
            max(index.low + self.shift, 0),
            min(index.high + self.shift, len(self.entries) - 1),
        )
        now = self.value + self.excess
        for _ in range(4 * PROBES if wanted != ANY_VALUE and first <= last else 0):
            place = first + wish.below(last - first + 1)
            if self.entries[place] != now and (self.entries[place] < now) == (wanted < now):
                return wish.pass_to(index, place - self.shift)
        return wish.pass_to(index)


@final
class Element(Cell):
    """Like `Lookup`, among cells. It follows only the chosen one, whose slot is `total`."""

    def __init__(self, entries: list[Cell], index: Cell, shift: i64) -> None:
        low, high = min([x.low for x in entries]), max([x.high for x in entries])
        super().__init__([*entries, index], low, high)
        self.last: Final[i64] = len(entries)
        self.shift: Final = shift
        self.own_links = vec[Link]()

    @override
    def connect(self) -> None:
        self.own_links = vec[Link]([Link(self.index, slot) for slot in range(self.last)])
        self.attach(Link(self.index, self.last))

    @override
    def notice(self, evaluator: Evaluator, slot: i64, old: i64, new: i64) -> bool:
        return slot == self.last or slot == self.total

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        self.total = min(max(self.inputs[self.last].value + self.shift, 0), self.last - 1)
        self.attach(self.own_links[self.total])
        return self.inputs[self.total].value

    @override
    def blame(self, wish: Wish) -> bool:
        if wish.below(2) and wish.pass_to(self.inputs[self.total], wish.value):
            return True
        return wish.pass_to(self.inputs[self.last])


@final
class Extremum(Cell):
    """The largest input if `sign` is 1, or the smallest if it is -1, from a tournament tree."""

    def __init__(self, inputs: list[Cell], sign: i64) -> None:
        lows, highs = [x.low for x in inputs], [x.high for x in inputs]
        low, high = (max(lows), max(highs)) if sign > 0 else (min(lows), min(highs))
        super().__init__(inputs, low, high)
        self.sign: Final = sign
        self.table = vec[i64]([sign * x.value for x in inputs + inputs])
        for node in range(len(inputs) - 1, 0, -1):
            self.table[node] = max(self.table[2 * node], self.table[2 * node + 1])

    @override
    def notice(self, evaluator: Evaluator, slot: i64, old: i64, new: i64) -> bool:
        node, best = len(self.inputs) + slot, self.sign * new
        while node and self.table[node] != best:
            evaluator.write(self, node, best)
            best = max(best, self.table[node ^ 1])
            node >>= 1
        return True

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        return self.sign * self.table[1]

    @override
    def blame(self, wish: Wish) -> bool:
        size: i64 = len(self.inputs)
        if wish.value == ANY_VALUE or self.sign * wish.value > self.table[1]:
            return wish.pass_to(self.inputs[wish.below(size)], wish.value)
        node: i64 = 1
        while node < size:  # down to one of the winners
            child = 2 * node + wish.below(2)
            node = child if self.table[child] == self.table[node] else child ^ 1
        return wish.pass_to(self.inputs[node - size], wish.value)


@final
class Product(Cell):
    def __init__(self, x: Cell, y: Cell) -> None:
        corners = [int(a) * int(b) for a in [x.low, x.high] for b in [y.low, y.high]]
        super().__init__([x, y], limited(min(corners)), limited(max(corners)))
        self.may_overflow: Final = max(max(corners), -min(corners)) > int(LARGEST)

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        x, y = self.inputs[0].value, self.inputs[1].value
        return limited(int(x) * int(y)) if self.may_overflow else x * y

    @override
    def blame(self, wish: Wish) -> bool:
        slot = wish.below(2)
        x, factor = self.inputs[slot], self.inputs[1 - slot].value
        is_aimed = factor != 0 and wish.value != ANY_VALUE
        return wish.pass_to(x, wish.value // factor if is_aimed else ANY_VALUE)


@final
class Arithmetic(Cell):
    """A quotient, a remainder or a power."""

    def __init__(self, operation: Operation, x: Cell, y: Cell) -> None:
        low, high = operation.image(x.low, x.high, y.low, y.high)
        super().__init__([x, y], limited(low), limited(high))
        self.operation: Final = operation

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        x, y = self.inputs[0].value, self.inputs[1].value
        evaluator.work += 10
        return limited(self.operation.image(x, x, y, y)[0])


def limited(number: int) -> i64:
    return min(max(number, -int(LARGEST)), int(LARGEST))


@final
class Guarded(Cell):
    """By how much a short sum lies above 0, or off 0, while its last input is 1.

    It follows its terms only then: of the n * n rules along a tour, just n apply at a time.
    `total` is the last input's value.
    """

    def __init__(
        self, terms: list[Cell], weights: list[int], constant: i64, is_equation: bool, guard: Cell
    ) -> None:
        super().__init__([*terms, guard], 0, LARGEST)
        self.weights: Final = vec[i64](weights)
        self.constant: Final = constant
        self.is_equation: Final = is_equation
        self.own_links = vec[Link]()

    @override
    def connect(self) -> None:
        self.own_links = vec[Link]([Link(self.index, slot) for slot in range(len(self.weights))])
        self.attach(Link(self.index, len(self.weights)))

    @override
    def notice(self, evaluator: Evaluator, slot: i64, old: i64, new: i64) -> bool:
        return self.total != 0 or slot == len(self.weights)

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        self.total = self.inputs[len(self.weights)].value
        if not self.total:
            return 0
        for link in self.own_links:
            self.attach(link)
        gap = self.gap()
        return max(gap, -gap if self.is_equation else 0)

    def gap(self) -> i64:
        gap = self.constant
        for slot in range(len(self.weights)):
            gap += self.weights[slot] * self.inputs[slot].value
        return gap

    @override
    def blame(self, wish: Wish) -> bool:
        slot = wish.below(len(self.inputs))
        x, gap = self.inputs[slot], self.gap()
        if slot == len(self.weights):
            return wish.pass_to(x, 0)
        weight = self.weights[slot]
        return wish.pass_to(x, x.value + (-gap // weight if weight > 0 else -(-gap // -weight)))


@final
class Distance(Cell):
    """How far the input is from the nearest of one or more ascending intervals."""

    def __init__(self, x: Cell, intervals: list[tuple[int, int]]) -> None:
        self.lows: Final = vec[i64]([low for low, _ in intervals])
        self.highs: Final = vec[i64]([high for _, high in intervals])
        super().__init__([x], 0, max(x.high, intervals[-1][1]) - min(x.low, intervals[0][0]))

    def nearest(self) -> i64:
        value = self.inputs[0].value
        first: i64 = 0
        last: i64 = len(self.lows) - 1
        while first < last:
            middle = (first + last) >> 1
            if value - self.highs[middle] > self.lows[middle + 1] - value:
                first = middle + 1
            else:
                last = middle
        return min(max(value, self.lows[first]), self.highs[first])

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        gap = self.nearest() - self.inputs[0].value
        return max(gap, -gap)

    @override
    def blame(self, wish: Wish) -> bool:
        return wish.pass_to(self.inputs[0], ANY_VALUE if wish.value else self.nearest())


@final
class Answers:
    """What Python functions have answered. Each case of each function has a number of its own."""

    def __init__(self) -> None:
        self.known: Final[dict[int, int]] = {}
        self.firsts: Final[dict[object, int]] = {}  # by a function and the bounds of its inputs
        self.count = 0

    def first_number(self, holds: object, inputs: list[Cell]) -> int:
        """The number of the case in which all inputs are lowest; -1 if there are too many cases."""
        key = holds, tuple([(x.low, x.high) for x in inputs])
        if key not in self.firsts:
            cases = 1
            for x in inputs:
                cases = min(cases * int(x.high - x.low + 1), MOST_CASES)
            self.firsts[key] = self.count if cases < MOST_CASES else -1
            self.count += cases if cases < MOST_CASES else 0
        return self.firsts[key]


@final
class Check(Cell):
    """1 unless a Python function is true of the list of the inputs' values."""

    def __init__(
        self, inputs: list[Cell], holds: Callable[[list[int]], object], answers: Answers
    ) -> None:
        super().__init__(inputs, 0, 1)
        self.holds: Final = holds
        self.known: Final = answers.known
        self.first: Final[i64] = answers.first_number(holds, inputs)

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        if self.first < 0:
            return self.ask(evaluator)
        case: i64 = 0
        for x in self.inputs:
            case = case * (x.high - x.low + 1) + x.value - x.low
        evaluator.work += 4 + len(self.inputs)
        answer: i64 = self.known.get(self.first + case, -1)
        if answer < 0:
            if len(self.known) >= MOST_ANSWERS:
                self.known.clear()
            answer = self.ask(evaluator)
            self.known[self.first + case] = answer
        return answer

    def ask(self, evaluator: Evaluator) -> i64:
        evaluator.store.spend(PYTHON_CALL + 10 * len(self.inputs))
        return 0 if self.holds([int(x.value) for x in self.inputs]) else 1
