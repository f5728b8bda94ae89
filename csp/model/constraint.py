"""The base class of constraints, and the constraint that a Python function defines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from csp.engine.atom import Atom
from csp.engine.errors import ModelError
from csp.engine.propagator import Propagator
from csp.model.expression import Expression, expressions, flatten
from csp.model.linear import Linear
from csp.model.values import ValueSet, abridged

if TYPE_CHECKING:
    from csp.engine.intvar import IntVar
    from csp.model.builder import Builder

Part: TypeAlias = "Propagator | Constraint | Atom | list[Atom]"


class Constraint(Expression):
    """A condition on the expressions in `scope`.

    `holds` is its meaning, and is enough to solve with. Define `propagators` to make it fast.
    Solutions are still checked against `holds`, unless the class sets `trusted = True`.
    """

    __slots__ = ("scope",)
    trusted = False

    def __init__(self, scope: Any) -> None:
        self.scope = expressions(scope)

    def holds(self, values: Sequence[Any]) -> bool:
        """Whether it is satisfied when the scope takes these values, in order."""
        raise NotImplementedError(f"{type(self).__name__} must define holds()")

    def propagators(self, builder: Builder) -> Iterable[Part]:
        """What enforces it: propagators, atoms, clauses (lists of atoms), simpler constraints."""
        yield builder.meaning(self)

    @property
    def _operands(self) -> tuple[Expression, ...]:
        try:
            return self.scope
        except AttributeError:
            raise ModelError(f"{type(self).__name__} must call super().__init__(scope)") from None

    def _apply(self, values: list[Any]) -> bool:
        return bool(self.holds(values))

    def _lower(self, builder: Builder) -> IntVar:
        return builder.indicator(builder.literal(self))

    def _linear(self, builder: Builder) -> Linear:
        form = Linear({})
        form.add_atom(1, builder.literal(self), builder)
        return form

    def _opposite(self) -> Constraint | None:
        """The constraint that holds where this one is defined and false, if there is a good one."""
        return None

    def _literal(self, builder: Builder) -> Atom:
        """An atom that is true exactly when it holds, given that its scope is defined."""
        # Where the scope is undefined its variables hold arbitrary values, so neither side applies.
        literal, defined = builder.new_literal(), builder.definedness(self)
        builder.add_clause([~literal, defined])
        denied = builder.conjunction([defined, ~literal])
        if type(self).propagators is not Constraint.propagators:
            builder.post_parts(self, literal)
        if (opposite := self._opposite()) is not None:
            builder.post_parts(opposite, denied)
        builder.post(builder.meaning(self), literal)
        builder.post(builder.meaning(self, False), denied)
        return literal


class Global(Constraint):
    """A built-in constraint, which prints as the call that made it."""

    trusted = True

    def __init__(self, scope: Sequence[Expression], name: str, *arguments: object) -> None:
        self.scope = tuple(scope)
        self._call = (name, arguments or (self.scope,))

    def _text(self) -> str:
        name, arguments = self._call
        texts = (f"[{abridged(a)}]" if isinstance(a, list | tuple) else str(a) for a in arguments)
        return f"{name}({', '.join(texts)})"


class Predicate(Constraint):
    __slots__ = ("function",)

    def __init__(self, function: Callable[..., object], scope: Any) -> None:
        if not callable(function):
            raise TypeError(f"predicate takes a function and then variables, not {function!r}")
        super().__init__(scope)
        self.function = function

    def _text(self) -> str:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        return f"predicate({name}, [{abridged(self.scope)}])"

    def holds(self, values: Sequence[Any]) -> bool:
        return bool(self.function(*values))


def predicate(function: Callable[..., object], scope: Any) -> Constraint:
    """`function` is true of the values of `scope`, which it gets as separate arguments.

    For a formula in `scope`, it may be asked about any integer between that formula's bounds.
    """
    return Predicate(function, scope)


class Truth(Constraint):
    """Plain `True` or `False`, as a constraint."""

    __slots__ = ("value",)
    trusted = True

    def __init__(self, value: bool) -> None:
        self.scope = ()
        self.value = value

    def _text(self) -> str:
        return str(self.value)

    def holds(self, values: Sequence[Any]) -> bool:
        return self.value

    def propagators(self, builder: Builder) -> Iterable[Part]:
        yield self._literal(builder)

    def _literal(self, builder: Builder) -> Atom:
        return builder.truth(self.value)


def as_constraints(things: Any) -> Iterator[Constraint]:
    return map(as_constraint, flatten(things, labels=False))


def as_constraint(thing: Any) -> Constraint:
    """A constraint, a truth value or a variable over 0 and 1, as a constraint."""
    if isinstance(thing, Constraint):
        thing._operands  # noqa: B018 (reports a forgotten super().__init__)
        return thing
    if isinstance(thing, Expression):
        domain = getattr(thing, "domain", None)
        if isinstance(domain, ValueSet) and domain.is_boolean():
            return comparison.IsTrue(thing)
    elif type(thing).__name__ in ("bool", "bool_"):
        return Truth(bool(thing))
    raise TypeError(
        f"`{thing!r}` is not a constraint or a Boolean variable; compare it with something. If it "
        "stands beside `&`, `|` or `^`, put each comparison in parentheses: "
        "`(x == 1) | (y == 2)`."
    )


from csp.model import comparison  # noqa: E402
