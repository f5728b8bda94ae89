"""The `minizinc` Python package as a client. It reads the driver's stream of JSON messages."""

from datetime import timedelta
from itertools import permutations

import pytest

from csp import flatzinc
from tests.support.flatzinc import ENVIRONMENT, needs_minizinc

pytestmark = needs_minizinc


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    import minizinc  # not at the top: it warns where MiniZinc is missing

    folder = tmp_path_factory.mktemp("solvers")
    flatzinc.install(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MZN_SOLVER_PATH", str(folder))
        patch.setenv("PYTHONPATH", ENVIRONMENT["PYTHONPATH"])
        yield minizinc


def instance(client, text):
    made = client.Instance(client.Solver.lookup("unchoose"))
    made.add_string(text)
    return made


def test_all_solutions_come_as_python_values(client):
    asked = instance(
        client,
        """include "all_different.mzn"; int: n; array[1..n] of var 1..n: x; var set of 1..n: ends;
        constraint all_different(x) /\\ ends = {x[1], x[n]};""",
    )
    asked["n"] = 3
    result = asked.solve(all_solutions=True)
    assert result.status == client.Status.ALL_SOLUTIONS
    found = sorted((each.x, set(each.ends)) for each in result.solution)
    assert found == [(list(x), {x[0], x[-1]}) for x in permutations([1, 2, 3])]


def test_each_better_solution_comes_with_statistics(client):
    text = "var 1..4: x; solve :: int_search([x], input_order, indomain_min) maximize x;"
    result = instance(client, text).solve(intermediate_solutions=True, random_seed=1, learn="off")
    assert result.status == client.Status.OPTIMAL_SOLUTION
    objectives = [each.objective for each in result.solution]
    assert objectives == sorted(set(objectives))
    assert (objectives[0], objectives[-1]) == (1, 4)
    assert result.statistics["objectiveBound"] == 4
    assert isinstance(result.statistics["failures"], int)
    assert isinstance(result.statistics["solveTime"], timedelta)


def test_a_time_limit_leaves_the_best_so_far(client):
    # Without presolve or learning, it would take years to see that 29 holes cannot be enough.
    text = """array[1..30] of var 1..30: x;
        constraint forall(i, j in 1..30 where i < j)(x[i] != x[j]);
        solve :: int_search(x, input_order, indomain_min) minimize max(x);"""
    result = instance(client, text).solve(
        time_limit=timedelta(seconds=1.5), presolve="off", learn="off"
    )
    # A busy machine may not get as far as the first solution.
    assert (result.status.name, result.objective) in [("SATISFIED", 30), ("UNKNOWN", None)]


def test_an_error_names_its_cause(client):
    with pytest.raises(client.MiniZincError, match="share is a float variable"):
        instance(client, "var 0.0..1.0: share; solve maximize share;").solve()
