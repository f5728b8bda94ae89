"""The k best solutions, by a branch and bound whose bound is the k-th best so far."""

from bisect import insort
from collections.abc import Generator
from contextlib import closing
from math import inf
from typing import Any

from csp._override import override
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.intvar import INTEGER_LIMIT
from csp.solve.findings import PROOF
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution
from csp.solve.several.collector import Collector
from csp.solve.several.request import Request
from csp.solve.several.series import Entry, Series
from csp.tuning import TUNING


class Ranking(Series):
    """The leader proves the optimum, just as `solve` would. A `Collector` finds the others: as the
    scout at first, and with all the work once the optimum is proved.

    With rounded weights, the collector also meets *misses*: solutions that only seem good enough.
    It rules those out one by one, and gives up if there are many."""

    def __init__(
        self, model: Snapshot, options: Options, monitor: Monitor, request: Request
    ) -> None:
        if request.most == 1:  # no scout would use the time that is kept from the leader
            self.head_start = 1.0
        super().__init__(model, options, monitor)
        self.request, self.most = request, request.most
        self.ranked: list[Entry] = []  # the best so far, best first
        self.by_shown: dict[tuple[Any, ...], Entry] = {}  # the same entries
        self.news: list[Entry] = []  # the solutions that the collector has yet to exclude
        self.misses = 0  # since the last solution that was kept

    @override
    def lead(self) -> None:
        if not self.most or self.next_optimum([], None) is None:
            return
        # The collector starts over, now as a prover that hooks watch. The limits of later stages
        # are known only now, and a solution that is past them may have displaced one that is not.
        self.ranked = self.request.near(self.ranked)
        self.by_shown = {each.shown: each for each in self.ranked}
        self.scouting.close()
        self.scouting = self.scouts()
        for _ in self.scouting:
            self.clock.check()
        if self.may_split_ties and self.rank(self.ranked[0]) != self.rank(self.proved[0]):
            self.has_gap = True  # the leader has taken two costs for equal, and `rank` has not

    @override
    def scouts(self) -> Generator[float, None, None]:
        """Each collector minimises the first stage in which the solutions can still differ."""
        is_exhausted = self.most == 1
        while not is_exhausted and not self.is_tied():
            is_watched = bool(self.proved and self.hooks)
            monitor = Monitor(self.clock, hooks=self.hooks if is_watched else ())
            options = Options(seed=self.options.seed, has_hooks=is_watched)
            try:
                with closing(Collector(self.collectors_problem(), options, monitor)) as collector:
                    is_exhausted = yield from self.collect(collector)
            finally:
                monitor.tell_end(is_exhausted or self.is_tied())

    def collectors_problem(self) -> Snapshot:
        place, rules = self.open_stage(), list[Rule]()
        for optimum in self.proved:
            settled = zip(self.stages[:place], optimum.costs, strict=False)
            rules += [Rule("optimal", stage.cost <= cost) for stage, cost in settled]
            rules += self.request.rules(optimum)
        problem = self.problem(rules, None).stage(place)
        problem.keeps_all, problem.over = True, self.model.over
        return problem

    def collect(self, collector: Collector) -> Generator[float, None, bool]:
        """Returns whether it is done, and has not just ended because another stage is open."""
        place, self.news = self.open_stage(), self.ranked[:]
        if self.proved:  # heuristics would now only creep, one solution at a time
            collector.optimiser.emphasise_solutions(TUNING.several.proving_emphasis)
        else:  # one turn of the relaxation can take seconds from the leader
            collector.optimiser.portfolio.head_starts["relaxation"] = -inf
        yield collector.build_work
        while place == self.open_stage() and not self.is_tied():
            began = collector.work()
            collector.lower_ceiling(self.ceiling(place))
            if not collector.optimiser.is_midway:
                news, self.news = self.news, []
                collector.exclude(news, self.ranked[0] if self.ranked else None, self.last())
            finding = collector.turn()
            if finding is PROOF:
                return True
            if finding is not None and finding.solution is not None:
                self.take(collector, finding.solution)
            if self.misses > TUNING.several.most_misses:
                self.has_gap = True
                return True
            yield collector.work() - began + TUNING.several.turn_work
        return False

    def take(self, collector: Collector, solution: Solution) -> None:
        entry = self.entry(solution, collector.stage_costs())
        collector.monitor.tell_solution(solution)
        rival = self.by_shown.get(entry.shown) or self.last()
        if not self.is_near(entry) or (rival is not None and self.rank(rival) <= self.rank(entry)):
            if self.news or not collector.is_rounded:
                collector.optimiser.interrupt()  # it has gone on without the latest exclusions
            else:
                self.misses += 1
                collector.rule_out(solution)
            return
        self.keep(entry)
        for better in collector.descend(entry, rival) if rival is not None else ():
            if self.is_near(entry := self.entry(better, collector.stage_costs())):
                self.keep(entry)
            collector.monitor.tell_solution(better)

    def is_near(self, entry: Entry) -> bool:
        """The collector's rules limit only the rounded costs."""
        return not self.proved or bool(self.request.near([self.proved[0], entry])[1:])

    def rank(self, entry: Entry) -> tuple[Any, ...]:
        """Its true costs, less the noise that would keep a later stage from deciding a tie."""
        if not self.may_split_ties:
            return entry.true_costs
        pairs = zip(self.scales, entry.true_costs[:-1], strict=False)
        earlier = (float(f"{float(x):.12g}") if scale.rounding else x for scale, x in pairs)
        return *earlier, entry.true_costs[-1]

    def last(self) -> Entry | None:
        """The solution to beat, once there are enough."""
        return self.ranked[-1] if len(self.ranked) >= self.most else None

    def is_tied(self) -> bool:
        """Whether there are enough solutions, and all are proved optimal."""
        last = self.last()
        return last is not None and any(self.rank(each) == self.rank(last) for each in self.proved)

    def ceiling(self, place: int) -> int:
        """The most that a stage may cost, if those before it are at their optimum."""
        if not self.ranked or not self.stages:
            return INTEGER_LIMIT
        most, last = self.request.limit(self.ranked[0], place), self.last()
        if last is None:
            return most
        limit = last.to_beat if place == len(self.stages) - 1 else last.to_match
        return min(most, limit(place, self.scales[place]))

    def open_stage(self) -> int:
        """The first in which a solution may be truly worse than the optimum, or else the last."""
        place = 0
        while self.proved and place < len(self.stages) - 1:
            if self.scales[place].rounding or self.ceiling(place) > self.proved[0].costs[place]:
                break
            place += 1
        return place

    @override
    def scouts_factor(self) -> float:
        return TUNING.several.near_factor

    @override
    def keep(self, entry: Entry) -> None:
        twin = self.by_shown.get(entry.shown)
        rival = twin or self.last()
        if rival is not None and self.rank(rival) <= self.rank(entry):
            return
        self.misses = 0
        insort(self.ranked, entry, key=self.rank)
        if twin is not None:
            self.ranked = [each for each in self.ranked if each is not twin]
        elif rival is not None:
            del self.by_shown[self.ranked.pop().shown]
        self.by_shown[entry.shown] = entry
        self.news.append(entry)

    @override
    def answer(self) -> list[Entry]:
        # Ctrl-C may have come in the middle of `keep`, so a twin or one too many may be left.
        distinct: dict[tuple[Any, ...], Entry] = {}
        for entry in self.request.near(self.ranked):
            if len(distinct) < self.most:
                distinct.setdefault(entry.shown, entry)
        return list(distinct.values())
