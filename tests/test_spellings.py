"""The spellings of a benchmark can be compared only if they state the same problem."""

import importlib

import pytest

import csp
from benchmarks.spellings import PROBLEMS


@pytest.mark.parametrize("name", PROBLEMS)
def test_all_spellings_have_the_same_checked_optimum(name):
    problem = importlib.import_module(f"benchmarks.spellings.{name}")
    data = problem.make_data(1, problem.TINY)
    optima = {}
    for spelling, state in problem.SPELLINGS.items():
        model = csp.Model()
        read = state(model, data)
        result = model.solve()
        assert result.status == csp.Status.OPTIMAL
        assert problem.check(data, read(result.solution)) == result.objective
        optima[spelling] = result.objective
    assert len(optima) >= 3
    assert len(set(optima.values())) == 1, optima
