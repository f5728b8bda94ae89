"""Why a problem has no solution."""

from __future__ import annotations

from collections.abc import Sequence

from csp.engine.errors import LimitReached, OutOfRange
from csp.expressions.builder import Builder
from csp.expressions.flattener import requirements
from csp.model import policy
from csp.model.options import Options
from csp.model.problem import Rule
from csp.model.results import Status
from csp.model.snapshot import Snapshot
from csp.model.solving import Solving


def conflict(model: Snapshot, options: Options) -> list[Rule]:
    """A set of rules that cannot hold together, though any part of it can."""

    def is_unsatisfiable(rules: Sequence[Rule]) -> bool:
        part = Snapshot(model.variables, rules)
        status = Solving(part, options, policy.for_solving(part, options)).result().status
        if status is Status.UNKNOWN:
            raise LimitReached(f"the time limit of {options.clock.time_limit} s was reached")
        return status is Status.UNSATISFIABLE

    def clash(rules: Sequence[Rule]) -> bool:
        try:
            return is_unsatisfiable(rules)
        except OutOfRange:
            return False  # so the rules that bound the others stay in the conflict

    def needed(given: list[Rule], candidates: list[Rule]) -> list[Rule]:
        """QuickXplain (Junker, 2004). `given` clashes with the candidates, but not by itself."""
        if len(candidates) == 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        second = [] if clash(given + first) else needed(given + first, second)
        return ([] if second and clash(given + second) else needed(given + second, first)) + second

    for place in Builder(model.variables, options.clock).empty:
        x = model.variables[place]
        return [Rule(repr(x), x.is_in([]))]
    needs = [] if model.cost is None else requirements(model.cost)
    rules = [*model.rules, *(Rule("the objective must be defined", each) for each in needs)]
    return needed([], rules) if is_unsatisfiable(rules) else []
