import itertools
import json
import random
import re
import threading
from pathlib import Path

import pytest

import csp
from csp import study
from csp.study import Step, Trace
from csp.study.clashes import crowded
from csp.study.wording import Wording
from problems import nqueens
from tests.support import replayed
from tests.support.models import queens

VERSION_1 = Path(__file__).with_name("version_1.jsonl").read_text("utf-8")
OUTFITS = """\
choose hat == 'red'
|  prune coat != 'red' (contrast)
|  explore
|  solution hat='red', coat='blue'
un-choose hat == 'red'
choose hat != 'red'
|  prune coat != 'blue' (contrast)
|  explore
|  solution hat='blue', coat='red'
un-choose hat != 'red'"""


def outfits(name="hat", colours=("red", "blue"), rule="contrast", **options):
    model = csp.Model()
    hat, coat = model.var(colours, name), model.var(colours, "coat")
    model.add(hat != coat, name=rule)
    return study.record(model, brancher=csp.in_order([hat, coat]), **options)


def assert_nested(trace):
    path = []
    for step in trace.events:
        if step.kind == "choose":
            path.append(step.text)
        assert step.depth == len(path)
        if step.kind == "unchoose":
            assert path.pop() == step.text
    assert path == []


def assert_round_trips(trace):
    again = Trace.from_jsonl(trace.to_jsonl())
    for name in ("events", "variables", "state", "truncated", "max_events"):
        assert getattr(again, name) == getattr(trace, name)
    for name in ("ending", "goals", "clashes", "objectives", "bounds"):
        assert getattr(again, name) == getattr(trace, name)


def assert_removals_lead_to_the_solutions(trace):
    """Taking `removed` away, step by step, leaves just the values of each solution."""
    levels = [[set(each.values) for each in trace.variables]]
    for step in trace.events:
        if step.kind == "choose":
            levels.append([set(values) for values in levels[-1]])
        if step.kind in ("choose", "prune") and step.variable is not None:
            assert levels[-1][step.variable] >= set(step.removed)
            levels[-1][step.variable] -= set(step.removed)
        elif step.kind == "solution":
            assert levels[-1] == [{value} for value in step.value]
        elif step.kind == "unchoose":
            levels.pop()


def test_the_log_lines_each_choose_up_with_its_unchoose():
    assert str(outfits()) == OUTFITS


def test_four_queens():
    trace = nqueens.record(4)
    assert trace.counts() == {
        "choose": 60,
        "fail": 44,
        "explore": 16,
        "solution": 2,
        "unchoose": 60,
    }
    boards = [step.value for step in trace.events if step.kind == "solution"]
    assert boards == [(1, 3, 0, 2), (2, 0, 3, 1)]
    assert {s.cause for s in trace.events if s.kind == "fail"} == {"no queen attacks another"}
    second = [step for step in trace.events if step.kind == "explore"][1]  # (0, 0) and (1, 2)
    lines = [second.state[f"Sets.{name}"] for name in ("columns", "falling", "rising")]
    assert lines == [[0, 2], [-1, 0], [0, 3]]


@pytest.mark.parametrize("method", nqueens.METHODS)
def test_every_method_gives_a_trace_that_can_be_replayed(method):
    trace = nqueens.record(5, method=method)
    assert trace.counts()["solution"] == 10
    assert_nested(trace)
    assert_round_trips(trace)
    assert_removals_lead_to_the_solutions(trace)


@pytest.mark.parametrize("value", ["min", "max", "split", "each"])
def test_labels_of_any_type_under_any_way_of_branching(value):
    model = csp.Model()
    xs = [*model.vars(2, ["a", None, (1, 2), 2.5, 7]), model.bool_var()]
    model.add(xs[0] != xs[1])
    trace = study.record(model, brancher=csp.in_order(xs, value=value))
    assert set(trace.variables[0].values) == {"a", "None", "(1, 2)", "2.5", 7}
    assert trace.counts()["solution"] == 5 * 4 * 2
    assert_round_trips(trace)
    assert_removals_lead_to_the_solutions(trace)


class Thousands(csp.Domain):
    def bounds(self):
        return 0, 10**12

    def __contains__(self, value):
        return value % 1000 == 0


