"""Lays out a trace's constraint graph for page/graph.js, with networkx."""

import sys
from collections import defaultdict
from importlib.machinery import PathFinder
from itertools import combinations, pairwise
from typing import Any

from csp.study.trace import Trace

MOST_VARIABLES = 50
MOST_LINES = 600
MOST_IN_RING = 12  # variables
TRIES = 8  # random layouts, of which the one with the fewest crossings is kept
MOST_RETRIED = 60  # nodes; more would take seconds, and are a tangle in any layout


def constraint_graph(trace: Trace, *, is_demanded: bool) -> dict[str, Any]:
    """Its `parts`, and the `places` of the variables and then of the squares. Or a `refusal`.

    Rules on the same one or two variables share a part. Each longer rule is a square of its own.
    """
    shared, squares = defaultdict(list), []
    for place, rule in enumerate(trace.rules):
        if len(rule.variables) > 2:
            squares.append((rule.variables, [place]))
        elif rule.variables:
            shared[tuple(sorted(rule.variables))].append(place)
    count = len(trace.variables)
    lines = sum(len(scope) == 2 for scope in shared) + sum(len(scope) for scope, _ in squares)
    if count > MOST_VARIABLES or lines > MOST_LINES:
        return {
            "refusal": f"This model is too large to draw as a graph. It has {count:,} variables "
            f"and would take {lines:,} lines; the limits are {MOST_VARIABLES} and {MOST_LINES}."
        }
    if not shared and not squares:
        return {"refusal": "This recording lists no rule on a variable, so it has no graph."}
    # In the playground an import starts a download, which can wait until the graph is asked for.
    if not (is_demanded or "networkx" in sys.modules or PathFinder.find_spec("networkx")):
        return {"refusal": "Drawing the graph needs the library networkx.", "needs": "networkx"}

    edges = [(scope[0], scope[1]) for scope in shared if len(scope) == 2]
    pairs = {*edges, *(pair for scope, _ in squares for pair in combinations(sorted(scope), 2))}
    is_ring = 3 < count <= MOST_IN_RING and len(pairs) == count * (count - 1) // 2
    edges += [(x, node) for node, (scope, _) in enumerate(squares, count) for x in scope]
    return {
        "rules": [(rule.text, rule.kind) for rule in trace.rules],
        "parts": [*squares, *shared.items()],
        "places": _places(count + len(squares), edges, count if is_ring else 0),
    }


def _places(nodes: int, edges: list[tuple[int, int]], in_ring: int) -> list[list[float]]:
    """A point in the unit square for each node. The first `in_ring` go round it, clockwise.

    A ring suits variables that all constrain each other: no line then passes behind one of them.
    """
    import networkx as nx
    import numpy as np

    graph = nx.empty_graph(nodes)
    graph.add_edges_from(edges)
    # Springs would push unconnected pieces far apart, so an unseen edge ties each to the next.
    ends = [min(sorted(piece), key=graph.degree) for piece in nx.connected_components(graph)]
    graph.add_edges_from(pairwise(ends))
    if in_ring:
        turn = np.pi / in_ring - np.pi / 2
        ring = nx.shell_layout(graph, [range(in_ring)], rotate=turn)
        layout = nx.spring_layout(graph, k=0.7, pos=ring, fixed=list(ring), seed=0)
        points = np.array([layout[node] for node in graph])
        points[in_ring:] = points[in_ring:].clip(-0.5, 0.5)  # the squares stay inside the ring
        return list(_in_unit_square(points).round(3).tolist())
    candidates: dict[int, Any] = {}  # by their number of crossings
    for seed in range(TRIES if nodes <= MOST_RETRIED else 1):
        layout = nx.spring_layout(graph, iterations=150, seed=seed)
        points = np.array([layout[node] for node in graph])
        if nodes > 1:  # The long axis goes down the page, which has room that way.
            points = points @ np.linalg.eigh(np.cov(points.T)).eigenvectors
        # Springs crowd the middle. Each coordinate's rank would fill the square evenly.
        ranks = points.argsort(axis=0).argsort(axis=0)
        points = (_in_unit_square(points) + _in_unit_square(ranks)) / 2
        candidates.setdefault(_crossings(points, edges), points)
        if 0 in candidates:
            break
    return list(candidates[min(candidates)].round(3).tolist())


def _in_unit_square(points: Any) -> Any:
    low, high = points.min(axis=0), points.max(axis=0)
    return 0.5 + (points - (low + high) / 2) / (high - low).clip(min=1e-3)


def _crossings(points: Any, edges: list[tuple[int, int]]) -> int:
    """Two edges cross if each has the other's ends on opposite sides."""
    flat = points[:, 0] + 1j * points[:, 1]
    tails, heads = [x for x, _ in edges], [y for _, y in edges]
    sides = ((flat - flat[tails, None]) * (flat[heads] - flat[tails]).conj()[:, None]).imag
    separates = sides[:, tails] * sides[:, heads] < -1e-12
    return int((separates & separates.T).sum()) // 2
