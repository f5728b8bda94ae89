"""Sudoku from 4x4 to 25x25: `solve(read("puzzles.txt")[0].rows)`."""

from typing import TYPE_CHECKING

from problems.sudoku.definition import Answer, box_shape, model, solve
from problems.sudoku.reading import Puzzle, parse, read

if TYPE_CHECKING:
    from problems.sudoku.replaying import replay
else:

    def __getattr__(name: str) -> object:
        """Load `replay` on first use, so that `solve` starts quickly."""
        if name != "replay":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from problems.sudoku.replaying import replay

        return replay


__all__ = ["Answer", "Puzzle", "box_shape", "model", "parse", "read", "replay", "solve"]
