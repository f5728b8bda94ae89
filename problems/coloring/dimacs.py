"""Reads graphs in the DIMACS `.col` format."""

import warnings

from problems import files
from problems.coloring.graph import Graph
from problems.files import FileError, integer, quoted

MOST_VERTICES = 100_000
MOST_EDGES = 1_000_000
HEADER = "'p edge VERTICES EDGES'"


def read(source: files.Source) -> Graph:
    """The graph in a file, or on standard input for `-`. Its vertex 1 is our vertex 0."""
    return files.read(source, parse)


def parse(text: str) -> Graph:
    """Like `read`, for the text itself."""
    size = declared = header = 0
    edges: list[tuple[int, int]] = []
    loops: list[int] = []
    for number, line in files.lines(text):
        kind, *rest = files.fields(line.partition("#")[0].lower()) or ["c"]
        if kind == "p" and (header or any(map(str.isdigit, rest))):
            if header:
                raise FileError(f"a second 'p' line; the first is line {header}", number)
            if len(rest) != 3 or rest[0] not in ("edge", "edges", "col"):
                raise FileError(f"expected {HEADER}, not {quoted(line)}", number)
            size = integer(rest[1], "the number of vertices", 0, MOST_VERTICES, number)
            declared = integer(rest[2], "the number of edges", 0, MOST_EDGES, number)
            header = number
        elif not header:  # anything else up here is a title
            if kind == "e" and rest and all(map(str.isdigit, rest)):
                raise FileError(f"an edge comes before the line {HEADER}", number)
        elif kind == "e":
            if len(rest) != 2:
                raise FileError(f"an edge has two vertices: {quoted(line)}", number)
            a, b = (integer(field, "a vertex", 1, size, number) - 1 for field in rest)
            if a == b:
                loops.append(number)
            elif len(edges) == 2 * MOST_EDGES:
                raise FileError(f"more than the limit of {MOST_EDGES:,} edges", number)
            else:
                edges.append((a, b))
        elif kind != "n" and kind[0] not in "c%":  # n gives a vertex's weight
            raise FileError(f"expected 'e VERTEX VERTEX', not {quoted(line)}", number)
    if not header:
        raise FileError(f"there is no line {HEADER}")
    graph = Graph(size, edges)
    # Some files declare both directions of an edge but list only one.
    if len(edges) + len(loops) < declared != 2 * len(graph.edges):
        listed = len(edges) + len(loops)
        raise FileError(f"{declared:,} edges are declared, but {listed:,} follow", header)
    if loops:
        others = f" ({len(loops):,} in all)" if len(loops) > 1 else ""
        message = f"line {loops[0]}: an edge from a vertex to itself is ignored{others}"
        warnings.warn(message, stacklevel=2)
    return graph
