"""Set-up times and alternatives against brute force."""

import pickle
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, permutations, product
from random import Random
from threading import Event

import numpy as np
import pandas as pd
import pytest

import csp
from csp import Task
from csp.checkpoint.descriptions import fingerprint
from csp.testing import check_constraint
from tests.support.effort import EFFORT
from tests.support.portfolios import check_claims, led_by
from tests.support.watching import Replay

DETOUR = [[0, 0, 4], [1, 0, 0], [2, 3, 0]]  # from the first to the last, the middle one is quicker


def is_feasible(spans, setup):
    """`spans` has a start and a duration by task. Some order of the busy ones must fit."""
    return any(
        all(sum(spans[a]) + setup[a][b] <= spans[b][0] for a, b in pairwise(order))
        for order in permutations(task for task in spans if spans[task][1])
    )


def matrix(random, size):
    return [[random.choice([0, 0, 1, 2, 6]) for _ in range(size)] for _ in range(size)]


@pytest.fixture(params=["in pairs", "as if they were many"])
def either_encoding(request, monkeypatch):
    if request.param != "in pairs":
        monkeypatch.setattr("csp.constraints.setups.MOST_ORDERED", 0)


@pytest.mark.usefixtures("either_encoding")
@pytest.mark.parametrize("seed", range(8 * EFFORT))
def test_each_schedule_counts_once(seed):
    random, model = Random(seed), csp.Model()
    setup, starts = matrix(random, 3), range(5)
    durations = [random.choice([[1], [2], [0, 1], [1, 2]]) for _ in setup]
    presences = [random.choice([[True], [True], [False, True]]) for _ in setup]
    tasks = [
        model.task(starts, lengths, optional=len(ways) > 1)
        for lengths, ways in zip(durations, presences, strict=True)
    ]
    every = list(product(*map(product, [starts] * 3, durations, presences)))
    spans = [{i: task[:2] for i, task in enumerate(each) if task[2]} for each in every]
    expected = sum(is_feasible(each, setup) for each in spans)
    rule = csp.no_overlap(tasks, setup=setup)
    model.add(~rule if seed % 4 == 3 else rule)
    found = model.count(learn=seed % 2 == 0, presolve=seed % 3 > 0)
    assert found == (len(every) - expected if seed % 4 == 3 else expected)


@pytest.mark.usefixtures("either_encoding")
@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_the_best_plan_for_two_machines(seed):
    random, model, jobs = Random(seed), csp.Model(), range(5)
    setup, hours = matrix(random, 5), [[random.randint(1, 4) for _ in jobs] for _ in range(2)]
    whole = [model.task(range(40), range(5)) for _ in jobs]
    on = [[model.task(range(40), time, optional=True) for time in row] for row in hours]
    rules = [csp.alternative(whole[job], [on[0][job], on[1][job]]) for job in jobs]
    rules += [csp.no_overlap(tasks, setup=setup) for tasks in on]
    model.add(rules[:: 1 if seed % 3 else -1])
    model.minimize(csp.maximum(task.end for task in whole))

    def length(machine, order):
        return sum(hours[machine][job] for job in order) + sum(
            setup[a][b] for a, b in pairwise(order)
        )

    orders = product(permutations(jobs), range(6))
    optimum = min(max(length(0, order[:cut]), length(1, order[cut:])) for order, cut in orders)
    with led_by("neighbourhoods", seed, turns=8):
        check_claims(model, optimum)


BUILDS = {
    "set-ups": lambda a, b, c, d, p: csp.no_overlap(
        [Task(a, 1), Task(b, d, present=p > 0), Task(c, 2)], setup=DETOUR
    ),
    "alternative": lambda s, t, d, p, q: csp.alternative(
        Task(s, d, present=t != 0), [Task(s, 2, present=p > 1), Task(t, 1, present=q > 1)]
    ),
    "alternative with any duration": lambda s, d, e, p, q: csp.alternative(
        Task(s, d), [Task(1, e, present=p > 1), Task(s, 1, present=q > 1)]
    ),
}


@pytest.mark.usefixtures("either_encoding")
@pytest.mark.parametrize("name", BUILDS)
def test_propagators_agree_with_the_meaning(name):
    check_constraint(BUILDS[name], values=range(-1, 5), examples=8 * EFFORT)
    check_constraint(BUILDS[name](*csp.Model().vars(5, range(4))), examples=3 * EFFORT)


