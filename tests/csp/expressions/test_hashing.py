"""Constraints that Python evaluates by hashing variables are refused, and honest hashing is not."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import csp


def run(program, is_function):
    """Without a source file, as at a prompt. Locals and globals have different instructions."""
    model = csp.Model()
    x, y, z = xs = model.vars(3, range(1, 4), "x")
    names = {"csp": csp, "np": np, "pd": pd, "Counter": Counter, "defaultdict": defaultdict}
    names |= {"m": model, "add": model.add, "x": x, "y": y, "z": z, "xs": xs, "s": pd.Series(xs)}
    names |= {"data": SimpleNamespace(allowed=[{1, 2}]), "weight": {x: 1, y: 2, z: 3}}
    if is_function:
        program = "def f(x, y, xs, s):\n " + program.replace("\n", "\n ") + "\nf(x, y, xs, s)"
    exec(program, names)
    return model


REFUSED = {
    "is_in": [
        "add(x in {1, 2})",
        "add(x not in {1, 2})",
        "add(x + y in frozenset([1, 2]))",
        "values = {1: 'a'}\nadd(x in values)",
        "values = {1: 'a'}\nadd(x in values.keys())",
        "a, b = 1, 2\nadd(x in {a, b})",
        "add(v in set(range(2)) for v in xs)",
        "add([v in set(range(2)) for v in xs])",
        "i = 0\nif x in data.allowed[i]: add(y == 1)",
        "add(sum(v in {1, 2} for v in xs) == 2)",
        "add(sum(v in set(range(2)) for v in xs) == 2)",
        "add(sum(1 for v in xs if v in {1, 2}) == 2)",
        "ok = x in set(range(2))\nadd(y > 1)\nadd(ok)",
        "c = m.var(['red', 'blue'])\nadd(c in {'red'})",
        "if x in set(range(2)): add(y == 1)",
        "a = {1, 2}\nadd(x in a)\na.add(3)",
        "add(x in pd.Index([1, 2]))",
        "add(1 not in set(xs))",
        "seen = set()\nfor v in xs:\n  add(v not in seen)\n  seen.add(v)",
        "add(s.isin([1, 2]))",
        "add(s.isin([1, 2]).sum() == y)",
        "ok = s.isin([1, 2])\nadd(ok.all())",
        "add(s.to_frame().isin([1, 2]))",
    ],
    "csp.table": ["add((x, y) in {(1, 2), (2, 3)})"],
    "csp.element": [
        "cost = {1: 5}\nadd(cost[x] == 5)",
        "cost = {1: 5}\nadd(cost.get(x, 0) <= y)",
        "cost = defaultdict(int, {1: 5})\nm.minimize(cost[x + 1])",
        "add({1: 5, 2: 6}.get(x, 0) <= y)",
        "add(s.map({1: 5, 2: 6, 3: 7}).sum() <= 16)",
        "m.minimize(s.map(pd.Series({1: 5, 2: 6, 3: 7})).sum())",
    ],
    "count_distinct": [
        "add(len(set(xs)) == 3)",
        "add(\n  len({x, y, z})\n  == 3\n)",
        "add(len({v + i for i, v in enumerate(xs)}) == 3)",
        "add(len(set(v + 1 for v in xs)) == 3)",
        "add(len(frozenset(row)) == 3 for row in [xs])",
        "add(y == len(set(xs)))",
        "add(set(xs) == {1, 2, 3})",
        "add({1, 2}.issuperset(xs))",
        "add(max(Counter(xs).values()) == 1)",
        "add(Counter(xs)[1] == 2)",
        "seen = set(xs)\nadd(len(seen) == 3)",
        "n = len(set(xs))\nok = n == 3\nadd(x > 1)\nadd(ok)",
        "rules = []\nrules.append(len(set(xs)) == 3)\nadd(rules)",
        "def differ(vs):\n  return len(set(vs)) == len(vs)\nadd(differ(xs))",
        "def n(vs):\n  return len(set(vs))\nassert n(xs) == 3\nadd(n(xs) == 3)",
        "add(len(list(set(xs))) == 3)",
        "add(len({1, 2}.intersection(xs)) == 2)",
        "add(not set(xs) & {1})",
        "times = Counter(xs)\nfor k in [1, 2]: add(times.get(k, 0) <= 1)",
        "seen = set()\nfor v in xs:\n  seen.add(v)\nadd(len(seen) == 3)",
        "def post(c): add(c)\npost(len(set(xs)) == 3)",
        "def ok(vs):\n  if len(set(vs)) < 3: return False\n  return True\nadd(ok(xs))",
        "add(s.agg('nunique') == 3)",
        "m.prefer(len(set(xs)) == 3)",
        "m.solve(assume=[len(set(xs)) == 3])",
        "m.solver().solve(assume=len(set(xs)) == 3)",
        "csp.implies(x == 1, len(set(xs)) == 3)",
        "csp.any_of(x == 1, len(set(xs)) == 3)",
        "csp.if_then_else(len(set(xs)) == 3, x, y)",
        "(x == 1) ^ (len(set(xs)) == 3)",
        "m.minimize(len(set(xs)))",
        "m.maximize(x + 2 * len(set(xs)))",
        "n = len(set(xs))\nm.minimize(n)",
        "add(s.nunique() == 3)",
        "add(len(s.unique()) == 3)",
        "add(s.drop_duplicates().size == 3)",
    ],
    "all_different": ["add(s.is_unique)", "add(~s.duplicated())", "add(not s.duplicated().any())"],
    "csp.count": ["add(s.value_counts().max() <= 1)"],
    "for x in xs": ["add(xs != 1)", "add(xs[1:] == 1)", "grid = [xs]\nadd(x > 1, grid[0] == 1)"],
    "no truth value": ["add(len(np.unique(xs)) == 3)"],
}
EMPTY = "add(sum([]) <= 1)"
ACCEPTED = [
    EMPTY,
    "add(2 in {1, 2}, len({1, 2}) == 2, pd.Series([1, 2]).is_unique)",
    "add(sum(weight[v] * v for v in xs if weight[v] > 99) <= 1)",
    "add(sum(v for v in xs if v not in weight) <= 1)",
    "add(sum(v for v in xs if weight.get(v, 0) > 99) <= 1)",
    "add(sum(v for v in set(xs) if v in {}) <= len(xs))",
    "add(sum(set(xs) - {x, y, z}) <= 1)",
    "add(x in weight, x in weight.keys(), x in set(xs), weight[x] == 1)",
    "some = {y: 1}\nadd(csp.implies(x in some, y == 1))",
    "seen = set()\nfor cell in [1, x, x]:\n  if cell not in seen: seen.add(cell)",
    "times = Counter()\nfor cell in [1, x, x]:\n  times[cell] = times.get(cell, 0) + 1",
    "times = defaultdict(int)\nfor cell in [1, x, x]:\n  times[cell] += 1",
    "pairs = {(x, 1): 2}\nadd((y, 1) not in pairs)",
    "chosen = {x, y}\nadd(sum(v for v in [z] if v in chosen) <= 1)",
    "chosen = {x, y}\nadd(sum(chosen) >= len(chosen))",
    "add(sum(n * v for v, n in Counter(xs).items() if n > 1) <= 1)",
    "add(sum(s.unique()) >= 3, s.map(weight).sum() == 6, s.isin([x]).any())",
    "import functools\nadd(s.map(functools.cache(lambda v: 2 * v)).sum() >= 6)",
    "add(s.map(weight.get).sum() == 6, s.map(pd.Series(weight)).sum() == 6)",
    "add(s[~s.duplicated()].sum() >= 3)",
    "near = defaultdict(list)\nfor cell in [1, x, 2, y]: near[cell].append(0)",
    "seen = {0}\nfor cell in [x, y]:\n  if cell not in seen: seen |= {cell}",
    "from collections import ChainMap\nadd(ChainMap({1: 2}, {x: 3})[x] >= y)",
    "unique = list(set(xs))\nadd(sum(unique[:0]) <= 1)",
    "add(sum(Counter(xs)[v] * v for v in xs) >= 1)",
    "times = Counter(xs)\nadd(sum([times[v] * v for v in []]) <= 1)",
    "add(sum(n * v for v, n in Counter(xs).most_common(2)) >= 1)",
    "add(sum(n * v for v, n in s.value_counts().items()) >= 1)",
    "add([sum(row) >= 1 for row in [xs] if len(set(row)) > 1])",
    "add(x >= 1 if len(set(xs)) == 3 else x >= 2, name=f'{len(set(xs))} cells')",
    "def fixed(v): return v in weight.copy()\nadd(sum(v for v in xs if not fixed(v)) <= 1)",
    "rows = s.to_frame('v').drop_duplicates()\nadd(rows['v'].sum() >= 1, sum(rows['v'][:0]) <= 1)",
    "add(sum(s[s.isin([])]) <= 1)",
    f"table = dict(zip(xs, [1, 2, 3]))\n{EMPTY}",
    f"table = {{v: 1 for v in xs}}\n{EMPTY}",
    f"m.hint({{x: 1}})\n{EMPTY}\nm.hint(pd.Series({{y: 1, z: 2}}))\n{EMPTY}\nm.solve()\n{EMPTY}",
    f"assert len(set(xs)) == 3\n{EMPTY}",
    f"n = len(set(xs))\n{EMPTY}\nn = 3\nadd(n == 3)",
    f"if len(set(xs)) == 3:\n  {EMPTY}",
    "for v in set(xs):\n  add(sum(w for w in [] if w is v) <= 1)",
    "for vs in (xs, [1, 2]):\n  try: add(len(set(vs)) > 1)\n  except TypeError: assert vs is xs",
]


@pytest.mark.parametrize("is_function", [False, True])
@pytest.mark.parametrize(("advice", "program"), [(a, p) for a in REFUSED for p in REFUSED[a]])
def test_it_is_refused_with_the_right_spelling(advice, program, is_function):
    with pytest.raises(TypeError, match=advice):
        run(program, is_function)


@pytest.mark.parametrize("is_function", [False, True])
@pytest.mark.parametrize("program", ACCEPTED)
def test_plain_truths_of_data_are_accepted(program, is_function):
    assert run(program, is_function).count() == 27


def test_another_thread_is_not_suspected():
    def state(items, model):
        differ = len(set(items)) == 2
        if model is not None:
            model.add(differ)

    model = csp.Model()
    state(model.vars(2, range(2)), None)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(state, [1, 2], model).result()
    assert model.count() == 4
