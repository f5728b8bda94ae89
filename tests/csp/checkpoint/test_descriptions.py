"""What does, and what does not, change a model's fingerprint."""

import hashlib
import os
import pickle
import subprocess
import sys
import types
from pathlib import Path

import pytest

import csp
from csp.checkpoint.descriptions import ModelDigests, fingerprint
from csp.expressions import sums
from csp.expressions.expression import Expression
from csp.parallel import CheckpointError
from tests.support.long_sums import long_sums

ROOT = Path(__file__).parents[3]
START = """
import collections, dataclasses, datetime, decimal, enum, fractions, functools, hashlib, itertools
import math, operator, os, random, re, sys, threading, time, typing
import numpy as np, csp.cpmpy.truncating as cpm
import csp
m = csp.Model()
x, y, z = xs = m.vars(3, range(3), "x")
c = m.var(["red", "green", "blue"])
b = m.bool_var()
s, t = m.task(range(3), 2), m.task(range(3), 1, optional=True)
over = None
def use(f): m.add(csp.predicate(f, [x]))
"""


def digest(script, file="model.py"):
    names = {"__name__": "__main__"}
    exec(compile(START + script, file, "exec"), names)
    return fingerprint(names["m"]._snapshot_to_list(names["over"]))


# Stored checkpoints hold these. If one changes, they no longer open: mend the description.
PINNED = {
    "True": "fc2dabcbe465",
    "False": "d2ae0d25653c",
    "b": "1671aa13ba3b",
    "csp.VarArray([b]).astype(int)[0] <= x": "83c2ac34b330",
    "(csp.VarArray([b, b]) * np.array([True, False]))[0] <= x": "43b519f9bfa8",
    "~b": "5894b69f4c27",
    "x == 1": "05c8ebf83af8",
    "x != y": "ec05661a8c4f",
    "x < y": "c2341c4745b8",
    "x <= y": "d5a68d1c6a53",
    "c == 'red'": "b9f50d1c07fb",
    "sum(m.vars(300, range(2))) <= 1": "2cf09df4fe95",
    "(sum(v := m.vars(300, range(2))) + sum(v[:99])) * 2 <= 2": "d87b6911a04d",
    "2 * x - y + 3 >= 0": "bee5540ce634",
    "x * y == z": "4b64371e777e",
    "x // y == z": "194355750471",
    "x % y == z": "0aa235c5ea51",
    "cpm.Truncated('div', x, y) == z": "03c4ecfb71f9",
    "cpm.Truncated('mod', x, y) == z": "08b19daa7f3f",
    "x ** y == z": "95d732384aac",
    "abs(x - y) == z": "7cfd5e2091aa",
    "b & (x == 1)": "5a9b1ebbc355",
    "b | (x == 1)": "638ffd10cea2",
    "b ^ (x == 1)": "62570e4c2b61",
    "csp.implies(b, x == 1)": "05354fea9e49",
    "csp.predicate(operator.lt, [x, y])": "7e8ac698791c",
    "x.is_in([0, 2])": "ba4444d957c4",
    "x.is_in(range(2))": "a08ae93be9b5",
    "~x.is_in([0, 2])": "dbe313881c70",
    "csp.maximum(xs) == 1": "558856df112b",
    "csp.minimum(xs) == 1": "113f1e3404da",
    "csp.count(xs, 1) == 1": "f52dab57aa40",
    "csp.count_distinct(xs) == 1": "54ab11179734",
    "csp.element([2, y, 0], x) == z": "779dcdac49c0",
    "csp.element({'red': 1, 'blue': 2}, c) == z": "63378e99f2e0",
    "csp.all_different(xs)": "f0cbf33a66da",
    "csp.all_different(xs, exempt=0)": "aaedc9505cea",
    "csp.cardinality(xs, {0: 1, 1: range(2)})": "983a64ecd7ee",
    "csp.inverse([x], [y])": "c72c72ccc401",
    "csp.circuit(xs)": "fb27d10aa71c",
    "csp.increasing(xs)": "b6caf5c84a72",
    "csp.increasing(xs, strict=True)": "8ec2658beddd",
    "csp.lex_less([x], [y])": "1f0d6eb7051d",
    "csp.lex_less_equal([x], [y])": "fa2b251badb5",
    "csp.table([x, c], [(0, 'red')])": "0ca1b0d2b41e",
    "csp.table([x, c], [(0, 'red')], forbidden=True)": "41c468e41cd0",
    "csp.regular(xs, [('a', 0, 'a')], 'a', ['a'])": "af7f6825c89d",
    "csp.bin_packing(xs, [1, 2, 3], [3, 3, z])": "e9b2d2d2b996",
    "csp.no_overlap([s, t])": "36e1086d03e0",
    "csp.cumulative([s, t], [1, x], 2)": "e61e9fb045c0",
    "csp.cumulative([s, t], [1, 1], {0: 2, 2: x})": "57f63f64bd00",
    "csp.reservoir([x, y], [1, -1], 0, 2, present=[b, True])": "f438389a14b0",
    "csp.makespan([s, t]) <= 3": "8687df61cec7",
    "csp.Calendar([(1, 2)]).allows(s)": "d07490c1b6b5",
    "m.task(range(5), 2, calendar=csp.Calendar([(1, 2)]), pauses=True).duration > 2": (
        "f3dcf3110872"
    ),
    "csp.no_overlap_2d([s, t], [t, s])": "a35c4b841cb1",
    "csp.predicate(len, [m.set_var('ab')])": "85d0b996b988",
    "csp.arg_max(xs) == 1": "cdf264f38f27",
    "csp.arg_min(xs) == 1": "ef6ba2f835fd",
    "csp.circuit(xs, optional=True)": "6213c2957a33",
    "csp.table([x, c], [(csp.ANY, 'red')])": "882ad4c3865a",
    "csp.value_precede(xs, [0, 1])": "4ad3a31598b3",
    "0.5 * x <= y": "f2140f0d6b7e",
    "abs(m.var([0.5, 1.5]) - x) <= 1": "d73882a4bd0b",
    "csp.if_then_else(b, x // y, z) == 1": "8e5638dda6f9",
    "csp.no_overlap([s, t], setup=[[0, 1], [2, 0]])": "019613aa0052",
    "csp.alternative(s, [t])": "9936c2687545",
    "m.task(range(3), options=[t]).end < 3": "1a26155512b6",
    "csp.routes(xs, vehicles=2).used == 1": "56ee6d5644c5",
    "csp.routes(xs).capacity([0, 1, 2], 2)": "387f842c0c34",
    "csp.routes(xs).time_windows([[0, 1, 1]] * 3, 0, 9)": "fc651e8dfb7b",
    "csp.routes(xs).served_by([x, y, z])": "4873fa887d52",
    "csp.routes(xs).pickup_delivery([(1, 2)])": "4d1dab14751e",
    "csp.routes({5: x + 0}, vehicles=[csp.Vehicle(1)]).vehicle_of(5) == 1": "9b7e29961296",
    "csp.routes({5: x + 0}, vehicles=[csp.Vehicle(1)])": "647b718a7759",
    "csp.routes([x] * 65).total([[0.5] * 65] * 65) < 9": "64f3f5f2eadc",
    "csp.routes([x] * 65).total([[2] * 65] * 65) < 9": "48f05a041b71",
    "csp.routes({5: x + 0}, vehicles=[csp.Vehicle(1)]).total([[2] * 6] * 6) < 9": "8f1696c59871",
    "csp.predicate(len, [csp.routes(xs).paths])": "2a2ff8e5098c",
}
# Each has a hole, and is another model for 1 than for 2.
CHANGES = [
    "m.var(range(HOLE))",
    "m.var(['a', 'b'][::3 - 2 * HOLE])",
    "m.var([0, [1, True][HOLE - 1]])",
    "over = [xs[HOLE]]",
    "over = [x, y][::3 - 2 * HOLE]",
    "over = [None, []][HOLE - 1]",
    "m.add(c.is_in(['red', 'blue'][::3 - 2 * HOLE]))\nover = [csp.element(['p', 'q', 'r'], x)]",
    "m.add(HOLE * x + y == 2)",
    "m.add(x + HOLE == y)",
    "m.add(csp.all_different(xs, exempt=HOLE))",
    "m.add(csp.circuit(xs, optional=HOLE == 1))",
    "m.add(csp.value_precede(xs, [0, HOLE]))",
    "m.add([csp.arg_max, csp.arg_min][HOLE - 1](xs) == 1)",
    "m.add(csp.table([c, x], [([csp.ANY, 'red'][HOLE - 1], 0)]))",
    "m.add(csp.cardinality(xs, {0: range(HOLE)}))",
    "m.add(csp.cardinality(xs, {HOLE: 1}))",
    "m.add(csp.table([x, y], [(0, HOLE)]))",
    "m.add(csp.regular(xs, [(0, 0, 1), (1, 0, 2)], 0, [HOLE]))",
    "m.add(csp.regular(xs, [(1, 0, 1), (2, 0, 2)], HOLE, [1]))",
    "m.add(csp.bin_packing(xs, [1, 1, HOLE], [2, 2, 2]))",
    "m.add(csp.cumulative([s, t], [1, HOLE], 2))",
    "m.add(csp.cumulative([s, t], [1, 1], {0: 2, HOLE: 1}))",
    "m.add(csp.reservoir([x, z], [1, -1], 0, 2, HOLE))",
    "m.add(csp.reservoir([x, z], [1, -1], *[(0, None), (None, 0)][HOLE - 1]))",
    "m.add(csp.makespan([s, csp.Task(x, HOLE)]) < 9)",
    "m.add(csp.no_overlap([s, csp.Task(x, HOLE)]))",
    "use(lambda v: v > HOLE)",
    "use([lambda v: v > 1, lambda v: v < 1][HOLE - 1])",
    "use(lambda v, k=HOLE: v > k)",
    "use(lambda v, *, k=HOLE: v > k)",
    "use((lambda k: lambda v: v > k)(HOLE))",
    "K = HOLE\nuse(lambda v: v > K)",
    "K = {'a': [HOLE]}\nuse(lambda v: any(v > K[k][0] for k in K))",
    "K = {'a', 'b', str(HOLE)}\nuse(lambda v: str(v) in K or v in {'p', 'q'})",
    "K = {HOLE}\nuse(K.__contains__)",
    "use({HOLE: True}.get)",
    "def f(v): return v > HOLE if v < 5 else f(v - 1)\nuse(lambda v: f(v))",
    "@functools.cache\ndef f(v): return v > HOLE\nuse(f)",
    "def f(v): return v > f.k\nf.k = HOLE\nuse(f)",
    "def f(v):\n    from math import gcd\n    return gcd(v, HOLE)\nuse(f)",
    "f = [math.floor, math.ceil][HOLE - 1]\nuse(lambda v: f(v / 2) or time.sleep(0))",
    "use(functools.partial(operator.lt, HOLE))",
    "K = np.array([[0, HOLE, 0]])\nuse(lambda v: np.sum(K[:, v]) > np.abs(np.int8(1)))",
    "K = fractions.Fraction(HOLE, 3), decimal.Decimal(1)\nuse(lambda v: v > K[0])",
    "K = datetime.date(2000, 1, HOLE)\nuse(lambda v: v > K.day)",
    "K = collections.defaultdict(int, a=HOLE), collections.deque([1])\nuse(lambda v: K[0]['a'])",
    "K = collections.Counter('a' * HOLE)\nuse(lambda v: v > K['a'])",
    "K = re.compile('HOLE')\nuse(lambda v: K.match(str(v)))",
    "K = []\nK += [K, HOLE]\nuse(lambda v: v > K[0][1])",
    "K = [object(), object()]\nJ = K[HOLE - 1]\nuse(lambda v: K[v % 2] is J)",
    "s.weight = HOLE\nuse(lambda v: v > s.weight)",
    "w = m.var([0], 'a' * HOLE)\nuse(lambda v: v > len(w.name))",
    "E = enum.Enum('E', {'A': 0, 'B': HOLE})\nm.var(set(E))\nK = set(E)\nuse(lambda v: v in K)",
    "class E(enum.IntFlag):\n    A = HOLE\nuse(lambda v: v & E.A)",
    "class P(typing.NamedTuple):\n    a: int\nm.var([P(HOLE)])",
    "@dataclasses.dataclass(frozen=True)\nclass P:\n    a: int\n"
    "    b: tuple = dataclasses.field(default_factory=tuple)\n"
    "K = {P(0), P(HOLE)}\nuse(lambda v: P(v) in K)",
    "class P:\n    __slots__ = 'k'\n    def __getstate__(self): return None\n"
    "    def test(self, v): return v > self.k\np = P()\np.k = HOLE\nuse(p.test)",
    "class C(csp.Constraint):\n    def holds(self, v): return v[0] > HOLE\nm.add(C([x]))",
    "class B(csp.Constraint):\n    k = HOLE\nclass C(B):\n"
    "    def holds(self, v): return v[0] > self.k\nm.add(C([x]))",
    "class C(csp.Constraint):\n    def __init__(self, k):\n        super().__init__([x])\n"
    "        self.k = k\nm.add(~C(HOLE))",
    "class P(csp.Propagator):\n    def propagate(self, store): return store.set_min(self.x, HOLE)\n"
    "class C(csp.Constraint):\n    def propagators(self, builder): yield P([], csp.Event.BOUNDS)\n"
    "m.add(C([x]))",
    "class D(csp.Domain):\n    def bounds(self): return 0, 9\n"
    "    def __contains__(self, v): return v % self.k\nd = D()\nd.k = HOLE\nm.var(d)",
    "class D(csp.Domain):\n    def bounds(self): return 0, 9\n"
    "    def __contains__(self, v): return v % HOLE\nm.add(x.is_in(D()))",
    "class V(csp.Variable):\n    def decode(self, v): return v[0] * HOLE\nm.add(V([x]) == 2)",
    "names = {}\nexec('class P: k = HOLE', names)\nP = names['P']\nuse(lambda v: v > P.k)",
]
UNORDERED = [
    "m.add(c.is_in({'red', 'green'}), (c != label for label in {'red', 'green', 'blue'}))",
    "m.add(csp.table([c, x], {('red', 0), ('green', 1), ('blue', 2)}))",
    "m.add(csp.regular([c], {('p', 'red', 'q'), ('p', 'blue', 'r')}, 'p', {'q', 'r'}))",
]


