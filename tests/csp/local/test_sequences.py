"""The moves on permutations and tours keep what they promise, as plain Python sees it."""

from itertools import pairwise, permutations

import numpy as np
import pytest
from librt.random import Random as Generator

import csp
from csp.local.finders import find_neighbourhoods
from csp.local.network import Network
from csp.local.walk import Walk
from csp.tuning import TUNING
from tests.support.deliveries import Deliveries
from tests.support.effort import EFFORT
from tests.support.inside import built_from


class Trials:
    """A model's one neighbourhood, and the values that it gives to the model's variables."""

    def __init__(self, model, seed):
        self.model, self.built = model, built_from(model)
        program, store = self.built.outline, self.built.store
        [self.neighbourhood] = find_neighbourhoods(program, store)
        self.network = Network(program, store, self.built.test_of, [self.neighbourhood])
        self.evaluator, self.random = self.network.evaluator, Generator(seed)
        self.cells = self.network.cells(program.variables[: len(model.variables)])
        self.walk = Walk(self.network, [self.neighbourhood], self.random)
        assert self.walk.settle_in()

    def values(self, xs):
        pairs = zip(self.model.variables, self.cells, strict=True)
        found = {id(x): self.built.codes.decode(cell.value, x) for x, cell in pairs}
        return [found.get(id(x), x) for x in xs]

    def moves(self, count):
        """Yields after each move, and then keeps or undoes it by chance."""
        for _ in range(count):
            is_made = self.neighbourhood.propose(self.random, None, 1e300)
            self.evaluator.settle()
            if is_made:
                yield
            if is_made and self.random.random() < 0.5:
                self.evaluator.keep()
                self.neighbourhood.accept()
            else:
                self.evaluator.undo()

    def best_cost(self, work=60_000):
        self.walk.begin(TUNING.local_search.styles[1], work)
        while self.walk.spent < work:
            self.walk.run(work)
        return self.walk.best_cost


def distances(seed, size):
    return np.random.default_rng(seed).integers(1, 30, (size, size))


def cycle_of(after):
    order = [0]
    while after[order[-1]] != 0 and len(order) <= len(after):
        order.append(after[order[-1]])
    return order


# Permutations


def with_holes(model):
    xs = [model.var([v for v in range(6) if (v + k) % 4]) for k in range(6)]
    model.add(csp.all_different(xs))
    return (
        xs,
        lambda row: sorted(row) == [*range(6)] and all((v + k) % 4 for k, v in enumerate(row)),
    )


def with_inverse(model):
    xs, ys = model.vars(6, range(6)), model.vars(6, range(6))
    model.add(csp.inverse(xs, ys), xs[2] == 4)
    return xs + ys, lambda row: row[2] == 4 and all(row[6 + row[k]] == k for k in range(6))


def with_look_ups_back(model):
    xs, ys = model.vars(5, range(5)), model.vars(5, range(5))
    model.add(csp.all_different(xs), (csp.element(ys, xs[k]) == k for k in range(5)))
    return xs + ys, lambda row: all(row[5 + row[k]] == k for k in range(5))


def with_counts(model):
    xs = model.vars(9, ["a", "b", "c"])
    model.add(csp.cardinality(xs, {"a": 4, "b": 3, "c": 2}))
    return xs, lambda row: "".join(sorted(row)) == "aaaabbbcc"


def with_booleans(model):
    x = model.bool_array((6, 4))
    model.add(x.sum(axis=1) == 1, x.sum(axis=0) == np.array([2, 1, 2, 1]))

    def holds(row):
        grid = np.reshape(row, (6, 4))
        return set(grid.sum(axis=1)) == {1} and list(grid.sum(axis=0)) == [2, 1, 2, 1]

    return list(x.ravel()), holds


@pytest.mark.parametrize(
    "spelling", [with_holes, with_inverse, with_look_ups_back, with_counts, with_booleans]
)
def test_a_permutation_stays_one(spelling):
    model = csp.Model()
    xs, holds = spelling(model)
    trials, seen = Trials(model, 1), set()
    for _ in trials.moves(400):
        assert holds(trials.values(xs))
        assert not trials.evaluator.broken_count
        seen.add(tuple(trials.values(xs)))
    assert len(seen) > 20


def test_a_permutation_that_cannot_start_says_so():
    model = csp.Model()
    xs = [model.var(range(3)) for _ in range(4)] + model.vars(2, range(6))
    model.add(csp.all_different(xs))
    built = built_from(model, presolve=False)
    found = find_neighbourhoods(built.outline, built.store)
    network = Network(built.outline, built.store, built.test_of, found)
    assert not Walk(network, found, Generator(0)).settle_in()


