"""Learning changes no answer."""

from concurrent.futures import ThreadPoolExecutor
from itertools import permutations, product

import pytest

import csp
from csp.engine import store as store_module
from tests.support.hard_models import FAMILIES, HardModel
from tests.support.inside import enumeration_run
from tests.support.learning import SEEDS, SHAPES, check_listing, check_optimising
from tests.support.models import listed, pigeons, queens
from tests.support.watching import Recorder, Replay


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", SEEDS)
def test_the_same_solutions_order_and_optimum(family, seed):
    shape = SHAPES[(seed + list(FAMILIES).index(family)) % len(SHAPES)]
    case = HardModel(family, shape, seed)
    for learn in (False, True):
        failures = check_listing(case, learn)
        if learn or (family, shape) != ("user", "huge"):  # there, only nogoods stop bounds creeping
            check_optimising(case, learn)
    assert seed or failures >= 20, "these models are too easy to test learning"


@pytest.mark.parametrize("solving", [False, True])
@pytest.mark.parametrize("family", ["circuit", "user"])
def test_the_events_alone_give_the_domains_across_backjumps(family, solving):
    case, hook = HardModel(family, "wide", 0), Replay()
    if solving:
        case.model.minimize(case.x[3] - case.x[4])
        case.model.solve(hooks=[hook], learn=True, brancher=csp.in_order(case.x), restarts=2)
    else:
        assert case.model.count(hooks=[hook], learn=True) == len(case.solutions)
    hook.assert_balanced()
    assert "an earlier failure" in {str(cause) for _, cause in hook.all("prune")}


@pytest.mark.parametrize("event", ["learn", "fail", "unchoose", "prune"])
def test_hooks_stay_balanced_when_one_raises(event):
    for after in range(1, 30, 4):
        hooks = [Recorder(), Recorder(event, after, ZeroDivisionError())]
        with pytest.raises(ZeroDivisionError):
            pigeons(5).solve(hooks=hooks, learn=True)
        for hook in hooks:
            hook.assert_balanced()


def test_hooks_stay_balanced_at_a_limit():
    listed(queens(7)[0], limit=5, hooks=[hook := Recorder()], learn=True)
    assert hook.counts["solution"] == 5
    hook.assert_balanced()
    result = pigeons(14).solve(time_limit=0.1, hooks=[hook := Recorder()], learn=True)
    assert result.status is csp.Status.UNKNOWN
    hook.assert_balanced()


@pytest.mark.parametrize("family", ["inverse", "user with reasons"])
@pytest.mark.parametrize("seed", SEEDS)
def test_units_of_work_share_what_is_learned_safely(family, seed, tmp_path):
    case = HardModel(family, SHAPES[seed % len(SHAPES)], seed)
    model, cost = case.model, case.weighted(3, 5)
    model.minimize(cost(case.x))
    for _ in range(2):
        assert model.count(checkpoint=tmp_path / "count", learn=True) == len(case.solutions)
    with ThreadPoolExecutor(2) as pool:
        assert listed(model, executor=pool, learn=True) == case.solutions
        assert model.solve(executor=pool, learn=True).objective == min(map(cost, case.solutions))


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_an_overloaded_window(order):
    """Five tasks fit in no window of four, though none of them has a compulsory part there."""
    model = csp.Model()
    starts, flags = model.vars(5, range(5)), model.vars(3, range(2))
    model.add(csp.cumulative([csp.Task(x, 2) for x in starts], [1] * 5, 2))
    model.add(x <= 2 + 2 * flags[k % 3] for k, x in enumerate(starts))
    wanted = [
        (*times, *set_)
        for times in product(range(5), repeat=5)
        if all(sum(t <= now < t + 2 for t in times) <= 2 for now in times)
        for set_ in product(range(2), repeat=3)
        if all(t <= 2 + 2 * set_[k % 3] for k, t in enumerate(times))
    ]
    assert listed(model, brancher=csp.in_order([flags[k] for k in order]), learn=True) == wanted


def test_two_processes():
    case = HardModel("inverse", "narrow", 0)
    assert listed(case.model, workers=2, learn=True) == case.solutions
    case.model.maximize(case.x[0] + case.x[1])
    best = max(values[0] + values[1] for values in case.solutions)
    assert case.model.solve(workers=2, learn=True).objective == best


def learning_run(model, brancher=None):
    run = enumeration_run(model, brancher=brancher, learn=True, presolve=False)
    return run, run.enumeration


@pytest.mark.parametrize("family", ["inverse", "linear", "crowded tasks"])
@pytest.mark.parametrize("seed", SEEDS)
def test_forgetting_nogoods_changes_no_answer(family, seed):
    case = HardModel(family, SHAPES[seed % len(SHAPES)], seed)
    run, each = learning_run(case.model, csp.in_order(case.x, value="split"))
    run.search.nogoods.limit, found = 2, []
    while each.advance():
        found.append(run.solution().values)
    assert found == case.solutions


def test_nogoods_stay_few():
    run, each = learning_run(queens(8)[0])
    run.search.nogoods.limit, slots = 10, len(run.store.slots)
    assert each.count() == 92
    assert run.search.learned > 200
    assert len(run.store.slots) - slots < 40  # a forgotten nogood's slot is used again


@pytest.mark.parametrize("place", range(4))
def test_creeping_bounds_that_merge_the_trail(place, monkeypatch):
    """With `flag` set, x and y creep towards their ends; then the queens fail beneath that."""
    span = 280_000
    if not csp.COMPILED:
        monkeypatch.setattr(store_module, "LONG_LEVEL", 100)
        span = 1200
    model, q = queens(6)
    flag, (x, y) = model.bool_var(), model.vars(2, range(span + 1))
    stop = span - 5 + q[0]
    model.add(
        csp.implies(flag, x >= csp.minimum([y + 1, stop])), y >= x, y <= span * flag, y <= stop
    )
    model.add(x + q[1] != span + 1)  # x == span - 5 + q[0] once it has crept
    order = [*q[:place], flag, *q[place:], x, y]
    run, each = learning_run(model, csp.in_order(order, value="max"))
    found, was_merged = [], False
    while each.advance():
        found.append(run.solution().values)
        was_merged |= run.store.trail.unexplained > 0
    boards = [
        p
        for p in permutations(range(6))
        if all(len({c + s * r for r, c in enumerate(p)}) == 6 for s in (1, -1))
    ]
    crept = [(*p, True, span - 5 + p[0], span - 5 + p[0]) for p in boards if p[0] + p[1] != 6]
    assert sorted(found) == sorted([(*p, False, 0, 0) for p in boards] + crept)
    assert was_merged
    assert run.search.learned
