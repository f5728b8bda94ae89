"""Later stages of an objective are searched while an earlier one is not yet proved."""

import itertools
import threading

import pytest

import csp
from csp import tuning
from tests.support.portfolios import PATIENCE
from tests.support.random_models import RandomModel
from tests.support.terms import NoValue


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(tuning.LaterStages, "stall", 0)
    monkeypatch.setattr(tuning.LaterStages, "build_factor", 0)


def test_later_stages_improve_while_the_first_is_open():
    model, stop = csp.Model(), threading.Event()
    holes, spare = model.vars(16, range(16)), model.vars(2, range(100))
    pairs = itertools.combinations(holes, 2)
    model.add(csp.predicate(lambda a, b: a != b, pair) for pair in pairs)
    model.hint(spare, [50, 50])
    model.minimize(csp.maximum(holes), spare[0], -spare[1])
    result = model.solve(
        stop=stop,
        time_limit=PATIENCE,
        on_solution=lambda found: found.objective == (15, 0, -99) and stop.set(),
    )
    assert (result.status, result.objective) == (csp.Status.SATISFIED, (15, 0, -99))
    assert result.bound[1:] == (float("-inf"), float("-inf"))


def test_every_claim_holds_on_random_models():
    for seed in range(40):
        case = RandomModel(seed, integers=4)
        goals, costs, seen = [case.number(1) for _ in range(3)], [], []
        case.model.minimize(*[goal.expression for goal in goals])
        for row in case.solutions():
            try:
                costs.append(tuple(goal.value(row) for goal in goals))
            except NoValue:
                continue
        result = case.model.solve(on_solution=seen.append)
        assert result.objective == result.bound == min(costs, default=None)
        objectives = [each.objective for each in seen]
        assert objectives == sorted(set(objectives), reverse=True)
        assert objectives == [tuple(goal.value(each.values) for goal in goals) for each in seen]
