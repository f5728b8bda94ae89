"""Each pass alone, and all together, against brute force."""

import pickle

import pytest

from csp.engine.clock import Clock
from csp.presolve import pipeline
from tests.support.effort import EFFORT
from tests.support.flat_programs import RandomProgram, solutions

SEEDS = range(90 * EFFORT)
PASSES = {each.__name__: each for stage in pipeline.STAGES for each in stage}
del PASSES["fold_guarded_indices"]  # these programs never suit it; see test_guarded_indices.py
del PASSES["merge_at_most_ones"], PASSES["find_exactly_ones"]  # see test_exactly_ones.py
del PASSES["subsume_clauses"]  # see test_subsumption.py
del PASSES["split_distances"]  # see test_distances.py
del PASSES["solve_equations"]  # see test_equations.py
KEEP_THE_VISIBLE = {"half_reify", "remove_singletons"}
KEEP_AN_OPTIMUM = {"fix_dominated", "all"}


@pytest.fixture(scope="module")
def expected():
    return [solutions(RandomProgram(seed).program) for seed in SEEDS]


def projected(found, places):
    return {tuple(each[place] for place in places) for each in found}


def best_costs(found, places, objective, sign):
    """For each assignment of the variables at `places`, the least cost that goes with it."""
    costs = {}
    for each in found:
        key, cost = tuple(each[place] for place in places), sign * each[objective]
        costs[key] = min(costs.get(key, cost), cost)
    return costs


@pytest.mark.parametrize("name", [*PASSES, "all"])
def test_a_pass_keeps_what_it_says(name, expected):
    changed = 0
    for seed, before in zip(SEEDS, expected, strict=True):
        program = RandomProgram(seed).program
        visible = [x.index for x in program.variables if x.is_visible]
        spared = [x.index for x in program.variables if x.is_spared]
        goal = (0, 0)
        for objective in program.objectives:
            goal = (objective.root().index, objective.scale if objective.root().index >= 0 else 0)
        size = len(program.variables)
        findings = program.changes + program.removals
        if name == "all":
            pipeline.presolve(program, Clock())
        else:
            pipeline.Pipeline(program, Clock()).run([PASSES[name]])
        changed += program.changes + program.removals > findings
        after = projected(solutions(program), range(size))  # a pass may add variables
        if name in KEEP_AN_OPTIMUM:
            assert projected(after, visible) <= projected(before, visible), seed
            assert best_costs(after, spared, *goal) == best_costs(before, spared, *goal), seed
        elif name in KEEP_THE_VISIBLE:
            assert projected(after, visible) == projected(before, visible), seed
        else:
            assert after == before, seed
    assert changed >= 3, "the random programs hardly exercise this pass"


def test_a_program_pickles_before_and_after_presolve(expected):
    for seed in range(30):
        program = pickle.loads(pickle.dumps(RandomProgram(seed).program))
        assert solutions(program) == expected[seed]
        pipeline.presolve(program, Clock())
        assert solutions(pickle.loads(pickle.dumps(program))) == solutions(program)
