"""Cuts from probing keep every solution, and do not depend on how a conflict was written."""

from itertools import combinations
from random import Random

import pytest

import csp
from csp.relaxation.clique_cuts import clique_cuts
from tests.support.learning import SEEDS
from tests.support.linear_models import SCALES, Program
from tests.support.random_models import RandomModel
from tests.support.relaxed import Relaxed, check_cuts_for_any_point


def separate(bound):
    return clique_cuts(bound.implications, bound.program.columns, bound.program.pool)


@pytest.mark.parametrize("batch", SEEDS)
def test_cuts_for_any_point(batch):
    cuts = 0
    for seed in range(25 * batch, 25 * batch + 25):
        random = Random(seed)
        if seed % 4:
            case = RandomModel(seed)
            case.add_objective()
        else:
            case = Program(random.choice(list(SCALES)), seed)
        relaxed = Relaxed(case.model, presolve=seed % 3 == 0)
        if relaxed.linear is not None:
            cuts += check_cuts_for_any_point(relaxed, random, separate)
    assert cuts


def bound_with_cuts(model):
    relaxed = Relaxed(model, presolve=False)
    assert relaxed.solve_root()
    while relaxed.bound.add_cuts(separate(relaxed.bound)):
        assert relaxed.search.settle_root()
    return relaxed.objective.min


NOT_BOTH_ZERO = {
    "clause": lambda x, y: (x != 0) | (y != 0),
    "not equal": lambda x, y: x != y,
    "table": lambda x, y: csp.table([x, y], [(a, b) for a in range(7) for b in range(7) if a or b]),
    "sum": lambda x, y: x + y >= 1,
    "maximum": lambda x, y: csp.maximum([x, y]) >= 1,
}


@pytest.mark.parametrize("spelling", NOT_BOTH_ZERO)
def test_pairs_become_a_clique(spelling):
    model = csp.Model()
    xs = model.vars(6, range(7))
    model.add(NOT_BOTH_ZERO[spelling](x, y) for x, y in combinations(xs, 2))
    model.minimize(sum(x != 0 for x in xs))
    assert bound_with_cuts(model) == 5


def test_a_capacity_is_tied_to_its_switch():
    """Without the cuts, each of the four sites is a quarter open."""
    model = csp.Model()
    serves, is_open = model.bool_array((8, 4)), model.bool_array(4)
    model.add(serves.sum(axis=1) == 1, serves.sum(axis=0) <= 3, serves <= is_open)
    model.minimize(is_open.sum())
    assert bound_with_cuts(model) == 3
