"""Models that are too large for brute force, on one worker and on several."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import csp
from csp import tuning
from csp._loading import COMPILED
from csp.search.portfolio.branch_and_cut import BranchAndCut
from tests.support.learning import SEEDS
from tests.support.linear_models import SCALES, Program
from tests.support.planning_models import overbooked, planning_model
from tests.support.portfolios import check_case, check_claims, led_by
from tests.support.processes import output_of
from tests.support.relaxed import Relaxed

# By kind, size, seed and unit of price. CP-SAT (OR-Tools 9.15.6755) proved each of them optimal.
OPTIMA = {
    ("knapsack", 16, 0, 1): -960,
    ("cover", 24, 0, 1): 137,
    ("fixed_charges", 6, 0, 1): 615,
    ("lot_sizing", 6, 0, 1): 923,
    ("tour", 10, 0, 1): 311,
    ("routes", 6, 0, 1): 298,
    ("flexible_shop", 3, 0, 1): 191,
    ("knapsack", 16, 1, 10**12): -834_000_000_000_043,
    ("cover", 24, 1, 10**12): 157_000_000_000_028,
    ("fixed_charges", 6, 1, 10**12): 646_000_000_000_439,
    ("lot_sizing", 6, 1, 10**12): 550_000_000_001_722,
    ("tour", 10, 1, 10**12): 311_000_000_000_048,
    ("routes", 6, 1, 10**12): 386_000_000_000_013,
    ("flexible_shop", 3, 1, 10**12): 207_000_000_000_041,
}


@pytest.mark.parametrize("instance", OPTIMA, ids=str)
def test_optima_of_another_solver(instance):
    with led_by("anyone", seed=instance[2]):
        check_claims(planning_model(*instance), OPTIMA[instance])


@pytest.mark.parametrize("rows", [3, 100])
@pytest.mark.parametrize("instance", list(OPTIMA)[:4], ids=str)
def test_without_highs_the_program_keeps_to_the_rows_that_fit(instance, rows, monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)  # as in a browser
    monkeypatch.setattr(tuning.LinearProgram, "most_own_rows", rows * (1 if COMPILED else 10))
    relaxed = Relaxed(planning_model(*instance), presolve=True)
    assert relaxed.solve_root()
    assert relaxed.bound.has_solution()
    assert 0 < len(relaxed.bound.program.rows) <= rows
    with led_by("branch and cut") as turns:
        check_claims(planning_model(*instance), OPTIMA[instance])
    assert turns[BranchAndCut]


def test_the_relaxation_makes_a_counting_argument_at_the_root():
    with led_by("branch and cut"):
        result = overbooked().solve()
    assert (result.status, result.stats.failures) == (csp.Status.UNSATISFIABLE, 0)


def test_a_counting_argument_gets_its_turn():
    result = overbooked().solve(time_limit=60)
    assert result.status is csp.Status.UNSATISFIABLE
    assert result.stats.failures < 10_000


def test_easy_work_does_not_import_highs():
    assert output_of("""
        import sys
        from tests.support.models import queens
        model, q = queens(6)
        assert model.count() == 4 and model.solve().solution
        model.minimize(sum(row * column for row, column in enumerate(q)))
        print(model.solve().status.name, "highspy" in sys.modules)
    """).split() == ["OPTIMAL", "False"]


def test_a_run_repeats_exactly(monkeypatch):
    """Also in another process, with other hashes and addresses, and with HiGHS not yet loaded."""
    script = """
        import sys
        from tests.support.planning_models import planning_model
        from csp import tuning
        tuning.BranchAndCut.import_work = 0.0  # or such small models would not wait for it
        tuning.LinearProgram.most_own_rows = 2  # so that HiGHS has a part
        for instance in [("knapsack", 14, 0), ("tour", 8, 0), ("knapsack", 14, 0)]:
            log = []
            result = planning_model(*instance).solve(
                on_solution=lambda solution: log.append(solution.values), on_bound=log.append
            )
            print(result.stats._replace(seconds=0), log)
        assert "highspy" in sys.modules
    """
    outputs = []
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        outputs.append(output_of(script).splitlines())
    assert outputs[0] == outputs[1]
    assert outputs[0][0] == outputs[0][2]


def test_two_processes_agree_on_the_optimum():
    instance = next(iter(OPTIMA))
    check_claims(planning_model(*instance), OPTIMA[instance], workers=2)


@pytest.mark.parametrize("batch", SEEDS)
def test_workers_share_only_true_bounds(batch):
    with ThreadPoolExecutor(2) as executor:
        for scale in SCALES:
            with led_by("anyone", batch):
                check_case(Program(scale, batch), executor=executor)


@pytest.mark.parametrize("seed", range(2))
def test_refuted_targets_give_only_true_bounds(seed, monkeypatch):
    """Without cuts the root leaves a gap, and with the odd seed each tree is paused many times."""
    passed, pass_target = [], BranchAndCut.pass_target
    monkeypatch.setattr(BranchAndCut, "pass_target", lambda *a: passed.append(a) or pass_target(*a))
    monkeypatch.setattr(tuning.BranchAndCut, "most_cut_rounds", 0)
    monkeypatch.setattr(tuning.Portfolio, "strong", 0.0)
    for instance in [("knapsack", 16, 0, 1), ("fixed_charges", 6, 0, 1)]:
        with led_by("branch and cut", seed, turns=200):
            check_claims(planning_model(*instance), OPTIMA[instance])
    assert passed
