"""A trace as a log, as a Mermaid tree and as JSON Lines."""

from __future__ import annotations

import json
import re
import reprlib
from collections.abc import Iterator
from json import JSONDecodeError
from types import NoneType
from typing import TYPE_CHECKING, Any

from csp.study.steps import KINDS, Declared, Step

if TYPE_CHECKING:
    from csp.study.trace import Trace

FORMAT, VERSION = "unchoose-trace", 1
Fields = dict[str, tuple[type, ...]]  # the types that each may have; with NoneType it is optional
SCALAR = (int, bool, str)
HEADER_FIELDS: Fields = {
    "events": (int,),
    "max_events": (int,),
    "truncated": (bool,),
    "variables": (list,),
    "state": (dict,),
}
VARIABLE_FIELDS: Fields = {
    "name": (str,),
    "values": (list, NoneType),
    "low": SCALAR,
    "high": SCALAR,
}
STEP_FIELDS: Fields = {
    "kind": (str,),
    "depth": (int,),
    "text": (str,),
    "variable": (int, NoneType),
    "value": (*SCALAR, list, NoneType),
    "removed": (list, NoneType),
    "cause": (str, NoneType),
    "state": (dict, NoneType),
}
MERMAID_STYLES = (
    "classDef dead fill:#fde2e1,stroke:#c0392b,color:#000",
    "classDef solution fill:#d5f5e3,stroke:#1e8449,stroke-width:3px,color:#000",
    "classDef learned fill:#fdf0d5,stroke:#b4530a,color:#000",
)


def cut_short(trace: Trace) -> str:
    if trace._has_later_stages:
        return "cut short after its first stage"
    return f"cut short at the limit of {trace.max_events:,} events"


def log_line(step: Step) -> str:
    """A choose and its un-choose line up; what lies between them is one step further in."""
    indent = "|  " * (step.depth - (step.kind in ("choose", "unchoose")))
    words = {"explore": "explore", "fail": "fail", "unchoose": f"un-choose {step.text}"}
    line = words.get(step.kind, f"{step.kind} {step.text}")
    line += f" ({step.cause})" if step.cause else ""
    # A name may hold a line break or a terminal's control code.
    return indent + "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


def log_lines(trace: Trace) -> Iterator[str]:
    yield from map(log_line, trace.events)
    if trace.truncated:
        yield f"... {cut_short(trace)}"


def mermaid(trace: Trace) -> str:
    labels, edges, marks = ["start"], [], {}
    path, notes = [0], []
    closing = len(trace.events)  # a truncated trace's last un-choices are not dead ends
    while trace.truncated and closing and trace.events[closing - 1].kind == "unchoose":
        closing -= 1
    for place, step in enumerate(trace.events):
        if step.kind == "choose":
            edges.append(f"n{path[-1]} --> n{len(labels)}")
            path.append(len(labels))
            labels.append(step.text)
        elif step.kind in ("solution", "fail"):
            marks[path[-1]] = "solution" if step.kind == "solution" else "dead"
        elif step.kind == "learn":
            notes.append(f'n{path[-1]} -.- l{place}(["learn {_as_text(step.text)}"]):::learned')
        elif step.kind == "unchoose":
            node = path.pop()
            if node == len(labels) - 1 and place < closing:  # nothing was tried below it
                marks.setdefault(node, "dead")
    if len(labels) == 1 and not trace.truncated:
        marks.setdefault(0, "dead")
    lines = []
    for node, label in enumerate(labels):
        mark = marks.get(node, "")
        sign = {"solution": " ✓", "dead": " ✗", "": ""}[mark]
        lines.append(f'n{node}["{_as_text(label)}{sign}"]' + (mark and f":::{mark}"))
    if trace.truncated:
        lines.append(f'cut["{cut_short(trace)}"]')
    lines += [*edges, *notes, *MERMAID_STYLES]
    return "flowchart TD\n" + "".join(f"  {line}\n" for line in lines)


def _as_text(label: str) -> str:
    """Mermaid reads markup, HTML and its own syntax in labels; a numeric entity is always text."""
    return re.sub(r"[^A-Za-z0-9 \[\]=!,'-]|-(?!\d)", lambda found: f"#{ord(found[0])};", label)


def jsonl(trace: Trace) -> str:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "events": len(trace.events),
        "max_events": trace.max_events,
        "truncated": trace.truncated,
        "variables": [each._asdict() for each in trace.variables],
        "state": trace.state,
    }
    steps = ({k: v for k, v in step._asdict().items() if v is not None} for step in trace.events)
    return "".join(json.dumps(record) + "\n" for record in (header, *steps))


def read_jsonl(text: str, trace: Trace) -> Trace:
    if not isinstance(text, str):
        raise TypeError(f"expected the text of a trace, not {type(text).__name__}")
    # Not splitlines(): JSON allows other line separators, such as U+2028, inside a string.
    numbered = enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), start=1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    if not lines:
        raise ValueError("this is no trace: it is empty")
    expected = depth = 0
    for number, line in lines:
        try:
            if number == lines[0][0]:
                expected = _read_header(json.loads(line), trace)
            else:
                step = Step(**_fields(json.loads(line), STEP_FIELDS))
                depth = _depth_after(step, depth, trace)
                trace.events.append(step)
        except (ValueError, RecursionError) as error:
            why = f"it is not JSON ({error.msg})" if isinstance(error, JSONDecodeError) else error
            raise ValueError(f"line {number} of the trace cannot be read: {why}") from None
    if len(trace.events) != expected:
        raise ValueError(f"the trace should hold {expected} events, but holds {len(trace.events)}")
    return trace


def _read_header(header: Any, trace: Trace) -> int:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError(f'it is not a header with "format": "{FORMAT}"')
    if (version := _fields(header, {"version": (int,)})["version"]) > VERSION:
        raise ValueError(f"its version {version} needs a newer unchoose")
    fields = _fields(header, HEADER_FIELDS)
    trace.max_events, trace.truncated = fields["max_events"], fields["truncated"]
    trace.variables = [Declared(**_fields(each, VARIABLE_FIELDS)) for each in fields["variables"]]
    trace.state = fields["state"]
    return int(fields["events"])


def _fields(record: object, types: Fields) -> dict[str, Any]:
    """The known fields, checked, with tuples for lists. Any others are passed over."""
    if not isinstance(record, dict):
        raise ValueError(f"expected an object, not {reprlib.repr(record)}")
    fields = {name: record.get(name) for name in types}
    for name, value in fields.items():
        if type(value) not in types[name]:
            fault = f"cannot be {reprlib.repr(value)}" if name in record else "is missing"
            raise ValueError(f'"{name}" {fault}')
    return {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}


def _depth_after(step: Step, depth: int, trace: Trace) -> int:
    """Refuses a step that no search could make at this depth."""
    if step.kind not in KINDS:
        raise ValueError(f"there is no kind of event {step.kind!r}")
    if step.variable is not None and not 0 <= step.variable < len(trace.variables):
        raise ValueError(f"there is no variable {step.variable}")
    if not depth and step.kind in ("explore", "fail", "unchoose"):
        raise ValueError(f"no choice is open for this {step.kind}")
    depth += step.kind == "choose"
    if step.depth != depth:
        raise ValueError(f"its depth should be {depth}, not {step.depth}")
    return depth - (step.kind == "unchoose")
