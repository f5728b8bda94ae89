"""Common subexpression elimination, and duplicate constraints. Keeps every solution.

Two functions of the same operands have equal results, and two reifications of one constraint have
equal Booleans. Comparisons of the same sum are merged, or decide each other.
"""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar, times
from csp.flat.items import AnyOf, Call, Function, Item, Linear
from csp.flat.program import Program
from csp.presolve.entailment import conclude
from csp.presolve.meter import Meter

MASK: Final[i64] = (1 << 30) - 1


def merge_duplicates(program: Program, meter: Meter) -> None:
    """Items are found by a hash, and then compared. A collision only hides a duplicate."""
    seen = Seen(program)
    conditional: list[Linear] = []
    for item in program.items[:]:
        meter.visit(program, item)
        if isinstance(item, Linear):
            item.normalise()
            if item.condition is not None:
                conditional.append(item)
            elif item.variables and not seen.merge_definition(item):
                seen.merge_parallel(item)
        elif isinstance(item, AnyOf):
            seen.merge_clause(item)
        elif isinstance(item, Function) or isinstance(item, Call):  # noqa: SIM101 (a tuple is slow)
            seen.merge_call(item)
    for linear in conditional:
        meter.visit(program, linear)
        linear.normalise()
        if linear.variables:
            seen.merge_conditional(linear)


@final
class Seen:
    """The first item with each hash."""

    def __init__(self, program: Program) -> None:
        self.program: Final = program
        self.linears: Final[dict[int, Linear]] = {}
        self.definitions: Final[dict[int, Linear]] = {}
        self.others: Final[dict[int, Item]] = {}

    def unite(self, x: FlatVar, y: FlatVar) -> None:
        """Make two results equal. Where possible one becomes a view of the other at once, so that
        this same pass also merges the expressions that are built on them."""
        a, b = x.root(), y.root()
        is_plain = a is not b and not a.is_fixed() and not b.is_fixed() and not a.is_decision
        keeps_booleans = b.is_zero_one() or not a.is_zero_one()
        if is_plain and keeps_booleans and x.scale == y.scale == 1 and x.offset == y.offset:
            self.program.make_view(a, b, 1, 0)
        else:
            self.program.add_equal(x, y)

    def merge_call(self, item: Item) -> None:
        result, xs = item.result(), item.variables
        count = len(xs) - (0 if result is None else 1)
        commutes = isinstance(item, Function) and item.name in ("*", "max", "min")
        key: i64 = 0
        for place in range(count):
            key += mixed(identity(xs[place]), 0 if commutes else place)
        if isinstance(item, Function):
            key += len(item.name) + ord(item.name[-1])
        elif isinstance(item, Call) and item.data and isinstance(item.data[0], int):
            key += mixed(item.data[0] & int(MASK), 1)
        earlier = self.others.setdefault(key, item)
        if earlier is item or not is_same_kind(item, earlier):
            return
        ours, theirs = xs[:count], earlier.variables[:count]
        if commutes:
            ours, theirs = sorted(ours, key=identity), sorted(theirs, key=identity)
        if all(ours[place].is_same(theirs[place]) for place in range(count)):
            if result is not None:
                self.unite(result, earlier.variables[-1])
            self.program.remove(item)

    def merge_clause(self, item: AnyOf) -> None:
        key: i64 = 0
        for literal in item.variables:
            if literal.is_fixed():
                return
            key += mixed(literal.literal_key(), 0)
        earlier = self.others.setdefault(-key, item)
        if earlier is item or not isinstance(earlier, AnyOf) or keys_of(item) != keys_of(earlier):
            return
        if item.condition is not None and earlier.condition is not None:
            self.unite(item.condition, earlier.condition)
        for condition in (item.condition, earlier.condition):
            if condition is not None and (item.condition is None or earlier.condition is None):
                self.program.fix(condition, 1)
        self.program.remove(item)

    def merge_definition(self, item: Linear) -> bool:
        """From `x + y == a` and `x + y == b`, conclude `a == b`. An equation is taken to define its
        newest variable. Returns whether the item was merged with an earlier one."""
        if item.relation != Relation.EQ or len(item.variables) < 3:
            return False
        place = newest(item)
        earlier = self.definitions.setdefault(hash_of(item, place), item)
        if earlier is item or earlier.is_removed:
            return False
        other = newest(earlier)
        sign = proportion(item, place, earlier, other)
        if not sign:
            return False
        weights = [item.weights[place], times(-sign, earlier.weights[other])]
        x, y = item.variables[place], earlier.variables[other]
        total = item.total - times(sign, earlier.total)
        if weights[0] == -weights[1] and not total:
            self.unite(x, y)
        else:
            self.program.add(Linear(weights, [x, y], Relation.EQ, total))
            self.program.changes += 1
        self.program.remove(item)
        return True

    def merge_parallel(self, item: Linear) -> None:
        """Compare an item with the latest upper and lower limit on the same sum, and drop whichever
        follows from the other."""
        key, side = 2 * hash_of(item, -1), i64(orientation(item, -1) < 0)
        for slot in range(2):
            earlier = self.linears.get(key + slot)
            if earlier is None or earlier.is_removed:
                continue
            sign = proportion(item, -1, earlier, -1)
            if not sign:
                continue
            if implies(earlier, item, sign, False) or implies(earlier, item, sign, True):
                conclude(self.program, item, implies(earlier, item, sign, False))
                return
            if implies(item, earlier, sign, False):
                self.program.remove(earlier)
            elif item.relation == earlier.relation == Relation.LE and item.total == -earlier.total:
                item.relation = Relation.EQ
                self.program.changes += 1
                self.program.remove(earlier)
        self.linears[key + side] = item

    def merge_conditional(self, item: Linear) -> None:
        key = hash_of(item, -1)
        for slot in range(2):
            fact = self.linears.get(2 * key + slot)
            sign = 0 if fact is None else proportion(item, -1, fact, -1)
            if fact is not None and sign:
                for denies in (False, True):
                    if implies(fact, item, sign, denies):
                        conclude(self.program, item, not denies)
                        return
        # A comparison and its negation get the same key.
        threshold = times(orientation(item, -1), 2 * item.total + int(item.relation == Relation.LE))
        key = -1 - key - mixed(threshold & int(MASK), 1)
        earlier = self.linears.setdefault(key, item)
        sign = 0 if earlier is item else proportion(item, -1, earlier, -1)
        for denies in (False, True):
            if sign and implies(earlier, item, sign, denies) and is_equivalent(item, earlier, sign):
                self.merge_conditions(item, earlier, denies, key)
                return

    def merge_conditions(self, item: Linear, earlier: Linear, is_opposite: bool, key: int) -> None:
        program, ours, theirs = self.program, item.condition, earlier.condition
        assert ours is not None
        assert theirs is not None
        if item.is_reified and not earlier.is_reified:
            self.linears[key] = item
            item, earlier, ours, theirs = earlier, item, theirs, ours
        if is_opposite:
            theirs = program.negation(theirs)
        if item.is_reified:
            self.unite(ours, theirs)
        elif earlier.is_reified:
            program.add_clause([theirs], ours)
        elif not ours.is_same(theirs):
            return
        else:
            earlier.is_reified = is_opposite  # then the two are the halves of one reification
        program.remove(item)


