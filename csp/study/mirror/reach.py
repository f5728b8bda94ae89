"""Snapshots of all the mutable state that a call of a plain function can reach."""

from __future__ import annotations

import dis
import inspect
import sys
from collections import UserList
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from io import IOBase
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from csp._override import override
from csp.study.brief import Mention
from csp.study.snapshots import MISSING, Copier, Snapshot, class_state, defines, own_state

# An owner and a name. The owner is an object's path with a final dot, or "" for a variable.
Key = tuple[str, str]
ATOMS = frozenset({int, bool, str, bytes, type(None)})
# The modules of the standard library whose objects are compared. Other objects, such as loggers and
# locks, change their own state whatever the search does.
HOLDS_USERS_DATA = frozenset({"builtins", "types", "argparse", "queue", "collections"})
CACHE_METHODS = ("cache_clear", "cache_info", "cache_parameters")
WRAPPERS_OWN = frozenset({"log", "replay", "verdict", "_ignored", *CACHE_METHODS})
# Methods that Python's syntax calls, so that their names do not appear in the calling code.
UNNAMED = (
    "__setitem__",
    "__delitem__",
    "__call__",
    "__enter__",
    "__exit__",
    "__iadd__",
    "__isub__",
)
LONG = "<too long to copy>"
MEMBER = "{…}"  # in a path, stands for a member of a set or a key of a dictionary


