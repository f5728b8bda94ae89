"""`best` and `pareto` against brute force."""

import itertools
import math
import pickle
import random
from fractions import Fraction
from operator import le, ne

import numpy as np
import pytest

import csp
from csp import tuning
from tests.support.effort import EFFORT
from tests.support.random_models import RandomModel
from tests.support.watching import Recorder


@pytest.fixture(params=["at ease", "all at once"])
def pace(request, monkeypatch):
    """On a small model, the scouts and the portfolio's members would never get a turn."""
    if request.param == "all at once":
        monkeypatch.setattr(tuning.Several, "delay", 0)
        monkeypatch.setattr(tuning.Several, "near_factor", 30)
        monkeypatch.setattr(tuning.Several, "far_factor", 30)
        monkeypatch.setattr(tuning.Several, "first_work", 5000)
        monkeypatch.setattr(tuning.Portfolio, "easy_work", 0)
        monkeypatch.setattr(tuning.BranchAndCut, "import_work", 0)
        monkeypatch.setattr("csp.solve.assumptions.query.HEAD_START", 0)


def dot(weights, values):
    return sum(w * value for w, value in zip(weights, values, strict=True))


class Packing:
    """A small knapsack with some objectives. `costs` has each solution's, as they are minimised."""

    def __init__(self, seed, objectives):
        draw = self.random = random.Random(seed)
        self.model, self.sign = csp.Model(), draw.choice([1, -1])
        self.xs = self.model.vars(5, range(3))
        sizes, unit = [draw.randint(0, 5) for _ in self.xs], draw.choice([1, 1, Fraction(1, 4)])
        rows = [[unit * draw.randint(-3, 3) for _ in self.xs] for _ in range(objectives)]
        self.model.add(dot(sizes, self.xs) <= 12)
        if rows:
            aims = [self.sign * dot(row, self.xs) for row in rows]
            (self.model.minimize if self.sign > 0 else self.model.maximize)(*aims)
        fitting = (v for v in itertools.product(range(3), repeat=5) if dot(sizes, v) <= 12)
        self.costs = {values: tuple(dot(row, values) for row in rows) for values in fitting}

    def check_objectives(self, found):
        for solution in found:
            shown = tuple(self.sign * cost for cost in self.costs[solution.values])
            assert solution.objective == (shown if shown[1:] else shown[0] if shown else None)


def check_best(found, costs, k=None, within=None, differ=1, shown=tuple):
    """Each solution is a best one among those that the earlier ones leave."""
    left = list(costs)
    if within is not None and costs:
        limits = [cost + within for cost in min(costs.values())]
        left = [each for each in left if all(map(le, costs[each], limits))]
    for solution in found:
        assert solution.values in left
        assert costs[solution.values] == min(map(costs.get, left))
        taken = shown(solution.values)
        left = [each for each in left if sum(map(ne, shown(each), taken)) >= differ]
    assert found.is_proved
    assert len(found) == k or (not left and (k is None or len(found) < k))


def undominated(points):
    return sorted(p for p in points if not any(q != p and all(map(le, q, p)) for q in points))


@pytest.mark.parametrize("objectives", range(4))
def test_the_best_of_a_knapsack(objectives, pace):
    for seed in range(12 * EFFORT):
        case = Packing(seed, objectives)
        pick = case.random.choice
        within = pick([None, None, np.array(0), 1.5])
        k = pick([1, 3, 12] if within is None else [None, 5])
        options = {"k": k, "within": within, "differ": pick([1, 1, 2, 3])}
        size = pick([5, 5, 3])
        over = case.xs[:size] if size < 5 else None
        found = case.model.best(**options, over=over, seed=pick([None, seed]))
        check_best(found, case.costs, **options, shown=lambda values, size=size: values[:size])
        case.check_objectives(found)


@pytest.mark.parametrize("batch", range(EFFORT))
def test_the_best_of_nested_models_with_soft_constraints(batch, pace):
    for seed in range(1000 * batch, 1000 * batch + 25):
        case = RandomModel(seed)
        value, best = case.add_objective()
        values = {each: value(each) for each in case.solutions() if value(each) is not None}
        costs = {each: (cost if best is min else -cost,) for each, cost in values.items()}
        terms = [*case.integers, *case.labelled, case.constraint(1)]
        for differ in (1, 2):
            found = case.model.best(6, differ=differ)
            check_best(found, costs, 6, differ=differ)
            assert [each.objective for each in found] == [values[each.values] for each in found]
            some = case.random.sample(terms, case.between(0, 3))
            found = case.model.best(4, differ=differ, over=[term.expression for term in some])
            check_best(
                found, costs, 4, None, differ, lambda each, some=some: [t.value(each) for t in some]
            )


@pytest.mark.parametrize("objectives", [1, 2, 3])
def test_the_front_of_a_knapsack(objectives, pace):
    for seed in range(5 * EFFORT):
        case = Packing(seed, objectives)
        front = case.model.pareto()
        assert [case.costs[each.values] for each in front] == undominated(set(case.costs.values()))
        assert front.is_proved
        case.check_objectives(front)


def test_raw_distances_are_ranked_by_their_true_sums():
    draw, model, stops = random.Random(1), csp.Model(), range(6)
    after = model.vars(6, stops)
    model.add(csp.circuit(after))
    maps = [[(draw.random(), draw.random()) for _ in stops] for _ in range(2)]
    tables = [[[math.dist(a, b) for b in points] for a in points] for points in maps]
    model.minimize(*(sum(map(csp.element, table, after)) for table in tables))
    tours = [(0, *order, 0) for order in itertools.permutations(stops[1:])]
    lengths = sorted(
        tuple(math.fsum(table[a][b] for a, b in itertools.pairwise(tour)) for table in tables)
        for tour in tours
    )
    near = [each for each in lengths if each[0] <= lengths[0][0] + 0.3]
    for found, expected in [
        (model.best(9), lengths[:9]),
        (model.best(within=0), lengths[:2]),  # a tour and its reverse
        (model.best(within=(0.3, None)), near),
        (model.pareto(), undominated(set(lengths))),
    ]:
        assert found.is_proved
        assert [each.objective for each in found] == list(map(pytest.approx, expected))


