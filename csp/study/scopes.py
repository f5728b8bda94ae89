"""Which variables each rule of a search reads, and which rule a cause speaks of."""

from collections import defaultdict

import csp
from csp.build.snapshot import Snapshot
from csp.expressions.variables import variables_in
from csp.hooks.blame import SUPPOSED_BOUND, THE_BOUND
from csp.study.steps import Scope, plain

TOGETHER = " together with "  # joins the names of rules that are propagated as one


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
        for place, (rule, breach) in enumerate(problem.breaches(), len(problem.rules)):
            self._places[rule.name and f"breaking {rule.name}", id(breach)] = place
        self._readers: dict[int, list[int]] = defaultdict(list)  # the rules on each variable
        for place, scope in enumerate(self.listed):
            for variable in scope.variables:
                self._readers[variable].append(place)

    def places_of(self, cause: csp.Cause) -> tuple[int, ...] | None:
        """The rules and objectives that act in it, or None if there are none."""
        return tuple(dict.fromkeys(p for part in cause.parts for p in self._of_part(part))) or None

    def _of_part(self, part: csp.Cause) -> list[int]:
        if (place := self._places.get((part.name, id(part.constraint)))) is not None:
            return [place]
        if part.constraint is None or TOGETHER not in (part.name or ""):
            return []
        # The textbook's arc consistency joins what several rules say about the same variables.
        names = plain(str(part)).split(TOGETHER)
        readers = [set(self._readers[x.index]) for x in variables_in(part.constraint)]
        return [p for p in sorted(set.intersection(*readers)) if self.listed[p].text in names]
