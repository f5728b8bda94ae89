"""Runs a student's program, and reports its error, its audit and its replay to the page."""

import __future__

import io
import linecache
import logging
import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import ModuleType
from typing import Any

import csp
from csp import study
from csp.study.mirror import mirroring
from csp.study.mirror.run import Run
from csp.study.mirror.verdict import LeftBehind, Verdict
from problems.playground.noticing import Noticed, noticing
from problems.playground.offering import answers, is_mirrored, offer_to_audit, offer_to_call
from problems.playground.pasting import explain_pasting

HERE = os.path.dirname(__file__)  # its frames are left out of tracebacks
FILE = "your_program.py"
STUDY_SECONDS = 3  # for searching a model again, under the audit and the recorder
MOST_EVENTS = 20_000
MOST_CHARACTERS = 100_000  # of the log of calls
NO_WORKERS = {"_multiprocessing", "loky"}
IMPORTS = {"csp": "import csp", "study": "from csp import study"}

Report = dict[str, Any]


def run_program(source: str, on_studying: Callable[[], object] = lambda: None) -> Report:
    """What it prints goes to the standard streams as it happens."""
    module, earlier = ModuleType("__main__"), mirroring.latest()
    logger = logging.getLogger("csp.study")
    logger.disabled = True  # the page asks the audit's questions itself
    with noticing(FILE) as seen:
        error = _execute(source, module)
    logger.disabled = False
    report: Report = {
        "audit": {
            "text": "Nothing was audited. Put @study.mirrored on a recursive function "
            "and call it, or build a csp.Model."
        },
        "note": "Nothing was recorded to replay.",
    }
    if isinstance(error, study.AuditError):
        report["audit"] = _failure(error)
    elif error is not None:
        report |= {"error": _describe(error), "audit": {"text": "The run did not reach its end."}}
        if isinstance(error, SyntaxError) and error.filename == FILE:
            report["error"] |= explain_pasting(error, source)
    # A search often explains the error after it, such as that of reading a solution that is None.
    is_worth_replaying = "error" not in report or (seen.method is not None and seen.page is None)
    on_studying()
    calls = seen.faulty
    if calls is None or calls is earlier or calls.fault is None:
        calls = mirroring.latest()
    try:
        if calls is not None and calls is not earlier:
            _judge_calls(source, seen.verdicts, report)
            _study_calls(calls, report)
        elif seen.model is not None and is_worth_replaying:
            _study_model(seen, report)
        elif error is None and is_mirrored(source):
            text = "Nothing was audited, since the mirrored function never ran. Add a call of it."
            report |= {"offer": offer_to_call(source), "audit": {"text": text}}
        elif "verdict" not in report["audit"] and (offer := offer_to_audit(source)):
            # After an error too: a forgotten un-choose often ends in an IndexError.
            text = "Does each call undo its choices? One line, @study.mirrored, checks that."
            report |= {"offer": offer, "audit": {"text": text}}
    except Exception as trouble:  # the program's own results still stand
        report["note"] = f"The search could not be replayed: {_describe(trouble)['text']}"
    if seen.page is not None and (error is None or "replay" not in report):
        report |= {"replay": seen.page.html, "note": "The last replay that your program made."}
    return report


def _execute(source: str, module: ModuleType) -> BaseException | None:
    """As a script would run. What it may change in `sys` is put back for the next run."""
    # Without a date, the entry is never checked against a file. Tracebacks and the replay read it.
    lines = io.StringIO(source.removesuffix("\n") + "\n", newline=None).readlines()
    linecache.cache[FILE] = (len(source), None, lines, FILE)
    vars(module).update(__file__=FILE, input=_no_input)
    main, streams = sys.modules["__main__"], (sys.stdin, sys.stdout, sys.stderr)
    depth = sys.getrecursionlimit()
    sys.modules["__main__"], sys.stdin = module, io.StringIO()
    try:
        # Pasted code often has annotations such as `List[int]`, without their import.
        flags = __future__.annotations.compiler_flag
        exec(compile(source, FILE, "exec", flags, dont_inherit=True), vars(module))
    except SystemExit as ending:
        return ending if ending.code else None
    except BaseException as error:
        return error
    finally:
        sys.modules["__main__"] = main
        sys.stdin, sys.stdout, sys.stderr = streams
        sys.setrecursionlimit(depth)
        sys.stdout.flush()
        sys.stderr.flush()
    return None


