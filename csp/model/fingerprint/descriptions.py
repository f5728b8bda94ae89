"""A digest of all that a problem's solutions and units of work depend on.

Stored checkpoints hold it, so the descriptions here are a file format: when a class changes, keep
what is said of it the same.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from csp.model import arithmetic, comparison, distinct, functions, logic, lookup, ordering
from csp.model.constraint import Predicate, Truth
from csp.model.expression import Constant, Expression
from csp.model.fingerprint.identity import Bag, Digests
from csp.model.fingerprint.references import Unidentified
from csp.model.membership import InDomain, Membership
from csp.model.packing import BinPacking
from csp.model.problem import Problem
from csp.model.scheduling import Cumulative, NoOverlap, NoOverlap2D
from csp.model.sets import SetVar
from csp.model.sums import Sum
from csp.model.tables import Regular, Table
from csp.model.tasks import Task
from csp.model.values import NO_LABELS
from csp.model.variables import Var, Variable
from csp.parallel import CheckpointError

# Each built-in, much as a user would write it.
BUILT_IN: dict[type, Callable[[Any], Sequence[object]]] = {
    Var: lambda x: ("var", x.index),
    Constant: lambda c: ("constant", c.value),
    Truth: lambda c: ("truth", c.value),
    Sum: lambda s: ("sum", s.constant, *(part for term in s.terms for part in term)),
    arithmetic.Formula: lambda f: (f.symbol, f.left, f.right),
    comparison.Comparison: lambda c: (c.symbol, *c.scope),
    comparison.IsTrue: lambda c: (c.symbol, *c.scope),
    logic.Not: lambda c: ("not", *c.scope),
    logic.And: lambda c: ("all_of", *c.scope),
    logic.Or: lambda c: ("any_of", *c.scope),
    logic.Xor: lambda c: ("xor", *c.scope),
    logic.Implies: lambda c: ("implies", *c.scope),
    Predicate: lambda c: ("predicate", c.function, *c.scope),
    Membership: lambda c: (
        "is_in" if c.inside else "is_not_in",
        c.values if isinstance(c.values, range) else Bag(c.values),
        *c.scope,
    ),
    InDomain: lambda test: ("in_domain", test.members, test.low, test.high),
    functions.Maximum: lambda f: ("maximum", *f.arguments),
    functions.Minimum: lambda f: ("minimum", *f.arguments),
    functions.Count: lambda f: ("count", *f.arguments),
    functions.CountDistinct: lambda f: ("count_distinct", *f.arguments),
    lookup.ArrayElement: lambda f: ("element", *f.arguments),
    lookup.Position: lambda f: ("position", tuple(f.keys.items()), *f.arguments),
    distinct.AllDifferent: lambda c: ("all_different", c.exempt, *c.scope),
    distinct.Cardinality: lambda c: ("cardinality", (*c.values,), (*c.allowed.items(),), *c.scope),
    distinct.Inverse: lambda c: ("inverse", *c.scope),
    distinct.Circuit: lambda c: ("circuit", *c.scope),
    ordering.Increasing: lambda c: ("increasing", bool(c.gap), *c.scope),
    ordering.LexLess: lambda c: ("lex_less", bool(c.strict), c.xs, c.ys),
    Table: lambda c: ("table", bool(c.allowed), Bag(c.rows), *c.scope),
    Regular: lambda c: ("regular", Bag(c.steps), c.start, frozenset(c.accepting), *c.scope),
    BinPacking: lambda c: ("bin_packing", tuple(c.sizes), tuple(c.names), *c.scope),
    NoOverlap: lambda c: ("no_overlap", *c.tasks),
    Cumulative: lambda c: ("cumulative", c.tasks, c.demands, c.capacity),
    NoOverlap2D: lambda c: ("no_overlap_2d", c.xs, c.ys),
    Task: lambda task: ("task", task.start, task.duration, task.present),
    SetVar: lambda s: ("set", tuple(s.members), *s.parts),
}


class ModelDigests(Digests):
    def __init__(self, keeps_order: bool) -> None:
        super().__init__(BUILT_IN, keeps_order)
        self.variables: list[Variable] = []
        self.noted: set[tuple[int, str]] = set()

    def value_parts(self, thing: Any) -> Sequence[object] | None:
        if isinstance(thing, Variable):
            self.variables.append(thing)
        return super().value_parts(thing)

    def attributes(self, thing: object) -> dict[str, object]:
        attributes = super().attributes(thing)
        if isinstance(thing, Variable):
            attributes.pop("name", None)
        return attributes

    def notes(self) -> tuple[object, ...]:
        """The names of variables, and what users attached to them, if their code may read it."""
        found = []
        for x in self.variables:
            keys = self.attributes_read.intersection(["name", *getattr(x, "__dict__", ())])
            for key in sorted(keys):
                if (id(x), key) not in self.noted:
                    self.noted.add((id(x), key))
                    found.append((x, key, getattr(x, key, None)))
        return tuple(found)


def fingerprint(problem: Problem, over: Sequence[Expression] | None) -> str:
    """The same text for the same model in any process. Names, objective and hints play no part."""
    formulas = [x for x in over or () if not isinstance(x, Var)]
    # Units may hold the codes of labels that are in no domain, and those go by order of mention.
    digests = ModelDigests(any(x._labels != NO_LABELS for x in formulas))
    domains = tuple(x.domain.members for x in problem.variables)
    rules = Bag(rule.constraint for rule in problem.rules)
    try:
        digests.add(("model", domains, rules, None if over is None else tuple(over)))
        while notes := digests.notes():
            digests.add(notes)
    except Unidentified as error:
        raise CheckpointError(
            f"this model cannot have a checkpoint, since a change to it could go unnoticed: "
            f"{error}. Compute what it needs beforehand, as plain data"
        ) from None
    return digests.whole.hexdigest()
