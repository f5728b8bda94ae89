"""`unchoose sudoku`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from problems.cli.parsing import FileArgument, Format, FormatOption, TimeLimitOption
from problems.cli.streams import complain

if TYPE_CHECKING:
    from problems.sudoku import Answer

VERDICTS = {  # by whether there is a grid, and whether it is unique
    (True, True): "one solution",
    (True, False): "several solutions, such as",
    (True, None): "a solution, not proved unique",
    (False, False): "no solution",
    (False, None): "stopped early; not proved to have no solution",
}


def command(
    file: FileArgument, time_limit: TimeLimitOption = None, output: FormatOption = Format.TEXT
) -> None:
    """Solve Sudoku puzzles, and say whether each has no solution, one or several."""
    from problems import sudoku
    from problems.deadline import Deadline

    puzzles = sudoku.read(file)
    deadline = Deadline(time_limit)
    unknown = sudoku.Answer(grid=None, unique=None)
    answers = [unknown] * len(puzzles)
    try:
        for place, puzzle in enumerate(puzzles):
            if not deadline.has_passed():
                answers[place] = sudoku.solve(puzzle.rows, time_limit=deadline.left())
            if output is Format.TEXT:
                print(*text(place + 1, answers[place], puzzle.symbols), sep="\n", flush=True)
    finally:  # after Ctrl-C too
        if output is Format.JSON:
            objects = ",\n ".join(json.dumps(answer._asdict()) for answer in answers)
            print(f"[{objects}]", flush=True)
    if unproved := sum(answer.unique is None for answer in answers):
        complain("warning", f"time ran out: {unproved:,} of {len(answers):,} not proved")


def text(number: int, answer: "Answer", symbols: list[str]) -> Iterator[str]:
    """A title and a drawn grid, which the reader would take back."""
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
