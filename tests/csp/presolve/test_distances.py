"""Comparisons of distances, against brute force."""

from csp.engine.clock import Clock
from csp.presolve import pipeline
from csp.presolve.distances import split_distances
from tests.support.effort import EFFORT
from tests.support.flat_programs import RandomProgram, solutions


def with_a_distance(seed):
    made = RandomProgram(seed, is_plain=True)
    made.distance()
    return made.program


def test_splitting_keeps_the_solutions_of_the_other_variables():
    changed = 0
    for seed in range(60 * EFFORT):
        program = with_a_distance(seed)
        size, before = len(program.variables) - 1, solutions(program)
        pipeline.Pipeline(program, Clock()).run([split_distances])
        assert {each[:size] for each in solutions(program)} == {each[:size] for each in before}, (
            seed
        )
        changed += program.removals > 0
    assert changed > 10
