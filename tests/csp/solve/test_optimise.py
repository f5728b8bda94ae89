"""What `solve` tells of its bound, and how `gap=` and `stop=` end it."""

import copy
import pickle
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

import csp
from csp import Status
from csp.solve.findings import PROOF, Finding
from tests.support.models import pigeons, queens

PATIENCE = 60  # a time limit that only a failing test reaches


@pytest.fixture
def scripted(monkeypatch):
    """Solve with a search that finds the given (cost, lower bound) pairs, then proves the last."""

    def solve(script, sign=1, is_cut_short=False, **options):
        def search(problem, options, monitor):
            for cost, lower_bound in script:
                solution = None if cost is None else csp.Solution(None, ())
                yield Finding(solution, cost, lower_bound, "script")
            if is_cut_short:
                monitor.clock.time_limit = 0
                monitor.clock.check()
            yield PROOF

        monkeypatch.setattr("csp.solve.optimise.search_in_process", search)
        model = csp.Model()
        (model.minimize if sign > 0 else model.maximize)(model.var(range(2)))
        return model.solve(**options)

    return solve


def endless():
    """Solutions come at once, but no proof of the best: that would count 40 pigeons."""
    model = csp.Model()
    holes = model.vars(40, range(45))
    model.add(csp.predicate(int.__ne__, [a, b]) for i, a in enumerate(holes) for b in holes[:i])
    model.minimize(csp.maximum(holes))
    return model


@pytest.mark.parametrize("sign", [1, -1])
def test_every_bound_holds_against_brute_force(sign):
    random = Random(sign)
    for _ in range(15):
        gains, weights = ([random.randint(-9, 20) for _ in range(5)] for _ in range(2))

        def total(factors, values):
            return sum(a * b for a, b in zip(factors, values, strict=True))

        model = csp.Model()
        x = model.vars(5, range(3))
        model.add(total(weights, x) <= 25)
        (model.minimize if sign > 0 else model.maximize)(3 * total(gains, x) - 7)
        allowed = (v for v in product(range(3), repeat=5) if total(weights, v) <= 25)
        best = sign * min(sign * (3 * total(gains, v) - 7) for v in allowed)

        found, bounds = [], []
        result = model.solve(on_solution=found.append, on_bound=bounds.append)
        assert (result.status, result.bound, result.gap) == (Status.OPTIMAL, best, 0)
        assert bounds == sorted(set(bounds), reverse=sign < 0)
        assert bounds[-1] == best
        assert all(each.bound is None or each.bound in bounds for each in found)
        times = [0, *(each.seconds for each in found), result.stats.seconds]
        assert times == sorted(times)

        rough = model.solve(gap=0.5)
        assert sign * rough.bound <= sign * best <= sign * rough.objective
        assert rough.gap <= 0.5
        assert (rough.status is Status.OPTIMAL) == (rough.gap == 0)


def test_there_is_no_bound_without_an_objective_or_when_nothing_is_possible():
    model = csp.Model()
    x = model.var(range(3))
    result = model.solve(gap=0.1)
    assert (result.status, result.bound, result.gap) == (Status.SATISFIED, None, None)
    assert result.solution.seconds >= 0
    listed = next(model.solutions())
    assert (listed.seconds, listed.bound, listed.gap) == (None, None, None)
    model.minimize(x)
    model.add(x > 5)
    result = model.solve()
    assert (result.status, result.bound, result.gap) == (Status.UNSATISFIABLE, None, None)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("script", "status", "cost", "bound", "gap"),
    [
        ([(None, 3)], Status.UNKNOWN, None, 3, None),
        ([(10, None)], Status.SATISFIED, 10, None, None),
        ([(10, 6), (8, 2), (None, None)], Status.SATISFIED, 8, 6, 0.25),
        ([(0, -3)], Status.SATISFIED, 0, -3, 3),
        ([(10, 6), (None, 10)], Status.OPTIMAL, 10, 10, 0),
    ],
)
def test_a_limit_leaves_what_was_proved(scripted, sign, script, status, cost, bound, gap):
    result = scripted(script, sign, is_cut_short=True)
    expected = (status, cost and sign * cost, bound and sign * bound, gap)
    assert (result.status, result.objective, result.bound, result.gap) == expected


@pytest.mark.parametrize("gap", [0.3, np.float32(0.3), Fraction(3, 10), Decimal("0.3")])
def test_the_gap_is_met_by_a_bound_alone_and_at_the_very_figure(scripted, gap):
    result = scripted([(10, 6), (None, 7), (9, 7)], gap=gap)
    assert (result.status, result.objective, result.gap) == (Status.SATISFIED, 10, 0.3)
    assert (result.solution.bound, result.solution.gap) == (6, 0.4)


