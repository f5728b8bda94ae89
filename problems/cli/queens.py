"""`unchoose queens ...`. Each command imports the solver itself, so that help does not load it."""

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from problems.cli import position_options
from problems.cli.board_output import (
    MOST_PICTURED,
    print_chequered,
    print_json,
    print_plain,
    print_svg,
)
from problems.cli.parsing import FileArgument, Format, NumericCommand
from problems.cli.progress_bar import progress_bar
from problems.cli.streams import complain
from problems.cli.workers import SchedulerOption, cluster

INVALID, OUT_OF_TIME = 1, 3  # exit statuses
LARGEST_DRAWN = 1000  # the largest n that `solve` prints; such a board is a megabyte of text
LARGEST_GRID = 50  # `find` prints a larger board as columns
METHOD_HELP = "How attacks are tracked: scan, sets, bitmask or global."

app = typer.Typer(help="Place N queens so that none attacks another.", no_args_is_help=True)


class BoardFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SVG = "svg"


FormatOption = Annotated[BoardFormat, typer.Option("--format", help="How to print a board.")]
SeedOption = Annotated[
    int | None, typer.Option(metavar="S", help="Make the same random choices for each S.")
]
Size = Annotated[int, typer.Argument(metavar="N", help="The number of queens, rows and columns.")]


@app.command(cls=NumericCommand)
def solve(
    n: position_options.Size = None,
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
    output: FormatOption = BoardFormat.TEXT,
    source: position_options.From = None,
    base: position_options.Base = None,
    place: position_options.Place = None,
    block: position_options.Block = None,
    toroidal: position_options.Toroidal = False,
    unique: position_options.Unique = False,
) -> None:
    """Print every board, each as soon as it is found."""
    n, placed, blocked = position_options.gather(n, source, base, place, block, toroidal)
    if n > LARGEST_DRAWN:
        raise ValueError(f"n must be at most {LARGEST_DRAWN} for printing boards, not {n}")
    from problems import nqueens

    found = nqueens.solutions(
        n, method=method, placed=placed, blocked=blocked, unique=unique, toroidal=toroidal
    )
    with closing(found):
        boards = found if limit is None else islice(found, min(limit, sys.maxsize))
        _print_boards(boards, n, blocked, output)


def _print_boards(
    boards: Iterable[Sequence[int]], n: int, blocked: position_options.Squares, output: BoardFormat
) -> None:
    from problems.nqueens.boards.drawing import row_texts

    if output is BoardFormat.JSON:
        print_json(boards, row_texts(n))
    elif output is BoardFormat.SVG:
        print_svg(boards, blocked)
    elif sys.stdout.isatty():
        print_chequered(boards, n)
    else:
        print_plain(boards, row_texts(n))


@app.command(cls=NumericCommand)
def count(
    n: position_options.Size = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="K", help="How many threads count.", show_default="one a core"),
    ] = None,
    scheduler: SchedulerOption = None,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save progress there, and resume from it.")
    ] = None,
    source: position_options.From = None,
    base: position_options.Base = None,
    place: position_options.Place = None,
    block: position_options.Block = None,
    toroidal: position_options.Toroidal = False,
    unique: position_options.Unique = False,
) -> None:
    """Print the number of boards, without building them."""
    from problems import nqueens

    n, placed, blocked = position_options.gather(n, source, base, place, block, toroidal)
    with cluster(scheduler) as executor, progress_bar(f"{n} queens") as report:
        total = nqueens.count(
            n,
            workers=workers,
            executor=executor,
            checkpoint=checkpoint,
            progress=report,
            placed=placed,
            blocked=blocked,
            unique=unique,
            toroidal=toroidal,
        )
    print(total, flush=True)


@app.command(cls=NumericCommand)
def find(
    n: position_options.Size = None,
    seed: Annotated[
        int | None, typer.Option(metavar="K", help="Find a random board, the same for each K.")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Give up then, with status 3.")
    ] = None,
    output: FormatOption = BoardFormat.TEXT,
    source: position_options.From = None,
    base: position_options.Base = None,
    place: position_options.Place = None,
    block: position_options.Block = None,
    toroidal: position_options.Toroidal = False,
    unique: Annotated[bool, typer.Option("--unique", hidden=True)] = False,
) -> None:
    """Print one board, even of millions of queens. A large one is its 0-based columns."""
    if unique:
        raise ValueError("--unique chooses among several boards, and find prints only one")
    import csp
    from problems import nqueens
    from problems.nqueens.boards.drawing import row_texts

    n, placed, blocked = position_options.gather(n, source, base, place, block, toroidal)
    try:
        columns = nqueens.find(
            n, seed=seed, placed=placed, blocked=blocked, toroidal=toroidal, time_limit=time_limit
        )
    except csp.LimitReached:
        complain("error", "time ran out: no board was found, and none was proved impossible")
        raise typer.Exit(OUT_OF_TIME) from None
    if columns is None:
        complain("note", "there is no such board")
    if output is BoardFormat.JSON:
        print(json.dumps(columns), flush=True)
    elif output is BoardFormat.SVG:
        print_svg([] if columns is None else [columns], blocked)
    elif columns is None:
        return
    elif n > LARGEST_GRID:
        print(" ".join(map(str, columns)), flush=True)
    elif sys.stdout.isatty():
        print_chequered([columns], n, numbered=False)
    else:
        print_plain([columns], row_texts(n))


