"""Choose projects under five yearly budgets, with prerequisites and rivals. size = projects."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 80
SIGN = -1  # maximised
YEARS = 5


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    spend = rng.integers(10, 200, (YEARS, size))
    gain = spend.sum(0) // YEARS + rng.integers(0, 80, size)
    needs = [
        (int(p), int(rng.integers(p))) for p in rng.choice(range(1, size), size // 4, replace=False)
    ]
    rivals = [rng.choice(size, 3, replace=False).tolist() for _ in range(size // 10)]
    return Data(
        n=size, spend=spend, gain=gain, budget=spend.sum(1) * 2 // 5, needs=needs, rivals=rivals
    )


def build_unchoose(d):
    import csp

    m = csp.Model()
    x = np.array([m.bool_var() for _ in range(d.n)])
    m.add(d.spend[t] @ x <= d.budget[t] for t in range(YEARS))
    m.add(csp.implies(x[p], x[q]) for p, q in d.needs)
    m.add(x[group].sum() <= 1 for group in d.rivals)
    m.maximize(d.gain @ x)
    return m, lambda value: np.array(value(x), dtype=int)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([m.new_bool_var("") for _ in range(d.n)])
    for t in range(YEARS):
        m.add(d.spend[t] @ x <= d.budget[t])
    for p, q in d.needs:
        m.add_implication(x[p], x[q])
    for group in d.rivals:
        m.add(x[group].sum() <= 1)
    m.maximize(d.gain @ x)
    return m, lambda value: np.vectorize(value)(x)


def check(d, x):
    assert (d.spend @ x <= d.budget).all()
    assert all(x[p] <= x[q] for p, q in d.needs) and all(x[group].sum() <= 1 for group in d.rivals)
    return d.gain @ x
