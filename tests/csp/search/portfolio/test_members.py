"""Each member of the portfolio against brute force."""

from itertools import product
from random import Random

import pytest

import csp
from csp import tuning
from csp.relaxation import highs
from tests.support.hard_models import FAMILIES, HardModel
from tests.support.learning import SEEDS, SHAPES, Nogoods
from tests.support.linear_models import SCALES, Program, Routes
from tests.support.portfolios import LEADERS, check_case, check_claims, led_by
from tests.support.random_models import RandomModel

SETTINGS = [{"learn": a, "presolve": b} for a, b in product([True, False], repeat=2)]


def variations(name, batch):
    """A seed, a leader and options, such that every leader comes once."""
    random = Random(f"{name} {batch}")
    for leader in LEADERS:
        seed = random.randrange(10**6)
        yield seed, leader, random.choice(SETTINGS) | {"seed": random.choice([None, seed])}


@pytest.mark.parametrize("batch", SEEDS)
@pytest.mark.parametrize("scale", SCALES)
def test_sums_at_any_scale(scale, batch):
    for seed, leader, options in variations(scale, batch):
        case = Program(scale, seed)
        hook = Nogoods(list(case.costs), case.cost)
        with led_by(leader, seed):
            check_case(case, hooks=[hook], **options)
        hook.assert_balanced()


@pytest.mark.parametrize("batch", SEEDS)
@pytest.mark.parametrize("kind", Routes.KINDS)
def test_routes(kind, batch):
    for seed, leader, options in variations(kind, batch):
        with led_by(leader, seed):
            check_case(Routes(kind, seed), **options)


@pytest.mark.parametrize("batch", range(2 * len(SEEDS)))
def test_nested_models(batch):
    for seed, leader, options in variations("nested", batch):
        case = RandomModel(seed, far=(-70, 70) if seed % 3 else (-1000, 5000))
        value, best = case.add_objective()
        costs = {each: value(each) for each in case.solutions() if value(each) is not None}
        optimum, sign = best(costs.values(), default=None), 1 if best is min else -1
        with led_by(leader, seed):
            check_claims(case.model, optimum, costs.__getitem__, sign, **options)


@pytest.mark.parametrize("batch", SEEDS)
def test_models_that_take_many_failures(batch):
    for seed, leader, options in list(variations("hard", batch))[:: 1 if batch else 4]:
        random = Random(seed)
        case = HardModel(random.choice(list(FAMILIES)), random.choice(SHAPES), seed)
        with led_by(leader, seed):
            solution = case.model.solve(**options | {"learn": None}).solution
        assert solution.values in case.solutions if case.solutions else solution is None

        cost = case.weighted(3, 5)
        case.model.minimize(cost(case.x))
        case.costs = {values: cost(values) for values in case.solutions}
        hook = Nogoods(case.solutions, cost)
        with led_by(leader, seed):
            check_case(case, hooks=[hook], **options)
        hook.assert_balanced()


def check_few_steps(model, optimum):
    def count(solution):
        seen.append(solution)
        assert len(seen) < 2000

    seen = []
    result = model.solve(on_solution=count)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, optimum)


def test_small_steps_of_other_members_do_not_hold_probing_back():
    model = csp.Model()
    x, y = model.vars(2, range(10**16))
    model.add(x + 2 * y >= 10**16)
    model.minimize(x + 3 * y)
    check_few_steps(model, 10**16 + 1)


def test_a_stream_of_small_steps_does_not_keep_branch_and_cut_going(monkeypatch):
    monkeypatch.setattr(tuning.LinearProgram, "most_own_rows", -1)
    monkeypatch.setattr(highs.Simplex, "run", lambda *_: (highs.FAILED, 0))
    model = csp.Model()
    x, y, z = model.vars(3, range(10**12))
    model.add(x + y + z >= 10**12)
    model.minimize(x + 2 * y + 3 * z)
    with led_by("branch and cut", turns=6):
        check_few_steps(model, 10**12 + 1)


def test_cheap_small_steps_do_not_crowd_out_large_ones():
    model = csp.Model()
    xs = model.vars(8, range(1000))
    model.add(sum(xs) == 2000)
    model.minimize(sum(x * x for x in xs))
    seen = []
    result = model.solve(gap=0.01, on_solution=seen.append, time_limit=60)
    assert 0.99 * result.objective <= result.bound <= 8 * 250**2 <= result.objective
    assert len(seen) < 1000


def test_an_easy_optimum_is_proved_before_workers_start(monkeypatch):
    monkeypatch.setattr("csp.solve.workers.optimising.HEAD_START", 60)
    monkeypatch.delattr("csp.parallel.outcomes")
    model = csp.Model()
    x, y = model.vars(2, range(50))
    model.add(3 * x + 5 * y >= 47)
    model.minimize(4 * x + 7 * y)
    best = min(4 * a + 7 * b for a in range(50) for b in range(50) if 3 * a + 5 * b >= 47)
    check_claims(model, best, workers=2)
