"""The store of a textbook's search, which also knows which variables are assigned."""

from collections.abc import Iterable
from typing import Any

from csp.build.built import Built
from csp.engine.cells import Cell
from csp.engine.clock import Clock
from csp.study.course.network import Network, Relation, Values


class Assignment:
    """To the engine, a variable with one value left is fixed. To the textbooks it is *assigned*
    only once the search has chosen that value.

    A set of choices is an integer, with bit d for the choice at depth d.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self.relations = network.relations(network.parts)
        self.built = Built.unconstrained(network.variables, Clock())
        self.store, self.vars = self.built.store, self.built.declared
        self.encode = self.built.codes.encode
        shared = {id(values): values for values in network.domains}
        codes = {key: self.built.codes.encode_domain(values) for key, values in shared.items()}
        self.codes = [codes[id(values)] for values in network.domains]
        self.relations_of: list[list[Relation]] = [[] for _ in self.vars]
        for relation in self.relations:
            for x in relation.scope:
                self.relations_of[x].append(relation)
        self.depths = [Cell(0) for _ in self.vars]  # of the choice that assigned each; 0 if none
        self.pruned_by = [Cell(0) for _ in self.vars]  # the choices that have cost each a value
        self.values: list[Any] = [None] * len(self.vars)  # meaningful only while it is assigned

    def assign(self, x: int, value: Any) -> None:
        self.store.set(self.depths[x], self.store.depth())
        self.values[x] = value

    def unassigned(self, scope: Iterable[int]) -> list[int]:
        return [x for x in scope if not self.depths[x].value]

    def domain(self, x: int) -> Values:
        """The values that are left, in the order in which they were declared."""
        is_left = self.vars[x].contains
        pairs = zip(self.network.domains[x], self.codes[x], strict=True)
        return tuple(value for value, code in pairs if is_left(code))

    def values_of(self, relation: Relation) -> Values:
        return tuple(self.values[x] for x in relation.scope)

    def rejected(self, relation: Relation, x: int, candidates: Values) -> list[Any]:
        """The values of `x` that a relation rules out, given those of its other variables."""
        self.store.spend(20 * len(candidates))
        values, place = self.values_of(relation), relation.scope.index(x)
        before, after = values[:place], values[place + 1 :]
        return [value for value in candidates if not relation.allows((*before, value, *after))]

    def culprits(self, scope: Iterable[int]) -> int:
        """The choices that have made these variables' domains what they are."""
        choices = 0
        for x in scope:
            depth = self.depths[x].value
            choices |= 1 << depth if depth else self.pruned_by[x].value
        return choices

    def prune(self, x: int, values: list[Any], relation: Relation) -> bool:
        """Remove values that a relation rules out. False if none would be left."""
        if values:
            others = self.culprits(y for y in relation.scope if y != x)
            self.store.set(self.pruned_by[x], self.pruned_by[x].value | others)
        return all(self.store.remove(self.vars[x], self.encode(value)) for value in values)
