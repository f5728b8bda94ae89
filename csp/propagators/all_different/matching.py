"""Domain-consistent all-different, by matching (Régin, 1994)."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.propagators.all_different.hall_sets import explain_hall_set

UNMATCHED: Final[i64] = -(1 << 61) - 1


@final
class Matching(Propagator):
    """Gives each open member a value of its own, then removes the values that no swap can reach.

    The graph is over members, so huge domains cost nothing extra: i points to j if it could take
    j's value. A member that has a spare value points to an extra node, which points to all. The
    value of j stays with i only if they share a strongly connected component. Values of fixed
    members are left to `ValueTaken`.
    """

    def __init__(self, members: list[Shifted], exempt: i64, wake_on: i64) -> None:
        super().__init__([each.var for each in members], wake_on=wake_on, priority=Priority.SLOW)
        self.members: Final = vec[Shifted](members)  # those in the graph come first
        self.exempt: Final = exempt
        self.size: i64 = 0
        zeros = [0] * (len(members) + 1)
        self.matched: Final = vec[i64]([UNMATCHED] * len(members))
        self.has_spare: Final = vec[bool]([False] * len(members))
        self.visited: Final = vec[i64](zeros)  # the order in which Tarjan's search found each
        self.lowest: Final = vec[i64](zeros)
        self.component: Final = vec[i64](zeros)
        self.parent: Final = vec[i64](zeros)
        self.cursor: Final = vec[i64](zeros)
        self.pending: Final = vec[i64](zeros)

    @override
    def propagate(self, store: Store) -> bool:
        members, matched = self.members, self.matched
        self.gather()
        size = self.size
        for i in range(size):
            if matched[i] == UNMATCHED and not self.augment(store, i):
                return False
        for i in range(size):
            store.spend(3 * size)
            self.has_spare[i] = self.can_spare(i)
        self.find_components(store)
        for i in range(len(members)):
            member = members[i]
            if i < size or not member.var.is_fixed():
                store.spend(size)
                own = self.component[min(i, size)]
                for j in range(size):
                    value = matched[j] - member.offset
                    if self.component[j] != own and not store.remove(member.var, value):
                        return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        return explain_hall_set(reason, list(self.members), self.exempt)

    def gather(self) -> None:
        """Bring the members that need a value to the front, with the matches that still stand."""
        members, matched = self.members, self.matched
        self.size = 0
        for i in range(len(members)):
            member, value = members[i], matched[i]
            matched[i] = UNMATCHED
            if not member.var.is_fixed() and not member.contains(self.exempt):
                members[i] = members[self.size]
                members[self.size] = member
                matched[self.size] = value if member.contains(value) else UNMATCHED
                self.size += 1

    def can_spare(self, i: i64) -> bool:
        member = self.members[i]
        spare = member.var.size_up_to(self.size)
        for j in range(self.size):
            spare -= i64(member.contains(self.matched[j]))
        return spare > 0

    def augment(self, store: Store, start: i64) -> bool:
        """Match `start` by an augmenting path: each member on it takes the next one's value,
        and the last takes a free one."""
        matched, queue = self.matched, self.pending
        for j in range(self.size):
            self.parent[j] = -1
        queue[0] = self.parent[start] = start
        head: i64 = 0
        tail: i64 = 1
        while head < tail:
            i = queue[head]
            head += 1
            store.spend(2 * self.size)
            value = self.free_value(store, i) if self.can_spare(i) else UNMATCHED
            if value != UNMATCHED:
                while value != UNMATCHED:
                    released = matched[i]
                    matched[i] = value
                    value, i = released, self.parent[i]
                return True
            for j in range(self.size):
                if self.parent[j] < 0 and self.members[i].contains(matched[j]):
                    self.parent[j] = i
                    queue[tail] = j
                    tail += 1
        return False

    def free_value(self, store: Store, i: i64) -> i64:
        member = self.members[i]
        value = member.min()
        while value <= member.max():
            store.spend(self.size)
            if value not in self.matched:
                return value
            value = member.after(value)
        return UNMATCHED

    def points_to(self, i: i64, j: i64) -> bool:
        if i == self.size:
            return True
        return self.has_spare[i] if j == self.size else self.members[i].contains(self.matched[j])

    def find_components(self, store: Store) -> None:
        """Tarjan's algorithm without recursion, from the extra node, which reaches all."""
        size, visited, lowest, component = self.size, self.visited, self.lowest, self.component
        for j in range(size + 1):
            visited[j] = self.cursor[j] = 0
            component[j] = -1
        clock: i64 = 0
        stacked: i64 = 0
        i = size
        self.parent[size] = -1
        while i >= 0:
            if not visited[i]:
                store.spend(size)
                clock += 1
                visited[i] = lowest[i] = clock
                self.pending[stacked] = i
                stacked += 1
            j = self.cursor[i]
            while j <= size:
                if component[j] < 0 and self.points_to(i, j):
                    if not visited[j]:
                        break
                    lowest[i] = min(lowest[i], lowest[j])
                j += 1
            self.cursor[i] = j
            if j <= size:
                self.parent[j] = i
                i = j
                continue
            while lowest[i] == visited[i] and component[i] < 0:
                stacked -= 1
                component[self.pending[stacked]] = i
            i = self.parent[i]
