"""Lets an element be indexed by a variable itself, and not by its guarded copy. Keeps every
solution.

Where `array[x]` may be out of range, MiniZinc writes `array[y]`, with `y == x` if `x` is in range
and otherwise `y == 1`. Until that is decided, nothing passes between `x` and the array. But `y` is
a function of `x`, so an array with an entry for each value of `x` can take the place of the first.
"""

from typing import Final, final

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Function, Item, Linear, Within, runs_of
from csp.flat.program import Program
from csp.presolve.encodings import is_open_pair
from csp.presolve.meter import Meter

MOST_GROWTH: Final = 4  # factor on the length of an array
MOST_CASES: Final = 4  # conditional equations on one index
MOST_PREMISES: Final = 4  # that are looked at for one condition


def fold_guarded_indices(program: Program, meter: Meter) -> None:
    elements: dict[FlatVar, list[Function]] = {}  # by the root of the index
    for item in program.items:
        if isinstance(item, Function) and item.name == "element":
            elements.setdefault(item.variables[-2].root(), []).append(item)
    cases: dict[FlatVar, list[Linear]] = {}
    for item in program.items if elements else []:
        if isinstance(item, Linear) and item.condition is not None and len(item.variables) <= 2:
            meter.spend(2)
            item.normalise()
            for y in item.variables if item.relation == Relation.EQ else []:
                if y in elements and not y.is_decision:
                    cases.setdefault(y, []).append(item)
    guards: Guards | None = None
    for y, own in cases.items():
        sources = {x for item in own for x in item.variables if x is not y}
        is_intact = not any(case.is_removed for case in own)  # by the folding of another index
        if len(sources) == 1 and len(own) <= MOST_CASES and is_intact:
            x = sources.pop()
            if x.high - x.low < MOST_GROWTH * min([len(each.variables) for each in elements[y]]):
                guards = guards or Guards(program, meter)
                meter.visit(program, own[0])
                meter.spend((20 + len(elements[y])) * (x.high - x.low))
                table = guards.table(x, y, own)
                if table and fold(program, x, y, table, elements[y]):
                    restate(program, guards, x, y, table, own)


@final
class Guards:
    """Which literals are true once one variable has a value."""

    def __init__(self, program: Program, meter: Meter) -> None:
        self.definitions: Final[dict[FlatVar, Item]] = {}  # comparisons with constants
        # By the key of a literal: those that imply it, each with the clause that says so.
        self.premises: Final[dict[int, list[tuple[FlatVar, AnyOf]]]] = {}
        for item in program.items:
            meter.spend(2)
            xs, condition = item.variables, item.condition
            if isinstance(item, AnyOf) and is_open_pair(item):
                for own, other in ((xs[0], xs[1]), (xs[1], xs[0])):
                    premise = program.negation(other)
                    self.premises.setdefault(own.literal_key(), []).append((premise, item))
            elif condition is not None and item.is_reified and len(xs) == 1:
                self.definitions.setdefault(condition.root(), item)

    def says(self, literal: FlatVar, x: FlatVar, value: int) -> bool:
        """Whether the literal is a comparison of the root `x` that this value satisfies."""
        item = self.definitions.get(literal.root())
        if item is None or item.condition is None or literal.is_fixed():
            return False
        if item.variables[0].root() is not x or not isinstance(item, Within | Linear):
            return False
        shown = item.variables[0].scale * value + item.variables[0].offset
        if isinstance(item, Within):
            holds = any(low <= shown <= high for low, high in item.intervals)
        else:
            holds = item.accepts(item.weights[0] * shown)
        return holds == literal.is_same(item.condition)

    def premises_of(self, literal: FlatVar) -> list[tuple[FlatVar, AnyOf]]:
        return self.premises.get(literal.literal_key(), [])[:MOST_PREMISES]

    def drop_clauses(
        self, program: Program, x: FlatVar, literal: FlatVar, values: set[int]
    ) -> None:
        """The literal is now true for these values of `x`. Drop the clauses that say no more."""
        for premise, clause in self.premises_of(literal):
            denial = program.negation(premise)
            if all(value in values or self.says(denial, x, value) for value in x.members()):
                program.remove(clause)

    def table(self, x: FlatVar, y: FlatVar, cases: list[Linear]) -> dict[int, int]:
        """The value of `y` for each value of `x`; empty if the cases do not give them all."""
        table: dict[int, int] = {}
        for item in cases:
            condition, weight = item.condition, weight_in(item, y)
            if condition is not None and not condition.is_fixed() and abs(weight) == 1:
                premises = [premise for premise, _ in self.premises_of(condition)]
                for value in x.members():
                    if any(self.says(each, x, value) for each in [condition, *premises]):
                        table[value] = weight * (item.total - weight_in(item, x) * value)
        return table if len(table) == x.size() else {}


def weight_in(item: Linear, x: FlatVar) -> int:
    return item.weights[item.variables.index(x)] if x in item.variables else 0


def fold(
    program: Program, x: FlatVar, y: FlatVar, table: dict[int, int], elements: list[Function]
) -> bool:
    """Make `y` a look-up, and index its elements by `x`. Returns whether it has."""
    low, high = x.low, x.high
    indices = [(item.variables[-2], len(item.variables) - 2) for item in elements]
    values = sorted([value for value in table if y.contains(table[value])])
    if not values or not all(each.least() >= 0 and each.most() < size for each, size in indices):
        return False
    program.keep(x, values)
    shown = [table[v] if x.contains(v) else table[values[0]] for v in range(low, high + 1)]
    place = program.view(x, 1, -low)
    for item in elements:
        xs = item.variables
        item.variables = [*[xs[xs[-2].scale * v + xs[-2].offset] for v in shown], place, xs[-1]]
    program.add_function("element", [*[program.constant(v) for v in shown], place], y)
    return True


def restate(
    program: Program,
    guards: Guards,
    x: FlatVar,
    y: FlatVar,
    table: dict[int, int],
    cases: list[Linear],
) -> None:
    """Turn each equation on `y` into the values of `x` for which it holds."""
    values = [value for value in sorted(table) if x.contains(value)]
    for case in cases:
        of_x, of_y = weight_in(case, x), weight_in(case, y)
        holding = [value for value in values if case.accepts(of_x * value + of_y * table[value])]
        program.add(Within(x, runs_of(holding)), case.condition, case.is_reified)
        program.remove(case)
        if case.is_reified and case.condition is not None and not case.condition.is_fixed():
            guards.drop_clauses(program, x, case.condition, set(holding))
