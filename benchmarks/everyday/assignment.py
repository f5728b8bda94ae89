"""Linear assignment as a 0/1 model. size = workers = jobs."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 40


def make_data(seed, size):
    return Data(n=size, cost=np.random.default_rng(seed).integers(1, 100, (size, size)))


def build_unchoose(d):
    import csp

    m = csp.Model()
    x = np.array(m.vars((d.n, d.n), range(2)))
    m.add(line.sum() == 1 for line in [*x, *x.T])
    m.minimize((d.cost * x).sum())
    return m, lambda value: np.array(value(x))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([[m.new_bool_var("") for _ in range(d.n)] for _ in range(d.n)])
    for line in [*x, *x.T]:
        m.add(line.sum() == 1)
    m.minimize((d.cost * x).sum())
    return m, lambda value: np.vectorize(value)(x)


def check(d, x):
    assert (x.sum(0) == 1).all() and (x.sum(1) == 1).all()
    return (d.cost * x).sum()
