"""Forcing the portfolio's members to work, and checking all that a search claims on its way."""

from collections import Counter
from contextlib import contextmanager
from random import Random

import pytest

import csp
from csp import tuning
from csp.local.member import LocalSearch
from csp.search.portfolio.branch_and_cut import BranchAndCut
from csp.search.portfolio.diving import Diving
from csp.search.portfolio.neighbourhoods import Neighbourhoods
from csp.search.portfolio.probing import LowerProbing
from csp.search.portfolio.rounds import Rounds
from csp.search.portfolio.sharing import Member, Portfolio
from csp.search.portfolio.tree_search import TreeSearch

LEADERS = {
    "branch and cut": BranchAndCut,
    "local search": LocalSearch,
    "diving": Diving,
    "probing": LowerProbing,
    "neighbourhoods": Neighbourhoods,
    "anyone": Member,
}
PATIENCE = 30  # seconds: it tells a hang from an answer, and measures no speed
MOST_FORCED_WORK = 30_000_000


class Idle(Member):
    def turn(self):
        return None


@contextmanager
def led_by(leader, seed=0, turns=40):
    """The tree search would settle a small model in its first round. Here it sits out so many
    turns, and the leader gets nearly all that it is willing to take. For odd seeds, stints and
    rounds are cut very short. Yields the number of turns by each member's class."""
    random, taken = Random(seed), Counter()
    choose, run, turn = Portfolio.choose, Rounds.run, BranchAndCut.turn

    def forced_choice(portfolio):
        is_midway = portfolio.current.is_midway
        member = choose(portfolio)
        if not is_midway and taken.total() < turns and portfolio.store.work() < MOST_FORCED_WORK:
            willing = [m for m in portfolio.members if m.share() and type(m) is not TreeSearch]
            weights = [20 if isinstance(m, LEADERS[leader]) else 1 for m in willing]
            member = random.choices(willing, weights)[0] if willing else Idle("nobody", False)
            portfolio.current = member
        taken[type(member)] += 1
        return member

    def short_round(rounds, failures, *work):
        return run(rounds, min(failures, 2) if taken.total() < turns else failures, *work)

    def short_stint(member):
        if taken.total() < turns and random.random() < 0.6:
            member.stint_end = 0
        return turn(member)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Portfolio, "choose", forced_choice)
        patch.setattr(tuning.Portfolio, "easy_work", 0)
        patch.setattr(tuning.LocalSearch, "set_up_wait", 0)
        patch.setattr(tuning.LocalSearch, "delay", 0)
        if tuning.LocalSearch.turn_work < MOST_FORCED_WORK:  # or a test has made it endless
            patch.setattr(tuning.LocalSearch, "turn_work", 20_000)
        if seed % 2:
            patch.setattr(Rounds, "run", short_round)
            patch.setattr(BranchAndCut, "turn", short_stint)
            patch.setattr(tuning.BranchAndCut, "turn_failures", 1)
        yield taken


def check_claims(model, optimum, cost_of=None, sign=1, **options):
    """Solve it: the status, each solution and each bound must agree with `optimum`, which is None
    if there is no solution. `cost_of` gives a solution's true objective, or raises."""
    seen, bounds = [], []
    options.setdefault("time_limit", PATIENCE)
    result = model.solve(on_solution=seen.append, on_bound=bounds.append, **options)
    if optimum is None:
        assert result.status is csp.Status.UNSATISFIABLE
        return result
    assert all(sign * bound <= sign * optimum for bound in bounds)
    assert all(sign * each.bound <= sign * optimum for each in seen if each.bound is not None)
    assert (result.status, result.objective, result.bound) == (csp.Status.OPTIMAL, optimum, optimum)
    objectives = [each.objective for each in seen]
    assert objectives == sorted(set(objectives), reverse=sign > 0)
    assert bounds == sorted(set(bounds), reverse=sign < 0)
    if cost_of is not None:
        assert objectives == [cost_of(each.values) for each in seen]
    return result


def check_case(case, **options):
    """For a model with `costs`, by the values of its first variables `x`."""
    optimum = min(case.costs.values(), default=None)
    return check_claims(case.model, optimum, lambda v: case.costs[v[: len(case.x)]], **options)