def _no_input(prompt: object = "") -> str:
    raise EOFError("the playground cannot ask for input: write the value into the program")


def _judge_calls(source: str, verdicts: list[Verdict], report: Report) -> None:
    """One verdict on all the calls of all the mirrored functions."""
    verdict = Verdict()
    for each in verdicts:
        verdict.include(each)
    if verdict.fault is not None:  # even if the program caught it
        report["audit"] = _failure(verdict.fault)
    elif verdict.questions:
        question = next(iter(verdict.questions.values()))
        finding = str(question).partition("\n")[0]
        text = "\n".join([finding, question.HINT, *verdict.checks()])
        report["audit"] = {"verdict": "question", "text": text, "line": question.line}
        report["answers"] = answers(source, question.name)
    elif "error" not in report:
        report["audit"] = {"verdict": verdict.status, "text": str(verdict)}
    if not verdict.has_recursed and (offer := offer_to_audit(source)):
        report["offer"] = offer


def _study_calls(calls: Run, report: Report) -> None:
    log = calls.log()
    report["log"] = log[:MOST_CHARACTERS] + "\n…" * (len(log) > MOST_CHARACTERS)
    which = "Your function's last search" if calls.fault is None else "The search that failed"
    report |= {"replay": calls.replay().html, "note": f"{which}, call by call."}


def _study_model(seen: Noticed, report: Report) -> None:
    """Searches again: hooks would have slowed the program's own search, and changed it."""
    trace = study.Trace(max_events=MOST_EVENTS)
    audit = study.Audit(ignore=() if seen.audit is None else seen.audit.ignore)
    method, end = seen.method or "solve", time.monotonic() + STUDY_SECONDS
    search = getattr(seen.model, method)
    has_failed = "verdict" in report["audit"]
    try:
        with (
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),
            suppress(csp.LimitReached),
        ):
            result = search(hooks=[trace, audit], time_limit=STUDY_SECONDS, **seen.options)
            for _ in result if method == "solutions" else ():
                pass
    except study.AuditError as error:
        report["audit"] = report["audit"] if has_failed else _failure(error)
    else:
        text = f"Each un-choose restored what its choose had changed: {audit!r}."
        if not audit.choices:
            text = "The solver made no choice, so there was nothing to undo."
        if time.monotonic() >= end:
            text += f" The audit stopped after {STUDY_SECONDS} seconds."
        if not has_failed:
            report["audit"] = {"verdict": "passed", "text": text}
    report["replay"] = study.replay(trace, title=f"Your model's {method}()").html
    report["note"] = (
        f"Your model was searched step by step for this, for at most {STUDY_SECONDS} seconds, "
        "so it may find other solutions than your program did."
    )


def _failure(error: study.AuditError) -> Report:
    line = error.line if isinstance(error, LeftBehind) else _line(error)
    return {"verdict": "failed", "text": str(error), "line": line}


def _line(error: BaseException) -> int | None:
    """The innermost line of the program's own."""
    if isinstance(error, SyntaxError) and error.filename == FILE:
        return error.lineno
    frames = traceback.walk_tb(error.__traceback__)
    return [None, *(line for frame, line in frames if frame.f_code.co_filename == FILE)][-1]


def _describe(error: BaseException) -> Report:
    told = traceback.TracebackException.from_exception(error)
    told.stack[:] = [frame for frame in told.stack if not frame.filename.startswith(HERE)]
    lines = list(told.format_exception_only())
    text = (lines[-1] if isinstance(error, SyntaxError) else "".join(lines)).strip()
    if isinstance(error, ModuleNotFoundError):
        text = f"ModuleNotFoundError: the playground has no module named {error.name!r}. "
        text += "It has csp, problems, numpy, networkx and the standard library."
        if error.name in NO_WORKERS:
            text = "A browser cannot start processes: leave out workers= and multiprocessing."
    elif isinstance(error, NameError) and error.name in IMPORTS:
        text = f"NameError: {error}. Begin the program with: {IMPORTS[error.name]}"
    return {"text": text, "line": _line(error), "traceback": "".join(told.format())}
