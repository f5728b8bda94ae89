"""The order of the passes."""

from collections.abc import Callable
from typing import Final

from csp.engine.clock import Clock
from csp.flat.program import Program
from csp.presolve.aliases import merge_aliases
from csp.presolve.boolean_sums import classify_boolean_sums
from csp.presolve.bounds import tighten_bounds
from csp.presolve.cliques import merge_at_most_ones
from csp.presolve.coefficients import tighten_coefficients
from csp.presolve.differences import follow_differences
from csp.presolve.dominance import fix_dominated
from csp.presolve.duplicates import merge_duplicates
from csp.presolve.encodings import recognise_encodings
from csp.presolve.entailment import drop_entailed
from csp.presolve.meter import Meter
from csp.presolve.polarity import half_reify
from csp.presolve.probing import probe
from csp.presolve.singletons import remove_singletons

Pass = Callable[[Program, Meter], None]

# What a model needs if its ranges look too large without. The other passes are optional.
REQUIRED: Final[list[Pass]] = [drop_entailed, follow_differences, tighten_bounds, drop_entailed]
TIDYING: Final[list[Pass]] = [merge_aliases, tighten_bounds, drop_entailed]
STAGES: Final[list[list[Pass]]] = [
    [drop_entailed, merge_aliases, follow_differences, tighten_bounds, drop_entailed],
    [tighten_coefficients, classify_boolean_sums, merge_duplicates],
    [recognise_encodings, merge_duplicates, probe],
    [remove_singletons, half_reify, fix_dominated, merge_at_most_ones],
]
MOST_ROUNDS: Final = 4  # of tidying after one stage; each pass may give the others more to do


def presolve(program: Program, clock: Clock) -> None:
    meter = Meter(clock)
    run(program, meter, STAGES[0])
    for stage in STAGES[1:]:
        changes = program.changes
        run(program, meter, stage)
        for _round in range(MOST_ROUNDS):
            if program.changes == changes:
                break
            changes = program.changes
            run(program, meter, TIDYING)


def find_bounds(program: Program, clock: Clock) -> None:
    run(program, Meter(clock), REQUIRED)


def run(program: Program, meter: Meter, passes: list[Pass]) -> None:
    for each in passes:
        if not program.is_infeasible:
            each(program, meter)
            program.drop_removed()