@pytest.mark.parametrize("rule", PINNED)
def test_built_ins_keep_their_digests(rule):
    assert digest(f"m.add({rule})")[:12] == PINNED[rule]


def test_every_built_in_is_described_and_pinned(monkeypatch):
    kinds, used, describe = [Expression], set(), ModelDigests.value_parts
    monkeypatch.setattr(
        ModelDigests, "value_parts", lambda s, x: used.add(type(x)) or describe(s, x)
    )
    digest("\n".join(f"m.add({rule})" for rule in PINNED))
    for kind in kinds:
        kinds += [each for each in kind.__subclasses__() if each.__module__.startswith("csp.")]
    bases = {"Expression", "Constraint", "Variable", "BuiltIn", "Global", "Aggregate", "Chain"}
    bases |= {"AlongRoutes", "Logical", "RouteDimension", "ZeroOrOne"}
    in_no_model = {"Auxiliary", "BinLoads", "Broken", "FlatTerm", "NumberedRegular"}
    assert {kind.__name__ for kind in kinds if kind not in used} - in_no_model == bases
    assert len(set(PINNED.values())) == len(PINNED)


@pytest.mark.parametrize("script", CHANGES)
def test_a_change_shows(script):
    one, two = script.replace("HOLE", "1"), script.replace("HOLE", "2")
    assert digest(one) == digest("\n\n" + one, "moved.py") != digest(two)


