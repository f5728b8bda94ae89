"""Each way to write one board down: a grid, columns, pairs, chess squares, FEN and our SVG."""

import re
from collections.abc import Iterator
from itertools import groupby

from problems.files import FileError, fields, integer, quoted
from problems.nqueens.boards.layout import Layout

FORMS = (
    "a board is rows of Q and . or of 1 and 0, a list of columns, (row, column) pairs, chess "
    "squares, FEN, or what JSON, NumPy or MiniZinc makes of those"
)
CHESSBOARD = 8
BLANK = "□"  # stands for a square that was left blank between separators
MARKS = str.maketrans(
    dict.fromkeys("q♛♕1", "Q") | dict.fromkeys("·•_-\N{EN DASH}□0", ".") | dict.fromkeys("X#", "x")
)
NO_QUEEN = {".", "_", "-", "?", "-1", "null", "None"}
SQUARE = re.compile(r"[Q♛♕]?([a-z])([0-9]{1,2})", re.IGNORECASE)
FEN = re.compile(r"([\w#]+(?:/[\w#]+)+)(?:\s+[wb](?:\s.*)?)?")
PICTURE = re.compile(r"<title>([0-9]{1,9}) queens</title>(.*?)</svg>", re.DOTALL)
PIECE = re.compile(r'class="(queen|blocked)" transform="translate\(([0-9]{1,9}) ([0-9]{1,9})\)')


def from_grid(rows: list[tuple[int, str]]) -> Layout:
    """From numbered lines that have a character for each square."""
    board = Layout(len(rows), [], [])
    meanings = _meanings("".join(text for _, text in rows), len(rows))
    for row, (line, text) in enumerate(rows):
        marks = text.translate(meanings)
        if odd := re.search("[^Q.x]", marks):
            raise FileError(
                f"{odd[0]!r} is not a queen (Q), empty (.) or blocked (x); {FORMS}", line
            )
        if len(marks) != len(rows):
            cause = f"this row has {len(marks):,} squares, but the board has {len(rows):,} rows"
            raise FileError(cause, line)
        for mark in re.finditer("[Qx]", marks):
            (board.placed if mark[0] == "Q" else board.blocked).append((row, mark.start()))
    return board


