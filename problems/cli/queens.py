"""`unchoose queens ...`. Each command imports the solver itself, so that help does not load it."""

import sys
from contextlib import closing
from itertools import islice
from typing import Annotated

import typer

from problems.cli.boards import print_chequered, print_json, print_plain
from problems.cli.parsing import Format, FormatOption, NumericCommand
from problems.cli.progress import progress_bar

LARGEST_DRAWN = 1000  # a megabyte a board

app = typer.Typer(help="Place N queens so that none attacks another.", no_args_is_help=True)

Size = Annotated[int, typer.Argument(metavar="N", help="The number of queens, rows and columns.")]


@app.command(cls=NumericCommand)
def solve(
    n: Size,
    limit: Annotated[
        int | None, typer.Option(min=0, metavar="K", help="Stop after this many boards.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="How attacks are tracked: scan, sets, bitmask or global.",
            show_default="the fastest",
        ),
    ] = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print every board, each as soon as it is found."""
    if n > LARGEST_DRAWN:
        raise ValueError(f"n must be at most {LARGEST_DRAWN} for printing boards, not {n}")
    from problems import nqueens
    from problems.nqueens.compiled.boards import row_texts

    found = nqueens.solutions(n) if method is None else nqueens.solutions(n, method=method)
    with closing(found):
        boards = found if limit is None else islice(found, min(limit, sys.maxsize))
        if output is Format.JSON:
            print_json(boards, row_texts(n))
        elif sys.stdout.isatty():
            print_chequered(boards, n)
        else:
            print_plain(boards, row_texts(n))


@app.command(cls=NumericCommand)
def count(
    n: Size,
    workers: Annotated[
        int | None,
        typer.Option(metavar="K", help="How many threads count.", show_default="one a core"),
    ] = None,
) -> None:
    """Print the number of boards, without building them."""
    from problems import nqueens

    with progress_bar(f"{n} queens") as report:
        total = nqueens.count(n, workers=workers, progress=report)
    print(total, flush=True)
