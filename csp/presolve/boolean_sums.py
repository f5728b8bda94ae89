"""Finds the sums of Booleans that are really clauses or at-most-ones. Keeps every solution."""

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Linear
from csp.flat.program import Program
from csp.presolve.meter import Meter


def classify_boolean_sums(program: Program, meter: Meter) -> None:
    for item in program.items:
        if isinstance(item, Linear) and item.relation == Relation.LE:
            meter.visit(program, item)
            item.normalise()
            if len(item.variables) > 1 and is_over_booleans(item):
                classify(program, item)


def classify(program: Program, item: Linear) -> None:
    sizes = sorted([abs(weight) for weight in item.weights])
    room = capacity(item)
    if sum(sizes) - sizes[0] <= room < sum(sizes):  # it fails only if all its literals are true
        denials = [program.negation(each) for each in literals_of(program, item)]
        if item.is_reified:
            program.add(AnyOf(denials), item.condition, True)
        else:
            program.add_clause(denials, item.condition)
        program.remove(item)
    elif 1 < sizes[-1] <= room < sizes[0] + sizes[1]:  # any one fits, but no two
        item.weights = [1 if weight > 0 else -1 for weight in item.weights]
        item.total = 1 - item.weights.count(-1)
        program.changes += 1


def is_over_booleans(item: Linear) -> bool:
    return all(x.low == 0 and x.high == 1 for x in item.variables)


def literals_of(program: Program, item: Linear) -> list[FlatVar]:
    """The Booleans, negated where the weight is negative: over these, all weights are positive."""
    return [
        x if item.weights[place] > 0 else program.negation(x)
        for place, x in enumerate(item.variables)
    ]


def capacity(item: Linear) -> int:
    """The right-hand side that goes with `literals_of`."""
    return item.total - sum([weight for weight in item.weights if weight < 0])


def counts_to_one(item: Linear) -> bool:
    """Whether it counts how many of some literals are true, and compares that with 1."""
    return (
        item.condition is None
        and len(item.variables) > 1
        and is_over_booleans(item)
        and all(weight == 1 or weight == -1 for weight in item.weights)
        and capacity(item) == 1
    )
