"""The portfolio's member that breaks symmetry on a second store."""

import itertools

import numpy as np
import pytest

import csp
from csp.search.portfolio.sharing import Portfolio
from csp.solve.symmetry_breaking import SymmetryBreaking
from tests.support.effort import EFFORT
from tests.support.symmetric_models import Plain, SymmetricModel


@pytest.fixture
def provers(monkeypatch):
    """Gives the member every turn until it gives up. Lists its provers."""
    choose, build, built = Portfolio.choose, SymmetryBreaking.build, []

    def choose_it(self):
        choose(self)
        for each in self.members:
            if isinstance(each, SymmetryBreaking) and each.weight:
                self.current = each
        return self.current

    def note(self, breaking):
        build(self, breaking)
        built.append(self.prover)

    monkeypatch.setattr(Portfolio, "choose", choose_it)
    monkeypatch.setattr(SymmetryBreaking, "build", note)
    monkeypatch.setattr("csp.tuning.Symmetry.fewest_swaps", 1)
    monkeypatch.setattr("csp.tuning.Portfolio.easy_work", 0)
    return built


def colouring(nodes, colours):
    model = csp.Model()
    xs = model.array(nodes, range(colours))
    model.add(a != b for a, b in itertools.combinations(xs, 2))
    return model, xs


@pytest.mark.parametrize("has_objective", [False, True])
def test_the_prover_agrees_with_brute_force(provers, has_objective):
    for seed in range(2000, 2000 + 30 * EFFORT):
        case = SymmetricModel(seed)
        expected, result = case.solutions(), case.model(has_objective).solve()
        assert result.solution.values in expected if expected else result.solution is None, seed
        if has_objective and expected:
            assert result.objective == result.bound == min(case.cost(Plain, s) for s in expected)
    assert len(provers) >= 8


def test_pigeons_are_refuted_in_few_failures(provers):
    result = colouring(13, 12)[0].solve()
    assert result.status is csp.Status.UNSATISFIABLE
    assert result.stats.failures < 100


class Odd(csp.Domain):
    def bounds(self):
        return 0, 5

    def __contains__(self, value):
        return value % 2 == 1


@pytest.mark.parametrize("place", range(4))
def test_a_variable_that_equals_a_lazy_one_is_like_no_other(provers, place):
    model, xs = colouring(4, 4)
    model.add(model.var(Odd()) == xs[place])
    assert model.solve().solution.values[place] in (1, 3)
    assert provers


def test_later_stages_and_soft_rules_keep_their_optima(provers):
    model, xs = colouring(4, 6)
    model.minimize(csp.count_distinct(xs), -xs[0], xs[1])
    assert model.solve().objective == (4, -5, 0)
    model, xs = colouring(5, 5)
    model.prefer(xs[0] == 4, xs[4] == 0)
    assert model.solve().objective == 0
    assert len(provers) >= 2


def test_hints_assumptions_and_counts_keep_their_meaning(provers):
    model, xs = colouring(4, 4)
    assert model.count() == len(list(model.solutions(limit=30))) == 24
    assert model.solver().solve(assume={xs[0]: 3, xs[1]: 2}).solution.values[:2] == (3, 2)
    model.hint(dict(zip(xs, (3, 1, 2, 0), strict=True)))
    assert model.solve().solution.values == (3, 1, 2, 0)
    assert provers


@pytest.mark.parametrize("options", [{"presolve": False}, {"hooks": [csp.Hooks()]}])
def test_a_search_of_the_model_as_written_breaks_nothing(provers, options):
    assert colouring(4, 3)[0].solve(**options).status is csp.Status.UNSATISFIABLE
    assert not provers


@pytest.mark.skipif(not csp.COMPILED, reason="takes too long interpreted")
def test_identical_rolls_are_proved_by_default():
    model = csp.Model()
    used, pieces = model.bool_array(36), model.array((36, 3), range(39))
    model.add(pieces @ np.array([1490, 1500, 1480]) <= 4470 * used)
    model.add(pieces.sum(axis=0) >= [11, 32, 38])
    model.minimize(used.sum())
    result = model.solve(time_limit=120)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, 29)
