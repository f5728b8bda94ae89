"""The constraints that a file may call: their signatures, and the item that each one becomes."""

from collections.abc import Callable
from typing import Any, Final, final

from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.flatzinc.compiled.program import ALL, ANY, ODD, Call, Comparison, Item, Logic
from csp.flatzinc.compiled.values import parse_type
from csp.flatzinc.compiled.variables import Variable

Maker = Callable[[list[Any]], Item]

DIFFERENCE: Final = [1, -1]
NONE: Final[list[Variable]] = []


def linear(weights: list[int], terms: list[Variable], relation: int, total: int) -> Item:
    if len(weights) != len(terms):
        raise ModelError(f"there are {len(weights)} coefficients but {len(terms)} variables")
    return Comparison(weights, terms, relation, total)


def weighted_booleans(weights: list[int], terms: list[Variable], total: Variable, how: int) -> Item:
    linear(weights, terms, how, 0)
    return Comparison([*weights, -1], [*terms, total], how, 0)


def call(name: str) -> Maker:
    return lambda a: Call(name, a)


# Each of these also has the forms `_reif` and `_imp`, with one more argument.
RELATIONS: Final[dict[str, tuple[str, Maker]]] = {
    "int_eq": ("$int $int", lambda a: Comparison(DIFFERENCE, a, Relation.EQ, 0)),
    "int_ne": ("$int $int", lambda a: Comparison(DIFFERENCE, a, Relation.NE, 0)),
    "int_le": ("$int $int", lambda a: Comparison(DIFFERENCE, a, Relation.LE, 0)),
    "int_lt": ("$int $int", lambda a: Comparison(DIFFERENCE, a, Relation.LE, -1)),
    "int_ge": ("$int $int", lambda a: Comparison([-1, 1], a, Relation.LE, 0)),
    "int_gt": ("$int $int", lambda a: Comparison([-1, 1], a, Relation.LE, -1)),
    "int_plus": ("$int $int $int", lambda a: Comparison([1, 1, -1], a, Relation.EQ, 0)),
    "int_lin_eq": ("int[] $int[] int", lambda a: linear(a[0], a[1], Relation.EQ, a[2])),
    "int_lin_ne": ("int[] $int[] int", lambda a: linear(a[0], a[1], Relation.NE, a[2])),
    "int_lin_le": ("int[] $int[] int", lambda a: linear(a[0], a[1], Relation.LE, a[2])),
    "bool_lin_eq": (
        "int[] $bool[] $int",
        lambda a: weighted_booleans(a[0], a[1], a[2], Relation.EQ),
    ),
    "bool_lin_le": (
        "int[] $bool[] $int",
        lambda a: weighted_booleans(a[0], a[1], a[2], Relation.LE),
    ),
    "bool2int": ("$bool $int", lambda a: Comparison(DIFFERENCE, a, Relation.EQ, 0)),
    "bool_eq": ("$bool $bool", lambda a: Logic(ODD, [a[0]], [a[1]])),
    "bool_ne": ("$bool $bool", lambda a: Logic(ODD, a, NONE)),
    "bool_not": ("$bool $bool", lambda a: Logic(ODD, a, NONE)),
    "bool_xor": ("$bool $bool", lambda a: Logic(ODD, a, NONE)),
    "bool_le": ("$bool $bool", lambda a: Logic(ANY, [a[1]], [a[0]])),
    "bool_lt": ("$bool $bool", lambda a: Logic(ALL, [a[1]], [a[0]])),
    "bool_or": ("$bool $bool", lambda a: Logic(ANY, a, NONE)),
    "bool_and": ("$bool $bool", lambda a: Logic(ALL, a, NONE)),
    "bool_clause": ("$bool[] $bool[]", lambda a: Logic(ANY, a[0], a[1])),
    "array_bool_or": ("$bool[]", lambda a: Logic(ANY, a[0], NONE)),
    "array_bool_and": ("$bool[]", lambda a: Logic(ALL, a[0], NONE)),
    "array_bool_xor": ("$bool[]", lambda a: Logic(ODD, a[0], NONE)),
}
# These are reified without saying so, when they have one more argument.
CONNECTIVES: Final = ["bool_xor", "bool_or", "bool_and", "array_bool_or", "array_bool_and"]

