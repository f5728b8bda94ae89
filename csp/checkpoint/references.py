"""What a function's code refers to, and which library code may be known by its name alone."""

import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from csp.parallel.bytecode import uses_of

# Libraries whose results follow from their arguments, apart from what OUTSIDE lists.
KNOWN = frozenset(
    {"abc", "array", "bisect", "builtins", "calendar", "cmath", "collections", "contextlib"}
    | {"copy", "copyreg", "csp", "dataclasses", "datetime", "decimal", "enum", "fractions"}
    | {"functools", "hashlib", "heapq", "itertools", "json", "math", "numbers", "numpy"}
    | {"operator", "re", "reprlib", "statistics", "string", "struct", "textwrap", "types"}
    | {"typing", "unicodedata", "warnings", "zlib", "__future__"}
)
OUTSIDE = frozenset(
    {"builtins", "builtins.__import__", "builtins.eval", "builtins.exec", "builtins.globals"}
    | {"builtins.hash", "builtins.id", "builtins.input", "numpy.fromfile", "numpy.genfromtxt"}
    | {"numpy.load", "numpy.loadtxt", "numpy.memmap"}
)
HARMLESS = frozenset({"time.sleep"})
CLOCKS = frozenset({"now", "today", "utcnow"})
IMMUTABLE_TYPE, HEAP_TYPE = 1 << 8, 1 << 9  # of a class's __flags__


class Unidentified(Exception):
    """Something may behave differently next time, and nothing would show it."""


def _is_standard(module: str) -> bool:
    """Whether it is of the standard library, and not a user's file of the same name."""
    top = module.partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    is_elsewhere = file.endswith(".py") and not file.startswith(os.path.dirname(os.__file__))
    return top in sys.stdlib_module_names and not is_elsewhere


def is_known(module: object) -> bool:
    if not isinstance(module, str) or module.startswith("numpy.random"):
        return False
    top = module.partition(".")[0]
    return top in ("csp", "numpy") or (_is_standard(top) and (top in KNOWN or top[1:] in KNOWN))


def _is_users_function(thing: object) -> bool:
    module = thing.__globals__.get("__name__") if isinstance(thing, types.FunctionType) else None
    return module in sys.modules and not is_known(module) and not _is_standard(str(module))


def patches(thing: object) -> list[tuple[str, object]]:
    """The methods that the user has put into a library's class."""
    members = vars(thing) if isinstance(thing, type) else {}
    return [(name, members[name]) for name in sorted(members) if _is_users_function(members[name])]


def known_name(thing: Any) -> str | None:
    """The name of a library's module, class or function. Refuses impure ones, like `time`."""
    if isinstance(thing, types.ModuleType):
        module = name = thing.__name__
    elif callable(thing) and (isinstance(thing, type) or is_known(type(thing).__module__)):
        module = getattr(thing, "__module__", None) or type(thing).__module__
        path = getattr(thing, "__qualname__", None) or getattr(thing, "__name__", "")
        found: object = sys.modules.get(module)
        for step in path.split("."):
            found = getattr(found, step, None)
        is_core_type = isinstance(thing, type) and not thing.__flags__ & HEAP_TYPE
        if found is not thing and not (is_core_type and module == "builtins"):
            return None
        if is_known(module) and _is_users_function(thing):  # a patch, under `functools.wraps`
            return None
        name = f"csp.{path}" if module.partition(".")[0] == "csp" else f"{module}.{path}"
    else:
        return None
    if name in HARMLESS or (is_known(module) and name not in OUTSIDE):
        return name
    if _is_standard(module) or module.startswith("numpy"):
        raise Unidentified(f"{name}, which may depend on more than its arguments")
    return None


def references(function: types.FunctionType, attributes: set[str]) -> Iterator[object]:
    """The globals, builtins and modules that it uses. Adds the `attributes` that it reads."""
    uses = uses_of(function.__code__)
    attributes |= uses.attributes
    untyped: Any = function  # `__builtins__` is missing from some versions of its stubs
    scopes = (function.__globals__, untyped.__builtins__)
    for name, *steps in uses.paths:
        found = [scope[name] for scope in scopes if name in scope][:1]
        for step in steps if found else ():
            if step in CLOCKS and getattr(found[0], "__module__", None) == "datetime":
                raise Unidentified(f"the clock, through {step}()")
            if not isinstance(found[0], types.ModuleType):
                break
            # Only the attributes that the code reads from a module count, not the whole module.
            found = [getattr(found[0], step, None)]
        is_for_hashing = function.__name__ == "__hash__" and any(
            each is hash or each is id for each in found
        )
        yield () if is_for_hashing else tuple(found)
    for module, names, level in uses.imports:
        try:
            yield __import__(module, function.__globals__, None, names, level)
        except ImportError:
            yield None
