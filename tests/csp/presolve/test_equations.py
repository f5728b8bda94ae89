"""Systems of equations and congruences: small ones against brute force, and large ones whose
answer is known by construction."""

import functools
import itertools
import math
import operator
from random import Random

import pytest

import csp
from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.flatzinc.flags import Flags
from csp.flatzinc.source import Source
from csp.flatzinc.translation import Translation
from csp.presolve import pipeline
from csp.presolve.congruences import Congruence
from csp.presolve.equations import solve_equations
from csp.presolve.lattices import Lattice
from csp.presolve.meter import Meter
from tests.support.effort import EFFORT
from tests.support.flat_programs import solutions


def dot(weights, values):
    return sum(w * v for w, v in zip(weights, values, strict=True))


def random_system(seed):
    random, program = Random(seed), Program()
    is_boolean = random.random() < 0.4
    lows = [0 if is_boolean else random.randint(-3, 1) for _ in range(6 if is_boolean else 3)]
    xs = [program.new_var(low, low + (1 if is_boolean else random.randint(1, 6))) for low in lows]
    planted = [random.randint(x.low, x.high) for x in xs]
    for x in xs:
        x.is_visible = random.random() < 0.8
        if not is_boolean and random.random() < 0.2:
            program.keep(x, list(range(planted[x.index] - 12, 12, random.randint(2, 3))))
    shared = random.choice([2, 3, 4, 6])
    for _ in range(random.randint(1, 7 if is_boolean else 4)):
        weights = [random.randint(-4, 4) for _ in xs]
        total = dot(weights, planted) + (random.random() < 0.1)
        modulus = random.choice([shared] * 6 + [5, -3, 12])
        kind = random.choice(["%", "%", "mod", "multiple", "equation", "xor"])
        if kind == "xor":
            a, b, c = random.sample(xs, 3)
            item = Linear([1, random.choice([1, -1])], [a, b], random.randint(0, 1), total % 2)
            condition = c if is_boolean and random.random() < 0.8 else None
            program.add(item, condition, condition is not None and random.random() < 0.8)
        elif kind in ("%", "mod"):
            program.add(
                Linear([*weights, -1], [*xs, s := program.new_var(-12, 12)], Relation.EQ, 0)
            )
            remainder = random.choice([program.constant(total % modulus)] * 4 + xs[:1])
            program.add_function(kind, [s, program.constant(modulus)], remainder)
        else:
            q = program.new_var(-2, 2) if kind == "multiple" else program.constant(0)
            program.add(Linear([*weights, modulus], [*xs, q], Relation.EQ, total))
    return program


def test_elimination_keeps_every_solution():
    changed = 0
    for seed in range(80 * EFFORT):
        program = random_system(seed)
        size, before = len(program.variables), solutions(program)
        pipeline.Pipeline(program, Clock()).run([solve_equations])
        assert sorted(each[:size] for each in solutions(program)) == sorted(before), seed
        changed += program.changes > 0 or program.is_infeasible
    assert changed > 20


def test_a_lattice_has_just_the_solutions_within_its_ranges():
    for seed in range(60 * EFFORT):
        random, program = Random(seed), Program()
        xs = [program.new_var(-random.randint(0, 3), random.randint(0, 4)) for _ in range(4)]
        lattice, is_solvable = Lattice(xs, Meter(Clock())), True
        expected = list(itertools.product(*(range(x.low, x.high + 1) for x in xs)))
        for _ in range(random.randint(1, 3)):
            weights = [random.choice([-1, 1]) * random.randint(1, 12) for _ in xs]
            total, modulus = random.randint(-9, 9), random.choice([0, 0, 6, 17])
            excesses = {each: dot(weights, each) - total for each in expected}
            expected = [each for each, e in excesses.items() if not (e % modulus if modulus else e)]
            row = Congruence(dict(zip(xs, weights, strict=True)), total, modulus, -1)
            is_solvable = is_solvable and lattice.restrict(row) and lattice.reduce(10**9)
        found = []
        ranges = lattice.ranges() if is_solvable else [(1, 0)]
        for steps in itertools.product(*(range(low, high + 1) for low, high in ranges)):
            moves = [dot(steps, [vector[k] for vector in lattice.basis]) for k in range(4)]
            found.append(tuple(map(operator.add, lattice.point, moves)))
        inside = [each for each in found if all(map(lambda x, v: x.contains(v), xs, each))]
        assert sorted(inside) == expected, seed


