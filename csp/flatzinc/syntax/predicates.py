"""The builtins that a file may call: their signatures, and what each one states."""

from collections.abc import Callable
from typing import Any, Final, final

from csp.engine.atom import Relation
from csp.flatzinc.syntax.poster import Poster
from csp.flatzinc.syntax.value_types import parse_type

Post = Callable[[Poster, list[Any]], None]
Declaration = tuple[str, Post]  # a signature, and what posts the constraint of those arguments
FindGlobal = Callable[[str], Declaration | None]

DIFFERENCE: Final = [1, -1]
REVERSED: Final = [-1, 1]
PAIR: Final = [1, 1]

# Each of these also has the forms `_reif` and `_imp`, with one more argument.
RELATIONS: Final[dict[str, Declaration]] = {
    "int_eq": ("$int $int", lambda p, a: p.linear(DIFFERENCE, a, Relation.EQ, 0)),
    "int_ne": ("$int $int", lambda p, a: p.linear(DIFFERENCE, a, Relation.NE, 0)),
    "int_le": ("$int $int", lambda p, a: p.linear(DIFFERENCE, a, Relation.LE, 0)),
    "int_lt": ("$int $int", lambda p, a: p.linear(DIFFERENCE, a, Relation.LE, -1)),
    "int_ge": ("$int $int", lambda p, a: p.linear(REVERSED, a, Relation.LE, 0)),
    "int_gt": ("$int $int", lambda p, a: p.linear(REVERSED, a, Relation.LE, -1)),
    "int_plus": ("$int $int $int", lambda p, a: p.linear([1, 1, -1], a, Relation.EQ, 0)),
    "int_lin_eq": ("int[] $int[] int", lambda p, a: p.linear(a[0], a[1], Relation.EQ, a[2])),
    "int_lin_ne": ("int[] $int[] int", lambda p, a: p.linear(a[0], a[1], Relation.NE, a[2])),
    "int_lin_le": ("int[] $int[] int", lambda p, a: p.linear(a[0], a[1], Relation.LE, a[2])),
    "bool_lin_eq": ("int[] $bool[] $int", lambda p, a: p.sum_to(a[0], a[1], Relation.EQ, a[2])),
    "bool_lin_le": ("int[] $bool[] $int", lambda p, a: p.sum_to(a[0], a[1], Relation.LE, a[2])),
    "bool2int": ("$bool $int", lambda p, a: p.convert(a[0], a[1])),
    "bool_eq": ("$bool $bool", lambda p, a: p.linear(DIFFERENCE, a, Relation.EQ, 0)),
    "bool_ne": ("$bool $bool", lambda p, a: p.linear(PAIR, a, Relation.EQ, 1)),
    "bool_not": ("$bool $bool", lambda p, a: p.linear(PAIR, a, Relation.EQ, 1)),
    "bool_xor": ("$bool $bool", lambda p, a: p.linear(PAIR, a, Relation.EQ, 1)),
    "bool_le": ("$bool $bool", lambda p, a: p.any_of([a[1]], [a[0]])),
    "bool_lt": ("$bool $bool", lambda p, a: p.all_of([a[1]], [a[0]])),
    "bool_or": ("$bool $bool", lambda p, a: p.any_of(a, [])),
    "bool_and": ("$bool $bool", lambda p, a: p.all_of(a, [])),
    "bool_clause": ("$bool[] $bool[]", lambda p, a: p.any_of(a[0], a[1])),
    "array_bool_or": ("$bool[]", lambda p, a: p.any_of(a[0], [])),
    "array_bool_and": ("$bool[]", lambda p, a: p.all_of(a[0], [])),
    "array_bool_xor": ("$bool[]", lambda p, a: p.odd(a[0])),
    "set_in": ("$int set", lambda p, a: p.within(a[0], a[1])),
}
# These are reified without saying so, when they have one more argument.
CONNECTIVES: Final = ["bool_xor", "bool_or", "bool_and", "array_bool_or", "array_bool_and"]


def operation(name: str) -> Declaration:
    return "$int $int $int", lambda p, a: p.operation(name, a[0], a[1], a[2])


def element(kind: str) -> Declaration:
    return f"$int ${kind}[] ${kind}", lambda p, a: p.element(a[0], a[1], a[2])


FUNCTIONS: Final[dict[str, Declaration]] = {
    "int_abs": ("$int $int", lambda p, a: p.operation("abs", a[0], p.program.constant(0), a[1])),
    "int_times": operation("*"),
    "int_div": operation("div"),
    "int_mod": operation("mod"),
    "int_pow": operation("pow"),
    "int_pow_fixed": operation("pow"),
    "int_max": ("$int $int $int", lambda p, a: p.extremum("max", a[:2], a[2])),
    "int_min": ("$int $int $int", lambda p, a: p.extremum("min", a[:2], a[2])),
    "array_int_maximum": ("$int $int[]", lambda p, a: p.extremum("max", a[1], a[0])),
    "array_int_minimum": ("$int $int[]", lambda p, a: p.extremum("min", a[1], a[0])),
    "array_int_element": element("int"),
    "array_bool_element": element("bool"),
    "array_var_int_element": element("int"),
    "array_var_bool_element": element("bool"),
    "array_var_int_element_nonshifted": element("int"),
    "array_var_bool_element_nonshifted": element("bool"),
}


@final
class Variant:
    def __init__(self, declaration: Declaration, suffix: str) -> None:
        self.has_control: Final = suffix != ""
        self.is_reified: Final = suffix == "_reif"
        self.types: Final[list[int]] = [parse_type(each) for each in declaration[0].split()]
        if suffix:
            self.types.append(parse_type("$bool"))
        self.post: Final = declaration[1]


def variants_of(name: str, find_global: FindGlobal) -> list[Variant]:
    """The predicates of this name: none if it is unknown, and two for a connective."""
    if name in FUNCTIONS:
        return [Variant(FUNCTIONS[name], "")]
    base = name.removesuffix("_reif") if name.endswith("_reif") else name.removesuffix("_imp")
    declaration = RELATIONS[base] if base in RELATIONS else find_global(base)
    if declaration is None:
        return []
    suffixes = ["_reif", ""] if name in CONNECTIVES else [name[len(base) :]]
    return [Variant(declaration, suffix) for suffix in suffixes]