class Reach(Copier):
    """The arguments of a call, and the closure variables and globals that its function names.

    The user's helpers and methods that it names are followed, since they act on its behalf.
    Objects keep the names that they had in an `earlier` snapshot, even if they have moved.
    The `long` variables are lists of results and memos, which are not copied.
    """

    def __init__(
        self,
        function: FunctionType,
        arguments: Mapping[str, Any],
        ignore: Set[str],
        long: Set[Key],
        earlier: Reach | None = None,
    ) -> None:
        super().__init__(sys.maxsize, ())
        self.copies: Snapshot = {}
        self.live: dict[Key, Any] = {}  # the values themselves, even ignored ones, for the replay
        self.arguments = arguments
        self.owners = {""}
        self.ignored: set[str] = set()
        self.ignore = set(ignore)
        self._home = function.__globals__
        self._earlier = earlier.named if earlier else {}
        # For each variable's name, the closure cell or the globals that hold it; None for an
        # argument.
        self._variables: dict[str, object] = dict.fromkeys(arguments)
        self._followed: set[FunctionType] = set()
        # The methods to follow: these, and later every name that the followed code uses.
        self._words = set(UNNAMED)
        self._members: int = earlier._members if earlier else 0
        self._classes: set[type] = set()
        self._kinds: dict[str, str] = {}
        self.waiting.append(("", dict(arguments)))
        self._follow(function)
        while self.waiting:
            owner, attributes = self.waiting.popleft()
            self.owners.add(owner)
            for name, value in attributes.items():
                self.live[owner, name] = value
                if (owner, name) in long:
                    self.copies[owner, name] = LONG
                elif not self._is_ignored(owner, name):
                    self.copies[owner, name] = self.copy(value, owner + name)
            if not self.waiting:
                self._follow_methods()
        if len(self.ignore) > len(ignore):  # a mirrored helper has added its own
            self.copies = {k: v for k, v in self.copies.items() if not self._is_ignored(*k)}
        self.ignored = {"".join(key) for key in self.live if key not in self.copies}

    def _is_ignored(self, owner: str, name: str) -> bool:
        return not self.ignore.isdisjoint((name, owner + name, self._kinds.get(owner, "") + name))

    @override
    def copy(self, value: Any, path: str, within: tuple[int, ...] = ()) -> Any:
        kind = type(value)
        if kind in ATOMS:
            return value
        if kind in (list, tuple, set) and ATOMS.issuperset(map(type, value)):
            return frozenset(value) if kind is set else kind(value)
        if isinstance(value, type | ModuleType | FunctionType):
            return self.name(value, path)
        if isinstance(value, list | dict | set) and getattr(value, "__dict__", None):
            self.name(value, path)  # a subclass, with attributes beside its items
        if isinstance(value, UserList):
            value = value.data
        elif hasattr(kind, "to_numpy"):  # a data frame
            value = value.to_numpy()
        copied = super().copy(value, path, within)
        if isinstance(value, Set | Mapping):
            for member in value:  # such as the nodes of a graph, with their marks
                if type(member) not in ATOMS and id(value) not in within:
                    self.copy(member, path + MEMBER, (*within, id(value)))
        if isinstance(copied, dict) and self.ignore:
            for key in [key for key in copied if f"{path}[{key!r}]" in self.ignore]:
                del copied[key]
        return tuple(copied) if isinstance(value, tuple) and isinstance(copied, list) else copied

    @override
    def name(self, value: Any, path: str) -> Any:
        if id(value) not in self.named:
            attributes = self._state_of(value)
            if attributes is None:
                has_equality = defines(value, "__eq__")
                return value if has_equality else f"<{getattr(value, '__name__', 'object')}>"
            if id(value) in self._earlier:
                path = self._earlier[id(value)][0]
            elif MEMBER in path.rpartition(".")[2]:
                # A set's members have no index, so number them to tell a new one from an old one.
                self._members += 1
                path += f"#{self._members}" * (self._members > 1)
            while f"{path}." in self._kinds:
                path += "'"
            self.named[id(value)] = path, value
            self._kinds[f"{path}."] = f"{type(value).__name__}."
            self.waiting.append((f"{path}.", attributes))
        mention = Mention(f"<{self.named[id(value)][0]}>")
        mention.thing = value
        return mention

    def _state_of(self, thing: Any) -> dict[str, Any] | None:
        """An object's attributes, or None if the audit does not look into its kind."""
        if isinstance(thing, ModuleType):
            if is_library(thing.__name__):
                return None
            return {name: value for name, value in vars(thing).items() if name in self._words}
        if isinstance(thing, type):
            if is_library(thing.__module__) and thing.__module__ != self._home_name():
                return None
            self._classes.add(thing)
            return class_state(thing)
        if isinstance(thing, MethodType):
            return {"__self__": thing.__self__, "__func__": thing.__func__}
        if isinstance(thing, partial):
            return {"func": thing.func, "args": thing.args, "keywords": thing.keywords}
        if inspect.isbuiltin(thing):  # such as `push = path.append`
            return {"__self__": thing.__self__}
        if inspect.isroutine(thing):
            return self._state_of_function(thing)
        package = type(thing).__module__.partition(".")[0]
        is_standard = package in sys.stdlib_module_names and package not in HOLDS_USERS_DATA
        if (is_standard and package != self._home_name()) or isinstance(thing, IOBase):
            return None
        if package == "queue" and hasattr(thing, "queue"):
            return {"queue": thing.queue}
        self._classes.add(type(thing))
        state = {
            name: value
            for name, value in own_state(thing).items()
            if not isinstance(getattr(type(thing), name, None), cached_property)
        }
        return state if state or hasattr(thing, "__dict__") else None

    def _state_of_function(self, function: Any) -> dict[str, Any] | None:
        inner = inspect.unwrap(function)
        if not isinstance(inner, FunctionType):
            return None
        if inner.__globals__ is not self._home and is_library(inner.__module__ or ""):
            return None
        self.ignore.update(getattr(function, "_ignored", ()))
        self._follow(inner)
        return {  # such as `solve.calls`
            name: value
            for name, value in getattr(function, "__dict__", {}).items()
            if not name.startswith("__") and name not in WRAPPERS_OWN
        }

    def _home_name(self) -> str:
        # Code that `exec` runs without a `__name__` belongs to the module "builtins".
        return str(self._home.get("__name__", "builtins"))

    def _follow(self, function: FunctionType) -> None:
        if function in self._followed:
            return
        self._followed.add(function)
        named_globals, words = _names(function.__code__)
        self._words |= words
        found: list[tuple[str, object, Any]] = []
        cells = function.__closure__ or ()
        for name, cell in zip(function.__code__.co_freevars, cells, strict=True):
            value = MISSING
            with suppress(ValueError):  # the closure variable is not assigned yet
                value = cell.cell_contents
            found.append((name, cell, value))
        space = function.__globals__
        found += [(name, space, space[name]) for name in named_globals if name in space]
        variables = {}
        for name, place, value in found:
            if self._variables.setdefault(name, place) is place:
                variables[name] = value
            elif name not in self.ignore:  # a helper means another variable by the same name
                variables[f"{name} in {function.__name__}"] = value
        self.waiting.append(("", variables))

    def _follow_methods(self) -> None:
        followed = -1
        while followed != len(self._followed):  # one method may name another
            followed = len(self._followed)
            for kind in sorted(self._classes, key=id):
                for base in kind.__mro__[:-1]:
                    for name, member in vars(base).items():
                        if name not in self._words:
                            continue
                        is_property = isinstance(member, property)
                        for each in (member.fget, member.fset) if is_property else (member,):
                            if inspect.isroutine(each):
                                self._state_of_function(each)


@lru_cache(maxsize=256)
def is_library(module: str) -> bool:
    package = module.partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    is_installed = "site-packages" in file or "dist-packages" in file
    return package in sys.stdlib_module_names or package == "csp" or is_installed


@lru_cache(maxsize=256)
def _names(code: CodeType) -> tuple[tuple[str, ...], frozenset[str]]:
    """The globals that the code names, and all its names, with those of the code nested in it."""
    codes = list(_nested(code))
    instructions = (each for part in codes for each in dis.get_instructions(part))
    named = dict.fromkeys(each.argval for each in instructions if each.opname.endswith("_GLOBAL"))
    return tuple(named), frozenset(name for part in codes for name in part.co_names)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
