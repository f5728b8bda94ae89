"""The data of routes: checked, put in the order of the nodes, and scaled to integers."""

from collections.abc import Hashable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import chain, filterfalse
from math import isfinite, lcm
from typing import Any

from csp.constraints.bases import Expressions
from csp.constraints.entries import Row
from csp.constraints.keyed import (
    Keys,
    Matrix,
    amount,
    as_table,
    for_each,
    is_collection,
    positions,
)
from csp.engine.errors import ModelError
from csp.expressions.expression import Constant, Expression
from csp.expressions.nesting import as_mapping, is_pandas
from csp.expressions.operands import as_number
from csp.expressions.values import abridged, plain

FINEST = 10**12  # the largest time or load after scaling, which leaves room to add them up


def skippable(optional: Any, places: Keys, depot: int) -> tuple[int, ...]:
    """The nodes that may be skipped: from one truth value, one for each place, or some stops."""
    if not is_collection(optional):
        if not isinstance(plain(optional), bool):
            raise TypeError(f"optional is True, False or a list of stops, not {optional!r}")
        return tuple(node for node in range(len(places)) if optional and node != depot)
    table = optional if isinstance(optional, Mapping) or is_pandas(optional) else list(optional)
    items = list(table.values() if isinstance(table, Mapping) else table)
    if isinstance(table, Mapping) or (items and all(type(plain(x)) is bool for x in items)):
        flags = for_each_node(table, places, depot, "optional")
        if None in (flag for node, flag in enumerate(flags) if node != depot):
            # Spare keys alone or missing keys alone are harmless. Both suggest a mismatch.
            for key in as_mapping(table) if not isinstance(table, list) else ():
                if key not in places:
                    raise ModelError(f"optional has an entry for {key!r}, which is not a place")
        return tuple(node for node, flag in enumerate(flags) if flag and node != depot)
    nodes = {place: node for node, place in enumerate(places) if node != depot}
    return tuple(sorted({node_of(stop, nodes) for stop in items}))


def for_each_node(given: Any, places: Keys, depot: int, what: str) -> list[Any]:
    """A value for each node, or None where there is none. A list may omit the depot's."""
    table = as_table(given, what)
    is_short = len(table) == len(places) - 1 and not positions(places, len(table))
    if not (isinstance(table, list) and is_short):
        return for_each(table, places, what)
    values = for_each(table, [*places[:depot], *places[depot + 1 :]], what)
    return [*values[:depot], None, *values[depot:]]


def node_of(stop: Any, nodes: dict[Hashable, int]) -> int:
    stop = plain(stop)
    if not isinstance(stop, Hashable) or isinstance(stop, Expression | bool) or stop not in nodes:
        raise ModelError(f"{stop!r} is not one of the stops {abridged(list(nodes), show=repr)}")
    return nodes[stop]


def as_bounds(values: list[Any], what: str) -> list[Any]:
    return [x if isinstance(x, Expression) else amount(x, what, is_signed=True) for x in values]


class Amounts:
    """A matrix of checked and exact numbers, as integers over one denominator. It may have a
    million floats, and to make a `Fraction` of each would take longer than to find good routes."""

    def __init__(self, matrix: Matrix, what: str, *, is_signed: bool = False) -> None:
        self.kinds = set(map(type, chain(*matrix)))
        if self.kinds <= {int, float}:
            entries = list(dict.fromkeys(chain(*matrix)))
            # Only costs are signed, and those may be of any size, as an objective can be rounded.
            limits = [] if is_signed else [min(entries), max(entries)]
            for entry in chain(limits, filterfalse(isfinite, entries)):
                amount(entry, what, is_signed=is_signed)
            # A float counts as the decimal that it prints as.
            ratios = list(map(Decimal.as_integer_ratio, map(Decimal, map(repr, entries))))
        else:
            exact = {x: amount(x, what, is_signed=is_signed) for x in chain(*matrix)}
            entries, ratios = list(exact), [x.as_integer_ratio() for x in exact.values()]
        self.denominator = common = lcm(*{below for _, below in ratios})
        numerators = [above * (common // below) for above, below in ratios]
        whole = dict(zip(entries, numerators, strict=True))
        self.rows: list[Row] = [tuple(map(whole.__getitem__, row)) for row in matrix]
        # These two stand for all the entries in `common_scale`.
        self.extremes = [Fraction(1, common), Fraction(max(numerators), common)]

    def times(self, scale: int | Fraction) -> list[Row]:
        """The scale is a multiple of the denominator."""
        if (factor := scale // self.denominator) == 1:
            return self.rows
        return [tuple([factor * numerator for numerator in row]) for row in self.rows]


def with_stays(legs: list[Row], stays: list[Any], scale: int) -> list[Row]:
    """Each leg takes longer by the service at the place that it leaves."""
    pairs = zip(stays, legs, strict=True)
    return [tuple(map(int(scale * stay).__add__, row)) for stay, row in pairs]


def common_scale(rows: list[list[Any]], what: str) -> int:
    """The least factor that makes all the constants whole."""
    constants = [x for row in rows for x in row if not isinstance(x, Expression)]
    scale = lcm(*{x.denominator for x in constants})
    if scale > 1 and scale * max(map(abs, constants)) > FINEST:
        digits = len(str(int(FINEST // max(1, *map(abs, constants))))) - 1
        raise ModelError(
            f"the {what} have too many digits to be scaled exactly; "
            f"round them to at most {digits} decimals, as with `np.round(values, {min(digits, 3)})`"
        )
    return scale


def scaled_bounds(bounds: list[Any], scale: int) -> Expressions:
    """The bounds times `scale`. A variable that is both ends of a window stays one expression."""
    xs = {x: as_number(x) for x in bounds if isinstance(x, Expression)}
    if scale > 1:
        xs = {x: scale * number for x, number in xs.items()}
    return tuple(xs[x] if isinstance(x, Expression) else Constant(int(scale * x)) for x in bounds)
