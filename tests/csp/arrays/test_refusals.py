"""What someone who knows NumPy or pandas would try is right, or refused with the right spelling."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import csp
from tests.support.models import listed

TENTHS = np.float32([0.1, 0.2, 0.3])


@pytest.fixture
def names():
    model = csp.Model()
    x, b = model.array(3, range(-1, 2), "x"), model.bool_array(3, "b")
    s, flags = (pd.Series(np.asarray(each), list("pqr")) for each in (x, b))
    return {**globals(), "model": model, "x": x, "b": b, "s": s, "flags": flags}


@pytest.mark.parametrize(
    ("values", "convert", "expected"),
    [([False, True], bool, 8), ([0, 1], bool, 8), ([False, True], int, 16), ([0, 1], object, 16)],
)
def test_diff_counts_the_changes_of_booleans_and_subtracts_numbers(values, convert, expected):
    model = csp.Model()
    model.add(np.diff(model.array(4, values).astype(convert)).sum() <= 1)
    assert model.count() == expected


def test_diff_of_a_bool_array():
    model = csp.Model()
    model.add(np.diff(model.bool_array(4)).sum() <= 1)
    assert model.count() == 8


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("b + b", [2, 0, 2]),
        ("b - ~b", [1, -1, 1]),
        ("-b", [-1, 0, -1]),
        ("b @ np.ones(3, bool)", 2),
        ("np.einsum('i->', b)", 2),
        ("~b.astype(int)", [0, 1, 0]),
        ("(b * 200).astype(np.int8)", [200, 0, 200]),
    ],
)
def test_where_the_meaning_is_deliberately_not_numpys(names, formula, expected):
    solution = names["model"].solve(assume=names["b"] == [True, False, True]).solution
    assert np.asarray(solution[eval(formula, names)]).tolist() == expected


@pytest.mark.parametrize(
    "change", ["b[1] = 0", "b[1:2] = 0", "np.put(b, 1, 0)", "b &= [True, False, True]"]
)
def test_booleans_stay_so_when_changed_in_place(names, change):
    solution = names["model"].solve(assume=names["b"]).solution
    exec(change, names)
    assert solution[np.diff(names["b"])].tolist() == [True, True]


@pytest.mark.filterwarnings("ignore:Unable to sort modes")
@pytest.mark.parametrize(
    ("slip", "spelling"),
    [
        ("np.diff(list(b))", "np.diff(csp.VarArray(b))"),
        ("flags.diff()", "np.diff(csp.VarArray(b))"),
        ("np.median(x)", "csp.increasing(x)"),
        ("np.unique(x)", "csp.all_different(x)"),
        ("np.bincount(b)", "(x == value).sum()"),
        ("np.array_equal(x, b)", "(x == y).all()"),
        ("np.select([b], [x])", "np.where(condition, x, y)"),
        ("np.nonzero(x)", "np.where(condition, x, 0)"),
        ("np.nansum(x)", "x.sum()"),
        ("np.round(x / 2)", "(x + 0.5) // 1"),
        ("np.floor(x / 2)", "x // 1"),
        ("np.any([x[0] > 0, x[1] > 0])", "x.any()"),
        ("np.max(list(x))", "x.max()"),
        ("x[x > 0] = 0", "x = np.where(mask, value, x)"),
        ("x.astype(str)", "solution[x]"),
        ("x * np.eye(3).view(np.matrix)", "`@`"),
        ("s.max()", "x.max()"),
        ("s.to_frame().min()", "x.min()"),
        ("s.idxmax()", "x.argmax()"),
        ("s.cummax()", "np.maximum.accumulate(x)"),
        ("flags.any()", "x.any()"),
        ("flags.groupby([0, 0, 1]).all()", "x.all()"),
        ("flags & flags", "x & y"),
        ("s.astype(bool)", "x.astype(bool)"),
        ("s.astype(int)", "x.astype(int)"),
        ("s.between(0, 1)", "(low <= x) & (x <= high)"),
        ("s.clip(0, 1)", "np.clip(x, low, high)"),
        ("s.replace(1, 0)", "np.where(condition, x, y)"),
        ("model.add(s.equals(s + 1))", "(x == y).all()"),
        ("s.equals(flags)", "(x == y).all()"),
        ("model.add(s.is_monotonic_increasing)", "csp.increasing(x)"),
        ("model.add(s.groupby([0, 0, 1]).nunique() == 1)", "csp.count_distinct(series)"),
        ("model.add(len(s.mode()) == 1)", "csp.count(series, value)"),
        ("csp.element({'0': 5, '1': 7}, x[0])", "looked up by its labels"),
        ("s.sort_values()", "csp.increasing(x)"),
        ("csp.implies(flags, flags)", "csp.implies(csp.VarArray(premises), ...)"),
        ("csp.element(s.set_axis(list('ppq')), x[0])", "repeats a label"),
        ("TENTHS @ list(x)", ".astype(str).astype(float)"),
        ("pd.Series(TENTHS, s.index) * s", ".astype(str).astype(float)"),
        ("np.asarray(x) - TENTHS", "csp.VarArray"),
    ],
)
def test_a_slip_is_refused_with_the_right_spelling(names, slip, spelling):
    with pytest.raises((TypeError, ValueError)) as caught:
        exec(slip, names)
    error = caught.value
    if not isinstance(error, TypeError | csp.ModelError):
        # A variable has `__getitem__`, so NumPy's casts put an error about sequences around ours.
        error = error.__cause__
    assert spelling in str(error)


@pytest.mark.parametrize("factor", [2.0**-20, 0.1, 1e-7, 123456.789, Fraction(float(TENTHS[0]))])
def test_other_numbers_are_not_taken_for_a_widened_float32(factor):
    model = csp.Model()
    model.add(factor * model.var(range(3)) == factor)
    assert listed(model) == [(1,)]


def test_a_conversion_to_integers_keeps_a_checkpoint(tmp_path):
    for dtype in (object, int):
        model = csp.Model()
        model.add(model.bool_array(2).astype(dtype) <= model.var(range(2)))
        assert model.count(checkpoint=tmp_path / "count") == 5


def test_a_plain_array_of_premises_goes_cell_by_cell():
    model = csp.Model()
    a, b = model.bool_array(2), model.bool_array(2)
    model.add(csp.implies(np.asarray(a), list(b)))
    assert model.count() == 9
