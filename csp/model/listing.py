"""Listing and counting a problem's solutions."""

from __future__ import annotations

from collections.abc import Generator, Sequence

from csp.engine.errors import ModelError
from csp.engine.intvar import IntVar
from csp.model.constraint import Constraint
from csp.model.expression import Expression
from csp.model.options import Options
from csp.model.problem import Problem
from csp.model.results import Solution
from csp.model.run import Run, depth_limited
from csp.search.branching.adaptive import DomWdeg
from csp.search.branching.value_rules import NearOrSplit
from csp.search.enumeration import Enumeration

Projection = Sequence[Expression] | None


def shown_variables(run: Run, over: Projection) -> list[IntVar]:
    return run.builder.declared if over is None else [run.builder.var(x) for x in over]


def enumeration(run: Run, over: Projection, *, splittable: bool = False) -> Enumeration:
    with depth_limited():
        for x in over or ():
            if not isinstance(x, Constraint) and not run.builder.definedness(x).is_true():
                raise ModelError(
                    f"cannot project onto {x}: it may be undefined; give it a variable"
                )
        shown, chosen = shown_variables(run, over), run.chosen_strategy()
    # An expression's value follows from the variables', so a choice on it repeats nothing.
    # But a unit of work can name only what is shown.
    may_derive = over is None and chosen is not None and not splittable
    derived = list(run.builder.lowered.values()) if may_derive else []
    usual = DomWdeg(shown, NearOrSplit())
    enumeration = Enumeration(run.search, chosen or usual, shown + derived)
    run.announce_start()
    return enumeration


def solutions(
    problem: Problem, options: Options, over: Projection, limit: int | None
) -> Generator[Solution, None, None]:
    run = Run(problem, options)
    each = enumeration(run, over)
    found = 0
    try:
        while found != limit and each.advance():
            found += 1
            yield run.announce(run.solution())
    finally:
        run.search.close()


def count(problem: Problem, options: Options, over: Projection) -> int:
    if options.hooks:
        return sum(1 for _ in solutions(problem, options, over, None))
    return enumeration(Run(problem, options), over).count()
