"""Weakly correlated 0/1 knapsack with one capacity, maximised. size = items."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 100
SIGN = -1  # maximised


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    weight = rng.integers(10, 1000, size)
    return Data(
        n=size,
        weight=weight,
        profit=np.maximum(1, weight + rng.integers(-100, 101, size)),
        capacity=int(weight.sum() // 2),
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    x = np.array([m.bool_var() for _ in range(d.n)])
    m.add(d.weight @ x <= d.capacity)
    m.maximize(d.profit @ x)
    return m, lambda value: np.array(value(x))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([m.new_bool_var("") for _ in range(d.n)])
    m.add(d.weight @ x <= d.capacity)
    m.maximize(d.profit @ x)
    return m, lambda value: np.vectorize(value)(x)


def check(d, x):
    assert d.weight @ x <= d.capacity
    return d.profit @ x
