"""Finds the job shops in a file, and tells which layout each is written in."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from problems import files
from problems.files import FileError, quoted
from problems.jobshop import json_shops, layouts
from problems.jobshop.layouts import FORMS, Numbers

Lines = list[tuple[int, str]]

NAME = re.compile(r'[\s#"]*instance[\s:,;]+([^\s,;"]+)[\s,;"]*', re.IGNORECASE)
TAILLARD = re.compile(r'[\s"]*(nb|number) of jobs', re.IGNORECASE)
NUMERIC = re.compile(r"[+-]?\d[\d.]*")
PAIR = re.compile(r"[(\[]\s*([-\d.]+)[\s,;]+([-\d.]+)\s*[)\]]")
LIKE_A_PAIR = re.compile(r"[(\[]\s*(?=[^)\]]{0,20}\d)\w+\s*,\s*\w+\s*[)\]]")
PYTHON_PAIR = re.compile(r"[\[,]\s*\(\d+, ?\d+\)")
COMMENT = re.compile(r"#(?![0-9]+:? *[(\[]+ *[0-9]).*")  # but "#2: (0, 3)" numbers a job
LIST = re.compile(r"\[\s*(?:[(\[]|$)")
# As in "jobs =" and "Job 2".
LABEL = re.compile(r"^[^(\[]*[:=]|^\s*(j(ob)?\s*#?|#)\d+(?=\s*[(\[])", re.IGNORECASE)
STEP_TABLE = re.compile(r"\W*job(_?id)?\W+(\w+\W+)?machine(_?id)?\W+\w+\W*$", re.IGNORECASE)
HEADING = re.compile(
    r"(?P<times>(processing )?times|durations)|(?P<machines>machines|machine (order|sequence)s?)"
)


def read(source: files.Source, *, instance: str | None = None) -> list[list[Any]]:
    """Each job's steps, from a file or, for `-`, standard input. Machines count from 0.

    A step is (machine, duration) or, in a flexible shop, a list of those to choose from.
    `instance` names one of several shops in the file.
    """
    is_fjs = os.fspath(source).lower().endswith(".fjs")
    return files.read(source, lambda text: _parse(text, instance, is_fjs))


def parse(text: str, *, instance: str | None = None) -> list[list[Any]]:
    """Like `read`, for the text itself."""
    return _parse(text, instance, is_fjs=False)


def _parse(text: str, instance: str | None, is_fjs: bool) -> list[list[Any]]:
    lines = _chosen(text, instance)
    text = "\n".join(line for _, line in files.lines(text))
    if json_shops.START.search(text) and not PYTHON_PAIR.search(text):
        return json_shops.parse(text)
    return _shop(lines, is_fjs)


def _chosen(text: str, wanted: str | None) -> Lines:
    """The lines of one instance. One without a name, as in Taillard's files, has its number."""
    parts: list[tuple[str, Lines]] = [("", [])]
    rows = 0  # a header alone is no shop yet
    for number, line in files.lines(text):
        name = NAME.fullmatch(line)
        if rows > 1 and (name or TAILLARD.match(line)):
            parts.append(("", []))
            rows = 0
        if name:
            parts[-1] = name[1], parts[-1][1]
        line = COMMENT.sub("", line)
        parts[-1][1].append((number, line))
        rows += len(fields := files.fields(line)) > 1 and _are_numbers(fields)
        rows += len(PAIR.findall(line))
    if len(parts) > 1 and not rows:
        parts[-2][1].extend(parts.pop()[1])
    names = [name or str(place) for place, (name, _) in enumerate(parts, start=1)]
    found = [
        lines
        for name, (_, lines) in zip(names, parts, strict=True)
        if wanted is None or name.lower() == str(wanted).lower()
    ]
    if len(found) == 1:
        return found[0]
    cause = f"there are {len(found):,} instances" if found else "there is no instance"
    cause += "" if wanted is None else f" named {quoted(str(wanted))}"
    raise FileError(f"{cause}; give --instance (instance= in Python) one of {', '.join(names)}")


def _are_numbers(fields: list[str]) -> bool:
    return all(map(NUMERIC.fullmatch, fields))


def _unwrapped(lines: Lines) -> Iterator[tuple[int, str]]:
    """A list in square brackets counts as one line, however it was wrapped."""
    rest = iter(lines)
    for number, line in rest:
        pieces = [line]
        depth = line.count("[") - line.count("]") if LIST.match(_bare(line)) else 0
        while depth > 0:
            if (following := next(rest, None)) is None:
                raise FileError("the brackets do not match; is the file cut short?", number)
            pieces.append(following[1])
            depth += following[1].count("[") - following[1].count("]")
        yield number, " ".join(pieces)


