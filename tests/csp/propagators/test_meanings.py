"""Every built-in constraint and expression goes through `check_constraint`."""

import itertools
from random import Random

import pytest

import csp
from csp import Task
from csp.testing import check_constraint
from tests.support.effort import EFFORT

EXAMPLES = 12 * EFFORT
SMALL, BIT, TIMES, LENGTHS = range(-3, 5), range(2), range(-1, 6), range(-1, 4)
SPREAD = [0, 1, 40, 41]  # each domain fits a word, but no two do
WIDE = [0, 1, 2, -70, 61, 62, 63]
SPARSE = [0, 1, 2, -20_000, 20_000, 20_001]
HUGE = [0, 1, 2**60, 2**60 - 1, -(2**60), 1 - 2**60]
LARGE = [0, 1, 2**58, 2**58 - 1, -(2**58)]
LABELS = ["a", "b", None, 0, 1]
FAR = {"wide": WIDE, "sparse": SPARSE, "huge": HUGE, "span": range(-20_000, 20_000)}


def rows(values, width, count):
    return Random(count).sample(list(itertools.product(values, repeat=width)), count)


def halves(xs):
    return xs[: len(xs) // 2], xs[len(xs) // 2 : len(xs) // 2 * 2]


def by_name(**pools):
    """`by_name(xy=...)` gives those values to the parameters x and y."""
    return {name: pool for names, pool in pools.items() for name in names}


def tasks(starts, durations, present=()):
    flags = [flag == 1 for flag in present] + [True] * len(starts)
    return [Task(s, d, present=p) for s, d, p in zip(starts, durations, flags, strict=False)]


def different(strength, **options):
    return lambda *xs: csp.all_different(xs, strength=strength, **options)


AUTOMATON = [(0, 0, 0), (0, 1, 1), (1, 1, 2), (1, 0, 0), (2, 0, 0), (0, 1, 2), (2, 2, 2)]
TABLE, LONG_TABLE = rows(range(-1, 3), 3, 20), rows(range(-2, 4), 3, 130)
FAR_TABLE = rows(sorted({*WIDE, *SPARSE, *HUGE}), 2, 124)
FAR_SHORT_TABLE = rows([csp.ANY] * 2 + sorted({*WIDE, *SPARSE, *HUGE}), 3, 150)
FAR_AUTOMATON = [(k % 3, v, (k + v) % 3) for k, v in enumerate([*WIDE, *SPARSE, *HUGE, *range(70)])]

# Each of these is tried on small values, and on all the kinds of far-apart ones.
ANY_SIZE = {
    **{f"all_different {s}": different(s) for s in ("auto", "value", "bounds", "domain")},
    "less": lambda x, y: x < y,
    "equal": lambda x, y: x == y,
    "unequal": lambda x, y: x != y,
    "plus": lambda x, y, z: x + y == z,
    "floor division": lambda x, y, z: x // y == z,
    "modulo": lambda x, y, z: x % y == z,
    "abs": lambda x, z: abs(x) == z,
    "maximum": lambda z, x, *xs: csp.maximum(x, *xs) == z,
    "minimum": lambda z, x, *xs: csp.minimum(x, *xs) == z,
    "element": lambda i, z, a, b, c: csp.element([a, b, c], i) == z,
    "constant element": lambda i, z: csp.element([2, -(2**60), 63, 2, 20_000], i) == z,
    "count_distinct": lambda *xs: csp.count_distinct(xs) == 2,
    "is_in": lambda x: x.is_in([-70, -2, 0, 1, 3, 62, 20_000, 2**60, 2**70]),
    "table": lambda x, y: csp.table([x, y], FAR_TABLE),
    "lex_less": lambda *xs: csp.lex_less(*halves(xs)),
    "inverse": lambda a, b, c, d: csp.inverse([a, b], [c, d]),
    "circuit": lambda a, b, c: csp.circuit([a, b, c]),
}

CASES = {
    **{name: (build, SMALL) for name, build in ANY_SIZE.items()},
    **{
        f"{name}, {kind}": (build, pool)
        for name, build in ANY_SIZE.items()
        for kind, pool in FAR.items()
    },
    **{
        f"all_different {s}, {kind}": (different(s, **options), pool)
        for s in ("auto", "bounds", "domain")
        for kind, options, pool in [("exempt", {"exempt": 0}, range(-1, 3)), ("labels", {}, LABELS)]
    },
    "sum at most": (lambda x, y, z: 2 * x - 3 * y <= z, SMALL),
    "sum equals": (lambda w, x, y, z: 2 * x - 3 * y + w == z, SMALL),
    "sum differs": (lambda x, y, z: 2 * x - 3 * y != z, SMALL),
    "sum, large": (lambda x, y, z: 2 * x - 3 * y >= z, LARGE),
    "product": (lambda x, y, z: x * y == z, SMALL),
    "product, natural": (lambda x, y, z: x * y == z, by_name(xy=range(7), z=range(30))),
    "product, Boolean": (lambda x, y, z: x * y == z, by_name(xy=BIT)),
    "product, near the limit": (lambda x, y, z: x * y == z, [0, 1, 2, 2**30 - 1, 2**30]),
    "by a constant": (lambda x, z: (x // 3 == z) | (x % 4 == z) | (x**2 == z), range(-9, 9)),
    "quotient, wide": (lambda x, z: x // 7 == z, by_name(x=range(-80, 80), z=range(-12, 12))),
    "remainder, wide": (lambda x, z: x % 7 == z, by_name(x=range(-80, 80), z=range(8))),
    "abs of a mirror image": (lambda x, z: abs(2 - x) == z, range(-70, 70)),
    "product, wide": (lambda x, y, z: x * y >= z, range(-300, 300)),
    "product, large": (lambda x, y, z: x * y == z, {"x": LARGE, "y": range(-2, 3), "z": LARGE}),
    "power": (lambda x, y, z: x**y == z, SMALL),
    "power, wide": (lambda x, y, z: x**y <= z, by_name(xz=range(-200, 200))),
    "clause": (lambda *xs: csp.any_of(x > 0 for x in xs), SMALL),
    "conjunction": (lambda *xs: csp.all_of(x != 0 for x in xs), SMALL),
    "xor": (lambda x, y, z: (x > 0) ^ (y == z) ^ (z != 1), SMALL),
    "implies": (lambda x, y, z: csp.implies(x < y, csp.all_different([x, y, z])), SMALL),
    # Alone, a predicate is refused. Inside a built-in constraint, its forward checking is tested.
    "predicate": (lambda *xs: csp.all_of([csp.predicate(lambda *v: sum(v) % 3 == 1, xs)]), SMALL),
    "is_in range": (lambda x, y: x.is_in(range(-1, 2)) | y.is_in(range(0, 9, 2)), SMALL),
    "is_in long range": (lambda x: x.is_in(range(-3, 10**9, 3)), range(-9, 200)),
    "is_in expressions": (lambda x, *xs: x.is_in(xs), SMALL),
    "is_in labels": (lambda x: x.is_in(["a", 0]), LABELS),
    "equal labels": (lambda x, y: x == y, LABELS),
    "element of few": (lambda i, z, *xs: csp.element(xs, i) == z, range(-1, 3)),
    "element labels": (lambda i, x, y, z: csp.element([x, y], i) == z, by_name(xyz=LABELS)),
    "element by key": (lambda k, x, z: csp.element({"a": x, 0: 2}, k) == z, {"k": LABELS}),
    "element matrix": (lambda i, j, z: csp.element([[1, z], [0, 2]], (i, j)) == z, range(-1, 3)),
    **{
        f"element matrix, {kind}": (
            lambda i, j, z, x, y, matrix=matrix: csp.element(matrix(x, y), (i, j)) == z,
            by_name(ij=range(3), xyz=pool),
        )
        for kind, pool, matrix in [
            ("constant", range(5), lambda x, y: [[1, 3, 0], [0, 2, 4], [4, 1, 1]]),
            ("constant and wide", WIDE, lambda x, y: [[1, 63, 0], [0, -70, 2], [61, 1, 1]]),
            ("variable", range(4), lambda x, y: [[x, 3, 0], [0, y, x], [y, 1, 2]]),
            ("variable and wide", WIDE, lambda x, y: [[x, 63, 0], [0, y, x], [y, 1, 2]]),
        ]
    },
    "count": (lambda v, n, *xs: csp.count(xs, v) == n, range(4)),
    "count of many": (lambda n, x, y, *xs: csp.count([x, y, x, y, *xs], 1) == n, range(4)),
    "count past a word": (lambda n, x, y: csp.count([x] * 61 + [y] * 3, 1) - 60 == n, range(5)),
    "count labels": (lambda v, *xs: csp.count(xs, v) == 1, LABELS),
    "count_distinct open": (lambda n, *xs: csp.count_distinct(xs) == n, range(5)),
    "count_distinct labels": (lambda *xs: csp.count_distinct(xs) <= 2, LABELS),
    "cardinality": (lambda n, *xs: csp.cardinality(xs, {0: n, 1: range(1, 3)}), range(3)),
    "cardinality labels": (lambda *xs: csp.cardinality(xs, {"a": 1, 0: range(2)}), LABELS),
    "table short": (lambda x, y, z: csp.table([x, y, z], TABLE), range(-1, 3)),
    "table of pairs": (lambda x, y: csp.table([x, y], rows(SMALL, 2, 25)), SMALL),
    "table long": (lambda x, y, z: csp.table([x, y, z], LONG_TABLE), SMALL),
    "table past a word": (lambda x, y, z: csp.table([x, y, z], rows(SPREAD, 3, 30)), SPREAD),
    "table forbidden": (lambda x, y, z: csp.table([x, y, z], LONG_TABLE, forbidden=True), SMALL),
    "table any width": (lambda *xs: csp.table(xs, [[1] * len(xs)]), range(3)),
    "table no rows": (lambda *xs: csp.table(xs, []), SMALL),
    "table labels": (lambda x, y: csp.table([x, y], [("a", 0), (1, "a"), (1, 1)]), LABELS),
    "short table labels": (lambda x, y: csp.table([x, y], [("a", csp.ANY), (csp.ANY, 1)]), LABELS),
    "short table dense": (
        lambda *xs: csp.table(xs, rows([0, 1, 2, csp.ANY], len(xs), 1 + len(xs))),
        range(3),
    ),
    "regular": (lambda *xs: csp.regular(xs, AUTOMATON, 0, [0, 2]), range(-1, 3)),
    "regular labels": (lambda *xs: csp.regular(xs, {0: {"a": 1}, 1: {0: 0}}, 0, [1]), ["a", 0]),
    "increasing": (lambda *xs: csp.increasing(xs), SMALL),
    "increasing strict": (lambda *xs: csp.increasing(xs, strict=True), HUGE),
    "lex_less_equal": (lambda *xs: csp.lex_less_equal(xs[:2], xs[2:]), range(3)),
    "lex_less long": (lambda a, b, c, x, y, z: csp.lex_less([a, b, c], [x, y, z]), range(3)),
    "inverse any": (lambda *xs: csp.inverse(*halves(xs)), range(-1, 3)),
    "inverse of three": (lambda a, b, c, x, y, z: csp.inverse([a, b, c], [x, y, z]), range(3)),
    "inverse of itself": (lambda *xs: csp.inverse(xs, xs), range(4)),
    "circuit any": (lambda *xs: csp.circuit(xs), range(5)),
    "subcircuit": (lambda *xs: csp.circuit(xs, optional=True), range(-1, 5)),
    "arg_max": (lambda z, x, *xs: csp.arg_max(x, *xs) == z, SMALL),
    "arg_min": (lambda z, x, *xs: csp.arg_min(x, *xs) == z, HUGE),
    "short table far": (lambda x, y, z: csp.table([x, y, z], FAR_SHORT_TABLE), [*WIDE, *HUGE]),
    "regular far": (lambda *xs: csp.regular(xs, FAR_AUTOMATON, 0, [0, 2]), WIDE),
    "regular span": (lambda *xs: csp.regular(xs, FAR_AUTOMATON, 0, [0, 2]), FAR["span"]),
    "value_precede": (lambda *xs: csp.value_precede(xs, [2, 0, 1]), range(4)),
    "value_precede labels": (lambda *xs: csp.value_precede(xs, ["a", 0]), ["a", "b", 0]),
    "bin_packing": (lambda c, *xs: csp.bin_packing(xs, [2, 1, 0, 3, 2][: len(xs)], [c, 3]), SMALL),
    "bin_packing labels": (lambda x, y: csp.bin_packing([x, y], [2, 1], {"a": 2, 0: 1}), LABELS),
    "before": (lambda x, y, d, p: Task(x, d, present=p == 1).before(Task(y, 1), gap=1), SMALL),
    "task as a value": (lambda x, y, p: Task(x, 1, present=p == 1) == Task(y, 1), range(3)),
    "sets": (
        lambda a, b, c, x: (
            (s := csp.SetVar({1: a == 1, 2: b == 1}) ^ csp.SetVar({2: c == 1})).contains(x)
            | (s < {1, 2})
        ),
        by_name(abc=BIT),
    ),
    "no_overlap": (lambda *xs: csp.no_overlap(tasks(xs, [2, 1, 3, 0, 2])), range(-1, 8)),
    "no_overlap, large": (lambda *xs: csp.no_overlap(tasks(xs, [1, 2**58, 2])), LARGE),
    "no_overlap, durations": (
        lambda x, y, z, d, e, f: csp.no_overlap(tasks([x, y, z], [d, e, f])),
        by_name(xyz=TIMES, de=range(4), f=LENGTHS),
    ),
    "no_overlap, optional": (
        lambda w, x, y, z, d, p, q: csp.no_overlap(tasks([w, x, y, z], [d, 2, 1, 2], [p, q])),
        by_name(wxyz=TIMES, d=LENGTHS, pq=BIT),
    ),
    "cumulative": (
        lambda *xs: csp.cumulative(tasks(xs, [2, 1, 3, 0, 2]), [1, 2, 2, 9, 1][: len(xs)], 3),
        TIMES,
    ),
    "cumulative, large": (
        lambda x, y, z, c: csp.cumulative(tasks([x, y, z], [2**58, 2**58, 1]), [2**58, 1, 1], c),
        LARGE,
    ),
    "cumulative, demands": (
        lambda x, y, z, a, b, c: csp.cumulative(tasks([x, y, z], [2, 3, 1]), [a, b, 1], c),
        by_name(xyz=range(4), ab=range(-1, 3), c=LENGTHS),
    ),
    "cumulative, optional": (
        lambda x, y, z, d, e, p, a: csp.cumulative(tasks([x, y, z], [d, e, 2], [p]), [a, 1, 2], 2),
        by_name(xyz=range(4), de=LENGTHS, p=BIT, a=range(4)),
    ),
    "cumulative, changing": (
        lambda x, y, z, d, p, a, b: csp.cumulative(
            tasks([x, y, z], [d, 1, 2], [p]), [1, 2, 1], {3: a, 0: 2, 1: b, 4: 2}
        ),
        by_name(xyz=TIMES, d=LENGTHS, p=BIT, ab=LENGTHS),
    ),
    "reservoir": (
        lambda *xs: csp.reservoir(xs, [2, -1, -2, 3, -1][: len(xs)], 0, 3, initial=1),
        TIMES,
    ),
    "reservoir, variable": (
        lambda x, y, z, a, b, p, c: csp.reservoir(
            [x, y, z, x + 2], [a, b, 2, -1], -1, c, present=[1, 1, p == 1, 1]
        ),
        by_name(xyz=range(4), ab=range(-2, 3), p=BIT, c=LENGTHS),
    ),
    "reservoir, large": (
        lambda x, y, z, c: csp.reservoir([x, y, z], [2**58, -(2**58), 1], 0, c),
        by_name(xyz=HUGE, c=LARGE),
    ),
    "makespan": (
        lambda x, y, d, p, q, z: csp.makespan(tasks([x, y], [d, 1], [p, q])) == z,
        by_name(xyz=SMALL, d=range(3), pq=BIT),
    ),
    "cumulative, crowded": (
        lambda x, y, z, d, a, b: csp.cumulative(
            tasks([1, 4, x, y, z], [2, 1, d, 2, 3]), [2, 1, a, b, 1], 3
        ),
        by_name(xyz=range(5), d=range(4), ab=range(4)),
    ),
    "no_overlap_2d": (
        lambda a, b, c, x, y, z: csp.no_overlap_2d(
            tasks([a, b, c], [2, 1, 2]), tasks([x, y, z], [1, 2, 2])
        ),
        range(3),
    ),
    "no_overlap_2d, any": (
        lambda *xs: csp.no_overlap_2d(*(tasks(side, [2, 1]) for side in halves(xs))),
        [0, 1, 2**60 - 2, -(2**60)],
    ),
    "no_overlap_2d, optional": (
        lambda a, b, x, y, w, h, p, q: csp.no_overlap_2d(
            tasks([a, b], [w, 2], [p]), tasks([x, y], [2, h], [1, q])
        ),
        by_name(abxy=range(3), wh=range(-1, 3), pq=BIT),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_propagators_agree_with_the_meaning(name):
    build, values = CASES[name]
    check_constraint(build, values=values, examples=EXAMPLES, seed=list(CASES).index(name))


ISLANDS = [[0, 1, 2, 3], [0, 1, 2], [0, 1, 2, 4], [0, 3, 4, 5], [3, 4, 5], [1, 3, 4, 5]]
# Random operands often leave these without a solution, and so with none to lose.
ROOMY = {
    **{
        s: (different(s), [range(2), range(2), range(4), range(1, 5)]) for s in ("bounds", "domain")
    },
    "circuit": (lambda *xs: csp.circuit(xs), [range(5)] * 5),
    "circuit of islands": (lambda *xs: csp.circuit(xs), ISLANDS),
    "subcircuit": (lambda *xs: csp.circuit(xs, optional=True), ISLANDS),
    "count_distinct": (lambda n, *xs: csp.count_distinct(xs) == n, [range(1, 5)] * 5),
    "lex_less": (lambda *xs: csp.lex_less(*halves(xs)), [range(3)] * 6),
    "regular": (lambda *xs: csp.regular(xs, AUTOMATON, 0, [0, 2]), [range(3)] * 6),
    "short table": (lambda *xs: csp.table(xs, rows([0, 1, 2, csp.ANY], 5, 12)), [range(4)] * 5),
    "inverse": (lambda *xs: csp.inverse(*halves(xs)), [range(3)] * 6),
    "element matrix": (
        lambda i, j, z, x: csp.element([[1, 3, x], [0, 2, 4], [x, 1, 1]], (i, j)) == z,
        [range(3), range(3), range(5), range(5)],
    ),
    "no_overlap": (lambda *xs: csp.no_overlap(tasks(xs, [2, 1, 3, 1])), [range(7)] * 4),
    "cumulative": (
        lambda *xs: csp.cumulative(tasks(xs, [2, 1, 3, 1]), [2, 2, 1, 3], 3),
        [range(5)] * 4,
    ),
}


@pytest.mark.parametrize("name", ROOMY)
def test_propagators_keep_the_solutions_of_a_roomy_instance(name):
    build, domains = ROOMY[name]
    check_constraint(build(*map(csp.Model().var, domains)), examples=EXAMPLES)


def test_the_energy_check_agrees_with_the_meaning(monkeypatch):
    """Without its back-off, and on short tasks, which seldom have a compulsory part."""
    monkeypatch.setattr("csp.constraints.resources.BackOff", lambda inner: inner)
    model = csp.Model()
    starts = [model.var(range(low, high)) for low, high in [(0, 2), (0, 2), (0, 3), (0, 4), (0, 4)]]
    duration, demand, capacity = model.var([1, 2]), model.var([1, 2, 3]), model.var([2, 3])
    members = tasks(starts, [1, 1, 1, 1, duration])
    check_constraint(csp.cumulative(members, [1, 2, demand, 2, 2], capacity), examples=EXAMPLES)
