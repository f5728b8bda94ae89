"""Which variables each rule of a search reads, and which rule a cause speaks of."""

import csp
from csp.build.snapshot import Snapshot
from csp.expressions.variables import variables_in
from csp.hooks.blame import SUPPOSED_BOUND, THE_BOUND
from csp.study.steps import Scope, plain


class Scopes:
    """The hard rules in the model's order, then the soft rules, then the objectives."""

    def __init__(self, view: csp.View) -> None:
        problem = view._problem
        assert isinstance(problem, Snapshot)
        aims = problem.objectives
        verb = "minimise" if aims.sign > 0 else "maximise"
        rules = [
            *(("hard", rule.name, rule.constraint) for rule in problem.rules),
            *(("soft", rule.name, rule.constraint) for rule in aims.soft),
            *(("objective", f"{verb} {goal!r}", goal) for goal in aims.expressions),
        ]
        self.listed = [
            Scope(plain(name or repr(formula)), kind, tuple(x.index for x in variables_in(formula)))
            for kind, name, formula in rules
        ]
        # Several rules can share a name, and one constraint can be added under several names.
        self._places = {(name, id(formula)): i for i, (_, name, formula) in enumerate(rules)}
        # A stage can also be made of soft rules, and then no one entry is its objective.
        if len(aims.expressions) == 1 and not any(rule.priority for rule in aims.soft):
            for name in ("the objective", THE_BOUND, SUPPOSED_BOUND):
                self._places[name, id(None)] = len(rules) - 1

    def place_of(self, cause: csp.Cause) -> int | None:
        """Of several parts, the first that is a rule or an objective."""
        places = (self._places.get((each.name, id(each.constraint))) for each in cause.parts)
        return next((place for place in places if place is not None), None)
