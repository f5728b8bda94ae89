"""Recognises Booleans that stand for `x == v`, however that was written. Keeps every solution.

Such a Boolean needs no variable in the engine, and sees a value leave `x`'s domain at once.
"""

from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.holes import DENSE_SPAN
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.items import AnyOf, Linear
from csp.flat.program import Program
from csp.presolve.boolean_sums import counts_to_one, literals_of
from csp.presolve.meter import Meter


def recognise_encodings(program: Program, meter: Meter) -> None:
    merge_equivalent_literals(program, meter)
    choices = [each for each in choices_of(program, meter) if len(each.literals) > 2]
    if not choices:
        return
    ranges = implied_ranges(program, meter)
    equations: dict[FlatVar, list[Linear]] = {}
    for item in program.items:
        if isinstance(item, Linear) and item.relation == Relation.EQ and item.condition is None:
            meter.spend(len(item.variables))
            if sum([1 for x in item.variables if not x.is_zero_one()]) == 1:
                for x in item.variables:
                    equations.setdefault(x, []).append(item)
    for choice in choices:
        meter.visit(program, choice.item)
        if not encodes_by_implications(program, choice, ranges):
            # The literal for the value 0 has no term in the equation, so two are tried.
            for literal in choice.literals[:2]:
                for equation in equations.get(literal.root(), []):
                    meter.spend(len(equation.variables))
                    if not choice.item.is_removed and not equation.is_removed:
                        encodes_by_equation(program, choice, equation)


def merge_equivalent_literals(program: Program, meter: Meter) -> None:
    """Make two literals equal if binary clauses say that each implies the other."""
    pairs: set[int] = set()
    for item in program.items:
        if isinstance(item, AnyOf) and is_open_pair(item):
            meter.visit(program, item)
            a, b = item.variables[0], item.variables[1]
            low: int = min(a.literal_key(), b.literal_key())
            high: int = max(a.literal_key(), b.literal_key())
            pairs.add(low << 30 | high)
            if (low ^ 1) << 30 | high ^ 1 in pairs:
                program.add_equal(a, program.negation(b))


def is_open_pair(clause: AnyOf) -> bool:
    xs = clause.variables
    return len(xs) == 2 and clause.condition is None and not (xs[0].is_fixed() or xs[1].is_fixed())


@final
class OneOf:
    """Literals of which `item` wants at least one, or exactly one."""

    def __init__(self, item: Linear | AnyOf, literals: list[FlatVar]) -> None:
        self.item: Final = item
        self.literals: Final = literals


def choices_of(program: Program, meter: Meter) -> list[OneOf]:
    choices: list[OneOf] = []
    for item in program.items:
        meter.spend(1)
        if isinstance(item, AnyOf) and item.condition is None and len(item.variables) > 2:
            if not any(x.is_fixed() for x in item.variables):
                choices.append(OneOf(item, item.variables))
        elif isinstance(item, Linear) and item.relation == Relation.EQ:
            item.normalise()
            if item.weights and item.weights[0] < 0:
                item.weights, item.total = [-weight for weight in item.weights], -item.total
            if counts_to_one(item):
                choices.append(OneOf(item, literals_of(program, item)))
    return choices


Ranges = dict[int, dict[FlatVar, tuple[int, int]]]  # by a literal's key, then by a variable


def implied_ranges(program: Program, meter: Meter) -> Ranges:
    """The bounds that each literal puts on variables, directly or through a binary clause."""
    direct: Ranges = {}
    for item in program.items:
        if (
            isinstance(item, Linear)
            and item.condition is not None
            and not item.condition.is_fixed()
        ):
            meter.spend(2)
            item.normalise()
            if len(item.variables) == 1 and abs(item.weights[0]) == 1:
                x, key = item.variables[0], item.condition.literal_key()
                weight, total = item.weights[0], item.total
                if item.relation == Relation.LE:
                    note_at_most(direct, key, x, weight, total)
                    if item.is_reified:
                        note_at_most(direct, key ^ 1, x, -weight, -total - 1)
                elif item.relation == Relation.EQ or item.is_reified:
                    key ^= 1 if item.relation == Relation.NE else 0
                    note(direct, key, x, weight * total, weight * total)
    indirect: Ranges = {}
    for item in program.items:
        if direct and isinstance(item, AnyOf) and is_open_pair(item):
            meter.spend(2)
            for place in range(2):
                premise, conclusion = item.variables[place], item.variables[1 - place]
                if conclusion.literal_key() in direct:
                    for x, (low, high) in direct[conclusion.literal_key()].items():
                        note(indirect, premise.literal_key() ^ 1, x, low, high)
    for literal, ranges in indirect.items():
        for x, (low, high) in ranges.items():
            note(direct, literal, x, low, high)
    return direct


def note_at_most(ranges: Ranges, key: int, x: FlatVar, sign: int, limit: int) -> None:
    note(ranges, key, x, -INFINITY if sign > 0 else -limit, limit if sign > 0 else INFINITY)


def note(ranges: Ranges, key: int, x: FlatVar, low: int, high: int) -> None:
    known = ranges.setdefault(key, {})
    old_low, old_high = known.get(x, (x.low, x.high))
    known[x] = max(low, old_low), min(high, old_high)


def encodes_by_implications(program: Program, choice: OneOf, ranges: Ranges) -> bool:
    """Look for an `x` of which each literal implies a different value. One of the literals is true,
    so each value also implies its literal."""
    for x in ranges.get(choice.literals[0].literal_key(), {}):
        values: list[int] = []
        for literal in choice.literals:
            low, high = ranges.get(literal.literal_key(), {}).get(x, (0, 1))
            if low != high:
                break
            values.append(low)
        if encode(program, choice, x, values):
            return True
    return False


def encodes_by_equation(program: Program, choice: OneOf, equation: Linear) -> None:
    """Exactly one literal is true, and `x` is their weighted sum: a *one-hot* encoding."""
    if not isinstance(choice.item, Linear) or len(equation.variables) > len(choice.literals) + 1:
        return
    weights = {x: equation.weights[place] for place, x in enumerate(equation.variables)}
    # The term of x equals `rest` if no literal is true, less the step of the one that is.
    rest, steps = equation.total, []
    for literal in choice.literals:
        weight = weights.pop(literal.root(), 0)
        rest -= weight * literal.offset
        steps.append(weight * literal.scale)
    if len(weights) == 1:
        x, weight = weights.popitem()
        values = [(rest - step) * weight for step in steps]
        if abs(weight) == 1 and encode(program, choice, x, values):
            program.remove(equation)


def encode(program: Program, choice: OneOf, x: FlatVar, values: list[int]) -> bool:
    """Have each literal say that `x` has its value, if they all have different ones."""
    if len(set(values)) < len(choice.literals) or max(values) - min(values) >= DENSE_SPAN:
        return False
    program.keep(x, sorted(values))
    for place, literal in enumerate(choice.literals):
        program.add(Linear([1], [x], Relation.EQ, values[place]), literal, True)
    program.remove(choice.item)
    return True
