"""Local search in the portfolio: what it finds, and how it treats hints."""

import itertools
import random
import threading
import time

import pytest

import csp
from csp import tuning
from csp.local.grid import find_grid
from csp.local.member import LocalSearch
from csp.local.network import Network
from csp.search.portfolio.tree_search import TreeSearch
from tests.support.inside import built_from
from tests.support.portfolios import check_claims, led_by
from tests.support.random_models import RandomModel

PEOPLE, DAYS = 6, 8
# Nobody works for more than two days running, or an early shift (1) after a late one (2).
STEPS = {"rested": {0: "rested", 1: "early", 2: "late"}, "tired": {0: "rested"}}
STEPS |= {"early": {0: "rested", 1: "tired", 2: "tired"}, "late": {0: "rested", 2: "tired"}}


@pytest.fixture(autouse=True)
def short_turns(monkeypatch):
    monkeypatch.setattr(tuning.LocalSearch, "turn_work", 10_000)
    monkeypatch.setattr(tuning.LocalSearch, "first_phase", 10_000)
    monkeypatch.setattr(tuning.LocalSearch, "first_phase_per_decision", 0)


@pytest.fixture
def alone(monkeypatch):
    """No other member may find a solution."""
    monkeypatch.setattr(tuning.Portfolio, "easy_work", 0)
    monkeypatch.setattr(TreeSearch, "turn", lambda member: None)
    monkeypatch.setattr(LocalSearch, "share", lambda member: 1e9)
    monkeypatch.setattr(tuning.LocalSearch, "delay", -1e9)


def roster(spelling):
    """The model, and an expression for each shift. Two people are needed early, and two late."""
    model = csp.Model()
    if spelling == "one-hot":
        flags = model.bool_array((PEOPLE, DAYS, 3))
        model.add(flags.sum(axis=2) == 1, flags[:, :-1, 2] + flags[:, 1:, 1] <= 1)
        model.add(flags[:, day : day + 3, 0].sum(axis=1) >= 1 for day in range(DAYS - 2))
        model.add(flags[:, :, 1:].sum(axis=0) >= 2)
        return model, flags[:, :, 1] + 2 * flags[:, :, 2]
    shifts = model.array((PEOPLE, DAYS), range(3))
    for row in shifts:
        if spelling == "regular":
            model.add(csp.regular(row, STEPS, "rested", STEPS), name="rest")
        else:
            model.add(csp.predicate(is_rested, row[day : day + 3]) for day in range(DAYS - 2))
    model.add(((shifts == shift).sum(axis=0) >= 2 for shift in (1, 2)), name="cover")
    return model, shifts


def is_rested(*days):
    return 0 in days and (2, 1) not in itertools.pairwise(days)


def check_roster(rows):
    assert all(is_rested(*row[day : day + 3]) for row in rows for day in range(DAYS - 2))
    assert all(sorted(column) == [0, 0, 1, 1, 2, 2] for column in zip(*rows, strict=True))


@pytest.mark.usefixtures("alone")
@pytest.mark.parametrize("spelling", ["regular", "one-hot", "predicates"])
def test_it_solves_a_tight_roster_and_repeats_itself(spelling):
    model, shifts = roster(spelling)
    first, second = (model.solve(time_limit=60).solution[shifts].tolist() for _ in range(2))
    check_roster(first)
    assert first == second


@pytest.mark.parametrize("spelling", ["regular", "one-hot"])
def test_people_and_days_are_found_from_the_constraints(spelling):
    model, shifts = roster(spelling)
    model.minimize(sum(shifts[k % PEOPLE, k * 3 % DAYS] == 1 for k in range(14)))
    built = built_from(model)
    network = Network(built.outline, built.store, built.test_of)
    assert len(set(network.decisions.values())) == PEOPLE * DAYS
    rows, columns = find_grid(network.evaluator, PEOPLE * DAYS)
    assert [len(row) for row in rows] == [DAYS] * PEOPLE
    assert [len(column) for column in columns] == [PEOPLE] * DAYS


