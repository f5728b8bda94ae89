"""Ways to choose the part of a solution that a neighbourhood sets free."""

from typing import Final, final

from librt.random import Random

from csp._override import override
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.structure import Lookup, Structure, Tour
from csp.tuning import TUNING


class Freeing:
    """Variables at random. The subclasses choose ones that belong together."""

    def __init__(self, name: str, variables: list[IntVar], random: Random) -> None:
        self.name: Final = name
        self.variables: Final = variables
        self.random: Final = random

    def choose(self, size: int, best: list[int]) -> set[IntVar]:
        return self.filled(set(), size)

    def filled(self, freed: set[IntVar], size: int) -> set[IntVar]:
        while len(freed) < size:
            freed.add(self.variables[self.random.randrange(len(self.variables))])
        return freed

    def stretch(self, variables: list[IntVar], size: int) -> set[IntVar]:
        """One run of consecutive variables, or a few, so that distant parts can swap values."""
        freed: set[IntVar] = set()
        runs: int = self.random.randint(1, TUNING.neighbourhoods.most_runs)
        for run in range(runs):
            length = (size + run) // runs
            first: int = self.random.randint(0, len(variables) - length)
            freed.update(variables[first : first + length])
        return freed


@final
class Consecutive(Freeing):
    """Runs of variables, in the order in which they were declared."""

    @override
    def choose(self, size: int, best: list[int]) -> set[IntVar]:
        return self.stretch(self.variables, size)


@final
class SimilarValues(Freeing):
    """Variables with similar values, such as the items of a few bins or the tasks in a window."""

    @override
    def choose(self, size: int, best: list[int]) -> set[IntVar]:
        return self.stretch(sorted(self.variables, key=lambda x: best[x.index]), size)


@final
class Connected(Freeing):
    """Whole constraints, each of which shares a variable with one before it."""

    def __init__(self, variables: list[IntVar], random: Random, store: Store) -> None:
        super().__init__("constraint graph", variables, random)
        self.store: Final = store
        self.eligible: Final = set(variables)
        self.scopes: Final[dict[IntVar, list[list[IntVar]]]] = {}  # of each variable's constraints
        for slot in store.slots:
            store.spend(5 * len(slot.scope))
            scope = [] if slot.is_learned else slot.propagator._engine_variables()
            if len(scope) > 1:
                for x in scope:
                    self.scopes.setdefault(x, []).append(scope)

    @override
    def choose(self, size: int, best: list[int]) -> set[IntVar]:
        reached = list(self.filled(set(), 1))
        seen, freed = set(reached), set(reached)
        for _step in range(TUNING.neighbourhoods.graph_steps * size):
            scopes = self.scopes.get(reached[self.random.randrange(len(reached))])
            if not scopes or len(freed) >= size:
                continue
            scope = scopes[self.random.randrange(len(scopes))]
            first: int = self.random.randrange(len(scope))
            # A constraint that is too long to free whole says little about any two variables.
            length = len(scope) if len(scope) <= size else 1
            self.store.spend(10 + 5 * length)
            for place in range(first - length, first):
                x = scope[place]
                if x not in seen and len(freed) < size:
                    seen.add(x)
                    reached.append(x)
                    if x in self.eligible:
                        freed.add(x)
        return self.filled(freed, size)


@final
class NearbyStops(Freeing):
    """The arcs into and out of the stops that are cheapest to reach from one or two random stops.
    The rest of each route keeps its order."""

    def __init__(self, tour: Tour, structure: Structure, random: Random) -> None:
        successors = tour.successors
        super().__init__("route", list(dict.fromkeys([each.var for each in successors])), random)
        self.successors: Final = successors
        self.costs: Final = {each.index: each for each in structure.of(Lookup)[::-1]}

    @override
    def choose(self, size: int, best: list[int]) -> set[IntVar]:
        successors = self.successors
        before = {best[each.var.index] + int(each.offset): each.var for each in successors}
        freed: set[IntVar] = set()
        for goal in [size // 2, size] if self.random.randrange(2) else [size]:
            for node in self.by_distance(self.random.randrange(len(successors))):
                if len(freed) < goal and node in before:
                    freed.update([successors[node].var, before[node]])
        return self.filled(freed, size)

    def by_distance(self, node: int) -> list[int]:
        own = self.successors[node]
        costs = self.costs.get(own.var)
        return [node] if costs is None else [node, *[v + own.offset for v in costs.ranking]]
