"""Place virtual machines on hosts of three kinds by cores and memory, replicas in different racks; least rent. size = machines."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE, RACKS = 300, 6
FLAVOURS = np.array([[2, 4], [2, 16], [4, 8], [4, 32], [8, 16], [8, 64], [16, 32], [12, 96]])
HOSTS, RENT = np.array([[48, 128], [64, 384], [96, 384]]), np.array([100, 171, 222])


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    need, services = [], []
    while len(need) < size:
        replicas = min(int(rng.integers(1, 5)), size - len(need))
        services.append(np.arange(len(need), len(need) + replicas))
        need += [FLAVOURS[rng.integers(len(FLAVOURS))]] * replicas
    hosts = max(RACKS, size // 6)
    kind = rng.integers(0, 3, hosts)
    return Data(
        n=size,
        hosts=hosts,
        need=np.array(need),
        services=services,
        capacity=HOSTS[kind],
        rent=RENT[kind],
        rack=np.arange(hosts) % RACKS,
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    host, on = m.array(d.n, range(d.hosts)), m.bool_array(d.hosts)
    m.add(csp.bin_packing(host, d.need[:, r], d.capacity[:, r] * on) for r in range(2))
    m.add(
        csp.all_different(csp.element(d.rack, h) for h in host[service]) for service in d.services
    )
    m.minimize(d.rent @ on)
    return m, lambda value: value(host)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([[m.new_bool_var("") for _ in range(d.hosts)] for _ in range(d.n)])
    on = [m.new_bool_var("") for _ in range(d.hosts)]
    for row in x:
        m.add_exactly_one(row)
    for h in range(d.hosts):
        for r in range(2):
            m.add(d.need[:, r] @ x[:, h] <= d.capacity[h, r] * on[h])
    for service in d.services:
        for rack in range(RACKS):
            m.add_at_most_one(x[service][:, d.rack == rack].flat)
    m.minimize(d.rent @ on)
    return m, lambda value: np.vectorize(value)(x).argmax(1)


def check(d, host):
    assert all((d.need[host == h].sum(0) <= d.capacity[h]).all() for h in range(d.hosts))
    assert all(len(set(d.rack[host[service]])) == len(service) for service in d.services)
    return d.rent[np.unique(host)].sum()
