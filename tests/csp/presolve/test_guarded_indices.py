"""Elements on a guarded copy of an index, against brute force."""

from random import Random

from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.flat.items import Linear, Within
from csp.flat.program import Program
from csp.presolve import pipeline
from csp.presolve.guarded_indices import fold_guarded_indices
from tests.support.effort import EFFORT
from tests.support.flat_programs import solutions


def guarded(random):
    """As MiniZinc writes `array[x]`, but often with a guard or a case that is a little off."""
    program = Program()
    x, y = program.new_var(random.randint(-1, 1), random.randint(3, 5)), program.new_var(1, 3)
    for each in (x, y) if random.random() < 0.2 else ():
        program.keep(each, [value for value in each.members() if value != 2])
    is_inside = program.new_var(0, 1)
    if random.random() < 0.6:
        program.add(Within(x, [(random.choice([1, 1, 2]), 3)]), is_inside, True)
    else:
        program.add(Linear([1], [x], Relation.LE, 3), is_inside, random.random() < 0.8)
    is_outside = program.negation(is_inside) if random.random() < 0.9 else is_inside
    same = Linear([1, random.choice([-1, -1, 1])], [y, x], Relation.EQ, random.choice([0, 0, 1, 4]))
    default = Linear([1], [y], Relation.EQ, random.randint(1, 3))
    for case, guard in ((same, is_inside), (default, is_outside)):
        if random.random() < 0.3:
            program.add(case, guard, random.random() < 0.3)
        else:
            program.add(case, holds := program.new_var(0, 1), random.random() < 0.8)
            program.add_clause([holds], guard)
    entries = [program.new_var(0, 1), program.constant(2), program.new_var(1, 2)]
    index = program.view(y, *random.choice([(1, -1), (-1, 3)]))
    program.add_function("element", [*entries, index], program.new_var(0, 2))
    return program, x, program.items[-1]


def test_folding_keeps_every_solution():
    folded = 0
    for seed in range(200 * EFFORT):
        program, x, element = guarded(Random(seed))
        before = solutions(program)
        pipeline.Pipeline(program, Clock()).run([fold_guarded_indices])
        assert solutions(program) == before, seed
        folded += element.variables[-2].root() is x
    assert folded > 80 * EFFORT
