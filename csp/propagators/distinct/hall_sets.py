"""The reason behind a stronger all-different: some members had fewer values than they number."""

from mypy_extensions import i64

from csp.engine.atom import Relation, opposite_value
from csp.engine.reason import Reason
from csp.propagators.binary import SCAN_LIMIT
from csp.propagators.shifted import Shifted


def explain_crowding(reason: Reason, members: list[Shifted], exempt: i64) -> bool:
    """Suppose the claim false, and give members values of their own until one finds none."""
    options = {each: _options(reason, each, len(members), exempt) for each in members}
    needy = [each for each in members if options[each]]
    needy.sort(key=lambda each: (each.var is reason.var, len(options[each])))
    owners: dict[int, Shifted] = {}
    owned: dict[Shifted, int] = {}
    for start in needy:
        crowd = [start]
        wanted_by: dict[int, Shifted] = {}
        free = _free_value(reason, crowd, options, owners, wanted_by)
        if free is None:
            for member in crowd:
                _cite_within(reason, member, sorted(wanted_by))
            return True
        while free is not None:  # each member on the way takes the next one's value
            member = owners[free] = wanted_by[free]
            released = owned.get(member)
            owned[member] = free
            free = released
    return False


def _options(reason: Reason, member: Shifted, most: i64, exempt: i64) -> list[int]:
    """The values that it could take against the claim; none if they are too many to matter."""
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


def _free_value(
    reason: Reason,
    crowd: list[Shifted],
    options: dict[Shifted, list[int]],
    owners: dict[int, Shifted],
    wanted_by: dict[int, Shifted],
) -> int | None:
    """Grow the crowd by the owners of the values that it wants, until one has no owner."""
    for member in crowd:
        reason.store.spend(5 * len(options[member]))
        for value in options[member]:
            if value not in wanted_by:
                wanted_by[value] = member
                if value not in owners:
                    return value
                crowd.append(owners[value])
    return None


def _cite_within(reason: Reason, member: Shifted, values: list[int]) -> None:
    """That it could take only these values, unless it kept to the claim."""
    x, is_claimed = member.var, member.var is reason.var
    if is_claimed and reason.relation == Relation.NE:
        return
    low, high = reason.min(x) + member.offset, reason.max(x) + member.offset
    allowed = set(values)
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
