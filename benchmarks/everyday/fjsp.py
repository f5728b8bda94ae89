"""Flexible job shop with family setup times: 5 steps a job, 3 of 8 machines a step. size = jobs."""

# mypy: ignore-errors

from itertools import combinations
from types import SimpleNamespace as Data

import numpy as np

SIZE = 15
STEPS, MACHINES = 5, 8


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    modes = {
        (j, k): {int(mc): int(rng.integers(5, 40)) for mc in rng.choice(MACHINES, 3, replace=False)}
        for j in range(size)
        for k in range(STEPS)
    }
    between = rng.integers(5, 11, (5, 5)) * (
        1 - np.eye(5, dtype=int)
    )  # obeys the triangle inequality
    family = rng.integers(0, 5, size)
    horizon = sum(max(times.values()) + 10 for times in modes.values())
    return Data(n=size, modes=modes, setup=between[np.ix_(family, family)], horizon=horizon)


def build_unchoose(d):
    import csp

    m = csp.Model()
    step, on = {}, [{} for _ in range(MACHINES)]
    for op, times in d.modes.items():
        step[op] = m.task(range(d.horizon), times.values())
        for mc, time in times.items():
            on[mc][op] = m.task(range(d.horizon), time, optional=True)
        m.add(csp.alternative(step[op], [on[mc][op] for mc in times]))
    m.add(step[j, k - 1].before(step[j, k]) for j, k in d.modes if k)
    m.add(csp.no_overlap(tasks, setup=lambda a, b: d.setup[a[0], b[0]]) for tasks in on)
    m.minimize(csp.maximum(step[j, STEPS - 1].end for j in range(d.n)))
    return m, lambda value: {
        op: (mc, t.start) for mc in range(MACHINES) for op, t in value(on[mc]).items() if t
    }


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    start = {op: m.new_int_var(0, d.horizon - 1, "") for op in d.modes}
    on = {op: {mc: m.new_bool_var("") for mc in times} for op, times in d.modes.items()}
    end = {
        op: start[op] + sum(t * on[op][mc] for mc, t in times.items())
        for op, times in d.modes.items()
    }
    for j, k in d.modes:
        m.add_exactly_one(on[j, k].values())
        if k:
            m.add(end[j, k - 1] <= start[j, k])
    for mc in range(MACHINES):
        ops = [op for op in d.modes if mc in on[op]]
        m.add_no_overlap(
            m.new_optional_fixed_size_interval_var(start[op], d.modes[op][mc], on[op][mc], "")
            for op in ops
        )
        for a, b in combinations(ops, 2):
            first, both = m.new_bool_var(""), [on[a][mc], on[b][mc]]
            m.add(start[a] + d.modes[a][mc] + d.setup[a[0], b[0]] <= start[b]).only_enforce_if(
                first, *both
            )
            m.add(start[b] + d.modes[b][mc] + d.setup[b[0], a[0]] <= start[a]).only_enforce_if(
                ~first, *both
            )
    makespan = m.new_int_var(0, d.horizon, "")
    m.add_max_equality(makespan, [end[j, STEPS - 1] for j in range(d.n)])
    m.minimize(makespan)
    return m, lambda value: {
        op: (next(mc for mc, b in on[op].items() if value(b)), value(start[op])) for op in d.modes
    }


def check(d, plan):
    end = {op: s + d.modes[op][mc] for op, (mc, s) in plan.items()}
    assert all(end[j, k - 1] <= plan[j, k][1] for j, k in plan if k)
    order = sorted(plan, key=plan.get)
    assert all(
        end[a] + d.setup[a[0], b[0]] <= plan[b][1]
        for a, b in zip(order, order[1:])
        if plan[a][0] == plan[b][0]
    )
    return max(end.values())
