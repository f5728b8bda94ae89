"""Copies of a search's state that later changes cannot reach, and that compare by content."""

import dis
from collections import Counter, deque
from collections.abc import Mapping, Sequence, Set
from enum import Enum
from numbers import Rational
from types import MemberDescriptorType, ModuleType
from typing import Any

import csp
from csp.study.trace import LISTED_VALUES, is_builtin

Snapshot = dict[tuple[str, str], Any]  # by owner and attribute
Owners = Sequence[tuple[str, csp.Propagator]]
MISSING = "<not set>"


class Sparse(dict[Any, Any]):
    """The copy of a `Counter` or a `defaultdict`, without the keys that hold `blank`."""

    blank: Any


def take_snapshot(view: csp.View, propagators: Owners, ignore: Set[str]) -> Snapshot:
    snapshot: Snapshot = {}
    copier = Copier(len(view.variables), propagators)
    for owner, propagator in propagators:
        state = view.cells(propagator) if is_builtin(propagator) else own_state(propagator)
        copier.waiting.append(("", state))
        while copier.waiting:
            prefix, attributes = copier.waiting.popleft()
            for name, value in attributes.items():
                path = prefix + name
                if ignore.isdisjoint((name, path, f"{owner}.{path}")):
                    snapshot[owner, path] = copier.copy(value, path)
    for place, x in enumerate(view.variables):
        name = f"{x}#{place}" if (repr(x), "domain") in snapshot else repr(x)
        if view.size(x) <= LISTED_VALUES:
            snapshot[name, "domain"] = frozenset(view.values(x))
        else:
            snapshot[name, "domain"] = (view.min(x), view.max(x), view.size(x))
    return snapshot


class Copier:
    """Copies containers. An object is only named, and its attributes wait for their turn.

    So each object is visited once and without recursion, however densely objects are linked.
    """

    def __init__(self, model_variables: int, propagators: Owners) -> None:
        self.model_variables = model_variables
        # Each object is held, so that no other can take its id meanwhile.
        self.named: dict[int, tuple[str, object]] = {id(p): (name, p) for name, p in propagators}
        self.waiting: deque[tuple[str, dict[str, Any]]] = deque()

    def copy(self, value: Any, path: str, within: tuple[int, ...] = ()) -> Any:
        if value is None or isinstance(value, int | str | bytes | Enum | Rational):
            return value
        if isinstance(value, float | complex):
            return value if value == value else "nan"
        if isinstance(value, csp.Cell):
            return value.value
        if isinstance(value, csp.ReversibleSet):
            return frozenset(value.members())
        if isinstance(value, csp.IntVar) and value.index >= self.model_variables:
            # An auxiliary variable's domain is copied here, since `view.variables` leaves it out.
            return value.min, value.max, value.size()
        if id(value) in within or is_builtin(value) or isinstance(value, type | ModuleType):
            return f"<{type(value).__name__} at {id(value):#x}>"
        within = (*within, id(value))
        if isinstance(value, Set):
            return frozenset(value)
        if isinstance(value, Mapping):
            items = {k: self.copy(item, f"{path}[{k!r}]", within) for k, item in value.items()}
            # Reading a defaultdict adds a key, and counting down leaves a key at 0. Neither should
            # count as a change, so keys with the default value are left out.
            blank = int if isinstance(value, Counter) else getattr(value, "default_factory", None)
            # Stop at an empty mapping: a trie's factory makes empty tries, and copying them would
            # never end.
            if blank is None or not items or _hands_out_values(blank):
                return items
            nothing = self.copy(blank(), f"{path}[]", within)
            sparse = Sparse({key: item for key, item in items.items() if item != nothing})
            sparse.blank = nothing
            return sparse
        if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):
            return self.copy(listed, path, within)
        if isinstance(value, list | tuple | deque | bytearray):
            return [self.copy(item, f"{path}[{k}]", within) for k, item in enumerate(value)]
        return self.name(value, path)

    def name(self, value: Any, path: str) -> Any:
        if id(value) not in self.named:
            if not (attributes := _attributes(value)):
                return value if defines(value, "__eq__") else type(value).__name__
            self.named[id(value)] = path, value
            self.waiting.append((f"{path}.", attributes))
        return f"<{self.named[id(value)][0]}>"


def _hands_out_values(factory: Any) -> bool:
    """Whether a defaultdict's factory may have side effects, as `count().__next__` has.

    The audit must not call such a factory, or it would change the program's answers.
    """
    code = getattr(getattr(factory, "__init__", None), "__code__", None)
    code = getattr(factory, "__code__", code)
    if code is None:
        return hasattr(factory, "__self__") and factory.__name__ != "copy"
    if isinstance(factory, type) and factory.__module__ == "collections":
        return False
    lasting = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR")
    stores = any(each.opname in lasting for each in dis.get_instructions(code))
    return stores or not {"next", "pop", "popleft", "append"}.isdisjoint(code.co_names)


def defines(thing: object, method: str) -> bool:
    """Whether the thing's class overrides the method that it inherits from `object`."""
    return getattr(type(thing), method) is not getattr(object, method)


def own_state(thing: object) -> dict[str, Any]:
    """The attributes of an object and of its classes: a set in a class body is state too."""
    return class_state(type(thing)) | _attributes(thing)


def class_state(kind: type) -> dict[str, Any]:
    return {
        name: value
        for base in reversed(kind.__mro__[:-1])
        for name, value in vars(base).items()
        if not name.startswith("__") and not hasattr(value, "__get__")
    }


def _attributes(thing: object) -> dict[str, Any]:
    names = [*getattr(thing, "__mypyc_attrs__", ()), *getattr(thing, "__dict__", ())]
    for kind in type(thing).__mro__:
        if "__slots__" in vars(kind):  # by descriptor, since a private slot's name is mangled
            names += [k for k, v in vars(kind).items() if isinstance(v, MemberDescriptorType)]
    return {name: getattr(thing, name, MISSING) for name in names if not name.startswith("__")}
