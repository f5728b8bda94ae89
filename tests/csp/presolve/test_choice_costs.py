"""Sums of the costs of choices keep their values, and get the bounds that the choices imply."""

from itertools import permutations, product
from random import Random

import pytest

import csp
from csp.engine.clock import Clock
from csp.presolve import pipeline
from tests.support.effort import EFFORT
from tests.support.inside import program_of

SPELLINGS = ("element", "equalities", "differences", "inverse", "booleans", "negated booleans")


def assignment(spelling, costs, spare=0):
    """A model that gives each row another column, its variables, and the sum of the costs."""
    model, size = csp.Model(), len(costs)
    columns = range(size + spare)
    if "booleans" in spelling:
        bits = [model.vars(len(columns), range(2)) for _ in costs]
        x = [[1 - bit if "negated" in spelling else bit for bit in row] for row in bits]
        model.add(sum(row) == 1 for row in x)
        totals = [sum(row[j] for row in x) for j in columns]
        model.add(total <= 1 if spare else total == 1 for total in totals)
        chosen = [sum(j * row[j] for j in columns) for row in x]
        return model, chosen, sum(costs[i][j] * x[i][j] for i in range(size) for j in columns)
    x = model.vars(size, range(3, 3 + len(columns)))
    chosen = [each - 3 for each in x]
    if spelling == "inverse" and not spare:
        model.add(csp.inverse(chosen, model.vars(size, columns)))
    else:
        model.add(csp.all_different(x))
    if spelling == "equalities":
        terms = [costs[i][j] * (x[i] == j + 3) for i in range(size) for j in columns]
    elif spelling == "differences":
        terms = [costs[i][j] * (1 - (x[i] != j + 3)) for i in range(size) for j in columns]
    else:
        terms = [csp.element(costs[i][: len(columns)], chosen[i]) for i in range(size)]
    return model, chosen, sum(terms)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_limits_and_optima_agree_with_brute_force(spelling):
    for seed in range(12 * EFFORT):
        random, spare = Random(seed), seed % 3 == 0
        costs = [[random.randint(-5, 12) for _ in range(5)] for _ in range(4)]
        model, chosen, total = assignment(spelling, costs, spare)
        limit, pinned = random.randint(0, 25), random.randrange(8)
        model.add(total <= limit if seed % 2 else total >= limit)
        model.add([chosen[0] == pinned] if pinned < 4 else [])
        expected = {}
        for each in permutations(range(4 + spare), 4):
            cost = sum(row[j] for row, j in zip(costs, each, strict=True))
            if (cost <= limit if seed % 2 else cost >= limit) and (
                pinned >= 4 or each[0] == pinned
            ):
                expected[each] = cost
        found = [tuple(each[x] for x in chosen) for each in model.solutions()]
        assert sorted(found) == sorted(expected), seed
        (model.minimize if seed % 4 < 2 else model.maximize)(total)
        best = (min if seed % 4 < 2 else max)(expected.values(), default=None)
        assert model.solve().objective == best, seed


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_bound_counts_what_each_row_and_column_must_pay(spelling, sign):
    costs = [[sign * (1 + 10 * i + 100 * j + (i != j)) for j in range(4)] for i in range(4)]
    model, _, total = assignment(spelling, costs)
    (model.minimize if sign > 0 else model.maximize)(total)
    pipeline.presolve(program := program_of(model), Clock())
    assert 660 <= program.objectives[0].least() <= 664


def test_a_value_that_may_repeat_makes_no_permutation():
    model = csp.Model()
    x = model.vars(3, range(3))
    model.add(csp.all_different(x, exempt=0))
    model.minimize(sum(csp.element([1, 5 + i, 9], each) for i, each in enumerate(x)))
    assert model.solve().objective == 3


def test_labels_have_costs_too():
    prices = {"bus": 2, "train": 5, "taxi": 11}
    model = csp.Model()
    x = model.vars(3, list(prices))
    fares = [[k * price * (x[k - 1] == name) for name, price in prices.items()] for k in (1, 2, 3)]
    model.add(sum(map(sum, fares)) <= 30)
    assert model.count() == sum(
        a + 2 * b + 3 * c <= 30 for a, b, c in product((2, 5, 11), repeat=3)
    )


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_fixed_number_of_booleans_costs_at_least_the_cheapest(count):
    costs, model = [7, 3, 9, 4, 12, 8, 5], csp.Model()
    chosen = model.vars(len(costs), range(2))
    model.add(sum(chosen) == count)
    model.minimize(sum(cost * x for cost, x in zip(costs, chosen, strict=True)))
    pipeline.presolve(program := program_of(model), Clock())
    assert program.objectives[0].least() == model.solve().objective == sum(sorted(costs)[:count])