@pytest.mark.usefixtures("alone")
def test_a_broken_hint_is_named_and_repaired_nearby(capsys):
    model, shifts = roster("regular")
    hinted = [[(person + day) % 3 for day in range(DAYS)] for person in range(PEOPLE)]
    check_roster(hinted)
    hinted[0][4] = hinted[1][6] = 0
    model.hint(shifts, hinted)
    rows = model.solve(time_limit=60, log=True).solution[shifts]
    check_roster(rows.tolist())
    assert (rows != hinted).sum() <= 4
    named = [line for line in capsys.readouterr().err.splitlines() if "hint:" in line]
    assert len(named) == 2
    assert all("breaks cover: " in line for line in named)


@pytest.mark.usefixtures("alone")
def test_a_hinted_tour_is_mended_with_the_fewest_changes():
    model, size = csp.Model(), 15
    after, hinted = model.vars(size, range(size)), [(k + 1) % size for k in range(size)]
    model.add(csp.circuit(after), (after[k] != hinted[k] for k in (2, 7, 11)))
    model.hint(after, hinted)
    solution = model.solve(time_limit=60).solution
    assert [k for k in range(size) if solution[after[k]] != hinted[k]] == [2, 7, 11]


def test_the_log_passes_over_rules_that_the_hints_leave_open(capsys):
    model = csp.Model()
    x, y, z = model.vars(3, range(1, 5))
    model.add(x < y, name="order\x1b[2J")
    model.add(y < z, csp.predicate(lambda value: 12 % value == 0, [z]))
    model.hint({x: 2, y: 1, z: 0})
    model.solve(log=True)
    [line] = [line for line in capsys.readouterr().err.splitlines() if "hint:" in line]
    assert "breaks order\\x1b[2J: " in line


@pytest.mark.usefixtures("alone")
def test_a_predicate_may_rely_on_another_constraint():
    model = csp.Model()
    xs = model.vars(6, range(6))
    model.add(csp.all_different(xs))
    model.add(
        csp.predicate(lambda a, b: abs(1 / (a - b)) < 1, two) for two in itertools.pairwise(xs)
    )
    values = model.solve(time_limit=60).solution.values
    assert sorted(values) == list(range(6))
    assert all(abs(a - b) > 1 for a, b in itertools.pairwise(values))


@pytest.mark.usefixtures("alone")
def test_a_slow_predicate_is_not_asked_for_long_after_a_stop():
    stop, calls = threading.Event(), []

    def is_rare(*values):
        calls.append(values)
        time.sleep(0.001)
        if len(calls) == 20:
            stop.set()
        return sum(values) == 3

    model = csp.Model()
    model.add(csp.predicate(is_rare, model.vars(12, range(50))))
    assert model.solve(stop=stop).status is csp.Status.UNKNOWN
    assert len(calls) <= 25


def test_shortfall_and_surplus_follow_from_their_equation():
    model = csp.Model()
    xs, under, over = model.vars(3, range(5)), model.var(range(20)), model.var(range(20))
    model.add(csp.all_different(xs), sum(xs) + under - over == 6)
    model.minimize(3 * under + 2 * over + xs[0])
    built = built_from(model)
    network = Network(built.outline, built.store, built.test_of)
    for values, cost in [([0, 1, 2], 9), ([1, 2, 3], 1), ([2, 3, 4], 8)]:
        for decision, value in zip(network.decisions.values(), values, strict=True):
            network.evaluator.assign(decision, value)
        network.evaluator.keep()
        assert (network.objective.value, network.evaluator.broken_count) == (cost, 0)


def test_every_claim_holds_on_random_models():
    turns = 0
    for seed in range(40):
        case = RandomModel(seed, integers=4)
        value, best = case.add_objective()
        print(f"\nseed {seed}\n{case.model}")  # shown on failure
        costs = [cost for row in case.solutions() if (cost := value(row)) is not None]
        x, domain = case.variables[0], case.domains[0]
        case.model.hint({x: random.Random(seed).choice(domain)} if seed % 2 else {})
        with led_by("local search", 2 * seed, turns=8) as taken:
            check_claims(case.model, best(costs, default=None), value, 1 if best is min else -1)
        turns += taken[LocalSearch]
    assert turns > 20
