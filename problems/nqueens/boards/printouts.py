"""Rewrites what MiniZinc, NumPy and spreadsheets print as plain lists. Lines keep their numbers."""

import re
from math import isqrt

from problems.files import LINE_END

SOLUTION_END = re.compile(r"^-{10}(?=\s*$)", re.MULTILINE)
DASHED_ROW = re.compile(r"^(?=.*-)(?=.*[^-\s])[-QqXx#♛♕01]{10}\s*$", re.MULTILINE)
WRAPPERS = re.compile(
    r"""^\w+\ =\ -?\d+;                   # a MiniZinc variable that is no array
    | array1d\([\d.\ ]+,\ *(?=\[)
    | (?:np\.)?array(?=\(\[) | ,\s?dtype=\w+
    | "\w+"\ ?:(?=\s*\[) | [{}]           # a JSON object around a list, or a set of pairs
    """,
    re.MULTILINE | re.VERBOSE,
)
MATRIX = re.compile(r"\[\|([^\[\]]*)\|\]")
FLAT_MATRIX = re.compile(r"array2d\([\d., ]+\[([^\[\]\n]*)\]\)")
INDEX = re.compile(r"(?<=[\[,]) ?\d+: ")  # MiniZinc shows indices that do not start at 1
TRUTH = re.compile(r"\b(?:([Tt]rue)|[Ff]alse)\b(?= *[,|\]]| +[TF]|\s*$)", re.MULTILINE)
COLUMN_FIRST = re.compile(r'^[ "(]*col(umn)?[ ",;\t]+row[ ",;\t)]*$', re.IGNORECASE | re.MULTILINE)
PAIR = re.compile(r'\b([0-9.]+)([ ",;\t]+)([0-9.]+)')
NUMPY_INTEGER = re.compile(r"np\.u?int[0-9]+\(([0-9]+)\)")
FLOAT = re.compile(r"-?[0-9]{1,9}\.(0{0,2}|0{4,}|[0-9]+e\+0[0-9])")  # 1.000 may be a thousand


def plain(text: str) -> str:
    text = LINE_END.sub("\n", text)
    if COLUMN_FIRST.search(text):
        text = PAIR.sub(r"\3\2\1", text)
    if SOLUTION_END.search(text) and not DASHED_ROW.search(text):
        text = SOLUTION_END.sub("", text)
    if "[" not in text and "(" not in text:
        return text
    text = NUMPY_INTEGER.sub(r"\1", text)
    text = WRAPPERS.sub(lambda match: "(" if match[0].startswith("array1d") else " ", text)
    text = TRUTH.sub(lambda match: "1" if match[1] else "0", INDEX.sub(" ", text))
    return FLAT_MATRIX.sub(_folded, MATRIX.sub(_nested, text))


def _nested(match: re.Match[str]) -> str:
    """Its rows as lists, without the indices that may stand above and beside them."""
    rows = re.sub(r"\b\d+:", "", match[1]).split("|")
    return "[" + " ".join(f"[{row}]" if row.strip() else row for row in rows) + "]"


def _folded(match: re.Match[str]) -> str:
    cells = match[1].split(",")
    size = isqrt(len(cells))
    return "".join(f"[{','.join(cells[i : i + size])}]" for i in range(0, len(cells), size))


def whole_numbers(fields: list[str]) -> list[str]:
    """A row of floats, such as `0. 1.` or `0.0e+00 1.0e+00`, as integers."""
    if all(FLOAT.fullmatch(field) and float(field).is_integer() for field in fields):
        return [str(int(float(field))) for field in fields]
    return fields
