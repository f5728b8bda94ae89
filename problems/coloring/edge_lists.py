"""Reads a graph that is written as one edge to a line, plainly or as CSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from problems import files
from problems.coloring.graph import Graph
from problems.coloring.limits import FORMS, MOST_VERTICES, graph_of
from problems.files import FileError, integer, quoted

Row = tuple[int, list[str]]  # a line's number, and its fields

ENDS = re.compile(
    r"""[uv] | (node|vertex)[ _]?[12ab]
    | ((node|vertex)[ _]?)?(source|target|from|to|src|dst)([ _]?(node|vertex|id)){0,2}
    """,
    re.IGNORECASE | re.VERBOSE,
)
# NetworkX writes an edge's data in braces.
REMARK = re.compile(r"^\s*(%|//|sep=).*|(?<!\S)#.*|\{.*\}")
# A slip in a number, or a name among numbers.
LIKE_AN_EDGE = re.compile(r"^(?:[0-9]\S* \S+|\S{1,3} [0-9]\S*)(?: [-0-9.]+)?$")
NUMBER = re.compile(r"[+-]?([0-9]+\.|[0-9]*[.,]?[0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)


def parse(text: str) -> Graph:
    rows = list(_rows(text))
    # Titles end at a header that names the two ends or, failing that, at the first numbers.
    header = _header(rows)
    numeric = (i for i, (_, row) in enumerate(rows) if all(map(NUMBER.fullmatch, row[:2])))
    first = next(numeric, 0) if header is None else header + 1
    if _share_a_name(rows[: first if header is None else header]):
        header, first = None, 0
    for line, row in rows[:first]:
        files.skip_title(" ".join(row), line, LIKE_AN_EDGE)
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
    if header is not None:
        # Among many numbers, the one line with something else is likelier a slip than a name.
        wordy = sum(not all(map(NUMBER.fullmatch, row)) for _, row in rows)
        return _numbered(rows, None) if wordy <= (len(rows) > 2) else _named(rows)
    size = _declared_size(rows)
    _check_widths(rows := rows if size is None else rows[1:])
    if all(map(NUMBER.fullmatch, rows[0][1][:2])):
        return _numbered(rows, size)
    seen = Counter(end for _, row in rows for end in row[:2])
    if max(seen.values()) == 1:  # any two words would pass for an edge
        raise FileError(f"there is no graph; {FORMS}")
    if all(seen[end] == 1 for end in rows[0][1][:2]):
        files.warn(rows[0][0], "read as an edge; if it is a header, write source,target")
    return _named(rows)


def _rows(text: str) -> Iterator[Row]:
    lines = [(n, REMARK.sub("", line).strip(" ")) for n, line in files.lines(text)]
    delimiter = max(";\t,", key=lambda mark: sum(mark in line for _, line in lines))
    for number, whole in lines:
        line = whole.strip("()[], ") if whole.startswith(("(", "[")) else whole
        if "\t" in line and " " in line and all(map(NUMBER.fullmatch, line.split())):
            line = " ".join(line.split())  # numbers, lined up with both
        mark = delimiter if delimiter in line else " "
        try:
            row = next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
        except csv.Error as error:
            raise FileError(str(error), number) from None
        row = [field.strip() for field in row]
        while row and not row[-1]:
            row.pop()
        if row:
            yield number, row


def _header(rows: list[Row]) -> int | None:
    """The first row that names both ends, unless those turn out to be the names of vertices."""
    for place, (_, header) in enumerate(rows):
        if len(ends := _ends(header)) == 2:
            names = {header[end] for end in ends}
            is_edge = any(row != header and not names.isdisjoint(row) for _, row in rows[place:])
            return None if is_edge else place
    return None


def _share_a_name(rows: list[Row]) -> bool:
    """Whether two pairs of words do, and so are edges rather than titles."""
    edges = (row[:2] for _, row in rows if _is_edge(row))
    names = [end for edge in edges for end in set(edge) if not NUMBER.fullmatch(end)]
    return len(set(names)) < len(names)


def _is_edge(row: list[str]) -> bool:
    has_ends = len(row) in (2, 3) and all(row) and not row[0].endswith(":")  # not as in "1: 2 3"
    return has_ends and all(map(NUMBER.fullmatch, row[2:]))


def _ends(header: list[str]) -> list[int]:
    return [place for place, name in enumerate(header) if ENDS.fullmatch(name)]


def _columns(rows: list[Row], places: list[int]) -> list[Row]:
    for line, row in rows:
        if len(row) <= places[1] or not all(row[place] for place in places):
            raise FileError(f"an edge has two vertices: {quoted(' '.join(row))}", line)
    return [(line, [row[place] for place in places]) for line, row in rows]


def _declared_size(rows: list[Row]) -> int | None:
    """Some lists begin with the numbers of vertices and edges, which look like an edge."""
    (line, first), *rest = rows
    numbers = [field for _, row in rows for field in row[:2]]
    if len(first) != 2 or not rest or not all(n.isdecimal() and len(n) < 19 for n in numbers):
        return None
    size, count, *ends = map(int, numbers)
    if size < max(ends):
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
    """Lines of several lengths are likelier to list each vertex's neighbours."""
    for line, row in rows:
        if not _is_edge(row) or len(row) != len(rows[0][1]):
            raise FileError(f"unexpected {quoted(' '.join(row))}; {FORMS}", line)


def _numbered(rows: list[Row], size: int | None) -> Graph:
    ends = [[integer(end, "a vertex", 0, 10**18, line) for end in row[:2]] for line, row in rows]
    least, most = min(map(min, ends)), max(map(max, ends))
    if max(most, size or 0) >= MOST_VERTICES:  # identifiers, rather than a count
        return _named([(row[0], [str(a), str(b)]) for row, (a, b) in zip(rows, ends, strict=True)])
    base = min(least, 1)
    edges = [(line, a - base, b - base) for (line, _), (a, b) in zip(rows, ends, strict=True)]
    return graph_of(range(base, max(most + 1, base + (size or 0))), edges)


def _named(rows: list[Row]) -> Graph:
    names = list(dict.fromkeys(end for _, row in rows for end in row[:2]))
    place = {name: vertex for vertex, name in enumerate(names)}
    return graph_of(names, [(line, place[row[0]], place[row[1]]) for line, row in rows])
