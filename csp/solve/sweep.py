"""Settles many easy stages of an objective on one store, instead of building one for each."""

from contextlib import closing

from csp.build.objectives import definedness
from csp.build.problem import Problem
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.engine.errors import OutOfRange
from csp.engine.intvar import IntVar
from csp.search.loop import Outcome
from csp.search.objective_probe import ObjectiveProbe
from csp.search.portfolio.phases import restore_phases, set_first_phases
from csp.search.portfolio.rounds import Rounds, values_in
from csp.solve import policy
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution
from csp.solve.run import Run
from csp.tuning import TUNING


class Sweep:
    """It probes one cost after the other, and ends at the first that short rounds do not prove."""

    def __init__(self, stage: Problem, place: int) -> None:
        """`stage` is the problem at that `place` among the stages, the first still to be proved."""
        assert isinstance(stage, Snapshot), "only a model has several stages"
        rules = [*stage.rules, *definedness([stage.objectives.stages()[place]])]
        self.problem = Snapshot(
            stage.variables, rules, objectives=stage.objectives, hinted=stage.hinted, keeps_all=True
        )
        self.costs = [each.cost for each in stage.objectives.stages()[place:]]
        self.solution: Solution | None = None
        self.optima: list[int] = []  # of the stages from that place on, as far as they are proved
        self.values: list[int] = []  # of the store's variables, in the solution

    def run(self, options: Options, monitor: Monitor) -> None:
        """If a limit cuts it short, what it has found still holds."""
        config = policy.for_optimising(self.problem, options)
        try:
            run = Run(self.problem, options, monitor, config)
            costs = list(map(run.built.var, self.costs))
        except OutOfRange:  # a stage's own presolve may keep its cost in range
            return
        with closing(run):
            structure = run.built.structure
            rounds = Rounds(
                run.search, config, structure, run.brancher_strategy(), run.built.random
            )
            hints = self.problem.hints(run.built)
            set_first_phases(structure, hints)
            if self.attempt(run, rounds, hints) is not Outcome.SOLUTION:
                return
            for cost in costs:
                if not self.minimise(run, rounds, cost):
                    return
                self.optima.append(self.values[cost.index])
                run.search.facts.append(Atom(cost, Relation.LE, self.optima[-1]))

    def minimise(self, run: Run, rounds: Rounds, cost: IntVar) -> bool:
        """Returns whether the solution's cost is proved to be the least."""
        probe = ObjectiveProbe(cost, from_above=True)
        while rounds.to_root() and cost.min < (best := self.values[cost.index]):
            demand = probe.demand(cost.min, best)
            outcome = self.attempt(run, rounds, [demand])
            if outcome is Outcome.LIMIT:
                return False
            probe.note_outcome(outcome)
            if outcome is Outcome.EXHAUSTED:
                run.search.facts.append(~demand)
        return True

    def attempt(self, run: Run, rounds: Rounds, assumptions: list[Atom]) -> Outcome:
        run.monitor.clock.obey_stop()
        rounds.start(assumptions)
        outcome = rounds.run(TUNING.rounds.failures)
        if outcome is Outcome.SOLUTION:
            self.solution = run.solution()
            self.values = values_in(run.store)
            restore_phases(run.store, rounds.structure, self.values)
        return outcome
