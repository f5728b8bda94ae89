"""How fast `nqueens.sample` is, and how narrow and how honest `nqueens.estimate`'s interval is.

Run: python -m benchmarks.queens_sampling [speed | coverage]
"""

import random
import sys
import time
from collections.abc import Iterator

from problems import nqueens

Squares = list[tuple[int, int]]
Case = tuple[int, Squares, Squares, int]  # n, the placed queens, the blocked squares, the count

PUBLISHED = {20: 39_029_188_884, 27: 234_907_967_154_122_528}


def speed() -> None:
    for n in (12, 16, 17, 18):
        start = time.process_time()
        nqueens.sample(n, 1000, seed=1)
        print(f"sample({n}, 1000): {time.process_time() - start:.2f} s", flush=True)
    for n, draws in ((27, 200_000), (100, 15_000), (300, 1000), (1000, 50)):
        start = time.process_time()
        result = nqueens.estimate(n, seed=1, draws=draws)
        print(f"estimate({n}), {draws} draws, {time.process_time() - start:.1f} s: {result}")


def crowded(n: int, queens: int, blocks: float, generator: random.Random) -> Case:
    """Some of a board's queens, and a share of the other squares blocked, so it has a solution."""
    board = list(enumerate(nqueens.find(n, seed=generator.getrandbits(32)) or ()))
    others = [(r, c) for r in range(n) for c in range(n) if (r, c) not in board]
    placed = generator.sample(board, queens)
    blocked = generator.sample(others, round(blocks * len(others)))
    return n, placed, blocked, nqueens.count(n, placed=placed, blocked=blocked, workers=1)


def families() -> Iterator[tuple[str, list[Case]]]:
    generator = random.Random(1)
    yield "empty, n = 11 to 16", [(n, [], [], nqueens.count(n, workers=1)) for n in range(11, 17)]
    yield "empty, n = 20 and 27", [(n, [], [], count) for n, count in PUBLISHED.items()]
    for n, queens, blocks in ((32, 15, 0), (16, 0, 0.6), (20, 0, 0.72), (26, 0, 0.79)):
        cases = [crowded(n, queens, blocks, generator) for _ in range(20)]
        yield f"n = {n}, {queens} placed, {blocks:.0%} blocked", cases


def coverage() -> None:
    """Positions that are counted exactly are left out, since they cannot miss. An interval is
    narrow if its limits are within a factor of ten."""
    for name, cases in families():
        cases = [
            c for c in cases if nqueens.estimate(c[0], placed=c[1], blocked=c[2], draws=1).draws
        ]
        print(f"{name}: counts from {min(c[3] for c in cases)} to {max(c[3] for c in cases)}")
        for draws, runs in ((10, 400), (100, 400), (1000, 200), (5000, 60)):
            held = narrow = 0
            for seed in range(runs):
                n, placed, blocked, count = cases[seed % len(cases)]
                result = nqueens.estimate(n, seed=seed, draws=draws, placed=placed, blocked=blocked)
                held += result.low <= count <= result.high
                narrow += result.high < 10 * result.low
            print(
                f"  {draws} draws: {held} of {runs} hold the count, {narrow} are narrow", flush=True
            )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "coverage"):
        {"speed": speed, "coverage": coverage}[part]()
