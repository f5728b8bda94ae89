"""Refuses a constraint on the names of variables, as python-constraint would take it."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.comparison import Comparison
from csp.expressions.constraint import Constraint, Predicate
from csp.expressions.expression import Constant, Expression
from csp.expressions.logic import Chain, Implies, Not
from csp.expressions.membership import Membership
from csp.expressions.values import as_integer
from csp.expressions.variables import Var

COUNTS = ("count", "count_distinct")  # by name, so that their modules load only when they are used


def key_text(key: Hashable) -> str:
    return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def refuse_names(constraints: Iterable[Constraint], variables: Sequence[Var]) -> None:
    """Refuse a scope that holds only constants, if each is the key or the name of a variable.

    Such a scope may also be a row of a puzzle whose cells are all given. So it passes if its
    constants are labels of some domain, or are numbers while constraints of its kind do have
    variables elsewhere in the model.
    """
    on_constants, on_variables = [], set()
    for each in _global_parts(constraints):
        if all(isinstance(x, Constant) for x in each._operands):
            on_constants.append(each)
        else:
            on_variables.add(_kind(each))
    if not on_constants:
        return
    names = {text for x in variables for text in (x.name, x.key)}
    labels = set().union(*{x.domain.labels for x in variables})
    for each in on_constants:
        scope = each._operands[:-1] if _name_of(each) == "count" else each._operands
        given = [x.value for x in scope if isinstance(x, Constant)]
        are_numbers = all(as_integer(value) is not None for value in given)
        if labels.issuperset(given) or (are_numbers and _kind(each) in on_variables):
            continue
        letters = given[0] if len(given) == 1 and isinstance(given[0], str) else ""
        if names.issuperset(map(key_text, given)) or (letters and names.issuperset(letters)):
            raise ModelError(
                f"{each} has keys or names of variables in its scope, and those are only "
                "constants. Pass the variables themselves, as in `[variables[key] for key in keys]`"
            )


def _name_of(part: Expression) -> object:
    return getattr(type(part), "_name", None)


def _kind(part: Expression) -> object:
    if isinstance(part, Predicate):  # a lambda in a loop is a new function each time
        return id(getattr(part.function, "__code__", part.function))
    return type(part)


def _global_parts(constraints: Iterable[Constraint]) -> Iterator[Expression]:
    """The predicates and global constraints, also inside logic, and compared counts."""
    pending: list[Any] = list(constraints)
    seen = set()
    while pending:
        each = pending.pop()
        if isinstance(each, Comparison):
            if _name_of(each.scope[0]) in COUNTS:
                yield each.scope[0]
        elif not isinstance(each, Membership) and each not in seen:
            seen.add(each)
            if isinstance(each, (Not, Chain, Implies)):
                pending += each.scope
            else:
                yield each