def test_the_gap_is_compared_exactly(scripted):
    huge = 10**18
    result = scripted([(huge, huge // 2 - 1), (None, huge // 2), (None, huge - 1)], gap=0.5)
    assert (result.status, result.bound) == (Status.SATISFIED, huge // 2)
    result = scripted([(huge, huge - 1), (huge - 1, huge - 1)], is_cut_short=True, gap=0)
    assert (result.status, result.objective) == (Status.OPTIMAL, huge - 1)


def test_the_log_has_a_line_for_each_improvement(scripted, capsys):
    script = [(None, -30), (-20, -30), (None, -30), (None, -25), (-24, -26)]
    scripted(script, sign=-1)
    assert capsys.readouterr() == ("", "")
    scripted(script, sign=-1, log=True)
    out, err = capsys.readouterr()
    assert out == ""
    assert re.findall(r"^ *\d+\.\d{3}s  (.*)$", err, re.M) == [
        "bound:     bound 30  by script",
        "solution:  objective 20  bound 30  gap 50.00%  by script",
        "bound:     objective 20  bound 25  gap 25.00%  by script",
        "solution:  objective 24  bound 25  gap 4.17%  by script",
        "optimal:   objective 24  bound 24  gap 0.00%",
    ]
    scripted([(10**9, 10**9 - 1)], is_cut_short=True, log=True)
    assert capsys.readouterr().err.endswith("gap <0.01%\n")


def test_the_log_of_a_search_without_an_objective(capsys):
    queens(4)[0].solve(log=True)
    assert re.fullmatch(r".*s  solution: +by \w.*\n.*s  satisfied\n", capsys.readouterr().err)
    pigeons(2).solve(log=True)
    assert re.fullmatch(r".*s  unsatisfiable\n", capsys.readouterr().err)


def test_a_result_is_a_plain_record_with_its_bound():
    model = csp.Model()
    model.maximize(model.var(range(5)))
    status, solution, objective, stats, bound = result = model.solve()
    assert result == (status, solution, 4, stats, 4) != result._replace(bound=5)
    assert (result._asdict()["bound"], objective, bound) == (4, 4, 4)
    assert repr(result).endswith(", bound=4)")
    for twin in (pickle.loads(pickle.dumps(result)), copy.copy(result), result._replace()):
        assert (type(twin), twin, twin.bound) == (csp.Result, result, 4)
        assert twin.solution.seconds == solution.seconds
    assert (result._replace(objective=2).gap, result._replace(bound=6).gap) == (1, 0.5)


@pytest.mark.parametrize("workers", [None, 2])
def test_an_event_that_is_already_set_stops_the_search(workers):
    (stop := threading.Event()).set()
    result = queens(4)[0].solve(stop=stop, workers=workers)
    assert (result.status, result.solution) == (Status.UNKNOWN, None)


@pytest.mark.parametrize("workers", [None, 2])
def test_stopping_from_on_solution_keeps_that_solution(workers):
    stop, found = threading.Event(), []

    def keep(solution):
        found.append(solution)
        stop.set()

    result = endless().solve(stop=stop, on_solution=keep, workers=workers, time_limit=PATIENCE)
    assert (result.status, [result.solution]) == (Status.SATISFIED, found)


@pytest.mark.parametrize("is_spread", [False, True])
def test_another_thread_stops_a_search_that_has_no_news(is_spread):
    stop = threading.Event()
    model, timer = endless(), threading.Timer(0.3, stop.set)
    with ThreadPoolExecutor(1) as pool:
        timer.start()
        result = model.solve(stop=stop, executor=pool if is_spread else None, time_limit=PATIENCE)
        assert stop.is_set()
    assert result.status in (Status.SATISFIED, Status.UNKNOWN)
    assert result.stats.seconds < PATIENCE / 4


@pytest.mark.parametrize("workers", [None, 2])
def test_a_signal_that_is_set_only_for_a_moment_stops_the_building(workers):
    class Blink:
        looks = 0

        def is_set(self):
            self.looks += 1
            return self.looks == 2  # the first look is before building

    class Last(csp.Constraint):
        def holds(self, values):
            return True

        def propagators(self, builder):
            pytest.fail("the model was built")

    model = csp.Model()
    x = model.vars(5000, range(9))
    model.add((x[i - 1] != x[i] for i in range(5000)), Last(x[:1]))
    assert model.solve(stop=Blink(), workers=workers).status is Status.UNKNOWN


def test_a_limit_inside_a_callback_is_not_taken_for_the_stop():
    def count(_):
        queens(30)[0].count(time_limit=0)

    with pytest.raises(csp.LimitReached):
        queens(4)[0].solve(stop=threading.Event(), on_solution=count)


@pytest.mark.parametrize(
    ("option", "value", "error"),
    [
        *(("gap", value, ValueError) for value in (-0.1, float("nan"), float("inf"))),
        *(("gap", value, TypeError) for value in ("1%", True)),
        *(("stop", value, TypeError) for value in (True, time.time, threading.Event)),
        ("log", "search.log", TypeError),
        ("on_bound", 3, TypeError),
    ],
)
def test_a_bad_option_is_named(option, value, error):
    with pytest.raises(error, match=f"^{option} must be"):
        csp.Model().solve(**{option: value})
