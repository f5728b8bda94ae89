"""The flat program, and the ways to add to it and to narrow it."""

from typing import Any, final

from mypy_extensions import i64, mypyc_attr

from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.images import image
from csp.flat.items import TRUE, UNDECIDED, AnyOf, Call, Function, Item, Linear
from csp.flat.linear_sum import LinearSum


@final
@mypyc_attr(serializable=True)
class Program:
    """Numbered variables, flat constraints and objectives. A *literal* is a Boolean variable, or
    the view of one that negates it."""

    def __init__(self) -> None:
        self.variables: list[FlatVar] = []
        self.items: list[Item] = []
        self.objectives: list[FlatVar] = []  # to minimise, the most important first
        self.atoms: list[Linear] = []  # such as `b <-> x <= 3`: the engine needs no variable for b
        # Calls that only describe what the items say. Presolve ignores them, and lowering asks
        # them last, when their variables have been made or are known to be gone.
        self.descriptions: list[Call] = []
        # The parameters of the general solution of its equations, which are the best variables to
        # branch on, and other variables whose values fix theirs.
        self.parameters: list[FlatVar] = []
        self.parameters_follow: list[FlatVar] = []
        self.part_costs: list[FlatVar] = []  # of the components that only the objective connects
        self.origin: i64 = -1  # the rule that is being worked on, which new items then come from
        self.is_infeasible = False
        self.culprit: i64 = -1  # the rule at which the program was found infeasible
        self.changes: i64 = 0  # how many presolve has made that may let a pass find more
        self.removals: i64 = 0  # how many items presolve has removed
        self.constants: dict[int, FlatVar] = {}
        self.negations: dict[FlatVar, FlatVar] = {}

    def outline(self) -> "Program":
        """A program that shares its variables and items, and outlasts its lowering."""
        other = Program()
        other.variables, other.items = self.variables, self.atoms + self.items
        other.objectives, other.descriptions = self.objectives, self.descriptions
        return other

    # Variables

    def new_var(self, low: int, high: int) -> FlatVar:
        low = min(max(low, -INFINITY), INFINITY - 1)
        x = FlatVar(len(self.variables), low, max(min(high, INFINITY), 1 - INFINITY))
        x.origin = self.origin
        self.variables.append(x)
        return x

    def new_like(self, pattern: FlatVar) -> FlatVar:
        x = self.new_var(pattern.low, pattern.high)
        x.values, x.lazy, x.has_labels = pattern.values, pattern.lazy, pattern.has_labels
        x.is_spared = pattern.is_spared
        return x

    def mark_internal(self, first: int) -> None:
        """Mark the variables from this index on."""
        for x in self.variables[first:]:
            x.is_internal = True

    def constant(self, value: int) -> FlatVar:
        known = self.constants.get(value)
        if known is None:
            known = self.constants[value] = FlatVar(-1, value, value)
        return known

    def view(self, x: FlatVar, scale: int, offset: int) -> FlatVar:
        """`scale * x + offset`, where `scale` is not 0."""
        if scale == 1 and offset == 0:
            return x
        view = FlatVar(-1, 0, 0)
        view.parent, view.scale, view.offset, view.origin = x, scale, offset, self.origin
        return view

    def negation(self, literal: FlatVar) -> FlatVar:
        root = literal.root()
        if root.low == root.high:
            return self.constant(1 - literal.least())
        if literal.scale < 0:
            return root
        known = self.negations.get(root)
        if known is None:
            known = self.negations[root] = self.view(root, -1, 1)
        return known

    def variable_for(self, terms: LinearSum) -> FlatVar:
        """A variable that equals a sum."""
        item = terms.compared_with_zero(Relation.EQ)
        if len(item.variables) == 1:
            return self.view(item.variables[0], item.weights[0], -item.total)
        low, negated_high = item.least(1), item.least(-1)
        result = self.new_var(
            -INFINITY if low is None else low - item.total,
            INFINITY if negated_high is None else -negated_high - item.total,
        )
        item.weights, item.variables = [*item.weights, -1], [*item.variables, result]
        self.add(item)
        return result

    # Constraints

    def add(self, item: Item, condition: FlatVar | None = None, is_reified: bool = False) -> None:
        item.condition, item.is_reified, item.origin = condition, is_reified, self.origin
        self.items.append(item)

    def add_clause(self, literals: list[FlatVar], condition: FlatVar | None = None) -> None:
        self.add(AnyOf(literals if condition is None else [self.negation(condition), *literals]))

    def add_within(self, x: FlatVar, low: int, high: int, condition: FlatVar | None) -> None:
        if x.least() < low:
            self.add(Linear([-1], [x], Relation.LE, -low), condition)
        if x.most() > high:
            self.add(Linear([1], [x], Relation.LE, high), condition)

    def add_call(
        self, kind: Any, variables: list[FlatVar], data: tuple[Any, ...], condition: FlatVar | None
    ) -> None:
        self.add(Call(kind, variables, data, False), condition)

    def add_function(self, name: str, operands: list[FlatVar], result: FlatVar) -> None:
        self.add(Function(name, [*operands, result]))
        if name == "element" and all(x.is_fixed() for x in operands[:-1]):
            self.keep(result, sorted({x.least() for x in operands[:-1]}))

    # Functions, each of which gives its result

    def function(self, name: str, operands: list[FlatVar]) -> FlatVar:
        low, high = image(name, operands, len(operands))
        result = self.new_var(low, high)
        result.has_labels = name == "element" and any(x.has_labels for x in operands)
        if not result.is_fixed():
            self.add_function(name, operands, result)
        return result

    def call(
        self, kind: Any, operands: list[FlatVar], data: tuple[Any, ...], low: int, high: int
    ) -> FlatVar:
        result = self.new_var(low, high)
        self.add(Call(kind, [*operands, result], data, True))
        return result

    def reified(self, item: Linear) -> FlatVar:
        """A literal that is true exactly when a comparison holds."""
        item.normalise()
        truth = item.truth()
        if truth != UNDECIDED:
            return self.constant(1 if truth == TRUE else 0)
        if len(item.variables) == 1 and item.variables[0].is_zero_one():
            x = item.variables[0]
            return x if item.accepts(item.weights[0]) else self.negation(x)
        literal = self.new_var(0, 1)
        self.add(item, literal, True)
        return literal

    def equality(self, x: FlatVar, y: FlatVar) -> FlatVar:
        return self.reified(Linear([1, -1], [x, y], Relation.EQ, 0))

    def any_of(self, literals: list[FlatVar]) -> FlatVar:
        if any(each.least() for each in literals):
            return self.constant(1)
        undecided = [each for each in literals if each.most()]
        if len(undecided) <= 1:
            return undecided[0] if undecided else self.constant(0)
        literal = self.new_var(0, 1)
        self.add(AnyOf(undecided), literal, True)
        return literal

    def all_of(self, literals: list[FlatVar]) -> FlatVar:
        return self.negation(self.any_of([self.negation(each) for each in literals]))

    def parity(self, literals: list[FlatVar]) -> FlatVar:
        """A literal that is true exactly when an odd number of these are."""
        is_odd = self.constant(0)
        for literal in literals:
            is_odd = self.reified(Linear([1, 1], [is_odd, literal], Relation.EQ, 1))
        return is_odd

    # Rewriting

    def fail(self) -> None:
        if not self.is_infeasible:
            self.is_infeasible, self.culprit = True, self.origin

    def narrow(self, x: FlatVar, low: int, high: int) -> None:
        if low > x.least() or high < x.most():
            self.changes += 1
            if not x.narrow(low, high):
                self.fail()

    def fix(self, x: FlatVar, value: int) -> None:
        self.narrow(x, value, value)

    def keep(self, x: FlatVar, ascending: list[int]) -> None:
        self.changes += 1
        if not x.keep(ascending):
            self.fail()

    def remove(self, item: Item) -> None:
        item.is_removed = True
        self.removals += 1

    def add_equal(self, x: FlatVar, y: FlatVar) -> None:
        """Presolve will make one of the two a view of the other."""
        self.add(Linear([1, -1], [x, y], Relation.EQ, 0))
        self.changes += 1

    def make_view(self, x: FlatVar, root: FlatVar, scale: int, offset: int) -> None:
        """Turn the root `x` into a view of another, which takes over its domain and its flags."""
        low, high, values = x.low, x.high, None if x.values is None else x.members()
        x.parent, x.scale, x.offset, x.origin = root, scale, offset, self.origin
        self.changes += 1
        self.narrow(x, low, high)
        if values is not None:
            self.keep(x, values)
        root.is_decision = root.is_decision or x.is_decision
        root.is_visible = root.is_visible or x.is_visible
        root.is_relaxed = root.is_relaxed or x.is_relaxed
        root.is_internal = root.is_internal and x.is_internal
        root.is_spared = root.is_spared or x.is_spared

    def drop_removed(self) -> None:
        self.items = [item for item in self.items if not item.is_removed]
