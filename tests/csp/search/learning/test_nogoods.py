"""Models too large for brute force, solved through many clean-ups of the nogoods.

Each optimum was proved by CP-SAT 9.15, on the same data.
"""

from itertools import combinations, pairwise
from random import Random

import pytest

import csp
from csp.search.config import SearchConfig
from tests.support.portfolios import check_claims

FIRST_LIMIT = 20  # on the nogoods; below 40, each clean-up raises it by one


def tardy_project(random):
    """Tasks share a crew, and each pays for how far it ends from its due date."""
    model, costs, tasks, crews = csp.Model(), [], [], []
    for _ in range(8):
        length, crew, due, weight = (random.randint(1, most) for most in (5, 3, 9, 4))
        start = model.var(range(25))
        tasks.append(csp.Task(start, length))
        crews.append(crew)
        costs.append(weight * abs(start + length - due))
    model.add(csp.cumulative(tasks, crews, 4))
    return model, sum(costs)


def layout(random):
    """Departments get distinct sites, and pay their traffic times their distance."""
    model = csp.Model()
    distance = [[random.randint(1, 30) * 1000 for _ in range(8)] for _ in range(8)]
    sites = model.vars(8, range(8))
    model.add(csp.all_different(sites))
    pairs = random.sample(list(combinations(sites, 2)), 10)
    return model, sum(random.randint(1, 5) * csp.element(distance, pair) for pair in pairs)


def staffing(random):
    """Each day some workers do some hours, and neither number may jump."""
    model = csp.Model()
    workers, hours = model.vars(9, range(1, 9)), model.vars(9, range(2, 11))
    for some, each in zip(workers, hours, strict=True):
        model.add(some * each >= random.randint(10, 50))
    for a, b in [*pairwise(workers), *pairwise(hours)]:
        model.add((a == b) | (abs(a - b) == 2))
    return model, sum(random.randint(2, 6) * x for x in workers + hours)


@pytest.mark.parametrize(
    ("family", "seed", "optimum"),
    [(tardy_project, 2, 51), (layout, 1, 217000), (staffing, 1, 374)],
)
def test_many_clean_ups_leave_the_optimum(family, seed, optimum, monkeypatch):
    searches, new_search = [], SearchConfig.new_search

    def forgetful(*arguments):
        searches.append(search := new_search(*arguments))
        search.nogoods.limit = FIRST_LIMIT
        return search

    monkeypatch.setattr(SearchConfig, "new_search", forgetful)
    model, cost = family(Random(seed))
    model.minimize(cost)
    check_claims(model, optimum, learn=True, lns=False)
    assert searches[0].nogoods.limit >= FIRST_LIMIT + 10
