"""What one example is made of, and how it gets into a store."""

from csp._override import override
from csp.build.built import Built
from csp.build.checkers import Inference
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.store import Store
from csp.engine.trail import DECISION
from csp.expressions.constraint import BuiltIn, Constraint, Part, predicate
from csp.expressions.logic import Not, implies
from csp.expressions.values import ValueSet
from csp.expressions.variables import Var, variables_in

Choice = tuple[tuple[int, int, int], ...]  # atoms as (variable's place, relation, code)
UNDO: Choice = ()


class Case:
    """A constraint in one of its forms, the variables, and the seed of its search."""

    def __init__(self, constraint: Constraint, form: str, seed: int) -> None:
        self.constraint, self.form, self.seed = constraint, form, seed
        found = {x.index: x for x in variables_in(constraint)}
        size = max(found, default=-1) + 1
        self.condition = Var(ValueSet([False, True]), "condition", size)
        self.posted = constraint
        if form == "negated":
            self.posted = Not(constraint)
        elif form != "plain":
            found[size] = b = self.condition
            self.posted = implies(b, constraint) if form == "conditional" else b == constraint
        self.variables = [found[index] for index in sorted(found)]
        unused = Var(ValueSet([0]), None, 0)  # a store finds variables by their index
        self.declared = [found.get(index, unused) for index in range(size + 1)]

    def post(self, built: Built) -> None:
        if self.form == "conditional":
            built.require(self.constraint, Atom(built.var(self.condition), Relation.GE, 1))
        else:
            built.require(self.posted)


class BareBuilt(Built):
    """Leaves out the last check of each solution against `holds`, which would hide faults."""

    has_propagators = False  # whether anything was posted that does more than ask `holds`
    newest_checker: Propagator | None = None  # a checker is posted as soon as it is made

    @override
    def post(
        self, part: Part, condition: Atom | None = None, readable: list[IntVar] | None = None
    ) -> None:
        only_checks = part is self.newest_checker or isinstance(part, Constraint)
        if isinstance(part, BuiltIn) or not only_checks:
            self.has_propagators = True
        super().post(part, condition, readable)

    @override
    def checker(
        self, constraint: Constraint, wanted: bool = True, inference: Inference = "adaptive"
    ) -> Propagator:
        if inference == "none":
            constraint, wanted = predicate(lambda: True, []), True
        # What an adaptive checker prunes depends on the past, which would look like a fault.
        self.newest_checker = super().checker(constraint, wanted, "forward")
        return self.newest_checker


def open_level(store: Store) -> None:
    store.trail.push()
    store.cause = DECISION