def _bare(line: str) -> str:
    return LABEL.sub("", line).strip()


def _jobs_of_pairs(text: str, line: int) -> Iterator[Numbers]:
    if slip := re.search(r"\w[^)\]]*", PAIR.sub("", text)):
        raise FileError(f"expected (machine, duration), not {quoted(slip[0])}", line)
    if max(accumulate((c in "([") - (c in ")]") for c in text)) > 3:
        raise FileError(f"these lists lie deeper than jobs of pairs do; {FORMS}", line)
    # A closing bracket that is not a pair's ends a job.
    for job in re.split(r"[)\]]", PAIR.sub(r" \1 \2 ", text)):
        if numbers := re.findall(r"[-\d.]+", job):
            yield Numbers(line, numbers, "pairs")


def _rows(lines: Lines) -> Iterator[Numbers]:
    heading, has_begun, has_all_jobs = "", False, False
    further: FileError | None = None
    for number, line in _unwrapped(lines):
        fields, bare = files.fields(line), _bare(line)
        has_pairs = re.match(r"\W*[(\[]", bare) and PAIR.search(bare)
        if (has_begun or has_pairs) and layouts.FURTHER_RULE.search(line):
            further = layouts.unsupported(line, number)
        if further and (has_pairs or NUMERIC.match(bare.lstrip("[( "))):
            raise further  # a line about set-ups or the like is refused only if data follows it
        if has_pairs:
            if has_all_jobs and bare != line.strip():  # a second list, under another name
                raise layouts.unsupported(line, number)
            jobs = list(_jobs_of_pairs(bare, number))
            yield from jobs
            has_all_jobs = len(jobs) > 1
            has_begun = True
        elif (fields and _are_numbers(fields)) or (
            has_begun and any(map(NUMERIC.fullmatch, fields))
        ):
            # Once jobs have begun, a row that mixes words and numbers is a mistake, not a title.
            yield Numbers(number, fields, heading)
            has_begun = True
        elif table := HEADING.fullmatch(" ".join(fields).lower().rstrip(": ")):
            heading = table.lastgroup or ""
        elif LIKE_A_PAIR.search(line):
            files.skip_title(line, number, LIKE_A_PAIR)
        else:
            files.skip_title(line, number)


def _shop(lines: Lines, is_fjs: bool) -> list[list[Any]]:
    rows = list(_rows(lines))
    if not rows:
        raise FileError(f"there is no line 'JOBS MACHINES'; {FORMS}")
    plain = next((place for place, row in enumerate(rows) if row.heading != "pairs"), None)
    if plain is None:
        return layouts.pairs(None, rows)
    for row in rows[:plain]:
        files.warn(row.line, "these pairs look like data, but are skipped as a title")
    titles = (line for number, line in lines if number < rows[plain].line)
    if len({len(row.fields) for row in rows}) == 1 and any(map(STEP_TABLE.match, titles)):
        raise FileError(f"a table with a row for each step cannot be read; {FORMS}", rows[0].line)
    layouts.refuse_precedence_graph(rows[plain:])
    header, *body = rows[plain:]
    if body and all(row.heading == "pairs" for row in body):
        return layouts.pairs(header, body)
    if {"times", "machines"} <= {row.heading for row in body} or len(header.fields) == 6:
        return layouts.taillard(header, body)
    if len(header.fields) == 3:
        return layouts.flexible(header, body)
    return _by_fit(header, body, is_fjs)


def _by_fit(header: Numbers, body: list[Numbers], is_fjs: bool) -> list[list[Any]]:
    """Try the layouts that have the same first line, and take the one that the rows fit."""
    fitting = {}
    for layout in (layouts.or_library, layouts.flexible, layouts.taillard, layouts.uneven):
        with suppress(FileError):
            fitting[layout] = layout(header, body)
    if is_fjs and (layouts.flexible in fitting or not fitting):
        return layouts.flexible(header, body)
    if not fitting:  # report the error of the likeliest layout
        seems_flexible = body and all(map(layouts.is_flexible_job, body[:2]))
        return (layouts.flexible if seems_flexible else layouts.uneven)(header, body)
    layout, jobs = next(iter(fitting.items()))
    if layouts.flexible in fitting and len(fitting) > 1:
        if layout is layouts.flexible:
            doubt = "read as a flexible shop; if it is none, write each step as (machine, duration)"
        else:
            doubt = "read as a shop with no choice of machines; if flexible, add a third number"
        files.warn(header.line, doubt)
    if layout is layouts.uneven:
        full = [len(job) == float(header.fields[1]) for job in jobs]
        if full.count(False) == 1:
            doubt = f"only this job does not have {header.fields[1]} steps; is its line cut short?"
            files.warn(body[full.index(False)].line, doubt)
    return jobs
