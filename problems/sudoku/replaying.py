"""The search for a Sudoku's solution as a web page."""

from importlib.resources import files

from csp import study
from problems.sudoku.definition import Grid, box_shape, model


def replay(puzzle: Grid, *, max_events: int = study.MAX_EVENTS) -> study.Page:
    """A page that replays the search for a solution and, as in `solve`, for a second one."""
    trace = study.record(model(puzzle)[0], limit=2, learn=False, max_events=max_events)
    height, width = box_shape(len(puzzle))
    folder = files("problems.sudoku") / "picture"
    picture = study.Picture(
        (folder / "sudoku.js").read_text(encoding="utf-8"),
        style=(folder / "sudoku.css").read_text(encoding="utf-8"),
        data={"size": len(puzzle), "height": height, "width": width},
    )
    return study.replay(trace, picture=picture, title="Sudoku")
