"""`@mirrored`: checks that each call of a plain recursive function undoes what it changed."""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from functools import wraps
from types import FrameType, FunctionType
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from csp.study.brief import brief
from csp.study.mirror.calls import Calls, Invocation, Line
from csp.study.mirror.calls_page import calls_page
from csp.study.mirror.leftovers import LeftBehind, advice, changed, difference, runaway
from csp.study.mirror.reach import CACHE_METHODS, Reach
from csp.study.replay import Page
from csp.study.snapshots import MISSING

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
MOST_NAMED = 4
RECEIVERS = ("self", "cls")
SPARE_FRAMES = 40  # added to the recursion limit, so that the deepest call can be audited


class Mirrored(Protocol[P, R]):
    """The function, with the record of its last outermost call."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __get__(self, instance: None, owner: type, /) -> Mirrored[P, R]: ...
    @overload
    def __get__(self, instance: object, owner: type, /) -> Mirrored[..., R]: ...
    def log(self) -> str: ...
    def replay(self, *, title: str | None = None) -> Page: ...


class CallRecord(Calls):
    def replay(self, *, title: str | None = None) -> Page:
        return calls_page(self, title)


class Running(threading.local):
    """Each thread has its own innermost call."""

    visit: Visit | None = None


_running = Running()
_limit_lock = threading.Lock()
_latest: CallRecord | None = None


def latest() -> CallRecord | None:
    """The record that began last, of any mirrored function. It has `log()` and `replay()`."""
    return _latest


@overload
def mirrored(function: Callable[P, R], /, *, ignore: Iterable[str] = ()) -> Mirrored[P, R]: ...
@overload
def mirrored(*, ignore: Iterable[str] = ()) -> Callable[[Callable[P, R]], Mirrored[P, R]]: ...
def mirrored(function: Any = MISSING, /, *, ignore: Iterable[str] = ()) -> Any:
    """Audits a recursive function or method: a call must leave things as it found them.

    When a call returns, its arguments, `self`, and the closure variables and globals that it names
    are compared with what they were on entry, and a difference raises `AuditError`. A call that
    returns `True` may keep its changes. `ignore` names what may differ: results and counters.

    Afterwards `f.log()` is the last outermost call as indented text, and `f.replay()` as a page.
    """
    names = [ignore] if isinstance(ignore, str) or not isinstance(ignore, Iterable) else [*ignore]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f'ignore takes names in quotes, as in ["found"], not {brief(ignore)}')
    if function is MISSING:
        return lambda function: mirrored(function, ignore=names)
    if isinstance(function, staticmethod | classmethod):
        return type(function)(mirrored(function.__func__, ignore=names))
    return Auditor(function, frozenset(names)).wrapper()


class Auditor:
    """Wraps one decorated function, and keeps the record of its last outermost call."""

    def __init__(self, function: Any, ignore: frozenset[str]) -> None:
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
        self.signature = inspect.signature(function)
        self.run: CallRecord | None = None

    def wrapper(self) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            visit = Visit(self, args, kwargs, sys._getframe(1))
            outer = visit.outer
            # The audit's own frames should not count against the function's depth.
            frames = 1 if outer else SPARE_FRAMES
            _raise_recursion_limit(frames)
            try:
                _running.visit = visit
                # Catch the call's frame with `settrace`. `setprofile` would send each call through
                # the C stack, which is small in a browser. If a debugger is tracing, leave it
                # alone.
                if sys.gettrace() is None:
                    sys.settrace(visit.catch_frame)
                result = self.function(*args, **kwargs)
            except BaseException as error:
                visit.raised(error)
                raise
            finally:
                _running.visit = outer
                _raise_recursion_limit(-frames)
            visit.returned(result)
            return result

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            visit = Visit(self, args, kwargs, sys._getframe(1))
            return (yield from visit.drive(self.function(*args, **kwargs)))

        is_generator = inspect.isgeneratorfunction(self.function)
        wrapper = cast("Any", wraps(self.function)(generate if is_generator else call))
        wrapper.log, wrapper.replay, wrapper._ignored = self.log, self.replay, self.ignore
        for name in CACHE_METHODS:  # `wraps` does not pass on those of an `lru_cache`
            if hasattr(self.function, name):
                setattr(wrapper, name, getattr(self.function, name))
        return cast("Callable[..., Any]", wrapper)

    def log(self) -> str:
        """The last outermost call and all below it, as indented text."""
        return self._last_run().log()

    def replay(self, *, title: str | None = None) -> Page:
        """The last outermost call and all below it, as a page. A fault is its last step."""
        return self._last_run().replay(title=title)

    def _last_run(self) -> CallRecord:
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
        self.frame: FrameType | None = None
        self.has_called = self.got_true = False
        self.outer = outer = _running.visit
        self.run: CallRecord = outer.run if outer else CallRecord()
        if self.run.fault is not None:  # the function caught the AuditError and went on
            raise self.run.fault
        parent, depth = (outer.call, outer.call.depth + 1) if outer else (None, 0)
        self.call: Invocation = Invocation(function, given, parent, depth)
        self.before = self.snapshot()
        line = _line(outer.frame or caller) if outer else None
        self.run.add("call", self.call, self.before, line=line)
        auditor.run = self.run
        if outer:
            outer.has_called = True
        else:
            _latest = self.run

    def snapshot(self, earlier: Reach | None = None) -> Reach:
        return Reach(self.auditor.inner, self.arguments, self.auditor.ignore, earlier)

    def catch_frame(self, frame: FrameType, event: str, arg: object) -> None:
        """Runs once, as the call begins. Its frame later tells the line at which it returned."""
        sys.settrace(None)
        if frame.f_code is self.auditor.inner.__code__:
            self.frame = frame

    def drive(self, generator: Any) -> Generator[Any, Any, Any]:
        """Like `yield from generator`, but this call counts as innermost only while it runs."""
        self.frame = generator.gi_frame
        results = []

        def relay() -> Generator[Any, Any, None]:
            results.append((yield from generator))

        steps = relay()
        resume: Callable[[Any], Any] = steps.send
        sent = value = None
        while True:
            outer, _running.visit = _running.visit, self
            try:
                # Resume by a `for` loop, since `send` and `next` use up the C stack.
                if sent is None:
                    for value in steps:  # noqa: B007
                        break
                else:
                    with suppress(StopIteration):
                        value = resume(sent)
            except BaseException as error:
                self.raised(error)
                raise
            finally:
                _running.visit = outer
            if results:
                self.returned(results[0])
                return results[0]
            paused = self.snapshot(self.before)
            if self.outer is None:
                self.run.add("yield", self.call, paused, brief(value), _line(self.frame))
            try:
                resume, sent = steps.send, (yield value)
            except BaseException as error:
                resume, sent = steps.throw, error
            self.call.excused.update(changed(paused, self.snapshot(self.before)))

    def raised(self, error: BaseException) -> None:
        """Records an exception. The call never reached its mirror lines, so it is not compared."""
        if isinstance(error, GeneratorExit):  # the caller closed the generator early
            return
        # Near the limit of recursion there is no room for a snapshot.
        is_endless = isinstance(error, RecursionError)
        after = None if is_endless and self.outer else self.snapshot(self.before)
        if is_endless and after and (note := runaway(self.before, after)):
            error.add_note(note)
        self.run.add("raise", self.call, after, brief(error), _line(self.frame))

    def returned(self, result: Any) -> None:
        run, before = self.run, self.before
        if run.fault is not None:
            raise run.fault
        after, line = self.snapshot(before), _line(self.frame)
        is_true = _is_true(result)
        left = [key for key in changed(before, after) if key not in self.call.excused]
        if is_true or not left:
            run.kept.update(dict.fromkeys(map("".join, left)))
            if is_true and self.outer:
                self.outer.got_true = True
            is_some = isinstance(result, list | tuple | set | dict | str) and len(result) > 0
            is_found = not self.has_called and (is_some or (type(result) is int and result == 1))
            is_result = is_found or (is_true and not self.got_true)
            run.add("return", self.call, after, brief(result), line, is_result=is_result)
            return
        named = left[:MOST_NAMED]
        what = "; ".join(
            difference("".join(k), before.copies.get(k, MISSING), after.copies.get(k, MISSING))
            for k in named
        )
        what += f"; and {len(left) - len(named)} more" * (len(left) > len(named))
        fault = LeftBehind(self.auditor.inner.__name__, "".join(left[0]), self.call.label, what)
        fault.advice = advice(
            named, self.auditor.ignore, line and line[1], result, is_deepest=not self.has_called
        )
        run.add("fault", self.call, after, str(fault).partition("\n")[0], line)
        run.fault, run.faulty = fault, ["".join(key) for key in left]
        raise fault


def _argument(name: str, value: Any) -> str:
    """An argument as `name=value`. A long table is left out, since its first rows say little."""
    text = brief(value, 40)
    return f"{name}={'[[...]]' if text.startswith('[[') and text.endswith('...') else text}"


def _raise_recursion_limit(frames: int) -> None:
    with _limit_lock:
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)


def _is_true(result: Any) -> bool:
    """Whether a result is Python's or NumPy's True. A 1 is not, since it counts solutions."""
    return result is True or (type(result).__name__ in ("bool", "bool_") and bool(result))


def _line(frame: FrameType | None) -> Line | None:
    return None if frame is None or not frame.f_lineno else (frame.f_code, frame.f_lineno)
