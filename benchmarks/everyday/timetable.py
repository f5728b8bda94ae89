"""Curriculum-based university timetable, 5 days of 5 periods. size = courses (about 3 lectures each)."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 50
DAYS, PER_DAY = 5, 5
PERIODS = DAYS * PER_DAY


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    lectures = rng.integers(2, 5, size)
    rooms = int(np.ceil(lectures.sum() / PERIODS / 0.85))
    teacher = rng.permutation(size) // 2
    groups = [
        np.flatnonzero(teacher == t) for t in np.unique(teacher)
    ]  # courses that must not clash
    groups += [rng.choice(size, 5, replace=False) for _ in range(size // 2)]
    students = rng.integers(15, 150, size)
    seats = np.linspace(40, 160, rooms).astype(int)
    return Data(
        n=size,
        lectures=lectures,
        rooms=rooms,
        groups=groups,
        free=rng.random((size, PERIODS)) > 0.25,
        standing=np.maximum(0, students[:, None] - seats[None, :]),
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    period = [m.vars(d.lectures[c], np.flatnonzero(d.free[c])) for c in range(d.n)]
    room = [m.vars(d.lectures[c], range(d.rooms)) for c in range(d.n)]
    m.add(csp.increasing(ps, strict=True) for ps in period)
    m.add(csp.all_different([period[c] for c in group]) for group in d.groups)
    m.add(
        csp.all_different(p * d.rooms + r for c in range(d.n) for p, r in zip(period[c], room[c]))
    )
    standing = sum(csp.element(d.standing[c], r) for c in range(d.n) for r in room[c])
    bunched = sum(len(ps) - csp.count_distinct(p // PER_DAY for p in ps) for ps in period)
    moves = sum(csp.count_distinct(rs) - 1 for rs in room)
    m.minimize(standing + 5 * bunched + moves)
    return m, lambda value: [list(zip(value(ps), value(rs))) for ps, rs in zip(period, room)]


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array(
        [
            [
                [m.new_bool_var("") if d.free[c, p] else m.new_constant(0) for _ in range(d.rooms)]
                for p in range(PERIODS)
            ]
            for c in range(d.n)
        ]
    )
    for p in range(PERIODS):
        for group in d.groups:
            m.add_at_most_one(x[group, p].flat)
        for r in range(d.rooms):
            m.add_at_most_one(x[:, p, r])
    cost = []
    for c in range(d.n):
        m.add(x[c].sum() == d.lectures[c])
        days, used = (
            [m.new_bool_var("") for _ in range(DAYS)],
            [m.new_bool_var("") for _ in range(d.rooms)],
        )
        for t, day in enumerate(days):
            m.add_max_equality(day, list(x[c, t * PER_DAY : (t + 1) * PER_DAY].flat))
        for r, use in enumerate(used):
            m.add_max_equality(use, list(x[c, :, r]))
        cost += [(x[c] * d.standing[c]).sum(), 5 * (int(d.lectures[c]) - sum(days)), sum(used) - 1]
    m.minimize(sum(cost))
    return m, lambda value: [
        [pr for pr in np.ndindex(PERIODS, d.rooms) if value(x[c][pr])] for c in range(d.n)
    ]


def check(d, plan):
    assert len({slot for slots in plan for slot in slots}) == d.lectures.sum()
    assert all(
        len(slots) == d.lectures[c] and all(d.free[c, p] for p, _ in slots)
        for c, slots in enumerate(plan)
    )
    assert all(
        len({p for c in group for p, _ in plan[c]}) == d.lectures[group].sum() for group in d.groups
    )
    return sum(
        sum(d.standing[c, r] for _, r in slots)
        + 5 * (len(slots) - len({p // PER_DAY for p, _ in slots}))
        + len({r for _, r in slots})
        - 1
        for c, slots in enumerate(plan)
    )
