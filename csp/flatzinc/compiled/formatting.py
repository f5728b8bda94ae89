"""Solutions as text, in the form that MiniZinc reads back."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64, u8

from csp.flatzinc.compiled.program import Program
from csp.flatzinc.compiled.variables import Variable


@final
class Field:
    """Some fixed text, and then the value of one decision plus an offset."""

    def __init__(self, before: str, place: i64, variable: Variable) -> None:
        self.before: Final = before.encode()
        self.place: Final = place
        self.offset: Final[i64] = variable.offset
        self.is_boolean: Final = variable.is_boolean


@final
class Formatter:
    """Gathers text until it is taken."""

    def __init__(self, program: Program) -> None:
        places = {root: place for place, root in enumerate(program.decisions)}
        self.fields: Final[list[Field]] = []
        self.pending = BytesWriter()
        fixed: list[str] = []
        for output in program.outputs:
            fixed.append(f"{output.name} = ")
            if output.ranges is not None:
                ranges = "".join([f"{each.start}..{each.stop - 1}, " for each in output.ranges])
                fixed.append(f"array{len(output.ranges)}d({ranges}[")
            for number, term in enumerate(output.terms):
                if number:
                    fixed.append(", ")
                if not term.is_fixed():
                    self.fields.append(Field("".join(fixed), places[term.root()], term))
                    fixed.clear()
                elif term.is_boolean:
                    fixed.append("true" if term.least() else "false")
                else:
                    fixed.append(str(term.least()))
            fixed.append(";\n" if output.ranges is None else "]);\n")
        self.ending: Final = ("".join(fixed) + "----------\n").encode()

    def add_solution(self, decisions: tuple[int, ...]) -> None:
        pending = self.pending
        for field in self.fields:
            pending.write(field.before)
            value: i64 = decisions[field.place]
            value += field.offset
            if field.is_boolean:
                pending.write(b"true" if value else b"false")
            elif value < 0:
                pending.write(b"-")
                write_digits(pending, -value)
            else:
                write_digits(pending, value)
        pending.write(self.ending)

    def take(self) -> bytes:
        text, self.pending = self.pending.getvalue(), BytesWriter()
        return text


def write_digits(writer: BytesWriter, value: i64) -> None:
    if value >= 10:
        write_digits(writer, value // 10)
    writer.append(u8(ord("0") + value % 10))
