"""`routes`, known in the field as multiple circuit: the frame of a vehicle routing problem."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, overload

from csp.constraints.bases import Expressions, Forms, Predicates
from csp.constraints.entries import NodeOf, is_large
from csp.constraints.keyed import (
    Keys,
    amount,
    as_table,
    is_collection,
)
from csp.constraints.omissions import refuse_omissions
from csp.constraints.plain_routes import Routes
from csp.constraints.route_data import skippable
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.operands import as_expression, as_number
from csp.expressions.values import plain
from csp.expressions.variables import Var, variables_in

if TYPE_CHECKING:
    from csp.constraints.fleet import Fleet
    from csp.constraints.vehicle import Vehicle


@overload
def routes(successors: Any, *, vehicles: "Iterable[Vehicle]", optional: Any = False) -> "Fleet": ...
@overload
def routes(
    successors: Any, *, depot: Hashable = 0, vehicles: Any = None, optional: Any = False
) -> Routes: ...
def routes(
    successors: Any, *, depot: Hashable = 0, vehicles: Any = None, optional: Any = False
) -> Routes:
    """Going from each stop to its successor makes routes that start and end at the `depot`.

    `successors` is a list of variables over the places' numbers, or a dictionary by place. The
    depot needs none; if it has one, that is the depot. There are at most `vehicles` routes. A stop
    that is its own successor is skipped, which `optional` allows: True, such stops, or a mask.

    `vehicles` may instead be a list of `csp.Vehicle`, each with its own depots. The last stop of a
    route then has the name of its vehicle as its successor.
    """
    table, depot = as_table(successors, "successors"), plain(depot)
    if not isinstance(depot, Hashable):
        raise TypeError(f"routes has one depot, not {depot!r}")
    entries = table.items() if isinstance(table, Mapping) else enumerate(table)
    given = {plain(place): as_expression(x) for place, x in entries}
    for x in chain(*map(variables_in, given.values())):
        x.review = refuse_omissions
    if is_collection(vehicles):
        from csp.constraints.fleet import Fleet

        if depot != 0:
            raise ModelError(f"each vehicle has its own depot: `csp.Vehicle(..., start={depot!r})`")
        return Fleet(given, vehicles, optional)
    if depot not in given:
        domains: list[Any] = [x.domain.members for x in given.values() if isinstance(x, Var)]
        if given and len(domains) == len(given) and not any(depot in each for each in domains):
            raise ModelError(f"no stop can have the depot {depot!r} as its successor; pass depot=")
        given = {depot: Constant(depot), **given}
    places: Keys = list(given)
    if set(given) == set(range(len(given))):
        places = list(range(len(given))) if isinstance(table, Mapping) else range(len(given))
    home = places.index(depot)
    most = len(given) if vehicles is None else vehicles
    if not isinstance(most, Expression):
        most = amount(most, "the number of vehicles")
        if not isinstance(most, int):
            raise ModelError(f"the number of vehicles must be whole, not {vehicles!r}")
    ordered = tuple(given[place] for place in places)
    if list(places) == list(range(len(places))):
        nodes = tuple(map(as_number, ordered))
    else:
        numbers = {place: node for node, place in enumerate(places)}
        nodes = tuple(NodeOf(numbers, x, is_large(len(places))) for x in ordered)
    return Routes(places, ordered, home, as_number(most), skippable(optional, places, home), nodes)


def _from_flatzinc(successors: Expressions, depot: int, used: Expression) -> Constraint:
    fleet = routes(successors, depot=depot, optional=True)
    return fleet & (fleet.used == used)


FLATZINC: Predicates = {"routes": ("$int[] int $int", _from_flatzinc)}
WRITTEN: Forms = {Routes: lambda _, xs, depot: ("routes", xs[:-1], depot, xs[-1])}
