"""Cores from the linear relaxation, which sees the counting arguments that propagation misses."""

from csp._override import override
from csp.engine.atom import Atom
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.relaxation.linearise import linearise
from csp.relaxation.lp_bound import LpBound
from csp.search.branching.lp_guide import LpGuide
from csp.search.loop import Outcome
from csp.search.strategy import Node, Strategy
from csp.solve.assumptions.query import Query


class RelaxedCores(Strategy):
    """A guide that has the linear program solved once all assumptions are made. If that has no
    solution, its reason names the assumptions whose rows it has added up. If it has one, a dive
    sets out from there. Each query starts from the last one's basis, so it needs few pivots."""

    def __init__(self, query: Query) -> None:
        self.query, built = query, query.incremental.built
        query.searcher.to_root()
        self.spare = built.encoder.new_literal()  # choosing it only starts a propagation
        query.searcher.search.settle_root()
        self.bound = LpBound(linearise(built.store, built.structure), None)
        self.dive = LpGuide(self.bound, built.structure.decisions)
        self.deadline = 0  # in the store's work

    def attempt(self, atoms: list[Atom], work: int) -> Outcome:
        """As `Query.attempt`. It gives up when the dive does."""
        query, searcher, store = self.query, self.query.searcher, self.query.store
        searcher.to_root()
        self.deadline, self.bound.deadline = store.work() + work, 0
        self.dive.begin(store, is_diving=True, has_assumptions=False)
        outcome = query.attempt(atoms, 1, self)
        while outcome is Outcome.LIMIT and not searcher.restarts and store.work() < self.deadline:
            outcome = query.go_on(1 << 16)
        store.at_fixpoint = None
        return outcome

    @override
    def branch(self, store: Store, node: Node) -> bool:
        spare = self.spare
        if spare.var.is_fixed():
            return self.dive.branch(store, node)
        self.bound.deadline = self.deadline
        node.offer_both(spare.var, spare.relation, spare.value)
        return True

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        self.dive.note_failure(store, x)
