"""Tells from a function's code whether it answers quickly whatever values it is given.

A predicate may rely on other rules to keep it from values on which it would loop for ever. The
solver asks about combinations that the search has not reached only if it sees no way for that.
"""

import builtins
import dis
from functools import lru_cache
from types import CodeType, FunctionType, MethodType, ModuleType

# Built-in functions and methods that take no longer than their arguments are long.
HARMLESS = frozenset(
    """abs all any bool divmod enumerate float frozenset int len list map max min ord
    reversed round set sorted str sum tuple zip count endswith get index intersection isdisjoint
    issubset issuperset items join keys startswith union values""".split()  # noqa: SIM905
)
# Steps by which a function could tell the symbols of `tracing.py` from integers, or keep state.
REFUSED = {"IS_OP", "MATCH_CLASS", "PUSH_EXC_INFO", "STORE_ATTR", "STORE_GLOBAL", "STORE_SUBSCR"}
REFUSED |= {"STORE_SLICE", "DELETE_ATTR", "DELETE_GLOBAL", "DELETE_SUBSCR"}
DEEPEST_CALL = 3  # which also ends the look at a recursive function


def is_quick(function: object) -> bool:
    """Whether it loops only over data, and calls only quick functions."""
    return data_if_quick(function) is not None


def data_if_quick(function: object) -> list[object] | None:
    """The objects that a quick function can reach, other than functions."""
    data: list[object] = []
    return data if _collect(function, data, 0) else None


def _collect(thing: object, data: list[object], depth: int) -> bool:
    attributes: dict[str, object] = {}
    if isinstance(thing, MethodType):
        data.append(thing.__self__)
        attributes = getattr(thing.__self__, "__dict__", {})
        thing = thing.__func__
    if not isinstance(thing, FunctionType):
        if callable(thing):
            return any(thing is getattr(builtins, name, None) for name in HARMLESS)
        data.append(thing)
        return not isinstance(thing, ModuleType)
    names = _names_if_bounded(thing.__code__)
    if names is None or depth > DEEPEST_CALL:
        return False
    used = [*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values()]
    try:
        used += [cell.cell_contents for cell in thing.__closure__ or ()]
    except ValueError:  # a variable of the enclosing function has no value yet
        return False
    for name, is_global in names:
        known = thing.__globals__ if is_global else attributes
        if name in known:
            used.append(known[name])
        elif name not in HARMLESS:
            return False
    return all(_collect(each, data, depth + 1) for each in used)


@lru_cache(maxsize=256)
def _names_if_bounded(code: CodeType) -> frozenset[tuple[str, bool]] | None:
    """The names that the code uses, each with whether it is a global or else an attribute. None if
    it has a `while` loop, a power or shift by a variable, or a refused step."""
    steps = list(dis.get_instructions(code))
    names: set[tuple[str, bool]] = set()
    loop_starts: set[int] = set()
    for before, step in zip([steps[0], *steps], steps, strict=False):
        if step.opname in REFUSED or step.opname.startswith("IMPORT"):
            return None
        if step.opname == "STORE_DEREF" and step.argval in code.co_freevars:
            return None
        if step.opname == "FOR_ITER":
            loop_starts |= {step.offset, before.offset}  # a long loop starts with a prefix
        elif "BACKWARD" in step.opname and step.argval not in loop_starts:
            return None
        elif step.opname == "BINARY_OP" and step.argrepr.startswith(("**", "<<")):
            if before.opname not in ("LOAD_CONST", "LOAD_SMALL_INT"):
                return None
        elif step.opcode in dis.hasname:
            names.add((step.argval, step.opname == "LOAD_GLOBAL"))
        elif isinstance(step.argval, CodeType):
            if (inner := _names_if_bounded(step.argval)) is None:
                return None
            names |= inner
    return frozenset(names)
