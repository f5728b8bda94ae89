"""Finds long chains of sums and extrema, such as the stock of each of thousands of periods.

Each choice moves the bounds of all later links a little, so a descent would take quadratic time and
memory. The store therefore *damps* some of the links; see `Store._damped_events`.
"""

from typing import Final

from csp.engine.atom import Relation
from csp.engine.store import NARROW
from csp.flat.flat_var import FlatVar
from csp.flat.items import Function, Item, Linear
from csp.tuning import TUNING

MOST_OPERANDS: Final = 6  # wide variables of one link
MOST_USES: Final = 8  # a variable in more links, such as a common limit, is beside the chain


def links_to_damp(items: list[Item]) -> list[FlatVar]:
    """Every so many layers of a breadth-first search, if that goes on for long."""
    shortest: int = TUNING.chains.shortest
    if len(items) < shortest:
        return []
    links_of = links_by_variable(items)
    found: list[FlatVar] = []
    for start in list(links_of):
        layers: list[list[FlatVar]] = []
        reached = [start]
        while reached:
            layer, reached = reached, []
            layers.append([])
            for x in layer:
                links = links_of.pop(x, [])
                if 1 < len(links) <= MOST_USES:
                    layers[-1].append(x)
                    reached += [y for link in links for y in link]
        if len(layers) >= shortest:
            found += [x for layer in layers[:: TUNING.chains.spacing] for x in layer]
    return found


def links_by_variable(items: list[Item]) -> dict[FlatVar, list[list[FlatVar]]]:
    """A link is the wide variables of one item."""
    links_of: dict[FlatVar, list[list[FlatVar]]] = {}
    for item in items:
        is_sum = isinstance(item, Linear) and item.relation != Relation.NE
        is_extremum = isinstance(item, Function) and item.name in ("max", "min", "abs")
        if is_sum or is_extremum:
            link = [x.root() for x in item.variables if x.root().high - x.root().low >= NARROW]
            if 1 < len(link) <= MOST_OPERANDS:
                for x in link:
                    links_of.setdefault(x, []).append(link)
    return links_of
