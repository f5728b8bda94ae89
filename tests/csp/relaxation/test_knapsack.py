"""Dynamic programming on one row, against brute force."""

from itertools import product

from hypothesis import assume, given
from hypothesis import strategies as st

import csp
from csp.engine.clock import Clock
from csp.engine.store import Store
from csp.relaxation.knapsack import best_packing
from csp.relaxation.linear_model import LinearModel
from tests.support.portfolios import PATIENCE, led_by

TERMS = st.tuples(st.integers(-9, 9), st.integers(-9, 9), st.sampled_from([1, 1, 2, 6]))


@given(st.lists(TERMS, min_size=1, max_size=5), st.integers(-20, 20), st.booleans())
def test_it_finds_the_least_cost(terms, limit, is_at_most):
    store = Store(Clock())
    model = LinearModel(store, 1000, False)
    weights, costs, tops = zip(*terms, strict=True)
    xs = [store.new_var(-1, top - 1) for top in tops]
    model.cost = model.total(list(zip(costs, xs, strict=True)))
    total = model.total(list(zip(weights, xs, strict=True)))
    row = total.between(None, limit) if is_at_most else total.between(limit, None)
    assume(row is not None)
    store.set_min(xs[0], 0)  # the root may have narrowed since the row was made
    fitting = {}
    for values in product(*(x.values() for x in xs)):
        load = sum(map(int.__mul__, weights, values))
        if load <= limit if is_at_most else load >= limit:
            fitting[values] = sum(map(int.__mul__, costs, values))
    packing = best_packing(model, row, 10**9)
    if not fitting:
        assert packing is None
        return
    cost, columns = packing
    found = {column.var: value + column.value for column, value in columns.items()}
    assert cost == min(fitting.values()) == fitting[tuple(found.get(x, x.min) for x in xs)]


def test_a_knapsack_whose_worths_are_nearly_its_weights():
    items = [(90000 - 250 * k, 90001 - 250 * k) for k in range(51)]
    items += [(10001 + 251 * k, 10002 + 252 * k) for k in range(49)]
    model = csp.Model()
    taken = model.vars(len(items), range(2))
    model.add(sum(x * weight for x, (_, weight) in zip(taken, items, strict=True)) <= 100_000)
    model.maximize(sum(x * worth for x, (worth, _) in zip(taken, items, strict=True)))
    with led_by("branch and cut"):
        result = model.solve(time_limit=PATIENCE)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, 99837)
