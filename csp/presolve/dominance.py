"""Fixes a variable at a bound if moving it there can harm no constraint and no objective.

This is *dual fixing*. It may lose solutions, but keeps one, and an optimal one. So it leaves the
spared variables alone. When solutions are listed, every visible variable is spared.
"""

from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.presolve.locks import Locks
from csp.presolve.meter import Meter


def fix_dominated(program: Program, meter: Meter) -> None:
    if all(x.root().is_spared or x.is_fixed() for x in program.variables):
        return
    locks = Locks(program, meter)
    cheaper: dict[FlatVar, int] = {}  # the direction in which each variable improves an objective
    defined: set[FlatVar] = set()
    for objective in program.objectives:
        if objective.is_fixed():
            continue
        if len(program.objectives) == 1 and pass_through(program, objective, locks, cheaper):
            defined.add(objective.root())
        else:
            locks.lock(objective, 1, 1)
            cheaper[objective.root()] = -1 if objective.scale > 0 else 1
    for x in program.variables:
        meter.spend(1)
        if x.parent is not None or x.is_spared or x.is_fixed() or x in defined:
            continue
        may_fall, may_rise = not locks.against(x, -1), not locks.against(x, 1)
        if may_fall and x.low > -INFINITY:
            program.fix(x, x.low)
        elif may_fall and may_rise:
            program.fix(x, min(x.high, 0))
        # A user would wonder at a variable that went to the top of its range for no gain.
        elif may_rise and x.high < INFINITY and (x in cheaper or not x.is_visible):
            program.fix(x, x.high)


def pass_through(
    program: Program, objective: FlatVar, locks: Locks, cheaper: dict[FlatVar, int]
) -> bool:
    """If the objective only names a sum, lock each term just in the direction that makes the sum
    worse, and not in both as its equation would. Returns whether it does."""
    root = objective.root()
    if locks.against(root, 1) != 1 or locks.against(root, -1) != 1:
        return False
    for item in program.items:
        if isinstance(item, Linear) and root in item.variables:
            weight = item.weights[item.variables.index(root)]
            sign = -weight if objective.scale > 0 else weight  # of the other terms in the objective
            if not is_free_to_improve(item, objective, weight, sign):
                return False
            locks.count(item, -1)
            for place, x in enumerate(item.variables):
                cheaper[x] = -1 if sign * item.weights[place] > 0 else 1
                locks.lock(x, -cheaper[x], 1)
            return True
    return False


def is_free_to_improve(item: Linear, objective: FlatVar, weight: int, sign: int) -> bool:
    """Whether the objective's own domain allows every better value of the sum that it names."""
    root = objective.root()
    if item.relation != Relation.EQ or item.condition is not None or abs(weight) != 1:
        return False
    if root.values is not None or root.is_spared:
        return False
    best = root.low if objective.scale > 0 else -root.high
    place = item.variables.index(root)
    weights = item.weights[:place] + item.weights[place + 1 :]
    rest = item.variables[:place] + item.variables[place + 1 :]
    least = Linear(weights, rest, Relation.EQ, 0).least(sign)
    return best <= -INFINITY or (least is not None and best <= least - sign * item.total)
