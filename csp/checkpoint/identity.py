"""Digests of Python objects that agree between processes, and differ when behaviour could.

A value, such as a tuple, is digested from its parts. Anything else can be shared, changed or part
of a cycle, so it is known by a number, in order of first mention, and described once, later.
"""

import copyreg
import enum
import functools
import hashlib
import inspect
import sys
import types
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from csp.checkpoint.references import (
    HEAP_TYPE,
    IMMUTABLE_TYPE,
    Unidentified,
    is_known,
    known_name,
    patches,
    references,
)
from csp.expressions.values import Bag, Widened
from csp.expressions.variables import Var

Describers = Mapping[type, Callable[[Any], Sequence[object]]]


ATOMS: dict[type, Callable[[Any], str]] = {
    int: hex,
    str: ascii,
    **dict.fromkeys([bool, float, Widened, complex, bytes, range, type(None), type(...)], repr),
    type(NotImplemented): repr,
}
VALUES: Describers = {
    tuple: lambda items: ("tuple", *items),
    Bag: lambda items: ("bag", *items),
    frozenset: lambda items: ("frozenset", *_in_order(items)),
    slice: lambda s: ("slice", s.start, s.stop, s.step),
    types.MethodType: lambda m: ("method", m.__func__, m.__self__),
    types.MethodWrapperType: lambda m: ("method", m.__name__, m.__self__),
    types.MethodDescriptorType: lambda m: ("method of", m.__name__, m.__objclass__),
    types.WrapperDescriptorType: lambda m: ("method of", m.__name__, m.__objclass__),
    staticmethod: lambda m: ("staticmethod", m.__func__),
    classmethod: lambda m: ("classmethod", m.__func__),
    property: lambda p: ("property", p.fget, p.fset, p.fdel),
    functools.cached_property: lambda p: ("cached_property", p.func),
    type(functools.cache(len)): lambda f: ("cache", f.__wrapped__),
    types.CodeType: lambda c: (
        *("code", sys.implementation.cache_tag, c.co_code, c.co_exceptiontable, c.co_consts),
        *(
            c.co_names,
            c.co_varnames,
            c.co_cellvars,
            c.co_freevars,
            c.co_flags & ~inspect.CO_NESTED & 0x3FF,
        ),
        *(c.co_argcount, c.co_posonlyargcount, c.co_kwonlyargcount),
    ),
}
# What an instance holds besides its attributes, by the nearest base class that is written in C.
CONTENTS: Describers = {
    object: lambda _: (),
    int: lambda number: (int.__int__(number),),
    float: lambda number: (float.__float__(number),),
    str: lambda text: (str.__str__(text),),
    bytearray: lambda data: (bytes(data),),
    tuple: lambda items: (*tuple.__iter__(items),),
    list: lambda items: (*list.__iter__(items),),
    set: lambda items: (frozenset(items),),
    frozenset: lambda items: (frozenset(items),),
    dict: lambda items: [part for item in dict.items(items) for part in item],
    types.MappingProxyType: lambda items: (*items.items(),),
    type({}.keys()): tuple,
    type({}.values()): tuple,
    type({}.items()): tuple,
}
# Entries of a class that say where it was written, or that Python fills in as it runs.
BOOKKEEPING = frozenset(
    {"__module__", "__doc__", "__firstlineno__", "__static_attributes__", "__slotnames__"}
    | {"__annotations__", "__annotate_func__", "__annotations_cache__", "_abc_impl"}
    | {"__orig_bases__", "__orig_class__", "__parameters__", "__type_params__"}
    | {"__dataclass_params__", "_value2member_map_", "_inverted_", "_sort_order_"}
)
SLOTS = (types.MemberDescriptorType, types.GetSetDescriptorType)


