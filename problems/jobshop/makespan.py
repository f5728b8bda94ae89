"""The job shop model."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from threading import Event
from typing import Any, NamedTuple

import csp
from problems.bounded import Bounded, RisingBound
from problems.deadline import Deadline
from problems.jobshop.dispatching import Jobs, Starts, dispatch, makespan


class _ScheduleFields(NamedTuple):
    makespan: int
    starts: Starts
    optimal: bool


class Schedule(Bounded, _ScheduleFields):
    """`starts[j][k]` is when step k of job j begins. All has ended at `makespan`.

    No schedule ends before `bound`.
    """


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


def _workload_bound(jobs: Jobs) -> int:
    """The longest job, or a machine's load between the least work before it and after it."""
    visits = defaultdict(list)
    lengths = [sum(duration for _, duration in job) for job in jobs]
    for job, length in zip(jobs, lengths, strict=True):
        head = 0
        for machine, duration in job:
            visits[machine].append((head, duration, length - head - duration))
            head += duration
    columns = (zip(*steps, strict=True) for steps in visits.values())
    loads = (min(heads) + sum(durations) + min(tails) for heads, durations, tails in columns)
    return max([0, *lengths, *loads])


def solve(
    jobs: Jobs,
    *,
    time_limit: float | None = None,
    workers: int | None = None,
    executor: Any = None,
    on_solution: Callable[[Schedule], object] | None = None,
    on_bound: Callable[[int], object] | None = None,
) -> Schedule:
    """The shortest schedule, or the best at `time_limit`: there always is one.

    `on_solution` gets each better schedule, and `on_bound` each better lower bound.
    `workers` and `executor` are those of `Model.solve`.
    """
    deadline = Deadline(time_limit)
    found: list[Schedule] = []
    bound, reached = RisingBound(on_bound), Event()

    def keep(starts: Starts) -> None:
        if not found or makespan(jobs, starts) < found[-1].makespan:
            better = Schedule(makespan(jobs, starts), starts, optimal=False)
            found[:] = [better.with_bound(bound.value)]
            if on_solution is not None:
                on_solution(found[-1])
        if found[-1].makespan == bound.value:
            reached.set()

    keep(guess := dispatch(jobs))
    if deadline.has_passed():
        return found[-1]
    bound.offer(_workload_bound(jobs))
    shop, tasks = _model(jobs, guess)
    starts = [[task.start for task in steps] for steps in tasks]
    shop.solve(
        time_limit=deadline.left(),
        workers=workers,
        executor=executor,
        on_solution=lambda s: keep(s[starts]),
        on_bound=bound.offer,
        stop=reached,
    )
    return found[-1].with_bound(bound.value, optimal=found[-1].makespan == bound.value)
