"""Predicates: what they prune, what they are asked, and their solutions against brute force."""

import math
import random
import time
from collections import Counter
from itertools import combinations, pairwise, product

import pytest

import csp
from csp.expressions.quickness import is_quick
from csp.tuning import Predicates

POOLS = [
    range(4),
    range(-2, 3),
    [False, True],
    ["a", "b", (1, 2), 7],
    [0, 70, 71, 200, 300],
    [-(10**12), 5, 10**6, 10**15],
]


@pytest.fixture
def eager(monkeypatch):
    """Tables and arc consistency start early in a search, and stop and start again."""
    monkeypatch.setattr(Predicates, "first_review", 0)
    monkeypatch.setattr(Predicates, "bytes_per_work", 1000)
    monkeypatch.setattr(Predicates, "look_ahead_fraction", 1.0)


class Allowed(csp.Constraint):
    def __init__(self, scope, rows):
        super().__init__(scope)
        self.rows = rows

    def holds(self, values):
        return tuple(values) in self.rows


@pytest.mark.parametrize("learn", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_random_relations_have_the_solutions_of_brute_force(seed, learn, eager, monkeypatch):
    draw = random.Random(seed)
    monkeypatch.setattr(Predicates, "first_review", draw.choice([0, 2500, 4000]))
    pools = draw.choices(POOLS, k=6)
    model = csp.Model()
    xs = [model.var(pool) for pool in pools]
    expected = set(product(*pools))
    for _ in range(7):
        places = draw.choices(range(6), k=draw.choice([2, 2, 3, 4]))
        rows = {row for row in product(*(pools[k] for k in places)) if draw.random() < 0.6}
        scope = [xs[k] for k in places]
        rule = csp.predicate(lambda *row, rows=rows: row in rows, scope)
        form = draw.choice(["predicate", "predicate", "holds", "negated"])
        model.add({"predicate": rule, "holds": Allowed(scope, rows), "negated": ~rule}[form])
        wanted = form != "negated"
        expected = {row for row in expected if (tuple(row[k] for k in places) in rows) == wanted}
    found = [tuple(solution[x] for x in xs) for solution in model.solutions(learn=learn)]
    assert Counter(found) == Counter(expected)


@pytest.mark.parametrize("learn", [False, True])
@pytest.mark.parametrize("stride", [1, 20, 10**6])
def test_queens_by_pairs_are_counted_rightly(stride, learn, eager):
    model = csp.Model()
    rows = model.vars(7, [stride * column for column in range(7)])
    for i, j in combinations(range(7), 2):
        gap = stride * (j - i)
        model.add(
            csp.predicate(lambda a, b, gap=gap: abs(a - b) not in (0, gap), [rows[i], rows[j]])
        )
    assert model.count(learn=learn) == 40


def test_arc_consistency_solves_a_chain_without_failing(eager, monkeypatch):
    monkeypatch.setattr(Predicates, "look_ahead_fraction", 100.0)
    model = csp.Model()
    xs = model.vars(10, range(10))
    model.add(csp.predicate(lambda a, b: a > b, pair) for pair in pairwise(xs))
    result = model.solve()
    assert [result.solution[x] for x in xs] == list(range(9, -1, -1))
    assert result.stats.failures == 0


@pytest.mark.parametrize("values", [range(3000), [f"w{k}" for k in range(21_000)]])
def test_a_unary_predicate_filters_a_long_domain(values):
    model = csp.Model()
    x = model.var(values)
    model.add(csp.predicate(lambda value: value == values[2500], [x]))
    result = model.solve()
    assert (result.solution[x], result.stats.choices) == (values[2500], 0)


def test_forward_checking_filters_a_long_listed_domain():
    model = csp.Model()
    x, y = model.var(["w2500"]), model.var([f"w{k}" for k in range(3000)])
    model.add(csp.predicate(lambda a, b: a == b, [x, y]))
    assert model.solve().stats.choices == 0


def test_a_huge_range_is_filtered_where_the_search_has_narrowed_it():
    model, asked = csp.Model(), []
    x = model.var(range(10**15))
    model.add(csp.predicate(lambda value: asked.append(value) or value == 30_000, [x]))
    result = model.solve()
    assert result.solution[x] == 30_000
    assert result.stats.failures < 200
    assert len(asked) < 100_000


@pytest.mark.parametrize("is_guard_first", [False, True])
def test_an_error_on_values_that_another_rule_excludes_is_not_raised(is_guard_first, eager):
    model = csp.Model()
    x, y, z = model.vars(3, range(6))
    guard = csp.predicate(lambda a, b: a != b, [x, y])
    division = csp.predicate(lambda a, b, c: c % (a - b) == 0, [x, y, z])
    model.add([guard, division] if is_guard_first else [division, guard])
    triples = product(range(6), repeat=3)
    assert model.count() == sum(a != b and c % (a - b) == 0 for a, b, c in triples)


@pytest.mark.parametrize("size", [1, 2])
def test_an_error_on_values_that_no_rule_excludes_is_raised(size, eager):
    model = csp.Model()
    xs = model.vars(size, range(3))
    model.add(csp.predicate(lambda *values: 1 / sum(values) > 5, xs))
    with pytest.raises(ZeroDivisionError):
        model.count()


def test_a_function_that_may_loop_is_not_asked_ahead_of_the_search(eager):
    def is_even_gap(a, b):
        steps = 0
        while a + steps != b:  # for ever, if a > b
            steps += 1
        return steps % 2 == 0

    model = csp.Model()
    xs = model.vars(3, range(8))
    for a, b in pairwise(xs):
        model.add(a < b, csp.predicate(is_even_gap, [a, b]))
    assert model.count() == 2 * math.comb(4, 3)


def test_a_table_spares_repeated_calls(eager):
    model, asked = csp.Model(), Counter()
    xs = model.vars(4, range(4))
    model.add(csp.predicate(lambda *pair: asked.update([pair]) or pair[0] != pair[1], xs[2:]))
    model.add(csp.all_different(xs[:3]))
    assert model.count() == 4 * 3 * 2 * 3
    assert set(asked.values()) == {1}


def test_the_time_limit_stops_the_filtering_of_a_slow_predicate():
    model, asked = csp.Model(), []
    x = model.var(range(5000))
    model.add(csp.predicate(lambda value: asked.append(time.sleep(0.005)) or value < 0, [x]))
    with pytest.raises(csp.LimitReached):
        model.count(time_limit=0.05)
    assert len(asked) < 20


def distance(a, b):
    return sum((p - q) ** 2 for p, q in zip(a, b, strict=True))


def factorial(n):
    return n * factorial(n - 1) if n else 1


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda a, b: distance(a, b) == 5, True),
        (lambda a, b: a.isdisjoint(b), True),
        (lambda a, b: POOLS[a][b] == 1, True),
        (lambda a, b: a**b > 5, False),
        (lambda a, b: factorial(a - b) > 5, False),
        (lambda a, b: math.factorial(a) > b, False),
        (lambda a, b: any(b % k for k in range(a)), False),
        (lambda a, b, wait=time.sleep: wait(a) or b, False),
    ],
)
def test_which_functions_are_quick(function, expected):
    assert is_quick(function) is expected


