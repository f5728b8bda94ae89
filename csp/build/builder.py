"""The face that a store under construction shows to users' constraints and branchers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from types import FunctionType
from typing import Any, TypeVar

from librt.random import Random

from csp._override import override
from csp._spelling import check_method_names
from csp.engine.atom import Atom
from csp.engine.clock import Clock
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.propagator import Propagator
from csp.engine.store import Store
from csp.expressions.codes import Codes
from csp.expressions.constraint import Constraint, Part
from csp.expressions.expression import Expression
from csp.expressions.flattener import Deferred, Flattener, Role, requirements
from csp.expressions.logic import And
from csp.expressions.nesting import flatten
from csp.expressions.operands import as_expression
from csp.expressions.values import whole
from csp.expressions.variables import MOST_TABULATED, Auxiliary, Var
from csp.flat.flat_var import FlatVar
from csp.lowering.encoder import Encoder
from csp.lowering.lower import Lowering
from csp.lowering.ranges import TooLarge
from csp.lowering.terms import Terms
from csp.propagators.checker import FILTER_LIMIT, Checker
from csp.propagators.wrappers.supervisor import Supervisor

Made = TypeVar("Made")


class Builder:
    """Gives a constraint or a brancher the engine's variables for the model's expressions.

    Extensions use `var`, `vars`, `code`, `label`, `new_var`, `helper` and `literal`.
    """

    def __init__(
        self,
        variables: Sequence[Var],
        clock: Clock,
        *,
        watched: bool = False,
        seed: int = 0,
        flattened: Flattener | None = None,
    ) -> None:
        """Lower a model that has been `flattened`, or else just its variables.

        If the search may be `watched`, every pruning gets a propagator to be its cause.
        """
        self.may_have_own_propagators = flattened is None or flattened.has_own_propagators
        if flattened is None:
            flattened = Flattener(Codes(variables), clock)
            flattened.declare()
        self.encoder = Encoder(clock, watched)
        self.store = self.encoder.store
        self.codes = flattened.codes
        self.variables = variables
        self.random = Random(seed)
        self.lowered: dict[Expression, IntVar] = {}
        self._captions: dict[IntVar, str] = {}
        self._literals: dict[Constraint, Atom] = {}
        lowering = Lowering(flattened.program, self.encoder)
        self.declared = lowering.declare(flattened.decisions)
        lowering.post_all(self._post_deferred)
        self.empty = sorted(flattened.empty + lowering.terms.empty)
        self.structure = self.encoder.structure
        self._remember(flattened, lowering.terms)

    def var(self, expression: Any) -> IntVar:
        """The engine variable that holds an expression's value, or a label's code."""
        if isinstance(expression, Var):
            return self.declared[expression.place_in(self.variables)]
        if isinstance(expression, Auxiliary):
            return expression.var
        expression = as_expression(expression)
        if expression not in self.lowered:
            addition = Addition(self, expression)
            self.lowered[expression] = addition.lower(Terms.var, addition.integer(expression))
        return self.lowered[expression]

    def vars(self, expressions: Any) -> list[IntVar]:
        """`var` of each expression, in a flat list."""
        return [self.var(expression) for expression in flatten(expressions)]

    def code(self, value: Hashable) -> int:
        """The integer that stands for a value inside the engine. An integer stands for itself."""
        return self.codes.encode(value)

    def label(self, code: int) -> Any:
        """The value that one of the engine's integers stands for: the inverse of `code`."""
        return self.codes.label(whole(code, "a code"))

    def new_var(self, low: int, high: int) -> IntVar:
        """An auxiliary variable over `low..high`. Solutions that differ only in such count once."""
        if not -INTEGER_LIMIT <= low <= high <= 2 * INTEGER_LIMIT:
            raise ModelError(f"an auxiliary variable cannot range over {low}..{high}")
        return self.store.new_var(low, high)

    def helper(self, x: IntVar) -> Expression:
        """An engine variable as an expression, for the constraints that `propagators` yields."""
        return Auxiliary(x)

    def literal(self, constraint: Constraint) -> Atom:
        """An atom that is true exactly when the constraint holds: its *reification*."""
        if constraint not in self._literals:
            addition = Addition(self, constraint)
            self._literals[constraint] = addition.lower(Terms.atom, addition.literal(constraint))
        return self._literals[constraint]

    def declare(self, newer: Sequence[Var]) -> None:
        """Take in variables that the model has made since, in their order."""
        codes = copy(self.codes)  # which shares the labels
        codes.variables = newer
        flat = Flattener(codes, self.store.clock)
        flat.declare()
        lowering = Lowering(flat.program, self.encoder)
        self.declared += lowering.declare(flat.decisions)
        lowering.post_all(self._post_deferred)
        # Earlier solutions keep the codes that they have.
        self.variables = codes.variables = (*self.variables, *newer)
        codes.all_plain &= all(map(codes.is_plain, newer))
        self.codes = codes

    def is_always_defined(self, expression: Expression) -> bool:
        return all(self.literal(each).is_true() for each in requirements(expression))

    def constant(self, code: int) -> IntVar:
        return self.encoder.constant(code)

    def truth(self, value: bool) -> Atom:
        return self.encoder.truth(value)

    def require(self, constraint: Constraint, condition: Atom | None = None) -> None:
        """Make the constraint hold: always, or whenever `condition` is true."""
        pending = [constraint]
        while pending:  # one part at a time, since each may narrow what the next sees
            part = pending.pop()
            if isinstance(part, And):
                pending += part.members[::-1]
                continue
            for each in (*requirements(part), part):
                addition = Addition(self, part)
                each._enforce(addition, addition.condition(condition))
                addition.lower(Terms.atom, addition.program.constant(1))

    def post(
        self, part: Part, condition: Atom | None = None, readable: list[IntVar] | None = None
    ) -> None:
        if isinstance(part, Constraint):
            self.require(part, condition)
            return
        if not isinstance(part, Propagator | Atom | list):
            raise ModelError(f"expected a propagator, an atom or a constraint, not {part!r}")
        if isinstance(part, Propagator) and not type(part).__module__.startswith("csp."):
            part = supervise(part, self.store, [] if readable is None else readable)
        self.encoder.post(part, condition)

    def checker(
        self, constraint: Constraint, wanted: bool = True, filter_limit: int = FILTER_LIMIT
    ) -> Propagator:
        """A propagator that asks `constraint.holds`, and wants this answer."""
        named: list[Expression] = []
        read = self.codes.reader(constraint._operands, named)
        variables = list(map(self.var, named))
        return Checker(variables, lambda codes: constraint.holds(read(codes)), wanted, filter_limit)

    def _post_deferred(self, deferred: Deferred, terms: Terms, condition: Atom | None) -> None:
        for expression, x in deferred.named:
            self.lowered[expression] = terms.var(x)
        self._post_user_constraint(deferred.constraint, deferred.role, condition)

    def _post_user_constraint(
        self, constraint: Constraint, role: Role, condition: Atom | None
    ) -> None:
        if role in ("check", "check the opposite"):
            self.post(self.checker(constraint, role == "check"), condition)
            return
        first_auxiliary = len(self.store.vars)
        parts = constraint.propagators(self)
        if not isinstance(parts, Iterable):
            name = type(constraint).__name__
            raise ModelError(f"{name}.propagators() must yield its parts, or return a list of them")
        readable: list[IntVar] = []  # all that its propagators may read, for their default reason
        for part in parts:
            self.post(part, condition, readable)
        if type(constraint).propagators is Constraint.propagators:
            return
        named: list[Expression] = []
        self.codes.reader(constraint._operands, named)
        readable += map(self.var, named)
        readable += (self.store.vars[k] for k in range(first_auxiliary, len(self.store.vars)))
        if role == "enforce" and not constraint.trusted:
            self.post(self.checker(constraint, filter_limit=0), condition)

    def _remember(self, flattener: Flattener, terms: Terms) -> None:
        """Note the engine's variables for expressions, so that hooks and branchers find them."""
        if flattener.program.is_infeasible:
            self.lowered.update(dict.fromkeys(flattener.wanted, self.constant(0)))
            return
        for expression, x in flattener.wanted.items():
            self.lowered[expression] = terms.var(x)
        for expression, x in flattener.known.items():
            if (made := terms.existing(x)) is not None:
                self.lowered.setdefault(expression, made)
        for x, caption in flattener.captions.items():
            if (made := terms.existing(x)) is not None:
                self._captions[made] = caption


