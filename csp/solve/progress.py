"""Estimates how far a search in this process has come, without affecting the search."""

import time
from collections.abc import Callable

from csp.parallel.driver import WHOLE
from csp.search.loop import Search
from csp.solve.units import shares_at

BETWEEN_REPORTS = 0.05  # seconds


class Progress:
    def __init__(self, search: Search, listener: Callable[[int, int], object]) -> None:
        self.search, self.listener = search, listener
        self.done = -1
        self.next_report = 0.0
        self.report()

    def report(self) -> None:
        """Tell the listener. The figure never falls, although a restart throws the path away."""
        if time.monotonic() >= self.next_report:
            self.done = min(max(round(self.searched() * WHOLE), self.done + 1), WHOLE - 1)
            self.listener(self.done, WHOLE)
            self.next_report = time.monotonic() + BETWEEN_REPORTS

    def searched(self) -> float:
        """The share of the tree that lies before the current path."""
        before, share = 0.0, 1.0
        for level in range(self.search.store.depth()):
            node = self.search.path[level]
            if share * WHOLE < 1 or (node.offered == 1 and not before):
                break  # below an assumption, only a part of the tree is being searched
            shares = shares_at(self.search, level)
            before += share * sum(shares[: node.tried - 1])
            share *= shares[node.tried - 1]
        return before
