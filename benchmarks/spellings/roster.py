"""A roster that covers each shift exactly, at the least cost in dislikes.

Shifts only rotate forwards, nobody works six days running or one day alone, and all work about
equally often. The size is the number of people. An answer is their shifts, row by row.
"""

from dataclasses import dataclass
from itertools import groupby, pairwise, product

import numpy as np

import csp
from benchmarks.spellings import Integers, Reader

SIZE, TINY = 30, 4
OFF, EARLY, LATE, NIGHT = SHIFTS = range(4)
BACKWARDS = [(LATE, EARLY), (NIGHT, EARLY), (NIGHT, LATE)]
LONGEST = 5


@dataclass
class Data:
    people: int
    days: int
    need: Integers  # by day and shift
    dislike: Integers  # by person, day and shift
    fewest: int
    most: int


def make_data(seed: int, size: int) -> Data:
    """The needs are those of a rotating roster, so there is a solution."""
    rng = np.random.default_rng(seed)
    days = min(28, size + 2)
    turn = [EARLY, EARLY, LATE, LATE, NIGHT, OFF, OFF]
    rows = np.array([np.resize(np.roll(turn, person), days) for person in range(size)])
    need = (rows[:, :, None] == np.array(SHIFTS)).sum(axis=0)
    worked = (rows != OFF).sum(axis=1)
    dislike = rng.integers(0, 10, (size, days, 4)) + rng.integers(0, 6, (size, 1, 4))
    return Data(size, days, need, dislike, int(worked.min()) - 1, int(worked.max()) + 1)


def shift_variables(model: csp.Model, d: Data) -> tuple[list[list[csp.Var]], Reader]:
    """With the cover, the workloads and the objective, but no rule about runs."""
    x = [model.vars(d.days, SHIFTS) for _ in range(d.people)]
    for day in range(d.days):
        model.add(csp.cardinality([row[day] for row in x], dict(enumerate(d.need[day]))))
    for row in x:
        worked = d.days - csp.count(row, OFF)
        model.add(worked >= d.fewest, worked <= d.most)
    model.minimize(
        sum(csp.element(d.dislike[p, t], x[p][t]) for p, t in np.ndindex(d.people, d.days))
    )
    return x, lambda solution: [shift for row in x for shift in solution[row]]


def by_regular(model: csp.Model, d: Data) -> Reader:
    x, read = shift_variables(model, d)
    # A state is the last shift, the length of the run, and whether the run may end.
    steps = {
        "start": {OFF: "off"} | {s: (s, 1, True) for s in SHIFTS[1:]},
        "off": {OFF: "off"} | {s: (s, 1, False) for s in SHIFTS[1:]},
    }
    triples: list[tuple[object, int, object]] = [
        (state, shift, to) for state, moves in steps.items() for shift, to in moves.items()
    ]
    for last, run, may_end in product(SHIFTS[1:], range(1, LONGEST + 1), (False, True)):
        state = (last, run, may_end)
        triples += [(state, s, (s, run + 1, True)) for s in SHIFTS[last:] if run < LONGEST]
        triples += [(state, OFF, "off")] if may_end else []
    states = list(dict.fromkeys(to for _, _, to in triples))
    model.add(csp.regular(row, triples, "start", states) for row in x)
    return read


def by_logic(model: csp.Model, d: Data) -> Reader:
    x, read = shift_variables(model, d)
    for row in x:
        for today, tomorrow in pairwise(row):
            model.add(csp.implies(today == a, tomorrow != b) for a, b in BACKWARDS)
        for t in range(1, d.days - 1):
            model.add(csp.implies(row[t] != OFF, (row[t - 1] != OFF) | (row[t + 1] != OFF)))
        model.add(csp.count(row[t : t + LONGEST + 1], OFF) >= 1 for t in range(d.days - LONGEST))
    return read


def by_predicates(model: csp.Model, d: Data) -> Reader:
    x, read = shift_variables(model, d)
    for row in x:
        model.add(csp.predicate(lambda a, b: (a, b) not in BACKWARDS, two) for two in pairwise(row))
        for t in range(d.days - 2):
            model.add(csp.predicate(lambda a, b, c: not (a == c == OFF != b), row[t : t + 3]))
        for t in range(d.days - LONGEST):
            model.add(csp.predicate(lambda *days: OFF in days, row[t : t + LONGEST + 1]))
    return read


def by_booleans(model: csp.Model, d: Data) -> Reader:
    x = model.bool_array((d.people, d.days, 4))
    works = x[:, :, 1:].sum(axis=2)
    model.add(x.sum(axis=2) == 1, x.sum(axis=0) == d.need)
    model.add(works.sum(axis=1) >= d.fewest, works.sum(axis=1) <= d.most)
    model.add(x[:, :-1, a] + x[:, 1:, b] <= 1 for a, b in BACKWARDS)
    model.add(works[:, 1:-1] <= works[:, :-2] + works[:, 2:])
    model.add(works[:, t : t + LONGEST + 1].sum(axis=1) <= LONGEST for t in range(d.days - LONGEST))
    model.minimize((x * d.dislike).sum())
    return lambda solution: list(solution[x].argmax(axis=2).ravel())


SPELLINGS = {
    "regular": by_regular,
    "logic": by_logic,
    "predicates": by_predicates,
    "booleans": by_booleans,
}


def check(d: Data, shifts: list[int]) -> int:
    rows = np.reshape(shifts, (d.people, d.days))
    assert all(((rows == shift).sum(axis=0) == d.need[:, shift]).all() for shift in SHIFTS)
    for row in rows.tolist():
        assert d.fewest <= d.days - row.count(OFF) <= d.most
        runs = [list(run) for _, run in groupby(row, bool)]
        assert all(run[0] == OFF or (len(run) <= LONGEST and run == sorted(run)) for run in runs)
        assert all(run[0] == OFF or len(run) > 1 for run in runs[1:-1])
    return int(np.take_along_axis(d.dislike, rows[:, :, None], axis=2).sum())
