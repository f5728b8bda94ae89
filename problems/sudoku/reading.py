"""Reads Sudoku puzzles, each on a line or drawn as a grid."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from string import ascii_uppercase
from typing import NamedTuple

from problems import files
from problems.files import FileError, quoted
from problems.sudoku.definition import SIZES
from problems.sudoku.rows import BLANKS, SQUARES, CellRow, rows
from problems.sudoku.spreadsheets import trimmed

FORMS = (
    "a puzzle is one line of cells, a grid with a row to a line (plain, drawn, CSV or TSV), or a "
    "JSON or Python list, with . 0 _ - * ? x or an empty field for a blank"
)


class Puzzle(NamedTuple):
    """`rows` hold numbers, with 0 for a blank. The file writes the number k as `symbols[k - 1]`."""

    rows: list[list[int]]
    symbols: list[str]


def read(source: files.Source) -> list[Puzzle]:
    """The puzzles in a file or, for `-`, on standard input."""
    return files.read(source, parse)


def parse(text: str) -> list[Puzzle]:
    """Like `read`, for the text itself."""
    found = _without_count(list(rows(text)))
    last = "".join(found[-1].cells) if len(found) > 1 else ""
    # A short number on the last line may be the number of puzzles.
    if last.isdecimal() and len(last) < 10 and len(last) != len(found[-2].cells):
        with suppress(FileError):
            if len(puzzles := _puzzles(trimmed(found[:-1]))) == int(last):
                return puzzles
    return _puzzles(trimmed(found))


def _puzzles(found: list[CellRow]) -> list[Puzzle]:
    if not found:
        raise FileError(f"there is no puzzle; {FORMS}")
    for row in found:
        if len(row.cells) not in SIZES and len(row.cells) not in SQUARES:
            wanted = "a row (of 4 to 25, such as 9) nor a whole puzzle (such as 81)"
            raise FileError(f"{len(row.cells):,} cells are neither {wanted}; {FORMS}", row.line)
    runs = [list(run) for _, run in groupby(found, lambda row: (row.section, len(row.cells)))]
    return [
        _puzzle(grid)
        for run, later in zip(runs, [*runs[1:], []], strict=True)
        for grid in (map(_folded, run) if _are_whole(run) else _grids(run, later))
    ]


def _without_count(found: list[CellRow]) -> list[CellRow]:
    """A collection with a puzzle to a line may begin with how many there are."""
    has_count = len(found) > 1 and "".join(found[0].cells) == str(len(found) - 1)
    return found[1:] if has_count and len(found[1].cells) in SQUARES else found


def _are_whole(run: list[CellRow]) -> bool:
    """Whether each of these lines, which are of one length, is a puzzle rather than a row."""
    if len(run[0].cells) != 16:
        return len(run[0].cells) in SQUARES
    used = {cell for row in run for cell in row.cells} - BLANKS - {"0"}
    is_small = used <= set("1234") or used <= set("ABCD")
    if is_small and used and len(run) % 16 == 0:
        cause = "16 lines of 16 cells may be one 16x16 puzzle or sixteen 4x4 ones"
        raise FileError(f"{cause}; put a title between 4x4s, or a 16x16 on one line", run[0].line)
    return is_small and len(run) % 16 != 0


def _folded(whole: CellRow) -> list[CellRow]:
    size = SQUARES[len(whole.cells)]
    return [whole._replace(cells=whole.cells[i : i + size]) for i in range(0, size * size, size)]


def _grids(run: list[CellRow], later: list[CellRow]) -> Iterator[list[CellRow]]:
    size = len(run[0].cells)
    for first in range(0, len(run), size):
        grid, rest = run[first : first + size], run[first + size : first + size + 1]
        if rest and grid[0].block != grid[-1].block == rest[0].block:
            # Rows after a blank line belong to the next grid, so this one is incomplete.
            grid = [row for row in grid if row.block != rest[0].block]
        elif len(grid) < size and later and later[0].section == grid[0].section:
            cause = f"{len(later[0].cells)} cells, but line {grid[0].line} has {size}"
            raise FileError(cause, later[0].line)
        if len(grid) < size:
            cause = f"a grid of {size} columns begins here, but ends after row {len(grid)}"
            raise FileError(f"{cause}; {FORMS}", grid[0].line)
        yield grid


def _puzzle(grid: list[CellRow]) -> Puzzle:
    symbols = _symbols(grid)
    values = dict.fromkeys([*BLANKS, "0"], 0) | {s: k for k, s in enumerate(symbols, start=1)}
    for row in grid:
        for cell in row.cells:
            if cell not in values:
                wanted = f"one of {' '.join(symbols)} nor a blank (. 0 _ - * ? x)"
                raise FileError(f"{quoted(cell)} is neither {wanted}", row.line)
    return Puzzle([[values[cell] for cell in row.cells] for row in grid], symbols)


def _symbols(grid: list[CellRow]) -> list[str]:
    size = len(grid)
    used = {cell for row in grid for cell in row.cells}
    symbols = [str(k) for k in range(1, size + 1)]
    if not (used - BLANKS).isdisjoint(ascii_uppercase[:size]) and used.isdisjoint(symbols):
        return list(ascii_uppercase[:size])
    if used.isdisjoint(symbols[9:]) and not (used - BLANKS).isdisjoint(ascii_uppercase):
        symbols[9:] = ascii_uppercase[: len(symbols[9:])]
    if size > 9 and "0" in used and used & BLANKS:  # as in 0 to F: 0 stands in for the last symbol
        for row in grid:
            if symbols[-1] in row.cells or row.cells.count("0") > 1:
                cause = "0 may be a blank or a symbol in this puzzle; write all blanks in one way"
                raise FileError(cause, row.line)
        symbols[-1] = "0"
    return symbols
