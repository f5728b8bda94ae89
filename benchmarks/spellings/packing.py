"""Put items into bins that end up 97% full by weight and by volume, at the least cost.

Items of one group go into different bins. The size is the number of items. An answer is their bins.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

import csp
from benchmarks.spellings import Integers, Reader

SIZE, TINY = 120, 6


@dataclass
class Data:
    items: int
    bins: int
    sizes: Integers  # by measure and item
    capacities: Integers  # by measure and bin
    groups: list[list[int]]
    cost: Integers  # by item and bin


def make_data(seed: int, size: int) -> Data:
    """The capacities come from a packing, so there is a solution."""
    rng = np.random.default_rng(seed)
    bins = max(3, size // 8)
    sizes = rng.integers(5, 60, (2, size))
    loads = sizes @ np.eye(bins, dtype=np.int64)[np.arange(size) % bins]
    groups = [[first, first + 1, first + 2] for first in range(0, size // 2, 3)]
    return Data(size, bins, sizes, loads * 100 // 97, groups, rng.integers(10, 100, (size, bins)))


def by_globals(model: csp.Model, d: Data) -> Reader:
    where = model.vars(d.items, range(d.bins))
    model.add(csp.bin_packing(where, d.sizes[k], d.capacities[k]) for k in range(2))
    model.add(csp.all_different(where[item] for item in group) for group in d.groups)
    model.minimize(sum(csp.element(d.cost[item], where[item]) for item in range(d.items)))
    return lambda solution: solution[where]


def by_comparisons(model: csp.Model, d: Data) -> Reader:
    where = model.vars(d.items, range(d.bins))
    for k, b in np.ndindex(2, d.bins):
        load = sum(d.sizes[k, item] * (where[item] == b) for item in range(d.items))
        model.add(load <= d.capacities[k, b])
    model.add(where[a] != where[b] for group in d.groups for a, b in combinations(group, 2))
    model.minimize(
        sum(d.cost[item, b] * (where[item] == b) for item, b in np.ndindex(d.items, d.bins))
    )
    return lambda solution: solution[where]


def by_booleans(model: csp.Model, d: Data) -> Reader:
    x = model.bool_array((d.items, d.bins))
    model.add(x.sum(axis=1) == 1, d.sizes @ x <= d.capacities)
    model.add(x[group].sum(axis=0) <= 1 for group in d.groups)
    model.minimize((x * d.cost).sum())
    return lambda solution: list(solution[x].argmax(axis=1))


def by_sets(model: csp.Model, d: Data) -> Reader:
    items = range(d.items)
    held = [model.set_var(items) for _ in range(d.bins)]
    model.add(a.is_disjoint(b) for a, b in combinations(held, 2))
    model.add(sum(content.size for content in held) == d.items)
    for b, content in enumerate(held):
        for k in range(2):
            load = sum(d.sizes[k, item] * content.contains(item) for item in items)
            model.add(load <= d.capacities[k, b])
        model.add(sum(content.contains(item) for item in group) <= 1 for group in d.groups)
    model.minimize(
        sum(d.cost[item, b] * held[b].contains(item) for item, b in np.ndindex(d.items, d.bins))
    )
    return lambda solution: [
        b for item in items for b in range(d.bins) if item in solution[held[b]]
    ]


SPELLINGS = {
    "globals": by_globals,
    "comparisons": by_comparisons,
    "booleans": by_booleans,
    "sets": by_sets,
}


def check(d: Data, where: list[int]) -> int:
    assert all((np.bincount(where, d.sizes[k], d.bins) <= d.capacities[k]).all() for k in range(2))
    assert all(len({where[item] for item in group}) == len(group) for group in d.groups)
    return int(d.cost[range(d.items), where].sum())
