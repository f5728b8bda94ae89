"""A trace as a log, as a Mermaid tree and as JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from csp.study.steps import KINDS, Declared, Step

if TYPE_CHECKING:
    from csp.study.trace import Trace

FORMAT, VERSION = "unchoose-trace", 1
MERMAID_STYLES = (
    "classDef dead fill:#fde2e1,stroke:#c0392b,color:#000",
    "classDef solution fill:#d5f5e3,stroke:#1e8449,stroke-width:3px,color:#000",
)


def cut_short(trace: Trace) -> str:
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
    path = [0]
    closing = len(trace.events)  # the un-choices that end a cut trace say nothing of dead ends
    while trace.truncated and closing and trace.events[closing - 1].kind == "unchoose":
        closing -= 1
    for place, step in enumerate(trace.events):
        if step.kind == "choose":
            edges.append(f"n{path[-1]} --> n{len(labels)}")
            path.append(len(labels))
            labels.append(step.text)
        elif step.kind in ("solution", "fail"):
            marks[path[-1]] = "solution" if step.kind == "solution" else "dead"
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
    return "flowchart TD\n" + "".join(f"  {line}\n" for line in [*lines, *edges, *MERMAID_STYLES])


def _as_text(label: str) -> str:
    """Mermaid reads markup, HTML and its own syntax in labels; a numeric entity is always text."""
    return re.sub(r"[^A-Za-z0-9 \[\]=!,.+'-]", lambda found: f"#{ord(found[0])};", label)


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
    numbered = enumerate(text.removeprefix("\ufeff").splitlines(), start=1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    if not lines:
        raise ValueError("this is no trace: it is empty")
    expected = 0
    for number, line in lines:
        try:
            record = json.loads(line)
            if number == lines[0][0]:
                expected = _read_header(record, trace)
            elif (step := Step(**_with_tuples(record))).kind in KINDS:
                trace.events.append(step)
            else:
                raise ValueError(f"there is no kind of event {step.kind!r}")
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"line {number} of the trace cannot be read: {error}") from None
    if len(trace.events) != expected:
        raise ValueError(f"the trace should hold {expected} events, but holds {len(trace.events)}")
    return trace


def _read_header(header: Any, trace: Trace) -> int:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError(f'it is not a header with "format": "{FORMAT}"')
    if header["version"] > VERSION:
        raise ValueError(f"its format {header['version']} needs a newer unchoose")
    trace.max_events, trace.truncated = header["max_events"], header["truncated"]
    trace.variables = [Declared(**_with_tuples(each)) for each in header["variables"]]
    trace.state = header["state"]
    return int(header["events"])


def _with_tuples(record: dict[str, Any]) -> dict[str, Any]:
    return {
        key: tuple(value) if isinstance(value, list) else value for key, value in record.items()
    }
