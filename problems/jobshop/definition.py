"""The job shop model, in which a step may have a choice of machines."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from threading import Event
from typing import Any, NamedTuple

import csp
from problems.deadline import Deadline
from problems.jobshop.dispatching import Jobs, Starts, dispatch, makespan
from problems.jobshop.routing import Options, Shop, options_of, route
from problems.rising_bound import RisingBound


class Schedule(NamedTuple):
    """A valid schedule, and what is proved about it."""

    makespan: int  # when the last step ends
    starts: Starts  # `starts[j][k]` is when step k of job j begins
    optimal: bool
    bound: int  # no schedule has a smaller makespan
    machines: list[list[int]]  # `machines[j][k]` is the machine that runs step k of job j


Runs = list[list[dict[int, csp.Task]]]  # for each step of each job, its task on each machine


def model(jobs: Shop) -> tuple[csp.Model, list[list[csp.Task]]]:
    """The model, and its task for each step of each job."""
    routes = route(options := options_of(jobs))
    return _model(options, routes, dispatch(routes))[:2]


def _model(
    options: Options, routes: Jobs, guess: Starts
) -> tuple[csp.Model, list[list[csp.Task]], Runs]:
    shop = csp.Model()
    horizon = range(makespan(routes, guess) + 1)
    tasks: list[list[csp.Task]] = [[] for _ in options]
    runs: Runs = [[] for _ in options]
    on_machine = defaultdict(list)
    for j, job in enumerate(options):
        for k, durations in enumerate(job):
            start = shop.var(horizon, f"start[{j}][{k}]")
            shop.hint({start: guess[j][k]})
            task, ways = _step(shop, start, durations, routes[j][k][0], f"[{j}][{k}]")
            tasks[j].append(task)
            runs[j].append(ways)
            for machine, run in ways.items():
                on_machine[machine].append(run)
    shop.add(first.before(second) for steps in tasks for first, second in pairwise(steps))
    shop.add(csp.no_overlap(sharing) for sharing in on_machine.values())
    shop.minimize(end := csp.maximum([0, *(steps[-1].end for steps in tasks if steps)]))
    if any(len(durations) > 1 for job in options for durations in job):
        # Each machine's load must fit before the end. That is implied by the constraints above, but
        # gives a bound before the machines are chosen.
        for sharing in on_machine.values():
            shop.add(sum(run.duration * run.present for run in sharing) <= end)
    return shop, tasks, runs


def _step(
    shop: csp.Model, start: csp.Var, durations: dict[int, int], guess: int, place: str
) -> tuple[csp.Task, dict[int, csp.Task]]:
    """A step's task, and the task that stands for it on each of its machines."""
    if len(durations) == 1:
        task = csp.Task(start, durations[guess])
        return task, {guess: task}
    task = csp.Task(start, shop.var(sorted(set(durations.values())), f"duration{place}"))
    ways = {}
    for machine, duration in durations.items():
        is_chosen = shop.bool_var(f"on{place}[{machine}]")
        shop.hint({is_chosen: machine == guess})
        ways[machine] = csp.Task(start, duration, present=is_chosen)
    shop.add(csp.alternative(task, list(ways.values())))
    return task, ways


def _workload_bound(options: Options) -> int:
    """A lower bound on the makespan: the longest job, or the mean load of a set of machines plus
    the least work that must come before it and after it.

    The sets are each machine, with the steps that have no other, and all machines together.
    """
    machines = frozenset(machine for job in options for step in job for machine in step)
    visits = defaultdict(list)
    lengths = [sum(min(step.values()) for step in job) for job in options]
    for job, length in zip(options, lengths, strict=True):
        head = 0
        for step in job:
            duration = min(step.values())
            for group in {machines, frozenset(step) if len(step) == 1 else machines}:
                visits[group].append((head, duration, length - head - duration))
            head += duration
    loads = []
    for group, steps in visits.items():
        heads, durations, tails = zip(*steps, strict=True)
        loads.append(min(heads) + -(-sum(durations) // len(group)) + min(tails))
    return max([0, *lengths, *loads])


def solve(
    jobs: Shop,
    *,
    time_limit: float | None = None,
    workers: int | None = None,
    executor: Any = None,
    on_solution: Callable[[Schedule], object] | None = None,
    on_bound: Callable[[int], object] | None = None,
) -> Schedule:
    """The shortest schedule, or the best at `time_limit`: there always is one.

    A step is (machine, duration), or a list of those to choose from.
    `on_solution` gets each better schedule, and `on_bound` each better lower bound.
    `workers` and `executor` are those of `Model.solve`.
    """
    deadline = Deadline(time_limit)
    found: list[Schedule] = []
    bound, reached = RisingBound(on_bound), Event()

    def keep(routes: Jobs, starts: Starts) -> None:
        if not found or makespan(routes, starts) < found[-1].makespan:
            machines = [[machine for machine, _ in job] for job in routes]
            found[:] = [Schedule(makespan(routes, starts), starts, False, bound.value, machines)]
            if on_solution is not None:
                on_solution(found[-1])
        if found[-1].makespan == bound.value:
            reached.set()

    def chosen(
        solution: csp.Solution, ways: dict[int, csp.Task], durations: dict[int, int]
    ) -> tuple[int, int]:
        *others, last = ways  # so a step without a choice costs no look at the solution
        machine = next((each for each in others if solution[ways[each].present]), last)
        return machine, durations[machine]

    def improve(solution: csp.Solution) -> None:
        routes = [
            [chosen(solution, *step) for step in zip(*job, strict=True)]
            for job in zip(runs, options, strict=True)
        ]
        keep(routes, solution[starts])

    routes = route(options := options_of(jobs))
    keep(routes, guess := dispatch(routes))
    if deadline.has_passed():
        return found[-1]
    bound.offer(_workload_bound(options))
    shop, tasks, runs = _model(options, routes, guess)
    starts = [[task.start for task in steps] for steps in tasks]
    shop.solve(
        time_limit=deadline.left(),
        workers=workers,
        executor=executor,
        on_solution=improve,
        on_bound=bound.offer,
        stop=reached,
    )
    return found[-1]._replace(bound=bound.value, optimal=found[-1].makespan == bound.value)
