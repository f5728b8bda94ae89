"""The one search loop: choose, explore, un-choose."""

from enum import Enum
from typing import Final, Protocol

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.atom import Atom
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.trail import BOUND, DECISION, PROOF
from csp.search.strategy import Node, Strategy
from csp.tuning import TUNING

UNLIMITED: Final[i64] = 1 << 62


class Outcome(Enum):
    """How a run of a search has ended."""

    SOLUTION = "the store holds a solution"
    EXHAUSTED = "every choice has been tried"
    LIMIT = "the limit was reached first, and the search can go on from there"


class Observer(Protocol):
    """Is told of each step of the search. It reads the prunings from the trail."""

    def choosing(self, atom: Atom) -> None: ...
    def propagated(self, survived: bool) -> None: ...
    def learned(self, nogood: list[Atom]) -> None: ...
    def unchosen(self) -> None: ...


class Search:
    """A depth-first search that can be paused at each solution, and started over."""

    def __init__(self, store: Store, observer: Observer | None) -> None:
        self.store: Final = store
        self.observer: Final = observer
        self.strategy = Strategy()
        self.path = vec[Node]([Node()])  # the node at each depth, reused from branch to branch
        self.at_root = False  # it was started, and has not propagated the root yet
        self.is_impossible = False  # the root has failed
        self.facts: list[Atom] = []  # proved by earlier rounds, and applied at the next start
        self.objective: IntVar | None = None
        self.bound: i64 = UNLIMITED  # the objective may not exceed it
        self.failure_limit: i64 = UNLIMITED  # of the run that is under way
        self.damped_failures: Final[i64] = TUNING.chains.failures
        self.anchor: i64 = 0  # the depth where backjumps stop: the choices above it were replayed
        self.starts: i64 = 0
        self.choices: i64 = 0
        self.failures: i64 = 0
        self.solutions: i64 = 0
        self.learned: i64 = 0
        self.total_glue: i64 = 0  # of the nogoods that it has learned
        self.max_depth: i64 = 0

    def start(self, strategy: Strategy) -> None:
        """Go back to the root, to search from there with `strategy`."""
        self.close()
        self.strategy = strategy
        self.at_root = True
        self.anchor = 0
        self.starts += 1

    def run(self, failures: i64 = UNLIMITED) -> Outcome:
        """Go on until the store holds a solution, but for at most so many more failures."""
        self.failure_limit = self.failures + failures
        store = self.store
        if self.at_root:
            self.at_root = False
            if self.settle_root() and self.explore():
                return Outcome.SOLUTION
        while self.failures < self.failure_limit:
            node = self.path[store.trail.depth]
            if node.tried < node.offered:
                if (self.choose(node) or self.recover()) and self.explore():
                    return Outcome.SOLUTION
            elif store.trail.depth:
                self.unchoose()
            else:
                return Outcome.EXHAUSTED
        return Outcome.LIMIT

    def assume_at_once(self, atoms: list[Atom]) -> Outcome:
        """In place of the first `run` after `start`: make each open atom a choice without an
        alternative, and propagate once, after the last. EXHAUSTED: they do not survive that.
        After LIMIT, `run` decides what is left."""
        store, observer = self.store, self.observer
        self.at_root = False
        if not self.settle_root():
            return Outcome.EXHAUSTED
        for atom in atoms:
            if atom.is_true() or atom.is_false():
                continue
            if observer is not None and store.trail.depth:
                observer.propagated(True)
            node = self.fresh_node()
            node.offer(atom.var, atom.relation, atom.value)
            self.apply_next(node)
        if store.trail.depth and not self.settle(True):
            self.failures += 1
            self.close()
            return Outcome.EXHAUSTED
        return Outcome.SOLUTION if self.explore() else Outcome.LIMIT

    def pause(self) -> None:
        """For a strategy: end the run before the next choice, as if its limit had been reached."""
        self.failure_limit = 0

    def choose(self, node: Node) -> bool:
        """Make the node's next choice. Returns whether it survives propagation."""
        if self.settle(self.apply_next(node)):
            return True
        self.failures += 1
        # Failures may come from the prunings that damping delays. With a solution in hand, a slow
        # search is a lesser risk than quadratic memory.
        self.store.is_damping = self.failures < self.damped_failures or self.bound != UNLIMITED
        self.store.blame()
        self.strategy.note_failure(self.store, self.store.vars[node.var])
        return False

    def apply_next(self, node: Node) -> bool:
        """Open a level of the trail, and apply the node's next atom there."""
        store = self.store
        x, relation, value = (
            store.vars[node.var],
            node.relations[node.tried],
            node.values[node.tried],
        )
        node.tried += 1
        self.choices += 1
        store.trail.push()
        if self.observer is not None:
            self.observer.choosing(Atom(x, relation, value))
        store.cause = DECISION
        return store.apply(x, relation, value)

    def explore(self) -> bool:
        """Ask for the choices below the current one. Returns True at a solution: there are none."""
        if self.strategy.branch(self.store, self.fresh_node()):
            return False
        self.solutions += 1
        return True

    def fresh_node(self) -> Node:
        """The node at the current depth, with nothing offered."""
        depth = self.store.trail.depth
        if depth > self.max_depth:
            self.max_depth = depth
            self.path = append(self.path, Node())
        node = self.path[depth]
        node.clear()
        return node

    def unchoose(self) -> None:
        """Undo the newest choice and all that followed from it."""
        self.store.undo()
        if self.observer is not None:
            self.observer.unchosen()

    def recover(self) -> bool:
        """Backtrack after a failure. Returns whether that reached a new state to explore, which
        happens only in a search that learns."""
        self.unchoose()
        return False

    def settle(self, survived: bool) -> bool:
        """Demand a better objective than the best so far, and propagate."""
        store = self.store
        store.spend(20)
        if survived and self.objective is not None:
            store.cause = BOUND
            survived = store.set_max(self.objective, self.bound)
        survived = survived and store.propagate()
        if self.observer is not None:
            self.observer.propagated(survived)
        return survived

    def settle_root(self) -> bool:
        """At the root, apply the `facts` and propagate. Returns whether the root survives."""
        facts, self.facts = self.facts, []
        self.store.cause = PROOF
        # A failure at the root cannot be undone, so it is remembered.
        if not self.is_impossible:
            self.is_impossible = not self.settle(all(self.store.enforce(fact) for fact in facts))
        return not self.is_impossible

    def choice_at(self, depth: i64) -> Atom:
        """The choice that was last made at a node of the path."""
        node = self.path[depth]
        last = node.tried - 1
        return Atom(self.store.vars[node.var], node.relations[last], node.values[last])

    def close(self) -> None:
        """Un-choose every open choice, even if the observer raises on the way."""
        first_error: BaseException | None = None
        self.path[0].clear()
        while True:
            try:
                while self.store.trail.depth:
                    self.unchoose()
                if self.observer is not None:
                    self.observer.unchosen()  # for any hook that an exception passed over
                break
            except BaseException as error:
                first_error = first_error or error
        if first_error is not None:
            raise first_error
