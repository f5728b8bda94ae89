"""Finds the variables that an equation lets move only in steps. Keeps every solution.

In `stock == 6 * boxes + 12 * crates - 5`, the stock is one more than a multiple of 6. It becomes a
view `6 * k + 1` of a new variable, and the equation is divided by 6. The next period's stock may
then follow suit. Propagation and the linear relaxation would each miss the gaps between the values.
"""

from math import gcd

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.presolve.aliases import LARGEST_SCALE, operands_of_globals
from csp.presolve.coefficients import divide
from csp.presolve.meter import Meter


def factor_out_strides(program: Program, meter: Meter) -> None:
    operands: set[FlatVar] | None = None
    for item in program.items:
        if not isinstance(item, Linear) or item.relation != Relation.EQ or item.wants_holes:
            continue
        meter.visit(program, item)
        item.normalise()
        units = [place for place, weight in enumerate(item.weights) if abs(weight) == 1]
        if item.condition is not None or len(units) != 1:
            continue
        x, sign = item.variables[units[0]], item.weights[units[0]]
        stride = gcd(*[weight for weight in item.weights if abs(weight) != 1])
        is_plain = x.lazy is None and x.is_bounded()
        if not (is_plain and 1 < stride <= min(LARGEST_SCALE, x.high - x.low)):
            continue
        if operands is None:
            operands = operands_of_globals(program, meter)
        # A global constraint would need a copy of a scaled view, which loses its holes.
        if x not in operands:
            remainder = sign * item.total % stride
            steps = program.new_var((x.low - remainder) // stride, (x.high - remainder) // stride)
            steps.is_internal = x.is_internal
            program.make_view(x, steps, stride, remainder)
            item.normalise()
            divide(program, item)
