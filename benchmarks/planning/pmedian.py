"""Open five clinics, each for a limited number of towns, in integer variables. size = towns."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 30
CLINICS = 5


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    xy, people = rng.integers(0, 100, (size, 2)), rng.integers(1, 10, size)
    distance = np.rint(np.linalg.norm(xy[:, None] - xy[None], axis=2)).astype(int)
    return Data(n=size, travel=people[:, None] * distance, most=size // CLINICS + 1)


def build_unchoose(d):
    import csp

    m = csp.Model()
    clinic, opened = m.vars(d.n, range(d.n)), m.vars(d.n, range(2))
    m.add(sum(opened) == CLINICS)
    m.add(csp.element(opened, c) == 1 for c in clinic)
    m.add(csp.count(clinic, site) <= d.most for site in range(d.n))
    m.minimize(sum(csp.element(d.travel[t], clinic[t]) for t in range(d.n)))
    return m, lambda value: np.array(value(clinic))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    clinic = [m.new_int_var(0, d.n - 1, "") for _ in range(d.n)]
    opened = [m.new_bool_var("") for _ in range(d.n)]
    travel = [m.new_int_var(0, row.max(), "") for row in d.travel]
    goes = np.array([[m.new_bool_var("") for _ in range(d.n)] for _ in range(d.n)])
    m.add(sum(opened) == CLINICS)
    for t in range(d.n):
        m.add_element(clinic[t], opened, 1)
        m.add_element(clinic[t], d.travel[t].tolist(), travel[t])
        m.add_map_domain(clinic[t], goes[t].tolist())  # CP-SAT has no count
    for site in range(d.n):
        m.add(goes[:, site].sum() <= d.most)
    m.minimize(sum(travel))
    return m, lambda value: np.array([value(c) for c in clinic])


def check(d, clinic):
    assert len(set(clinic)) <= CLINICS and np.bincount(clinic).max() <= d.most
    return d.travel[range(d.n), clinic].sum()
