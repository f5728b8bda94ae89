"""Under a limit, the portfolio helps to list solutions, and still none comes twice."""

import numpy as np
import pytest

import csp
from csp.solve.listing_helper import Helper
from csp.tuning import Listing, Portfolio
from tests.support.effort import EFFORT


@pytest.fixture
def given(monkeypatch):
    """The portfolio helps from the first failure on. Each of its solutions adds an item."""
    for name, value in {"head_start": -(10**9), "turn_failures": 1, "help_factor": 20}.items():
        monkeypatch.setattr(Listing, name, value)
    monkeypatch.setattr(Portfolio, "easy_work", 0)
    solutions, move_on = [], Helper.move_on
    monkeypatch.setattr(Helper, "move_on", lambda helper: solutions.append(1) or move_on(helper))
    return solutions


def tight_assignment(seed):
    """The model, each job's machine, and the rows of all solutions."""
    rng, model = np.random.default_rng(seed), csp.Model()
    size, price = rng.integers(5, 26, (2, 8, 3))
    where, grid = model.array(8, range(3)), np.indices([3] * 8).reshape(8, -1).T
    x, chosen = where[:, None] == np.arange(3), grid[:, :, None] == np.arange(3)
    fits, cost = ((chosen * size).sum(axis=1) <= 45).all(axis=1), (chosen * price).sum(axis=(1, 2))
    budget = np.sort(cost[fits])[:25].max()
    model.add((x * size).sum(axis=0) <= 45, (x * price).sum() <= budget)
    return model, where, grid[fits & (cost <= budget)]


@pytest.mark.parametrize("own_solutions", [3, 100])
@pytest.mark.parametrize("shown", [8, 4])
def test_each_solution_comes_once(shown, own_solutions, given, monkeypatch):
    monkeypatch.setattr(Listing, "own_solutions", own_solutions)
    for seed in range(3 * EFFORT):
        model, where, expected = tight_assignment(seed)
        found = [s[where[:shown]].tolist() for s in model.solutions(limit=999, over=where[:shown])]
        assert sorted(found) == np.unique(expected[:, :shown], axis=0).tolist()
        few = [s[where].tolist() for s in model.solutions(limit=5)]
        assert len(set(map(tuple, few))) == 5
        assert all(row in expected.tolist() for row in few)
    assert given


def test_a_model_without_a_solution(given):
    model, where, expected = tight_assignment(0)
    model.add(csp.table(where, expected.tolist(), forbidden=True))
    assert not list(model.solutions(limit=3))


@pytest.mark.parametrize("way", ["brancher", "hooks", "no limit"])
def test_the_order_is_left_alone(way, given):
    model, where, _ = tight_assignment(0)
    options = {
        "brancher": {"brancher": csp.in_order(where)},
        "hooks": {"hooks": [csp.Hooks()]},
    }.get(way, {})
    limit = 999 if options else None
    assert list(model.solutions(limit=limit, **options)) == list(model.solutions(**options))
    assert not given
