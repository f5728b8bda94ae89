"""In a flexible shop a step may run on one of several machines. This makes a first choice."""

from collections import Counter
from collections.abc import Sequence, Sized
from itertools import chain
from operator import itemgetter
from typing import Any

from problems.jobshop.dispatching import Jobs

ROUNDS = 3

Step = tuple[int, int]  # a machine, and the duration there
Shop = Sequence[Sequence[Step | Sequence[Step]]]
Options = list[list[dict[int, int]]]  # for each step of each job, its duration by machine


def options_of(shop: Shop) -> Options:
    return [[_durations(step) for step in job] for job in shop]


def _durations(step: Any) -> dict[int, int]:
    if not len(step):
        raise ValueError("a step needs at least one machine")
    durations: dict[int, int] = {}
    for machine, duration in step if isinstance(step[-1], Sized) else [step]:
        if duration < 0:
            raise ValueError(f"a duration must be at least 0, not {duration}")
        durations[machine] = min(duration, durations.get(machine, duration))
    return durations


def route(options: Options) -> Jobs:
    """Move each step in turn to where the sum of the machines' squared loads grows least.

    That favours both a quick machine and an idle one.
    """
    load: Counter[int] = Counter()
    routes = [[min(ways.items(), key=itemgetter(1)) for ways in job] for job in options]
    for machine, duration in chain.from_iterable(routes):
        load[machine] += duration
    for _ in range(ROUNDS):
        for job, steps in zip(options, routes, strict=True):
            for k, ways in enumerate(job):
                load[steps[k][0]] -= steps[k][1]
                steps[k] = min(ways.items(), key=lambda way: way[1] * (2 * load[way[0]] + way[1]))
                load[steps[k][0]] += steps[k][1]
    return routes
