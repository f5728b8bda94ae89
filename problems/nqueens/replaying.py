"""The search for N-Queens as a web page."""

from importlib.resources import files
from typing import SupportsIndex

from csp import study
from problems.nqueens.recording import record


def replay(
    n: SupportsIndex,
    *,
    method: str = "sets",
    learn: bool = False,
    max_events: int = study.MAX_EVENTS,
) -> study.Page:
    """A page that replays what `record` records, on a chessboard."""
    trace = record(n, method=method, learn=learn, max_events=max_events)
    # These methods have one constraint, so a clash would name every queen. The board shows the
    # attackers instead.
    if method != "global":
        trace.clashes.clear()
    size = len(trace.variables)
    picture = study.Picture(
        _read("board.js", "methods.js", "queens.js"),
        style=_read("queens.css"),
        data={"n": size, "method": method, "learns": bool(learn)},
    )
    return study.replay(trace, picture=picture, title=f"{size}-Queens by the “{method}” method")


def _read(*names: str) -> str:
    folder = files("problems.nqueens") / "picture"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
