"""Euclidean travelling salesman. size = cities."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 50


def make_data(seed, size):
    xy = np.random.default_rng(seed).integers(0, 1000, (size, 2))
    return Data(n=size, dist=np.rint(np.linalg.norm(xy[:, None] - xy[None], axis=2)).astype(int))


def build_unchoose(d):
    import csp

    m = csp.Model()
    succ = m.vars(d.n, range(d.n))
    m.add(csp.circuit(succ))
    m.minimize(sum(csp.element(d.dist[i], succ[i]) for i in range(d.n)))
    return m, lambda value: value(succ)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    arcs = [(i, j, m.new_bool_var("")) for i in range(d.n) for j in range(d.n) if i != j]
    m.add_circuit(arcs)
    m.minimize(sum(d.dist[i, j] * b for i, j, b in arcs))
    return m, lambda value: [j for _, j, b in arcs if value(b)]


def check(d, succ):
    seen, city = set(), 0
    while city not in seen:
        seen.add(city)
        city = succ[city]
    assert len(seen) == d.n and city == 0
    return d.dist[range(d.n), succ].sum()
