"""By default a search learns while that pays, and switching at any moment changes no answer."""

from itertools import combinations, permutations

import pytest

import csp
from csp import tuning
from csp.search import config
from csp.search.learning.policy import LearningPolicy
from tests.support.hard_models import FAMILIES, HardModel
from tests.support.inside import enumeration_run
from tests.support.learning import SEEDS, SHAPES, check_optimising
from tests.support.models import listed, pigeons, queens
from tests.support.watching import Recorder


@pytest.fixture
def fickle(monkeypatch):
    """Policies that switch learning on and off all the time, and rounds of a few failures."""
    made = []

    def policy(search, by_rounds):
        made.append(each := LearningPolicy(search, by_rounds))
        return each

    monkeypatch.setattr(config, "LearningPolicy", policy)
    monkeypatch.setattr(tuning.Learning, "patience", 1)
    monkeypatch.setattr(tuning.Learning, "interval", 1)
    monkeypatch.setattr(tuning.Learning, "first_trial", 20.0)
    monkeypatch.setattr(tuning.Learning, "ordered_least_odds", 3.0)
    monkeypatch.setattr(tuning.Learning, "ordered_most_odds", 3.0)
    monkeypatch.setattr(tuning.Rounds, "failures", 2)
    return made


@pytest.mark.parametrize("family", FAMILIES if len(SEEDS) > 1 else ["table", "count", "inverse"])
@pytest.mark.parametrize("seed", SEEDS)
def test_switching_changes_no_answer(family, seed, fickle):
    case = HardModel(family, SHAPES[seed % len(SHAPES)], seed)
    in_order = csp.in_order(case.x, value="split")
    assert [each.values for each in case.model.solutions(brancher=in_order)] == case.solutions
    assert listed(case.model) == case.solutions
    check_optimising(case, None)
    cost = case.weighted(3, 5)
    case.model.minimize(cost(case.x))
    best = min(map(cost, case.solutions), default=None)
    assert case.model.solve(brancher=in_order).objective == best
    assert case.model.solve(learn=False).objective == best
    # Two plain failures come before the first trial, so any others come after learning has stopped.
    has_switched = [x.plain.failures > 5 and x.learning.failures for x in fickle if not x.by_rounds]
    assert seed or any(has_switched), "learning hardly ever stopped"


def counted(model, brancher=None, hooks=()):
    run = enumeration_run(model, hooks, brancher=brancher)
    return run.enumeration.count(), run.statistics()


def test_learning_goes_on_where_choices_have_nothing_to_do_with_failures():
    model = pigeons(4)
    idle = model.vars(60, range(2))  # plain backtracking would go through all their assignments
    count, stats = counted(model, csp.in_order(idle))
    assert count == 0
    assert stats.failures < 2000


def test_learning_stops_where_every_failure_is_new():
    count, stats = counted(queens(9)[0])
    assert count == 352
    assert 0 < stats.learned < stats.failures / 3


def test_a_brancher_keeps_its_order_and_with_hooks_its_steps():
    model, q = queens(8)
    assert counted(model, csp.in_order(q))[1].learned
    assert not counted(model, csp.smallest_domain(q))[1].learned
    assert not counted(model, csp.in_order(q), [Recorder()])[1].learned


def test_a_run_repeats_exactly():
    first, second = (pigeons(6).solve().stats._replace(seconds=0) for _ in range(2))
    assert first == second
    assert first.learned


class OneSided(csp.Propagator):
    """It reads y, though only x wakes it."""

    def __init__(self, x, y):
        super().__init__([x], wake_on=csp.Event.FIX)
        self.x, self.y = x, y

    def propagate(self, store):
        return not (self.x.is_fixed() and self.y.is_fixed() and self.x.min == self.y.min)


class Distinct(csp.Constraint):
    def holds(self, values):
        return len(set(values)) == len(values)

    def propagators(self, builder):
        return [OneSided(x, y) for x, y in permutations(builder.vars(self.scope), 2)]


def test_the_default_reason_takes_in_all_that_the_constraint_is_about():
    model = csp.Model()
    model.add(Distinct(model.vars(4, range(4))))
    assert listed(model, learn=True) == list(permutations(range(4)))


def test_the_default_learns_from_nearly_every_failure_on_logic():
    model = csp.Model()
    starts = model.vars(7, range(17))
    for a, b in combinations(starts, 2):
        model.add((a + 3 <= b) | (b + 3 <= a))
    stats = model.solve().stats
    assert stats.failures > 500
    assert stats.learned > stats.failures / 2


def test_the_default_stays_mostly_plain_where_nogoods_skip_nothing():
    stats = pigeons(7).solve().stats
    assert 0 < stats.learned < stats.failures / 3
