"""Boards as rows of text."""

from collections.abc import Callable, Iterable
from typing import Any


def draw_with_mirror_images(
    n: int, left_half: Iterable[tuple[int, ...]], board: Callable[[list[str]], Any]
) -> list[Any]:
    """The boards whose first queen is in the left half or the middle, then their mirror images.

    Mirroring reverses the order of boards, so the images are listed backwards.
    """
    lines = row_texts(n)
    mirrored_lines = lines[::-1]
    boards: list[Any] = []
    images: list[Any] = []
    for columns in left_half:
        boards.append(board([lines[column] for column in columns]))
        if 2 * columns[0] + 1 < n:
            images.append(board([mirrored_lines[column] for column in columns]))
    images.reverse()
    return boards + images


def row_texts(n: int) -> list[str]:
    """The text of a row, for each column that its queen may be in."""
    return ["." * column + "Q" + "." * (n - 1 - column) for column in range(n)]