@app.command(cls=NumericCommand)
def sample(
    n: position_options.Size = None,
    k: Annotated[int, typer.Argument(metavar="K", help="How many boards to draw.")] = 1,
    seed: SeedOption = None,
    output: FormatOption = BoardFormat.TEXT,
    source: position_options.From = None,
    base: position_options.Base = None,
    place: position_options.Place = None,
    block: position_options.Block = None,
) -> None:
    """Print random boards, with every solution equally likely. They may repeat."""
    if output is BoardFormat.SVG and k > MOST_PICTURED:
        raise ValueError(f"a picture holds at most {MOST_PICTURED:,} boards, not {k:,}")
    from problems import nqueens

    n, placed, blocked = position_options.gather(n, source, base, place, block, False)
    try:
        boards = nqueens.sample(n, k, seed=seed, placed=placed, blocked=blocked)
    except nqueens.NoBoard:
        complain("note", "there is no such board")
        boards = []
    if output is BoardFormat.JSON:
        print("[" + ",\n ".join(map(json.dumps, boards)) + "]", flush=True)
    elif output is BoardFormat.TEXT and n > LARGEST_GRID:
        for columns in boards:
            print(" ".join(map(str, columns)), flush=True)
    else:
        _print_boards(boards, n, blocked, output)


@app.command(cls=NumericCommand)
def estimate(
    n: position_options.Size = None,
    seed: SeedOption = None,
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Stop then.", show_default="10, without --draws"),
    ] = None,
    draws: Annotated[
        int | None,
        typer.Option(metavar="K", help="Stop after so many draws; with --seed, repeats a run."),
    ] = None,
    output: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    source: position_options.From = None,
    base: position_options.Base = None,
    place: position_options.Place = None,
    block: position_options.Block = None,
) -> None:
    """Estimate the number of boards, with a 99% interval, where counting takes too long."""
    from problems import nqueens

    n, placed, blocked = position_options.gather(n, source, base, place, block, False)
    result = nqueens.estimate(
        n, seed=seed, time_limit=time_limit, draws=draws, placed=placed, blocked=blocked
    )
    if output is Format.JSON:
        print(json.dumps(vars(result)), flush=True)
    else:
        repeat = f"\nto repeat this run: --seed {result.seed} --draws {result.draws}"
        print(f"{result}{repeat if result.draws else ''}", flush=True)
    if result.high and not result.count:
        raise typer.Exit(OUT_OF_TIME)


@app.command()
def check(
    file: FileArgument,
    size: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="The size of the boards.", show_default="the file's"),
    ] = None,
    base: position_options.Base = None,
    toroidal: position_options.Toroidal = False,
) -> None:
    """Say whether each board in a file is a solution, and if not, why. Then the status is 1."""
    from problems import nqueens

    boards = nqueens.read(file, n=size, base=base)
    all_valid = True
    for number, board in enumerate(boards, start=1):
        verdict = nqueens.check(board, toroidal=toroidal)
        print(f"board {number}: {verdict}" if len(boards) > 1 else verdict, flush=True)
        if board.blocked and verdict.missing == board.n:
            complain("warning", "x, X and # are blocked squares here; write Q for a queen")
        all_valid &= bool(verdict)
    if not all_valid:
        raise typer.Exit(INVALID)


@app.command(cls=NumericCommand)
def watch(
    n: Size,
    method: Annotated[str, typer.Option(metavar="NAME", help=METHOD_HELP)] = "sets",
    learn: Annotated[
        bool, typer.Option("--learn", help="Learn from failures; needs --method global.")
    ] = False,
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
        page = nqueens.replay(n, method=method, learn=learn)
        try:
            page.save(html)
        except OSError as error:
            raise ValueError(f"cannot write {html}: {error.strerror}") from None
        return
    trace = nqueens.record(n, method=method, learn=learn)
    if mermaid or jsonl:
        print(trace.to_mermaid() if mermaid else trace.to_jsonl(), end="", flush=True)
    elif sys.stdout.isatty():
        from problems.cli.playback import play

        play(trace, delay)
    else:
        print(trace, flush=True)
