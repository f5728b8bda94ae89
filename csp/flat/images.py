"""The functions that a flat program knows, and the range of values that each can give."""

from typing import Final

from csp.flat.flat_var import INFINITY, FlatVar
from csp.propagators.nonlinear import (
    Exponentiate,
    FloorDivide,
    Magnitude,
    Modulo,
    Multiply,
    Operation,
    Remainder,
    TruncatedDivide,
    TruncatedPower,
)

# Each takes two operands; `abs` ignores the second. The last three round as MiniZinc does.
OPERATIONS: Final[dict[str, Operation]] = {
    "*": Multiply(),
    "//": FloorDivide(),
    "%": Modulo(),
    "**": Exponentiate(),
    "abs": Magnitude(),
    "div": TruncatedDivide(),
    "mod": Remainder(),
    "pow": TruncatedPower(),
}
# The other names are "max", "min" and "element". The operands of "element" are the entries and
# then an index from 0. An index that is out of range picks the entry at the nearer end.

# Stands for a missing bound in arithmetic: divided by any real bound, it is still past INFINITY.
FAR: Final = 1 << 200


def image(name: str, variables: list[FlatVar], count: int) -> tuple[int, int]:
    """Bounds on a function of the first `count` variables."""
    if name in OPERATIONS:
        x, y = variables[0], variables[1]
        a, b = finite_bounds(x)
        if name == "*" and x.is_same(y):
            return OPERATIONS["**"].image(a, b, 2, 2)
        c, d = finite_bounds(y)
        return OPERATIONS[name].image(a, b, c, d)
    first, last = 0, count - 1
    if name == "element":
        first, last = reachable(variables[last], last)
    low, high = variables[first].least(), variables[first].most()
    for place in range(first + 1, last + 1):
        x = variables[place]
        low = max(low, x.least()) if name == "max" else min(low, x.least())
        high = min(high, x.most()) if name == "min" else max(high, x.most())
    return low, high


def reachable(index: FlatVar, length: int) -> tuple[int, int]:
    """The first and the last place that an index can stand for."""
    return min(max(index.least(), 0), length - 1), min(max(index.most(), 0), length - 1)


def finite_bounds(x: FlatVar) -> tuple[int, int]:
    low, high = x.least(), x.most()
    return -FAR if low == -INFINITY else low, FAR if high == INFINITY else high
