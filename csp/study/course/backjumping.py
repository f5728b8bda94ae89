"""Conflict-directed backjumping (Prosser, 1993), for any inference and for all solutions."""

from csp.search.loop import Search
from csp.study.course.assignment import Assignment


class Backjumping:
    """Jumps by cutting off the untried values of each choice that had no part in a dead end.
    The loop then un-chooses those as usual."""

    def __init__(self, search: Search, assignment: Assignment) -> None:
        self.search, self.assignment = search, assignment
        self.culprits = 0  # the choices to blame for the latest dead end
        # For each depth, the *conflict set*: the earlier choices that its values have failed on.
        self.conflict_sets = [0] * (len(assignment.vars) + 1)

    def note_failure(self, scope: list[int]) -> None:
        self.culprits = self.assignment.culprits(scope)

    def note_solution(self) -> None:
        """Any of its choices may have another value in a further solution, so none is skipped."""
        self.culprits = (2 << self.search.store.depth()) - 1

    def note_unchoose(self, depth: int) -> None:
        node, choice = self.search.path[depth - 1], 1 << depth
        if node.tried == 1:
            self.conflict_sets[depth] = 0
        if not self.culprits & choice:
            node.offered = node.tried
            return
        self.conflict_sets[depth] |= self.culprits & ~choice
        if node.tried == node.offered:
            self.culprits = self.conflict_sets[depth] | self.assignment.pruned_by[node.var].value
