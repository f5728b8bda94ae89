"""The rows that relax each kind of propagator. One that has none is simply left out."""

from typing import Final, final

from csp.engine.atom import Atom, Relation, opposite_value, satisfies
from csp.engine.clauses import Clause
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.store import Store
from csp.propagators.absolute import Absolute
from csp.propagators.binary import Equal, LessEqual, NotEqual
from csp.propagators.counting import DistinctCount, TrueCount
from csp.propagators.distinct.value_removal import ValueTaken
from csp.propagators.extensional.compact_table import AllowedRows
from csp.propagators.extensional.layered_graph import LayeredGraph
from csp.propagators.extensional.packed_table import PackedRows
from csp.propagators.extensional.pair_table import PairRows
from csp.propagators.extremum import Extremum
from csp.propagators.linear_sums import Plus, SumAtMost, SumEquals
from csp.propagators.lookup import ConstantElement, Element, may_be_equal
from csp.propagators.matrix_lookup import MatrixElement
from csp.propagators.nonlinear import Arithmetic, Exponentiate, Multiply
from csp.propagators.permutation import Channel, NoSubtour, ToDepot
from csp.propagators.product import Product
from csp.propagators.shifted import Shifted
from csp.propagators.wrappers.half_reification import HalfReified
from csp.relaxation.algebra import Affine, Total
from csp.relaxation.linear_model import LinearModel
from csp.relaxation.tour import Tour

FEW_VALUES: Final = 16  # with more, a row for each value of `x != y` costs more than it gives
MOST_TUPLES: Final = 5000
SECANTS: Final = 32  # below a square


def linearise(store: Store, objective: IntVar | None) -> LinearModel:
    """The store is at its root, and at a fixpoint."""
    every = [slot.propagator for slot in store.slots]
    given = [each for each in every if not (isinstance(each, Clause) and each.glue)]
    lineariser = Lineariser(LinearModel(store))
    lineariser.find_aliases(given)
    if any(isinstance(each, NoSubtour | ToDepot) for each in given):
        lineariser.find_steps(given)
    for propagator in given:
        store.spend(20)
        if lineariser.model.room > 0:
            lineariser.relax(propagator)
    lineariser.model.finish(objective)
    return lineariser.model