FUNCTIONS: Final[dict[str, tuple[str, Maker]]] = {
    "int_abs": ("$int $int", lambda a: Call("abs", [a[0], a[0], a[1]])),
    "int_times": ("$int $int $int", call("times")),
    "int_div": ("$int $int $int", call("div")),
    "int_mod": ("$int $int $int", call("mod")),
    "int_pow": ("$int $int $int", call("pow")),
    "int_pow_fixed": ("$int $int $int", call("pow")),
    "int_max": ("$int $int $int", lambda a: Call("max", [a[:2], a[2]])),
    "int_min": ("$int $int $int", lambda a: Call("min", [a[:2], a[2]])),
    "array_int_maximum": ("$int $int[]", lambda a: Call("max", [a[1], a[0]])),
    "array_int_minimum": ("$int $int[]", lambda a: Call("min", [a[1], a[0]])),
    "array_int_element": ("$int $int[] $int", call("element")),
    "array_bool_element": ("$int $bool[] $bool", call("element")),
    "array_var_int_element": ("$int $int[] $int", call("element")),
    "array_var_bool_element": ("$int $bool[] $bool", call("element")),
    "array_var_int_element_nonshifted": ("$int $int[] $int", call("element")),
    "array_var_bool_element_nonshifted": ("$int $bool[] $bool", call("element")),
}

# Each is a method of `Globals`, and has the forms `_reif` and `_imp`. mznlib/ declares them.
GLOBALS: Final = {
    "set_in": "$int set",
    "unchoose_all_different": "$int[]",
    "unchoose_all_different_except": "$int[] int",
    "unchoose_among": "$int $int[] set",
    "unchoose_bin_packing": "int[] $int[] int[] int",
    "unchoose_bin_packing_load": "$int[] $int[] int[] int",
    "unchoose_cardinality": "$int[] int[] $int[]",
    "unchoose_cardinality_between": "$int[] int[] int[] int[]",
    "unchoose_circuit": "$int[] int",
    "unchoose_count": "$int[] $int $int",
    "unchoose_cumulative": "$int[] $int[] $int[] $int",
    "unchoose_increasing": "$int[]",
    "unchoose_inverse": "$int[] int $int[] int",
    "unchoose_lex_less": "$int[] $int[] bool",
    "unchoose_no_overlap": "$int[] $int[]",
    "unchoose_no_overlap_2d": "$int[] $int[] $int[] $int[]",
    "unchoose_nvalue": "$int $int[]",
    "unchoose_regular": "$int[] int int[] int set",
    "unchoose_table": "$int[] int[]",
}


@final
class Predicate:
    def __init__(self, signature: str, make: Maker, suffix: str) -> None:
        self.has_control: Final = suffix != ""
        self.is_reified: Final = suffix == "_reif"
        self.types: Final[list[int]] = [parse_type(each) for each in signature.split()]
        if suffix:
            self.types.append(parse_type("$bool"))
        self.make: Final = make


def overloads(name: str) -> list[Predicate]:
    """The predicates of this name: none if it is unknown, and two for a connective."""
    if name in FUNCTIONS:
        return [Predicate(FUNCTIONS[name][0], FUNCTIONS[name][1], "")]
    base = name.removesuffix("_reif") if name.endswith("_reif") else name.removesuffix("_imp")
    suffix = name[len(base) :]
    if base in GLOBALS:
        return [Predicate(GLOBALS[base], call(base.removeprefix("unchoose_")), suffix)]
    if base not in RELATIONS:
        return []
    signature, make = RELATIONS[base]
    suffixes = ["_reif", ""] if name in CONNECTIVES else [suffix]
    return [Predicate(signature, make, each) for each in suffixes]
