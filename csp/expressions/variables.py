"""Variables: the plain ones that a model hands out, and those that are built from others."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.engine.errors import ModelError, OutOfRange
from csp.expressions.expression import Expression, Logical, Lookup, Values, inside_out
from csp.expressions.operands import expressions
from csp.expressions.values import ValueSet

if TYPE_CHECKING:
    from csp.engine.intvar import IntVar
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar
    from csp.flat.linear_sum import LinearSum


MOST_TABULATED = 100_000
# A serial number tells a variable from any other, also after a trip through pickle.
_serials = itertools.count(int.from_bytes(os.urandom(7)) << 2)


class Variable(Expression):
    """A variable made of other variables. Define `decode` to say which value they stand for.

    To branch on it or project onto it is to do so with its parts: two assignments of those are two
    solutions, even if they decode alike. `decode` must depend on its argument alone, and give
    something hashable if the variable is to be compared.
    """

    __slots__ = ("name", "parts")

    def __init__(self, parts: Any, name: str | None = None) -> None:
        self.parts = expressions(parts)
        self.name = name

    def decode(self, values: Sequence[Any]) -> Any:
        """This variable's value, given those of its parts in order."""
        raise NotImplementedError(f"{type(self).__name__} must define decode()")

    @override
    def _text(self) -> str:
        return getattr(self, "name", None) or super()._text()

    @property
    @override
    def _operands(self) -> tuple[Expression, ...]:
        try:
            return self.parts
        except AttributeError:
            raise ModelError(f"{type(self).__name__} must call super().__init__(parts)") from None

    @property
    @override
    def _labels(self) -> frozenset[Hashable] | None:
        return None

    @override
    def _apply(self, values: list[Any]) -> Any:
        return self.decode(values)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        """Tabulate `decode`, so that the variable can stand wherever a plain one can."""
        from csp.lowering.tables import ListedRows

        named: list[Expression] = []
        read = flat.codes.reader([self], named)
        parts = flat.integers(named)
        if math.prod(x.size() for x in parts) > MOST_TABULATED:
            raise OutOfRange(
                f"{self} has over {MOST_TABULATED:,} values, which is too many to compare or "
                "compute with; state it on its parts, or use csp.predicate"
            )
        rows = []
        pools = [[v for v in x.members() if x.lazy is None or v in x.lazy] for x in parts]
        for codes in itertools.product(*pools):
            flat.spend(5)
            rows.append((*codes, flat.codes.encode(read(list(codes))[0])))
        whole = flat.listed(sorted({row[-1] for row in rows}) or [0])
        flat.program.add_call(ListedRows, [*parts, whole], (rows, True), None)
        return whole

    def _identity(self) -> Iterable[Expression]:
        """Expressions whose values differ whenever its own value does."""
        return self._operands


class Var(Variable, Logical):
    """A variable with a domain of its own, as `Model.var` returns it."""

    __slots__ = ("domain", "index", "key", "review", "serial")

    def __init__(self, domain: ValueSet, name: str | None, index: int) -> None:
        self.parts = ()
        self.name = name
        self.domain = domain
        self.index = index
        # Its key in a `var_dict`, as text. Unlike `name`, no stored checkpoint depends on it.
        self.key: str | None = None
        self.serial = next(_serials)
        # Checks the constraints and objectives of a model that has this variable, all together.
        self.review: Callable[..., None] | None = None

    @override
    def __repr__(self) -> str:
        if self.name or self.key is None:
            return self.name or f"v{self.index}"
        return self.key if self.key.isidentifier() else f"v[{self.key}]"

    if not TYPE_CHECKING:
        __iter__ = None  # or Python would iterate by asking for x[0], x[1], ...

        def __getitem__(self, index: Any) -> Any:
            raise TypeError(
                f"`{self}` is one variable, and has no value to index. For a part of its value, "
                f"write `csp.element({{value: value[{index!r}] for value in values}}, {self})`, or "
                "use csp.predicate"
            )

    @property
    @override
    def _labels(self) -> frozenset[Hashable]:
        return self.domain.labels

    @override
    def _evaluate(self, lookup: Lookup, memory: Values | None = None) -> Any:
        return lookup(self)

    _alone = _evaluate

    @override
    def _is_boolean(self) -> bool:
        return self.domain.is_boolean()

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return flat.variable(self)

    @override
    def _add_to(self, terms: LinearSum, weight: int, flat: Flattener) -> None:
        terms.add(weight, flat.variable(self))

    def _fingerprint(self) -> Sequence[object]:
        return "var", self.index

    def place_in(self, variables: Sequence[Var]) -> int:
        if self.index >= len(variables) or variables[self.index].serial != self.serial:
            raise ModelError(
                f"{self} belongs to another model, or was made after this search began"
            )
        return self.index


class Auxiliary(Expression):
    """An engine variable that stands for nothing in the model."""

    __slots__ = ("var",)

    def __init__(self, var: IntVar) -> None:
        self.var = var

    @override
    def __repr__(self) -> str:
        return f"auxiliary{self.var.index}"

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return flat.imported(self.var)


class FlatTerm(Expression):
    """A variable that is in the flat program already, as those of a FlatZinc file are."""

    __slots__ = ("x",)

    def __init__(self, x: FlatVar) -> None:
        self.x = x

    @override
    def _text(self) -> str:
        return self.x.name

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return self.x


def variables_in(expression: Expression) -> list[Var]:
    """The plain variables that it reads, each once, in order of appearance."""
    return [part for part in inside_out([expression]) if isinstance(part, Var)]


def leaves(given: Iterable[Expression]) -> Iterator[Expression]:
    """The same expressions, with each variable that is made of others replaced by its parts."""
    for expression in given:
        if isinstance(expression, Variable) and not isinstance(expression, Var):
            yield from leaves(expression._identity())
        else:
            yield expression
