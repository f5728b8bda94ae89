"""Labels that are passed along a circuit, against brute force."""

from itertools import permutations, product
from random import Random

import csp
from csp.engine.clock import Clock
from csp.flat.items import AnyOf
from csp.presolve import pipeline
from tests.support.effort import EFFORT
from tests.support.inside import program_of

STOPS, VEHICLES = 3, 2
NODES = STOPS + 2 * VEHICLES  # the stops, then each vehicle's first node, then each one's last


def giant_tour(random):
    """The domains of successors and labels, and the nodes that pass theirs on. Each may be off."""
    heads = [*range(STOPS), *range(STOPS + VEHICLES, NODES)]
    after = [heads] * (STOPS + VEHICLES) + [[STOPS + (v + 1) % VEHICLES] for v in range(VEHICLES)]
    labels = [[0, 1]] * STOPS + [[0], [1]] * 2
    after = [range(NODES) if random.random() < 0.15 else each for each in after]
    labels = [[0, 1] if random.random() < 0.1 else each for each in labels]
    return after, labels, [node for node in range(STOPS + VEHICLES) if random.random() < 0.9]


def test_random_tours_keep_their_solutions():
    closed = 0
    for seed in range(30 * EFFORT):
        successors, labels, passers = giant_tour(Random(seed))
        expected = []
        for order in permutations(range(1, NODES)):
            heads = dict(zip((0, *order), (*order, 0), strict=True))
            tour = tuple(heads[node] for node in range(NODES))
            if all(head in each for head, each in zip(tour, successors, strict=True)):
                fitting = [x for x in product(*labels) if all(x[tour[k]] == x[k] for k in passers)]
                expected += [tour + each for each in fitting]
        model = csp.Model()
        after, vehicle = [model.var(x) for x in successors], [model.var(x) for x in labels]
        model.add(csp.circuit(after))
        model.add(csp.element(vehicle, after[node]) == vehicle[node] for node in passers)
        assert sorted(each.values for each in model.solutions()) == sorted(expected), seed
        pipeline.presolve(program := program_of(model, lists=True), Clock())
        closed += any(isinstance(item, AnyOf) for item in program.items)
    assert closed >= 10
