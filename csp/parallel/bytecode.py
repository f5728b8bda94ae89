"""What a function's code refers to, read from its instructions."""

import dis
import functools
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple


class Uses(NamedTuple):
    paths: list[list[str]]  # a global's name, and the attributes that are taken from it at once
    imports: list[tuple[str, Any, int]]  # the module, the names and the number of leading dots
    attributes: set[str]

    def names(self) -> Iterator[str]:
        """Those of globals, of attributes and of what is imported from modules."""
        yield from (path[0] for path in self.paths)
        yield from self.attributes
        yield from (name for _, names, _ in self.imports for name in names or ())


@functools.lru_cache(maxsize=256)
def uses_of(code: CodeType) -> Uses:
    uses = Uses([], [], set())
    path: list[str] = []
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for place, step in enumerate(steps):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            path.append(step.argval)
            uses.attributes.add(step.argval)
            continue
        path = []
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            path.append(step.argval)
            uses.paths.append(path)
        elif step.opname == "IMPORT_NAME":
            uses.imports.append((step.argval, steps[place - 1].argval, steps[place - 2].argval))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner = uses_of(constant)
            uses.paths.extend(inner.paths)
            uses.imports.extend(inner.imports)
            uses.attributes.update(inner.attributes)
    return uses
