"""Floats, `Fraction` and `Decimal`, against Python's own exact arithmetic."""

import pickle
import re
from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pandas as pd
import pytest

import csp
from tests.support.learning import SEEDS

SIZES = [0.5, 0.1, 1.25, 2, -0.3]
COMPARISONS = ["__eq__", "__ne__", "__le__", "__lt__", "__ge__", "__gt__"]


def exact(number):
    return Fraction(str(number))


def random_number(random, variables, depth):
    """An expression, and a function from the variables' exact values to its own."""
    if not depth:
        place = random.randrange(len(variables))
        return variables[place], lambda v: v[place]
    (a, f), (b, g) = (random_number(random, variables, random.randrange(depth)) for _ in "ab")
    k = random.choice([0.1, -0.25, 1.5, 3, Fraction(2, 3), Decimal("0.2"), np.float32(0.7)])
    q, x = exact(k), variables[0]
    matrix = [SIZES[:3], [1, 2, 3], SIZES[2:]]
    return random.choice(
        [
            lambda: (k * a + b, lambda v: q * f(v) + g(v)),
            lambda: (k - a * k, lambda v: q - f(v) * q),
            lambda: (a / k - b / 3, lambda v: f(v) / q - Fraction(g(v), 3)),
            lambda: (a * b, lambda v: f(v) * g(v)),
            lambda: ((a - k) ** 2, lambda v: (f(v) - q) ** 2),
            lambda: (abs(a - b), lambda v: abs(f(v) - g(v))),
            lambda: (a // k + b % k, lambda v: f(v) // q + g(v) % q),
            lambda: (csp.maximum(a, b, k), lambda v: max(f(v), g(v), q)),
            lambda: (csp.minimum(a, b), lambda v: min(f(v), g(v))),
            lambda: (csp.element([a, 0.3, b], x), lambda v: [f(v), exact(0.3), g(v)][v[0]]),
            lambda: (csp.element(matrix, (x, 2 - x)), lambda v: exact(matrix[v[0]][2 - v[0]])),
            lambda: (csp.if_then_else(a < k, b, 0.6), lambda v: g(v) if f(v) < q else exact(0.6)),
        ]
    )()


@pytest.mark.parametrize("batch", SEEDS)
def test_comparisons_and_objectives_agree_with_exact_arithmetic(batch):
    for seed in range(40 * batch, 40 * batch + 40):
        random, model, domains = Random(seed), csp.Model(), [range(3), range(-2, 3), SIZES]
        xs = [model.var(values) for values in domains]
        (left, f), (cost, g) = (random_number(random, xs, 2) for _ in "ab")
        points = {p: (*p[:2], exact(p[2])) for p in product(*domains)}
        bound = Fraction(f(random.choice(list(points.values())))) + random.choice(
            [0, 0, exact(0.01)]
        )
        name, is_denied = random.choice(COMPARISONS), random.random() < 0.3
        rule = getattr(left + 0, name)(bound)
        model.add(~rule if is_denied else rule)
        model = pickle.loads(pickle.dumps(model))
        wanted = [p for p, v in points.items() if getattr(Fraction(f(v)), name)(bound) != is_denied]
        found = list(model.solutions(presolve=seed % 2 == 0))
        assert sorted(each.values for each in found) == sorted(wanted), seed
        assert all(each[rule] != is_denied for each in found)

        best = random.choice([min, max])
        (model.minimize if best is min else model.maximize)(cost)
        result = model.solve()
        assert bool(result) == bool(wanted)
        if wanted:
            optimum = best(g(points[p]) for p in wanted)
            assert (result.status, result.gap) == (csp.Status.OPTIMAL, 0)
            assert g(points[result.solution.values]) == optimum, seed
            assert float(result.objective) == float(result.bound) == float(optimum), seed


def coins():
    model = csp.Model()
    a, b, c = model.vars(3, range(21))
    model.add(0.05 * a + 0.1 * b + 0.5 * c == 1)
    return model, a, b, c


def test_a_float_counts_as_the_decimal_that_it_prints_as(tmp_path):
    model, *_ = coins()
    assert model.count() == model.count(checkpoint=tmp_path / "coins") == 18
    assert "0.05 * v0 + 0.1 * v1 + 0.5 * v2 == 1" in str(model)


def test_a_checkpoint_tells_one_fraction_from_another(tmp_path):
    (first, a, *_), (second, b, *_) = coins(), coins()
    first.add(a <= 2.5)
    second.add(b <= 3.5)
    first.count(checkpoint=tmp_path / "coins")
    with pytest.raises(csp.CheckpointError):
        second.count(checkpoint=tmp_path / "coins")


@pytest.mark.parametrize("kind", [float, Fraction, Decimal])
def test_results_come_in_the_users_units_and_type(kind, capsys):
    model = csp.Model()
    x = model.var(range(4))
    model.maximize(gain := kind("0.1") * x + kind("0.4"))
    bounds = []
    result = model.solve(on_bound=bounds.append, log=True)
    for value in (result.objective, result.bound, result.solution[gain], bounds[-1]):
        assert (type(value), value) == (kind, kind("0.7"))
    assert f"objective {kind('0.7')}  bound {kind('0.7')}  gap 0.00%" in capsys.readouterr().err


def test_the_gap_is_in_the_users_units():
    model = csp.Model()
    xs = model.vars(12, range(12))
    model.add(csp.all_different(xs))
    model.minimize(sum(0.0001 * (place * x) for place, x in enumerate(xs)))
    result = model.solve(gap=0.5)  # as the objective is below 1, any solution is within that
    assert result.stats.solutions == 1
    assert result.gap == pytest.approx(result.objective - result.bound)


def test_a_bound_may_have_any_number_of_digits():
    model = csp.Model()
    x = model.var(range(10**15))
    model.add(x >= np.pi, x / 7 < np.e, x != 4.5)
    assert model.count() == len(range(4, 20))


def test_soft_constraints_take_fractional_weights():
    model = csp.Model()
    x = model.var(range(3))
    for value, weight in enumerate([0.1, 0.2, 0.25]):
        model.prefer(x == value, weight=weight)
    assert model.solve().objective == 0.3


def test_amounts_in_global_constraints():
    model = csp.Model()
    bins = model.vars(3, range(2))
    model.add(csp.bin_packing(bins, [0.1, 0.2, 0.25], [0.3, 0.25]))
    assert [each.values for each in model.solutions()] == [(0, 0, 1)]
    model = csp.Model()
    tasks = [model.task(range(2), 1) for _ in range(3)]
    model.add(csp.cumulative(tasks, [0.1, 0.2, 0.25], 0.3))
    assert model.count() == 2
    with pytest.raises(csp.ModelError, match="Round them to 6 decimal places"):
        csp.bin_packing(bins, [np.pi / 100] * 3, [1000, 1000])


def tour(distance):
    model = csp.Model()
    after = model.vars(len(distance), range(len(distance)))
    model.add(csp.circuit(after))
    length = sum(csp.element(row, x) for row, x in zip(distance, after, strict=True))
    model.add(length <= distance.sum() // 1)
    return model


@pytest.mark.parametrize("extent", [100, 10**9])
def test_an_overflow_says_what_to_round_to(extent):
    xs, ys = np.random.default_rng(1).random((2, 6)) * extent
    distance = np.hypot(xs - xs[:, None], ys - ys[:, None])
    distance[0, 1] = np.pi / 1000
    with pytest.raises(csp.ModelError, match=r"Round them to \d decimal places") as caught:
        tour(distance).solve()
    places = int(re.search(r"np.round\(array, (\d)\)", str(caught.value))[1])
    assert tour(np.round(distance, places)).solve().status is csp.Status.SATISFIED


@pytest.mark.parametrize("bad", [float("nan"), float("inf"), -np.float32("inf"), Decimal("NaN")])
def test_what_is_not_finite_is_refused(bad):
    model = csp.Model()
    x = model.var(range(2))
    uses = [lambda: bad * x, lambda: x <= bad, lambda: x == bad, lambda: x / bad]
    uses += [lambda: model.prefer(x, weight=bad), lambda: csp.element([1.5, bad], x) + 1]
    for use in uses:
        with pytest.raises(csp.ModelError, match="not a finite number"):
            use()


def test_a_fraction_where_only_integers_can_stand_is_refused():
    model = csp.Model()
    x, y = model.vars(2, range(4))
    for use in (lambda: csp.Task(x, 1.5), lambda: csp.element([1, 2], x / 2), lambda: x**0.5):
        with pytest.raises(csp.ModelError, match="is not an integer"):
            use()
    with pytest.raises(TypeError, match="only by a constant"):
        x / y
    with pytest.raises(ZeroDivisionError):
        x / 0
    model.add(csp.all_different([x / 2, y]))
    with pytest.raises(csp.ModelError, match=r"0.5 \* v0 is not an integer"):
        model.solve()


TENTHS = np.array([0.1, 0.2, 0.3], dtype="float32")


@pytest.mark.parametrize(
    "tenths",
    [
        lambda i, x: csp.element(TENTHS, i),
        lambda i, x: csp.element(pd.Series(TENTHS), i),
        lambda i, x: csp.element(pd.DataFrame({0: TENTHS, 1: [1, 2, 3]}), (i, 0)),
        lambda i, x: csp.if_then_else(i == 0, TENTHS[0], csp.if_then_else(i == 1, *TENTHS[1:])),
        lambda i, x: x.dot(TENTHS),
        lambda i, x: np.inner(TENTHS, x),
        lambda i, x: np.einsum("i,i", TENTHS, x),
    ],
)
def test_a_float32_counts_as_it_prints(tenths):
    model = csp.Model()
    i = model.var(range(3))
    price = tenths(i, i == np.arange(3))
    for rule, expected in ((price <= 0.2, [0, 1]), (price == 0.1, [0]), (price != 0.3, [0, 1])):
        twin = model.copy()
        twin.add(rule)
        twin = pickle.loads(pickle.dumps(twin))
        assert sorted(each.values[0] for each in twin.solutions()) == expected


def test_float32_values_of_a_domain_and_sizes():
    model = csp.Model()
    x, bins = model.var(TENTHS), model.vars(3, range(2))
    model.add(x <= 0.1, csp.bin_packing(bins, pd.Series(TENTHS), [0.3, 0.3]))
    assert model.count() == 2
    assert dict.fromkeys(TENTHS, "found")[model.solve().solution[x]] == "found"


@pytest.mark.parametrize(
    ("rule", "meaning"),
    [
        (lambda x: (x / 2).is_in([0.5, 2, Fraction(1, 3)]), lambda v: v in (1, 4)),
        (lambda x: (x / 2).is_in(range(1, 9)), lambda v: v in (2, 4)),
        (lambda x: csp.arg_max(0.3 * x, 0.9, 1 - x / 10) == 0, lambda v: v >= 3),
        (lambda x: csp.element(SIZES, x) == 0.7, lambda v: False),
        (lambda x: csp.element(SIZES, x) == Decimal("0.1"), lambda v: v == 1),
    ],
)
def test_fractions_in_membership_places_and_look_ups(rule, meaning):
    for holds in (True, False):
        model = csp.Model()
        x = model.var(range(5))
        model.add(rule(x) if holds else ~rule(x))
        expected = [v for v in range(5) if meaning(v) == holds]
        assert sorted(each[x] for each in model.solutions()) == expected


def test_a_variable_takes_its_fraction_in_any_type_but_no_other():
    model = csp.Model()
    x = model.var([0.1, 0.2])
    assert model.solve(assume=x == Fraction(1, 5)).solution[x] == 0.2
    with pytest.raises(csp.ModelError, match="not a value"):
        model.add(x == 0.3)


def test_a_checkpoint_tells_a_float32_from_the_float_that_it_equals(tmp_path):
    def count(prices):
        model = csp.Model()
        model.add(csp.element(prices, model.var(range(3))) <= 0.1)
        return model.count(checkpoint=tmp_path / "count")

    assert count(TENTHS) == 1
    with pytest.raises(csp.CheckpointError):
        count(TENTHS.tolist())
