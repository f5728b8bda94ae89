"""Finds the neighbourhoods that suit a program."""

from collections.abc import Callable

from csp.engine.store import Store
from csp.flat.program import Program
from csp.local.neighbourhood import Neighbourhood
from csp.local.sequences.recognition import calls, descriptions, find_permutations
from csp.local.sequences.tour_finder import find_tours
from csp.tuning import TUNING


def find_planned_tours(program: Program, store: Store) -> list[Neighbourhood]:
    if not descriptions(program, "plan"):
        return []
    from csp.local.sequences.reading import read_tours  # which imports NumPy

    return read_tours(program, store)


# Each counts its work with `store.spend`. Where two want one variable, the earlier gets it.
FINDERS: list[Callable[[Program, Store], list[Neighbourhood]]] = [
    find_planned_tours,
    find_tours,
    find_permutations,
]


def find_neighbourhoods(program: Program, store: Store) -> list[Neighbourhood]:
    found, taken = [], set[int]()
    for finder in FINDERS:
        for neighbourhood in finder(program, store):
            wanted = {x.root().index for x in neighbourhood.owned if not x.is_fixed()}
            if taken.isdisjoint(wanted):
                taken |= wanted
                found.append(neighbourhood)
    return found


def may_have_sequence(program: Program) -> bool:
    """A quick guess, from the global constraints alone."""
    orders = calls(program, "all different") + calls(program, "inverse")
    is_order = 0 < len(orders) <= TUNING.sequences.most_permutations
    return is_order or bool(calls(program, "circuit") + calls(program, "routes"))
