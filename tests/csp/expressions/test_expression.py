"""The modelling language as a user meets it: spelling, advice, printing and size."""

import functools
import operator
import pickle

import numpy as np
import pytest

import csp
from tests.support.models import listed

LONG = 50_000 if csp.COMPILED else 2_000


@pytest.fixture
def names():
    model = csp.Model()
    names = {name: model.var(range(4), name) for name in "xyz"}
    names |= {name: model.bool_var(name) for name in "ab"}
    names |= {"shift": model.var(["day", "night"], "shift"), "s": model.set_var(["p", "q"], "s")}
    return {**vars(csp), **{n: getattr(csp, n) for n in csp.__all__}, **names, "model": model}


@pytest.mark.parametrize(
    "text",
    [
        "x + 2 * y - z + 1 <= 3",
        "-x - 1 != y",
        "(x + 1) * (y - z) == x // (y % 2)",
        "-(x // y) + 2 * (x % y)",
        "(-x) ** 2 + (-2) ** x + x ** y ** z + (x ** y) ** z",
        "abs(x - y) > 1",
        "(x == 1) | (shift == 'night') | ~a",
        "((x == 1) & (y == 2)) ^ (z < 1)",
        "(x < y) + (y < z) == 1",
        "((x < 1) | (y < 1)) == (z < 1)",
        "implies(x > 0, ~all_different([x, y + 1, 2]))",
        "(x + 1).is_in([1, 3]) & shift.is_in(['day'])",
        "maximum([x, y]) - minimum([x, 1]) + count([shift, 'day'], 'day')",
        "element([x, 5, y], z) + count_distinct([x, y])",
        "table([x, shift], [(0, 'day'), (1, 'night')])",
        "cardinality([x, y], {0: z, 1: range(0, 2)})",
    ],
)
def test_expressions_print_as_they_are_written(names, text):
    assert repr(eval(text, names)) == text


def test_a_model_prints_all_of_itself():
    model = csp.Model()
    x, shift = model.var(range(1, 10), "x"), model.var(["day", "night"], "shift")
    model.add(x != 3, name="unlucky")
    model.prefer(shift == "day", weight=2)
    model.maximize(2 * x)
    assert str(model).splitlines() == [
        "x in 1..9",
        "shift in {'day', 'night'}",
        "unlucky: x != 3",
        "prefer shift == 'day' (weight 2)",
        "maximize 2 * x",
    ]
    assert repr(model.solve().solution) == "Solution(x=9, shift='day')"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("a and b", "`a & b`"),
        ("not a", "`~a`"),
        ("x if a else y", "implies"),
        ("x == 1 | y == 2", "parentheses"),
        ("x < 2 & y < 3", "parentheses"),
        ("x in [1, 2]", "is_in"),
        ("max(x, y)", "csp.maximum"),
        ("all([x < y])", "csp.all_of"),
        ("[5, 6][x]", "csp.element"),
        ("x / y", "//"),
        ("'p' in s", "s.contains"),
        ("s >= [x]", "s.contains"),
        ("s == 'p'", "is a set"),
        ("model.add(x)", "compare it"),
        ("element(x, [1, 2])", "then an index"),
        ("model.count(over=['x'])", "names"),
        ("model.prefer(a, weight='high')", "weight"),
        ("model.hint([1, 2])", "dictionary"),
    ],
)
def test_a_slip_shows_the_right_spelling(names, text, advice):
    with pytest.raises(TypeError, match=advice):
        eval(text, names)


