"""How the loop asks what to try next."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from csp._override import override
from csp.engine.atom import opposite_value
from csp.engine.errors import ModelError
from csp.engine.intvar import IntVar
from csp.engine.store import Store


@final
@mypyc_attr(acyclic=True)
class Node:
    """The choices at one depth of the tree: atoms that divide one variable's values among them."""

    def __init__(self) -> None:
        self.var: i64 = -1  # its index in the store
        self.offered: i64 = 0
        self.tried: i64 = 0
        self.relations = vec[i64]()
        self.values = vec[i64]()

    def offer(self, x: IntVar, relation: i64, value: i64) -> None:
        """Add a choice, to be tried after those already offered."""
        if self.offered == len(self.values):
            self._grow()
        if self.offered and self.var != x.index:
            raise ModelError("a strategy must offer all the choices of a node on one variable")
        self.var = x.index
        self.relations[self.offered] = relation
        self.values[self.offered] = value
        self.offered += 1

    def offer_both(self, x: IntVar, relation: i64, value: i64) -> None:
        """Add a choice and then its opposite."""
        self.offer(x, relation, value)
        self.offer(x, relation ^ 1, opposite_value(relation, value))

    def clear(self) -> None:
        self.offered = self.tried = 0

    def _grow(self) -> None:
        self.relations = append(self.relations, 0)
        self.values = append(self.values, 0)


@mypyc_attr(allow_interpreted_subclasses=True)
class Strategy:
    """Decides what a search branches on. A user's `Brancher` becomes one for each search."""

    def branch(self, store: Store, node: Node) -> bool:
        """Offer choices to `node` and return True, or return False if nothing is left to decide.

        The choices are on one variable, and no two may share a value. They may leave out a value
        only if it is in no solution, so returning True without an offer declares a dead end.
        """
        raise NotImplementedError(f"{type(self).__name__} must define branch()")

    def note_failure(self, store: Store, x: IntVar) -> None:
        """A choice on `x` has just failed."""


@final
class InSequence(Strategy):
    """Asks each strategy only when those before it have nothing left to decide."""

    def __init__(self, strategies: list[Strategy]) -> None:
        self.strategies: Final = vec[Strategy](strategies)

    @override
    def branch(self, store: Store, node: Node) -> bool:
        for strategy in self.strategies:  # noqa: SIM110 (a generator would allocate)
            if strategy.branch(store, node):
                return True
        return False

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        for strategy in self.strategies:
            strategy.note_failure(store, x)
