"""`@mirrored`: checks that each call of a plain recursive function undoes what it changed."""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import wraps
from types import CodeType, FrameType, FunctionType
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from csp.study.brief import brief
from csp.study.mirror.calls import Invocation, Line
from csp.study.mirror.differences import changed, runaway
from csp.study.mirror.reach import CACHE_METHODS, Reach
from csp.study.mirror.run import Run, is_true
from csp.study.mirror.verdict import Verdict
from csp.study.mirror.watcher import Journal
from csp.study.replay import Page
from csp.study.snapshots import MISSING

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
RECEIVERS = ("self", "cls")
SPARE_FRAMES = 60  # added to the recursion limit, so that the deepest call can be audited


class Mirrored(Protocol[P, R]):
    """The function, with the record of its last outermost call."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __get__(self, instance: None, owner: type, /) -> Mirrored[P, R]: ...
    @overload
    def __get__(self, instance: object, owner: type, /) -> Mirrored[..., R]: ...
    def verdict(self) -> Verdict: ...
    def log(self) -> str: ...
    def replay(self, *, title: str | None = None) -> Page: ...


class Running(threading.local):
    """Each thread has its own innermost call."""

    visit: Visit | None = None


_running = Running()
_limit_lock = threading.Lock()
_latest: Run | None = None


def latest() -> Run | None:
    """The record that began last, of any mirrored function. It has `log()` and `replay()`."""
    return _latest


@overload
def mirrored(
    function: Callable[P, R], /, *, ignore: Iterable[str] = (), restore: Iterable[str] = ()
) -> Mirrored[P, R]: ...
@overload
def mirrored(
    *, ignore: Iterable[str] = (), restore: Iterable[str] = ()
) -> Callable[[Callable[P, R]], Mirrored[P, R]]: ...
def mirrored(
    function: Any = MISSING, /, *, ignore: Iterable[str] = (), restore: Iterable[str] = ()
) -> Any:
    """Audits a recursive function or method: each choice must be undone.

    `AuditError` is raised if a call leaves a choice behind, and the search goes on and reads it.
    Results, counters and memos may last. Where the audit cannot tell, it logs a question, which
    `ignore` (the variable may stay changed) or `restore` (it may not) answers.

    Afterwards `f.verdict()` says what was checked. `f.log()` is the last outermost call as
    indented text, and `f.replay()` as a page.
    """
    ignore, restore = _names("ignore", ignore), _names("restore", restore)
    if both := ignore & restore:
        raise ValueError(f"{min(both)} is in both ignore and restore")
    if function is MISSING:
        return lambda function: mirrored(function, ignore=ignore, restore=restore)
    if isinstance(function, staticmethod | classmethod):
        return type(function)(mirrored(function.__func__, ignore=ignore, restore=restore))
    return Auditor(function, ignore, restore).wrapper()


def _names(option: str, given: Iterable[str]) -> frozenset[str]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f'{option} takes names in quotes, as in ["seen"], not {brief(given)}')
    return frozenset(names)


class Auditor:
    """Wraps one decorated function, and keeps the record of its last outermost call."""

    def __init__(self, function: Any, ignore: frozenset[str], restore: frozenset[str]) -> None:
        inner = inspect.unwrap(function)
        inner = getattr(inner, "__func__", inner)
        if not isinstance(inner, FunctionType):
            raise TypeError(
                f"mirrored goes on a function written in Python, not on {brief(function)}; "
                'to let a variable differ, write @study.mirrored(ignore=["found"])'
            )
        if inspect.iscoroutinefunction(inner) or inspect.isasyncgenfunction(inner):
            raise TypeError(
                f"mirrored cannot audit the async function {inner.__name__}, "
                "since other tasks may change its state while it waits"
            )
        self.function, self.inner, self.ignore = function, inner, ignore
        self.restore, self.findings = restore, Verdict()
        self.signature = _signature(function)
        self.run: Run | None = None
        self.started_from: tuple[CodeType, int] | None = None  # its last outermost call's place

    def wrapper(self) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            with _unwatched():
                visit = Visit(self, args, kwargs, sys._getframe(1))
            # The audit's own frames should not count against the function's depth.
            frames = 1 if visit.outer else SPARE_FRAMES
            _raise_recursion_limit(frames)
            try:
                with visit.innermost():
                    result = self.function(*args, **kwargs)
            except BaseException as error:
                with _unwatched():
                    visit.raised(error)
                raise
            finally:
                _raise_recursion_limit(-frames)
            with _unwatched():
                visit.returned(result)
            return result

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            with _unwatched():
                visit = Visit(self, args, kwargs, sys._getframe(1))
            return (yield from visit.drive(self.function(*args, **kwargs)))

        is_generator = inspect.isgeneratorfunction(self.function)
        wrapper = cast("Any", wraps(self.function)(generate if is_generator else call))
        wrapper.log, wrapper.replay, wrapper._ignored = self.log, self.replay, self.ignore
        wrapper.verdict = self.verdict
        for name in CACHE_METHODS:  # `wraps` does not pass on those of an `lru_cache`
            if hasattr(self.function, name):
                setattr(wrapper, name, getattr(self.function, name))
        return cast("Callable[..., Any]", wrapper)

    def verdict(self) -> Verdict:
        """What the audit has checked and found, over all the calls so far."""
        return self._last_run().verdict

    def log(self) -> str:
        """The last outermost call and all below it, as indented text."""
        return self._last_run().log()

    def replay(self, *, title: str | None = None) -> Page:
        """The last outermost call and all below it, as a page. A fault is its last step."""
        return self._last_run().replay(title=title)

    def _last_run(self) -> Run:
        if self.run is None:
            raise ValueError(f"{self.inner.__name__} has not run yet: call it first")
        return self.run


class Visit:
    """One call, from its entry until it is over."""

    def __init__(
        self, auditor: Auditor, args: tuple[Any, ...], kwargs: dict[str, Any], caller: FrameType
    ) -> None:
        global _latest
        function = auditor.inner
        try:
            bound = auditor.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        given = [_argument(*each) for each in bound.arguments.items() if each[0] not in RECEIVERS]
        bound.apply_defaults()
        self.auditor, self.arguments = auditor, bound.arguments
        self.journal = Journal(function.__code__)
        self.has_called = self.got_true = False
        self.outer = outer = _running.visit
        self.run: Run = outer.run if outer else Run(auditor.findings, function.__globals__)
        self.run.leftovers.strict |= auditor.restore
        self.run.verdict.calls += 1
        if outer is None:
            start, earlier = (caller.f_code, caller.f_lasti), auditor.run
            if earlier and earlier.may_be_retried and start == auditor.started_from:
                self.run.leftovers.inherit(earlier.leftovers)
            auditor.started_from = start
        if outer:
            outer.stop_at_fault()
            self.run.watcher.note_call(outer.journal, caller)
            self.run.verdict.has_recursed = True
            self.run.verdict.has_backed_up |= outer.has_called
        parent, depth = (outer.call, outer.call.depth + 1) if outer else (None, 0)
        self.call: Invocation = Invocation(function, given, parent, depth)
        self.before = self.snapshot()
        line = _line(outer.journal.frame or caller) if outer else None
        self.run.add("call", self.call, self.before, line=line)
        auditor.run = self.run
        if outer:
            outer.has_called = True
        else:
            _latest = self.run

    def snapshot(self, earlier: Reach | None = None) -> Reach:
        auditor = self.auditor
        return Reach(auditor.inner, self.arguments, auditor.ignore, self.run.long, earlier)

    @contextmanager
    def innermost(self) -> Iterator[None]:
        """While the function's own code runs."""
        watcher, outer = self.run.watcher, _running.visit
        journal = watcher.journal
        _running.visit, watcher.journal = self, self.journal
        try:
            with nullcontext() if outer else watcher.tracing():
                yield
        finally:
            _running.visit, watcher.journal = outer, journal

    def drive(self, generator: Any) -> Generator[Any, Any, Any]:
        """Like `yield from generator`, but this call counts as innermost only while it runs."""
        self.journal.frame = generator.gi_frame
        results = []

        def relay() -> Generator[Any, Any, None]:
            results.append((yield from generator))

        steps = relay()
        resume: Callable[[Any], Any] = steps.send
        sent = value = None
        while True:
            try:
                with self.innermost():
                    # Resume by a `for` loop, since `send` and `next` use up the C stack.
                    if sent is None:
                        for value in steps:  # noqa: B007
                            break
                    else:
                        with suppress(StopIteration):
                            value = resume(sent)
            except BaseException as error:
                with _unwatched():
                    self.raised(error)
                raise
            with _unwatched():
                if results:
                    self.returned(results[0])
                    return results[0]
                paused = self.snapshot(self.before)
                self.stop_at_fault(paused)
                if self.outer is None:
                    line = _line(self.journal.frame)
                    self.run.add("yield", self.call, paused, brief(value), line)
            try:
                resume, sent = steps.send, (yield value)
            except BaseException as error:
                resume, sent = steps.throw, error
            with _unwatched():
                self.call.excused.update(changed(paused, self.snapshot(self.before)))

    def raised(self, error: BaseException) -> None:
        """Records an exception. The call never reached its mirror lines, so it is not compared."""
        if isinstance(error, GeneratorExit):  # the caller closed the generator early
            return
        if error is self.run.fault:
            return
        self.run.verdict.raised += 1
        # Near the limit of recursion there is no room for a snapshot.
        is_endless = isinstance(error, RecursionError)
        after = None if is_endless and self.outer else self.snapshot(self.before)
        if is_endless and after and (growth := runaway(self.before, after)):
            key, note = growth
            self.run.leftovers.blame_endless("".join(key), after.live.get(key), self.call)
            (self.run.leftovers.fault or error).add_note(note)
        if after and isinstance(error, Exception):  # a leftover may be its cause
            self.stop_at_fault(after)
        self.run.add("raise", self.call, after, brief(error), _line(self.journal.frame))
        if self.outer is None:
            self.run.verdict.has_crashed |= type(error).__module__ == "builtins"
            self.run.finish()

    def returned(self, result: Any) -> None:
        run, line = self.run, _line(self.journal.frame)
        after, has_succeeded = self.snapshot(self.before), is_true(result)
        run.settle(self.call, self.journal, self.before, after, result)
        self.stop_at_fault(after)
        if has_succeeded and self.outer:
            self.outer.got_true = True
        is_some = isinstance(result, list | tuple | set | dict | str) and len(result) > 0
        is_found = not self.has_called and (is_some or (type(result) is int and result == 1))
        is_result = is_found or (has_succeeded and not self.got_true)
        run.add("return", self.call, after, brief(result), line, is_result=is_result)
        if self.outer is None:
            run.finish()

    def stop_at_fault(self, now: Reach | None = None) -> None:
        run = self.run
        run.leftovers.judge()
        if (fault := run.leftovers.fault) is None:
            return
        if run.fault is None:
            line = run.leftovers.faulty_line
            state = now or self.snapshot(self.before)
            run.add("fault", self.call, state, str(fault).partition("\n")[0], line)
            run.fault = run.verdict.fault = fault
        raise fault


def _argument(name: str, value: Any) -> str:
    """An argument as `name=value`. A long table is left out, since its first rows say little."""
    text = brief(value, 40)
    return f"{name}={'[[...]]' if text.startswith('[[') and text.endswith('...') else text}"


def _raise_recursion_limit(frames: int) -> None:
    with _limit_lock:
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)


def _line(frame: FrameType | None) -> Line | None:
    return None if frame is None or not frame.f_lineno else (frame.f_code, frame.f_lineno)


@contextmanager
def _unwatched() -> Iterator[None]:
    """The audit's own work is not the search's, though it may call a user's `__repr__`."""
    tracer = sys.gettrace()
    if (visit := _running.visit) is None:
        yield
        return
    watcher = visit.run.watcher
    journal, watcher.journal = watcher.journal, None
    # Before Python 3.12, all code is slow while there is a tracer. Later, switching one is slow.
    is_paused = sys.version_info < (3, 12) and getattr(tracer, "__self__", None) is watcher
    if is_paused:
        sys.settrace(None)
    try:
        yield
    finally:
        watcher.journal = journal
        if is_paused:
            sys.settrace(tracer)


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    """Python 3.14 would evaluate the annotations, which may name what was never imported."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.STRING)
    return inspect.signature(function)