@pytest.mark.parametrize("is_by_item", [False, True])
def test_start_times_follow_an_order(is_by_item):
    model, durations = csp.Model(), [3, 1, 4, 2, 5]
    order, starts = model.vars(5, range(5)), model.vars(5, range(40))
    at = [csp.element(starts, job) for job in order] if is_by_item else starts
    model.add(csp.all_different(order))
    model.add(at[k] + csp.element(durations, order[k]) <= at[k + 1] for k in range(4))
    trials, are_earliest = Trials(model, 2), []
    for _ in trials.moves(100):
        jobs, times = trials.values(order), trials.values(starts)
        times = [times[job] for job in jobs] if is_by_item else times
        are_earliest.append(times == [sum(durations[job] for job in jobs[:k]) for k in range(5)])
    assert np.mean(are_earliest) > 0.3 if is_by_item else all(are_earliest)  # or some keep waits


# One problem in many spellings: routes from depot 0, with a capacity.

DEMANDS, CAPACITY, VEHICLES = [0, 4, 3, 5, 2, 3], 10, 2
SIZE = len(DEMANDS)


def sound_costs(costs):
    def loads(visits):
        cut = visits.index(0)
        return [sum(DEMANDS[stop] for stop in part) for part in (visits[:cut], visits[cut:])]

    orders = [order for order in permutations(range(SIZE)) if max(loads(order)) <= CAPACITY]
    return {sum(costs[leg] for leg in pairwise([0, *order, 0])) for order in orders}


def by_routes(model, costs):
    names = dict(enumerate("fbdace"))
    stops = [names[k] for k in range(1, SIZE)]
    fleet = csp.routes(model.var_dict(stops, sorted(names.values())), depot="f", vehicles=VEHICLES)
    model.add(fleet.capacity(dict(zip(stops, DEMANDS[1:], strict=True)), CAPACITY))
    model.add(fleet.served_by(model.var_dict(stops, ["van", "lorry"])))
    return fleet.total({names[i]: {names[j]: costs[i, j] for j in names} for i in names})


def giant_tour(model, costs):
    """Each vehicle has a first and a last node, after those of the stops."""
    place, n = [*range(1, SIZE), *[0] * 2 * VEHICLES], SIZE - 1
    after = model.vars(len(place), range(len(place)))
    model.add(csp.circuit(after))
    model.add(after[n + VEHICLES + v] == n + (v + 1) % VEHICLES for v in range(VEHICLES))
    legs = [csp.element(costs[place[i], place], after[i]) for i in range(n + VEHICLES)]
    return place, after, sum(legs)


def by_vehicles(model, costs):
    _, after, cost = giant_tour(model, costs)
    vehicle = model.vars(SIZE - 1, range(VEHICLES)) + 2 * list(range(VEHICLES))
    model.add(csp.element(vehicle, after[i]) == vehicle[i] for i in range(SIZE - 1 + VEHICLES))
    model.add(csp.bin_packing(vehicle[: SIZE - 1], DEMANDS[1:], [CAPACITY] * VEHICLES))
    return cost


def by_predecessors(model, costs):
    place, after, cost = giant_tour(model, costs)
    before, load = (model.vars(len(place), range(most)) for most in (len(place), CAPACITY + 1))
    model.add(csp.inverse(after, before), (load[SIZE - 1 + v] == 0 for v in range(VEHICLES)))
    for i, here in enumerate(place):
        if not SIZE - 1 <= i < SIZE - 1 + VEHICLES:
            model.add(load[i] == csp.element(load, before[i]) + DEMANDS[here])
    return cost


def by_implications(model, costs):
    """The room that is left falls along a route."""
    _, after, cost = giant_tour(model, costs)
    room = [model.var(range(CAPACITY - demand + 1)) for demand in DEMANDS[1:]]
    for i, j in permutations(range(SIZE - 1), 2):
        model.add(csp.implies(after[i] == j, room[j] <= room[i] - DEMANDS[j + 1]))
    return cost


def by_guarded_maxima(model, costs):
    """One node for each vehicle. The rule does not apply on the way back to a depot."""
    place = [*range(1, SIZE), *[0] * VEHICLES]
    after = model.vars(len(place), range(len(place)))
    load = model.vars(SIZE - 1, range(CAPACITY + 1)) + [0] * VEHICLES
    model.add(csp.circuit(after))
    for i, head in enumerate(after):
        carried = csp.maximum([load[i] + csp.element([DEMANDS[x] for x in place], head), 2])
        model.add(csp.implies(head < SIZE - 1, csp.element(load, head) >= carried))
    return sum(csp.element(costs[place[i], place], head) for i, head in enumerate(after))


