"""Searches long enough to restart, leap and try neighbourhoods, against brute force."""

import itertools
import random
from collections import Counter

import pytest

import csp
from tests.support.effort import EFFORT
from tests.support.models import listed, queens
from tests.support.searches import BRANCHERS, VALUE_RULES, check_optimum
from tests.support.watching import Recorder

SEEDS = range(EFFORT)


def assignment(chance):
    model, n = csp.Model(), 5
    xs = model.vars(n, range(n))
    flows = [(*chance.sample(range(n), 2), chance.randint(-9, 30)) for _ in range(8)]

    def cost(places):
        return sum(weight * abs(places[a] - places[b]) for a, b, weight in flows)

    model.add(csp.all_different(xs))
    model.minimize(cost(xs))
    return model, xs, {p: cost(p) for p in itertools.permutations(range(n))}, min


def knapsack(chance):
    """The equation leaves few solutions, or none, and takes many failures to solve."""
    model = csp.Model()
    xs = model.vars(8, range(2))
    sizes, gains = ([chance.randint(1, 99) for _ in xs] for _ in range(2))

    def total(weights, taken):
        return sum(weight * each for weight, each in zip(weights, taken, strict=True))

    divisor = chance.choice([7, 23, 211])
    model.add(total(sizes, xs) % divisor == 5)
    model.maximize(total(gains, xs))
    every = itertools.product(range(2), repeat=len(xs))
    return model, xs, {t: total(gains, t) for t in every if total(sizes, t) % divisor == 5}, max


