"""What a FlatZinc file says: a flat program, what to print, and how to search."""

from typing import Final, final

from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.flatzinc.source import Source


@final
class Annotation:
    def __init__(self, name: str, arguments: list[object], position: int) -> None:
        self.name: Final = name
        self.arguments: Final = arguments
        self.position: Final = position


@final
class Output:
    """A variable to print, or with `ranges` an array."""

    def __init__(
        self, name: str, terms: list[FlatVar], ranges: list[range] | None, is_boolean: bool
    ) -> None:
        self.name: Final = name
        self.terms: Final = terms
        self.ranges: Final = ranges
        self.is_boolean: Final = is_boolean


@final
class Document:
    def __init__(self, source: Source) -> None:
        self.source: Final = source
        self.program: Final = Program()  # an item's origin is its position in the text
        self.outputs: Final[list[Output]] = []
        self.objective: FlatVar | None = None
        self.sign = 1  # -1 to maximise
        self.search: Final[list[Annotation]] = []
        self.ignored: Final[dict[str, int]] = {}  # unknown annotations, and where each first stands
