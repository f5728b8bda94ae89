"""A trace as a log, as a Mermaid tree and as JSON Lines."""

from __future__ import annotations

import json
import re
import reprlib
from collections.abc import Iterator
from json import JSONDecodeError
from types import NoneType
from typing import TYPE_CHECKING, Any

from csp.expressions.values import printable
from csp.study.steps import ENDINGS, KINDS, Clash, Declared, Scope, Score, Step

if TYPE_CHECKING:
    from csp.study.trace import Trace

FORMAT, VERSION = "unchoose-trace", 2
Fields = dict[str, tuple[type, ...]]  # each field's types; NoneType makes it optional
SCALAR = (int, bool, str)
HEADER_FIELDS: Fields = {
    "events": (int,),
    "max_events": (int,),
    "truncated": (bool,),
    "variables": (list,),
    "gapped": (list, NoneType),
    "rules": (list, NoneType),
    "state": (dict,),
    "ending": (str, NoneType),
    "goals": (list, NoneType),
    "bounds": (list, NoneType),
    "refutation": (dict, NoneType),  # version 1 kept a final failure at the root in the header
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
    "rules": (list, NoneType),
    "why": (str, NoneType),
}
# Mermaid's defaults for `maxEdges` and `maxTextSize`. Past either it draws nothing.
MERMAID_EDGES, MERMAID_CHARACTERS = 500, 50_000
MERMAID_STYLES = (
    "classDef dead fill:#fde2e1,stroke:#c0392b,color:#000",
    "classDef solution fill:#d5f5e3,stroke:#1e8449,stroke-width:3px,color:#000",
    "classDef learned fill:#fdf0d5,stroke:#b4530a,color:#000",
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
    return indent + printable(line)


def log_lines(trace: Trace) -> Iterator[str]:
    for place, step in enumerate(trace.events):
        score = trace.objectives.get(place)
        yield log_line(step) + (f" (objective {', '.join(map(str, score))})" if score else "")
    if trace.truncated:
        yield f"... {cut_short(trace)}"


def mermaid(trace: Trace) -> str:
    labels, path, marks = ["start"], [0], dict[int, str]()
    edges, notes = list[str](), list[str]()
    closing = len(trace.events)  # the last un-choices of a stopped search are not dead ends
    is_stopped = trace.truncated or trace.ending == "stopped"
    while is_stopped and closing and trace.events[closing - 1].kind == "unchoose":
        closing -= 1
    # A search that optimises or learns also leaves choices that are no dead ends.
    leaves_early = bool(trace.goals or trace.counts()["learn"])
    cut = cut_short(trace) if trace.truncated else ""
    room = MERMAID_CHARACTERS - 500  # the 500 are for the styles and a note that it is cut
    for place, step in enumerate(trace.events):
        if step.kind in ("choose", "learn"):
            room -= len(_as_text(step.text)) + 50  # the 50 are for its edge, mark and class
            if room < 0 or len(edges) + len(notes) == MERMAID_EDGES:
                whole = trace.counts()["choose"]
                cut = f"cut to Mermaid's limits, at {len(edges):,} of {whole:,} choices"
                break
        if step.kind == "choose":
            edges.append(f"n{path[-1]} --> n{len(labels)}")
            path.append(len(labels))
            labels.append(step.text)
        elif step.kind == "solution":
            marks[path[-1]] = "solution"
        # A failure after a backjump belongs to no new choice, so it marks no node.
        elif step.kind == "fail" and path[-1] == len(labels) - 1:
            marks.setdefault(path[-1], "dead")
        elif step.kind == "learn":
            notes.append(f'n{path[-1]} -.- l{place}(["learn {_as_text(step.text)}"]):::learned')
        elif step.kind == "unchoose":
            node = path.pop()
            # A choice with no choice below it is a dead end, unless it is marked as a solution.
            if node == len(labels) - 1 and place < closing and not leaves_early:
                marks.setdefault(node, "dead")
    if len(labels) == 1 and not (cut or is_stopped):
        marks.setdefault(0, "dead")
    lines = []
    for node, label in enumerate(labels):
        mark = marks.get(node, "")
        sign = {"solution": " ✓", "dead": " ✗", "": ""}[mark]
        lines.append(f'n{node}["{_as_text(label)}{sign}"]' + (mark and f":::{mark}"))
    if cut:
        lines.append(f'cut["{cut}"]')
    lines += [*edges, *notes, *MERMAID_STYLES]
    return "flowchart TD\n" + "".join(f"  {line}\n" for line in lines)


def _as_text(label: str) -> str:
    """Mermaid reads markup, HTML and its own syntax in labels; a numeric entity is always text."""
    return re.sub(r"[^A-Za-z0-9 \[\]=!,'-]|-(?!\d)", lambda found: f"#{ord(found[0])};", label)


def jsonl(trace: Trace) -> str:
    steps = []
    for place, step in enumerate(trace.events):
        extras = {"clash": trace.clashes.get(place), "objective": trace.objectives.get(place)}
        steps.append({k: v for k, v in (step._asdict() | extras).items() if v is not None})
    header = {
        "format": FORMAT,
        "version": VERSION,
        "events": len(steps),
        "max_events": trace.max_events,
        "truncated": trace.truncated,
        "variables": [each._asdict() for each in trace.variables],
        "gapped": trace.gapped,
        "rules": [each._asdict() for each in trace.rules],
        "state": trace.state,
        "ending": trace.ending,
        "goals": trace.goals,
        "bounds": [[place, *score] for place, score in trace.bounds.items()],
    }
    return "".join(json.dumps(record) + "\n" for record in (header, *steps))


def read_jsonl(text: str, trace: Trace) -> Trace:
    if not isinstance(text, str):
        raise TypeError(f"expected the text of a trace, not {type(text).__name__}")
    # Not splitlines(): JSON allows other line separators, such as U+2028, inside a string.
    numbered = enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), start=1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    if not lines:
        raise ValueError("this is no trace: it is empty")
    expected, depth, refutation = 0, 0, None
    for number, line in lines:
        try:
            if number == lines[0][0]:
                expected, refutation = _read_header(json.loads(line), trace)
            else:
                depth = _read_step(json.loads(line), depth, trace)
        except (ValueError, RecursionError) as error:
            why = f"it is not JSON ({error.msg})" if isinstance(error, JSONDecodeError) else error
            raise ValueError(f"line {number} of the trace cannot be read: {why}") from None
    if len(trace.events) != expected:
        raise ValueError(f"the trace should hold {expected} events, but holds {len(trace.events)}")
    if refutation is not None:
        try:
            _read_step(refutation, depth, trace)
        except ValueError as error:
            raise ValueError(f"the trace's refutation cannot be read: {error}") from None
    return trace


