"""The values that the default search tries first. The starts of tasks are always tried early."""

from librt.random import Random

from csp.engine.atom import Atom
from csp.engine.store import Store
from csp.engine.structure import Structure
from csp.search.branching.value_rules import random_member


def set_first_phases(structure: Structure, hints: list[Atom]) -> None:
    for x in structure.starts:
        x.phase = x.min
    for ordering in structure.orderings:
        ordering.decision.phase = -1  # no solution has shown an order yet
    for hint in hints:
        hint.var.phase = hint.value


def restore_phases(store: Store, structure: Structure, solution: list[int]) -> None:
    for index, value in enumerate(solution):
        store.vars[index].phase = value
    for x in structure.starts:
        x.phase = x.base


def vary_phases(store: Store, structure: Structure, random: Random | None) -> None:
    """Set the phases to random values, or without `random` to the smallest."""
    for x in store.vars:
        if x not in structure.starts:
            x.phase = x.min if random is None else random_member(x, random)