def test_without_presolve_there_is_only_forward_checking(eager):
    model = csp.Model()
    x, y = model.vars(2, range(3))
    model.add(csp.predicate(lambda a, b: a + b == 4, [x, y]))
    assert model.solve(presolve=False).stats.choices > 0


def test_a_wide_linear_predicate_prunes_before_its_variables_are_fixed():
    model, weights = csp.Model(), [2**k for k in range(40)]
    bits = model.vars(40, [False, True])
    model.add(csp.predicate(lambda *v: sum(map(lambda w, b: w * b, weights, v)) == 10**12, bits))
    found = model.solve(time_limit=10).solution
    assert sum(w for w, bit in zip(weights, bits, strict=True) if found[bit]) == 10**12


class Odd:
    def __contains__(self, value):
        return isinstance(value, int) and value % 2 == 1


def guarded(a, b, c):
    try:
        return a > b or c // 2 == 1
    except TypeError:
        return False


ODD, SMALL = Odd(), range(2)
TRACED = [
    lambda a, b, c: 2 * a - b + 1 == 3 - c,
    lambda a, b, c: a < b <= c and a * c != 2,
    lambda a, b, c: not (a >= b or -c > 1),
    lambda a, b, c: a > b or b > c,
    lambda a, b, c: (a > b) == (b > c),
    lambda a, b, c: (a > b) + (b > c) == 2,
    lambda a, b, c: a - b and not c,
    lambda a, b, c: max(a, b) <= c,
    lambda a, b, c: sorted([a, b, c]) == [0, 1, 2],
    lambda a, b, c: a + b in SMALL and c not in SMALL,
    lambda a, b, c: a + b >= 1.5,
    lambda a, b, c: a > b or len(f"{c}") == 1,
    lambda a, b, c: a > b or c in ODD,
    lambda a, b, c: a > b or isinstance(c, int),
    lambda a, b, c: a > b or a is b,
    lambda a, b, c: a > b or len({a, b, c}) == 1,
    lambda a, b, c: a * 2**70 + b > c * 2**70,
    lambda a, b, c: a - a == 0 and b != c,
    guarded,
]


@pytest.mark.parametrize("function", TRACED)
@pytest.mark.parametrize("places", [(0, 1, 2), (0, 1, 0)])
def test_traced_conditions_lose_no_solution(function, places, monkeypatch):
    monkeypatch.setattr(Predicates, "least_traced", 0)
    model = csp.Model()
    xs = model.vars(3, range(-2, 4))
    model.add(csp.predicate(function, [xs[k] for k in places]))
    rows = product(range(-2, 4), repeat=3)
    assert model.count() == sum(bool(function(*(row[k] for k in places))) for row in rows)
