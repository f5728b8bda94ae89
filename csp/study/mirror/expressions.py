"""The expressions of a function, and their values in a frame, found without running its code."""

from __future__ import annotations

import inspect
import operator
from collections import UserDict, UserList, deque
from collections.abc import Callable, Iterator
from types import FrameType, MemberDescriptorType
from typing import Any, NamedTuple

from csp.study.snapshots import MISSING

WHOLE = "<the whole>"
SEQUENCES = (list, deque, bytearray, UserList)
CONTAINERS = (*SEQUENCES, set, dict, UserDict)
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}


class UnknownError(Exception):
    """Only running the program's code would tell the value."""


class Expression(NamedTuple):
    """`kind` is constant, name, attribute, item, tuple, slice, operator, call or other."""

    kind: str
    detail: Any = None  # the constant, the name or the operator's sign
    parts: tuple[Expression, ...] = ()

    def walk(self) -> Iterator[Expression]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def names(self) -> set[str]:
        return {each.detail for each in self.walk() if each.kind == "name"}

    def has_word(self, words: set[str]) -> bool:
        """Whether it is a name or an attribute among the words, or an item of one."""
        return self.parts[0].has_word(words) if self.kind == "item" else self.detail in words

    def value(self, frame: FrameType) -> Any:
        if self.kind == "constant":
            return self.detail
        if self.kind == "name":
            found = frame.f_locals.get(self.detail, MISSING)
            if found is MISSING:
                found = frame.f_globals.get(self.detail, MISSING)
        elif self.kind in ("attribute", "item"):
            found = self.place(frame).content()
        elif self.kind in ("tuple", "slice", "operator"):
            values = tuple(part.value(frame) for part in self.parts)
            if self.kind != "operator":
                return values if self.kind == "tuple" else slice(*values)
            is_plain = self.detail in ARITHMETIC and all(type(each) is int for each in values)
            found = ARITHMETIC[self.detail](*values) if is_plain else MISSING
        else:
            found = MISSING
        if found is MISSING:
            raise UnknownError
        return found

    def place(self, frame: FrameType) -> Place:
        """Where a name, an attribute or an item is stored."""
        if self.kind == "name":
            return Place(None, self.detail)
        if self.kind not in ("attribute", "item"):
            raise UnknownError
        outer = self.parts[0]
        holder = outer.value(frame)
        if self.kind == "attribute":
            return Place(holder, self.detail, is_attribute=True)
        index = self.parts[1].value(frame)
        if is_array(holder):
            index = index if isinstance(index, tuple) else (index,)
            if outer.kind == "item" and is_array((row := outer.place(frame)).holder):
                return Place(row.holder, (*row.slot, *index))  # `a[r][c]` is `a[r, c]`
        elif isinstance(holder, SEQUENCES) and isinstance(index, int) and index < 0:
            index += len(holder)
        return Place(holder, index)


class Place(NamedTuple):
    """An item, an attribute, a set's member, a `WHOLE` container, or with no holder a variable."""

    holder: Any
    slot: Any
    is_attribute: bool = False

    def content(self) -> Any:
        holder, slot = self.holder, self.slot
        if self.is_attribute:
            found = inspect.getattr_static(holder, slot, MISSING)
            if isinstance(found, MemberDescriptorType):
                return getattr(holder, slot, MISSING)
            return MISSING if isinstance(found, property) else found
        if isinstance(holder, UserDict | UserList):
            holder = holder.data
        if slot is WHOLE:
            if is_array(holder):
                return holder.tolist()
            if isinstance(holder, dict):
                return dict(holder)
            return set(holder) if isinstance(holder, set) else list(holder)
        if isinstance(holder, dict):
            return dict.get(holder, slot, MISSING)  # which adds no key to a defaultdict
        if isinstance(holder, set):
            return slot in holder or MISSING
        if isinstance(holder, (*SEQUENCES, tuple, str, range)) or is_array(holder):
            return holder[slot]
        raise UnknownError

    def is_range(self) -> bool:
        """Whether it is a slice, or more than one cell of an array."""
        if is_array(self.holder) and not self.is_attribute:
            are_numbers = all(hasattr(i, "__index__") and not is_array(i) for i in self.slot)
            return not are_numbers or len(self.slot) < self.holder.ndim
        return isinstance(self.slot, slice)


def is_array(value: object) -> bool:
    return type(value).__name__ == "ndarray"


def is_container(value: object) -> bool:
    return isinstance(value, CONTAINERS) or is_array(value)
