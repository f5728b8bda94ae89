"""Removes variables that nobody reads and only one constraint names.

Keeps every solution of the visible variables.
"""

from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.images import image
from csp.flat.items import TRUE, Function, Linear
from csp.flat.program import Program
from csp.presolve.locks import Locks
from csp.presolve.meter import Meter


def remove_singletons(program: Program, meter: Meter) -> None:
    if all(x.root().is_visible or x.is_fixed() for x in program.variables):
        return
    locks = Locks(program, meter)
    # Backwards: an expression comes after its parts, and removing it may make singletons of those.
    for item in program.items[::-1]:
        if item.condition is not None:
            continue
        meter.visit(program, item)
        if isinstance(item, Function):
            result = item.variables[-1]
            if is_singleton(result, locks) and covers_image(result, item):
                locks.count(item, -1)
                program.remove(item)
                result.root().is_relaxed = True
        elif isinstance(item, Linear) and item.relation == Relation.EQ and not item.wants_holes:
            for place in range(len(item.variables)):
                if abs(item.weights[place]) == 1 and is_singleton(item.variables[place], locks):
                    drop_slack(program, item, place, locks)
                    break


def is_singleton(x: FlatVar, locks: Locks) -> bool:
    """Whether nobody reads `x`, and its only locks are the two of one equation or function."""
    root = x.root()
    if root.is_visible or root.is_fixed():
        return False
    return locks.against(root, 1) == 1 and locks.against(root, -1) == 1


def covers_image(result: FlatVar, item: Function) -> bool:
    low, high = image(item.name, item.variables, len(item.variables) - 1)
    is_interval = result.root().values is None and abs(result.scale) == 1
    low, high = max(low, -INFINITY), min(high, INFINITY)
    return is_interval and result.least() <= low and high <= result.most()


def drop_slack(program: Program, item: Linear, place: int, locks: Locks) -> None:
    """`rest + slack == total` only bounds the rest. Replace it, if one inequality says that."""
    slack, weight = item.variables[place], item.weights[place]
    if slack.values is not None:
        return
    weights = item.weights[:place] + item.weights[place + 1 :]
    rest = item.variables[:place] + item.variables[place + 1 :]
    sides: list[Linear] = []
    for sign in (1, -1):
        bound = slack.low if sign * weight > 0 else slack.high
        limit = sign * (item.total - weight * bound)
        side = Linear([sign * each for each in weights], rest, Relation.LE, limit)
        if -INFINITY < bound < INFINITY and side.truth() != TRUE:
            sides.append(side)
    if len(sides) < 2:
        locks.count(item, -1)
        program.remove(item)
        slack.is_relaxed = True
        for side in sides:
            program.add(side)
            locks.count(side, 1)
