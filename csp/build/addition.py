"""Adds an expression or a constraint to a store that has already been built."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from csp._override import override
from csp.engine.atom import Atom
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener, Role
from csp.expressions.variables import MOST_TABULATED, Var
from csp.flat.flat_var import FlatVar
from csp.lowering.lower import Lowering
from csp.lowering.ranges import TooLarge
from csp.lowering.terms import Terms

if TYPE_CHECKING:
    from csp.build.built import Built

Made = TypeVar("Made")


class Addition(Flattener):
    """A small flat program on top of a store, which sees the domains as the store now has them."""

    def __init__(self, built: Built, subject: Expression) -> None:
        super().__init__(built.codes, built.store.clock)
        self.built, self.subject = built, subject
        self.program.origin = built.encoder.origin
        self.imports: dict[IntVar, FlatVar] = {}
        self.conditions: dict[FlatVar, Atom] = {}

    @override
    def variable(self, variable: Var) -> FlatVar:
        return self.imported(self.built.var(variable))

    @override
    def integer(self, expression: Expression) -> FlatVar:
        made = self.built.lowered.get(expression)
        return super().integer(expression) if made is None else self.imported(made)

    @override
    def imported(self, x: IntVar) -> FlatVar:
        if x not in self.imports:
            has_holes = x.size() <= min(x.max - x.min, MOST_TABULATED)
            flat = self.listed(x.values()) if has_holes else self.program.new_var(x.min, x.max)
            flat.is_visible, flat.has_labels = True, x.max > INTEGER_LIMIT
            self.imports[x] = flat
        return self.imports[x]

    @override
    def defer(self, constraint: Constraint, role: Role, condition: FlatVar | None) -> None:
        """Post a user's constraint at once: there is no presolve here for it to wait for."""
        built, atom = self.built, None
        if condition is not None and not condition.least():
            atom = built.encoder.new_literal() if condition.most() else built.encoder.truth(False)
            self.program.add_equal(condition, self.imported(atom.var))
        built.post_user_constraint(constraint, role, atom)

    def condition(self, atom: Atom | None) -> FlatVar | None:
        if atom is None or atom.is_true():
            return None
        literal = self.program.new_var(0, 1)
        literal.is_atom = True
        self.conditions[literal] = atom
        return literal

    def lower(self, convert: Callable[[Terms, FlatVar], Made], result: FlatVar) -> Made:
        """Post it all, and give what stands for `result` in the engine."""
        lowering = Lowering(self.program, self.built.encoder)
        for x, flat in self.imports.items():
            lowering.terms.bind(flat, x)
        for literal, atom in self.conditions.items():
            lowering.terms.bind_atom(literal, atom)
        try:
            lowering.post_all(self.built.post_deferred)
            made = convert(lowering.terms, result)
        except TooLarge as error:
            raise error.about(self.name_of(error.variable, self.subject)) from None
        self.built.remember(self, lowering.terms)
        return made
