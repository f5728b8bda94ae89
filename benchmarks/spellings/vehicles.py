"""The shortest routes from depot 0 for a few vehicles, which are nine tenths full.

The size is the number of stops. An answer lists the routes, with a 0 before each.
"""

from dataclasses import dataclass
from itertools import groupby, permutations

import numpy as np

import csp
from benchmarks.spellings import Integers, Reader, cycle_from_zero, distances

SIZE, TINY = 40, 4


@dataclass
class Data:
    n: int  # places, with the depot
    vehicles: int
    capacity: int
    demand: list[int]
    distance: Integers


def make_data(seed: int, size: int) -> Data:
    rng = np.random.default_rng(seed)
    vehicles, demand = max(2, size // 8), [0, *rng.integers(5, 30, size).tolist()]
    capacity = max(round(sum(demand) / vehicles / 0.9), 2 * max(demand))
    return Data(size + 1, vehicles, capacity, demand, distances(rng, size + 1, 100))


def by_routes(model: csp.Model, d: Data) -> Reader:
    fleet = csp.routes(model.vars(d.n, range(d.n)), depot=0, vehicles=d.vehicles)
    model.add(fleet.capacity(d.demand, d.capacity))
    model.minimize(fleet.total(d.distance))
    return lambda solution: [place for path in solution[fleet.paths] for place in [0, *path]]


def by_circuit(model: csp.Model, d: Data) -> Reader:
    """One cycle, through a copy of the depot for each vehicle."""
    place = [*range(d.n), *[0] * (d.vehicles - 1)]
    after = model.vars(len(place), range(len(place)))
    load = model.vars(len(place), range(d.capacity + 1))  # the load on arrival
    model.add(csp.circuit(after))
    for node, here in enumerate(place):
        if here != 0:
            model.add(csp.element(load, after[node]) >= load[node] + d.demand[here])
    model.minimize(
        sum(csp.element(d.distance[here, place], after[node]) for node, here in enumerate(place))
    )
    return lambda solution: [place[node] for node in cycle_from_zero(solution[after])]


def by_order(model: csp.Model, d: Data) -> Reader:
    """One list of visits, in which the depot empties the load."""
    order = model.vars(d.n + d.vehicles - 1, range(d.n))
    model.add(order[0] == 0, csp.all_different(order, exempt=0), csp.count(order, 0) == d.vehicles)
    load = model.vars(len(order), range(d.capacity + 1))
    for i, place in enumerate(order):
        model.add(
            load[i] == csp.if_then_else(place == 0, 0, load[i - 1] + csp.element(d.demand, place))
        )
    model.minimize(
        sum(csp.element(d.distance, (order[i - 1], order[i])) for i in range(len(order)))
    )
    return lambda solution: solution[order]


def by_booleans(model: csp.Model, d: Data) -> Reader:
    arc = model.bool_array((d.n, d.n))
    load = [model.var(range(demand, d.capacity + 1)) for demand in d.demand]
    model.add(arc[1:].sum(axis=1) == 1, arc[:, 1:].sum(axis=0) == 1)
    model.add(arc.diagonal() == 0, arc[0].sum() <= d.vehicles)
    for a, b in permutations(range(1, d.n), 2):
        model.add(csp.implies(arc[a, b], load[b] >= load[a] + d.demand[b]))
    model.minimize((arc * d.distance).sum())

    def read(solution: csp.Solution) -> list[int]:
        driven, visits = solution[arc], [0]
        for first in np.flatnonzero(driven[0]):
            visits.append(int(first))
            while visits[-1] != 0:
                visits.append(int(driven[visits[-1]].argmax()))
        return visits[:-1]

    return read


SPELLINGS = {"routes": by_routes, "circuit": by_circuit, "order": by_order, "booleans": by_booleans}


def check(d: Data, visits: list[int]) -> int:
    assert visits[0] == 0
    routes = [list(stops) for is_route, stops in groupby(visits, bool) if is_route]
    assert sorted(stop for route in routes for stop in route) == list(range(1, d.n))
    assert len(routes) <= d.vehicles
    assert all(sum(d.demand[stop] for stop in route) <= d.capacity for route in routes)
    return int(d.distance[visits, np.roll(visits, -1)].sum())
