"""Reads FlatZinc's expressions and annotations."""

from typing import Final, final

from mypy_extensions import i64

from csp.flatzinc.syntax.document import Annotation
from csp.flatzinc.syntax.scanner import DOTS, FLOAT, INTEGER, NAME, STRING, Scanner
from csp.flatzinc.syntax.value_types import Array

DEEPEST: Final[i64] = 100  # compiled code has no guard against a deep recursion


@final
class ValueReader:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner: Final = scanner
        self.names: Final[dict[str, object]] = {"true": True, "false": False}
        self.depth: i64 = 0
        self.in_annotation = False

    def value(self) -> object:
        scanner = self.scanner
        if scanner.kind == NAME:
            return self.named()
        if scanner.kind == INTEGER:
            number = scanner.integer()
            return range(number, scanner.integer() + 1) if scanner.accept(DOTS) else number
        if scanner.kind == ord("["):
            return Array(self.listed(ord("]"), "',' or ']'"))
        if scanner.kind == ord("{"):
            return self.members()
        token = scanner.token()
        if scanner.accept(FLOAT):
            if scanner.accept(DOTS):  # a range of floats is refused later, like a single float
                scanner.expect(FLOAT, "a float")
            return float(token)
        if self.in_annotation and scanner.accept(STRING):
            return token
        raise scanner.unexpected("a value")

    def named(self) -> object:
        scanner = self.scanner
        position = scanner.start
        name = scanner.name()
        value = self.names.get(name)
        if self.in_annotation and (value is None or scanner.kind == ord("(")):
            return Annotation(name, self.annotation_arguments(), position)
        if value is None:
            raise scanner.source.error(position, f"{name} is not declared")
        if not scanner.accept(ord("[")):
            return value
        if not isinstance(value, Array):
            raise scanner.source.error(position, f"{name} is not an array")
        position = scanner.start
        index = scanner.integer()
        if not 1 <= index <= len(value.items):
            cause = f"the index {index} is outside {name}[1..{len(value.items)}]"
            raise scanner.source.error(position, cause)
        scanner.expect(ord("]"), "']'")
        return value.items[index - 1]

    def listed(self, closing: i64, wanted: str) -> list[object]:
        """The values between the current bracket and its partner."""
        scanner = self.scanner
        self.depth += 1
        if self.depth > DEEPEST:
            raise scanner.source.error(scanner.start, f"brackets nest deeper than {DEEPEST}")
        scanner.advance()
        items: list[object] = []
        while scanner.kind != closing:
            items.append(self.value())
            if not scanner.accept(ord(",")):
                break
        scanner.expect(closing, wanted)
        self.depth -= 1
        return items

    def members(self) -> object:
        position = self.scanner.start
        items = self.listed(ord("}"), "',' or '}'")
        if items and all(isinstance(item, float) for item in items):
            return items[0]
        numbers = [item for item in items if isinstance(item, int) and not isinstance(item, bool)]
        if len(numbers) != len(items):
            raise self.scanner.source.error(position, "a set can hold only integers")
        return sorted(set(numbers))

    def annotation_arguments(self) -> list[object]:
        if self.scanner.kind != ord("("):
            return []
        before, self.in_annotation = self.in_annotation, True
        arguments = self.listed(ord(")"), "',' or ')'")
        self.in_annotation = before
        return arguments
