"""An array of variables does what NumPy does with their values."""

import pickle
import subprocess
import sys
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import csp
from tests.support.effort import EFFORT
from tests.support.models import listed

SEEDS = range(EFFORT)
COSTS = np.array([[3, -1, 0], [2, 5, -4]])
MASK = np.array([[True, False, True], [False, False, True]])

# In each, x has the shape (2, 3), b is three Booleans and y is one number.
FORMULAS = """
x[1]; x[:, ::-1]; x[MASK]; x[[1, 0], [2, 2]]; x.T; x.reshape(3, 2); x[..., None] + x[0, :2]
x + y; y - x; x - y; y * x; COSTS * x; COSTS - x; COSTS * y; y - COSTS; COSTS // (y + 5); -x; abs(x)
x // 2; x % 3; 7 % (x + 5); x ** 2; 2 ** (x + 2); x / 4; 0.5 * x; COSTS / 4 * x; x + [1, 2, 3]
x == 1; x != x[::-1]; x < y; y <= x; COSTS >= x; COSTS > y; y == COSTS; x >= [0, 1, 2]; x <= 0.5
x * b; np.int64(3) - y; np.int64(1) <= y; x.mean(axis=0); np.True_ & (y > 0)
(x > 0) & b; b | (x > 0); b ^ (y > 0); (y > 0) & b; ~b; MASK & b; MASK | (y > 0); ~np.triu(x > 0)
x.sum(); x.sum(axis=0); x.sum(-1, keepdims=True); x.sum(axis=(1, 0)); x.sum(axis=()); x[:0].sum(0)
x.sum(where=MASK, axis=1); x.sum(initial=4); (x > 0).sum(axis=1); sum(x); b.sum(); (x / 2).sum(0)
x.max(); x.min(axis=0); x.max(axis=1, keepdims=True); x.max(initial=1); x[:, :2].prod(axis=1)
(x > 0).any(); (x > -2).all(axis=1); x.any(axis=0); x.all(); b[:0].all(); b[:0].any()
x.argmax(); x.argmin(axis=1); np.argmax(x, axis=0, keepdims=True); np.count_nonzero(x, axis=0)
x @ COSTS.T; COSTS.T @ x; x @ b; [1, 2] @ x; x[0] @ COSTS[1]; x.dot(COSTS[0]); np.dot(COSTS, x.T)
x[None] @ np.stack([COSTS.T, -COSTS.T]); x[0] @ np.stack([COSTS.T] * 3); x @ [0.5, 0.25, 0]
np.sum(x, axis=1); np.max(x, axis=0); np.all(x < 2, axis=0); np.ptp(x, axis=1); np.mean(x[:, :2])
np.maximum(x, y); np.minimum(y, COSTS); np.maximum(y, 0); np.abs(y); np.clip(x, -1, y); np.square(x)
np.where(x > 0, x, COSTS); np.where(MASK, x, y); np.where(x, 1, 5); np.where(b, x > 0, x < 0)
np.concatenate([x, COSTS]) > 0; np.stack([b, b]) == x; np.hstack([x[0], y]) < 1; np.roll(x, 1) == x
np.diag(x) == 0; np.diag(x[0]) > 0; np.trace(x); np.triu(x) <= 0; np.pad(x, 1) > 0; np.flip(x) < x
np.diff(x) >= 0; np.cumsum(x, axis=1); x.cumsum(); np.maximum.accumulate(x, axis=1); np.tile(b, 2)
np.outer(b, x[0]) > 0; np.subtract.outer(x[0], x[1]); np.einsum("ij,ij->i", COSTS, x) > 0
np.tensordot(COSTS, x); np.add.reduceat(x[0], [0, 2]); np.split(x, 2)[1] > 0; np.kron(x, [1, 2])
np.logical_and(x, b); np.logical_not(x); np.logical_xor.reduce(x, axis=1); np.subtract.reduce(x)
np.logical_or.accumulate(x[0]); x[y % 2]; x[:, y % 3]; x[y % 2, y % 3]; x[1, y % 3]; x[y % 2, 1:]
np.vectorize(lambda cell: cell + 1)(x) > 0; x.clip(0); np.convolve(x[0], [1, 2]); np.r_[x[0], y]
""".strip().splitlines()


