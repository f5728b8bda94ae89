"""Time limits and Ctrl-C inside the linear program, its set-up and the local search."""

import signal
import sys
import threading

import pytest

import csp
from csp import tuning
from csp.engine.clock import Clock
from csp.local import member
from csp.relaxation import highs
from csp.search.portfolio import branch_and_cut, relaxation
from tests.support.planning_models import overbooked, planning_model
from tests.support.portfolios import PATIENCE, led_by
from tests.support.processes import output_of


@pytest.fixture(autouse=True)
def only_highs(monkeypatch):
    monkeypatch.setattr(tuning.LinearProgram, "most_own_rows", -1)


@pytest.fixture
def endless_simplex(monkeypatch):
    monkeypatch.setattr(tuning.BranchAndCut, "shortest_stint", 1 << 50)
    monkeypatch.setattr(highs.Simplex, "run", lambda *_: (highs.UNFINISHED, 1))
    return highs, "Simplex", "branch and cut", overbooked()


@pytest.fixture
def endless_walk(monkeypatch):
    monkeypatch.setattr(tuning.LocalSearch, "turn_work", 1 << 50)
    return member, "Walk", "local search", overbooked()


@pytest.fixture(params=["endless_simplex", "endless_walk"])
def endless(request):
    """The module and name of what starts the endless work, who does it, and the model."""
    return request.getfixturevalue(request.param)


def on_call(monkeypatch, module, name, action):
    """Returns a list that gets "called" and then "returned"."""
    function, events = getattr(module, name), []

    def wrapper(*arguments):
        events.append("called")
        action()
        result = function(*arguments)
        events.append("returned")
        return result

    monkeypatch.setattr(module, name, wrapper)
    return events


def test_a_time_limit_ends_endless_work(endless, monkeypatch):
    module, name, leader, model = endless
    clocks, start = [], Clock.__init__
    monkeypatch.setattr(Clock, "__init__", lambda *a: clocks.append(a[0]) or start(*a))

    def shorten_limit():
        for clock in clocks:
            clock.time_limit = clock.elapsed() + 0.02

    events = on_call(monkeypatch, module, name, shorten_limit)
    with led_by(leader):
        assert model.solve(time_limit=PATIENCE).status is csp.Status.UNKNOWN
    assert events


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_endless_work(endless, monkeypatch):
    """A timer's signal stands in for it: no Python thread could run meanwhile to send one."""
    module, name, leader, model = endless
    on_call(monkeypatch, module, name, lambda: signal.setitimer(signal.ITIMER_VIRTUAL, 0.03))
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with led_by(leader), pytest.raises(KeyboardInterrupt):
            model.solve(time_limit=PATIENCE)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@pytest.mark.parametrize(
    ("module", "name", "leader"),
    [
        (relaxation, "linearise", "branch and cut"),
        (branch_and_cut, "LpBound", "branch and cut"),
        (member, "Network", "local search"),
    ],
)
def test_setting_up_looks_at_the_clock(module, name, leader, monkeypatch):
    stop = threading.Event()
    events = on_call(monkeypatch, module, name, stop.set)
    with led_by(leader):
        result = planning_model("tour", 50, 0).solve(stop=stop, time_limit=PATIENCE)
    assert events == ["called"]
    assert result.status is csp.Status.UNKNOWN


def test_a_long_solve_comes_back_between_pivots(monkeypatch):
    """HiGHS cannot see the clock, so each of its runs must have a limit."""
    limits, run = [], highs.Simplex.run
    monkeypatch.setattr(highs.Simplex, "run", lambda *a: limits.append(a[1]) or run(*a))
    monkeypatch.setattr(tuning.BranchAndCut, "shortest_stint", 1 << 50)
    with led_by("branch and cut"):
        assert overbooked().solve().status is csp.Status.UNSATISFIABLE
    assert 0 < max(limits) < 100_000


class Interrupting:
    def __float__(self):
        raise KeyboardInterrupt


def test_ctrl_c_while_numbers_are_handed_to_highs_stays_what_it_is():
    simplex = highs.Simplex([1.0], [0.0], [1.0])
    with pytest.raises(KeyboardInterrupt):
        simplex.set_bounds([0], [Interrupting()], [1.0])


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_inside_a_product_of_large_integers_does_not_abort():
    script = """
import signal
from csp.flat.flat_var import times
large = 7**200_000
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.01)
    while True:
        times(large, large)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert output_of(script).strip() == "interrupted"
