"""A solve shares its process: with handlers of signals, other users of HiGHS, and other threads."""

import gc
import signal
from concurrent.futures import ThreadPoolExecutor

import highspy
import pytest

from csp import tuning
from csp._collector import collector_paused
from csp._signals import signals_held
from csp.relaxation import highs
from tests.support.planning_models import planning_model
from tests.support.portfolios import led_by
from tests.support.processes import output_of

KNAPSACK = """
import random, csp.tuning
csp.tuning.LinearProgram.most_own_rows = -1  # so that HiGHS is used
draws, model = random.Random(1), csp.Model()
xs = model.vars(40, range(2))
for _ in range(3):
    model.add(sum(draws.randint(20, 99) * x for x in xs) <= 1000)
model.maximize(sum(draws.randint(20, 99) * x for x in xs))
"""


def test_a_signal_in_each_import_leaves_the_best_solution_and_a_working_solver():
    """Every import that a module makes is hit once, so those within HiGHS and NumPy are too."""
    script = f"""{KNAPSACK}
import signal, sys
class Terminated(BaseException):
    pass
def terminate(*_):
    raise Terminated
def on_import(event, details):
    if event == "import" and details[0] not in hit:
        hit.add(details[0])
        signal.raise_signal(signal.SIGTERM)
hit, found, result, kept = set(), [], None, 0
signal.signal(signal.SIGTERM, terminate)
sys.addaudithook(on_import)
while result is None:
    found.clear()
    try:
        result = model.solve(on_solution=found.append)
    except Terminated:
        kept += bool(found)
print(result.status.name, kept > 0, "numpy" in hit, signal.getsignal(signal.SIGTERM) is terminate)
"""
    assert output_of(script) == "OPTIMAL True True True"


def test_each_held_signal_reaches_its_handler_afterwards():
    events = []

    def handler(number, _):
        events.append(number)
        raise KeyboardInterrupt

    def work():
        with signals_held():
            for number in before:
                signal.raise_signal(number)
            events.append("done")

    before = {number: signal.signal(number, handler) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        after = [signal.signal(*each) for each in before.items()]
    assert events == ["done", signal.SIGTERM, signal.SIGINT]
    assert after == [handler, handler]


def test_a_solve_leaves_the_settings_of_the_process_as_they_were():
    script = f"""{KNAPSACK}
import decimal, gc, os, pickle, signal, sys, numpy
def settings():
    return (
        gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getrecursionlimit(),
        [signal.getsignal(each) for each in signal.Signals], dict(os.environ), random.getstate(),
        pickle.dumps(numpy.random.get_state()), numpy.geterr(), repr(decimal.getcontext()),
    )
seen = [settings()]
model.solve(seed=1, on_solution=lambda _: seen.append(settings()))
print("highspy" in sys.modules, all(each == settings() for each in seen))
"""
    assert output_of(script) == "True True"


def test_a_pause_of_the_collector_may_end_while_another_begins(monkeypatch):
    first, is_enabled = collector_paused(), gc.isenabled

    def ask_as_the_first_ends():
        answer = is_enabled()
        first.__exit__(None, None, None)
        return answer

    first.__enter__()
    monkeypatch.setattr(gc, "isenabled", ask_as_the_first_ends)
    with collector_paused():
        pass
    assert is_enabled()


def own_highs_works(threads=4):
    own = highspy.Highs()
    own.silent()
    own.setOptionValue("threads", threads)
    own.addVariable(0, 1)
    return own.run() == highspy.HighsStatus.kOk


@pytest.mark.parametrize("first_use", ["before", "between", "after"])
def test_the_callers_highs_and_ours_both_work(first_use, monkeypatch):
    statuses, theirs, run = [], [], highs.Simplex.run

    def run_in_turn(*arguments):
        status, pivots = run(*arguments)
        statuses.append(status)
        if first_use == "between":
            theirs.append(own_highs_works())
        return status, pivots

    def share_a_thread():
        if first_use == "before":
            theirs.append(own_highs_works())
        with led_by("branch and cut"):
            planning_model("knapsack", 20, 0).solve()
        if first_use != "after":
            assert not own_highs_works(3), "the caller's scheduler is gone"
        theirs.append(own_highs_works())

    monkeypatch.setattr(tuning.LinearProgram, "most_own_rows", -1)
    monkeypatch.setattr(highs.Simplex, "run", run_in_turn)
    with ThreadPoolExecutor(1) as fresh:  # HiGHS has a scheduler for each thread
        fresh.submit(share_a_thread).result()
    assert all(theirs)
    assert highs.OPTIMAL in statuses
    assert highs.FAILED not in statuses
