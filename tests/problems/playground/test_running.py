"""What the playground reports of a program."""

import pytest

import csp
from csp import study
from problems.playground.running import run_program

MODEL = "import csp\nm = csp.Model()\nx, y = m.vars(2, range(3), 'cell')\nm.add(x != y)\n"
METHOD = '''"""My solver."""
from __future__ import annotations
class Solver:
    def go(self, path):
        for _ in range(2 * (len(path) < 2)):
            path.append(1)
            self.go(path)
            path.pop()
Solver().go([])'''
CRASHING = '''"""Bits."""
def fill(bits, left=2):
    print("0123"[len(bits)])
    for bit in (0, 1) if left else ():
        bits.append(bit)
        fill(bits, left - 1)
def power(n): return 2 * power(n - 1) if n else 1
fill([])
from csp import study'''
CAUGHT = """from contextlib import suppress
from csp import study
@study.mirrored
def go(path, is_sloppy):
    for bit in (0, 1) * (len(path) < 2):
        path.append(bit)
        go(path, is_sloppy)
        if not is_sloppy:
            path.pop()
for is_sloppy in (True, False):
    with suppress(Exception):
        go([], is_sloppy)"""
COUNTING = """from csp import study
class Counting(csp.Propagator):
    calls = 0
    def propagate(self, store):
        self.calls += 1
        return True
class Counted(csp.Constraint):
    def holds(self, values):
        return True
    def propagators(self, builder):
        yield Counting(builder.vars(self.scope))
m.add(Counted([x, y]))
"""


@pytest.mark.parametrize(
    "ending",
    ["", "m.solve()", "m.count()", "list(m.solutions(limit=2))", "m.maximize(x); m.solve()"],
)
def test_a_model_is_audited_and_replayed_unasked(ending):
    solve = csp.Model.solve
    report = run_program(MODEL + ending)
    assert report["audit"]["verdict"] == "passed"
    assert "cell[0]" in report["replay"]
    assert csp.Model.solve is solve


def test_the_replay_is_of_the_model_as_it_was_searched():
    report = run_program(MODEL + "m.count()\nm.var(range(2), 'latecomer')")
    assert "latecomer" not in report["replay"]


def test_a_page_that_the_program_made_is_the_one_shown():
    report = run_program(MODEL + "from csp import study\nstudy.replay(m, title='My own title')")
    assert "My own title" in report["replay"]


def test_the_offered_line_makes_a_method_audited_and_the_next_run_starts_afresh():
    mended = run_program(METHOD)["offer"]["source"]
    report = run_program(mended)
    assert report["audit"]["verdict"] == "passed"
    assert "path.append(1)" in report["replay"]
    assert run_program(mended.replace("path.pop()", "pass"))["audit"]["verdict"] == "failed"
    assert run_program("pass").keys() == {"audit", "note"}


def test_the_offer_is_for_the_search_even_if_that_ends_in_an_error():
    report = run_program(CRASHING)
    assert "IndexError" in report["error"]["text"]
    assert report["offer"]["label"] == "Audit fill() and replay it"
    mended = report["offer"]["source"]
    assert mended.startswith('"""Bits."""\nfrom csp import study\n')
    assert "did not restore bits" in run_program(mended)["audit"]["text"]
    assert "never ran" in run_program(mended.replace("fill([])", ""))["audit"]["text"]


LEETCODE = """class Solution:
    def subsets(self, nums: List[int]) -> List[List[int]]:
        found, path = [], []
        def go(start: Index):
            found.append(path[:])
            for i in range(start, len(nums)):
                path.append(nums[i])
                go(i + 1)
                path.pop()
        go(0)
        return found"""
VISITING = """from csp import study
@study.mirrored(
    ignore="other")
def visit(node, seen):
    seen.add(node)
    for other in range(3):
        if other not in seen:
            visit(other, seen)
visit(0, set())"""


def test_a_class_that_nothing_calls_gets_a_call(capsys):
    report = run_program(source := run_program(LEETCODE)["offer"]["source"])
    assert report["audit"]["verdict"] == "passed"
    assert "each change to path was undone" in report["audit"]["text"]
    assert "[1, 2, 3], [1, 3]" in capsys.readouterr().out
    uncalled = source[: source.index("print(")]
    assert run_program(uncalled)["offer"]["label"] == "Call Solution().subsets()"
    assert run_program(source.replace("path.pop()", "pass"))["audit"]["line"] == 9


def test_a_decorator_on_the_outer_method_checks_nothing_and_the_helper_is_offered():
    source = LEETCODE.replace("    def subsets", "    @study.mirrored\n    def subsets")
    report = run_program(f"from csp import study\n{source}\nSolution().subsets([1, 2])")
    assert report["audit"]["verdict"] == "unchecked"
    assert run_program(report["offer"]["source"])["audit"]["verdict"] == "passed"


def test_a_question_has_a_button_for_each_answer():
    report = run_program(VISITING)
    assert (report["audit"]["verdict"], report["audit"]["line"]) == ("question", 5)
    yes, no = (run_program(each["source"])["audit"] for each in report["answers"])
    assert "ignored: seen" in yes["text"]
    assert no["verdict"] == "failed"


def test_a_failed_audit_is_reported_though_it_was_caught_and_a_later_one_passed():
    report = run_program(CAUGHT)
    assert report["audit"]["verdict"] == "failed"
    assert "is_sloppy=True" in report["log"]
    assert run_program(CAUGHT.replace("True, ", "False, "))["audit"]["verdict"] == "passed"


@pytest.mark.parametrize(
    "ending",
    [
        "m.solve(assume=(each == 1 for each in (x, y)))",
        "m.solver().solve(assume=[x == 1, y == 1])",
        "s = m.solver(); s.add(x == y); s.solve()",
    ],
)
def test_the_replay_answers_the_question_that_the_program_asked(ending, monkeypatch):
    traces, replay = [], study.replay
    monkeypatch.setattr(
        study, "replay", lambda trace, **options: traces.append(trace) or replay(trace, **options)
    )
    run_program(MODEL + "m.solve()")
    run_program(MODEL + ending)
    assert [trace.counts()["solution"] for trace in traces] == [1, 0]


def test_the_audit_of_a_model_ignores_what_the_programs_own_audit_does():
    assert "Counting.calls" in run_program(MODEL + COUNTING + "m.count()")["audit"]["text"]
    ending = "m.count(hooks=[study.Audit(ignore=['calls'])])"
    assert run_program(MODEL + COUNTING + ending)["audit"]["verdict"] == "passed"


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("if 1:\r\nx = 1", 2, "IndentationError"),
        (MODEL + "m.solve(time_limit='soon')", 5, "time_limit"),
        ("\nn = input()", 2, "cannot ask for input"),
        ("import no_such_thing", 1, "no module named 'no_such_thing'"),
        ("@study.mirrored\ndef f(): pass", 1, "Begin the program with: from csp import study"),
        ("raise SystemExit('why')", 1, "why"),
    ],
)
def test_an_error_has_the_programs_own_line(source, line, message):
    error = run_program(source)["error"]
    assert (error["line"], message in error["text"]) == (line, True)
    assert "noticing.py" not in error["traceback"]


def test_a_search_is_replayed_though_the_program_fails_after_it():
    report = run_program(MODEL + "m.add(x == y)\nprint(m.solve().solution[x])")
    assert report["error"]["line"] == 6
    assert '"ending":"none"' in report["replay"]
