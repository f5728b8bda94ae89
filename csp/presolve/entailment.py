"""Takes fixed variables out of constraints, and drops the constraints that are entailed.

A constraint on one variable becomes that variable's domain. Keeps every solution.
"""

from typing import Final

from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.images import image, reachable
from csp.flat.items import FALSE, TRUE, UNDECIDED, AnyOf, Function, Item, Linear, Within
from csp.flat.program import Program
from csp.presolve.meter import Meter

MOST_LISTED: Final = 1000  # in a larger domain, making a hole is left to the engine


def drop_entailed(program: Program, meter: Meter) -> None:
    for item in program.items:  # also those that are added on the way
        meter.visit(program, item)
        if isinstance(item, Linear):
            simplify_linear(program, item)
        elif isinstance(item, AnyOf):
            simplify_clause(program, item)
        elif isinstance(item, Within):
            simplify_within(program, item)
        elif isinstance(item, Function):
            simplify_function(program, item)
        else:
            settle_condition(program, item)


def settle_condition(program: Program, item: Item) -> bool:
    """Take off a condition that is fixed. Returns whether the item must now be negated."""
    condition = item.condition
    if condition is None or not condition.is_fixed():
        return False
    was_reified, is_true = item.is_reified, condition.least() == 1
    item.condition, item.is_reified = None, False
    program.changes += 1
    if not is_true and not was_reified:
        program.remove(item)
    return was_reified and not is_true


def conclude(program: Program, item: Item, holds: bool) -> None:
    """Remove an item whose constraint is known to hold or to fail, and settle its condition."""
    if item.condition is None:
        if not holds:
            program.fail()
    elif item.is_reified or not holds:
        program.fix(item.condition, 1 if holds else 0)
    program.remove(item)


def simplify_linear(program: Program, item: Linear) -> None:
    item.normalise()
    if settle_condition(program, item):
        item.negate()
    if item.is_removed:
        return
    truth = item.truth()
    if truth != UNDECIDED:
        conclude(program, item, truth == TRUE)
    elif item.condition is None and len(item.variables) == 1:
        move_into_domain(program, item)


def move_into_domain(program: Program, item: Linear) -> None:
    x, weight, total = item.variables[0], item.weights[0], item.total
    if item.relation == Relation.EQ:
        program.fix(x, total // weight)
    elif item.relation == Relation.LE and weight > 0:
        program.narrow(x, -INFINITY, total // weight)
    elif item.relation == Relation.LE:
        program.narrow(x, -(total // -weight), INFINITY)
    elif remove_value(x, total // weight):
        program.changes += 1
    else:
        return
    item.normalise()
    if item.truth() == TRUE:  # it is not if the bound was too large for a domain to hold
        program.remove(item)


def remove_value(x: FlatVar, value: int) -> bool:
    """Take a value from an open variable. Returns False if the domain is too large to list."""
    if not -INFINITY < value < INFINITY:
        return False
    if value == x.least():
        return x.narrow(value + 1, INFINITY)
    if value == x.most():
        return x.narrow(-INFINITY, value - 1)
    if not x.is_bounded() or x.size() > MOST_LISTED:
        return False
    root, members = x.root(), x.root().members()
    members.remove((value - x.offset) // x.scale)
    root.values = members
    return True


def simplify_within(program: Program, item: Within) -> None:
    if settle_condition(program, item):
        item.negate()
    x, intervals = item.variables[0], item.clipped()
    if item.is_removed or x.least() >= INFINITY or x.most() <= -INFINITY:
        return
    if not intervals or intervals[0] == (x.least(), x.most()):
        conclude(program, item, len(intervals) > 0)
    elif item.condition is None:
        program.narrow(x, intervals[0][0], intervals[-1][1])
        if sum([high - low for low, high in intervals]) <= MOST_LISTED:
            program.keep(x, [value for low, high in intervals for value in range(low, high + 1)])
            program.remove(item)


def simplify_clause(program: Program, item: AnyOf) -> None:
    if settle_condition(program, item):
        for literal in item.variables:
            program.fix(literal, 0)
        program.remove(item)
        return
    truth = FALSE
    kept: list[FlatVar] = []
    for literal in item.variables:
        root = literal.root()
        if root.low == root.high:
            truth = TRUE if literal.least() else truth
        elif not root.mark:
            root.mark = literal.scale
            kept.append(literal)
        elif root.mark != literal.scale:
            truth = TRUE
    for literal in kept:
        literal.root().mark = 0
    if truth == TRUE or not kept:
        conclude(program, item, truth == TRUE)
    elif len(kept) == 1:
        if item.condition is None:
            program.fix(kept[0], 1)
        else:
            program.add_equal(item.condition, kept[0])
        program.remove(item)
    elif len(kept) < len(item.variables):
        item.variables = kept


def simplify_function(program: Program, item: Function) -> None:
    name, xs = item.name, item.variables
    result, count = xs[-1], len(xs) - 1
    low, high = image(name, xs, count)
    equal: FlatVar | None = None
    if low == high and -INFINITY < low < INFINITY:
        equal = program.constant(low)
    elif name == "element":
        first, last = reachable(xs[count - 1], count - 1)
        equal = xs[first] if first == last else None
    elif name == "max" or name == "min":
        equal = drop_outranked(item, low, high)
    elif name == "*" and (xs[0].is_fixed() or xs[1].is_fixed()):
        factor, x = (xs[0], xs[1]) if xs[0].is_fixed() else (xs[1], xs[0])
        equal = program.view(x, factor.least(), 0)
    elif name == "abs" and (xs[0].least() >= 0 or xs[0].most() <= 0):
        equal = program.view(xs[0], 1 if xs[0].least() >= 0 else -1, 0)
    if equal is not None:
        program.add_equal(result, equal)
        program.remove(item)


def drop_outranked(item: Function, low: int, high: int) -> FlatVar | None:
    """Drop the operands that can never be the extremum. If only one is left, return it."""
    is_maximum = item.name == "max"
    kept: list[FlatVar] = []
    has_leader = False  # the operand that guarantees the result's bound
    for x in item.variables[:-1]:
        if not has_leader and (x.least() == low if is_maximum else x.most() == high):
            has_leader = True
            kept.append(x)
        elif not x.is_bounded() or (x.most() > low if is_maximum else x.least() < high):
            kept.append(x)
    if len(kept) + 1 < len(item.variables):
        item.variables = [*kept, item.variables[-1]]
    return kept[0] if len(kept) == 1 else None
