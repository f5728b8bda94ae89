"""The complete search, by propagation and learning alone."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom
from csp.engine.structure import Lookup, Structure
from csp.search.branching.selection import SmallestDomain
from csp.search.branching.value_rules import Largest, ValueRule
from csp.search.learning.backjumping import LearningSearch
from csp.search.loop import Outcome
from csp.search.objective_probe import ObjectiveProbe
from csp.search.portfolio.phases import restore_phases, vary_phases
from csp.search.portfolio.rounds import Rounds
from csp.search.portfolio.sharing import Member, News
from csp.search.strategy import InSequence, Strategy
from csp.tuning import TUNING

MANY_HINTS: Final = 200  # more are first tried all at once, with one propagation


@final
class TreeSearch(Member):
    """Its rounds grow, so one of them ends in a proof. It first tries the hints and a greedy
    round, and after each solution it probes for a much better one.

    A second tree search may follow the model's search `annotation`. Its nogoods lead each of its
    rounds to where the last ended, and steer branching on activity to what the modeller put first.
    """

    def __init__(
        self, rounds: Rounds, hints: list[Atom], annotation: Strategy | None = None
    ) -> None:
        super().__init__("search" if annotation is None else "annotation", can_prove=True)
        self.rounds: Final = rounds
        # Without turns, the tree search could never show that it gains more than the leaders do.
        if annotation is None:
            self.least_fraction = TUNING.tree_search.least_fraction
        self.hints = hints
        self.annotation: Final = annotation
        is_greedy = rounds.config.probes_objective and annotation is None
        self.greedy = cheapest_first(rounds.structure) if is_greedy else None
        self.rephasings = 0
        self.next_rephasing = TUNING.tree_search.rephasing  # in failures
        self.restarts = 0
        self.learning_restarts = 0
        self.is_learning_round = False
        self.round_end = 0  # in failures
        self.began = 0  # the store's work when the round began
        self.probe: ObjectiveProbe | None = None
        if rounds.config.probes_objective and rounds.objective is not None:
            self.probe = ObjectiveProbe(rounds.objective, from_above=True)
        self.glue = TUNING.tree_search.first_glue  # the mean of its latest nogoods,
        self.nogoods = TUNING.tree_search.first_nogoods  # which are so many
        self.known_bound = rounds.search.bound  # when the probe last heard of a solution

    @override
    def share(self) -> float:
        tuning = TUNING.tree_search
        if self.annotation is None:
            share = tuning.least_share + tuning.proving_share * self.hope_of_proof()
        else:  # it finds solutions early or not at all, and it seldom helps a proof
            promise = self.promise(tuning.annotation_patience) if self.rounds.best else 1.0
            share = tuning.annotation_share * promise
        dominance = max(self.rounds.lp_dominance(), self.rounds.core_dominance)
        return share * (1 - tuning.yield_to_bounds * dominance)

    def hope_of_proof(self) -> float:
        """From 0 to 1. It rises as solutions stop improving, but only if the nogoods span few
        depths: each further depth halves the part of the tree that a nogood rules out."""
        tuning = TUNING.tree_search
        stall = max(self.rounds.stall(), tuning.least_stall)
        return stall / (1 + (self.glue / tuning.hopeful_glue) ** 4)

    @override
    def turn(self) -> News | None:
        if not self.is_midway:
            if self.try_hints() or self.try_greedy() or self.try_probes():
                return News.SOLUTION
            self.begin()
        outcome = self.go_on()
        self.is_midway = not self.rounds.config.probes_objective or outcome is not Outcome.SOLUTION
        if outcome is Outcome.SOLUTION:
            self.save_phases(False)
            return News.SOLUTION
        if outcome is Outcome.EXHAUSTED:
            return News.PROOF
        if self.rounds.search.failures >= self.round_end or self.is_overdue():
            self.restart()
        return None

    def try_hints(self) -> bool:
        if not self.hints:
            return False
        hints, self.hints = self.hints, []
        if len(hints) > MANY_HINTS and self.rounds.completes(hints, TUNING.rounds.failures):
            return True
        self.rounds.start(hints)
        return self.rounds.finds(TUNING.rounds.failures)

    def try_greedy(self) -> bool:
        if self.greedy is None:
            return False
        self.rounds.start([], self.greedy)
        self.greedy = None
        return self.rounds.finds(TUNING.tree_search.greedy_failures)

    def try_probes(self) -> bool:
        """Probe from above until a solution, or until the step is 1, which every round demands."""
        rounds, search, probe = self.rounds, self.rounds.search, self.probe
        if probe is None:
            return False
        if search.bound < self.known_bound:
            self.known_bound = search.bound
            probe.note_improvement(rounds.last_step)
        while probe.step > 1:
            search.close()
            demand = probe.demand(probe.objective.min, search.bound + 1)
            if probe.step > 1:
                rounds.start([demand], self.annotation)
                if rounds.run_probe(probe, demand, TUNING.rounds.failures) is Outcome.SOLUTION:
                    return True
        return False

    def go_on(self) -> Outcome:
        """The learning policy compares only these rounds, since the others are of many kinds."""
        rounds, search, policy = self.rounds, self.rounds.search, self.rounds.policy
        if policy is not None:
            policy.leave_unbooked()
        learned, total_glue = search.learned, search.total_glue
        outcome = rounds.run(self.round_end - search.failures, TUNING.tree_search.turn_work)
        if policy is not None:
            policy.book()
        known, new = self.nogoods, float(search.learned - learned)
        self.glue = (known * self.glue + float(search.total_glue - total_glue)) / (known + new)
        self.nogoods = min(known + new, TUNING.tree_search.glue_memory)
        return outcome

    def begin(self) -> None:
        rounds, search, policy = self.rounds, self.rounds.search, self.rounds.policy
        learns = policy.is_due() if policy is not None and policy.by_rounds else None
        rounds.start([], self.annotation, learns=learns)
        self.save_phases(rounds.config.branches_on_activity)
        self.round_end = search.failures + self.round_failures()
        self.began = rounds.store.work()

    def save_phases(self, is_wanted: bool) -> None:
        if isinstance(self.rounds.search, LearningSearch):
            self.rounds.search.activities.saves_phases = is_wanted

    def is_overdue(self) -> bool:
        """Whether the round has taken so much work that it should end before its failure limit.
        Where each failure is dear, the other members would otherwise wait too long."""
        tuning = TUNING.tree_search
        allowed = tuning.long_round + int(tuning.long_round_fraction * self.began)
        is_shared = self.is_learning_round and self.rounds.objective is not None
        return is_shared and self.rounds.store.work() > self.began + allowed

    def round_failures(self) -> int:
        config = self.rounds.config
        schedule = config.learning_restarts if self.rounds.store.explains else None
        self.is_learning_round = schedule is not None
        if schedule is not None:
            return schedule.limit(self.learning_restarts)
        return config.restarts.limit(self.restarts - self.learning_restarts)

    def restart(self) -> None:
        rounds = self.rounds
        self.is_midway = False
        self.restarts += 1
        self.learning_restarts += int(self.is_learning_round)
        rounds.keep_refutations(rounds.config.keeps_refutations and not self.is_learning_round)
        self.save_phases(False)
        if rounds.best:  # each round sets out from the best solution
            restore_phases(rounds.store, rounds.structure, rounds.best)
        elif rounds.config.varies_phases and self.annotation is None:
            self.rephase()

    def rephase(self) -> None:
        """Replace the saved phases. Without new ones, a plain round would repeat the last. A round
        that learns builds on the saved phases, so it gives them up ever more seldom."""
        rounds, failures = self.rounds, self.rounds.search.failures
        if self.is_learning_round:
            if failures < self.next_rephasing:
                return
            self.next_rephasing = failures + TUNING.tree_search.rephasing * (self.rephasings + 2)
        elif rounds.objective is not None:
            return
        self.rephasings += 1
        vary_phases(rounds.store, rounds.structure, rounds.random if self.rephasings & 1 else None)


def cheapest_first(structure: Structure) -> Strategy | None:
    """Where the objective adds up costs that are looked up, a greedy choice among those."""
    looked_up = {x for each in structure.of(Lookup) for x in (each.index, each.result)}
    terms = [x for x in structure.objective_terms if x.max - x.min > 1 and x in looked_up]
    if len(terms) < 2:
        return None
    low, high = ([x for x in terms if (x.phase > x.min) == is_gain] for is_gain in (False, True))
    return InSequence([SmallestDomain(low, ValueRule()), SmallestDomain(high, Largest())])
