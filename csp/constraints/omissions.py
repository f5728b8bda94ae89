"""Refuses a model that lacks a part of its routes, and so would give plans that look right."""

from collections.abc import Hashable, Sequence

from csp.constraints.along_routes import AlongRoutes
from csp.constraints.paths import Walk
from csp.constraints.plain_routes import Routes
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression, inside_out
from csp.expressions.variables import variables_in


def refuse_omissions(constraints: list[Constraint], objectives: Sequence[Expression]) -> None:
    """A constraint counts wherever it stands in the model or its assumptions: a user who negates
    it, makes it soft or gives it a condition has thought of it."""
    heeded: dict[Routes, set[Hashable]] = {}
    for part in inside_out([*constraints, *objectives]):
        if isinstance(part, Routes):
            heeded.setdefault(part, set())
        elif isinstance(part, AlongRoutes):
            heeded.setdefault(part._routes, set()).add(part._limit)
    routed = {id(x) for routes in heeded for x in variables_in(routes._walk)}
    for part in inside_out(objectives):
        if isinstance(part, Walk) and not routed.issuperset(map(id, variables_in(part))):
            raise ModelError(
                "the objective is about `csp.routes(...)`, but nothing in the model says that the "
                "successors form routes; write `model.add(fleet)`"
            )
    for routes, limits in heeded.items():
        for limit, complaint in routes._limits().items():
            if limit not in limits:
                raise ModelError(complaint)