@pytest.mark.parametrize(("values", "second"), [(range(10**12 + 1), 1), (Thousands(), 1000)])
def test_huge_and_lazy_domains_are_not_listed(values, second):
    model = csp.Model()
    x = model.var(values, "x")
    trace = study.record(model, brancher=csp.in_order([x]), limit=2)
    assert trace.variables == [("x", None, 0, 10**12)]
    assert trace.events[0] == Step("choose", 1, "x == 0", 0, 0, removed=None)
    assert [s.value for s in trace.events if s.kind == "solution"] == [(0,), (second,)]
    assert not trace.truncated
    assert_nested(trace)
    assert_round_trips(trace)


@pytest.mark.parametrize("lns", [False, True])
def test_optimising_with_restarts(lns):
    model = csp.Model()
    marks = model.vars(5, range(16))
    model.add(marks[0] == 0, csp.increasing(marks, strict=True))
    model.add(csp.all_different(b - a for i, b in enumerate(marks) for a in marks[:i]))
    model.minimize(marks[-1])
    stats = model.solve(hooks=[trace := Trace()], restarts=1, lns=lns).stats
    assert stats.restarts > 0
    assert [s.value for s in trace.events if s.kind == "solution"][-1][-1] == 11
    assert_nested(trace)
    assert_round_trips(trace)
    assert_removals_lead_to_the_solutions(trace)
    assert trace.to_mermaid().count("-->") == trace.counts()["choose"]


def test_tasks_branch_on_helpers():
    model = csp.Model()
    model.add(csp.no_overlap([model.task(range(5), 2) for _ in range(3)]))
    trace = study.record(model)
    assert trace.counts()["solution"] == 6
    assert_round_trips(trace)
    assert_removals_lead_to_the_solutions(trace)


@pytest.mark.parametrize("values", [range(2), []])
def test_a_model_that_fails_before_any_choice(values):
    model = csp.Model()
    model.add(model.var(values) > 5)
    trace = study.record(model)
    assert trace.counts()["solution"] == 0
    assert 'n0["start ✗"]:::dead' in trace.to_mermaid()
    assert_round_trips(trace)


def test_every_cap_keeps_a_balanced_beginning_and_says_so():
    whole = outfits(colours="abc")
    for cap in range(len(whole.events) + 2):
        trace = outfits(colours="abc", max_events=cap)
        assert len(trace.events) <= cap
        assert trace.truncated == (cap < len(whole.events))
        for text in (str(trace), trace.to_mermaid()):
            assert (f"cut short at the limit of {cap} events" in text) == trace.truncated
        assert ":::dead" not in trace.to_mermaid()  # this model has no dead end
        kept = [step for step in trace.events if step.kind != "unchoose"]
        assert kept == [step for step in whole.events if step.kind != "unchoose"][: len(kept)]
        assert_nested(trace)
        assert_round_trips(trace)


def test_a_full_trace_ends_record_but_not_a_search_that_it_only_watches():
    model = csp.Model()
    model.vars(50, range(10))
    assert study.record(model, max_events=200).truncated
    assert len(nqueens.solve(6, hooks=[trace := Trace(max_events=10)])) == 4
    assert trace.truncated


def test_misuse_is_refused():
    with pytest.raises(ValueError, match="at least 0"):
        Trace(max_events=-1)
    with pytest.raises(ValueError, match="one search"):
        nqueens.solve(4, hooks=[nqueens.record(4)])


@pytest.mark.parametrize(("method", "nodes", "dead"), [("sets", 60, 44), ("bitmask", 16, 4)])
def test_mermaid_marks_dead_ends_and_solutions(method, nodes, dead):
    chart = nqueens.record(4, method=method).to_mermaid()
    assert [chart.count(mark) for mark in ("-->", ":::dead", ":::solution")] == [nodes, dead, 2]


