"""Turns at-most-ones into exactly-ones where a total leaves no slack. Keeps every solution.

"Each item is in at most one bin, and n items are packed in all" says that each item is in exactly
one. Stated so, it propagates at once, and local search moves the item instead of dropping it.
"""

from csp.engine.atom import Relation
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.presolve.boolean_sums import capacity, counts_to_one, is_over_booleans, literals_of
from csp.presolve.meter import Meter

Groups = dict[int, list[Linear]]  # the at-most-ones, by the key of their first literal


def find_exactly_ones(program: Program, meter: Meter) -> None:
    groups: Groups = {}
    totals: list[Linear] = []
    for item in program.items:
        if isinstance(item, Linear) and item.condition is None and item.relation != Relation.NE:
            meter.visit(program, item)
            item.normalise()
            if item.relation == Relation.LE and counts_to_one(item):
                groups.setdefault(keys_of(program, item)[0], []).append(item)
            elif is_over_booleans(item) and all(abs(weight) == 1 for weight in item.weights):
                totals.append(item)
    for total in totals if groups else []:
        keys, most = keys_of(program, total), capacity(total)
        # At most so many of its literals are true, so all the others' negations are.
        tighten(program, meter, groups, [key ^ 1 for key in keys], len(keys) - most, total)
        if total.relation == Relation.EQ and not total.is_removed:
            tighten(program, meter, groups, keys, most, total)


def tighten(
    program: Program, meter: Meter, groups: Groups, keys: list[int], least: int, total: Linear
) -> None:
    """The total demands that at least `least` of the literals are true. If they fall into just so
    many at-most-ones, which are chosen greedily, then each of those has a true one."""
    inside = [group for key in keys for group in groups.get(key, [])]
    uncovered, cover = set(keys), list[Linear]()
    for group in sorted(inside, key=lambda each: -len(each.variables)):
        meter.spend(len(group.variables))
        members = keys_of(program, group)
        if uncovered.issuperset(members):
            uncovered.difference_update(members)
            cover.append(group)
    if cover and not uncovered and len(cover) == least:
        for group in cover:
            group.relation = Relation.EQ
        program.changes += 1
        program.remove(total)


def keys_of(program: Program, item: Linear) -> list[int]:
    return [literal.literal_key() for literal in literals_of(program, item)]
