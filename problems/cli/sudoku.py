"""`unchoose sudoku`."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from problems.cli.parsing import FileArgument, Format, FormatOption, TimeLimitOption
from problems.cli.streams import complain
from problems.cli.workers import SchedulerOption, WorkersOption, cluster
from problems.deadline import Deadline

if TYPE_CHECKING:
    from problems.sudoku import Answer, Puzzle

ALONE_SECONDS = 0.1  # most puzzles are solved sooner than they could be shared out
VERDICTS = {  # by whether there is a grid, and whether it is unique
    (True, True): "one solution",
    (True, False): "several solutions, such as",
    (True, None): "a solution, not proved unique",
    (False, False): "no solution",
    (False, None): "stopped early; not proved to have no solution",
}


def command(
    file: FileArgument,
    time_limit: TimeLimitOption = None,
    output: FormatOption = Format.TEXT,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Solve Sudoku puzzles, and say whether each has no solution, one or several."""
    from problems import sudoku

    deadline = Deadline(time_limit)
    puzzles = sudoku.read(file)
    with ExitStack() as stack:
        executor = stack.enter_context(cluster(scheduler))
        if executor is None and workers is not None and workers > 1:
            from csp import parallel

            executor = stack.enter_context(parallel.processes(workers))
        print_answers(puzzles, deadline, output, {"workers": workers, "executor": executor})


def solve(puzzle: "Puzzle", deadline: Deadline, spread: dict[str, Any]) -> "Answer":
    from problems import sudoku

    left = deadline.left()
    if spread["executor"] is None or (left is not None and left <= ALONE_SECONDS):
        return sudoku.solve(puzzle.rows, time_limit=left)
    alone = sudoku.solve(puzzle.rows, time_limit=ALONE_SECONDS)
    if alone.unique is not None:
        return alone
    shared = sudoku.solve(puzzle.rows, time_limit=deadline.left(), **spread)
    return alone if shared.grid is None and shared.unique is None else shared


def print_answers(
    puzzles: list["Puzzle"], deadline: Deadline, output: Format, spread: dict[str, Any]
) -> None:
    from problems import sudoku

    unknown = sudoku.Answer(grid=None, unique=None)
    answers = [unknown] * len(puzzles)
    try:
        for place, puzzle in enumerate(puzzles):
            if not deadline.has_passed():
                answers[place] = solve(puzzle, deadline, spread)
            if output is Format.TEXT:
                print(*text(place + 1, answers[place], puzzle.symbols), sep="\n", flush=True)
    finally:  # after Ctrl-C too
        if output is Format.JSON:
            objects = ",\n ".join(json.dumps(answer._asdict()) for answer in answers)
            print(f"[{objects}]", flush=True)
    if unproved := sum(answer.unique is None for answer in answers):
        complain("warning", f"time ran out: {unproved:,} of {len(answers):,} not proved")


def text(number: int, answer: "Answer", symbols: list[str]) -> Iterator[str]:
    """A title and a drawn grid, in a form that `sudoku.parse` accepts."""
    from problems.sudoku import box_shape

    if number > 1:
        yield ""
    yield f"Puzzle {number}: {VERDICTS[answer.grid is not None, answer.unique]}"
    height, width = box_shape(len(symbols))
    digits = max(map(len, symbols))
    for r, row in enumerate(answer.grid or []):
        cells = [symbols[value - 1].rjust(digits) for value in row]
        boxes = [" ".join(cells[c : c + width]) for c in range(0, len(row), width)]
        if r and r % height == 0:
            yield "-+-".join("-" * len(box) for box in boxes)
        yield " | ".join(boxes)
