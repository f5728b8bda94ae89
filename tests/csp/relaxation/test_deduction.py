"""One inequality's prunings and reasons, against brute force."""

from itertools import product
from random import Random

import pytest

from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.relaxation.algebra import Total
from csp.relaxation.columns import Columns
from csp.relaxation.combination import Combination
from csp.relaxation.deduction import Deduction
from tests.support.learning import SEEDS
from tests.support.watching import KEEPS

HOLDS = {
    Relation.EQ: KEEPS["=="],
    Relation.NE: KEEPS["!="],
    Relation.LE: KEEPS["<="],
    Relation.GE: KEEPS[">="],
}


def random_inequality(random, xs):
    """Its row, and the assignments that meet it. A variable may have several columns."""
    columns, total, terms = Columns(), Total(), []
    for x in xs + random.sample(xs, 2):
        weight, relation = random.randint(-9, 9), random.choice([None, *HOLDS])
        value = random.randint(x.min, x.max)
        if relation is None:
            total.add(weight, columns.var(x))
        else:
            total.add(weight, columns.compared(x, relation, value))
        terms.append((weight, x.index, HOLDS.get(relation, lambda v, _: v), value))
    sums = {
        values: sum(weight * term(values[k], value) for weight, k, term, value in terms)
        for values in product(*(x.values() for x in xs))
    }
    limit = random.choice(list(sums.values()))
    return total.between(None, limit), [values for values in sums if sums[values] <= limit]


def points_with_reason(store, deduction, claim, points):
    reason = Reason(store)
    reason.history.catch_up()
    reason.now = store.trail.size
    if claim is not None:
        reason.var, reason.relation, reason.value = claim.var, claim.relation, claim.value
    assert deduction.explain(reason)
    for top in range(0, reason.size, 3):
        position, relation, value = (reason.atoms[top + k] for k in range(3))
        index = store.trail.changes[position].var
        points = [values for values in points if HOLDS[relation](values[index], value)]
    return points


@pytest.mark.parametrize("batch", SEEDS)
def test_each_reason_implies_its_claim(batch):
    random, failures, prunings = Random(batch), 0, 0
    for _ in range(300):
        store = Store(Clock())
        store.explains = True
        xs = [store.new_var(-1, random.choice([0, 0, 1, 2])) for _ in range(5)]
        row, points = random_inequality(random, xs)
        for x in random.choices(xs, k=6):
            store.trail.push()
            store.apply(x, random.choice(list(HOLDS)), random.randint(x.min, x.max))
        if row is None:
            continue
        deduction = Deduction(store, Combination([row], [1.0]))
        if deduction.slack < 0:
            failures += 1
            assert not points_with_reason(store, deduction, None, points)
        for claim in [~each.atom for each in deduction.banned]:
            prunings += 1
            for values in points_with_reason(store, deduction, claim, points):
                assert HOLDS[claim.relation](values[claim.var.index], claim.value)
    assert min(failures, prunings) > 10
