"""Sudoku from 4x4 to 25x25: `solve(read("puzzles.txt")[0])`."""

from problems.sudoku.solving import Answer, box_shape, model, solve

__all__ = ["Answer", "box_shape", "model", "solve"]
