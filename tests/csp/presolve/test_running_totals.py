"""Running totals become a chain of equations, along which the store damps small changes."""

import random

import numpy as np
import pytest

import csp
from csp.engine.clock import Clock
from csp.presolve.pipeline import presolve
from csp.tuning import Chains
from tests.support.effort import EFFORT
from tests.support.inside import built_from, program_of

N = 230
WRITTEN_OUT = {
    "prefixes": lambda x, cap: [x[:t].sum() <= 2 * t for t in range(1, N)],
    "suffixes": lambda x, cap: [x[t:].sum() >= N - t for t in range(N)],
    "with other terms": lambda x, cap: [
        rule for t in range(1, N) for rule in (cap[t] >= x[:t].sum(), x[:t].sum() >= t)
    ],
}


@pytest.mark.parametrize("kind", WRITTEN_OUT)
def test_totals_that_are_written_out_become_short(kind):
    model = csp.Model()
    x, cap = model.array(N, range(6)), model.array(N, range(2 * N))
    rules = WRITTEN_OUT[kind](x, cap)
    model.add(rules)
    presolve(program := program_of(model, lists=True), Clock())
    assert sum(len(item.variables) for item in program.items) < 10 * N
    assert all(model.solve().solution[rules])


def test_the_optimum_of_weighted_totals_is_that_of_dynamic_programming():
    rng, model = np.random.default_rng(1), csp.Model()
    weight, price, due = rng.integers(1, 4, N), rng.integers(1, 9, N), np.arange(N)
    x = model.array(N, range(3))
    for t in range(N):
        total = weight[: t + 1] @ x[: t + 1]
        model.add(total >= due[t], total <= due[t] + 4)
    model.minimize(price @ x)
    cheapest = {0: 0}
    for t in range(N):
        steps = [
            (s + weight[t] * v, c + price[t] * v) for s, c in cheapest.items() for v in range(3)
        ]
        cheapest = {s: c for s, c in sorted(steps, reverse=True) if 0 <= s - due[t] <= 4}
    assert model.solve().objective == min(cheapest.values())


@pytest.mark.parametrize("step", [lambda e, x: e + x, lambda e, x: csp.maximum([e + x - 2, 0])])
def test_a_descent_along_a_chain_takes_linear_work(step):
    model, n = csp.Model(), 1200
    x, level = model.vars(n, range(6)), model.vars(n + 1, range(5 * n))
    model.add(level[0] == 0, (level[t + 1] == step(level[t], x[t]) for t in range(n)))
    assert model.solve(brancher=csp.in_order(x)).stats.propagations < 60 * n


@pytest.mark.parametrize("learn", [False, True])
@pytest.mark.parametrize("seed", range(6 * EFFORT))
def test_damping_loses_and_invents_no_solution(seed, learn, monkeypatch):
    for name, value in {"shortest": 3, "spacing": 1, "failures": 10 if seed % 2 else 10**9}.items():
        monkeypatch.setattr(Chains, name, value)
    rng, model, n = random.Random(seed), csp.Model(), 7
    x, grid = model.vars(n, range(3)), np.indices([3] * n).reshape(n, -1)
    level, column, holds = 0, 0, True
    for t in range(n):
        weight, last, level = rng.randint(10, 60), level, model.var(range(900))
        model.add(level == csp.maximum([last + weight * x[t] - 25, 0]))
        column = np.maximum(column + weight * grid[t] - 25, 0)
        low, high = (int(each) for each in np.quantile(column, [0.1, 0.9]))
        model.add(level >= low, level <= high)
        holds &= (low <= column) & (column <= high)
    assert built_from(model, lists=True).store.damped
    brancher = csp.in_order(rng.sample(x, n))
    assert model.count(learn=learn, brancher=brancher) == holds.sum()
    model.maximize(level - 9 * sum(x))
    assert model.solve(learn=learn).objective == (column - 9 * grid.sum(0))[holds].max()
