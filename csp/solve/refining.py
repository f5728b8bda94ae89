"""Searches a rounded stage again, if its proof has left a gap.

Huge domains or penalties force a coarse unit, and a good solution shows that they are not needed.
What finer weights cannot close is a narrow band of costs, whose few solutions are then listed.
"""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from csp.build.problem import Problem
from csp.build.rules import Rule
from csp.build.snapshot import GETS_NO_WORSE, Snapshot
from csp.solve.findings import PROOF, Finding, Findings, Incumbent
from csp.solve.monitor import Monitor
from csp.solve.results import Solution

MOST_LISTED = 12  # solutions that the finest weights cannot tell apart; each takes a search


def refine(
    problem: Problem,
    best: Incumbent,
    monitor: Monitor,
    search: Callable[[Snapshot], Findings],
    follow: Callable[[Findings], None],
) -> Snapshot:
    """Returns the problem for the later stages, with rules that keep this one at its best."""
    place, name = monitor.stage, f"objective {monitor.stage + 1} {GETS_NO_WORSE}"
    scale, listed = best.scales[place], list[Solution]()
    assert isinstance(problem, Snapshot), "only a model has fractions"
    assert scale.rounding is not None
    first = rounding = scale.rounding
    proved = best.solution  # the last search's optimum; None if that search has given up

    def in_first_unit(findings: Findings) -> Findings:
        """Its bounds hold for the solutions that are not listed, and no listed one beats `best`."""
        nonlocal proved
        proved = last = None

        def converted(cost: int | None) -> Any:
            return None if cost is None else first.converted(cost, rounding)

        with closing(findings):
            for each in findings:
                if each is not PROOF:
                    last, bound = each.solution or last, converted(each.lower_bound)
                    bound = None if bound is None else min(bound, best.true_costs[place])
                    yield each._replace(cost=converted(each.cost), lower_bound=bound)
                    continue
                if (proved := last) is None:
                    yield Finding(lower_bound=best.true_costs[place], finder=each.finder)
                yield PROOF

    # Even if the proof has left no gap, a later stage must not take what is worse for a tie.
    cost, is_last = best.true_costs[place], place == len(best.scales) - 1
    blurs_ties = not is_last and not scale.is_tie(cost, cost + 1)
    if not (best.is_loose(place) or blurs_ties):
        return problem
    while (solution := best.solution) is not None:
        problem = problem.with_rules(Rule(name, x) for x in rounding.no_worse_than(solution))
        if not best.is_loose(place) or proved is None or len(listed) == MOST_LISTED:
            if blurs_ties and (finer := rounding.finer(problem, solution, monitor.clock)):
                problem = problem.with_rules(Rule(name, x) for x in finer.no_worse_than(solution))
            break
        if (finer := rounding.finer(problem, solution, monitor.clock)) is None:
            listed.append(proved)
        rounding = finer or rounding
        others = [Rule(name, first.differs_from(each)) for each in listed]
        stage = problem.with_rules(others).stage(place, solution)
        stage.cost = rounding.cost
        follow(in_first_unit(search(stage)))
    worse = [x for x in listed if not scale.is_tie(first.true_cost(x), best.true_costs[place])]
    return problem.with_rules(Rule(name, first.differs_from(each)) for each in worse)
