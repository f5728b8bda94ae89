"""Splits a comparison of a distance, such as `abs(x - y) >= 3`, into one for each sign.

The `abs` would only make a hole in the domain of the difference, which never reaches `x` and `y`.
The two halves prune those directly, and the search can choose between them and learn about them.
Keeps every solution of the visible variables.
"""

from typing import Final

from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.items import Function, Item, Linear, runs_of
from csp.flat.program import Program
from csp.presolve.meter import Meter

MOST_TERMS: Final = 3  # in the difference
MOST_COMPARISONS: Final = 3  # of one distance


def split_distances(program: Program, meter: Meter) -> None:
    distances = [
        item for item in program.items if isinstance(item, Function) and item.name == "abs"
    ]
    uses: dict[FlatVar, list[Item]] = {x.root(): [] for item in distances for x in item.variables}
    for item in program.items if distances else []:
        meter.visit(program, item)
        if isinstance(item, Linear):
            item.normalise()
        for x in item.variables if item.condition is None else [*item.variables, item.condition]:
            if not x.is_fixed() and x.root() in uses:
                uses[x.root()].append(item)
    for item in distances:
        meter.visit(program, item)
        operand, result = item.variables[0], item.variables[-1]
        difference = difference_for(operand, uses[operand.root()])
        comparisons = comparisons_of(item, uses[result.root()])
        if difference is None or not comparisons:
            continue
        for each in comparisons:
            split(program, each, result, difference)
            program.remove(each)
        program.remove(item)
        program.narrow(operand, -result.most(), result.most())
        result.is_relaxed = True
        program.changes += 1


def difference_for(operand: FlatVar, uses: list[Item]) -> Linear | None:
    """The operand as a short sum less its total, if it only names that sum."""
    root = operand.root()
    for item in uses if len(uses) == 2 and not root.is_visible else []:
        if isinstance(item, Linear) and item.relation == Relation.EQ and item.condition is None:
            weight = item.weights[item.variables.index(root)]
            if abs(weight) == 1 and len(item.variables) <= MOST_TERMS + 1 and not item.wants_holes:
                factor = -weight * operand.scale
                weights = [1, *[factor * each for each in item.weights]]
                found = Linear(
                    weights, [operand, *item.variables], Relation.EQ, factor * item.total
                )
                found.normalise()
                return found
    return None


def comparisons_of(distance: Function, uses: list[Item]) -> list[Linear]:
    """What its domain and its uses say of a distance, if that is just a few short comparisons."""
    z = distance.variables[-1]
    if z.parent is not None or z.is_visible or not 0 <= z.low < z.high < INFINITY:
        return []
    if z.high - z.low + 1 - z.size() + len(uses) > MOST_COMPARISONS + 1:
        return []
    found = [Linear([-1], [z], Relation.LE, -z.low)] if z.low else []
    runs = [] if z.values is None else runs_of(z.members())
    for place in range(1, len(runs)):
        holes = range(runs[place - 1][1] + 1, runs[place][0])
        found += [Linear([1], [z], Relation.NE, hole) for hole in holes]
    for item in uses:
        if item is distance:
            continue
        if not isinstance(item, Linear) or item.is_removed or z not in item.variables:
            return []
        if uses.count(item) > 1 or abs(item.weights[item.variables.index(z)]) != 1:
            return []
        is_constant = len(item.variables) == 1 and item.weights[0] * item.total >= 0
        if not (len(item.variables) <= 2 if item.relation == Relation.LE else is_constant):
            return []
        found.append(item)
    return found


def split(program: Program, item: Linear, z: FlatVar, difference: Linear) -> None:
    place = item.variables.index(z)
    weight = item.weights[place]
    halves: list[FlatVar] = []
    for factor in (weight, -weight):
        weights = item.weights[:place] + item.weights[place + 1 :]
        weights += [factor * each for each in difference.weights]
        xs = item.variables[:place] + item.variables[place + 1 :] + difference.variables
        total = item.total + factor * difference.total
        halves.append(program.reified(Linear(weights, xs, item.relation, total)))
    needs_both = item.relation == Relation.NE or (item.relation == Relation.LE and weight > 0)
    holds = program.all_of(halves) if needs_both else program.any_of(halves)
    if item.condition is not None and item.is_reified:
        program.add_equal(item.condition, holds)
    else:
        program.add_clause([holds], item.condition)
