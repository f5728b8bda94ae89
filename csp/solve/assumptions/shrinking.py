"""Makes a conflict smaller by leaving out parts of it, until none can be spared."""

from collections.abc import Callable, Hashable, Sequence
from heapq import heappop, heappush
from itertools import count

from csp.build.rules import Rule
from csp.engine.clock import Clock
from csp.search.loop import Outcome
from csp.tuning import TUNING

# Given the places of some suspects, and a limit on work: whether they can all hold. With EXHAUSTED
# come the places of a smaller conflict than the last.
Probe = Callable[[list[int], float], tuple[Outcome, list[int]]]


class Shrinking:
    """`core` is a conflict at every moment, so a time limit loses nothing.

    Each probe leaves out one *part* of the core. If the rest has a solution, the part is halved,
    down to single rules that are needed. A probe can be far harder than the whole conflict, so each
    has a limit, and the next is always the one that may drop the most rules for its work."""

    def __init__(self, core: list[int]) -> None:
        self.core = core  # places among the rules
        self.queue: list[tuple[float, int, float, list[int]]] = []
        self.numbers = count()  # they break ties in the queue

    def schedule(self, part: list[int], work: float) -> None:
        heappush(self.queue, (work / len(part), next(self.numbers), work, part))

    def run(self, rules: Sequence[Rule], probe: Probe, clock: Clock) -> None:
        # Rules of one kind are often all needless, and without them a proof is easier.
        kinds: dict[Hashable, list[int]] = {}
        for place in self.core:
            clock.check()
            kinds.setdefault(_kind(rules[place]), []).append(place)
        for part in kinds.values():
            self.schedule(part, TUNING.conflicts.first_work)
        while self.queue:
            _, _, work, whole = heappop(self.queue)
            in_core = set(self.core)
            part = [place for place in whole if place in in_core]
            if 2 * len(part) <= len(whole):  # so much of it is gone that its turn comes later
                if part:
                    self.schedule(part, work)
                continue
            outcome, core = probe(sorted(in_core.difference(part)), work)
            if outcome is Outcome.EXHAUSTED:
                self.core = core
                self.schedule(part, work)  # in case some of it is still in the core
            elif len(part) > 1:
                later = work * TUNING.conflicts.growth**0.5 if outcome is Outcome.LIMIT else work
                self.schedule(part[: len(part) // 2], later)
                self.schedule(part[len(part) // 2 :], later)
            elif outcome is Outcome.LIMIT:
                self.schedule(part, work * TUNING.conflicts.growth)


def _kind(rule: Rule) -> Hashable:
    """Rules that one loop has made mostly have the same class and the same number of variables."""
    return type(rule.constraint), len(rule.variables).bit_length()
