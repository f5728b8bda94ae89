"""The shortest project, with precedences and three scarce resources.

The size is the number of jobs. An answer is their starts.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

import csp
from benchmarks.spellings import Integers, Reader

SIZE, TINY = 50, 4
CAPACITY = 14


@dataclass
class Data:
    n: int
    duration: Integers
    demands: Integers  # by resource and job
    precedences: list[tuple[int, int]]
    horizon: int


def make_data(seed: int, size: int) -> Data:
    rng = np.random.default_rng(seed)
    duration = rng.integers(1, 9, size)
    precedences = [(a, b) for a, b in combinations(range(size), 2) if rng.random() < 2 / size]
    return Data(size, duration, rng.integers(0, 10, (3, size)), precedences, int(duration.sum()))


def start_variables(model: csp.Model, d: Data) -> csp.VarArray:
    start = model.array(d.n, range(d.horizon))
    end = start + d.duration
    model.add(end[a] <= start[b] for a, b in d.precedences)
    model.minimize(end.max())
    return start


def by_tasks(model: csp.Model, d: Data) -> Reader:
    tasks = [model.task(range(d.horizon), duration) for duration in d.duration.tolist()]
    model.add(tasks[a].before(tasks[b]) for a, b in d.precedences)
    model.add(csp.cumulative(tasks, demand, CAPACITY) for demand in d.demands)
    model.minimize(csp.maximum(task.end for task in tasks))
    return lambda solution: [solution[task.start] for task in tasks]


def by_overlaps(model: csp.Model, d: Data) -> Reader:
    """The load is highest when some job starts."""
    start = start_variables(model, d)
    for job in range(d.n):
        running = (start <= start[job]) & (start + d.duration > start[job])
        model.add(d.demands @ running <= CAPACITY)
    return lambda solution: list(solution[start])


def by_times(model: csp.Model, d: Data) -> Reader:
    start = start_variables(model, d)
    model.add(start + d.duration <= d.horizon)
    for now in range(d.horizon):
        model.add(d.demands @ ((start <= now) & (start + d.duration > now)) <= CAPACITY)
    return lambda solution: list(solution[start])


def by_booleans(model: csp.Model, d: Data) -> Reader:
    begins = model.bool_array((d.n, d.horizon))
    start = begins @ np.arange(d.horizon)
    makespan = model.var(range(d.horizon + 1))
    model.add(begins.sum(axis=1) == 1, start + d.duration <= makespan)
    model.add(start[a] + d.duration[a] <= start[b] for a, b in d.precedences)
    for now in range(d.horizon):
        running = [begins[j, max(0, now - d.duration[j] + 1) : now + 1].sum() for j in range(d.n)]
        model.add(d.demands @ csp.VarArray(running) <= CAPACITY)
    model.minimize(makespan)
    return lambda solution: list(solution[begins].argmax(axis=1))


SPELLINGS = {"tasks": by_tasks, "overlaps": by_overlaps, "times": by_times, "booleans": by_booleans}


def check(d: Data, starts: list[int]) -> int:
    ends = d.duration + starts
    assert min(starts) >= 0
    assert all(ends[a] <= starts[b] for a, b in d.precedences)
    load = np.zeros((ends.max(), 3), np.int64)
    for job in range(d.n):
        load[starts[job] : ends[job]] += d.demands[:, job]
    assert load.max() <= CAPACITY
    return int(ends.max())
