"""Pickles the user's code and data as they now are. A worker that imported them afresh would miss
what has been set in them since, and its objects would not be the ones in the model."""

import functools
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle

from csp._override import override
from csp.parallel import replicas
from csp.parallel.bytecode import uses_of
from csp.parallel.expectations import Survey

CACHED = type(functools.cache(len))
LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}


class Recipe:
    """Unpickles as the parts of a `__reduce__` say."""

    def __init__(self, *parts: Any) -> None:
        self.parts = parts

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return self.parts


class ByValue(cloudpickle.Pickler):  # type: ignore[misc]
    """A pickler that sends the user's modules whole, and shows `survey` everything that it sends.

    `select` chooses which members of such a module go.
    """

    def __init__(self, survey: Survey, select: Callable[[ModuleType], replicas.Members]) -> None:
        self.output = BytesIO()
        super().__init__(self.output)
        self.survey, self.select = survey, select
        self.recipes: dict[int, tuple[Recipe, object]] = {}  # holds the object, to keep its id

    def persistent_id(self, thing: Any) -> Recipe | None:
        """Note strings, and keep the order of sets. Pickle calls no other hook for those types."""
        kind = type(thing)
        if kind is str:
            self.survey.strings.add(thing)
        elif (kind is set or kind is frozenset) and len(thing) > 1:
            if kind is frozenset:
                return self._once(thing, replicas.new_frozenset, (tuple(thing),))
            state = (tuple(thing), None, None, replicas.fill_set)
            return self._once(thing, replicas.SetInOrder, (), *state)
        return None

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if kind is ModuleType and self.survey.is_own(thing.__name__):
            shell = self._namespace(vars(thing))
            return _same, (shell,), self.select(thing), None, None, replicas.fill_module
        if issubclass(kind, PurePath) and kind.__module__.startswith("pathlib"):
            return kind, (str(thing),)  # as one string, so that the survey sees the whole path
        if kind is CACHED and self._is_users(thing):
            return replicas.new_cache, (thing.__wrapped__, thing.cache_parameters()), vars(thing)
        if kind is functools.cached_property:  # it holds a lock in Python 3.11
            return kind, (thing.func,), {"attrname": thing.attrname}
        if kind in LOCKS and self._is_in_a_module(thing):  # as an import would, make a new one
            return LOCKS[kind], ()
        if kind is WeakKeyDictionary:  # as `functools.singledispatch` has
            return kind, (), None, None, iter(list(thing.items()))
        recipe = super().reducer_override(thing)
        if recipe is NotImplemented or len(recipe) < 6:
            self.survey.add_named(thing)
            return recipe
        make, arguments, contents, _, _, fill = recipe
        if kind is FunctionType:
            self.survey.add_sent(thing)
            arguments = (self._namespace(thing.__globals__), *arguments)
            state: Any = (fill, contents, _imports(thing))
            return replicas.new_function, arguments, state, None, None, replicas.fill_function
        state = (fill, contents)
        return make, arguments, state, None, None, replicas.fill_class

    def _is_users(self, cached: Any) -> bool:
        """Whether a cached function must be sent, since a worker cannot import it."""
        module = sys.modules.get(cached.__module__)
        is_in_library = getattr(module, getattr(cached, "__name__", ""), None) is cached
        return not is_in_library or self.survey.is_own(cached.__module__)

    def _is_in_a_module(self, thing: object) -> bool:
        modules = (sys.modules[name] for name in self.survey.own)
        return any(member is thing for module in modules for member in vars(module).values())

    def _once(self, thing: object, *parts: Any) -> Recipe:
        """The same recipe each time, so that what is shared here is shared on the worker."""
        return self.recipes.setdefault(id(thing), (Recipe(*parts), thing))[0]

    def _namespace(self, names: dict[str, Any]) -> Recipe:
        """A module that starts empty, and whose functions have its members as their globals."""
        return self._once(names, replicas.new_module, (names.get("__name__") or "",))


def _same(module: ModuleType) -> ModuleType:
    return module


def _imports(function: FunctionType) -> replicas.Imports:
    """The modules that a function's `import` statements give. A failing one is left out."""
    found: replicas.Imports = {}
    for name, names, level in uses_of(function.__code__).imports:
        with suppress(Exception):
            module = __import__(name, function.__globals__, None, names, level)
            found[name, names or (), level] = module
    return found
