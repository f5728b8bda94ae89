"""Weighted sums. The caller makes sure that the terms' magnitudes add up to less than 2**62."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation, opposite_value
from csp.engine.cells import Cell
from csp.engine.inequality import Inequality
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.slack import IncrementalSlack
from csp.engine.store import Store

PASSES: Final[i64] = 4  # an equation makes this many passes, then lets other propagators run
SHORT: Final = 6  # up to this many terms, adding them up is cheaper than an incremental slack


@final
class Term:
    """`weight * var`. The weight is not zero."""

    def __init__(self, weight: i64, var: IntVar) -> None:
        self.weight: Final = weight
        self.magnitude: Final = max(weight, -weight)
        self.var: Final = var
        # An upper bound, throughout the search, on the span of this term and of all after it.
        # Propagation stops at the first term whose reach fits in the slack.
        self.reach = self.span()
        # Scratch space for `explain_excess`:
        self.gain: i64 = 0  # how far the choices have raised the term's least value
        self.rank = 0.0  # terms of a lower rank are left out of a reason first

    def least(self) -> i64:
        return min(self.weight * self.var.min, self.weight * self.var.max)

    def span(self) -> i64:
        return self.magnitude * (self.var.max - self.var.min)

    def limit_rise(self, store: Store, slack: i64) -> bool:
        """Keep the term within `slack` of its least value."""
        x, steps = self.var, slack if self.magnitude == 1 else slack // self.magnitude
        return (
            store.set_max(x, x.min + steps) if self.weight > 0 else store.set_min(x, x.max - steps)
        )

    def limit(self, store: Store, rise: i64, fall: i64) -> bool:
        """Keep the term within `rise` of its least value and `fall` of its greatest."""
        x = self.var
        if self.magnitude != 1:
            rise, fall = rise // self.magnitude, fall // self.magnitude
        if self.weight > 0:
            return store.clamp(x, max(x.max - fall, x.min), min(x.min + rise, x.max))
        return store.clamp(x, max(x.max - rise, x.min), min(x.min + fall, x.max))

    def least_at(self, reason: Reason, sign: i64, position: i64) -> i64:
        """The least that `sign` times the term could be, at a position on the trail."""
        weight, history = sign * self.weight, reason.history
        if weight > 0:
            return weight * history.min_at(self.var, position)
        return weight * history.max_at(self.var, position)

    def raised_at(self, reason: Reason, sign: i64) -> i64:
        """The position on the trail at which `sign` times the term got its least value."""
        x = self.var
        if sign * self.weight > 0:
            return reason.history.position(x, Relation.GE, reason.min(x))
        return reason.history.position(x, Relation.LE, reason.max(x))

    def add_bound(self, reason: Reason, sign: i64, loosened: i64) -> bool:
        x = self.var
        if sign * self.weight > 0:
            return reason.add(x, Relation.GE, reason.min(x) - loosened)
        return reason.add(x, Relation.LE, reason.max(x) + loosened)


class SumPropagator(Propagator):
    """A sum can prune only a term whose span exceeds its slack. For a long sum the store keeps an
    incremental slack, and wakes it only then. A short one adds its terms up at each change.

    A long sum, such as an objective, waits for the other propagators unless it counts Booleans.
    Its reasons name many terms, so nogoods are shorter if another finds the same pruning first.
    """

    def __init__(self, terms: list[Term]) -> None:
        waits = len(terms) > SHORT and any(term.reach > 1 for term in terms)
        super().__init__([], priority=Priority.SLOW if waits else Priority.FAST, idempotent=True)
        self.terms: Final = vec[Term](sorted(terms, key=_reach, reverse=True))
        self.is_short: Final = len(terms) <= SHORT
        self.widest: Final = Cell(self.terms[0].reach if terms else 0)  # no span is wider now

    def new_slack(self, sign: i64, limit: i64) -> IncrementalSlack:
        """The slack of `sign * sum <= limit`. For a short sum it stays at `limit`, and the reader
        subtracts the terms."""
        slack = IncrementalSlack(self._engine_slot, limit, self.widest)
        for term in self.terms:
            if not self.is_short:
                term.var.join_slack(slack, sign * term.weight)
        return slack

    def weighted(self) -> list[tuple[int, IntVar]]:
        return [(int(term.weight), term.var) for term in self.terms]

    def set_threshold(self, store: Store, widest: i64) -> bool:
        """Sleep until the slack falls below `widest`, the largest span left. Returns True."""
        if self.is_short:
            return True
        if not store.trail.depth:  # root prunings are permanent, so each reach can shrink too
            store.spend(len(self.terms))
            widest = 0
            for place in range(len(self.terms) - 1, -1, -1):
                self.terms[place].reach = widest = max(widest, self.terms[place].span())
        threshold: i64 = self.widest.value
        if widest != threshold:
            store.set(self.widest, widest)
        return True


def _reach(term: Term) -> int:
    return term.reach


@final
class SumAtMost(SumPropagator):
    """The terms add up to at most `limit`. Bounds consistent."""

    def __init__(self, terms: list[Term], limit: i64) -> None:
        super().__init__(terms)
        self.limit: Final = limit
        self.rise: Final = self.new_slack(1, limit)
        for term in terms:
            self.subscribe(
                term.var, (Event.MIN if term.weight > 0 else Event.MAX) * i64(self.is_short)
            )

    def slack(self) -> i64:
        slack = self.rise.value
        if self.is_short:
            for term in self.terms:
                slack -= term.least()
        return slack

    @override
    def propagate(self, store: Store) -> bool:
        slack = self.slack()
        if slack < 0:
            return False
        widest: i64 = 0
        for term in self.terms:
            if term.reach <= slack:
                widest = max(widest, term.reach)
                break
            if term.span() > slack:
                term.limit_rise(store, slack)
            widest = max(widest, term.span())
        return self.set_threshold(store, widest)

    @override
    def is_refuted(self) -> bool:
        return self.slack() < 0

    @override
    def explain(self, reason: Reason) -> bool:
        return explain_excess(reason, self.terms, 1, self.limit)

    @override
    def _engine_linear(self) -> Inequality | None:
        return Inequality(self.weighted(), self.limit, is_equation=False)


@final
class SumEquals(SumPropagator):
    """The terms add up to `total`. Bounds consistent."""

    def __init__(self, terms: list[Term], total: i64) -> None:
        super().__init__(terms)
        self.total: Final = total
        self.rise: Final = self.new_slack(1, total)
        self.fall: Final = self.new_slack(-1, -total)
        for term in terms:
            self.subscribe(term.var, Event.BOUNDS * i64(self.is_short))

    def slacks(self) -> tuple[i64, i64]:
        """How far the sum must rise above its least value, and fall below its greatest."""
        rise, fall = self.rise.value, self.fall.value
        if self.is_short:
            for term in self.terms:
                rise -= term.least()
                fall += term.least() + term.span()
        return rise, fall

    @override
    def propagate(self, store: Store) -> bool:
        rise, fall = self.slacks()
        for _pass in range(PASSES):
            widest: i64 = 0
            for term in self.terms:
                if min(rise, fall) < 0:
                    return False
                if term.reach <= min(rise, fall):
                    widest = max(widest, term.reach)
                    break
                span = term.span()
                if span > min(rise, fall):
                    least = term.least()
                    if not term.limit(store, rise, fall):
                        return False
                    rise -= term.least() - least
                    fall -= least + span - term.least() - term.span()
                    span = term.span()
                widest = max(widest, span)
            if widest <= min(rise, fall):
                return self.set_threshold(store, widest)
        return store.run_again()

    @override
    def is_refuted(self) -> bool:
        rise, fall = self.slacks()
        return min(rise, fall) < 0

    @override
    def explain(self, reason: Reason) -> bool:
        return explain_equation(reason, self.terms, self.total)

    @override
    def _engine_linear(self) -> Inequality | None:
        return Inequality(self.weighted(), self.total, is_equation=True)


@final
class Plus(Propagator):
    """x + y + gap == z, the commonest sum. Bounds consistent."""

    def __init__(self, x: IntVar, y: IntVar, z: IntVar, gap: i64) -> None:
        super().__init__([x, y, z], wake_on=Event.BOUNDS, priority=Priority.FAST, idempotent=True)
        self.x: Final = x
        self.y: Final = y
        self.z: Final = z
        self.gap: Final = gap

    @override
    def propagate(self, store: Store) -> bool:
        x, y, z, gap = self.x, self.y, self.z, self.gap
        for _pass in range(PASSES):
            if not store.clamp(z, x.min + y.min + gap, x.max + y.max + gap):
                return False
            changes = store.trail.size
            if not (
                store.clamp(x, z.min - y.max - gap, z.max - y.min - gap)
                and store.clamp(y, z.min - x.max - gap, z.max - x.min - gap)
            ):
                return False
            if store.trail.size == changes:
                return True
        return store.run_again()

    @override
    def is_refuted(self) -> bool:
        x, y, z, gap = self.x, self.y, self.z, self.gap
        return x.min + y.min + gap > z.max or x.max + y.max + gap < z.min

    @override
    def explain(self, reason: Reason) -> bool:
        terms = vec[Term]([Term(1, self.x), Term(1, self.y), Term(-1, self.z)])
        return explain_equation(reason, terms, -self.gap)

    @override
    def _engine_linear(self) -> Inequality | None:
        return Inequality([(1, self.x), (1, self.y), (-1, self.z)], -self.gap, is_equation=True)


@final
class SumDiffers(Propagator):
    """The terms do not add up to `total`. Domain consistent."""

    def __init__(self, terms: list[Term], total: i64) -> None:
        super().__init__([term.var for term in terms], wake_on=Event.FIX, priority=Priority.FAST)
        self.terms: Final = vec[Term](terms)
        self.total: Final = total

    @override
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

    @override
    def is_refuted(self) -> bool:
        rest = self.total
        for term in self.terms:
            if not term.var.is_fixed():
                return False
            rest -= term.least()
        return rest == 0

    @override
    def explain(self, reason: Reason) -> bool:
        return reason.add_others()


def explain_equation(reason: Reason, terms: vec[Term], total: i64) -> bool:
    for term in terms:
        if term.var is reason.var:
            sign: i64 = 1 if (term.weight > 0) == (reason.relation == Relation.LE) else -1
            return explain_excess(reason, terms, sign, sign * total)
    return explain_excess(reason, terms, 1, total) or explain_excess(reason, terms, -1, -total)


def explain_excess(reason: Reason, terms: vec[Term], sign: i64, limit: i64) -> bool:
    """Explain why `sign` times the sum would pass `limit` if the claim were false.

    Any excess beyond one is spare. It is used to leave terms out and to weaken bounds, because a
    weaker reason gives a more general nogood. The terms that have gained least go first, so that
    as many as possible do, and among equals the newest.
    """
    spare = -limit - 1
    raised: list[Term] = []
    for term in terms:
        if term.var is reason.var:
            spare += sign * term.weight * opposite_value(reason.relation, reason.value)
            continue
        least = term.least_at(reason, sign, reason.now)
        spare += least
        term.gain = least - term.least_at(reason, sign, 0)
        if term.gain:
            raised.append(term)
    if spare < 0:
        return False
    if spare and len(raised) > 1:
        for term in raised:
            term.rank = float(term.gain) - float(term.raised_at(reason, sign)) / float(reason.now)
        raised.sort(key=_rank)
    for term in raised:
        loosened = min(term.gain, spare) // term.magnitude
        spare -= loosened * term.magnitude
        if loosened * term.magnitude < term.gain:
            term.add_bound(reason, sign, loosened)
    return True


def _rank(term: Term) -> float:
    return term.rank
