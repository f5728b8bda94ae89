"""A search whose solutions creep takes large steps, and still proves the optimum."""

import numpy as np
import pytest

import csp
from csp.tuning import Leaps
from tests.support.effort import EFFORT

WIDE = 10**7


def weighted_sum(model):
    x, y = model.vars(2, range(WIDE))
    model.add(x + y <= WIDE, x <= 2 * y)
    model.maximize(3 * x + y)
    return 23_333_332


def largest_part(model):
    x = model.vars(8, range(WIDE))
    model.add(sum(x) == WIDE)
    model.minimize(csp.maximum(x))
    return WIDE // 8


def distances(model):
    x = model.vars(5, range(WIDE))
    model.minimize(sum(abs(each - WIDE // (k + 2)) for k, each in enumerate(x)))
    return 0


@pytest.mark.parametrize("learn", [False, True, None])
@pytest.mark.parametrize("state", [weighted_sum, largest_part, distances])
def test_a_brancher_needs_few_solutions(state, learn):
    optimum, found = state(model := csp.Model()), []

    def note(solution):
        found.append(solution)
        assert len(found) < 200

    result = model.solve(brancher=csp.in_order(model.variables), learn=learn, on_solution=note)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, optimum)


@pytest.mark.parametrize("options", [{}, {"learn": True}, {"restarts": 1}])
@pytest.mark.parametrize("seed", range(5 * EFFORT))
def test_each_solution_is_the_first_in_order_of_those_as_good(seed, options, monkeypatch):
    monkeypatch.setattr(Leaps, "least_steps", 2)
    rng, model, found = np.random.default_rng(seed), csp.Model(), []
    x, grid = model.array(4, range(12)), np.indices([12] * 4).reshape(4, -1)
    sizes, worth = rng.integers(1, 9, (2, 4)), rng.integers(1, 9, 4)
    model.add(sizes @ x <= 120)
    model.maximize(worth @ x)
    result = model.solve(brancher=csp.in_order(x), on_solution=found.append, **options)
    grid = grid[:, (sizes @ grid <= 120).all(axis=0)]
    assert result.stats.restarts > 0
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, (worth @ grid).max())
    for solution in found:
        assert list(solution.values) == list(grid[:, (worth @ grid >= solution.objective).argmax()])
