"""Draws a Gantt chart as wide as the terminal, in colour where it shows colours."""

import shutil
import string
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

BACKGROUNDS = (117, 215, 114, 210, 183, 186, 218, 80, 180, 147, 149, 250)  # of xterm's 256
MARKS = string.digits + string.ascii_letters
NARROWEST = 10


class Bar(NamedTuple):
    start: int
    end: int
    job: int


def gantt(lanes: dict[str, list[Bar]], end: int) -> Iterator[str]:
    """A line for each lane, then the time axis. A bar narrower than a column may not show."""
    margin = max(map(len, lanes))
    width = max(NARROWEST, shutil.get_terminal_size().columns - margin - 3)
    span = max(end, 1)
    if span <= width:
        width -= width % span  # the same whole number of columns for each unit of time
    paint = _painter()
    for name, bars in lanes.items():
        line, column = "", 0
        for bar in sorted(bars):
            left, right = bar.start * width // span, bar.end * width // span
            if left < right:
                line += " " * (left - column) + paint(bar.job, right - left)
                column = right
        yield f"{name:<{margin}} |{line}{' ' * (width - column)}|"
    yield f"{'':<{margin}} 0{end:>{width + 1}}"


def mark(job: int) -> str:
    """A job's mark. It is one character, so that even the narrowest bar can show it."""
    return MARKS[job % len(MARKS)]


def _painter() -> Callable[[int, int], str]:
    if sys.stdout.isatty():
        from problems.cli.terminal import Console

        console = Console(highlight=False)

        def coloured(job: int, width: int) -> str:
            style = f"#000000 on color({BACKGROUNDS[job % len(BACKGROUNDS)]})"
            with console.capture() as captured:
                console.print(mark(job).ljust(width), style=style, end="", soft_wrap=True)
            return captured.get()

        if console.color_system is not None and not console.no_color:
            return coloured
    return lambda job, width: mark(job) * width
