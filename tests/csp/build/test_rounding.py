"""Objectives whose weights have too many digits, against Python's exact arithmetic."""

import math
from fractions import Fraction
from itertools import pairwise, permutations, product
from random import Random

import numpy as np
import pytest

import csp
from csp import tuning
from csp.build import rounding

DOMAINS = [range(-2, 3), range(3), range(-3, 0), [math.e, -1 / 3, 1e-5 / 7]]


def exact(number):
    return Fraction(str(number))


def measured(random):
    return random.uniform(-1, 1) * 10 ** random.randint(-3, 2)


def random_cost(random, xs, depth):
    """An expression, and a function from the variables' exact values to its own."""
    w, place = measured(random), random.randrange(len(xs))
    if not depth:
        table = [measured(random) for _ in range(3)]
        return random.choice(
            [
                (w * xs[place], lambda v: exact(w) * v[place]),
                (csp.element(table, xs[1]), lambda v: exact(table[int(v[1])])),
                (w * (xs[0] < 1), lambda v: exact(w) * (v[0] < 1)),
            ]
        )
    (a, f), (b, g) = (random_cost(random, xs, random.randrange(depth)) for _ in "ab")
    return random.choice(
        [
            lambda: (a - b + w, lambda v: f(v) - g(v) + exact(w)),
            lambda: (w * csp.maximum(a, b), lambda v: exact(w) * max(f(v), g(v))),
            lambda: (w * csp.minimum(a, b, w), lambda v: exact(w) * min(f(v), g(v), exact(w))),
            lambda: (w * abs(a) + b, lambda v: exact(w) * abs(f(v)) + g(v)),
            lambda: (a * xs[0] + b, lambda v: f(v) * v[0] + g(v)),
            lambda: (a * b, lambda v: f(v) * g(v)),
            lambda: (w * a**2 + b, lambda v: exact(w) * f(v) ** 2 + g(v)),
            lambda: (csp.if_then_else(xs[0] > 0, a, b), lambda v: f(v) if v[0] > 0 else g(v)),
            lambda: (csp.element([a, b, w], xs[1]), lambda v: [f(v), g(v), exact(w)][int(v[1])]),
        ]
    )()


@pytest.mark.parametrize("bits", [rounding.COST_BITS, 8])  # with few, every error shows
@pytest.mark.parametrize("seed", range(40))
def test_the_objective_is_true_and_the_bound_holds(seed, bits, monkeypatch):
    monkeypatch.setattr(rounding, "COST_BITS", bits)
    monkeypatch.setattr(rounding, "FINEST_BITS", bits + 8)
    random, model, sign = Random(seed), csp.Model(), (-1) ** seed
    xs = [model.var(each) for each in DOMAINS]
    cost, value_of = random_cost(random, xs, 2)
    (model.minimize if sign > 0 else model.maximize)(cost)
    optimum = min(sign * value_of(list(map(exact, case))) for case in product(*DOMAINS))
    seen, bounds = [], []
    solve = model.solver().solve if seed % 3 else model.solve
    result = solve(on_solution=seen.append, on_bound=bounds.append)
    values = [value_of(list(map(exact, each.values))) for each in seen]
    assert [each.objective for each in seen] == list(map(float, values))
    assert all(sign * a > sign * b for a, b in pairwise(values))
    assert result.objective == float(values[-1])
    assert all(sign * bound <= float(optimum) for bound in [*bounds, result.bound])
    assert (result.status is csp.Status.OPTIMAL) == (result.gap <= 1e-9)
    assert bits == 8 or result.gap < 1e-4


@pytest.mark.parametrize("spelling", ["element", "matrix", "routes"])
def test_a_tour_of_raw_distances(spelling):
    xs, ys = np.random.default_rng(1).random((2, 6)) * 100
    distance = np.hypot(xs - xs[:, None], ys - ys[:, None])
    distance[0, 1] = np.pi / 1000
    model = csp.Model()
    places = model.vars(6, range(6))
    if spelling == "routes":
        model.add(fleet := csp.routes(places, vehicles=1))
        model.minimize(fleet.total(distance))
    elif spelling == "element":
        model.add(csp.circuit(places))
        model.minimize(sum(map(csp.element, distance, places)))
    else:
        model.add(csp.all_different(places), places[0] == 0)
        model.minimize(sum(csp.element(distance, leg) for leg in pairwise([*places, places[0]])))
    tours = ([0, *stops, 0] for stops in permutations(range(1, 6)))
    optimum = min(sum(distance[leg] for leg in pairwise(tour)) for tour in tours)
    result = model.solve()
    assert result.status is csp.Status.OPTIMAL
    assert result.bound <= optimum == pytest.approx(result.objective, rel=1e-14)


@pytest.mark.parametrize(("ties", "status"), [(1, "OPTIMAL"), (100, "SATISFIED")])
def test_a_weight_that_is_lost_leaves_a_gap_unless_few_solutions_tie(ties, status):
    model = csp.Model()
    a, b, small = *model.vars(2, range(ties + 1)), model.var(range(1, 4))
    model.add(a == b)
    model.minimize(math.pi * 1e15 * (a - b) + math.e * 1e-3 * small)
    result = model.solve()
    assert result.status.name == status
    assert result.bound < math.e * 1e-3 <= result.objective