def by_booleans(model, costs):
    arc = model.bool_array((SIZE, SIZE))
    load = [model.var(range(demand, CAPACITY + 1)) for demand in DEMANDS]
    model.add(arc[1:].sum(axis=1) == 1, arc[:, 1:].sum(axis=0) == 1)
    model.add(arc.diagonal() == 0, arc[0].sum() <= VEHICLES)
    for i, j in permutations(range(1, SIZE), 2):
        model.add(csp.implies(arc[i, j], load[j] >= load[i] + DEMANDS[j]))
    return (arc * costs).sum()


@pytest.mark.parametrize("seed", range(EFFORT))
@pytest.mark.parametrize(
    "spelling",
    [by_routes, by_vehicles, by_predecessors, by_implications, by_guarded_maxima, by_booleans],
)
def test_loads_and_vehicles_follow_the_routes(spelling, seed):
    model, costs = csp.Model(), distances(seed, SIZE)
    model.minimize(spelling(model, costs))
    trials, seen = Trials(model, seed), set()
    for _ in trials.moves(200):
        assert not trials.evaluator.broken_count
        seen.add(trials.network.objective.value)
    assert seen <= sound_costs(costs)
    assert len(seen) > 5
    assert trials.best_cost() == min(sound_costs(costs))


# Tours


@pytest.mark.parametrize("seed", range(12 * EFFORT))
def test_routes_stay_sound_and_reach_the_optimum(seed):
    case = Deliveries(seed, 6)
    optimum = case.optimise()
    built = built_from(case.model)
    if optimum is None or not find_neighbourhoods(built.outline, built.store):
        pytest.skip("nothing is left to search")
    trials = Trials(case.model, seed)
    for _ in trials.moves(100):
        after = trials.values(case.after)
        plan = [[stop] for stop in case.stops if stop not in after]
        for path in plan:
            while after[path[-1]] != case.depot:
                path.append(after[path[-1]])
        skipped = [stop for stop in case.stops if after[stop] == stop]
        assert sorted([*skipped, *(stop for path in plan for stop in path)]) == case.stops
        assert set(skipped) <= set(case.optional)
        if not trials.evaluator.broken_count:
            assert case.is_sound(plan)
            assert trials.network.objective.value == case.cost(plan)
    assert trials.best_cost() == optimum


@pytest.mark.parametrize("is_optional", [False, True])
def test_a_circuit_stays_one(is_optional):
    model, costs = csp.Model(), distances(3, 9)
    after = model.vars(9, range(9))
    model.add(csp.circuit(after, optional=is_optional), after[0] != 0, after[3] != 5)
    model.minimize(sum(csp.element(costs[i], after[i]) for i in range(9)))
    trials, lengths = Trials(model, 3), set()
    for _ in trials.moves(500):
        heads = trials.values(after)
        skipped = [node for node in range(9) if is_optional and heads[node] == node]
        assert sorted(cycle_of(heads) + skipped) == list(range(9))
        assert heads[3] != 5
        lengths.add(len(skipped))
    assert (len(lengths) > 1) == is_optional


def test_a_pickup_and_its_delivery_stay_together_and_in_order():
    model, travel, stops = csp.Model(), distances(4, 9), range(1, 9)
    after = model.var_dict(stops, range(9))
    fleet = csp.routes(after, vehicles=3)
    at, van = model.var_dict(stops, range(300)), model.var_dict(stops, range(3))
    model.add(fleet.time_windows(travel, at, at), fleet.served_by(van))
    for pickup in range(1, 5):  # the lag makes a vehicle wait
        model.add(van[pickup] == van[pickup + 4], at[pickup] + 40 <= at[pickup + 4])
    model.minimize(fleet.total(travel))
    trials, sound, count = Trials(model, 4), 0, 0
    for _ in trials.moves(200):
        heads = [0, *trials.values(after.values())]
        for pickup in range(1, 5):
            onward = [pickup]
            while onward[-1]:
                onward.append(heads[onward[-1]])
            assert pickup + 4 in onward
        sound, count = sound + (not trials.evaluator.broken_count), count + 1
    assert sound > 0.8 * count > 40


def test_a_table_gives_its_cost_column():
    model, costs = csp.Model(), distances(5, 6)
    order, legs = model.vars(6, range(6)), model.vars(6, range(30))
    rows = [(i, j, costs[i, j]) for i, j in permutations(range(6), 2) if (i, j) != (1, 2)]
    model.add(csp.all_different(order))
    model.add(csp.table([order[k - 1], order[k], legs[k]], rows) for k in range(6))
    trials = Trials(model, 5)
    for _ in trials.moves(200):
        towns = trials.values(order)
        arcs = [(towns[k - 1], towns[k]) for k in range(6)]
        assert bool(trials.evaluator.broken_count) == ((1, 2) in arcs)
        if (1, 2) not in arcs:
            assert trials.values(legs) == [costs[arc] for arc in arcs]
