"""Many easy stages of an objective are settled on one store."""

from itertools import pairwise

import numpy as np
import pytest

import csp
from csp.build.snapshot import Snapshot
from csp.tuning import Rounds
from tests.support.effort import EFFORT


@pytest.mark.parametrize("options", [{}, {"seed": 1}, {"learn": False, "presolve": False}])
def test_many_priorities_take_one_build(options, monkeypatch):
    builds, build = [], Snapshot.build
    monkeypatch.setattr(Snapshot, "build", lambda *given: builds.append(1) or build(*given))
    model = csp.Model()
    x = model.vars(101, range(5))
    for place, (a, b) in enumerate(pairwise(x)):
        model.prefer(a < b, priority=-place - 1)
    result = model.solve(**options)
    assert result.status is csp.Status.OPTIMAL
    assert result.objective == result.bound == (0, 0, 0, 0, 1) * 20
    assert len(builds) == 1


@pytest.mark.parametrize("failures", [1, 100])  # with few, some stages are left to the portfolio
@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_the_optimum_is_the_lexicographic_one(seed, failures, monkeypatch):
    monkeypatch.setattr(Rounds, "failures", failures)
    rng, model, found = np.random.default_rng(seed), csp.Model(), []
    x, grid = model.array(6, range(4)), np.indices([4] * 6).reshape(6, -1)
    weights, costs = rng.integers(1, 9, 6), rng.integers(-1, 2, (12, 6))
    model.add(weights @ x % 5 == 1)
    model.minimize(*(costs @ x % 3), 6 // x[0])
    grid = grid[:, (weights @ grid % 5 == 1) & (grid[0] > 0)]
    result = model.solve(on_solution=lambda solution: found.append(solution.objective))
    assert result.status is csp.Status.OPTIMAL
    assert result.objective == min(zip(*(costs @ grid % 3), 6 // grid[0], strict=True))
    assert found == sorted(set(found), reverse=True)


def test_without_a_solution():
    model = csp.Model()
    x = model.vars(10, range(3))
    model.add(csp.all_different(x))
    model.minimize(*x)
    assert model.solve().status is csp.Status.UNSATISFIABLE
