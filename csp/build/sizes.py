"""How large the parts of an expression can be, also far beyond the engine's integers."""

from collections.abc import Callable

from csp.constraints.element import ArrayElement
from csp.constraints.entries import Entry
from csp.constraints.extrema import Maximum, Minimum
from csp.constraints.if_then_else import IfThenElse
from csp.engine.clock import Clock
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.arithmetic import Formula
from csp.expressions.expression import Constant, Expression
from csp.expressions.numerators import Numerator, Terms
from csp.expressions.sums import Sum, inner_sums, opened

Range = tuple[int, int]
BETWEEN_CHECKS = 2000  # operands, between two looks at the clock


def parts_of(x: Expression) -> tuple[Expression, ...]:
    """The operands that give `x` its size. One without any is a *leaf*."""
    if isinstance(x, Sum | Maximum):
        return x._operands
    if isinstance(x, ArrayElement):
        return x.arguments[:-1]
    if isinstance(x, IfThenElse):
        return x.sides
    if isinstance(x, Formula) and x.symbol == "*":
        return x.left, x.right
    if isinstance(x, Formula) and (x.symbol == "abs" or degree_of(x)):
        return (x.left,)
    return ()


def degree_of(x: Formula) -> int:
    """The exponent of a power that has a small constant one, and else 0."""
    degree = int(x.right.value) if x.symbol == "**" and isinstance(x.right, Constant) else 0
    return degree if 0 < degree <= 60 else 0


def terms_of(total: Sum) -> Terms:
    return opened(total.terms, inner_sums(total.terms, lambda inner: True))


class Sizes:
    """Each part's range of values, and its *size*: the most that any number in it can amount to."""

    def __init__(self, root: Sum, of_leaf: Callable[[Expression], Range], clock: Clock) -> None:
        self.root, self.of_leaf = root, of_leaf
        self.leaves: list[Expression] = []
        self.ranges: dict[int, Range] = {}  # by `id`
        self.sizes: dict[int, int] = {}
        pending: list[Expression] = [root]
        work = 0
        while pending:
            x = pending[-1]
            parts = () if id(x) in self.ranges else parts_of(x)
            pending += [y for y in parts if type(y) is not Constant and id(y) not in self.ranges]
            if pending[-1] is x and id(pending.pop()) not in self.ranges:
                low, high = self.ranges[id(x)] = self._range(x, parts)
                self.sizes[id(x)] = max(-low, high, self._size_of_parts(x, parts))
            work += 1 + len(parts)
            if work > BETWEEN_CHECKS:
                work = 0
                clock.check()

    def range(self, x: Expression) -> Range:
        return (int(x.value), int(x.value)) if type(x) is Constant else self.ranges[id(x)]

    def size(self, x: Expression) -> int:
        return max(abs(int(x.value)), 1) if type(x) is Constant else self.sizes[id(x)]

    def _range(self, x: Expression, parts: tuple[Expression, ...]) -> Range:
        if isinstance(x, Sum):
            ends = [sorted(weight * end for end in self.range(y)) for weight, y in x.terms]
            return x.constant + sum(a for a, _ in ends), x.constant + sum(b for _, b in ends)
        if isinstance(x, Maximum):
            extreme = min if isinstance(x, Minimum) else max
            low, high = map(extreme, zip(*map(self.range, parts), strict=True))
            return low, high
        if isinstance(x, Entry):
            return x.bounds()
        if isinstance(x, Numerator):
            values = [x._apply([label]) for label in x.labels]
        elif not parts:
            self.leaves.append(x)
            return self.of_leaf(x)
        elif not isinstance(x, Formula):  # it has the value of one of its parts
            values = [end for part in parts for end in self.range(part)]
        elif x.symbol == "*":
            values = [a * b for a in self.range(x.left) for b in self.range(x.right)]
        else:
            low, high = self.range(x.left)
            values = [x._apply([at, degree_of(x)]) for at in (low, high, min(max(low, 0), high))]
        return min(values), max(values)

    def _size_of_parts(self, x: Expression, parts: tuple[Expression, ...]) -> int:
        size: int
        if isinstance(x, Sum):
            size, constant = 0, x.constant
            for weight, y in x.terms:
                low, high = self.range(y)
                if low == high and self.size(y) <= INTEGER_LIMIT:
                    constant += weight * low
                else:
                    size += max(abs(weight), 1) * self.size(y)
            size += abs(constant)
        elif isinstance(x, Formula) and x.symbol == "*":
            size = self.size(x.left) * self.size(x.right)
        elif isinstance(x, Formula) and degree_of(x):
            size = self.size(x.left) ** degree_of(x)
        else:
            size = max(map(self.size, parts), default=1)
        return max(size, 1)