def dense_system(rows, columns, slack=0, shift=0):
    """Returns a model, its variables, and a solution unless the last total is shifted."""
    random, model = Random(1), csp.Model()
    xs = model.vars(columns, range(-100, 101))
    planted = tuple(random.randint(-100, 100) for _ in xs)
    for row in range(rows):
        weights = [random.randint(-9, 9) for _ in xs]
        total = dot(weights, planted) + shift * (row == rows - 1)
        model.add(dot(weights, xs) + model.var(range(slack + 1)) == total)
    return model, xs, planted


@pytest.mark.parametrize(
    ("rows", "columns", "slack"), [(8, 8, 0), (12, 8, 0), (30, 30, 0), (8, 11, 0), (8, 8, 2)]
)
def test_dense_equations_need_hardly_any_search(rows, columns, slack):
    model, _, planted = dense_system(rows, columns, slack)
    assert model.solve().stats.failures < 100
    assert planted in [each.values[:columns] for each in model.solutions()]


def test_one_equation_too_many_is_refuted_without_search():
    result = dense_system(9, 8, shift=1)[0].solve()
    assert not result
    assert not result.stats.choices


def test_a_projection_of_a_lattice_counts_each_solution_once():
    model, xs, _ = dense_system(4, 7)
    everything = [each.values for each in model.solutions()]
    assert len(set(everything)) == len(everything) > 20
    assert model.count(over=[xs[0] > 0, xs[1] > 0]) == len(
        {(a > 0, b > 0) for a, b, *_ in everything}
    )


BUSES = [(0, 19), (9, 41), (13, 37), (19, 787), (32, 13), (42, 23), (48, 29), (50, 571), (67, 17)]
SPELLINGS = {
    "a remainder of 0": lambda model, t, k, p: (t + k) % p == 0,
    "a remainder": lambda model, t, k, p: t % p == -k % p,
    "a multiple": lambda model, t, k, p: t + k == p * model.var(range(10**16)),
    "a quotient": lambda model, t, k, p: (t + k) // p * p == t + k,
    "a factor": lambda model, t, k, p: (3 * t + 3 * k + 1) % p == 1,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_chinese_remainder_theorem(spelling):
    model = csp.Model()
    t = model.var(range(10**16))
    model.add([SPELLINGS[spelling](model, t, k, p) for k, p in BUSES])
    first, period = 500033211739354, math.prod(p for _, p in BUSES)
    assert model.count() == len(range(first, 10**16, period))
    model.minimize(t)
    assert model.solve().objective == first


PARITIES = {
    "a remainder": lambda model, bs, odd: sum(bs) % 2 == odd,
    "a multiple": lambda model, bs, odd: sum(bs) == 2 * model.var(range(len(bs))) + odd,
    "a list": lambda model, bs, odd: sum(bs).is_in(list(range(odd, 41, 2))),
    "exclusive or": lambda model, bs, odd: functools.reduce(operator.xor, bs) == bool(odd),
}


@pytest.mark.parametrize("spelling", PARITIES)
@pytest.mark.parametrize("free", [0, 4])
def test_parities_of_many_booleans(spelling, free):
    """The rows are sums of those of a triangular matrix, which keeps them independent."""
    random, model = Random(2), csp.Model()
    bs = [model.bool_var() for _ in range(40)]
    rows = [{k} | {j for j in range(k, 40) if random.random() < 0.5} for k in range(40 - free)]
    for _ in range(300):
        a, b = random.sample(range(len(rows)), 2)
        rows[a] ^= rows[b]
    for row in rows:
        model.add(PARITIES[spelling](model, [bs[k] for k in sorted(row)], random.randint(0, 1)))
    assert model.solve().stats.failures < 10
    assert model.count() == 2**free


def test_an_odd_number_of_people_cannot_each_shake_three_hands():
    model = csp.Model()
    shakes = {pair: model.bool_var() for pair in itertools.combinations(range(21), 2)}
    model.add(sum(b for pair, b in shakes.items() if k in pair) == 3 for k in range(21))
    result = model.solve()
    assert not result
    assert not result.stats.choices


def test_flatzinc_congruences_on_a_variable_without_an_upper_bound():
    lines = ["var int: t :: output_var;", *(f"var int: t{k};" for k, _ in BUSES)]
    lines += ["constraint int_le(0, t);"]
    for k, p in BUSES:
        lines += [f"constraint int_plus(t, {k}, t{k});", f"constraint int_mod(t{k}, {p}, 0);"]
    problem = Translation(Source("", "\n".join([*lines, "solve minimize t;"])), Flags(["-"]))
    assert problem.program.objectives[0].is_fixed()
    assert problem.document.outputs[0].terms[0].least() == 500033211739354