@pytest.mark.parametrize(
    "text",
    [
        "shift == 'nihgt'",
        "'Night' != shift",
        "shift.is_in(['day', 'nigt'])",
        "count([shift, shift], 'nigt')",
        "table([shift], [['nigt']])",
        "regular([shift], {0: {'nigt': 0}}, 0, [0])",
        "cardinality([shift], {'nigt': 1})",
        "element(['day', 'night'], x) == 'nigt'",
        "element({'day': 1, 'nigt': 2}, shift)",
        "model.hint({shift: 'nigt'})",
        "model.set_var(['day', 'night']).contains('nigt')",
    ],
)
def test_a_misspelt_label_gets_the_nearest(names, text):
    with pytest.raises(csp.ModelError, match="did you mean 'night'"):
        eval(text, names)


@pytest.mark.parametrize(
    "culprit", ["x * y", "x ** 2", "2 ** y", "x % 1267650600228229401496703205376", "x ** y"]
)
@pytest.mark.parametrize("use", [lambda m, e: m.add(e >= 5), csp.Model.minimize])
def test_overflow_names_the_expression(culprit, use):
    model = csp.Model()
    use(model, eval(culprit, {name: model.var(range(2**40), name) for name in "xy"}) + 1)
    with pytest.raises(csp.ModelError, match=r"2\*\*60") as raised:
        model.solve()
    assert str(raised.value).startswith(culprit)


def test_numpy_arrays():
    model = csp.Model()
    grid = np.array(model.vars(np.array([2, 2]), np.arange(4)))
    model.add(csp.all_different(grid), np.True_, grid[0] @ np.array([1, 2]) == np.array(5))
    model.add(csp.table(grid[:, 0], np.array([[1, 0], [1, 3], [3, 2]])))
    model.add(grid[1, 1].is_in(np.array([0, 3])), grid.sum() == np.int8(6))
    model.minimize(csp.element(np.array([[9, 9], [9, 9], [9, 9], [7, 8]]), (grid[0, 0], 1)))
    model.hint({grid[0, 0]: np.int64(1)})
    result = model.solve(seed=np.int64(1), time_limit=np.float32(60))
    assert (result.solution[grid], result.objective) == ([[3, 1], [2, 0]], 8)


class Board:
    def __init__(self, cells):
        self.cells = cells

    def __iter__(self):
        return iter(self.cells)


@pytest.mark.parametrize(
    "pack",
    [
        *(tuple, set, frozenset, iter, Board, np.array),
        lambda xs: dict(enumerate(xs)),
        lambda xs: dict(enumerate(xs)).values(),
        lambda xs: [frozenset(xs[:2]), [(xs[2],)]],
    ],
)
def test_any_collection_of_variables_is_read_as_one(pack):
    model = csp.Model()
    model.add(csp.all_different(pack(model.vars(3, range(3)))))
    assert model.count() == 6


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        ([[1, 2], [3, 4]], [(0, 0, 1), (0, 1, 2), (1, 0, 3), (1, 1, 4)]),
        ([[1], [], [3, 4, 5]], [(0, 0, 1), (2, 0, 3), (2, 1, 4), (2, 2, 5)]),
        ({0: {1: 2}, 1: {0: 3}}, [(0, 1, 2), (1, 0, 3)]),
        ({(0, 1): 2, (1, -1): 3}, [(0, 1, 2), (1, -1, 3)]),
        ([], []),
    ],
)
def test_element_is_undefined_only_where_the_entry_is_missing(array, expected):
    model = csp.Model()
    i, j, entry = model.vars(3, range(-1, 6))
    model.add(csp.element(array, (i, j)) == entry)
    assert listed(model) == expected
    for row, column, value in expected:
        assert model.solve().solution[csp.element(array, (row, column))] == value


def test_a_predicate_is_not_asked_about_what_is_undefined():
    model = csp.Model()
    x = model.var(range(3))
    model.add(~csp.predicate(lambda price: {"low": True, "high": False}[price], [prices(x)]))
    assert listed(model) == [(1,), (2,)]


def prices(x):
    return csp.element(["low", "high"], x)


