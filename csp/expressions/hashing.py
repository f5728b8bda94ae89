"""Catches the constraints that Python evaluates too early, by hashing their variables.

`x in {1, 2}` and `len(set(xs))` call no operator of ours, and give plain values that say nothing
about a solution. Yet variables must stay hashable, to be the keys of dictionaries. So a hash looks
at the instruction that asked for it:

- A look-up among values, such as `x in {1, 2}`, is refused there and then.
- A count, such as `len(set(xs))`, may be meant to count the variables themselves. It is noted in
  `suspects.py`, and refused only if its result goes into a constraint or an objective.
- Any other instruction is remembered as harmless, and costs next to nothing from then on.
"""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator, Mapping
from types import FrameType
from typing import TYPE_CHECKING, Any

from csp.expressions.frames import FUNCTIONS, function_of, outside, package_of
from csp.expressions.suspects import Source, has_variables, is_noted, note, too_early
from csp.expressions.values import is_numeric

if TYPE_CHECKING:
    from csp.expressions.bytecode import Listing

MEMBERSHIP = (
    "for `x in values` write `x.is_in(values)`, and for `x not in values` `~x.is_in(values)`; "
    "for `(x, y) in rows`, `csp.table([x, y], rows)`. To tell variables from constants, write "
    "`isinstance(cell, csp.Var)`"
)
LOOK_UP = "for `dictionary[x]` or `dictionary.get(x)`, write `csp.element(dictionary, x)`"
COUNTING = (
    "for `len(set(xs))` write `csp.count_distinct(xs)`, or use `csp.all_different(xs)`, "
    "`csp.count(xs, value)` or `x.is_in(values)`. To count the variables themselves, write "
    "`len(dict.fromkeys(xs))`"
)
PANDAS = {
    "isin": "for `series.isin(values)`, write `csp.VarArray(series).is_in(values)`",
    "map": "for `series.map(dictionary)`, write `series.map(lambda x: csp.element(dictionary, x))`",
    **dict.fromkeys(
        ["nunique", "factorize", "agg", "aggregate", "describe"],
        "for `series.nunique()`, write `csp.count_distinct(series)`",
    ),
    **dict.fromkeys(
        ["value_counts", "mode", "get_dummies"],
        "for how often a value occurs, write `csp.count(series, value)`",
    ),
    **dict.fromkeys(
        ["is_unique", "duplicated"], "for values that differ, write `csp.all_different(series)`"
    ),
}
# The methods of pandas whose results say nothing but what they found out by hashing. The results of
# the others may also serve to pick variables, as in `series[~series.duplicated()]`.
PANDAS_ANSWERS = {"isin", "map", "nunique", "is_unique"}

# Operations, as `Listing.name` calls them.
SET_MAKERS = {"set", "frozenset", "Counter", "unique", "drop_duplicates"}
SET_FILLERS = {"add", "update"}
SET_ALGEBRA = {"intersection", "difference", "symmetric_difference", "union"}
SET_TESTS = {"issubset", "issuperset", "isdisjoint"}
SET_COPIES = {"list", "tuple", "sorted", "operator", *SET_ALGEBRA}
SET_MEASURES = {"len", "size", "shape", "compare", "not", *SET_TESTS}
LOOK_UPS = {"in": MEMBERSHIP, "contains": MEMBERSHIP, "subscript": LOOK_UP, "get": LOOK_UP}

MOST_EMPTY_LOOK_UPS = 100  # in one function, before it is taken to look up by identity


def watched_hash(expression: Any) -> int:
    """`Expression.__hash__`."""
    frame = sys._getframe(1)
    known = FUNCTIONS.get(id(frame.f_code))
    if known is None or frame.f_lasti not in known.harmless:
        _examine(expression, frame)
    return id(expression) >> 4


def _examine(expression: Any, frame: FrameType) -> None:
    """Refuse the hash, note a suspect, or mark the frame's instruction as harmless."""
    package = package_of(frame)
    if package == "pandas":
        _examine_pandas(frame)
    elif package == "collections":  # a `Counter`, say, hashes on behalf of its caller
        caller = outside(frame, package)
        if caller is not frame and caller.f_lasti not in function_of(caller).harmless:
            _examine(expression, caller)
    elif package == "csp" or _is_harmless(expression, frame):
        function_of(frame).harmless.add(frame.f_lasti)


def _is_harmless(expression: Any, frame: FrameType) -> bool:
    """Whether the frame's instruction never gives a suspect. If it does, this notes the suspect."""
    if frame.f_code.co_name == "<setcomp>":  # a function of its own in Python 3.11
        return not _follow_set(frame.f_back or frame)
    listing = function_of(frame).listing
    name = listing.name(place := listing.place_of(frame))
    if name in LOOK_UPS:
        return _is_by_identity(expression, frame, name)
    if name in SET_TESTS:
        note(frame, Source(place, COUNTING))
        return False
    is_making_set = name in SET_MAKERS or name in SET_FILLERS or name in SET_ALGEBRA
    return not (is_making_set and _follow_set(frame))


