"""How a long sum was made, so that its terms can be written out as if it had no inner sums.

A model's fingerprint lists those terms. So their order, and when repeated terms are merged, are
part of the format of checkpoints, and must not depend on how sums share their parts.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.expressions.expression import extended
from csp.expressions.numerators import Terms, in_whole_steps

if TYPE_CHECKING:
    from csp.expressions.sums import Sum

SHORT = 16  # terms; a longer sum is extended or merged, and not copied
Prefix = tuple[Terms, int]  # the first so many terms of a list: see `extended`


class Origin:
    """The first `count` terms of a sum stand for what `operation` makes of the terms of `parts`.

    If it `may_hide` something, a sum's own weights do not tell whether those written out are whole:
    the operation, or an earlier one, may merge repeated terms, or has met a fractional domain.
    """

    __slots__ = ("count", "depth", "may_hide", "operation", "parts", "result")

    def __init__(
        self, operation: Callable[..., Prefix], parts: tuple[Sum, ...], count: int, may_merge: bool
    ) -> None:
        self.operation, self.parts, self.count = operation, parts, count
        self.may_hide: bool = may_merge or any(map(may_hide, parts))
        self.depth: int = 1 + max((origin.depth for origin in self.earlier()), default=0)
        self.result: Prefix | None = None

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        """Earlier origins go first, so that pickle does not recurse down their chain. As in a
        Fenwick tree, each lists those back to a rounder depth than its own."""
        earlier = self.history(lambda origin: origin.depth >= self.depth & (self.depth - 1))[:-1]
        return _restored, (earlier, self.operation, self.parts, self.count, self.may_hide)

    def earlier(self) -> list[Origin]:
        return [part.origin for part in self.parts if part.origin is not None]

    def history(self, is_wanted: Callable[[Origin], bool]) -> list[Origin]:
        """The wanted origins that led to this one, earliest first, and then this one."""
        found, seen = [self], {self}
        for origin in found:
            for each in origin.earlier():
                if each not in seen and is_wanted(each):
                    seen.add(each)
                    found.append(each)
        return sorted(found, key=lambda origin: origin.depth)

    def written_out(self) -> Prefix:
        if self.result is None:
            for origin in self.history(lambda origin: origin.result is None):
                origin.result = origin.operation(*map(written_out, origin.parts))
        assert self.result is not None
        return self.result


def _restored(earlier: list[Origin], *arguments: Any) -> Origin:
    return Origin(*arguments)


def written_out(total: Sum) -> Prefix:
    if total.origin is None:
        return total.shared, total.count
    terms, count = total.origin.written_out()
    later = total.shared[total.origin.count : total.count]
    return extended(terms, count, later), count + len(later)


def may_hide(total: Sum) -> bool:
    if total.origin is not None and total.origin.may_hide:
        return True
    return total.kind is not int and any(x._labels for _, x in total.terms)


def merged(terms: Terms) -> Terms:
    """The same sum, with each term once."""
    found: dict[int, tuple[Any, Any]] = {}
    for term in terms:
        key = id(term[1])
        found[key] = (found[key][0] + term[0], term[1]) if key in found else term
    return list(found.values())


def are_alike(first: int, second: int) -> bool:
    """Whether sums of these lengths are merged when they are added. Otherwise, adding a sum to
    itself over and over would double its list each time."""
    return min(first, second) > SHORT and 4 * min(first, second) > max(first, second)


# The operations


def added(left: Prefix, right: Prefix) -> Prefix:
    if right[1] > SHORT and right[1] > left[1]:
        left, right = right, left
    if are_alike(left[1], right[1]):
        terms, count = totalled(left, right)
        # Each weight is made anew, since a fingerprint notes where a `Fraction` object recurs.
        return [(0 + weight, x) for weight, x in terms], count
    return extended(*left, right[0][: right[1]]), left[1] + right[1]


def totalled(*parts: Prefix) -> Prefix:
    terms = merged([term for shared, count in parts for term in shared[:count]])
    return terms, len(terms)


def multiplied(factor: Any, is_whole: bool, part: Prefix) -> Prefix:
    shared, count = part
    return [(int(w * factor) if is_whole else w * factor, x) for w, x in shared[:count]], count


def made_whole(part: Prefix) -> Prefix:
    shared, count = part
    return in_whole_steps(shared[:count])[1], count
