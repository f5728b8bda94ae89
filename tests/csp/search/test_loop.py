"""Time limits, Ctrl-C, and searches that are very long or very deep."""

import sys
import threading

import pytest

import csp
from tests.support.models import pigeons
from tests.support.processes import output_of, stops_on_ctrl_c

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and `resource`")

NEW = "model = csp.Model()\n"
WIDE = NEW + "x, y = model.vars(2, range(10**9 + 1))\n"
ENDLESS = {
    "many choices": NEW
    + "model.add(csp.all_different(model.vars(21, range(20)), strength='value'))",
    "many solutions": NEW + "model.vars(60, range(2))",
    "one propagation": WIDE + "z = csp.maximum([x, y]); model.add(x < z, y < z)",
    "one propagator": NEW
    + "model.add(model.var(range(0, 10**9, 2)) == model.var(range(1, 10**9, 2)))",
    "a predicate": WIDE + "model.add(csp.predicate(lambda a, b: False, [x, y]))",
    "a lazy domain": NEW
    + "class Nothing(csp.Domain):\n"
    + "    def bounds(self): return 0, 10**15\n"
    + "    def __contains__(self, value): return False\n"
    + "model.var(Nothing())",
}


def endless(kind):
    names = {"csp": csp}
    exec(ENDLESS[kind], names)
    return names["model"]


@pytest.mark.parametrize("kind", ENDLESS)
def test_count_raises_when_time_runs_out(kind):
    with pytest.raises(csp.LimitReached):
        endless(kind).count(time_limit=0.02)


@pytest.mark.parametrize("time_limit", [0, 0.02])
def test_giving_up_is_not_a_no(time_limit):
    result = pigeons(20).solve(time_limit=time_limit)
    assert (result.status, result.solution, result.objective) == (csp.Status.UNKNOWN, None, None)
    with pytest.raises(csp.LimitReached):
        list(pigeons(20).solutions(time_limit=time_limit))


def test_a_limit_that_is_not_reached_changes_nothing():
    assert pigeons(4).solve(time_limit=600).status is csp.Status.UNSATISFIABLE


@posix_only
@pytest.mark.parametrize("kind", ENDLESS)
def test_ctrl_c(kind):
    assert stops_on_ctrl_c(ENDLESS[kind], "model.count()")


@pytest.mark.skipif(not csp.COMPILED, reason="millions of steps take too long interpreted")
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("rules", ["x < z, y < z", "x + w < z, y + w < z"])
def test_creeping_bounds_take_bounded_memory(rules):
    status, megabytes = output_of(f"""
        model = csp.Model()
        x, y = model.vars(2, range(15 * 10**5))
        z, w = csp.maximum([x, y]), model.var(range(2))
        model.add({rules})
        print(model.solve().status.name)
        peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
        print(int(peak.split()[1]) // 1024)
    """).split()
    assert status == "UNSATISFIABLE"
    assert int(megabytes) < 150


@pytest.mark.parametrize(
    ("rules", "check"),
    [
        ("a != b for a, b in pairwise(xs)", "all(a != b for a, b in pairwise(values))"),
        ("[a == b for a, b in pairwise(xs)], sum(xs) >= 1", "set(values) == {1}"),
    ],
    ids=["deep search", "deep propagation"],
)
def test_a_long_chain_is_built_solved_and_freed(rules, check):
    output = output_of(f"""
        import gc
        from itertools import pairwise
        model = csp.Model()
        xs = model.vars({100_000 if csp.COMPILED else 5_000}, range(3))
        model.add({rules})
        values = model.solve().solution.values
        del model, xs
        gc.collect()
        print({check})
    """)
    assert output == "True"


def test_many_soft_constraints_are_not_all_added_up_after_a_stop(monkeypatch):
    model, stop, negated = csp.Model(), threading.Event(), []
    xs = model.vars(5000, range(3))
    model.prefer([x == 1 for x in xs], weight=0.5)
    kind = type(xs[0] == 1)
    negate = kind.__invert__
    monkeypatch.setattr(kind, "__invert__", lambda c: stop.set() or negated.append(c) or negate(c))
    assert model.solve(stop=stop).status is csp.Status.UNKNOWN
    assert 0 < len(negated) < 1000
