"""A program's variables in one store: as engine variables, atoms or parts of a sum."""

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.flatzinc.compiled.program import Program
from csp.flatzinc.compiled.variables import Variable
from csp.model.linear import Linear
from csp.propagators.shifted import Shifted

if TYPE_CHECKING:
    from csp.model.builder import Builder


@final
class Terms:
    """Decisions are the builder's declared variables. A helper is made when it is first used."""

    def __init__(self, program: Program, builder: "Builder") -> None:
        self.builder: Final = builder
        self.store: Final = builder.store
        self.true: Final = builder.truth(True)
        self.false: Final = builder.truth(False)
        self.vars: Final[list[IntVar | None]] = [None] * len(program.roots)
        self.atoms: Final[list[Atom | None]] = [None] * len(program.roots)
        self.copies: Final[dict[tuple[IntVar, int], IntVar]] = {}
        for root, x in zip(program.decisions, builder.declared, strict=True):
            self.vars[root.index] = x
        for each in program.definitions:
            self.atoms[each.root.index] = self.compared(each.subject, each.relation, each.value)

    def shifted(self, variable: Variable) -> Shifted:
        root = variable.root()
        if root.is_fixed():
            return Shifted(self.builder.constant(variable.least()), 0)
        atom = self.atoms[root.index]
        if atom is not None:
            return Shifted(self.builder.indicator(atom), variable.least())
        return Shifted(self.own_var(root), variable.offset)

    def own_var(self, root: Variable) -> IntVar:
        x = self.vars[root.index]
        if x is None:
            if root.values is None:
                x = self.store.new_var(root.low, root.high)
            else:
                x = self.store.new_listed_var(root.values)
            self.vars[root.index] = x
        return x

    def var(self, variable: Variable) -> IntVar:
        """For the propagators that take no offset."""
        view = self.shifted(variable)
        if not view.offset:
            return view.var
        offset: int = view.offset
        if (view.var, offset) not in self.copies:
            copy = Linear({view.var: 1}, offset).as_var(self.builder, variable.name)
            self.copies[view.var, offset] = copy
        return self.copies[view.var, offset]

    def linear(self, weights: list[int], variables: list[Variable], constant: int) -> Linear:
        form = Linear({}, constant)
        atoms: list[tuple[int, Atom]] = []
        for place in range(len(variables)):
            weight, variable = weights[place], variables[place]
            root = variable.root()
            atom = None if root.is_fixed() else self.atoms[root.index]
            if root.is_fixed() or atom is not None:
                form.constant += weight * variable.least()
                if atom is not None:
                    atoms.append((weight, atom))
            else:
                form.constant += weight * variable.offset
                form.add_term(weight, self.own_var(root))
        if atoms:
            form.add_atoms(atoms, self.builder)
        return form

    def atom(self, boolean: Variable) -> Atom:
        return self.compared(boolean, Relation.GE, 1)

    def compared(self, variable: Variable, relation: i64, value: int) -> Atom:
        root = variable.root()
        value -= variable.offset
        if root.high - root.low > 1:
            return Atom(self.own_var(root), relation, value)
        at_high = relates(root.high, relation, value)
        if at_high == relates(root.low, relation, value):
            return self.true if at_high else self.false
        is_high = self.atoms[root.index]
        if is_high is None:
            is_high = Atom(self.own_var(root), Relation.GE, root.high)
        return is_high if at_high else ~is_high


def relates(left: int, relation: i64, right: int) -> bool:
    if relation == Relation.LE:
        return left <= right
    if relation == Relation.GE:
        return left >= right
    return (left == right) == (relation == Relation.EQ)
