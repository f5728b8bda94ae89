"""Every builtin, alone and in random company, against its definition and against Gecode."""

import operator
import re
from fractions import Fraction
from itertools import product
from math import trunc
from random import Random

import pytest

from csp.flatzinc.syntax.predicates import FUNCTIONS, RELATIONS
from tests.support.effort import EFFORT
from tests.support.flatzinc import gecode, literal, needs_minizinc, random_domain


def dot(weights, values):
    return sum(map(operator.mul, weights, values))


def is_power(x, y, z):
    if abs(x) > 1 and abs(y) > 60:
        return y < 0 and z == 0
    return (x != 0 or y >= 0) and trunc(Fraction(x) ** y) == z


def is_element(index, entries, result):
    return 1 <= index <= len(entries) and entries[index - 1] == result


# Arguments: an integer or Boolean variable (i, b), arrays of them (I, B), a constant (c), arrays of
# constants (C, T), and a set (s). M is an array that is not empty.
REIFIABLE = {
    "int_eq": ("ii", operator.eq),
    "int_ne": ("ii", operator.ne),
    "int_le": ("ii", operator.le),
    "int_lt": ("ii", operator.lt),
    "int_ge": ("ii", operator.ge),
    "int_gt": ("ii", operator.gt),
    "int_plus": ("iii", lambda x, y, z: x + y == z),
    "int_lin_eq": ("CIc", lambda w, xs, c: dot(w, xs) == c),
    "int_lin_ne": ("CIc", lambda w, xs, c: dot(w, xs) != c),
    "int_lin_le": ("CIc", lambda w, xs, c: dot(w, xs) <= c),
    "bool_lin_eq": ("CBi", lambda w, xs, c: dot(w, xs) == c),
    "bool_lin_le": ("CBc", lambda w, xs, c: dot(w, xs) <= c),
    "bool2int": ("bi", operator.eq),
    "bool_eq": ("bb", operator.eq),
    "bool_ne": ("bb", operator.ne),
    "bool_not": ("bb", operator.ne),
    "bool_xor": ("bb", operator.ne),
    "bool_le": ("bb", operator.le),
    "bool_lt": ("bb", operator.lt),
    "bool_or": ("bb", operator.or_),
    "bool_and": ("bb", operator.and_),
    "bool_clause": ("BB", lambda yes, no: any(yes) or not all(no)),
    "array_bool_or": ("B", any),
    "array_bool_and": ("B", all),
    "array_bool_xor": ("B", lambda xs: sum(xs) % 2 == 1),
    "set_in": ("is", lambda x, members: x in members),
}
BUILTINS = {
    **REIFIABLE,
    "int_abs": ("ii", lambda x, z: abs(x) == z),
    "int_times": ("iii", lambda x, y, z: x * y == z),
    "int_div": ("iii", lambda x, y, z: y != 0 and trunc(Fraction(x, y)) == z),
    "int_mod": ("iii", lambda x, y, z: y != 0 and x - y * trunc(Fraction(x, y)) == z),
    "int_pow": ("iii", is_power),
    "int_pow_fixed": ("ici", is_power),
    "int_max": ("iii", lambda x, y, z: max(x, y) == z),
    "int_min": ("iii", lambda x, y, z: min(x, y) == z),
    "array_int_maximum": ("iM", lambda z, xs: max(xs) == z),
    "array_int_minimum": ("iM", lambda z, xs: min(xs) == z),
    "array_int_element": ("iCi", is_element),
    "array_bool_element": ("iTb", is_element),
    "array_var_int_element": ("iIi", is_element),
    "array_var_bool_element": ("iBb", is_element),
    "array_var_int_element_nonshifted": ("iIi", is_element),
    "array_var_bool_element_nonshifted": ("iBb", is_element),
}
for name, (kinds, holds) in REIFIABLE.items():
    BUILTINS[f"{name}_reif"] = (kinds + "b", lambda *a, holds=holds: holds(*a[:-1]) == a[-1])
    BUILTINS[f"{name}_imp"] = (kinds + "b", lambda *a, holds=holds: holds(*a[:-1]) >= a[-1])
for name in ("bool_or", "bool_and", "bool_xor", "array_bool_or", "array_bool_and"):
    BUILTINS[f"{name}/2"], BUILTINS[name] = BUILTINS[name], BUILTINS[f"{name}_reif"]

