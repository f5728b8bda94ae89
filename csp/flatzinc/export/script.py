"""The text of a FlatZinc file, put together from a flat program's variables."""

from collections.abc import Iterable
from typing import Any

from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.flatzinc.export.identifiers import Identifiers
from csp.lowering.ranges import check_range

OUTPUT = " :: output_var"
TYPES = {"int": "int", "int|bool": "int", "bool": "bool", "set": "set of int"}


class Script:
    """FlatZinc has no views, and keeps Booleans apart from integers. So a flat variable gets a name
    for each way in which it is used, and constraints tie those together."""

    def __init__(self, program: Program, identifiers: Identifiers) -> None:
        self.program, self.identifiers = program, identifiers
        self.predicates: dict[str, str] = {}
        self.declarations: list[str] = []
        self.constraints: list[str] = []
        self.integers: dict[tuple[FlatVar, int, int], str] = {}  # by root, scale and offset
        self.booleans: dict[tuple[FlatVar, int, int], str] = {}

    def lines(self) -> list[str]:
        return [*self.predicates.values(), *self.declarations, *self.constraints]

    def declare(self, x: FlatVar, name: str, is_boolean: bool, annotation: str) -> str:
        """Give a name to `x`. A view or the other type must then be tied to it."""
        kind, value = domain_text(x), ""
        if is_boolean:
            kind, value = "bool", f" = {self.boolean(x)}" if x.is_fixed() else ""
        self.declarations.append(f"var {kind}: {name}{annotation}{value};")
        (self.booleans if is_boolean else self.integers)[_key(x)] = name
        return name

    def introduce(self, x: FlatVar, is_boolean: bool) -> str:
        return self.declare(x, self.identifiers.new("aux"), is_boolean, " :: var_is_introduced")

    def integer(self, x: FlatVar) -> str:
        if x.is_fixed():
            return self.text(x.least())
        root, scale, offset = key = _key(x)
        if key not in self.integers:
            name = self.introduce(x, False)
            if (scale, offset) != (1, 0):
                self.post("int_lin_eq", [1, -scale], [name, self.integer(root)], offset)
            elif key in self.booleans:
                self.post("bool2int", self.booleans[key], name)
        return self.integers[key]

    def boolean(self, x: FlatVar) -> str:
        if x.is_fixed():
            return "true" if x.least() else "false"
        root, scale, offset = key = _key(x)
        if key not in self.booleans:
            name = self.introduce(x, True)
            if (scale, offset) == (-1, 1):
                self.post("bool_not", self.boolean(root), name)
            elif (scale, offset) != (1, 0) or key in self.integers:
                self.post("bool2int", name, self.integer(x))
        return self.booleans[key]

    def text(self, value: Any) -> str:
        """An argument. A flat variable stands as an integer, and a string for itself."""
        if isinstance(value, FlatVar):
            return self.integer(value)
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(self.text, value))}]"
        if isinstance(value, set):
            return set_text(sorted(value))
        if isinstance(value, str):
            return value
        check_range(value, value, "a number in it")
        return str(value).lower()  # for True and False

    def post(self, name: str, *arguments: Any, annotation: str = "") -> None:
        listed = ", ".join(map(self.text, arguments))
        self.constraints.append(f"constraint {name}({listed}){annotation};")

    def declare_predicate(self, name: str, signature: list[str]) -> None:
        """`signature` is as in a `FLATZINC` entry."""
        parameters = [
            f"{'array [int] of ' * kind.endswith('[]')}{'var ' * kind.startswith('$')}"
            f"{TYPES[kind.strip('$[]')]}: a{place}"
            for place, kind in enumerate(signature, start=1)
        ]
        self.predicates[name] = f"predicate {name}({', '.join(parameters)});"


def _key(x: FlatVar) -> tuple[FlatVar, int, int]:
    return x.root(), x.scale, x.offset


def domain_text(x: FlatVar) -> str:
    if max(-x.least(), x.most()) > INTEGER_LIMIT:
        return "int"  # it is defined by others, and the reader works out what bounds it can
    if x.parent is None and x.values is not None:
        return set_text(x.members())
    return f"{x.least()}..{x.most()}"


def set_text(members: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, members)) + "}"


def comment(text: str) -> str:
    return "% " + "".join(char if char.isprintable() else " " for char in text)
