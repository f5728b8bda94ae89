"""An operation on variables, read in a solution, is that operation on the solution's values.

NumPy and pandas are the oracles. In a formula, `x` has the drawn shape, `y` one that broadcasts to
it, `c` is like `y` but constant, `b` is Boolean, `mask` constant and Boolean, and `i` one variable.
"""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from tests.support.effort import EFFORT

INTEGERS, BOOLEANS, FRACTIONS = (-3, -1, 0, 1, 2), (False, True), (-1.5, 0.0, 0.25, 2.0)
LABELS = ("day", "night", "off")
NUMBERS = [INTEGERS, BOOLEANS, FRACTIONS]
ANYTHING = [*NUMBERS, LABELS]

# Each family has its kinds of values, the least length of an axis, and its formulas. A formula is
# the same for both sides, unless ` -> ` leads to NumPy's spelling. In those, `* 1` states the one
# deliberate difference: arithmetic counts a Boolean as 0 or 1, where NumPy's `+` would mean "or".
ARRAYS = {
    "selecting": (ANYTHING, 0, """x[::-1]; x[..., 1:]; x[mask]; x.T; x.reshape(-1); x[None]
        x[list(range(len(x)))[::2]]; np.atleast_2d(x).diagonal()"""),
    "looking up": (ANYTHING, 1, "x[i % len(x)]; x.T[i % len(x.T)]; x[None][0, i % len(x)]"),
    "arithmetic": (NUMBERS, 0, """x + y -> x * 1 + y; x - y -> x * 1 - y; c - x -> c - x * 1
        -x -> -1 * x; x * y; c * x; x * i; i - x; x / 4; x / -2; abs(x); x ** 2; x ** 3; x // 2
        x // -2; x % 2; x % -2; x // (abs(y) + 1); x % (-1 - abs(y)); 2 ** (b * 2); x * 0.5 + b"""),
    "equality": (ANYTHING, 0, """x == y; x != y; c == x; x != c; x == one; one != x
        x.is_in([one]) -> x == one; np.isin(x, c); np.isin(x, y); np.isin(x, c, invert=True)"""),
    "order": (NUMBERS, 0, """x < y; x <= c; c > x; x >= i; i < x; x > 0.5; np.maximum(x, y)
        np.minimum(c, x); np.maximum(x, 0); np.clip(x, y, 1); np.clip(x, -1, None)"""),
    "conversions": ([INTEGERS, BOOLEANS], 0, "x.astype(int); x.astype(float); x.astype(bool)"),
    "operators of logic": ([BOOLEANS], 0, """x & y; x | c; c ^ x; ~x; x ^ (i > 0); ~(x * y)
        csp.implies(x, y) -> ~x | y; csp.implies(mask, x) -> ~mask | x; ~np.maximum(x, c)"""),
    "truth": (NUMBERS, 0, """np.logical_and(x, y); np.logical_or(c, x); np.logical_xor(x, y)
        np.logical_not(x); np.where(x, 1, -1); np.where(b, x, 0); x.astype(bool)"""),
    "choice": (ANYTHING, 0, """np.where(b, x, y); np.where(mask, c, x); np.where(b, one, x)
        csp.if_then_else(b, x, c) -> np.where(b, x, c)"""),
    "totals": (NUMBERS, 0, """x.sum(**over); x.prod(**over); x.any(**over); x.all(**over)
        np.count_nonzero(x, **over); x.sum(where=mask, **over); x.max(initial=one, **over)"""),
    "extremes": (NUMBERS, 1, """x.mean(**over); x.min(**over); x.max(**over)
        x.argmin(axis, keepdims=keep); x.argmax(axis, keepdims=keep); x.argmax()"""),
    "running": (NUMBERS, 0, """x.cumsum(axis); x.cumsum(); np.maximum.accumulate(x, axis)
        np.diff(x, axis=axis); np.diff(x, 2, axis); np.diff(x, axis=axis, prepend=one)
        np.diff(x, axis=axis, append=0); np.diff(x, 0)"""),
    "Booleans that stay so": ([BOOLEANS], 1, """np.diff(np.pad(x, 1)); np.diff(np.triu(x))
        np.diff(x * mask * b); np.diff(np.minimum(x, y)); np.diff(np.where(b, x, c))
        np.diff(np.insert(x, 0, 0)); np.diff(abs(x)); np.diff(x[None][i * 0]); np.diff(x == y)"""),
    "Booleans that become numbers": ([BOOLEANS], 1, """np.diff(x.astype(int)); np.diff(x * 1)
        np.diff(np.where(b, x & y, 0)); np.diff(np.where(mask, x, 0)); np.diff(np.append(x, 0))
        np.diff(np.stack([x, x]).cumsum(0)[0]); np.diff(np.where(x, 1, 0))"""),
    "products": (NUMBERS, 0, """x @ row -> x * 1 @ row; row @ x[..., None] -> row * 1 @ x[..., None]
        x @ x.swapaxes(-1, -min(2, x.ndim)) -> x * 1 @ x.swapaxes(-1, -min(2, x.ndim))
        np.dot(x, row) -> np.dot(x * 1, row); np.outer(x, row); np.trace(np.atleast_2d(x))
        np.einsum("...i,i", x, row) -> np.einsum("...i,i", x * 1, row)"""),
    "rearranging": (ANYTHING, 0, """np.concatenate([x, x[::-1]], axis); np.stack([x, x], axis)
        np.roll(x, 1, axis); np.flip(x, axis); np.tile(x, 2); np.append(x, c)"""),
    "filling": (NUMBERS, 0, "np.diag(x.ravel()[:3]); np.triu(x); np.tril(x, -1); np.pad(x, 1)"),
}  # fmt: skip