@final
class Lineariser:
    def __init__(self, model: LinearModel) -> None:
        self.model: Final = model
        self.columns: Final = model.columns
        # For a variable, each `value, x, gain, y` such that the value makes `x + gain <= y`.
        self.steps: Final[dict[IntVar, list[tuple[int, IntVar, int, IntVar]]]] = {}

    def find_aliases(self, propagators: list[Propagator]) -> None:
        """Two clauses `a or b` and `not a or not b` say that `a` is the opposite of `b`."""
        seen: set[tuple[tuple[int, int, int], tuple[int, int, int]]] = set()
        for each in propagators:
            if isinstance(each, Equal):
                self.columns.note_equal(each.x, each.gap, each.y)
            elif isinstance(each, Clause) and len(each.literals) == 2:
                self.model.store.spend(200)
                a, b = each.literals[0], each.literals[1]
                if not (a.is_true() or b.is_true() or a.is_false() or b.is_false()):
                    not_a, not_b = _key(a, True), _key(b, True)
                    if (not_a, not_b) in seen or (not_b, not_a) in seen:
                        self.columns.note_equivalent(a, ~b)
                    seen.add((_key(a, False), _key(b, False)))

    def find_steps(self, propagators: list[Propagator]) -> None:
        for each in propagators:
            if isinstance(each, HalfReified) and isinstance(each.inner, LessEqual | Equal):
                truth, inner = self.columns.atom(each.condition), each.inner
                if truth.weight > 0 and truth.column.relation == Relation.EQ:
                    steps = self.steps.setdefault(truth.column.var, [])
                    steps.append((truth.column.value, inner.x, inner.gap, inner.y))
                    if isinstance(inner, Equal) and inner.gap < 0:
                        steps[-1] = (truth.column.value, inner.y, -inner.gap, inner.x)

    def total(self, terms: list[tuple[int, IntVar]], constant: int = 0) -> Total:
        total = Total(constant)
        for weight, x in terms:
            self.model.store.spend(5)
            total.add(weight, self.columns.var(x))
        return total

    def relax(self, each: Propagator) -> None:
        if isinstance(each, HalfReified):
            if not each.condition.is_false():
                self.linear(each.inner, None if each.condition.is_true() else each.condition)
        elif isinstance(each, Clause):
            self.clause(each)
        elif isinstance(each, TrueCount):
            total = self.total([(-1, each.count)])
            for atom in each.atoms:
                self.model.store.spend(10)
                total.add(1, self.columns.atom(atom))
            self.model.zero(total)
        elif isinstance(each, ConstantElement):
            self.constant_element(each)
        elif isinstance(each, Element):
            self.element(each)
        elif isinstance(each, MatrixElement):
            self.matrix_element(each)
        elif isinstance(each, Extremum):
            self.extremum(each)
        elif isinstance(each, Absolute):
            self.absolute(each.x, each.z)
        elif isinstance(each, Product):
            self.product(each.x, each.y, each.z)
        elif isinstance(each, Arithmetic):
            self.arithmetic(each)
        elif isinstance(each, ValueTaken):
            if each.own is each.group[0]:  # each member has a propagator
                self.all_different(list(each.group), each.exempt)
        elif isinstance(each, NotEqual):
            if min(each.x.size(), each.y.size()) <= FEW_VALUES:
                self.not_equal(each.x, each.gap, each.y)
        elif isinstance(each, DistinctCount):
            self.distinct_count(each.xs, each.count)
        elif isinstance(each, Channel):
            self.channel(each)
        elif isinstance(each, NoSubtour):
            self.circuit(list(each.successors), -1, 1)
        elif isinstance(each, ToDepot):
            self.circuit(list(each.successors), each.depot, each.used.max())
        elif isinstance(each, LayeredGraph):
            self.layered_graph(each)
        elif isinstance(each, PairRows | PackedRows | AllowedRows):
            self.table(each._engine_slot.scope, each.live_rows(MOST_TUPLES))
        else:
            self.linear(each, None)

    def linear(self, each: Propagator, condition: Atom | None) -> None:
        if isinstance(each, LessEqual | Equal | Plus | SumAtMost | SumEquals):
            inequality = each._engine_inequality(self.columns.zero.var, True)
            assert inequality is not None
            total = self.total(inequality.terms, -inequality.limit)
            if inequality.is_equation:
                self.model.zero(total, condition)
            else:
                self.model.at_most_zero(total, condition)

    def clause(self, clause: Clause) -> None:
        literals = clause.literals
        if any(each.is_true() for each in literals):
            return
        for place in range(2 if len(literals) == 2 else 0):
            own, other = literals[place], literals[1 - place]
            x, is_switch = own.var, other.var.max - other.var.min == 1
            is_least = own.relation in (Relation.EQ, Relation.LE) and own.value == x.min
            if is_least and is_switch and x.size() > 4 and other.var not in self.columns.indicators:
                # A fixed charge. Rounding cuts know it better without a column for the atom.
                self.model.at_most_zero(self.total([(1, x)], -int(x.min)), ~other)
                return
        total = Total(1)
        for each in literals:
            total.add(-1, self.columns.atom(each))
        self.model.at_most_zero(total)

    # Functions

    def constant_element(self, each: ConstantElement) -> None:
        if self.model.has_room(each.index.size()):
            total = self.total([(-1, each.z)])
            for rank in range(len(each.entries)):
                total.add(each.entries[rank], self.columns.equals(each.index, each.places[rank]))
            self.model.zero(total)

    def element(self, each: Element) -> None:
        index = each.index
        if self.model.has_room(20 * index.var.size()):
            values = index.var.values()
            entries = [each.xs[value + index.offset] for value in values]
            self.one_of(entries, [self.columns.equals(index.var, v) for v in values], each.z)

    def one_of(self, entries: list[IntVar], choices: list[Affine], z: IntVar) -> None:
        """z is the entry whose choice is 1."""
        floor, ceiling = self.total([(-1, z)]), self.total([(1, z)])
        for x, is_chosen in zip(entries, choices, strict=True):
            floor.add(max(x.min, z.min), is_chosen)
            ceiling.add(-min(x.max, z.max), is_chosen)
            if not x.is_fixed():
                self.model.zero(self.total([(1, x), (-1, z)]), is_chosen)
        self.model.at_most_zero(floor)
        self.model.at_most_zero(ceiling)

    def matrix_element(self, each: MatrixElement) -> None:
        """A detached variable chooses the entry."""
        row, column, z = each.row.var, each.column.var, each.z
        if not self.model.has_room(20 * row.size() * column.size()):
            return
        pairs = [[a, b] for a in row.values() for b in column.values()]
        pairs = [pair for pair in pairs if may_be_equal(each.entry(pair[0], pair[1]), z)]
        if (choice := self.table([row, column], pairs)) is not None:
            entries = [each.entry(a, b) for a, b in pairs]
            self.one_of(entries, [self.columns.equals(choice, k) for k in range(len(pairs))], z)

    def extremum(self, each: Extremum) -> None:
        """A maximum is at least each operand, and has risen no more than they all have together."""
        sign: int = each.sign
        rise = self.total([(sign, each.z.var)], -int(each.low(each.z)))
        for x in each.xs:
            offset = sign * int(x.offset)
            self.model.at_most_zero(self.total([(sign, x.var), (-sign, each.z.var)], offset))
            rise.add(-sign, self.columns.var(x.var)).constant += int(each.low(x)) - offset
        self.model.at_most_zero(rise)

    def absolute(self, x: Shifted, z: IntVar) -> None:
        a: int = x.min()
        b: int = x.max()
        offset: int = x.offset
        self.model.at_most_zero(self.total([(1, x.var), (-1, z)], offset))
        self.model.at_most_zero(self.total([(-1, x.var), (-1, z)], -offset))
        fall = abs(a) - abs(b)
        chord = [(b - a, z), (fall, x.var)]
        self.model.at_most_zero(self.total(chord, fall * offset + a * abs(b) - b * abs(a)))

    def product(self, x: IntVar, y: IntVar, z: IntVar) -> None:
        """McCormick (1976): the sign of (x - p) * (y - q) is known at each corner p, q."""
        a: int = x.min
        b: int = x.max
        c: int = y.min
        d: int = y.max
        for sign, p, q in [(-1, a, c), (-1, b, d), (1, a, d), (1, b, c)]:
            terms = [(sign, z), (-sign * q, x), (-sign * p, y)]
            self.model.at_most_zero(self.total(terms, sign * p * q))

    def arithmetic(self, each: Arithmetic) -> None:
        x, y, z, operation = each.x, each.y, each.z, each.operation
        a: int = x.min
        b: int = x.max
        c: int = y.min
        d: int = y.max
        if isinstance(operation, Multiply):
            self.product(x, y, z)
        elif (
            isinstance(operation, Exponentiate)
            and c == d == 2
            and x.size() > FEW_VALUES * FEW_VALUES
        ):
            # No integer lies between k and k + 1, so (x - k) * (x - k - 1) is never negative.
            for k in range(a, b, (b - a) // SECANTS + 1):
                self.model.at_most_zero(self.total([(2 * k + 1, x), (-1, z)], -k * (k + 1)))
            self.model.at_most_zero(self.total([(1, z), (-a - b, x)], a * b))
        elif c == d and x.size() <= FEW_VALUES * FEW_VALUES:
            total = self.total([(-1, z)])
            for value in x.values():
                low, high = operation.image(value, value, c, c)
                if low != high:
                    return
                total.add(low, self.columns.equals(x, value))
            self.model.zero(total)

    # Constraints on values

    def by_value(self, members: list[Shifted]) -> dict[int, Total]:
        """For each value, how many of the members take it. Empty if that would be too large."""
        counts: dict[int, Total] = {}
        if self.model.has_room(sum([int(each.var.size()) for each in members])):
            for each in members:
                self.model.store.spend(100 * each.var.size())
                for value in each.var.values():
                    count = counts.setdefault(value + each.offset, Total())
                    count.add(1, self.columns.equals(each.var, value))
        return counts

    def all_different(self, members: list[Shifted], exempt: int) -> None:
        counts = self.by_value(members)
        is_permutation = len(counts) == len(members) and exempt not in counts
        for value, count in counts.items():
            if value != exempt:
                self.model.keep(count.between(int(is_permutation), 1), self.model.rows)

    def not_equal(self, x: IntVar, gap: int, y: IntVar) -> None:
        for value in x.values() if x.size() <= y.size() else [v - gap for v in y.values()]:
            if x.contains(value) and y.contains(value + gap):
                both = Total(-1).add(1, self.columns.equals(x, value))
                self.model.at_most_zero(both.add(1, self.columns.equals(y, value + gap)))

    def distinct_count(self, xs: list[IntVar], count: IntVar) -> None:
        """A detached Boolean for each value says whether it is used."""
        if not self.model.has_room(10 * sum([int(x.size()) for x in xs])):
            return
        total = self.total([(-1, count)])
        for value, times in self.by_value([Shifted(x, 0) for x in xs]).items():
            is_used = self.columns.var(IntVar(-1, 0, 1))
            total.add(1, is_used)
            self.model.at_most_zero(times.negated().add(1, is_used))
            for x in xs:
                self.model.at_most_zero(
                    Total().add(1, self.columns.equals(x, value)).add(-1, is_used)
                )
        self.model.zero(total)

    def channel(self, each: Channel) -> None:
        own = each.own
        if self.model.has_room(10 * len(each.others) * len(each.others)):
            for value in range(len(each.others)):
                other = each.others[value]
                total = Total().add(1, self.columns.equals(own.var, value - own.offset))
                partner = self.columns.equals(other.var, each.place - other.offset)
                self.model.at_most_zero(total.add(-1, partner))

    def circuit(self, successors: list[Shifted], depot: int, vehicles: int) -> None:
        """Its cuts are added as they are needed."""
        if not self.model.has_room(sum([int(each.var.size()) for each in successors])):
            return
        arcs: list[dict[int, Affine]] = []
        steps: list[tuple[int, IntVar, int, int, IntVar]] = []
        for tail, each in enumerate(successors):
            x, offset = each.var, int(each.offset)
            self.model.store.spend(50 * x.size())
            arcs.append({value + offset: self.columns.equals(x, value) for value in x.values()})
            steps += [(tail, a, gain, v + offset, b) for v, a, gain, b in self.steps.get(x, [])]
        tour = Tour(successors, arcs, depot, vehicles)
        tour.find_dimensions([s for s in steps if 0 <= s[3] < len(arcs) and s[3] != depot])
        self.model.tours.append(tour)

    def layered_graph(self, each: LayeredGraph) -> None:
        """A table for each layer, between detached variables for the nodes on its two sides."""
        before: IntVar | None = None
        for layer, x in enumerate(each.xs):
            steps = each.live_steps(layer, MOST_TUPLES) if self.model.room > 0 else []
            self.model.store.spend(20 + 10 * len(steps))
            tails, heads = _ranks(steps, 0), _ranks(steps, 2)
            after = IntVar(-1, 0, max(len(heads) - 1, 0))
            rows = [[tails[tail], value, heads[head]] for tail, value, head in steps]
            self.table([before or IntVar(-1, 0, max(len(tails) - 1, 0)), x, after], rows)
            before = after if steps else None

    def table(self, xs: list[IntVar], rows: list[list[int]]) -> IntVar | None:
        """A detached variable chooses the row. Returns it, if there was room."""
        if len(rows) < 2 or not self.model.has_room(10 * len(rows) * len(xs)):
            return None
        choice = IntVar(-1, 0, len(rows) - 1)
        for place, x in enumerate(xs):
            supports: dict[int, Total] = {}
            for number, row in enumerate(rows):
                supports.setdefault(row[place], Total()).add(1, self.columns.equals(choice, number))
            for value, support in supports.items():
                self.model.zero(support.add(-1, self.columns.equals(x, value)))
        return choice


def _ranks(rows: list[list[int]], place: int) -> dict[int, int]:
    return {value: rank for rank, value in enumerate(sorted({row[place] for row in rows}))}


def _key(atom: Atom, is_negated: bool) -> tuple[int, int, int]:
    """Equal for equal atoms. On two values there are many ways to say the same."""
    x, relation, value = atom.var, atom.relation, atom.value
    if is_negated:
        relation, value = relation ^ 1, opposite_value(relation, value)
    if x.max - x.min == 1:
        return x.index, Relation.EQ, x.max if satisfies(x.max, relation, value) else x.min
    return x.index, relation, value
