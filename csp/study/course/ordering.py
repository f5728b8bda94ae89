"""Which variable to assign next, and in which order to try its values."""

from functools import cache
from typing import Any

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.search.strategy import Node, Strategy
from csp.study.course.assignment import Assignment
from csp.study.course.methods import Method
from csp.study.course.network import Values


class Ordering(Strategy):
    """Offers each value of one unassigned variable. Ties go to what was declared first."""

    def __init__(self, assignment: Assignment, method: Method) -> None:
        super().__init__()
        self.assignment, self.method = assignment, method

    @override
    def branch(self, store: Store, node: Node) -> bool:
        assignment = self.assignment
        if not (unassigned := assignment.unassigned(range(len(assignment.vars)))):
            return False
        x = unassigned[0] if self.method.variable == "first" else min(unassigned, key=self._rank)
        values = assignment.domain(x)
        for value in self._least_constraining(x, values) if self.method.value == "lcv" else values:
            node.offer(assignment.vars[x], Relation.EQ, assignment.encode(value))
        return True

    def _rank(self, x: int) -> tuple[int, int]:
        criteria = self.method.variable.split("+")
        remaining = len(self._legal_values(x)) if "mrv" in criteria else 0
        return remaining, -self._degree(x) if "degree" in criteria else 0

    def _legal_values(self, x: int) -> Values:
        """Those that agree with the assignment. Any inference has removed the others already."""
        assignment = self.assignment
        values = assignment.domain(x)
        for relation in assignment.relations_of[x] if self.method.inference == "none" else ():
            if len(assignment.unassigned(relation.scope)) == 1:
                rejected = set(assignment.rejected(relation, x, values))
                values = tuple(value for value in values if value not in rejected)
        return values

    def _degree(self, x: int) -> int:
        """Its constraints on other unassigned variables. Those with one scope count as one."""
        scopes = {frozenset(relation.scope) for relation in self.assignment.relations_of[x]}
        return sum(len(self.assignment.unassigned(scope)) > 1 for scope in scopes)

    def _least_constraining(self, x: int, values: Values) -> list[Any]:
        """Sorted by how many legal values of other variables forward checking would remove."""
        assignment, legal_values = self.assignment, cache(self._legal_values)
        neighbours = [
            (relation, others[0])
            for relation in assignment.relations_of[x]
            if len(others := assignment.unassigned(y for y in relation.scope if y != x)) == 1
        ]

        def ruled_out(value: Any) -> int:
            assignment.values[x] = value
            lost = {
                (y, each)
                for relation, y in neighbours
                for each in assignment.rejected(relation, y, legal_values(y))
            }
            return len(lost)

        return sorted(values, key=ruled_out)
