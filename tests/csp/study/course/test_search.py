from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from csp import study
from tests.csp.study.course.networks import mixed_model, networks, parity_network, queens
from tests.csp.study.course.reference import Reference

INFERENCES = ["none", "forward", "arc"]
VARIABLES = ["first", "mrv", "degree", "mrv+degree"]


def tried(trace):
    return [(s.depth, s.variable, s.value) for s in trace.events if s.kind == "choose"]


def solutions(trace):
    return [step.value for step in trace.events if step.kind == "solution"]


def compared_with_the_reference(network, inference, variable, value, backjump, limit=None):
    """Returns how many choices the search made."""
    model, domains, constraints = network
    options = {"variable": variable, "value": value, "backjump": backjump, "limit": limit}
    trace = study.backtrack(model, inference=inference, **options)
    expected = Reference(domains, constraints, inference, **options)
    assert solutions(trace) == expected.solutions
    if inference == "arc" and backjump:  # whom a failure blames depends on the queue's order
        remaining = iter(expected.tried)
        assert all(choice in remaining for choice in tried(trace))
    else:
        assert tried(trace) == expected.tried
        assert sum(s.kind == "fail" and s.depth > 0 for s in trace.events) == expected.failures
    return len(tried(trace))


@pytest.mark.parametrize("inference", INFERENCES)
@settings(max_examples=20)
@given(networks, st.sampled_from([None, None, 1, 3]))
def test_every_combination_makes_the_textbooks_choices(inference, network, limit):
    for options in product(VARIABLES, ["first", "lcv"], [False, True]):
        compared_with_the_reference(network, inference, *options, limit)


@pytest.mark.parametrize("inference", INFERENCES)
def test_backjumping_agrees_with_the_textbook_where_it_saves_choices(inference):
    savings = 0
    for network in map(parity_network, range(20)):
        plain, jumping = (
            compared_with_the_reference(network, inference, "first", "first", backjump)
            for backjump in (False, True)
        )
        savings += jumping < plain
    assert savings, "these networks must exercise the jumps"


def test_eight_queens_fit_in_the_default_trace():
    counts = study.backtrack(queens(8, "all_different"), inference="forward").counts()
    assert (counts["choose"], counts["solution"]) == (1724, 92)


@pytest.mark.parametrize("style", ["all_different", "pairs", "abs", "no attack", "predicate"])
def test_the_counts_for_queens_do_not_depend_on_how_it_is_written(style):
    assert study.backtrack(queens(6, style), inference="forward").counts()["choose"] == 130
    assert study.backtrack(queens(5, style)).counts()["choose"] == 5 * (1 + 5 + 12 + 14 + 12)
    assert study.backtrack(queens(4, style), inference="arc").counts()["choose"] == 2 + 2 * 4


@pytest.mark.parametrize("inference", INFERENCES)
def test_backjumping_skips_the_choices_that_have_no_part_in_a_dead_end(inference):
    model = csp.Model()
    model.vars(3, range(2))
    a, b, c, d = model.vars(4, range(3))
    model.add(csp.all_different([a, b, c, d]))
    plain, jumping = (study.backtrack(model, inference=inference, backjump=b) for b in (0, 1))
    assert [x for _, x, _ in tried(plain) if x < 3] == [0, 1, 2, 2, 1, 2, 2] * 2
    assert [x for _, x, _ in tried(jumping) if x < 3] == [0, 1, 2]
    assert plain.ending == jumping.ending == "none"


@pytest.mark.parametrize("inference", INFERENCES)
def test_any_model_gives_its_solutions_and_can_be_replayed(inference):
    model = mixed_model()
    trace = study.backtrack(model, inference=inference, variable="mrv", value="lcv", backjump=True)
    assert sorted(solutions(trace)) == sorted(each.values for each in model.solutions())
    assert trace.ending == "all"
    assert "is_late" in study.replay(study.Trace.from_jsonl(trace.to_jsonl())).html


@pytest.mark.parametrize("inference", INFERENCES)
def test_models_with_nothing_to_search(inference):
    model = csp.Model()
    assert solutions(study.backtrack(model, inference=inference)) == [()]
    model.var(range(3))
    empty, false = model.copy(), model.copy()
    empty.var([])
    false.add(False)
    for impossible in (empty, false):
        trace = study.backtrack(impossible, inference=inference, backjump=True)
        assert (trace.ending, trace.counts()) == ("none", {"fail": 1})


@pytest.mark.parametrize("inference", INFERENCES)
def test_a_predicates_error_is_raised_only_if_no_rule_excludes_its_values(inference):
    model = csp.Model()
    x, y = model.vars(2, range(3))
    model.add(csp.predicate(lambda a, b: 2 / (a - b) > 0, [x, y]))
    with pytest.raises(ZeroDivisionError):
        study.backtrack(model, inference=inference)
    model.add(x != y)
    assert solutions(study.backtrack(model, inference=inference)) == [(1, 0), (2, 0), (2, 1)]


def test_limits_stop_the_search():
    for options in ({"limit": 0}, {"limit": 1}, {"max_events": 50}):
        trace = study.backtrack(queens(6), **options)
        assert (trace.ending, trace.truncated) == ("stopped", "max_events" in options)
        assert trace.counts()["solution"] == options.get("limit", 0)
        assert trace.counts()["choose"] == trace.counts()["unchoose"]


def test_a_search_that_outgrows_the_default_trace_gives_no_counts(monkeypatch):
    monkeypatch.setitem(study.Trace.__init__.__kwdefaults__, "max_events", 50)
    trace = study.backtrack(queens(6))
    with pytest.raises(ValueError, match="more than the 50 events"):
        trace.counts()
    assert '"truncated":true' in study.replay(trace).html


def test_a_clash_names_the_pair_that_was_tested():
    model = csp.Model()
    first, second, third = model.var([0]), model.var([1, 0]), model.var([0])
    twins = model.vars(2, [5])  # they clash too, but no search has come to them
    model.add(csp.all_different([*twins, first, second, third]))
    for inference in ("none", "forward"):
        clash, *_ = study.backtrack(model, inference=inference).clashes.values()
        assert [place for place, _ in clash] == [0, 2]


def test_options_take_the_textbooks_names_and_refuse_others():
    spelt_out = {"variable": "MRV-degree", "value": "least_constraining_value"}
    assert tried(study.backtrack(queens(5), inference="MAC", **spelt_out)) == tried(
        study.backtrack(queens(5), inference="arc", variable="mrv+degree", value="lcv")
    )
    with pytest.raises(ValueError, match="must be 'none', 'forward' or 'arc', not 'path'"):
        study.backtrack(queens(4), inference="path")


def test_a_model_that_is_too_large_is_refused():
    model = csp.Model()
    model.add(csp.all_different(model.vars(1000, range(1000))))
    with pytest.raises(csp.ModelError, match="at most 200,000 constraints"):
        study.backtrack(model)
    model.var(range(10**12), "huge")
    with pytest.raises(csp.ModelError, match="huge has over 10,000 values"):
        study.backtrack(model)
