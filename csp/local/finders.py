"""Finds the neighbourhoods that suit a program."""

from collections.abc import Callable

from csp.engine.store import Store
from csp.flat.program import Program
from csp.local.neighbourhood import Neighbourhood

# Each counts its work with `store.spend`. Where two want one variable, the earlier gets it.
FINDERS: list[Callable[[Program, Store], list[Neighbourhood]]] = []


def find_neighbourhoods(program: Program, store: Store) -> list[Neighbourhood]:
    found, taken = [], set[int]()
    for finder in FINDERS:
        for neighbourhood in finder(program, store):
            wanted = {x.root().index for x in neighbourhood.owned if not x.is_fixed()}
            if taken.isdisjoint(wanted):
                taken |= wanted
                found.append(neighbourhood)
    return found
