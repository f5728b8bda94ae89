"""Refuses a model that lacks a part of its routes, and so would give plans that look right."""

from collections.abc import Hashable, Sequence, Sized

from csp.constraints.along_routes import AlongRoutes, Reading
from csp.constraints.paths import Walk
from csp.constraints.plain_routes import Routes
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression, inside_out
from csp.expressions.variables import Var, variables_in


def refuse_omissions(constraints: list[Constraint], objectives: Sequence[Expression]) -> None:
    """A constraint counts wherever it stands in the model or its assumptions: a user who negates
    it, makes it soft or gives it a condition has thought of it. Any constraint on the successors
    may be what makes them routes, as `circuit` or a predicate can, unless it only counts them."""
    heeded: dict[Routes, set[Hashable]] = {}
    for part in inside_out([*constraints, *objectives]):
        rule = part.source if isinstance(part, Reading) else part
        if isinstance(rule, Routes):
            heeded.setdefault(rule, set())
        elif isinstance(rule, AlongRoutes):
            heeded.setdefault(rule._routes, set()).add(rule._limit)
    parts = inside_out([*constraints, *heeded], is_done=lambda part: isinstance(part, Walk))
    constrained = {id(part) for part in parts if isinstance(part, Var)}
    for walk in (part for part in inside_out(objectives) if isinstance(part, Walk)):
        if any(id(x) not in constrained and not _is_fixed(x) for x in variables_in(walk)):
            raise ModelError(
                "the objective is about `csp.routes(...)`, but nothing in the model says that the "
                "successors form routes; write `model.add(fleet)`"
            )
    for routes, limits in heeded.items():
        for limit, complaint in routes._limits().items():
            if limit not in limits:
                raise ModelError(complaint)


def _is_fixed(x: Var) -> bool:
    return isinstance(members := x.domain.members, Sized) and len(members) == 1
