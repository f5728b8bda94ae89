"""Hooks that record a search and check the order of its events."""

from collections import Counter

import csp


class Recorder(csp.Hooks):
    """Logs (event, argument) pairs, and raises `error` at the `after`-th `raise_in` event."""

    def __init__(self, raise_in=None, after=1, error=None):
        self.log = []
        self.counts = Counter()
        self.trigger = (raise_in, after)
        self.error = error

    def note(self, event, argument):
        self.log.append((event, argument))
        self.counts[event] += 1
        if (event, self.counts[event]) == self.trigger:
            raise self.error

    def on_start(self, view):
        self.view = view
        self.note("start", view)

    def on_choose(self, choice):
        self.note("choose", choice)

    def on_prune(self, change, cause):
        self.note("prune", (change, cause))

    def on_explore(self, choice):
        self.note("explore", choice)

    def on_fail(self, choice, cause):
        self.note("fail", choice)

    def on_learn(self, nogood):
        self.note("learn", nogood)

    def on_solution(self, solution):
        self.note("solution", solution)

    def on_unchoose(self, choice):
        self.note("unchoose", choice)

    def all(self, event):
        return [argument for name, argument in self.log if name == event]

    def assert_balanced(self):
        """Each choice was undone once, last in first out."""
        path = []
        for event, choice in self.log:
            if event == "choose":
                path.append(choice)
                assert choice.depth == len(path)
            elif event in ("explore", "fail"):
                assert choice is path[-1]
            elif event == "unchoose":
                assert choice is path.pop()
        assert path == []


KEEPS = {
    "==": lambda value, other: value == other,
    "!=": lambda value, other: value != other,
    "<=": lambda value, other: value <= other,
    ">=": lambda value, other: value >= other,
    "in": lambda value, others: value in others,
    "not in": lambda value, others: value not in others,
}


class Replay(Recorder):
    """Keeps its own domains from the events alone, and compares them with the view's."""

    def on_start(self, view):
        super().on_start(view)
        self.stack = [self.seen()]

    def seen(self):
        return [set(self.view.values(x)) for x in self.view.variables]

    def place(self, variable):
        return next((i for i, x in enumerate(self.view.variables) if x is variable), None)

    def kept(self, statement, values):
        return {v for v in values if KEEPS[statement.relation](v, statement.value)}

    def on_choose(self, choice):
        super().on_choose(choice)
        assert self.stack[-1] == self.seen()
        domains = list(self.stack[-1])
        if (place := self.place(choice.variable)) is not None:
            domains[place] = self.kept(choice, domains[place])
        self.stack.append(domains)

    def on_prune(self, change, cause):
        super().on_prune(change, cause)
        domains, place = self.stack[-1], self.place(change.variable)
        kept = self.kept(change, domains[place])
        assert set() < kept < domains[place]
        if change.removed is not None:
            assert len(change.removed) == len(set(change.removed))
            assert set(change.removed) == domains[place] - kept
        domains[place] = kept

    def on_explore(self, choice):
        super().on_explore(choice)
        assert self.stack[-1] == self.seen()

    def on_solution(self, solution):
        super().on_solution(solution)
        assert self.stack[-1] == [{value} for value in solution.values]

    def on_unchoose(self, choice):
        super().on_unchoose(choice)
        self.stack.pop()
        assert self.stack[-1] == self.seen()
