"""The job shop model."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import csp
from problems.deadline import Deadline
from problems.jobshop.dispatching import Jobs, Starts, dispatch, makespan


class Schedule(NamedTuple):
    """`starts[j][k]` is when step k of job j begins. All has ended at `makespan`."""

    makespan: int
    starts: Starts
    optimal: bool


def model(jobs: Jobs) -> tuple[csp.Model, list[list[csp.Task]]]:
    """The model, and its task for each step of each job."""
    return _model(jobs, dispatch(jobs))


def _model(jobs: Jobs, guess: Starts) -> tuple[csp.Model, list[list[csp.Task]]]:
    shop = csp.Model()
    horizon = range(makespan(jobs, guess) + 1)
    tasks: list[list[csp.Task]] = []
    on_machine = defaultdict(list)
    for j, job in enumerate(jobs):
        tasks.append([])
        for k, (machine, duration) in enumerate(job):
            start = shop.var(horizon, f"start[{j}][{k}]")
            shop.hint({start: guess[j][k]})
            tasks[j].append(csp.Task(start, duration))
            on_machine[machine].append(tasks[j][k])
    shop.add(first.before(second) for steps in tasks for first, second in pairwise(steps))
    shop.add(csp.no_overlap(sharing) for sharing in on_machine.values())
    shop.minimize(csp.maximum([0, *(steps[-1].end for steps in tasks if steps)]))
    return shop, tasks


def solve(
    jobs: Jobs,
    *,
    time_limit: float | None = None,
    workers: int | None = None,
    executor: Any = None,
    on_solution: Callable[[Schedule], object] | None = None,
) -> Schedule:
    """The shortest schedule, or the best at `time_limit`: there always is one.

    `on_solution` gets each better schedule. `workers` and `executor` are those of `Model.solve`.
    """
    deadline = Deadline(time_limit)
    found: list[Schedule] = []

    def keep(starts: Starts) -> None:
        if not found or makespan(jobs, starts) < found[-1].makespan:
            found[:] = [Schedule(makespan(jobs, starts), starts, optimal=False)]
            if on_solution is not None:
                on_solution(found[-1])

    keep(guess := dispatch(jobs))
    if deadline.has_passed():
        return found[-1]
    shop, tasks = _model(jobs, guess)
    starts = [[task.start for task in steps] for steps in tasks]
    result = shop.solve(
        time_limit=deadline.left(),
        workers=workers,
        executor=executor,
        on_solution=lambda s: keep(s[starts]),
    )
    return found[-1]._replace(optimal=result.status is csp.Status.OPTIMAL)
