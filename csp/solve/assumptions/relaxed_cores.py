"""Cores from the linear relaxation, which sees the counting arguments that propagation misses."""

from csp._override import override
from csp.engine.atom import Atom
from csp.engine.store import Store
from csp.relaxation.linearise import linearise
from csp.relaxation.lp_bound import LpBound
from csp.search.loop import Outcome
from csp.search.strategy import Node, Strategy
from csp.solve.assumptions.query import Query


class RelaxedCores(Strategy):
    """A guide that has the linear program solved once all assumptions are made. If that has no
    solution, its reason names the assumptions whose rows it has added up."""

    def __init__(self, query: Query) -> None:
        self.query, built = query, query.incremental.built
        query.searcher.to_root()
        self.spare = built.encoder.new_literal()  # choosing it only starts a propagation
        query.searcher.search.settle_root()
        self.bound = LpBound(linearise(built.store, built.structure), None)
        self.deadline = 0  # in the store's work

    def refutes(self, atoms: list[Atom], work: int) -> bool:
        """If so, the query has a core."""
        store = self.query.store
        self.query.searcher.to_root()
        self.deadline, store.at_fixpoint = store.work() + work, self.bound._engine_slot
        self.bound.deadline = 0
        outcome = self.query.attempt(atoms, 1, self)
        while outcome is Outcome.LIMIT and store.work() < self.deadline:
            outcome = self.query.go_on(1 << 16)
        store.at_fixpoint = None
        return outcome is Outcome.EXHAUSTED

    @override
    def branch(self, store: Store, node: Node) -> bool:
        spare = self.spare
        if spare.var.is_fixed():  # the linear program has a solution
            self.bound.deadline = self.deadline = 0
            return False
        self.bound.deadline = self.deadline
        node.offer_both(spare.var, spare.relation, spare.value)
        return True
