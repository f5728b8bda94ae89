"""Sudoku from 4x4 to 25x25: `solve(read("puzzles.txt")[0].rows)`."""

from typing import TYPE_CHECKING

from csp._lazy import export_lazily
from problems.sudoku.definition import Answer, box_shape, model, solve
from problems.sudoku.reading import Puzzle, parse, read

if TYPE_CHECKING:
    from problems.sudoku.replaying import replay
else:
    export_lazily(globals(), {"replay": "replaying"})


__all__ = ["Answer", "Puzzle", "box_shape", "model", "parse", "read", "replay", "solve"]
