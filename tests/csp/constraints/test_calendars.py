"""Calendars against a clock that ticks through each unit of time."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from csp import Calendar, Interval, Task
from csp.checkpoint.descriptions import fingerprint
from csp.constraints.calendars import EndOfWork
from csp.testing import check_constraint
from tests.support.effort import EFFORT
from tests.support.flatzinc import Solver
from tests.support.portfolios import check_claims
from tests.support.watching import Replay

LUNCH_AND_NIGHT = [(12, 13), (17, 33)]
PERIODS = st.lists(
    st.tuples(st.integers(-5, 14), st.integers(0, 4)).map(lambda p: (p[0], p[0] + p[1])), max_size=5
)


def run(closed, start, work, pauses):
    """The interval of a task that starts then, or None if it cannot."""
    now, left = start, work
    while left:
        if not any(begin <= now < end for begin, end in closed):
            left -= 1
        elif now == start or not pauses:
            return None
        now += 1
    return Interval(start, now - start, now)


def runs(closed, starts, works, pauses):
    return [each for s, w in product(starts, works) if (each := run(closed, s, w, pauses))]


def random_periods(random):
    return [(begin, begin + random.randint(0, 3)) for begin in random.sample(range(-1, 12), 3)]


@settings(max_examples=60 * EFFORT, derandomize=True, deadline=None)
@given(PERIODS, PERIODS, st.sets(st.integers(0, 5), min_size=1), *[st.booleans()] * 3)
def test_a_task_has_each_of_its_runs_once(machine, worker, works, pauses, optional, presolve):
    model, starts = csp.Model(), range(-3, 12)
    calendars = [Calendar(machine), Calendar(worker)]
    task = model.task(starts, works, optional=optional, calendar=calendars, pauses=pauses)
    expected = runs(machine + worker, starts, works, pauses)
    found = list(model.solutions(over=[task], presolve=presolve))
    assert sorted(each[task] for each in found if each[task]) == sorted(expected)
    assert len(found) == len(expected) + optional
    parts = [task.start, task.duration, task.end]
    assert all(each[task] in (None, tuple(each[parts])) for each in found)
    assert model.count() == len(expected) + optional * len(starts) * len(works)


@pytest.mark.parametrize("closed", [[(0, 1), (3, 5), (6, 7)], [(-2, 2), (4, 9)], []])
def test_the_propagators_and_their_reasons(closed):
    calendar = Calendar(closed)
    values = {"start": range(-3, 10), "work": range(-1, 5), "end": range(-3, 14), "there": [0, 1]}

    def keeps_out(start, work, there):
        return calendar.allows(Task(start, work, present=there == 1))

    def ends(start, work, end):
        return EndOfWork(start, work, calendar) == end

    for state, last in ((keeps_out, "there"), (ends, "end")):
        own = {name: values[name] for name in ("start", "work", last)}
        check_constraint(state, values=own, examples=40 * EFFORT)


def apart(a, b, gap=0):
    return a.end + gap <= b.start or b.end + gap <= a.start


RESOURCES = {
    "no_overlap": (csp.no_overlap, lambda on: all(apart(*two) for two in combinations(on, 2))),
    "set-ups": (
        lambda tasks: csp.no_overlap(tasks, setup=lambda a, b: 1),
        lambda on: all(apart(*two, 1) for two in combinations(on, 2)),
    ),
    "cumulative": (
        lambda tasks: csp.cumulative(tasks, [1] * len(tasks), 2),
        lambda on: all(sum(x.start <= now < x.end for x in on) <= 2 for now in range(-2, 30)),
    ),
}


@pytest.mark.parametrize("seed", range(4 * EFFORT))
@pytest.mark.parametrize("resource", RESOURCES)
def test_a_task_holds_its_resource_while_it_pauses(resource, seed):
    model, random, tasks, ways = csp.Model(), Random(seed), [], []
    for pauses, optional in [(True, False), (False, False), (True, True)]:
        closed, work = random_periods(random), random.randint(1, 3)
        options = {"optional": optional, "calendar": Calendar(closed), "pauses": pauses}
        tasks.append(model.task(range(10), work, **options))
        ways.append(runs(closed, range(10), [work], pauses) + [None] * optional)
    state, fits = RESOURCES[resource]
    model.add(state(tasks))
    expected = [plan for plan in product(*ways) if fits([each for each in plan if each])]
    found = [tuple(each[tasks]) for each in model.solutions(over=tasks, learn=bool(seed % 2))]
    assert sorted(found, key=repr) == sorted(expected, key=repr)
    model.minimize(sum(csp.if_then_else(task.present, task.end, 12) for task in tasks))
    costs = [sum(each.end if each else 12 for each in plan) for plan in expected]
    assert model.solve().objective == min(costs, default=None)


@pytest.mark.parametrize("seed", range(6 * EFFORT))
@pytest.mark.parametrize("has_own_duration", [False, True])
def test_each_alternative_has_its_own_calendar(has_own_duration, seed):
    model, random, options, expected = csp.Model(), Random(seed), [], []
    for place, pauses in enumerate([True, True, False]):
        closed, work = random_periods(random), random.randint(0, 4)
        options.append(
            model.task(range(8), work, optional=True, calendar=Calendar(closed), pauses=pauses)
        )
        expected += [(place, each) for each in runs(closed, range(8), [work], pauses)]
    if has_own_duration:
        whole = model.task(range(8), range(20), optional=seed % 2)
        model.add(csp.alternative(whole, options))
    else:
        whole = model.task(range(8), options=iter(options), optional=seed % 2)
    found = list(model.solutions(over=[whole, options]))
    chosen = [(k, each[whole]) for each in found for k in range(3) if each[options[k]]]
    assert sorted(chosen) == sorted(expected)
    assert len(found) == len(expected) + seed % 2
    model.maximize(whole.present * whole.duration)
    longest = max(each.duration for _, each in expected)
    assert pickle.loads(pickle.dumps(model)).solve().objective == longest


def test_an_alternative_without_room_for_pauses_is_refused():
    model, pausing = csp.Model(), {"calendar": Calendar(LUNCH_AND_NIGHT), "pauses": True}
    ways = [model.task(range(9, 12), work, optional=True, **pausing) for work in (2, 4)]
    rigid = [model.task(range(9, 12), work, optional=True) for work in (2, 4)]
    for whole, options in [
        (model.task(range(20), [2, 4]), ways),
        (model.task(range(20), range(5)), ways),
        (model.task(range(20), 2), ways[:1]),
        (model.task(range(9, 12), [2, 4], **pausing), rigid),
    ]:
        with pytest.raises(csp.ModelError, match=r"can last [35] with its pauses.*options=options"):
            csp.alternative(whole, options)
    for wrong in ({}, {"duration": 2, "options": ways}, {"options": ways, **pausing}):
        with pytest.raises(TypeError, match="either a duration or options="):
            model.task(range(20), **wrong)


def test_an_alternative_whose_pauses_all_fit_is_accepted():
    model, pausing = csp.Model(), {"calendar": Calendar(LUNCH_AND_NIGHT), "pauses": True}
    early = model.task([7, 8], 4, optional=True, **pausing)
    short = model.task([11], 2, optional=True, **pausing)
    model.add(csp.alternative(whole := model.task(range(20), [2, 3, 4]), [early, short]))
    assert model.count(over=whole) == 3


@pytest.mark.parametrize("seed", range(3 * EFFORT))
def test_a_task_may_start_just_when_another_ends(seed):
    model, closed = csp.Model(), random_periods(Random(seed))
    a, b = (model.task(range(20), w, calendar=Calendar(closed), pauses=True) for w in (3, 2))
    model.add(b.start == a.end, csp.no_overlap([a, b]), b.duration == 2)
    pairs = product(runs(closed, range(20), [3], True), runs(closed, range(20), [2], False))
    ends = [second.end for first, second in pairs if first.end == second.start]
    model.minimize(b.end)
    assert (model.count(), model.solve().objective) == (len(ends), min(ends))


def test_allows_can_be_negated_counted_and_preferred():
    model, calendar = csp.Model(), Calendar(LUNCH_AND_NIGHT)
    task = model.task(range(8, 20), 3)
    allowed = len(runs(LUNCH_AND_NIGHT, range(8, 20), [3], False))
    assert sum(each[calendar.allows(task)] for each in model.solutions()) == allowed
    other = model.copy()
    other.add(~calendar.allows(task))
    assert other.count() == 12 - allowed
    model.prefer(calendar.allows(task), weight=10)
    model.maximize(task.start)
    assert model.solve().solution[task.start] == 14


@pytest.mark.parametrize(
    "closed",
    [
        [(20, 33), (12, 13), (5, 5), (17, 20), (18, 19)],
        {(12, 13), (17, 33)},
        [range(12, 13), [17.0, np.int8(33)]],
        np.array(LUNCH_AND_NIGHT),
        pd.DataFrame(LUNCH_AND_NIGHT, columns=["from", "to"]),
        pd.Series(LUNCH_AND_NIGHT),
        {"lunch": (12, 13), "night": (17, 33)},
    ],
)
def test_periods_come_in_many_forms(closed):
    assert repr(Calendar(closed=closed)) == "Calendar(closed=[(12, 13), (17, 33)])"


@pytest.mark.parametrize(
    ("closed", "error", "words"),
    [
        ([(1, 2), (17, 9)], csp.ModelError, r"\(17, 9\) ends before it starts"),
        ([(12, 12.5)], csp.ModelError, r"\(12, 12.5\) must be two whole numbers"),
        ([(12, float("inf"))], csp.ModelError, "whole numbers"),
        ([(0, 2**70)], csp.ModelError, "a closed period can reach"),
        ((12, 13), TypeError, "is a pair.*not 12"),
        ([(1, 2, 3)], TypeError, r"not \(1, 2, 3\)"),
        ([range(0, 4, 2)], TypeError, "is a pair"),
        (12, TypeError, "takes periods"),
    ],
)
def test_bad_periods_are_named(closed, error, words):
    with pytest.raises(error, match=words):
        Calendar(closed)


def test_periods_are_no_calendar():
    model = csp.Model()
    with pytest.raises(TypeError, match=r"takes a csp\.Calendar"):
        model.task(range(9), 2, calendar=LUNCH_AND_NIGHT)
    assert not model.variables


def test_a_task_that_fits_nowhere_is_blamed_or_absent():
    model, calendar = csp.Model(), Calendar(LUNCH_AND_NIGHT)
    spare = model.task(range(9, 20), 5, optional=True, calendar=calendar)
    assert [each[spare] for each in model.solutions(over=spare)] == [None]
    model.task(range(9, 20), 5, "bake", calendar=calendar)
    assert list(map(str, model.conflict())) == [f"bake.calendar: {calendar}.allows(bake)"]


def day(closed=LUNCH_AND_NIGHT, pauses=True):
    model, calendar = csp.Model(), Calendar(closed)
    pack = model.task(range(9, 20), range(4, 6), "pack", calendar=calendar, pauses=pauses)
    bake = model.task(range(9, 20), 2, "bake", optional=True, calendar=calendar)
    model.add(csp.no_overlap([pack, bake]))
    return model, pack, bake


def test_check_and_hints_take_an_interval():
    model, pack, bake = day()
    assert str([pack.end, pack.duration]) == "[pack.end, pack.duration]"
    assert model.check({pack: Interval(11, 6, 17), bake: Interval(9, 2, 11)}) == []
    broken = model.check({pack: Interval(12, 5, 17), bake: Interval(19, 2, 21)})
    assert [rule.name for rule in broken] == ["pack.calendar", "bake.calendar"]
    model.hint({pack: Interval(14, 21, 35)})
    assert model.solve().solution[pack.work] == 5


def test_copies_workers_hooks_and_files_keep_the_calendar(tmp_path, capfd):
    model, *_ = day()
    works = runs(LUNCH_AND_NIGHT, range(9, 20), [4, 5], True)
    bakes = runs(LUNCH_AND_NIGHT, range(9, 20), [2], False)
    count = 11 * len(works) + sum(apart(a, b) for a, b in product(works, bakes))
    assert model.count(hooks=[Replay()]) == model.copy().count() == count
    assert pickle.loads(pickle.dumps(model)).count() == count
    with ThreadPoolExecutor(2) as pool:
        assert model.count(executor=pool) == count
    assert "pack.calendar: pack starts while Calendar(closed=[(12, 13), (17, 33)])" in str(model)
    model.write(tmp_path / "day.fzn")
    assert len(Solver(tmp_path, capfd).all((tmp_path / "day.fzn").read_text())) == count


def test_the_fingerprint_follows_the_periods_and_the_pauses():
    models = [day(), day(LUNCH_AND_NIGHT[::-1]), day([(12, 13)]), day(pauses=False)]
    same, *others = (fingerprint(model._snapshot()) for model, *_ in models)
    assert same == others[0]
    assert len(set(others)) == 3


def test_a_solver_knows_the_calendar_of_a_later_task():
    model = csp.Model()
    asked, added = model.solver(), model.solver()
    task = model.task(range(9, 20), 3, calendar=Calendar(LUNCH_AND_NIGHT))
    model.add(task.start == 9)  # an ordinary rule, which stays the model's own
    assert asked.possible(task.start) == [9, 13, 14]
    assert asked.solve(assume=[task.start == 11]).solution is None
    added.add(task.start > 14)
    assert added.solve().solution is None


def test_memory_follows_the_periods_and_not_the_horizon():
    day_length = 10**9
    nights = Calendar((day_length * k + 480, day_length * (k + 1)) for k in range(365))
    tracemalloc.start()
    model = csp.Model()
    tasks = [model.task(range(365 * day_length), 700, calendar=nights, pauses=True) for _ in "abc"]
    model.add(csp.no_overlap(tasks))
    model.minimize(csp.maximum(task.end for task in tasks))
    result = model.solve()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, 4 * day_length + 180)
    assert peak < 50e6


def test_a_cycle_of_pausing_tasks_is_refuted_at_once():
    model, calendar = csp.Model(), Calendar(LUNCH_AND_NIGHT)
    a, b = (model.task(range(10**12), 5, calendar=calendar, pauses=True) for _ in "ab")
    model.add(a.before(b), b.before(a))
    assert model.solve().status is csp.Status.UNSATISFIABLE


@pytest.mark.parametrize("seed", range(12 * EFFORT))
def test_tasks_on_one_calendar_share_its_open_time(seed):
    model, random = csp.Model(), Random(seed)
    closed = random_periods(random)
    options = {"calendar": Calendar(closed), "pauses": True}
    jobs = [(range(random.randint(-2, 3), 11), random.randint(1, 3), k == 0) for k in range(4)]
    tasks = [model.task(starts, work, optional=may, **options) for starts, work, may in jobs]
    state, fits = list(RESOURCES.values())[seed % 3]
    model.add(state(tasks))
    ways = [runs(closed, starts, [work], True) + [None] * may for starts, work, may in jobs]
    plans = [plan for plan in product(*ways) if fits([each for each in plan if each])]
    assert model.count(over=tasks, learn=bool(seed % 2)) == len(plans)
    model.minimize(sum(csp.if_then_else(task.present, task.end, 9) for task in tasks))
    costs = [sum(each.end if each else 9 for each in plan) for plan in plans]
    check_claims(model, min(costs, default=None))


@pytest.mark.parametrize(("resource", "count"), [("no_overlap", 14), ("cumulative", 27)])
def test_work_that_exceeds_the_open_time_is_refuted_without_search(resource, count):
    model, nights = csp.Model(), Calendar((24 * day + 8, 24 * day + 24) for day in range(9))
    tasks = [model.task(range(24 * 5), 3, calendar=nights, pauses=True) for _ in range(count)]
    model.add(RESOURCES[resource][0](tasks), (task.end <= 24 * 5 for task in tasks))
    result = model.solve()
    assert (result.status, result.stats.choices) == (csp.Status.UNSATISFIABLE, 0)
