"""States a cause in words, where its name alone does not say why a step follows."""

import re
from collections.abc import Sequence
from functools import cache

import csp
from csp.hooks import blame
from csp.study.naming import Names
from csp.study.steps import Declared
from csp.study.wording import Wording

OBJECTIVE = re.compile(r"(the objective|objective \d+) ")
GENERAL = {
    blame.EARLIER_FAILURE: "what an earlier failure has proved must hold",
    blame.PRESOLVE.name: "what presolve has derived must hold",
    blame.RELAXATION.name: "the linear relaxation must have a solution",
    blame.DEFINEDNESS.name: "the objective must have a value",
}


class Reasons:
    def __init__(self, names: Names, variables: Sequence[Declared]) -> None:
        self.names, self.in_words = names, cache(Wording(variables))
        self.breaches = {id(breach): rule for rule, breach in names.problem.breaches()}

    def of(self, cause: csp.Cause) -> str | None:
        """All that a step rests on, with bounds on the objective first. None if a name will do."""
        if len(cause.parts) == 1 and not (cause.statements or cause.grounds):
            return None
        return self._all_of(cause.parts)

    def of_part(self, cause: csp.Cause) -> str:
        if cause.grounds:
            rule = self.breaches.get(id(cause.constraint))
            name = self.names.of_cause(
                cause if rule is None else csp.Cause(rule.name, rule.constraint)
            )
            fate = "kept" if rule is None else "broken"
            return f"the soft rule “{name}” must be {fate} (since {self._all_of(cause.grounds)})"
        if cause.constraint is not None:
            return f"“{self.names.of_cause(cause)}” must hold"
        if not cause.statements:
            return GENERAL.get(cause.name, f"{self.names.of_cause(cause)} must be respected")
        said = "; ".join(map(self.in_words, self.parts_of(cause.statements)))
        if cause.name == blame.EARLIER_FAILURE:
            what = "these cannot all hold" if len(cause.statements) > 1 else "this cannot hold"
            where = "" if self.names.cost is None else " in a better solution"
            return f"an earlier failure showed that {what}{where}: {said}"
        if cause.name == blame.THE_BOUND:
            return f"{said.replace(' is at ', ' must be at ')} to beat the best so far"
        return f"the search supposes that {said}"

    def parts_of(self, nogood: Sequence[csp.Statement]) -> list[str]:
        """Its statements as text, with any about the objective first."""
        texts = dict.fromkeys(map(self.names.of_statement, nogood))
        return sorted(texts, key=lambda text: not OBJECTIVE.match(text))

    def _all_of(self, causes: Sequence[csp.Cause]) -> str:
        """A nogood comes last, since it ends with a list."""
        ordered = sorted(
            causes, key=lambda c: (c.name == blame.EARLIER_FAILURE, not blame.is_aim(c))
        )
        *others, last = dict.fromkeys(map(self.of_part, ordered))
        return f"{', '.join(others)}, and {last}" if others else last
