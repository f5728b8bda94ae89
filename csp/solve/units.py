"""A generic search as units of work.

A unit lists the atoms on the way to a subtree, each as `[variable, relation, value]`. An atom may
be followed, in the same list, by the alternatives that remain to be tried after it: that keeps the
rest of a deep search as short as its path.
"""

import time
from collections.abc import Callable

from csp.engine.atom import Relation
from csp.engine.bits import popcount
from csp.engine.intvar import IntVar
from csp.parallel import Piece
from csp.search.loop import Outcome, Search
from csp.search.replay import Replay
from csp.search.strategy import InSequence, Strategy

Unit = list[list[int]]
SPLIT_OFF = 8  # new units, each time that a worker hands back an unfinished one


class Explorer:
    """Searches one unit at a time. Units name `variables` by their places."""

    def __init__(self, search: Search, strategy: Strategy, variables: list[IntVar]) -> None:
        self.search, self.strategy, self.variables = search, strategy, variables
        self.places = {x.index: place for place, x in enumerate(variables)}

    def explore(self, unit: Unit, seconds: float, advance: Callable[[int], Outcome]) -> list[Piece]:
        """Call `advance(n)`, which goes through up to n solutions and n failures, until the time
        is up or it returns SOLUTION, to have one reported. Returns what is left of the unit."""
        search, end, steps = self.search, time.monotonic() + seconds, 1
        search.start(InSequence([Replay(search, self.variables, unit), self.strategy]))
        while True:
            started = time.monotonic()
            outcome = advance(steps)
            if outcome is Outcome.EXHAUSTED:
                return []
            now = time.monotonic()
            steps = 2 * steps if now - started < 0.005 else max(steps // 2, 1)
            if (now >= end or outcome is Outcome.SOLUTION) and (rest := self._rest()) is not None:
                return rest

    def _rest(self) -> list[Piece] | None:
        """Units for the untried choices; None if one is on a variable that units cannot name."""
        nodes: list[tuple[int, list[tuple[int, int, float]]]] = []
        depth = self.search.store.depth()
        for level in range(depth + 1):
            node = self.search.path[level]
            shares, first = shares_at(self.search, level), node.tried - (level < depth)
            weighed = [(node.relations[k], node.values[k], part) for k, part in enumerate(shares)]
            nodes.append((node.var, weighed[first:]))
        while nodes and not nodes[-1][1]:  # a finished subtree finishes the choice above it
            nodes.pop()
            if nodes:
                del nodes[-1][1][0]
        if any(index not in self.places for index, _ in nodes):
            return None
        return self._pieces([(self.places[index], choices) for index, choices in nodes])

    @staticmethod
    def _pieces(nodes: list[tuple[int, list[tuple[int, int, float]]]]) -> list[Piece]:
        """The alternatives nearest the root, which are the largest, become units of their own."""
        path: Unit = []
        pieces: list[Piece] = []
        share, kept = 1.0, 0.0
        for place, choices in nodes:
            while len(choices) > 1 and len(pieces) < SPLIT_OFF:
                relation, value, part = choices.pop()
                pieces.append(Piece([*path, [place, relation, value]], share * part))
            path.append([place, *(number for choice in choices for number in choice[:2])])
            kept += share * sum(choice[2] for choice in choices[1:])
            share *= choices[0][2]
        return [Piece(path, kept + share), *reversed(pieces)] if path else []


def shares_at(search: Search, level: int) -> list[float]:
    """An estimate of how the choices at a node of the path divide its subtree."""
    node = search.path[level]
    size = _size_at(search, level) if node.offered > 1 else 2
    by_relation = {Relation.EQ: 1.0, Relation.NE: size - 1.0}
    sizes = [by_relation.get(node.relations[k], size / 2) for k in range(node.offered)]
    whole = sum(sizes)
    return [part / whole for part in sizes]


def _size_at(search: Search, level: int) -> int:
    """About how many values the variable of a node on the path had before its choice."""
    trail, index = search.store.trail, search.path[level].var
    if level < trail.depth and trail.levels[level].changes < trail.size:
        change = trail.changes[trail.levels[level].changes]
        if change.var == index:
            return popcount(change.old_bits) or change.old_max - change.old_min + 1
    return max(search.store.vars[index].size(), 2)
