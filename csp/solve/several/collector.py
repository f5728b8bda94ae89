"""A run of the portfolio that finds every solution below a ceiling, and not only better ones."""

from collections.abc import Iterator, Sequence

from csp._override import override
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.search.portfolio.rounds import values_in
from csp.solve.findings import Finding
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.portfolio_run import PortfolioRun
from csp.solve.results import Solution
from csp.solve.several.series import Entry
from csp.tuning import TUNING


class Collector(PortfolioRun):
    """Its ceiling only falls and its clauses only grow, so every nogood and cut stays valid."""

    may_build_again = False  # a second store would not have the clauses

    def __init__(self, problem: Snapshot, options: Options, monitor: Monitor) -> None:
        self.stages, self.place = problem.objectives.stages(), problem.place
        self.is_projected = problem.is_projected()
        self.is_rounded = any(stage.scale.rounding for stage in self.stages)
        super().__init__(problem, options, monitor)
        self.ceiling: int = self.search.bound
        self.best: Entry | None = None  # that the heuristics have been shown
        self.last: Entry | None = None  # that its clauses demand to beat

    @override
    def prepare(self) -> None:
        self.shown = self.problem.shown(self.built)
        self.costs = [self.built.var(stage.cost) for stage in self.stages]

    def stage_costs(self) -> list[int]:
        """Those of the solution that the store holds."""
        return [x.min for x in self.costs]

    def lower_ceiling(self, most: int) -> None:
        if (objective := self.search.objective) is not None:
            self.search.bound = self.ceiling = min(self.ceiling, most, objective.top)

    @override
    def turn(self) -> Finding | None:
        finding = super().turn()
        self.search.bound = self.ceiling  # the portfolio would now ask for a better solution
        return finding

    def exclude(self, entries: Sequence[Entry], best: Entry | None, last: Entry | None) -> None:
        """Rule out the entries, and all that does not beat the `last`. Look near the `best`."""
        if best is not None and best is not self.best:
            self.best = best
            self.set_out_from(best.solution)
        clauses: list[list[Atom]] = []
        if last is not None and last is not self.last and self.place < len(self.costs) - 1:
            self.last = last
            clauses += self.cheaper_than(last)
        for entry in entries:
            if last is None or self.is_rounded or entry.costs < last.costs:
                changed = [~atom for atom in self.atoms_of(entry)]
                # With `over`, a better solution may have the same values there.
                ways_out = self.cheaper_than(entry) if self.is_projected else [[]]
                clauses += [changed + each for each in ways_out]
        if clauses:
            self.optimiser.add_clauses(clauses)

    def rule_out(self, solution: Solution) -> None:
        self.optimiser.add_clauses([[~atom for atom in self.assignment(solution)]])

    def set_out_from(self, solution: Solution) -> None:
        if self.optimiser.rounds.completes(self.assignment(solution), TUNING.rounds.failures):
            self.optimiser.take_in(values_in(self.store), None)
            self.search.bound = self.ceiling

    def assignment(self, solution: Solution) -> list[Atom]:
        pairs = zip(self.built.declared, solution.values, strict=True)
        return [Atom(x, Relation.EQ, self.built.codes.encode(value)) for x, value in pairs]

    def atoms_of(self, entry: Entry) -> list[Atom]:
        pairs = zip(self.shown, entry.shown, strict=True)
        return [Atom(x, Relation.EQ, self.built.codes.encode(value)) for x, value in pairs]

    def cheaper_than(self, entry: Entry) -> list[list[Atom]]:
        """Clauses that say so in lexicographic order: a stage may cost more only if one before it
        costs less, and some stage must cost less."""
        less, no_more = list[Atom](), list[Atom]()
        for place, (x, stage) in enumerate(zip(self.costs, self.stages, strict=True)):
            less.append(Atom(x, Relation.LE, entry.to_beat(place, stage.scale)))
            no_more.append(Atom(x, Relation.LE, entry.to_match(place, stage.scale)))
        return [[*less[:place], atom] for place, atom in enumerate(no_more[:-1])] + [less]

    def descend(self, entry: Entry, rival: Entry) -> Iterator[Solution]:
        """After the entry has displaced its rival. The portfolio takes large steps only as the
        ceiling falls, so this takes them within one assignment of `over`, and in later stages."""
        if entry.costs >= rival.costs:  # it is better only by what rounding hides
            return
        place = next(i for i, cost in enumerate(entry.costs) if cost != rival.costs[i])
        is_twin = entry.shown == rival.shown
        if place == self.place and not is_twin:
            return
        self.optimiser.interrupt()
        rounds, x = self.optimiser.rounds, self.costs[place]
        kept = [Atom(self.costs[i], Relation.LE, entry.costs[i]) for i in range(place)]
        kept += self.atoms_of(entry) if is_twin else []
        step = 2 * (rival.costs[place] - entry.costs[place])
        while rounds.to_root() and (most := entry.costs[place] - step) >= x.min:
            rounds.start([Atom(x, Relation.LE, most), *kept])
            if not rounds.finds(TUNING.rounds.failures):
                return
            yield self.solution()
            step *= 2
