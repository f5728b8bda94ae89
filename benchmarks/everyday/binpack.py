"""Bin packing in the style of Falkenauer's uniform class, fewest bins. size = items."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 60
CAPACITY = 150


def make_data(seed, size):
    sizes = np.sort(np.random.default_rng(seed).integers(20, 101, size))[::-1]
    return Data(n=size, sizes=sizes, bins=int(sizes.sum() / CAPACITY * 1.25) + 1)


def build_unchoose(d):
    import csp

    m = csp.Model()
    where = [m.var(range(min(i + 1, d.bins))) for i in range(d.n)]
    m.add(csp.bin_packing(where, d.sizes, [CAPACITY] * d.bins))
    m.minimize(csp.maximum(where) + 1)
    return m, lambda value: value(where)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = [[m.new_bool_var("") for _ in range(min(i + 1, d.bins))] for i in range(d.n)]
    used = [m.new_bool_var("") for _ in range(d.bins)]
    for row in x:
        m.add_exactly_one(row)
    for b in range(d.bins):
        m.add(sum(d.sizes[i] * x[i][b] for i in range(b, d.n)) <= CAPACITY * used[b])
        if b:
            m.add_implication(used[b], used[b - 1])
    m.minimize(sum(used))
    return m, lambda value: [[value(b) for b in row].index(1) for row in x]


def check(d, where):
    assert np.bincount(where, d.sizes).max() <= CAPACITY
    return max(where) + 1
