"""Set variables through our `nosets.mzn`, against Python's sets."""

import operator
from itertools import combinations, product
from random import Random

import pytest

from tests.support.effort import EFFORT
from tests.support.flatzinc import UNSATISFIABLE, answers, literal, needs_minizinc

pytestmark = needs_minizinc
VALUES = range(-1, 4)
OPERATIONS = {
    "union": operator.or_,
    "intersect": operator.and_,
    "diff": operator.sub,
    "symdiff": operator.xor,
}
RELATIONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "subset": operator.le,
    "superset": operator.ge,
    "<=": lambda s, t: sorted(s) <= sorted(t),
    "<": lambda s, t: sorted(s) < sorted(t),
    ">=": lambda s, t: sorted(s) >= sorted(t),
}
CONTEXTS = {
    "{}": lambda holds, x: holds,
    "not ({})": lambda holds, x: not holds,
    "x = 1 -> ({})": lambda holds, x: holds or x != 1,
    "not (bool2int({}) > x - 1)": lambda holds, x: holds <= x - 1,
}


def subsets(values):
    return [set(each) for size in range(4) for each in combinations(values, size)]


class Case:
    """Sets `s` and `t`, and `x` in 1..2. Each draw gives a text, and its value for those three."""

    def __init__(self, random):
        self.random = random
        self.bounds = [set(random.sample(VALUES, random.choice([0, 2, 2, 3, 3]))) for _ in "st"]

    def variable(self):
        return self.random.choice([("s", lambda s, t, x: s), ("t", lambda s, t, x: t)])

    def term(self):
        random = self.random
        kind = random.choice(["variable"] * 4 + ["constant", "operation", "operation", "look-up"])
        if kind == "variable":
            return self.variable()
        if kind == "constant":
            members = set(random.sample(VALUES, random.randint(0, 2)))
            return literal(members) if members else "nothing", lambda *_: members
        if kind == "look-up":
            (a, first), (b, second) = self.term(), self.term()
            return f"[{a}, {b}][x]", lambda s, t, x: (first, second)[x - 1](s, t, x)
        name = random.choice(list(OPERATIONS))
        (a, left), (b, right) = random.sample([self.variable(), self.term()], 2)
        return f"({a} {name} {b})", lambda *given: OPERATIONS[name](left(*given), right(*given))

    def relation(self, name):
        # One side is a variable: MiniZinc's own order of two constants differs between versions.
        (a, left), (b, right) = self.random.sample([self.variable(), self.term()], 2)
        if name == "card":
            return f"card({a}) = x", lambda s, t, x: len(left(s, t, x)) == x
        if name == "in":
            return f"x in {a}", lambda s, t, x: x in left(s, t, x)
        if name == "has":
            return f"0 in {a}", lambda *given: 0 in left(*given)
        return f"{a} {name} {b}", lambda *given: RELATIONS[name](left(*given), right(*given))


@pytest.mark.parametrize("seed", range(3 * EFFORT))
def test_sets_mean_what_pythons_do(seed, any_minizinc):
    random, names = Random(seed), [*RELATIONS, "card", "in", "has"]
    case = Case(random)
    reified = [case.relation(name) for name in names * 2]
    required = [
        (random.choice(list(CONTEXTS)), *case.relation(random.choice(names)))
        for _ in range(seed % 3)
    ]
    constraints = [f"b[{k}] <-> ({text})" for k, (text, _) in enumerate(reified, 1)]
    constraints += [context.format(text) for context, text, _ in required]
    random.shuffle(constraints)
    model = "\n".join(
        [
            "set of int: nothing = {};",
            *(
                f"var set of {literal(bound or range(1, 1))}: {name};"
                for name, bound in zip("st", case.bounds, strict=True)
            ),
            f"var 1..2: x; array[1..{len(reified)}] of var bool: b;",
            *(f"constraint {each};" for each in constraints),
            r'output ["\([i | i in fix(s)]) \([i | i in fix(t)]) \(x) \(b)\n"];',
        ]
    )
    expected = [
        f"{sorted(s)} {sorted(t)} {x} {literal([holds(s, t, x) for _, holds in reified])}\n"
        for s, t, x in product(*map(subsets, case.bounds), [1, 2])
        if all(CONTEXTS[context](holds(s, t, x), x) for context, _, holds in required)
    ]
    done = any_minizinc(model, "-a")
    if expected:
        assert sorted(answers(done)) == sorted(expected), model
    else:  # the compiler may see that itself, and warn
        assert done.stdout.strip() == UNSATISFIABLE, model


