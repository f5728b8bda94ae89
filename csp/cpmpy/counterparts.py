"""For each of CPMpy's operators and globals, by its name there, the same thing in our terms.

Each takes the arguments as CPMpy orders them, already converted. The meaning to match is that of
the CPMpy class's `value()`.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import csp
from csp.cpmpy.truncating import Truncated
from csp.expressions.arithmetic import Formula
from csp.expressions.comparison import MEANINGS, Comparison
from csp.expressions.operands import as_expression
from csp.expressions.sums import Sum
from csp.expressions.truths import as_constraint


class NoCounterpart(Exception):
    """We have nothing for the global of this name, or not with these arguments."""


def _compare(symbol: str, left: Any, right: Any) -> csp.Constraint:
    return Comparison(symbol, as_expression(left), right)


def _weighted(weights: list[Any], xs: list[Any]) -> csp.Expression:
    if all(type(w) is int for w in weights) and all(isinstance(x, csp.Var) for x in xs):
        return Sum(list(zip(weights, xs, strict=True)), len(xs), 0)  # the usual case, in one step
    return as_expression(sum(w * x for w, x in zip(weights, xs, strict=True)))


def _is_at_least(x: Any, least: int) -> bool:
    """Whether `x` is a constant or a variable that is never below `least`."""
    if isinstance(x, csp.Var) and isinstance(x.domain.members, range):
        x = x.domain.members.start
    return isinstance(x, int) and x >= least


def _among(xs: list[Any], values: list[int]) -> Any:
    # The zero term makes the number undefined if one of `xs` is; `is_in` would only be false.
    return sum(as_expression(x).is_in(values) for x in xs) + 0 * sum(xs)


def _all_different_except(xs: list[Any], values: list[int]) -> csp.Constraint:
    if not values:
        return csp.all_different(xs)
    if len(values) > 1:
        xs = [csp.if_then_else(as_expression(x).is_in(values), values[0], x) for x in xs]
    return csp.all_different(xs, exempt=values[0])


def _short_table(xs: list[Any], rows: list[list[Any]], forbidden: bool = False) -> csp.Constraint:
    rows = [[csp.ANY if value == "*" else value for value in row] for row in rows]
    return csp.table(xs, rows, forbidden=forbidden)


def _cardinality(xs: list[Any], values: list[int], counts: list[Any], closed: bool) -> Any:
    by_value = dict(zip(values, counts, strict=True))
    repeats = [
        n == by_value[v] for v, n in zip(values, counts, strict=True) if n is not by_value[v]
    ]
    listed = [as_expression(x).is_in(values) for x in xs if closed]
    return csp.all_of(csp.cardinality(xs, by_value), repeats, listed)


def _precedence(xs: list[Any], values: list[int]) -> csp.Constraint:
    if len(set(values)) < len(values):
        raise NoCounterpart("precedence")
    return csp.value_precede(xs, values)


def _tasks(
    starts: list[Any], durations: list[Any], ends: list[Any] | None, present: list[Any] | None
) -> tuple[list[csp.Task], list[Any]]:
    """The tasks, and what must hold beside them. Nothing is asked of an absent one."""
    tasks, needs = [], []
    for place, (start, duration) in enumerate(zip(starts, durations, strict=True)):
        is_present = True if present is None else present[place]
        if isinstance(duration, int) and duration < 0:
            duration = 0
            needs.append(~as_constraint(is_present))
        tasks.append(csp.Task(start, duration, present=is_present))
        if ends is not None:
            fits = tasks[-1].end == ends[place]
            needs.append(fits if present is None else csp.implies(is_present, fits))
    return tasks, needs


def _no_overlap(starts: Any, durations: Any, ends: Any = None, *, present: Any = None) -> Any:
    tasks, needs = _tasks(starts, durations, ends, present)
    return csp.all_of(needs, csp.no_overlap(tasks))


def _cumulative(starts: Any, durations: Any, *rest: Any, present: Any = None) -> Any:
    demands, capacity = rest[-2:]
    tasks, needs = _tasks(starts, durations, rest[0] if len(rest) == 3 else None, present)
    amounts = []
    for task, demand in zip(tasks, demands, strict=True):
        if not _is_at_least(demand, 0):  # ours refuses a negative demand even of an absent task
            needs.append(csp.implies(task.present, demand >= 0))
            demand = csp.maximum([demand, 0])
        amounts.append(demand)
    return csp.all_of(needs, csp.cumulative(tasks, amounts, capacity))


def _rectangles(xs: Any, widths: Any, rights: Any, ys: Any, heights: Any, tops: Any) -> Any:
    if not all(_is_at_least(side, 1) for side in (*widths, *heights)):
        raise NoCounterpart("no_overlap2d")  # in CPMpy, a flat rectangle is still in the way
    across, across_needs = _tasks(xs, widths, rights, None)
    down, down_needs = _tasks(ys, heights, tops, None)
    return csp.all_of(across_needs, down_needs, csp.no_overlap_2d(across, down))


def _subcircuit_through(*args: Any) -> csp.Constraint:
    *successors, node = args
    return csp.all_of(csp.circuit(successors, optional=True), successors[node] != node)


Counterparts = dict[str, Callable[..., Any]]

OPERATORS: Counterparts = {
    **{symbol: partial(_compare, symbol) for symbol in MEANINGS},
    "and": csp.all_of,
    "or": csp.any_of,
    "->": csp.implies,
    "not": lambda x: ~as_constraint(x),
    "sum": lambda *xs: _weighted([1] * len(xs), list(xs)),
    "wsum": _weighted,
    "sub": operator.sub,
    "-": operator.neg,
}

FUNCTIONS: Counterparts = {
    "min": lambda *xs: csp.minimum(xs),
    "max": lambda *xs: csp.maximum(xs),
    "abs": abs,
    "mul": operator.mul,
    "div": partial(Truncated, "div"),
    "mod": partial(Truncated, "mod"),
    "pow": partial(Formula, "**"),
    "element": csp.element,
    "nd_element": lambda array, *indexes: csp.element(array, indexes),
    "count": csp.count,
    "among": _among,
    "nvalue": lambda *xs: csp.count_distinct(xs),
    "nvalue_except": lambda xs, value: csp.count_distinct([*xs, value]) - 1,
    "IfThenElseNum": csp.if_then_else,  # from the XCSP3 loader
}

CONSTRAINTS: Counterparts = {
    "alldifferent": lambda *xs: csp.all_different(xs),
    "alldifferent_except_0": _all_different_except,
    "alldifferent_except_n": _all_different_except,
    "allequal": lambda *xs: csp.all_of(a == b for a, b in pairwise(xs)),
    "circuit": lambda *xs: csp.circuit(xs),
    "inverse": csp.inverse,
    "table": csp.table,
    "negative_table": partial(csp.table, forbidden=True),
    "short_table": _short_table,
    "regular": csp.regular,
    "mdd": csp.regular,
    "ite": lambda test, a, b: csp.if_then_else(test, as_constraint(a), as_constraint(b)),
    "indomain": lambda x, values: as_expression(x).is_in(values),
    "xor": lambda *xs: reduce(operator.xor, map(as_constraint, xs), as_constraint(False)),
    "cumulative": _cumulative,
    "cumulative_optional": lambda *args: _cumulative(*args[:-1], present=args[-1]),
    "no_overlap": _no_overlap,
    "no_overlap_optional": lambda *args: _no_overlap(*args[:-1], present=args[-1]),
    "reservoir": csp.reservoir,
    "reservoir_optional": lambda *args: csp.reservoir(*args[:-1], present=args[-1]),
    "precedence": _precedence,
    "gcc": _cardinality,
    "increasing": lambda *xs: csp.increasing(xs),
    "decreasing": lambda *xs: csp.increasing(xs[::-1]),
    "strictly_increasing": lambda *xs: csp.increasing(xs, strict=True),
    "strictly_decreasing": lambda *xs: csp.increasing(xs[::-1], strict=True),
    "lex_less": csp.lex_less,
    "lex_lesseq": csp.lex_less_equal,
    "lex_chain_less": lambda *rows: csp.all_of(map(csp.lex_less, rows, rows[1:])),
    "lex_chain_lesseq": lambda *rows: csp.all_of(map(csp.lex_less_equal, rows, rows[1:])),
    # Those that only the XCSP3 loader makes:
    "subcircuit": lambda *xs: csp.circuit(xs, optional=True),
    "subcircuitwithstart": _subcircuit_through,
    "inverseOne": lambda xs: csp.inverse(xs, xs),
    "negative_shorttable": partial(_short_table, forbidden=True),
    "NotInDomain": lambda x, others: csp.all_of(x != other for other in others),
    "no_overlap2d": _rectangles,
}

COUNTERPARTS = OPERATORS | FUNCTIONS | CONSTRAINTS
GLOBALS = frozenset(FUNCTIONS | CONSTRAINTS)