def test_priorities_are_objectives_of_their_own():
    model = csp.Model()
    x = model.var(range(4))
    model.prefer(x <= 1, weight=5, priority=1, name="small")
    model.maximize(x)
    assert [each.objective for each in model.best(3)] == [(0, 1), (0, 0), (5, 3)]
    assert [each.objective for each in model.best(within=(None, 0))] == [(0, 1), (5, 3), (5, 2)]
    assert [(each[x], len(each.broken)) for each in model.pareto()] == [(1, 0), (3, 1)]


def test_symmetric_optima_and_unread_variables_are_all_listed():
    model = csp.Model()
    colours, _unread = model.vars(4, range(5)), model.var("ab")
    model.add(csp.all_different(colours))
    model.minimize(csp.maximum(colours))
    optima = model.best(within=0)
    assert len(set(optima)) == len(optima) == 24 * 2


def test_wide_domains_take_large_steps():
    model = csp.Model()
    x, y = model.var(range(3)), model.var(range(10**12))
    model.add(y >= 10**11 * (2 - x))
    model.minimize(y)
    assert [each.objective for each in model.best(3, over=[x])] == [0, 10**11, 2 * 10**11]
    model.minimize(-x, y)
    assert [each[y] for each in model.best(3, over=[x])] == [0, 10**11, 2 * 10**11]
    assert [each[y] for each in model.best(3)] == [0, 1, 2]


def test_no_solution_is_proved_but_no_time_is_not():
    case = Packing(0, 2)
    for ask in (case.model.pareto, lambda **options: case.model.best(2, **options)):
        impossible, hurried = ask(assume=[case.xs[0] > 5]), ask(time_limit=0)
        assert impossible == hurried == []
        assert (impossible.is_proved, hurried.is_proved) == (True, False)
        assert repr(pickle.loads(pickle.dumps(hurried))) == "[] (not proved)"
    assert case.model.best(0) == []


class Countdown:
    """A stop signal, or a Ctrl-C, that comes at a given look at the clock."""

    def __init__(self, looks, error=None):
        self.looks, self.error = looks, error

    def is_set(self):
        self.looks -= 1
        if self.looks < 0 and self.error:
            raise self.error
        return self.looks < 0


@pytest.mark.parametrize("error", [None, KeyboardInterrupt])
def test_what_is_cut_short_is_sound_and_claims_no_proof(error, pace):
    case, lengths = Packing(3, 2), set()
    for looks in (1, 4, 9, 20, 45):
        for differ in (1, 2):
            found = case.model.best(8, differ=differ, stop=Countdown(looks, error))
            costs = [case.costs[each.values] for each in found]
            assert costs == sorted(costs)
            for first, second in itertools.combinations(found, 2):
                assert sum(map(ne, first.values, second.values)) >= differ
            if found.is_proved:
                check_best(found, case.costs, 8, differ=differ)
            else:
                lengths.add(len(found))
        front = case.model.pareto(stop=Countdown(looks, error))
        points = [case.costs[each.values] for each in front]
        assert points == undominated(set(case.costs.values() if front.is_proved else points))
    assert max(lengths) > 1


def test_a_list_that_lies_apart_is_full_before_each_place_has_had_a_scout(monkeypatch):
    def out_of_time(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(tuning.Several, "delay", 0)
    monkeypatch.setattr("csp.solve.several.series.Series.scout", out_of_time)
    model = csp.Model()
    model.add(sum(xs := model.vars(20, range(2))) <= 12)
    model.prefer(xs[0] == 0, name="first")
    model.maximize(dot(range(2, 22), xs))
    found = model.best(8, differ=4)
    assert (len(found), found.is_proved) == (8, False)
    for first, second in itertools.combinations(found, 2):
        assert first.objective >= second.objective
        assert sum(map(ne, first.values, second.values)) >= 4
    for each in found:
        assert not model.check(each)
        assert len(each.broken) == each[xs[0]]


def test_hooks_watch_one_search_after_another():
    case = Packing(1, 2)
    for ask in (case.model.pareto, lambda hooks: case.model.best(9, hooks=hooks)):
        found = ask(hooks=[hook := Recorder()])
        assert [each.objective for each in found] == [each.objective for each in ask(hooks=[])]
        assert set(found) <= {solution for event, solution in hook.log if event == "solution"}
        assert hook.counts["choose"] == hook.counts["unchoose"] > 0


def test_workers_give_the_same():
    case = Packing(2, 2)
    check_best(case.model.best(4, workers=2), case.costs, 4)
    points = [case.costs[each.values] for each in case.model.pareto(workers=2, time_limit=600)]
    assert points == undominated(set(case.costs.values()))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs a number of solutions"),
        ({"k": -1}, "k must be"),
        ({"k": 2, "differ": 0}, "differ must be"),
        ({"within": -1}, "at least 0"),
        ({"within": float("nan")}, "at least 0"),
        ({"within": "5%"}, "must be a number"),
        ({"within": np.ones((2, 1))}, "must be a number"),
        ({"within": (1, 2, 3)}, "3 distances, but there are 2 objectives"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Packing(0, 2).model.best(**options)


def test_a_front_needs_objectives():
    with pytest.raises(csp.ModelError, match="needs objectives"):
        Packing(0, 0).model.pareto()
