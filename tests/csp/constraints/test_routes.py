"""`routes` against brute force over sets of paths."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, permutations, product

import numpy as np
import pandas as pd
import pytest

import csp
from csp.checkpoint.descriptions import fingerprint
from csp.engine.structure import Tour
from csp.relaxation.linearise import linearise
from csp.testing import check_constraint
from tests.support.deliveries import Deliveries, plans
from tests.support.effort import EFFORT
from tests.support.inside import built_from
from tests.support.portfolios import check_claims, led_by
from tests.support.watching import Replay


@pytest.mark.parametrize("seed", range(10 * EFFORT))
def test_each_set_of_routes_is_one_solution(seed):
    case = Deliveries(seed, 2 + seed % 4)
    sound = sorted(filter(case.is_sound, case.all_plans()))
    case.model.add(case.fleet)
    denial = case.model.__copy__()
    denial.add(~(case.loads & case.timing))
    assert denial.count() == len(list(case.all_plans())) - len(sound)
    case.model.add(case.loads, case.timing)
    found = list(case.model.solutions(learn=seed % 2 == 0, presolve=seed % 3 > 0))
    assert sorted(each[case.fleet.paths] for each in found) == sound
    for each in found:
        times = [pair for path in each[case.fleet.paths] for pair in case.starts(path).items()]
        assert each[case.timing.starts] == {s: time for s, time in times if s != case.depot}


@pytest.mark.parametrize("seed", range(6 * EFFORT))
def test_the_whole_portfolio_finds_the_optimum(seed):
    case = Deliveries(seed, 6 + (seed > 5))
    optimum = case.optimise()
    with led_by("branch and cut" if seed % 4 < 2 else "anyone", seed, turns=8):
        check_claims(case.model, optimum)


def fits(dimension, path, depot):
    level = 0
    for tail, head in pairwise([depot, *path]):
        level = max(level + dimension.gain(tail, head), dimension.levels[head].min)
        if level > dimension.levels[head].max:
            return False
    return level + dimension.gain(path[-1], depot) <= 0


def check_dimensions(case, tour, dimensions):
    """Among the plans whose arcs propagation has left, they accept exactly the sound ones."""
    for plan in case.all_plans():
        after = {stop: stop for stop in case.stops}
        after.update(leg for path in plan for leg in pairwise([*path, case.depot]))
        is_open = all(tour.successors[tail].contains(head) for tail, head in after.items())
        is_fit = is_open and all(fits(d, path, case.depot) for d in dimensions for path in plan)
        assert is_fit == case.is_sound(plan), plan


@pytest.mark.parametrize("seed", range(12 * EFFORT))
def test_routes_give_their_loads_and_times_to_the_tour(seed):
    case = Deliveries(seed, 5)
    case.model.add(case.loads, case.timing)
    built = built_from(case.model, lists=True, presolve=seed % 2 == 0)
    if built.store.propagate():
        [tour] = built.structure.of(Tour)
        check_dimensions(case, tour, tour.dimensions)
    else:
        assert not any(map(case.is_sound, case.all_plans()))


@pytest.mark.parametrize("seed", [3, 6, 9, 12])
def test_hand_written_times_are_recognised_with_the_legs_at_the_depot(seed):
    case = Deliveries(seed, 5)
    after, depot, travel = case.after, case.depot, case.travel
    case.capacity, case.service = 99, 1
    case.opens, case.closes = [0] * 5, [26 if place == depot else 24 for place in range(5)]
    at = {stop: case.model.var(range(travel[depot][stop], 25)) for stop in case.stops}
    for stop in case.stops:
        case.opens[stop] = travel[depot][stop]
        case.model.add(csp.implies(after[stop] == depot, at[stop] + 1 + travel[stop][depot] <= 26))
    for a, b in permutations(case.stops, 2):
        case.model.add(csp.implies(after[a] == b, at[a] + 1 + travel[a][b] <= at[b]))
    case.model.add(case.fleet)
    built = built_from(case.model, lists=True)
    assert built.store.propagate()
    [arcs] = linearise(built.store, built.structure).tours
    [limits] = arcs.dimensions
    check_dimensions(case, arcs.tour, [limits.dimension])


def test_routes_under_a_condition_are_no_tour():
    model = csp.Model()
    model.add(csp.implies(model.var([False, True]), csp.routes(model.vars(4, range(4)))))
    assert not built_from(model, lists=True).structure.of(Tour)


ROAD = [[0, 1, 5, 1], [1, 0, 1, 3], [4, 1, 0, 0], [1, 2, 2, 0]]
BUILDS = {
    "plain": lambda k, *xs: csp.routes(xs, vehicles=k),
    "optional": lambda d, *xs: csp.routes([0, d, *xs], optional=True),
    "capacity": lambda a, b, c, k: csp.routes([0, a, b, c]).capacity([2, -1, 1], k),
    "windows": lambda a, b, c, t, u: csp.routes([0, a, b, c], optional=[2]).time_windows(
        ROAD, [u, 0, t, 2], [t + 4, 3, t, u + 3]
    ),
    "served_by": lambda a, b, c, v, w: csp.routes([0, a, b, c], optional=[1]).served_by([v, w, 1]),
}


@pytest.mark.parametrize("name", BUILDS)
def test_propagators_agree_with_the_meaning(name):
    check_constraint(BUILDS[name], values=range(4), examples=6 * EFFORT)
    roomy = BUILDS[name](*csp.Model().vars(4 if name == "capacity" else 5, range(4)))
    check_constraint(roomy, examples=4 * EFFORT)


def test_vehicles_of_two_sizes_with_a_pickup_and_its_delivery():
    model, sizes, demands = csp.Model(), {"bike": 2, "van": 5}, {"a": 3, "b": -3, "c": 2}
    fleet = csp.routes({s: model.var(["hub", *demands]) for s in demands}, depot="hub")
    van = {stop: model.var(sizes) for stop in demands}
    limits = {stop: csp.element(sizes, van[stop]) for stop in demands}
    model.add(fleet.served_by(van), fleet.capacity(demands, limits), van["a"] == van["b"])
    found = [{s[van[path[0]]]: "".join(path) for path in s[fleet.paths]} for s in model.solutions()]
    expected = [{"van": "abc"}, {"van": "acb"}, {"van": "cab"}, {"van": "ab", "bike": "c"}]
    assert sorted(found, key=lambda each: each["van"]) == sorted(expected, key=lambda e: e["van"])


def test_times_that_are_variables():
    model = csp.Model()
    at, fleet = model.vars(2, range(7)), csp.routes(model.vars(3, range(3)), vehicles=1)
    model.add(fleet.time_windows([row[:3] for row in ROAD[:3]], at, at, service=1))
    expected = [
        ([[a, b]], list(t))
        for a, b in permutations([1, 2])
        for t in product(range(7), repeat=2)
        if ROAD[0][a] <= t[a - 1] <= t[b - 1] - 1 - ROAD[a][b]
    ]
    assert sorted((s[fleet.paths], s[at]) for s in model.solutions()) == sorted(expected)


def test_data_goes_by_label():
    names, model = ["hub", "x", "y", "z"], csp.Model()
    frame = pd.DataFrame(np.array(ROAD) / 10, names, names)
    fleet = csp.routes(pd.Series({s: model.var(names) for s in names[1:]}), depot="hub")
    model.add(fleet.capacity(pd.Series({"z": 2.0, "y": 1, "x": 1}), 2))
    shuffled = frame.iloc[::-1, [2, 0, 3, 1]]
    forms = [
        shuffled,
        frame.to_numpy(),
        shuffled.stack(),
        frame.T.to_dict(),
        frame.stack().to_dict(),
    ]
    for form in [*forms, lambda a, b: frame.loc[a, b]]:
        model.minimize(fleet.total(form))
        result = model.solve()
        assert (result.objective, result.solution[fleet.paths]) == (0.8, [["x", "y"], ["z"]])


def test_a_circuit_by_label():
    model = csp.Model()
    after = {name: model.var("abcd") for name in "cadb"}
    model.add(csp.circuit(after, optional=True), after["a"] == "b")
    assert model.count() == 1 + 2 + 2  # through two, three and four nodes


def test_numbers_as_the_labels_of_a_circuit():
    for labels, shape in [
        ([30, 10, 20, 40], dict),
        ([1, 2, 3, 4], dict),
        ([2, 0, 1, 3], pd.Series),
    ]:
        model = csp.Model()
        after = model.var_dict(labels, labels)
        model.add(csp.circuit(shape(after)))
        tours = ([labels[0], *rest, labels[0]] for rest in permutations(labels[1:]))
        found = [sorted(each[after].items()) for each in model.solutions()]
        assert sorted(found) == sorted(sorted(pairwise(tour)) for tour in tours)


def test_a_mask_says_which_stops_are_optional():
    mask = [False, False, True, False]
    for optional in [mask, mask[1:], np.array(mask), pd.Series(mask)[::-1], {1: False, 2: True}]:
        model = csp.Model()
        model.add(fleet := csp.routes(model.vars(4, range(4)), optional=optional))
        assert model.solver().possible([fleet.visits(stop) for stop in (1, 2, 3)]) == [
            [True],
            [False, True],
            [True],
        ]


def test_loads_and_times_that_are_fractions():
    model, tenths = csp.Model(), [0, 1, 2, 1]
    fleet = csp.routes(model.vars(4, range(4)))
    timing = fleet.time_windows(lambda a, b: 0.1 * (b > a) + 0.1, 0, model.var([1]), service=0.25)
    model.add(timing, fleet.capacity([each / 10 for each in tenths], 0.3))
    found = {tuple(map(tuple, s[fleet.paths])): s[timing.starts] for s in model.solutions()}
    assert sorted(found) == sorted(
        tuple(sorted(map(tuple, plan)))
        for plan in plans([1, 2, 3])
        if all(sum(tenths[stop] for stop in path) <= 3 for path in plan)
    )
    assert found[(2, 1), (3,)] == {2: 0.2, 1: 0.55, 3: 0.2}


def test_hooks_workers_and_fingerprints():
    def built(seed):
        case = Deliveries(seed, 4)
        case.model.add(case.loads, case.timing)
        return case.model, sum(map(case.is_sound, case.all_plans()))

    (model, expected), hooks = built(1), Replay()
    assert model.count(hooks=[hooks]) == expected > 1
    hooks.assert_balanced()
    with ThreadPoolExecutor(2) as pool:
        assert pickle.loads(pickle.dumps(model)).count(executor=pool) == expected
    first, again, other = (fingerprint(built(seed)[0]._snapshot_to_list()) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda xs, _: csp.routes(xs, depot="hub"), "no stop can have the depot 'hub'"),
        (lambda xs, _: csp.routes(xs, vehicles=-1), "cannot be negative"),
        (lambda xs, _: csp.routes(xs, optional=[0]), "0 is not one of the stops 1, 2"),
        (lambda _, fleet: fleet.total(ROAD), "has 4 entries, but there are 3"),
        (lambda _, fleet: fleet.total({(0, 1): 1}), "no entry from 0 to 2"),
        (lambda _, fleet: fleet.capacity({1: 1}, 3), "demands has no entry for 2"),
        (lambda _, fleet: fleet.capacity(np.nan, 3), "demands must be finite numbers, not nan"),
        (lambda _, fleet: fleet.capacity(2**0.5, 30), "round them to at most 10 decimals"),
        (lambda _, fleet: fleet.capacity(1, [3]), "for vehicles of several sizes"),
        (lambda _, fleet: fleet.time_windows(lambda a, b: -1, 0, 9), "cannot be negative"),
        (lambda _, fleet: fleet.time_windows(lambda a, b: 1, 0, np.inf), "closing times must be"),
    ],
)
def test_bad_input_is_named(build, message):
    xs = csp.Model().vars(3, range(3))
    with pytest.raises(csp.ModelError, match=message):
        build(xs, csp.routes(xs))
