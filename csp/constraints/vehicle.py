"""One vehicle of a fleet, and the checks of its data."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

from csp.constraints.keyed import amount, is_collection
from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.nesting import as_mapping, has_labels
from csp.expressions.values import abridged, plain
from csp.expressions.variables import Var


@dataclass(frozen=True, eq=False)
class Vehicle:
    """One vehicle of `csp.routes`. The last stop of its route has its `name` as the successor.

    It leaves from the place `start`, and goes back to `end`, by default the same. With
    `returns=False` it stays at its last stop. `capacity` is a number, or a dictionary of numbers by
    kind of load. `hours` is the earliest time to leave and the latest to finish. If it is used, it
    costs `fixed_cost`, plus `rate` times its legs, which it takes from its own matrix of `costs` if
    it has one. It may serve only the stops in `serves`. None means no limit.
    """

    name: Hashable
    _: KW_ONLY
    start: Hashable = 0
    end: Hashable = None
    returns: bool = True
    capacity: Any = None
    hours: Any = None
    fixed_cost: Any = 0
    rate: Any = 1
    costs: Any = None
    serves: Any = None

    def __post_init__(self) -> None:
        given = {"name": self.name, "start": self.start, "end": self.end}
        checked: dict[str, Any] = {field: plain(value) for field, value in given.items()}
        for field, value in checked.items():
            if not isinstance(value, Hashable) or isinstance(value, Expression):
                raise TypeError(f"a vehicle's {field} is a label or a number, not {value!r}")
        of = f"of vehicle {checked['name']!r}"
        if self.name is None:
            raise ModelError("a vehicle needs a name other than None, which stands for no vehicle")
        if self.end is None:
            checked["end"] = checked["start"]
        elif not self.returns:
            raise ModelError(f"the route {of} has an end, so it cannot have returns=False")
        if has_labels(self.capacity):
            checked["capacity"] = dict(as_mapping(self.capacity))
        elif is_collection(self.capacity):
            raise TypeError(f"the capacity {of} is a number, or a dictionary by kind of load")
        sizes = checked.get("capacity", {None: self.capacity}).values()
        for size in (each for each in sizes if each is not None):
            amount(size, f"capacities {of}")
        if self.hours is not None:
            hours = checked["hours"] = tuple(self.hours) if is_collection(self.hours) else ()
            if len(hours) != 2:
                raise ModelError(f"the hours {of} are a first and a last time, not {self.hours!r}")
            first, last = (amount(time, f"hours {of}", is_signed=True) for time in hours)
            if first > last:
                raise ModelError(f"the hours {of} end at {hours[1]}, before they start")
        amount(self.fixed_cost, f"fixed costs {of}", is_signed=True)
        amount(self.rate, f"rates {of}")
        if self.serves is not None:
            if not is_collection(self.serves):
                raise TypeError(f"serves is a list of stops, not {self.serves!r}")
            checked["serves"] = tuple(map(plain, self.serves))
        for field, value in checked.items():
            object.__setattr__(self, field, value)


def without_costs(vehicle: Vehicle) -> dict[str, Any]:
    return vars(vehicle) | {"costs": None, "end": vehicle.end if vehicle.returns else None}


def limits_of(vehicle: Vehicle) -> Iterator[tuple[Hashable, str]]:
    """Its limits, each with the error for a model that has no constraint for it."""
    sizes = vehicle.capacity if isinstance(vehicle.capacity, dict) else {None: vehicle.capacity}
    for kind in (kind for kind, size in sizes.items() if size is not None):
        of_kind, argument = ("", "") if kind is None else (f" for {kind!r}", f", {kind!r}")
        complaint = (
            f"vehicle {vehicle.name!r} has a capacity{of_kind}, but no demands are in the model; "
            f"write `model.add(fleet.capacity(demands{argument}))`, or leave the capacity out"
        )
        yield ("capacity", kind), complaint
    if vehicle.hours is not None:
        complaint = (
            f"vehicle {vehicle.name!r} has hours, but no travel times are in the model; "
            "write `model.add(fleet.time_windows(travel))`, or leave the hours out"
        )
        yield "hours", complaint


def capacity_of(vehicle: Vehicle, kind: Hashable) -> Any:
    size = vehicle.capacity
    if isinstance(size, dict) and kind not in size:
        raise ModelError(
            f"vehicle {vehicle.name!r} has capacities for {abridged(list(size), show=repr)}; "
            f"pass one of those as the kind of load, not {kind!r}"
        )
    if not isinstance(size, dict) and size is not None and kind is not None:
        raise ModelError(
            f"vehicle {vehicle.name!r} has one capacity, and none for the kind of load {kind!r}; "
            "write `capacity(demands)`, or give the vehicle a dictionary of capacities by kind"
        )
    return size[kind] if isinstance(size, dict) else size


def check_names(successors: dict[Hashable, Expression], fleet: list[Any]) -> None:
    if not fleet or not all(isinstance(each, Vehicle) for each in fleet):
        raise TypeError("vehicles is how many there are, or a list of `csp.Vehicle`")
    if not successors:
        raise ModelError("routes needs at least one stop")
    advice = (
        "The last stop of a route has its vehicle as its successor, and a depot has none: write "
        "`after = model.var_dict(stops, [*stops, *(vehicle.name for vehicle in vehicles)])`"
    )
    variables = [x for x in successors.values() if isinstance(x, Var)]
    domains: list[Any] = list({id(x.domain): x.domain.members for x in variables}.values())
    taken = set(successors)
    for vehicle in fleet:
        if vehicle.name in taken:
            raise ModelError(
                f"the name of vehicle {vehicle.name!r} is that of a stop or of another"
            )
        taken.add(vehicle.name)
        for depot in {vehicle.start, vehicle.end}.intersection(successors):
            raise ModelError(
                f"{depot!r} is both a stop and a depot of vehicle {vehicle.name!r}, which has "
                f"start={vehicle.start!r}. {advice}"
            )
        if len(variables) == len(successors) and not any(vehicle.name in d for d in domains):
            raise ModelError(f"no stop can have {vehicle.name!r} as its successor. {advice}")
