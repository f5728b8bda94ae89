"""A new constraint: first its meaning, then a propagator, then a test of one against the other.

`csp.testing` needs Hypothesis: pip install 'unchoose[testing]'
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

from typing_extensions import override

import csp
from csp.testing import check_constraint


class Apart(csp.Constraint):
    """x and y are at least `gap` apart. The meaning alone is enough to solve with."""

    def __init__(self, x: csp.Expression, y: csp.Expression, gap: int) -> None:
        super().__init__([x, y])
        self.gap = gap

    @override
    def holds(self, values: Sequence[int]) -> bool:
        x, y = values
        return abs(x - y) >= self.gap


class KeepAway(csp.Propagator):
    """Removes the values of y that are too near to x, wherever x ends up."""

    def __init__(self, x: csp.IntVar, y: csp.IntVar, gap: int) -> None:
        super().__init__([x, y], wake_on=csp.Event.BOUNDS)
        self.x, self.y, self.gap = x, y, gap

    @override
    def propagate(self, store: csp.Store) -> bool:
        too_near = range(self.x.max - self.gap + 1, self.x.min + self.gap)
        return all(store.remove(self.y, value) for value in too_near)


class FastApart(Apart):
    @override
    def propagators(self, builder: csp.Builder) -> Iterable[csp.Propagator]:
        x, y = builder.vars(self.scope)
        yield KeepAway(x, y, self.gap)
        yield KeepAway(y, x, self.gap)


class OffByOne(Apart):
    @override
    def propagators(self, builder: csp.Builder) -> Iterable[csp.Propagator]:
        x, y = builder.vars(self.scope)
        yield KeepAway(x, y, self.gap + 1)


def seatings(apart: type[Apart]) -> int:
    """Three strangers on a bench of ten seats, with two empty seats between any two of them."""
    model = csp.Model()
    seats = model.vars(3, range(10), "seat")
    model.add(apart(x, y, 3) for x, y in combinations(seats, 2))
    return model.count()


def verdict(apart: type[Apart]) -> str:
    try:
        check_constraint(lambda x, y: apart(x, y, 3), examples=50)
    except AssertionError as counter_example:
        return f"fails\n{counter_example}"
    return "passes"


if __name__ == "__main__":
    print(f"Apart: {seatings(Apart)} seatings")
    for apart in (FastApart, OffByOne):
        print(f"{apart.__name__}: {seatings(apart)} seatings, and the check {verdict(apart)}")