def mixed(number: i64, salt: i64) -> i64:
    """A hash that stays so small that compiled and interpreted code agree on it."""
    number = ((number & MASK) * 0x2545F491 + (salt & MASK) * 0x1B873593) >> 7
    return ((number & MASK) * 0x3243F6A9 + (number >> 30)) >> 20


def identity(x: FlatVar) -> int:
    if x.is_fixed():
        return x.least() & int(MASK)
    index: int = x.root().index  # as an i64, it would force the sum below into 64 bits
    return (1009 * index + 31 * abs(x.scale) + x.offset) & int(MASK)


def keys_of(clause: AnyOf) -> set[int]:
    return {-1 if literal.is_fixed() else literal.literal_key() for literal in clause.variables}


def is_same_kind(item: Item, other: Item) -> bool:
    if len(item.variables) != len(other.variables):
        return False
    if isinstance(item, Function):
        return isinstance(other, Function) and item.name == other.name
    if item.condition is not None or other.condition is not None:
        return False
    return (
        isinstance(item, Call)
        and isinstance(other, Call)
        and item.kind is other.kind
        and item.data == other.data
    )


# Some of the functions below leave out the term at the place `skipped`; -1 leaves out none.


def newest(item: Linear) -> int:
    xs, best = item.variables, 0
    for place in range(len(xs)):
        if xs[place].index > xs[best].index:
            best = place
    return best


def orientation(item: Linear, skipped: int) -> int:
    """The sign of the oldest variable's weight. Scaled by it, a sum and its negative look alike."""
    xs, oldest = item.variables, 1 if skipped == 0 else 0
    for place in range(len(xs)):
        if place != skipped and xs[place].index < xs[oldest].index:
            oldest = place
    return 1 if item.weights[oldest] > 0 else -1


def hash_of(item: Linear, skipped: int) -> i64:
    sign = orientation(item, skipped)
    key: i64 = 0
    for place in range(len(item.variables)):
        if place != skipped:
            weight = times(sign, item.weights[place])
            key += mixed(item.variables[place].index, (2 * abs(weight) + int(weight < 0)) & 0xFFFFF)
    return key


def proportion(item: Linear, skipped: int, other: Linear, other_skipped: int) -> int:
    """1 if the sums are equal, -1 if one is the negative of the other, and otherwise 0."""
    if len(item.variables) != len(other.variables):
        return 0
    sign = times(orientation(item, skipped), orientation(other, other_skipped))
    for place, x in enumerate(other.variables):
        x.mark = 0 if place == other_skipped else place + 1
    for place, x in enumerate(item.variables):
        if place != skipped and (
            not x.mark or item.weights[place] != times(sign, other.weights[x.mark - 1])
        ):
            sign = 0
            break
    for x in other.variables:
        x.mark = 0
    return sign


def implies(fact: Linear, item: Linear, sign: int, denies: bool) -> bool:
    """Whether `fact` implies `item`, or its negation. Their sums are equal up to `sign`."""
    relation, total, value = item.relation, item.total, times(sign, fact.total)
    if fact.relation == Relation.EQ:
        holds = value <= total if relation == Relation.LE else value == total
        return holds != (denies != (relation == Relation.NE))
    if relation != Relation.LE:
        is_excluded = value == total if fact.relation == Relation.NE else False
        if fact.relation == Relation.LE:
            is_excluded = total > value if sign > 0 else total < value
        return is_excluded and denies == (relation == Relation.EQ)
    if fact.relation == Relation.NE or denies != (sign < 0):
        return False
    return value > total if denies else value <= total


def is_equivalent(item: Linear, other: Linear, sign: int) -> bool:
    """Whether the two say the same, or exactly the opposite."""
    if item.relation == Relation.LE or other.relation == Relation.LE:
        total = other.total if sign > 0 else -other.total - 1
        return item.relation == other.relation and item.total == total
    return item.total == times(sign, other.total)
