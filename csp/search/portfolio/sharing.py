"""Shares work among ways of searching, by how well each has been doing lately."""

from math import exp
from typing import Final, final

from csp.engine.store import Store

BOOST: Final = 8.0  # on the share of the member that gains most for its work
MEMORY: Final = 0.2  # of all the work so far: over so much, a gain fades to about a third


class Member:
    """One way to find a better solution or a better bound."""

    def __init__(self, name: str, can_prove: bool) -> None:
        self.name = name
        self.can_prove: Final = can_prove
        self.is_midway = False  # its round goes on at the next turn, so nobody may come between
        self.credit = 0.0  # the work that it is owed. It starts with a debt if it must prepare.
        self.gains = 0.0
        self.effort = 1.0

    def promise(self) -> float:
        """Its share while nobody gains anything; 0 if it has nothing to do."""
        raise NotImplementedError

    def turn(self) -> bool:
        """Work for a short while. Returns whether that left a better solution in the store."""
        raise NotImplementedError


@final
class Portfolio:
    """Each turn goes to the member that is owed the most. Work is counted and not timed, so every
    run takes the same course."""

    def __init__(self, store: Store, members: list[Member]) -> None:
        self.store: Final = store
        self.members: Final = members
        self.current = members[0]
        self.emphasis = 1.0  # on the members that cannot prove; workers differ in it
        self.began = 0
        self.total = 1e6
        self.freshness = 0.0  # the number of recent gains

    def choose(self) -> Member:
        self.began = self.store.work()
        if not self.current.is_midway:
            most = -1e300
            for member in self.members:
                if member.credit > most and member.promise() > 0:
                    self.current, most = member, member.credit
        return self.current

    def settle(self, gain: float) -> None:
        """Account for the turn of the chosen member. The gain is in units of the objective."""
        work = float(self.store.work() - self.began) + 100
        self.total += work
        kept = exp(-work / (MEMORY * self.total))
        for member in self.members:
            member.gains *= kept
            member.effort *= kept
        self.freshness = self.freshness * kept + min(gain, 1.0)
        self.current.gains += gain
        self.current.effort += work
        self.current.credit -= work
        shares = self.shares()
        whole = sum(shares) or 1.0
        for place, member in enumerate(self.members):
            member.credit += work * shares[place] / whole

    def shares(self) -> list[float]:
        rates = [each.gains / (each.effort + 0.01 * self.total) for each in self.members]
        boost = BOOST * min(self.freshness, 1.0) / (max(rates) or 1.0)
        return [
            each.promise() * (1 + boost * rates[place]) * (1.0 if each.can_prove else self.emphasis)
            for place, each in enumerate(self.members)
        ]
