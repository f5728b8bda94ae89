"""Chooses the propagators for each item of a flat program."""

from collections.abc import Callable
from typing import Any, Final, final

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.shifted import Shifted
from csp.engine.structure import Parameters
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Call, Function, Item, Linear, Opaque, Within
from csp.flat.program import Program
from csp.lowering.atoms import find_atoms
from csp.lowering.chains import links_to_damp
from csp.lowering.encoder import Encoder
from csp.lowering.equations import Equations
from csp.lowering.form import Form
from csp.lowering.matrices import matrix_element, take_matrix_indexes
from csp.lowering.operations import post_lookup, post_operation
from csp.lowering.terms import Terms, check_size
from csp.propagators.binary import Equal
from csp.propagators.element import ConstantElement, Element
from csp.propagators.extremum import Extremum
from csp.propagators.intervals import InIntervals


@final
class Lowering:
    """Consumes the program's items as it posts them, so that a large one is never held twice."""

    def __init__(self, program: Program, encoder: Encoder) -> None:
        self.program: Final = program
        self.encoder: Final = encoder
        self.terms: Final = Terms(program, encoder)
        self.equations: Final = Equations(encoder.store)
        self.matrix_indexes: dict[FlatVar, Linear] = {}
        self.decisions: list[FlatVar] = []
        self.declared: list[IntVar] = []
        self.structure: Final = encoder.structure

    def declare(self, decisions: list[FlatVar]) -> list[IntVar]:
        """Make the engine's variables for the decisions, before any auxiliary one."""
        self.decisions, self.declared = decisions, self.terms.declare(decisions)
        for place, x in enumerate(decisions):
            root = x.root()
            if not root.is_fixed() and not root.mark:
                root.mark = 1
                self.structure.decisions.append(self.declared[place])
        for x in decisions:
            x.root().mark = 0
        return self.declared

    def post_all(self, post_opaque: Callable[[Any, Terms, Atom | None], None]) -> None:
        program, terms, encoder = self.program, self.terms, self.encoder
        if program.is_infeasible:
            encoder.origin = program.culprit
            encoder.add_clause([])
            if program.objectives:
                self.structure.objective = encoder.constant(0)
            return
        for x in program.variables:
            check_size(x)
        find_atoms(program)
        for definition in program.atoms:
            encoder.store.spend(20)
            terms.define_atom(definition)
        terms.link_views(self.decisions, self.declared)
        self.matrix_indexes = take_matrix_indexes(program)
        damped = links_to_damp(program.items)
        items, program.items, program.atoms = program.items[::-1], [], []
        while items:
            item = items.pop()
            encoder.origin = item.origin
            encoder.store.spend(100 + 10 * len(item.variables))
            if isinstance(item, Opaque):
                post_opaque(item.payload, terms, self.condition(item))
            else:
                self.post(item)
        for link in damped:
            if (made := terms.existing(link)) is not None:
                encoder.store.damp(made)
        for description in program.descriptions:
            self.post(description)
        if program.objectives:
            self.set_objective(program.objectives[0])
        self.structure.part_costs.extend(terms.vars(program.part_costs))
        if program.parameters:
            own, others = self.roots(program.parameters), self.roots(program.parameters_follow)
            self.structure.add(Parameters(own, others))

    def roots(self, xs: list[FlatVar]) -> list[IntVar]:
        return [self.terms.root_var(x.root()) for x in xs if not x.is_fixed()]

    def condition(self, item: Item) -> Atom | None:
        return None if item.condition is None else self.terms.atom(item.condition)

    def post(self, item: Item) -> None:
        if isinstance(item, Linear):
            self.linear(item)
        elif isinstance(item, AnyOf):
            self.clause(item)
        elif isinstance(item, Within):
            self.within(item)
        elif isinstance(item, Function):
            self.function(item.name, item.variables)
        elif isinstance(item, Call):
            condition = self.condition(item)
            for part in item.kind.lower(self.terms, item.variables, *item.data):
                self.encoder.post(part, condition)

    def clause(self, item: AnyOf) -> None:
        atoms = [self.terms.atom(literal) for literal in item.variables]
        condition = self.condition(item)
        self.encoder.post(atoms, condition)
        if condition is not None:
            for atom in atoms:
                self.encoder.add_clause([condition, ~atom])

    def within(self, item: Within) -> None:
        x, condition = self.terms.shifted(item.variables[0]), self.condition(item)
        offset: int = x.offset
        for side in range(2 if item.is_reified else 1):
            if side and condition is not None:
                item = Within(item.variables[0], item.intervals)  # local search reads the original
                item.negate()
                condition = ~condition
            intervals = [(low - offset, high - offset) for low, high in item.clipped()]
            self.encoder.post(InIntervals(x.var, intervals), condition)

    # Sums

    def linear(self, item: Linear) -> None:
        item.normalise()
        condition, xs = self.condition(item), item.variables
        if len(xs) <= 2 and all(x.is_zero_one() for x in xs):
            self.truth_table(item, condition)
            return
        is_equation = condition is None and item.relation == Relation.EQ
        objective = self.objective_in(item) if is_equation else None
        form = self.terms.form(item, objective is None)
        if objective is not None:
            self.set_objective_phases(form, objective)
        table = self.equations.tabulated(form) if is_equation and item.wants_holes else None
        if table is not None:
            self.encoder.post(table)
        elif condition is not None and item.is_reified:
            form.reified(item.relation, condition)
        else:
            form.enforce(item.relation, condition)

    def truth_table(self, item: Linear, condition: Atom | None) -> None:
        """State a sum of up to two Booleans as clauses. Bit k of a case is Boolean k's value."""
        atoms = [self.terms.atom(x) for x in item.variables]
        totals = [0]
        for weight in item.weights:
            totals += [total + weight for total in totals]
        self.rule_out([not item.accepts(total) for total in totals], atoms, condition)
        if condition is not None and item.is_reified:
            self.rule_out([item.accepts(total) for total in totals], atoms, ~condition)

    def rule_out(self, is_banned: list[bool], atoms: list[Atom], condition: Atom | None) -> None:
        """Post a clause for each banned case, without an atom whose other value is banned too."""
        for case in range(len(is_banned)):
            if is_banned[case]:
                spare = [place for place in range(len(atoms)) if is_banned[case ^ (1 << place)]]
                for left_out in spare or [-1]:
                    if left_out < 0 or not case >> left_out & 1:  # else it is a repeat
                        clause = [
                            ~a if case >> k & 1 else a for k, a in enumerate(atoms) if k != left_out
                        ]
                        self.encoder.post(clause, condition)

    # The objective

    def objective_in(self, item: Linear) -> FlatVar | None:
        for objective in self.program.objectives:
            if objective.root() in item.variables:
                return objective
        return None

    def set_objective_phases(self, form: Form, objective: FlatVar) -> None:
        """Have the default search try the terms of the objective at their cheaper ends."""
        cost = self.terms.root_var(objective.root())
        direction = -objective.scale * form.weights.get(cost, 0)
        for x, weight in form.weights.items():
            x.phase = x.max if weight * direction < 0 else x.min
            self.structure.objective_terms.append(x)

    def set_objective(self, objective: FlatVar) -> None:
        self.encoder.origin = objective.origin
        self.structure.objective = self.terms.var(objective)
        if not objective.is_fixed():
            x = self.terms.root_var(objective.root())
            x.phase = x.min if objective.scale > 0 else x.max
            self.structure.objective_terms.append(x)

    # Functions

    def function(self, name: str, xs: list[FlatVar]) -> None:
        terms = self.terms
        if name == "element":
            self.element(xs[:-2], xs[-2], xs[-1])
        elif name == "max" or name == "min":
            sign = 1 if name == "max" else -1
            self.encoder.post(Extremum(terms.shifts(xs[:-1]), terms.var(xs[-1]), sign))
        else:
            post_operation(terms, name, xs[0], xs[1], terms.var(xs[2]))

    def element(self, entries: list[FlatVar], index: FlatVar, result: FlatVar) -> None:
        terms, equation = self.terms, self.matrix_indexes.get(index.root())
        if equation is not None:
            self.encoder.post(matrix_element(terms, equation, entries, index, terms.var(result)))
            return
        place = self.inside(terms.shifted(index), len(entries))
        if all(entry.is_fixed() for entry in entries):
            z = terms.shifted(result)
            if z.var is not place.var and z.var.size() <= len(entries):
                offset: int = z.offset
                for entry in entries:
                    check_size(entry)
                values = [entry.least() - offset for entry in entries]
                is_auxiliary = not result.root().is_visible
                post_lookup(self.encoder, ConstantElement(values, place, z.var, is_auxiliary))
                return
        self.encoder.post(Element(terms.vars(entries), place, terms.var(result)))

    def inside(self, index: Shifted, length: int) -> Shifted:
        """The index, or the nearer end of the array where it lies outside."""
        x, offset = index.var, index.offset
        if index.max() < 0 or index.min() >= length:
            return Shifted(self.encoder.constant(0 if index.max() < 0 else length - 1), 0)
        if index.min() < 0:
            x = self.clamped(x, -offset, 1)
        if index.max() >= length:
            x = self.clamped(x, length - 1 - offset, -1)
        return Shifted(x, offset)

    def clamped(self, x: IntVar, limit: int, sign: int) -> IntVar:
        """The larger of `x` and the limit if `sign` is 1, or else the smaller."""
        encoder = self.encoder
        copy = encoder.store.new_var(limit if sign > 0 else x.min, x.max if sign > 0 else limit)
        encoder.post(Extremum([Shifted(x, 0), Shifted(encoder.constant(limit), 0)], copy, sign))
        is_inside = Atom(x, Relation.GE if sign > 0 else Relation.LE, limit)
        encoder.post(Equal(copy, x, 0), is_inside)  # unlike `Extremum`, this passes holes on
        return copy