class Digests:
    """`add` things, then read `whole`."""

    def __init__(self, keeps_order: bool) -> None:
        self.whole = hashlib.sha256()
        self.attributes_read: set[str] = set()  # by any code that was met
        self.libraries: set[str] = set()  # that were met, and count by name
        self._unordered = (frozenset,) if keeps_order else (frozenset, Bag)
        self._known: dict[int, tuple[str, object]] = {}  # holds the object, to keep its id taken
        self._numbered = 0
        self._undescribed: deque[tuple[object, str]] = deque()
        self._user = "it"  # what is being described, for errors

    def add(self, root: object) -> None:
        self.whole.update(self._digest(root).encode())
        while self._undescribed:
            thing, self._user = self._undescribed.popleft()
            try:
                self.whole.update(self._digest(tuple(self._object_parts(thing))).encode())
            except Unidentified as error:
                raise Unidentified(f"{self._user} uses {error}") from None

    def value_parts(self, thing: Any) -> Sequence[object] | None:
        if (describe := VALUES.get(type(thing))) is not None:
            return describe(thing)
        if isinstance(thing, types.BuiltinMethodType):
            owner = thing.__self__
            if not isinstance(owner, types.ModuleType | None):
                return "method", thing.__name__, owner
        return None

    def attributes(self, thing: object) -> dict[str, object]:
        return _attributes(thing)

    def _digest(self, root: object) -> str:
        result: list[str] = []
        path: list[tuple[object, Iterator[object], list[str]]] = [(None, iter([root]), result)]
        while True:
            thing, rest, texts = path[-1]
            for part in rest:
                if (spell := ATOMS.get(type(part))) is not None:
                    texts.append(spell(part))
                elif (known := self._known.get(id(part))) is not None:
                    texts.append(known[0])
                elif (parts := self.value_parts(part)) is not None:
                    path.append((part, iter(parts), []))
                    break
                else:
                    texts.append(self._number(part))
            else:
                path.pop()
                if not path:
                    return result[0]
                if type(thing) in self._unordered:
                    texts.sort()
                digest = "#" + hashlib.sha256("\n".join(texts).encode()).hexdigest()[:40]
                self._known[id(thing)] = digest, thing
                path[-1][2].append(digest)

    def _number(self, thing: object) -> str:
        self._numbered += 1
        self._known[id(thing)] = f"@{self._numbered}", thing
        self._undescribed.append((thing, self._user))
        return f"@{self._numbered}"

    def _object_parts(self, thing: Any) -> Sequence[object]:
        if (name := known_name(thing)) is not None:
            self.libraries.add(name.partition(".")[0])
            return "library", name, *patches(thing)
        if isinstance(thing, types.FunctionType):
            return self._function_parts(thing)
        if isinstance(thing, types.ModuleType):
            self._user = f"the module {thing.__name__}"
            names = [name for name in vars(thing) if name[:2] != "__" or name == "__getattr__"]
            return "module", *((name, vars(thing)[name]) for name in sorted(names))
        if isinstance(thing, type):
            return self._class_parts(thing)
        attributes = sorted(self.attributes(thing).items())
        return "instance", type(thing), tuple(_contents(thing)), *attributes

    def _function_parts(self, function: types.FunctionType) -> Sequence[object]:
        code = function.__code__
        if is_known(function.__globals__.get("__name__")):  # a decorator's wrapper, say
            body: tuple[object, ...] = (function.__globals__["__name__"], code.co_qualname)
        else:
            self._user = f"{code.co_qualname} ({code.co_filename}, line {code.co_firstlineno})"
            body = (code, *references(function, self.attributes_read))
        cells = tuple(map(_cell_contents, function.__closure__ or ()))
        keywords = tuple((function.__kwdefaults__ or {}).items())
        return "function", body, cells, function.__defaults__, keywords, *vars(function).items()

    def _class_parts(self, kind: type) -> Sequence[object]:
        if _is_native(kind):
            raise Unidentified(f"{kind.__module__}.{kind.__name__}, which is not written in Python")
        self._user = f"the class {kind.__name__}"
        entries = {k: v for k, v in vars(kind).items() if not isinstance(v, SLOTS)}
        if "__dataclass_fields__" in entries:
            entries["__dataclass_fields__"] = tuple(entries["__dataclass_fields__"])
        kept = [(key, entries[key]) for key in sorted(entries.keys() - BOOKKEEPING)]
        return "class", kind.__name__, type(kind), kind.__bases__, *kept


def _attributes(thing: object) -> dict[str, object]:
    """All of them, whatever the class's own `__getstate__` would leave out."""
    state: Any = object.__getstate__(thing)
    own, slots = state if isinstance(state, tuple) else (state, None)
    return {k: v for k, v in {**(own or {}), **(slots or {})}.items() if k not in BOOKKEEPING}


def _contents(thing: Any) -> Sequence[object]:
    kind = type(thing)
    base = next(each for each in kind.__mro__ if _is_native(each))
    if base in CONTENTS:
        return CONTENTS[base](thing)
    reduce: Any = copyreg.dispatch_table.get(kind) or base.__reduce__
    is_open = is_known(base.__module__) and reduce is not object.__reduce__
    if is_open and not isinstance(thing, Iterator):
        with suppress(TypeError):
            if isinstance(recipe := reduce(thing), tuple):
                return [tuple(part) if isinstance(part, Iterator) else part for part in recipe]
    what = getattr(thing, "__name__", None) or "an object"
    raise Unidentified(f"{what} of type {kind.__module__}.{kind.__name__}, whose state is hidden")


@functools.lru_cache(maxsize=256)
def _is_native(kind: type) -> bool:
    """Whether it is written in C, and so may have state and behaviour that cannot be seen."""
    if (kind.__module__, kind.__name__) in [("csp.engine.domain", "Domain"), ("typing", "Generic")]:
        return False  # these have no state, compiled or not
    is_made_by_class_statement = kind.__flags__ & (HEAP_TYPE | IMMUTABLE_TYPE) == HEAP_TYPE
    methods = (types.MethodDescriptorType, types.WrapperDescriptorType)
    return not is_made_by_class_statement or any(
        (isinstance(entry, methods) and entry.__objclass__ is kind)
        or (key == "__new__" and getattr(entry, "__self__", None) is kind)
        for key, entry in vars(kind).items()
    )


def _cell_contents(cell: types.CellType) -> tuple[object, ...]:
    try:
        return (cell.cell_contents,)
    except ValueError:  # not assigned yet
        return ()


def _in_order(members: Iterable[object]) -> list[object]:
    """A set's members in an order that no hash seed or address affects, to be numbered in."""
    members = list(members)
    by_sketch = {_sketch(member, 4): member for member in members}
    if len(by_sketch) < len(members):
        raise Unidentified("a set of objects that look alike, where a list would have an order")
    return [by_sketch[sketch] for sketch in sorted(by_sketch)]


def _sketch(thing: Any, depth: int) -> str:
    if (spell := ATOMS.get(type(thing))) is not None:
        return spell(thing)
    if isinstance(thing, tuple | frozenset):
        items = [_sketch(item, depth) for item in thing]
        return f"({','.join(items if isinstance(thing, tuple) else sorted(items))})"
    if isinstance(thing, Var):
        return f"var {thing.index}"
    if isinstance(thing, type | types.FunctionType | types.BuiltinFunctionType | enum.Enum):
        return f"{type(thing).__name__} {getattr(thing, '__qualname__', None) or thing!r}"
    if is_known(type(thing).__module__) and " at 0x" not in (text := repr(thing)):
        return text
    attributes = _attributes(thing) if depth else {}
    parts = [f"{key}={_sketch(attributes[key], depth - 1)}" for key in sorted(attributes)]
    return f"{type(thing).__name__}({','.join(parts)})"
