"""Repair a published four-week roster after sick notes, from a hint, changing the fewest shifts and people. size = people."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE, DAYS = 60, 28
OFF, EARLY, LATE, NIGHT = range(4)
CYCLE = np.array([1, 1, 2, 2, 3, 0, 0, 1, 1, 1, 2, 0, 0, 2, 2, 3, 3, 0, 0, 0])
FORBIDDEN = ((LATE, EARLY), (NIGHT, EARLY), (NIGHT, LATE))


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    old = CYCLE[(rng.permutation(size)[:, None] + np.arange(DAYS)) % len(CYCLE)]
    sick = np.zeros((size, DAYS), bool)
    for p in rng.choice(size, size // 8, replace=False):
        first = rng.integers(3, 15)
        sick[p, first : first + rng.integers(4, 11)] = True
    need = np.array([(old == s).sum(0) for s in range(4)])
    return Data(n=size, old=old, sick=sick, need=need, most=(old != OFF).sum(1) + 2)


def build_unchoose(d):
    import csp

    m = csp.Model()
    x = m.array((d.n, DAYS), range(4))
    off = x == OFF
    m.add(off[d.sick], (~off).sum(axis=1) <= d.most)
    m.add((x == s).sum(axis=0) >= d.need[s] for s in (EARLY, LATE, NIGHT))
    m.add(off[:, day : day + 6].any(axis=1) for day in range(DAYS - 5))
    m.add(csp.implies(x[:, :-1] == a, x[:, 1:] != b) for a, b in FORBIDDEN)
    m.add(off[:, :-2] | ~off[:, 1:-1] | off[:, 2:])
    changed = (x != d.old) & ~d.sick
    m.minimize(changed.sum() + 3 * changed.any(axis=1).sum())
    m.hint(x, d.old)
    return m, lambda value: value(x)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([m.new_bool_var("") for _ in range(d.n * DAYS * 4)]).reshape(d.n, DAYS, 4)
    cost = []
    for p, row in enumerate(x):
        off = row[:, OFF]
        m.add(DAYS - off.sum() <= d.most[p])
        for day in range(DAYS):
            m.add_exactly_one(row[day])
            for s in range(4):
                m.add_hint(row[day, s], bool(d.old[p, day] == s))
            if d.sick[p, day]:
                m.add(off[day] == 1)
        for day in range(DAYS - 5):
            m.add_bool_or(off[day : day + 6])
        for day in range(DAYS - 1):
            for a, b in FORBIDDEN:
                m.add_bool_or(~row[day, a], ~row[day + 1, b])
        for day in range(DAYS - 2):
            m.add_bool_or(off[day], ~off[day + 1], off[day + 2])
        changed = [~row[day, d.old[p, day]] for day in range(DAYS) if not d.sick[p, day]]
        m.add_max_equality(disturbed := m.new_bool_var(""), changed)
        cost += [*changed, 3 * disturbed]
    for day in range(DAYS):
        for s in (EARLY, LATE, NIGHT):
            m.add(x[:, day, s].sum() >= d.need[s, day])
    m.minimize(sum(cost))
    return m, lambda value: np.vectorize(value)(x).argmax(2)


def check(d, x):
    assert (x[d.sick] == OFF).all() and ((x != OFF).sum(1) <= d.most).all()
    assert all(((x == s).sum(0) >= d.need[s]).all() for s in (EARLY, LATE, NIGHT))
    for row in x:
        days = "".join("w" if s else "-" for s in row)
        assert (
            "wwwwww" not in days
            and "w-w" not in days
            and not set(zip(row, row[1:])) & set(FORBIDDEN)
        )
    changed = (x != d.old) & ~d.sick
    return changed.sum() + 3 * changed.any(1).sum()
