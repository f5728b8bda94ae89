"""A board as it was written down, which need be neither full nor valid."""

from typing import NamedTuple


class Layout(NamedTuple):
    """The size, and the 0-based (row, column) of each queen and each blocked square."""

    n: int
    placed: list[tuple[int, int]]
    blocked: list[tuple[int, int]]
