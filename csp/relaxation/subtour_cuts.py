"""Subtour cuts: among some but not all nodes, a circuit takes fewer arcs than there are nodes
(Dantzig, Fulkerson and Johnson, 1954)."""

from typing import Final

from csp.engine.store import Store
from csp.relaxation.linear_model import Arc
from csp.relaxation.rows import Row, Total

LEAST_EXCESS: Final = 0.02


def subtour_cuts(store: Store, arcs: list[Arc]) -> list[Row]:
    """Merges the two groups of nodes with the most flow between them, again and again, and tests
    each group that comes of it."""
    count = arcs[-1].tail + 1
    flows: list[dict[int, float]] = [{} for _node in range(count)]
    inside = [0.0] * count
    for arc in arcs:
        flow = arc.is_taken.point()
        if flow > 1e-6 and arc.head != arc.tail:
            flow += flows[arc.tail].get(arc.head, 0.0)
            flows[arc.tail][arc.head] = flows[arc.head][arc.tail] = flow
    groups = [[node] for node in range(count)]
    cuts: list[Row] = []
    store.spend(2 * len(arcs) + 10 * count * count)
    for _merge in range(count - 2):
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
        if inside[kept] > len(groups[kept]) - 1 + LEAST_EXCESS:
            store.spend(10 * len(arcs))
            cut = _cut(arcs, set(groups[kept]), count)
            if cut is not None:
                cuts.append(cut)
    return cuts


def _cut(arcs: list[Arc], nodes: set[int], count: int) -> Row | None:
    """The nodes outside give the same cut, so the smaller side is taken."""
    is_small = 2 * len(nodes) <= count
    side = [(node in nodes) == is_small for node in range(count)]
    total = Total()
    for arc in arcs:
        if side[arc.tail] and side[arc.head]:
            total.add(1, arc.is_taken)
    return total.between(None, sum(side) - 1)
