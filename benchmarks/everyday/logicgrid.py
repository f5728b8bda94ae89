"""A generated zebra puzzle. size = houses = categories."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 10


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    truth = np.concatenate([rng.permutation(size) for _ in range(size)])
    clues = []
    for kind in rng.choice(["same", "next", "left", "not"], 2 * size * size):
        while True:
            a, b = map(int, rng.choice(size * size, 2, replace=False))
            if holds(kind, truth[a], truth[b]):
                clues.append((kind, a, b))
                break
    return Data(n=size, clues=clues)


def holds(kind, a, b):
    return (
        a == b
        if kind == "same"
        else abs(a - b) == 1
        if kind == "next"
        else a < b
        if kind == "left"
        else a != b
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    house = m.vars(d.n * d.n, range(d.n))
    m.add(csp.all_different(house[k : k + d.n]) for k in range(0, len(house), d.n))
    m.add(holds(kind, house[a], house[b]) for kind, a, b in d.clues)
    return m, lambda value: value(house)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    house = [m.new_int_var(0, d.n - 1, "") for _ in range(d.n * d.n)]
    for k in range(0, len(house), d.n):
        m.add_all_different(house[k : k + d.n])
    for kind, a, b in d.clues:
        if kind == "next":
            m.add_abs_equality(1, house[a] - house[b])
        else:
            m.add(holds(kind, house[a], house[b]))
    return m, lambda value: [value(h) for h in house]


def check(d, house):
    assert all(len(set(house[k : k + d.n])) == d.n for k in range(0, len(house), d.n))
    assert all(holds(kind, house[a], house[b]) for kind, a, b in d.clues)
