"""Counts of solutions that combinatorics gives, also negated and on workers."""

import pickle
from math import comb, factorial

import pytest

import csp
from csp import ANY

# For four variables of four values: a constraint, and how many assignments satisfy it.
CASES = {
    "subcircuit": (
        lambda xs: csp.circuit(xs, optional=True),
        1 + sum(comb(4, k) * factorial(k - 1) for k in (2, 3, 4)),
    ),
    "value_precede": (lambda xs: csp.value_precede(xs, range(4)), 15),  # the fourth Bell number
    "arg_max": (lambda xs: csp.arg_max(xs) == 1, sum(v * (v + 1) ** 2 for v in range(4))),
    "arg_min": (lambda xs: csp.arg_min(xs) == 3, sum(v**3 for v in range(4))),
    "wildcards": (lambda xs: csp.table(xs, [(0, ANY, ANY, ANY), (ANY, 1, 1, ANY)]), 64 + 16 - 4),
}


@pytest.mark.parametrize("name", CASES)
def test_a_constraint_and_its_negation_share_out_the_assignments(name):
    build, count = CASES[name]
    for is_negated, expected in [(False, count), (True, 4**4 - count)]:
        model = csp.Model()
        constraint = build(model.vars(4, range(4)))
        model.add(~constraint if is_negated else constraint)
        assert pickle.loads(pickle.dumps(model)).count() == expected


def test_wildcards_leave_a_huge_domain_alone_until_their_rows_are_gone():
    model = csp.Model()
    x, y = model.vars(2, range(10**12))
    model.add(csp.table([x, y], [(5, ANY), (7, 0), (7, 10**11)]), x + y >= 10**12 + 4)
    assert [s[x, y] for s in model.solutions()] == [(5, 10**12 - 1)]
    model = csp.Model()
    x, y = model.vars(2, range(10**12))
    model.add(csp.table([x, y], [(5, ANY), (7, 0), (7, 10**11)]), x != 5)
    assert model.count() == 2


def test_faulty_arguments_are_refused():
    x, y = csp.Model().vars(2, range(3))
    with pytest.raises(csp.ModelError, match="different values"):
        csp.value_precede([x, y], [1, 1])
    with pytest.raises(csp.ModelError, match="constants"):
        csp.value_precede([x], [0, y])
    with pytest.raises(csp.ModelError, match="empty"):
        csp.arg_max([])
