"""Counts the constraints that could be broken by raising each variable, and by lowering it."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Item, Linear
from csp.flat.program import Program
from csp.presolve.meter import Meter


@final
class Locks:
    """The *up-locks* and *down-locks* of each root (Achterberg, 2007). Objectives do not count."""

    def __init__(self, program: Program, meter: Meter) -> None:
        self.counts: Final = vec[i64]([0] * (2 * len(program.variables)))
        for item in program.items:
            meter.spend(1 + len(item.variables))
            if isinstance(item, Linear):
                item.normalise()
            self.count(item, 1)

    def against(self, x: FlatVar, direction: int) -> i64:
        """How many constraints could break if `x`, which is open, rose (1) or fell (-1)."""
        return self.counts[place_of(x, direction)]

    def count(self, item: Item, step: i64) -> None:
        """Add an item's locks if `step` is 1, or take them away if it is -1."""
        direction = 0  # in which the variables are locked; 0 for both
        if isinstance(item, AnyOf) and not item.is_reified:
            direction = -1
        for place in range(len(item.variables)):
            if isinstance(item, Linear) and item.relation == Relation.LE and not item.is_reified:
                direction = 1 if item.weights[place] > 0 else -1
            self.lock(item.variables[place], direction, step)
        if item.condition is not None:
            self.lock(item.condition, 0 if item.is_reified else 1, step)

    def lock(self, x: FlatVar, direction: int, step: i64) -> None:
        if x.root().index >= 0:
            if direction >= 0:
                self.counts[place_of(x, 1)] += step
            if direction <= 0:
                self.counts[place_of(x, -1)] += step


def place_of(x: FlatVar, direction: int) -> i64:
    return x.literal_key() ^ i64(direction < 0)
