"""Finds rows and columns among the decisions, such as the people and the days of a roster.

They come from the constraints, so it does not matter how the model keeps its variables.
"""

from typing import Final, final

from csp.local.cells import Cell, Decision
from csp.local.evaluator import Evaluator

LONGEST_TIE: Final = 3  # a constraint on so few decisions ties them into one line
FEWEST_LINES: Final = 3
SIMILAR: Final = 1.25  # factor between the lengths of two lines
Lines = list[list[Decision]]


@final
class Ties:
    """A union-find structure."""

    def __init__(self) -> None:
        self.parents: Final[dict[Decision, Decision]] = {}

    def leader(self, x: Decision) -> Decision:
        while (parent := self.parents.setdefault(x, x)) is not x:
            self.parents[x] = self.parents[parent]
            x = parent
        return x

    def join(self, decisions: list[Decision]) -> None:
        for x in decisions[1:]:
            self.parents[self.leader(x)] = self.leader(decisions[0])

    def lines(self) -> Lines:
        lines: dict[Decision, list[Decision]] = {}
        for x in list(self.parents):
            lines.setdefault(self.leader(x), []).append(x)
        return list(lines.values())


def find_grid(evaluator: Evaluator, count: int) -> tuple[Lines, Lines]:
    """Two families of lines that cross, among `count` decisions. Either may be empty."""
    ties = Ties()
    lines: Lines = []
    for cell in evaluator.cells:
        evaluator.store.spend(10 + 10 * len(cell.inputs))
        decisions = decisions_of(cell)
        if len(decisions) <= LONGEST_TIE:
            ties.join(decisions)
        else:
            lines.append(decisions)
    lines += [line for line in ties.lines() if len(line) > LONGEST_TIE]
    lines = [line for line in lines if len(line) * FEWEST_LINES <= count]
    lines.sort(key=lambda line: -len(line))
    # A long line without peers, such as the sum of some wishes, runs all over the grid.
    while len(lines) >= FEWEST_LINES and len(lines[0]) > SIMILAR * len(lines[FEWEST_LINES - 1]):
        del lines[0]
    first, crossing = parallel_lines(lines)
    return first, parallel_lines(crossing)[0]


def decisions_of(cell: Cell) -> list[Decision]:
    """Those that its inputs stand for."""
    return list({x.subject: None for x in cell.inputs if x.subject is not None})


def parallel_lines(lines: Lines) -> tuple[Lines, Lines]:
    """Lines that share no decision, taken greedily; and those that meet each of them just once."""
    taken: Lines = []
    places: dict[Decision, int] = {}
    crossing: Lines = []
    for line in lines:
        met = [places[x] for x in line if x in places]
        if not met:
            places.update({x: len(taken) for x in line})
            taken.append(sorted(line, key=lambda x: x.index))
        elif len(set(met)) == len(met):
            crossing.append(line)
    return taken, crossing