@pytest.mark.parametrize("seed", range(12))
def test_a_product_of_measured_sums_is_proved(seed):
    """Each factor keeps only half of the digits, and the proof pins their product."""
    random, model = Random(seed), csp.Model()
    rows = [[random.uniform(-3 * (seed % 2), 9) for _ in range(4)] for _ in range(2)]
    xs = model.vars(4, range(3))
    model.add(sum(xs) >= 3)
    model.minimize(math.prod(np.dot(row, xs) for row in rows), -xs[0])
    cases = [values for values in product(range(3), repeat=4) if sum(values) >= 3]
    cases.sort(key=lambda values: math.prod(np.dot(row, values) for row in rows))
    result, found = model.solve(), model.best(3)
    assert (result.status, result.solution.values) == (csp.Status.OPTIMAL, cases[0])
    assert ([each.values for each in found], found.is_proved) == (cases[:3], True)


def test_an_objective_of_huge_whole_floats_is_told_what_to_do():
    model = csp.Model()
    x, y = model.vars(2, range(5))
    model.add(x + y >= 6)
    model.minimize(cost := 3e30 * x + y)
    with pytest.raises(csp.ModelError, match="divide it by a power of ten"):
        model.solve()
    model.minimize(cost / 1000)
    assert model.solve().solution[x] == 2


@pytest.mark.parametrize("spelling", ["paid", "spared", "soft", "looked up", "wide"])
@pytest.mark.parametrize("is_kept", [False, True])
def test_a_huge_penalty_does_not_hide_small_weights(spelling, is_kept):
    model, huge = csp.Model(), math.pi * 1e15
    x, y, flag = model.var(range(3)), model.var(range(10**17)), model.bool_var()
    small = csp.element([math.e / 100, math.e / 1000, math.e / 10], x)
    penalties = {"paid": huge * flag, "spared": huge * (1 - flag), "soft": 0, "wide": math.pi * y}
    penalties["looked up"] = csp.element([0, 0, huge], x)
    model.prefer([flag] * (spelling == "soft"), weight=huge)
    model.minimize(small + penalties[spelling], x)
    result = (model.solver() if is_kept else model).solve()
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, (math.e / 1000, 1))


def test_a_later_objective_sees_the_ties_that_rounding_would_break():
    weight = Fraction(1, 3**40)
    for sign in (1, -1):
        model = csp.Model()
        ones, sevens, other = model.var(range(71)), model.var(range(11)), model.bool_var()
        model.add(ones + 7 * sevens == 70)
        cost = (1 + weight) * ones + 7 * (1 + weight) * sevens + Fraction(5, 7) * other
        model.minimize(cost, sign * sevens)
        result = model.solve()
        assert (result.status, result.objective[1]) == (csp.Status.OPTIMAL, min(0, 10 * sign))
        assert result.gap < 1e-9


def test_soft_constraints_take_measured_weights():
    model = csp.Model()
    x, weights = model.var(range(4)), [-math.log(p) for p in (0.05, 0.9999, 1e-300, 0.3)]
    model.prefer([x != value for value in range(4)], weight=weights)
    result = model.solve(workers=2)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, weights[1])


def test_the_rules_keep_wide_variables_exact():
    model = csp.Model()
    x, y = model.vars(2, range(10**17))
    model.add(x + y >= 7, x <= 4, y <= 2 * x)
    model.minimize(0.12345 * x + 0.5 * y)
    result = model.solve()
    assert (result.status, result.objective, result.bound) == (csp.Status.OPTIMAL, 1.9938, 1.9938)


