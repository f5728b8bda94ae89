"""Counts that released versions left half-way must resume to the exact total.

Each file in checkpoints/ is an interrupted count of the function here that has its name. Do not
edit the models or their classes: their fingerprints are in the files. Each function returns the
count to resume, and its total by brute force or from OEIS A000170.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from decimal import Decimal, localcontext
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import csp
from csp.parallel import batches
from problems import nqueens

FIXTURES = Path(__file__).parent / "checkpoints"
LARGEST_INTEGER = 2**60  # larger values in a unit are the codes of labels
same_bytecode = pytest.mark.skipif(
    sys.implementation.cache_tag != "cpython-311",
    reason="the model's own code is identified by its bytecode, which was CPython 3.11's",
)


def model():
    board = csp.Model()
    q = board.vars(8, range(8))
    board.add(csp.all_different([q[r] + slope * r for r in range(8)]) for slope in (-1, 0, 1))
    return board.count, 92


def queens():
    return partial(nqueens.count, 13), 73_712


def aliases():
    """Variables that are functions of others, fixed variables, labels and auxiliary variables."""
    colours, prices = ["red", "green", "blue"], [3, 1, 4, 1, 5, 9]
    m = csp.Model()
    single, fixed = m.var([4]), m.var(range(5))
    x, y, z = m.vars(3, range(7))
    a, b = m.vars(2, range(6))
    flag = m.bool_var()
    hat, coat, scarf = m.vars(3, colours)
    free = m.var(range(4))
    m.add(fixed == 2, x == y, y == z + 2, a + b == 5, flag == (x == 3), hat == coat, scarf != coat)
    m.add(x * a <= 18 + fixed, csp.maximum(z, b) + free >= single)
    m.add(csp.element(prices, b) + (free < z) + flag >= 2)
    m.add(csp.implies(hat == "red", a > free), (scarf == "blue") | (y != b))
    total = sum(
        x * (5 - b) <= 20
        and max(x - 2, b) + free >= 4
        and prices[b] + (free < x - 2) + (x == 3) >= 2
        and scarf != hat
        and (hat != "red" or 5 - b > free)
        and (scarf == "blue" or x != b)
        for x, b, hat, scarf, free in product(range(2, 7), range(6), colours, colours, range(4))
    )
    return m.count, total


def formulas():
    """`over=` has a sum, a product and a comparison."""
    m = csp.Model()
    w, x, y, z = m.vars(4, range(6))
    m.add(x != y, x + z >= w, y * w != 6)
    over = [2 * x + y - 3, y * z, x < z, w]
    seen = {
        (2 * x + y - 3, y * z, x < z, w)
        for w, x, y, z in product(range(6), repeat=4)
        if x != y and x + z >= w and y * w != 6
    }
    return partial(m.count, over=over), len(seen)


class Avoids(csp.Constraint):
    def __init__(self, expression, labels):
        super().__init__([expression])
        self.labels = labels

    def holds(self, values):
        return values[0] not in self.labels

    def propagators(self, builder):
        codes = [builder.code(label) for label in self.labels]
        x = builder.var(self.scope[0])
        for code in codes:
            yield csp.Atom(x, csp.Relation.NE, code)


def labels():
    """`over=` has labels that are in no domain. Their codes go by the order of first mention."""
    m = csp.Model()
    hat = m.var(["red", "blue"])
    fixed, implied = m.var(range(3)), m.var(range(2))
    i, j = m.vars(2, range(5))
    x, y = m.vars(2, range(7))
    m.add(fixed == 1, csp.all_different([fixed, implied]))
    # The first index was fixed when its rule was posted, so "a" and "e" are not met here.
    m.add(csp.element(["a", "p", "e"], fixed) != csp.element(["q", "r", "d", "q", "p"], j))
    # This index is fixed only by propagation, so both "u" and "c" are met.
    m.add(csp.element(["u", "c"], implied) != csp.element(["v", "v", "v", "u", "v"], j))
    m.add(Avoids(csp.element(["s", "t", "s", "w", "s"], j), ["z", "b", "w"]))
    m.add(x + y <= 2 * i + j, csp.implies(hat == "red", x > j))
    over = [
        csp.element(["a", "b", "c", "d", "e"], i),
        csp.element(["r", "f", "p", "g", "h"], j),
        *(hat, x, y),
    ]
    seen = {
        ("abcde"[i], "rfpgh"[j], hat, x, y)
        for i, j, hat, x, y in product(range(5), range(5), ["red", "blue"], range(7), range(7))
        if "qrdqp"[j] != "p"
        and "vvvuv"[j] != "u"
        and "stsws"[j] not in "zbw"
        and x + y <= 2 * i + j
        and (hat != "red" or x > j)
    }
    return partial(m.count, over=over), len(seen)


class Planner:
    def __init__(self):
        self.limit = 9
        self.model = m = csp.Model()
        self.xs = a, b, c, d = m.vars(4, range(6), "x")
        m.add(csp.all_different([a, b, c]), name="apart")
        m.add(csp.predicate(self.fits, [b, c, d]))
        m.maximize(a + 2 * d)
        m.prefer(a < b, weight=3)
        m.hint({c: 4})

    def fits(self, b, c, d):
        return b + c + d <= self.limit


def owner():
    """The predicate is a method of an object that holds the model, with objective and hint."""
    total = sum(
        len({a, b, c}) == 3 and b + c + d <= 9 for a, b, c, d in product(range(6), repeat=4)
    )
    return Planner().model.count, total


class Rota:
    def __init__(self):
        self.limit = 8
        self.model = m = csp.Model()
        self.shifts = m.var_dict(["Ann", "Bo", ("Cy", 1)], range(6))
        a, b, c = self.shifts.values()
        self.spare = d = m.var(range(6))
        m.add(a != b, csp.predicate(self.fits, [b, c, d]))
        m.minimize(a + b, c - d)
        m.prefer(a < b)
        m.prefer(b < c, weight=2, name="in order")
        m.prefer(c != d, priority=1)
        m.prefer(a == 1, d == 2, weight=0.5, priority=2, name="wishes")
        m.hint({a: 1, d: 2})

    def fits(self, b, c, d):
        return b + c + d <= self.limit


def wishes():
    """Like `owner`, with two objectives, each form of `prefer`, and a `var_dict` with no name."""
    total = sum(a != b and b + c + d <= 8 for a, b, c, d in product(range(6), repeat=4))
    return Rota().model.count, total


def libraries():
    """The predicate calls NumPy, and rounds a `Decimal` in the default context."""
    prices = np.array([3, 1, 4, 2])

    def is_even_bill(*amounts):
        bill = Decimal(int(np.dot(prices, amounts))) / 4
        return bill.quantize(Decimal(1)) % 2 == 0

    m = csp.Model()
    m.add(csp.predicate(is_even_bill, m.vars(4, range(6))))
    bills = (3 * a + b + 4 * c + 2 * d for a, b, c, d in product(range(6), repeat=4))
    return m.count, sum(round(bill / 4) % 2 == 0 for bill in bills)


def colours():
    return partial(nqueens.count, 18), 666_090_624


def saved(path):
    """The count so far, and the pending units."""
    with closing(sqlite3.connect(path)) as db:
        [(solutions,)] = db.execute("SELECT solutions FROM job")
        units = [json.loads(unit) for (unit,) in db.execute("SELECT unit FROM pending")]
    return int(solutions), units


def copy_of(case, folder):
    return shutil.copy(FIXTURES / f"{case.__name__}-1.sqlite", folder)


def record_counts(monkeypatch):
    """A list that gets the count of each unit that is searched from now on."""
    counted, run_units = [], batches.run_units

    def recording(*task):
        outcomes = run_units(*task)
        counted.extend(outcome.solutions for outcome in outcomes)
        return outcomes

    monkeypatch.setattr(batches, "run_units", recording)
    return counted


CASES = [
    model,
    queens,
    aliases,
    formulas,
    pytest.param(labels, marks=same_bytecode),
    pytest.param(owner, marks=same_bytecode),
    pytest.param(wishes, marks=same_bytecode),
    pytest.param(libraries, marks=same_bytecode),
]


@pytest.mark.parametrize("case", CASES)
def test_a_count_resumes_from_half_way(case, tmp_path, monkeypatch):
    count, total = case()
    path = copy_of(case, tmp_path)
    so_far, units = saved(path)
    assert total / 5 < so_far < total * 4 / 5
    assert len(units) >= 3
    counted = record_counts(monkeypatch)
    assert count(checkpoint=path) == total
    assert sum(counted) == total - so_far
    assert saved(path) == (total, [])


@same_bytecode
def test_a_file_without_settings_gets_those_under_which_it_resumes(tmp_path):
    count, total = libraries()
    path = copy_of(libraries, tmp_path)
    assert count(checkpoint=path) == total
    with localcontext(prec=5), pytest.raises(csp.CheckpointError, match="prec was 28"):
        count(checkpoint=path)


def test_a_count_by_colour_resumes_near_its_end(tmp_path, monkeypatch):
    """Few units are left, so that the test is quick. Some are whole, and some were begun."""
    count, total = colours()
    path = copy_of(colours, tmp_path)
    so_far, units = saved(path)
    assert {unit["odd"] == [0, 512] for unit in units} == {True, False}
    counted = record_counts(monkeypatch)
    assert count(checkpoint=path) == total
    assert 0 < sum(counted) == total - so_far


@pytest.mark.parametrize(
    ("case", "named", "with_labels"),
    [
        (aliases, {2, 3, 4, 5, 6, 7, 8, 9, 10}, {8, 9, 10}),
        (formulas, {0, 1, 2, 3}, set()),
        (labels, {0, 1, 2}, {0, 1, 2}),
    ],
)
def test_the_pending_units_name_what_the_file_is_there_for(case, named, with_labels, tmp_path):
    """The numbers are places among the model's variables, or in `over=`."""
    choices = [choice for unit in saved(copy_of(case, tmp_path))[1] for choice in unit]
    assert {place for place, *_ in choices} >= named
    assert {place for place, _, value, *_ in choices if value > LARGEST_INTEGER} == with_labels
