"""Tests users' own constraints and domains against their meaning. It needs Hypothesis."""

import inspect
import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from random import Random
from typing import Any

try:
    from hypothesis import Phase, find, settings
    from hypothesis import strategies as st
    from hypothesis.errors import NoSuchExample
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "csp.testing needs Hypothesis: pip install 'unchoose[testing]'", name=error.name
    ) from error

from csp.engine.errors import ModelError
from csp.expressions.constraint import BuiltIn, Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.truths import as_constraint
from csp.expressions.values import ValueSet, whole
from csp.expressions.variables import Var
from csp.testing.case import Case
from csp.testing.domains import check_domain
from csp.testing.report import report
from csp.testing.walk import Fault, Trial

__all__ = ["check_constraint", "check_domain"]

USUAL_VALUES = range(-3, 5)
MOST_OPERANDS = 5  # for `*xs`
FORMS = ("plain", "conditional", "plain", "negated", "plain", "reified")

Pool = Sequence[Hashable]


def check_constraint(
    constraint: Constraint | Callable[..., Constraint],
    *,
    values: Iterable[Hashable] | Mapping[str, Iterable[Hashable]] | None = None,
    examples: int = 200,
    seed: int = 0,
) -> None:
    """Raise `AssertionError`, with a smallest counter-example, if propagators and `holds` disagree.

    Along random choices and undos, no solution may be lost and no non-solution accepted, with the
    constraint posted plainly, under a condition, negated and as a truth value. The reasons for
    prunings and failures, from `explain` or by default, must have held then and imply their claims.

    Give a constraint over a model's variables or, for a harder test, a function that builds one.
    Each parameter then gets an operand, and `*xs` up to five: a variable (with holes, an offset,
    or used before) or a constant. Operands take some of `values`, by default -3 to 4; a dictionary
    gives values by parameter name. Examples that are refused with a `ModelError` are passed over.

    A constraint that has no propagator to test is a `ModelError`.
    """
    if isinstance(constraint, Constraint):
        if values is not None:
            raise TypeError("values= is for a function; a constraint's variables have their own")
        operands: st.SearchStrategy[list[Expression]] = st.just([])
    elif callable(constraint):
        operands = _operands(_parameters(constraint, values))
    else:
        raise TypeError(f"expected a constraint or a function that builds one, not {constraint!r}")
    refusals: list[ModelError] = []
    tries = itertools.count()
    has_propagators: set[bool] = set()  # for the examples so far

    def fault(example: tuple[list[Expression], str, int]) -> Fault | None:
        given, form, walk = example
        next(tries)
        try:
            built = constraint if isinstance(constraint, Constraint) else constraint(*given)
            trial = Trial(Case(as_constraint(built), form, walk))
            if form != "negated":  # a negation is only checked, and uses no propagator of its own
                is_built_in = isinstance(trial.case.constraint, BuiltIn)
                has_propagators.add(is_built_in or trial.built.has_propagators)
            trial.explore()
        except ModelError as refusal:
            refusals.append(refusal)
        except Fault as found:
            return found
        return None

    try:
        smallest = find(
            st.tuples(operands, st.sampled_from(FORMS), st.integers(0, 1 << 16)),
            lambda example: fault(example) is not None,
            settings=settings(
                max_examples=whole(examples, "examples", least=1),
                database=None,
                deadline=None,
                phases=[Phase.generate, Phase.shrink],
            ),
            random=Random(whole(seed, "seed")),
        )
    except NoSuchExample:
        if len(refusals) > 0.9 * next(tries):
            raise ModelError(f"nearly every example was refused: {refusals[-1]}") from refusals[-1]
        if has_propagators == {False}:
            raise ModelError(
                "no propagator was tested: the constraint has only its meaning, `holds`, which "
                "cannot disagree with itself. Define propagators(self, builder) to yield some"
            ) from None
        return
    found = fault(smallest)
    if found is None:
        raise AssertionError("the same example failed and then passed: is some state shared?")
    raise AssertionError(report(found)) from found.__cause__


def _parameters(build: Callable[..., object], values: Any) -> list[tuple[str, Pool, bool]]:
    """Each parameter that takes operands: its name, its values, and whether it takes many."""
    wanted = {
        name: each.kind is each.VAR_POSITIONAL
        for name, each in inspect.signature(build).parameters.items()
        if each.default is each.empty and each.kind < each.KEYWORD_ONLY
    }
    if not isinstance(values, Mapping):
        values = {} if values is None else dict.fromkeys(wanted, _pool(values))
    if unknown := [name for name in values if name not in wanted]:
        raise TypeError(f"values= names {unknown[0]!r}, but the parameters are {list(wanted)}")
    return [(name, _pool(values.get(name, USUAL_VALUES)), many) for name, many in wanted.items()]


def _pool(values: Iterable[Hashable]) -> Pool:
    members = ValueSet(values).members
    if not isinstance(members, Sequence) or not members:
        raise ValueError(f"values must be a range or a list, and not empty: {values!r}")
    return members


@st.composite
def _operands(draw: st.DrawFn, parameters: list[tuple[str, Pool, bool]]) -> list[Expression]:
    operands: list[Expression] = []
    made: list[tuple[Var, Pool]] = []
    for name, pool, many in parameters:
        size = draw(st.integers(0, MOST_OPERANDS)) if many else 1
        for label in [f"{name}[{i}]" for i in range(size)] if many else [name]:
            kind = draw(st.sampled_from(["new"] * 5 + ["offset", "constant", "repeated"]))
            domain = draw(_domains(pool))
            is_numeric = all(type(v) is int for v in _ends(domain))
            offset = draw(st.integers(-2, 2)) if kind != "new" and is_numeric else 0
            if kind == "constant":
                operands.append(Constant(domain[0]))
            elif kind == "repeated" and made:
                x, domain = draw(st.sampled_from(made))
                if not all(type(v) is int and v + offset in pool for v in _ends(domain)):
                    offset = 0
                if all(v in pool for v in _ends(domain)):
                    operands.append(x + offset if offset else x)
                else:
                    operands.append(Constant(pool[0]))
            else:
                offset *= is_numeric and all(abs(v) < 1 << 59 for v in _ends(domain))
                domain = _moved(domain, -offset) if offset else domain
                x = Var(ValueSet(domain), label, len(made))
                made.append((x, domain))
                operands.append(x + offset if offset else x)
    return operands


def _domains(pool: Pool) -> st.SearchStrategy[Pool]:
    if isinstance(pool, range) and pool.step == 1:
        member = st.integers(pool[0], pool[-1])
        spans = st.tuples(member, member).map(lambda ends: range(min(ends), max(ends) + 1))
        return spans | st.lists(member, min_size=2, max_size=5).map(sorted) | st.just(pool)
    return st.lists(st.sampled_from(pool), min_size=2, max_size=5) | st.just(pool)


def _ends(domain: Pool) -> Sequence[Any]:
    """The values that decide whether a whole domain lies within some others."""
    return (domain[0], domain[-1]) if isinstance(domain, range) else domain


def _moved(domain: Sequence[Any], by: int) -> Pool:
    if isinstance(domain, range):
        return range(domain.start + by, domain.stop + by)
    return [value + by for value in domain]
