"""`nqueens.find` on huge boards, and on hard ones beside CP-SAT with one worker.

Needs `pip install ortools`, and a folder with the excluded-diagonals instances of CSPLib problem 79
and their answers.tsv. Run: python -m benchmarks.queens_find FOLDER
"""

import csv
import json
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.scaling import peak_bytes
from benchmarks.timing import race, timed
from problems import nqueens

Squares = list[tuple[int, int]]


def huge(n: int, placed: Squares) -> tuple[float, int]:
    before, start = peak_bytes(), time.process_time()
    columns = nqueens.find(n, seed=1, placed=placed)
    seconds, memory = time.process_time() - start, peak_bytes() - before
    if columns is None or not nqueens.check(columns):
        raise SystemExit(f"no valid board for n = {n}")
    return seconds, memory // n


def ours(puzzles: list[tuple[int, Squares]]) -> list[bool]:
    return [nqueens.find(n, blocked=blocked) is not None for n, blocked in puzzles]


def cpsat(puzzles: list[tuple[int, Squares]]) -> list[bool]:
    from benchmarks.cpsat import cp_model, new_model, solved

    answers = []
    for n, blocked in puzzles:
        model, barred = new_model(), set(blocked)
        allowed = [[c for c in range(n) if (r, c) not in barred] for r in range(n)]
        if all(allowed):
            q = [model.new_int_var_from_domain(cp_model.Domain.from_values(a), "") for a in allowed]
            for slope in (0, 1, -1):
                model.add_all_different(q[row] + slope * row for row in range(n))
        answers.append(all(allowed) and solved(model).verdict != "INFEASIBLE")
    return answers


def excluded_diagonals(folder: Path) -> tuple[list[tuple[int, Squares]], list[bool]]:
    with (folder / "answers.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    puzzles = []
    for row in rows:
        text = (folder / row["file"]).read_text()
        n = int(re.findall(r"\d+", text)[0])
        used = json.loads(text[text.index("[[") :])[: int(row["diagonals_used"])]
        squares = [(r, c) for r in range(n) for c in range(n)]
        blocked = [(r, c) for r, c in squares if [r + c, 1] in used or [r - c + n - 1, 0] in used]
        puzzles.append((n, blocked))
    return puzzles, [row["answer"] == "SAT" for row in rows]


def main(folder: Path) -> None:
    scattered = list(enumerate(nqueens.find(10_000, seed=2) or ()))[::10]
    spread = [(100 * row, 100 * column) for row, column in scattered]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for n, placed in ((10**6, []), (10**6, spread), (10**7, [])):
            seconds, memory = min(fresh.submit(huge, n, placed).result() for _ in range(2))
            print(f"find({n}), {len(placed)} placed: {seconds:.2f} s, {memory} bytes a queen")
    generic = timed(lambda: [bool(nqueens.model(200)[0].solve())])
    race("200 queens on the generic engine", generic, timed(partial(cpsat, [(200, [])])), runs=1)
    puzzles, published = excluded_diagonals(folder)
    if ours(puzzles) != published:
        raise SystemExit("an answer differs from the published one")
    our_run, peer_run = (timed(partial(solver, puzzles)) for solver in (ours, cpsat))
    race(f"{len(puzzles)} boards with excluded diagonals", our_run, peer_run, runs=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
