"""Catches the constraints that Python evaluates too early, by hashing their variables.

`x in {1, 2}` and `len(set(xs))` call no operator of ours, and give plain values that say nothing
about a solution. Yet variables must stay hashable, to be the keys of dictionaries. So a hash looks
at the instruction that asked for it:

- A look-up among values, such as `x in {1, 2}`, is refused there and then.
- A count, such as `len(set(xs))`, may be meant to count the variables themselves. It becomes a
  `Suspect`, which is refused only by a call of ours that its result goes into.
"""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from contextvars import ContextVar
from itertools import chain
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

from csp.expressions.values import is_numeric

if TYPE_CHECKING:
    from csp.expressions.bytecode import Listing

MEMBERSHIP = (
    "for `x in values` write `x.is_in(values)`, and for `x not in values` `~x.is_in(values)`; "
    "for `(x, y) in rows`, `csp.table([x, y], rows)`"
)
LOOK_UP = "for `dictionary[x]` or `dictionary.get(x)`, write `csp.element(dictionary, x)`"
COUNTING = (
    "for `len(set(xs))` write `csp.count_distinct(xs)`, or use `csp.all_different(xs)`, "
    "`csp.count(xs, value)` or `x.is_in(values)`. To count the variables themselves, write "
    "`len(dict.fromkeys(xs))`"
)
COMPARING = "for `xs == 1`, write `[x == 1 for x in xs]`, or make them with `model.array`"
PANDAS = {
    "isin": "for `series.isin(values)`, write `csp.VarArray(series).is_in(values)`",
    "map": "for `series.map(dictionary)`, write `series.map(lambda x: csp.element(dictionary, x))`",
    "nunique": "for `series.nunique()`, write `csp.count_distinct(series)`",
    "value_counts": "for `series.value_counts()`, write `csp.count(series, value)`",
    "mode": "for `series.mode()`, compare `csp.count(series, value)` for each value",
    **dict.fromkeys(
        ["is_unique", "duplicated"], "for values that differ, write `csp.all_different(series)`"
    ),
}
SET_MAKERS = {"set", "frozenset", "Counter", "unique", "drop_duplicates"}
SET_TESTS = {"issubset", "issuperset", "isdisjoint"}
MEASURES = {"len", "size", "shape", "compare", "subscript", "values", "most_common", *SET_TESTS}
SUMMARIES = {"sum", "all", "any", "min", "max", "int", "bool", "list", "append", *MEASURES}
MOST_FUNCTIONS, MOST_SUSPECTS = 500, 16  # that are remembered


class Suspect(NamedTuple):
    """A plain value that came from hashing variables, by the steps that it goes into."""

    code: CodeType
    at_once: Collection[int]  # in the same statement
    later: Collection[int]  # by way of Python variables
    is_returned: bool
    advice: str