@pytest.mark.parametrize(
    "name",
    [
        'a"] --> b["',
        "<img src=x onerror=alert(1)>",
        "`**bold**` _it_ $$x$$",
        "two\nlines\r\u2028\x1b[2J",
        "%%{init: {}}%% #35; &amp; \\",
        "fa:fa-car 王后",
        "1. www.example.com",
        "- item",
    ],
)
def test_any_name_stays_text(name):
    trace = outfits(name, rule=name)
    lines = trace.to_mermaid().splitlines()
    assert len(lines) == len(outfits().to_mermaid().splitlines())
    label = re.fullmatch(r' *n1\["(.*) ✓"\]:::solution', lines[2])[1]
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == f"{name} == 'red'"
    assert not set(re.sub(r"#\d+;", "", label)) & set('"<>`*_$%&#;:\\.-')
    assert [line.isprintable() for line in str(trace).split("\n")] == [True] * 10
    assert_round_trips(trace)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace('{"kind"', '{"note": 1, "kind"').rstrip(),
    ],
)
def test_a_file_of_version_1_keeps_opening(resave):
    trace = Trace.from_jsonl(resave(VERSION_1))
    assert str(trace) == OUTFITS
    assert trace.variables[1] == ("coat", ("red", "blue"), "red", "blue")
    assert trace.events[1] == Step("prune", 1, "coat != 'red'", 1, "red", ("red",), "contrast")


def test_a_failure_at_the_root_is_a_line_but_version_1_has_it_in_the_header():
    stored = Path(__file__).with_name("version_1_refuted.jsonl").read_text("utf-8")
    trace = Trace.from_jsonl(stored)
    assert (trace.ending, trace.events[-1].kind, trace.events[-1].depth) == ("none", "fail", 0)
    header, *steps = map(json.loads, trace.to_jsonl().splitlines())
    assert "refutation" not in header
    assert steps[-1] == json.loads(stored.splitlines()[0])["refutation"]
    assert_round_trips(trace)


def test_a_line_separator_inside_a_string_does_not_end_the_line():
    trace = outfits("a\u2028b")
    lines = [json.dumps(json.loads(x), ensure_ascii=False) for x in trace.to_jsonl().splitlines()]
    assert Trace.from_jsonl("\n".join(lines)).events == trace.events


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (VERSION_1, " \n", "it is empty"),
        (VERSION_1, "[" * 100_000, "line 1 "),
        ("unchoose-trace", "other", "line 1 .* not a header"),
        ('"version": 1', '"version": 3', "version 3 needs a newer"),
        ('"events": 10', '"events": 11', "should hold 11 events, but holds 10"),
        ('"truncated": false', '"truncated": "no"', "\"truncated\" cannot be 'no'"),
        ('{"kind": "prune"', '{kind: "prune"', "line 3 .* not JSON"),
        ('"kind": "prune"', '"kind": "jump"', "line 3 .* no kind of event 'jump'"),
        ('"kind": "choose"', '"kind": "unchoose"', "line 2 .* no choice is open"),
        ('"depth": 1', '"depth": 2', "line 2 .* depth should be 1, not 2"),
        ('"depth": 1, ', "", 'line 2 .* "depth" is missing'),
        ('"variable": 1', '"variable": 2', "line 3 .* no variable 2"),
        ('"variable": 1', '"clash": [[2, "x"]]', 'line 3 .* "clash" cannot hold'),
        ('"variable": 1', '"objective": [1]', "line 3 .* one value for each of the goals"),
        ('"events"', '"ending": "soon", "events"', "line 1 .* no ending 'soon'"),
        ('"events"', '"bounds": [1], "events"', 'line 1 .* "bounds" cannot hold'),
        ('"events"', '"refutation": {}, "events"', 'refutation .* "kind" is missing'),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_is_refused_with_the_line_and_the_cause(old, new, message):
    with pytest.raises(ValueError, match=message):
        Trace.from_jsonl(VERSION_1.replace(old, new, 1))


def test_a_path_is_not_the_text():
    with pytest.raises(TypeError, match="the text of a trace"):
        Trace.from_jsonl(Path("trace.jsonl"))


def jumping_back(**options):
    """Whatever `idle` is, `hard` leaves three pigeons two holes."""
    model = csp.Model()
    hard, idle = model.var(range(2), "hard"), model.var(range(2), "idle")
    a, b, c = (model.var(range(3), name) for name in "abc")
    model.add(csp.all_different([a, b, c], strength="value"), name="apart")
    model.add(((hard == 1) | (x <= 1) for x in (a, b, c)), name="two holes")
    return study.record(model, brancher=csp.in_order([hard, idle, a]), learn=True, **options)


