"""Searches a rounded stage again with finer weights, if its proof has left a gap.

Huge domains or penalties force a coarse unit. A good solution shows that they are not needed.
"""

from collections.abc import Callable
from contextlib import closing
from fractions import Fraction
from typing import Any

from csp.build.problem import Problem
from csp.build.rounding import Rounding
from csp.build.rules import Rule
from csp.build.snapshot import GETS_NO_WORSE, Snapshot
from csp.solve.findings import PROOF, Findings, Incumbent
from csp.solve.monitor import Monitor


def refine(
    problem: Problem,
    best: Incumbent,
    monitor: Monitor,
    search: Callable[[Snapshot], Findings],
    follow: Callable[[Findings], None],
) -> Snapshot:
    """Returns the problem for the later stages, with rules that keep this one at its best."""
    place, name = monitor.stage, f"objective {monitor.stage + 1} {GETS_NO_WORSE}"
    first = rounding = best.scales[place].rounding
    assert isinstance(problem, Snapshot), "only a model has fractions"
    assert first is not None
    while rounding is not None and (solution := best.solution) is not None:
        if not best.is_loose(place) and rounding is first:
            break
        rules = [*problem.rules, *(Rule(name, x) for x in rounding.no_worse_than(solution))]
        problem = Snapshot(problem.variables, rules, objectives=problem.objectives)
        if not best.is_loose(place):
            break
        rounding = rounding.finer(problem, solution, monitor.clock)
        if rounding is not None:
            stage = problem.stage(place, solution)
            stage.cost = rounding.cost
            follow(_in_unit_of(first, rounding, search(stage)))
    return problem


def _in_unit_of(first: Rounding, finer: Rounding, findings: Findings) -> Findings:
    def converted(cost: int | None) -> Any:
        return None if cost is None else first.factor * (Fraction(cost) / finer.factor + finer.base)

    with closing(findings):
        for each in findings:
            cost, bound = converted(each.cost), converted(each.lower_bound)
            yield each if each is PROOF else each._replace(cost=cost, lower_bound=bound)
