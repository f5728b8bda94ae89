"""Listing and counting a problem's solutions."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

from csp.search.branching.adaptive import DomWdeg
from csp.search.branching.value_rules import NearOrSplit
from csp.search.enumeration import Enumeration
from csp.solve import policy
from csp.solve.run import Run

if TYPE_CHECKING:
    from csp.build.problem import Problem
    from csp.solve.options import Options
    from csp.solve.results import Solution


def new_run(problem: Problem, options: Options) -> Run:
    return Run(problem, options, policy.for_listing(options))


def enumeration(run: Run) -> Enumeration:
    shown, chosen = run.problem.shown(run.builder), run.chosen_strategy()
    # An expression's value follows from the variables', so a choice on it repeats nothing.
    # But a unit of work can name only what is shown.
    may_derive = chosen is not None and not run.problem.is_projected() and not run.options.is_split
    derived = list(run.builder.lowered.values()) if may_derive else []
    usual = DomWdeg(shown, NearOrSplit())
    enumeration = Enumeration(run.search, chosen or usual, shown + derived)
    run.announce_start()
    return enumeration


def solutions(
    problem: Problem, options: Options, limit: int | None
) -> Generator[Solution, None, None]:
    run = new_run(problem, options)
    each = enumeration(run)
    found = 0
    try:
        while found != limit and each.advance():
            found += 1
            yield run.announce(run.solution())
    finally:
        run.search.close()
    for hook in options.hooks:
        hook.on_end(found != limit)
    if found != limit:
        options.report_completion()


def count(problem: Problem, options: Options) -> int:
    if options.hooks:
        return sum(1 for _ in solutions(problem, options, None))
    run = new_run(problem, options)
    found = enumeration(run).count()
    options.report_completion()
    return found
