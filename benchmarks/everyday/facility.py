"""Single-source capacitated facility location as a 0/1 model. size = customers; a quarter as many sites."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 60


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    sites = size // 4
    here, there = rng.random((size, 2)), rng.random((sites, 2))
    demand = rng.integers(5, 36, size)
    cost = np.rint(
        10 * demand[:, None] * np.linalg.norm(here[:, None] - there[None], axis=2)
    ).astype(int)
    return Data(
        n=size,
        sites=sites,
        demand=demand,
        cost=cost,
        capacity=rng.integers(150, 350, sites),
        fixed=rng.integers(300, 700, sites),
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    x, opened = np.array(m.vars((d.n, d.sites), range(2))), np.array(m.vars(d.sites, range(2)))
    m.add(row.sum() == 1 for row in x)
    m.add(d.demand @ x[:, f] <= d.capacity[f] * opened[f] for f in range(d.sites))
    m.add(x[c, f] <= opened[f] for c, f in np.ndindex(x.shape))
    m.minimize((d.cost * x).sum() + d.fixed @ opened)
    return m, lambda value: (np.array(value(x)), np.array(value(opened)))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([[m.new_bool_var("") for _ in range(d.sites)] for _ in range(d.n)])
    opened = np.array([m.new_bool_var("") for _ in range(d.sites)])
    for row in x:
        m.add(row.sum() == 1)
    for f in range(d.sites):
        m.add(d.demand @ x[:, f] <= d.capacity[f] * opened[f])
    for c, f in np.ndindex(x.shape):
        m.add(x[c, f] <= opened[f])
    m.minimize((d.cost * x).sum() + d.fixed @ opened)
    return m, lambda value: (np.vectorize(value)(x), np.vectorize(value)(opened))


def check(d, answer):
    x, opened = answer
    assert (x.sum(1) == 1).all() and (d.demand @ x <= d.capacity * opened).all()
    return (d.cost * x).sum() + d.fixed @ opened
