"""A solve by HiGHS that takes many runs."""

from itertools import permutations
from math import inf
from random import Random

import pytest

from csp import tuning
from csp.relaxation import highs


@pytest.mark.parametrize("starts_fixed", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_perturbed_costs_end_at_the_true_optimum(seed, starts_fixed, monkeypatch):
    """An assignment problem with many ties, at two pivots a run."""
    monkeypatch.setattr(tuning.LinearProgram, "trial_pivots", 1)
    random, size = Random(seed), 6
    costs = [float(random.randint(1, 3)) for _ in range(size * size)]
    most = [0.0 if starts_fixed else 1.0] + [1.0] * (len(costs) - 1)
    simplex = highs.Simplex(costs, [0.0] * len(costs), most)
    simplex.set_bounds([0], [0.0], [1.0])  # as when the search backtracks
    places = [*range(len(costs)), *sorted(range(len(costs)), key=lambda cell: cell % size)]
    ones, starts = [1.0] * 2 * size, list(range(0, len(places), size))
    simplex.add_rows(ones, ones, starts, places, [1.0] * len(places))
    assert simplex.run(2, inf)[0] == highs.UNFINISHED
    assert any(simplex.run(2, inf)[0] == highs.OPTIMAL for _ in range(100))
    orders = permutations(range(size))
    least = min(sum(costs[size * row + k] for row, k in enumerate(each)) for each in orders)
    assert simplex.objective() == pytest.approx(least, abs=1e-9)
