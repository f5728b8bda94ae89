"""Capacitated vehicle routing with time windows, least distance. size = stops; node 0 is the depot."""

# mypy: ignore-errors

from itertools import pairwise
from types import SimpleNamespace as Data

import numpy as np

SIZE = 25
CAPACITY, SERVICE, HORIZON = 100, 10, 500


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    xy = np.vstack([[50, 50], rng.integers(0, 100, (size, 2))])
    dist = np.ceil(np.linalg.norm(xy[:, None] - xy[None], axis=2)).astype(int)
    opens = rng.integers(dist[0], HORIZON - dist[0] - SERVICE - 90)
    closes = opens + rng.integers(30, 90, size + 1)
    demand = np.r_[0, rng.integers(5, 25, size)]
    return Data(
        n=size, dist=dist, opens=opens, closes=closes, demand=demand, vehicles=size // 4 + 1
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    fleet = csp.routes(m.vars(d.n + 1, range(d.n + 1)), vehicles=d.vehicles)
    m.add(fleet.capacity(d.demand, CAPACITY))
    m.add(fleet.time_windows(d.dist, d.opens[1:], d.closes[1:], service=SERVICE))
    m.minimize(fleet.total(d.dist))
    return m, lambda value: [arc for path in value(fleet.paths) for arc in pairwise([0, *path, 0])]


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    nodes = range(d.n + 1)
    arcs = [(i, j, m.new_bool_var("")) for i in nodes for j in nodes if i != j]
    begin = [m.new_int_var(d.opens[i], d.closes[i], "") for i in nodes]
    load = [m.new_int_var(d.demand[i], CAPACITY, "") for i in nodes]
    m.add_multiple_circuit(arcs)
    m.add(sum(b for i, _, b in arcs if i == 0) <= d.vehicles)
    for i, j, b in arcs:
        if i and j:
            m.add(begin[j] >= begin[i] + SERVICE + d.dist[i, j]).only_enforce_if(b)
            m.add(load[j] >= load[i] + d.demand[j]).only_enforce_if(b)
    m.minimize(sum(d.dist[i, j] * b for i, j, b in arcs))
    return m, lambda value: [(i, j) for i, j, b in arcs if value(b)]


def check(d, arcs):
    succ, firsts, seen = dict(arcs), [j for i, j in arcs if i == 0], []
    for stop in firsts:
        now, load = d.dist[0, stop], 0
        while stop:
            now, load = max(now, d.opens[stop]), load + d.demand[stop]
            assert now <= d.closes[stop] and load <= CAPACITY
            seen.append(stop)
            now, stop = now + SERVICE + d.dist[stop, succ[stop]], succ[stop]
        assert now <= HORIZON
    assert sorted(seen) == list(range(1, d.n + 1)) and len(firsts) <= d.vehicles
    return sum(d.dist[arc] for arc in arcs)
