"""FlatZinc's names for a model's variables."""

import re
import unicodedata
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from csp.expressions.variables import Var

KEYWORDS = """ann annotation any array bool case constraint default diff div else elseif endif enum
false float function if in include infinity int intersect let list maximize minimize mod not of op
opt output par predicate record satisfy set solve string subset superset symdiff test then true
tuple type union var variant_record where xor"""
IDENTIFIER = re.compile(r"[A-Za-z]\w*", re.ASCII)
INDEXED = re.compile(r"([^\[]+)((?:\[-?\d{1,9}(?:, ?-?\d{1,9})*\])+)", re.ASCII)
MOST_AXES = 6  # as in MiniZinc's `array6d`


class Family(NamedTuple):
    """Variables that are printed as one array: their places in the model, row by row."""

    name: str
    axes: list[range]
    places: list[int]


class Identifiers:
    """Names that are valid and distinct. The first variable with a valid name keeps it."""

    def __init__(self, variables: Sequence[Var]) -> None:
        self.taken = dict.fromkeys(KEYWORDS.split(), 1)  # with the last number that was appended
        families = _families(variables)
        wanted = [*map(str, variables), *(each.name for each in families)]
        is_given = [*(bool(x.name) for x in variables), *[True] * len(families)]
        ranks = [not (is_given[k] and IDENTIFIER.fullmatch(name)) for k, name in enumerate(wanted)]
        for place in sorted(range(len(wanted)), key=ranks.__getitem__):
            wanted[place] = self.new(wanted[place])
        self.of_variables, rest = wanted[: len(variables)], wanted[len(variables) :]
        self.families = [old._replace(name=new) for old, new in zip(families, rest, strict=True)]

    def new(self, stem: str) -> str:
        if not IDENTIFIER.fullmatch(stem):
            unaccented = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode()
            stem = "_".join(re.findall(r"[A-Za-z0-9]+", unaccented))
            stem = stem if stem[:1].isalpha() else f"v{stem}"
        name = stem
        while name in self.taken:
            self.taken[stem] += 1
            name = f"{stem}_{self.taken[stem]}"
        self.taken[name] = 1
        return name


def is_boolean(x: Var) -> bool:
    """Whether its values are False and True, and not just 0 and 1."""
    members = x.domain.members
    return isinstance(members, tuple) and {type(value) for value in members} == {bool}


def _families(variables: Sequence[Var]) -> list[Family]:
    """Groups of variables named like `x[1][2]` or `x[1, 2]`, of one type and with no gaps."""
    groups: dict[str, list[tuple[tuple[int, ...], int]]] = {}
    for place, x in enumerate(variables):
        if match := INDEXED.fullmatch(x.name or ""):
            index = tuple(map(int, re.findall(r"-?\d+", match[2])))
            groups.setdefault(match[1], []).append((index, place))
    families = []
    for name, members in groups.items():
        indexes, places = zip(*sorted(members), strict=True)
        axes = [range(min(axis), max(axis) + 1) for axis in zip(*indexes, strict=False)]
        is_alike = len({(len(index), is_boolean(variables[k])) for index, k in members}) == 1
        is_full = len(set(indexes)) == len(indexes) == prod(map(len, axes))
        if is_alike and is_full and len(axes) <= MOST_AXES:
            families.append(Family(name, axes, list(places)))
    return families
