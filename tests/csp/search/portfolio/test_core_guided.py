"""Core-guided search, with no other member to help it, against brute force."""

from itertools import product
from random import Random

import pytest

import csp
from csp import tuning
from csp.search.portfolio import optimiser
from csp.search.portfolio.core_guided import CoreGuided
from csp.search.portfolio.core_search import CoreSearch
from csp.search.portfolio.tree_search import TreeSearch
from tests.support.effort import EFFORT
from tests.support.portfolios import check_claims, led_by

SIZE, VALUES = 6, (-1, 0, 2, 3)


@pytest.fixture
def merges(monkeypatch):
    """Takes the other members out. Gives the size of each core that was merged into one cost."""
    sizes, merged, members = [], CoreSearch.merged, optimiser.other_members

    def noted_merge(search, costs):
        sizes.append(len(costs))
        return merged(search, costs)

    def only_cores(*arguments):
        return [each for each in members(*arguments) if isinstance(each, CoreGuided)]

    monkeypatch.setattr(CoreSearch, "merged", noted_merge)
    monkeypatch.setattr(optimiser, "other_members", only_cores)
    monkeypatch.setattr(tuning.Cores, "fewest_terms", 1)
    return sizes


def weighted_model(seed):
    """A model, and each solution's cost. The objective mixes all kinds of terms."""
    random, model = Random(seed), csp.Model()
    x = model.vars(SIZE, VALUES)
    pairs = [random.sample(range(SIZE), 2) for _ in range(random.randint(5, 12))]
    clashes = [(a, b, random.choice((0, 0, 1))) for a, b in pairs]
    model.add(x[a] != x[b] + gap for a, b, gap in clashes)
    low = random.randint(-2, 9)
    model.add(sum(x[:4]) >= low)
    weights = [random.randint(-3, 5) for _ in x]
    table = [random.randint(-9, 9) for _ in range(5)]
    counted = random.choice(VALUES)
    part = model.var(range(-30, 30))
    model.add(part == 2 * x[0] - x[1] + x[2])

    def cost(v, part, look_up):
        own = sum(weight * each for weight, each in zip(weights, v, strict=True))
        looked_up = look_up(table, v[3] + 1) + 2 * look_up(table, v[4] + 1)
        return own + looked_up + 3 * part - 4 * sum(each == counted for each in v) + abs(v[5] - 1)

    sign = random.choice((1, -1))
    (model.minimize if sign > 0 else model.maximize)(cost(x, part, csp.element))
    costs = {
        v: cost(v, 2 * v[0] - v[1] + v[2], list.__getitem__)
        for v in product(VALUES, repeat=SIZE)
        if sum(v[:4]) >= low and all(v[a] != v[b] + gap for a, b, gap in clashes)
    }
    return model, costs, sign


@pytest.mark.parametrize("is_hurried", [False, True])
def test_all_claims_agree_with_brute_force(merges, monkeypatch, is_hurried):
    for limit in ("turn_work", "stratum_work", "trial_work", "exhausting_work"):
        monkeypatch.setattr(tuning.Cores, limit, 200 if is_hurried else 100_000)
    for seed in range(is_hurried, 20 * EFFORT, 2):
        model, costs, sign = weighted_model(seed)
        optimum = (min if sign > 0 else max)(costs.values(), default=None)
        with led_by("anyone", turns=2000) as taken:
            check_claims(model, optimum, lambda v, costs=costs: costs[v[:SIZE]], sign)
        assert TreeSearch not in taken
    assert len(merges) >= 10


def test_it_adds_up_many_small_conflicts(merges):
    """A chain of triangles, in each of which two corners must be taken."""
    model = csp.Model()
    corners = model.vars(60, range(3))
    for a, b, c in zip(corners[::3], corners[1::3], corners[2::3], strict=True):
        model.add(a + b >= 1, b + c >= 1, a + c >= 1)
    model.add(corners[k] + corners[k + 3] <= 3 for k in range(57))
    model.minimize(sum(corners))
    with led_by("anyone", turns=2000):
        result = check_claims(model, 40)
    assert len(merges) >= 20
    assert result.stats.failures < 500


def test_it_leaves_out_an_objective_whose_sums_might_overflow(merges):
    model = csp.Model()
    x = model.vars(6, range(2**58, 2**58 + 6))
    model.add(csp.all_different(x))
    model.minimize(sum(x[:3]) - sum(x[3:]))
    with led_by("anyone"):
        check_claims(model, -9)
    assert not merges