def test_the_log_and_the_chart_show_what_was_learned():
    trace = jumping_back(limit=1)
    lines = str(trace).splitlines()
    first = [step.kind for step in trace.events].index("learn")
    assert lines[first - 1 : first + 4] == [
        "|  |  |  fail (apart)",
        "|  |  |  learn not (a == 0 and c <= 1 and b <= 1)",
        "|  |  un-choose a == 0",
        "|  un-choose idle == 0",
        "|  prune a != 0 (an earlier failure)",
    ]
    assert trace.events[first].value == ("a == 0", "c <= 1", "b <= 1")
    chart = trace.to_mermaid()
    assert chart.count(":::learned") == trace.counts()["learn"] == 2
    assert trace.counts()["fail"] == 2  # the second came with no choice, after the jump
    assert "n3 -.- l" in chart


def test_a_trace_with_backjumps_can_be_replayed_and_cut_anywhere():
    whole = nqueens.record(7, method="global", learn=True)
    assert whole.counts()["solution"] == 40
    assert whole.counts()["learn"] > 0
    for trace in (whole, *(jumping_back(max_events=cap) for cap in range(40))):
        assert_nested(trace)
        assert_round_trips(trace)
        assert_removals_lead_to_the_solutions(trace)
    with pytest.raises(ValueError, match='only the method "global" can learn'):
        nqueens.record(4, learn=True)


def test_cells_are_recorded_after_a_backjump():
    class Sizes(csp.Propagator):
        def __init__(self, xs):
            super().__init__(xs)
            self.xs, self.total = xs, csp.Cell(0)

        def propagate(self, store):
            store.set(self.total, sum(x.size() for x in self.xs))
            return True

    class Watched(csp.Constraint):
        def holds(self, values):
            return True

        def propagators(self, builder):
            yield Sizes(builder.vars(self.scope))

    model, q = queens(6)
    model.add(Watched(q))
    model.count(hooks=[trace := Trace(), audit := study.Audit()], learn=True)
    assert audit.made == audit.undone > 0
    levels, checked = [(36, 36)], 0  # the values that are left, and what the cell last said
    for step, before in zip(trace.events[1:], trace.events, strict=False):
        if before.kind == "choose":
            levels.append(levels[-1])
        left, said = levels.pop()
        if before.kind != "unchoose":
            said = before.state["Sizes.total"] if before.state else said
            levels.append((left - len(before.removed or ()), said))
        if step.kind == "choose" and before.kind == "prune":
            assert levels[-1][0] == levels[-1][1]
            checked += 1
    assert checked


@pytest.mark.parametrize(
    ("model", "options", "ending"),
    [
        (replayed.knapsack(), {}, "all"),
        (replayed.knapsack(), {"limit": 1}, "stopped"),
        (replayed.knapsack(), {"optimise": True}, "optimum"),
        (replayed.knapsack(), {"optimise": True, "limit": 1}, "stopped"),
        (replayed.knapsack(), {"optimise": True, "limit": 0}, "stopped"),
        (replayed.knapsack("both"), {"optimise": True, "max_events": 70}, "stopped"),
        (replayed.colouring(), {"optimise": True}, "none"),
        (replayed.cycle(), {}, "none"),
    ],
)
def test_the_ending(model, options, ending):
    trace = study.record(model, **options)
    assert trace.ending == ending
    assert trace.counts()["solution"] == options.get("limit", trace.counts()["solution"])
    assert_nested(trace)
    assert_round_trips(trace)


def test_a_search_that_ends_early_is_stopped():
    stop, traces = threading.Event(), [Trace() for _ in range(4)]
    replayed.knapsack("both").solve(hooks=traces[:1], stop=stop, on_bound=lambda _: stop.set())
    replayed.knapsack().solve(hooks=traces[1:2], gap=10)
    queens(4)[0].solve(hooks=traces[2:3])
    next(queens(4)[0].solutions(hooks=traces[3:]))
    for trace in traces:
        assert trace.ending == "stopped"
        assert_nested(trace)