def schedule(chance):
    model = csp.Model()
    lengths = [chance.randint(1, 3) for _ in range(4)]
    weights = [chance.randint(-3, 9) for _ in lengths]
    tasks = [model.task(range(8), length) for length in lengths]
    starts = [task.start for task in tasks]
    model.add(csp.no_overlap(tasks))
    model.minimize(sum(w * start for w, start in zip(weights, starts, strict=True)))
    values = {
        each: sum(w * start for w, start in zip(weights, each, strict=True))
        for each in itertools.permutations(range(8), 4)
        if all(
            a + n <= b
            for (a, n), (b, _) in itertools.pairwise(sorted(zip(each, lengths, strict=True)))
        )
    }
    return model, starts, values, min


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("round_failures", [2, 100])
@pytest.mark.parametrize("problem", [assignment, knapsack, schedule])
def test_every_search_proves_the_optimum(problem, round_failures, seed, monkeypatch):
    monkeypatch.setattr("csp.tuning.Portfolio.easy_work", 0)
    monkeypatch.setattr("csp.tuning.Rounds.failures", round_failures)
    monkeypatch.setattr("csp.tuning.TreeSearch.greedy_failures", round_failures // 2)
    monkeypatch.setattr("csp.tuning.Neighbourhoods.failures", round_failures // 2)
    chance, restarts = random.Random(f"{seed} {round_failures}"), 0
    for brancher in [None, None, None, *chance.sample(BRANCHERS, 3)]:
        model, xs, values, best = problem(chance)
        model.hint({x: chance.randrange(4) for x in chance.sample(xs, chance.choice([0, 3]))})
        recorder = Recorder()
        restarts += check_optimum(
            model,
            values,
            best,
            brancher=brancher and brancher(xs[1:], value=chance.choice(VALUE_RULES)),
            hooks=chance.choice([[], [recorder]]),
            seed=chance.choice([None, chance.randrange(99)]),
            restarts=chance.choice([1, 1, 3, None]),
            lns=chance.choice([None, True, True, False]),
        ).stats.restarts
        recorder.assert_balanced()
    assert restarts > 0


@pytest.mark.parametrize("value", VALUE_RULES)
@pytest.mark.parametrize("brancher", BRANCHERS)
def test_restarts_keep_every_brancher_complete(brancher, value):
    for n, count in [(3, 0), (6, 4)]:
        model, q = queens(n)
        chosen = brancher(q, value=value)
        solutions = listed(model, brancher=chosen)
        assert len(set(solutions)) == len(solutions) == count
        result = model.solve(brancher=chosen, restarts=1, seed=n)
        assert (
            result.solution.values in solutions
            if count
            else result.status is csp.Status.UNSATISFIABLE
        )


@pytest.mark.parametrize(
    ("brancher", "first"),
    [(csp.in_order, 0), (csp.smallest_domain, 1), (csp.smallest_bound, 2), (csp.largest_bound, 3)],
)
@pytest.mark.parametrize(("value", "pick"), [("min", min), ("max", max), ("each", min)])
def test_a_brancher_makes_the_choice_that_it_is_named_for(brancher, first, value, pick):
    model, recorder = csp.Model(), Recorder()
    domains = [range(1, 5), range(2, 4), range(4), range(3, 9)]
    xs = [model.var(domain) for domain in domains]
    model.solve(brancher=brancher(xs, value=value), hooks=[recorder])
    assert repr(recorder.all("choose")[0]) == f"v{first} == {pick(domains[first])}"


def test_a_hint_is_the_first_solution():
    model, q = queens(8)
    model.minimize(q[0])
    last = list(model.solutions(brancher=csp.in_order(q, value="max"), limit=1))[-1]
    model.hint(last)
    seen = []
    assert model.solve(on_solution=seen.append).objective == 0
    assert seen[0] == last


def test_the_best_so_far_reaches_the_callback_before_ctrl_c():
    model, q = queens(8)
    model.maximize(sum(row * x for row, x in enumerate(q)))
    seen, recorder = [], Recorder("solution", 1, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        model.solve(on_solution=seen.append, hooks=[recorder])
    assert seen == recorder.all("solution") != []
    recorder.assert_balanced()


def test_a_time_limit_keeps_the_best_and_proves_nothing():
    model = csp.Model()
    xs, relaxed = model.vars(21, range(20)), model.bool_var()
    model.add(relaxed | csp.all_different(xs, strength="value"))
    model.minimize(relaxed)
    model.hint({relaxed: True})
    result = model.solve(time_limit=0.5)
    assert (result.status, result.objective) == (csp.Status.SATISFIED, 1)


def test_seeds_repeat_and_vary():
    model, _ = queens(6)
    found = [model.solve(seed=seed).solution for seed in range(40)]
    assert found[:5] == [model.solve(seed=seed).solution for seed in range(5)]
    assert len(set(found)) == 4


@pytest.mark.parametrize("domain", [range(4), "abcd", range(0, 4 * 10**9, 10**9)])
def test_seeds_reach_each_value_about_as_often(domain):
    model = csp.Model()
    x = model.var(domain)
    times = Counter(model.solve(seed=seed).solution[x] for seed in range(200))
    assert min(times[value] for value in domain) > 25


HUGE = {
    "a bound": (lambda x, y: (x >= 123_456_789, -x), -(10**9)),
    "a sum": (lambda x, y: (x + y <= 10**9 + 7, -3 * x - 2 * y), -(3 * 10**9 + 14)),
    "a distance": (lambda x, y: (x + 2 * y == 10**9, abs(x - y)), 1),
    "a maximum": (lambda x, y: (x + y >= 10**9 + 1, csp.maximum(x, y)), 500_000_001),
    "a minimum": (lambda x, y: (x + y <= 10**9, -csp.minimum(x, y)), -500_000_000),
    "a root": (lambda x, y: (x * x <= 2 * 10**17, -x), -447_213_595),
    "a product": (lambda x, y: (x * y == 1009 * 1013, x + y), 2022),
    "a remainder": (lambda x, y: (x % 1000 == 7, -x), -999_999_007),
}


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("kind", HUGE)
def test_huge_domains_take_few_choices(kind, seed):
    model = csp.Model()
    build, optimum = HUGE[kind]
    rule, cost = build(*model.vars(2, range(10**9 + 1)))
    model.add(rule)
    assert model.solve(seed=seed, time_limit=5).stats.choices < 200
    model.minimize(cost)
    result = model.solve(seed=seed, time_limit=5)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, optimum)
    assert result.stats.choices < 2000