ALIASES = ["int_eq", "bool2int", "bool_eq", "bool_not", "int_eq_reif", "int_le_reif", "offset"]


class Case:
    """Three integers and three Booleans, under some constraints."""

    def __init__(self, random, names):
        self.random = random
        self.domains = {name: [0, 1] for name in "pqr"}
        self.domains |= {name: random_domain(random) for name in "xyz"}
        self.hidden = random.choice(["is_defined_var", "mzn_check_var"])
        self.calls = [self.call(name) for name in names]

    def call(self, name):
        random = self.random
        if name == "offset":
            return "int_lin_eq", [[1, -1], random.sample("xyz", 2), random.randint(-2, 2)]
        size = random.choice([0, 1, 2, 2, 3, 3, 4])
        return name, [self.argument(kind, size) for kind in BUILTINS[name][0]]

    def argument(self, kind, size):
        random = self.random
        if kind in "ICBTM":
            return [self.argument(kind.lower(), 0) for _ in range(max(size, kind == "M"))]
        if kind == "s":
            low = random.randint(-3, 3)
            return random.choice([range(low, low + size), set(random.sample(range(-3, 6), size))])
        is_constant = kind in "ct" or random.random() < 0.2
        if kind in "bt":
            return random.random() < 0.5 if is_constant else random.choice("pqr")
        return random.randint(-3, 3) if is_constant else random.choice("xyz")

    def text(self, shown="pqrxyz", annotation=""):
        lines = []
        for name, domain in self.domains.items():
            note = "output_var" if name in shown else self.hidden
            kind = "bool" if name in "pqr" else literal(set(domain))
            lines.append(f"var {kind}: {name} :: {note};")
        for name, arguments in self.calls:
            lines.append(
                f"constraint {name.removesuffix('/2')}({literal(arguments)[1:-1]}){annotation};"
            )
        return "\n".join([*lines, "solve satisfy;\n"])

    def expected(self, shown="pqrxyz"):
        def value(argument):
            if isinstance(argument, list):
                return list(map(value, argument))
            return given[argument] if isinstance(argument, str) else argument

        found = set()
        for values in product(*self.domains.values()):
            given = dict(zip(self.domains, values, strict=True))
            if all(BUILTINS[name][1](*value(arguments)) for name, arguments in self.calls):
                found.add(tuple(given[name] for name in sorted(shown)))
        return sorted(found)


def switches(number):
    return f"--learn={('on', 'off')[number % 2]}", f"--presolve={('on', 'off')[number // 2 % 2]}"


def test_no_builtin_is_left_out():
    assert {*RELATIONS, *FUNCTIONS} <= set(BUILTINS)


@pytest.mark.parametrize("name", BUILTINS)
def test_a_builtin_has_the_solutions_of_its_definition(name, solver):
    random = Random(name)
    for number in range(6 * EFFORT):
        case = Case(random, [name])
        text = case.text(annotation=" :: domain" * (number % 3 == 0))
        found = solver.all(text, *switches(number))
        assert sorted(found) == case.expected(), text


@pytest.mark.parametrize("seed", range(10))
def test_aliases_and_hidden_variables_change_no_solution(seed, solver):
    random = Random(seed)
    for number in range(40 * EFFORT):
        names = random.choices(ALIASES, k=random.randint(1, 4)) + random.sample(sorted(BUILTINS), 1)
        random.shuffle(names)
        case, shown = Case(random, names), random.sample("pqrxyz", random.randint(1, 5))
        found = solver.all(case.text(shown), *switches(number))
        assert sorted(found) == case.expected(shown), case.text(shown)


# Gecode 6.2 has no such form, or gives the name another meaning; its bool_clause_imp is wrong.
NOT_IN_GECODE = re.compile(
    "/2|int_pow|nonshifted|^(int_plus|bool2int|bool_not)_|(or|and)_reif|bool_clause_imp"
)


@needs_minizinc
@pytest.mark.parametrize("name", [name for name in BUILTINS if not NOT_IN_GECODE.search(name)])
def test_a_builtin_has_the_solutions_that_gecode_finds(name, solver):
    random = Random(f"{name} beside Gecode")
    for _ in range(2 * EFFORT):
        text = Case(random, [name]).text()
        expected = gecode(text)
        assert expected is not None
        for learn in ("on", "off"):
            assert sorted(solver.all(text, "--learn", learn)) == sorted(expected), text
