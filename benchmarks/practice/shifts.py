"""A month of shifts with skills, runs of 2 to 5 days, contract hours, whole weekends and fair nights. size = people."""

# mypy: ignore-errors

from itertools import groupby
from types import SimpleNamespace as Data

import numpy as np

SIZE, DAYS = 60, 30
OFF, EARLY, LATE, NIGHT = range(4)
LENGTH = np.array([0, 8, 8, 10])
SATURDAYS = np.arange(5, DAYS - 1, 7)


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    need = (
        np.outer(
            [0.75 if day % 7 > 4 else 1 for day in range(DAYS)],
            [0, 0.27 * size, 0.22 * size, 0.12 * size],
        )
        .round()
        .astype(int)
    )
    leave = np.zeros((size, DAYS), bool)
    for p in rng.choice(size, size // 4, replace=False):
        first = rng.integers(DAYS - 5)
        leave[p, first : first + 5] = True
    contract = rng.choice([168, 136, 104], size, p=[0.55, 0.3, 0.15]) - 6 * leave.sum(1)
    skills = [
        (rng.permutation(size) < share * size, need // per) for share, per in ((0.3, 4), (0.25, 5))
    ]
    wishes = [
        (
            p,
            int(rng.integers(DAYS)),
            int(rng.choice(3, p=[0.7, 0.15, 0.15])),
            int(rng.integers(1, 4)),
        )
        for p in range(size)
        for _ in range(5)
    ]
    return Data(n=size, need=need, leave=leave, contract=contract, skills=skills, wishes=wishes)


def build_unchoose(d):
    import csp

    m = csp.Model()
    x = m.array((d.n, DAYS), range(4))
    # A state is the last shift and the length of the run. Shifts only rotate forwards, and a break lasts two days.
    steps = {
        (OFF, 1): {OFF: (OFF, 2)},
        (OFF, 2): {OFF: (OFF, 2)} | {s: (s, 1) for s in (EARLY, LATE, NIGHT)},
    }
    for s in (EARLY, LATE, NIGHT):
        for run in range(1, 6):
            steps[s, run] = {t: (t, run + 1) for t in range(s, 4) if run < 5} | (
                {OFF: (OFF, 1)} if run > 1 else {}
            )
    m.add(csp.regular(row, steps, (OFF, 2), list(steps)) for row in x)
    m.add(x[d.leave] == OFF)
    for s in (EARLY, LATE, NIGHT):
        m.add((x == s).sum(axis=0) >= d.need[:, s])
        m.add((x[able] == s).sum(axis=0) >= least[:, s] for able, least in d.skills)
    hours = sum(LENGTH[s] * (x == s).sum(axis=1) for s in range(4))
    nights = (x == NIGHT).sum(axis=1)
    saturday, sunday = x[:, SATURDAYS] != OFF, x[:, SATURDAYS + 1] != OFF
    m.add((saturday | sunday).sum(axis=1) <= 3)
    for p, day, s, weight in d.wishes:
        m.prefer(x[p, day] == s, weight=weight)
    m.minimize(
        abs(hours - d.contract).sum()
        + 5 * (saturday ^ sunday).sum()
        + 20 * (nights.max() - nights.min())
    )
    return m, lambda value: value(x)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([m.new_bool_var("") for _ in range(d.n * DAYS * 4)]).reshape(d.n, DAYS, 4)
    most, fewest = m.new_int_var(0, DAYS, ""), m.new_int_var(0, DAYS, "")
    cost = [20 * (most - fewest)] + [weight * (1 - x[p, day, s]) for p, day, s, weight in d.wishes]
    for p, row in enumerate(x):
        off = row[:, OFF]
        for day in range(DAYS):
            m.add_exactly_one(row[day])
            if d.leave[p, day]:
                m.add(off[day] == 1)
            if day + 5 < DAYS:
                m.add_bool_or(off[day : day + 6])
            if day + 1 < DAYS:
                for a, b in ((LATE, EARLY), (NIGHT, EARLY), (NIGHT, LATE)):
                    m.add_bool_or(~row[day, a], ~row[day + 1, b])
                m.add_bool_or([off[day], ~off[day + 1]] + ([~off[day - 1]] if day else []))
            if 0 < day < DAYS - 1:
                m.add_bool_or(off[day - 1], ~off[day], off[day + 1])
        m.add_abs_equality(
            miss := m.new_int_var(0, 10 * DAYS, ""), (row * LENGTH).sum() - d.contract[p]
        )
        m.add(row[:, NIGHT].sum() <= most)
        m.add(row[:, NIGHT].sum() >= fewest)
        worked = [m.new_bool_var("") for _ in SATURDAYS]
        for day, works in zip(SATURDAYS, worked):
            m.add_max_equality(works, [~off[day], ~off[day + 1]])
            m.add_bool_xor(off[day], off[day + 1], ~(split := m.new_bool_var("")))
            cost.append(5 * split)
        m.add(sum(worked) <= 3)
        cost.append(miss)
    for day in range(DAYS):
        for s in (EARLY, LATE, NIGHT):
            m.add(x[:, day, s].sum() >= d.need[day, s])
            for able, least in d.skills:
                m.add(x[able, day, s].sum() >= least[day, s])
    m.minimize(sum(cost))
    return m, lambda value: np.vectorize(value)(x).argmax(2)


def check(d, x):
    assert (x[d.leave] == OFF).all()
    for s in (EARLY, LATE, NIGHT):
        assert ((x == s).sum(0) >= d.need[:, s]).all()
        assert all(((x[able] == s).sum(0) >= least[:, s]).all() for able, least in d.skills)
    for row in x:
        runs = [list(run) for _, run in groupby([OFF, OFF, *row], bool)]
        assert all(len(run) >= 2 for run in runs[:-1])
        assert all(len(run) <= 5 and run == sorted(run) for run in runs if run[0] != OFF)
    saturday, sunday, nights = x[:, SATURDAYS] > 0, x[:, SATURDAYS + 1] > 0, (x == NIGHT).sum(1)
    assert ((saturday | sunday).sum(1) <= 3).all()
    unmet = sum(weight for p, day, s, weight in d.wishes if x[p, day] != s)
    return (
        abs(LENGTH[x].sum(1) - d.contract).sum()
        + 5 * (saturday != sunday).sum()
        + 20 * np.ptp(nights)
        + unmet
    )
