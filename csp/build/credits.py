"""Which rule each item of a flat program speaks for, so that hooks can be told true causes.

An item's `origin` is at first the rule that was being flattened. That misleads in two ways: other
rules share the auxiliary variables that it defines, and presolve mixes rules. Only origins are
changed here, so the search stays the same.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from csp._override import override
from csp.build.ranges import is_within_range
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.flat.flat_var import FlatVar
from csp.flat.items import Item, Linear
from csp.lowering import DEFINITION, PRESOLVED


class CreditingFlattener(Flattener):
    """Credits the items that define an expression's value, or a constraint's truth, to no rule."""

    is_defining = False

    @override
    def integer(self, expression: Expression) -> FlatVar:
        with self._defining():
            return super().integer(expression)

    @override
    def literal(self, constraint: Constraint) -> FlatVar:
        with self._defining():
            return super().literal(constraint)

    @contextmanager
    def _defining(self) -> Iterator[None]:
        first, is_inner = len(self.program.items), self.is_defining
        self.is_defining = True
        yield
        self.is_defining = is_inner
        for item in () if is_inner else self.program.items[first:]:
            item.origin = DEFINITION

    @override
    def conditions_for_hooks(self) -> Iterator[tuple[Constraint, FlatVar]]:
        for expression, literal in self.known.items():
            if isinstance(expression, Constraint) and not literal.is_fixed():
                yield expression, literal

    @override
    @contextmanager
    def noting_rewrites(self, presolves: bool) -> Iterator[None]:
        """Around presolve: afterwards, whatever it has changed is marked as `PRESOLVED`. Even if it
        is switched off, some of its passes run to bring a program within range."""
        self.is_presolved = presolves or not is_within_range(self.program)
        if not self.is_presolved:
            yield
            return
        program, was_infeasible = self.program, self.program.is_infeasible
        before = {item: self._content(item) for item in program.items}
        yield
        items = program.items + program.atoms
        rewritten = {item for item in items if before.get(item) != self._content(item)}
        # Lowering may write the definition of a Boolean into each item that uses the Boolean.
        redefined = {item.condition.root() for item in rewritten if item.condition is not None}
        for item in items:
            if item in rewritten or any(x.root() in redefined for x in _variables(item)):
                item.origin += PRESOLVED
        for x in self.decisions:
            x.origin += PRESOLVED * (x.parent is not None)
        if program.is_infeasible and not was_infeasible:
            program.culprit += PRESOLVED
            self.decisions = []  # presolve stopped half-way, perhaps at values that they never had
            self.declare()

    def _content(self, item: Item) -> list[object]:
        """What an item says. The domains of the model's variables are left out: hooks see those."""
        content: list[object] = [item.is_reified, getattr(item, "data", None)]
        content += getattr(item, "intervals", ())
        variables = _variables(item)
        if isinstance(item, Linear):
            plain = Linear(item.weights, item.variables, item.relation, item.total)
            plain.normalise()
            content += [plain.weights, plain.relation, plain.total]
            variables = plain.variables + variables[len(item.variables) :]
        for x in variables:
            root = x.root()
            content += [root, x.scale, x.offset]
            if root.index >= len(self.decisions):
                content += [root.low, root.high, root.values, root.is_decision]
        return content


def _variables(item: Item) -> list[FlatVar]:
    return item.variables if item.condition is None else [*item.variables, item.condition]
