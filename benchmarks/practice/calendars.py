"""Job shop in quarter hours with shift calendars, over whose breaks most steps pause; least weighted tardiness. size = orders.

Run as a script, it prints the cost of plain dispatching by due date, which a solver has to beat.
"""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE, MACHINES, STEPS, DAY = 40, 8, 5, 96
OVENS = 2  # the first machines: they have no lunch break, and no step on them may pause


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    horizon = DAY * 7 * (2 + size // 20)
    hour, weekday = np.arange(horizon) % DAY / 4, np.arange(horizon) // DAY % 7
    is_open = np.array(
        [(weekday < 5) & (hour >= 6) & (hour < rng.choice([18, 22])) for _ in range(MACHINES)]
    )
    is_open[OVENS:, (hour >= 12) & (hour < 12.5)] = False
    for row in is_open:
        service = DAY * rng.integers(5) + 32
        row[service : service + 16] = False
    machine = np.array([rng.permutation(MACHINES)[:STEPS] for _ in range(size)])
    work, release = rng.integers(2, 25, (size, STEPS)), DAY * rng.integers(0, 4, size)
    due = release + DAY * rng.integers(2, 3 + size // 6, size)
    return Data(
        n=size,
        horizon=horizon,
        is_open=is_open,
        closed=[np.diff(~row, prepend=0, append=0).nonzero()[0].reshape(-1, 2) for row in is_open],
        machine=machine,
        work=work,
        release=release,
        due=due,
        weight=rng.choice([1, 2, 4], size),
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    calendars = [csp.Calendar(closed=periods) for periods in d.closed]
    steps = {
        (j, k): m.task(
            range(d.release[j], d.horizon), d.work[j, k], calendar=calendars[i], pauses=i >= OVENS
        )
        for (j, k), i in np.ndenumerate(d.machine)
    }
    m.add(steps[j, k].before(steps[j, k + 1]) for j in range(d.n) for k in range(STEPS - 1))
    m.add(steps[j, STEPS - 1].end <= d.horizon for j in range(d.n))
    m.add(
        csp.no_overlap(task for key, task in steps.items() if d.machine[key] == i)
        for i in range(MACHINES)
    )
    m.minimize(
        sum(d.weight[j] * csp.maximum(0, steps[j, STEPS - 1].end - d.due[j]) for j in range(d.n))
    )
    return m, lambda value: {key: value(task.start) for key, task in steps.items()}


def spans_of(d):
    """By step: the time on the clock that it takes from each start, or 0 if it cannot start then."""
    spans = {}
    for (j, k), w in np.ndenumerate(d.work):
        slots, span = d.is_open[d.machine[j, k]].nonzero()[0], np.zeros(d.horizon, int)
        span[slots[: 1 - w]] = slots[w - 1 :] + 1 - slots[: 1 - w]
        span[: d.release[j]] = 0
        spans[j, k] = span * (span == w) if d.machine[j, k] < OVENS else span
    return spans


def by_due_date(d):
    """Starts by dispatching: the step that can start first does, and of several the one due first."""
    spans, start = spans_of(d), {}
    waiting, ready, free = dict.fromkeys(range(d.n), 0), list(d.release), [0] * MACHINES

    def earliest(j):
        time = max(ready[j], free[d.machine[j, waiting[j]]])
        return time + spans[j, waiting[j]][time:].nonzero()[0][0]

    while waiting:
        time, _, j = min((earliest(j), d.due[j], j) for j in waiting)
        k = waiting.pop(j)
        start[j, k] = time
        ready[j] = free[d.machine[j, k]] = time + spans[j, k][time]
        if k + 1 < STEPS:
            waiting[j] = k + 1
    return start


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    steps, values = {}, cp_model.Domain.from_values
    for key, span in spans_of(d).items():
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
                assert d.is_open[i, now] or i >= OVENS
                used[i, now] += 1
                left, now = left - d.is_open[i, now], now + 1
        cost += d.weight[j] * max(0, now - d.due[j])
    assert used.max() <= 1
    return cost


if __name__ == "__main__":
    for seed in (1, 2, 3):
        data = make_data(seed, SIZE)
        print(f"seed {seed}: dispatching by due date costs {check(data, by_due_date(data))}")
