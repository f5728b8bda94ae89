"""Tells a table's cells from what surrounds them: labels, empty columns and empty rows."""

from collections.abc import Iterator
from itertools import dropwhile, groupby
from string import ascii_uppercase

from problems import files
from problems.files import FileError
from problems.sudoku.definition import SIZES
from problems.sudoku.rows import BLANKS, SQUARES, CellRow


def trimmed(rows: list[CellRow]) -> list[CellRow]:
    """The rows that belong to puzzles."""
    rows = [
        row
        for _, block in groupby(_without_index(rows), lambda row: (row.section, row.block))
        for row in _without_header(list(block))
    ]
    used = {cell for row in rows if not row.is_doubtful for cell in row.cells}
    if not used.isdisjoint(BLANKS - {"", "X"} | {"0"}):
        # Blanks are written out in this file, so an empty field is only padding.
        rows = [row._replace(cells=list(filter(None, row.cells))) for row in rows]
    widths = {(row.section, len(row.cells)) for row in rows if not row.is_doubtful}
    rows = [
        row
        for row in rows
        if not row.is_doubtful or ((row.section, len(row.cells)) in widths and {*row.cells} <= used)
    ]
    found: list[CellRow] = []
    for (_, width), group in groupby(rows, lambda row: (row.section, len(row.cells))):
        run = list(group)
        blocks = [list(block) for _, block in groupby(run, lambda row: row.block)]
        for table in blocks if min(map(len, blocks)) >= width - 1 else [run]:
            found += _fitted(table)
    return found


def _without_index(rows: list[CellRow]) -> Iterator[CellRow]:
    """By default pandas numbers the columns in a first row, and the rows in a first column."""
    place = 0
    while place < len(rows):
        size = _count_labels(rows[place].cells)
        near = range(place + 1, min(len(rows), place + 1 + 3 * size))
        body = [i for i in near if not rows[i].is_doubtful][:size]
        is_wider = size and all(len(rows[i].cells) > size for i in body)
        if is_wider and _count_labels([rows[i].cells[0] for i in body]) == size:
            for i in body:
                cells = rows[i].cells[1:]
                yield rows[place]._replace(
                    line=rows[i].line, cells=cells, is_doubtful=not any(cells)
                )
            place = body[-1]
        else:
            yield rows[place]
        place += 1


def _without_header(block: list[CellRow]) -> list[CellRow]:
    header, *body = list(dropwhile(lambda row: row.is_doubtful, block)) or block
    if not (size := _count_labels(header.cells)):
        return block
    rows = [row for row in body if not row.is_doubtful or not any(row.cells)]
    clued = sum(not row.is_doubtful for row in body)
    # A puzzle's first row may also read 1, 2, 3, ... So it is a header only if the other rows make
    # whole grids without it.
    is_extra = clued % size == 0 or (
        len(rows) == size and ("0" in header.cells or clued < size - 1)
    )
    return body if clued and is_extra else block


def _count_labels(cells: list[str]) -> int:
    """A grid's size, if these count up from 0, 1 or A, and otherwise 0."""
    if len(names := list(filter(None, cells))) not in SIZES:
        return 0
    counts = [[str(first + k) for k in range(len(names))] for first in (0, 1)]
    return len(names) if names in [*counts, list(ascii_uppercase[: len(names)])] else 0


def _fitted(table: list[CellRow]) -> list[CellRow]:
    """Drop as many empty columns on the right, and rows without a clue, as leave whole grids."""
    clued = [row for row in table if not row.is_doubtful]
    width = len(table[0].cells)
    if not clued or (width in SQUARES and width != 16):
        return clued
    if width in SIZES and len(clued) % width == 0:
        inner = [row.line for row in table[: len(clued)] if row.is_doubtful]
        if inner and len(table) % width == 0:
            files.warn(inner[0], "rows without a clue are skipped; write 0 for blanks to keep them")
        return clued
    least = max(place + 1 for row in clued for place, cell in enumerate(row.cells) if cell)
    least = max([least, *(int(c) for row in clued for c in row.cells if c.isdecimal())])
    if width - 1 in SQUARES and width - 1 > 16 and least < width:
        return [row._replace(cells=row.cells[:-1]) for row in clued]
    readings = [
        [row._replace(cells=row.cells[:size]) for row in rows]
        for size in SIZES
        # A 9x9 that has lost a row must not pass for an 8x8 with an empty column beside it.
        if least <= size <= width and (size in (width, 9, 16, 25) or width not in SIZES)
        for rows in ([clued] if len(clued) % size == 0 else _stackings(table, size))
    ]
    if len(readings) > 1:
        cause = "empty rows or columns may be in the grid or around it; write 0 for each blank"
        raise FileError(cause, table[0].line)
    return readings[0] if readings else clued


def _stackings(table: list[CellRow], size: int) -> Iterator[list[CellRow]]:
    """Up to two ways to cut the rows into grids, with only rows without a clue left over."""
    # For the rows from each place on: where the first grid starts, in each of up to two ways.
    starts: dict[int, list[int]] = {len(table): [len(table)]}
    for top in reversed(range(len(table))):
        fits = starts.get(top + size) and not all(r.is_doubtful for r in table[top : top + size])
        later = starts[top + 1] if table[top].is_doubtful else []
        starts[top] = ([top] * len(starts[top + size]) + later if fits else later)[:2]
    for top in starts[0]:
        rows = []
        while top < len(table):
            rows += table[top : top + size]
            top = starts[top + size][0]
        yield rows