def _read_step(record: object, depth: int, trace: Trace) -> int:
    step = Step(**_fields(record, STEP_FIELDS))
    depth = _depth_after(step, depth, trace)
    extras = _fields(record, {"clash": (list, NoneType), "objective": (list, NoneType)})
    if extras["clash"] is not None:
        trace.clashes[len(trace.events)] = _clash(extras["clash"], trace)
    if extras["objective"] is not None:
        trace.objectives[len(trace.events)] = _score(extras["objective"], trace)
    trace.events.append(step)
    return depth


def _clash(pairs: Any, trace: Trace) -> Clash:
    for pair in pairs:
        match pair:
            case [None, str()]:
                pass
            case [int(variable), str()] if 0 <= variable < len(trace.variables):
                pass
            case _:
                raise ValueError(f'"clash" cannot hold {reprlib.repr(pair)}')
    return tuple(map(tuple, pairs))


def _scope(record: object, trace: Trace) -> Scope:
    scope = Scope(**_fields(record, {"text": (str,), "kind": (str,), "variables": (list,)}))
    return scope._replace(variables=_places(scope.variables, trace))


def _places(variables: tuple[Any, ...], trace: Trace) -> tuple[int, ...]:
    for variable in variables:
        if type(variable) is not int or not 0 <= variable < len(trace.variables):
            raise ValueError(f"there is no variable {reprlib.repr(variable)}")
    return variables


def _score(values: Any, trace: Trace) -> Score:
    if len(values) != len(trace.goals) or any(type(each) not in SCALAR for each in values):
        raise ValueError(f"{reprlib.repr(list(values))} is not one value for each of the goals")
    return tuple(values)


def _read_header(header: Any, trace: Trace) -> tuple[int, object]:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError(f'it is not a header with "format": "{FORMAT}"')
    if (version := _fields(header, {"version": (int,)})["version"]) > VERSION:
        raise ValueError(f"its version {version} needs a newer unchoose")
    fields = _fields(header, HEADER_FIELDS)
    trace.max_events, trace.truncated = fields["max_events"], fields["truncated"]
    trace.variables = [Declared(**_fields(each, VARIABLE_FIELDS)) for each in fields["variables"]]
    trace.gapped = _places(fields["gapped"] or (), trace)
    trace.rules = [_scope(each, trace) for each in fields["rules"] or ()]
    trace.state = fields["state"]
    trace.ending, trace.goals = fields["ending"], tuple(map(str, fields["goals"] or ()))
    if trace.ending not in (None, *ENDINGS):
        raise ValueError(f"there is no ending {trace.ending!r}")
    for bound in fields["bounds"] or ():
        match bound:
            case [int(place), *score]:
                trace.bounds[place] = _score(score, trace)
            case _:
                raise ValueError(f'"bounds" cannot hold {reprlib.repr(bound)}')
    return int(fields["events"]), fields["refutation"]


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
    for rule in step.rules or ():
        if type(rule) is not int or not 0 <= rule < len(trace.rules):
            raise ValueError(f"there is no rule {reprlib.repr(rule)}")
    if not depth and step.kind in ("explore", "unchoose"):
        raise ValueError(f"no choice is open for this {step.kind}")
    depth += step.kind == "choose"
    if step.depth != depth:
        raise ValueError(f"its depth should be {depth}, not {step.depth}")
    return depth - (step.kind == "unchoose")
