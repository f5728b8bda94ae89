"""The textbooks' searches as plain recursion over plain data. It shares no code with csp.

A constraint is a pair of a tuple of variables and a function of their values.
"""

from itertools import product


def arc_consistent(domains, constraints):
    """The domains at the fixpoint. Constraints on the same variables are taken together."""
    domains, before = list(domains), None
    while domains != before:
        before = list(domains)
        for scope, _ in constraints:
            alike = [each for each in constraints if set(each[0]) == set(scope)]
            rows = (
                dict(zip(scope, row, strict=True)) for row in product(*(domains[x] for x in scope))
            )
            good = [row for row in rows if all(holds(each, row) for each in alike)]
            for x in scope:
                domains[x] = [v for v in domains[x] if any(row[x] == v for row in good)]
    return domains


def holds(constraint, assignment):
    scope, test = constraint
    return test(*(assignment[x] for x in scope))


class Reference:
    """Its `tried` lists each assignment as (depth, variable, value)."""

    def __init__(self, domains, constraints, inference, variable, value, backjump, limit):
        self.constraints, self.inference, self.backjump = constraints, inference, backjump
        self.variable, self.value, self.limit = variable, value, limit
        self.tried, self.solutions, self.failures = [], [], 0
        if inference == "forward":
            domains = [self.legal(x, domains, {}) for x in range(len(domains))]
        elif inference == "arc":
            domains = arc_consistent(domains, constraints)
        if all(domains):
            self.search(domains, {}, [set() for _ in domains])

    def ahead(self, constraint, assignment):
        return [x for x in constraint[0] if x not in assignment]

    def legal(self, x, domains, assignment):
        due = [each for each in self.constraints if self.ahead(each, assignment) == [x]]
        return [v for v in domains[x] if all(holds(each, assignment | {x: v}) for each in due)]

    def pick(self, domains, assignment):
        xs = [x for x in range(len(domains)) if x not in assignment]
        if "mrv" in self.variable:
            sizes = {x: len(self.legal(x, domains, assignment)) for x in xs}
            xs = [x for x in xs if sizes[x] == min(sizes.values())]
        if "degree" in self.variable:
            live = {frozenset(c[0]) for c in self.constraints if len(self.ahead(c, assignment)) > 1}
            return max(xs, key=lambda x: sum(x in scope for scope in live))
        return xs[0]

    def order(self, x, domains, assignment):
        others = [y for y in range(len(domains)) if y != x and y not in assignment]

        def left(v):
            return sum(len(self.legal(y, domains, assignment | {x: v})) for y in others)

        return sorted(domains[x], key=lambda v: -left(v)) if self.value == "lcv" else domains[x]

    def infer(self, x, domains, assignment, blame):
        """None if x's value survives, or else the variables to blame. It narrows `domains`, and
        adds to the `blame` of each variable that loses a value."""
        if self.inference == "arc":
            domains[:] = arc_consistent(domains, self.constraints)
            return None if all(domains) else set(assignment)
        past = list(assignment)
        mine = sorted(
            (each for each in self.constraints if x in each[0]),
            key=lambda each: sorted((past.index(y) for y in each[0] if y in past), reverse=True),
        )
        if self.inference == "none":
            due = (each for each in mine if not self.ahead(each, assignment))
            return next((set(each[0]) for each in due if not holds(each, assignment)), None)
        for y in range(len(domains)):
            for each in mine:
                if self.ahead(each, assignment) == [y]:
                    kept = [v for v in domains[y] if holds(each, assignment | {y: v})]
                    if kept != domains[y]:
                        domains[y], blame[y] = kept, blame[y] | set(each[0]) - {y}
                    if not kept:
                        return blame[y]
        return None

    def search(self, domains, assignment, blame):
        """Returns the conflict set."""
        if len(assignment) == len(domains):
            self.solutions.append(tuple(assignment[x] for x in range(len(domains))))
            return set(assignment)
        x = self.pick(domains, assignment)
        conflicts = set(blame[x])
        for v in self.order(x, domains, assignment):
            if len(self.solutions) == self.limit:
                break
            self.tried.append((len(assignment) + 1, x, v))
            below = [*domains[:x], [v], *domains[x + 1 :]], assignment | {x: v}, list(blame)
            if (culprits := self.infer(x, *below)) is None:
                culprits = self.search(*below)
            else:
                self.failures += 1
            if self.backjump and x not in culprits:
                return culprits
            conflicts |= culprits - {x}
        return conflicts
