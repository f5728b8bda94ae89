"""Tries both values of each Boolean, and propagates. Keeps every solution.

A value that fails is ruled out. What follows from both values holds anyway. Another Boolean that
the two values fix in opposite ways is equal to the probed one, or to its negation.
"""

from typing import Final

from mypy_extensions import i64

from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.presolve.bounds import Propagation
from csp.presolve.meter import Meter, size_of

# Probing starts with as much work as one sweep of the program takes, and each finding earns more.
# It never has more than MOST_IN_VAIN to spare, so it stops soon after its last finding.
MOST_IN_VAIN: Final[i64] = 300_000
REWARD: Final[i64] = 2_000
MOST_WORK: Final[i64] = 3_000_000
ONE_PROBE: Final[i64] = 10_000

Consequences = dict[FlatVar, tuple[int, int]]  # the bounds of the roots that a probe narrowed


def probe(program: Program, meter: Meter) -> None:
    booleans = [x for x in program.variables if x.parent is None and x.is_zero_one()]
    if not booleans:
        return
    propagation = Propagation(program, meter)
    propagation.uses_of(booleans[0])  # builds the index of uses, outside probing's allowance
    end = meter.work + MOST_WORK
    deadline = meter.work + min(size_of(program) + REWARD, MOST_IN_VAIN)
    equal: dict[FlatVar, FlatVar] = {}
    for x in booleans:
        if meter.work > min(deadline, end):
            break
        if x.is_fixed() or x in equal or len(propagation.uses_of(x)) < 2:
            continue
        findings = program.changes + len(equal)
        if not learn_from(propagation, x, equal) or not propagation.run(ONE_PROBE):
            program.fail()
            return
        earned = REWARD * (program.changes + len(equal) - findings)
        deadline = min(deadline + earned, meter.work + MOST_IN_VAIN)
    for x, y in equal.items():
        program.add_equal(x, y)


def learn_from(propagation: Propagation, x: FlatVar, equal: dict[FlatVar, FlatVar]) -> bool:
    """Returns False on a contradiction."""
    if_true = consequences(propagation, x, 1)
    if if_true is None:
        return propagation.narrow(x, 0, 0)
    if_false = consequences(propagation, x, 0)
    if if_false is None:
        return propagation.narrow(x, 1, 1)
    for y, (low, high) in if_true.items():
        if y in if_false and y is not x:
            other_low, other_high = if_false[y]
            if y.is_zero_one() and low == high != other_low == other_high:
                equal.setdefault(y, x if low else propagation.program.negation(x))
            elif not propagation.narrow(y, min(low, other_low), max(high, other_high)):
                return False
    return True


def consequences(propagation: Propagation, x: FlatVar, value: int) -> Consequences | None:
    """What propagation concludes from `x == value`, which is then undone; None if it fails."""
    propagation.trail = []
    survived = propagation.narrow(x, value, value) and propagation.run(ONE_PROBE)
    trail, propagation.trail = propagation.trail, None
    found = {before.root: (before.root.low, before.root.high) for before in trail}
    for before in reversed(trail):
        root = before.root
        root.low, root.high, root.values = before.low, before.high, before.values
    return found if survived else None
