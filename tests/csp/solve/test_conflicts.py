"""Conflicts by name, by counting, and at a time limit. `test_differential.py` has plain ones."""

import weakref
from collections import Counter

import pytest

import csp
from csp import tuning
from csp.engine.clock import Clock
from csp.solve.assumptions.fresh_search import Favourite, FreshSearch
from tests.support.effort import EFFORT
from tests.support.random_models import RandomModel


def short_staffed(people, days):
    model = csp.Model()
    works = model.array((people, days), range(2))
    model.add(model.array(people, range(2)) <= works[:, 0], name="on call")
    model.add(works.sum(axis=0) >= people // 2, name="cover")
    model.add(works.sum(axis=1) <= days // 2 - 1, name="rest")
    return model


@pytest.fixture(params=["usual", "relaxation first"])
def pace(request, monkeypatch):
    """A small model would never get as far as the guesses, or the relaxation's cores."""
    if request.param == "relaxation first":
        monkeypatch.setattr(tuning.Conflicts, "guess_delay", 0)
        monkeypatch.setattr(
            Favourite, "name", property(lambda _: "relaxation", lambda *_: 0), False
        )
        monkeypatch.setattr(FreshSearch, "turn", late(FreshSearch.turn))
        # Rebuilding could hide an error.
        monkeypatch.delattr("csp.solve.assumptions.conflicts.Selectors.rebuilding")


def late(turn):
    """A search's first turn then does nothing."""
    started = weakref.WeakSet()
    return lambda search: turn(search) if search in started else started.add(search)


def test_groups_clash_and_are_minimal(pace):
    sizes = set()
    for seed in range(15 * EFFORT):
        case = RandomModel(seed, integers=2, rules=(6, 9))
        model, groups = case.model.copy(), {name: case.rules[i::3] for i, name in enumerate("abc")}
        model._rules.clear()
        solver = model.solver()
        assumed = {name: [rule.expression for rule in groups[name]] for name in groups}
        for name, constraints in assumed.items():
            model.add(constraints, name=name)
        for found in (model.conflict(by_name=True), solver.conflict(assume=assumed, by_name=True)):
            names = [rule.name for rule in found]
            sizes.add(len(names))
            assert found.is_minimal
            assert bool(names) != bool(case.solutions())
            for spared in (None, *names) if names else ():
                rules = [rule for name in names if name != spared for rule in groups[name]]
                assert bool(case.solutions(rules)) == (spared is not None)
    assert max(sizes) > 1


def test_rules_without_a_name_are_blamed_one_by_one():
    model = csp.Model()
    x = model.var(range(9), "x")
    model.add(x > 4, x != 7)
    model.add(x < 8, x < 3, name="low")
    assert [rule.name or str(rule) for rule in model.conflict(by_name=True)] == ["x > 4", "low"]
    with pytest.raises(TypeError, match="dictionary from names to constraints"):
        model.solver().conflict(assume=[x == 1], by_name=True)


def test_a_counting_argument_is_shrunk(pace):
    found = short_staffed(4, 6).conflict()
    assert found.is_minimal
    assert Counter(rule.name for rule in found) == {"cover": 5, "rest": 4}


def test_the_time_limit_gives_the_smallest_conflict_so_far(monkeypatch):
    model, sizes = short_staffed(4, 4), []
    for checks in (2**power for power in range(12)):
        monkeypatch.setattr(Clock, "has_expired", lambda clock, most=checks: clock.checks >= most)
        try:
            found = model.conflict()
        except csp.LimitReached:
            assert not sizes
            continue
        monkeypatch.undo()
        bare = model.copy()
        bare._rules.clear()
        assert bare.solve(assume=found).status is csp.Status.UNSATISFIABLE
        assert found.is_minimal == ("may not be minimal" not in repr(found))
        sizes.append((len(found), found.is_minimal))
    assert sizes[0] == (len(model.rules), False)
    assert sizes[-1] == (7, True)
