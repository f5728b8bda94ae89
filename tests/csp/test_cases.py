"""Small inputs that constraint solvers are known to get wrong."""

import pytest

import csp
from tests.support.models import listed, pigeons, queens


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
    "powers": ([span(1, 20)] * 2, lambda a, b: [a == b**2, a + b == 20], [(16, 4)]),
    "bounds of a square": ([span(-2, 2)], lambda x: x**2 == 1, [(-1,), (1,)]),
    "bounds of a remainder": ([span(0, 6)], lambda x: x % 3 == 1, [(1,), (4,)]),
    "a constant on the left of %": (
        [span(127, 137), span(0, 200)],
        lambda x, b: b == 192 % x,
        [(x, 192 - x) for x in span(127, 137)],
    ),
    "a negative dividend": (
        [span(-3, 3)] * 2,
        lambda x, y: y == x % 3,
        [(-3, 0), (-2, 1), (-1, 2), (0, 0), (1, 1), (2, 2), (3, 0)],
    ),
    "a divisor that is the result": ([span(-5, 5)] * 2, lambda a, b: a % b == b, []),
    "a negated global": ([[1], [2], [0]], lambda *successors: ~csp.circuit(successors), []),
    "an always-false membership": ([span(0, 4)], lambda x: x.is_in({7, 8}), []),
    "an undefined operand of a negated global": (
        [span(-1, 1)],
        lambda x: ~csp.circuit([0 // x]),
        [(0,)],
    ),
    "a trivial constraint": ([span(1, 9)], lambda x: csp.all_different([x]), 9),
    "no constraint": ([span(1, 9)], lambda x: [], 9),
    "helpers repeat solutions": (
        [span(0, 2)] * 3 + [[False, True]],
        lambda x, y, z, p: csp.implies(p, 2 * x + 3 * y + 5 * z == 12),
        29,
    ),
    "a reused expression": ([span(0, 2)] * 3, reused_expression, [(0, 1, 2), (1, 0, 2)]),
    "an always-false comparison": ([span(0, 4)], lambda x: x == 7, []),
    "plain False": ([span(0, 4)], lambda x: False, []),
    "32-bit edges": ([span(2**32, 2**32 + 1)], lambda x: [], [(2**32,), (2**32 + 1,)]),
    "silent overflow": ([span(0, 2)], lambda x: (x * 2**32) * 2**32 >= 1, [(1,), (2,)]),
    "a product that wraps to 0": ([[0, 2**32]], lambda x: 2**32 * x >= 1, [(2**32,)]),
    "a fixed product that wraps": ([[2**32], span(0, 1)], lambda x, y: 2**32 * x >= y, 2),
    "products that wrap and cancel": ([[1, 2**33]] * 2, lambda x, y: 2**31 * x < 2**31 * y, 1),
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


def test_conflict_names_an_empty_domain():
    model = csp.Model()
    model.add(model.var(range(3), "y") <= 1)
    model.var([], "x")
    assert [item.name for item in model.conflict()] == ["x"]


def test_projection():
    model = csp.Model()
    x, y, _ = model.vars(3, range(3))
    model.add(x == y)
    assert sorted(s[x, y] for s in model.solutions(over=(x, y))) == [(0, 0), (1, 1), (2, 2)]
    assert (model.count(over=(x, y)), model.count()) == (3, 9)


def test_soft_constraints():
    model = csp.Model()
    x, y = model.vars(2, span(1, 2))
    model.add(x != y)
    model.prefer(x == 2, weight=3)
    model.prefer(y == 2, weight=2)
    result = model.solve()
    assert (result.status, result.solution[x, y], result.objective) == (
        csp.Status.OPTIMAL,
        (2, 1),
        2,
    )


def test_naming_the_conflict():
    model = csp.Model()
    x, y, z = model.vars(3, span(0, 3))
    rules = {"first": x < y, "second": y < z, "third": z < x, "fourth": x <= 2}
    for name, rule in rules.items():
        model.add(rule, name=name)
    assert [item.name for item in model.conflict()] == ["first", "second", "third"]
    assert all(item.constraint is rules[item.name] for item in model.conflict())


@pytest.mark.parametrize("search", ["solve", "count", "solutions"])
@pytest.mark.parametrize("place", ["predicate", "propagator", "hook"])
def test_an_exception_in_user_code(place, search):
    error, armed = KeyError("mine"), [place]

    def step(here):
        if here in armed:
            raise error
        return True

    class Idle(csp.Propagator):
        def propagate(self, store):
            return step("propagator")

    class Anything(csp.Constraint):
        def holds(self, values):
            return True

        def propagators(self, builder):
            yield Idle(builder.vars(self.scope))

    class Hook(csp.Hooks):
        def on_explore(self, choice):
            step("hook")

    model, q = queens(6)
    model.add(csp.predicate(lambda a, b: step("predicate"), q[:2]), Anything(q))
    with pytest.raises(KeyError) as raised:
        list(getattr(model, search)(hooks=[Hook()]))
    assert raised.value is error
    armed.clear()
    assert model.count(hooks=[Hook()]) == 4


def test_giving_up_does_not_look_like_no():
    model = pigeons(20)
    assert model.solve(time_limit=0.01).status is csp.Status.UNKNOWN
    with pytest.raises(csp.LimitReached):
        model.conflict(time_limit=0.01)
    model.minimize(model.var(range(3)))
    assert model.solve(time_limit=0.01).status is csp.Status.UNKNOWN


# The case of 100,000 variables in a chain is in search/test_stopping.py.
