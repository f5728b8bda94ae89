"""The order of the passes."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from csp.engine.clock import Clock
from csp.flat.program import Program
from csp.presolve.aliases import merge_aliases
from csp.presolve.boolean_sums import classify_boolean_sums
from csp.presolve.bounds import tighten_bounds
from csp.presolve.choice_costs import restate_choice_costs
from csp.presolve.cliques import merge_at_most_ones
from csp.presolve.coefficients import tighten_coefficients
from csp.presolve.components import split_objective
from csp.presolve.differences import follow_differences
from csp.presolve.distances import split_distances
from csp.presolve.dominance import fix_dominated
from csp.presolve.duplicates import merge_duplicates
from csp.presolve.empty_routes import close_empty_routes
from csp.presolve.encodings import recognise_encodings
from csp.presolve.entailment import drop_entailed
from csp.presolve.equations import solve_equations
from csp.presolve.exactly_ones import find_exactly_ones
from csp.presolve.guarded_indices import fold_guarded_indices
from csp.presolve.meter import Meter, size_of
from csp.presolve.polarity import half_reify
from csp.presolve.probing import probe
from csp.presolve.running_totals import chain_running_totals
from csp.presolve.singletons import remove_singletons
from csp.presolve.strides import factor_out_strides
from csp.presolve.subsumption import subsume_clauses

Pass = Callable[[Program, Meter], None]

# These find the bounds that keep a model within the engine's integers. The others are optional.
REQUIRED: Final[list[Pass]] = [drop_entailed, follow_differences, tighten_bounds, drop_entailed]
TIDYING: Final[list[Pass]] = [merge_aliases, tighten_bounds, drop_entailed]
STAGES: Final[list[list[Pass]]] = [
    [drop_entailed, merge_aliases, follow_differences, tighten_bounds, drop_entailed],
    [fold_guarded_indices, tighten_coefficients, classify_boolean_sums, merge_duplicates],
    [split_distances, factor_out_strides, solve_equations],
    [recognise_encodings, merge_duplicates, probe],
    [remove_singletons, half_reify, fix_dominated],
    [fix_dominated],
    [merge_duplicates, fix_dominated, subsume_clauses, merge_at_most_ones, find_exactly_ones],
]
MOST_ROUNDS: Final = 4  # of tidying after one stage; each pass may give the others more to do
# After the first stage, a huge program gets further passes only as long as they find things.
ALLOWANCE: Final[i64] = 5_000_000
WORK_PER_FINDING: Final[i64] = 20


def presolve(program: Program, clock: Clock) -> None:
    pipeline = Pipeline(program, clock)
    pipeline.run([chain_running_totals, *STAGES[0]])
    pipeline.pass_cost = size_of(program)
    for stage in STAGES[1:]:
        pipeline.run(TIDYING * MOST_ROUNDS + stage)
    pipeline.run([*TIDYING * MOST_ROUNDS, restate_choice_costs, close_empty_routes])
    pipeline.run([*TIDYING, split_objective])


def find_bounds(program: Program, clock: Clock) -> None:
    Pipeline(program, clock).run(REQUIRED)


@final
class Pipeline:
    def __init__(self, program: Program, clock: Clock) -> None:
        self.program: Final = program
        self.meter: Final = Meter(clock)
        self.seen: Final[dict[Pass, int]] = {}  # `program.changes` when each pass last began
        self.pass_cost: i64 = 0  # the estimated work of one pass; 0 while there is no limit

    def run(self, passes: list[Pass]) -> None:
        program = self.program
        for each in passes:
            if program.is_infeasible or not self.can_afford_a_pass():
                return
            if self.seen.get(each) != program.changes:
                self.seen[each], removals = program.changes, program.removals
                each(program, self.meter)
                if program.removals > removals:
                    program.drop_removed()

    def can_afford_a_pass(self) -> bool:
        earned = WORK_PER_FINDING * (self.program.changes + self.program.removals)
        return not self.pass_cost or self.meter.work + self.pass_cost <= ALLOWANCE + earned
