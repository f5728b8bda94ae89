"""How the portfolio divides its work."""

from collections import Counter

import pytest

from csp.engine.clock import Clock
from csp.engine.store import Store
from csp.search.portfolio.sharing import Member, News, Portfolio


class Steady(Member):
    def __init__(self, name, share, gain=0.0):
        super().__init__(name, can_prove=True)
        self.wanted, self.gain = share, gain

    def share(self):
        return self.wanted


def fractions(*members, turns=2000):
    store = Store(Clock())
    portfolio, taken = Portfolio(store, list(members)), Counter()
    for _ in range(turns):
        member = portfolio.choose()
        store.spend(100_000)
        portfolio.settle(News.SOLUTION if member.gain else None, member.gain)
        taken[member.name] += 1
    return {member.name: taken[member.name] / turns for member in members}


def test_without_gains_the_work_follows_the_shares():
    found = fractions(Steady("a", 1), Steady("b", 3), Steady("idle", 0))
    assert found == pytest.approx({"a": 0.25, "b": 0.75, "idle": 0}, abs=0.01)


def test_a_member_that_gains_gets_most_of_the_work():
    assert fractions(Steady("a", 1), Steady("b", 1, gain=1))["b"] > 0.85


def test_a_least_fraction_holds_against_a_member_that_gains():
    modest = Steady("modest", 0.1)
    assert fractions(modest, Steady("leader", 5, gain=1))["modest"] < 0.01
    modest.least_fraction = 0.1
    assert fractions(modest, Steady("leader", 5, gain=1))["modest"] > 0.08


def test_the_promise_of_a_member_falls_only_while_it_finds_nothing():
    fruitless, fruitful = Steady("fruitless", 1), Steady("fruitful", 1, gain=1)
    fractions(fruitless, fruitful)
    assert fruitless.promise(patience=fruitless.work) == 0.5
    assert fruitful.promise(patience=1) == 1
