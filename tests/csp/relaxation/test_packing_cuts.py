"""Cuts for bins that are alike keep every solution, and give the bound of the patterns."""

from random import Random

import numpy as np
import pytest

import csp
from csp.relaxation.packing_cuts import find_bins
from tests.support.effort import EFFORT
from tests.support.relaxed import Relaxed, check_cuts_for_any_point


def separate(bound):
    store = bound.model.store
    return [cut for bins in find_bins(store, bound.model.rows) for cut in bins.cuts(store, 1 << 60)]


def rolls(spelling, count, length, sizes, orders):
    model = csp.Model()
    used = model.bool_array(count)
    if spelling == "bin_packing":
        pieces = np.repeat(sizes, orders)
        model.add(csp.bin_packing(model.vars(len(pieces), range(count)), pieces, length * used))
    else:
        pieces = model.array((count, len(sizes)), range(max(orders) + 1))
        model.add(pieces @ np.array(sizes) <= length * used, pieces.sum(axis=0) >= orders)
    model.minimize(used.sum())
    return model


def signed_rows(random):
    """Sums with the same weights, of either sign, over variables that need not start at 0."""
    model, weights = csp.Model(), random.sample([-11, -7, -3, 2, 4, 5, 9, 13], 4)
    low, limit = random.randint(-2, 1), random.randint(-5, 15)
    for _ in range(3):
        total = model.array(4, range(low, low + random.randint(2, 4))) @ np.array(weights)
        model.add(random.choice([total <= limit] * 5 + [total >= limit, total == limit]))
    return model


def test_cuts_for_any_point():
    cuts = 0
    for seed in range(45 * EFFORT):
        random = Random(seed)
        sizes, orders = random.sample(range(3, 12), 3), [random.randint(1, 2) for _ in range(3)]
        model = rolls(["counts", "bin_packing"][seed % 2], 4, random.randint(12, 19), sizes, orders)
        relaxed = Relaxed(model if seed % 3 else signed_rows(random), presolve=seed % 5 > 1)
        if relaxed.linear is not None:
            cuts += check_cuts_for_any_point(relaxed, random, separate)
    assert cuts > 100


@pytest.mark.parametrize("spelling", ["counts", "bin_packing"])
def test_one_round_gives_the_bound_of_the_patterns(spelling):
    """By length alone, 7 rolls would do. But a roll with two of the longest has no third piece."""
    relaxed = Relaxed(rolls(spelling, 10, 447, [149, 150, 148], [2, 11, 7]), presolve=True)
    assert relaxed.solve_root()
    assert relaxed.objective.min == 7
    assert relaxed.bound.add_cuts(separate(relaxed.bound))
    assert relaxed.search.settle_root()
    assert relaxed.objective.min == 8
