"""Merges variables that an equation of two terms ties together: `x == y`, `x == 3 * y + 1`.

One becomes a view of the other, so that every constraint speaks of the same root. Keeps every
solution.
"""

from typing import Final

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar, times
from csp.flat.items import UNDECIDED, AnyOf, Linear
from csp.flat.program import Program
from csp.presolve.meter import Meter

LARGEST_OFFSET: Final = 1 << 40  # so that sums over views stay within the engine's integers
LARGEST_SCALE: Final = 1 << 20


def merge_aliases(program: Program, meter: Meter) -> None:
    operands: set[FlatVar] | None = None
    for item in program.items:
        if not isinstance(item, Linear) or (item.condition is not None and not item.is_reified):
            continue
        meter.visit(program, item)
        item.normalise()
        xs, condition = item.variables, item.condition
        if condition is not None:
            if len(xs) != 1 or xs[0].size() != 2:
                continue
        elif item.relation != Relation.EQ or len(xs) != 2:
            continue
        if operands is None:
            operands = operands_of_globals(program, meter)
        if condition is None:
            first = 1 if makes_better_root(xs[0], xs[1]) else 0
            if eliminate(program, item, first, operands) or eliminate(
                program, item, 1 - first, operands
            ):
                program.remove(item)
        elif xs[0].is_zero_one() or xs[0] not in operands:
            restate_as_equation(program, item, xs[0], condition)


def restate_as_equation(program: Program, item: Linear, x: FlatVar, condition: FlatVar) -> None:
    """A comparison of a variable with a constant tells which of its two values it has."""
    if item.truth() == UNDECIDED and max(-x.low, x.high) < LARGEST_SCALE // 2:
        is_high = item.accepts(item.weights[0] * x.high)
        step = x.high - x.low if is_high else x.low - x.high
        program.add_equal(program.view(condition, step, x.low if is_high else x.high), x)
        program.remove(item)


def operands_of_globals(program: Program, meter: Meter) -> set[FlatVar]:
    found: set[FlatVar] = set()
    for item in program.items:
        if not isinstance(item, Linear) and not isinstance(item, AnyOf):
            meter.spend(len(item.variables))
            for x in item.variables:
                if not x.is_fixed():
                    found.add(x.root())
    return found


def makes_better_root(x: FlatVar, y: FlatVar) -> bool:
    return x.index < y.index if x.is_decision == y.is_decision else x.is_decision


def eliminate(program: Program, item: Linear, place: int, operands: set[FlatVar]) -> bool:
    """Make the variable at `place` a view of the other, if that loses nothing."""
    x, root, weight = item.variables[place], item.variables[1 - place], item.weights[place]
    if x.lazy is not None:
        return False  # its holes cannot pass to the root, where everyone looks for them
    if weight == 1 or weight == -1:
        scale, offset = times(-weight, item.weights[1 - place]), times(weight, item.total)
    elif item.weights[1 - place] % weight or item.total % weight:
        return False
    else:
        scale, offset = -item.weights[1 - place] // weight, item.total // weight
    if abs(scale) > LARGEST_SCALE or abs(offset) > LARGEST_OFFSET:
        return False
    if x.is_zero_one() and not root.is_zero_one():
        return False  # the root of a literal is always a Boolean
    # A global constraint needs a variable of its own for a scaled view. Only bounds would pass
    # between that copy and the root, so holes would be lost.
    if scale != 1 and not root.is_zero_one() and (item.wants_holes or x in operands):
        return False
    if x in operands:
        operands.add(root)
    program.make_view(x, root, scale, offset)
    return True
