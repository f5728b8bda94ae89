"""Solutions that combinatorics or brute force gives."""

import pickle
from itertools import product
from math import comb, factorial
from random import Random

import pytest

import csp
from csp import ANY
from tests.support.effort import EFFORT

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
    with pytest.raises(TypeError, match="a set does not"):
        csp.value_precede([x, y], {0, 1})
    with pytest.raises(TypeError, match="a set does not"):
        csp.arg_min({x, y})
    with pytest.raises(TypeError, match="not a key"):
        csp.arg_max({"a": x, "b": y})
    with pytest.raises(TypeError, match="a list of values"):
        csp.value_precede([x, y], 3)
    with pytest.raises(TypeError, match="all the nodes at once"):
        csp.circuit([x, y], optional=[True, False])


def is_accepted(steps, values):
    states = {0}
    for value in values:
        states = {to for at, symbol, to in steps if at in states and symbol == value}
    return bool(states & {0, 1})


def is_one_cycle(values, optional):
    visited = {node for node, to in enumerate(values) if to != node or not optional}
    node, seen = min(visited, default=0), set()
    for _ in visited:
        node = values[node]
        seen.add(node)
    return seen == visited and len(set(values)) == len(values) and node == min(visited, default=0)


def drawn(random, size, unit):
    """What makes a constraint of `size` expressions with values below that, and its meaning."""
    steps = [(a, v, b) for a in range(4) for v in range(size) for b in range(4)]
    steps = [*random.sample(steps, len(steps) // 4), (0, 0, 0)]
    rows = [[random.choice([*range(size), *[ANY] * size]) for _ in range(size)] for _ in range(9)]
    strength, count = random.choice(["auto", "bounds", "domain"]), random.randint(2, size - 1)
    optional = random.random() < 0.7
    return random.choice(
        [
            (
                lambda xs: csp.regular(
                    [unit * x for x in xs], [(a, unit * v, b) for a, v, b in steps], 0, [0, 1]
                ),
                lambda values: is_accepted(steps, values),
            ),
            (
                lambda xs: csp.table(xs, rows),
                lambda values: any(all(map(lambda a, b: a in (ANY, b), r, values)) for r in rows),
            ),
            (
                lambda xs: csp.all_different([unit * x for x in xs], strength=strength),
                lambda values: len(set(values)) == size,
            ),
            (
                lambda xs: csp.circuit(xs, optional=optional),
                lambda values: is_one_cycle(values, optional),
            ),
            (lambda xs: csp.count_distinct(xs) == count, lambda v: len(set(v)) == count),
            (lambda xs: csp.lex_less(xs[:3], xs[3:]), lambda values: values[:3] < values[3:]),
        ]
    )


@pytest.mark.parametrize("seed", range(12 * EFFORT))
def test_learning_across_overlapping_globals_loses_no_solution(seed):
    random, size, model = Random(seed), 6, csp.Model()
    domains = [random.sample(range(size), 4) for _ in range(size + 1)]
    xs, expected = list(map(model.var, domains)), list(product(*domains))
    for _ in range(3):
        build, holds = drawn(random, size, random.choice([1, 1, 30]))
        places = random.sample(range(size + 1), size)
        model.add(build([xs[k] for k in places]))
        expected = [each for each in expected if holds([each[k] for k in places])]
    assert sorted(tuple(s[xs]) for s in model.solutions(learn=True)) == sorted(expected)
