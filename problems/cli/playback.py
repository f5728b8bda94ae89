"""Plays a recorded search for N queens in the terminal."""

import time
from collections import deque

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from csp import study
from problems.cli.board_output import SQUARE_STYLES

LOG_LINES = 6
# Colour is never the only cue: each role has its own marks.
PLACED, TRIED, REFUSED, ATTACKER = " Q ", "[Q]", "[x]", "!Q!"
STYLES = {
    PLACED: "bold black on green",
    TRIED: "bold black on cyan",
    REFUSED: "bold white on red",
    ATTACKER: "bold white on red",
}


def play(trace: study.Trace, delay: float) -> None:
    n, console = len(trace.variables), Console(highlight=False)
    queens: dict[int, int] = {}
    recent: deque[str] = deque([""] * LOG_LINES, LOG_LINES)
    solutions = 0
    with Live(console=console, auto_refresh=False) as live:
        for step, line in zip(trace.events, str(trace).splitlines(), strict=False):
            recent.append(line.lstrip("| "))
            if step.kind == "prune":
                continue
            if step.kind == "choose" and step.variable is not None:
                queens[step.variable] = step.value
            elif step.kind == "unchoose" and step.variable is not None:
                del queens[step.variable]
            solutions += step.kind == "solution"
            marks, words = _scene(step, queens)
            heading = Text(f"{n} queens, solutions so far: {solutions}", "bold")
            log = Text("\n".join(recent), "dim", no_wrap=True)
            live.update(Group(heading, _board(n, marks), Text(words), log), refresh=True)
            time.sleep(delay * (4 if step.kind == "solution" else 1))
    cut = f", cut short at {trace.max_events:,} events" if trace.truncated else ""
    console.print(f"Choices: {trace.counts()['choose']:,}. Solutions: {solutions:,}{cut}.")


def _scene(step: study.Step, queens: dict[int, int]) -> tuple[dict[tuple[int, int], str], str]:
    """What stands on which square after the step, and the step in words."""
    if step.kind == "learn":
        return dict.fromkeys(queens.items(), PLACED), f"Learn for the future: {step.text}."
    if step.kind == "fail" and step.variable is None:
        return dict.fromkeys(queens.items(), PLACED), f"Another conflict: {step.cause}."
    if step.kind == "solution" or step.variable is None:
        return dict.fromkeys(enumerate(step.value), PLACED), "A solution."
    marks = dict.fromkeys(queens.items(), PLACED)
    row, column = square = step.variable, step.value
    if step.kind == "unchoose":
        return marks, f"Lift the queen from row {row}, column {column}."
    if step.kind == "choose":
        return marks | {square: TRIED}, f"Try row {row}, column {column}."
    if step.kind == "explore":
        return marks, "Nothing attacks it: go on."
    marks[square] = REFUSED
    for r, c in queens.items():
        if r != row and abs(c - column) in (0, abs(r - row)):
            line = "column" if c == column else "diagonal"
            return marks | {(r, c): ATTACKER}, f"The queen in row {r} attacks it along a {line}."
    return marks, "It leaves a later row no square."


def _board(n: int, marks: dict[tuple[int, int], str]) -> Text:
    text = Text(no_wrap=True)
    for row in range(n):
        for column in range(n):
            mark = marks.get((row, column), " . ")
            text.append(mark, STYLES.get(mark, SQUARE_STYLES[(row + column) % 2]))
        text.append("\n")
    return text
