"""Sudoku from 4x4 to 25x25: `solve(read("puzzles.txt")[0].rows)`."""

from problems.sudoku.reading import Puzzle, parse, read
from problems.sudoku.solving import Answer, box_shape, model, solve

__all__ = ["Answer", "Puzzle", "box_shape", "model", "parse", "read", "solve"]
