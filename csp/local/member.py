"""Local search as a member of the portfolio. The engine checks each solution that it finds."""

from collections.abc import Callable
from typing import Any, Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.flat.items import Function, Item
from csp.flat.program import Program
from csp.local.cells import LARGEST, Decision
from csp.local.finders import find_neighbourhoods, may_have_sequence
from csp.local.network import Network, Test
from csp.local.sequences.tour import Tour
from csp.local.walk import Walk
from csp.search.portfolio.rounds import Rounds
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

tuning: Final = TUNING.local_search
sequences: Final = TUNING.sequences
SET_UP_WORK: Final = 100  # for each item and each of its terms


@final
class LocalSearch(Member):
    """It first repairs the hints, if there are any. Once there is a solution, each phase sets out
    from the best. A phase that gains nothing is followed by one of the next style."""

    def __init__(
        self,
        program: Program,
        by_root: list[IntVar | None],
        test_of: Callable[[Any], Test | None],
        rounds: Rounds,
        hints: list[Atom],
    ) -> None:
        super().__init__("local search", can_prove=False)
        self.program, self.by_root, self.test_of = program, by_root, test_of
        self.rounds, self.hints = rounds, hints
        work = SET_UP_WORK * sum(map(size_of, program.items))
        is_needed = not rounds.best and (rounds.objective is not None or bool(hints))
        # Setting up should not be most of an easy search. But after that wait it gets a fair trial,
        # however large the others' shares are by then.
        self.first_due = float(rounds.store.work()) + tuning.set_up_wait * work
        self.credit = work + (tuning.head_start if is_needed else tuning.trial)
        self.patience = tuning.patience + tuning.set_up_patience * work
        self.is_sequence = may_have_sequence(program)  # that is certain only once it is set up
        if not is_needed and not (self.is_sequence and rounds.objective is not None):
            self.first_due += tuning.schedule_delay if rounds.structure.orderings else tuning.delay
        # Long routes are seldom proved, and the other members' turns grow with the pairs of stops.
        self.weight = 1.0
        if rounds.has_long_routes:
            self.weight = rounds.stops / max(sequences.most_short, 1)
            self.first_due = 0.0
            self.credit += sequences.lead * rounds.stops**2
        self.network: Network | None = None
        self.walk: Walk | None = None
        self.is_useless = False
        self.rejections = 0  # of its solutions by the engine, in a row
        # Its share while there is no solution:
        self.urgency = tuning.first_share if is_needed else tuning.satisfying_share
        self.found_at = 0.0  # the store's work at its last solution
        self.style = 0  # of the phase, as a place in `tuning.styles`
        self.phases = [0] * len(tuning.styles)  # how many there have been of each
        self.is_repairing = False
        self.has_solution = False  # it had one when the phase began
        self.has_gained = False  # in this phase

    @override
    def share(self) -> float:
        if self.is_useless or float(self.rounds.store.work()) < self.first_due:
            return 0.0
        if not self.rounds.best:  # the others' solutions would not stay near the hints
            return tuning.most_share if self.is_repairing else self.urgency
        if not self.is_sequence:
            # Where it still finds solutions late in a long search, it is likely to find more.
            work = float(self.rounds.store.work())
            lateness = min(work / tuning.long_search, 1.0) * self.found_at / work
            hope = max(tuning.later_share * self.promise(self.patience) ** 2, tuning.least_share)
            return hope + tuning.most_share * lateness
        # Nothing else improves a sequence as fast, but the relaxation may be about to prove it.
        hope = min(sequences.patience * self.promise(tuning.first_phase), 1.0) ** 2
        hope *= 1 - sequences.deference * self.rounds.lp_dominance()
        return max(self.weight * sequences.full_share * hope, tuning.least_share)

    @override
    def turn(self) -> News | None:
        rounds = self.rounds
        if not rounds.to_root():
            return News.PROOF
        walk = self.walk or self.set_up()
        if walk is None:
            self.is_useless = True
            return None
        self.steer(walk)
        fewest = walk.fewest
        if walk.run(tuning.turn_work):
            if rounds.objective is None and self.hints:
                self.approach_hints(walk)
            return self.hand_over(walk)
        if walk.fewest < fewest:
            self.urgency = min(self.urgency * tuning.urgency_growth, tuning.most_share)
        else:
            self.urgency = max(self.urgency * tuning.fading, self.stalled_share())
        return None

    def stalled_share(self) -> float:
        """Its share while there is no solution, and it comes no closer to one. The tree search may
        be the one to find it. Without an objective there may well be none, and only the tree search
        can prove that; but the longer it fails to, the less it is left alone."""
        if self.rounds.objective is not None:
            return tuning.most_share if self.is_sequence else tuning.stalled_share
        lateness = min(float(self.rounds.store.work()) / tuning.long_search, 1.0)
        return max(lateness * tuning.stalled_share, tuning.least_satisfying_share)

    def set_up(self) -> Walk | None:
        rounds = self.rounds
        hinted = {hint.var.index: hint.value for hint in self.hints}
        self.is_repairing = any(not rounds.best or rounds.best[x] != hinted[x] for x in hinted)
        roots = enumerate(self.by_root if self.is_repairing else [])
        hints = {k: hinted[x.index] for k, x in roots if x is not None and x.index in hinted}
        neighbourhoods = find_neighbourhoods(self.program, rounds.store)
        try:
            network = Network(self.program, rounds.store, self.test_of, neighbourhoods, hints)
            if not network.decisions:
                return None
            walk = Walk(network, neighbourhoods, rounds.random)
        except OverflowError:
            return None
        self.network, self.walk = network, walk
        self.is_sequence = 2 * len(walk.free) < len(walk.decisions)
        is_afresh = self.is_repairing or not rounds.best
        given = self.load(hinted if is_afresh else dict(enumerate(rounds.best)))
        if self.is_useless:
            return None
        if is_afresh:
            walk.start_greedily(given)
            if self.is_repairing:
                walk.begin(tuning.repairing, self.first_length(walk), network.distance)
            else:
                self.begin(walk, 0)
        return walk

    def load(self, values: dict[int, int]) -> set[Decision]:
        """Assign the decisions that have values, by the index of the engine's variable."""
        network, walk = self.network, self.walk
        assert network is not None
        assert walk is not None
        given = set()
        for root, decision in network.decisions.items():
            x = self.by_root[root.index]
            if x is not None and x.index in values and network.assign(root, values[x.index]):
                given.add(decision)
        self.rounds.store.spend(30 * len(network.decisions))
        self.is_useless = self.is_useless or not walk.settle_in()
        return given

    def steer(self, walk: Walk) -> None:
        """Begin a phase if one is due. Weighting also takes up each solution of the others."""
        rounds = self.rounds
        cost = rounds.search.bound + 1 if rounds.best else LARGEST
        is_behind, walk.best_cost = cost < walk.best_cost, cost
        if self.is_repairing and not walk.was_feasible and walk.spent < 4 * walk.length:
            return
        self.is_repairing = False
        # Annealing that has cooled down goes on for a while, until the weights force a solution.
        is_settling = walk.anneals and not walk.was_feasible and walk.spent < 2 * walk.length
        walk.was_feasible = False
        if rounds.best and not self.has_solution:
            self.has_solution = True
            # The head start was for finding one, and the proof may be easy.
            if self.is_sequence and not rounds.has_long_routes:
                self.credit = min(self.credit, tuning.trial)
            self.phases = [0] * len(self.phases)
            self.begin(walk, 1)
        elif walk.spent >= walk.length and not is_settling:
            if rounds.best and sum(self.phases) == 1 and not self.is_sequence:
                self.credit = min(self.credit, 0.0)  # the head start ends after one descent
            self.begin(walk, (self.style + (not self.has_gained)) % len(self.phases))
        elif is_behind and not walk.anneals:
            self.load(dict(enumerate(rounds.best)))
            walk.set_goals()

    def begin(self, walk: Walk, style: int) -> None:
        if self.rounds.best:
            self.load(dict(enumerate(self.rounds.best)))
        length = self.first_length(walk) * tuning.phase_growth ** self.phases[style]
        chosen = (tuning.styles if self.rounds.best else tuning.first_styles)[style]
        if not self.rounds.best and not style:
            length *= tuning.first_style_length
        if self.is_sequence and chosen.hottest:
            is_tour = any(isinstance(each, Tour) for each in walk.neighbourhoods)
            styles = sequences.tour_styles if is_tour else sequences.permutation_styles
            if self.rounds.has_long_routes and is_tour:
                styles, stops = sequences.long_styles, self.rounds.stops
                length *= max(sequences.long_phase * stops / self.first_length(walk), 1.0)
            chosen = styles[self.phases[style] % len(styles)]
        elif self.is_sequence and self.rounds.best:
            length *= sequences.weighting_fraction
        self.phases[style] += 1
        self.style, self.has_gained = style, False
        walk.begin(chosen, int(length))

    def approach_hints(self, walk: Walk) -> None:
        """Any solution would end the search, so first look a little for one with fewer changes."""
        length, misses = self.first_length(walk), 0
        for _ in range(tuning.approach_phases):
            walk.begin(tuning.approaching, length)
            misses = 0 if walk.run(length) else misses + 1
            if misses == tuning.approach_patience:
                break

    @staticmethod
    def first_length(walk: Walk) -> int:
        return max(tuning.first_phase, tuning.first_phase_per_decision * len(walk.decisions))

    def hand_over(self, walk: Walk) -> News | None:
        rounds, network = self.rounds, self.network
        assert network is not None
        atoms = [
            Atom(x, Relation.EQ, network.value_of(root, walk.best))
            for root in network.decisions
            if (x := self.by_root[root.index]) is not None
            and (root.is_visible or not root.is_relaxed)
        ]
        if rounds.objective is not None:
            atoms.append(Atom(rounds.objective, Relation.LE, walk.best_cost))
        rounds.store.spend(30 * len(atoms))
        if rounds.completes(atoms, TUNING.rounds.failures):
            self.rejections, self.has_gained = 0, True
            self.found_at = float(rounds.store.work())
            if not walk.anneals:
                walk.spent = 0  # weighting goes on for as long as it gains
            return News.SOLUTION
        # The store has constraints that the program lacks, such as those added to a solver.
        self.rejections += 1
        self.is_useless = self.rejections >= tuning.most_rejections
        walk.best_cost = LARGEST
        return None


def size_of(item: Item) -> int:
    """The entries of a look-up are mostly constants, which cost little."""
    return 1 + len(item.variables) // (10 if isinstance(item, Function) else 1)
