"""Graphs, and greedy lower and upper bounds on the chromatic number."""

from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from itertools import count

from csp._override import override

CLIQUE_EFFORT = 2_000_000  # set members looked at before the search settles for what it has


class Graph:
    """The vertices `0..size - 1` and the edges between them. A repeated edge counts once.

    `names[v]` is what a file calls vertex v.
    """

    def __init__(
        self, size: int, edges: Iterable[Sequence[int]], *, names: Sequence[int | str] | None = None
    ) -> None:
        if size < 0:
            raise ValueError(f"a graph has at least 0 vertices, not {size}")
        self.size = size
        self.names = range(size) if names is None else names
        if len(self.names) != size:
            raise ValueError(f"{size} vertices need as many names, not {len(self.names)}")
        self.edges = sorted({(min(a, b), max(a, b)) for a, b in edges})
        self.neighbors: list[set[int]] = [set() for _ in range(size)]
        for a, b in self.edges:
            if not 0 <= a < b < size:
                raise ValueError(f"an edge joins two vertices from 0 to {size - 1}, not {a}, {b}")
            self.neighbors[a].add(b)
            self.neighbors[b].add(a)

    @override
    def __repr__(self) -> str:
        return f"<Graph: {self.size} vertices, {len(self.edges)} edges>"


def large_clique(graph: Graph) -> list[int]:
    """A clique, grown greedily from each vertex of high degree in turn."""
    neighbors = graph.neighbors
    best: list[int] = []
    effort = 0
    for first in sorted(range(graph.size), key=lambda v: -len(neighbors[v])):
        if len(neighbors[first]) < len(best) or effort > CLIQUE_EFFORT:
            break
        clique, candidates = [first], neighbors[first]
        while len(clique) + len(candidates) > len(best) and candidates:
            if effort > CLIQUE_EFFORT:
                clique.append(min(candidates))
            else:
                effort += sum(min(len(candidates), len(neighbors[v])) for v in candidates)
                clique.append(max((len(candidates & neighbors[v]), v) for v in candidates)[1])
            candidates = candidates & neighbors[clique[-1]]
        best = max(best, clique, key=len)
    return best


def greedy_colors(graph: Graph, clique: Sequence[int]) -> list[int]:
    """Brélaz's DSATUR: next is the vertex that sees most colours. `clique[i]` gets colour i."""
    colors = [-1] * graph.size
    seen: list[set[int]] = [set() for _ in colors]
    waiting = [(0, -len(around), v) for v, around in enumerate(graph.neighbors)]
    heapify(waiting)

    def paint(vertex: int) -> None:
        colors[vertex] = color = next(c for c in count() if c not in seen[vertex])
        for v in graph.neighbors[vertex]:
            if colors[v] < 0 and color not in seen[v]:
                seen[v].add(color)
                heappush(waiting, (-len(seen[v]), -len(graph.neighbors[v]), v))

    for vertex in clique:
        paint(vertex)
    while waiting:
        if colors[vertex := heappop(waiting)[2]] < 0:
            paint(vertex)
    return colors
