"""Weighted set cover in the style of OR-Library scp4: density 2%. size = sets; a fifth as many elements."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 1000


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    rows = [rng.choice(size, max(2, size // 50), replace=False) for _ in range(size // 5)]
    return Data(n=size, rows=rows, cost=rng.integers(1, 101, size))


def build_unchoose(d):
    import csp

    m = csp.Model()
    x = np.array([m.bool_var() for _ in range(d.n)])
    m.add(x[row].sum() >= 1 for row in d.rows)
    m.minimize(d.cost @ x)
    return m, lambda value: np.array(value(x))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([m.new_bool_var("") for _ in range(d.n)])
    for row in d.rows:
        m.add(x[row].sum() >= 1)
    m.minimize(d.cost @ x)
    return m, lambda value: np.vectorize(value)(x)


def check(d, x):
    assert all(x[row].any() for row in d.rows)
    return d.cost @ x
