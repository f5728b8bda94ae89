"""Reads graphs in the DIMACS `.col` format, and hands any other text on as an edge list."""

import re

from problems import files
from problems.coloring import edge_lists
from problems.coloring.edge_rows import NUMBER
from problems.coloring.graph import Graph
from problems.coloring.limits import FORMS, MOST_EDGES, MOST_VERTICES, graph_of
from problems.files import FileError, integer, quoted

HEADER = "'p edge VERTICES EDGES'"
DESCRIPTORS = ("n", "d", "v", "x")  # a vertex's weight, its place in space, a generator's settings
PLAIN_EDGE = re.compile(r"e\s+([1-9][0-9]{0,5})\s+([1-9][0-9]{0,5})(?:\s+[0-9]+)?\s*")
# The start of a line 'p' or 'e'. A text without one needs no closer look.
KEY_LINE = re.compile(r'[\r\n][ \t,;|"]*[pe][^\w\r\n]', re.IGNORECASE)


def read(source: files.Source) -> Graph:
    """The graph in a file, or on standard input for `-`. `names` has the file's vertices."""
    return files.read(source, parse)


def parse(text: str) -> Graph:
    """Like `read`, for the text itself."""
    if text.isascii() and not KEY_LINE.search("\n" + text):
        return edge_lists.parse(text)
    size = declared = header = 0
    lines: list[int] = []  # of the edges
    ends: list[int] = []
    titles = []
    for number, whole in files.lines(text):
        if edge := PLAIN_EDGE.fullmatch(whole):  # nearly every line
            a, b = int(edge[1]), int(edge[2])
            if a <= size and b <= size:
                lines.append(number)
                ends += a - 1, b - 1
                continue
        line = whole.partition("#")[0]
        kind, *rest = files.fields(line.lower()) or ["c"]
        if kind == "p" and (header or sum(map(str.isdigit, rest)) > 1 or rest[:1] == ["edge"]):
            if header:
                raise FileError(f"a second 'p' line; the first is line {header}", number)
            if len(rest) != 3 or rest[0] not in ("edge", "edges", "col"):
                raise FileError(f"expected {HEADER}, not {quoted(line)}; {FORMS}", number)
            size = integer(rest[1], "the number of vertices", 0, MOST_VERTICES, number)
            declared = integer(rest[2], "the number of edges", 0, MOST_EDGES, number)
            header = number
        elif kind == "c" or kind[0] == "%" or kind in DESCRIPTORS:
            continue
        elif not header:
            if kind == "e" and rest and all(map(str.isdigit, rest[:2])):
                raise FileError(f"an edge comes before the line {HEADER}", number)
            titles.append((line, number))
        elif kind == "e":
            if len(rest) not in (2, 3) or not all(map(NUMBER.fullmatch, rest[2:])):
                cause = f"an edge has two vertices, and perhaps a weight: {quoted(line)}"
                raise FileError(cause, number)
            lines.append(number)
            ends += (integer(field, "a vertex", 1, size, number) - 1 for field in rest[:2])
        elif kind[0] != "c":
            raise FileError(f"expected 'e VERTEX VERTEX', not {quoted(line)}", number)
    if not header:
        return edge_lists.parse(text)
    for title in titles:
        files.skip_title(*title)
    graph = graph_of(range(1, size + 1), lines, ends)
    if len(lines) < declared:
        cause = f"{declared:,} edges are declared, but {len(lines):,} follow"
        if declared != 2 * len(graph.edges):
            raise FileError(cause, header)
        files.warn(header, f"{cause}: the file is cut short, unless it counts both directions")
    return graph
