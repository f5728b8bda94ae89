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


def graph_of(names: Sequence[int | str], lines: list[int], ends: list[int]) -> Graph:
    """The graph. `lines` has each edge's line number, and `ends` has its two vertices in turn.

    No colouring could satisfy a loop, so it is left out.
    """
    import numpy as np

    if len(names) > MOST_VERTICES:
        raise FileError(f"more than the limit of {MOST_VERTICES:,} vertices")
    if len(lines) > 2 * MOST_EDGES:  # a file may list both directions
        raise FileError(f"more than the limit of {MOST_EDGES:,} edges", lines[2 * MOST_EDGES])
    edges = np.array(ends, int).reshape(-1, 2)
    is_loop = edges[:, 0] == edges[:, 1]
    if loops := int(is_loop.sum()):
        others = f" ({loops:,} in all)" if loops > 1 else ""
        files.warn(lines[is_loop.argmax()], f"an edge from a vertex to itself is ignored{others}")
    return Graph(len(names), edges[~is_loop], names=names)
