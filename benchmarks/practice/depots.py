"""Deliveries from three depots, each with two vans and a lorry that differ in capacity, fixed cost and rate. size = customers."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE, DEPOTS = 50, 3


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    xy = np.vstack([rng.integers(0, 101, (size, 2)), [[20, 25], [80, 30], [50, 80]]])
    distance = np.linalg.norm(xy[:, None] - xy, axis=2).round().astype(int)
    demand = rng.integers(3, 20, size)
    van = int(demand.sum() / 9)
    return Data(
        n=size, k=3 * DEPOTS, distance=distance, demand=demand, home=size + np.repeat(np.arange(DEPOTS), 3),
        capacity=np.tile([van, van, 2 * van], DEPOTS), fixed=np.tile([60, 60, 100], DEPOTS), rate=np.tile([2, 2, 3], DEPOTS),
    )  # fmt: skip


def build_unchoose(d):
    import csp

    m = csp.Model()
    vehicles = [
        csp.Vehicle(
            f"v{v}", start=d.home[v], capacity=d.capacity[v], fixed_cost=d.fixed[v], rate=d.rate[v]
        )
        for v in range(d.k)
    ]
    stops = range(d.n)
    fleet = csp.routes(m.var_dict(stops, [*stops, *(v.name for v in vehicles)]), vehicles=vehicles)
    m.add(fleet.capacity(d.demand))
    m.minimize(fleet.cost(d.distance))
    return m, lambda value: list(value(fleet.paths).values())


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    n, nodes = d.n, range(d.n + 1)
    arcs = [{(i, j): m.new_bool_var("") for i in nodes for j in nodes} for _ in range(d.k)]
    cost = []
    for v, arc in enumerate(arcs):
        place = [*range(n), d.home[v]]
        m.add_circuit([(i, j, b) for (i, j), b in arc.items()])
        m.add(sum(d.demand[i] * ~arc[i, i] for i in range(n)) <= d.capacity[v] * ~arc[n, n])
        cost += [d.fixed[v] * ~arc[n, n]] + [
            int(d.rate[v] * d.distance[place[i], place[j]]) * b for (i, j), b in arc.items()
        ]
    for i in range(n):
        m.add_exactly_one(~arc[i, i] for arc in arcs)
    m.minimize(sum(cost))

    def read(value):
        paths = [[n] for _ in arcs]
        for path, arc in zip(paths, arcs):
            after = dict(leg for leg, b in arc.items() if value(b))
            while after[path[-1]] != n:
                path.append(after[path[-1]])
        return [path[1:] for path in paths]

    return m, read


def check(d, paths):
    assert sorted(stop for path in paths for stop in path) == list(range(d.n))
    assert all(d.demand[path].sum() <= d.capacity[v] for v, path in enumerate(paths))
    return sum(
        d.fixed[v] + d.rate[v] * d.distance[[d.home[v], *path], [*path, d.home[v]]].sum()
        for v, path in enumerate(paths)
        if path
    )
