"""The shortest tour. The size is the number of towns. An answer is their order."""

import numpy as np

import csp
from benchmarks.spellings import Integers, Reader, cycle_from_zero, distances

SIZE, TINY = 80, 6


def make_data(seed: int, size: int) -> Integers:
    return distances(np.random.default_rng(seed), size, 1000)


def by_circuit(model: csp.Model, distance: Integers) -> Reader:
    after = model.vars(len(distance), range(len(distance)))
    model.add(csp.circuit(after))
    model.minimize(sum(csp.element(distance[town], to) for town, to in enumerate(after)))
    return lambda solution: cycle_from_zero(solution[after])


def by_order(model: csp.Model, distance: Integers) -> Reader:
    n = len(distance)
    order = model.vars(n, range(n))
    model.add(csp.all_different(order), order[0] == 0)
    model.minimize(sum(csp.element(distance, (order[i - 1], order[i])) for i in range(n)))
    return lambda solution: solution[order]


def by_tables(model: csp.Model, distance: Integers) -> Reader:
    n = len(distance)
    order, legs = model.vars(n, range(n)), model.vars(n, range(distance.max() + 1))
    rows = [(a, b, int(distance[a, b])) for a in range(n) for b in range(n) if a != b]
    model.add(csp.all_different(order))
    model.add(csp.table([order[i - 1], order[i], legs[i]], rows) for i in range(n))
    model.minimize(sum(legs))
    return lambda solution: solution[order]


def by_booleans(model: csp.Model, distance: Integers) -> Reader:
    """The formulation of Miller, Tucker and Zemlin."""
    n = len(distance)
    arc, rank = model.bool_array((n, n)), model.array(n - 1, range(1, n))
    model.add(arc.sum(axis=0) == 1, arc.sum(axis=1) == 1, arc.diagonal() == 0)
    model.add(rank[:, None] - rank[None, :] + n * arc[1:, 1:] <= n - 1)
    model.minimize((arc * distance).sum())
    return lambda solution: cycle_from_zero(solution[arc].argmax(axis=1).tolist())


SPELLINGS = {"circuit": by_circuit, "order": by_order, "tables": by_tables, "booleans": by_booleans}


def check(distance: Integers, order: list[int]) -> int:
    assert sorted(order) == list(range(len(distance)))
    return int(distance[order, np.roll(order, 1)].sum())
