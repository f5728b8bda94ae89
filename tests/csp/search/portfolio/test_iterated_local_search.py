"""The walk through equal and worse solutions, on its second store."""

import pytest

import csp
from csp import tuning
from csp.search.portfolio.iterated_local_search import IteratedLocalSearch
from csp.solve.portfolio_run import PortfolioRun
from tests.support import portfolios
from tests.support.learning import SEEDS
from tests.support.linear_models import SCALES, Program, Routes
from tests.support.portfolios import check_case, check_claims, led_by


@pytest.fixture
def costs(monkeypatch):
    """It sets out at once and kicks early. Gives the cost at which it stands after each move."""
    seen, move = [], IteratedLocalSearch.move

    def noted_move(member, kind, objective):
        move(member, kind, objective)
        seen.append(kind.rounds.best[objective.index])

    monkeypatch.setattr(IteratedLocalSearch, "move", noted_move)
    monkeypatch.setattr(tuning.IteratedLocalSearch, "stall", -1)
    monkeypatch.setattr(tuning.IteratedLocalSearch, "patience", 3)
    monkeypatch.setitem(portfolios.LEADERS, "iterated local search", IteratedLocalSearch)
    return seen


def assignment_model(size=7):
    """Its least cost is that of the reversed order, by the rearrangement inequality."""
    model = csp.Model()
    x = model.vars(size, range(size))
    model.add(csp.all_different(x))
    model.minimize(sum(place * each for place, each in enumerate(x)))
    return model, x, sum(place * (size - 1 - place) for place in range(size))


@pytest.mark.parametrize("seed", SEEDS)
def test_all_claims_agree_with_brute_force(costs, seed):
    cases = [Program(scale, seed) for scale in SCALES]
    for case in cases + [Routes(kind, seed) for kind in Routes.KINDS]:
        with led_by("iterated local search", 2 * seed):
            check_case(case)
    assert costs


def test_it_passes_through_worse_solutions_and_reports_only_better_ones(costs):
    model, _, optimum = assignment_model()
    with led_by("iterated local search", turns=80):
        check_claims(model, optimum)
    assert costs != sorted(costs, reverse=True)


def test_progress_comes_from_one_search_only(costs):
    model, _, optimum = assignment_model()
    told = []
    with led_by("iterated local search"):
        check_claims(model, optimum, progress=lambda done, whole: told.append(done / whole))
    assert costs
    assert told == sorted(told)


class Below(csp.Constraint):
    def holds(self, values):
        return values[0] < 100

    def propagators(self, builder):
        yield self.scope[0] < 100


@pytest.mark.parametrize("own", ["constraint", "hooks", "brancher"])
def test_users_code_meets_only_one_store(costs, monkeypatch, own):
    monkeypatch.setattr(
        PortfolioRun, "_second_optimiser", lambda run: pytest.fail("a second store was built")
    )
    model, x, optimum = assignment_model(5)
    model.add([Below([x[0]])] if own == "constraint" else [])
    options = {"hooks": {"hooks": [csp.Hooks()]}, "brancher": {"brancher": csp.in_order(x)}}
    with led_by("iterated local search"):
        check_claims(model, optimum, lns=True, **options.get(own, {}))


def test_a_model_that_is_dear_to_build_is_not_built_again(costs, monkeypatch):
    monkeypatch.setattr(tuning.IteratedLocalSearch, "most_build_work", 200_000)
    for idle_rules, joins_in in ((3000, False), (0, True)):
        model, x, optimum = assignment_model(5)
        model.add(x[0] <= 10 + extra for extra in range(idle_rules))  # which presolve removes
        with led_by("iterated local search"):
            check_claims(model, optimum)
        assert bool(costs) == joins_in
