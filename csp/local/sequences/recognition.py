"""Finds permutations, inverses and matrices of Booleans in a flat program."""

from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Function, Item, Linear
from csp.flat.program import Program
from csp.local.neighbourhood import Neighbourhood
from csp.local.sequences.permutation import Permutation
from csp.local.sequences.selectors import Integer, OneHot, Selector
from csp.tuning import TUNING

SHORTEST: Final = 4  # fewer variables get no moves of their own
Key = tuple[tuple[int, int, int], ...]


def calls(program: Program, role: str) -> list[Call]:
    """The unconditional global constraints whose class has this `role`."""
    found = [item for item in program.items if isinstance(item, Call) and item.condition is None]
    return [item for item in found if getattr(item.kind, "role", "") == role]


def descriptions(program: Program, role: str) -> list[Call]:
    return [item for item in program.descriptions if getattr(item.kind, "role", "") == role]


def key_of(xs: list[FlatVar]) -> Key:
    """Two lists have the same key if they are the same views of the same roots."""
    return tuple(
        [(-1, 0, x.least()) if x.is_fixed() else (x.root().index, x.scale, x.offset) for x in xs]
    )


def are_distinct(xs: list[FlatVar]) -> bool:
    roots = [x.root() for x in xs if not x.is_fixed()]
    return len(set(roots)) == len(roots) and all(x.lazy is None for x in roots)


def elements_of(program: Program) -> list[Function]:
    """The look-ups among variables."""
    found = [item for item in program.items if isinstance(item, Function)]
    return [
        item
        for item in found
        if item.name == "element" and not all(x.is_fixed() for x in item.variables[:-2])
    ]


def inverse_of(xs: list[FlatVar], program: Program) -> tuple[list[FlatVar], list[Item]]:
    """The variables `ys` with `ys[xs[i]] == i`, and the items that say so. Or two empty lists."""
    size, key = len(xs), key_of(xs)
    for call in calls(program, "inverse"):
        halves = call.variables[:size], call.variables[size:]
        for own, other in [halves, (halves[1], halves[0])]:
            if len(other) == size and key_of(own) == key and are_distinct(call.variables):
                return other, [call]
    # By hand, and counting from any number: `element(ys, xs[i]) == i`.
    places = {each: place for place, each in enumerate(key)}
    for item in elements_of(program):
        index, result = item.variables[-2:]
        if len(item.variables) == size + 2 and result.is_fixed() and key_of([index])[0] in places:
            shift = places[key_of([index])[0]] - result.least()
            ys = [program.view(y.root(), y.scale, y.offset + shift) for y in item.variables[:-2]]
            if are_distinct(xs + ys) and is_inverse_everywhere(item, places, shift, program):
                return ys, []
            break
    return [], []


def is_inverse_everywhere(
    first: Function, places: dict[tuple[int, int, int], int], shift: int, program: Program
) -> bool:
    key, missing = key_of(first.variables[:-2]), {at for each, at in places.items() if each[1]}
    for item in elements_of(program):
        index, result = item.variables[-2:]
        place = places.get(key_of([index])[0], -1)
        if (
            result.is_fixed()
            and result.least() + shift == place
            and key_of(item.variables[:-2]) == key
        ):
            missing.discard(place)
    return not missing


def find_permutations(program: Program, store: Store) -> list[Neighbourhood]:
    """Variables whose values may each occur so few times that all those times are needed."""
    groups: dict[Key, list[Call]] = {}
    for call in (
        calls(program, "inverse") + calls(program, "all different") + calls(program, "count")
    ):
        store.spend(20 * len(call.variables))
        groups.setdefault(key_of(members_of(call)), []).append(call)
    chosen: list[tuple[list[Call], list[int]]] = []
    taken: set[FlatVar] = set()
    for group in sorted(groups.values(), key=lambda each: -len(members_of(each[0]))):
        xs = members_of(group[0])
        roots = [x.root() for x in xs if not x.is_fixed()]
        is_free = taken.isdisjoint(roots) and all(x.is_decision for x in roots)
        if len(roots) >= SHORTEST and is_free and are_distinct(xs):
            values = spare_values(xs, group, store)
            if len(values) == len(roots):
                chosen.append((group, values))
                taken.update(roots)
    matrices = [each for each in find_matrices(program, store) if each.is_closed()]
    if len(chosen) + len(matrices) > TUNING.sequences.most_permutations:
        return []
    found = [permutation(group, values, program, store) for group, values in chosen]
    return found + [each.permutation() for each in matrices]


