"""The values that a variable may take: integers, or any hashable labels."""

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from csp._override import override
from csp.engine.domain import Domain
from csp.engine.errors import ModelError
from csp.expressions.limits import check_exponent, limited
from csp.expressions.returning import check_returns
from csp.lowering.ranges import check_range

NO_LABELS: frozenset[Hashable] = frozenset()
LABEL_TYPES = {str, tuple, frozenset}  # the usual ones, whose values need no check one by one


class Bag(tuple[object, ...]):
    """In a fingerprint, items whose order has no meaning and may have come from a set."""


class Widened(float):
    """A NumPy float32 or float16. It equals that number, and `str` still gives its short decimal,
    which is what counts in arithmetic: as a plain float, 0.1 would print as 0.10000000149..."""

    printed: str

    @override
    def __str__(self) -> str:
        return self.printed


def check_not_widened(number: float) -> None:
    """Refuse a float32 that NumPy or pandas has already turned into a float with false digits."""
    if number.is_integer() or not abs(number) < 2**24 or _as_float32(number) != number:
        return
    short = float(f"{number:.6g}")  # the digits that a float32 always keeps
    if short != number and _as_float32(short) == number:
        raise ModelError(
            f"{number} is the float32 {short}, with digits that widening has added. Convert the "
            "data with `.astype(str).astype(float)`, or wrap the variables in `csp.VarArray`; if "
            "you mean every digit, pass a `Fraction`"
        )


def _as_float32(number: float) -> Any:
    import struct

    return struct.unpack("f", struct.pack("f", number))[0]


def as_integer(value: Any) -> int | None:
    """The integer that `value` equals (True, 2.0 and NumPy's numbers included), if there is one."""
    if type(value) is int:
        return value
    if not hasattr(value, "__int__") or getattr(value, "ndim", False):
        return None
    check_exponent(value)
    try:
        whole = int(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return whole if whole == value else None


def is_numeric(value: Any) -> bool:
    """Whether it is an integer, a float, a `Fraction` or a `Decimal`, told without any import."""
    return hasattr(value, "as_integer_ratio")


def whole(value: Any, name: str, *, least: int | None = None) -> int:
    """An argument that has to be an integer."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number = operator.index(value)
    if least is not None and number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    return number


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that it holds; anything else as it is."""
    if type(value).__module__ != "numpy" or getattr(value, "ndim", True):
        return value
    item = value.item()
    if type(item) is float and value.itemsize < 8 and not item.is_integer():
        item = Widened(item)
        item.printed = str(value)
    return item


def as_list(things: Any) -> list[Any]:
    """A list of the items. NumPy's integers become Python's all at once, which is far quicker."""
    is_vector = type(things).__name__ == "ndarray" and things.ndim == 1
    return list(things.tolist() if is_vector and things.dtype.kind in "iu" else things)


def are_integers(things: Iterable[Any]) -> bool:
    """Whether there are some, and each is a plain `int`."""
    return set(map(type, things)) == {int}


def is_data_frame(thing: Any) -> bool:
    """Whether it is a `DataFrame`, told without importing pandas."""
    return hasattr(type(thing), "iterrows")


def check_label(label: Hashable, known: Iterable[Hashable], subject: object) -> None:
    """Refuse a label that `subject` can never take: it is nearly always a slip of the pen."""
    if label not in known:
        import difflib

        spelled = {str(other).casefold(): other for other in sorted(known, key=repr)}
        nearest = difflib.get_close_matches(str(label).casefold(), spelled, n=1, cutoff=0)
        advice = f"did you mean {spelled[nearest[0]]!r}?" if nearest else "it takes only integers"
        raise ModelError(f"{label!r} is not a value of {subject}; {advice}")


def abridged(
    items: Sequence[Any], separator: str = ", ", limit: int = 12, show: Callable[[Any], str] = str
) -> str:
    """Items joined for printing, with the middle of a long sequence left out."""
    if len(items) <= limit:
        return separator.join(map(show, items))
    return separator.join([*map(show, items[: limit - 2]), "...", show(items[-1])])


def printable(text: str) -> str:
    """A user's text with its control characters spelt out, so that a terminal only shows it."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


class ValueSet:
    """A declared domain, checked once and shared by the variables that were declared with it."""

    __slots__ = ("labels", "members", "originals")

    def __init__(self, given: Iterable[Hashable] | Domain) -> None:
        self.members: range | Domain | tuple[Hashable, ...]
        self.labels = NO_LABELS
        self.originals: dict[int, Hashable] = {}  # values such as True, by the integer they equal
        if isinstance(given, Domain):
            low, high = (whole(bound, "a Domain's bound") for bound in given.bounds())
            check_range(low, high, f"the domain {type(given).__name__}")
            check_returns(given.__contains__)
            self.members = given
        elif isinstance(given, range):
            self.members = given if given.step > 0 else given[::-1]
            if given:
                check_range(self.members[0], self.members[-1], f"the domain {given}")
        else:
            self.members = self._listed(given)

    def __contains__(self, value: Hashable) -> bool:
        members, number = self.members, as_integer(value)
        if isinstance(members, tuple):
            return value in members
        if number is None or isinstance(members, range):
            return number is not None and number in members
        low, high = members.bounds()
        return low <= number <= high and number in members

    def _listed(self, given: Iterable[Hashable]) -> tuple[Hashable, ...]:
        if not isinstance(given, Iterable) or is_data_frame(given):
            raise TypeError(
                f"a domain is a range, an iterable of values or a Domain, not {given!r}; for "
                "bounds, write `range(low, high + 1)`"
            )
        if isinstance(given, set | frozenset):
            given = sorted(given, key=repr)  # a set's own order differs from run to run
        listed = as_list(limited(given, "values in a domain that is not a range or a Domain"))
        if are_integers(listed):
            for number in (min(listed), max(listed)):
                check_range(number, number, "the domain")
            return tuple(dict.fromkeys(listed))
        are_labels = set(map(type, listed)) <= LABEL_TYPES
        values = listed if are_labels else list(map(plain, listed))
        try:
            members = tuple(dict.fromkeys(values))
        except TypeError as error:
            raise TypeError(f"the values of a domain must be hashable: {error}") from None
        if are_labels:
            self.labels = frozenset(members) or NO_LABELS
            return members
        labels = []
        for value in members:
            number = as_integer(value)
            if number is not None:
                check_range(number, number, "the domain")
                if type(value) is not int:
                    self.originals[number] = value
            elif hasattr(value, "_flatten"):
                raise TypeError(f"a domain holds constants, not the expression {value}")
            elif value != value:
                raise ModelError(f"{value!r} cannot be in a domain: it does not equal itself")
            else:
                labels.append(value)
        self.labels = frozenset(labels) or NO_LABELS
        return members

    @override
    def __repr__(self) -> str:
        members = self.members
        if isinstance(members, Domain):
            return type(members).__name__
        if isinstance(members, range):
            return f"{members[0]}..{members[-1]}" if members and members.step == 1 else str(members)
        return "{" + abridged(members, show=repr) + "}"

    def most_values(self) -> int:
        """How many values it has, at most. A lazy domain is not listed for this."""
        if not isinstance(self.members, Domain):
            return len(self.members)
        low, high = self.members.bounds()
        return int(high) - int(low) + 1

    def is_boolean(self) -> bool:
        members = self.members
        return not isinstance(members, Domain) and all(value in (0, 1) for value in members)