def declared():
    model = csp.Model()
    return (
        model,
        model.array((2, 3), range(-2, 3), "x"),
        model.bool_array(3),
        model.var(range(-1, 3)),
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("line", range(len(FORMULAS)))
def test_a_formula_has_the_value_that_numpy_gives_it(line, seed):
    random = np.random.default_rng([line, seed])
    model, *variables = declared()
    values = random.integers(-2, 3, (2, 3)), random.random(3) < 0.5, random.integers(-1, 3)
    model.add(x == value for x, value in zip(variables, values, strict=True))
    pairs = {}
    for text in FORMULAS[line].split("; "):
        ours, numpys = (
            eval(text, globals(), dict(zip("xby", each, strict=True)))
            for each in (variables, values)
        )
        assert isinstance(ours, csp.VarArray if np.ndim(numpys) else csp.Expression), text
        model.add(ours == numpys)  # so that the engine has to agree too
        pairs[text] = ours, np.asarray(numpys)
    solution = model.solve().solution
    for text, (ours, numpys) in pairs.items():
        assert np.asarray(solution[ours]).tolist() == numpys.tolist(), text
        assert np.shape(solution[ours]) == numpys.shape, text


@pytest.mark.parametrize(
    "rule",
    [
        lambda x, _: x.sum(axis=0) == x.max(axis=1),
        lambda x, _: (x @ x.T > np.array([1, 0])) | (x == 0),
        lambda x, _: np.where(x > 1, x.T, 1) @ [0.5, 0.25] <= 0.75,
        lambda x, implies: implies(x[0] == 1, x[1] == 2),
        lambda x, implies: implies(x == 2, x[0, 0] == 0),
        lambda x, implies: implies(np.array([True, False]), x == 2),
    ],
)
def test_counts_agree_with_brute_force_negated_and_pickled_too(rule):
    grids = (np.reshape(cells, (2, 2)) for cells in product(range(3), repeat=4))
    expected = [tuple(grid.flat) for grid in grids if rule(grid, lambda a, b: ~a | b).all()]
    model = csp.Model()
    constraints = rule(model.array((2, 2), range(3)), csp.implies)
    opposite, copied = pickle.loads(pickle.dumps((model, constraints)))
    model.add(constraints)
    opposite.add(~copied.all())
    assert listed(model) == listed(model, hooks=[csp.Hooks()]) == expected
    assert 0 < opposite.count() == 81 - len(expected)


def test_an_array_goes_wherever_nested_lists_do():
    def solutions(x, model):
        i, cells = x[0][0], [x[0], x[1]]
        model.add(csp.all_different(x[0]), csp.inverse(x[0], x[1]), csp.count(x, 0) == 2)
        model.add(csp.element(x, (1, i)) == 0, csp.lex_less_equal(*cells), csp.maximum(x) == 2)
        model.add(csp.cardinality(x, {1: 2}), csp.table(x[1][:2], [[0, 1], [2, 0], [2, 1]]))
        model.add(csp.bin_packing(x[0], np.ones(3, int), x[1]) | ~csp.circuit(x[0]) | (i == 1))
        found = model.solutions(over=x[1], brancher=csp.in_order(x, value="max"))
        return [np.array(solution[x]).tolist() for solution in found], str(model)

    first, second = csp.Model(), csp.Model()
    with_lists = solutions(first.vars((2, 3), range(3), "x"), first)
    assert len(with_lists[0]) == 3
    assert solutions(second.array((2, 3), range(3), "x"), second) == with_lists


def test_a_checkpoint_tells_array_models_apart(tmp_path):
    def count(weights):
        model = csp.Model()
        x = model.bool_array(3)
        model.add(weights @ x <= 2, csp.predicate(lambda *v: len(v) == x.size, x))
        return model.count(checkpoint=tmp_path / "count.sqlite")

    assert count([1, 1, 2]) == count(np.array([1, 1, 2])) == 5
    with pytest.raises(csp.CheckpointError):
        count([1, 2, 2])


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (3, int),
        (True, bool),
        (0.5, float),
        ("off", object),
        ((1, 2), object),
        (Fraction(1, 3), object),
    ],
)
def test_a_solution_is_a_plain_array_of_a_fitting_type(value, dtype):
    model = csp.Model()
    x = model.array((1, 2), [value])
    model.add(x == value)
    found = model.solve().solution[{"x": x}]["x"]
    assert (type(found), found.dtype, found.tolist()) == (np.ndarray, dtype, [[value, value]])


def test_numpys_narrow_numbers_neither_wrap_nor_gain_digits():
    model = csp.Model()
    x = model.array(2, range(21))
    model.add(np.int8([100, 100]) * x * np.int8(2) >= 200, np.float32([0.1, 0.2]) @ x == 0.5)
    assert listed(model) == [(1, 2), (3, 1)]
    assert model.solve().solution[x * 2**70].dtype == object


