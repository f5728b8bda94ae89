"""Large-neighbourhood search (Shaw, 1998): keep most of the best solution, and search the rest."""

from typing import Final, final

from librt.random import Random

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.structure import Structure

KINDS: Final = 4


@final
class Neighbourhoods:
    """Four ways to choose the variables to set free. Each adapts how many it frees, so that about
    half of its neighbourhoods are searched to the end within their failure limit."""

    def __init__(self, store: Store, structure: Structure, random: Random) -> None:
        self.store: Final = store
        self.variables: Final = structure.decisions
        self.starts: Final = structure.starts
        self.orderings: Final = structure.orderings
        self.ordered: Final = {x for each in self.orderings for x in (each.first, each.second)}
        self.random: Final = random
        self.shares: Final = [min(0.2, 30 / (len(self.variables) + 1))] * KINDS
        self.kind = 0
        self.scopes: Final[dict[IntVar, list[list[IntVar]]]] = {}  # the scopes that hold a variable

    def keep(self, best: list[int]) -> list[Atom]:
        """What the next round keeps of the best solution, whose values are given by index."""
        self.kind = self.random.randrange(KINDS)
        size = min(int(self.shares[self.kind] * len(self.variables)) + 2, len(self.variables))
        freed = self.choose(size, best)
        kept = [
            Atom(each.decision, Relation.EQ, best[each.decision.index])
            for each in self.orderings
            if each.first not in freed and each.second not in freed
        ]
        for x in self.variables:
            if x not in freed and x not in self.ordered:
                # A schedule improves only if the tasks that stay may still move earlier.
                kept.append(
                    Atom(x, Relation.LE if x in self.starts else Relation.EQ, best[x.index])
                )
        self.store.spend(len(kept))
        return kept

    def adapt(self, searched_to_the_end: bool) -> None:
        share = self.shares[self.kind] * (1.1 if searched_to_the_end else 0.9)
        self.shares[self.kind] = min(max(share, 1 / (len(self.variables) + 1)), 1.0)

    def choose(self, size: int, best: list[int]) -> set[IntVar]:
        if self.kind == 0:
            return self.scattered(set(), size)
        if self.kind == 1:
            return self.stretch(self.variables, size)
        if self.kind == 2:
            return self.stretch(sorted(self.variables, key=lambda x: best[x.index]), size)
        return self.scattered(self.connected(size), size)

    def scattered(self, freed: set[IntVar], size: int) -> set[IntVar]:
        while len(freed) < size:
            freed.add(self.variables[self.random.randrange(len(self.variables))])
        return freed

    def stretch(self, variables: list[IntVar], size: int) -> set[IntVar]:
        """One run of consecutive variables, or two, so that distant parts can swap values."""
        freed: set[IntVar] = set()
        for length in (size // 2, size - size // 2) if self.random.randrange(2) else (size, 0):
            first: int = self.random.randint(0, len(variables) - length)
            freed.update(variables[first : first + length])
        return freed

    def connected(self, size: int) -> set[IntVar]:
        """The variables that short random walks through the constraints come to."""
        eligible = set(self.variables)
        reached = list(self.scattered(set(), min(size, 1)))
        freed = set(reached)
        for _step in range(20 * size):
            if len(freed) == size:
                break
            x = reached[self.random.randrange(len(reached))]
            for _hop in range(5):
                x = self.neighbour(x)
                if x in eligible and x not in freed:
                    freed.add(x)
                    reached.append(x)
                    break
        return freed

    def neighbour(self, x: IntVar) -> IntVar:
        if not self.scopes:
            for slot in self.store.slots:
                self.store.spend(5 * len(slot.scope))
                for each in slot.scope:
                    self.scopes.setdefault(each, []).append(slot.scope)
        scopes = self.scopes.setdefault(x, [[x]])
        scope = scopes[self.random.randrange(len(scopes))]
        return scope[self.random.randrange(len(scope))]
