"""Solutions as text, in the form that MiniZinc reads back."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64, u8

from csp.flat.flat_var import FlatVar, times
from csp.flatzinc.syntax.document import Output

QUICK: Final = 1 << 60  # the numbers from 0 to here are written without making a string


@final
class Field:
    """Some fixed text, and then `scale * value + offset` for one value of a solution."""

    def __init__(self, before: str, place: i64, view: FlatVar, is_boolean: bool) -> None:
        self.before: Final = before.encode()
        self.place: Final = place
        self.scale: Final = view.scale
        self.offset: Final = view.offset
        self.is_boolean: Final = is_boolean


@final
class Formatter:
    """Gathers text until it is taken. `places` says where in a solution each root's value is."""

    def __init__(self, outputs: list[Output], places: dict[FlatVar, int]) -> None:
        self.fields: Final[list[Field]] = []
        self.pending = BytesWriter()
        fixed: list[str] = []
        for output in outputs:
            fixed.append(f"{output.name} = ")
            if output.ranges is not None:
                ranges = "".join([f"{each.start}..{each.stop - 1}, " for each in output.ranges])
                fixed.append(f"array{len(output.ranges)}d({ranges}[")
            for number, term in enumerate(output.terms):
                if number:
                    fixed.append(", ")
                if not term.is_fixed():
                    place = places[term.root()]
                    self.fields.append(Field("".join(fixed), place, term, output.is_boolean))
                    fixed.clear()
                elif output.is_boolean:
                    fixed.append("true" if term.least() else "false")
                else:
                    fixed.append(str(term.least()))
            fixed.append(";\n" if output.ranges is None else "]);\n")
        self.ending: Final = ("".join(fixed) + "----------\n").encode()

    def add_solution(self, decisions: tuple[int, ...]) -> None:
        pending = self.pending
        for field in self.fields:
            pending.write(field.before)
            value = times(field.scale, decisions[field.place]) + field.offset
            if field.is_boolean:
                pending.write(b"true" if value else b"false")
            elif 0 <= value <= QUICK:
                write_digits(pending, value)
            else:
                pending.write(str(value).encode())
        pending.write(self.ending)

    def take(self) -> bytes:
        text, self.pending = self.pending.getvalue(), BytesWriter()
        return text


def write_digits(writer: BytesWriter, value: i64) -> None:
    if value >= 10:
        write_digits(writer, value // 10)
    writer.append(u8(ord("0") + value % 10))
