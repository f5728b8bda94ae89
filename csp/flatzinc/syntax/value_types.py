"""The types of FlatZinc's expressions. A set is a `range` or an ascending list."""

from typing import Final, final

from mypy_extensions import i64

from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.flatzinc.syntax.document import Annotation

# A type is a set of these bits: a value fits a type if it has no others.
INT: Final[i64] = 1
BOOL: Final[i64] = 2
FLOAT: Final[i64] = 4
SET: Final[i64] = 8
TEXT: Final[i64] = 16
ANNOTATION: Final[i64] = 32
VAR: Final[i64] = 64
ARRAY: Final[i64] = 128
NESTED: Final[i64] = 256

WORDS: Final = {1: "int", 2: "bool", 4: "float", 8: "set of int", 16: "string", 32: "annotation"}


@final
class Array:
    def __init__(self, items: list[object]) -> None:
        self.items: Final = items
        self.type: i64 = ARRAY
        for item in items:
            self.type |= NESTED if isinstance(item, Array) else type_of(item)
        self.converted: list[FlatVar] | None = None

    def terms(self, program: Program) -> list[FlatVar]:
        if self.converted is None:
            self.converted = [term(item, program) for item in self.items]
        return self.converted


def term(value: object, program: Program) -> FlatVar:
    if isinstance(value, FlatVar):
        return value
    assert isinstance(value, int)
    return program.constant(1 if value is True else 0 if value is False else value)


def type_of(value: object) -> i64:
    if isinstance(value, FlatVar):
        return VAR | BOOL if value.is_boolean else VAR | INT
    if isinstance(value, Array):
        return value.type
    if isinstance(value, bool):
        return BOOL
    if isinstance(value, int):
        return INT
    if isinstance(value, float):
        return FLOAT
    if isinstance(value, Annotation):
        return ANNOTATION
    return TEXT if isinstance(value, str) else SET


def fits(value: object, wanted: i64) -> bool:
    found = type_of(value)
    return found & ~wanted == 0 and found & ARRAY == wanted & ARRAY


def converted(value: object, wanted: i64, program: Program) -> object:
    """A value that fits, with lists for arrays, and variables wherever those are allowed."""
    if isinstance(value, Array):
        return value.terms(program) if wanted & VAR else value.items
    return term(value, program) if wanted & VAR else value


def described(bits: int) -> str:
    words = [word for bit, word in WORDS.items() if bits & bit] + ["array"] * (bits >= NESTED)
    text = ("var " if bits & VAR else "") + " or ".join(words)
    if bits & ARRAY:
        return f"array of {text}" if words else "an empty array"
    return text


def mismatch(subject: str, wanted: i64, value: object) -> str:
    return f"{subject} must be {described(wanted)}, not {described(type_of(value))}"


def parse_type(text: str) -> i64:
    """Such as `int` or `int|bool`, with `$` before for a variable and `[]` after for an array."""
    bits: i64 = 0
    for base in text.strip("$[]").split("|"):
        bits |= {"int": INT, "bool": BOOL, "float": FLOAT, "set": SET, "ann": ANNOTATION}[base]
    return bits | i64(text.startswith("$")) * VAR | i64(text.endswith("[]")) * ARRAY
