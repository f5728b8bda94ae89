"""Rebuilds the user's code and sets on a worker, where pickle's own copies would differ."""

import builtins
import functools
from collections.abc import Callable, Iterator
from itertools import chain
from types import CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from csp._override import override
from csp.engine.errors import ModelError

Imports = dict[tuple[str, Any, int], ModuleType]  # by the module, names and level in the statement
Members = tuple[dict[str, Any], dict[str, str]]  # those sent, and why each other one was not
Fill = Callable[[Any, Any], object]  # cloudpickle's way to give an object its state

# The names of the attributes that the last job set in each class.
_given: WeakKeyDictionary[type, set[str]] = WeakKeyDictionary()


class Importer:
    """Answers an `import` inside a function with the module that was sent along."""

    def __init__(self) -> None:
        self.sent: Imports = {}

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        sent = self.sent.get((name, tuple(fromlist or ()), level))
        return sent or __import__(name, globals, locals, fromlist, level)


def new_module(name: str) -> ModuleType:
    """An empty module outside `sys.modules`, so that a worker keeps none of it for a later job."""
    module = ModuleType(name)
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": Importer()}
    return module


def fill_module(module: ModuleType, state: Members) -> None:
    members, unsent = state
    fallback = members.get("__getattr__")

    def missing(name: str) -> Any:
        if name in unsent:
            raise ModelError(
                f"{module.__name__}.{name} cannot be sent to other processes: {unsent[name]}"
            )
        return fallback(name) if fallback else object.__getattribute__(module, name)

    vars(module).update(members, __getattr__=missing)


def new_function(
    module: ModuleType, code: CodeType, names: dict[str, Any], *details: Any
) -> FunctionType:
    vars(module).update(names)
    return FunctionType(code, vars(module), *details)


def fill_function(function: FunctionType, state: tuple[Fill, Any, Imports]) -> None:
    fill, contents, imports = state
    ours = function.__globals__["__builtins__"]
    ours["__import__"].sent.update(imports)
    fill(function, contents)
    function.__globals__["__builtins__"] = ours  # cloudpickle has put Python's in their place


def new_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def fill_class(kind: type, state: tuple[Fill, Any]) -> None:
    """cloudpickle reuses the class of an earlier job, so what that job gave it is taken away."""
    fill, contents = state
    for name in _given.get(kind, set()) - contents[0].keys():
        delattr(kind, name)
    fill(kind, contents)
    _given[kind] = contents[0].keys() & vars(kind).keys()


class InOrder:
    """Makes a set iterate as the driver's does, whatever the worker's hashes of its members are."""

    order: tuple[Any, ...] = ()

    def __iter__(self: Any) -> Iterator[Any]:
        return chain(filter(self.__contains__, self.order), self.difference(self.order))

    @override
    def __repr__(self) -> str:
        members = "{" + ", ".join(map(repr, self)) + "}"
        return members if isinstance(self, set) else f"frozenset({members})"


class SetInOrder(InOrder, set[Any]):
    pass


class FrozenSetInOrder(InOrder, frozenset[Any]):
    pass


def fill_set(members: SetInOrder, order: tuple[Any, ...]) -> None:
    members.update(order)
    members.order = order


def new_frozenset(order: tuple[Any, ...]) -> frozenset[Any]:
    if tuple(plain := frozenset(order)) == order:
        return plain
    members = FrozenSetInOrder(order)
    members.order = order
    return members
