"""Prints boards as they are found: as JSON, as plain rows, as chequered boards or as SVG."""

import json
import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice

Boards = Iterable[Sequence[int]]  # each holds the column of every row's queen

MOST_PICTURED = 1000
PIXELS, GAP = 240, 12
SQUARE_STYLES = ("#000000 on #f0d9b5", "#000000 on #b58863")


def print_json(boards: Boards, lines: list[str]) -> None:
    """One list, with a board to a line. `lines[c]` is the text of a row with its queen at c."""
    separator = ""
    print("[", end="")
    for columns in boards:
        print(separator + json.dumps([lines[column] for column in columns]), end="", flush=True)
        separator = ",\n "
    print("]", flush=True)


def print_plain(boards: Boards, lines: list[str]) -> None:
    separator = ""
    for columns in boards:
        print(separator + "\n".join([lines[column] for column in columns]), flush=True)
        separator = "\n"


def print_chequered(boards: Boards, n: int, *, numbered: bool = True) -> None:
    """Boards as wide and as colourful as the terminal allows."""
    from problems.cli.terminal import Console, Text

    console = Console(highlight=False)
    coloured = console.color_system is not None and not console.no_color
    queen, dot = "Q." if console.options.ascii_only else "♛·"
    empty = " " if coloured else dot
    width = max(1, min(3, console.width // max(n, 1)))

    @cache  # Rich takes far longer to style a row than the solver takes to find a board
    def line(parity: int, column: int) -> str:
        text = Text()
        for square in range(n):
            piece = queen if square == column else empty
            text.append(f"{piece:^{width}}", SQUARE_STYLES[(parity + square) % 2])
        with console.capture() as captured:
            console.print(text, soft_wrap=True)
        return captured.get()

    number = 0
    for number, columns in enumerate(boards, start=1):
        rows = "".join(line(row % 2, column) for row, column in enumerate(columns))
        print(f"Board {number:,}\n{rows}" if numbered else rows.removesuffix("\n"), flush=True)
    if numbered:
        print(f"{number:,} {'board' if number == 1 else 'boards'}", flush=True)


def print_svg(boards: Boards, blocked: list[tuple[int, int]]) -> None:
    """One picture of them all. Its size comes first, so nothing is printed until all are found."""
    from problems.nqueens import svg
    from problems.nqueens.boards.layout import Layout

    found = list(islice(boards, MOST_PICTURED + 1))
    if len(found) > MOST_PICTURED:
        raise ValueError(f"a picture holds at most {MOST_PICTURED:,} boards; give --limit")
    across, step = math.ceil(math.sqrt(len(found))) or 1, PIXELS + GAP
    width, height = across * step + GAP, math.ceil(len(found) / across) * step + GAP
    size = f'viewBox="0 0 {width} {height}" width="{width}" height="{height}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>')
    for place, columns in enumerate(found):
        top, left = (GAP + step * each for each in divmod(place, across))
        picture = svg(Layout(len(columns), list(enumerate(columns)), blocked), pixels=PIXELS)
        print(f'<g transform="translate({left} {top})">{picture}</g>')
    print("</svg>", flush=True)
