"""One machine with set-up times: the least weighted tardiness.

The size is the number of jobs. An answer is their order.
"""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

import csp
from benchmarks.spellings import Integers, Reader, distances

SIZE, TINY = 40, 5


@dataclass
class Data:
    n: int
    duration: list[int]
    due: list[int]
    weight: list[int]
    setup: Integers
    horizon: int


def make_data(seed: int, size: int) -> Data:
    rng = np.random.default_rng(seed)
    duration, setup = rng.integers(10, 60, size), distances(rng, size, 30)
    due, weight = rng.integers(10, 32 * size, size), rng.integers(1, 10, size)
    horizon = int(duration.sum() + setup.max(axis=0).sum())
    return Data(size, duration.tolist(), due.tolist(), weight.tolist(), setup, horizon)


def minimize_tardiness(model: csp.Model, d: Data, ends: list[csp.Expression]) -> Reader:
    model.minimize(sum(d.weight[j] * csp.maximum([ends[j] - d.due[j], 0]) for j in range(d.n)))
    return lambda solution: sorted(range(d.n), key=lambda job: solution[ends[job]])


def by_tasks(model: csp.Model, d: Data) -> Reader:
    tasks = [model.task(range(d.horizon), duration) for duration in d.duration]
    model.add(csp.no_overlap(tasks, setup=d.setup))
    return minimize_tardiness(model, d, [task.end for task in tasks])


def by_disjunctions(model: csp.Model, d: Data) -> Reader:
    start = model.vars(d.n, range(d.horizon))
    end = [start[job] + d.duration[job] for job in range(d.n)]
    for a, b in combinations(range(d.n), 2):
        model.add((end[a] + d.setup[a, b] <= start[b]) | (end[b] + d.setup[b, a] <= start[a]))
    return minimize_tardiness(model, d, end)


def by_successors(model: csp.Model, d: Data) -> Reader:
    after = model.vars(d.n + 1, range(d.n + 1))  # the last node is the idle machine
    start = model.vars(d.n, range(d.horizon))
    end = [start[job] + d.duration[job] for job in range(d.n)]
    model.add(csp.circuit(after))
    for a, b in np.argwhere(~np.eye(d.n, dtype=bool)).tolist():
        model.add(csp.implies(after[a] == b, end[a] + d.setup[a, b] <= start[b]))
    return minimize_tardiness(model, d, end)


def by_order(model: csp.Model, d: Data) -> Reader:
    order = model.vars(d.n, range(d.n))
    model.add(csp.all_different(order))
    ends = [csp.element(d.duration, order[0])]
    for last, job in pairwise(order):
        ends.append(ends[-1] + csp.element(d.setup, (last, job)) + csp.element(d.duration, job))
    model.minimize(
        sum(
            csp.element(d.weight, job) * csp.maximum([end - csp.element(d.due, job), 0])
            for job, end in zip(order, ends, strict=True)
        )
    )
    return lambda solution: solution[order]


SPELLINGS = {
    "tasks": by_tasks,
    "disjunctions": by_disjunctions,
    "successors": by_successors,
    "order": by_order,
}


def check(d: Data, order: list[int]) -> int:
    assert sorted(order) == list(range(d.n))
    now = cost = 0
    for place, job in enumerate(order):
        now += d.duration[job] + (int(d.setup[order[place - 1], job]) if place else 0)
        cost += d.weight[job] * max(0, now - d.due[job])
    return cost
