"""Disjoint sets of numbers."""

from typing import Final, final


@final
class Orbits:
    """Each number from 0 starts in a set of its own. A set's *leader* is its least member."""

    def __init__(self, count: int) -> None:
        self.parents: Final = list(range(count))

    def leader(self, member: int) -> int:
        parents = self.parents
        while parents[member] != member:
            parents[member] = parents[parents[member]]
            member = parents[member]
        return member

    def join(self, first: int, second: int) -> None:
        one, other = self.leader(first), self.leader(second)
        self.parents[max(one, other)] = min(one, other)

    def join_all(self, images: dict[int, int]) -> None:
        for member, image in images.items():
            self.join(member, image)
