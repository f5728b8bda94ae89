"""Tests a `Domain`'s shortcuts against its members."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from random import Random

from csp._spelling import check_method_names
from csp.engine.domain import Domain
from csp.expressions.values import whole

WINDOW = 500  # neighbouring values that are tested together


def check_domain(domain: Domain, *, examples: int = 20, seed: int = 0) -> None:
    """Raise `AssertionError`, with a counter-example, if a `Domain` breaks its contract.

    `in` must give the same truth value each time. From any value within the bounds, member or not,
    `after` and `before` must give the nearest value that could be a member. `size_between` must
    not count too few.

    It tests `examples` stretches of 500 values, or all values if there are no more than that.
    """
    if not isinstance(domain, Domain):
        raise TypeError(f"expected an instance of csp.Domain, not {domain!r}")
    check_method_names(domain, Domain)
    low, high = (whole(bound, "a Domain's bound") for bound in domain.bounds())
    random = Random(whole(seed, "seed"))
    values = sorted(set(_samples(domain, low, high, whole(examples, "examples", least=1), random)))
    members = [value for value in values if value in domain]
    name = type(domain).__name__
    if members != [value for value in reversed(values) if value in domain][::-1]:
        raise AssertionError(f"{name}.__contains__() gives different answers for the same value")
    if not members:
        raise AssertionError(f"{name} has no member among the {len(values):,} values tested")
    for value in values:
        above, below = bisect_right(members, value), bisect_left(members, value)
        _check_jump(domain, "after", value, members[above : above + 1])
        _check_jump(domain, "before", value, members[max(below - 1, 0) : below])
    for _ in range(WINDOW):
        first, last = sorted(random.choices(members, k=2))
        known = bisect_right(members, last) - bisect_left(members, first)
        if (size := domain.size_between(first, last)) < known:
            raise AssertionError(
                f"{name}.size_between({first}, {last}) gave {size}, but at least {known} are there"
            )


def _samples(domain: Domain, low: int, high: int, count: int, random: Random) -> Iterator[int]:
    """Stretches at both bounds, and around where random jumps land, since members may be rare."""
    if high - low < count * WINDOW:
        yield from range(low, high + 1)
        return
    landings = [
        int(random.choice([domain.after, domain.before])(random.randint(low, high)))
        for _ in range(count)
    ]
    for middle in (low, high, *landings):
        yield from range(max(low, middle - WINDOW // 2), min(high, middle + WINDOW // 2) + 1)


def _check_jump(domain: Domain, method: str, value: int, nearest: list[int]) -> None:
    """`nearest` holds the first known member in the jump's direction, if there is one."""
    jump, step = getattr(domain, method), 1 if method == "after" else -1
    landing = whole(jump(value), f"the result of {method}()")
    text = f"{type(domain).__name__}.{method}({value}) gave {landing}"
    if (landing - value) * step <= 0:
        raise AssertionError(f"{text}, which is not {method} {value}")
    for member in nearest:
        if (landing - member) * step > 0:
            raise AssertionError(f"{text}, which skips the member {member}")
    low, high = domain.bounds()
    if low <= (nearer := landing - step) <= high and jump(nearer) != landing:
        raise AssertionError(f"{text}, but {method}({nearer}) gave {jump(nearer)}")