@pytest.mark.parametrize("aim", ["worth", "thirds", "both"])
@pytest.mark.parametrize("learn", [False, True])
def test_an_optimisation_is_recorded_in_the_users_units(aim, learn):
    def score(bag):
        worth = replayed.total(replayed.WORTHS, bag)
        return {"worth": (worth,), "thirds": (worth / 3,), "both": (sum(bag), worth)}[aim]

    def numbers(texts):
        return tuple(float(a) / int(b or 1) for a, _, b in (str(x).partition("/") for x in texts))

    bags = itertools.product((0, 1), repeat=5)
    best = max(score(b) for b in bags if replayed.total(replayed.WEIGHTS, b) <= replayed.CAPACITY)
    trace = study.record(replayed.knapsack(aim), optimise=True, learn=learn)
    found = [score(step.value) for step in trace.events if step.kind == "solution"]
    bounds = list(map(numbers, trace.bounds.values()))
    assert list(map(numbers, trace.objectives.values())) == found == sorted(set(found))
    assert found[-1] == bounds[-1] == min(bounds) == best
    assert_nested(trace)
    assert_round_trips(trace)
    assert_removals_lead_to_the_solutions(trace)


@pytest.mark.parametrize("optimise", [False, True])
def test_each_nogood_is_true_as_it_is_written(optimise):
    """Its text is Python about the model's variables, so it can be put to every solution."""
    model = replayed.logic()
    brancher = csp.in_order(model.variables, value="max")
    trace = study.record(model, brancher=brancher, learn=True, optimise=optimise)
    solutions = {
        x: x[0] * x[1] - 2 * x[2] + max(x[3:])
        for x in itertools.product(range(4), repeat=5)
        if all(x[i] + x[i + 1] == 3 or x[i] * x[i + 2] >= 4 for i in range(3))
        and x.count(2) + abs(x[0] - x[4]) == 3
        and len({x[i] + x[i + 1] for i in range(3)}) == 3
    }
    assert trace.counts()["learn"]
    best = 99
    for place, step in enumerate(trace.events):
        (best,) = trace.objectives.get(place, (best,))
        for x, cost in solutions.items() if step.kind == "learn" else ():
            names = {"x": x, "cost": cost, "maximum": max}
            assert cost >= best or eval(step.text.replace("the objective", "cost"), names)


def test_every_failure_is_recorded_with_values_that_break_its_constraint():
    trace = Trace()
    stats = replayed.colouring().solve(hooks=[trace], learn=True).stats
    assert trace.counts()["fail"] == len(trace.clashes) == stats.failures
    assert trace.events[-1][:2] == ("fail", 0)
    for place, clash in trace.clashes.items():
        names, colours = zip(*(left.split(" is ") for _, left in clash), strict=True)
        assert "-".join(names) == trace.events[place].cause
        assert colours[0] == colours[1]


def test_a_limit_before_the_start_is_a_stop():
    replayed.knapsack().solve(hooks=[trace := Trace()], time_limit=0)
    assert (trace.events, trace.ending) == ([], "stopped")


def test_a_cycle_is_not_blamed_on_one_link_that_could_hold():
    last = study.record(replayed.cycle(10**6)).events[-1]
    assert re.fullmatch("a cycle through “[xyz] < [xyz]”", last.cause)


def test_what_a_chosen_wish_means_is_not_put_down_to_the_objective():
    events = study.record(replayed.wishes(), optimise=True).events
    pairs = [(a, b) for a, b in itertools.pairwise(events) if a.kind == "choose"]
    assert {b.cause for a, b in pairs if b.kind == "prune" and a.text == b.text} == {
        "the choice itself"
    }


