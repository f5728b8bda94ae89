"""Car sequencing: no station is overloaded, and the colour changes as seldom as possible.

The size is the number of cars. An answer is the kind of car in each slot.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

import csp
from benchmarks.spellings import Integers, Reader

SIZE, TINY = 80, 6
STATIONS = [(1, 2), (2, 3), (1, 3), (2, 5), (1, 5)]  # fits its option to so many of so many cars


@dataclass
class Data:
    cars: list[int]  # the kind of each
    options: Integers  # by kind and station
    colour: Integers  # by kind


def make_data(seed: int, size: int) -> Data:
    """The cars come from a line that keeps the stations busy, so there is a solution."""
    rng = np.random.default_rng(seed)
    line = np.zeros((size, len(STATIONS) + 1), np.int64)
    line[:, -1] = rng.integers(3, size=size)
    for slot in range(size):
        for station, (most, window) in enumerate(STATIONS):
            has_room = line[max(0, slot - window + 1) : slot, station].sum() < most
            line[slot, station] = has_room and rng.random() < 0.7
    kinds, cars = np.unique(line, axis=0, return_inverse=True)
    return Data(sorted(cars.ravel().tolist()), kinds[:, :-1], kinds[:, -1])


def look_up_slots(model: csp.Model, d: Data, slots: list[csp.Var], kinds: list[int]) -> None:
    for station, (most, window) in enumerate(STATIONS):
        fitted = [csp.element(d.options[kinds, station], slot) for slot in slots]
        model.add(sum(fitted[t : t + window]) <= most for t in range(len(slots) - window + 1))
    colours = [csp.element(d.colour[kinds], slot) for slot in slots]
    model.minimize(sum(a != b for a, b in pairwise(colours)))


def by_kinds(model: csp.Model, d: Data) -> Reader:
    kinds = list(range(len(d.colour)))
    slots = model.vars(len(d.cars), kinds)
    model.add(csp.cardinality(slots, {kind: d.cars.count(kind) for kind in kinds}))
    look_up_slots(model, d, slots, kinds)
    return lambda solution: solution[slots]


def by_order(model: csp.Model, d: Data) -> Reader:
    order = model.vars(len(d.cars), range(len(d.cars)))
    model.add(csp.all_different(order))
    look_up_slots(model, d, order, d.cars)
    return lambda solution: [d.cars[car] for car in solution[order]]


def by_booleans(model: csp.Model, d: Data) -> Reader:
    x = model.bool_array((len(d.cars), len(d.colour)))
    model.add(x.sum(axis=1) == 1, x.sum(axis=0) == np.bincount(d.cars))
    for station, (most, window) in enumerate(STATIONS):
        fitted = x @ d.options[:, station]
        model.add(fitted[t : t + window].sum() <= most for t in range(len(x) - window + 1))
    painted = x @ np.eye(3, dtype=int)[d.colour]
    changes = model.bool_array((len(x) - 1, 1))
    model.add(changes >= painted[1:] - painted[:-1])
    model.minimize(changes.sum())
    return lambda solution: list(solution[x].argmax(axis=1))


def by_predicates(model: csp.Model, d: Data) -> Reader:
    options, colour = d.options.tolist(), d.colour.tolist()
    slots = model.vars(len(d.cars), range(len(colour)))
    model.add(csp.count(slots, kind) == d.cars.count(kind) for kind in range(len(colour)))
    for station, (most, window) in enumerate(STATIONS):

        def copes(*kinds: int, station: int = station, most: int = most) -> bool:
            return bool(sum(options[kind][station] for kind in kinds) <= most)

        for t in range(len(slots) - window + 1):
            model.add(csp.predicate(copes, slots[t : t + window]))
    for pair in pairwise(slots):
        model.prefer(csp.predicate(lambda a, b: colour[a] == colour[b], pair))
    return lambda solution: solution[slots]


SPELLINGS = {
    "kinds": by_kinds,
    "order": by_order,
    "booleans": by_booleans,
    "predicates": by_predicates,
}


def check(d: Data, line: list[int]) -> int:
    assert sorted(line) == d.cars
    for station, (most, window) in enumerate(STATIONS):
        assert np.convolve(d.options[line, station], np.ones(window), "valid").max() <= most
    return int(np.count_nonzero(np.diff(d.colour[line])))
