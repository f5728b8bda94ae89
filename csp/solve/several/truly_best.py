"""The best few by the true objective, where its rounded weights may have ranked them wrongly."""

from collections.abc import Sequence

from csp._override import override
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.expressions.logic import any_of
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution, Solutions, Status
from csp.solve.several.diverse import Diverse
from csp.solve.several.ranking import Ranking
from csp.solve.several.series import Entry, by_costs
from csp.solve.several.tolerance import Tolerance


def best_few(
    model: Snapshot,
    options: Options,
    monitor: Monitor,
    most: float,
    tolerance: Tolerance,
    differ: int,
) -> Solutions:
    """By the rounded costs, which is quick, and then by the true ones if that leaves a doubt."""
    objectives = model.objectives
    rough: Ranking | Diverse
    if differ == 1:
        rough = Ranking(model, options, monitor, most, tolerance)
    else:
        rough = Diverse(model, options, monitor, most, tolerance, differ)
    answer = rough.run()
    model.objectives = objectives  # the series has put the rounded ones in their place
    # Rounding may split a tie in one stage, which the next should have decided.
    may_split_ties = any(scale.rounding for scale in rough.scales[:-1])
    if not answer or not rough.has_ended or (answer.is_proved and not may_split_ties):
        return answer
    if answer.is_proved and len(answer) < most and differ == 1 and model.over is None:
        # It has all solutions within the limits, so only those can be wrong.
        limits, first = tolerance.known, TrulyBest(model, options, monitor, 1, tolerance, differ)
        if not first.run().is_proved:
            return Solutions(answer, False)
        if tolerance.limits(first.proved[0]) == limits:
            return answer
    series = TrulyBest(model, options, monitor, most, tolerance, differ)
    series.unproved = list(map(series.entry, answer))
    return series.run()


class TrulyBest(Diverse):
    """Each place takes a whole `solve`, with its finer weights and its ties. Entries have their
    true costs."""

    ranks_as_rounded = False
    has_gap = False  # that even finer weights have left in some place

    @override
    def lead(self) -> None:
        while len(self.proved) < self.most:
            start = min(self.unproved or self.proved[-1:], key=by_costs, default=None)
            if (entry := self.next_optimum(self.demands, start)) is None:
                break
            too_costly = self.tolerance.exceeded(self.proved[0], entry)
            if any(too_costly):  # the rules of `within` limit only the rounded costs
                self.proved.pop()
                if too_costly[0]:
                    break
                others = any_of(x != value for x, value in entry.solution.items())
                self.demands.append(Rule("within", others))
                self.unproved = [each for each in self.unproved if each is not entry]
            else:
                self.demands += [] if self.demands else self.tolerance.rules(entry)
                self.demands.append(self.far_from(entry))
                self.unproved = [each for each in self.unproved if self.are_apart(each, entry)]
        self.unproved = []

    @override
    def is_settled(self, status: Status) -> bool:
        if status is Status.SATISFIED and not self.leaders_clock.has_expired():
            self.has_gap = True
            return True
        return super().is_settled(status)

    @override
    def entry(self, solution: Solution, costs: list[int] | None = None) -> Entry:
        return super().entry(solution, costs)._replace(costs=self.true_costs(solution))

    @override
    def near(self, entries: Sequence[Entry]) -> list[Entry]:
        return [each for each in entries if not any(self.tolerance.exceeded(entries[0], each))]

    @override
    def verdict(self, answer: list[Solution]) -> Solutions:
        return Solutions(answer, self.has_ended and not self.has_gap)
