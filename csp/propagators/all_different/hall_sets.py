"""Explains all-different by a Hall set: some members that have fewer values than members."""

from mypy_extensions import i64

from csp.engine.atom import Relation, opposite_value
from csp.engine.reason import Reason
from csp.engine.shifted import Shifted
from csp.propagators.binary import SCAN_LIMIT


def explain_hall_set(reason: Reason, members: list[Shifted], exempt: i64) -> bool:
    """Suppose the claim false, and build a matching of members to values. When a member has no
    augmenting path, the members that its search reached are a Hall set, and their domains are the
    reason."""
    options = {each: _options(reason, each, len(members), exempt) for each in members}
    unmatched = [each for each in members if options[each]]
    unmatched.sort(key=lambda each: (each.var is reason.var, len(options[each])))
    matching: dict[int, Shifted] = {}
    value_of: dict[Shifted, int] = {}
    for start in unmatched:
        reached = [start]
        parents: dict[int, Shifted] = {}
        free = _augmenting_path(reason, reached, options, matching, parents)
        if free is None:
            values = set(parents)
            for member in reached:
                cite_within(reason, member, values)
            return True
        while free is not None:  # augment: each member on the path takes the next one's value
            member = matching[free] = parents[free]
            released = value_of.get(member)
            value_of[member] = free
            free = released
    return False


def _options(reason: Reason, member: Shifted, most: i64, exempt: i64) -> list[int]:
    """A member's values if the claim were false; none if it has too many to be in a Hall set."""
    x = member.var
    low, high = reason.min(x), reason.max(x)
    if x is reason.var:
        edge = opposite_value(reason.relation, reason.value)
        low = low if reason.relation == Relation.GE else edge
        high = high if reason.relation == Relation.LE else edge
    values: list[int] = []
    if high - low < SCAN_LIMIT + most:
        reason.store.spend(high - low)
        for value in range(low, high + 1):
            if reason.contains(x, value):
                if len(values) == most or value + member.offset == exempt:
                    return []
                values.append(value + member.offset)
    return values


def _augmenting_path(
    reason: Reason,
    reached: list[Shifted],
    options: dict[Shifted, list[int]],
    matching: dict[int, Shifted],
    parents: dict[int, Shifted],
) -> int | None:
    """Search breadth first for an unmatched value, and return it. `parents` gets the member from
    which each value was reached, which gives the path back."""
    for member in reached:
        reason.store.spend(5 * len(options[member]))
        for value in options[member]:
            if value not in parents:
                parents[value] = member
                if value not in matching:
                    return value
                reached.append(matching[value])
    return None


def cite_within(reason: Reason, member: Shifted, allowed: set[int]) -> None:
    """Cite the atoms that confine a member to these values, supposing the claim false."""
    x, is_claimed = member.var, member.var is reason.var
    if is_claimed and reason.relation == Relation.NE:
        return
    low, high = reason.min(x) + member.offset, reason.max(x) + member.offset
    while low - 1 in allowed:
        low -= 1
    while high + 1 in allowed:
        high += 1
    if is_claimed and reason.relation == Relation.LE:
        low = reason.value + member.offset + 1
    else:
        member.cite(reason, Relation.GE, low)
    if is_claimed and reason.relation == Relation.GE:
        high = reason.value + member.offset - 1
    else:
        member.cite(reason, Relation.LE, high)
    for value in range(low, high + 1):
        if value not in allowed:
            member.cite(reason, Relation.NE, value)
