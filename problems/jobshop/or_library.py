"""Reads job shops in the text format of the OR-Library."""

import re

from problems import files
from problems.files import FileError, integer, quoted

MOST_JOBS = 1_000
MOST_STEPS = 10_000
LONGEST_STEP = 1_000_000_000
NUMERIC = re.compile(r"[+-]?\d[\d.]*")


def read(source: files.Source) -> list[list[tuple[int, int]]]:
    """Each job's (machine, duration) steps, from a file or, for `-`, standard input."""
    return files.read(source, parse)


def parse(text: str) -> list[list[tuple[int, int]]]:
    """Like `read`, for the text itself."""
    count = machines = header = 0
    jobs: list[list[tuple[int, int]]] = []
    for number, line in files.lines(text):
        fields = files.fields(line.partition("#")[0])
        if not any(map(NUMERIC.fullmatch, fields)):  # a blank line, a rule or a title
            continue
        if not header:
            if all(map(NUMERIC.fullmatch, fields)):  # or else it is a title with a number
                count, machines = _sizes(fields, number)
                header = number
        elif len(jobs) < count:
            jobs.append(_job(fields, machines, number))
        else:
            raise FileError(f"more jobs than the {count:,} that line {header} declares", number)
    if not header:
        raise FileError("there is no line 'JOBS MACHINES'")
    if len(jobs) < count:
        raise FileError(f"{count:,} jobs are declared, but {len(jobs):,} follow", header)
    return jobs


def _sizes(fields: list[str], line: int) -> tuple[int, int]:
    if len(fields) != 2:
        raise FileError(f"expected 'JOBS MACHINES', not {quoted(' '.join(fields))}", line)
    jobs = integer(fields[0], "the number of jobs", 1, MOST_JOBS, line)
    machines = integer(fields[1], "the number of machines", 1, MOST_STEPS, line)
    if jobs * machines > MOST_STEPS:
        raise FileError(
            f"{jobs * machines:,} steps are more than the limit of {MOST_STEPS:,}", line
        )
    return jobs, machines


def _job(fields: list[str], machines: int, line: int) -> list[tuple[int, int]]:
    if len(fields) != 2 * machines:
        wanted = f"{2 * machines:,} numbers, a machine and a duration for each step"
        raise FileError(f"a job has {wanted}, not {len(fields):,}", line)
    return [
        (
            integer(machine, "a machine", 0, machines - 1, line),
            integer(duration, "a duration", 0, LONGEST_STEP, line),
        )
        for machine, duration in zip(fields[::2], fields[1::2], strict=True)
    ]
