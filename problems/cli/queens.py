"""`unchoose queens ...`. Each command imports the solver itself, so that help does not load it."""

import sys
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from problems.cli.boards import print_chequered, print_json, print_plain
from problems.cli.parsing import Format, FormatOption, NumericCommand
from problems.cli.progress import progress_bar

LARGEST_DRAWN = 1000  # a megabyte a board
METHOD_HELP = "How attacks are tracked: scan, sets, bitmask or global."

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
            help=METHOD_HELP,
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


@app.command(cls=NumericCommand)
def watch(
    n: Size,
    method: Annotated[str, typer.Option(metavar="NAME", help=METHOD_HELP)] = "sets",
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a page that replays the search.")
    ] = None,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print the tree for Mermaid.")] = False,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print the trace as JSON Lines.")] = False,
    delay: Annotated[
        float, typer.Option(min=0, max=60, metavar="SECONDS", help="The pause after each step.")
    ] = 0.3,
) -> None:
    """Play the search step by step. Into a pipe or a file, print its log."""
    if (html is not None) + mermaid + jsonl > 1:
        raise ValueError("give only one of --html, --mermaid and --jsonl")
    from problems import nqueens

    if html is not None:
        page = nqueens.replay(n, method=method)
        try:
            page.save(html)
        except OSError as error:
            raise ValueError(f"cannot write {html}: {error.strerror}") from None
        return
    trace = nqueens.record(n, method=method)
    if mermaid or jsonl:
        print(trace.to_mermaid() if mermaid else trace.to_jsonl(), end="", flush=True)
    elif sys.stdout.isatty():
        from problems.cli.playback import play

        play(trace, delay)
    else:
        print(trace, flush=True)
