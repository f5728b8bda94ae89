"""The `unchoose` command. It parses, calls the library and prints; it solves nothing itself."""

import gc
import os
import signal
import sys

from problems.cli.streams import complain

__all__ = ["main"]

FAILED = 1
INTERRUPTED = 130  # what shells report for SIGINT
PIPE_CLOSED = 141  # for SIGPIPE
TERMINATED = 143  # and for SIGTERM


class Terminated(KeyboardInterrupt):
    """SIGTERM came. It is a kind of Ctrl-C, so a command tidies up and prints as it does then."""


def terminate(*_: object) -> None:
    # `timeout` sends SIGTERM twice, and the second must not cut the best answer short.
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise Terminated


def main() -> int:
    """Run the command in `sys.argv`, and return its exit status."""
    # A large file becomes millions of objects, which the collector would scan again and again.
    gc.set_threshold(100_000)
    try:
        if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:  # a caller may have it ignored
            signal.signal(signal.SIGTERM, terminate)
        from problems.cli.app import run  # here, so that Ctrl-C during start-up is caught too

        return run(sys.argv[1:])
    except Terminated:
        status = TERMINATED
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        status = PIPE_CLOSED
    except (OSError, MemoryError) as error:
        complain("error", str(error) or "out of memory")
        status = FAILED
    # Commands flush what they print. Whatever is left could not be written, and Python's last
    # flush would block on it or complain.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return status
