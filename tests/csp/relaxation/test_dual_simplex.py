"""Our own simplex method, against HiGHS."""

from math import inf
from random import Random

import numpy as np
import pytest

from csp.relaxation import highs
from csp.relaxation.dual_simplex import DualSimplex
from tests.support.learning import SEEDS
from tests.support.planning_models import planning_model
from tests.support.relaxed import Relaxed


def add_row(simplex, row, low, high):
    places = np.flatnonzero(row).tolist()
    assert simplex.add_rows([low], [high], [0], places, row[places].tolist())


@pytest.mark.parametrize("batch", SEEDS)
def test_it_agrees_with_highs_while_rows_and_bounds_change(batch):
    random, verdicts = Random(batch), []
    for _ in range(12):
        width, most = random.randint(1, 14), random.choice([1, 9])  # small weights make many ties
        costs = [float(random.randint(-most, most)) for _ in range(width)]
        lows, highs_, rows = [0.0] * width, [float(random.choice([1, 1, 20])) for _ in costs], []
        ours, theirs = (kind(costs, lows, highs_) for kind in (DualSimplex, highs.Simplex))
        tops = highs_[:]
        for _ in range(25):
            if random.random() < 0.5:
                row = np.array([random.choice([0.0, random.randint(-most, most)]) for _ in costs])
                middle = float(row @ tops) / 2
                rows.append(
                    (row, middle - random.choice([0, 3, 999]), middle + random.randrange(3))
                )
                add_row(ours, *rows[-1])
                add_row(theirs, *rows[-1])
            elif random.random() < 0.4 and rows:
                place = random.randrange(len(rows))
                del rows[place]
                ours.delete_rows([place])
                theirs.delete_rows([place])
            else:
                j = random.randrange(width)
                lows[j], highs_[j] = sorted(random.choice([0.0, 1.0, tops[j]]) for _ in range(2))
                ours.set_bounds([j], [lows[j]], [highs_[j]])
                theirs.set_bounds([j], [lows[j]], [highs_[j]])
            verdicts.append(ours.run(1000, inf)[0])
            assert verdicts[-1] == theirs.run(1000, inf)[0]
            if verdicts[-1] == highs.INFEASIBLE:
                assert bound([0.0] * width, lows, highs_, rows, ours.ray()) > 0
                continue
            point, duals = ours.solution()
            optimum = pytest.approx(theirs.objective(), abs=1e-3)
            assert ours.objective() == optimum
            assert np.dot(costs, point) == optimum
            assert bound(costs, lows, highs_, rows, duals) == optimum
            assert all(low - 1e-5 < row @ point < high + 1e-5 for row, low, high in rows)
    assert min(verdicts.count(highs.OPTIMAL), verdicts.count(highs.INFEASIBLE)) > 10


def bound(costs, lows, highs_, rows, duals):
    """What the dual values prove of the cost."""
    reduced, total = np.array(costs), 0.0
    for (row, low, high), dual in zip(rows, duals, strict=True):
        reduced, total = reduced - dual * row, total + min(dual * low, dual * high)
    return total + np.minimum(reduced * lows, reduced * highs_).sum()


def test_it_stops_at_the_limit_on_pivots_and_at_the_cutoff():
    simplex = DualSimplex([1.0] * 3, [0.0] * 3, [5.0] * 3)
    for row in np.eye(3):
        add_row(simplex, row, 2.0, 5.0)
    assert simplex.run(1, inf) == (highs.UNFINISHED, 1)
    assert simplex.run(9, 3.0) == (highs.CUT_OFF, 1)
    assert simplex.run(9, inf) == (highs.OPTIMAL, 1)


@pytest.mark.parametrize("far", [1e9, 2.0**57])
def test_a_narrow_range_far_from_zero_is_hardly_perturbed(far):
    simplex = DualSimplex([0.0, 1.0], [far, 0.0], [far + 1, 5.0])
    add_row(simplex, np.array([0.0, 1.0]), 2.0, 5.0)
    assert simplex.run(9, 2.01) == (highs.OPTIMAL, 1)


def test_it_does_not_cycle_where_huge_costs_allow_no_perturbation():
    relaxed = Relaxed(planning_model("routes", 6, 1, 10**12), presolve=True)
    assert relaxed.solve_root()
    assert relaxed.bound.has_solution()
    assert relaxed.store.work() < 2_000_000
