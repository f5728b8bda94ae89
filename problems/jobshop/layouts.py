"""Each way to write one job shop down as rows of numbers."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from problems.files import FileError, integer, quoted

MOST_JOBS = 1_000
MOST_STEPS = 10_000
LONGEST_STEP = 1_000_000_000
FORMS = (
    "a shop is the OR-Library's text ('JOBS MACHINES', then each job's machines and durations), "
    "Taillard's (a header, Times, Machines), (machine, duration) pairs, or a flexible shop (.fjs)"
)


class Numbers(NamedTuple):
    line: int
    fields: list[str]
    heading: str  # "times" or "machines" under those words, and "pairs" for a row of pairs


def or_library(header: Numbers, body: list[Numbers]) -> list[list[Any]]:
    """A row for each job, with a machine and a duration for each step."""
    count, machines = _sizes(header, lengths=(2,))
    _check_steps(count * machines, header.line)
    _check_widths(body[:count], 2 * machines, "a machine and a duration for each step")
    return pairs(header, body)


def pairs(header: Numbers | None, body: list[Numbers]) -> list[list[Any]]:
    """Likewise, but brackets show the steps, so jobs may differ in length and need no header."""
    count, machines = _sizes(header, lengths=(2,)) if header else (len(body), MOST_STEPS)
    _check_count(body, count, header or body[0])
    _check_steps(sum(len(row.fields) for row in body) // 2, body[0].line)
    base = _base(
        [field for row in body for field in row.fields[::2]], machines, usual=0 if header else 1
    )
    return [_steps(iter(row.fields), row.line, machines, base) for row in body]


def taillard(header: Numbers, body: list[Numbers]) -> list[list[Any]]:
    """A table of durations and one of machines, each with a row for each job."""
    count, machines = _sizes(header, lengths=(2, 6))
    _check_steps(count * machines, header.line)
    times, routes = ([row for row in body if row.heading == h] for h in ("times", "machines"))
    if len(times) + len(routes) < len(body) or not times or not routes:
        times, routes = body[:count], body[count:]
        if not routes or any(len(set(row.fields)) != machines for row in routes):
            raise FileError(f"no table of machines follows; {FORMS}", header.line)
    for table in (times, routes):
        _check_widths(table, machines, "one for each step")
        _check_count(table, count, header)
    base = _base([field for row in routes for field in row.fields], machines, usual=1)
    return [
        [
            (_machine(machine, route.line, machines, base), _duration(duration, time.line))
            for machine, duration in zip(route.fields, time.fields, strict=True)
        ]
        for route, time in zip(routes, times, strict=True)
    ]


def flexible(header: Numbers, body: list[Numbers]) -> list[list[Any]]:
    """Brandimarte's: a job's number of steps, and for each its number of options, then those."""
    count, machines = _sizes(header, lengths=(2, 3, 4))
    jobs = [list(_options(row)) for row in body[:count]]
    _check_count(body, count, header)
    _check_steps(sum(map(len, jobs)), header.line)
    base = _base([field for job in jobs for step in job for field in step[::2]], machines, usual=1)
    return [
        [_steps(iter(step), row.line, machines, base) for step in job]
        for row, job in zip(body, jobs, strict=True)
    ]


def _options(row: Numbers) -> Iterator[list[str]]:
    fields = iter(row.fields)
    steps = integer(next(fields), "a flexible job's number of steps", 1, MOST_STEPS, row.line)
    for step in range(1, steps + 1):
        ways = integer(next(fields, "1"), "a step's number of machines", 1, MOST_STEPS, row.line)
        if len(options := list(islice(fields, 2 * ways))) < 2 * ways:
            raise FileError(f"a flexible job of {steps:,} steps ends in step {step:,}", row.line)
        yield options
    if next(fields, None) is not None:
        raise FileError(f"numbers follow the last of a flexible job's {steps:,} steps", row.line)


def _sizes(header: Numbers, lengths: tuple[int, ...]) -> tuple[int, int]:
    line, fields, _ = header
    if len(fields) not in lengths:
        raise FileError(f"expected 'JOBS MACHINES', not {quoted(' '.join(fields))}; {FORMS}", line)
    jobs = integer(fields[0], "the number of jobs", 1, MOST_JOBS, line)
    return jobs, integer(fields[1], "the number of machines", 1, MOST_STEPS, line)


def _check_steps(steps: int, line: int) -> None:
    if steps > MOST_STEPS:
        raise FileError(f"{steps:,} steps are more than the limit of {MOST_STEPS:,}", line)


def _check_count(rows: list[Numbers], count: int, header: Numbers) -> None:
    if len(rows) > count:
        cause = f"more jobs than the {count:,} that line {header.line} declares"
        raise FileError(cause, rows[count].line)
    if len(rows) < count:
        raise FileError(f"{count:,} jobs are declared, but {len(rows):,} follow", header.line)


def _check_widths(rows: list[Numbers], width: int, meaning: str) -> None:
    for row in rows:
        if len(row.fields) != width:
            cause = f"a job has {width:,} numbers, {meaning}, not {len(row.fields):,}"
            raise FileError(f"{cause}; {FORMS}" if row is rows[0] else cause, row.line)


def _base(fields: list[str], machines: int, usual: int) -> int:
    """The first machine's number: 0 if there is a 0, and 1 if the numbers reach `machines`."""
    used = {field.partition(".")[0].lstrip("+0") for field in fields}
    return 0 if "" in used else 1 if str(machines) in used else usual


def _steps(fields: Iterator[str], line: int, machines: int, base: int) -> list[tuple[int, int]]:
    return [(_machine(m, line, machines, base), _duration(next(fields), line)) for m in fields]


def _machine(field: str, line: int, machines: int, base: int) -> int:
    return integer(field, "a machine", base, machines - 1 + base, line) - base


def _duration(field: str, line: int) -> int:
    return integer(field, "a duration", 0, LONGEST_STEP, line)
