"""`fzn-unchoose`: the solver interface of the MiniZinc handbook."""

import gc
import os
import signal
import sys

from csp.engine.errors import LimitReached
from csp.flatzinc.answering import Answering
from csp.flatzinc.flags import Flags
from csp.flatzinc.printing import Printer, complain
from csp.solve.monitor import Monitor

FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def answer(flags: Flags, printer: Printer) -> Answering | None:
    """Print the whole answer. Returns None if time ran out, or a signal came, during reading."""
    answering, is_proved = None, False
    try:
        gc.disable()  # until the model is built
        answering = Answering(flags, printer)
        is_proved = answering.search()
        printer.is_over = True
    except (LimitReached, KeyboardInterrupt):
        printer.is_over = True
    if answering is None:
        printer.flush("=====UNKNOWN=====")
        Monitor(printer, log=flags.is_verbose).log("unknown", None, None)
    else:
        answering.conclude(is_proved)
    return answering


def main() -> int:
    """Run the command in `sys.argv`, and return its exit status, unless it can exit sooner."""
    # HiGHS imports NumPy, whose idle threads would spin for as long as a small model takes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        flags = Flags(sys.argv[1:])
        printer = Printer(flags.time_limit)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, printer.interrupt)
        answering = answer(flags, printer)
        if answering is None or not answering.options.is_parallel:
            os._exit(0)  # taking a large model apart would take as long as building it
    except ValueError as error:
        complain("error", str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except (OSError, MemoryError, RuntimeError) as error:
        complain("error", str(error) or "out of memory")
        return FAILED
    return 0