def permutation(
    group: list[Call], values: list[int], program: Program, store: Store
) -> Neighbourhood:
    xs = members_of(group[0])
    places: list[Selector] = [Integer(x) for x in xs if not x.is_fixed()]
    kept: list[Item] = [
        call
        for call in group
        if call.kind.role == "all different" or (call.is_function and call.variables[-1].is_fixed())
    ]
    fixed = [place for place, x in enumerate(xs) if x.is_fixed()]
    all_values = values + [xs[place].least() for place in fixed]
    if sorted(all_values) == list(range(len(xs))):
        store.spend(10 * len(program.items))
        ys, channels = inverse_of(xs, program)
        if ys and all(ys[xs[place].least()].contains(place) for place in fixed):
            names = [place for place, x in enumerate(xs) if not x.is_fixed()] + fixed
            mirrors: list[Selector] = [Integer(ys[value]) for value in all_values]
            return Permutation(places, values, mirrors, names, kept + channels)
    return Permutation(places, values, [], [], kept)


def members_of(call: Call) -> list[FlatVar]:
    if call.kind.role == "inverse":
        return call.variables[: len(call.variables) // 2]
    return call.variables[:-1] if call.is_function else call.variables


def spare_values(xs: list[FlatVar], group: list[Call], store: Store) -> list[int]:
    """Each value that the open variables can have, as often as it may occur among them."""
    if any(x.size() > len(xs) for x in xs):
        return []
    possible: set[int] = set()
    spans: set[tuple[int, int]] = set()  # of the domains without holes that it has seen
    for x in xs:
        span = x.least(), x.most()
        if span not in spans:
            store.spend(2 * x.size())
            possible.update(x.members())
            if x.size() == span[1] - span[0] + 1:
                spans.add(span)
    most = dict.fromkeys(sorted(possible), len(xs))
    for call in group:
        if call.kind.role != "count":
            for value in most:
                if call.kind.role == "inverse" or value != call.data[1]:
                    most[value] = min(most[value], 1)
        elif set(call.data[1]) != {1}:
            return []
        elif call.data[0] in most:
            most[call.data[0]] = min(most[call.data[0]], call.variables[-1].most())
    for x in xs:
        if x.is_fixed():
            most[x.least()] -= 1
    if sum(most.values()) > len(xs) or min(most.values()) < 0:
        return []
    return [value for value, count in most.items() for _ in range(count)]


@final
class Matrix:
    """Booleans in rows that each have one true entry, and columns that each have a given number."""

    def __init__(self, rows: list[Linear], columns: list[Linear]) -> None:
        self.rows: Final = rows
        self.columns: Final = columns
        self.row_of: Final = {x: k for k, row in enumerate(rows) for x in row.variables}
        self.column_of: Final = {x: k for k, each in enumerate(columns) for x in each.variables}

    def is_closed(self) -> bool:
        """Whether each Boolean has both a row and a column."""
        is_balanced = sum([abs(each.total) for each in self.columns]) == len(self.rows)
        return is_balanced and self.row_of.keys() == self.column_of.keys()

    def permutation(self) -> Neighbourhood:
        places: list[Selector] = [
            OneHot({self.column_of[x]: x for x in row.variables}, set()) for row in self.rows
        ]
        values = [k for k, each in enumerate(self.columns) for _ in range(abs(each.total))]
        return Permutation(places, values, [], [], [*self.rows, *self.columns])


def find_matrices(program: Program, store: Store) -> list[Matrix]:
    """The sets of counting equations that cross as rows and columns do."""
    lines: dict[FlatVar, list[Linear]] = {}
    equations = [item for item in program.items if isinstance(item, Linear) and is_count(item)]
    for item in equations:
        store.spend(20 * len(item.variables))
        for x in item.variables:
            lines.setdefault(x, []).append(item)
    found: list[Matrix] = []
    sides: dict[Linear, int] = {}
    for first in equations:
        if first in sides:
            continue
        sides[first], reached, is_grid = 0, [first], True
        for item in reached:
            store.spend(40 * len(item.variables))
            met = [other for x in item.variables for other in lines[x] if other is not item]
            is_grid = is_grid and len(set(met)) == len(met)
            for other in met:
                if other not in sides:
                    sides[other] = 1 - sides[item]
                    reached.append(other)
                is_grid = is_grid and sides[other] != sides[item]
        reached.sort(key=lambda each: min([x.index for x in each.variables]))
        rows, columns = [x for x in reached if not sides[x]], [x for x in reached if sides[x]]
        if any(abs(each.total) != 1 for each in rows):
            rows, columns = columns, rows
        if is_grid and len(rows) >= SHORTEST and all(abs(each.total) == 1 for each in rows):
            found.append(Matrix(rows, columns))
    return found


def is_count(item: Linear) -> bool:
    if item.relation != Relation.EQ or item.condition is not None:
        return False
    item.normalise()
    sign = 1 if item.total > 0 else -1
    is_plain = len(item.variables) > 1 and all(weight == sign for weight in item.weights)
    return is_plain and all(x.is_zero_one() and x.is_decision for x in item.variables)