def test_what_is_undefined_stays_excluded_when_its_weight_is_lost():
    model = csp.Model()
    x, y = model.vars(2, range(3))
    model.minimize(math.pi * x + 1e-30 * (5 // y))
    assert model.solve().solution[y] > 0


def test_the_best_few_and_the_front_go_by_true_costs():
    model, weight = csp.Model(), 1 + Fraction(1, 3**40)
    ones, sevens, other = model.var(range(71)), model.var(range(11)), model.bool_var()
    model.add(ones + 7 * sevens == 70)
    model.minimize(cost := weight * ones + 7 * weight * sevens + Fraction(5, 7) * other)
    assert [each.objective for each in model.best(20, within=0)] == [70 * weight] * 11
    for sign in (1, -1):
        model.minimize(cost, sign * sevens)
        assert [each.objective for each in model.pareto()] == [(70 * weight, min(0, 10 * sign))]


def test_a_seed_does_not_make_a_wide_objective_too_large():
    model = csp.Model()
    x, y = model.vars(2, range(1, 10**9))
    model.minimize(math.pi * x + math.e * y)
    result = model.solve(seed=1)
    assert (result.status, result.solution.values) == (csp.Status.OPTIMAL, (1, 1))


@pytest.mark.parametrize("options", [{"k": 5}, {"within": 1}, {"k": 2, "within": 0}])
@pytest.mark.parametrize("misses", [100, 0])  # with none, each place takes a search of its own
def test_the_best_few_are_not_blurred_by_a_huge_penalty(options, misses, monkeypatch):
    monkeypatch.setattr(tuning.Several, "most_misses", misses)
    weights = [-math.log(p) for p in (0.9, 0.05, 0.5, 0.7)] + [1e18]
    model = csp.Model()
    xs = model.vars(5, range(2))
    model.add(sum(xs) >= 2)
    model.minimize(sum(w * x for w, x in zip(weights, xs, strict=True)))
    costs = {
        values: sum(exact(w) * v for w, v in zip(weights, values, strict=True))
        for values in product(range(2), repeat=5)
        if sum(values) >= 2
    }
    most = min(costs.values()) + options.get("within", math.inf)
    expected = [values for values in sorted(costs, key=costs.get) if costs[values] <= most]
    found = model.best(**options)
    assert [tuple(each[xs]) for each in found] == expected[: options.get("k")]
    assert found.is_proved


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("options", [{"k": 1}, {"within": 0}, {"k": 1, "differ": 2}])
def test_the_second_objective_decides_a_tie_that_rounding_splits(sign, options):
    weight = Fraction(math.pi) / 7**9
    model = csp.Model()
    one, many, other = model.var(range(2)), model.var(range(1001)), model.var(range(2))
    model.add(1000 * one + many == 1000)
    model.minimize(1000 * weight * one + weight * many + Fraction(1, 3**30) * other, sign * one)
    found = model.best(**options)
    assert [each[one] for each in found] == [int(sign < 0)]
    assert found.is_proved


@pytest.mark.parametrize("hooks", [[], [csp.Hooks()]])
@pytest.mark.parametrize("objectives", [2, 3])
def test_a_front_is_not_blurred_by_a_huge_penalty(objectives, hooks):
    random, model = Random(objectives), csp.Model()
    rows = [[-math.log(random.random()) for _ in range(6)] for _ in range(objectives)]
    model.add(sum(xs := model.vars(7, range(2))) >= 3)
    model.minimize(*(np.dot([*row, 1e18], xs) for row in rows))
    cases = [values for values in product(range(2), repeat=6) if sum(values) >= 3]
    costs = np.array(cases) @ np.transpose(rows)
    front = {cases[k] for k, own in enumerate(costs) if (costs <= own).all(axis=1).sum() == 1}
    found = model.pareto(hooks=hooks)
    assert len(front) > 2
    assert ({each.values[:6] for each in found}, found.is_proved) == (front, True)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_second_objective_decides_between_lengths_that_differ_by_noise(sign):
    model = csp.Model()
    steps, leaps, detour = model.var(range(7)), model.var(range(3)), model.bool_var()
    model.add(steps + 3 * leaps == 6)
    length = math.hypot(1, 1) * steps + math.hypot(3, 3) * leaps + math.pi / 1000 * detour
    model.minimize(length, sign * leaps)
    expected = [0, 1, 2][::sign]
    assert [each[leaps] for each in model.best(3)] == expected
    assert [each[leaps] for each in model.best(3, over=[leaps])] == expected
    assert [each[leaps] for each in model.pareto()] == expected[:1]


def test_a_later_objective_does_not_decide_what_only_rounding_has_tied():
    model = csp.Model()
    x, y, fined = model.vars(3, range(3))
    model.minimize(math.e * x + math.pi * y + 1e18 * fined, x - y)
    assert [each[[x, y]] for each in model.best(4)] == [[0, 0], [1, 0], [0, 1], [2, 0]]


@pytest.mark.parametrize("least", [0, -math.pi / 7])
@pytest.mark.parametrize("is_look_up", [True, False])
def test_a_later_objective_cannot_spend_what_a_huge_penalty_hides(least, is_look_up):
    model, costs = csp.Model(), [least, least + math.e / 100, 1e18]
    pick, extra = model.var(range(3)), model.var(range(5))
    model.add(extra <= 2 + pick)
    spelled_out = sum(cost * (pick == place) for place, cost in enumerate(costs))
    model.minimize(csp.element(costs, pick) if is_look_up else spelled_out, -extra)
    result = model.solve()
    assert (result.status, result.solution.values) == (csp.Status.OPTIMAL, (0, 2))


def test_hooks_do_not_make_measured_weights_too_large():
    model = csp.Model()
    w, x = model.var(range(-1, 2)), model.var(range(3))
    y, z = model.var([0, 2, 7]), model.var(range(2))
    model.add(y + z >= 3 + 2 * w + 2 * x, x + 2 * y + 2 * z <= 3 + w)
    model.minimize(x, 0.3820281729421542 * y - 0.0003176969890428929 * z)
    found = model.best(2, hooks=csp.Hooks())
    assert ([each.values for each in found], found.is_proved) == ([(-1, 0, 0, 1)], True)
