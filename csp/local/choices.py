"""Finds the Booleans of which at most one is true, so that they can move as one variable."""

from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Item, Linear

NONE: Final = -1  # the value of a choice that has no true literal
MIXED: Final = -2  # marks an item whose Booleans stand for different values


@final
class Choice:
    """One decision in place of a *one-hot* encoding. Each Boolean stands for one of its values."""

    def __init__(self, item: Linear) -> None:
        self.item: Final = item
        self.values: Final[dict[FlatVar, int]] = {}

    def members(self) -> list[int]:
        return sorted([*self.values.values()] + [NONE] * (self.item.relation == Relation.LE))


def find_choices(items: list[Item], taken: set[FlatVar], store: Store) -> list[Choice]:
    """Choices that share no root, with each other or with those `taken`."""
    choices: list[Choice] = []
    taken = set(taken)
    candidates = [item for item in items if isinstance(item, Linear) and counts_to_one(item)]
    for item in sorted(candidates, key=preference):
        store.spend(20 * len(item.variables))
        if taken.isdisjoint(item.variables):
            taken.update(item.variables)
            choices.append(Choice(item))
    if choices:
        number_values(choices, items, store)
    return choices


def counts_to_one(item: Linear) -> bool:
    sign = 1 if item.relation == Relation.LE else item.total
    is_plain = item.condition is None and item.relation != Relation.NE and abs(sign) == 1
    return (
        is_plain
        and len(item.variables) > 2
        and item.total == sign
        and all(weight == sign for weight in item.weights)
        and all(x.is_zero_one() for x in item.variables)
    )


def preference(item: Linear) -> list[int]:
    """Equations first, and then Booleans that were made together."""
    indexes = [x.index for x in item.variables]
    return [int(item.relation != Relation.EQ), (max(indexes) - min(indexes)) // (len(indexes) - 1)]


def number_values(choices: list[Choice], items: list[Item], store: Store) -> None:
    """Booleans that one sum counts get the same value, so that swapping values keeps that sum."""
    counters: dict[FlatVar, list[Item]] = {x: [] for each in choices for x in each.item.variables}
    for item in sorted(items, key=lambda each: -len(each.variables)):
        store.spend(10 * len(item.variables))
        if isinstance(item, Linear | AnyOf) and len(item.variables) > 2:
            for x in item.variables:
                if x.root() in counters:
                    counters[x.root()].append(item)
    counted: dict[Item, int] = {}  # the value that each item counts
    for choice in sorted(choices, key=lambda each: -len(each.item.variables)):
        roots = choice.item.variables
        used: set[int] = set()
        for x in roots:
            store.spend(20 * len(counters[x]))
            for item in counters[x]:
                value = counted.get(item, MIXED)
                if value != MIXED and value not in used and x not in choice.values:
                    choice.values[x] = value
                    used.add(value)
        spare = [value for value in range(len(roots) - 1, -1, -1) if value not in used]
        for x in roots:
            if x not in choice.values:
                choice.values[x] = spare.pop()
            for item in counters[x]:
                if counted.setdefault(item, choice.values[x]) != choice.values[x]:
                    counted[item] = MIXED
