"""The constraint graph that a replay carries."""

import itertools
import json
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from csp import study
from csp.study.graph import constraint_graph


def graph_of(count, scopes):
    model = csp.Model()
    xs = model.vars(count, range(2), "x")
    model.add(sum(xs[i] for i in scope) <= 1 for scope in scopes)
    return constraint_graph(study.record(model, max_events=0), is_demanded=False)


def test_short_rules_share_a_part_and_each_longer_one_has_a_square():
    graph = graph_of(4, [(0, 1), (1, 0), (2,), (0, 1, 2), (0, 1, 2)])
    assert graph["parts"] == [((0, 1, 2), [3]), ((0, 1, 2), [4]), ((0, 1), [0, 1]), ((2,), [2])]
    assert len(graph["places"]) == 4 + 2


def test_variables_that_all_constrain_each_other_stand_in_a_ring():
    places = graph_of(8, itertools.combinations(range(8), 2))["places"]
    sides = [math.dist(a, b) for a, b in itertools.pairwise([*places, places[0]])]
    assert sides == pytest.approx([math.tan(math.pi / 8)] * 8, abs=0.01)


@settings(max_examples=25)
@given(st.lists(st.sets(st.integers(0, 5), min_size=1), min_size=1, max_size=6))
def test_every_node_has_a_place_in_the_unit_square(scopes):
    count = max(map(max, scopes)) + 1
    places = graph_of(count, scopes)["places"]
    assert len(places) == count + sum(len(scope) > 2 for scope in scopes)
    assert all(0 <= each <= 1 for place in json.loads(json.dumps(places)) for each in place)


@pytest.mark.parametrize(
    ("count", "scopes", "said"),
    [(51, [(0, 1)], "51 variables"), (7, [range(7)] * 86, "602 lines"), (2, [], "no rule")],
)
def test_a_model_that_cannot_be_drawn_says_why(count, scopes, said):
    assert said in graph_of(count, scopes)["refusal"]


def test_a_stored_trace_without_rules_is_still_replayed():
    trace = study.Trace.from_jsonl((Path(__file__).parent / "version_1.jsonl").read_text("utf-8"))
    assert "lists no rule" in study.replay(trace, graph=True).html


def test_a_picture_and_the_graph_exclude_each_other():
    with pytest.raises(ValueError, match="picture"):
        study.replay(csp.Model(), picture=study.Picture(""), graph=True)
