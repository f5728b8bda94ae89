"""Posts comparisons, logic and functions, through the builder that the Python interface uses."""

from collections.abc import Callable
from typing import Final, final

from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.flatzinc.compiled.equations import Equations
from csp.flatzinc.compiled.program import ALL, ANY, Call, Comparison, Item, Logic, Program
from csp.flatzinc.compiled.terms import Terms
from csp.flatzinc.compiled.variables import Variable
from csp.model.linear import Linear
from csp.propagators.extremum import Extremum
from csp.propagators.lookup import ConstantElement, Element
from csp.propagators.nonlinear import (
    Arithmetic,
    Exponentiate,
    Magnitude,
    Multiply,
    Operation,
    Remainder,
    TruncatedDivide,
    TruncatedPower,
)
from csp.propagators.shifted import Shifted

OPERATIONS: Final[dict[str, Operation]] = {
    "abs": Magnitude(),
    "times": Multiply(),
    "div": TruncatedDivide(),
    "mod": Remainder(),
    "pow": TruncatedPower(),
}
SUBJECT: Final = "this constraint"


@final
class Lowering:
    def __init__(self, program: Program, terms: Terms, post_global: Callable[[Call], None]) -> None:
        self.program: Final = program
        self.terms: Final = terms
        self.builder: Final = terms.builder
        self.post_global: Final = post_global
        self.equations: Final = Equations(terms.store)

    def post_all(self) -> None:
        for item in self.program.items:
            self.terms.store.spend(100)
            try:
                self.post(item)
            except ModelError as error:
                raise self.program.source.error(item.position, str(error)) from None

    def post(self, item: Item) -> None:
        if isinstance(item, Call):
            self.call(item)
            return
        control = self.terms.true if item.control is None else self.terms.atom(item.control)
        if isinstance(item, Comparison):
            self.comparison(item, control)
        elif isinstance(item, Logic):
            self.logic(item, control)

    # Comparisons

    def comparison(self, item: Comparison, control: Atom) -> None:
        form = self.terms.linear(item.weights, item.terms, -item.total)
        if item.control is None and item.relation == Relation.EQ:
            self.incline(item, form)
            table = self.equations.tabulated(form) if item.strength == "domain" else None
            if table is not None:
                self.builder.post(table)
                return
        self.compare(form, item.relation, control)
        if item.is_reified and item.relation == Relation.LE:
            opposite = Linear({}, 1)
            opposite.add(form, -1)
            self.compare(opposite, Relation.LE, ~control)
        elif item.is_reified:
            self.compare(form, item.relation ^ 1, ~control)

    def compare(self, form: Linear, relation: int, condition: Atom) -> None:
        if not condition.is_false():
            part = form.compared_with_zero(relation, self.builder, SUBJECT)
            self.builder.post(part, None if condition.is_true() else condition)

    def incline(self, item: Comparison, form: Linear) -> None:
        """Have the default search try the terms of the objective at their cheaper ends."""
        objective = self.program.objective
        if objective is not None and objective in item.terms:
            cost = self.terms.shifted(objective).var
            direction = -self.program.sign * form.weights.get(cost, 0)
            for x, weight in form.weights.items():
                x.phase = x.max if weight * direction < 0 else x.min

    # Logic

    def logic(self, item: Logic, control: Atom) -> None:
        atoms = [self.terms.atom(each) for each in item.positive]
        for each in item.negative:
            atoms.append(self.terms.compared(each, Relation.LE, 0))
        if item.quantity == ANY:
            self.builder.add_clause(atoms if control.is_true() else [~control, *atoms])
            if item.is_reified:
                self.imply_each(~control, [~atom for atom in atoms])
        elif item.quantity == ALL:
            self.imply_each(control, atoms)
            if item.is_reified:
                self.builder.add_clause([control] + [~atom for atom in atoms])
        else:
            last = atoms.pop() if atoms else self.terms.false
            rest = self.parity(atoms)
            self.differ(control, rest, last)
            if item.is_reified:
                self.differ(~control, rest, ~last)

    def imply_each(self, condition: Atom, atoms: list[Atom]) -> None:
        if not condition.is_false():
            for atom in atoms:
                self.builder.add_clause([~condition, atom])

    def differ(self, condition: Atom, a: Atom, b: Atom) -> None:
        self.builder.add_clause([~condition, a, b])
        self.builder.add_clause([~condition, ~a, ~b])

    def parity(self, atoms: list[Atom]) -> Atom:
        """An atom that is true exactly when an odd number of these are."""
        is_odd = atoms[0] if atoms else self.terms.false
        for atom in atoms[1:]:
            before, is_odd = is_odd, self.builder.new_literal()
            self.differ(is_odd, before, atom)
            self.differ(~is_odd, before, ~atom)
        return is_odd

    # Functions

    def call(self, item: Call) -> None:
        name, given = item.name, item.arguments
        if name == "element":
            self.element(given[0], given[1], given[2])
        elif name == "max" or name == "min":
            self.extremum(given[0], given[1], 1 if name == "max" else -1)
        elif name == "times" and (given[0].is_fixed() or given[1].is_fixed()):
            factor, x = given[:2] if given[0].is_fixed() else given[1::-1]
            self.equal(factor.least(), x, given[2])
        elif name in OPERATIONS:
            self.arithmetic(name, given[0], given[1], given[2])
        else:
            self.post_global(item)

    def equal(self, factor: int, x: Variable, y: Variable) -> None:
        self.compare(self.terms.linear([factor, -1], [x, y], 0), Relation.EQ, self.terms.true)

    def arithmetic(self, name: str, left: Variable, right: Variable, result: Variable) -> None:
        terms, operation = self.terms, OPERATIONS[name]
        x, y = terms.var(left), terms.var(right)
        if name == "div" or name == "mod":
            self.builder.add_clause([Atom(y, Relation.NE, 0)])
        elif name == "pow":
            self.builder.add_clause([Atom(x, Relation.NE, 0), Atom(y, Relation.GE, 0)])
        elif name == "abs":
            y = self.builder.constant(0)
        elif x is y:
            operation, y = Exponentiate(), self.builder.constant(2)
        self.builder.post(Arithmetic(operation, x, y, terms.var(result)))

    def extremum(self, members: list[Variable], result: Variable, sign: int) -> None:
        if not members:
            raise ModelError(f"an empty array has no {'maximum' if sign > 0 else 'minimum'}")
        xs = [self.terms.var(member) for member in members]
        self.builder.post(Extremum(xs, self.terms.var(result), sign))

    def element(self, index: Variable, entries: list[Variable], result: Variable) -> None:
        terms = self.terms
        if index.is_fixed():
            if 1 <= index.least() <= len(entries):
                self.equal(1, entries[index.least() - 1], result)
            else:
                self.builder.add_clause([])
            return
        view = terms.shifted(index)
        place = Shifted(view.var, view.offset - 1)
        if not all(entry.is_fixed() for entry in entries):
            xs = [terms.var(entry) for entry in entries]
            self.builder.post(Element(xs, place, terms.var(result)))
            return
        z = terms.shifted(result)
        offset: int = z.offset
        values = [entry.least() - offset for entry in entries]
        if z.var is not place.var:
            self.builder.post(ConstantElement(values, place, z.var, not result.root().is_needed))
            return
        for value in z.var.values():
            if values[value + place.offset] != value:
                self.builder.add_clause([Atom(z.var, Relation.NE, value)])
