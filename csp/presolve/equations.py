"""Solves the linear equations and congruences as one system, in integers. Keeps every solution.

One at a time, they prune almost nothing. Elimination, over the rationals and under each modulus,
shows a contradiction, a variable's value or its remainder. Where it is likely to pay, the general
solution is added too, and the search branches on that solution's *parameters*.
"""

from math import gcd, prod
from typing import Final

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.presolve.congruences import Congruence, Echelon, columns_of, congruence_in
from csp.presolve.lattices import Lattice, moved
from csp.presolve.meter import Meter, size_of

MAIN_PART: Final = 3  # a system that makes up one part in so many of a program is its main part
MOST_WORK: Final[i64] = 8_000_000  # on a main part
SIDE_WORK: Final[i64] = 400_000  # on another system
FLOW_WORK: Final[i64] = 40_000  # on one that is like a flow
ROW_WORK: Final = 40  # for copying a row under one modulus, and choosing its pivot
LARGEST_STRIDE: Final = 16  # of a domain that is read as a congruence
NARROW_SLACK: Final = 100  # a slack is narrow if the span of its row is so many times its own
LARGEST_FACTOR: Final = 1000  # that a modulus is tried for
FEWEST_ROWS: Final = 5  # under one modulus, for their echelon form to be added
LARGE: Final = 1000  # a side system with no larger weight, even after elimination, gets no lattice
MOST_DIMENSIONS: Final = 40  # of a lattice
MOST_VARIABLES: Final = 200  # in it
MANY_ASSIGNMENTS: Final = 10**9  # among fewer, the search finds the solutions without a lattice
LEAST_GAIN: Final = 100  # by this factor a lattice's coordinates must have fewer assignments

Classes = dict[FlatVar, tuple[int, int]]  # a remainder that each variable leaves, and the modulus