class Function:
    """What is known about one function. It holds the code, so that its `id` stays taken."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.harmless: set[int] = set()  # the offsets of instructions that need no second look
        self.compared: set[int] = set()  # likewise, of calls that were given a plain truth value
        self.measures: dict[int, tuple[list[int], list[int]]] = {}  # by the step that makes a set
        self.suspects: dict[tuple[int, bool], Suspect] = {}
        self.listing: Listing | None = None


_functions: dict[int, Function] = {}  # by `id`, since code is slow to hash
_suspects: ContextVar[tuple[Suspect, ...]] = ContextVar("suspects", default=())


def watched_hash(expression: Any) -> int:
    """`Expression.__hash__`."""
    frame = sys._getframe(1)
    known = _functions.get(id(frame.f_code))
    if (known is None or frame.f_lasti not in known.harmless) and _is_harmless(expression, frame):
        _function(frame).harmless.add(frame.f_lasti)
    return id(expression) >> 4


def refuse_suspects(*, is_plain: bool) -> None:
    """Refuse the user's running call if a suspect went into it.

    Beside variables, a count from an earlier statement is taken for data, as in
    `sum(chosen) < len(chosen)`. It is not if what arrived `is_plain`, with no variable in it.
    """
    if is_plain:
        _refuse_compared_lists(_outside(sys._getframe(), "csp"))
    if not (suspects := _suspects.get()):
        return
    frame = _outside(sys._getframe(), "csp")
    for suspect in suspects:
        if suspect.code is frame.f_code:
            place = _listing(frame).place_of(frame)
            if place in suspect.at_once or (is_plain and place in suspect.later):
                _suspects.set(())
                raise _too_early("the variables", suspect.advice)


def _refuse_compared_lists(frame: FrameType) -> None:
    """`xs == 1` is False for a list, which does not even ask its variables. One look will do."""
    if frame.f_lasti in (known := _function(frame)).compared:
        return
    listing = _listing(frame)
    for argument in listing.operands(listing.place_of(frame)):
        if listing.name(argument) == "compare" and len(sides := listing.operands(argument)) == 2:
            with suppress(LookupError):
                many, one = (listing.value(each, frame) for each in sides)
                is_value = is_numeric(one) or isinstance(one, str)
                if is_value and isinstance(many, list | tuple) and _has_variables(many):
                    raise _too_early("a list of variables", COMPARING)
    known.compared.add(frame.f_lasti)


def _too_early(subject: str, advice: str) -> TypeError:
    return TypeError(f"Python looked at {subject} too early, before there is a value: {advice}")


def _is_harmless(expression: Any, frame: FrameType) -> bool:
    """Refuse the hash, or note a suspect. True if this instruction never calls for either."""
    if _package(frame) == "csp":
        return True
    if _package(frame) == "pandas":
        _look_at_pandas(frame)
        return False
    if frame.f_code.co_name == "<setcomp>":
        return not _follow_set(frame.f_back or frame)
    if frame.f_code.co_qualname == "Counter.update":
        _follow_set(_outside(frame, "collections"))
        return False
    listing = _listing(frame)
    name = listing.name(place := listing.place_of(frame))
    if name in SET_MAKERS:
        return not _follow_set(frame)
    if name in SET_TESTS:
        _note(frame, [], [place], COUNTING)
        return False
    return name not in ("in", "subscript", "get") or _is_by_identity(expression, frame, name)


def _is_by_identity(expression: Any, frame: FrameType, name: str) -> bool:
    """Whether a look-up is among variables. One among values is refused."""
    listing = _listing(frame)
    place = listing.place_of(frame)
    try:
        source = place - 1 if name == "in" else listing.operands(place)[0] - (name == "get")
        keys = listing.value(source, frame)
    except LookupError:
        if name != "in" or listing.steps[place + 1].kind == "branch":
            return True
        _note(frame, [], [place], MEMBERSHIP)
        return False
    if not isinstance(keys, Collection) or _has_variables(keys) or _is_filled(listing, source):
        return True
    labels = expression._labels
    if any(is_numeric(k) or isinstance(k, tuple) or labels is None or k in labels for k in keys):
        raise _too_early(f"`{expression}`", MEMBERSHIP if name == "in" else LOOK_UP)
    return len(keys) > 0


def _is_filled(listing: Listing, place: int) -> bool:
    """Whether a collection gains keys further on, as in `if cell not in seen: seen.add(cell)`."""
    steps = listing.steps
    return any(
        steps[each].kind == "put" or steps[each].argument in ("add", "setdefault")
        for each in range(place, len(steps))
        if steps[each].kind in ("put", "attribute")
        and steps[listing.first(each)].argument == steps[listing.first(place)].argument
    )


def _look_at_pandas(frame: FrameType) -> None:
    """pandas swallows an error in a hash, so even its look-ups can only be suspects."""
    caller = _outside(frame, "pandas")
    while frame.f_back is not caller and frame.f_back is not None:
        frame = frame.f_back
    method, arguments = frame.f_code.co_name, frame.f_code.co_varnames[: frame.f_code.co_argcount]
    if method in SET_MAKERS:
        _follow_set(caller)
    elif method in PANDAS and not _is_suspected(caller):
        series, *others = (frame.f_locals.get(name) for name in arguments)
        others = [getattr(each, "__self__", each) for each in others]  # as for `dictionary.get`
        is_data = hasattr(series, "iloc") or hasattr(series, "ngroups")  # and not an `Index`
        if is_data and not any(callable(x) or _has_variables(x) for x in others):
            call = [_listing(caller).place_of(caller)]
            may_select = method == "duplicated"  # each variable once, by `s[~s.duplicated()]`
            _note(caller, [] if may_select else call, call, PANDAS[method])


def suspect_pandas_call(frame: FrameType, advice: str) -> None:
    """Have the result of the user's running call refused, as pandas will swallow an error."""
    caller = _outside(frame, "pandas")
    call = [_listing(caller).place_of(caller)]
    _note(caller, call, call, advice)


