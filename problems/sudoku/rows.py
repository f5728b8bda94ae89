"""Tells the lines of a Sudoku file that hold cells from its titles, comments and rules."""

import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import NamedTuple

from problems import files
from problems.files import FileError
from problems.sudoku import json_lines
from problems.sudoku.definition import SIZES, box_shape

# These are blanks, but a whole line of them may also be a horizontal rule.
DOUBTFUL = frozenset(["", "-", "--", "*", "?", "X"])
# Nearly always, 0 is a blank too. From 24x24 on, X is a symbol.
BLANKS = DOUBTFUL | {".", "_", "..", "__", "\u00b7"}
SQUARES = {size * size: size for size in SIZES}
LONGEST_LINE = 10_000

BAR = re.compile("[|\u2500-\u257f]")
RULE = re.compile(r"[-=+|*:,;\"\s\u2013\u2014\u2500-\u257f]*|[\s.'+]*--[-\s.'+|:]*")
COMMENT = re.compile(r"#(?![0-9]{1,6}[\s,;:\"]+[0-9._]{16}).*|^\s*(//|%).*")  # "#2" may be a name
PUNCTUATION = re.compile(r"[][()']")
SEPARATOR = re.compile("[,;\t]")
CELL = re.compile(r"[0-9]{1,2}(\.0)?|\.\.|__|--|.")
PADDING = re.compile(r"^0(?=[0-9])|\.0$")  # as in 07 and 7.0
RECORD = re.compile(r"\s*[0-9._]{16,}:[0-9]{1,9}:[0-9]{16,}\s*")
WORD = re.compile(r"[^\W\d_]{3}")
MANY_CELLS = re.compile(r"(\s?[._]){4}|[0-9._]{16}|[\w.]{36}|(\b[0-9][\s,;|]+){4}")
COLUMN_NAME = re.compile(r"(?i)(c|col|column)_?[0-9]{1,2}")
LIKE_CELLS = re.compile(
    r"""(?<!\S)(?=(?:[^\s0-9._]{0,8}[0-9._]){3})(?=\S{0,8}[A-Za-z]{3})\S{9}  # a row with a slip
    | (?:[,;\t]+[0-9]\b){2}                                            # or a spreadsheet's
    """,
    re.VERBOSE,
)


class CellRow(NamedTuple):
    """The cells on one line. A title before it starts a new `section`, a blank line a `block`."""

    line: int
    cells: list[str]
    section: int
    block: int
    is_doubtful: bool  # it has no clue, and may be a rule or a spreadsheet's empty row


def rows(text: str) -> Iterator[CellRow]:
    section = block = 0
    for number, whole in json_lines.lines(text):
        if len(whole) > LONGEST_LINE:
            raise FileError(f"longer than the limit of {LONGEST_LINE:,} characters", number)
        line = PUNCTUATION.sub(" ", COMMENT.sub("", whole))
        cells = [cell.upper() for cell in _cells(line)]
        if not whole.strip() and whole.count("\t") < SIZES[0] - 1:
            block += 1
        elif cells and DOUBTFUL.issuperset(cells):
            yield CellRow(number, cells, section, block, is_doubtful=True)
        elif RULE.fullmatch(line):
            continue
        elif _is_title(line, cells):
            files.skip_title(whole, number, LIKE_CELLS)
            section += 1
        else:
            _check_bars(line, len(cells), number)
            yield CellRow(number, cells, section, block, is_doubtful=False)


def _cells(line: str) -> list[str]:
    fields = files.fields(BAR.sub(" ", line))
    parts = (part for field in fields for part in field.split(":"))
    # In a drawing, a shorter run of cells may be part of a row. In `puzzle:1:solution` it is not.
    shortest = 16 if RECORD.fullmatch(line) else 81
    puzzle, *others = [part for part in parts if len(part) >= shortest] or [""]
    blanks = "._0-*?" if len(puzzle) >= 24 * 24 else "._0-*?xX"
    if len(puzzle) in SQUARES and set(blanks).isdisjoint("".join(others)):
        return list(puzzle)  # beside it may stand a name, a rating or its solution
    if all(map(CELL.fullmatch, fields)):
        columns = [files.fields(column) for column in SEPARATOR.split(line)]
        if len(columns) >= SIZES[0] and all(len(column) <= 1 for column in columns):
            fields = ["".join(column) for column in columns]  # a spreadsheet's, maybe empty
        if len(fields) >= SIZES[0]:
            return [PADDING.sub("", field) for field in fields]
    return list("".join(fields))


def _is_title(line: str, cells: list[str]) -> bool:
    """Whether a line is words that cannot be cells. A mistyped row must not pass for a title."""
    if files.NUMBERING.fullmatch(line):
        return True
    if all(map(COLUMN_NAME.fullmatch, names := files.fields(line))) and len(names) >= SIZES[0]:
        return True
    if not WORD.search(line) or MANY_CELLS.search(line):
        return False
    if len({cell for cell in cells if cell.isalpha()} - {"X"}) <= 1 and len(cells) in (
        *SIZES,
        *SQUARES,
    ):
        return False  # one letter, over and over, stands for the blanks
    size = SQUARES.get(len(cells), len(cells)) if len(cells) > SIZES[-1] else len(cells)
    allowed = BLANKS.union("0123456789", ascii_uppercase[:size])
    is_one_case = line.isupper() or line.islower()
    return not (size in SIZES and is_one_case and allowed.issuperset(cells))


def _check_bars(line: str, size: int, number: int) -> None:
    """Refuse bars that show boxes of another shape than ours, which would be another puzzle."""
    parts = [part for part in BAR.split(line) if files.fields(part)]
    if size in SIZES and 1 < len(parts) < size:
        height, width = box_shape(size)
        if len(parts) != height:
            cause = f"the boxes of a {size}x{size} grid must be {width} wide and {height} tall"
            raise FileError(f"{cause}, but the bars here show another shape", number)
