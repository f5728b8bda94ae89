"""An exam timetable with no clash and few seats, where students seldom sit two periods running.

The size is the number of exams. An answer is their periods.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

import csp
from benchmarks.spellings import Reader

SIZE, TINY = 80, 6


@dataclass
class Data:
    exams: int
    periods: int
    seats: int
    sitting: list[int]  # by exam
    shared: dict[tuple[int, int], int]  # the students that two exams have in common


def make_data(seed: int, size: int) -> Data:
    """Students choose among the exams of a timetable, so there is a solution."""
    rng = np.random.default_rng(seed)
    periods = max(4, size // 7)
    planned = rng.permutation(size) % periods
    sits = np.zeros((3 * size, size), np.int64)
    for student in sits:
        for period in rng.choice(periods, 3, replace=False):
            student[rng.choice(np.flatnonzero(planned == period))] = 1
    common, sitting = sits.T @ sits, sits.sum(axis=0)
    shared = {(a, b): int(common[a, b]) for a, b in combinations(range(size), 2) if common[a, b]}
    return Data(size, periods, int(np.bincount(planned, sitting).max()), sitting.tolist(), shared)


def period_variables(model: csp.Model, d: Data) -> list[csp.Var]:
    when = model.vars(d.exams, range(d.periods))
    model.add(csp.bin_packing(when, d.sitting, [d.seats] * d.periods))
    return when


def by_arithmetic(model: csp.Model, d: Data) -> Reader:
    when = period_variables(model, d)
    for (a, b), students in d.shared.items():
        model.add(when[a] != when[b])
        model.prefer(abs(when[a] - when[b]) > 1, weight=students)
    return lambda solution: solution[when]


def by_lookups(model: csp.Model, d: Data) -> Reader:
    when = period_variables(model, d)
    running = [[int(abs(p - q) == 1) for p in range(d.periods)] for q in range(d.periods)]
    model.add(csp.all_different([when[a], when[b]]) for a, b in d.shared)
    model.minimize(
        sum(n * csp.element(running, (when[a], when[b])) for (a, b), n in d.shared.items())
    )
    return lambda solution: solution[when]


def by_predicates(model: csp.Model, d: Data) -> Reader:
    when = period_variables(model, d)
    for (a, b), students in d.shared.items():
        model.add(csp.predicate(lambda p, q: p != q, [when[a], when[b]]))
        model.prefer(
            csp.predicate(lambda p, q: abs(p - q) > 1, [when[a], when[b]]), weight=students
        )
    return lambda solution: solution[when]


def by_booleans(model: csp.Model, d: Data) -> Reader:
    x = model.bool_array((d.exams, d.periods))
    model.add(x.sum(axis=1) == 1, np.array(d.sitting) @ x <= d.seats)
    running = {pair: model.bool_var() for pair in d.shared}
    for (a, b), flag in running.items():
        model.add(x[a] + x[b] <= 1)
        model.add(x[a, 1:] + x[b, :-1] <= 1 + flag, x[a, :-1] + x[b, 1:] <= 1 + flag)
    model.minimize(sum(d.shared[pair] * flag for pair, flag in running.items()))
    return lambda solution: list(solution[x].argmax(axis=1))


SPELLINGS = {
    "arithmetic": by_arithmetic,
    "lookups": by_lookups,
    "predicates": by_predicates,
    "booleans": by_booleans,
}


def check(d: Data, when: list[int]) -> int:
    assert all(0 <= period < d.periods for period in when)
    assert np.bincount(when, d.sitting).max() <= d.seats
    assert all(when[a] != when[b] for a, b in d.shared)
    return sum(students for (a, b), students in d.shared.items() if abs(when[a] - when[b]) == 1)
