"""How two snapshots of a function's state differ, in words."""

import math
from collections.abc import Hashable, Sequence, Sized
from typing import Any

from csp.study.brief import Mention, brief
from csp.study.mirror.reach import Key, Reach
from csp.study.snapshots import MISSING

SHORT_LIST = 12


def changed(before: Reach, after: Reach) -> list[Key]:
    """The variables and attributes that differ between two snapshots.

    An object that is in only one of them is reported once, as a change of whatever holds it.
    """
    return [
        key
        for key in before.copies | after.copies
        if key[0] in before.owners
        and key[0] in after.owners
        and not same(before.copies.get(key, MISSING), after.copies.get(key, MISSING))
    ]


def same(a: Any, b: Any) -> bool:
    if a is b or a == b:
        return True
    if isinstance(a, Mention) and isinstance(b, Mention):
        # A value, such as a frozen dataclass, may be put back as an equal one.
        is_value = isinstance(a.thing, Hashable) and type(a.thing) is type(b.thing)
        return is_value and (a.thing == b.thing) is True
    if isinstance(a, int | float) and isinstance(b, int | float):
        # Adding 0.1 and taking it away again is a correct un-choose, but leaves a rounding error.
        is_rounded = isinstance(a, float) or isinstance(b, float)
        return is_rounded and math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-9)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    return False


def difference(path: str, before: Any, after: Any) -> str:
    if isinstance(before, frozenset) and isinstance(after, frozenset):
        changes = (("still holds", after - before), ("has lost", before - after))
        return f"{path} " + " and ".join(f"{verb} {brief(s)}" for verb, s in changes if s)
    if isinstance(before, list | tuple) and isinstance(after, list | tuple):
        if len(before) != len(after):
            return f"{path} {_resized(before, after)}"
        if _is_reordered(before, after):
            return f"{path} is in another order: it was {brief(before)} and is now {brief(after)}"
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if isinstance(before, dict) and isinstance(after, dict):
        blank = getattr(before, "blank", getattr(after, "blank", MISSING))
        pairs = ((k, before.get(k, blank), after.get(k, blank)) for k in before | after)
        places = [(f"{path}[{brief(k)}]", a, b) for k, a, b in pairs if not same(a, b)]
        if places:
            more = f" (and {len(places) - 2} more in {path})" * (len(places) > 2)
            return ", ".join(difference(*place) for place in places[:2]) + more
    was, now = brief(before), brief(after)
    return f"{path} was {was} and is now {'another that looks alike' if was == now else now}"


def _resized(before: Sequence[Any], after: Sequence[Any]) -> str:
    """Describes only the part that differs, since two long lists look the same when cut short."""
    shorter = min(len(before), len(after))
    head = next((i for i in range(shorter) if not same(before[i], after[i])), shorter)
    rest = shorter - head
    tail = next((i for i in range(rest) if not same(before[~i], after[~i])), rest)
    lost, kept = before[head : len(before) - tail], after[head : len(after) - tail]
    if not kept:
        return f"has lost {brief(lost)}"
    if lost:
        return f"had {brief(lost)} and now has {brief(kept)}, from index {head}"
    if tail:
        return f"still holds {brief(kept)} at index {head}"
    if head:
        return f"still holds {brief(kept)} after the {brief(before)} that it began with"
    return f"still holds {brief(kept)}"


def _is_reordered(before: Sequence[Any], after: Sequence[Any]) -> bool:
    is_short = len(before) <= SHORT_LIST
    return is_short and all(before.count(each) == after.count(each) for each in before)


def runaway(before: Reach, after: Reach) -> tuple[Key, str] | None:
    """The collection that has kept growing, if any, and a note on it for a `RecursionError`.

    A forgotten un-choose can carry a list past the base case. The faulty call then never returns,
    so the audit cannot compare it.
    """
    for key in changed(before, after):
        old, new = before.copies.get(key), after.copies.get(key)
        if isinstance(old, Sized) and isinstance(new, Sized) and len(new) > len(old) + SHORT_LIST:
            name = "".join(key)
            return key, (
                f"{name} has grown from {len(old):,} to {len(new):,} items. A missing mirror line "
                f"(un-choose) can carry it past a base case such as len({name}) == n. "
                "Test with >= instead, so that the calls return and the audit can check them."
            )
    return None
