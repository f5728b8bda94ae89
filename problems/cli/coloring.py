"""`unchoose color`."""

import json
from functools import partial
from typing import TYPE_CHECKING

from problems.cli.best import print_best, verdict
from problems.cli.parsing import FileArgument, Format, FormatOption, TimeLimitOption
from problems.cli.workers import SchedulerOption, WorkersOption
from problems.deadline import Deadline

if TYPE_CHECKING:
    from problems.coloring import Coloring, Graph


def command(
    file: FileArgument,
    time_limit: TimeLimitOption = None,
    output: FormatOption = Format.TEXT,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Colour a graph (DIMACS .col, or an edge list) with the fewest colours."""
    from problems import coloring

    deadline = Deadline(time_limit)
    graph = coloring.read(file)
    show = partial(print_json if output is Format.JSON else print_text, graph)
    solve = partial(coloring.solve, graph, workers=workers)
    print_best(solve, show, "colours", deadline, scheduler)


def print_json(graph: "Graph", best: "Coloring") -> None:
    names = {} if isinstance(graph.names, range) else {"vertices": graph.names}
    print(json.dumps(best._asdict() | names), flush=True)


def print_text(graph: "Graph", best: "Coloring") -> None:
    from problems.files import shown

    lines = [[f"colour {color}:"] for color in range(best.colors)]
    for name, color in zip(map(str, graph.names), best.assignment, strict=True):
        lines[color].append(f'"{shown(name)}"' if " " in name else shown(name))
    summary = f"{best.colors} {'colour' if best.colors == 1 else 'colours'}"
    print(f"{summary}, {verdict(best.optimal)}", *map(" ".join, lines), sep="\n", flush=True)
