"""The checker: the propagator of a predicate, and of any constraint that has only its `holds`."""

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.checking.meaning import ACCEPTED, RAISES, REJECTED, Meaning
from csp.propagators.checking.table import AnswerTable

if TYPE_CHECKING:
    from csp.propagators.checking.budget import Budget

WAKING_WORK: Final[i64] = 5


@final
class Checker(Propagator):
    """Fails an assignment that its meaning rejects. With a `filter_limit` of 0, that is all.

    Otherwise it does *forward checking*: when only one variable is open, it removes the values that
    are rejected. A domain of over `filter_limit` values waits until the search has narrowed it,
    and that limit grows with each value that the search has had to try by itself.

    With a `budget`, it may get a table for its answers, and credit. While that lasts, it keeps the
    constraint *arc consistent*, however many variables are open. Pruning earns more credit.
    """

    def __init__(self, meaning: Meaning, filter_limit: i64, budget: "Budget | None") -> None:
        super().__init__([], priority=Priority.SLOW, idempotent=True)
        self.meaning: Final = meaning
        self.variables: Final = meaning.variables
        self.filter_limit = filter_limit
        self.has_huge_domain = False
        for x in self.variables:
            is_huge = 0 < filter_limit <= x.max - x.min and x.size() > filter_limit
            self.subscribe(x, Event.BOUNDS if is_huge else Event.FIX)
            self.has_huge_domain |= is_huge
        self.has_waited: Final = Cell(0)  # for the other propagators, before raising an error
        self.budget: Final = budget
        self.table: AnswerTable | None = None
        self.credit: i64 = 0  # in work
        self.looks_ahead = False

    @override
    def propagate(self, store: Store) -> bool:
        budget = self.budget
        if budget is not None:
            if store.work() > budget.next_review:
                budget.review()
            if self.looks_ahead and not self.look_ahead(store, budget):
                return False
        last_open: i64 = -1
        # Searches tend to fix variables front to back, so look for open ones from the back.
        for place in range(len(self.variables) - 1, -1, -1):
            x = self.variables[place]
            self.meaning.codes[place] = x.min
            if not x.is_fixed():
                if last_open >= 0:
                    return True
                last_open = place
        return self.check(store) if last_open < 0 else self.filter(store, last_open)

    def verdict(self) -> i64:
        return self.meaning.verdict() if self.table is None else self.table.verdict()

    def check(self, store: Store) -> bool:
        verdict = self.verdict()
        if verdict == RAISES:
            if store.queue.occupied and not self.has_waited.value:
                store.set(self.has_waited, 1)
                return store.run_again()
            return self.meaning.accepts()  # no rule excludes these values, so let it raise
        if verdict == REJECTED and self.has_huge_domain and self.budget is not None:
            self.filter_limit += self.budget.values_per_failure
        return verdict == ACCEPTED

    def filter(self, store: Store, place: i64) -> bool:
        x = self.variables[place]
        if not self.filter_limit or (self.has_huge_domain and x.size() > self.filter_limit):
            return True
        is_entailed = True
        value = x.min
        while value <= x.max:
            store.spend(2)
            self.meaning.codes[place] = value
            verdict = self.verdict()
            if verdict == REJECTED and not store.remove(x, value):
                return False
            is_entailed &= verdict != RAISES
            value = x.after(value)
        if is_entailed:
            return store.retire()
        return not x.is_fixed() or store.run_again()

    def look_ahead(self, store: Store, budget: "Budget") -> bool:
        """Remove the values that have no support, if the credit would cover every assignment."""
        self.credit -= WAKING_WORK
        if self.credit < 0:
            self.set_looking_ahead(False)
            return True
        open_variables: i64 = 0
        for x in self.variables:
            open_variables += i64(not x.is_fixed())
        if self.table is None or open_variables < 2:
            return True
        work, before = store.work(), self.assignments()
        if before > self.credit:
            return True
        changes = store.trail.size
        largest: i64 = 0
        for x in self.variables:
            largest = max(largest, x.size())
        survives = self.table.remove_unsupported(store)
        refuted = before - self.assignments() if survives else before
        # Other rules exclude most assignments of many variables, so a removed value counts only for
        # as many as it could have with one partner.
        refuted = min(refuted, (store.trail.size - changes + i64(not survives)) * largest)
        self.credit += budget.refutation_worth * refuted - (store.work() - work)
        return survives

    def assignments(self) -> i64:
        count: i64 = 1
        for x in self.variables:
            count *= x.size()
        return count

    def set_looking_ahead(self, looks_ahead: bool) -> None:
        if looks_ahead != self.looks_ahead:
            self.looks_ahead = looks_ahead
            for x in self.variables:
                x.set_waking_on_domain(self._engine_slot, looks_ahead)

    @override
    def is_refuted(self) -> bool:
        for place in range(len(self.variables) - 1, -1, -1):
            x: IntVar = self.variables[place]
            if not x.is_fixed():
                return False
            self.meaning.codes[place] = x.min
        return self.verdict() == REJECTED

    @override
    def explain(self, reason: Reason) -> bool:
        if self.table is None or self._engine_slot.condition is not None:
            return reason.add_others()
        return self.table.explain(reason)
