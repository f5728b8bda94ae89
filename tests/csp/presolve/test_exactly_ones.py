"""At-most-ones under a total, against brute force."""

import itertools
import operator
from random import Random

import pytest

import csp
from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.presolve import pipeline
from tests.support.effort import EFFORT
from tests.support.inside import program_of


@pytest.mark.parametrize("compare", [operator.eq, operator.ge])
def test_a_total_without_slack_makes_each_row_exact(compare):
    model = csp.Model()
    x = model.bool_array((3, 4))
    model.add(x.sum(axis=1) <= 1, compare(x.sum(), 3))
    pipeline.presolve(program := program_of(model, lists=True), Clock())
    assert [(len(item.variables), item.relation) for item in program.items] == [
        (4, Relation.EQ)
    ] * 3


def test_disjoint_sets_that_cover_all_items_put_each_item_into_exactly_one():
    model = csp.Model()
    bins = [model.set_var(range(2)) for _ in range(12)]
    model.add(a.is_disjoint(b) for a, b in itertools.combinations(bins, 2))
    model.add(sum(each.size for each in bins) == 2)
    pipeline.presolve(program := program_of(model, lists=True), Clock())
    shapes = [(len(item.variables), item.relation) for item in program.items]
    assert shapes == [(12, Relation.EQ)] * 2
    assert model.count() == 12 * 12


def test_merging_nearly_complete_conflict_graphs_keeps_their_solutions():
    for seed in range(6 * EFFORT):
        random = Random(seed)
        signs = [random.random() < 0.3 for _ in range(13)]
        pairs = random.sample(list(itertools.combinations(range(13), 2)), 78 - seed % 3)
        model = csp.Model()
        literals = [~model.bool_var() if sign else model.bool_var() for sign in signs]
        model.add(~literals[a] | ~literals[b] for a, b in pairs)
        expected = [
            tuple(bit ^ sign for bit, sign in zip(bits, signs, strict=True))
            for bits in itertools.product(range(2), repeat=13)
            if not any(bits[a] and bits[b] for a, b in pairs)
        ]
        assert sorted(each.values for each in model.solutions()) == sorted(expected), seed


def test_random_groups_and_totals_keep_their_solutions():
    for seed in range(150 * EFFORT):
        random = Random(seed)
        signs = [random.random() < 0.3 for _ in range(9)]
        groups = [range(3), range(3, 6), range(6, 9), random.sample(range(9), random.randint(2, 4))]
        counted = random.choice([range(9), range(9), range(6), range(8)])
        compare = random.choice([operator.eq, operator.ge, operator.le])
        total = random.choice([2, 3, 3, 4])

        def rules(bits, signs=signs, groups=groups, counted=counted, test=compare, total=total):
            literals = [1 - bit if sign else bit for bit, sign in zip(bits, signs, strict=True)]
            yield from (sum(literals[k] for k in group) <= 1 for group in groups)
            yield test(sum(literals[k] for k in counted), total)

        model = csp.Model()
        model.add(rules(model.vars(9, range(2))))
        expected = [bits for bits in itertools.product(range(2), repeat=9) if all(rules(bits))]
        assert sorted(each.values for each in model.solutions()) == expected, seed