def test_collections_of_constraints_and_of_numbers():
    model = csp.Model()
    x, y = model.vars(2, range(4))
    model.add((), [(True, True)], csp.any_of(x == 0, y <= csp.maximum((1, 2))))
    model.add(csp.implies([x > 0, y > 0], [x == y, y == 2]))
    assert listed(model) == [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (2, 2), (3, 0)]


def test_projection_onto_a_formula_needs_it_to_be_defined():
    model = csp.Model()
    x, y = model.vars(2, range(4))
    assert model.count(over=csp.element([5, 5, 6, 6], x)) == 2
    assert model.count(over=x % (y + 1)) == 4
    with pytest.raises(csp.ModelError, match="v0 % v1: it may be undefined"):
        model.count(over=x % y)


def test_set_variables_and_optional_tasks():
    model = csp.Model()
    team = model.set_var(["ann", "bo", "cy"])
    first, second = model.task(range(3), 2), model.task(range(3), range(1, 3), optional=True)
    model.add(team.size == 2, team >= {"bo"}, team.contains("ann") == second.present)
    model.add(csp.no_overlap([first, second]), first.end == 2)
    assert sorted(map(repr, (s[second] for s in model.solutions(over=[team, second])))) == [
        "Interval(start=2, duration=1, end=3)",
        "Interval(start=2, duration=2, end=4)",
        "None",
    ]
    model.maximize(second.present * second.end)
    assert model.solve().solution[team, second] == ({"ann", "bo"}, (2, 2, 4))


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("join", [operator.add, operator.or_])
def test_a_long_chain_is_flat(join, backwards):
    model = csp.Model()
    xs = model.vars(50_000, [False, True])
    step = (lambda a, b: join(b, a)) if backwards else join
    chain = functools.reduce(step, xs)
    assert len(repr(chain)) < 300
    assert len(chain.written_out().terms if join is operator.add else chain._operands) == len(xs)


@pytest.mark.parametrize("join", [operator.add, operator.or_])
def test_a_long_chain_is_solved(join):
    model = csp.Model()
    xs = model.vars(LONG, [False, True])
    chain = pickle.loads(pickle.dumps(functools.reduce(join, xs)))
    model.add(chain == 1, [x == 0 for x in xs[1:]])
    solution = model.solve().solution
    assert solution[xs[0], chain] == (True, 1)


@pytest.mark.parametrize(
    "step",
    [
        lambda e, x, top=max: top(e, x),
        lambda e, x, top=max: abs(e - x) % 5,
        lambda e, x, top=max: top(e + 1, e + x) - 1,
        lambda e, x, top=max: (e + x >= 2) + 1,
        lambda e, x, top=max: ((e == 0) | (x == 1)) & (x != 2),
    ],
)
def test_deep_nesting_and_reused_parts(step):
    def nest(x, *top):
        return functools.reduce(lambda e, _: step(e, x, *top), range(600), x)

    model = csp.Model()
    x = model.var(range(3), "x")
    deep = nest(x, csp.maximum)
    model.maximize(deep)
    result = model.solve()
    assert result.objective == result.solution[deep] == max(map(nest, range(3)))
    assert len(str(model)) < 5000


def test_deeply_nested_logic_is_solved():
    model = csp.Model()
    b = model.bool_var()
    model.add(functools.reduce(lambda c, _: csp.all_of([c, b]), range(5000), b))
    assert model.solve().solution[b] is True


def test_nesting_that_cannot_be_followed_gets_advice():
    class Wrapped(csp.Constraint):
        def holds(self, values):
            return values[0]

        def propagators(self, builder):
            yield self.scope[0]

    model = csp.Model()
    model.add(functools.reduce(lambda c, _: Wrapped([c]), range(2000), model.var(range(2)) > 0))
    with pytest.raises(csp.ModelError, match="nested too deeply"):
        model.solve()


def test_a_value_that_does_not_equal_itself_is_refused():
    with pytest.raises(csp.ModelError, match="does not equal itself"):
        csp.Model().var([float("nan"), 1.0])
