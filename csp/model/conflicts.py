"""Why a problem has no solution."""

from __future__ import annotations

from collections.abc import Sequence

from csp.engine.errors import LimitReached
from csp.model.builder import Builder
from csp.model.options import Options
from csp.model.problem import Problem, Rule
from csp.model.results import Status
from csp.model.solving import Solving


def conflict(problem: Problem, options: Options) -> list[Rule]:
    """A set of rules that cannot hold together, though any part of it can."""

    def clash(rules: Sequence[Rule]) -> bool:
        status = Solving(Problem(problem.variables, tuple(rules)), options).result().status
        if status is Status.UNKNOWN:
            raise LimitReached(f"the time limit of {options.clock.time_limit} s was reached")
        return status is Status.UNSATISFIABLE

    def needed(given: list[Rule], candidates: list[Rule]) -> list[Rule]:
        """QuickXplain (Junker, 2004). `given` clashes with the candidates, but not by itself."""
        if len(candidates) == 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        second = [] if clash(given + first) else needed(given + first, second)
        return ([] if second and clash(given + second) else needed(given + second, first)) + second

    for x in Builder(problem.variables, options.clock).empty:
        return [Rule(repr(x), x.is_in([]))]
    return needed([], list(problem.rules)) if clash(problem.rules) else []
