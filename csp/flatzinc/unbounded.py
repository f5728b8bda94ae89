"""Variables that neither their declaration nor the constraints bound. The engine needs a range
for each, so one is assumed, and a search within it proves nothing about the values beyond."""

from typing import NamedTuple

from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.engine.errors import OutOfRange
from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.lowering.ranges import is_too_wide
from csp.presolve.bounds import LEAST_WORK, Propagation
from csp.presolve.equations import solve_equations
from csp.presolve.meter import Meter, size_of
from csp.presolve.pipeline import Pipeline, find_bounds

DECISION_REACH = (1 << 31) - 1
RESULT_REACH = 1 << 46  # for variables that decisions define; it leaves room for long sums
LONGEST_STEP = 1000
RAY_SECONDS = 1.0


class AssumedRange(NamedTuple):
    variable: FlatVar
    low: int
    high: int
    is_low_proved: bool
    is_high_proved: bool

    def covers(self, x: FlatVar) -> bool:
        is_above = self.is_low_proved or x.least() >= self.low
        return is_above and (self.is_high_proved or x.most() <= self.high)


def assume_ranges(program: Program, clock: Clock) -> list[AssumedRange]:
    """Bound the decisions one by one, since each may bound others, and then what is left."""
    used = {x.root() for item in program.items for x in item.variables}
    wide = sorted(filter(is_too_wide, program.variables), key=lambda x: not x.is_decision)
    first_result = next((x for x in wide if not x.is_decision), None)
    propagation, work = Propagation(program, Meter(clock)), LEAST_WORK + 4 * size_of(program)
    assumed: list[AssumedRange] = []

    def assume(x: FlatVar, reach: int) -> None:
        low = max(x.low, min(x.high, 0) - reach, -INTEGER_LIMIT)
        high = min(x.high, max(x.low, 0) + reach, INTEGER_LIMIT)
        assumed.append(AssumedRange(x, low, high, low == x.low, high == x.high))
        if not propagation.narrow(x, low, high):
            program.fail()

    next_round = 0
    for x in wide:
        # Bounds are propagated ever more rarely, which keeps the time linear, but always once
        # all decisions have a range, since those may bound the variables that they define.
        if len(assumed) >= next_round or x is first_result:
            next_round = len(assumed) * 5 // 4 + 1
            if not propagation.run(work):
                program.fail()
        if x not in used and not x.is_visible:
            program.fix(x, min(max(x.low, 0), x.high))
        elif x.low > INTEGER_LIMIT or x.high < -INTEGER_LIMIT:
            continue  # no range would help, and lowering says why
        elif not x.is_bounded() and x.is_decision:
            assume(x, DECISION_REACH)
        elif is_too_wide(x) or max(min(x.high, 0) - x.low, x.high - max(x.low, 0)) > RESULT_REACH:
            assume(x, RESULT_REACH)
    Pipeline(program, clock).run([solve_equations])  # which can do more, now that there are bounds
    return assumed


def covers_all_better(assumed: list[AssumedRange], fresh: Program, cost: int, clock: Clock) -> bool:
    """Whether each solution that costs less would lie in the assumed ranges, as it does when the
    objective is the end of a schedule. `fresh` is the same file, read again."""
    fresh.narrow(fresh.objectives[0], -INFINITY, cost - 1)
    find_bounds(fresh, clock)
    return fresh.is_infeasible or all(r.covers(fresh.variables[r.variable.index]) for r in assumed)


def has_improving_ray(program: Program, clock: Clock) -> bool:
    """Whether some step keeps every constraint and improves the objective, however often it is
    taken. Finding the step is a small model of its own."""
    if not program.objectives or program.objectives[0].least() > -INFINITY:
        return False
    from csp.model.model import Model

    model, objective = Model(), program.objectives[0]
    steps = {
        x: model.var(
            range(-LONGEST_STEP * (x.low <= -INFINITY), LONGEST_STEP * (x.high >= INFINITY) + 1)
        )
        for x in program.variables
        if x.parent is None and not x.is_bounded()
    }
    if objective.root() not in steps:
        return False
    model.add(objective.scale * steps[objective.root()] < 0)
    for item in program.items:
        if not isinstance(item, Linear):
            model.add(steps[x.root()] == 0 for x in item.variables if x.root() in steps)
            continue
        item.normalise()
        if terms := [
            w * steps[x] for w, x in zip(item.weights, item.variables, strict=True) if x in steps
        ]:
            may_fall = item.relation == Relation.LE and not item.is_reified
            model.add(sum(terms) <= 0 if may_fall else sum(terms) == 0)
    left = clock.left()
    try:
        return bool(model.solve(time_limit=RAY_SECONDS if left is None else min(left, RAY_SECONDS)))
    except OutOfRange:
        return False