def _is_by_identity(expression: Any, frame: FrameType, name: str) -> bool:
    """Whether a look-up is among variables. One among values is refused."""
    known = function_of(frame)
    listing, advice = known.listing, LOOK_UPS[name]
    place = listing.place_of(frame)
    if (source := listing.collection(place)) is None:
        return True
    try:
        keys = listing.value(source, frame)
    except LookupError:
        if listing.is_literal(source):
            raise too_early(f"`{expression}`", advice) from None
        if advice is LOOK_UP or listing.is_condition(place):
            return True
        note(frame, Source(place, advice, is_look_up=True))
        return False
    if not isinstance(keys, Collection):
        return True
    if listing.is_filled_later(source):  # as in `if cell not in seen: seen.add(cell)`
        if advice is LOOK_UP or (listing.is_condition(place) and not listing.returns_truths):
            return True
        note(frame, Source(place, advice))
        return False
    if has_variables(keys) or _is_grouping(keys):
        return True
    labels = expression._labels
    if any(is_numeric(k) or isinstance(k, tuple) or labels is None or k in labels for k in keys):
        raise too_early(f"`{expression}`", advice)
    known.empty_look_ups += len(keys) == 0
    return len(keys) > 0 or known.empty_look_ups > MOST_EMPTY_LOOK_UPS


def _is_grouping(keys: Collection[Any]) -> bool:
    """Whether a look-up is there to add its key, as in `neighbours[cell].append(other)`."""
    return isinstance(keys, Mapping) and getattr(keys, "default_factory", None) in (list, set, dict)


def _examine_pandas(frame: FrameType) -> None:
    """pandas swallows an error in a hash, so even its look-ups can only be suspects."""
    caller = outside(frame, "pandas")
    while frame.f_back is not caller and frame.f_back is not None:
        frame = frame.f_back
    method, code = frame.f_code.co_name, frame.f_code
    if method in SET_MAKERS:
        _follow_set(caller)
    elif (method in PANDAS or method == "__contains__") and not is_noted(caller):
        series, *others = (frame.f_locals.get(x) for x in code.co_varnames[: code.co_argcount])
        others = [getattr(each, "__self__", each) for each in others]  # as for `dictionary.get`
        place = function_of(caller).listing.place_of(caller)
        if method == "__contains__":
            if not has_variables(series):
                note(caller, Source(place, MEMBERSHIP, is_look_up=True))
        elif _holds_data(series) and not any(map(_is_meant_for_variables, others)):
            note(caller, Source(place, PANDAS[method], method in PANDAS_ANSWERS))


def _holds_data(thing: Any) -> bool:
    """Whether it is a `Series`, a `DataFrame` or groups of one. An `Index` holds only labels."""
    return hasattr(thing, "iloc") or hasattr(thing, "ngroups")


def _is_meant_for_variables(argument: Any) -> bool:
    """Whether `isin` or `map` gives the right answer with it, though it sees no values."""
    is_empty = isinstance(argument, Collection) and len(argument) == 0
    return is_empty or callable(argument) or has_variables(argument)


def _follow_set(frame: FrameType) -> bool:
    """Note where the set that a frame is making is counted or compared. False if nowhere."""
    known = function_of(frame)
    if frame.f_lasti not in known.measures:
        listing = known.listing
        place = listing.place_of(frame)
        maker = listing.name(place)
        if maker in SET_FILLERS:
            loads = listing.loads(listing.steps[listing.first(place)].argument, place)
        else:
            loads = listing.later_loads(place)
        later = [each for load in loads for each in _measures(listing, load, maker)]
        known.measures[frame.f_lasti] = [
            *_measures(listing, place, maker),
            *(each._replace(is_certain=False) for each in later),
        ]
    for source in (sources := known.measures[frame.f_lasti]):
        note(frame, source)
    return bool(sources)


def _measures(listing: Listing, place: int, maker: str) -> Iterator[Source]:
    """The operation that turns a set into a number or a truth value, if there is one."""
    is_counter = maker == "Counter"
    for each in listing.consumers(place)[1:]:
        name = listing.name(each)
        if name in SET_MEASURES or (is_counter and name in ("values", "most_common")):
            yield Source(each, COUNTING, is_certain=name != "most_common")
            return
        if name == "in" or (is_counter and name in ("subscript", "get")):
            if listing.steps[each].kind == "attribute":
                continue  # the call of `get` comes next
            yield Source(each, COUNTING, is_certain=True, key=listing.key(each))
            return
        if (
            listing.steps[each].kind in ("call", "attribute", "subscript")
            and name not in SET_COPIES
        ):
            return
