"""A random nonogram, half black, with an automaton for each line. size = side."""

# mypy: ignore-errors

from itertools import groupby
from types import SimpleNamespace as Data

import numpy as np

SIZE = 30


def runs(line):
    return [len(list(group)) for black, group in groupby(line) if black]


def make_data(seed, size):
    picture = np.random.default_rng(seed).random((size, size)) < 0.5
    return Data(n=size, clues=[runs(line) for line in [*picture, *picture.T]])


def automaton(clue):
    pattern = [0] + [cell for run in clue for cell in [1] * run + [0]]
    steps = [(q, 0, q) for q, cell in enumerate(pattern) if not cell]
    steps += [(q, cell, q + 1) for q, cell in enumerate(pattern[1:])]
    return steps, list(range(len(pattern)))[-2:]


def build_unchoose(d):
    import csp

    m = csp.Model()
    x = np.array(m.vars((d.n, d.n), range(2)))
    for line, clue in zip([*x, *x.T], d.clues):
        steps, final = automaton(clue)
        m.add(csp.regular(line, steps, 0, final))
    return m, lambda value: np.array(value(x))


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = np.array([[m.new_bool_var("") for _ in range(d.n)] for _ in range(d.n)])
    for line, clue in zip([*x, *x.T], d.clues):
        steps, final = automaton(clue)
        m.add_automaton(list(line), 0, final, steps)
    return m, lambda value: np.vectorize(value)(x)


def check(d, x):
    assert [runs(line) for line in [*x, *x.T]] == d.clues
