"""Translates a model's expressions and constraints into one store."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from types import FunctionType
from typing import Any

from librt.random import Random

from csp.engine.atom import Atom, Relation
from csp.engine.clauses import Clause
from csp.engine.clock import Clock
from csp.engine.domain import Domain, Listed
from csp.engine.errors import ModelError
from csp.engine.holes import DENSE_SPAN
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.propagator import Propagator
from csp.engine.store import Store
from csp.model.codes import Codes
from csp.model.constraint import Constraint, Part
from csp.model.expression import Constant, Expression, as_expression, flatten, inside_out
from csp.model.linear import Linear
from csp.model.sums import Sum
from csp.model.values import NO_LABELS
from csp.model.variables import Helper, Var, Variable
from csp.propagators.binary import Equal, NotEqual
from csp.propagators.checker import FILTER_LIMIT, Checker
from csp.propagators.shifted import Shifted
from csp.propagators.wrappers.half_reification import HalfReified
from csp.propagators.wrappers.supervisor import Supervisor
from csp.search.branching.adaptive import Ordering

DEEP = 16


class Builder:
    """Gives a constraint or a brancher the engine's variables for the model's expressions.

    Extensions use `var`, `vars`, `code`, `new_var`, `helper` and `literal`.
    """

    def __init__(
        self, variables: Sequence[Var], clock: Clock, *, watched: bool = False, seed: int = 0
    ) -> None:
        self.store = Store(clock)
        self.codes = Codes(variables)
        self.variables = variables
        self.watched = watched  # with hooks, every pruning needs a propagator to be its cause
        self.lowered: dict[Expression, IntVar] = {}
        self._literals: dict[Constraint, Atom] = {}
        self._indicators: dict[tuple[IntVar, int, int], IntVar] = {}
        self._constants: dict[int, IntVar] = {}
        self.starts: set[IntVar] = set()  # of tasks; the search tries them early
        self.orderings: list[Ordering] = []
        self.random = Random(seed)
        self._depth = 0  # of expressions that are being translated, one inside the other
        self.empty: list[Var] = []
        self.declared = [self._declare(variable) for variable in variables]

    # Variables

    def var(self, expression: Any) -> IntVar:
        """The engine variable that holds an expression's value, or a label's code."""
        if isinstance(expression, Var | Helper):
            return expression._lower(self)
        expression = as_expression(expression)
        if expression not in self.lowered:
            self._enter(expression)
            self.lowered[expression] = expression._lower(self)
            self._depth -= 1
        return self.lowered[expression]

    def vars(self, expressions: Any) -> list[IntVar]:
        """`var` of each expression, in a flat list."""
        return [self.var(expression) for expression in flatten(expressions)]

    def code(self, value: Hashable) -> int:
        """The integer that stands for a value inside the engine. An integer stands for itself."""
        return self.codes.encode(value)

    def new_var(self, low: int, high: int) -> IntVar:
        """A helper variable over `low..high`. Solutions that differ only in helpers count once."""
        if not -INTEGER_LIMIT <= low <= high <= 2 * INTEGER_LIMIT:
            raise ModelError(f"a helper variable cannot range over {low}..{high}")
        return self.store.new_var(low, high)

    def helper(self, x: IntVar) -> Expression:
        """An engine variable as an expression, for the constraints that `propagators` yields."""
        return Helper(x)

    def constant(self, code: int) -> IntVar:
        if code not in self._constants:
            self._constants[code] = self.store.new_var(code, code)
        return self._constants[code]

    def number(self, expression: Expression) -> IntVar:
        """`var`, for use in arithmetic. Only now is it known what a user's `Variable` can be."""
        x = self.var(expression)
        if x.max > INTEGER_LIMIT:
            raise ModelError(f"{expression} is not an integer, so it cannot be used as a number")
        return x

    def term(self, expression: Expression, *, by_code: bool = False) -> Linear:
        """An expression's own variable, as a sum of one term."""
        form = Linear({})
        form.add_term(1, self.var(expression) if by_code else self.number(expression))
        return form

    def linear(self, expression: Expression, *, by_code: bool = False) -> Linear:
        if isinstance(expression, Constant):
            value = expression.value
            return Linear({}, self.code(value) if expression._labels else int(value))
        if by_code and expression._labels != NO_LABELS:
            return self.term(expression, by_code=True)
        return expression._linear(self)

    def shifted(self, expression: Expression) -> Shifted:
        if isinstance(expression, Sum):
            form = self.linear(expression)
            if list(form.weights.values()) == [1] and max(map(abs, form.bounds())) <= INTEGER_LIMIT:
                return Shifted(next(iter(form.weights)), form.constant)
        return Shifted(self.var(expression), 0)

    def _enter(self, expression: Expression) -> None:
        """Translate the parts of a deep expression innermost first, to spare Python's stack."""
        self._depth += 1
        if self._depth < DEEP:
            return
        for part in inside_out(expression, lambda it: it in self.lowered or it in self._literals):
            self.store.spend(200)
            if part is expression or isinstance(part, Sum | Variable | Constant):
                continue
            if isinstance(part, Constraint):
                self.literal(part)
            else:
                self.var(part)

    def _declare(self, variable: Var) -> IntVar:
        self.store.spend(10)
        members = variable.domain.members
        x: IntVar | None
        if isinstance(members, Domain):
            x = self.store.new_lazy_var(members)
        elif not members:
            x = None
        elif isinstance(members, range) and members.step == 1:
            x = self.store.new_var(members[0], members[-1])
        elif isinstance(members, range) and len(members) > DENSE_SPAN:
            x = self.store.new_lazy_var(Listed(members))
        else:
            x = self.store.new_listed_var(sorted(map(self.code, members)))
        if x is None:
            # The engine has no empty variable: a stand-in, and a clause that cannot hold.
            self.store.post(Clause([]))
            self.empty.append(variable)
            first = self.code(None) if variable.domain.labels else 0
            x = self.store.new_var(first, first)
        return x

    # Atoms

    def literal(self, constraint: Constraint) -> Atom:
        """An atom that is true exactly when the constraint holds."""
        if constraint not in self._literals:
            self._enter(constraint)
            sides = [self.definedness(constraint), constraint._literal(self)]
            self._literals[constraint] = self.conjunction(sides)
            self._depth -= 1
        return self._literals[constraint]

    def definedness(self, root: Expression) -> Atom:
        """An atom that is true exactly when an expression, or a constraint's scope, is defined."""
        return self.conjunction(each._literal(self) for each in requirements(root))

    def implying(self, constraint: Constraint) -> Atom:
        """An atom that makes the constraint hold when it is true. It costs less than `literal`."""
        if type(constraint)._literal is not Constraint._literal:
            return self.literal(constraint)
        literal = self.new_literal()
        self.require(constraint, literal)
        self.post(self.meaning(constraint, filter_limit=0), literal)
        return literal

    def either(self, constraint: Constraint, opposite: Constraint) -> Atom:
        """An atom that enforces the one when it is true, and the other when it is false."""
        literal = self.new_literal()
        self.post_parts(constraint, literal)
        self.post_parts(opposite, ~literal)
        return literal

    def is_total(self, constraint: Constraint) -> bool:
        """Whether the constraint's scope is always defined."""
        return not requirements(constraint)

    def equality(self, x: IntVar, y: IntVar) -> Atom:
        if x.is_fixed() or y.is_fixed():
            return Atom(x, Relation.EQ, y.min) if y.is_fixed() else Atom(y, Relation.EQ, x.min)
        literal = self.new_literal()
        self.post(Equal(x, y, 0), literal)
        self.post(NotEqual(x, y, 0), ~literal)
        return literal

    def equate(self, first: Atom, second: Atom) -> None:
        self.add_clause([~first, second])
        self.add_clause([first, ~second])

    def new_literal(self) -> Atom:
        return Atom(self.store.new_var(0, 1), Relation.GE, 1)

    def truth(self, value: bool) -> Atom:
        return Atom(self.constant(int(value)), Relation.GE, 1)

    def conjunction(self, atoms: Iterable[Atom]) -> Atom:
        undecided = [atom for atom in atoms if not atom.is_true()]
        if len(undecided) <= 1:
            return undecided[0] if undecided else self.truth(True)
        literal = self.new_literal()
        for atom in undecided:
            self.add_clause([~literal, atom])
        self.add_clause([literal, *(~atom for atom in undecided)])
        return literal

    def indicator(self, atom: Atom) -> IntVar:
        """A variable that is 1 when the atom is true, and 0 otherwise."""
        x = atom.var
        if atom.is_true() or atom.is_false():
            return self.constant(int(atom.is_true()))
        if (x.min, x.max) == (0, 1) and (atom.value == 1) != (atom.relation == Relation.NE):
            return x
        key = (x, atom.relation, atom.value)
        if key not in self._indicators:
            literal = self.new_literal()
            self.equate(atom, literal)
            self._indicators[key] = literal.var
        return self._indicators[key]

    # Constraints

    def require(self, constraint: Constraint, condition: Atom | None = None) -> None:
        """Make the constraint hold: always, or whenever `condition` is true."""
        self.store.spend(200)
        if condition is not None and condition.is_true():
            condition = None
        for requirement in requirements(constraint):
            self.post_parts(requirement, condition)
        readable: list[IntVar] = []
        self.post_parts(constraint, condition, readable)
        if not constraint.trusted and type(constraint).propagators is not Constraint.propagators:
            check = self.meaning(constraint, filter_limit=0)
            readable += check._engine_slot.scope
            self.post(check, condition)

    def post_parts(
        self, constraint: Constraint, condition: Atom | None, readable: list[IntVar] | None = None
    ) -> None:
        parts = constraint.propagators(self)
        if not isinstance(parts, Iterable):
            name = type(constraint).__name__
            raise ModelError(f"{name}.propagators() must yield its parts, or return a list of them")
        for part in parts:
            self.post(part, condition, readable)

    def post(
        self, part: Part, condition: Atom | None = None, readable: list[IntVar] | None = None
    ) -> None:
        if isinstance(part, Atom | list):
            atoms = [part] if isinstance(part, Atom) else part
            self.add_clause(atoms if condition is None else [~condition, *atoms])
        elif isinstance(part, Constraint):
            self.require(part, condition)
        elif isinstance(part, Propagator):
            if not type(part).__module__.startswith("csp."):
                part = supervise(part, [] if readable is None else readable)
            if condition is not None:
                part = HalfReified(condition, part)
            self.store.post(part)
        else:
            raise ModelError(f"expected a propagator, an atom or a constraint, not {part!r}")

    def add_clause(self, atoms: list[Atom]) -> None:
        """Make at least one of the atoms true."""
        if any(atom.is_true() for atom in atoms):
            return
        undecided = [atom for atom in atoms if not atom.is_false()]
        if len(undecided) == 1 and not self.watched:
            self.store.enforce(undecided[0])
        else:
            self.store.post(Clause(undecided))

    def meaning(
        self, constraint: Constraint, wanted: bool = True, filter_limit: int = FILTER_LIMIT
    ) -> Propagator:
        """A propagator that asks `constraint.holds`, and wants this answer."""
        variables: list[IntVar] = []
        read = self.reader(constraint._operands, variables)
        return Checker(variables, lambda codes: constraint.holds(read(codes)), wanted, filter_limit)

    def reader(
        self, scope: Sequence[Expression], variables: list[IntVar]
    ) -> Callable[[list[int]], list[Any]]:
        """Add the scope's engine variables to `variables`; return what decodes their values."""
        if not variables and all(map(self.codes.is_plain, scope)):
            variables.extend(map(self.var, scope))
            return lambda codes: codes[: len(scope)]
        readers = [self._one_reader(expression, variables) for expression in scope]
        return lambda codes: [read(codes) for read in readers]

    def _one_reader(
        self, expression: Expression, variables: list[IntVar]
    ) -> Callable[[list[int]], Any]:
        if isinstance(expression, Constant):
            return lambda codes: expression.value
        if isinstance(expression, Variable) and not isinstance(expression, Var):
            read_parts = self.reader(expression._operands, variables)
            return lambda codes: expression.decode(read_parts(codes))
        place, decode = len(variables), self.codes.decode
        variables.append(self.var(expression))
        return lambda codes: decode(codes[place], expression)


def requirements(root: Expression) -> list[Constraint]:
    """What must hold for an expression, or for a constraint's scope, to be defined: inside out."""
    found: list[Constraint] = []
    pending = list(root._operands) if isinstance(root, Constraint) else [root]
    seen: set[Expression] = set()
    while pending:
        expression = pending.pop()
        # An inner constraint is never undefined: it is false instead.
        if not isinstance(expression, Var | Constant | Constraint) and expression not in seen:
            seen.add(expression)
            found += expression._requirements()
            pending.extend(expression._operands)
    return found[::-1]


def supervise(propagator: Propagator, readable: list[IntVar]) -> Propagator:
    """Catch the slips that a compiled base class would let pass in silence."""
    kind = type(propagator)
    if not hasattr(propagator, "_engine_slot"):
        raise ModelError(f"{kind.__name__} must call super().__init__(scope)")
    for option in ("priority", "wake_on", "idempotent"):
        if isinstance(getattr(kind, option, None), int):
            raise ModelError(f"{kind.__name__} must pass {option}= to super().__init__()")
    if isinstance(kind.propagate, FunctionType):
        return Supervisor(propagator, readable)
    return propagator
