"""Shares work among ways of searching, by how well each has been doing lately."""

from enum import Enum
from math import exp
from typing import Final, final

from csp.engine.store import Store
from csp.tuning import TUNING


class News(Enum):
    SOLUTION = "a better solution is in the store"
    BOUND = "the lower bound has risen"
    PROOF = "there is no better solution"


class Member:
    """One way to find a better solution or a better bound."""

    def __init__(self, name: str, can_prove: bool) -> None:
        self.name = name
        self.can_prove: Final = can_prove
        self.is_midway = False  # its round goes on at the next turn, so nobody may come between
        self.least_fraction = 0.0  # of what all members ask for together: its share is never less
        self.credit = 0.0  # the work that it is owed. It starts with a debt if it must prepare.
        self.gains = 0.0  # lately, in units of the objective,
        self.effort = 1.0  # and the work that they took
        self.work = 0.0  # in all its turns,
        self.useful_work = 0.0  # and up to the last in which it found something

    def share(self) -> float:
        """Its share of the work while no member gains anything, or 0 if it has nothing to do.
        Asking changes nothing."""
        raise NotImplementedError

    def promise(self, patience: float) -> float:
        """From 1 down to 0, as its work since it last found something outgrows its work until then.
        A member that has never found anything is at 1/2 after `patience` work."""
        return (patience + self.useful_work) / (patience + self.work)

    def turn(self) -> News | None:
        """Work for a short while, and return what that has found, if anything."""
        raise NotImplementedError


@final
class Portfolio:
    """Each turn goes to the member that is owed the most. Work is counted and not timed, so every
    run takes the same course."""

    def __init__(self, store: Store, members: list[Member]) -> None:
        self.store: Final = store
        self.members: Final = members
        self.current = members[0]
        self.emphasis = 1.0  # a factor on the shares of the members that cannot prove
        self.began = 0  # the store's work when the current turn began
        self.total = TUNING.portfolio.first_total  # the work of all turns
        self.freshness = 0.0  # how many turns have gained lately; it fades like the gains
        self.head_starts: dict[str, float] = {}  # by name: the credit with which a member joins

    def admit(self, members: list[Member]) -> None:
        for member in members:
            member.credit = self.head_starts.get(member.name, member.credit)
            self.members.append(member)

    def choose(self) -> Member:
        self.began = self.store.work()
        if not self.current.is_midway:
            most = -1e300
            for member in self.members:
                if member.credit > most and member.share() > 0:
                    self.current, most = member, member.credit
        return self.current

    def settle(self, found: News | None, gain: float) -> None:
        """Account for the turn of the chosen member. The gain is in units of the objective."""
        work = float(self.store.work() - self.began) + 100  # no turn is free
        self.total += work
        kept = exp(-work / (TUNING.portfolio.memory * self.total))
        for member in self.members:
            member.gains *= kept
            member.effort *= kept
        self.freshness = min(self.freshness * kept + (gain > 0), TUNING.portfolio.most_freshness)
        self.current.gains += gain
        self.current.effort += work
        self.current.credit -= work
        self.current.work += work
        if found is not None:
            self.current.useful_work = self.current.work
        shares = self.shares()
        whole = sum(shares) or 1.0
        for place, member in enumerate(self.members):
            member.credit += work * shares[place] / whole

    def shares(self) -> list[float]:
        """The members' own shares, boosted by what each has lately gained for its work."""
        tuning = TUNING.portfolio
        least_effort = tuning.least_effort * self.total
        rates = [each.gains / (each.effort + least_effort) for each in self.members]
        boost = tuning.boost * min(self.freshness, 1.0) / (max(rates) or 1.0)
        shares = [
            each.share() * (1 + boost * rates[place]) * (1.0 if each.can_prove else self.emphasis)
            for place, each in enumerate(self.members)
        ]
        whole = sum(shares)
        return [max(shares[k], each.least_fraction * whole) for k, each in enumerate(self.members)]
