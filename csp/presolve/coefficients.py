"""Makes the weights of sums as small as they can be. Keeps every solution.

Besides dividing by the greatest common divisor, that is *coefficient tightening* (Savelsbergh,
1994): if one step of a variable away from its worst bound satisfies an inequality whatever the
others are, then its weight can shrink to the least that still does so.
"""

from math import gcd
from typing import Final

from csp.engine.atom import Relation
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.presolve.entailment import conclude
from csp.presolve.meter import Meter

SHORT: Final = 3  # terms: only in so short a sum is a big M turned into a condition


def tighten_coefficients(program: Program, meter: Meter) -> None:
    for item in program.items:
        if isinstance(item, Linear):
            meter.visit(program, item)
            item.normalise()
            if all(weight == 1 or weight == -1 for weight in item.weights):
                continue
            if item.relation == Relation.LE:
                tighten(program, item)
            divide(program, item)


def tighten(program: Program, item: Linear) -> None:
    negated_most = item.least(-1)
    if negated_most is None:
        return
    excess = -negated_most - item.total
    if excess <= 0 or all(abs(weight) < excess for weight in item.weights):
        return
    weights = item.weights[:]
    switches: list[int] = []
    for place, x in enumerate(item.variables):
        weight = weights[place]
        if abs(weight) >= excess:
            weights[place] = excess if weight > 0 else -excess
            item.total -= (weight - weights[place]) * (x.high if weight > 0 else x.low)
            program.changes += 1 if weights[place] != weight else 0
            if x.is_zero_one():
                switches.append(place)
    item.weights = weights
    if len(switches) == 1 and 1 < len(weights) <= SHORT and item.condition is None:
        make_conditional(program, item, switches[0])


def make_conditional(program: Program, item: Linear, place: int) -> None:
    """A Boolean with a "big M" only switches the inequality off, so it is really its condition."""
    switch, weight = item.variables[place], item.weights[place]
    item.condition = switch if weight > 0 else program.negation(switch)
    item.total -= max(weight, 0)
    item.weights = item.weights[:place] + item.weights[place + 1 :]
    item.variables = item.variables[:place] + item.variables[place + 1 :]
    program.changes += 1


def divide(program: Program, item: Linear) -> None:
    divisor = gcd(*item.weights)
    if divisor <= 1:
        return
    if item.relation != Relation.LE and item.total % divisor:
        conclude(program, item, item.relation == Relation.NE)
        return
    item.weights = [weight // divisor for weight in item.weights]
    item.total //= divisor
    program.changes += 1
