"""Lays JSON and Python's lists out with one row to a line, however they were wrapped."""

import json
import re
from collections.abc import Iterator

from problems import files

START = re.compile(r"\s*(?:[^\W\d][\w :]*[=:]\s*)?(?:[\w.]*array\()?(?=[\[{])")  # as in "board = "
BEYOND_JSON = re.compile(r'#[^"\n]*$|,(?=\s*(?:#.*\s*)?[\]}])', re.MULTILINE)  # a last comma too
SINGLE_QUOTES = re.compile(r"""'([^'"\n]*)'""")
FLOATS = re.compile(r"(?:[^0-9.]*[0-9]+\.(?=[\s,\]])){4,}[^0-9.]*")  # NumPy writes 5 as "5."
NO_CLUE = re.compile(r"\b(?:None|null|NaN|nan)\b")
SOLUTION = re.compile("solution|solved|answer", re.IGNORECASE)
LEAST_CELLS = 16


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Like `files.lines`. The rows of a list have the number of the line where it begins."""
    numbered = files.lines(NO_CLUE.sub('""', text) if "[" in text else NO_CLUE.sub(".", text))
    for number, line in numbered:
        if not (start := START.match(line)):
            yield number, line
            continue
        held, depth = [(number, line)], _depth(line)
        while depth > 0 and (following := next(numbered, None)):
            held.append(following)
            depth += _depth(following[1])
        source = "\n".join(line for _, line in held)[start.end() :].rstrip(",;) \t")
        try:
            value = json.loads(BEYOND_JSON.sub("", SINGLE_QUOTES.sub(r'"\1"', source)))
            rows = [(number, row) for row in _rows(value)]
        except (ValueError, RecursionError):  # NumPy prints no commas, but a row to a line
            rows = [(n, row.replace(".", "") if FLOATS.fullmatch(row) else row) for n, row in held]
        yield from rows


def _depth(line: str) -> int:
    return line.count("[") + line.count("{") - line.count("]") - line.count("}")


def _rows(value: object) -> Iterator[str]:
    if isinstance(value, dict):  # beside the puzzle may stand its name, rating or solution
        for key, item in value.items():
            is_text = isinstance(item, str) and len(item) >= LEAST_CELLS
            if (is_text or isinstance(item, list | dict)) and not SOLUTION.match(key):
                yield from ["", *_rows(item)]
    elif not isinstance(value, list):
        yield from str(value).splitlines()
    elif all(isinstance(x, list | dict) or (isinstance(x, str) and len(x) > 3) for x in value):
        for item in value:
            yield from _rows(item)
    else:
        yield ",".join(str(item).strip() or "." for item in value)
