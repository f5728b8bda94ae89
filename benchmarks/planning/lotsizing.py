"""Lot sizing of four products on one line, with set-up costs and times. size = weeks."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 12
PRODUCTS = 4


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    demand = rng.integers(20, 100, (PRODUCTS, size)) * (rng.random((PRODUCTS, size)) < 0.85)
    changeover = rng.integers(10, 30, PRODUCTS)
    # Every week's demand up to then can be met with a set-up of each product in each week.
    busiest = (demand.sum(0).cumsum() / np.arange(1, size + 1)).max()
    capacity = int(1.1 * busiest + changeover.sum())
    return Data(
        n=size,
        demand=demand,
        changeover=changeover,
        capacity=capacity,
        setup=rng.integers(150, 600, PRODUCTS),
        holding=rng.integers(1, 5, PRODUCTS),
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    make = np.array(m.vars((PRODUCTS, d.n), range(d.capacity + 1)))
    runs = np.array(m.vars((PRODUCTS, d.n), range(2)))
    stock = np.array([m.vars(d.n, range(row.sum() + 1)) for row in d.demand])
    for p, t in np.ndindex(make.shape):
        m.add((stock[p, t - 1] if t else 0) + make[p, t] == d.demand[p, t] + stock[p, t])
        m.add(make[p, t] <= d.capacity * runs[p, t])
    m.add(make[:, t].sum() + d.changeover @ runs[:, t] <= d.capacity for t in range(d.n))
    m.minimize((d.setup @ runs).sum() + (d.holding @ stock).sum())
    return m, lambda value: np.array(value(make))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    make = np.array([[m.new_int_var(0, d.capacity, "") for _ in row] for row in d.demand])
    runs = np.array([[m.new_bool_var("") for _ in row] for row in d.demand])
    stock = np.array([[m.new_int_var(0, row.sum(), "") for _ in row] for row in d.demand])
    for p, t in np.ndindex(make.shape):
        m.add((stock[p, t - 1] if t else 0) + make[p, t] == d.demand[p, t] + stock[p, t])
        m.add(make[p, t] <= d.capacity * runs[p, t])
    for t in range(d.n):
        m.add(make[:, t].sum() + d.changeover @ runs[:, t] <= d.capacity)
    m.minimize((d.setup @ runs).sum() + (d.holding @ stock).sum())
    return m, lambda value: np.vectorize(value)(make)


def check(d, make):
    stock, runs = (make - d.demand).cumsum(1), make > 0
    assert (make >= 0).all() and (stock >= 0).all()
    assert (make.sum(0) + d.changeover @ runs <= d.capacity).all()
    return (d.setup @ runs).sum() + (d.holding @ stock).sum()
