"""Graphs, and greedy lower and upper bounds on the chromatic number."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from heapq import heapify, heappop, heappush
from itertools import count, pairwise

from csp._override import override
from problems.deadline import Deadline

CLIQUE_EFFORT = 2_000_000  # the search for a clique stops after looking at this many vertices
SURE_EFFORT = 100_000  # each greedy search looks at this many, even after the time limit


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
        self.neighbors = _neighbors(size, edges)

    @cached_property
    def edges(self) -> list[tuple[int, int]]:
        """In order, each with its lower vertex first."""
        return [(a, b) for a, around in enumerate(self.neighbors) for b in sorted(around) if a < b]

    @override
    def __repr__(self) -> str:
        return f"<Graph: {self.size} vertices, {len(self.edges)} edges>"


def _neighbors(size: int, edges: Iterable[Sequence[int]]) -> list[set[int]]:
    """Each vertex's neighbours. Sorting the edges first keeps the CPU's cache warm, which is
    several times quicker than adding them in the order given.
    """
    import numpy as np

    pairs = edges if isinstance(edges, np.ndarray) else np.array([(a, b) for a, b in edges])
    a, b = pairs.T if len(pairs) else np.zeros((2, 0), int)
    is_wrong = (a == b) | (a < 0) | (b < 0) | (a >= size) | (b >= size)
    if is_wrong.any() or a.dtype.kind not in "iu":
        first, second = pairs[is_wrong.argmax()]
        raise ValueError(f"an edge joins two vertices from 0 to {size - 1}, not {first}, {second}")
    a, b = a.astype(np.int64), b.astype(np.int64)
    arcs = np.sort(np.concatenate([a * size + b, b * size + a]))
    starts, heads = np.searchsorted(arcs, size * np.arange(size + 1)), arcs % size
    return [set(heads[start:end].tolist()) for start, end in pairwise(starts.tolist())]


def large_clique(graph: Graph, deadline: Deadline) -> list[int]:
    """A clique, grown greedily from each vertex of high degree in turn."""
    neighbors = graph.neighbors
    best: list[int] = []
    effort = 0
    for first in _by_degree(graph):
        if len(neighbors[first]) < len(best) or effort > CLIQUE_EFFORT:
            break
        if effort > SURE_EFFORT and deadline.has_passed():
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


def greedy_colors(graph: Graph, clique: Sequence[int], deadline: Deadline) -> list[int]:
    """Brélaz's DSATUR: next is the vertex that sees most colours. `clique[i]` gets colour i.

    Once the time is up, the other vertices go by their degree alone, which is much quicker.
    """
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
    effort = 0
    while waiting and (effort < SURE_EFFORT or not deadline.has_passed()):
        if colors[vertex := heappop(waiting)[2]] < 0:
            paint(vertex)
            effort += len(graph.neighbors[vertex])
    for vertex in _by_degree(graph):
        if colors[vertex] < 0:
            taken = {colors[v] for v in graph.neighbors[vertex]}
            colors[vertex] = next(c for c in count() if c not in taken)
    return colors


def _by_degree(graph: Graph) -> list[int]:
    return sorted(range(graph.size), key=lambda v: -len(graph.neighbors[v]))