def test_an_optional_task_with_alternatives():
    model = csp.Model()
    task = model.task(range(3), range(4), optional=True)
    options = [model.task(range(1, 5), 2, optional=True), model.task([0], [1, 7], optional=True)]
    model.add(csp.alternative(task, options))
    found = [s[options] for s in model.solutions(over=[task, *options])]
    expected = [[None, None], [(1, 2, 3), None], [(2, 2, 4), None], [None, (0, 1, 1)]]
    assert len(found) == 4
    assert all(each in found for each in expected)


def three_tasks(shape, setup):
    model = csp.Model()
    model.add(csp.no_overlap(shape([model.task(range(5), 1, name) for name in "abc"]), setup=setup))
    return model


def test_the_matrix_goes_by_label():
    frame = pd.DataFrame(DETOUR, list("abc"), list("abc")).iloc[[1, 2, 0], ::-1]
    spans = [{i: (s, 1) for i, s in enumerate(each)} for each in product(range(5), repeat=3)]
    expected = [tuple(s for s, _ in each.values()) for each in spans if is_feasible(each, DETOUR)]
    for shape, setup in [
        (list, np.array(DETOUR, dtype=float)),
        (list, np.array(DETOUR) * 0.9),
        (list, defaultdict(int, {(0, 2): 4, (1, 0): 1, (2, 0): 2, (2, 1): 3})),
        (list, frame),
        (list, frame.stack().to_dict()),
        (lambda tasks: {task.name: task for task in tasks[::-1]}, frame),
        (lambda tasks: pd.Series(tasks, list("abc")), frame.T.to_dict()),
        (lambda tasks: {i: tasks[i] for i in (2, 0, 1)}, DETOUR),
        (iter, lambda i, j: DETOUR[i][j]),
    ]:
        assert sorted(s.values for s in three_tasks(shape, setup).solutions()) == expected


@pytest.mark.parametrize("shares_start", [False, True])
def test_the_first_schedule_keeps_the_machines_busy(shares_start, monkeypatch):
    """Each of six jobs has two steps, which take 2 on one machine and 9 on the others."""
    monkeypatch.setattr("csp.tuning.Scheduling.many_times", 12)
    model, machines, ends = csp.Model(), [[], [], []], []
    for job in range(6):
        steps = [model.task(range(200), [2, 9]) for _ in range(2)]
        for place, step in enumerate(steps):
            for machine, tasks in enumerate(machines):
                start = step.start if shares_start else model.var(range(200))
                duration = 2 if machine == (job + place) % 3 else 9
                tasks.append(Task(start, duration, present=model.bool_var()))
            model.add(csp.alternative(step, [tasks[-1] for tasks in machines]))
        model.add(steps[0].before(steps[1]))
        ends.append(steps[1].end)
    model.add(csp.no_overlap(tasks, setup=lambda a, b: 1) for tasks in machines)
    model.minimize(csp.maximum(ends))
    found, stop = [], Event()
    model.solve(on_solution=lambda s: (found.append(s.objective), stop.set()), stop=stop)
    assert found == [4 * 2 + 3]


def test_hooks_workers_and_fingerprints():
    model, hooks = three_tasks(list, DETOUR), Replay()
    assert model.count(hooks=[hooks]) == model.count()
    hooks.assert_balanced()
    with ThreadPoolExecutor(2) as pool:
        assert pickle.loads(pickle.dumps(model)).count(executor=pool) == model.count()
    setups = [DETOUR, np.array(DETOUR), DETOUR[::-1], None]
    first, again, *others = (fingerprint(three_tasks(list, s)._snapshot_to_list()) for s in setups)
    assert first == again not in others


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        (DETOUR[:2], "setup has 2 entries, but there are 3"),
        (np.ones((3, 4)), "a row of setup has 4 entries"),
        (-np.ones((3, 3)), "set-up times cannot be negative"),
        (np.full((3, 3), np.nan), "set-up times must be finite numbers, not nan"),
        ({("a", "b"): 1}, "setup has no entry from 'a' to 'c'"),
    ],
)
def test_a_bad_matrix_is_named(setup, message):
    with pytest.raises(csp.ModelError, match=message):
        three_tasks(list, setup)


def test_options_that_are_not_optional_are_refused():
    with pytest.raises(csp.ModelError, match="optional=True"):
        csp.alternative(Task(0, 1), [Task(0, 1), Task(0, 2)])
