"""Expressions with their meanings in plain Python.

A `Term` pairs an expression of csp with a function from an assignment to the value that it should
have. Those functions use nothing of csp.
"""

import operator
from collections import namedtuple

Term = namedtuple("Term", "expression value")


class NoValue(Exception):
    pass


def defined(condition):
    if not condition:
        raise NoValue


def constant(value):
    return Term(value, lambda assignment: value)


def applied(build, mean, *terms):
    return Term(
        build(*(term.expression for term in terms)),
        lambda assignment: mean(*[term.value(assignment) for term in terms]),
    )


def condition(build, mean, *terms):
    """As `applied`, but false where a term has no value."""
    term = applied(build, mean, *terms)

    def value(assignment):
        try:
            return bool(term.value(assignment))
        except NoValue:
            return False

    return Term(term.expression, value)


def both(function, *terms):
    """For Python's operators, which spell the expression and its meaning alike."""
    return applied(function, function, *terms)


def gathered(terms):
    return both(lambda *items: list(items), *terms)


def at(array, index):
    defined(index in (array if isinstance(array, dict) else range(len(array))))
    return array[index]


def is_circuit(successors):
    node, seen = 0, []
    for _ in successors:
        node = successors[node] if node in range(len(successors)) else None
        seen.append(node)
    return set(seen) == set(range(len(successors))) and node == 0


def are_inverse(xs, ys):
    return set(enumerate(xs)) == {(y, j) for j, y in enumerate(ys)}


def moments(task):
    return set() if task is None else set(range(task[0], task[2]))


def fits(tasks, demands, capacity):
    times = set().union(*map(moments, tasks))
    loads = [sum(d for t, d in zip(tasks, demands, strict=True) if m in moments(t)) for m in times]
    return min(demands) >= 0 and max([0, *loads]) <= capacity


def packs(bins, capacities):
    loads = [sum(1 + i for i, b in enumerate(bins) if b == each) for each in range(len(capacities))]
    return set(bins) <= set(range(len(loads))) and all(map(operator.le, loads, capacities))


def is_odd(*values):
    return sum(values) % 2 == 1
