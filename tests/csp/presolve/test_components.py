"""Models that fall apart, against the optima of their parts, which brute force finds."""

import itertools
from random import Random

import pytest

import csp
from csp.engine.clock import Clock
from csp.presolve import pipeline
from tests.support.inside import program_of

NODES = 9


def cuts(count):
    """Returns a model of so many graphs, the weight that a cut leaves in each, and its least."""
    random, model, costs, optima = Random(count), csp.Model(), [], []
    for _ in range(count):
        sides = [model.bool_var() for _ in range(NODES)]
        edges = [(a, b, random.randint(1, 9)) for a, b in itertools.combinations(range(NODES), 2)]
        costs.append(sum(weight * (sides[a] == sides[b]) for a, b, weight in edges))
        optima.append(
            min(
                sum(weight for a, b, weight in edges if each[a] == each[b])
                for each in itertools.product([0, 1], repeat=NODES)
            )
        )
    return model, costs, optima


@pytest.mark.parametrize("is_named", [False, True])
def test_each_component_gets_a_cost(is_named):
    model, costs, _ = cuts(3)
    if is_named:
        subtotal = model.var(range(10_000))
        model.add(subtotal == costs[0] + 2 * costs[1] + 5)
        costs = [subtotal, costs[2]]
    model.minimize(sum(costs))
    pipeline.presolve(program := program_of(model, lists=False), Clock())
    assert len(program.part_costs) == 3


def test_the_proofs_add_up():
    model, costs, optima = cuts(5)
    model.maximize(7 - 2 * sum(costs))
    result = model.solve()
    assert result.objective == 7 - 2 * sum(optima)
    assert result.stats.failures < 10_000


def test_a_limit_on_the_objective_ties_the_components_together():
    model, costs, optima = cuts(2)
    total = model.var(range(sum(optima) + 20, 1000))
    model.add(total == sum(costs))
    model.minimize(total)
    assert model.solve().objective == sum(optima) + 20
