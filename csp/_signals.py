"""Puts signals off during work that an exception would leave half done, such as an import."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from types import FrameType

# The module `signal` wraps each number and handler in an enum, which would slow every import.
signal = import_module("_signal")

Handler = Callable[[int, FrameType | None], object]


@contextmanager
def signals_held() -> Iterator[None]:
    """Run the handlers of the signals that came only once the block has ended.

    Blocking signals would not do: another thread would take them, and Python would still call
    their handlers on the main one.
    """
    if getattr(signal.getsignal(signal.SIGINT), "__module__", None) == __name__:
        yield  # they are held already, as when one import leads to another
        return
    handlers: dict[int, Handler] = {}
    arrived: dict[int, FrameType | None] = {}
    is_holding = True

    def hold(number: int, frame: FrameType | None) -> None:
        if is_holding:
            arrived[number] = frame
        else:  # it came while the handlers were being put back
            handlers[number](number, frame)

    try:
        for number in range(1, signal.NSIG):
            if callable(handler := signal.getsignal(number)):
                handlers[number] = handler
                with suppress(ValueError):  # only the main thread sets handlers, and runs them
                    signal.signal(number, hold)
        yield
    finally:
        is_holding = False
        with ExitStack() as calls:  # it makes every call, even if one raises
            for each, frame in reversed(arrived.items()):
                calls.callback(handlers[each], each, frame)
            for each, handler in handlers.items():
                if signal.getsignal(each) is hold:
                    signal.signal(each, handler)
