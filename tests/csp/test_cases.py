"""Small inputs that constraint solvers are known to get wrong."""

import pytest

import csp
from tests.support.models import listed, queens


def span(low, high):
    return range(low, high + 1)


def reused_expression(a, b, c):
    s = a + b
    return [s + c == 3, s < 2]


CASES = {
    "sums with negatives": ([span(-1, 1)] * 2, lambda a, b: a + b == 0, [(-1, 1), (0, 0), (1, -1)]),
    "a fixed term in a sum": (
        [span(1, 2), span(1, 2), {3}],
        lambda a, b, c: a + b == c,
        [(1, 2, 3), (2, 1, 3)],
    ),
    "one variable twice": ([span(1, 3)], lambda x: csp.all_different([x, x]), []),
    "a trivial constraint": ([span(1, 9)], lambda x: csp.all_different([x]), 9),
    "no constraint": ([span(1, 9)], lambda x: [], 9),
    "helpers repeat solutions": (
        [span(0, 2)] * 3 + [[False, True]],
        lambda x, y, z, p: p <= (2 * x + 3 * y + 5 * z == 12),
        29,
    ),
    "a reused expression": ([span(0, 2)] * 3, reused_expression, [(0, 1, 2), (1, 0, 2)]),
    "an always-false comparison": ([span(0, 4)], lambda x: x == 7, []),
    "plain False": ([span(0, 4)], lambda x: False, []),
    "32-bit edges": ([span(2**32, 2**32 + 1)], lambda x: [], [(2**32,), (2**32 + 1,)]),
    "silent overflow": ([span(0, 2)], lambda x: (x * 2**32) * 2**32 >= 1, [(1,), (2,)]),
    "huge domains": (
        [span(0, 10**9)] * 2,
        lambda x, y: [x + y == 10**9, x - y == 2],
        [(500000001, 499999999)],
    ),
    "repeated domain values": ([[1, 1, 2]], lambda x: [], [(1,), (2,)]),
    "the empty model": ([], lambda: [], [()]),
    "the empty domain": ([[]], lambda x: [], []),
    "an empty range in a sum": ([range(0), range(2)], lambda x, y: x + y >= 0, []),
}


@pytest.mark.parametrize("hooks", [[], [csp.Hooks()]], ids=["plain", "watched"])
@pytest.mark.parametrize("case", CASES)
def test_case(case, hooks):
    domains, rules, expected = CASES[case]
    model = csp.Model()
    model.add(rules(*map(model.var, domains)))
    found = listed(model, hooks=hooks, time_limit=10)
    assert (len(found) if isinstance(expected, int) else found) == expected
    assert model.count(hooks=hooks) == len(set(found))
    status = csp.Status.SATISFIED if found else csp.Status.UNSATISFIABLE
    assert model.solve(hooks=hooks).status is status


def test_equal_names():
    model = csp.Model()
    model.add(model.var(range(2), "a") != model.var(range(2), "a"))
    assert listed(model) == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    "slip", [lambda x, y: 1 <= x <= 3, lambda x, y: x == 1 or x == 5, lambda x, y: bool(x == y)]
)
def test_pythons_own_logic(slip):
    with pytest.raises(TypeError, match=r"&.*\|.*~"):
        slip(*csp.Model().vars(2, range(9)))


def test_nested_and_interleaved_searches():
    model, _ = queens(8)
    first = model.solve().solution
    seen = set()
    for one, other in zip(model.solutions(), model.solutions(), strict=True):
        assert one == other
        assert model.solve().solution == first
        seen.add(one)
    assert len(seen) == 92
