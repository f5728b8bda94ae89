"""Makes a conflict smaller by leaving out parts of it, until none can be spared."""

from collections import Counter
from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from itertools import count

from csp.build.rules import Rule
from csp.engine.clock import Clock
from csp.expressions.comparison import Comparison
from csp.expressions.expression import Constant
from csp.expressions.values import as_integer
from csp.search.loop import Outcome
from csp.tuning import TUNING

MOST_NAMES = 12  # of kinds of rules

# Given the places of some suspects, and the effort that a `FreshSearch` may make: whether they can
# all hold. With EXHAUSTED come the places of a smaller conflict than the last.
Probe = Callable[[list[int], float], tuple[Outcome, list[int]]]


class Shrinking:
    """`core` is a conflict at every moment, so a time limit loses nothing.

    Each probe leaves out one *part* of the core. If the rest has a solution, the part is split,
    down to single rules that are needed. A probe can be far harder than the whole conflict, so each
    has a limit, and the next is always the one that may drop the most rules for its work."""

    def __init__(self, core: list[int]) -> None:
        self.core = core  # places among the rules
        self.queue: list[tuple[float, int, float, list[int]]] = []
        self.numbers = count()  # they break ties in the queue
        self.misses = 0  # probes that have had a solution, since the core last shrank

    def schedule(self, part: list[int], effort: float) -> None:
        heappush(self.queue, (effort / len(part), next(self.numbers), effort, part))

    def run(self, rules: Sequence[Rule], probe: Probe, clock: Clock) -> None:
        for kind in kinds_of(rules, self.core, clock):
            self.schedule(kind, 1.0)
        while self.queue:
            _, _, effort, whole = heappop(self.queue)
            in_core = set(self.core)
            part = [place for place in whole if place in in_core]
            if 2 * len(part) <= len(whole):  # so much of it is gone that its turn comes later
                if part:
                    self.schedule(part, effort)
                continue
            outcome, core = probe(sorted(in_core.difference(part)), effort)
            if outcome is Outcome.EXHAUSTED:
                self.core, self.misses = core, 0
                self.schedule(part, effort)  # in case some of it is still in the core
                continue
            self.misses += outcome is Outcome.SOLUTION
            growth = TUNING.conflicts.growth if outcome is Outcome.LIMIT else 1.0
            if len(part) > 1:
                # The longer nothing could be left out, the likelier each single rule is needed.
                pieces = min(2 + self.misses // TUNING.conflicts.misses_per_piece, len(part))
                for piece in range(pieces):
                    first, last = len(part) * piece // pieces, len(part) * (piece + 1) // pieces
                    self.schedule(part[first:last], effort * growth**0.5)
            elif outcome is Outcome.LIMIT:
                self.schedule(part, effort * growth)


def kinds_of(rules: Sequence[Rule], places: list[int], clock: Clock) -> list[list[int]]:
    """Sorts rules by the loop that has likely made them. A whole kind is often needless."""
    # A name that many rules share tells their kind. One such as "Ada rests" would split a kind.
    names = {name for name, uses in Counter(rule.name for rule in rules).items() if uses > 1}
    names = names if len(names) <= MOST_NAMES else set()
    kinds: dict[tuple[object, ...], list[tuple[int, int]]] = {}
    for place in places:
        clock.check()
        name, constraint = rule = rules[place]
        symbol, limit = "", None
        if isinstance(constraint, Comparison) and isinstance(side := constraint.scope[1], Constant):
            symbol, limit = constraint.symbol, as_integer(side.value)
        size = len(rule.variables).bit_length()
        kind = (name if name in names else None, type(constraint), symbol, size)
        kinds.setdefault(kind, []).append((limit or 0, place))
    # Within a kind, splitting then separates the rules that have different limits.
    return [[place for _, place in sorted(kind)] for kind in kinds.values()]
