"""Generalised assignment: jobs go to six teams whose hours are tight. size = jobs."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 40
TEAMS = 6


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    hours = rng.integers(5, 26, (TEAMS, size))
    cost = 60 - 2 * hours + rng.integers(0, 20, (TEAMS, size))  # the quick team is the dear one
    return Data(n=size, hours=hours, cost=cost, available=hours.sum(1) * 4 // (5 * TEAMS))


def build_unchoose(d):
    import csp

    m = csp.Model()
    team = m.vars(d.n, range(TEAMS))
    for t in range(TEAMS):
        m.add(sum(d.hours[t, j] * (team[j] == t) for j in range(d.n)) <= d.available[t])
    m.minimize(sum(csp.element(d.cost[:, j], team[j]) for j in range(d.n)))
    return m, lambda value: np.array(value(team))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([[m.new_bool_var("") for _ in range(d.n)] for _ in range(TEAMS)])
    for j in range(d.n):
        m.add_exactly_one(x[:, j])
    for t in range(TEAMS):
        m.add(d.hours[t] @ x[t] <= d.available[t])
    m.minimize((d.cost * x).sum())
    return m, lambda value: np.vectorize(value)(x).argmax(0)


def check(d, team):
    assert all(d.hours[t, team == t].sum() <= d.available[t] for t in range(TEAMS))
    return d.cost[team, range(d.n)].sum()
