"""Models that minimise the highest colour or bin in use, so as to use few.

That objective tells all values apart. But if nothing else does, renaming a solution's values to the
lowest ones makes it no worse, and so the values may be treated as interchangeable all the same.
"""

from typing import Final, final

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import Function, Item, Linear
from csp.flat.program import Program
from csp.symmetry.swaps import Swap


@final
class Ceiling:
    """The `items` only say that the objective is at least each of the `roots`, or their maximum.
    Values up to `free` cost nothing, since the objective cannot be lower."""

    def __init__(self, items: list[Item], roots: list[FlatVar], free: int) -> None:
        self.items: Final = set(items)
        self.roots: Final = roots
        self.free: Final = free

    def harmless(self, swaps: list[Swap]) -> list[Swap]:
        """Of swaps that ignore the items, those that can be broken without losing the optimum.

        The least of a set of like solutions must have the lowest ceiling. It does if the roots come
        first in the order, and any two neighbours among the costly values can be swapped alone.
        """
        renamings: list[dict[int, int]] = []
        alone: set[tuple[int, ...]] = set()
        indexes = {x.index for x in self.roots}
        for swap in swaps:
            moved = [index for index in swap.images if index in indexes]
            renamings.append({})
            for index in moved:
                renamings[-1].update(swap.renamings.get(index, {}))
            if all(swap.images[index] == index for index in moved):
                alone.add(tuple(sorted(renamings[-1])))
        high: set[int] = set()  # the highest values, as far down as they are interchangeable
        is_sorted = False  # whether the values below those are all free
        if alone - {()}:
            values = sorted({value for x in self.roots for value in x.members()})
            high.add(value := values.pop())
            while values and (values[-1], value) in alone:
                high.add(value := values.pop())
            is_sorted = not values or values[-1] <= self.free
        return [
            swap
            for place, swap in enumerate(swaps)
            if all(is_sorted and (a in high) == (b in high) for a, b in renamings[place].items())
        ]


def find_ceiling(program: Program, decisions: set[int]) -> Ceiling | None:
    if len(program.objectives) != 1:
        return None
    top = program.objectives[0].root()
    if top.is_fixed() or top.values is not None or top.lazy is not None:
        return None
    items = [item for item in program.items if reads(item, top)]
    if not items or program.objectives[0].scale < 0:
        return None
    ceiling = of_maximum(items[0], top) if len(items) == 1 else of_inequalities(items, top)
    if ceiling is None or not ceiling.roots:
        return None
    # Booleans are ordered with 1 first, and only decisions are ordered at all.
    is_fit = all(x.index in decisions and not x.is_zero_one() for x in ceiling.roots)
    return ceiling if is_fit and top not in ceiling.roots else None


def reads(item: Item, root: FlatVar) -> bool:
    is_condition = item.condition is not None and item.condition.root() is root
    return is_condition or any(x.root() is root for x in item.variables)


def of_maximum(item: Item, top: FlatVar) -> Ceiling | None:
    if not isinstance(item, Function) or item.name != "max":
        return None
    operands, result = item.variables[:-1], item.variables[-1]
    unfixed = [x for x in operands if not x.is_fixed()]
    if not unfixed or result.root() is not top or result.scale != 1:
        return None
    offset = unfixed[0].offset
    if any(x.scale != 1 or x.offset != offset for x in unfixed):
        return None
    if result.least() != max([x.least() for x in operands]):
        return None  # a bound on the result may demand that some operand be high
    return Ceiling([item], [x.root() for x in unfixed], result.least() - offset)


def of_inequalities(items: list[Item], top: FlatVar) -> Ceiling | None:
    roots: list[FlatVar] = []
    totals: set[int] = set()
    for item in items:
        if not isinstance(item, Linear) or item.relation != Relation.LE:
            return None
        item.normalise()
        if item.condition is not None or sorted(item.weights) != [-1, 1]:
            return None
        roots.append(item.variables[item.weights.index(1)])
        totals.add(item.total)
    return Ceiling(items, roots, top.low + totals.pop()) if len(totals) == 1 else None
