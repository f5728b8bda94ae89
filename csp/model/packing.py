"""Bin packing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.model.comparison import check_comparable
from csp.model.constraint import Constraint, Global, Part
from csp.model.expression import Constant, Expression, expressions, flatten, numbers
from csp.model.linear import Linear
from csp.model.membership import Membership
from csp.model.values import whole

if TYPE_CHECKING:
    from csp.model.builder import Builder


class BinPacking(Global):
    def __init__(
        self, bins: tuple[Expression, ...], sizes: list[int], capacities: dict[Any, Expression]
    ) -> None:
        limits = tuple(capacities.values())
        super().__init__(bins + limits, "bin_packing", bins, sizes, limits)
        self.sizes = sizes
        self.names = dict.fromkeys(capacities)

    def holds(self, values: Sequence[Any]) -> bool:
        room = dict(zip(self.names, values[len(self.sizes) :], strict=True))
        for size, name in zip(self.sizes, values, strict=False):
            if name not in room:
                return False
            room[name] -= size
        return min(room.values(), default=0) >= 0

    def propagators(self, builder: Builder) -> Iterable[Part]:
        """A load for each bin. That the loads add up to the total bounds the space left empty."""
        bins, limits = self.scope[: len(self.sizes)], self.scope[len(self.sizes) :]
        yield from (Membership(x, self.names) for x in bins)
        loads = []
        for name, limit in zip(self.names, limits, strict=True):
            builder.store.spend(100 * len(bins))
            load = Linear({})
            inside = [Atom(x, Relation.EQ, builder.code(name)) for x in builder.vars(bins)]
            load.add_atoms(list(zip(self.sizes, inside, strict=True)), builder)
            loads.append(builder.helper(load.as_var(builder, self)))
            yield loads[-1] <= limit
        yield sum(loads, Constant(0)) == sum(self.sizes)


def bin_packing(bins: Any, sizes: Any, capacities: Any) -> Constraint:
    """Item i, of size `sizes[i]`, goes into `bins[i]`, and no bin holds more than its capacity.

    `capacities` is a list for bins 0, 1, ..., or a dictionary by name. They may be expressions.
    """
    items = expressions(bins)
    amounts = [whole(size, "a size", least=0) for size in flatten(sizes)]
    if len(items) != len(amounts):
        raise ModelError(f"bin_packing has {len(items)} items but {len(amounts)} sizes")
    if not isinstance(capacities, Iterable):
        raise TypeError(f"capacities must list one for each bin, not {capacities!r}")
    limits = numbers(capacities)
    names = list(capacities) if isinstance(capacities, Mapping) else range(len(limits))
    for name in names:
        check_comparable(items, Constant(name))
    return BinPacking(items, amounts, dict(zip(names, limits, strict=True)))
