"""Finds the boards in a text, and tells which notation each is written in."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple, SupportsIndex

from problems import files
from problems.files import FileError
from problems.nqueens.arguments import whole_number
from problems.nqueens.boards import notations, printouts
from problems.nqueens.boards.layout import Layout

# Several boards with no gap between them must be this wide. Narrower rows are more likely one
# broken board.
SMALLEST_STACKED = 4
MOST_IN_TITLE = 2  # numbers, as in "Board 1 of 2"
QUOTES = str.maketrans(dict.fromkeys("\u2018\u2019\u201c\u201d", '"') | {"│": "|"})
# A # may also be a blocked square, or number a board, as in "#2: 1 3 0 2".
COMMENT = re.compile(
    r"""(?: ^\s*(?: (?!\#[0-9]+[:)]\s | [#01]{4,}\s*$) \#+\s*(?=.*[^\s#xXqQ.,;|·_♛♕-]) | // | % )
    | \s(?: \#\s*[^\W\d]{3} | // ) ).*
    """,
    re.VERBOSE,
)
LABEL = re.compile(r"^\s*(?:[^\W\d][\w #.]*[:=]|#?[0-9]+[:)](?=\s))\s*")
RULE = re.compile(r"[\s|:]*(?:[-=]*[+=─][-+=\s─-╿]*|[─-╿]+|\|[ :]*---[-|: ]*)\s*")
TITLE = re.compile(r"""[\s"*=-]*(?:[0-9][0-9,]*[ -]+)?(?:[^\W\d_]{1,2}[ -])?([^\W\d_]{3,})""")
LIKE_A_BOARD = re.compile(
    r"""[0-9](?:[^\w:/-]+[0-9]+){3}                  # a list of columns
    | \b(?!0|19|20|[0-9]{0,9}([0-9])[0-9]{0,9}\1)[0-9]{4,10}\b  # one without spaces, but no year
    | (?=[.Q]{0,9}Q)[.Q]{4} | (?:[.Q]\ ){3}[.Q]      # a row
    | ^[^,;]*[,;][0-9]+$                             # a pair with a slip
    | Q[0-9]*/                                       # FEN
    """,
    re.VERBOSE,
)
NUMBER = re.compile(r"[+-]?[0-9]")
COLUMN = re.compile(r"-?[0-9]{1,3}|[._?-]|null|None")
GAP = re.compile(r"(?:^|[,;])\s*[,;]")
MARK = re.compile("[Qq♛♕Xx#]")
INNERMOST = re.compile(r"[\[(]([^\[\]()]*)[\])]")
OUTER_START = re.compile(r"[\[(]\s*(?=[\[(])")
OUTER_END = re.compile(r"(?<=[\])])[\s,]*[\])]")
STRING = re.compile(r"""["']([^"'\n]*)["']""")


class Line(NamedTuple):
    number: int
    fields: list[str]  # none, where a board ends


def read(
    source: files.Source,
    *,
    n: SupportsIndex | None = None,
    base: int | None = None,
    partial: bool = False,
) -> list[Layout]:
    """The boards in a file, or in standard input for `-`. The options are those of `parse`."""
    return files.read(source, lambda text: parse(text, n=n, base=base, partial=partial))


def parse(
    text: str, *, n: SupportsIndex | None = None, base: int | None = None, partial: bool = False
) -> list[Layout]:
    """The boards in a text: grids, lists of columns or pairs, JSON, chess squares or FEN.

    `n` is the size that they must have, and `base` the number of a list's first column, 0 or 1.
    Chess squares stand on 8 by 8, unless `n` is given or, without `partial`, they are as many as
    the rows of the smallest board that holds them.
    """
    size = None if n is None else whole_number(n, "n")
    if base not in (None, 0, 1):
        raise ValueError(f"base must be 0 or 1, not {base!r}")
    if "<svg" in text:
        boards = notations.from_svg(text)
    elif "".join(text.split(maxsplit=4)) == "[[]]":
        boards = [Layout(0, [], [])]
    else:
        boards = _counted(_spaced(text), size, base, partial)
    if not boards:
        raise FileError(f"there is no board; {notations.FORMS}")
    for number, board in enumerate(boards, start=1):
        if size not in (None, board.n):
            raise FileError(f"board {number:,} has size {board.n:,}, not {size:,}")
    return boards


def _counted(lines: list[Line], n: int | None, base: int | None, partial: bool) -> list[Layout]:
    """The boards on these lines, of which the last may say how many solutions there are."""

    def boards_on(lines: list[Line]) -> list[Layout]:
        blocks = (list(block) for full, block in groupby(lines, _is_full) if full)
        return [b for block in _joined(blocks) for b in _boards(block, n, base, partial)]

    full = [line for line in lines if line.fields]
    if len(full) < 2 or not _could_count(full[-1], full[:-1]):
        return boards_on(lines)
    line, count = full[-1].number, int(full[-1].fields[0])
    boards = boards_on([each for each in lines if each is not full[-1]])
    if count != len(boards):
        files.warn(line, f"{count} is skipped as a count, though the file lists {len(boards):,}")
    return boards


def _could_count(last: Line, earlier: list[Line]) -> bool:
    """Whether the last line may count the solutions: a lone number that is no board or row."""
    if len(last.fields) > 1 or not re.fullmatch("0|[1-9][0-9]{0,17}", last.fields[0]):
        return False
    is_column = any(len(line.fields) == 1 and COLUMN.fullmatch(line.fields[0]) for line in earlier)
    digits = last.fields[0]
    is_board = len(digits) == len(set(digits)) >= int(max(digits))  # as 2413 is
    is_row = len(digits) == len("".join(earlier[-1].fields))
    return not is_column and not (len(digits) >= SMALLEST_STACKED and (is_board or is_row))


def _is_full(line: Line) -> bool:
    return bool(line.fields)


def _spaced(text: str) -> list[Line]:
    """A line of bare separators is an empty line, unless other rows leave squares blank too."""
    lines, blank = list(_lines(text)), notations.BLANK
    if blank in text or any(blank in line.fields and len(set(line.fields)) > 1 for line in lines):
        return lines
    return [Line(line.number, []) if blank in line.fields else line for line in lines]


def _lines(text: str) -> Iterator[Line]:
    """The lines without titles, comments and frames. A list in brackets counts as one line."""
    numbered = notations.redrawn(files.lines(printouts.plain(text.translate(QUOTES))))
    for number, line in numbered:
        if line.isdigit():  # saves time on a million lines
            yield Line(number, [line])
            continue
        line = LABEL.sub("", COMMENT.sub("", line))
        bare = line.strip().strip('"')
        if bare.startswith(("[", "(")):
            pieces, depth = [bare], _depth(bare)
            while depth > 0 and (following := next(numbered, None)):
                pieces.append(COMMENT.sub("", following[1]))
                depth += _depth(pieces[-1])
            if depth:
                raise FileError("the brackets do not match; is the file cut short?", number)
            yield from _bracketed("\n".join(pieces), number)
        elif fen := notations.FEN.fullmatch(bare):
            yield Line(number, [fen[1]])
        elif _is_title(bare):
            files.skip_title(bare, number, LIKE_A_BOARD)
            yield Line(number, [])
        elif GAP.search(bare) and NUMBER.search(bare):
            raise FileError("the list has an empty field; write . for a row with no queen", number)
        elif not RULE.fullmatch(line):
            yield Line(number, printouts.whole_numbers(notations.cells(line)))


def _depth(text: str) -> int:
    return text.count("[") + text.count("(") - text.count("]") - text.count(")")


def _is_title(text: str) -> bool:
    """Whether it starts with a word, and holds nothing that could be a board with a slip in it."""
    if files.NUMBERING.fullmatch(text):
        return True
    title = TITLE.match(text)
    if title is None or len(set(title[1].lower()) - set("qx")) < 2:
        return False
    words = files.fields(text)
    numbers = sum(word.isdigit() for word in words)
    return numbers <= MOST_IN_TITLE and not any(map(notations.SQUARE.fullmatch, words))


def _bracketed(text: str, number: int) -> Iterator[Line]:
    """JSON, and what Python and NumPy print. An innermost list is a board or one of its rows."""
    if stray := re.search(r'[^\s\[\](),;"]+', INNERMOST.sub(_line_ends, text)):
        number += stray.string.count("\n", 0, stray.start())
        raise FileError(
            f"{files.quoted(stray[0])} stands outside a board's brackets; {notations.FORMS}", number
        )
    # A matrix or a list of pairs is a board of its own, whatever stands next to it.
    starts = {match.end() for match in OUTER_START.finditer(text)}
    ends = {match.start() for match in OUTER_END.finditer(text)}
    done = 0
    for group in INNERMOST.finditer(text):
        number += text.count("\n", done, group.start())
        done = group.start()
        if done in starts:
            yield Line(number, [])
        rows = [
            Line(number + offset, files.fields(row))
            for offset, line in enumerate(group[1].split("\n"))
            for row in STRING.findall(line)
        ]
        if any(len("".join(row.fields)) > 1 for row in rows) and _kind(rows[0]) == "grid":
            yield from [Line(number, []), *rows, Line(number, [])]
        else:
            entries = printouts.whole_numbers(files.fields(group[1].replace("'", " ")))
            yield Line(number, entries)
            is_last_pair = len(entries) == 2 and 0 < group.start() < group.end() == len(text)
            is_squares = entries and _kind(Line(number, entries)) == "squares"
            if is_last_pair or is_squares or group.end() in ends:
                yield Line(number, [])


def _line_ends(group: re.Match[str]) -> str:
    return "\n" * group[0].count("\n")


def _joined(blocks: Iterator[list[Line]]) -> Iterator[list[Line]]:
    """Empty lines end a board, except in a grid that still lacks rows, or among too few pairs."""
    held: list[Line] = []
    for block in blocks:
        if held and not _runs_on(held, block):
            yield held
            held = []
        held += block
        if _are_pairs(held):
            continue
        if _kind(held[0]) != "grid" or len(held) >= len("".join(held[0].fields)):
            yield held
            held = []
    if held:
        yield held


def _runs_on(held: list[Line], block: list[Line]) -> bool:
    if not _are_pairs(held):
        return _kind(block[0]) == "grid"
    if not _are_pairs(block):
        return False
    numbers = {int(field) for line in held + block for field in line.fields}
    return max(numbers) > 2 and len(held + block) <= max(numbers) + (0 in numbers)


def _are_pairs(block: list[Line]) -> bool:
    return all(
        len(line.fields) == 2 and all(f.isdecimal() and len(f) < 10 for f in line.fields)
        for line in block
    )


def _kind(line: Line) -> str:
    first = line.fields[0]
    if "/" in first and len(line.fields) == 1:
        return "fen"
    if notations.SQUARE.fullmatch(first) and not re.fullmatch("[QqXx][01]+", first):
        return "squares"
    has_numbers = any(map(NUMBER.match, line.fields)) or first in ("null", "None")
    return "columns" if has_numbers and not any(map(MARK.search, line.fields)) else "grid"


def _boards(block: list[Line], n: int | None, base: int | None, partial: bool) -> list[Layout]:
    entries = [(line.number, field) for line in block for field in line.fields]
    widths = {len(line.fields) for line in block}
    if len(block) == 1 and block[0].fields in (["null"], ["None"]):
        return []
    if _kind(block[0]) == "fen":
        return [notations.from_fen(field.split("/"), number) for number, field in entries]
    if _kind(block[0]) == "squares":
        lists = [[(line.number, field) for field in line.fields] for line in block]
        # Lines are boards of their own if each could be one; otherwise one list runs on.
        ranks = {max(map(_rank, line.fields)) for line in block}
        apart = len(widths) == 1 and ranks == widths and min(widths) >= SMALLEST_STACKED
        return [
            notations.from_squares(each, n, partial) for each in (lists if apart else [entries])
        ]
    if _are_pairs(block):
        numbers = {field for _, field in entries}
        # Pairs that use only 0 and 1, or only 1 and 2, are read as lists of columns for n = 2.
        if (n or 2) > 2 or not (numbers <= {"0", "1"} or numbers <= {"1", "2"}):
            pairs = [(line.number, line.fields) for line in block]
            return [notations.from_pairs(pairs, n, base, partial)]
    is_matrix = len(block) > 1 and widths != {1} and all(f in ("0", "1") for _, f in entries)
    is_matrix |= all(len(f) >= SMALLEST_STACKED and not f.strip("01") for _, f in entries)
    is_matrix |= _is_drawn(block)
    has_marks = any(MARK.search(field) for _, field in entries)
    if is_matrix or has_marks or all(_kind(line) == "grid" for line in block):
        return _grids(block if is_matrix else _without_labels(block))
    if all(SMALLEST_STACKED <= len(f) <= 10 and f.isdigit() for _, f in entries):  # as in 2413
        block = [Line(number, list(field)) for number, field in entries]
    elif widths == {1}:
        return [notations.from_columns(entries, base)]
    return [notations.from_columns([(line.number, f) for f in line.fields], base) for line in block]


def _is_drawn(block: list[Line]) -> bool:
    """Whether these are whole squares of just two symbols, which may include a digit."""
    rows = ["".join(line.fields) for line in block]
    n = len(rows[0])
    is_square = n >= SMALLEST_STACKED and len(rows) % n == 0 and all(len(r) == n for r in rows)
    return is_square and len(set("".join(rows))) == 2


def _rank(field: str) -> int:
    name = notations.SQUARE.fullmatch(field)
    return int(name[2]) if name else 0


def _without_labels(block: list[Line]) -> list[Line]:
    """A diagram may name its columns above or below, and number every row at its side."""
    rows = [line for line in block if not _names_columns(line.fields)]
    for side, rest in ((0, slice(1, None)), (-1, slice(-1))):
        if all(len(line.fields) > 1 and line.fields[side].isdigit() for line in rows):
            rows = [Line(line.number, line.fields[rest]) for line in rows]
    return rows


def _names_columns(names: list[str]) -> bool:
    text = "".join(names).lower().lstrip(".")
    counts = ("".join(map(str, range(first, first + len(names)))) for first in (0, 1))
    return len(text) > 1 and ("abcdefghijklmnopqrstuvwxyz".startswith(text) or text in counts)


def _grids(block: list[Line]) -> list[Layout]:
    rows = [(line.number, "".join(line.fields)) for line in block]
    widths = {len(text) for _, text in rows}
    width = max(widths, default=0)
    if len(widths) == 1 and width >= SMALLEST_STACKED and len(rows) % width == 0:
        return [notations.from_grid(rows[top : top + width]) for top in range(0, len(rows), width)]
    return [notations.from_grid(rows)] if rows else []