def test_a_failing_objective_says_what_is_asked_of_it():
    model = csp.Model()
    x, y = model.var(range(3), "x"), model.var(range(3), "y")
    model.add(y == 0)
    model.minimize(x // y)
    (clash,) = study.record(model, optimise=True).clashes.values()
    assert [left for _, left in clash] == ["y is 0", "the objective must be between 0 and 2"]


def test_loads_and_times_along_routes_are_named_by_stop_and_in_the_users_units():
    model = csp.Model()
    fleet = csp.routes(model.var_dict(["yard", "mill"], ["yard", "mill"], "next"), depot="yard")
    model.add(fleet.capacity({"mill": 1.5}, 9))
    model.add(fleet.time_windows([[0, 2], [2, 0]], [0, 0], [20, 9]))
    trace = study.record(model, limit=1)
    chosen = {step.text for step in trace.events if step.kind == "choose"}
    assert chosen == {"2*max_load['mill'] == 3", "time['mill'] == 2"}


def test_the_unnamed_parts_of_a_constraint_are_told_apart():
    class Room(csp.Constraint):
        def holds(self, values):
            return True

        def propagators(self, builder):
            first, second = (builder.helper(builder.new_var(0, 9)) for _ in range(2))
            yield first + second >= self.scope[0]

    model = csp.Model()
    model.add(Room([model.var(range(3, 5))]), name="load")
    model.solve(hooks=[trace := Trace()])
    chosen = [step.text for step in trace.events if step.kind == "choose"]
    parts = [text.split(" == ")[0] for text in chosen if "of “load”" in text]
    assert len(set(parts)) == len(parts) > 1


def test_the_chart_of_an_optimisation_marks_only_failures_as_dead_ends():
    trace = study.record(replayed.knapsack("both"), optimise=True, learn=False)
    leaves = [a.kind for a, b in itertools.pairwise(trace.events) if b.kind == "unchoose"]
    assert "explore" in leaves
    failed = [step for step in trace.events if step.kind == "fail" and step.text]
    assert trace.to_mermaid().count(":::dead") == len(failed)


def test_a_crowd_is_found_exactly_when_there_is_one():
    draw = random.Random(1)
    for _ in range(200):
        pools = {i: set(draw.sample(range(5), draw.randint(1, 3))) for i in range(4)}
        crowd = crowded(pools)
        assert bool(crowd) == all(len(set(each)) < 4 for each in itertools.product(*pools.values()))
        assert not crowd or len(set().union(*map(pools.get, crowd))) < len(crowd)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("stove >= True", "stove is True"),
        ("stove != True", "stove is False"),
        ("a in b in ('green',)", "a in b is green"),
        ("a in b not in ('x, y', 3)", "a in b is not x, y or 3"),
        ('a in b == "it\'s"', "a in b is it's"),
        ("a in b in ('a', \"it's\")", "a in b is a or it's"),
        ("spot != (0, 1)", "spot is not (0, 1)"),
        ("the objective >= 7/2", "the objective is at least 7/2"),
        ("stove <= other", "stove <= other"),
    ],
)
def test_plain_words(text, words):
    variables = [study.Declared("stove", None, False, True), study.Declared("a in b", None, 0, 0)]
    variables.append(study.Declared("spot", ("(0, 1)",), "(0, 1)", "(0, 1)"))
    assert Wording(variables)(text) == words


@pytest.mark.parametrize("name", ["x", "long" * 100])
def test_a_chart_is_cut_to_what_mermaid_draws(name):
    model = csp.Model()
    model.vars(2, range(17), name)
    trace = study.record(model)
    chart = trace.to_mermaid()
    edges = chart.count("-->")
    assert 100 < edges <= 500
    assert len(chart) <= 50_000
    assert f"limits, at {edges} of {trace.counts()['choose']} choices" in chart


def test_members_of_an_enum_go_by_their_names():
    trace = study.record(replayed.roster(), optimise=True)
    assert trace.variables[0].values == ("DAY", "NIGHT", "OFF")
    assert "Shift" not in trace.to_jsonl()


def test_a_broken_nogood_is_given_whole():
    trace = study.record(replayed.packing(), optimise=True, learn=True, max_events=4000)
    words, learned, broken = Wording(trace.variables), [], 0
    for place, step in enumerate(trace.events):
        if step.kind == "learn":
            learned.append(set(map(words, step.value)))
        if step.kind == "fail" and step.cause == "an earlier failure":
            assert {part for _, part in trace.clashes[place]} in learned
            broken += 1
    assert broken


def test_reasons_restarts_and_gaps_survive_a_file():
    model = replayed.roster()
    model.var(range(0, 5000, 2), "even")
    trace = study.record(model, optimise=True)
    read = Trace.from_jsonl(trace.to_jsonl())
    assert (read.events, read.gapped) == (trace.events, (9,))
    restarted = [at for at, step in enumerate(read.events) if step.cause == "a restart"]
    assert {read.events[at].kind for at in restarted} == {"unchoose"}
