"""`objectiveBound` and the log of `fzn-unchoose` speak of the file's own objective."""

import re
from itertools import takewhile

import pytest

from csp.engine.errors import LimitReached
from csp.solve.findings import PROOF
from csp.solve.optimise import search_anew
from tests.support.flatzinc import COMPLETE

# Presolve makes the objective a view of y, whose range is 2..9.
SCALED = """
var 0..9: x :: output_var; var 0..9: y :: output_var; var -999..999: cost :: output_var;
constraint int_lin_le([-1, -2], [x, y], -13);
constraint int_lin_eq([{scale}, -1], [y, cost], -100);
solve {goal} cost;
"""
CASES = [
    (scale, goal, pick(100 + scale * y for y in (2, 9)))
    for scale in (1, 7, -7)
    for goal, pick in (("minimize", min), ("maximize", max))
]


def statistics(output):
    return {name: int(value) for name, value in re.findall(r"(objective\w*)=(-?\d+)", output)}


@pytest.mark.parametrize(("scale", "goal", "best"), CASES)
def test_at_the_optimum_it_is_the_objective(solver, scale, goal, best):
    output = solver.output(SCALED.format(scale=scale, goal=goal), "-s", "-v")
    assert statistics(output) == {"objective": best, "objectiveBound": best}
    *_, found, last = (line for line in solver.warnings.splitlines() if "bound:" not in line)
    assert re.search(rf"solution: +objective {best}  .*by \w", found)
    assert last.endswith(f"optimal:   objective {best}  bound {best}  gap 0.00%")


@pytest.mark.parametrize("slack", [0, 1])
@pytest.mark.parametrize(("scale", "goal", "best"), CASES)
def test_before_the_proof_it_has_the_scale_of_the_file(
    solver, monkeypatch, scale, goal, best, slack
):
    def cut_short(problem, options, monitor):
        findings = takewhile(lambda each: each is not PROOF, search_anew(problem, options, monitor))
        last = [each for each in findings if each.solution][-1]
        yield last._replace(lower_bound=last.cost - slack)
        monitor.clock.time_limit = 0
        raise LimitReached

    monkeypatch.setattr("csp.flatzinc.answering.search_anew", cut_short)
    output = solver.output(SCALED.format(scale=scale, goal=goal), "-s")
    step = abs(scale) if goal == "maximize" else -abs(scale)
    assert statistics(output) == {"objective": best, "objectiveBound": best + slack * step}
    assert (COMPLETE in output) == (slack == 0)


def test_workers_keep_the_scale(solver):
    output = solver.output(SCALED.format(scale=-7, goal="maximize"), "-s", "-v", "-p", "2")
    assert statistics(output) == {"objective": 86, "objectiveBound": 86}
    assert re.search("solution: +objective 86 ", solver.warnings)


def test_no_bound_rests_on_an_assumed_range(solver):
    text = "var int: x :: output_var; var int: y; constraint int_abs(x, y); solve maximize y;"
    output = solver.output(text, "-s", "-v")
    assert list(statistics(output)) == ["objective"]
    assert not re.search(r"\bbound\b|optimal", solver.warnings)


def test_an_optimum_that_holds_beyond_the_assumed_range_is_a_bound(solver):
    text = "var int: x :: output_var; constraint int_le(5, x); solve minimize x;"
    assert statistics(solver.output(text, "-s")) == {"objective": 5, "objectiveBound": 5}


@pytest.mark.parametrize(
    ("rest", "verdict"),
    [
        ("solve satisfy;", "satisfied"),
        ("constraint int_le(5, x); solve minimize x;", "unsatisfiable"),
    ],
)
def test_otherwise_there_is_none(solver, rest, verdict):
    assert statistics(solver.output(f"var 1..3: x :: output_var; {rest}", "-s", "-v")) == {}
    assert solver.warnings.endswith(f"s  {verdict}\n")
