"""Pickup and delivery with time windows and loads; least distance plus 100 a van. size = requests; r is picked up at r and left at r + size."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE, CAPACITY, SERVICE, SHIFT, VAN = 30, 30, 5, 600, 100


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    xy = np.vstack([[50, 50], rng.integers(0, 101, (2 * size, 2))])
    distance = np.ceil(np.linalg.norm(xy[:, None] - xy, axis=2)).astype(int)
    pick = np.arange(1, size + 1)
    ready, load = rng.integers(0, 280, size), rng.integers(3, 15, size)
    opens = np.r_[0, ready, ready + distance[pick, pick + size]]
    closes = np.r_[SHIFT, ready + 90, opens[size + 1 :] + 150]
    return Data(
        n=size,
        places=2 * size + 1,
        vans=size // 2,
        distance=distance,
        opens=opens,
        closes=closes,
        load=np.r_[0, load, -load],
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    stops = range(1, d.places)
    fleet = csp.routes(m.var_dict(stops, range(d.places)), depot=0, vehicles=d.vans)
    m.add(
        fleet.capacity(d.load, CAPACITY),
        fleet.time_windows(d.distance, d.opens, d.closes, service=SERVICE),
        fleet.pickup_delivery((r, r + d.n) for r in range(1, d.n + 1)),
    )
    m.minimize(fleet.total(d.distance) + VAN * fleet.used)
    return m, lambda value: value(fleet.paths)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    places = range(d.places)
    arc = {(i, j): m.new_bool_var("") for i in places for j in places if i != j}
    m.add_multiple_circuit([(i, j, b) for (i, j), b in arc.items()])
    at = [m.new_int_var(d.opens[i], d.closes[i], "") for i in places]
    load, first = ([m.new_int_var(0, most, "") for _ in places] for most in (CAPACITY, d.places))
    for (i, j), b in arc.items():
        if j == 0:
            m.add(at[i] + SERVICE + d.distance[i, 0] <= SHIFT).only_enforce_if(b)
        else:
            m.add(at[j] >= (at[i] + SERVICE if i else 0) + d.distance[i, j]).only_enforce_if(b)
            m.add(load[j] == (load[i] if i else 0) + d.load[j]).only_enforce_if(b)
            m.add(first[j] == (first[i] if i else j)).only_enforce_if(b)
    for r in range(1, d.n + 1):
        m.add(first[r] == first[r + d.n])
        m.add(at[r] + SERVICE + d.distance[r, r + d.n] <= at[r + d.n])
    used = sum(arc[0, j] for j in places[1:])
    m.add(used <= d.vans)
    m.minimize(sum(d.distance[leg] * b for leg, b in arc.items()) + VAN * used)

    def read(value):
        after = {i: j for (i, j), b in arc.items() if i and value(b)}
        paths = [[j] for j in places[1:] if value(arc[0, j])]
        for path in paths:
            while after[path[-1]]:
                path.append(after[path[-1]])
        return paths

    return m, read


def check(d, paths):
    assert (
        sorted(stop for path in paths for stop in path) == list(range(1, d.places))
        and len(paths) <= d.vans
    )
    cost = VAN * len(paths)
    for path in paths:
        assert all(i - d.n in path[:k] for k, i in enumerate(path) if i > d.n)
        assert np.cumsum(d.load[path]).max() <= CAPACITY
        now = 0
        for i, j in zip([0, *path], [*path, 0]):
            now = max(d.opens[j], now + d.distance[i, j] + (SERVICE if i else 0))
            assert now <= d.closes[j]
            cost += d.distance[i, j]
    return cost
