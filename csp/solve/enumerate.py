"""Listing and counting a problem's solutions."""

import os
from collections.abc import Generator
from contextlib import closing

from csp.build.problem import Problem
from csp.build.snapshot import Snapshot
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution
from csp.solve.run import EnumerationRun


def list_solutions(
    problem: Problem, options: Options, monitor: Monitor, limit: int | None
) -> Generator[Solution, None, None]:
    if options.is_parallel:
        from csp.solve.workers.enumerating import list_on_workers

        yield from list_on_workers(problem, options, monitor, limit)
        return
    found = 0
    with closing(EnumerationRun(problem, options, monitor)) as run:
        while found != limit and run.enumeration.advance():
            found += 1
            solution = run.solution()
            if monitor.hooks:
                monitor.tell_solution(solution)
            yield solution
    monitor.tell_end(is_complete=found != limit)
    if found != limit:
        monitor.tell_completion()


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
