"""Improves the best of the dispatching rules' schedules, by simulated annealing."""

from math import exp, log
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp.local.cells import Decision
from csp.local.schedules.generation import Scheme
from csp.local.schedules.moves import Moves
from csp.local.schedules.rules import Rule, Urgency, dispatch
from csp.tuning import TUNING


@final
class Plan:
    """A schedule, with all that it takes to generate it again."""

    def __init__(self, scheme: Scheme, order: vec[i64], decisions: list[Decision]) -> None:
        self.order: Final = order[:]
        self.modes: Final = vec[i64]([each.mode for each in scheme.operations])
        self.releases: Final = vec[i64]([each.release for each in scheme.operations])
        self.values: Final = vec[i64]([each.value for each in decisions])
        self.violation: Final = scheme.violation()
        self.cost: Final = scheme.cost()


@final
class Thermostat:
    """Keeps the geometric mean of recent losses, in which the temperature is measured."""

    def __init__(self) -> None:
        self.mean_log = 0.0
        self.count = 0.0

    def accepts(self, loss: float, heat: float, random: Random) -> bool:
        if loss <= 0:
            return True
        self.count = min(self.count + 1, 500.0)
        self.mean_log += (log(loss) - self.mean_log) / self.count
        return loss < -heat * exp(self.mean_log) * log(1 - random.random())


@final
class Annealing:
    """Less violation counts first, and then less cost. Each cooling sets out from the best plan."""

    def __init__(self, scheme: Scheme, decisions: list[Decision], random: Random) -> None:
        self.scheme: Final = scheme
        self.decisions: Final = decisions
        self.random: Final = random
        self.moves: Final = Moves(scheme, random)
        self.urgency: Final = Urgency(scheme)
        self.wants_delays: Final = any(each.ideal > each.earliest for each in scheme.operations)
        if self.wants_delays or scheme.has_side_rules:
            self.moves.delay_odds = TUNING.scheduling.delay_odds
        self.untried: Final = [
            (rule, is_delayed)
            for is_delayed in ([True, False] if self.wants_delays else [False])
            for rule in self.urgency.rules()
        ][::-1]
        self.best: Plan | None = None
        self.violation = 0.0  # of the present schedule
        self.energy = 0.0
        self.gravity = 0.0  # see `measure_energy`
        self.of_violation: Final = Thermostat()
        self.of_cost: Final = Thermostat()
        self.coolings = 0
        self.moves_left: i64 = 0  # in this cooling
        self.heat = 0.0
        self.cooling_rate = 1.0

    def run(self, work: i64) -> None:
        """Try the rules, or make moves, for about so much work."""
        store = self.scheme.evaluator.store
        end = store.work() + work
        if self.untried:
            while self.untried and store.work() < end:
                self.try_rule()
            return
        if not self.moves_left:
            self.begin_cooling()
        while self.moves_left and store.work() < end:
            self.step()

    def try_rule(self) -> None:
        rule, is_delayed = self.untried.pop()
        for each in self.scheme.operations:
            each.release = each.ideal if is_delayed else each.earliest
        order = dispatch(self.scheme, rule)
        self.scheme.generate(order, 0)
        self.scheme.keep()
        self.note(order)

    def try_solution(self, values: list[int | None]) -> None:
        """Take the order and the modes from the values of the decisions, where known."""
        scheme = self.scheme
        for place, decision in enumerate(self.decisions):
            if (value := values[place]) is not None:
                scheme.evaluator.assign(decision, value)
        keys: list[float] = []
        for each in scheme.operations:
            times = [int(x.decision.value) for x in each.starts]
            chosen = [x.value for x in each.choices]
            for mode in range(len(each.modes)):
                if list(each.modes[mode])[: len(chosen)] == chosen:
                    scheme.set_mode(each, mode)
            scheme.evaluator.settle()
            times = [time for k, time in enumerate(times) if each.starts[k].present.value]
            time = max(times) if times else int(each.earliest)
            each.release = time if self.moves.delay_odds else each.earliest
            keys.append(float(time))
        order = dispatch(scheme, Rule(keys, 0))
        scheme.keep()
        self.note(order)

    def note(self, order: vec[i64]) -> None:
        """Remember the schedule that was just generated, if it is the best."""
        scheme, best = self.scheme, self.best
        violation = scheme.violation()
        is_tied = best is not None and violation == best.violation
        if best is None or violation < best.violation or (is_tied and scheme.cost() < best.cost):
            self.best = Plan(scheme, order, self.decisions)
            scheme.evaluator.store.spend(4 * len(self.decisions))

    def begin_cooling(self) -> None:
        scheme, moves, best, tuning = self.scheme, self.moves, self.best, TUNING.scheduling
        assert best is not None
        for place, decision in enumerate(self.decisions):
            scheme.evaluator.assign(decision, best.values[place])
        for each in scheme.operations:
            moves.order[each.index] = best.order[each.index]
            each.release = best.releases[each.index]
            if len(each.modes):
                scheme.set_mode(each, best.modes[each.index])
        scheme.evaluator.settle()
        scheme.generate(moves.order, 0)
        moves.keep()
        self.gravity = tuning.gravity * self.urgency.bottleneck_weight / max(scheme.area, 1.0)
        self.violation, self.energy = scheme.violation(), self.measure_energy()
        length = min(tuning.first_cooling << min(self.coolings, 30), tuning.longest_cooling)
        self.moves_left = length * len(scheme.operations)
        self.heat = tuning.hot[self.coolings % len(tuning.hot)]
        self.cooling_rate = (tuning.cold / self.heat) ** (1 / float(self.moves_left))
        self.coolings += 1

    def measure_energy(self) -> float:
        """Most moves leave a makespan as it is. Then early tasks count too, which makes a slope."""
        return float(self.scheme.cost()) + self.gravity * self.scheme.moment

    def step(self) -> None:
        scheme, moves = self.scheme, self.moves
        self.moves_left -= 1
        self.heat *= self.cooling_rate
        moves.make()
        violation, energy = scheme.violation(), self.measure_energy()
        if violation == self.violation:
            is_kept = self.of_cost.accepts(energy - self.energy, self.heat, self.random)
        else:
            loss = violation - self.violation
            is_kept = self.violation > 0 and self.of_violation.accepts(loss, self.heat, self.random)
        if is_kept:
            self.violation, self.energy = violation, energy
            self.note(moves.order)
            moves.keep()
        else:
            moves.undo()
