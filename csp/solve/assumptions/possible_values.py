"""The values that expressions take in some solution."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.constraints.bases import check_ordered
from csp.engine.atom import Atom, Relation
from csp.expressions.codes import FIRST_LABEL
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import requirements
from csp.expressions.limits import DepthLimit
from csp.expressions.logic import any_of
from csp.expressions.membership import Membership
from csp.expressions.nesting import is_nested, is_pandas
from csp.expressions.operands import as_expression
from csp.expressions.scaling import Multiple, as_multiple
from csp.expressions.sums import FractionalSum
from csp.expressions.variables import Var
from csp.search.branching.novelty import Novelty
from csp.solve.assumptions.query import Query


def in_shape(
    things: Any, find: Callable[[list[Expression], list[Constraint]], list[list[Any]]]
) -> Any:
    """The same collections, with a list of values in the place of each item. `find` gives those
    of some integer or labelled expressions, in the solutions that meet some more constraints."""
    blanks: list[tuple[Expression, list[Any]]] = []

    def blank(x: Any) -> list[Any]:
        if isinstance(x, str):
            raise TypeError(f"possible takes variables, not names such as {x!r}")
        blanks.append((as_expression(x), []))
        return blanks[-1][1]

    with DepthLimit():
        answer = reshaped(things, blank)
    scaled: dict[Expression, Multiple] = {
        x: as_multiple(x) for x, _ in blanks if isinstance(x, FractionalSum)
    }
    values: dict[Expression, list[Any]] = {}
    total = []
    for x in dict.fromkeys(scaled[x][1] if x in scaled else x for x, _ in blanks):
        # An expression has values only where it is defined, so it needs its own assumptions.
        if x._can_be_undefined and (needs := requirements(x)):
            (values[x],) = find([x], needs)
        else:
            total.append(x)
    values.update(zip(total, find(total, []), strict=True))
    for x, members in blanks:
        if isinstance(x, FractionalSum):
            from csp.expressions.rationals import presented

            unit, count, offset = scaled[x]
            members += sorted(presented(unit * each + offset, x.kind) for each in values[count])
        else:
            members += values[x]
    return answer


def possible_values(
    query: Query, atoms: list[Atom], rules: Sequence[Rule], subjects: Sequence[Expression]
) -> list[list[Any]]:
    """For each subject, under the atoms. The `rules` are the store's and those of the atoms.

    Each solution shows a value of every subject. Between the values seen so far lie gaps, and each
    is asked about as a whole, so the work depends on the answer and not on the size of a domain.
    """
    incremental = query.incremental
    xs = list(map(incremental.var, subjects))
    novelty, codes, variables = Novelty(xs), incremental.built.codes, incremental.built.variables

    def is_possible(gap: list[Atom], problem: Callable[[], Snapshot]) -> bool:
        novelty.turn = 0
        found = query.decide(atoms + gap, problem, novelty)
        query.remember()
        if found:
            novelty.note_solution()
        return found

    def within(place: int, low: int, high: int) -> Snapshot:
        integers = range(low, min(high + 1, FIRST_LABEL))
        labels = codes.labels[max(low - FIRST_LABEL, 0) : max(high + 1 - FIRST_LABEL, 0)]
        parts = [
            Membership(subjects[place], part) for part in (integers, dict.fromkeys(labels)) if part
        ]
        return Snapshot(variables, [*rules, Rule(None, any_of(parts))])

    if is_possible([], lambda: Snapshot(variables, rules)):
        incremental.searcher.to_assumptions()
        for place, (x, low, most) in enumerate([(x, x.min, x.max) for x in xs]):
            ends = [most + 1, *sorted(novelty.seen[place], reverse=True)]
            while ends:
                high = ends[-1] - 1
                if low <= high and is_possible(
                    [Atom(x, Relation.GE, low), Atom(x, Relation.LE, high)],
                    partial(within, place, low, high),
                ):
                    ends.append(x.min)
                else:
                    low = ends.pop() + 1
    return [
        in_order([codes.decode(code, subject) for code in sorted(seen)], subject)
        for subject, seen in zip(subjects, novelty.seen, strict=True)
    ]


def in_order(values: list[Any], subject: Expression) -> list[Any]:
    """A variable's labels come as its domain lists them, and not as they were numbered."""
    if isinstance(subject, Var) and subject.domain.labels:
        members: Any = subject.domain.members
        found = set(values)
        return [value for value in members if value in found]
    return values


def reshaped(things: Any, change: Callable[[Any], Any]) -> Any:
    """The same nested collections, with each item changed."""
    if isinstance(things, Expression) or not is_nested(things):
        return change(things)
    if isinstance(things, Mapping):
        return {key: reshaped(item, change) for key, item in things.items()}
    if is_pandas(things):
        return things.map(change)
    if hasattr(things, "__array__"):
        import numpy as np

        return np.frompyfunc(change, 1, 1)(np.asarray(things, dtype=object))
    check_ordered(things, "the answer of possible")
    items = [reshaped(item, change) for item in things]
    return tuple(items) if isinstance(things, tuple) else items
