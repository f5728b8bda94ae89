"""Domain-consistent all-different for members whose values all fit in one word."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.bits import ONE, WORD, lowest, shifted
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store


def fits_a_word(members: list[Shifted]) -> bool:
    if not all(each.var.bits for each in members):
        return False
    return max([each.max() for each in members]) - min([each.min() for each in members]) < WORD


@final
class WordMatching(Propagator):
    """`Matching`, with each set of values as one word. A value points to the domain of the member
    that is matched to it, so what a value reaches is a Hall set unless it includes a free value."""

    def __init__(self, members: list[Shifted], wake_on: i64) -> None:
        xs = [each.var for each in members]
        undecided = [x for x in xs if not x.is_fixed()]
        is_plain = len(set(undecided)) == len(undecided)
        super().__init__(xs, wake_on=wake_on, priority=Priority.SLOW, idempotent=is_plain)
        self.members: Final = vec[Shifted](members)
        self.low: Final = min([each.min() for each in members])  # the value of bit 0
        # By member:
        self.shifts: Final = vec[i64]([x.var.base + x.offset - self.low for x in members])
        self.domains: Final = vec[i64]([0] * len(members))
        self.matched: Final = vec[i64]([0] * len(members))  # one bit, or none
        # By value:
        self.owners: Final = vec[i64]([0] * WORD)
        self.parents: Final = vec[i64]([0] * WORD)  # the member from which a search reached it
        self.taken: i64 = 0  # the values that have an owner
        self.stuck: i64 = 0  # the member that a failed `match` could not match

    @override
    def propagate(self, store: Store) -> bool:
        members, domains = self.members, self.domains
        store.spend(4 * len(members))
        for index in range(len(members)):
            domains[index] = shifted(members[index].var.bits, self.shifts[index])
        if self.match() >= 0:
            return False
        loose = self.reaching(~self.taken, self.taken)
        rest = self.taken & ~loose
        if rest and not self.confine(store, self.taken & loose, loose):
            return False
        while rest:
            component = rest & -rest
            if domains[self.owners[lowest(rest)]] != component:
                component = self.reaching(component, self.reached(component, rest))
                if not self.confine(store, component, component):
                    return False
            rest ^= component
        return True

    def match(self) -> i64:
        """Repair the matching and return -1; or else the values that `stuck` and their owners
        share, which are too few."""
        matched = self.matched
        self.taken = 0
        for index in range(len(matched)):
            matched[index] &= self.domains[index]
            self.taken |= matched[index]
        for index in range(len(matched)):
            if not matched[index] and (values := self.augment(index)) >= 0:
                self.stuck = index
                return values
        return -1

    def augment(self, start: i64) -> i64:
        """Match a member by an augmenting path, and return -1; or else the values it reaches."""
        member = start
        seen: i64 = 0
        pending: i64 = 0
        while not self.domains[member] & ~self.taken:
            new = self.domains[member] & ~seen
            seen |= new
            pending |= new
            while new:
                self.parents[lowest(new)] = member
                new &= new - 1
            if not pending:
                return seen
            member = self.owners[lowest(pending)]
            pending &= pending - 1
        free = self.domains[member] & ~self.taken
        value = free & -free
        self.taken |= value
        while value:
            released = self.matched[member]
            self.matched[member] = value
            self.owners[lowest(value)] = member
            value = released
            if value:
                member = self.parents[lowest(value)]
        return -1

    def reached(self, values: i64, among: i64) -> i64:
        pending = values
        while pending and values != among:
            new = self.domains[self.owners[lowest(pending)]] & among & ~values
            values |= new
            pending = pending & (pending - 1) | new
        return values

    def reaching(self, values: i64, among: i64) -> i64:
        """These values, and those `among` some taken ones that lead to them."""
        before: i64 = 0
        while values != before and among & ~values:
            before = values
            for index in range(len(self.matched)):
                values |= self.matched[index] & among & -i64(self.domains[index] & values != 0)
        return values

    def confine(self, store: Store, owned: i64, values: i64) -> bool:
        """Confine the members that are matched to the `owned` values to `values`."""
        for index in range(len(self.matched)):
            lost = self.domains[index] & ~values & -i64(self.matched[index] & owned != 0)
            if lost and not store.keep_bits(
                self.members[index].var, ~shifted(lost, -self.shifts[index])
            ):
                return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        """Suppose the claim false, and cite what confines some members to too few values."""
        members, domains, history = self.members, self.domains, reason.history
        reason.store.spend(8 * len(members))
        for index in range(len(members)):
            x = members[index].var
            bits = (
                ONE << (reason.value - x.base)
                if x is reason.var
                else history.bits_at(x, reason.now)
            )
            domains[index] = shifted(bits, self.shifts[index])
        values = self.match()
        if values < 0:
            return False
        for index in range(len(members)):
            x = members[index].var
            if (index == self.stuck or self.matched[index] & values) and x is not reason.var:
                reason.add_confinement(x, shifted(values, -self.shifts[index]))
        return True
