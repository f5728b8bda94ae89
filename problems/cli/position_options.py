"""The options with which the `queens` commands say where the puzzle starts from."""

import re
from typing import Annotated

import typer

from problems.cli.streams import complain

Squares = list[tuple[int, int]]

SQUARE = re.compile(r"\s*\(?\s*(-?[0-9]{1,18})\s*,\s*(-?[0-9]{1,18})\s*\)?\s*")

Size = Annotated[
    int | None,
    typer.Argument(metavar="N", help="The number of queens, rows and columns; --from may say it."),
]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="FILE", help="Complete this board; - is standard input."),
]
Base = Annotated[
    int | None,
    typer.Option(min=0, max=1, metavar="0|1", help="What the file's list of columns counts from."),
]
Place = Annotated[
    list[str] | None,
    typer.Option(metavar="R,C", help="Put a queen on this row and column, from 0. Repeatable."),
]
Block = Annotated[
    list[str] | None, typer.Option(metavar="R,C", help="Keep this square empty. Repeatable.")
]
Toroidal = Annotated[bool, typer.Option("--toroidal", help="Wrap the diagonals around the edges.")]
Unique = Annotated[
    bool, typer.Option("--unique", help="Take turned and mirrored boards as one and the same.")
]


def gather(
    n: int | None,
    source: str | None,
    base: int | None,
    place: list[str] | None,
    block: list[str] | None,
    toroidal: bool,
) -> tuple[int, Squares, Squares]:
    """The size, the placed queens and the blocked squares. Warns if they clash."""
    from problems import nqueens

    placed, blocked = _squares(place, "--place"), _squares(block, "--block")
    if source is not None:
        board, *others = nqueens.read(source, n=n, base=base, partial=True)
        if others:
            raise ValueError(f"--from takes one board, but the file holds {len(others) + 1:,}")
        n, placed, blocked = board.n, board.placed + placed, board.blocked + blocked
    elif base is not None:
        raise ValueError("--base is for the file of --from; --place and --block count from 0")
    if n is None:
        raise ValueError("Missing argument 'N': give the size, or a board with --from")
    if obstacle := nqueens.obstacle(n, placed=placed, blocked=blocked, toroidal=toroidal):
        complain("warning", obstacle)
    return n, placed, blocked


def _squares(texts: list[str] | None, option: str) -> Squares:
    squares = []
    for text in texts or []:
        if not (square := SQUARE.fullmatch(text)):
            raise ValueError(f"{option} takes a row and a column, such as 3,1, not {text!r}")
        squares.append((int(square[1]), int(square[2])))
    return squares