def redrawn(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Rewrite grids of any two symbols with `Q` and `.`.

    This comes first, or a row such as `#---` would be taken for a title, a comment or a rule.
    """
    for symbols, group in groupby(lines, lambda line: {*line[1]} - {" "}):
        if len(symbols) != 2:
            yield from group
            continue
        run = list(group)
        rows = [text.replace(" ", "") for _, text in run]
        n, meanings = len(rows[0]), MARKS
        if n > 3 and len(rows) % n == 0 and all(len(row) == n for row in rows):
            meanings = _meanings("".join(rows), len(rows))
        yield from run if meanings is MARKS else ((k, row.translate(meanings)) for k, row in run)


def _meanings(squares: str, n: int) -> dict[int, str]:
    """Of just two symbols that are not both ours, the one that occurs n times is the queen."""
    symbols = sorted(set(squares), key=squares.count) if len(set(squares)) == 2 else []
    if not symbols or not squares.count(symbols[0]) == n < squares.count(symbols[1]):
        return MARKS
    queen, empty = (symbol.translate(MARKS) for symbol in symbols)
    if empty == "Q" or (queen != empty and {queen, empty} <= set("Q.x")):
        return MARKS
    return {ord(symbols[0]): "Q", ord(symbols[1]): "."}


def from_columns(entries: list[tuple[int, str]], base: int | None) -> Layout:
    """From each row's column, with the line that it stands on."""
    n = len(entries)
    least, most = (0, n) if base is None else (base, n - 1 + base)
    meaning = f"a column in a list of {n:,}"
    placed = [
        (row, integer(field, meaning, least, most, line))
        for row, (line, field) in enumerate(entries)
        if field not in NO_QUEEN
    ]
    if base is None and placed:
        has_0, has_n = (any(column == end for _, column in placed) for end in (0, n))
        if has_0 and has_n:
            cause = f"the columns hold both 0 and {n}, so they are neither 0-based nor 1-based"
            raise FileError(f"{cause}; write . for a row with no queen", entries[0][0])
        if not has_0 and not has_n:
            cause = f"it is ambiguous whether the columns are 0-based or 1-based: none is 0 or {n}"
            raise FileError(f"{cause}; give --base 0 or --base 1 (base= in Python)", entries[0][0])
        base = int(has_n)
    return Layout(n, [(row, column - 1) for row, column in placed] if base else placed, [])


def from_pairs(
    pairs: list[tuple[int, list[str]]], n: int | None, base: int | None, partial: bool
) -> Layout:
    """From each queen's row and column."""
    squares = [
        tuple(integer(field, "a row or column", 0, 10**9, line) for field in pair)
        for line, pair in pairs
    ]
    least, most, first = min(map(min, squares)), max(map(max, squares)), pairs[0][0]
    if base is None:
        if least and most != (n or len(squares)):
            cause = "it is ambiguous whether the (row, column) pairs are 0-based or 1-based"
            raise FileError(f"{cause}; give --base 0 or --base 1 (base= in Python)", first)
        base = min(least, 1)
    if n is None and partial and len(squares) != most + 1 - base:
        raise FileError("(row, column) pairs do not say how large the board is; give N", first)
    size = max(most + 1 - base, 1) if n is None else n
    placed: dict[tuple[int, int], None] = {}
    for (line, _), (row, column) in zip(pairs, squares, strict=True):
        square = row - base, column - base
        if min(square) < 0 or max(square) >= size:
            cause = f"({row}, {column}) is off a board of size {size} that counts from {base}"
            raise FileError(cause, line)
        if square in placed:
            raise FileError(f"the square ({row}, {column}) is named twice", line)
        placed[square] = None
    return Layout(size, list(placed), [])


def from_squares(entries: list[tuple[int, str]], n: int | None, partial: bool) -> Layout:
    """From names such as b4. Rank 1 is the bottom row, so where a square is depends on the size."""
    squares: dict[tuple[int, int], tuple[int, str]] = {}
    for line, field in entries:
        name = SQUARE.fullmatch(field)
        if name is None or not name[1].isascii() or int(name[2]) == 0:
            raise FileError(f"{quoted(field)} is not a chess square, such as b4", line)
        square = int(name[2]), ord(name[1].lower()) - ord("a")
        if square in squares:
            raise FileError(f"the square {field} is named twice", line)
        squares[square] = line, field
    hint = ""
    if n is None:
        reach = max(max(rank, file + 1) for rank, file in squares)
        n = reach if reach == len(squares) and not partial else CHESSBOARD
        hint = "; give the size"
    for (rank, file), (line, field) in squares.items():
        if rank > n or file >= n:
            raise FileError(f"{field} is off a board of size {n}{hint}", line)
    return Layout(n, [(n - rank, file) for rank, file in squares], [])


def from_fen(ranks: list[str], line: int) -> Layout:
    n = len(ranks)
    board = Layout(n, [], [])
    for row, rank in enumerate(ranks):
        column = 0
        for piece in re.findall("[0-9]+|.", rank):
            if piece in "QqXx#":
                (board.placed if piece in "Qq" else board.blocked).append((row, column))
                column += 1
            elif piece.isdigit():
                column += integer(piece, f"a gap in FEN of {n} ranks", 1, n, line)
            else:
                raise FileError(f"the FEN holds {piece!r}, which is not a queen", line)
        if column != n:
            cause = f"the FEN has {n} ranks, but {quoted(rank)} has {column} squares"
            raise FileError(cause, line)
    return board


def from_svg(text: str) -> list[Layout]:
    boards = []
    if text.count("<svg") != text.count("</svg>"):
        raise FileError("the picture is cut short")
    for picture in PICTURE.finditer(text):
        boards.append(board := Layout(int(picture[1]), [], []))
        for kind, column, row in PIECE.findall(picture[2]):
            if max(int(row), int(column)) >= board.n:
                raise FileError(f"the picture has a piece off its board, on ({row}, {column})")
            (board.placed if kind == "queen" else board.blocked).append((int(row), int(column)))
    return boards


def cells(text: str) -> list[str]:
    """The fields of a line. Between bars, commas or tabs, an empty one is a square too."""
    text = text.replace("'", '"')
    for separator in "|,;\t":
        if separator in text:
            inner = text.strip().removeprefix("|").removesuffix("|") if separator == "|" else text
            parts = [part.strip('" \t\xa0') for part in inner.split(separator)]
            if all(len(part) <= 1 and not part.isdigit() for part in parts):
                # Where dots mark the empty squares, an empty field is only padding.
                return [part or BLANK for part in parts] if "." not in parts else fields(text)
    return fields(text)
