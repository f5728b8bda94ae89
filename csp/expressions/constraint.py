"""The base class of constraints, and the constraint that a Python function defines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import prod
from types import FunctionType, GeneratorType
from typing import TYPE_CHECKING, Any, TypeAlias

from csp._override import override
from csp.engine.errors import ModelError
from csp.expressions.expression import Expression, Logical
from csp.expressions.operands import expressions
from csp.expressions.returning import check_returns
from csp.expressions.values import abridged
from csp.expressions.variables import Var
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.build.builder import Builder
    from csp.engine.atom import Atom
    from csp.engine.propagator import Propagator
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


TAKES_STAR_ARGUMENTS = 4  # `inspect.CO_VARARGS`, but that module is slow to import
Part: TypeAlias = "Propagator | Constraint | Atom | list[Atom]"


class Constraint(Logical):
    """A condition on the expressions in `scope`.

    `holds` is its meaning, and is enough to solve with. Define `propagators` to make it fast.
    Solutions are still checked against `holds`, unless the class sets `trusted = True`.

    `holds` may be asked about any values of the scope, in any order and more than once, so its
    answer must depend on those values alone. `propagators` is called for each search.
    """

    __slots__ = ("scope",)
    # Flattening hashes every constraint, so the check in `hashing.py` would slow it down.
    __hash__ = object.__hash__
    trusted = False
    _can_be_undefined = False

    def __init__(self, scope: Any) -> None:
        self.scope = expressions(scope)
        if not self.trusted:
            check_returns(self.holds)

    def holds(self, values: Sequence[Any]) -> bool:
        """Whether it is satisfied when the scope takes these values, in order."""
        raise NotImplementedError(f"{type(self).__name__} must define holds()")

    def propagators(self, builder: Builder) -> Iterable[Part]:
        """What enforces it: propagators, atoms, clauses (lists of atoms), simpler constraints."""
        yield builder._built.checker(self)

    @property
    @override
    def _operands(self) -> tuple[Expression, ...]:
        try:
            return self.scope
        except AttributeError:
            raise ModelError(f"{type(self).__name__} must call super().__init__(scope)") from None

    @override
    def _apply(self, values: list[Any]) -> bool:
        return bool(self.holds(values))

    @override
    def _is_boolean(self) -> bool:
        return True

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return flat.literal(self)

    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        """Make it hold, always or whenever a literal is true, given that its scope is defined."""
        flat.defer(self, "enforce", condition)

    def _opposite(self) -> Constraint | None:
        """A built-in constraint that holds where this one is defined and false, if one exists."""
        return None

    def _literal(self, flat: Flattener) -> FlatVar:
        """A literal that is true exactly when it holds, given that its scope is defined."""
        # Where the scope is undefined, its flat variables hold arbitrary values. So neither the
        # constraint nor its opposite is enforced there.
        program = flat.program
        literal, defined = program.new_var(0, 1), flat.definedness(self)
        program.add_clause([defined], literal)
        denied = program.all_of([defined, program.negation(literal)])
        if isinstance(self, BuiltIn):
            self._enforce(flat, literal)
        elif type(self).propagators is not Constraint.propagators:
            flat.defer(self, "propagate", literal)
        if (opposite := self._opposite()) is not None:
            opposite._enforce(flat, denied)
        flat.defer(self, "check", literal)
        flat.defer(self, "check the opposite", denied)
        return literal


class BuiltIn(Constraint):
    """A constraint that the flat program knows. `_enforce` says how to state it there."""

    __slots__ = ()
    trusted = True

    @override
    def propagators(self, builder: Builder) -> Iterable[Part]:
        yield self

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        flat.program.add_clause([self._literal(flat)], condition)


class Predicate(Constraint):
    __slots__ = ("function",)

    def __init__(self, function: Callable[..., Any], scope: Any) -> None:
        if not callable(function):
            raise TypeError(f"predicate takes a function and then variables, not {function!r}")
        self.scope = expressions(scope)
        check_returns(function)
        _check_parameters(function, len(self.scope))
        self.function = function

    @override
    def _text(self) -> str:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        return f"predicate({name}, [{abridged(self.scope)}])"

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return self.truth_of(self.function(*values))

    def truth_of(self, answer: Any) -> bool:
        if answer is True or answer is False:
            return answer
        are_truths = type(answer) in (tuple, list) and set(map(type, answer)) == {bool}
        if are_truths or isinstance(answer, GeneratorType):
            raise ModelError(
                f"{self} gave several truth values, which Python always takes for true; "
                "return `all(...)` or `any(...)` of them"
            )
        return bool(answer)

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        flat.defer(self, "enforce", condition)
        sizes = [x.domain.most_values() for x in self.scope if isinstance(x, Var)]
        if not flat.is_verbatim and prod(sizes) >= TUNING.predicates.least_traced:
            from csp.expressions.tracing import linear_conditions

            for implied in linear_conditions(self, flat):
                flat.require(implied, condition)

    def _fingerprint(self) -> Sequence[object]:
        return "predicate", self.function, *self.scope


def _check_parameters(function: object, count: int) -> None:
    if not isinstance(function, FunctionType) or function.__code__.co_flags & TAKES_STAR_ARGUMENTS:
        return
    most = function.__code__.co_argcount
    if not most - len(function.__defaults__ or ()) <= count <= most:
        raise TypeError(
            f"{function.__name__} takes {most} positional arguments, but gets one for each of the "
            f"{count} in its scope; for all the values in one tuple, write `*values`"
        )


def predicate(function: Callable[..., object], scope: Any) -> Constraint:
    """`function` is true of the values of `scope`, which it gets as separate arguments.

    For a formula in `scope`, it may be asked about any integer between that formula's bounds.
    """
    return Predicate(function, scope)
