"""Each way to write one job shop down as rows of numbers."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from problems.files import FileError, integer, quoted

MOST_JOBS = 1_000
MOST_STEPS = 10_000
LONGEST_STEP = 1_000_000_000
FORMS = (
    "a shop is the OR-Library's text ('JOBS MACHINES', then each job's machines and durations), "
    "Taillard's (a header, Times, Machines), (machine, duration) pairs, JSON, or "
    "a flexible shop (.fjs)"
)
ONLY_CHAINS = "a job shop here has only steps in a fixed order, each with machines and durations"
FURTHER_RULE = re.compile(
    r"set[-_ ]?up|change[-_ ]?over|\bs[ds]s?[dt]\b|preced|predecessor|successor|release"
    r"|(?<![a-z])due|deadline|transport",
    re.IGNORECASE,
)
OWN_MODEL = "for more, write a model with csp.Task in Python"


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


def uneven(header: Numbers, body: list[Numbers]) -> list[list[Any]]:
    """Like `or_library`, but jobs differ in length, and a row may start with its step count."""
    count, machines = _sizes(header, lengths=(2,))
    jobs = body[:count]
    if all(len(row.fields) % 2 and row.fields[0] == str(len(row.fields) // 2) for row in jobs):
        body = [row._replace(fields=row.fields[1:]) for row in jobs] + body[count:]
    elif all(len(row.fields) == machines and "0" not in row.fields[::2] for row in jobs):
        cause = "this looks like a table of times, and no table of machines follows"
        raise FileError(f"{cause}; {FORMS}", (jobs or [header])[0].line)
    for row in body[:count]:
        if len(row.fields) % 2 or not row.fields:
            cause = "a job has a machine and a duration for each step"
            raise FileError(f"{cause}, but this one has {len(row.fields):,} numbers", row.line)
    return pairs(header, body)


def pairs(header: Numbers | None, body: list[Numbers]) -> list[list[Any]]:
    """A row of (machine, duration) pairs for each job. The header is optional."""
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
    """Brandimarte's .fjs layout: each job's number of steps, and then for each step its number of
    options, followed by a machine and a duration for each option.
    """
    count, machines = _sizes(header, lengths=(2, 3, 4))
    jobs = [list(_options(row)) for row in body[:count]]
    _check_count(body, count, header)
    return choices(jobs, [row.line for row in body], machines)


def choices(jobs: list[list[list[str]]], lines: list[int], machines: int) -> list[list[Any]]:
    """The checked jobs. Each step of `jobs` lists a machine and a duration for each option."""
    _check_steps(sum(map(len, jobs)), lines[0])
    base = _base([field for job in jobs for step in job for field in step[::2]], machines, usual=1)
    return [
        [_steps(iter(step), line, machines, base) for step in job]
        for line, job in zip(lines, jobs, strict=True)
    ]


def is_flexible_job(row: Numbers) -> bool:
    try:
        return bool(list(_options(row)))
    except FileError:
        return False


def unsupported(name: str, line: int | None) -> FileError:
    """The error for set-up times and the like: a schedule that ignored them would be wrong."""
    return FileError(f"{quoted(name)} cannot be used: {ONLY_CHAINS}; {OWN_MODEL}", line)


def refuse_precedence_graph(rows: list[Numbers]) -> None:
    """Birgin's layout: 'STEPS ARCS MACHINES', a row for each arc, and a row for each step."""
    for place, header in enumerate(rows[:2]):
        if len(header.fields) == 3 and all(re.fullmatch("[0-9]{1,9}", f) for f in header.fields):
            steps, arcs, _ = map(int, header.fields)
            body = rows[place + 1 :]
            if arcs and len(body) == arcs + steps and all(len(r.fields) == 2 for r in body[:arcs]):
                cause = f"{arcs:,} arcs follow, which make a graph of precedences"
                raise FileError(f"{cause}, but {ONLY_CHAINS}; {OWN_MODEL}", header.line)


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
        other = f"if these are set-up times or precedences, {ONLY_CHAINS}"
        raise FileError(f"{cause}; {other}", rows[count].line)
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
