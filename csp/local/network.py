"""Turns a flat program into the cells of an evaluator."""

from collections.abc import Callable, Sequence
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.domain import Domain
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.images import OPERATIONS
from csp.flat.items import AnyOf, Call, Function, Item, Linear, Opaque, Within, runs_of
from csp.flat.program import Program
from csp.local.cells import ANY_VALUE, LARGEST, Cell, Decision, Form, Shape, Sum
from csp.local.choices import NONE, Choice
from csp.local.definitions import Definition, Definitions, roots_of
from csp.local.evaluator import Evaluator
from csp.local.functions import (
    Answers,
    Arithmetic,
    Check,
    Distance,
    Element,
    Extremum,
    Guarded,
    Lookup,
    Product,
)
from csp.local.look_ups import with_columns, with_translations
from csp.local.neighbourhood import Neighbourhood
from csp.local.words import Reader, Word

WIDEST_INDEXED: Final = 2048  # a cell with a wider span keeps no list of readers for each value
LONGEST_GUARDED: Final = 4  # a longer sum under a condition is kept up to date all the time
Test = Callable[[list[int]], object]


@final
class Network:
    """The cells for a program. No cell has an excess exactly when all the items hold.

    A `Call` asks its kind. For a constraint, `kind.violation(network, variables, *data)` gives a
    new cell that is 0 if it holds, and positive if not. For a function,
    `kind.evaluate(network, operands, *data)` gives a new cell with the result.

    `test_of` turns an `Opaque` item's payload into a test of its variables' values, or into None
    if other items say the same. Raises OverflowError if the numbers do not fit in 64 bits.
    """

    def __init__(
        self,
        program: Program,
        store: Store,
        test_of: Callable[[Any], Test | None],
        neighbourhoods: Sequence[Neighbourhood] = (),
        hints: dict[int, int] | None = None,
    ) -> None:
        """The `hints` are values by the index of a root. The distance from them is the objective,
        if the program has none."""
        self.evaluator: Final = Evaluator(store)
        self.test_of: Final = test_of
        self.forms: Final[dict[FlatVar, Form]] = {}  # by root
        self.copies: Final[dict[tuple[FlatVar | None, int, int], Cell]] = {}  # for views
        self.decisions: Final[dict[FlatVar, Decision]] = {}  # by root; a choice has several
        self.answers: Final = Answers()
        self.readers: Final[list[Reader]] = []
        kept = {item for each in neighbourhoods for item in each.kept}
        owned = [x.root() for each in neighbourhoods for x in each.owned if not x.is_fixed()]
        items = [item for item in program.items if item not in kept]
        items = with_translations(with_columns(items, set(owned), store), set(owned), store)
        objective = program.objectives[0] if program.objectives else None
        definitions = Definitions(items, objective, set(owned), store)
        choice_of = {x: each for each in definitions.choices for x in each.values}
        roots = [x for x in program.variables if x.parent is None and x.low != x.high]
        needed = {x for item in program.items for x in roots_of(item)}.union(owned)
        for root in definitions.in_order([x for x in roots if x in needed or x.is_visible]):
            if root in choice_of:
                self.choose(root, choice_of[root])
            else:
                self.introduce(root, definitions.of.get(root))
        for item in items:
            if item not in definitions.used:
                self.require(item)
        self.distance: Final = self.distance_from(hints) if hints else None
        self.objective: Final = self.distance if objective is None else self.cell(objective)
        for root in owned:
            self.decisions[root].is_owned = True
        for neighbourhood in neighbourhoods:
            neighbourhood.attach(self)

    # Variables

    def decision(self, x: FlatVar) -> Decision:
        """The decision for the root of `x`. Then `x` is `x.scale * value + x.offset`."""
        return self.decisions[x.root()]

    def assign(self, root: FlatVar, value: int) -> bool:
        """Have a root of `decisions` take a value, if it can. Returns whether that settles it."""
        x, stands_for = self.decisions[root], self.forms[root].values[0]
        if stands_for != ANY_VALUE:
            if not value and (x.value != stands_for or x.low != NONE):
                return x.low == NONE
            value = stands_for if value else NONE
        if x.contains(value):
            self.evaluator.assign(x, value)
        return x.value == value

    def value_of(self, root: FlatVar, values: vec[i64]) -> int:
        """The value of a root of `decisions`, given those of the cells by their index."""
        value, stands_for = values[self.decisions[root].index], self.forms[root].values[0]
        return int(value) if stands_for == ANY_VALUE else int(value == stands_for)

    def cell(self, x: FlatVar) -> Cell:
        """A cell that has the value of `x`, be that a root, a view or a constant."""
        root = x.root()
        key = (None, 0, x.least()) if root.is_fixed() else (root, x.scale, x.offset)
        if key not in self.copies:
            self.copies[key] = self.plain(self.form(x))
        return self.copies[key]

    def cells(self, xs: list[FlatVar]) -> list[Cell]:
        return [self.cell(x) for x in xs]

    def form(self, x: FlatVar) -> Form:
        return self.add_to(Form(), 1, x)

    def add_to(self, form: Form, weight: int, x: FlatVar) -> Form:
        root = x.root()
        if root.is_fixed():
            form.constant += weight * x.least()
            return form
        form.constant += weight * x.offset
        return form.add(weight * x.scale, self.forms[root])

    def equals(self, x: FlatVar, value: int) -> Form:
        """1 if `x` has the value, and else 0."""
        root = x.root()
        if root.is_fixed() or not x.contains(value):
            return Form(int(x.contains(value)))
        value = (value - x.offset) // x.scale
        if root.high - root.low == 1:
            step = 1 if value == root.high else -1
            return self.add_to(Form(1 - step * value), step, root)
        return self.has_value(self.cell(root), value)

    def has_value(self, cell: Cell, value: int) -> Form:
        if cell.high - cell.low < WIDEST_INDEXED:
            return Form().add_term(1, cell, value)
        return term(self.sum(Form(-value).add_term(1, cell), Shape.IS_ZERO))

    def distance_from(self, hints: dict[int, int]) -> Cell:
        """How many of the roots of `decisions` differ from their hints."""
        distance = Form()
        for root in self.decisions:
            if root.index in hints:
                distance.constant += 1
                distance.add(-1, self.equals(root, hints[root.index]))
        return self.sum(distance)

    # Cells

    def add(self, cell: Cell) -> Cell:
        return self.evaluator.add(cell)

    def sum(self, form: Form, shape: int = Shape.PLAIN) -> Cell:
        return self.evaluator.add(Sum(form, shape))

    def plain(self, form: Form) -> Cell:
        """A cell with the value of a form: a new one only if need be."""
        if form.weights == [1] and form.values[0] == ANY_VALUE and not form.constant:
            return form.cells[0]
        return self.sum(form)

    def check(self, xs: list[FlatVar], test: Test) -> Cell:
        return self.add(Check(self.cells(xs), test, self.answers))

    def word(
        self, xs: list[FlatVar], steps: list[tuple[int, ...]], start: int, accepting: list[int]
    ) -> Cell:
        """The violation of an automaton. Rows that have the same one share what is known of it."""
        for reader in self.readers[-8:]:
            if (reader.start, reader.accepting, reader.steps) == (start, set(accepting), steps):
                return self.add(Word(self.cells(xs), reader))
        self.evaluator.store.spend(50 * len(steps))
        self.readers.append(Reader(steps, start, accepting))
        return self.add(Word(self.cells(xs), self.readers[-1]))

    def restrict(self, cell: Cell, low: int, high: int) -> Cell:
        """Count it as a violation if a new cell leaves these bounds."""
        if low <= cell.high and high >= cell.low:
            low, high = max(low, int(cell.low)), min(high, int(cell.high))
        self.evaluator.bound(cell, low, high)
        return cell

    # Definitions

    def introduce(self, root: FlatVar, definition: Definition | None) -> None:
        if definition is None:
            listed = [] if root.values is None else root.members()
            self.decisions[root] = Decision(root.low, root.high, listed)
            self.forms[root] = term(self.add(self.decisions[root]))
        else:
            self.forms[root] = self.defined(root, definition)
            if root.values is not None and not has_only_members(definition.items[0]):
                self.restrict(self.add(Distance(self.cell(root), runs_of(root.members()))), 0, 0)
        if root.lazy is not None:
            self.restrict(self.check([root], membership(root.lazy)), 0, 0)

    def choose(self, root: FlatVar, choice: Choice) -> None:
        if root not in self.decisions:
            values = choice.members()
            has_holes = len(values) <= values[-1] - values[0]
            decision = Decision(values[0], values[-1], values if has_holes else [])
            self.add(decision)
            for x, value in choice.values.items():
                self.decisions[x], self.forms[x] = decision, Form().add_term(1, decision, value)

    def defined(self, root: FlatVar, definition: Definition) -> Form:
        item = definition.items[0]
        if definition.leaning:
            return self.pushed(root, definition.items, definition.leaning)
        result = item.condition if item.is_reified else item.result()
        if result is None:
            assert isinstance(item, Linear)
            self.forms[root] = Form()
            rest = Form().add(-item.weights[item.variables.index(root)], self.gap(item))
            return term(self.restrict(self.sum(rest), root.low, root.high))
        if item.is_reified:
            value = self.truth(item)
        else:
            value = term(self.restrict(self.result_of(item), result.least(), result.most()))
        return Form(-result.scale * result.offset).add(result.scale, value)

    def pushed(self, root: FlatVar, items: list[Item], leaning: int) -> Form:
        """The root at the bound that it leans to, less the steps back that the items demand."""
        end = root.high if leaning > 0 else root.low
        self.forms[root] = Form(end)
        steps = [self.steps_back(root, item) for item in items]
        if root.high - root.low == 1 and not any(has_term(item, root) for item in items):
            total = Form()
            for each in steps:  # any one of them makes the root give way, which satisfies all
                total.add(1, self.capped(each))
            back = self.capped(total)
        else:
            cells = [self.plain(each) for each in steps]
            most = self.add(Extremum(cells, 1)) if len(cells) > 1 else self.sum(steps[0])
            back = term(self.restrict(most, 0, root.high - root.low))
        return Form(end).add(-leaning, back)

    def steps_back(self, root: FlatVar, item: Item) -> Form:
        violation = self.violation(item)
        if not isinstance(item, Linear) or not has_term(item, root):
            is_guard = item.condition is not None and item.condition.root() is root
            return self.capped(violation if is_guard else self.when(item.condition, violation))
        violation = self.when(item.condition, violation)
        size = abs(item.weights[item.variables.index(root)])
        if size == 1:
            return violation
        rounded_up = self.sum(Form(size - 1).add(1, violation))
        return term(self.add(Arithmetic(OPERATIONS["//"], rounded_up, self.sum(Form(size)))))

    def result_of(self, item: Item) -> Cell:
        """A new cell for a function of all variables but the last."""
        operands = item.variables[:-1]
        if isinstance(item, Call):
            made: Cell = item.kind.evaluate(self, operands, *item.data)
            return made
        assert isinstance(item, Function)
        if item.name == "element":
            return self.element(operands[:-1], operands[-1])
        if item.name == "abs":
            return self.sum(self.form(operands[0]), Shape.MAGNITUDE)
        cells = self.cells(operands)
        if item.name == "max" or item.name == "min":
            return self.add(Extremum(cells, 1 if item.name == "max" else -1))
        if item.name == "*":
            return self.add(Product(cells[0], cells[1]))
        return self.add(Arithmetic(OPERATIONS[item.name], cells[0], cells[1]))

    def element(self, entries: list[FlatVar], index: FlatVar) -> Cell:
        root = index.root()
        is_shifted = index.scale == 1 and not root.is_fixed()
        place, shift = (self.cell(root), index.offset) if is_shifted else (self.cell(index), 0)
        self.evaluator.store.spend(5 * len(entries))
        if all(x.is_fixed() for x in entries):
            return self.add(Lookup([x.least() for x in entries], place, shift))
        return self.add(Element(self.cells(entries), place, shift))

    # Constraints

    def require(self, item: Item) -> None:
        result, condition = item.result(), item.condition
        if result is not None and result.is_fixed():
            self.restrict(self.result_of(item), result.least(), result.least())
        elif result is not None:
            self.restrict(self.sum(self.add_to(term(self.result_of(item)), -1, result)), 0, 0)
        elif condition is not None and item.is_reified:
            self.restrict(self.sum(self.add_to(self.truth(item), -1, condition)), 0, 0)
        elif isinstance(item, AnyOf):
            self.restrict(self.sum(self.gap(item)), -LARGEST, 0)
        elif isinstance(item, Linear) and item.relation != Relation.NE:
            self.require_sum(self.gap(item), item.relation == Relation.EQ, condition)
        elif isinstance(item, Linear) and condition is None:
            self.restrict(self.sum(self.gap(item), Shape.IS_ZERO), 0, 0)
        else:
            violation = self.when(condition, self.violation(item))
            is_new = isinstance(item, Call | Opaque) and len(violation.cells) == 1
            self.restrict(violation.cells[0] if is_new else self.sum(violation), 0, 0)

    def require_sum(self, gap: Form, is_equation: bool, condition: FlatVar | None) -> None:
        if condition is None:
            self.restrict(self.sum(gap), 0 if is_equation else -LARGEST, 0)
        elif len(gap.cells) <= LONGEST_GUARDED and all(v == ANY_VALUE for v in gap.values):
            gap.bounds()
            guard = self.cell(condition)
            guarded = Guarded(gap.cells, gap.weights, gap.constant, is_equation, guard)
            self.restrict(self.add(guarded), 0, 0)
        else:
            miss = self.sum(gap, Shape.MAGNITUDE if is_equation else Shape.POSITIVE_PART)
            self.restrict(self.add(Product(self.cell(condition), miss)), 0, 0)

    def gap(self, item: Item) -> Form:
        """A sum less its total, or 1 less the true literals of a clause."""
        if isinstance(item, Linear):
            form = Form(-item.total)
            for place, x in enumerate(item.variables):
                self.add_to(form, item.weights[place], x)
            return form
        form = Form(1)
        for x in item.variables:
            self.add_to(form, -1, x)
        return form

    def truth(self, item: Item) -> Form:
        """1 if the item holds, whatever its condition, and else 0."""
        if isinstance(item, Linear) and item.relation != Relation.LE:
            if len(item.variables) == 1 and not item.total % item.weights[0]:
                is_equal = self.equals(item.variables[0], item.total // item.weights[0])
            else:
                is_equal = term(self.sum(self.gap(item), Shape.IS_ZERO))
            return is_equal if item.relation == Relation.EQ else Form(1).add(-1, is_equal)
        if isinstance(item, Linear | AnyOf):
            return Form(1).add_term(-1, self.sum(self.gap(item), Shape.IS_POSITIVE))
        return Form(1).add(-1, self.capped(self.violation(item)))

    def violation(self, item: Item) -> Form:
        """0 if the item holds, whatever its condition, and else how far it is from that."""
        if isinstance(item, Call):
            return term(item.kind.violation(self, item.variables, *item.data))
        if isinstance(item, Opaque):
            test = self.test_of(item.payload)
            if test is None:
                return Form()
            return term(self.check(item.variables, among(item.variables, test)))
        if isinstance(item, Within):
            intervals = item.clipped()
            x = self.cell(item.variables[0])
            return term(self.add(Distance(x, intervals))) if intervals else Form(1)
        if isinstance(item, Linear) and item.relation == Relation.NE:
            return Form(1).add(-1, self.truth(item))
        gap = self.gap(item)
        if gap.bounds()[0] >= 0:
            return gap
        is_equation = isinstance(item, Linear) and item.relation == Relation.EQ
        return term(self.sum(gap, Shape.MAGNITUDE if is_equation else Shape.POSITIVE_PART))

    def when(self, condition: FlatVar | None, violation: Form) -> Form:
        if condition is None:
            return violation
        return term(self.add(Product(self.cell(condition), self.plain(violation))))

    def capped(self, violation: Form) -> Form:
        """1 if it is positive, and else 0."""
        if violation.bounds()[1] <= 1:
            return violation
        return term(self.sum(violation, Shape.IS_POSITIVE))


def term(cell: Cell) -> Form:
    return Form().add_term(1, cell)


def has_term(item: Item, root: FlatVar) -> bool:
    return isinstance(item, Linear) and root in item.variables


def has_only_members(item: Item) -> bool:
    """Whether it is a look-up of constants that its result can all take."""
    if not isinstance(item, Function) or item.name != "element":
        return False
    return all(x.is_fixed() and item.variables[-1].contains(x.least()) for x in item.variables[:-2])


def membership(domain: Domain) -> Test:
    return lambda values: values[0] in domain


def among(xs: list[FlatVar], test: Test) -> Test:
    """A user's test may only be asked about values that its variables have."""
    holed = [(place, x) for place, x in enumerate(xs) if x.root().values or x.root().lazy]
    if not holed:
        return test
    return lambda values: all(is_member(x, values[place]) for place, x in holed) and test(values)


def is_member(x: FlatVar, value: int) -> bool:
    lazy = x.root().lazy
    return x.contains(value) and (lazy is None or (value - x.offset) // x.scale in lazy)
