"""Stocks that are filled by the box, against brute force."""

from itertools import accumulate, pairwise, product
from random import Random

import pytest

import csp
from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.presolve.pipeline import Pipeline
from csp.presolve.strides import factor_out_strides
from tests.support.effort import EFFORT
from tests.support.portfolios import check_claims


@pytest.mark.parametrize("seed", range(20 * EFFORT))
def test_a_chain_of_stocks_keeps_its_solutions_and_its_optimum(seed):
    random = Random(seed)
    size, demands = random.choice([-4, 2, 3, 6]), [random.randrange(-3, 7) for _ in range(4)]
    allowed = [level for level in range(-9, 25) if seed % 2 or random.random() < 0.8]
    costs = [random.randrange(-3, 6) for _ in demands]
    expected = []
    for order in product(range(-1, 3), repeat=4):
        levels = list(accumulate(size * n - d for n, d in zip(order, demands, strict=True)))
        if set(levels) <= set(allowed):
            expected.append(levels)

    model = csp.Model()
    boxes, stock = model.vars(4, range(-1, 3)), model.vars(4, allowed)
    for before, after, n, demand in zip([0, *stock], stock, boxes, demands, strict=False):
        model.add(after == before + size * n - demand)
    assert sorted(each[stock] for each in model.solutions()) == sorted(expected)

    def cost(levels):
        return sum(c * level for c, level in zip(costs, levels, strict=True))

    model.minimize(cost(stock))
    model.hint(stock, random.choices(allowed, k=4))
    check_claims(model, min(map(cost, expected), default=None))


def test_a_stride_passes_along_a_chain_and_raises_each_least_stock():
    program = Program()
    stocks = [program.constant(0)] + [program.new_var(0, 1000) for _ in range(5)]
    for before, after in pairwise(stocks):
        program.add(Linear([1, 7, -1], [before, program.new_var(0, 9), after], Relation.EQ, 5))
    Pipeline(program, Clock()).run([factor_out_strides])
    assert [x.least() for x in stocks[1:]] == [2, 4, 6, 1, 3]
    assert {abs(weight) for item in program.items for weight in item.weights} == {1}
