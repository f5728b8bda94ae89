"""Divide goods so that the least happy person is as happy as can be. size = goods; a fifth as many people."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 30
SIGN = -1  # maximised


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    people = size // 5
    worth = rng.integers(10, 60, size) + rng.integers(0, 50, (people, size))
    return Data(n=size, people=people, worth=worth)


def build_unchoose(d):
    import csp

    m = csp.Model()
    gets = np.array(m.vars((d.people, d.n), range(2)))
    m.add(gets[:, g].sum() == 1 for g in range(d.n))
    m.maximize(csp.minimum([d.worth[p] @ gets[p] for p in range(d.people)]))
    return m, lambda value: np.array(value(gets))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    gets = np.array([[m.new_bool_var("") for _ in range(d.n)] for _ in range(d.people)])
    for g in range(d.n):
        m.add(gets[:, g].sum() == 1)
    least = m.new_int_var(0, d.worth.sum(1).min(), "")
    m.add_min_equality(least, [d.worth[p] @ gets[p] for p in range(d.people)])
    m.maximize(least)
    return m, lambda value: np.vectorize(value)(gets)


def check(d, gets):
    assert (gets.sum(0) == 1).all()
    return (d.worth * gets).sum(1).min()
