"""What people write who come from other solvers, and input that is past the stated limits."""

import functools
import itertools
import operator
import pickle
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import csp
from csp.expressions import limits


def nested(thing, depth=100_000, kind=list):
    return functools.reduce(lambda inner, _: kind([inner]), range(depth), thing)


@pytest.mark.parametrize(
    "state",
    [
        lambda b: csp.predicate(operator.ne, ["WA", "NT"]),
        lambda b: csp.predicate(operator.ne, ["x", "y"]),
        lambda b: csp.predicate(operator.ne, "xy"),
        lambda b: csp.predicate(operator.ne, (0, 1)),
        lambda b: csp.implies(b, ~csp.predicate(operator.ne, [(0, 1), "WA"])),
        lambda b: csp.count(["WA", "NT"], 1) == 1,
        lambda b: csp.count_distinct(["x", "y"]) == 2,
        lambda b: csp.all_different({"WA": 1, "NT": 2}.keys()),
    ],
)
@pytest.mark.parametrize("ask", [csp.Model.solve, csp.Model.count, csp.Model.solver])
def test_a_scope_of_names_is_refused(state, ask):
    model = csp.Model()
    model.var_dict(["WA", "NT", 0, 1, (0, 1)], range(2), "colour")
    model.var(range(2), "x"), model.var(range(2), "y")
    model.add(state(model.bool_var()))
    with pytest.raises(csp.ModelError, match="keys or names of variables"):
        ask(model)


@pytest.mark.parametrize("values", [["a", "b", "c"], [0, 1, 2]])
def test_a_row_of_givens_is_no_scope_of_names(values):
    model = csp.Model()
    cells = model.var_dict(values[:2], values)
    for row in (values[:2], list(cells.values())):
        model.add(csp.predicate(lambda a, b: a != b, row))
    assert model.count() == 6


def forgets_to_accept(a):
    if a == 1:
        return False


def yields(a):
    yield a == 1


class Forgetful(csp.Constraint):
    def holds(self, values):
        assert values[0] != 1


class ForgetfulDomain(csp.Domain):
    def bounds(self):
        return 0, 9

    def __contains__(self, value):
        if value % 2:
            return False


REFUSED = {
    "looks like keys": [
        lambda m, x: m.vars([0, 1], range(2)),
        lambda m, x: m.vars(list(range(1, 20)), range(2)),
        lambda m, x: m.array(np.arange(3), range(2)),
    ],
    "where they change": [lambda m, x: pd.Series(m.bool_array(3)).diff()],
    "None or False": [
        lambda m, x: m.var(ForgetfulDomain()),
        lambda m, x: x.is_in(ForgetfulDomain()),
        lambda m, x: csp.predicate(functools.cache(forgets_to_accept), [x]),
        lambda m, x: csp.predicate(lambda a: False if a == 1 else None, [x]),
        lambda m, x: csp.predicate(forgets_to_accept, [x]),
        lambda m, x: csp.predicate(functools.partial(forgets_to_accept), [x]),
        lambda m, x: Forgetful([x]),
    ],
    "not yield": [lambda m, x: csp.predicate(yields, [x])],
    "several truth values": [
        lambda m, x: m.solve(assume=csp.predicate(lambda a: (a > 0, a < 0), [x])),
        lambda m, x: m.solve(assume=csp.predicate(lambda a: (a > k for k in [5]), [x])),
    ],
    r"\*values": [lambda m, x: csp.predicate(lambda row: sum(row) == 1, [x, x])],
    "var_dict": [
        lambda m, x: m.vars(range(8), range(8)),
        lambda m, x: m.vars(list(range(8)), range(8)),
        lambda m, x: m.array(["a", "b"], range(8)),
        lambda m, x: m.addVariables("ab", [1]),
    ],
    r"result.solution\[x\]": [lambda m, x: m.solve()[x], lambda m, x: int(x)],
    r"csp.predicate\(": [lambda m, x: m.add(lambda a: a > 1, [x])],
    r"csp.element\(": [lambda m, x: x[0]],
    r"model.add\(": [lambda m, x: m.Add(x == 1), lambda m, x: operator.iadd(m, x == 1)],
    "name=": [lambda m, x: m.add(x == 1, "rule")],
    r"range\(low, high \+ 1\)": [lambda m, x: m.var(1, 9), lambda m, x: m.NewIntVar(1, 9, "x")],
    "no end": [lambda m, x: csp.Task(x, 1, x + 1)],
    "at, at": [
        lambda m, x: csp.routes(m.vars(2, range(2))).time_windows([[0, 1]] * 2, 0, 9).starts[1]
    ],
    "a set does not have": [
        lambda m, x: csp.table({x, x + 1}, [(0, 1)]),
        lambda m, x: csp.increasing({x, x + 1}),
        lambda m, x: csp.lex_less({x, x + 1}, [1, 1]),
        lambda m, x: csp.inverse({x, x + 1}, [0, 1]),
        lambda m, x: csp.regular({x, x + 1}, [(0, 1, 0)], 0, [0]),
    ],
    "one type": [lambda m, x: csp.all_different([m.var([0.1]), m.var([Decimal("0.1")])])],
    "2 constraints or rows, but 3": [lambda m, x: m.prefer([x == 0, x == 1], weight=[1, 2, 3])],
    "weights of shape": [lambda m, x: m.prefer(m.bool_array(2), weight=np.ones((2, 2)))],
    "at least 0": [lambda m, x: m.prefer([x == 0], weight=[-1])],
    "exponent": [
        lambda m, x: Decimal("1e-999999999") * x,
        lambda m, x: x <= Decimal("1e999999999"),
        lambda m, x: m.var([Decimal("1e-999999999")]),
        lambda m, x: m.solve(gap=Decimal("1e-999999999")),
    ],
    "10,000,000": [
        lambda m, x: m.vars(10**9, range(2)),
        lambda m, x: m.vars((10**9, 0), range(2)),
        lambda m, x: m.bool_array((10**5, 10**5)),
        lambda m, x: m.var_dict(range(10**9), range(2)),
        lambda m, x: m.set_var(range(10**9)),
        lambda m, x: m.set_var([1]) <= range(10**30),
        lambda m, x: m.var(["a", 1]).is_in(range(0, 10**12, 3)),
        lambda m, x: csp.element(range(10**9), x),
        lambda m, x: csp.all_different(range(10**9)),
        lambda m, x: csp.value_precede([x], range(10**9)),
    ],
    "nested too deeply": [
        lambda m, x: m.add(nested(x == 1)),
        lambda m, x: m.add(nested(x == 1, 2000, tuple)),
        lambda m, x: m.add((loop := []).append(loop) or loop),
        lambda m, x: m.solve(assume=nested(x == 1, 2000)),
        lambda m, x: m.hint(nested(x, 2000), 1),
        lambda m, x: m.solve().solution[nested(x, 2000)],
        lambda m, x: m.solver().possible(nested(x, 2000)),
    ],
}


