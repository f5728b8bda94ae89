"""Listing and counting a problem's solutions."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from csp.build.problem import Problem
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution
from csp.solve.run import EnumerationRun

if TYPE_CHECKING:
    from csp.build.snapshot import Snapshot


def list_solutions(
    problem: Problem, options: Options, monitor: Monitor, limit: int | None
) -> Generator[Solution, None, None]:
    if options.is_parallel:
        from csp.solve.workers.enumerating import list_on_workers

        yield from list_on_workers(problem, options, monitor, limit)
        return
    found = 0
    with closing(EnumerationRun(problem, options, monitor)) as run:
        for solution in _solutions(run, limit):
            found += 1
            if monitor.hooks:
                monitor.tell_solution(solution)
            yield solution
            if found == limit:
                break
    monitor.tell_end(is_complete=found != limit)
    if found != limit:
        monitor.tell_completion()


def _solutions(run: EnumerationRun, limit: int | None) -> Iterator[Solution]:
    is_steered = run.options.brancher is not None or run.options.has_hooks
    # A user's propagator may keep state that belongs to one store.
    if limit is None or is_steered or run.built.may_have_own_propagators:
        while limit != 0 and run.enumeration.advance():
            yield run.solution()
    elif limit:
        from csp.solve.helped_listing import HelpedListing

        yield from HelpedListing(run).solutions()


def count_solutions(
    problem: Snapshot, options: Options, monitor: Monitor, checkpoint: str | os.PathLike[str] | None
) -> int:
    if options.is_parallel or checkpoint is not None:
        from csp.solve.workers.enumerating import count_in_units

        options.refuse_hooks("a checkpoint")
        return count_in_units(problem, options, monitor, checkpoint)
    if monitor.hooks:  # they are told of each solution
        return sum(1 for _ in list_solutions(problem, options, monitor, None))
    found = EnumerationRun(problem, options, monitor).enumeration.count()
    monitor.tell_completion()
    return found
