"""Side-by-side timing: the contestants take turns, and each keeps its best run."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

YARDSTICKS = Path(__file__).parent / "yardsticks"
Timed = Callable[[], tuple[object, float]]  # gives an answer and the seconds that it took


def timed(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> Timed:
    def run() -> tuple[object, float]:
        start = clock()
        answer = work()
        return answer, clock() - start

    return run


def race(label: str, ours: Timed, peer: Timed, runs: int = 3) -> float:
    """Print and return how many times faster `ours` is. Different answers end the program."""
    best = [float("inf")] * 2
    for _ in range(runs):
        (answer, our_time), (peer_answer, peer_time) = ours(), peer()
        if answer != peer_answer:
            raise SystemExit(f"{label}: the answers differ: {answer!r:.80} and {peer_answer!r:.80}")
        best = [min(best[0], our_time), min(best[1], peer_time)]
    ratio = best[1] / best[0]
    print(f"{label:44} {best[0]:8.3f} s against {best[1]:8.3f} s {ratio:7.2f}x", flush=True)
    return ratio


@contextmanager
def built(compiler: str, source: str, *flags: str) -> Iterator[str]:
    """The path of a yardstick, compiled into a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder, "yardstick"))
        subprocess.run([compiler, "-O3", YARDSTICKS / source, *flags, "-o", program], check=True)
        yield program


def self_timed(*command: str) -> Timed:
    """A yardstick that prints a count first and its CPU seconds last."""

    def run() -> tuple[object, float]:
        words = subprocess.run(command, capture_output=True, check=True).stdout.split()
        return int(words[0]), float(words[-1])

    return run
