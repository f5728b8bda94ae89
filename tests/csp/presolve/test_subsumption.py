"""Clauses that drop and shorten each other, against brute force."""

from random import Random

import csp
from csp.engine.clock import Clock
from csp.flat.items import AnyOf
from csp.flat.program import Program
from csp.presolve import pipeline
from csp.presolve.subsumption import subsume_clauses
from tests.support.effort import EFFORT
from tests.support.flat_programs import solutions
from tests.support.inside import program_of


def test_random_clauses_keep_their_solutions():
    shortened = dropped = 0
    for seed in range(200 * EFFORT):
        random, program = Random(seed), Program()
        bits = [program.new_var(0, 1) for _ in range(6)]
        literals = [*bits, *map(program.negation, bits), program.constant(seed % 2)]
        for _ in range(random.randint(3, 10)):
            condition = random.choice(literals) if random.random() < 0.1 else None
            clause = AnyOf(random.choices(literals, k=random.randint(1, 5)))
            program.add(clause, condition, condition is not None)
        before = solutions(program)
        pipeline.Pipeline(program, Clock()).run([subsume_clauses])
        assert solutions(program) == before, seed
        shortened, dropped = shortened + program.changes, dropped + program.removals
    assert min(shortened, dropped) > 50


def test_days_off_in_pairs_shorten_a_window():
    model = csp.Model()
    off = model.bool_array(6)
    model.add(off.any(), off[:-2] | ~off[1:-1] | off[2:])
    pipeline.presolve(program := program_of(model, lists=True), Clock())
    assert max(len(item.variables) for item in program.items) == 4
