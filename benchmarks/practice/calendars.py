"""Job shop in quarter hours with shift calendars, over whose breaks most steps pause; least weighted tardiness. size = orders."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE, MACHINES, STEPS, DAY = 40, 8, 5, 96


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    horizon = DAY * 7 * (2 + size // 20)
    hour, weekday = np.arange(horizon) % DAY / 4, np.arange(horizon) // DAY % 7
    is_open = np.array(
        [(weekday < 5) & (hour >= 6) & (hour < rng.choice([18, 22])) for _ in range(MACHINES)]
    )
    is_open[2:, (hour >= 12) & (hour < 12.5)] = (
        False  # machines 0 and 1 are ovens: no lunch, and no pause in a step
    )
    for row in is_open:
        service = DAY * rng.integers(5) + 32
        row[service : service + 16] = False
    machine = np.array([rng.permutation(MACHINES)[:STEPS] for _ in range(size)])
    work, release = rng.integers(2, 25, (size, STEPS)), DAY * rng.integers(0, 4, size)
    spans = {}  # by step: the time on the clock that it takes from each start, or 0 if it cannot start then
    for (j, k), w in np.ndenumerate(work):
        slots, span = is_open[machine[j, k]].nonzero()[0], np.zeros(horizon, int)
        span[slots[: 1 - w]] = slots[w - 1 :] + 1 - slots[: 1 - w]
        span[: release[j]] = 0
        spans[j, k] = span * (span == w) if machine[j, k] < 2 else span
    due = release + DAY * rng.integers(2, 3 + size // 6, size)
    return Data(
        n=size,
        horizon=horizon,
        is_open=is_open,
        machine=machine,
        work=work,
        release=release,
        due=due,
        weight=rng.choice([1, 2, 4], size),
        spans=spans,
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    steps = {}
    for key, span in d.spans.items():
        start = m.var(span.nonzero()[0])
        steps[key] = csp.Task(start, csp.element(span, start))
    m.add(steps[j, k].before(steps[j, k + 1]) for j in range(d.n) for k in range(STEPS - 1))
    m.add(
        csp.no_overlap(task for key, task in steps.items() if d.machine[key] == i)
        for i in range(MACHINES)
    )
    m.minimize(
        sum(d.weight[j] * csp.maximum(0, steps[j, STEPS - 1].end - d.due[j]) for j in range(d.n))
    )
    return m, lambda value: {key: value(task.start) for key, task in steps.items()}


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    steps, values = {}, cp_model.Domain.from_values
    for key, span in d.spans.items():
        lengths = sorted(set(span.tolist()) - {0})
        start, length = (
            m.new_int_var_from_domain(values(span.nonzero()[0].tolist()), ""),
            m.new_int_var_from_domain(values(lengths), ""),
        )
        cases = [m.new_bool_var("") for _ in lengths]
        m.add_exactly_one(cases)
        for case, n in zip(cases, lengths):
            m.add(length == n).only_enforce_if(case)
            m.add_linear_expression_in_domain(
                start, values((span == n).nonzero()[0].tolist())
            ).only_enforce_if(case)
        steps[key] = m.new_interval_var(start, length, m.new_int_var(0, d.horizon, ""), "")
    late = [m.new_int_var(0, d.horizon, "") for _ in range(d.n)]
    for j in range(d.n):
        m.add(late[j] >= steps[j, STEPS - 1].end_expr() - d.due[j])
        for k in range(STEPS - 1):
            m.add(steps[j, k].end_expr() <= steps[j, k + 1].start_expr())
    for i in range(MACHINES):
        m.add_no_overlap(task for key, task in steps.items() if d.machine[key] == i)
    m.minimize(d.weight @ late)
    return m, lambda value: {key: value(task.start_expr()) for key, task in steps.items()}


def check(d, start):
    used, cost = np.zeros((MACHINES, d.horizon), int), 0
    for j in range(d.n):
        now = d.release[j]
        for k, (i, left) in enumerate(zip(d.machine[j], d.work[j])):
            assert start[j, k] >= now and d.is_open[i, start[j, k]]
            now = start[j, k]
            while left:
                assert d.is_open[i, now] or i >= 2
                used[i, now] += 1
                left, now = left - d.is_open[i, now], now + 1
        cost += d.weight[j] * max(0, now - d.due[j])
    assert used.max() <= 1
    return cost