def _is_suspected(frame: FrameType) -> bool:
    suspect = _function(frame).suspects.get((frame.f_lasti, True))
    return any(each is suspect for each in _suspects.get())


def _has_variables(keys: Any) -> bool:
    """Whether a collection has an expression among its members or keys, or in a tuple there."""
    if not isinstance(keys, Collection) or isinstance(keys, str | bytes | range):
        return hasattr(keys, "_flatten")
    labels = getattr(keys, "index", ()) if hasattr(keys, "iloc") else ()
    return any(map(_has_variables, chain(labels, keys)))


def _follow_set(frame: FrameType) -> bool:
    """Note where the set that a frame is making is counted or compared. False if nowhere."""
    known, listing = _function(frame), _listing(frame)
    if (place := listing.place_of(frame)) not in known.measures:
        later = [each for load in _loads(listing, place) for each in _measures(listing, load)]
        known.measures[place] = list(_measures(listing, place)), later
    if is_measured := any(known.measures[place]):
        _note(frame, *known.measures[place], COUNTING)
    return is_measured


def _measures(listing: Listing, place: int) -> Iterator[int]:
    """The operation that takes a set, if it gives a number or a truth value."""
    for each in listing.around(place)[1:]:
        if listing.steps[each].kind in ("call", "attribute", "compare", "subscript", "in"):
            if listing.name(each) in MEASURES:
                yield each
            return


def _loads(listing: Listing, place: int) -> Iterator[int]:
    """Where a value is read again, if its statement stores it or a summary of it."""
    around = listing.around(place)
    calls = [each for each in around[1:] if listing.steps[each].kind == "call"]
    if not SUMMARIES.issuperset(map(listing.name, calls)):
        return
    if calls and listing.name(calls[-1]) == "append":
        owner = listing.steps[listing.first(calls[-1])]
        yield from listing.loads(owner.argument, calls[-1])
    for each in around:
        if each + 1 < len(listing.steps) and listing.steps[each + 1].kind == "store":
            yield from listing.loads(listing.steps[each + 1].argument, each + 1)


def _note(frame: FrameType, at_once: list[int], later: list[int], advice: str) -> None:
    """Make a suspect of what a frame's running step gives, and of its call if that is returned."""
    known, listing = _function(frame), _listing(frame)
    if (key := (frame.f_lasti, bool(at_once))) not in known.suspects:
        known.suspects[key] = _followed(known.code, listing, at_once, later, advice)
    suspect = known.suspects[key]
    if not any(each is suspect for each in _suspects.get()):
        _suspects.set((*_suspects.get()[-MOST_SUSPECTS:], suspect))
    is_inner = frame.f_code.co_name in ("<genexpr>", "<listcomp>", "<dictcomp>")
    if (is_inner or suspect.is_returned) and frame.f_back is not None:
        caller = _outside(frame.f_back, "csp")
        call = [_listing(caller).place_of(caller)]
        _note(caller, call if at_once and is_inner else [], call, advice)


def _followed(
    code: CodeType, listing: Listing, at_once: list[int], later: list[int], advice: str
) -> Suspect:
    """Follow the values of some steps through a function."""
    sources = {*at_once, *later}
    pending = list(sources)
    while pending:
        found = set(_loads(listing, pending.pop())) - sources
        sources |= found
        pending += found
    first, rest = ({p for each in xs for p in listing.around(each)} for xs in (at_once, sources))
    ends = [step.kind for each in rest for step in listing.steps[each + 1 : each + 2]]
    return Suspect(code, first, rest, "return" in ends, advice)


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _outside(frame: FrameType, package: str) -> FrameType:
    """The nearest frame, from this one outwards, that does not belong to a package."""
    while _package(frame) == package and frame.f_back is not None:
        frame = frame.f_back
    return frame


def _function(frame: FrameType) -> Function:
    if (known := _functions.get(id(frame.f_code))) is None:
        if len(_functions) > MOST_FUNCTIONS:
            _functions.clear()
        known = _functions[id(frame.f_code)] = Function(frame.f_code)
    return known


def _listing(frame: FrameType) -> Listing:
    known = _function(frame)
    if known.listing is None:
        from csp.expressions.bytecode import Listing

        known.listing = Listing(known.code)
    return known.listing
