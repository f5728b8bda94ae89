import itertools
import pickle

import numpy as np
import pytest

import csp


def names(things):
    return list(map(repr, things))


def test_a_rule_lists_its_variables_once_in_order_of_appearance():
    model = csp.Model()
    x, y, z = (model.var(range(4), name) for name in "xyz")
    bag, job = model.set_var("ab", "bag"), model.task(range(3), 2, "job", optional=True)
    model.add(z + 2 * x > y * z, csp.all_different([y + 1, x, 3]), bag.size == x, True)
    model.add(csp.predicate(lambda span: span is None, [job]))
    assert [names(rule.variables) for rule in model.rules] == [
        ["z", "x", "y"],
        ["y", "x"],
        ["bag['a']", "bag['b']", "x"],
        [],
        ["job.start", "job.present"],
    ]
    assert model.rules[0].variables[0] is z


def test_check_names_exactly_the_broken_rules():
    model = csp.Model()
    x, y, hat = model.var(range(3)), model.var(range(3)), model.var(["red", "blue"])
    model.add(x < y, name="order")
    model.add(4 // x == 2, name="half")
    model.add(csp.implies(hat == "red", y == 1), name="hat")
    model.prefer(x == 0)
    for a, b, colour in itertools.product(range(3), range(3), ["red", "blue"]):
        holds = {"order": a < b, "half": a == 2, "hat": colour == "blue" or b == 1}
        broken = model.check({x: np.int64(a), y: b, hat: colour})
        assert [rule.name for rule in broken] == [name for name in holds if not holds[name]]


def test_check_takes_a_solution_also_of_an_earlier_model_or_from_a_pickle():
    model = csp.Model()
    x = model.var(range(3), "x")
    model.add(x == 2)
    solution = model.solve().solution
    assert model.check(solution) == []
    model.add(x < 2)
    assert model.check(pickle.loads(pickle.dumps(solution))) == [model.rules[1]]


def test_check_takes_sets_and_tasks():
    model = csp.Model()
    bag, job = model.set_var(range(3), "bag"), model.task(range(5), 2, "job")
    model.add(bag.contains(job.end))
    assert model.check({bag: {2}, job: 0}) == []
    assert model.check({bag: {2}, job: (1, 2, 3)}) == model.rules
    with pytest.raises(csp.ModelError, match=r"job cannot be \(0, 1, 1\)"):
        model.check({bag: {2}, job: (0, 1, 1)})


def test_check_refuses_what_is_no_full_assignment():
    model = csp.Model()
    x, y = model.var(range(3), "x"), model.var(["red"], "y")
    for given, error, words in [
        ({x: 1}, csp.ModelError, "lacks y"),
        ({x: 3, y: "red"}, csp.ModelError, "3 is not in the domain of x, which is 0..2"),
        ({x: 1, y: ["red"]}, csp.ModelError, "is not in the domain of y"),
        ({x: 1, y: "red", csp.Model().var([1]): 1}, csp.ModelError, "another model"),
        ({"x": 1, "y": "red"}, TypeError, "are variables, not 'x'"),
        (model.solve(), TypeError, "check takes a solution"),
    ]:
        with pytest.raises(error, match=words):
            model.check(given)
