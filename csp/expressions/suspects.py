"""Follows a plain value that came from hashing variables, and refuses it in a constraint.

`hashing.py` notes the step that gives such a value, as `len(set(xs))` does. This module works out
which steps the value goes into. When one of those turns out to be a call of ours, it is refused.
"""

import sys
from collections.abc import Collection
from contextlib import suppress
from contextvars import ContextVar
from itertools import chain
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

from csp.expressions.frames import function_of, outside
from csp.expressions.values import is_numeric

if TYPE_CHECKING:
    from csp.expressions.bytecode import Listing

COMPARING = "for `xs == 1`, write `[x == 1 for x in xs]`, or make them with `model.array`"
COMPREHENSIONS = ("<genexpr>", "<listcomp>", "<dictcomp>")
MOST_SUSPECTS = 32  # that a thread remembers


class Source(NamedTuple):
    """A step whose plain value came from hashing variables."""

    place: int
    advice: str
    is_certain: bool = False  # whether it is a mistake beside variables too: `y == len(set(xs))`
    is_look_up: bool = False  # which may be among variables, and so may rightly decide an `if`
    key: int | None = None  # the step of `k` in `k in set(xs)`; a variable there is no mistake


class Suspect(NamedTuple):
    """A source, and the steps of its function that its value goes into."""

    code: CodeType
    source: Source
    certain: Collection[int]  # where it is always refused
    possible: Collection[int]  # where it is refused if what arrives has no variable in it
    is_returned: bool


_suspects: ContextVar[tuple[Suspect, ...]] = ContextVar("suspects", default=())


def too_early(subject: str, advice: str) -> TypeError:
    return TypeError(f"Python looked at {subject} too early, before there is a value: {advice}")


def has_variables(things: Any) -> bool:
    """Whether it is an expression, or a collection with one among its members or labels."""
    if not isinstance(things, Collection) or isinstance(things, str | bytes | range):
        return hasattr(things, "_flatten")
    labels = getattr(things, "index", ()) if hasattr(things, "iloc") else ()
    return any(map(has_variables, chain(labels, things)))


def note(frame: FrameType, source: Source) -> None:
    """Suspect a step of a running function, and the call of that function if it returns it."""
    known = function_of(frame)
    if source.is_look_up and known.listing.is_condition(source.place):
        return
    if (suspect := known.suspects.get(source)) is None:
        suspect = known.suspects[source] = _followed(known.code, known.listing, source)
    if not any(each is suspect for each in _suspects.get()):
        _suspects.set((*_suspects.get()[-MOST_SUSPECTS:], suspect))
    is_comprehension = frame.f_code.co_name in COMPREHENSIONS
    if frame.f_back is None or not (is_comprehension or suspect.is_returned):
        return
    if _is_cleared(source, frame):
        return
    caller = outside(outside(frame.f_back, "pandas"), "csp")
    is_collected = not any(map(known.listing.is_condition, suspect.certain))
    is_certain = source.is_certain and is_comprehension and is_collected
    call = function_of(caller).listing.place_of(caller)
    note(caller, Source(call, source.advice, is_certain, source.is_look_up))


def note_call(frame: FrameType, advice: str) -> None:
    """Suspect whatever the frame's running call gives."""
    note(frame, Source(function_of(frame).listing.place_of(frame), advice, is_certain=True))


def is_noted(frame: FrameType) -> bool:
    """Whether the frame's running step is a suspect already."""
    place = function_of(frame).listing.place_of(frame)
    return any(x.code is frame.f_code and x.source.place == place for x in _suspects.get())


def _followed(code: CodeType, listing: "Listing", source: Source) -> Suspect:
    """Follow a step's value through its statement, and through the names that it is stored in."""
    copies, pending = {source.place}, [source.place]
    while pending:
        found = set(listing.later_loads(pending.pop())) - copies
        copies |= found
        pending += found
    possible = {place for copy in copies for place in listing.around(copy)}
    is_returned = any(
        listing.kind(place + 1) == "return"
        or (listing.is_condition(place) and listing.returns_truths)
        for place in possible
    )
    certain = set(listing.consumers(source.place) if source.is_certain else ())
    return Suspect(code, source, certain, possible, is_returned)


def refuse_suspects(*, is_plain: bool) -> None:
    """Refuse the user's running call if a suspect went into it.

    `is_plain` says that what arrived has no variable in it. Beside variables, a count from an
    earlier statement is taken for data, as in `sum(chosen) < len(chosen)`.
    """
    if not (is_plain or _suspects.get()):
        return
    frame = outside(sys._getframe(), "csp")
    if is_plain:
        _refuse_compared_lists(frame)
    if not _suspects.get():
        return
    _refuse_in(frame, is_plain)
    while is_plain and frame.f_back is not None and _passes_on(frame):
        frame = frame.f_back
        _refuse_in(frame, is_plain)


def _refuse_in(frame: FrameType, is_plain: bool) -> None:
    for suspect in _suspects.get():
        if suspect.code is frame.f_code:
            place = function_of(frame).listing.place_of(frame)
            is_reached = place in (suspect.possible if is_plain else suspect.certain)
            if is_reached and not _is_cleared(suspect.source, frame):
                _suspects.set(())
                raise too_early("the variables", suspect.source.advice)


def _is_cleared(source: Source, frame: FrameType) -> bool:
    """Whether the key of a look-up is, or for all that can be told may be, a variable."""
    if source.key is None:
        return False
    try:
        return has_variables(function_of(frame).listing.value(source.key, frame))
    except LookupError:
        return True


def _passes_on(frame: FrameType) -> bool:
    """Whether the running call is given a parameter as it came: `def post(c): model.add(c)`."""
    listing, code = function_of(frame).listing, frame.f_code
    arguments = (listing.steps[each] for each in listing.operands(listing.place_of(frame))[1:])
    parameters = code.co_varnames[: code.co_argcount]
    return any(step.kind == "load" and step.argument in parameters for step in arguments)


def _refuse_compared_lists(frame: FrameType) -> None:
    """`xs == 1` is False for a list, which never asks its variables. Each call is checked once."""
    known = function_of(frame)
    if frame.f_lasti in known.checked_calls:
        return
    listing = known.listing
    for argument in listing.operands(listing.place_of(frame)):
        if listing.name(argument) == "compare" and len(sides := listing.operands(argument)) == 2:
            with suppress(LookupError):
                many, one = (listing.value(listing.unsliced(each), frame) for each in sides)
                is_value = is_numeric(one) or isinstance(one, str)
                if is_value and isinstance(many, list | tuple) and has_variables(many):
                    raise too_early("a list of variables", COMPARING)
    known.checked_calls.add(frame.f_lasti)