def solve_equations(program: Program, meter: Meter) -> None:
    sizes: dict[Congruence, int] = {}  # of the item that each row came from
    for item in program.items:
        meter.spend(1)
        if (row := congruence_in(item)) is not None:
            sizes[row] = 1 + len(item.variables)
    rows = without_definitions([*sizes, *strides_of(program, meter)] if sizes else [], meter)
    if not rows:
        return
    moduli, is_flow = moduli_of(rows, meter), is_like_a_flow(rows, meter)
    size = sum([sizes.get(row, 1) for row in rows])
    is_main = not is_flow and MAIN_PART * size >= size_of(program)
    end = meter.work + (MOST_WORK if is_main else FLOW_WORK if is_flow else SIDE_WORK)
    factors = {0: 0, 2: 0}  # the moduli to eliminate under, and how many rows suggest each
    for modulus, count in moduli.items():
        for factor in factors_of(modulus, meter) if meter.work < end else []:
            factors[factor] = factors.get(factor, 0) + count
    forms: list[Echelon] = []
    classes: Classes = {}
    for factor in factors:
        if meter.work < end and not program.is_infeasible:
            forms.append(Echelon(rows, factor, meter, (meter.work + end) // 2))
            draw_conclusions(program, forms[-1], classes)
            meter.spend(ROW_WORK * len(forms[-1].rows))
    for x, (remainder, modulus) in classes.items():
        is_plain = modulus in moduli or modulus in factors
        keep_class(program, x, remainder, modulus, (is_main and x.is_visible) or not is_plain)
    # Small numbers in a side system are mostly indexes and encodings, which propagate well.
    limit = 2 if is_main else LARGE
    is_sparse = bool(forms) and any(has_large_number(row, limit) for row in forms[0].rows + rows)
    if not (is_sparse and add_lattice(program, rows, forms[0], end)) and is_main:
        add_echelon_forms(program, [each for each in forms if factors[each.modulus] >= FEWEST_ROWS])


def strides_of(program: Program, meter: Meter) -> list[Congruence]:
    """What domains such as the odd numbers say."""
    rows: list[Congruence] = []
    for x in program.variables:
        if x.parent is None and x.values is not None and not x.is_fixed():
            meter.spend(len(x.values) >> 2)
            stride = gcd(*[value - x.low for value in x.members()])
            if 1 < stride <= LARGEST_STRIDE:
                rows.append(Congruence({x: 1}, x.low % stride, stride, x.origin))
    return rows


def without_definitions(rows: list[Congruence], meter: Meter) -> list[Congruence]:
    """Leave out each row that only defines a variable of its own, which the others then lack."""
    columns, kept, pending = columns_of(rows, meter), dict.fromkeys(rows), rows[:]
    lone = {row: [x for x in row.weights if len(columns[x]) == 1] for row in rows}
    spans = {row: span_of(row) for row in rows}
    while pending:
        row = pending.pop()
        candidates, lone[row] = lone[row], []
        if row in kept and any(is_defined(x, row, spans[row]) for x in candidates):
            del kept[row]
            for x in row.weights:
                del columns[x][row]
                if len(columns[x]) == 1:
                    pending += columns[x]
                    lone[pending[-1]].append(x)
    return list(kept)


def span_of(row: Congruence) -> int:
    return sum([abs(weight) * (x.high - x.low) for x, weight in row.weights.items()])


def is_defined(x: FlatVar, row: Congruence, span: int) -> bool:
    """Whether `x` can often make the row hold, whatever the others are."""
    if row.modulus:
        return gcd(row.weights[x], row.modulus) == 1 and 2 * x.size() > row.modulus
    return abs(row.weights[x]) == 1 and (x.high - x.low) * NARROW_SLACK > span


def is_like_a_flow(rows: list[Congruence], meter: Meter) -> bool:
    """Flows and assignments have weights of 1 and many solutions. They suit the relaxation."""
    if any(row.modulus or has_large_number(row, 1) for row in rows):
        return False
    columns = columns_of(rows, meter)
    return len(columns) > 2 * len(rows) or any(x.is_zero_one() for x in columns)


def moduli_of(rows: list[Congruence], meter: Meter) -> dict[int, int]:
    """How many rows have each modulus, or a variable of their own that acts as one: `7 * q`."""
    columns, moduli = columns_of(rows, meter), dict[int, int]()
    for row in rows:
        own = [abs(weight) for x, weight in row.weights.items() if len(columns[x]) == 1]
        modulus = row.modulus or gcd(*[weight for weight in own if weight > 1])
        if modulus > 1:
            moduli[modulus] = moduli.get(modulus, 0) + 1
    return moduli


def factors_of(modulus: int, meter: Meter) -> list[int]:
    """Powers of small primes, and what is left."""
    meter.spend(min(modulus, LARGEST_FACTOR) // 8)
    factors: list[int] = []
    for divisor in range(2, min(modulus, LARGEST_FACTOR)):
        power = 1
        while not modulus % divisor:
            modulus, power = modulus // divisor, power * divisor
        if power > 1:
            factors.append(power)
    return [*factors, modulus] if modulus > 1 else factors


def has_large_number(row: Congruence, limit: int) -> bool:
    return row.modulus > limit or any(abs(weight) > limit for weight in row.weights.values())


# What single rows show


def draw_conclusions(program: Program, form: Echelon, classes: Classes) -> None:
    for row in form.rows:
        program.origin = row.origin
        if row.is_impossible():
            program.fail()
        elif len(row.weights) == 1:
            for x, weight in row.weights.items():
                if row.modulus:
                    intersect(program, classes, x, weight, row.total, row.modulus)
                elif abs(row.total // weight) < INFINITY:
                    program.fix(x, row.total // weight)


def intersect(
    program: Program, classes: Classes, x: FlatVar, weight: int, total: int, modulus: int
) -> None:
    """Note that `weight * x` is congruent to the total, by the Chinese remainder theorem."""
    remainder, period = classes.get(x, (0, 1))
    # x is remainder + period * k, and the new congruence is solved for k.
    weight, total = weight * period, total - weight * remainder
    common = gcd(weight, modulus)
    if total % common:
        program.fail()
    elif period < 2 * INFINITY:  # a longer period would rule out nothing that lowering accepts
        modulus //= common
        k = total // common * pow(weight // common, -1, modulus) % modulus
        classes[x] = remainder + period * k, period * modulus


def keep_class(program: Program, x: FlatVar, remainder: int, modulus: int, is_new: bool) -> None:
    """Round the bounds of `x`. If the rows do not plainly say so, also add that it has a stride."""
    low = x.low + (remainder - x.low) % modulus if x.low > -INFINITY else x.low
    high = x.high - (x.high - remainder) % modulus if x.high < INFINITY else x.high
    program.narrow(x, low, high)
    if is_new and modulus > 1 and low < high:
        add_row(program, Congruence({x: 1}, remainder, modulus, program.origin))


def add_row(program: Program, row: Congruence) -> None:
    """Add a row as an equation, unless its numbers could pass the engine's limit."""
    item = Linear(list(row.weights.values()), list(row.weights), Relation.EQ, row.total)
    low, negated_high = item.least(1), item.least(-1)
    if low is None or negated_high is None or magnitude_of(row) > INTEGER_LIMIT:
        return
    program.origin = row.origin
    if row.modulus:
        first, last = (
            -((row.total - low) // row.modulus),
            (-negated_high - row.total) // row.modulus,
        )
        item.weights.append(-row.modulus)
        item.variables.append(program.new_var(first, max(first, last)))
    program.add(item)
    program.changes += 1


def magnitude_of(row: Congruence) -> int:
    sizes = [abs(weight) * max(-x.low, x.high, 1) for x, weight in row.weights.items()]
    return sum(sizes) + abs(row.total)


# General solutions


def add_echelon_forms(program: Program, forms: list[Echelon]) -> None:
    """Once the variables that are no pivots have values, each of these rows gives its pivot's."""
    free: dict[FlatVar, None] = {}
    for form in forms:
        rows = [row for x, row in form.pivots.items() if x.is_visible and len(row.weights) > 1]
        if form.is_complete and len(rows) > 1:
            for row in rows:
                add_row(program, row)
                free.update({x: None for x in row.weights if x not in form.pivots})
    if free:
        program.parameters = program.parameters_follow = list(free)


def add_lattice(program: Program, rows: list[Congruence], exact: Echelon, end: int) -> bool:
    """State the variables by their coordinates in a reduced basis, if those have fewer values."""
    rows = [*exact.pivots.values(), *[row for row in rows if row.modulus]]
    xs = list(columns_of(rows, exact.meter))
    free = [x for x in xs if x not in exact.pivots]
    if not exact.is_complete or not 0 < len(free) <= MOST_DIMENSIONS or len(xs) > MOST_VARIABLES:
        return False
    sizes = sorted([x.size() for x in xs])
    if (
        program.is_infeasible
        or prod(sizes) < MANY_ASSIGNMENTS
        or not all(x.is_bounded() for x in xs)
    ):
        return False
    lattice = Lattice(xs, exact.meter)
    for row in rows:
        program.origin = row.origin
        if not lattice.restrict(row):
            program.fail()
        if program.is_infeasible or not lattice.reduce(end):
            return False
    ranges = lattice.ranges()
    if any(low > high for low, high in ranges):
        program.fail()
        return False
    assignments = prod([high - low + 1 for low, high in ranges])
    if assignments > prod(sizes[: len(free)]) or LEAST_GAIN * assignments > prod(sizes[:-1]):
        return False
    point = lattice.point
    for k, vector in enumerate(lattice.basis):
        point = moved(point, ranges[k][0], vector)
    reach = max([max(-x.low, x.high) + abs(point[place]) for place, x in enumerate(xs)])
    for k, (low, high) in enumerate(ranges):
        reach += max([abs(step) for step in lattice.basis[k]]) * max(high - low, 1)
    if reach > INTEGER_LIMIT:
        return False  # without one of the rows below, a solution would not fix the coordinates
    coordinates = [program.new_var(0, high - low) for low, high in ranges]
    for t in coordinates:
        t.is_visible = t.is_spared = True  # so that no later pass cuts it loose from the variables
    for place, x in enumerate(xs):
        steps = {t: -lattice.basis[k][place] for k, t in enumerate(coordinates)}
        weights = {t: step for t, step in steps.items() if step}
        add_row(program, Congruence({x: 1, **weights}, point[place], 0, program.origin))
    program.parameters, program.parameters_follow = coordinates, free
    return True
