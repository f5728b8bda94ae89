"""Resource-constrained project scheduling with four resources, in the style of PSPLIB j60. size = tasks."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 60


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    duration = rng.integers(1, 11, size)
    demand = rng.integers(1, 11, (4, size)) * (rng.random((4, size)) < 0.6)
    arcs = sorted(
        {
            (int(rng.integers(max(0, j - 15), j)), j)
            for j in range(3, size)
            for _ in range(rng.integers(1, 3))
        }
    )
    return Data(
        n=size,
        duration=duration,
        demand=demand,
        capacity=rng.integers(16, 24, 4),
        arcs=arcs,
        horizon=int(duration.sum()),
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    tasks = [m.task(range(d.horizon), t) for t in d.duration]
    m.add(tasks[i].before(tasks[j]) for i, j in d.arcs)
    m.add(csp.cumulative(tasks, demand, capacity) for demand, capacity in zip(d.demand, d.capacity))
    m.minimize(csp.maximum(t.end for t in tasks))
    return m, lambda value: [value(t.start) for t in tasks]


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    start = [m.new_int_var(0, d.horizon - 1, "") for _ in range(d.n)]
    tasks = [m.new_fixed_size_interval_var(s, t, "") for s, t in zip(start, d.duration)]
    for i, j in d.arcs:
        m.add(start[i] + d.duration[i] <= start[j])
    for demand, capacity in zip(d.demand, d.capacity):
        m.add_cumulative(tasks, demand, capacity)
    makespan = m.new_int_var(0, d.horizon, "")
    m.add_max_equality(makespan, [t.end_expr() for t in tasks])
    m.minimize(makespan)
    return m, lambda value: [value(s) for s in start]


def check(d, start):
    start = np.array(start)
    end = start + d.duration
    assert all(end[i] <= start[j] for i, j in d.arcs)
    assert all((d.demand @ ((start <= t) & (t < end)) <= d.capacity).all() for t in start)
    return end.max()