class Addition(Flattener):
    """A small flat program on top of a store, which sees the domains as the store now has them."""

    def __init__(self, builder: Builder, subject: Expression) -> None:
        super().__init__(builder.codes, builder.store.clock)
        self.builder, self.subject = builder, subject
        self.program.origin = builder.encoder.origin
        self.imports: dict[IntVar, FlatVar] = {}
        self.conditions: dict[FlatVar, Atom] = {}

    @override
    def variable(self, variable: Var) -> FlatVar:
        return self.imported(self.builder.var(variable))

    @override
    def integer(self, expression: Expression) -> FlatVar:
        made = self.builder.lowered.get(expression)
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
        """No presolve follows, so it need not wait."""
        builder, atom = self.builder, None
        if condition is not None and not condition.least():
            atom = builder.encoder.new_literal() if condition.most() else builder.truth(False)
            self.program.add_equal(condition, self.imported(atom.var))
        builder._post_user_constraint(constraint, role, atom)

    def condition(self, atom: Atom | None) -> FlatVar | None:
        if atom is None or atom.is_true():
            return None
        literal = self.program.new_var(0, 1)
        literal.is_atom = True
        self.conditions[literal] = atom
        return literal

    def lower(self, convert: Callable[[Terms, FlatVar], Made], result: FlatVar) -> Made:
        """Post it all, and give what stands for `result` in the engine."""
        lowering = Lowering(self.program, self.builder.encoder)
        for x, flat in self.imports.items():
            lowering.terms.bind(flat, x)
        for literal, atom in self.conditions.items():
            lowering.terms.bind_atom(literal, atom)
        try:
            lowering.post_all(self.builder._post_deferred)
            made = convert(lowering.terms, result)
        except TooLarge as error:
            raise error.about(self.name_of(error.variable, self.subject)) from None
        self.builder._remember(self, lowering.terms)
        return made


def supervise(propagator: Propagator, store: Store, readable: list[IntVar]) -> Propagator:
    """Catch the slips that a compiled base class would let pass in silence."""
    kind = type(propagator)
    if not hasattr(propagator, "_engine_slot"):
        raise ModelError(f"{kind.__name__} must call super().__init__(scope)")
    check_method_names(propagator, Propagator)
    slot = propagator._engine_slot
    is_foreign = any(x.index >= len(store.vars) or store.vars[x.index] is not x for x in slot.scope)
    if slot.index >= 0 or is_foreign:
        raise ModelError(
            f"this {kind.__name__} or its variables have been used before; each call of "
            "propagators() must make new propagators, over what its own builder gives"
        )
    for option in ("priority", "wake_on", "idempotent"):
        if isinstance(getattr(kind, option, None), int):
            raise ModelError(f"{kind.__name__} must pass {option}= to super().__init__()")
    if isinstance(kind.propagate, FunctionType):
        return Supervisor(propagator, readable)
    return propagator
