"""The complete search with the linear program at every node."""

from math import inf, sqrt
from typing import Final, final

from csp._loading import COMPILED
from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.relaxation.dual_simplex import DualSimplex
from csp.relaxation.knapsack import best_packing
from csp.relaxation.linear_model import LinearModel
from csp.relaxation.lp_bound import LpBound
from csp.search.branching.lp_guide import LpGuide
from csp.search.learning.backjumping import LearningSearch
from csp.search.loop import Outcome
from csp.search.portfolio.relaxation import Relaxation
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

tuning: Final = TUNING.branch_and_cut


@final
class BranchAndCut(Member):
    """It works in *stints* of several turns. Other members use the store in between, so each stint
    retraces the path on which the last one paused. Each new tree begins with cuts, while those pay.
    """

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("relaxation", can_prove=True)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        # Loading HiGHS is paid for even if it is loaded already, so that runs repeat.
        loading = tuning.import_work if COMPILED else tuning.import_work / 10
        haste = tuning.haste if relaxation.is_likely_to_pay else 1
        self.credit = -loading * haste - relaxation.set_up_work
        self.next_restart = 0  # its own work at which it starts a new tree
        self.stint = tuning.shortest_stint
        self.stint_end = 0  # in the store's work
        self.stints = 0  # since the root was first solved
        self.path: list[Atom] = []  # on which it paused
        self.values: list[float] = []  # the root's bound after each round of cuts
        self.reached = -inf  # by the linear program at the root, even if that is unfinished
        self.is_cutting = False
        self.target: Atom | None = None  # that the tree assumes of the objective
        self.stride = 0  # from the bound to the next target
        self.tree_work = 0  # in all trees
        self.target_began = 0  # that work, when the target was set

    @override
    def share(self) -> float:
        """At first it lives on the hope that the relaxation is strong, later on its strength."""
        relaxation = self.relaxation
        hope = tuning.least_share
        if relaxation.is_likely_to_pay:
            hope = tuning.first_share_with_solution if self.rounds.best else tuning.first_share
        if not self.stints:
            return hope / (1 + sqrt(self.work / (tuning.shortest_stint + relaxation.set_up_work)))
        if self.rounds.objective is None:
            return tuning.satisfying_fraction * hope if relaxation.is_likely_to_pay else hope
        dominance = self.rounds.lp_dominance()
        # Against a poor solution even a good bound looks weak, so hope fades only slowly.
        hope = hope / (1 + self.stints) ** 2 if dominance else 0.0
        full = tuning.full_share
        if relaxation.guide and isinstance(relaxation.guide.bound.program.simplex, DualSimplex):
            full += tuning.sprint_share / (1 + (self.work / tuning.sprint) ** 2)
        return tuning.least_share + full * dominance + hope

    def note_progress(self, bound: LpBound) -> None:
        """While its work on the root closes the gap quickly, no other member may crowd it out.
        It goes by its own bound: another member's may be ahead, but diving needs this program."""
        least = max(self.reached, self.relaxation.plain_bound)
        best = float(self.rounds.search.bound + 1)
        self.reached = min(max(least, bound.program.dual_bound()), best)
        closed = (self.reached - least) / max(best - least, 1.0)
        earned = min(tuning.progress_worth * closed, tuning.most_earned)
        self.least_fraction = max(earned, tuning.progress_memory * self.least_fraction)

    @override
    def turn(self) -> News | None:
        rounds, relaxation = self.rounds, self.relaxation
        if not self.is_midway:
            if not rounds.to_root():
                return News.PROOF
            self.begin()
        assert relaxation.guide is not None
        if self.is_cutting:
            news = self.cut(relaxation.guide.bound)
            if rounds.best:
                self.note_progress(relaxation.guide.bound)
            return news
        self.least_fraction = 0.0
        if rounds.store.work() >= self.stint_end:
            self.pause()
            return None
        before = rounds.store.work()
        outcome = rounds.run(tuning.turn_failures)
        self.tree_work += rounds.store.work() - before
        if outcome is Outcome.EXHAUSTED and self.target is not None:
            return self.pass_target(self.target)
        if outcome is Outcome.SOLUTION:
            self.stint_end -= self.stint // tuning.most_solutions
            return News.SOLUTION
        return News.PROOF if outcome is Outcome.EXHAUSTED else None

    def begin(self) -> None:
        rounds, relaxation = self.rounds, self.relaxation
        if relaxation.guide is None:
            relaxation.note_plain_bound()
            relaxation.guide = LpGuide(
                LpBound(relaxation.model(), rounds.objective), rounds.structure.decisions
            )
        if not self.is_cutting and self.work >= self.next_restart:
            self.is_cutting, self.path, self.values = True, [], []
            relaxation.guide.bound.shrink(self.next_restart > 0)
        self.stint = max(self.stint, int(tuning.stint_fraction * self.work))
        self.aim()
        assumed = [] if self.target is None else [self.target]
        relaxation.start(assumed, tuning.lp_stints * self.stint, is_diving=False, path=self.path)
        self.stint_end, self.is_midway = rounds.store.work() + self.stint, True

    def aim(self) -> None:
        """Depth-first search is lost for long below a poor choice, unless a good solution prunes
        there. So, as in iterative deepening, the tree assumes a cost near the bound."""
        rounds, objective = self.rounds, self.rounds.objective
        if objective is None or self.is_cutting or not isinstance(rounds.search, LearningSearch):
            self.target = None
        elif self.target is None or self.target.is_true() or self.target.is_false():
            assert self.relaxation.guide is not None
            root = self.relaxation.guide.bound.root_value
            gap = objective.max - objective.min
            self.stride = self.stride or int(int(gap) * tuning.first_stride) + 1
            most = objective.min + self.stride - 1
            is_near = float(most) - root < tuning.farthest * (float(objective.max) - root)
            self.target = None
            if is_near and rounds.has_strong_lp():
                self.target, self.path = Atom(objective, Relation.LE, most), []
                self.target_began = self.tree_work

    def pass_target(self, target: Atom) -> News:
        """No solution meets it. The stride grows unless the trees already grow quickly."""
        self.rounds.search.facts.append(~target)
        if self.tree_work < tuning.tree_growth * self.target_began + tuning.small_tree:
            self.stride *= 2
        self.is_midway, self.path = False, []
        return News.BOUND if self.rounds.to_root() else News.PROOF

    def cut(self, bound: LpBound) -> News | None:
        """Solve the root, and add a round of cuts unless the last few gained too little."""
        rounds, values = self.rounds, self.values
        bound.deadline = rounds.store.work() + tuning.cut_stints * self.stint
        if not rounds.search.settle_root():
            return News.PROOF
        if self.relaxation.is_spent():
            self.is_midway = False
            return None
        values.append(bound.root_value)
        gain = values[-1] - values[0]
        gap = min(float(rounds.search.bound) - values[-1], tuning.gap_gains * gain)
        is_stalled = False
        if len(values) > tuning.stall_rounds:
            recent_gain = values[-1] - values[-1 - tuning.stall_rounds]
            is_stalled = recent_gain <= tuning.stall_fraction * gap
        is_wanted = not is_stalled and len(values) < tuning.most_cut_rounds
        if len(values) == 1 and not self.next_restart:
            self.is_midway = False  # so that a dive comes first, which may make cuts needless
            return None
        self.is_cutting = is_wanted and bound.cut_root(self.work > tuning.tableau_delay)
        if not self.is_cutting:
            self.next_restart = tuning.restart_growth * (int(self.work) + self.stint)
        if not self.is_cutting or rounds.store.work() >= self.stint_end:
            self.stints += 1
            self.is_midway = False
        return None if self.is_cutting else self.pack(bound.model)

    def pack(self, model: LinearModel) -> News | None:
        """Try dynamic programming on a knapsack, for about as long as the next tree will take."""
        rounds, rows = self.rounds, model.rows + model.links
        if rounds.objective is None or len(rows) != 1:
            return None
        packing = best_packing(model, rows[0], rounds.store.work() + self.next_restart)
        if packing is None:
            return None
        (cost, values), objective = packing, rounds.objective
        least = min(max(cost, objective.min), objective.max + 1)
        rounds.search.facts.append(Atom(objective, Relation.GE, least))
        atoms = [x.at_least(value) for x, value in values.items() if value > x.least()]
        atoms += [x.at_most(value) for x, value in values.items() if value < x.most()]
        atoms = [atom for atom in atoms if atom.var.index >= 0]
        return News.SOLUTION if rounds.completes(atoms, TUNING.rounds.failures) else None

    def pause(self) -> None:
        """End the stint. The nogoods that prune on its path record which subtrees are finished,
        so they get enough activity to survive the clean-ups until the next stint."""
        search, store = self.rounds.search, self.rounds.store
        self.path = [search.choice_at(depth) for depth in range(store.depth())]
        if self.relaxation.is_spent():  # the path's last choices were made without the LP
            self.path, self.stint = [], 2 * self.stint
        if isinstance(search, LearningSearch):
            search.nogoods.reward_reasons(tuning.path_activity)
        if self.target is None:
            self.rounds.keep_refutations(keeps_all=not store.explains)
        self.stints += 1
        self.is_midway = False
