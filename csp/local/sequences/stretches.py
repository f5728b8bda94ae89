"""The small moves on routes. Each takes a stop and another slot, and makes them adjacent."""

from mypy_extensions import i64

from csp.local.sequences.ring import Ring


def last_of(ring: Ring, first: i64, length: i64, excluded: i64) -> i64:
    """The end of a stretch of at most that length, which stops short of a start or the excluded."""
    last = first
    while length > 1 and ring.after[last] < ring.nodes and ring.after[last] != excluded:
        last, length = ring.after[last], length - 1
    return last


def reverse(ring: Ring, first: i64, last: i64) -> None:
    tail, head = ring.before[first], ring.after[last]
    stop = first
    while stop != last:
        following = ring.after[stop]
        ring.link(stop, head)
        stop, head = following, stop
    ring.link(last, head)
    ring.link(tail, last)


def relocate(ring: Ring, first: i64, length: i64, tail: i64, is_turned: bool) -> None:
    """Or-opt: a stretch goes behind the tail."""
    last = last_of(ring, first, length, tail)
    ring.link(ring.before[first], ring.after[last])
    ring.link(last, ring.after[tail])
    ring.link(tail, first)
    if is_turned:
        reverse(ring, first, last)


def exchange(ring: Ring, first: i64, length: i64, other: i64, other_length: i64) -> None:
    """Two stretches change places. If both reach the ends of their routes, this is 2-opt*."""
    last, other_last = (
        last_of(ring, first, length, other),
        last_of(ring, other, other_length, first),
    )
    if ring.after[last] == other:
        relocate(ring, first, length_of(ring, first, last), other_last, False)
    elif ring.after[other_last] == first:
        relocate(ring, other, length_of(ring, other, other_last), last, False)
    else:
        tail, head = ring.before[first], ring.after[last]
        other_tail, other_head = ring.before[other], ring.after[other_last]
        ring.link(tail, other)
        ring.link(other_last, head)
        ring.link(other_tail, first)
        ring.link(last, other_head)


def length_of(ring: Ring, first: i64, last: i64) -> i64:
    return ring.rank[last] - ring.rank[first] + 1


def join(ring: Ring, stop: i64, other: i64) -> None:
    """2-opt if the two share a route, and else an exchange of the routes' tails."""
    following = ring.after[other]
    if ring.start_of[stop] == ring.start_of[other]:
        if ring.rank[other] < ring.rank[stop]:
            reverse(ring, following, stop)
        else:
            reverse(ring, stop, other)
    elif following < ring.nodes:
        exchange(ring, stop, ring.nodes, following, ring.nodes)
    else:
        relocate(ring, stop, ring.nodes, other, False)
