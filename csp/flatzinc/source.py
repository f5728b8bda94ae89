"""The text of a FlatZinc file, and errors that point into it."""

import sys

from csp.engine.errors import ModelError

MOST_BYTES = 500_000_000


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text + "\0"  # so that the scanner need not ask at each step if it is done

    def place(self, position: int) -> str:
        line = self.text.count("\n", 0, position) + 1
        column = position - self.text.rfind("\n", 0, position)
        return f"{self.name}, line {line}, column {column}"

    def error(self, position: int, cause: str) -> ModelError:
        return ModelError(f"{self.place(position)}: {cause}")


def read(path: str) -> Source:
    """The file at `path`, or standard input for "-"."""
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise ModelError(f"{path} is larger than the limit of {MOST_BYTES // 10**6} MB")
    if b"\0" in data[:4]:
        raise ModelError(f"{path} is binary or in UTF-16, but FlatZinc must be in UTF-8")
    text = data.decode("utf-8-sig", errors="replace")
    return Source("standard input" if path == "-" else path, text)
