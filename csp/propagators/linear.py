"""Weighted sums. The caller makes sure that the terms' magnitudes add up to less than 2**62."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.store import Store


@final
class Term:
    """`weight * var`. The weight is not zero."""

    def __init__(self, weight: i64, var: IntVar) -> None:
        self.weight: Final = weight
        self.var: Final = var

    def least(self) -> i64:
        return self.weight * (self.var.min if self.weight > 0 else self.var.max)

    def most(self) -> i64:
        return self.weight * (self.var.max if self.weight > 0 else self.var.min)

    def limit_rise(self, store: Store, slack: i64) -> bool:
        """Keep the term within `slack` of its least value."""
        x, weight = self.var, self.weight
        if weight > 0:
            return store.set_max(x, x.min + (slack if weight == 1 else slack // weight))
        return store.set_min(x, x.max - (slack if weight == -1 else slack // -weight))

    def limit_fall(self, store: Store, slack: i64) -> bool:
        """Keep the term within `slack` of its greatest value."""
        x, weight = self.var, self.weight
        if weight > 0:
            return store.set_min(x, x.max - (slack if weight == 1 else slack // weight))
        return store.set_max(x, x.min + (slack if weight == -1 else slack // -weight))


@final
class SumAtMost(Propagator):
    """The terms add up to at most `limit`. Bounds consistent."""

    def __init__(self, terms: list[Term], limit: i64) -> None:
        super().__init__([], priority=Priority.FAST, idempotent=True)
        self.terms: Final = vec[Term](terms)
        self.limit: Final = limit
        for term in terms:
            self.subscribe(term.var, Event.MIN if term.weight > 0 else Event.MAX)

    def propagate(self, store: Store) -> bool:
        slack = self.limit
        widest: i64 = 0
        for term in self.terms:
            least = term.least()
            slack -= least
            widest = max(widest, term.most() - least)
        if slack >= widest:
            return True
        if slack < 0:
            return False
        for term in self.terms:
            if term.most() - term.least() > slack:
                term.limit_rise(store, slack)
        return True

    def is_refuted(self) -> bool:
        slack = self.limit
        for term in self.terms:
            slack -= term.least()
        return slack < 0


@final
class SumEquals(Propagator):
    """The terms add up to `total`. Bounds consistent."""

    def __init__(self, terms: list[Term], total: i64) -> None:
        super().__init__(
            [term.var for term in terms],
            wake_on=Event.BOUNDS,
            priority=Priority.FAST,
            idempotent=True,
        )
        self.terms: Final = vec[Term](terms)
        self.total: Final = total

    def propagate(self, store: Store) -> bool:
        rise = self.total  # how far the sum must rise above its least value
        fall = -self.total  # and fall below its greatest
        for term in self.terms:
            rise -= term.least()
            fall += term.most()
        changed = True
        while changed:
            changed = False
            for term in self.terms:
                least, most = term.least(), term.most()
                if most - least > min(rise, fall):
                    if rise < 0 or fall < 0 or not term.limit_rise(store, rise):
                        return False
                    fall -= most - term.most()
                    if not term.limit_fall(store, fall):
                        return False
                    rise -= term.least() - least
                    changed = True
            store.spend(len(self.terms))
        return True

    def is_refuted(self) -> bool:
        least: i64 = 0
        most: i64 = 0
        for term in self.terms:
            least += term.least()
            most += term.most()
        return least > self.total or most < self.total


@final
class SumDiffers(Propagator):
    """The terms do not add up to `total`. Domain consistent."""

    def __init__(self, terms: list[Term], total: i64) -> None:
        super().__init__([term.var for term in terms], wake_on=Event.FIX, priority=Priority.FAST)
        self.terms: Final = vec[Term](terms)
        self.total: Final = total

    def propagate(self, store: Store) -> bool:
        rest = self.total
        last_open: Term | None = None
        for term in self.terms:
            if term.var.is_fixed():
                rest -= term.least()
            elif last_open is None:
                last_open = term
            else:
                return True
        if last_open is None:
            return rest != 0
        return rest % last_open.weight != 0 or store.remove(last_open.var, rest // last_open.weight)

    def is_refuted(self) -> bool:
        rest = self.total
        for term in self.terms:
            if not term.var.is_fixed():
                return False
            rest -= term.least()
        return rest == 0
