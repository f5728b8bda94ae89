"""Asks for a wheel when it is first imported, so that only those who use NumPy wait for it."""

from collections.abc import Callable, Collection, Sequence
from types import ModuleType


class WheelFinder:
    """For the end of `sys.meta_path`. `ask_for` has the page run the program again with a wheel."""

    def __init__(self, left_out: Collection[str], ask_for: Callable[[str], object]) -> None:
        self.left_out, self.ask_for = left_out, ask_for

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        if name in self.left_out:
            self.ask_for(name)
