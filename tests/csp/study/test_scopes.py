"""The rules that a trace lists, and the one that each step names."""

import pytest

import csp
from csp import study
from tests.support import replayed


def test_rules_that_share_a_name_are_told_apart():
    model = csp.Model()
    x, y, z = (model.var(range(2), name) for name in "xyz")
    model.add(x != y, z != y, name="differ")
    model.add(x != z)
    trace = study.record(model, learn=False)
    assert trace.rules == [
        ("differ", "hard", (0, 1)),
        ("differ", "hard", (2, 1)),
        ("x != z", "hard", (0, 2)),
    ]
    caused = [step for step in trace.events if step.cause]
    assert {step.rules for step in caused} == {(0,), (1,), (2,)}
    for step in caused:
        rule = trace.rules[step.rules[0]]
        assert step.cause == rule.text
        assert step.kind == "fail" or step.variable in rule.variables


def test_rules_that_arc_consistency_joins_all_act():
    model = csp.Model()
    x, y, z = (model.var(range(3), name) for name in "xyz")
    model.add(x <= y, x <= z, name="order")
    model.add(x != y, name="differ")
    model.add(x + y >= 1)
    trace = study.backtrack(model, inference="arc")
    assert {step.rules for step in trace.events if "together" in (step.cause or "")} == {(0, 2, 3)}


def test_a_soft_rule_acts_whether_it_is_kept_or_broken():
    model = csp.Model()
    x, y = model.vars(2, range(6), "x")
    model.prefer(x + y <= 2, name="small")
    model.prefer(x == y, name="same")
    model.maximize(x + y)
    trace = study.record(model, optimise=True, learn=False)
    named = {(step.cause, step.rules) for step in trace.events}
    assert {("small", (0,)), ("breaking same", (1,))} <= named


def test_soft_rules_and_objectives_are_listed_and_saved():
    model = replayed.knapsack()
    model.prefer(model.variables[0] == model.variables[1], name="together")
    trace = study.record(model, optimise=True)
    assert [rule.kind for rule in trace.rules] == ["hard", "soft", "objective"]
    assert any(2 in (step.rules or ()) for step in trace.events)
    again = study.Trace.from_jsonl(trace.to_jsonl())
    assert (again.rules, again.events) == (trace.rules, trace.events)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ('"variables": [0, 1]', '"variables": [0, "1"]', "no variable '1'"),
        ('"variables": [0, 1]', '"variables": [0, 99]', "no variable 99"),
        ('"rules": [0]', '"rules": [99]', "no rule 99"),
    ],
)
def test_a_damaged_rule_is_refused(right, wrong, said):
    text = study.record(replayed.colouring()).to_jsonl()
    with pytest.raises(ValueError, match=said):
        study.Trace.from_jsonl(text.replace(right, wrong))
