"""A recorded search as one self-contained web page."""

import json
import os
import re
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from csp import Brancher, Model
from csp._override import override
from csp.study.graph import constraint_graph
from csp.study.steps import Step
from csp.study.trace import Trace, record
from csp.study.wording import Wording

_TITLE = "A backtracking search"
_STYLES = ("theme.css", "page.css", "panels.css", "graph.css")
_SCRIPTS = (
    *("dom", "timeline", "domains", "layout", "tree", "branch"),
    *("captions", "code", "panels", "plot", "graph", "player", "main"),
)


class Picture:
    """A problem's own drawing: JavaScript that defines `function picture(page)`, its CSS, and
    JSON `data` for it. The script and the style are code and are trusted; `data` need not be.
    """

    __slots__ = ("data", "script", "style")

    def __init__(self, script: str, *, style: str = "", data: object = None) -> None:
        for name, code, closing in (("script", script, "</script"), ("style", style, "</style")):
            if not isinstance(code, str):
                raise TypeError(f"a picture's {name} must be text, not {type(code).__name__}")
            for markup in (closing, "<!--"):
                if markup in code.lower():
                    raise ValueError(f"a picture's {name} cannot contain {markup!r}")
        self.script = script
        self.style = style
        self.data = data


class Page:
    """A replay. It needs no network, and shows inline in Jupyter."""

    __slots__ = ("html",)

    def __init__(self, html: str) -> None:
        self.html = html

    @override
    def __repr__(self) -> str:
        return f"<replay page of {len(self.html):,} characters: call .save(path)>"

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Replay of a search" sandbox="allow-scripts" '
            f'style="width:100%;height:820px;border:0" srcdoc="{escape(self.html)}"></iframe>'
        )


@runtime_checkable
class Replayable(Protocol):
    """A function under `@mirrored`."""

    def replay(self, *, title: str | None = None) -> Page: ...


def replay(
    search: Model | Trace | Replayable,
    /,
    *,
    picture: Picture | None = None,
    title: str = _TITLE,
    brancher: Brancher | None = None,
    limit: int | None = None,
    learn: bool | None = None,
    graph: bool = False,
) -> Page:
    """A page that replays a trace, or the search for a model's first `limit` solutions.

    A model with an objective is optimised, so each of its solutions is better than the last.
    The page has a switch between a table of values and the constraint graph. With `graph`, it
    opens on the graph.
    """
    if not isinstance(title, str):
        raise TypeError(f"title must be text, not {type(title).__name__}")
    if isinstance(search, Replayable):
        if graph or any(option is not None for option in (picture, brancher, limit, learn)):
            raise ValueError("the replay of a mirrored function takes no option but title")
        return search.replay(title=None if title == _TITLE else title)
    if isinstance(search, Model):
        search = record(search, brancher=brancher, limit=limit, learn=learn, optimise=True)
    elif not isinstance(search, Trace):
        raise TypeError(
            f"replay takes a mirrored function, a Model or a Trace, not {type(search).__name__}"
        )
    elif brancher is not None or limit is not None or learn is not None:
        raise ValueError("brancher, limit and learn apply to a model; a trace is already recorded")
    if not isinstance(graph, bool):
        raise TypeError(f"graph must be True or False, not {type(graph).__name__}")
    if graph and picture is not None:
        raise ValueError("a picture replaces both the table and the graph: leave out one of them")
    drawn = constraint_graph(search, is_demanded=graph) if picture is None else None
    if picture is None:
        picture = Picture("")
    elif not isinstance(picture, Picture):
        raise TypeError(f"picture must be a Picture, not {type(picture).__name__}")

    recording = _pack(search) | {"picture": picture.data, "graph": drawn, "opensOnGraph": graph}
    parts = {
        "title": escape(title).encode("ascii", "xmlcharrefreplace").decode(),
        "style": _read(*_STYLES) + picture.style,
        # With no "<" in it, nothing that a model names can end the element that holds the data.
        "recording": json.dumps(recording, separators=(",", ":"), allow_nan=False).replace(
            "<", "\\u003c"
        ),
        "picture": picture.script,
        "script": _read(*(f"{name}.js" for name in _SCRIPTS)),
    }
    return Page(re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _read("page.html")))


def _read(*names: str) -> str:
    folder = files("csp.study") / "page"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _pack(trace: Trace) -> dict[str, Any]:
    """The trace for timeline.js. A search repeats itself, so each distinct step is stored once.

    Values travel as text, because JavaScript rounds integers above 2 ** 53.
    """
    places = [{v: i for i, v in enumerate(each.values or ())} for each in trace.variables]

    in_words = cache(Wording(trace.variables))

    def pack(index: int, step: Step) -> tuple[object, ...]:
        place = {} if step.variable is None else places[step.variable]
        removed = tuple(place[value] for value in step.removed or () if value in place)
        value = tuple(map(str, step.value)) if step.kind == "solution" else str(step.value)
        is_nogood = step.kind == "learn" and isinstance(step.value, tuple)
        words = "; ".join(map(in_words, map(str, step.value if is_nogood else [step.text])))
        score = tuple(map(str, trace.objectives.get(index, ())))
        recorded = step.kind, step.text, step.variable, value, removed, step.cause
        clash = trace.clashes.get(index, ())
        return *recorded, _cells(step.state), words, clash, score, step.rules or (), step.why

    distinct: dict[tuple[object, ...], int] = {}
    order = [distinct.setdefault(pack(*each), len(distinct)) for each in enumerate(trace.events)]
    gapped = set(trace.gapped)
    variables = [
        {
            "name": each.name,
            "values": None if each.values is None else [str(value) for value in each.values],
            "range": f"{each.low}..{each.high}",
            "hasGaps": place in gapped,
        }
        for place, each in enumerate(trace.variables)
    ]
    return {
        "variables": variables,
        "steps": list(distinct),
        "order": order,
        "state": _cells(trace.state),
        "truncated": trace.truncated,
        "ending": trace.ending,
        "goals": trace.goals,
        "bounds": [(place, tuple(map(str, score))) for place, score in trace.bounds.items()],
    }


def _cells(state: dict[str, Any] | None) -> tuple[tuple[str, str | tuple[str, ...]], ...]:
    return tuple(
        (name, tuple(map(str, held)) if isinstance(held, list) else str(held))
        for name, held in (state or {}).items()
    )
