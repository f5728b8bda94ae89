"""What a graph's file may hold, in whichever form."""

from collections.abc import Sequence

from problems import files
from problems.coloring.graph import Graph
from problems.files import FileError

MOST_VERTICES = 100_000
MOST_EDGES = 1_000_000
FORMS = (
    "a graph is DIMACS ('p edge VERTICES EDGES', then lines 'e VERTEX VERTEX'), or a plain or CSV "
    "edge list (two vertices to a line, with a weight on every line or on none)"
)


def graph_of(names: Sequence[int | str], edges: list[tuple[int, int, int]]) -> Graph:
    """From each edge's line and two ends. No colouring could satisfy a loop, so it is left out."""
    if len(names) > MOST_VERTICES:
        raise FileError(f"more than the limit of {MOST_VERTICES:,} vertices")
    if len(edges) > 2 * MOST_EDGES:  # a file may list both directions
        raise FileError(f"more than the limit of {MOST_EDGES:,} edges", edges[2 * MOST_EDGES][0])
    if loops := [line for line, a, b in edges if a == b]:
        others = f" ({len(loops):,} in all)" if len(loops) > 1 else ""
        files.warn(loops[0], f"an edge from a vertex to itself is ignored{others}")
    return Graph(len(names), ((a, b) for _, a, b in edges if a != b), names=names)
