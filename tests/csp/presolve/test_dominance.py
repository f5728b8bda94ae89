"""Dual reasoning on programs full of penalties, against brute force."""

from random import Random

from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.presolve import pipeline
from csp.presolve.dominance import fix_dominated
from csp.presolve.meter import Meter, size_of
from tests.support.effort import EFFORT
from tests.support.flat_programs import solutions, value


def program_with_penalties(seed):
    random, program = Random(seed), Program()
    pick, between = random.choice, random.randint
    booleans = [program.new_var(0, 1) for _ in range(2)]
    integers = [program.new_var(low := between(-1, 1), low + between(1, 3)) for _ in range(3)]

    def literal():
        return pick([b := pick(booleans), program.negation(b)])

    def term():
        return program.view(pick(integers + booleans), pick([1, 1, -1, 2]), 0)

    for _ in range(between(1, 4)):
        kind = pick(["clause", "threshold", "pair"])
        if kind == "clause":
            program.add_clause([literal(), literal()])
        elif kind == "threshold":
            item = Linear([pick([1, -1, 2, -2])], [pick(integers)], between(0, 2), between(-2, 3))
            program.add(item, literal(), random.random() < 0.5)
        else:
            program.add(Linear([1, -1], [term(), term()], Relation.LE, between(-1, 1)))
    for _ in range(between(1, 3)):
        result = program.new_var(pick([-14, -14, 0]), pick([14, 14, 2]))
        view, operands = (
            program.view(result, pick([1, 1, -1, 2]), 0),
            [integers[-1], term(), term()],
        )
        if random.random() < 0.3:
            program.add_function(pick(["max", "min"]), operands, view)
        else:
            program.add(Linear([1, 1, -1, -1], [*operands, view], Relation.EQ, between(-1, 1)))
        integers.append(result)
    program.objectives.append(program.view(integers[-1], pick([1, -1]), 0))
    for x in program.variables:
        x.is_visible = x is integers[-1] or random.random() < 0.5
        x.is_spared = x.is_visible and random.random() < 0.15
    return program


def best_costs(program, found):
    """The least cost for each assignment of the spared variables."""
    costs = {}
    for each in found:
        key = tuple(each[x.index] for x in program.variables if x.is_spared)
        cost = value(program.objectives[0], each)
        costs[key] = min(costs.get(key, cost), cost)
    return costs


def test_an_optimum_is_kept():
    smaller = 0
    for seed in range(120 * EFFORT):
        original, program = program_with_penalties(seed), program_with_penalties(seed)
        pipeline.Pipeline(program, Clock()).run([fix_dominated])
        before, after = solutions(original), solutions(program)
        assert after <= before, seed
        assert best_costs(original, after) == best_costs(original, before), seed
        smaller += after < before
    assert smaller > 40


def test_a_penalty_below_a_sum_of_sums_follows_its_cause():
    program = Program()
    cause, penalty, other = program.new_var(0, 1), program.new_var(0, 9), program.new_var(0, 9)
    part, total = program.new_var(0, 30), program.new_var(0, 50)
    program.add_clause(
        [program.negation(cause), program.reified(Linear([-1], [penalty], Relation.LE, -3))]
    )
    program.add(Linear([1, 1, -1], [penalty, other, part], Relation.EQ, 0))
    program.add(Linear([1, 2, -1], [part, other, total], Relation.EQ, 0))
    program.objectives.append(total)
    cause.is_spared = cause.is_visible = penalty.is_visible = total.is_visible = True
    pipeline.presolve(program, Clock())
    assert penalty.root() is cause.root()
    assert (penalty.least(), penalty.most()) == (0, 3)


def test_a_long_equation_is_read_a_few_times_however_many_costs_it_holds_up():
    program = Program()
    xs, total = [program.new_var(0, 9) for _ in range(300)], program.new_var(0, 2700)
    program.add(Linear([1] * 300, xs, Relation.EQ, 1000))
    program.add(Linear([*[1, 2] * 150, -1], [*xs, total], Relation.EQ, 0))
    program.objectives.append(total)
    fix_dominated(program, meter := Meter(Clock()))
    assert meter.work < 10 * size_of(program)
