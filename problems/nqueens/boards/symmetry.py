"""The board's eight symmetries."""

import csp
from problems.nqueens.definition import model


def is_first_of_its_class(columns: tuple[int, ...]) -> bool:
    """Whether no turned or mirrored copy of the board comes before it in order."""
    last = len(columns) - 1
    rows = tuple(sorted(range(len(columns)), key=columns.__getitem__))
    for board in (columns, rows):
        mirrored = tuple([last - place for place in board])
        if min(board, board[::-1], mirrored, mirrored[::-1]) < columns:
            return False
    return True


def count_classes(n: int, boards: int) -> int:
    """By Burnside's lemma: the mean number of boards that a symmetry leaves as they are.

    No mirror leaves a board of two or more queens as it is. Few boards survive a turn, so the
    engine counts those in about the square root of the time.
    """
    if n < 2:
        return boards
    half, rows = model(n)
    half.add(rows[row] + rows[-1 - row] == n - 1 for row in range((n + 1) // 2))
    half_turns = half.count()
    half.add(csp.inverse(rows, [n - 1 - q for q in rows]))
    return (boards + half_turns + 2 * half.count()) // 8