def test_other_processes_agree():
    scripts = [script.replace("HOLE", "1") for script in CHANGES] + UNORDERED
    program = (
        f"import runpy; digest = runpy.run_path({__file__!r})['digest']\n"
        f"print(*map(digest, {scripts!r}))"
    )
    for seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        output = subprocess.check_output([sys.executable, "-c", program], env=environment, cwd=ROOT)
        assert dict(zip(scripts, output.decode().split(), strict=True)) == {
            script: digest(script) for script in scripts
        }


def test_names_objective_and_hints_play_no_part():
    kind = "class V(csp.Variable):\n    def decode(self, v): return v[0]\n"
    assert digest(kind + "w = m.var([1, 2])\nm.add(V([w]) > x)") == digest(
        kind + "w = m.var([1, 2], 'w')\nm.add(V([w], 'v') > x, name='rule')\n"
        "m.minimize(w)\nm.prefer(x == 1)\nm.hint({w: 2})\nUNUSED = open"
    )


@pytest.mark.parametrize("name", ["helpers", "colorsys"])
@pytest.mark.parametrize(
    "script",
    [
        "import NAME\nuse(lambda v: NAME.f(v))",
        "def f(v):\n  import NAME\n  return NAME.f(v)\nuse(f)",
    ],
)
def test_a_module_of_the_users_counts(script, name, monkeypatch, tmp_path):
    digests = []
    for limit in (1, 1, 2):
        module = types.ModuleType(name)
        module.__file__ = str(tmp_path / f"{name}.py")
        exec(f"LIMIT = {limit}\ndef f(v): return v > LIMIT", vars(module))
        monkeypatch.setitem(sys.modules, name, module)
        digests.append(digest(script.replace("NAME", name)))
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("use(lambda v: open('limit').read())", r"<lambda> \(model.py, line 13\) uses _?io.open"),
        ("with open(os.devnull) as f: use(lambda v: f.read())", "TextIOWrapper"),
        ("use(lambda v: os.environ['LIMIT'])", "os._Environ"),
        ("use(lambda v: random.random() < v)", "random.Random"),
        ("use(lambda v: np.random.rand() < v)", "rand"),
        ("use(lambda v: time.time() < v)", "time.time"),
        ("use(lambda v: datetime.date.today().day < v)", "the clock"),
        ("use(lambda v: hash(str(v)) % 2)", "builtins.hash"),
        ("use(lambda v: eval('K'))", "builtins.eval"),
        ("K = threading.Lock()\nuse(lambda v: K.locked())", "_thread.lock"),
        ("K = itertools.count()\nuse(lambda v: next(K))", "itertools.count"),
        ("K = hashlib.md5(b'a')\nuse(lambda v: K.digest()[v])", "hidden"),
        ("use(np.frompyfunc(lambda v: v, 1, 1))", "numpy.ufunc"),
        ("K = {object(), object()}\nuse(lambda v: v in K)", "look alike"),
    ],
)
def test_what_has_no_identity_is_refused(script, cause):
    with pytest.raises(CheckpointError, match=cause):
        digest(script)


@pytest.mark.parametrize("long", [20, sums.LONG])
def test_long_sums_have_the_stored_fingerprints_however_they_share_their_parts(long, monkeypatch):
    monkeypatch.setattr(sums, "LONG", long)
    models = [long_sums(seed) for seed in range(36)]
    models[::5] = pickle.loads(pickle.dumps(models[::5]))
    digests = "".join(fingerprint(model._snapshot_to_list())[:12] for model in models)
    assert hashlib.sha256(digests.encode()).hexdigest()[:16] == "92299cddcffdcb03"


def test_deep_and_much_shared_models_need_no_recursion():
    digests = set()
    for first in (0, 1):
        model = csp.Model()
        x = model.var(range(2))
        deep, chain = x + first, None
        for _ in range(3_000):
            deep, chain = deep * deep, [chain]
        model.add(deep == 1, csp.predicate(lambda v, chain=chain: v, [x]))
        digests.add(fingerprint(model._snapshot_to_list()))
    assert len(digests) == 2