def test_zero_times_an_undefined_formula_is_undefined():
    model = csp.Model()
    x = model.array(2, range(2))
    model.add([0, 1] @ (1 // x) == 1)
    assert listed(model) == [(1, 1)]


def test_if_then_else_and_is_in_go_cell_by_cell():
    model = csp.Model()
    x = model.array(2, range(3))
    model.add(csp.if_then_else(x.is_in(v for v in (0, 2)), "even", "odd") == ["odd", "even"])
    assert listed(model) == [(1, 0), (1, 2)]


def test_updates_in_place():
    model = csp.Model()
    x, y = model.array(2, range(3)), model.var(range(3))
    load = x.copy()
    load += y
    load[0] = 0
    np.add.at(load, [0, 0], x)
    model.add(load == [3, 1])
    assert listed(model) == [(2, 1, 0)]


def test_var_dict():
    model = csp.Model()
    shift = model.var_dict(product(["Ada"], [1, 2]), ["day", "off"], "shift")
    model.add(csp.all_different(shift), shift["Ada", 1] == "off")
    assert model.solve().solution[shift] == {("Ada", 1): "off", ("Ada", 2): "day"}
    assert str(shift["Ada", 2]) == "shift[Ada, 2]"
    assert list(model.var_dict(set("cab"), range(2))) == ["a", "b", "c"]


def test_hints_and_soft_constraints():
    model, x, b, _ = declared()
    model.hint(x, COSTS.clip(-2, 2))
    model.hint(b, True)
    solution = model.solve().solution
    assert (solution[x].tolist(), solution[b].all()) == (COSTS.clip(-2, 2).tolist(), True)
    model.prefer(x == COSTS, weight=2)
    assert model.solve().objective == 6


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("np.array(x) == 1", TypeError, "model.array"),
        ("np.array(x) <= np.array(x)", TypeError, "model.array"),
        ("np.array(x) != y", TypeError, "model.array"),
        ("0 <= x <= 1", TypeError, "no truth value"),
        ("y in x", TypeError, "no truth value"),
        ("x[x > 0]", TypeError, "cannot select"),
        ("x[2]", IndexError, "out of bounds"),
        ("x[[0], y]", IndexError, "beside a variable"),
        ("np.sort(x)", TypeError, "np.sort needs values"),
        ("np.unique(x)", TypeError, "needs values"),
        ("np.where(b)", TypeError, "needs values"),
        ("np.array_equal(x, x)", TypeError, "needs values"),
        ("np.sqrt(x)", TypeError, "np.sqrt cannot"),
        ("np.add(x, 1, where=MASK)", TypeError, "where="),
        ("x.sum(where=x > 0)", TypeError, "plain Booleans"),
        ("x.sum(dtype=bool)", TypeError, "dtype"),
        ("np.add(COSTS, x, out=COSTS.copy())", TypeError, "cannot hold variables"),
        ("x * np.ma.array(COSTS, mask=MASK)", TypeError, "mask"),
        ("x & b", TypeError, "not a constraint"),
        ("b & 2", TypeError, "not 2"),
        ("x + [1, 2]", ValueError, "broadcast"),
        ("x @ [1]", ValueError, "do not fit"),
        ("x * np.nan", csp.ModelError, "finite"),
        ("x == 'off'", csp.ModelError, "not a value"),
        ("x[:0].max()", csp.ModelError, "empty"),
        ("model.array(2, 'ab').sum()", csp.ModelError, "not an integer"),
        ("[0, 0] @ model.array(2, 'ab')", csp.ModelError, "not an integer"),
        ("model.add(x + 1)", TypeError, "not a constraint"),
        ("model.array(-1, [1])", ValueError, "at least 0"),
        ("model.bool_array(2, range(2))", TypeError, "a name is a string"),
        ("model.var_dict([1, 1], [1])", csp.ModelError, "twice"),
        ("model.var_dict([[1]], [1])", TypeError, "hashable"),
        ("model.var_dict(3, [1])", TypeError, "collection of keys"),
        ("model.hint(x, COSTS.T)", csp.ModelError, "2 variables or rows but 3"),
        ("csp.VarArray([[y], []])", ValueError, "one length"),
    ],
)
def test_a_clear_error(text, error, message):
    with pytest.raises(error, match=message):
        eval(text, globals(), dict(zip(["model", *"xby"], declared(), strict=True)))


def test_a_plain_array_is_still_a_constant_set_beside_a_set_variable():
    model = csp.Model()
    model.add(np.array([1, 2]) <= model.set_var(range(4)))
    assert model.count() == 4


def test_numpy_is_imported_only_for_an_array():
    script = (
        "import csp, sys; csp.Model().var_dict('a'.split(), [1]); sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(csp.__file__).parents[1])


@pytest.mark.parametrize(
    "formula",
    [
        lambda x: (x == 1).astype(int) - x.astype(float),
        lambda x: ~x.astype(bool),
        lambda x: np.isin(x, [[0], [2]]),
        lambda x: (x * [0.5, 0.75]).argmax(keepdims=True),
    ],
)
def test_conversions_and_membership(formula):
    model = csp.Model()
    x = model.array(2, range(3))
    for values in product(range(3), repeat=2):
        solution = model.solve(assume=x == np.array(values)).solution
        assert solution[formula(x)].tolist() == formula(np.array(values)).tolist()
