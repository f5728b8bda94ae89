"""Our spelling of what other solvers' models have methods for."""

import re

# By a pattern for the method's name, in lower case and without underscores.
SPELLINGS = {
    "addvariable|newintvar.*": "`x = model.var(range(low, high + 1), name)`",
    "addvariables": "`variables = model.var_dict(keys, values)`",
    "newboolvar": "`b = model.bool_var(name)`",
    "new.*intervalvar": "`csp.Task(start, duration)` or `model.task(starts, duration)`",
    "addconstraint": "`model.add(x < y)` or `model.add(csp.predicate(function, [x, y]))`",
    "addalldifferent": "`model.add(csp.all_different(xs))`",
    "addhint": "`model.hint({x: value})`",
    "add.*": "`model.add(constraint)`",
    "getsolution": "`model.solve().solution`",
    "getsolutions|getsolutioniter|solveall": "`model.solutions()`",
    "minimi[sz]e": "`model.minimize(objective)`",
    "maximi[sz]e": "`model.maximize(objective)`",
}


def advice_for(method: str) -> str:
    """The end of an error message; empty for a name that no other solver is known to have."""
    for pattern, spelling in SPELLINGS.items():
        if re.fullmatch(pattern, method.lower().replace("_", "")):
            return f"; write {spelling}, or see docs/other-libraries.md"
    return ""
