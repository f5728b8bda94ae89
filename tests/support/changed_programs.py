"""Programs that change something after an import, and must count on workers as they do alone."""

import decimal
import importlib
import sys
from contextlib import contextmanager

import numpy as np

FILES = {
    "ward/__init__.py": "from ward import limits, rules",
    "ward/limits.py": "import ward\nMOST = 3",
    "loose/limits.py": "MOST = 3",  # in a namespace package
    "ward/late.py": "from ward.rules import LIMIT",  # first imported inside a predicate
    "ward/rules.py": """
import enum, functools, os, sys, threading, csp
from ward import limits
LIMIT = 3
class Nurse: pass
class Refusal(Exception): pass
class Shift(enum.Enum):
    DAY, NIGHT = 1, 2
class Base:
    limit = 3
class Rule(Base):
    def test(self, v): return v < self.limit
    @functools.cached_property
    def most(self): return LIMIT
    @functools.lru_cache
    def cached_test(self, v): return v < LIMIT
ANN, BO = Nurse(), Nurse()
def logged(f):
    @functools.wraps(f)
    def wrapper(*values): return f(*values)
    return wrapper
def is_ann(nurse): return nurse == ANN
def is_small(v): return v < LIMIT
def calls_helper(v): return is_small(v)
def through_module(v): return v < limits.MOST
def below(extra, v): return v < LIMIT + extra
def main(): print(sys.argv, os.getcwd())  # no predicate calls it
LOCK = threading.Lock()
def locked(v):
    with LOCK: return v < LIMIT
def refuse(v): raise Refusal
def set_limit(v):
    global LIMIT
    LIMIT = v
def imports(v):
    from . import limits
    return any(v < limits.MOST for _ in "a")
@functools.cache
def cached(v): return v < LIMIT
@functools.lru_cache(maxsize=2)
def depth(v): return depth(v - 1) + 1 if v > LIMIT else 0
@logged
def decorated(v): return v < LIMIT
@functools.singledispatch
def dispatched(v): return False
@dispatched.register
def _(v: int): return v < LIMIT
class Small(csp.Domain):
    def bounds(self): return 0, 9
    def __contains__(self, v): return 0 <= v < LIMIT
class Below(csp.Constraint):
    def holds(self, values): return values[0] < LIMIT
class Insistent(csp.Brancher):
    def branch(self, view): assert LIMIT == 7
class Shifted(csp.Variable):
    def decode(self, values): return values[0] - LIMIT
""",
}
START = """
import decimal, functools, importlib, sys, numpy as np, csp, ward, loose.limits
from ward import rules
rules.LIMIT = 7
def use(f, values=range(10)): m.add(csp.predicate(f, [m.var(values)]))
m = csp.Model()
"""
# With the number of solutions.
PROGRAMS = {
    "use(rules.is_small)": 7,
    "use(lambda v: v < rules.LIMIT)": 7,
    "use(rules.is_ann, [rules.ANN, rules.BO])": 1,
    "use(rules.cached)": 7,
    "use(lambda v: not rules.depth(v))": 8,
    "use(functools.cache(lambda v: v < rules.LIMIT))": 7,
    "use(rules.Rule().cached_test)": 7,
    "use(rules.decorated)": 7,
    "use(rules.dispatched)": 7,
    "use(rules.locked)": 7,
    "use(functools.partial(rules.below, 1))": 8,
    "rule = rules.Rule()\nuse(lambda v: v < rule.most)": 7,
    "rules.Base.limit = 6\nuse(rules.Rule().test)": 6,
    "rules.is_small = lambda v: v < 5\nuse(rules.calls_helper)": 5,
    "ward.limits.MOST = 6\nuse(rules.through_module)": 6,
    "ward.limits.MOST = 6\nuse(rules.imports)": 6,
    "loose.limits.MOST = 6\nuse(lambda v: v < loose.limits.MOST)": 6,
    "use(lambda v: rules.set_limit(4) or v < rules.LIMIT)": 4,
    "def f(s):\n  from ward.rules import Shift\n  return s == Shift.DAY\nuse(f, rules.Shift)": 1,
    "rules.pending = (n for n in range(3))\nuse(lambda v: v < rules.LIMIT)": 7,
    "open(rules.__file__, 'w').close()\nuse(rules.cached)": 7,
    "sys.path.pop(0)\nward.limits.MOST = 6\nuse(rules.imports)": 6,
    "use(lambda v: v < getattr(rules, 'limit'.upper()))": 7,
    "def f(v):\n  from ward.late import LIMIT\n  return v < LIMIT\nuse(f)": 7,
    "m.var(range(7))\nbrancher = rules.Insistent()": 7,
    "m.var(rules.Small())": 7,
    "m.add(rules.Below([m.var(range(10))]))": 7,
    "m.add(rules.Shifted([m.var(range(10))]) < 0)": 7,
    "decimal.getcontext().rounding = decimal.ROUND_DOWN\n"
    "use(lambda v: (decimal.Decimal(v) / 10).quantize(1) == 0)": 10,
    "np.seterr(divide='raise')\ndef f(v):\n  try: return np.float64(1) / (v // 4) > 0\n"
    "  except FloatingPointError: return False\nuse(f)": 6,
    # Each name's variable has one value, which the predicate knows by the order of the set.
    "K = set('abcdefgh')\nxs = [m.var([k, '']) for k in K]\n"
    "m.add(csp.predicate(lambda *vs: list(vs) == list(K), xs))": 1,
    "K = frozenset('abcdefgh')\nxs = [m.var([k, '']) for k in K]\n"
    "m.add(csp.predicate(lambda *vs: all(v == k for v, k in zip(vs, K)), xs))": 1,
    "K = frozenset('abcdefgh')\nuse(lambda v: v == K, [K, frozenset('xyz')])": 1,
}


@contextmanager
def running(program, folder):
    """The names that `program` leaves. What it changes in this process is undone afterwards."""
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    path, names = sys.path[:], {"__name__": "__main__"}
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        with decimal.localcontext(), np.errstate(**np.geterr()):
            exec(START + program, names)
            yield names
    finally:
        sys.path[:] = path
        for name in list(sys.modules):
            if name.partition(".")[0] in ("ward", "loose"):
                del sys.modules[name]


def check_count(program, folder, executor):
    with running(program, folder) as names:
        model = names["m"]
        assert model.count(executor=executor, brancher=names.get("brancher")) == PROGRAMS[program]
        assert model.count() == PROGRAMS[program]
