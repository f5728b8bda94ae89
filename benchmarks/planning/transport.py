"""Transportation with a fixed charge for each lane in use. size = shops; half as many depots."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 14


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    depots = size // 2
    demand, share = rng.integers(10, 60, size), rng.uniform(1, 2, depots)
    supply = np.ceil(1.15 * demand.sum() * share / share.sum()).astype(int)
    return Data(
        n=size,
        depots=depots,
        demand=demand,
        supply=supply,
        unit=rng.integers(3, 9, (depots, size)),
        charge=rng.integers(100, 400, (depots, size)),
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    ship = np.array([[m.var(range(min(have, want) + 1)) for want in d.demand] for have in d.supply])
    used = np.array([[m.bool_var() for _ in d.demand] for _ in d.supply])
    m.add(ship[i].sum() <= d.supply[i] for i in range(d.depots))
    m.add(ship[:, j].sum() == d.demand[j] for j in range(d.n))
    m.add(csp.implies(~used[lane], ship[lane] == 0) for lane in np.ndindex(ship.shape))
    m.minimize((d.unit * ship).sum() + (d.charge * used).sum())
    return m, lambda value: np.array(value(ship))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    ship = np.array(
        [[m.new_int_var(0, min(have, want), "") for want in d.demand] for have in d.supply]
    )
    used = np.array([[m.new_bool_var("") for _ in d.demand] for _ in d.supply])
    for i in range(d.depots):
        m.add(ship[i].sum() <= d.supply[i])
    for j in range(d.n):
        m.add(ship[:, j].sum() == d.demand[j])
    for lane in np.ndindex(ship.shape):
        m.add(ship[lane] == 0).only_enforce_if(~used[lane])
    m.minimize((d.unit * ship).sum() + (d.charge * used).sum())
    return m, lambda value: np.vectorize(value)(ship)


def check(d, ship):
    assert (ship >= 0).all() and (ship.sum(1) <= d.supply).all() and (ship.sum(0) == d.demand).all()
    return (d.unit * ship).sum() + d.charge[ship > 0].sum()