@pytest.mark.parametrize(("cause", "slip"), [(c, s) for c in REFUSED for s in REFUSED[c]])
def test_a_slip_is_refused_with_its_cause(cause, slip):
    model = csp.Model()
    with pytest.raises((TypeError, ValueError, AttributeError, csp.ModelError), match=cause):
        slip(model, model.var(range(2)))


def test_an_endless_iterator_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_ITEMS", 100)
    model = csp.Model()
    x = model.var(iter(range(100)))
    for take in (model.var, x.is_in, csp.all_different, lambda keys: model.var_dict(keys, [1])):
        with pytest.raises(csp.ModelError, match="too many"):
            take(itertools.count())


def test_nesting_works_up_to_the_limits():
    model = csp.Model()
    x = model.var(range(3))
    model.add(nested(x > 0, 1000))
    model.hint(nested(x, 200), 2)
    assert model.solve(assume=nested(x > 1, 200)).solution[nested(x, 200)] == nested(2, 200)
    assert model.count() == 2


def test_a_predicate_may_answer_with_an_object_or_none():
    def matches(word):
        if word != "ab":
            return re.match("a", word)

    for function in (matches, lambda w: w == "ac" or None, lambda w: 1 if w == "ac" else None):
        model = csp.Model()
        model.add(csp.predicate(function, [model.var(["ab", "ac", "b"])]))
        assert model.count() == 1


def test_a_solution_makes_a_dictionary_and_keys_name_variables():
    model = csp.Model()
    model.var_dict(["WA", (1, 2)], ["red"])
    found = dict(model.solve().solution)
    assert {str(x): value for x, value in found.items()} == {"WA": "red", "v[1, 2]": "red"}


def test_soft_constraints_take_a_weight_each():
    def weights(constraints, weight):
        twin = model.copy()
        twin.prefer(constraints, weight=weight)
        return {str(rule.constraint): rule.weight for rule in twin.solve().solution.broken}

    model = csp.Model()
    x = model.bool_array((2, 2), "x")
    model.add(~x)
    (a, b), (c, d) = x
    names = list(map(str, (a, b, c, d)))
    for constraints, weight, wanted in [
        (x, np.array([[1, 2], [3, 4.5]]), [1, 2, 3, 4.5]),
        (x, np.array([1, 2]), [1, 2, 1, 2]),
        ([[a, b], [c, d]], [1, (2, 3)], [1, 1, 2, 3]),
        ((v for v in (a, b)), range(1, 3), [1, 2]),
        ({"p": a, "q": b}, pd.Series({"q": 5, "p": 7}), [7, 5]),
        (
            pd.DataFrame(x, columns=["p", "q"]),
            pd.DataFrame({"q": [2, 4], "p": [1, 3]}),
            [1, 2, 3, 4],
        ),
    ]:
        assert weights(constraints, weight) == dict(zip(names, wanted, strict=False))


def test_tasks_and_sets_take_hints():
    model = csp.Model()
    fixed = model.task(range(20), 3)
    long, absent = (model.task(range(20), range(1, 5), optional=True) for _ in range(2))
    team = model.set_var("abc")
    model.hint({fixed: 7, team: {"b"}})
    model.hint([long, absent], [csp.Interval(11, 4, 15), None])
    found = model.solve().solution[[fixed, long, absent, team]]
    assert found == [(7, 3, 10), (11, 4, 15), None, {"b"}]


@pytest.mark.parametrize("tenth", [Decimal("0.1"), Fraction(1, 10), np.float32(0.1)])
def test_a_tenth_equals_a_tenth_of_any_type(tenth):
    model = csp.Model()
    a, b = model.var([0.1, 0.2]), model.var([tenth, 3])
    model.add(a == b)
    assert [solution[a] for solution in model.solutions()] == [0.1]


def test_a_pickled_solution_lists_the_predicates_that_it_breaks():
    model = csp.Model()
    x = model.var([1], "x")
    model.prefer(csp.predicate(lambda v: v == 0, [x]), weight=3, name="zero")
    model.prefer(x == 1)
    solution = stored = model.solve().solution
    for _ in range(2):
        stored = pickle.loads(pickle.dumps(stored))
        assert str(stored.broken) == str(solution.broken) != "[]"