# `s` and `t` are Series of variables and `w` one of numbers, each in another order. `frame` has
# their labels as its columns.
PANDAS = {
    "arithmetic": """s + t; s - w; w * s; s * t; s / 4; s // 2; s % 2; s ** 2; -s; s.abs()
        frame * w; frame - s; s.add(w[1:], fill_value=0); s.reindex([*s.index, "z"]).fillna(0)""",
    "totals": """s.sum(); s.sum(skipna=False); s.prod(); s.cumsum(); w @ s; s.dot(t); frame @ w
        frame.sum(); frame.sum(axis=1); s.diff()[1:]; pd.concat([s, t]).groupby(level=0).sum()
        frame.stack().groupby(level=1).sum(); s.groupby(w > 0).transform("sum")""",
    "reshaping": """frame.T; frame.stack().unstack(0); s.sort_index(); s[w > 0]; s.where(w > 0, 0)
        frame.reset_index().melt("index").pivot(index="variable", columns="index", values="value")
        s.shift(fill_value=0); s.map(lambda v: v + 1); pd.concat([s, t]) * w""",
    "beside an expression": """w * i + s; i - s; s >= i; i == frame; np.maximum(w, i) + s
        np.minimum(i, w) * s; i * frame""",
    "beside an array": """w * x[0] -> w.to_numpy() * x[0]; x <= frame -> x <= frame.to_numpy()
        csp.VarArray(s - w) <= 0 -> (s - w <= 0).to_numpy(); csp.maximum(frame) -> x.max()
        csp.VarArray(s).is_in(w) -> s.isin(w).to_numpy()""",
}


class Sides:
    """The same names twice: for variables, and for the values that those are held to."""

    def __init__(self, seed):
        self.random, self.model = np.random.default_rng(seed), csp.Model()
        self.ours, self.theirs = dict(globals()), dict(globals())

    def constants(self, **named):
        self.ours.update(named)
        self.theirs.update(named)

    def variables(self, name, domain, shape=None):
        values = self.theirs[name] = self.random.choice(domain, shape)
        self.ours[name] = self.model.array(shape, domain) if shape else self.model.var(domain)
        self.model.add(self.ours[name] == values)

    def check(self, formulas):
        results = {}
        for formula in formulas.replace("\n", ";").split(";"):
            spellings = formula.strip().split(" -> ")
            ours, theirs = eval(spellings[0], self.ours), eval(spellings[-1], self.theirs)
            assert np.shape(ours) == np.shape(theirs), formula
            if isinstance(theirs, pd.Series | pd.DataFrame):
                assert list(map(list, ours.axes)) == list(map(list, theirs.axes)), formula
            results[formula] = ours, theirs
            self.model.add(  # so that the engine has to agree too
                cell == value
                for cell, value in zip(csp.VarArray(ours).flat, exactly(theirs), strict=True)
            )
        assert (solution := self.model.solve().solution)
        for formula, (ours, theirs) in results.items():
            assert exactly(found := solution[ours]) == exactly(theirs), formula
            if isinstance(ours, csp.VarArray) and ours.size and self.ours["x"].size:
                assert (found.dtype == bool) == (theirs.dtype == bool), formula


def exactly(values):
    """The cells, with a mean such as 0.333... as the fraction that it stands for."""
    cells = np.ravel(values).tolist()
    return [Fraction(x).limit_denominator(2**26) if isinstance(x, float) else x for x in cells]


@pytest.mark.parametrize("family", ARRAYS)
@settings(max_examples=10 * EFFORT)
@given(data=st.data(), seed=st.integers(0, 999), keep=st.booleans())
def test_arrays(family, data, seed, keep):
    kinds, least, formulas = ARRAYS[family]
    lengths = st.lists(st.sampled_from([2, 3, 1, least]), min_size=1, max_size=3)
    shape = tuple(data.draw(lengths.filter(lambda sizes: np.prod(sizes) <= 8)))
    other = [data.draw(st.sampled_from([size, 1])) for size in shape]
    other = tuple(other[data.draw(st.integers(0, len(shape) - 1)) :])
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    axes = data.draw(st.sampled_from([axis, None, (), tuple(range(len(shape)))[::-2]]))
    for domain in kinds:
        sides = Sides(seed)
        sides.variables("x", domain, shape)
        sides.variables("y", domain, other)
        sides.variables("b", BOOLEANS, shape)
        sides.variables("i", INTEGERS)
        choice = sides.random.choice
        sides.constants(c=choice(domain, other), row=choice(domain, shape[-1]), one=domain[1])
        sides.constants(mask=choice(BOOLEANS, shape), axis=axis, keep=keep)
        sides.constants(over={"axis": axes, "keepdims": keep})
        sides.check(formulas)


@pytest.mark.parametrize("family", PANDAS)
@settings(max_examples=6 * EFFORT)
@given(
    domain=st.sampled_from([INTEGERS, FRACTIONS, (0, 1)]),
    labels=st.sampled_from(["abc", [7, 0, 1], "a"]),
    seed=st.integers(0, 999),
)
def test_pandas(family, domain, labels, seed):
    sides = Sides(seed)
    sides.variables("x", domain, (2, len(labels)))
    sides.variables("i", INTEGERS)
    first, second, third = (sides.random.permutation(list(labels)) for _ in range(3))
    sides.constants(w=pd.Series(sides.random.choice(domain, len(labels)), third))
    for names in (sides.ours, sides.theirs):
        cells = np.asarray(names["x"])
        names["s"], names["t"] = pd.Series(cells[0], first), pd.Series(cells[1], second)
        names["frame"] = pd.DataFrame(cells, ["p", "q"], list(labels))
    sides.check(PANDAS[family])
