"""Random small models, against trying every assignment in plain Python."""

import itertools
import operator
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from tests.support.effort import EFFORT
from tests.support.watching import Replay

BIG = 2**60
EQUALITIES = [operator.eq, operator.ne]
COMPARISONS = [*EQUALITIES, operator.le, operator.lt, operator.ge, operator.gt]
LABELS = ["red", "green", None, (1, 2), 2.5]


def some(values):
    return st.lists(st.sampled_from(values), min_size=1, max_size=4)


SMALL = st.one_of(
    st.builds(lambda low, size: range(low, low + size), st.integers(-3, 2), st.integers(2, 4)),
    some(range(-4, 5)),
    some([-70, -1, 0, 1, 2, 70]),
    some([-(10**6), -1, 0, 1, 2, 10**6]),
    st.sampled_from([[False, True], range(4, -3, -2)]),
)
HUGE = some([0, 1, -1, BIG, BIG - 1, -BIG, 1 - BIG, BIG // 2, BIG // 2 + 1])
LABELLED = some(LABELS) | some([*LABELS[:2], 0, 1, 2])


def scattered(salt):
    """An arbitrary but fixed relation, which also tells True from 1."""
    return lambda *values: (salt + sum(repr(values).encode())) % 3 != 0


def meaning(node, xs, symbolic):
    """The node as an expression of csp's variables, or its plain value under an assignment."""
    kind, *rest = node
    if kind == "var":
        return xs[rest[0]]
    if kind == "constant":
        return rest[0]
    detail, children = rest
    parts = [meaning(child, xs, symbolic) for child in children]
    if kind == "sum":
        *weights, constant = detail
        return sum(weight * part for weight, part in zip(weights, parts, strict=True)) + constant
    if kind == "compare":
        return detail(*parts)
    if kind == "different":
        if symbolic:
            return csp.all_different(parts)
        return all(a != b for a, b in itertools.combinations(parts, 2))
    return csp.predicate(scattered(detail), parts) if symbolic else scattered(detail)(*parts)


@st.composite
def problems(draw, integers):
    domains = draw(st.lists(integers, min_size=2, max_size=3))
    numeric = len(domains)
    domains += draw(st.lists(LABELLED, max_size=4 - numeric))

    def between(low, high):
        return draw(st.integers(low, high))

    def one(options):
        return draw(st.sampled_from(options))

    def number(depth):
        kind = one(["var", "offset", "sum", "sum"])
        x = ("var", between(0, numeric - 1))
        if kind == "var":
            return x
        if kind == "offset":
            return ("sum", [1, between(-2, 2)], [x])
        terms = [
            constraint(depth - 1) if depth and between(0, 1) else ("var", between(0, numeric - 1))
            for _ in range(between(1, 3))
        ]
        return ("sum", [*(one([1, -1, 2, -3, 0]) for _ in terms), between(-2, 2)], terms)

    def anything(depth):
        return ("var", between(0, len(domains) - 1)) if between(0, 1) else number(depth)

    def constraint(depth):
        kind = one(["order", "bound", "equality", "value", "different", "predicate"])
        if kind in ("order", "bound"):
            right = number(depth) if kind == "order" else ("constant", between(-3, 3))
            return ("compare", one(COMPARISONS), [number(depth), right])
        if kind == "equality":
            return ("compare", one(EQUALITIES), [anything(depth), anything(depth)])
        if kind == "value":
            i = between(0, len(domains) - 1)
            return ("compare", one(EQUALITIES), [("var", i), ("constant", one(domains[i]))])
        members = [anything(depth) for _ in range(between(1, 3))]
        return (kind, between(0, 2), members + [("constant", 1)] * between(0, 1))

    return domains, [constraint(one([0, 1, 2])) for _ in range(between(1, 3))]


class LastValue(csp.Brancher):
    """Leaves the first variable to the default search."""

    def branch(self, view):
        for x in view.variables[:0:-1]:
            if not view.is_fixed(x):
                return x != view.values(x)[-1]
        return None


class EveryValueBackwards(csp.Brancher):
    def branch(self, view):
        x = next((x for x in view.variables if not view.is_fixed(x)), None)
        return None if x is None else [x == value for value in reversed(view.values(x))]


def check(domains, constraints):
    model = csp.Model()
    xs = [model.var(domain) for domain in domains]
    rules = [meaning(node, xs, True) for node in constraints]
    model.add(rules)
    expected = Counter(
        values
        for values in itertools.product(*map(set, domains))
        if all(meaning(node, values, False) for node in constraints)
    )
    assert model.count() == len(expected)
    result = model.solve()
    assert result.status is (csp.Status.SATISFIED if expected else csp.Status.UNSATISFIABLE)
    if expected:
        assert result.solution.values in expected
        assert result.solution[rules] == [True] * len(rules)
    branchers = [None, csp.in_order(xs[::-1], value="each"), LastValue(), EveryValueBackwards()]
    for brancher in branchers:
        replay = Replay()
        for hooks in ([], [replay]):
            found = model.solutions(brancher=brancher, hooks=hooks)
            assert Counter(solution.values for solution in found) == expected
        replay.assert_balanced()
        assert replay.counts["choose"] == replay.counts["explore"] + replay.counts["fail"]


@settings(max_examples=130 * EFFORT)
@given(problems(SMALL))
def test_small_values(problem):
    check(*problem)


def largest_part(node, values):
    """The most that any sum in the node, or its terms together, can reach in size."""
    kind, *rest = node
    if kind in ("var", "constant"):
        value = values[rest[0]] if kind == "var" else rest[0]
        return abs(value) if isinstance(value, int) else 0
    sizes = [largest_part(child, values) for child in rest[1]]
    if kind != "sum":
        return max(sizes)
    *weights, constant = rest[0]
    return sum(abs(w) * max(size, 1) for w, size in zip(weights, sizes, strict=True)) + abs(
        constant
    )


def is_answered(domains, constraints):
    """Check it. Only a model with a sum that can pass the limit of integers may be refused."""
    try:
        check(domains, constraints)
    except csp.ModelError as error:
        rows = list(itertools.product(*domains))
        reach = max(largest_part(node, values) for node in constraints for values in rows)
        if "2**6" not in str(error) or reach <= BIG:
            raise
        return False
    return True


def test_huge_values_are_right_and_seldom_refused():
    answered = []

    @settings(max_examples=60 * EFFORT)
    @given(problems(HUGE))
    def run(problem):
        answered.append(is_answered(*problem))

    run()
    assert sum(answered) > len(answered) / 2


@pytest.mark.parametrize("compare", EQUALITIES)
@pytest.mark.parametrize(("weights", "values"), [([1, 1], [0, BIG]), ([2, 1], [0, BIG // 2])])
def test_a_sum_past_the_integer_limit_never_equals_a_label(compare, weights, values):
    """Labels are numbered from just past the limit, so the sum must be refused or told apart."""
    domains, total = [["red", 1], values], ("sum", weights, [("var", 1)])
    within_limit = ("sum", [weights[0], 0], [("var", 1)])
    assert is_answered(domains, [("compare", compare, [("var", 0), within_limit])])
    is_answered(domains, [("compare", compare, [("var", 0), total])])


@pytest.mark.parametrize("compare", COMPARISONS)
def test_a_sum_of_hundreds_of_terms(compare):
    model = csp.Model()
    xs = model.vars(300, range(2))
    model.add(a == b for a, b in zip(xs, xs[3:], strict=False))
    weights = [(1, 2, -1)[i % 3] for i in range(300)]
    model.add(compare(sum(w * x for w, x in zip(weights, xs, strict=True)), 100))
    triples = itertools.product(range(2), repeat=3)
    expected = [(a, b, c) for a, b, c in triples if compare(a + 2 * b - c, 1)]
    assert sorted(solution.values[:3] for solution in model.solutions()) == expected
