"""Long sums share their parts, so running totals take linear room however they are written."""

import pickle
import random
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

import csp
from csp.expressions import flattener, origins, sums
from csp.expressions.expression import inside_out
from csp.expressions.variables import Var
from tests.support.effort import EFFORT
from tests.support.inside import program_of


def added_in_turn(x):
    total, totals = 0, []
    for each in x:
        total = total + 2 * each - 1
        totals.append(total + x[0])
    return totals


def queue_lengths(x):
    return list(accumulate(x, lambda waiting, new: csp.maximum([waiting + new - 2, 0]), initial=0))[
        1:
    ]


SERIES = {
    "cumsum": lambda x: x.cumsum(),
    "accumulate": lambda x: list(accumulate(x)),
    "in turn": added_in_turn,
    "backwards": lambda x: x.cumsum()[::-1],
    "scaled": lambda x: 7 - 3 * x.cumsum(),
    "fractions": lambda x: (x * 0.25).cumsum(),
    "difference": lambda x: x[::2].cumsum() - x[1::2].cumsum(),
    "fractional difference": lambda x: x[::2].cumsum() - 0.5 * x[1::2].cumsum(),
    "windows": lambda x: x.cumsum()[7:] - x.cumsum()[:-7],
    "maximum": queue_lengths,
}


def effort(kind, n, monkeypatch):
    """Terms that are held, terms of the flat program, and look-ups in a solution."""
    model = csp.Model()
    x = model.array(n, range(6))
    series = list(SERIES[kind](x))
    held = sum(len(part._operands) for part in inside_out(series))
    model.add(each <= 3 * n for each in series)
    flat = sum(len(item.variables) for item in program_of(model).items)
    solution, looks = model.solve().solution, []
    with monkeypatch.context() as patch:
        patch.setattr(Var, "_alone", lambda x, lookup: looks.append(x) or lookup(x))
        assert all(solution[each] <= 3 * n for each in series)
    return np.array([held, flat, len(looks)])


@pytest.mark.parametrize("kind", SERIES)
def test_running_totals_take_linear_effort(kind, monkeypatch):
    monkeypatch.setattr(sums, "LONG", 24)
    monkeypatch.setattr(sums, "BLOCK", 4)
    monkeypatch.setattr(flattener, "MOST_WRITTEN_WHOLE", 100)
    assert (effort(kind, 400, monkeypatch) < 5.5 * effort(kind, 100, monkeypatch)).all()


def test_the_difference_of_nearby_totals_has_only_the_terms_between_them():
    model = csp.Model()
    totals = model.array(400, range(6)).cumsum()
    model.add(totals[7:] - totals[:-7] <= 20, totals[7:] >= totals[:-7] + 5)
    assert {len(item.variables) for item in program_of(model).items} == {7}


@pytest.mark.parametrize("start", [100, 300])
def test_the_difference_of_distant_totals_prunes_as_its_terms_do(start):
    model = csp.Model()
    x = model.array(700, range(2))
    totals = x.cumsum()
    model.add(totals <= np.arange(1, 701), totals[-1] - totals[start] <= 0)
    assert model.solve(assume=[x[-99] == 1], presolve=False).stats.choices == 0


def test_a_chain_of_formulas_is_not_walked_for_each_link(monkeypatch):
    walked, requirements = [], flattener.requirements

    def noting(root, defined, seen):
        found = requirements(root, defined, seen)
        walked.append(len(seen))
        return found

    monkeypatch.setattr(flattener, "requirements", noting)
    model = csp.Model()
    x = model.vars(500, range(6))
    model.add(each <= 99 for each in queue_lengths([csp.element([3, 1, 2], i) for i in x]))
    program_of(model)
    assert sum(walked) < 20 * len(x)


@pytest.mark.parametrize("seed", range(30 * EFFORT))
def test_shared_sums_mean_what_plain_arithmetic_says(seed, monkeypatch):
    monkeypatch.setattr(origins, "SHORT", 2)
    monkeypatch.setattr(sums, "LONG", 4)
    monkeypatch.setattr(sums, "BLOCK", 2)
    monkeypatch.setattr(flattener, "MOST_WRITTEN_WHOLE", seed % 4 * 100)
    rng, model = random.Random(seed), csp.Model()
    domains = [range(-1, 2), [0, 1], [0, 2], [0, Fraction(1, 2)] if seed % 2 else [1, 3]]
    xs = [model.var(values) for values in domains]
    grid = np.array(np.meshgrid(*(np.array(values, object) for values in domains))).reshape(4, -1)
    made = list(zip(xs, grid, strict=True))
    for _ in range(30):
        (a, column), (b, other) = rng.choice(made[-3:]), rng.choice(rng.choice([made, made[:4]]))
        weight = rng.choice([1, 1, 1, -1, 2, Fraction(1, 2) if seed % 3 else 0])
        made.append((a + weight * b + seed % 2, column + weight * other + seed % 2))
    holds = np.ones(grid.shape[1], bool)
    for (a, column), (b, other) in (rng.sample(made[10:], 2) for _ in range(12)):
        gap = sorted(column - other)[-3]
        model.add(a <= b + gap)
        holds &= column <= other + gap
    found = [s[[a for a, _ in made]] for s in model.solutions()]
    assert sorted(found) == sorted(np.array([column for _, column in made]).T[holds].tolist())
    assert pickle.loads(pickle.dumps(model)).count() == holds.sum()


def test_a_fraction_of_a_long_sum_is_whole_if_each_term_is():
    model = csp.Model()
    x = model.vars(400, [1])
    half = sum(2 * each for each in x) / 2
    assert model.solve().solution[csp.element(range(500), half)] == 400


def test_a_long_sum_is_whole_if_its_merged_terms_are():
    model = csp.Model()
    total = sum(model.vars(400, [1]))
    assert model.solve().solution[csp.element(range(500), (total + total) / 2)] == 400


def test_running_totals_pickle_in_any_order_and_stay_shared():
    totals = list(accumulate(csp.Model().vars(5000, range(2)), lambda total, x: x - total))
    copies = pickle.loads(pickle.dumps(totals[::-1]))
    assert sum(len(part._operands) for part in inside_out(copies)) < 20 * len(totals)
    assert copies[-300].written_out().count == 300
