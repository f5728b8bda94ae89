"""Splits the lines of an edge list into fields, and tells its comments from its vertices."""

import csv
import re
from itertools import islice

from problems import files
from problems.files import FileError, quoted

Row = tuple[int, tuple[str, ...]]  # a line's number, and its fields

SAMPLE = 1000  # how many lines are read to find the delimiter
NUMBER = re.compile(r"[+-]?([0-9]+\.|[0-9]*[.,]?[0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)
# NetworkX writes an edge's data in braces.
REMARK = re.compile(r"^\s*(//|sep=|%+(?!\w)).*|(?<!\S)#+(?!\w).*|\{(.*:.*)?\}")
# These are comments too, unless the file's vertices have names such as #1.
MARKED = re.compile(r"^\s*%.*|(?<!\S)#.*")
MARKED_NAME = re.compile(r"[#%]\w\S*")


def rows(text: str) -> list[Row]:
    """Each line that has fields, without its comment."""
    lines = [line for _, line in files.lines(text)]
    sample = list(islice(filter(None, (_bare(line).strip() for line in lines)), SAMPLE))
    delimiter = _delimiter(sample or lines[:SAMPLE])
    plain = re.compile(rf"[\w.-]+(?:{delimiter}[\w.-]+)*")
    found: list[Row] = []
    marked: list[Row] = []  # the lines that hold a word such as #1, read as if it were a name
    for number, line in enumerate(lines, start=1):
        if plain.fullmatch(line):  # nearly every line
            found.append((number, tuple(line.split(delimiter))))
            continue
        line = REMARK.sub("", line)
        if row := _fields(MARKED.sub("", line), delimiter, number):
            found.append((number, row))
        if MARKED.search(line):
            marked.append((number, _fields(line, delimiter, number)))
    return _settled(found, marked, delimiter) if marked else found


def is_edge(row: tuple[str, ...]) -> bool:
    has_width = len(row) == 2 or (len(row) == 3 and NUMBER.fullmatch(row[2]) is not None)
    return has_width and all(row) and row[0][-1] != ":"  # not as in "1: 2 3"


def _bare(line: str) -> str:
    return MARKED.sub("", REMARK.sub("", line))


def _delimiter(lines: list[str]) -> str:
    commonest = max(";\t,", key=lambda mark: sum(mark in line for line in lines))
    return commonest if any(commonest in line for line in lines) else " "


def _fields(line: str, delimiter: str, number: int) -> tuple[str, ...]:
    line = line.strip(" ")
    line = line.strip("()[]{}, ") if line.startswith(("(", "[", "{")) else line
    if "\t" in line and " " in line and all(map(NUMBER.fullmatch, line.split())):
        line = " ".join(line.split())  # numbers, lined up with both
    mark = delimiter if delimiter in line else " "
    try:
        row = next(csv.reader([line + "\n"], delimiter=mark, skipinitialspace=True), [])
    except csv.Error as error:
        raise FileError(str(error), number) from None
    if row and row[-1].endswith("\n"):
        raise FileError("a quotation mark is not closed; a field cannot span lines", number)
    row = [field.strip() for field in row]
    while row and not row[-1]:
        row.pop()
    return tuple(row)


def _settled(found: list[Row], marked: list[Row], delimiter: str) -> list[Row]:
    """The rows, once it is decided whether words such as #1 are vertices or comments.

    They are vertices if one stands second in an edge, where no comment could.
    """
    width = len(found[-1][1]) if found else 0
    fitting = [(line, row) for line, row in marked if is_edge(row) or len(row) == width > 1]
    if any(MARKED_NAME.fullmatch(row[1]) for _, row in fitting + found if len(row) > 1):
        # Whatever follows the two ends may still be a comment.
        named = {line: _without_comment(row) for line, row in marked}
        return sorted((dict(found) | named).items())
    _check_comments(fitting, found, delimiter)
    return found


def _without_comment(row: tuple[str, ...]) -> tuple[str, ...]:
    return row[: next((k for k in range(2, len(row)) if row[k].startswith("#")), len(row))]


def _check_comments(fitting: list[Row], found: list[Row], delimiter: str) -> None:
    """Refuse, or warn about, each comment that has the shape of an edge."""
    names = {field for _, row in found for field in row}
    for line, row in fitting:
        if not MARKED_NAME.match(row[0]):
            continue
        is_inside = bool(found) and line > found[0][0]
        shown = quoted(delimiter.join(row))
        fix = f"write '{row[0][0]} ' before a comment, or put such a vertex in quotation marks"
        if delimiter != " " and (is_inside or row[1] in names or NUMBER.fullmatch(row[1])):
            raise FileError(f"{shown} may be an edge or a comment; {fix}", line)
        if row[1] in names or NUMBER.fullmatch(row[1]):
            files.warn(line, f"{shown} looks like an edge, but is skipped; {fix}")
