"""Reversible state for propagators: un-choosing restores it."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec

from csp._override import override
from csp.engine.bits import FULL, WORD

if TYPE_CHECKING:
    from csp.engine.store import Store


@final
class Cell:
    """A reversible integer of any size. Read `value`; write with `store.set(cell, value)`."""

    def __init__(self, value: int = 0) -> None:
        self.value = value

    @override
    def __repr__(self) -> str:
        return f"Cell({self.value})"


def all_set(count: int) -> vec[Cell]:
    """A reversible bitset of `count` set bits."""
    whole, rest = divmod(count, int(WORD))
    return vec[Cell]([Cell(word) for word in [int(FULL)] * whole + [(1 << rest) - 1]])


@final
class ReversibleSet:
    """A set that grows on the way down the tree and shrinks by itself on the way back."""

    def __init__(self) -> None:
        # The members are the first `_size` items, so restoring one number removes the rest.
        self._size: Final = Cell(0)
        self._items: Final[list[Hashable]] = []
        self._places: Final[dict[Hashable, int]] = {}

    @override
    def __repr__(self) -> str:
        return f"ReversibleSet({self.members()})"

    def __len__(self) -> int:
        return self._size.value

    def __contains__(self, item: Hashable) -> bool:
        place = self._places.get(item)
        return place is not None and place < self._size.value

    def members(self) -> list[Hashable]:
        """The members, oldest first."""
        return self._items[: self._size.value]

    def add(self, store: "Store", item: Hashable) -> None:
        """Add `item`, until the current choice is undone."""
        size = self._size.value
        while len(self._items) > size:
            del self._places[self._items.pop()]
        if item not in self._places:
            self._places[item] = size
            self._items.append(item)
            store.set(self._size, size + 1)
