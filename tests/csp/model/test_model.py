"""The model's own interface: declaring, reading solutions, pickling and bad input."""

import operator
import pickle

import numpy as np
import pytest

import csp
from tests.support.models import listed, queens


def test_shapes_and_reading_collections():
    model = csp.Model()
    grid = model.vars((2, 3), range(6), "g")
    cells = [*grid[0], *grid[1]]
    model.add(cells[i] < cells[i + 1] for i in range(5))
    solution = model.solve().solution
    assert repr(grid[1][2]) == "g[1][2]"
    assert solution[grid] == [[0, 1, 2], [3, 4, 5]]
    assert solution[{"total": sum(cells), "less": cells[0] < cells[1]}] == {"total": 15, "less": 1}


def test_values_come_back_as_they_were_given():
    model = csp.Model()
    flag, mixed = model.bool_var(), model.var([2.0, "two", None])
    model.add(flag)
    found = {repr(s[flag, mixed]) for s in model.solutions()}
    assert found == {"(True, 2.0)", "(True, 'two')", "(True, None)"}


def test_numpy_integers_work_everywhere():
    model = csp.Model()
    x, y = model.vars(np.int64(2), np.arange(4))
    model.add(np.int64(2) * x == y + np.int8(1), np.int32(1) <= x)
    assert listed(model, limit=np.int64(5)) == [(1, 1), (2, 3)]


@pytest.mark.parametrize(("limit", "count"), [(0, 0), (3, 3), (9, 4)])
def test_limit(limit, count):
    assert len(listed(queens(6)[0], limit=limit)) == count


def test_a_search_works_on_a_snapshot():
    model, q = queens(6)
    found = model.solutions()
    model.add(q[0] == 0)
    model.var(range(2))
    assert (len(list(found)), model.count()) == (4, 0)


def test_models_and_results_pickle():
    model, q = queens(6)
    color = model.var(["red", "green", 7])
    model.add(csp.predicate(operator.lt, q[:2]), (color == "red") + (q[0] == 1) <= 1, name="rule")
    result = model.solve()
    twin, twin_result = pickle.loads(pickle.dumps((model, result)))
    assert str(twin) == str(model)
    assert list(twin.solutions()) == list(model.solutions())
    assert twin_result == result
    assert twin_result.solution[[q, color]] == result.solution[[q, color]]
    assert twin.solve().solution[q] == result.solution[q]


def stranger():
    return csp.Model().var(range(3), "stranger")


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda m, x, c: m.var(5), TypeError, "domain"),
        (lambda m, x, c: m.var([[1], [2]]), TypeError, "hashable"),
        (lambda m, x, c: m.var([x]), TypeError, "expression"),
        (lambda m, x, c: m.var(range(2), 9), TypeError, "name"),
        (lambda m, x, c: m.var(range(2**61)), csp.ModelError, r"2\*\*60"),
        (lambda m, x, c: m.vars(-1, range(2)), ValueError, "-1"),
        (lambda m, x, c: m.vars(1.5, range(2)), TypeError, "integer"),
        (lambda m, x, c: m.add(x + 1), TypeError, "not a constraint"),
        (lambda m, x, c: m.add(None), TypeError, "not a constraint"),
        (lambda m, x, c: c == "gren", csp.ModelError, "green"),
        (lambda m, x, c: c + 1, csp.ModelError, "not an integer"),
        (lambda m, x, c: x <= "high", csp.ModelError, "high"),
        (lambda m, x, c: csp.predicate([x], bool), TypeError, "function"),
        (lambda m, x, c: m.add(x == stranger()) or m.solve(), csp.ModelError, "another model"),
        (lambda m, x, c: m.solve().solution[stranger()], csp.ModelError, "another model"),
        (lambda m, x, c: m.solve().solution["x"], TypeError, "names"),
        (lambda m, x, c: m.solutions(limit=-1), ValueError, "limit"),
        (lambda m, x, c: m.solve(time_limit=-1), ValueError, "time_limit"),
        (lambda m, x, c: m.solve(time_limit=float("nan")), ValueError, "time_limit"),
        (lambda m, x, c: m.solve(time_limit="1"), TypeError, "time_limit"),
        (lambda m, x, c: m.solve(hooks=[csp.Hooks]), TypeError, "hooks"),
        (lambda m, x, c: m.solve(brancher=[x]), TypeError, "brancher"),
        (lambda m, x, c: csp.in_order([x], value="mid"), ValueError, "mid"),
    ],
)
def test_bad_input_is_named(misuse, error, message):
    model = csp.Model()
    x, color = model.var(range(3), "x"), model.var(["red", "green"])
    with pytest.raises(error, match=message):
        misuse(model, x, color)
