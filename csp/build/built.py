"""A store with its propagators posted, and the way from a model's expressions to its variables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from types import FunctionType
from typing import TYPE_CHECKING, Any, Self

from librt.random import Random

from csp._spelling import check_method_names
from csp.build.addition import Addition
from csp.build.builder import Builder
from csp.engine.atom import Atom
from csp.engine.clock import Clock
from csp.engine.errors import LimitReached, ModelError
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.store import Store
from csp.expressions.codes import Codes
from csp.expressions.constraint import Constraint, Part, Predicate
from csp.expressions.expression import Expression
from csp.expressions.flattener import Deferred, Flattener, Role, requirements
from csp.expressions.logic import And
from csp.expressions.operands import as_expression
from csp.expressions.variables import Auxiliary, Var
from csp.flat.program import Program
from csp.lowering.encoder import Encoder
from csp.lowering.lower import Lowering
from csp.lowering.terms import Terms
from csp.presolve.meter import footprint_of
from csp.propagators.wrappers.supervisor import Supervisor
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.build.checkers import Checkers, Inference
    from csp.search.portfolio.rounds import Rounds
    from csp.search.portfolio.sharing import Member


class Built:
    """What `Problem.build` returns. More variables and constraints can be added at the root."""

    def __init__(
        self, flat: Flattener, *, seed: int | None = None, wants_outline: bool = False
    ) -> None:
        """Lower a flat program. If it is to be searched as it was written, then every pruning is
        made by a propagator, which hooks can be given as its cause."""
        self.encoder = Encoder(flat.clock, shows_units=flat.is_verbatim)
        self.store, self.structure = self.encoder.store, self.encoder.structure
        self.codes, self.variables = flat.codes, flat.codes.variables
        self.may_have_own_propagators = flat.has_own_propagators
        self.is_verbatim = flat.is_verbatim
        self.random = Random(seed or 0)
        self.lowered: dict[Expression, IntVar] = {}  # for expressions other than variables
        self.captions: dict[IntVar, str] = {}  # what a replay calls an auxiliary variable
        self.tests: dict[object, Callable[[list[int]], object]] = {}  # for local search
        self.literals: dict[Constraint, Atom] = {}
        # These two are known only if there are hooks:
        self.conditions: dict[Constraint, Atom] = {}  # the constraints that expressions contain
        self.is_presolved = flat.is_presolved
        lowering = Lowering(flat.program, self.encoder)
        self.declared = lowering.declare(flat.decisions)  # one for each of `variables`
        # Lowering uses the program up, but local search and the search for symmetry read it too.
        self.outline = _outline_of(flat.program) if wants_outline else None
        self.by_root = lowering.terms.own  # the engine's variables for those of the outline
        if self.outline is not None:
            self.structure.local_search = self.local_search
        lowering.post_all(self.post_deferred)
        self.empty = sorted(flat.empty + lowering.terms.empty)  # places of those with no value
        self.remember(flat, lowering.terms)

    @classmethod
    def unconstrained(cls, variables: Sequence[Var], clock: Clock, seed: int | None = None) -> Self:
        """A store with these variables, to which `require` can add any constraint."""
        flat = Flattener(Codes(variables), clock)
        flat.declare()
        flat.has_own_propagators = True
        return cls(flat, seed=seed)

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

    def literal(self, constraint: Constraint) -> Atom:
        """An atom that is true exactly when the constraint holds: its *reification*."""
        if constraint not in self.literals:
            addition = Addition(self, constraint)
            self.literals[constraint] = addition.lower(Terms.atom, addition.literal(constraint))
        return self.literals[constraint]

    def declare(self, newer: Sequence[Var]) -> None:
        """Take in variables that the model has made since, in their order."""
        from copy import copy

        codes = copy(self.codes)  # which shares the labels
        codes.variables = newer
        flat = Flattener(codes, self.store.clock)
        flat.declare()
        lowering = Lowering(flat.program, self.encoder)
        self.declared += lowering.declare(flat.decisions)
        lowering.post_all(self.post_deferred)
        # A copy of the codes gets the new variables, so that earlier solutions stay as they are.
        self.variables = codes.variables = (*self.variables, *newer)
        codes.all_plain &= all(map(codes.is_plain, newer))
        self.codes = codes

    def is_always_defined(self, expression: Expression) -> bool:
        return all(self.literal(each).is_true() for each in requirements(expression))

    def minimize(self, cost: Expression) -> None:
        addition = Addition(self, cost)
        addition.minimize(cost)
        addition.lower(Terms.var, addition.program.objectives[0])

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

    @cached_property
    def checkers(self) -> "Checkers":
        from csp.build.checkers import Checkers

        return Checkers(self.store, self.codes, self.is_verbatim)

    def checker(
        self, constraint: Constraint, wanted: bool = True, inference: "Inference" = "adaptive"
    ) -> Propagator:
        """A propagator that asks `constraint.holds`, and wants this answer."""
        return self.checkers.make(constraint, wanted, inference, self.var)

    def local_search(self, rounds: "Rounds", hints: list[Atom]) -> "Member":
        from csp.local.member import LocalSearch

        assert self.outline is not None
        return LocalSearch(self.outline, self.by_root, self.test_of, rounds, hints)

    def test_of(self, deferred: Deferred) -> Callable[[list[int]], object] | None:
        """What local search asks about the values of an `Opaque` item's variables."""
        if deferred.role == "propagate":
            return None  # two more items check it
        constraint, wanted = deferred.constraint, deferred.role != "check the opposite"
        read, caller = self.codes.reader(constraint._operands, []), self.checkers.caller

        def test(codes: list[int], is_repeat: bool = False) -> bool | None:
            """Local search also asks about values that break other constraints, on which the code
            may rely. So an error counts as false; if it matters, the engine's check raises it."""
            caller.count_call()
            try:
                return bool(constraint.holds(read(codes))) == wanted
            except LimitReached:
                raise
            except Exception:
                if is_repeat or test(codes, True) is None:
                    return None
                raise  # it did not come from the values, but from something like an alarm

        scope = constraint._operands
        if type(constraint) is not Predicate or not all(type(x) is Var for x in scope):
            return test
        # Tests that are one object share their remembered answers.
        domains = (x.domain for x in scope if isinstance(x, Var))
        return self.tests.setdefault((_identity(constraint.function), wanted, *domains), test)

    def post_deferred(self, deferred: Deferred, terms: Terms, condition: Atom | None) -> None:
        for expression, x in deferred.named:
            self.lowered[expression] = terms.var(x)
        self.post_user_constraint(deferred.constraint, deferred.role, condition)

    def post_user_constraint(
        self, constraint: Constraint, role: Role, condition: Atom | None
    ) -> None:
        has_only_holds = type(constraint).propagators is Constraint.propagators
        if has_only_holds or role in ("check", "check the opposite"):
            self.post(self.checker(constraint, role != "check the opposite"), condition)
            return
        first_auxiliary = len(self.store.vars)
        parts = constraint.propagators(Builder(self))
        if not isinstance(parts, Iterable):
            name = type(constraint).__name__
            raise ModelError(f"{name}.propagators() must yield its parts, or return a list of them")
        readable: list[IntVar] = []  # all that its propagators may read, for their default reason
        for part in parts:
            self.post(part, condition, readable)
        named: list[Expression] = []
        self.codes.reader(constraint._operands, named)
        readable += map(self.var, named)
        readable += (self.store.vars[k] for k in range(first_auxiliary, len(self.store.vars)))
        if role == "enforce" and not constraint.trusted:
            self.post(self.checker(constraint, inference="none"), condition)

    def remember(self, flattener: Flattener, terms: Terms) -> None:
        """Note the engine's variables for expressions, so that hooks and branchers find them."""
        if flattener.program.is_infeasible:
            self.lowered.update(dict.fromkeys(flattener.wanted, self.encoder.constant(0)))
            return
        for expression, x in flattener.wanted.items():
            self.lowered[expression] = terms.var(x)
        for expression, x in flattener.known.items():
            if (made := terms.existing(x)) is not None:
                self.lowered.setdefault(expression, made)
        for x, caption in flattener.captions.items():
            if (made := terms.existing(x)) is not None:
                self.captions[made] = caption
        for constraint, literal in flattener.conditions_for_hooks():
            root = literal.root().index
            if terms.atoms[root] or terms.own[root]:  # else `atom` would make a variable
                self.conditions[constraint] = terms.atom(literal)


def _outline_of(program: Program) -> Program | None:
    """None for a program that is infeasible, or too large to hold beside its store."""
    is_small = footprint_of(program) <= TUNING.local_search.largest_program
    return program.outline() if is_small and not program.is_infeasible else None


def _identity(function: object) -> object:
    """Equal for functions that must answer alike, such as those that a lambda in a loop makes."""
    if not isinstance(function, FunctionType) or function.__kwdefaults__:
        return id(function)
    captured = (*(function.__closure__ or ()), *(function.__defaults__ or ()))
    return id(function.__code__), id(function.__globals__), *map(id, captured)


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


@contextmanager
def deep_expressions_refused() -> Iterator[None]:
    """Around code that follows an expression by recursion."""
    try:
        yield
    except RecursionError:
        raise ModelError(
            "an expression is nested too deeply for Python's recursion limit; give a part of it "
            "a variable of its own, or pass a whole list to csp.maximum, csp.any_of and the like"
        ) from None
