"""`bin_packing`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from csp._override import override
from csp.constraints.amounts import in_one_unit
from csp.constraints.bases import Expressions, Global, Predicates, check_lengths
from csp.constraints.count import weight_of
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.comparison import check_comparable
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.membership import Membership
from csp.expressions.nesting import aligned, by_label, flatten
from csp.expressions.operands import expressions
from csp.expressions.values import abridged
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear


class BinPacking(Global):
    relation: int = Relation.LE  # between the load of a bin and its capacity

    def __init__(
        self, bins: tuple[Expression, ...], sizes: list[int], capacities: dict[Any, Expression]
    ) -> None:
        limits = tuple(capacities.values())
        super().__init__(bins + limits, "bin_packing", bins, sizes, limits)
        self.sizes = sizes
        self.names = dict.fromkeys(capacities)

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        room = dict(zip(self.names, values[len(self.sizes) :], strict=True))
        for size, name in zip(self.sizes, values, strict=False):
            if name not in room:
                return False
            room[name] -= size
        return all(map(self._is_room, room.values()))

    def _is_room(self, room: int) -> bool:
        return room >= 0

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        """A load for each bin. Their sum is the total size, which limits the space left empty."""
        bins, limits = self.scope[: len(self.sizes)], self.scope[len(self.sizes) :]
        for x in bins:
            Membership(x, self.names)._enforce(flat, condition)
        xs, loads = flat.integers(bins), []
        for name, limit in zip(self.names, limits, strict=True):
            loads.append(weight_of(flat, flat.codes.encode(name), xs, self.sizes))
            room = [loads[-1], flat.number(limit)]
            flat.program.add(Linear([1, -1], room, self.relation, 0), condition)
        flat.program.add(Linear([1] * len(loads), loads, Relation.EQ, sum(self.sizes)), condition)

    def _fingerprint(self) -> Sequence[object]:
        return "bin_packing", tuple(self.sizes), tuple(self.names), *self.scope


class BinLoads(BinPacking):
    """MiniZinc's form, in which each bin's load is not bounded but given."""

    relation = Relation.EQ

    @override
    def _is_room(self, room: int) -> bool:
        return room == 0


def bin_packing(bins: Any, sizes: Any, capacities: Any) -> Constraint:
    """Item i, of size `sizes[i]`, goes into `bins[i]`, and no bin holds more than its capacity.

    `capacities` is a list for bins 0, 1, ..., or a dictionary by name. They may be expressions.
    """
    items, sizes, capacities = expressions(bins), aligned(sizes, bins), by_label(capacities)
    if not isinstance(capacities, Iterable):
        raise TypeError(f"capacities must list one for each bin, not {capacities!r}")
    needs, limits = in_one_unit(sizes, flatten(capacities, labels=False), "bin_packing", "size")
    amounts = [int(each.value) for each in needs if isinstance(each, Constant)]
    if len(amounts) < len(needs):
        raise TypeError(f"the sizes in bin_packing must be constants, not [{abridged(needs)}]")
    if len(items) != len(amounts):
        raise ModelError(f"bin_packing has {len(items)} items but {len(amounts)} sizes")
    names = list(capacities) if isinstance(capacities, Mapping) else range(len(limits))
    for name in names:
        check_comparable(items, Constant(name))
    return BinPacking(items, amounts, dict(zip(names, limits, strict=True)))


def _with_capacities(
    room: list[int], bins: Expressions, sizes: list[int], first: int
) -> Constraint:
    if min(sizes, default=0) < 0:
        raise ModelError(f"an item's size cannot be negative: {min(sizes)}")
    return bin_packing(bins, sizes, dict(enumerate(room, first)))


def _with_loads(loads: Expressions, bins: Expressions, sizes: list[int], first: int) -> Constraint:
    check_lengths(bins, sizes)
    return BinLoads(bins, sizes, dict(enumerate(loads, first)))


FLATZINC: Predicates = {
    "bin_packing": ("int[] $int[] int[] int", _with_capacities),
    "bin_packing_load": ("$int[] $int[] int[] int", _with_loads),
}
