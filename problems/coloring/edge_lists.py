"""Reads a graph that is written as one edge to a line, plainly or as CSV."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from problems import files
from problems.coloring import edge_rows
from problems.coloring.edge_rows import NUMBER, Row, is_edge
from problems.coloring.graph import Graph
from problems.coloring.limits import FORMS, MOST_VERTICES, graph_of
from problems.files import FileError, integer, quoted

ENDS = re.compile(
    r"""[uv] | (node|vertex)[ _]?[12ab]
    | ((node|vertex)[ _]?)?(source|target|from|to|src|dst)([ _]?(node|vertex|id)){0,2}
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Matches a mistyped number, or a name among numbers.
LIKE_AN_EDGE = re.compile(r"^(?:[0-9]\S* \S+|\S{1,3} [0-9]\S*)(?: [-0-9.]+)?$")
COUNT = re.compile("[0-9]{1,18}")
ANYTHING = re.compile("")
MOST_TITLES = 1000  # rows above a header


class Edges(NamedTuple):
    """The edges as they were read. Checks run on the names, which are far fewer than the edges."""

    lines: list[int]
    names: list[str]  # in the order in which they appear
    ends: list[int]  # two for each edge, as places in `names`


def parse(text: str) -> Graph:
    rows = edge_rows.rows(text)
    # Titles end at a header that names the two ends or, failing that, at the first numbers.
    header = _header(rows)
    numeric = (i for i, (_, row) in enumerate(rows) if all(map(NUMBER.fullmatch, row[:2])))
    first = next(numeric, 0) if header is None else header + 1
    if _share_a_name(rows[: first if header is None else header]):
        header, first = None, 0
    for line, row in rows[:first]:
        has_number = is_edge(row) and any(map(str.isdecimal, row[:2])) and header is None
        files.skip_title(" ".join(row), line, ANYTHING if has_number else LIKE_AN_EDGE)
    if header is not None:
        names = rows[header][1]
        if wider := [line for line, row in rows[first:] if len(row) > len(names)]:
            files.warn(wider[0], f"fields after the {len(names)} that the header names are skipped")
        rows = _columns(rows[first:], _ends(names))
    elif first and rows[first - 1][1][0] == "" and len(rows[first - 1][1]) == len(rows[first][1]):
        rows = _columns(rows[first:], [1, 2])  # after the index that pandas writes
    else:
        rows = rows[first:]
        if len(rows) == 3 and all(len(row) == 3 and {*row} <= {"0", "1"} for _, row in rows):
            raise FileError(f"this looks like an adjacency matrix; {FORMS}", rows[0][0])
    if not rows:
        raise FileError(f"there is no graph; {FORMS}")
    return _with_header(rows) if header is not None else _without_header(rows)


def _with_header(rows: list[Row]) -> Graph:
    edges = _edges(rows)
    # Among many numbers, the one line with something else is likelier a slip than a name.
    words = {name for name in edges.names if not NUMBER.fullmatch(name)}
    wordy = list(islice((row for _, row in rows if not words.isdisjoint(row)), 2)) if words else []
    if len(wordy) <= (len(rows) > 2):
        return _numbered(edges, None)
    return graph_of(edges.names, edges.lines, edges.ends)


def _without_header(rows: list[Row]) -> Graph:
    size = _declared_size(rows)
    _check_widths(rows := rows if size is None else rows[1:])
    edges = _edges(rows)
    if all(map(NUMBER.fullmatch, rows[0][1][:2])):
        return _numbered(edges, size)
    if len(edges.names) == len(edges.ends):  # no name repeats, so this may be just lines of words
        raise FileError(f"there is no graph; {FORMS}")
    if edges.ends[1] == 1 and edges.ends.count(0) == edges.ends.count(1) == 1:
        files.warn(rows[0][0], "read as an edge; if it is a header, write source,target")
    return graph_of(edges.names, edges.lines, edges.ends)


def _edges(rows: list[Row]) -> Edges:
    place: defaultdict[str, int] = defaultdict(lambda: len(place))
    ends = [place[name] for _, row in rows for name in row[:2]]
    return Edges([line for line, _ in rows], list(place), ends)


def _header(rows: list[Row]) -> int | None:
    """The first row that names both ends, unless those turn out to be the names of vertices."""
    for place, (_, header) in enumerate(rows[:MOST_TITLES]):
        if len(ends := _ends(header)) == 2:
            names = {header[end] for end in ends}
            recurs = any(not names.isdisjoint(row) and row != header for _, row in rows[place:])
            return None if recurs else place
    return None


def _share_a_name(rows: list[Row]) -> bool:
    """Whether two of the rows share a vertex's name, and so are edges, not titles."""
    edges = (row[:2] for _, row in rows if is_edge(row))
    names = [end for edge in edges for end in set(edge) if not NUMBER.fullmatch(end)]
    return len(set(names)) < len(names)


def _ends(header: Sequence[str]) -> list[int]:
    return [place for place, name in enumerate(header) if ENDS.fullmatch(name)]


def _columns(rows: list[Row], places: list[int]) -> list[Row]:
    a, b = places
    for line, row in rows:
        if len(row) <= b or not row[a] or not row[b]:
            raise FileError(f"an edge has two vertices: {quoted(' '.join(row))}", line)
    return [(line, (row[a], row[b])) for line, row in rows]


def _declared_size(rows: list[Row]) -> int | None:
    """The number of vertices, if the first row is no edge but counts the vertices and edges."""
    (line, first), *rest = rows
    if len(first) != 2 or not rest or not all(map(COUNT.fullmatch, first)):
        return None
    size, count = map(int, first)
    if not all(COUNT.fullmatch(end) and int(end) <= size for _, row in rest for end in row[:2]):
        return None
    if count != len(rest):
        if count > max(size, len(rest)):
            doubt = f"if it counts the vertices and edges, only {len(rest):,} of those follow"
            files.warn(line, f"read as an edge; {doubt}")
        return None
    if count < size:
        cause = "this may be an edge, or the numbers of vertices and edges"
        raise FileError(f"{cause}; delete it, or write source,target above it", line)
    return size


def _check_widths(rows: list[Row]) -> None:
    """Refuse rows of different lengths: such a file more likely lists each vertex's neighbours."""
    width = len(rows[0][1])
    for line, row in rows:
        if len(row) != width or not is_edge(row):
            raise FileError(f"unexpected {quoted(' '.join(row))}; {FORMS}", line)


def _numbered(edges: Edges, size: int | None) -> Graph:
    numbers, first = [], 0
    for place, name in enumerate(edges.names):
        first = edges.ends.index(place, first)
        numbers.append(integer(name, "a vertex", 0, 10**18, edges.lines[first // 2]))
    names: Sequence[int | str]
    if max(*numbers, size or 0) >= MOST_VERTICES:  # such large numbers are names, not places
        distinct = {number: vertex for vertex, number in enumerate(dict.fromkeys(numbers))}
        names, vertices = list(map(str, distinct)), [distinct[number] for number in numbers]
    else:
        base = min(*numbers, 1)
        names = range(base, max(max(numbers) + 1, base + (size or 0)))
        vertices = [number - base for number in numbers]
    return graph_of(names, edges.lines, [vertices[end] for end in edges.ends])
