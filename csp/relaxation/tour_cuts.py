"""Cuts that say how often a circuit must enter a set of nodes."""

from typing import Final

from csp.engine.store import Store
from csp.relaxation.algebra import LpRow
from csp.relaxation.tour import DimensionLimits, TourArcs
from csp.tuning import TUNING

tuning: Final = TUNING.cuts


def tour_cuts(store: Store, tour: TourArcs) -> list[LpRow]:
    flows = tour.flows(store)
    wanted: dict[frozenset[int], int] = {}
    for dimension in tour.dimensions:
        for seed in dimension.lows:
            _grow(store, dimension, flows, seed, wanted)
    for nodes in _subtours(store, flows):
        wanted.setdefault(nodes, 1)
    cuts = [tour.cut(store, set(nodes), visits) for nodes, visits in wanted.items()]
    return [cut for cut in cuts if cut is not None]


def _subtours(store: Store, flows: list[dict[int, float]]) -> list[frozenset[int]]:
    """Sets that are entered less than once (Dantzig, Fulkerson and Johnson, 1954). It merges the
    two groups of nodes with the most flow between them, again and again, and tests each result."""
    count = len(flows)
    groups, inside = [[node] for node in range(count)], [0.0] * count
    found: list[frozenset[int]] = []
    for _merge in range(count - 2):
        store.spend(6 * count)
        heaviest, kept, merged = 0.0, 0, 0
        for node in range(count):
            for other, flow in flows[node].items():
                if flow > heaviest:
                    heaviest, kept, merged = flow, node, other
        if not heaviest:
            break
        groups[kept] += groups[merged]
        inside[kept] += inside[merged] + flows[kept].pop(merged)
        for other, flow in flows[merged].items():
            if other != kept:
                del flows[other][merged]
                flows[kept][other] = flows[other][kept] = flows[kept].get(other, 0.0) + flow
        flows[merged] = {}
        if inside[kept] > len(groups[kept]) - 1 + tuning.least_tour_excess:
            found.append(frozenset(groups[kept]))
    return found


def _grow(
    store: Store,
    dimension: DimensionLimits,
    flows: list[dict[int, float]],
    seed: int,
    wanted: dict[frozenset[int], int],
) -> None:
    """Add the best connected node to a set until it needs more visits than it gets: by its demand
    (Laporte and Nobert, 1983), or as no one order fits its bounds (Kohl and others, 1999)."""
    nodes: list[int] = []
    inside, demand = 0.0, 0
    nearby = {seed: 0.0}
    while nearby:
        store.spend(30 + 3 * len(nearby) + len(nodes))
        node, heaviest = seed, -1.0
        for other, flow in nearby.items():
            if flow > heaviest:
                node, heaviest = other, flow
        nodes.append(node)
        inside += nearby.pop(node)
        demand += dimension.demands[node]
        for other, flow in flows[node].items():
            if other in dimension.lows and other not in nodes:
                nearby[other] = nearby.get(other, 0.0) + flow
        got, needed = (
            len(nodes) - inside + tuning.least_tour_excess,
            -(-demand // dimension.capacity),
        )
        is_tight = needed < 2 and got < 2 and 2 < len(nodes) <= tuning.most_ordered
        if is_tight and not dimension.may_be_one_path(store, nodes):
            needed = 2
        if got < float(needed):
            wanted[frozenset(nodes)] = max(needed, wanted.get(frozenset(nodes), 0))
            return
