"""Input that is too large to hold is refused before it is listed."""

from collections.abc import Iterable, Iterator, Sized
from itertools import chain, islice
from typing import Any, TypeVar

from csp.engine.errors import ModelError

Item = TypeVar("Item")

MOST_ITEMS = 10_000_000  # in one collection, or variables from one call
MOST_DEPTH = 1000  # of collections inside each other
MOST_SHAPED_DEPTH = 200  # lower where the shape is kept, since that code is recursive
MOST_EXPONENT = 1000  # of a `Decimal`; floats end at 324


def too_many(what: str) -> ModelError:
    return ModelError(f"there are too many {what}: the limit is {MOST_ITEMS:,}")


def too_deep() -> ModelError:
    return ModelError(
        f"a collection holds itself, or is nested too deeply: the limit is {MOST_DEPTH:,} levels, "
        f"and {MOST_SHAPED_DEPTH} where its shape matters"
    )


def limited(things: Iterable[Item], what: str) -> Iterable[Item]:
    """The same items, unless there are too many. A generator stays lazy, as it may be endless."""
    if not isinstance(things, Sized):
        rest = iter(things)
        return chain(islice(rest, MOST_ITEMS), _refuse_more(rest, what))
    # `len` overflows for a long range.
    if things[MOST_ITEMS:] if isinstance(things, range) else len(things) > MOST_ITEMS:
        raise too_many(what)
    return things


def _refuse_more(rest: Iterator[Item], what: str) -> Iterator[Item]:
    for _ in rest:
        raise too_many(what)
    yield from ()


class DepthLimit:
    """A context that turns a `RecursionError` into the error about deep collections."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if kind is RecursionError:
            raise too_deep() from None


def check_exponent(number: Any) -> None:
    """As an exact fraction, `Decimal("1e-999999999")` would have a billion digits."""
    if hasattr(number, "adjusted") and abs(number.adjusted()) > MOST_EXPONENT:
        raise ModelError(
            f"{number:.3g} is too large or too small: the limit of a Decimal's exponent is "
            f"{MOST_EXPONENT:,} either way"
        )
