"""Turns a text file, saved in whatever way, into numbered lines. Every reader starts here."""

import codecs
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import TypeVar

from typing_extensions import override

__all__ = [
    "NUMBERING",
    "FileError",
    "Source",
    "fields",
    "integer",
    "lines",
    "quoted",
    "read",
    "shown",
    "skip_title",
    "warn",
]

MOST_BYTES = 16 << 20
LONGEST_QUOTE = 30
EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE)
BINARY = re.compile("[\x00-\x08\x0e-\x1f]")
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")  # left in what a terminal showed
LINE_END = re.compile(r"\r{0,2}\n|\r")
FENCE = re.compile(r"^```\w*", re.MULTILINE)
PLAINER = {  # odd characters from pasting or other keyboards, and their plain forms
    **dict.fromkeys([0xFEFF, 0x2060, *range(0x200B, 0x2010)], ""),
    **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},
    ord("\N{NO-BREAK SPACE}"): " ",
    ord("\N{HORIZONTAL ELLIPSIS}"): "...",
}
# A spreadsheet's errors begin with #, so a reader would silently drop the row as a comment.
FAILED_CELL = re.compile(r"#(?<![^\r\n,;\t\"]#)(N/A|NV|DIV/0!|NAME\?|[A-Z]+!)(?![^\r\n,;\t\"])")
NUMBERING = re.compile(r"\W*n[or°º]\W*[0-9]+\W*", re.IGNORECASE)  # a title, such as "No.1"
FIELD = re.compile(r'[^\s,;|"]+')
INTEGER = re.compile(r"([+-]?[0-9]{1,18})(?:\.0{1,2})?")  # 3.0 is 3, but 3.000 may be 3000
MOSTLY_NUMBERS = re.compile(
    r"""^\W*\d+[\s,;]+\d+\W*$               # two numbers, and nothing else
    | (?<!\d)\d+(?:[^\w:/.-]+\d+){3}        # four in a row, but no date
    | (?<!\d)\d+:\d+[\s,;]+[A-Za-z]\d+:\d   # as in M0:3 M1:2
    """,
    re.VERBOSE,
)

Source = str | os.PathLike[str]
T = TypeVar("T")


class FileError(ValueError):
    """A file cannot be used. `line` counts from 1, and is None if no one line is at fault."""

    def __init__(self, cause: str, line: int | None = None, name: str | None = None) -> None:
        super().__init__(cause, line, name)
        self.cause, self.line, self.name = cause, line, name

    @override
    def __str__(self) -> str:
        place = f"line {self.line}" if self.line else None
        return ": ".join(filter(None, [shown(self.name or ""), place, self.cause]))


def read(source: Source, parse: Callable[[str], T]) -> T:
    """What `parse` makes of a file's text. The name `-` stands for standard input."""
    name = "standard input" if source == "-" else os.fspath(source)
    try:
        return parse(_decode(_load(source)))
    except OSError as error:
        raise FileError(error.strerror or str(error), None, name) from error
    except FileError as error:
        raise FileError(error.cause, error.line, name) from None


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number, as an editor shows it, and its text."""
    text = FENCE.sub("", text.translate(PLAINER)) if "`" in text else text.translate(PLAINER)
    if cell := FAILED_CELL.search(text):
        cause = f"{cell[0]} is a spreadsheet's error; mend that cell, or delete its row"
        raise FileError(cause, _line_of(cell))
    return enumerate(LINE_END.split(text) if "\r" in text else text.split("\n"), start=1)


def fields(line: str) -> list[str]:
    """What stands between spaces, tabs, commas, semicolons, bars and quotation marks."""
    return FIELD.findall(line)


def integer(field: str, meaning: str, least: int, most: int, line: int) -> int:
    """The number in a field, or an error that says what it should have been."""
    match = INTEGER.fullmatch(field)
    if match is None or not least <= int(match[1]) <= most:
        wanted = f"a whole number from {least:,} to {most:,}"
        raise FileError(f"{meaning} must be {wanted}, not {quoted(field)}", line)
    return int(match[1])


def quoted(text: str) -> str:
    """A piece of a file, short and safe enough for a message."""
    text = text.strip()
    return repr(text[:LONGEST_QUOTE]) + ("..." if len(text) > LONGEST_QUOTE else "")


def shown(text: str) -> str:
    """The text with each control character spelled out, so that no terminal obeys it."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def warn(line: int, doubt: str) -> None:
    warnings.warn(f"line {line}: {doubt}", stacklevel=2)


def skip_title(text: str, line: int, data: re.Pattern[str] = MOSTLY_NUMBERS) -> None:
    """Warn if a skipped title looks like data. Readers pass every title here."""
    if data.search(text):
        warn(line, f"{quoted(text)} looks like data, but is skipped as a title")


def _load(source: Source) -> bytes:
    # Pipes and devices do not know their size, so read just enough to see that it is too much.
    if source != "-":
        with open(source, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    else:
        data = sys.stdin.buffer.read(MOST_BYTES + 1) if sys.stdin else b""
    if len(data) > MOST_BYTES:
        raise FileError(f"the file is larger than the limit of {MOST_BYTES >> 20} MiB")
    if data in EMPTY:
        raise FileError("the file is empty")
    return data


def _decode(data: bytes) -> str:
    from problems.decoding import decoded  # here, since most commands read no file

    text = COLOUR_CODE.sub("", decoded(data))
    text = text.rstrip("\r\n").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z
    if control := BINARY.search(text):
        kind = "binary, or UTF-16 or UTF-32 that has no byte order mark or is cut short"
        cause = f"it holds {control[0]!r}, so the file is {kind}; save it as UTF-8"
        raise FileError(cause, _line_of(control))
    return text


def _line_of(match: re.Match[str]) -> int:
    return len(LINE_END.findall(match.string, 0, match.start())) + 1
