"""The calls of a mirrored function as a trace and a picture, which the replay page can show."""

import inspect
import textwrap
from collections.abc import Iterator, Sequence, Set
from importlib.resources import files
from itertools import pairwise
from types import CodeType
from typing import Any

from csp.study.mirror.boards import find_queens
from csp.study.mirror.calls import Calls, Invocation, Moment, Shown
from csp.study.replay import Page, Picture, replay
from csp.study.steps import Step
from csp.study.trace import Trace

# For each kind of moment: the step that shapes the tree, and the caption's heading and verb.
WORDS = {
    "call": ("choose", "↓ Call", "is called"),
    "resume": ("choose", "↓ Back in a call", ""),
    "return": ("unchoose", "↑ Return", "returns"),
    "raise": ("unchoose", "↑ Exception", "ends with"),
    "leave": ("unchoose", "↑ Not returned yet", ""),
    "yield": ("solution", "★ Result", "yields"),
    "result": ("solution", "★ Result", ""),
    "fault": ("fail", "\N{MULTIPLICATION SIGN} AuditError", ""),
}


def calls_page(calls: Calls, title: str | None) -> Page:
    lasting = calls.verdict.lasting.keys() - calls.verdict.restored.keys() - calls.chosen
    moments = list(_with_results(calls.moments, lasting))
    codes = list(dict.fromkeys(each.call.function.__code__ for each in moments))
    shown: dict[Shown, int] = {}
    labels: dict[str, int] = {}
    scenes: list[tuple[object, ...]] = []
    trace = Trace()
    path: list[Invocation] = []
    for moment in moments:
        kind, heading, verb = WORDS[moment.kind]
        if kind == "choose":
            path.append(moment.call)
        words = " ".join(filter(None, (moment.call.label, verb, moment.detail)))
        code, line = moment.line or (None, None)
        caption = labels.setdefault(moment.detail if kind == "fail" else words, len(labels))
        lit = (codes.index(code), line) if code in codes else None
        state = [shown.setdefault(each, len(shown)) for each in moment.state]
        label = labels.setdefault(moment.call.label, len(labels))
        scenes.append((kind, heading, caption, lit, state, label))
        # A step's value is the number of its scene, which the picture draws.
        value = (len(scenes) - 1,) if kind == "solution" else len(scenes) - 1
        trace.events.append(Step(kind, len(path), _tag(path[-1]), value=value))
        if kind == "unchoose":
            path.pop()
    sources = [_source(code) for code in codes]
    text = [code.co_qualname for code in codes] + [s for each in sources for s in each["lines"]]
    queens = find_queens(shown, " ".join(text))
    data = {
        "scenes": scenes,
        "words": list(labels),
        "shown": [(s.name, s.text, s.grid, s.numbers, s.is_ignored, s.is_argument) for s in shown],
        "sources": sources,
        "queens": queens and queens._asdict(),
        "faulty": [calls.fault.attribute] if calls.fault else [],
        "advice": calls.fault and calls.fault.advice.strip().splitlines(),
        "ending": _ending(calls, moments, is_open=bool(path)),
    }
    script, style = (
        (files("csp.study") / "page" / name).read_text(encoding="utf-8")
        for name in ("calls.js", "calls.css")
    )
    if title is None:
        title = f"The calls of {moments[0].call.function.__name__}"
    return replay(trace, picture=Picture(script, style=style, data=data), title=title)


def _tag(call: Invocation) -> str:
    """A call's label in the tree. Room is short, so it has only the arguments that changed."""
    if call.parent is None or call.parent.function is not call.function:
        return call.label
    news = [each for each in call.arguments if each not in call.parent.arguments]
    return ", ".join(sorted(news, key=len)) or call.function.__name__


def _ending(calls: Calls, moments: Sequence[Moment], *, is_open: bool) -> tuple[str, str] | None:
    """The heading and text of the page's last step, which sums up what the audit checked.

    None after a fault, since the page then ends on the fault.
    """
    if calls.fault is not None:
        return None
    results = sum(WORDS[each.kind][0] == "solution" for each in moments)
    said = [f"{_counted(calls.count, 'call')} in all."]
    if calls.truncated:
        heading = "The record is full"
        said.append("The later ones are not shown, but were audited all the same.")
    else:
        heading = "The outermost call has " + ("not returned" if is_open else "returned")
        if moments[-1].kind == "raise":
            heading = "The outermost call has ended with an exception"
        said.append(f"The tree marks {_counted(results, 'result')}.")
    said += str(calls.verdict).splitlines()
    return heading, " ".join(said)


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _with_results(moments: Sequence[Moment], lasting: Set[str]) -> Iterator[Moment]:
    """Adds a moment where a call returns a result, or records one in a variable that lasts."""
    changes = [list(_recorded(a, b, lasting)) for a, b in pairwise(moments)]
    # A number that changes outside the deepest calls counts effort, not solutions.
    effort = {
        each.name
        for (a, b), changed in zip(pairwise(moments), changes, strict=True)
        for each in changed
        if each.size is None and (a.kind, b.kind) != ("call", "return")
    }
    yield moments[0]
    for (a, b), changed in zip(pairwise(moments), changes, strict=True):
        names = " and ".join(each.name for each in changed if each.name not in effort)
        if names and b.kind == "return":
            yield b._replace(kind="result", detail=f"has changed {names}")
        elif names and b.kind == "call" and b.call.parent:
            detail = f"changes {names} before its next call"
            yield a._replace(kind="result", call=b.call.parent, detail=detail)
        elif b.is_result:
            yield b._replace(kind="result", detail=f"is about to return {b.detail}")
        yield b


def _recorded(before: Moment, after: Moment, lasting: Set[str]) -> Iterator[Shown]:
    """The lasting lists that have grown, and the lasting numbers that have changed."""
    earlier = {each.name: each for each in before.state if each.name in lasting}
    for each in after.state:
        old = earlier.get(each.name, each)
        if each.size is not None and old.size is not None:
            if each.size > old.size and each.text.startswith("["):
                yield each
        elif each.text != old.text and each.text.lstrip("-")[:1].isdecimal():
            yield each


def _source(code: CodeType) -> dict[str, Any]:
    """A function's lines. There may be none if it was typed at a prompt or run by `exec`."""
    try:
        lines, first = inspect.getsourcelines(code)
    except (OSError, SyntaxError):
        lines, first = [], 0
    text = textwrap.dedent("".join(lines).expandtabs(4))
    return {"name": code.co_name, "first": first, "lines": text.splitlines()}