def test_the_empty_set_comes_first(any_minizinc):
    model = "var set of 1..1: t; var bool: b; constraint b <-> ({} <= t); output [show(b)];"
    model += "output [show(card(t))];"
    assert sorted(answers(any_minizinc(model, "-a"))) == ["true0\n", "true1\n"]


def test_a_set_search_takes_or_leaves_the_member_that_it_names(any_minizinc):
    choices = ["indomain_min", "indomain_max", "outdomain_min", "outdomain_max"]
    stages = [f"set_search([s[{k}]], input_order, {each})" for k, each in enumerate(choices, 1)]
    model = f"""array[1..4] of var set of 1..3: s; array[1..1, 1..1] of var set of 1..3: grid;
        constraint forall(each in s ++ array1d(grid))(card(each) = 1);
        solve :: seq_search({literal(stages)} ++ [set_search(grid, input_order, indomain_max)])
        satisfy; output [show([min(fix(each)) | each in s ++ array1d(grid)])];"""
    assert any_minizinc(model).stdout.startswith("[1, 3, 3, 1, 3]\n")


def test_a_set_search_takes_up_to_six_dimensions(any_minizinc):
    shapes = {f"a{n}": ", ".join(["0..0"] * n) for n in range(1, 7)}
    model = "".join(f"array[{shape}] of var set of 1..2: {a};" for a, shape in shapes.items())
    stages = [f"set_search({a}, input_order, indomain_min)" for a in shapes]
    sizes = [f"card(array1d({a})[1])" for a in shapes]
    model += f"solve :: seq_search({literal(stages)}) satisfy; output [show({literal(sizes)})];"
    assert any_minizinc(model).stdout.startswith("[2, 2, 2, 2, 2, 2]\n")


def test_a_set_search_takes_enums_constants_and_empty_arrays(any_minizinc):
    stages = [
        f"set_search({sets}, input_order, indomain_max, complete)"
        for sets in ("[{}]", "[]", "none", "[{1}, {}]", "[| {}, {} |]", "[s]")
    ]
    # Some models print an annotation, to see which library is in use.
    model = f"""enum Colour = {{red, green, blue}}; var set of Colour: s; constraint card(s) = 1;
        array[1..0] of var set of 1..2: none; array[1..0] of var 0.0..1.0: no_floats;
        constraint show(set_search([{{}}], input_order, indomain_min, complete)) != "";
        solve :: seq_search({literal(stages)}) satisfy; output [show(s), show(none)];"""
    done = any_minizinc(model)
    assert (done.stderr, done.stdout) == ("", "{blue}[]\n----------\n")


def test_a_look_up_costs_only_the_sets_that_its_index_reaches(any_minizinc):
    model = """array[1..1000] of set of int: near = [{k, k + 1} | k in 1..1000];
        var {500, 502}: i; var 501..503: j; constraint card(near[i] intersect near[j]) = 1;
        output [show([i, j])];"""
    expected = ["[500, 501]\n", "[502, 501]\n", "[502, 503]\n"]
    assert sorted(answers(any_minizinc(model, "-a"))) == expected


def test_the_builtins_can_be_called_by_name(any_minizinc):
    model = r"""array[1..6] of var set of 1..3: r; var set of 1..3: s; var 0..3: i;
        constraint card(s) = 2 /\ not (3 in s) /\ card(r[5]) = 1;
        constraint set_union(s, {2, 3}, r[1]) /\ set_intersect(s, {2, 3}, r[2]);
        constraint set_diff(s, {2, 3}, r[3]) /\ set_symdiff(s, {2, 3}, r[4]);
        constraint array_set_element(i, array1d(0..2, [{3, 4}, {3}, {4}]), r[5]);
        constraint array_var_set_element(i, array1d(0..1, [r[1], s]), r[6]);
        output ["\(i)"] ++ [" \([v | v in fix(each)])" | each in r];"""
    assert answers(any_minizinc(model, "-a")) == ["2 [1, 2, 3] [2] [1] [1, 3] [3] [1, 2]\n"]
