"""Symmetries of a flat program, in terms of its variables and values."""

from typing import Final, final


@final
class Swap:
    """A symmetry that is its own inverse. It turns each solution into another of the same cost."""

    def __init__(self) -> None:
        # By the index of each root that it affects: the root that gets its value, which may be
        # itself; and the values that are renamed on the way.
        self.images: Final[dict[int, int]] = {}
        self.renamings: Final[dict[int, dict[int, int]]] = {}
