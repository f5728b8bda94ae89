"""Fleets, pickups and the propagators for long routes, against brute force over all plans."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise, permutations, product
from random import Random

import numpy as np
import pandas as pd
import pytest

import csp
from csp.checkpoint.descriptions import fingerprint
from csp.local.finders import find_neighbourhoods
from csp.local.network import Network
from csp.local.walk import Walk
from csp.testing import check_constraint
from csp.tuning import TUNING
from tests.support.deliveries import Deliveries, plans
from tests.support.effort import EFFORT
from tests.support.inside import built_from
from tests.support.portfolios import check_claims, led_by
from tests.support.watching import Replay


@pytest.fixture(params=["short", "long"])
def form(request, monkeypatch):
    if request.param == "long":
        monkeypatch.setattr(type(TUNING.sequences), "most_short", 0)
        # The lead that local search has on long routes would take seconds if interpreted.
        monkeypatch.setattr(type(TUNING.sequences), "full_share", 0.1)
        for name in ("head_start", "trial", "turn_work"):
            monkeypatch.setattr(type(TUNING.local_search), name, 50_000)


class Haulage:
    """Places 0 and 1 are depots. The data obeys no triangle inequality."""

    def __init__(self, seed, size):
        random, places = Random(seed), range(size + 2)
        self.stops = list(places[2:])
        self.optional = [stop for stop in self.stops if random.random() < seed % 3 * 0.3]
        self.travel, self.costs, own = (
            [[random.randint(0, most) for _ in places] for _ in places] for most in (7, 30, 30)
        )
        self.pairs = [tuple(random.sample(self.stops, 2))] * (seed % 2)
        self.demands = {stop: random.randint(0, 3) for stop in self.stops}
        for pickup, delivery in self.pairs:
            self.demands[delivery] = -self.demands[pickup]
        self.opens = {stop: random.randint(0, 10) for stop in self.stops}
        self.closes = {stop: self.opens[stop] + random.randint(11, 25) for stop in self.stops}
        self.vehicles = [
            csp.Vehicle("van", capacity=2 * size, fixed_cost=random.randrange(20), rate=2),
            csp.Vehicle(
                "bike" if seed % 4 else size + 2,
                start=1,
                **random.choice([{}, {"end": 0}, {"returns": False}]),
                capacity=random.randint(2, 5),
                hours=(random.randrange(6), random.randint(15, 30)),
                costs=random.choice([None, own]),
                serves=random.choice([None, self.stops[1:]]),
            ),
        ]
        self.names = [each.name for each in self.vehicles]
        self.model = csp.Model()
        after = self.model.var_dict(self.stops, self.stops + self.names)
        self.fleet = fleet = csp.routes(after, vehicles=self.vehicles, optional=self.optional)
        self.timing = fleet.time_windows(self.travel, self.opens, self.closes, service=1)
        self.rules = [fleet.capacity(self.demands), self.timing, fleet.pickup_delivery(self.pairs)]

    def all_plans(self):
        for chosen in product([0, 1, None], repeat=len(self.stops)):
            groups = [
                [s for s, k in zip(self.stops, chosen, strict=False) if k == v]
                for v in (0, 1, None)
            ]
            serves = self.vehicles[1].serves or self.stops
            if set(groups[2]) <= set(self.optional) and set(groups[1]) <= set(serves):
                yield from product(permutations(groups[0]), permutations(groups[1]))

    def legs(self, vehicle, path):
        ends = [vehicle.end] * vehicle.returns
        return list(pairwise([vehicle.start, *path, *ends])) if path else []

    def is_sound(self, plan):
        for vehicle, path in zip(self.vehicles, plan, strict=False):
            now, closing = vehicle.hours or (0, 1000)
            for a, b in self.legs(vehicle, path):
                now = max(now + self.travel[a][b], self.opens.get(b, 0))
                if now > self.closes.get(b, closing):
                    return False
                now += b in path
            loads = accumulate(self.demands[stop] for stop in path)
            if now > closing or not all(0 <= load <= vehicle.capacity for load in loads):
                return False
            for a, b in self.pairs:
                if (a in path or b in path) and not (b in path and a in path[: path.index(b)]):
                    return False
        return True

    def cost(self, plan):
        return sum(
            v.fixed_cost
            + v.rate * sum((v.costs or self.costs)[a][b] for a, b in self.legs(v, path))
            for v, path in zip(self.vehicles, plan, strict=False)
            if path
        )

    def plan_in(self, solution):
        return tuple(tuple(solution[self.fleet.paths][name]) for name in self.names)


@pytest.mark.parametrize("seed", range(6 * EFFORT))
def test_each_plan_of_a_fleet_is_one_solution(seed, form):
    case = Haulage(seed, 3 + (seed % 3 == 0))
    everything, fleet = list(case.all_plans()), case.fleet
    sound = sorted(filter(case.is_sound, everything))
    denial = case.model.__copy__()
    denial.add(fleet, ~csp.all_of(case.rules))
    assert denial.count() == len(everything) - len(sound)
    case.model.add(case.rules)
    found = list(case.model.solutions(learn=seed % 2 == 0, presolve=seed % 3 > 0))
    assert sorted(map(case.plan_in, found)) == sound
    cost = fleet.cost(case.costs)
    for each in found:
        plan = case.plan_in(each)
        assert (each[cost], each[fleet.used]) == (case.cost(plan), sum(map(bool, plan)))
        served = {stop: name for name, path in zip(case.names, plan, strict=False) for stop in path}
        assert [each[fleet.vehicle_of(s)] for s in case.stops] == list(map(served.get, case.stops))
        assert each[case.timing.starts].keys() == served.keys()


@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_the_portfolio_finds_a_fleets_optimum(seed, form):
    case = Haulage(seed, 5)
    skipped = sum(~case.fleet.visits(stop) for stop in case.optional)
    case.model.add(case.rules)
    case.model.minimize(case.fleet.cost(case.costs) + 25 * skipped)
    sound = filter(case.is_sound, case.all_plans())
    costs = [case.cost(plan) + 25 * (5 - sum(map(len, plan))) for plan in sound]
    with led_by("local search" if seed % 2 else "branch and cut", seed, turns=2):
        check_claims(case.model, min(costs, default=None))


@pytest.mark.parametrize("seed", range(6 * EFFORT))
def test_plain_routes_with_pairs(seed, form):
    case = Deliveries(seed, 5)
    a, b = case.stops[:2]
    case.model.add(case.loads, case.timing, case.fleet.pickup_delivery({a: b}))
    expected = [
        plan
        for plan in filter(case.is_sound, case.all_plans())
        if all([s for s in path if s in (a, b)] in ([], [a, b]) for path in plan)
    ]
    found = case.model.solutions(learn=seed % 2 == 0)
    assert sorted(each[case.fleet.paths] for each in found) == sorted(expected)


ROAD = [[0, 1, 5, 1], [1, 0, 1, 3], [4, 1, 0, 0], [1, 2, 2, 0]]
PAIR = [csp.Vehicle(0, start=3), csp.Vehicle(3, start=0)]
SIZED = [csp.Vehicle(0, start=3, capacity=2), csp.Vehicle(3, start=0, capacity=3)]
BUILDS = {
    "windows": lambda a, b, c, t: csp.routes([0, a, b, c], optional=[2]).time_windows(
        ROAD, [0, 0, t, 2], [t + 4, 3, t, 5]
    ),
    "total": lambda a, b, c, t: csp.routes([0, a, b, c]).total(ROAD) <= t + 3,
    "pairs": lambda a, b, c: csp.routes([0, a, b, c], optional=True).pickup_delivery([(3, 1)]),
    "loads": lambda a, b: csp.routes({1: a + 0, 2: b}, vehicles=SIZED).capacity([2, 1]),
    "cost": lambda a, b, t: csp.routes({1: a + 0, 2: b}, vehicles=PAIR).cost(ROAD) <= t + 4,
}


@pytest.mark.parametrize("name", BUILDS)
def test_propagators_and_reasons_agree_with_the_meaning(name, form):
    size = BUILDS[name].__code__.co_argcount
    check_constraint(BUILDS[name](*csp.Model().vars(size, range(4))), examples=5 * EFFORT)


def test_the_form_of_routes_is_no_part_of_their_fingerprint(monkeypatch):
    def digest(costs):
        model = csp.Model()
        fleet = csp.routes(model.var_dict([*"abc"], [*"habc"]), depot="h")
        model.add(fleet.total(costs) <= 5, fleet.time_windows(costs, 0, 9))
        return fingerprint(model._snapshot_to_list())

    matrices = ROAD, np.array(ROAD) / 4, np.array(ROAD) / [[1], [5], [1], [8]]
    short_digests = list(map(digest, matrices))
    monkeypatch.setattr(type(TUNING.sequences), "most_short", 0)
    assert list(map(digest, matrices)) == short_digests


def test_hooks_workers_assumptions_and_fingerprints(form):
    def built(seed):
        case = Haulage(seed, 3)
        case.model.add(case.rules)
        return case

    case, hooks = built(3), Replay()
    sound = list(filter(case.is_sound, case.all_plans()))
    assert case.model.count(hooks=[hooks]) == len(sound) > 1
    hooks.assert_balanced()
    with ThreadPoolExecutor(2) as pool:
        assert pickle.loads(pickle.dumps(case.model)).count(executor=pool) == len(sound)
    solver = case.model.solver()
    for stop in case.stops:
        result = solver.solve(assume=[case.fleet.vehicle_of(stop) == "bike"])
        assert (result.solution is not None) == any(stop in plan[1] for plan in sound)
    first, again, other = (fingerprint(built(s).model._snapshot_to_list()) for s in (3, 3, 5))
    assert first == again != other


def test_kinds_of_load_fractions_and_labels():
    places, model = ["north", "south", "x", "y"], csp.Model()
    vehicles = [
        csp.Vehicle("a", start="north", capacity={"kg": 1.5, "m3": 9}, rate=0.5),
        csp.Vehicle("b", start="south", capacity={"kg": 9, "m3": 1}, fixed_cost=0.25),
    ]
    fleet = csp.routes(model.var_dict([*"xy"], [*"xyab"]), vehicles=vehicles)
    model.add(fleet.capacity(pd.Series({"y": 0.5, "x": 1.25}), "kg"))
    model.add(fleet.capacity({"x": 1, "y": 2}, "m3"))
    model.minimize(fleet.cost(pd.DataFrame(ROAD, places, places)))
    result = model.solve()
    assert (result.objective, result.solution[fleet.paths]) == (3.25, {"a": ["y"], "b": ["x"]})


def test_measured_distances_as_costs(form):
    case = Haulage(2, 3)
    case.costs = np.sqrt(case.costs).tolist()
    case.model.add(case.rules)
    case.model.minimize(case.fleet.cost(case.costs))
    least = min(map(case.cost, filter(case.is_sound, case.all_plans())))
    assert case.model.solve().objective == pytest.approx(least)
    plain = Deliveries(3, 5)
    plain.costs = np.sqrt(plain.costs).tolist()
    optimum = plain.optimise()
    assert plain.model.solve().objective == pytest.approx(optimum)


def test_long_routes_take_few_items_and_are_filled_by_insertion():
    random, stops, model = np.random.default_rng(0), range(1, 81), csp.Model()
    travel, opens = random.integers(1, 30, (81, 81)), random.integers(30, 300, 81)
    fleet = csp.routes(model.vars(81, range(81)), vehicles=20)
    model.add(fleet.capacity(2, 12), fleet.time_windows(travel, opens[1:], opens[1:] + 60))
    model.minimize(fleet.total(travel))
    built = built_from(model)
    assert len(built.outline.items) < 10 * len(stops)
    [tour] = find_neighbourhoods(built.outline, built.store)
    walk = Walk(Network(built.outline, built.store, built.test_of, [tour]), [tour], built.random)
    assert walk.settle_in()
    assert not walk.evaluator.broken_count


def test_rules_for_each_arc_keep_their_local_search():
    for is_by_hand in (False, True):
        model = csp.Model()
        after, load = model.vars(7, range(7)), model.vars(7, range(3))
        fleet = csp.routes(after)
        model.add(fleet.capacity(2, 9))
        if is_by_hand:
            pairs = permutations(range(1, 7), 2)
            model.add(csp.implies(after[a] == b, load[a] < load[b]) for a, b in pairs)
        else:
            model.add(fleet.served_by(load))
        built = built_from(model)
        [tour] = find_neighbourhoods(built.outline, built.store)
        assert len(tour.levels) + len(tour.labels) == 2


def test_stops_with_one_vehicle_are_inserted_together():
    case = Haulage(0, 5)
    case.model.add(case.rules, case.fleet.vehicle_of(3) == case.fleet.vehicle_of(5))
    built = built_from(case.model)
    [tour] = find_neighbourhoods(built.outline, built.store)
    assert [[tie.other for tie in ties] for ties in tour.ring.ties][:5] == [[], [3], [], [1], []]


def test_routes_as_a_hint(form):
    for plan in plans([1, 2, 3]):
        model = csp.Model()
        model.add(fleet := csp.routes(model.vars(5, range(5)), optional=[4]))
        model.hint(fleet.paths, plan)
        assert model.solve().solution[fleet.paths] == sorted(plan)
    case = Haulage(2, 3)
    case.model.add(case.rules)
    for plan in list(filter(case.is_sound, case.all_plans()))[::3]:
        case.model.hint({case.fleet.paths: dict(zip(case.names, plan, strict=False))})
        assert case.plan_in(case.model.solve().solution) == plan


def test_a_conflict_names_a_stop_that_fits_on_no_route(form):
    model = csp.Model()
    fleet = csp.routes(model.var_dict([*"abc"], [*"habc"]), depot="h")
    model.add(fleet.time_windows(ROAD, 0, {"a": 9, "b": 1, "c": 9}))
    [rule] = model.conflict()
    assert "no vehicle can serve 'b'" in str(rule)


@pytest.mark.parametrize(
    "as_given", [list, iter, np.array, pd.Series, lambda x: dict(enumerate(x))]
)
def test_a_fleet_keeps_the_window_and_service_of_its_depot(as_given, form):
    model = csp.Model()
    fleet = csp.routes(model.var_dict([1, 2], [1, 2, "v"]), vehicles=[csp.Vehicle("v")])
    opens, closes, service = map(as_given, ([2, 0, 0], [9, 50, 50], [1, 0, 0]))
    model.add(timing := fleet.time_windows(ROAD, opens, closes, service=service))
    assert [each[timing.starts] for each in model.solutions()] == [
        {1: 4, 2: 5}
    ]  # 2, 1 is back at 10


def test_the_earliest_return_of_a_fleet(form):
    model = csp.Model()
    vehicles = [csp.Vehicle("v", hours=(2, 30)), csp.Vehicle("w", start=3, hours=(40, 50))]
    fleet = csp.routes(model.var_dict([1, 2], [1, 2, "v", "w"]), vehicles=vehicles)
    back, other = model.vars(2, range(60))
    model.add(fleet.time_windows(ROAD, closes={0: back, 1: 20, 2: 20, 3: other}))
    model.minimize(back + other)
    assert model.solve().objective == 2 + 1 + 1 + 4


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"capacity": 3}, "'v' has a capacity, but no demands"),
        ({"capacity": {"kg": 3, "m3": 1}}, "'v' has a capacity for 'm3', but no demands"),
        ({"hours": (0, 3)}, "'v' has hours, but no travel times"),
    ],
)
def test_a_limit_without_its_data_is_refused(limits, message):
    model = csp.Model()
    fleet = csp.routes(model.var_dict([1, 2], [1, 2, "v"]), vehicles=[csp.Vehicle("v", **limits)])
    model.add(fleet.capacity(1, "kg") if "m3" in message else fleet)
    if "hours" in limits:
        forgotten = fleet.time_windows([[0] * 3] * 3)
    else:
        forgotten = fleet.capacity(1, "m3" if "m3" in message else None)
    solver = model.solver()
    for ask in (model.solve, model.count, model.conflict, solver.solve):
        with pytest.raises(csp.ModelError, match=message):
            ask()
    assert (solver.solve(assume=[forgotten]).solution is None) == ("m3" in message)
    model.add(csp.implies(model.bool_var(), ~forgotten))
    assert model.count() == (4 if "m3" in message else 2)


def test_the_cost_of_routes_needs_the_routes():
    model = csp.Model()
    after = model.vars(4, range(4))
    model.minimize(csp.routes(after).total(ROAD))
    model.add(csp.routes(after).used <= 1, after[1] != 3)
    with pytest.raises(csp.ModelError, match="says that the successors form routes"):
        model.solve()
    model.add(csp.routes(after, vehicles=1))
    assert model.solve().objective == 3


@pytest.mark.parametrize("way", ["circuit", "predicate", "values"])
def test_other_constraints_may_make_the_routes(way):
    model = csp.Model()
    fleet = csp.routes(after := [*model.vars(3, range(4)), model.var([0])])
    ways = {
        "circuit": csp.circuit(after),
        "predicate": csp.predicate(lambda paths: len(paths or ()) == 1, fleet.paths),
        "values": [after[1] == 2, after[2] == 3],
    }
    model.add(ways[way])
    model.minimize(fleet.total(ROAD))
    assert model.solve().objective == sum(ROAD[a][b] for a, b in pairwise([0, 1, 2, 3, 0]))


def test_hours_may_be_kept_by_a_predicate_of_the_times():
    model, van = csp.Model(), csp.Vehicle("van", hours=(0, 99))
    fleet = csp.routes(model.var_dict([1, 2, 3], [1, 2, 3, "van"]), vehicles=[van])
    starts = fleet.time_windows(ROAD, service=1).starts
    model.add(fleet, csp.predicate(lambda at: at is not None and at[1] < at[2], starts))
    assert model.count() == 3


@pytest.mark.parametrize("vehicles", [2, [csp.Vehicle("a"), csp.Vehicle("b")]])
def test_the_latest_return_is_bounded_by_the_quickest_way_back(vehicles):
    """From stop 1, that leads through stop 2, and stop 3 is not worth a visit."""
    travel = [[0, 5, 5, 50], [90, 0, 1, 50], [2, 9, 0, 50], [50, 50, 50, 0]]
    model = csp.Model()
    ends = [0] if vehicles == 2 else ["a", "b"]
    after, back = model.var_dict([1, 2, 3], [1, 2, 3, *ends]), model.var(range(200))
    fleet = csp.routes(after, vehicles=vehicles, optional=[3])
    model.add(fleet.time_windows(travel, 0, [back, 99, 99, 99], service=0.5))
    model.minimize(back)
    assert model.solve().objective == 9
    store = built_from(model).store
    assert store.propagate()
    assert [x.min for x in store.vars if x.max == 199] == [9]


@pytest.mark.parametrize("cause", ["serves", "hours", "windows"])
def test_a_conflict_names_a_pair_that_no_vehicle_can_serve(cause):
    stops, model = range(1, 21), csp.Model()
    limits = {
        "serves": [{"serves": stops[:-1]}, {"serves": [s for s in stops if s != 19]}],
        "hours": [{"hours": (0, 40)}, {"hours": (35, 90)}],
        "windows": [{}, {}],
    }
    vehicles = [csp.Vehicle(name, **each) for name, each in zip("vw", limits[cause], strict=True)]
    fleet = csp.routes(model.var_dict(stops, [*stops, *"vw"]), vehicles=vehicles)
    windows = {"hours": {19: (0, 9), 20: (50, 60)}, "windows": {19: (50, 60), 20: (0, 9)}}
    opens, closes = zip(*(windows.get(cause, {}).get(s, (0, 90)) for s in stops), strict=True)
    model.add(fleet.pickup_delivery(zip(stops[::2], stops[1::2], strict=True)))
    model.add(fleet.time_windows(lambda a, b: 1, opens, closes))
    assert "serve 19 and then 20" in str(model.conflict()[0])


@pytest.mark.parametrize("is_fleet", [False, True])
def test_more_demand_than_all_vehicles_carry_is_refuted_without_search(is_fleet):
    stops, model = range(1, 41), csp.Model()
    vehicles = [csp.Vehicle(name, capacity=19 + (name == "v")) for name in "vw"]
    after = model.var_dict(stops, [*stops, *("vw" if is_fleet else [0])])
    fleet = csp.routes(after, vehicles=vehicles if is_fleet else 2)
    model.add(fleet.capacity(1) if is_fleet else fleet.capacity(1, 19))
    assert not built_from(model).store.propagate()


def test_a_pair_that_only_a_detour_makes_in_time_is_served():
    model = csp.Model()
    fleet = csp.routes(model.vars(4, range(4)))
    model.add(pairs := fleet.pickup_delivery([(1, 3)]), fleet.time_windows(ROAD, 0, [9, 1, 9, 2]))
    assert [each[fleet.paths] for each in model.solutions()] == [[[1, 2, 3]]]
    assert "no vehicle" not in str(pairs)


def two_stops(*vehicles, domain=(1, 2, "v")):
    return csp.routes(csp.Model().var_dict([1, 2], domain), vehicles=vehicles)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: two_stops(csp.Vehicle("v"), domain=range(3)), "no stop can have 'v' as its succ"),
        (lambda: two_stops(csp.Vehicle("v", start=1)), "1 is both a stop and a depot"),
        (lambda: two_stops(csp.Vehicle("v"), csp.Vehicle("v")), "that of a stop or of another"),
        (lambda: two_stops(csp.Vehicle("v", serves=[1])), "no vehicle may serve the stop 2"),
        (lambda: two_stops(csp.Vehicle("v", serves=[7])), "7 is not one of the stops 1, 2"),
        (lambda: two_stops(csp.Vehicle("v", capacity=3)).capacity([1, 4]), "can carry the stop 2"),
        (lambda: two_stops(csp.Vehicle("v", capacity=3)).capacity(1, 5), "has one capacity"),
        (lambda: two_stops(csp.Vehicle("v", capacity={"kg": 3})).capacity(1), "for 'kg'"),
        (lambda: two_stops(csp.Vehicle("v", hours=(0, 3))).time_windows(ROAD), "time the stop 2"),
        (lambda: two_stops(csp.Vehicle("v")).cost(), "vehicle 'v' has no costs"),
        (lambda: two_stops(csp.Vehicle("v")).pickup_delivery([(1, 1)]), "two different stops"),
        (lambda: two_stops(csp.Vehicle("v")).uses("w"), "'w' is not one of the vehicles"),
        (lambda: csp.Vehicle("v", hours=(5, 2)), "end at 2, before they start"),
        (lambda: csp.Vehicle("v", capacity=-1), "capacities of vehicle 'v' cannot be negative"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(csp.ModelError, match=message):
        build()
