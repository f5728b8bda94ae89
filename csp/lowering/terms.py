"""A flat program's variables in one store: as engine variables, atoms or parts of a sum."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom, Relation, satisfies
from csp.engine.domain import Domain
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.shifted import Shifted
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear, runs_of
from csp.flat.program import Program
from csp.lowering import DEFINITION
from csp.lowering.encoder import Encoder
from csp.lowering.form import Form
from csp.lowering.ranges import TooLarge
from csp.propagators.intervals import InIntervals

MOST_STRIDED: Final = 1024  # the copy of a view such as 2 * x has its holes up to this span


@final
class Terms:
    """Translates flat variables. An auxiliary one gets its engine variable when first used."""

    def __init__(self, program: Program, encoder: Encoder) -> None:
        self.program: Final = program
        self.encoder: Final = encoder
        self.store: Final = encoder.store
        self.own: Final[list[IntVar | None]] = [None] * len(program.variables)  # by root
        self.atoms: Final[list[Atom | None]] = [None] * len(program.variables)  # by Boolean root
        self.copies: Final[dict[tuple[int, int, int], IntVar]] = {}  # by root, scale and offset
        self.empty: Final[list[int]] = []  # the places of decisions whose `Domain` has no member

    def bind(self, root: FlatVar, x: IntVar) -> None:
        self.own[root.index] = x

    def bind_atom(self, boolean: FlatVar, atom: Atom) -> None:
        self.atoms[boolean.index] = atom

    def declare(self, decisions: list[FlatVar]) -> list[IntVar]:
        """An engine variable for each decision, even a fixed one or a view, to read its value."""
        declared: list[IntVar] = []
        for place, x in enumerate(decisions):
            self.store.spend(10)
            declared.append(self.fresh(x) if x.lazy is None else self.lazy(x, x.lazy, place))
            if x.parent is None:
                self.bind(x, declared[place])
        return declared

    def link_views(self, decisions: list[FlatVar], declared: list[IntVar]) -> None:
        for place, x in enumerate(decisions):
            if x.parent is not None and not x.is_fixed():
                self.encoder.origin = x.origin
                self.link(x, declared[place])

    def define_atom(self, definition: Linear) -> None:
        literal = definition.condition
        assert literal is not None
        atom = self.form(definition).literal(definition.relation)
        self.bind_atom(literal.root(), atom if literal.scale > 0 else ~atom)

    def fresh(self, x: FlatVar) -> IntVar:
        """A new engine variable with the same values."""
        check_size(x)
        low, high = x.least(), x.most()
        is_strided = abs(x.scale) > 1 and high - low <= MOST_STRIDED
        if x.root().values is None and not is_strided:
            return self.store.new_var(low, high)
        return self.store.new_listed_var(x.members())

    def lazy(self, x: FlatVar, domain: Domain, place: int) -> IntVar:
        made = self.store.new_lazy_var(domain)
        if made is None:
            self.empty.append(place)
            self.encoder.add_clause([])
            return self.store.new_var(0, 0)
        if not self.store.clamp(made, x.least(), x.most()):
            self.encoder.add_clause([])
        elif x.root().values is not None:
            self.encoder.post(InIntervals(made, runs_of(x.members())))
        return made

    def link(self, view: FlatVar, copy: IntVar) -> None:
        root = view.root()
        if (
            view.scale == 1
            and not view.offset
            and self.own[root.index] is None
            and not root.is_atom
        ):
            self.bind(root, copy)
            return
        self.copies[root.index, view.scale, view.offset] = copy
        if root.is_zero_one() and abs(view.scale) == 1:
            is_high = self.compared(view, Relation.GE, view.most())
            self.encoder.equate(is_high, Atom(copy, Relation.GE, view.most()))
        else:
            form = Form(self.encoder, view.offset)
            form.add_term(view.scale, self.var(root))
            form.add_term(-1, copy)
            form.enforce(Relation.EQ, None)

    def root_var(self, root: FlatVar) -> IntVar:
        x = self.own[root.index]
        if x is None:
            atom = self.atoms[root.index]
            if atom is not None:
                return self.encoder.indicator(atom)
            x = self.own[root.index] = self.fresh(root)
        return x

    def var(self, x: FlatVar) -> IntVar:
        """The engine variable with the value of `x`. A view gets a linked copy of its root."""
        root = x.root()
        if root.is_fixed():
            check_size(x)
            return self.encoder.constant(x.least())
        if x.scale == 1 and not x.offset:
            return self.root_var(root)
        copy = self.copies.get((root.index, x.scale, x.offset))
        if copy is None:
            copy = self.fresh(x)
            origin, self.encoder.origin = self.encoder.origin, DEFINITION
            self.link(x, copy)
            self.encoder.origin = origin
        return copy

    def vars(self, xs: list[FlatVar]) -> list[IntVar]:
        return [self.var(x) for x in xs]

    def existing(self, x: FlatVar) -> IntVar | None:
        """The engine variable that has the value of `x`, if one was made or it is fixed."""
        root = x.root()
        if root.is_relaxed:
            return None
        if root.is_fixed():
            return self.var(x) if abs(x.least()) <= INTEGER_LIMIT else None
        if x.scale != 1 or x.offset:
            return self.copies.get((root.index, x.scale, x.offset))
        return self.own[root.index]

    def shifted(self, x: FlatVar) -> Shifted:
        root = x.root()
        is_integer = x.least() >= -INTEGER_LIMIT and x.most() <= INTEGER_LIMIT
        if root.is_fixed() or x.scale != 1 or not is_integer:
            return Shifted(self.var(x), 0)
        return Shifted(self.root_var(root), x.offset)

    def shifts(self, xs: list[FlatVar]) -> list[Shifted]:
        return [self.shifted(x) for x in xs]

    def form(self, item: Linear, groups_atoms: bool = True) -> Form:
        """The item's sum minus its total, over engine variables."""
        item.normalise()
        form = Form(self.encoder, -item.total)
        weights: list[int] = []
        atoms: list[Atom] = []
        for place, root in enumerate(item.variables):
            atom = self.atoms[root.index]
            if atom is None:
                form.add_term(item.weights[place], self.root_var(root))
            elif groups_atoms:
                weights.append(item.weights[place])
                atoms.append(atom)
            else:
                form.add_atom(item.weights[place], atom)
        if atoms:
            form.add_atoms(weights, atoms)
        return form

    def atom(self, literal: FlatVar) -> Atom:
        return self.compared(literal, Relation.GE, 1)

    def compared(self, x: FlatVar, relation: i64, value: int) -> Atom:
        """The atom `x relation value`. The value is one that the engine could hold."""
        root = x.root()
        if root.high - root.low > 1:
            view = self.shifted(x)
            return Atom(view.var, relation, value - view.offset)
        at_low = satisfies(x.least(), relation, value)
        if at_low == satisfies(x.most(), relation, value):
            return self.encoder.truth(at_low)
        is_high = self.atoms[root.index]
        if is_high is None:
            is_high = Atom(self.root_var(root), Relation.GE, root.high)
        return ~is_high if at_low == (x.scale > 0) else is_high


def check_size(x: FlatVar) -> None:
    most = x.most()
    if x.least() < -INTEGER_LIMIT or (most > INTEGER_LIMIT and not x.has_labels):
        raise TooLarge(x, x.origin)
    if most > 2 * INTEGER_LIMIT:
        raise TooLarge(x, x.origin)
